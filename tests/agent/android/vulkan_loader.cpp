// Follows layers_extensions.cpp and api.cpp in AOSP: there is no manifest and no negotiation, a
// library is closed again once it has been listed, and swapchains are the loader's, below the
// layer.
#include "vulkan_loader.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>
#include <vulkan/vk_layer.h>

#include <array>
#include <cstring>
#include <filesystem>
#include <map>

#include "phone_files.h"
#include "renderer.h"

namespace framescope::android::test {
namespace {

/// One image, which is finished before each present returns.
struct LoaderSwapchain {
  VulkanWindow* window;
  VkImage image = nullptr;
  VkDeviceMemory memory = nullptr;
  const std::uint32_t* texels = nullptr;
  std::size_t last_texel = 0;
};

VkResult create_swapchain(VkDevice device, const VkSwapchainCreateInfoKHR* info, const void*,
                          LoaderSwapchain** made) {
  auto* swapchain = *made = new LoaderSwapchain{reinterpret_cast<VulkanWindow*>(info->surface)};
  const VkImageCreateInfo image{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                .imageType = VK_IMAGE_TYPE_2D,
                                .format = info->imageFormat,
                                .extent = {info->imageExtent.width, info->imageExtent.height, 1},
                                .mipLevels = 1,
                                .arrayLayers = 1,
                                .samples = VK_SAMPLE_COUNT_1_BIT,
                                .tiling = VK_IMAGE_TILING_LINEAR,
                                .usage = info->imageUsage};
  vkCreateImage(device, &image, nullptr, &swapchain->image);
  VkMemoryRequirements needed{};
  vkGetImageMemoryRequirements(device, swapchain->image, &needed);
  const VkMemoryAllocateInfo memory{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needed.size,
                                    0};
  vkAllocateMemory(device, &memory, nullptr, &swapchain->memory);
  void* texels = nullptr;
  vkMapMemory(device, swapchain->memory, 0, VK_WHOLE_SIZE, 0, &texels);
  swapchain->texels = static_cast<const std::uint32_t*>(texels);
  const VkImageSubresource whole{VK_IMAGE_ASPECT_COLOR_BIT};
  VkSubresourceLayout layout{};
  vkGetImageSubresourceLayout(device, swapchain->image, &whole, &layout);
  swapchain->last_texel = layout.rowPitch / 4 * (image.extent.height - 1) + image.extent.width - 1;
  return vkBindImageMemory(device, swapchain->image, swapchain->memory, 0);
}

VkResult present(VkQueue queue, const VkPresentInfoKHR* info) {
  const VkResult result = vkQueueWaitIdle(queue);
  const auto& swapchain = *reinterpret_cast<const LoaderSwapchain*>(info->pSwapchains[0]);
  swapchain.window->shown = {swapchain.texels[0], swapchain.texels[swapchain.last_texel]};
  return result;
}

void destroy_swapchain(VkDevice device, LoaderSwapchain* swapchain, const void*) {
  vkDestroyImage(device, swapchain->image, nullptr);
  vkFreeMemory(device, swapchain->memory, nullptr);
  delete swapchain;
}

VkResult surface_capabilities(VkPhysicalDevice, const VulkanWindow* window,
                              VkSurfaceCapabilitiesKHR* capabilities) {
  const bool turned = window->transform == VK_SURFACE_TRANSFORM_ROTATE_90_BIT_KHR;
  *capabilities = {
      .minImageCount = 1,
      .currentExtent =
          turned ? VkExtent2D{kPanelHeight, kPanelWidth} : VkExtent2D{kPanelWidth, kPanelHeight},
      .currentTransform = window->transform,
      .supportedUsageFlags = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT};
  return VK_SUCCESS;
}

/// The structs at the head of a chain are for layers, and this machine's loader would misread them.
template <class Info>
Info without_loader_structs(const Info* given) {
  Info info = *given;
  info.pNext = nullptr;
  return info;
}

PFN_vkVoidFunction bottom_device_entry(VkDevice device, const char* name);

PFN_vkVoidFunction loaders_own(const char* name) {
  const auto entry = [](auto* function) { return reinterpret_cast<PFN_vkVoidFunction>(function); };
  static const std::map<std::string, PFN_vkVoidFunction> kOwn = {
      {"vkGetDeviceProcAddr", entry(bottom_device_entry)},
      {"vkCreateInstance",
       entry(+[](const VkInstanceCreateInfo* given, const void*, VkInstance* made) {
         const VkInstanceCreateInfo info = without_loader_structs(given);
         return vkCreateInstance(&info, nullptr, made);
       })},
      {"vkCreateDevice", entry(+[](VkPhysicalDevice physical, const VkDeviceCreateInfo* given,
                                   const void*, VkDevice* made) {
         const VkDeviceCreateInfo info = without_loader_structs(given);
         return vkCreateDevice(physical, &info, nullptr, made);
       })},
      {"vkCreateAndroidSurfaceKHR",
       entry(+[](VkInstance, const VulkanWindow* window, const void*, const VulkanWindow** made) {
         *made = window;
         return VK_SUCCESS;
       })},
      {"vkDestroySurfaceKHR", entry(+[](VkInstance, VkSurfaceKHR, const void*) {})},
      {"vkGetPhysicalDeviceSurfaceCapabilitiesKHR", entry(surface_capabilities)},
      {"vkCreateSwapchainKHR", entry(create_swapchain)},
      {"vkDestroySwapchainKHR", entry(destroy_swapchain)},
      {"vkGetSwapchainImagesKHR", entry(+[](VkDevice, const LoaderSwapchain* swapchain,
                                            std::uint32_t* count, VkImage* images) {
         *count = 1;
         if (images != nullptr) *images = swapchain->image;
         return VK_SUCCESS;
       })},
      {"vkAcquireNextImageKHR", entry(+[](VkDevice, const LoaderSwapchain* swapchain, std::uint64_t,
                                          VkSemaphore, VkFence, std::uint32_t* index) {
         *index = 0;
         return swapchain->window->lost ? VK_ERROR_SURFACE_LOST_KHR : VK_SUCCESS;
       })},
      {"vkQueuePresentKHR", entry(present)}};
  const auto own = kOwn.find(name);
  return own != kOwn.end() ? own->second : nullptr;
}

PFN_vkVoidFunction bottom_device_entry(VkDevice device, const char* name) {
  const PFN_vkVoidFunction own = loaders_own(name);
  return own != nullptr ? own : vkGetDeviceProcAddr(device, name);
}

PFN_vkVoidFunction bottom_instance_entry(VkInstance instance, const char* name) {
  const PFN_vkVoidFunction own = loaders_own(name);
  return own != nullptr ? own : vkGetInstanceProcAddr(instance, name);
}

#define EXPORTED(library, name) reinterpret_cast<PFN_##name>(dlsym(library, #name))

/// Only a layer that lists itself in the same way for devices gets their commands.
bool holds_layer(void* library, const std::string& name) {
  const auto list = EXPORTED(library, vkEnumerateInstanceLayerProperties);
  const auto list_for_devices = EXPORTED(library, vkEnumerateDeviceLayerProperties);
  const auto extensions = EXPORTED(library, vkEnumerateInstanceExtensionProperties);
  const auto device_extensions = EXPORTED(library, vkEnumerateDeviceExtensionProperties);
  std::array<VkLayerProperties, 2> listed{};
  std::uint32_t count = 0;
  return list != nullptr && extensions != nullptr && list_for_devices != nullptr &&
         list(&count, nullptr) == VK_SUCCESS && count == 1 &&
         list(&count, &listed[0]) == VK_SUCCESS &&
         list_for_devices(nullptr, &count, &listed[1]) == VK_SUCCESS &&
         std::memcmp(&listed[0], &listed[1], sizeof listed[0]) == 0 &&
         name == listed[0].layerName && extensions(name.c_str(), &count, nullptr) == VK_SUCCESS &&
         (device_extensions == nullptr ||
          device_extensions(nullptr, name.c_str(), &count, nullptr) == VK_SUCCESS);
}

void* open_layer(const std::string& package, const std::string& name) {
  for (const auto& file : std::filesystem::directory_iterator(phone_path("data/data/" + package))) {
    const std::string file_name = file.path().filename();
    if (!file_name.starts_with("libVkLayer") || !file_name.ends_with(".so")) continue;
    void* library = dlopen(file.path().c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) fail(package + ": " + dlerror());
    const bool found = holds_layer(library, name);
    dlclose(library);
    if (found) return dlopen(file.path().c_str(), RTLD_NOW | RTLD_LOCAL);
  }
  fail(package + ": Failed to find layer " + name);
}

/// Android's has two members. Reading a third faults.
VkLayerInstanceLink* short_instance_link() {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  auto* memory = static_cast<char*>(
      mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(memory + page, page, PROT_NONE);
  auto* link = reinterpret_cast<VkLayerInstanceLink*>(memory + page - 2 * sizeof(void*));
  link->pfnNextGetInstanceProcAddr = bottom_instance_entry;
  return link;
}

void make_instance(VulkanChain& chain) {
  VkLayerInstanceCreateInfo link{VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, nullptr,
                                 VK_LAYER_LINK_INFO};
  link.u.pLayerInfo = short_instance_link();
  const VkApplicationInfo app{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                              .apiVersion = VK_API_VERSION_1_2};
  const char* surfaces = VK_KHR_SURFACE_EXTENSION_NAME;
  const VkInstanceCreateInfo info{
      VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, &link, 0, &app, 0, nullptr, 1, &surfaces};
  reinterpret_cast<PFN_vkCreateInstance>(chain.instance_entry(nullptr, "vkCreateInstance"))(
      &info, nullptr, &chain.instance);
}

void make_device(VulkanChain& chain) {
  std::uint32_t count = 1;
  reinterpret_cast<PFN_vkEnumeratePhysicalDevices>(chain.instance_entry(
      chain.instance, "vkEnumeratePhysicalDevices"))(chain.instance, &count, &chain.physical);
  VkLayerDeviceLink below{nullptr, bottom_instance_entry, bottom_device_entry};
  VkLayerDeviceCreateInfo link{VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, nullptr,
                               VK_LAYER_LINK_INFO};
  link.u.pLayerInfo = &below;
  VkLayerDeviceCreateInfo callback{VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, &link,
                                   VK_LOADER_DATA_CALLBACK};
  callback.u.pfnSetDeviceLoaderData = [](VkDevice device, void* object) {
    std::memcpy(object, static_cast<void*>(device), sizeof(void*));
    return VK_SUCCESS;
  };
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
  const char* swapchains = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
  const VkDeviceCreateInfo info{
      VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &callback, 0, 1, &queue, 0, nullptr, 1, &swapchains};
  reinterpret_cast<PFN_vkCreateDevice>(chain.instance_entry(chain.instance, "vkCreateDevice"))(
      chain.physical, &info, nullptr, &chain.device);
}

}  // namespace

VulkanChain start_vulkan(const std::string& package) {
  VulkanChain chain{bottom_instance_entry, bottom_device_entry};
  if (const std::string name = debug_layers("gpu_debug_layers", package); !name.empty()) {
    void* layer = open_layer(package, name);
    chain = {EXPORTED(layer, vkGetInstanceProcAddr), EXPORTED(layer, vkGetDeviceProcAddr)};
  }
  make_instance(chain);
  if (chain.instance != nullptr) make_device(chain);
  if (chain.device == nullptr) fail(package + ": no Vulkan device");
  return chain;
}

}  // namespace framescope::android::test
