// Hooks for memory, buffers and images, and for their views, samplers and framebuffers.
#include "vulkan/hooks/hook.h"
#include "vulkan/queue/heaps.h"
#include "vulkan/queue/queue.h"
#include "vulkan/state/usage.h"

namespace framescope::vulkan {
namespace {

void mark_memory(const Device& device, framescope_mark_kind kind, const char* call,
                 std::int64_t began_at, const Memory& memory) {
  const std::string heap = heap_name(device, memory.heap);
  Journal(device).mark(
      kind, call, began_at,
      {{.key = device.name("size"),
        .type = FRAMESCOPE_BYTES,
        .integer = static_cast<std::int64_t>(memory.bytes)},
       {.key = device.name("heap"), .type = FRAMESCOPE_TEXT, .text = heap.c_str()}});
}

VKAPI_ATTR VkResult VKAPI_CALL AllocateMemory(VkDevice handle, const VkMemoryAllocateInfo* info,
                                              const VkAllocationCallbacks* allocator,
                                              VkDeviceMemory* made) {
  Device& device = device_of(handle);
  const std::int64_t began_at = device.now();
  const VkResult result = device.vk.AllocateMemory(handle, info, allocator, made);
  if (info->memoryTypeIndex >= device.memory_properties.memoryTypeCount) return result;
  const VkMemoryType& type = device.memory_properties.memoryTypes[info->memoryTypeIndex];
  if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY) {
    guarded([&] {
      Journal(device).event(FRAMESCOPE_WARNING, "Allocation failed",
                            heap_name(device, type.heapIndex) + " had no room for " +
                                std::to_string(info->allocationSize) + " bytes.");
    });
  }
  return file_made(result, device.memories, made, [&] {
    auto memory = std::make_shared<Memory>();
    memory->bytes = info->allocationSize;
    memory->heap = type.heapIndex;
    memory->properties = type.propertyFlags;
    mark_memory(device, FRAMESCOPE_MARK_ALLOCATION, "vkAllocateMemory", began_at, *memory);
    device.heap_bytes[memory->heap] += memory->bytes;
    return memory;
  });
}

VKAPI_ATTR void VKAPI_CALL FreeMemory(VkDevice handle, VkDeviceMemory memory,
                                      const VkAllocationCallbacks* allocator) {
  Device& device = device_of(handle);
  const auto known = unfile(device.memories, memory);
  const std::int64_t began_at = device.now();
  device.vk.FreeMemory(handle, memory, allocator);
  if (!known) return;
  device.heap_bytes[known->heap] -= known->bytes;
  guarded([&] { mark_memory(device, FRAMESCOPE_MARK_RELEASE, "vkFreeMemory", began_at, *known); });
}

void count_made(Device& device, const Resource& resource) {
  device.tally(FRAMESCOPE_TALLY_RESOURCES_MADE, 1);
  device.tally(memory_tally(resource.description.kind), resource.description.bytes);
}

void count_deleted(Device& device, Resource* resource) {
  if (resource == nullptr) return;
  device.tally(FRAMESCOPE_TALLY_RESOURCES_DELETED, 1);
  device.retire(*resource);
}

template <class Info>
Info without_pointers(Info info) {
  info.pNext = nullptr;
  info.pQueueFamilyIndices = nullptr;
  return info;
}

VKAPI_ATTR VkResult VKAPI_CALL CreateBuffer(VkDevice handle, const VkBufferCreateInfo* info,
                                            const VkAllocationCallbacks* allocator,
                                            VkBuffer* made) {
  Device& device = device_of(handle);
  VkBufferCreateInfo sent = *info;
  make_readable(device, sent);
  return file_made(device.vk.CreateBuffer(handle, &sent, allocator, made), device.buffers, made,
                   [&] {
                     constexpr VkBufferUsageFlags kGeometry = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                                                              VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                                                              VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
                     auto buffer = std::make_shared<Buffer>();
                     buffer->info = without_pointers(*info);
                     buffer->readable = (sent.usage & VK_BUFFER_USAGE_TRANSFER_SRC_BIT) != 0;
                     buffer->description = {.kind = FRAMESCOPE_TARGET_BUFFER, .bytes = info->size};
                     if (buffer->shaders_can_write() && (info->usage & kGeometry) != 0)
                       device.computes_geometry = true;
                     count_made(device, *buffer);
                     return buffer;
                   });
}

VKAPI_ATTR void VKAPI_CALL DestroyBuffer(VkDevice handle, VkBuffer buffer,
                                         const VkAllocationCallbacks* allocator) {
  Device& device = device_of(handle);
  count_deleted(device, unfile(device.buffers, buffer).get());
  device.vk.DestroyBuffer(handle, buffer, allocator);
}

void bind_buffer(Device& device, VkBuffer buffer, VkDeviceMemory memory) {
  Buffer* known = device.buffers.find(buffer);
  const Memory* bound = device.memories.find(memory);
  if (known == nullptr || bound == nullptr) return;
  known->host_visible = (bound->properties & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) != 0;
}

VKAPI_ATTR VkResult VKAPI_CALL BindBufferMemory(VkDevice handle, VkBuffer buffer,
                                                VkDeviceMemory memory, VkDeviceSize offset) {
  Device& device = device_of(handle);
  bind_buffer(device, buffer, memory);
  return device.vk.BindBufferMemory(handle, buffer, memory, offset);
}

VKAPI_ATTR VkResult VKAPI_CALL BindBufferMemory2(VkDevice handle, std::uint32_t count,
                                                 const VkBindBufferMemoryInfo* infos) {
  Device& device = device_of(handle);
  for (const auto& info : std::span(infos, count)) bind_buffer(device, info.buffer, info.memory);
  return device.vk.BindBufferMemory2(handle, count, infos);
}

/// 0 for an image that cannot be asked in the plain way, or whose memory comes and goes.
std::uint64_t image_bytes(const Device& device, VkImage image, const VkImageCreateInfo& info) {
  constexpr VkImageCreateFlags kPiecemeal =
      VK_IMAGE_CREATE_DISJOINT_BIT | VK_IMAGE_CREATE_SPARSE_BINDING_BIT;
  if ((info.flags & kPiecemeal) != 0 ||
      find_in_chain<void>(info.pNext, VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO) ||
      find_in_chain<void>(info.pNext, VK_STRUCTURE_TYPE_IMAGE_SWAPCHAIN_CREATE_INFO_KHR)) {
    return 0;
  }
  VkMemoryRequirements needs{};
  device.vk.GetImageMemoryRequirements(device.handle, image, &needs);
  return needs.size;
}

VKAPI_ATTR VkResult VKAPI_CALL CreateImage(VkDevice handle, const VkImageCreateInfo* info,
                                           const VkAllocationCallbacks* allocator, VkImage* made) {
  Device& device = device_of(handle);
  VkImageCreateInfo sent = *info;
  make_readable(device, sent);
  // An image that stands for one of a swapchain's must be made as those were.
  const auto* stands_for = find_in_chain<VkImageSwapchainCreateInfoKHR>(
      info->pNext, VK_STRUCTURE_TYPE_IMAGE_SWAPCHAIN_CREATE_INFO_KHR);
  const Swapchain* swapchain =
      stands_for != nullptr ? device.swapchains.find(stands_for->swapchain) : nullptr;
  if (swapchain != nullptr && swapchain->screen->readable)
    sent.usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT;

  return file_made(device.vk.CreateImage(handle, &sent, allocator, made), device.images, made, [&] {
    constexpr VkImageUsageFlags kAttachment =
        VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    constexpr VkImageUsageFlags kInShaders =
        VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT;
    const auto* stencil = find_in_chain<VkImageStencilUsageCreateInfo>(
        info->pNext, VK_STRUCTURE_TYPE_IMAGE_STENCIL_USAGE_CREATE_INFO);
    auto image = std::make_shared<Image>();
    image->info = without_pointers(*info);
    image->format = info->format;
    image->readable = (sent.usage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT) != 0;
    image->stencil_readable =
        stencil == nullptr || (stencil->stencilUsage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT) != 0;
    image->shared =
        info->tiling != VK_IMAGE_TILING_OPTIMAL || (info->flags & VK_IMAGE_CREATE_ALIAS_BIT) != 0 ||
        find_in_chain<void>(info->pNext, VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO) !=
            nullptr;
    if (swapchain != nullptr) image->screen = swapchain->screen;
    image->description = {
        .kind = (info->usage & kAttachment) != 0 && (info->usage & kInShaders) == 0
                    ? FRAMESCOPE_TARGET_RENDERBUFFER
                    : FRAMESCOPE_TARGET_TEXTURE,
        .width = info->extent.width,
        .height = info->extent.height,
        .layers = info->arrayLayers * info->extent.depth,
        .levels = info->mipLevels,
        .samples = info->samples,
        .bytes = image_bytes(device, *made, *info)};
    count_made(device, *image);
    return image;
  });
}

VKAPI_ATTR void VKAPI_CALL DestroyImage(VkDevice handle, VkImage image,
                                        const VkAllocationCallbacks* allocator) {
  Device& device = device_of(handle);
  count_deleted(device, unfile(device.images, image).get());
  device.vk.DestroyImage(handle, image, allocator);
}

// These three ask what a resource would need, and must be told what it would really be made with.

VKAPI_ATTR void VKAPI_CALL GetDeviceBufferMemoryRequirements(
    VkDevice handle, const VkDeviceBufferMemoryRequirements* info, VkMemoryRequirements2* needs) {
  const Device& device = device_of(handle);
  VkBufferCreateInfo buffer = *info->pCreateInfo;
  make_readable(device, buffer);
  const VkDeviceBufferMemoryRequirements sent{info->sType, info->pNext, &buffer};
  device.vk.GetDeviceBufferMemoryRequirements(handle, &sent, needs);
}

VKAPI_ATTR void VKAPI_CALL GetDeviceImageMemoryRequirements(
    VkDevice handle, const VkDeviceImageMemoryRequirements* info, VkMemoryRequirements2* needs) {
  const Device& device = device_of(handle);
  VkImageCreateInfo image = *info->pCreateInfo;
  make_readable(device, image);
  const VkDeviceImageMemoryRequirements sent{info->sType, info->pNext, &image, info->planeAspect};
  device.vk.GetDeviceImageMemoryRequirements(handle, &sent, needs);
}

VKAPI_ATTR void VKAPI_CALL GetDeviceImageSparseMemoryRequirements(
    VkDevice handle, const VkDeviceImageMemoryRequirements* info, std::uint32_t* count,
    VkSparseImageMemoryRequirements2* needs) {
  const Device& device = device_of(handle);
  VkImageCreateInfo image = *info->pCreateInfo;
  make_readable(device, image);
  const VkDeviceImageMemoryRequirements sent{info->sType, info->pNext, &image, info->planeAspect};
  device.vk.GetDeviceImageSparseMemoryRequirements(handle, &sent, count, needs);
}

VKAPI_ATTR VkResult VKAPI_CALL CreateImageView(VkDevice handle, const VkImageViewCreateInfo* info,
                                               const VkAllocationCallbacks* allocator,
                                               VkImageView* made) {
  Device& device = device_of(handle);
  Arena arena;
  VkImageViewCreateInfo sent = *info;
  guarded([&] { make_readable(device, sent, arena); });
  return file_made(
      device.vk.CreateImageView(handle, &sent, allocator, made), device.image_views, made, [&] {
        auto view = std::make_shared<ImageView>();
        view->image = device.images.share(info->image);
        if (!view->image) return std::shared_ptr<ImageView>();
        view->info = *info;
        view->info.pNext = nullptr;
        const VkImageCreateInfo& image = view->image->info;
        VkImageSubresourceRange& range = view->info.subresourceRange;
        // A flat view of a volume takes its slices as layers.
        const std::uint32_t layers =
            image.imageType == VK_IMAGE_TYPE_3D && info->viewType != VK_IMAGE_VIEW_TYPE_3D
                ? std::max(image.extent.depth >> range.baseMipLevel, 1U)
                : image.arrayLayers;
        range.levelCount = std::min(range.levelCount, image.mipLevels - range.baseMipLevel);
        range.layerCount = std::min(range.layerCount, layers - range.baseArrayLayer);
        return view;
      });
}

VKAPI_ATTR VkResult VKAPI_CALL CreateBufferView(VkDevice handle, const VkBufferViewCreateInfo* info,
                                                const VkAllocationCallbacks* allocator,
                                                VkBufferView* made) {
  Device& device = device_of(handle);
  return file_made(device.vk.CreateBufferView(handle, info, allocator, made), device.buffer_views,
                   made, [&] {
                     auto view = std::make_shared<BufferView>();
                     view->buffer = device.buffers.share(info->buffer);
                     view->info = *info;
                     view->info.pNext = nullptr;
                     return view->buffer ? view : nullptr;
                   });
}

VKAPI_ATTR VkResult VKAPI_CALL CreateSampler(VkDevice handle, const VkSamplerCreateInfo* info,
                                             const VkAllocationCallbacks* allocator,
                                             VkSampler* made) {
  Device& device = device_of(handle);
  return file_made(device.vk.CreateSampler(handle, info, allocator, made), device.samplers, made,
                   [&] {
                     auto sampler = std::make_shared<Sampler>();
                     Copier copier(sampler->arena);
                     deepen(copier, sampler->info = *info);
                     return sampler;
                   });
}

VKAPI_ATTR VkResult VKAPI_CALL CreateFramebuffer(VkDevice handle,
                                                 const VkFramebufferCreateInfo* info,
                                                 const VkAllocationCallbacks* allocator,
                                                 VkFramebuffer* made) {
  Device& device = device_of(handle);
  Arena arena;
  VkFramebufferCreateInfo sent = *info;
  guarded([&] { make_readable(device, sent, arena); });
  return file_made(
      device.vk.CreateFramebuffer(handle, &sent, allocator, made), device.framebuffers, made, [&] {
        auto framebuffer = std::make_shared<Framebuffer>();
        drop_ignored(sent);
        for (std::uint32_t i = 0; sent.pAttachments != nullptr && i < sent.attachmentCount; ++i) {
          framebuffer->views.push_back(device.image_views.share(sent.pAttachments[i]));
        }
        framebuffer->info = *info;
        framebuffer->info.pNext = nullptr;
        framebuffer->info.pAttachments = nullptr;
        return framebuffer;
      });
}

}  // namespace

