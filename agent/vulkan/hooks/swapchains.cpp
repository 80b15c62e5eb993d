// Hooks for swapchains and their images.
#include "host/host.h"
#include "vulkan/api/formats.h"
#include "vulkan/hooks/hook.h"
#include "vulkan/queue/present.h"
#include "vulkan/state/usage.h"

namespace framescope::vulkan {
namespace {

std::vector<VkImage> images_of(const Device& device, VkSwapchainKHR swapchain) {
  std::uint32_t count = 0;
  device.vk.GetSwapchainImagesKHR(device.handle, swapchain, &count, nullptr);
  std::vector<VkImage> images(count);
  if (device.vk.GetSwapchainImagesKHR(device.handle, swapchain, &count, images.data()) < VK_SUCCESS)
    count = 0;
  images.resize(count);
  return images;
}

void add_images(Device& device, Swapchain& swapchain, std::span<const VkImage> handles) {
  const VkSwapchainCreateInfoKHR& info = swapchain.info;
  for (const VkImage handle : handles) {
    auto image = std::make_shared<Image>();
    image->handle = handle;
    image->screen = swapchain.screen;
    image->description = swapchain.screen->description;
    image->format = info.imageFormat;
    image->readable = swapchain.screen->readable;
    image->info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                   .imageType = VK_IMAGE_TYPE_2D,
                   .format = info.imageFormat,
                   .extent = {info.imageExtent.width, info.imageExtent.height, 1},
                   .mipLevels = 1,
                   .arrayLayers = info.imageArrayLayers,
                   .samples = VK_SAMPLE_COUNT_1_BIT,
                   .tiling = VK_IMAGE_TILING_OPTIMAL,
                   .usage = info.imageUsage,
                   .sharingMode = info.imageSharingMode};
    swapchain.images.push_back(image);
    device.images.add(handle, std::move(image));
  }
}

int degrees_of(VkSurfaceTransformFlagBitsKHR transform) {
  return transform == VK_SURFACE_TRANSFORM_ROTATE_90_BIT_KHR    ? 90
         : transform == VK_SURFACE_TRANSFORM_ROTATE_180_BIT_KHR ? 180
         : transform == VK_SURFACE_TRANSFORM_ROTATE_270_BIT_KHR ? 270
                                                                : 0;
}

/// A phone's panel has one way up. If the program does not turn its picture, the compositor must.
void describe_rotation(const Device& device, const Swapchain& swapchain) {
  const VkSwapchainCreateInfoKHR& info = swapchain.info;
  const int drawn = degrees_of(info.preTransform);
  host::window_shown(device.recording, swapchain.stream,
                     {info.imageExtent.width, info.imageExtent.height, drawn});
  VkSurfaceCapabilitiesKHR surface{.currentTransform = info.preTransform};
  if (device.instance->vk.GetPhysicalDeviceSurfaceCapabilitiesKHR(device.physical, info.surface,
                                                                  &surface) != VK_SUCCESS) {
    return;
  }
  const int shown = degrees_of(surface.currentTransform);
  if (drawn != shown) {
    Journal(device).event(FRAMESCOPE_WARNING, "Not pre-rotated",
                          "The display is turned by " + std::to_string(shown) +
                              " degrees and preTransform by " + std::to_string(drawn) +
                              ", so the compositor turns every frame.");
  } else if (drawn != 0) {
    Journal(device).event(FRAMESCOPE_NOTE, "Pre-rotated",
                          "The program turns its picture by " + std::to_string(drawn) +
                              " degrees, and captures show it so.");
  }
}

VKAPI_ATTR VkResult VKAPI_CALL CreateSwapchainKHR(VkDevice handle,
                                                  const VkSwapchainCreateInfoKHR* info,
                                                  const VkAllocationCallbacks* allocator,
                                                  VkSwapchainKHR* made) {
  Device& device = device_of(handle);
  VkSwapchainCreateInfoKHR sent = *info;
  make_readable(device, sent);
  const std::int64_t began_at = device.now();
  const VkResult result = device.check(device.vk.CreateSwapchainKHR(handle, &sent, allocator, made),
                                       "vkCreateSwapchainKHR");
  return file_made(result, device.swapchains, made, [&] {
    auto swapchain = std::make_shared<Swapchain>();
    swapchain->handle = *made;
    swapchain->info = *info;
    swapchain->info.pNext = nullptr;
    swapchain->info.pQueueFamilyIndices = nullptr;
    swapchain->window = window_of(device, info->surface);
    swapchain->stream = swapchain->window->stream;
    device.frames = swapchain->window->frames.load();

    const std::vector<VkImage> images = images_of(device, *made);
    const Format* format = find_format(info->imageFormat);
    const VkExtent2D size = info->imageExtent;
    Resource& screen = *(swapchain->screen = std::make_shared<Resource>());
    screen.format = info->imageFormat;
    screen.readable = (sent.imageUsage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT) != 0;
    screen.description = {.kind = FRAMESCOPE_TARGET_SCREEN,
                          .width = size.width,
                          .height = size.height,
                          .layers = info->imageArrayLayers,
                          .bytes = std::uint64_t{format != nullptr ? format->block_bytes : 0U} *
                                   size.width * size.height * info->imageArrayLayers *
                                   images.size(),
                          .stream = swapchain->stream};
    add_images(device, *swapchain, images);
    describe_presentation(device, *swapchain);
    describe_rotation(device, *swapchain);
    device.tally(FRAMESCOPE_TALLY_MEMORY_SCREEN, screen.description.bytes);
    const auto integer = [&](const char* key, std::int64_t value) {
      return framescope_parameter{
          .key = device.name(key), .type = FRAMESCOPE_INTEGER, .integer = value};
    };
    Journal(device).mark(FRAMESCOPE_MARK_PROGRAM, "vkCreateSwapchainKHR", began_at,
                         {integer("width", size.width), integer("height", size.height),
                          integer("images", static_cast<std::int64_t>(images.size()))});
    return swapchain;
  });
}

VKAPI_ATTR void VKAPI_CALL DestroySwapchainKHR(VkDevice handle, VkSwapchainKHR swapchain,
                                               const VkAllocationCallbacks* allocator) {
  Device& device = device_of(handle);
  if (const auto known = unfile(device.swapchains, swapchain)) {
    for (const auto& image : known->images) unfile(device.images, image->handle);
    device.retire(*known->screen);
  }
  device.vk.DestroySwapchainKHR(handle, swapchain, allocator);
}

// Each timing is given out once, so where the program asks for them the layer only listens.
VKAPI_ATTR VkResult VKAPI_CALL
GetPastPresentationTimingGOOGLE(VkDevice handle, VkSwapchainKHR swapchain, std::uint32_t* count,
                                VkPastPresentationTimingGOOGLE* timings) {
  Device& device = device_of(handle);
  const VkResult result =
      device.vk.GetPastPresentationTimingGOOGLE(handle, swapchain, count, timings);
  const Swapchain* known = device.swapchains.find(swapchain);
  if (result >= VK_SUCCESS && timings != nullptr && known != nullptr) {
    report_shown(device, *known, {timings, *count}, false);
  }
  return device.check(result, "vkGetPastPresentationTimingGOOGLE");
}

}  // namespace

std::span<const Hook> swapchain_hooks() {
  static const Hook kHooks[] = {FRAMESCOPE_HOOK(CreateSwapchainKHR),
                                FRAMESCOPE_HOOK(DestroySwapchainKHR),
                                FRAMESCOPE_HOOK(GetPastPresentationTimingGOOGLE)};
  return kHooks;
}

}  // namespace framescope::vulkan
