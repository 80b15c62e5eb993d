// Reads the settings, picks the extensions that the layer uses, and finds the device's queues.
#include "vulkan/hooks/device_setup.h"

#include "host/host.h"
#include "vulkan/queue/queue.h"
#include "vulkan/state/journal.h"

namespace framescope::vulkan {
namespace {

bool is_switched_off(const char* setting) { return host::setting(setting) == "off"; }

std::string version_text(std::uint32_t version) {
  return std::to_string(VK_API_VERSION_MAJOR(version)) + "." +
         std::to_string(VK_API_VERSION_MINOR(version));
}

std::set<std::string, std::less<>> offered_extensions(const Device& device) {
  const auto list = device.instance->vk.EnumerateDeviceExtensionProperties;
  std::uint32_t count = 0;
  list(device.physical, nullptr, &count, nullptr);
  std::vector<VkExtensionProperties> all(count);
  if (list(device.physical, nullptr, &count, all.data()) < VK_SUCCESS) count = 0;
  std::set<std::string, std::less<>> names;
  for (const auto& extension : std::span(all).first(count)) names.emplace(extension.extensionName);
  return names;
}

bool can_read_gpu_clock(const Device& device) {
  const auto list = device.instance->vk.GetPhysicalDeviceCalibrateableTimeDomainsEXT;
  std::array<VkTimeDomainEXT, 16> domains{};
  auto count = static_cast<std::uint32_t>(domains.size());
  return list != nullptr && list(device.physical, &count, domains.data()) >= VK_SUCCESS &&
         std::count(domains.begin(), domains.begin() + count, VK_TIME_DOMAIN_DEVICE_EXT) > 0;
}

void read_features(Device& device, const VkDeviceCreateInfo& info) {
  const auto* features = find_in_chain<VkPhysicalDeviceFeatures2>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
  if (features != nullptr) device.features = features->features;
  if (info.pEnabledFeatures != nullptr) device.features = *info.pEnabledFeatures;
  const auto* core = find_in_chain<VkPhysicalDeviceVulkan12Features>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  const auto* own = find_in_chain<VkPhysicalDeviceSeparateDepthStencilLayoutsFeatures>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SEPARATE_DEPTH_STENCIL_LAYOUTS_FEATURES);
  device.separate_depth_stencil_layouts =
      (core != nullptr && core->separateDepthStencilLayouts == VK_TRUE) ||
      (own != nullptr && own->separateDepthStencilLayouts == VK_TRUE);
}

const char* why_device_is_untimed(const Device& device, const VkDeviceCreateInfo& info) {
  if (is_switched_off("FRAMESCOPE_GPU_TIMING")) {
    return "GPU timing is switched off by --gpu-timing or FRAMESCOPE_GPU_TIMING.";
  }
  const auto* group = find_in_chain<VkDeviceGroupDeviceCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
  if (group != nullptr && group->physicalDeviceCount > 1) {
    return "The device is a group of GPUs, each with a clock of its own.";
  }
  const auto* counters = find_in_chain<VkPhysicalDevicePerformanceQueryFeaturesKHR>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR);
  if (counters != nullptr && counters->performanceCounterQueryPools == VK_TRUE &&
      device.has_extension(VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME)) {
    return "The program reads the GPU's performance counters, which timestamps would disturb.";
  }
  return nullptr;
}

std::string driver_text(const Device& device) {
  const auto ask = device.instance->vk.GetPhysicalDeviceProperties2;
  VkPhysicalDeviceDriverProperties driver{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES,
      .driverID = VK_DRIVER_ID_MAX_ENUM};
  VkPhysicalDeviceProperties2 properties{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                         .pNext = &driver};
  if (ask != nullptr &&
      offered_extensions(device).contains(VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME)) {
    ask(device.physical, &properties);
  }
  if (driver.driverName[0] == 0)
    return "version " + std::to_string(device.properties.driverVersion);
  return std::string(driver.driverInfo) + " (" + driver.driverName + ")";
}

void describe_device(const Device& device) {
  const std::string asked = "Vulkan " + version_text(device.api_version);
  std::string reason = "The program asked for Vulkan " +
                       version_text(device.instance->api_version) + ", and the driver offers " +
                       version_text(device.properties.apiVersion) + ".";
  if (device.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) {
    reason += " The driver is a software renderer: its GPU time is spent on the CPU.";
  }
  framescope_property(device.recording, FRAMESCOPE_PROPERTY_GPU, device.properties.deviceName);
  framescope_property(device.recording, FRAMESCOPE_PROPERTY_DRIVER, driver_text(device).c_str());
  framescope_property(device.recording, FRAMESCOPE_PROPERTY_BACKEND, asked.c_str());
  framescope_property(device.recording, FRAMESCOPE_PROPERTY_BACKEND_REASON, reason.c_str());
}

