// Android's libvulkan over this machine's, as far as a layer can tell.
#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <cstdint>
#include <string>

namespace framescope::android::test {

/// What a surface's handle points to. The app passes it to vkCreateAndroidSurfaceKHR as its info.
struct VulkanWindow {
  VkSurfaceTransformFlagBitsKHR transform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR;
  bool lost = false;
  /// The first and the last texel of the last picture that was presented.
  std::array<std::uint32_t, 2> shown{};
};

using CreateAndroidSurface = VkResult (*)(VkInstance, VulkanWindow*, const void*, VkSurfaceKHR*);

/// The tops of the chains, and what was made through them.
struct VulkanChain {
  PFN_vkGetInstanceProcAddr instance_entry = nullptr;
  PFN_vkGetDeviceProcAddr device_entry = nullptr;
  VkInstance instance = nullptr;
  VkPhysicalDevice physical = nullptr;
  VkDevice device = nullptr;
};

/// Makes an instance, and a device with one queue, under the layer that the settings name, if any.
VulkanChain start_vulkan(const std::string& package);

}  // namespace framescope::android::test
