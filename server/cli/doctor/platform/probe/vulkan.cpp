// Makes a Vulkan device, has it fill a buffer, and times that.
#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <array>
#include <vector>

#include "report.h"

#define VK(name) reinterpret_cast<PFN_##name>(system_function("libvulkan.so.1", #name))

namespace framescope::probe {
namespace {

constexpr VkDeviceSize kFilledBytes = 4U << 20;
constexpr std::uint32_t kPattern = 0x46534350;

void require(VkResult result) {
  if (result < 0) throw std::runtime_error("Vulkan gave error " + std::to_string(result));
}

VkInstance make_instance() {
  step("making an instance");
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
  VkInstance instance = nullptr;
  const VkResult result = VK(vkCreateInstance)(&info, nullptr, &instance);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) throw Absent("the Vulkan loader finds no driver");
  require(result);
  return instance;
}

/// The first that is a GPU, or else the first.
VkPhysicalDevice choose_gpu(VkInstance instance, VkPhysicalDeviceProperties& properties) {
  step("listing the devices");
  std::array<VkPhysicalDevice, 16> all{};
  auto count = static_cast<std::uint32_t>(all.size());
  if (VK(vkEnumeratePhysicalDevices)(instance, &count, all.data()) < 0 || count == 0) {
    throw Absent("no Vulkan driver finds a device");
  }
  const auto describe = VK(vkGetPhysicalDeviceProperties);
  for (std::uint32_t at = 0; at < count; ++at) {
    describe(all.at(at), &properties);
    if (properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) return all.at(at);
  }
  describe(all[0], &properties);
  say("software");
  return all[0];
}

class Filler {
 public:
  explicit Filler(VkPhysicalDevice gpu) {
    step("making a device");
    std::uint32_t count = 0;
    VK(vkGetPhysicalDeviceQueueFamilyProperties)(gpu, &count, nullptr);
    std::vector<VkQueueFamilyProperties> families(count);
    VK(vkGetPhysicalDeviceQueueFamilyProperties)(gpu, &count, families.data());
    const auto family = std::find_if(families.begin(), families.end(), [](const auto& one) {
      return (one.queueFlags & VK_QUEUE_GRAPHICS_BIT) != 0;
    });
    if (family == families.end()) throw Absent("the Vulkan device cannot draw");
    timer_bits = family->timestampValidBits;
    const auto index = static_cast<std::uint32_t>(family - families.begin());
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                        .queueFamilyIndex = index,
                                        .queueCount = 1,
                                        .pQueuePriorities = &priority};
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue};
    require(VK(vkCreateDevice)(gpu, &info, nullptr, &device));
    VK(vkGetDeviceQueue)(device, index, 0, &queue_);
    const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .queueFamilyIndex = index};
    require(VK(vkCreateCommandPool)(device, &pool, nullptr, &pool_));
    make_buffer(gpu);
  }

  /// Returns when it is done. With a pool, its first two queries time the work.
  void fill(VkQueryPool timer) {
    const VkCommandBufferAllocateInfo wanted{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = pool_,
        .commandBufferCount = 1};
    VkCommandBuffer commands = nullptr;
    require(VK(vkAllocateCommandBuffers)(device, &wanted, &commands));
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    require(VK(vkBeginCommandBuffer)(commands, &begin));
    if (timer != VK_NULL_HANDLE) {
      VK(vkCmdResetQueryPool)(commands, timer, 0, 2);
      VK(vkCmdWriteTimestamp)(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, timer, 0);
    }
    VK(vkCmdFillBuffer)(commands, buffer_, 0, kFilledBytes, kPattern);
    const VkMemoryBarrier to_host{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                  .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                  .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    const auto barrier = VK(vkCmdPipelineBarrier);
    barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0,
            nullptr, 0, nullptr);
    if (timer != VK_NULL_HANDLE) {
      VK(vkCmdWriteTimestamp)(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timer, 1);
    }
    require(VK(vkEndCommandBuffer)(commands));
    const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              .commandBufferCount = 1,
                              .pCommandBuffers = &commands};
    require(VK(vkQueueSubmit)(queue_, 1, &submit, VK_NULL_HANDLE));
    require(VK(vkQueueWaitIdle)(queue_));
  }

  [[nodiscard]] bool is_filled() const { return *static_cast<std::uint32_t*>(mapped_) == kPattern; }

  VkDevice device = nullptr;
  std::uint32_t timer_bits = 0;

 private:
  void make_buffer(VkPhysicalDevice gpu) {
    const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .size = kFilledBytes,
                                  .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    require(VK(vkCreateBuffer)(device, &info, nullptr, &buffer_));
    VkMemoryRequirements needs{};
    VK(vkGetBufferMemoryRequirements)(device, buffer_, &needs);
    VkPhysicalDeviceMemoryProperties kinds{};
    VK(vkGetPhysicalDeviceMemoryProperties)(gpu, &kinds);
    // Vulkan promises every buffer a type with both.
    constexpr VkMemoryPropertyFlags kReadable =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    std::uint32_t type = 0;
    while (type + 1 < kinds.memoryTypeCount &&
           ((needs.memoryTypeBits >> type & 1U) == 0 ||
            (kinds.memoryTypes[type].propertyFlags & kReadable) != kReadable)) {
      ++type;
    }
    const VkMemoryAllocateInfo wanted{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                      .allocationSize = needs.size,
                                      .memoryTypeIndex = type};
    VkDeviceMemory memory = VK_NULL_HANDLE;
    require(VK(vkAllocateMemory)(device, &wanted, nullptr, &memory));
    require(VK(vkBindBufferMemory)(device, buffer_, memory, 0));
    require(VK(vkMapMemory)(device, memory, 0, VK_WHOLE_SIZE, 0, &mapped_));
  }

  VkQueue queue_ = nullptr;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  VkBuffer buffer_ = VK_NULL_HANDLE;
  void* mapped_ = nullptr;
};

void time_fill(Filler& filler, double tick_ns) {
  step("reading a timer");
  const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                   .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                   .queryCount = 2};
  VkQueryPool timer = VK_NULL_HANDLE;
  require(VK(vkCreateQueryPool)(filler.device, &info, nullptr, &timer));
  const auto began = Clock::now();
  filler.fill(timer);
  std::array<std::uint64_t, 2> ticks{};
  require(VK(vkGetQueryPoolResults)(filler.device, timer, 0, 2, sizeof ticks, ticks.data(),
                                    sizeof ticks[0],
                                    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
  const std::uint64_t passed = (ticks[1] - ticks[0]) & (UINT64_MAX >> (64 - filler.timer_bits));
  say_times(static_cast<double>(passed) * tick_ns, Clock::now() - began);
}

}  // namespace

void try_vulkan() {
  VkPhysicalDeviceProperties properties{};
  VkPhysicalDevice gpu = choose_gpu(make_instance(), properties);
  say("renderer", properties.deviceName);
  say("version", "Vulkan " + std::to_string(VK_API_VERSION_MAJOR(properties.apiVersion)) + "." +
                     std::to_string(VK_API_VERSION_MINOR(properties.apiVersion)));
  Filler filler(gpu);
  step("filling a buffer");
  filler.fill(VK_NULL_HANDLE);
  if (!filler.is_filled()) throw std::runtime_error("the driver gave the wrong bytes");
  say("works");
  if (filler.timer_bits != 0) time_fill(filler, properties.limits.timestampPeriod);
}

void try_layer() {
  make_instance();
  say_loaded("libframescope-vulkan.so");
}

}  // namespace framescope::probe