void find_queues(Device& device, const VkDeviceCreateInfo& info) {
  for (const auto& family : std::span(info.pQueueCreateInfos, info.queueCreateInfoCount)) {
    for (std::uint32_t index = 0; index < family.queueCount; ++index) {
      VkQueue queue{};
      if (family.flags == 0) {
        device.vk.GetDeviceQueue(device.handle, family.queueFamilyIndex, index, &queue);
      } else {
        const VkDeviceQueueInfo2 which{VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2, nullptr, family.flags,
                                       family.queueFamilyIndex, index};
        device.vk.GetDeviceQueue2(device.handle, &which, &queue);
      }
      // The loader readies the handle when the program asks for it, which it does before any use.
      device.queues.push_back(
          std::make_unique<Queue>(device, queue, family.queueFamilyIndex, index));
    }
  }
}

}  // namespace

std::vector<const char*> plan_device(Device& device, const VkDeviceCreateInfo& info) {
  const InstanceDispatch& vk = device.instance->vk;
  vk.GetPhysicalDeviceProperties(device.physical, &device.properties);
  vk.GetPhysicalDeviceMemoryProperties(device.physical, &device.memory_properties);
  std::uint32_t families = 0;
  vk.GetPhysicalDeviceQueueFamilyProperties(device.physical, &families, nullptr);
  device.families.resize(families);
  vk.GetPhysicalDeviceQueueFamilyProperties(device.physical, &families, device.families.data());
  device.api_version = std::min(device.instance->api_version, device.properties.apiVersion);
  read_features(device, info);

  std::vector<const char*> enabled(info.ppEnabledExtensionNames,
                                   info.ppEnabledExtensionNames + info.enabledExtensionCount);
  device.extensions.insert(enabled.begin(), enabled.end());
  if (device.recording == nullptr) {
    device.untimed = "Nothing is recorded.";
    return enabled;
  }
  device.keeps_commands = !is_switched_off("FRAMESCOPE_CAPTURES");
  device.untimed = why_device_is_untimed(device, info);

  const auto offered = offered_extensions(device);
  const auto enable = [&](const char* name) {
    if (!offered.contains(name)) return false;
    if (device.extensions.emplace(name).second) enabled.push_back(name);
    return true;
  };
  const bool has_properties2 = vk.GetPhysicalDeviceMemoryProperties2 != nullptr;
  device.has_memory_budget =
      has_properties2 && offered.contains(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
  device.calibrates = device.untimed == nullptr && has_properties2 &&
                      offered.contains(VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME) &&
                      can_read_gpu_clock(device) &&
                      enable(VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME);
  device.times_presents = device.has_extension(VK_KHR_SWAPCHAIN_EXTENSION_NAME) &&
                          !device.has_extension(VK_GOOGLE_DISPLAY_TIMING_EXTENSION_NAME) &&
                          enable(VK_GOOGLE_DISPLAY_TIMING_EXTENSION_NAME);
  // A capture reads multisampled depth by resolving it. Each of these needs those before it.
  if (device.keeps_commands && device.api_version < VK_API_VERSION_1_2 && has_properties2 &&
      offered.contains(VK_KHR_DEPTH_STENCIL_RESOLVE_EXTENSION_NAME)) {
    for (const char* name :
         {VK_KHR_MULTIVIEW_EXTENSION_NAME, VK_KHR_MAINTENANCE_2_EXTENSION_NAME,
          VK_KHR_CREATE_RENDERPASS_2_EXTENSION_NAME, VK_KHR_DEPTH_STENCIL_RESOLVE_EXTENSION_NAME}) {
      enable(name);
    }
  }
  return enabled;
}

void open_device(Device& device, const VkDeviceCreateInfo& info, std::int64_t began_at) {
  const std::int64_t tenths_of_ms = (device.now() - began_at + 50'000) / 100'000;
  framescope_span_since(Journal(device).context(), device.name("vkCreateDevice"), began_at);
  device.calibrates &= device.vk.GetCalibratedTimestampsEXT != nullptr;
  find_queues(device, info);
  host::recording_used(device.recording);
  describe_device(device);
  // Whole numbers, which no locale can change.
  const std::string took =
      std::to_string(tenths_of_ms / 10) + "." + std::to_string(tenths_of_ms % 10);
  framescope_property(device.recording, "device_creation_ms", took.c_str());
  Journal(device).event(
      FRAMESCOPE_NOTE, "Device created",
      "vkCreateDevice took " + took + " ms for " + device.properties.deviceName + ".");
}

}  // namespace framescope::vulkan