std::span<const Hook> resource_hooks() {
  static const Hook kHooks[] = {FRAMESCOPE_HOOK(AllocateMemory),
                                FRAMESCOPE_HOOK(FreeMemory),
                                FRAMESCOPE_HOOK(CreateBuffer),
                                FRAMESCOPE_HOOK(DestroyBuffer),
                                FRAMESCOPE_HOOK(BindBufferMemory),
                                FRAMESCOPE_HOOK_AND_KHR(BindBufferMemory2),
                                FRAMESCOPE_HOOK(CreateImage),
                                FRAMESCOPE_HOOK(DestroyImage),
                                FRAMESCOPE_HOOK_AND_KHR(GetDeviceBufferMemoryRequirements),
                                FRAMESCOPE_HOOK_AND_KHR(GetDeviceImageMemoryRequirements),
                                FRAMESCOPE_HOOK_AND_KHR(GetDeviceImageSparseMemoryRequirements),
                                FRAMESCOPE_HOOK(CreateImageView),
                                FRAMESCOPE_DESTROY_HOOK(ImageView, image_views),
                                FRAMESCOPE_HOOK(CreateBufferView),
                                FRAMESCOPE_DESTROY_HOOK(BufferView, buffer_views),
                                FRAMESCOPE_HOOK(CreateSampler),
                                FRAMESCOPE_DESTROY_HOOK(Sampler, samplers),
                                FRAMESCOPE_HOOK(CreateFramebuffer),
                                FRAMESCOPE_DESTROY_HOOK(Framebuffer, framebuffers)};
  return kHooks;
}

}  // namespace framescope::vulkan
