// Hooks for submits, for fences and semaphores, and for every call that waits for the GPU.
#include "host/host.h"
#include "vulkan/hooks/hook.h"
#include "vulkan/queue/present.h"
#include "vulkan/queue/submission.h"

namespace framescope::vulkan {
namespace {

VKAPI_ATTR VkResult VKAPI_CALL QueueSubmit(VkQueue handle, std::uint32_t count,
                                           const VkSubmitInfo* infos, VkFence fence) {
  Device& device = device_of(handle);
  Queue* queue = device.find_queue(handle);
  return device.check(queue != nullptr ? Submission(*queue, std::span(infos, count), fence).run()
                                       : device.vk.QueueSubmit(handle, count, infos, fence),
                      "vkQueueSubmit");
}

VKAPI_ATTR VkResult VKAPI_CALL QueueSubmit2(VkQueue handle, std::uint32_t count,
                                            const VkSubmitInfo2* infos, VkFence fence) {
  Device& device = device_of(handle);
  Queue* queue = device.find_queue(handle);
  return device.check(queue != nullptr ? Submission(*queue, std::span(infos, count), fence).run()
                                       : device.vk.QueueSubmit2(handle, count, infos, fence),
                      "vkQueueSubmit2");
}

/// Passes a result on, and reports the window's loss if it tells of one.
VkResult check_window(const Device& device, VkSwapchainKHR handle, VkResult result) {
  if (result != VK_ERROR_SURFACE_LOST_KHR) return result;
  if (const Swapchain* known = device.swapchains.find(handle)) host::window_lost(known->stream);
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL QueuePresentKHR(VkQueue handle, const VkPresentInfoKHR* info) {
  Device& device = device_of(handle);
  Queue* queue = device.find_queue(handle);
  const VkResult result =
      queue != nullptr ? present(*queue, *info) : device.vk.QueuePresentKHR(handle, info);
  for (std::uint32_t i = 0; i < info->swapchainCount && result < VK_SUCCESS; ++i) {
    check_window(device, info->pSwapchains[i],
                 info->pResults != nullptr ? info->pResults[i] : result);
  }
  return device.check(result, "vkQueuePresentKHR");
}

VKAPI_ATTR VkResult VKAPI_CALL CreateFence(VkDevice handle, const VkFenceCreateInfo* info,
                                           const VkAllocationCallbacks* allocator, VkFence* made) {
  Device& device = device_of(handle);
  return file_made(device.vk.CreateFence(handle, info, allocator, made), device.fences, made,
                   [] { return std::make_shared<Fence>(); });
}

VKAPI_ATTR VkResult VKAPI_CALL CreateSemaphore(VkDevice handle, const VkSemaphoreCreateInfo* info,
                                               const VkAllocationCallbacks* allocator,
                                               VkSemaphore* made) {
  Device& device = device_of(handle);
  return file_made(
      device.vk.CreateSemaphore(handle, info, allocator, made), device.semaphores, made, [&] {
        auto semaphore = std::make_shared<Semaphore>();
        const auto* type = find_in_chain<VkSemaphoreTypeCreateInfo>(
            info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
        semaphore->timeline = type != nullptr && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE;
        if (semaphore->timeline) semaphore->floor = type->initialValue;
        return semaphore;
      });
}

VKAPI_ATTR VkResult VKAPI_CALL SignalSemaphore(VkDevice handle, const VkSemaphoreSignalInfo* info) {
  Device& device = device_of(handle);
  if (Semaphore* semaphore = device.semaphores.find(info->semaphore)) {
    const std::lock_guard lock(device.mutex);
    guarded([&] { semaphore->signal({.value = info->value}); });
  }
  return device.vk.SignalSemaphore(handle, info);
}

/// `milestone` is called under the device's mutex.
template <class Find>
void program_learnt(Device& device, const Find& milestone) {
  std::unique_lock lock(device.mutex);
  const Milestone reached = milestone();
  lock.unlock();
  guarded([&] { finished(reached, Learnt::kByProgram); });
  if (reached.queue != nullptr) reached.queue->try_collect();
}

void fence_signalled(Device& device, VkFence handle) {
  if (const auto fence = device.fences.share(handle)) {
    program_learnt(device, [&] { return std::exchange(fence->signalled_by, {}); });
  }
}

void semaphore_reached(Device& device, VkSemaphore handle, std::uint64_t value) {
  if (const auto semaphore = device.semaphores.share(handle)) {
    program_learnt(device, [&] { return semaphore->reached(value); });
  }
}

void queue_idle(Queue& queue) {
  program_learnt(queue.device, [&] {
    const auto& packets = queue.progress.unseen;
    return Milestone{&queue, packets.empty() ? 0 : packets.back().serial};
  });
}

/// Makes a call in which the thread may block. One with no time to wait only polls.
template <class Call>
VkResult waiting(Device& device, framescope_wait_kind kind, const char* name, std::uint64_t timeout,
                 const Call& call) {
  const std::int64_t began_at = timeout != 0 ? device.now() : 0;
  const VkResult result = call();
  if (timeout != 0) framescope_waited(Journal(device).context(), kind, device.name(name), began_at);
  return device.check(result, name);
}

VKAPI_ATTR VkResult VKAPI_CALL WaitForFences(VkDevice handle, std::uint32_t count,
                                             const VkFence* fences, VkBool32 all,
                                             std::uint64_t timeout) {
  Device& device = device_of(handle);
  const VkResult result = waiting(device, FRAMESCOPE_WAIT_FENCE, "vkWaitForFences", timeout, [&] {
    return device.vk.WaitForFences(handle, count, fences, all, timeout);
  });
  if (result != VK_SUCCESS) return result;
  for (const VkFence fence : std::span(fences, count)) {
    if (all == VK_TRUE || count == 1 || device.vk.GetFenceStatus(handle, fence) == VK_SUCCESS) {
      fence_signalled(device, fence);
    }
  }
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL GetFenceStatus(VkDevice handle, VkFence fence) {
  Device& device = device_of(handle);
  const VkResult result = device.check(device.vk.GetFenceStatus(handle, fence), "vkGetFenceStatus");
  if (result == VK_SUCCESS) fence_signalled(device, fence);
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL WaitSemaphores(VkDevice handle, const VkSemaphoreWaitInfo* info,
                                              std::uint64_t timeout) {
  Device& device = device_of(handle);
  const VkResult result = waiting(device, FRAMESCOPE_WAIT_FENCE, "vkWaitSemaphores", timeout,
                                  [&] { return device.vk.WaitSemaphores(handle, info, timeout); });
  if (result == VK_SUCCESS &&
      ((info->flags & VK_SEMAPHORE_WAIT_ANY_BIT) == 0 || info->semaphoreCount == 1)) {
    for (std::uint32_t i = 0; i < info->semaphoreCount; ++i) {
      semaphore_reached(device, info->pSemaphores[i], info->pValues[i]);
    }
  }
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL GetSemaphoreCounterValue(VkDevice handle, VkSemaphore semaphore,
                                                        std::uint64_t* value) {
  Device& device = device_of(handle);
  const VkResult result = device.check(device.vk.GetSemaphoreCounterValue(handle, semaphore, value),
                                       "vkGetSemaphoreCounterValue");
  // A lost device may give the largest value to every semaphore.
  if (result == VK_SUCCESS && *value != UINT64_MAX) semaphore_reached(device, semaphore, *value);
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL QueueWaitIdle(VkQueue handle) {
  Device& device = device_of(handle);
  const VkResult result = waiting(device, FRAMESCOPE_WAIT_FINISH, "vkQueueWaitIdle", UINT64_MAX,
                                  [&] { return device.vk.QueueWaitIdle(handle); });
  if (Queue* queue = device.find_queue(handle); queue != nullptr && result == VK_SUCCESS)
    queue_idle(*queue);
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL DeviceWaitIdle(VkDevice handle) {
  Device& device = device_of(handle);
  const VkResult result = waiting(device, FRAMESCOPE_WAIT_FINISH, "vkDeviceWaitIdle", UINT64_MAX,
                                  [&] { return device.vk.DeviceWaitIdle(handle); });
  if (result != VK_SUCCESS) return result;
  for (const auto& queue : device.queues) queue_idle(*queue);
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL GetQueryPoolResults(VkDevice handle, VkQueryPool pool,
                                                   std::uint32_t first, std::uint32_t count,
                                                   std::size_t bytes, void* data,
                                                   VkDeviceSize stride, VkQueryResultFlags flags) {
  Device& device = device_of(handle);
  const bool waits = (flags & VK_QUERY_RESULT_WAIT_BIT) != 0;
  if (waits) device.tally(FRAMESCOPE_TALLY_STALLING_QUERIES, 1);
  return waiting(device, FRAMESCOPE_WAIT_READBACK, "vkGetQueryPoolResults", waits ? UINT64_MAX : 0,
                 [&] {
                   return device.vk.GetQueryPoolResults(handle, pool, first, count, bytes, data,
                                                        stride, flags);
                 });
}

VKAPI_ATTR VkResult VKAPI_CALL AcquireNextImageKHR(VkDevice handle, VkSwapchainKHR swapchain,
                                                   std::uint64_t timeout, VkSemaphore semaphore,
                                                   VkFence fence, std::uint32_t* index) {
  Device& device = device_of(handle);
  return waiting(device, FRAMESCOPE_WAIT_ACQUIRE, "vkAcquireNextImageKHR", timeout, [&] {
    return check_window(
        device, swapchain,
        device.vk.AcquireNextImageKHR(handle, swapchain, timeout, semaphore, fence, index));
  });
}

VKAPI_ATTR VkResult VKAPI_CALL AcquireNextImage2KHR(VkDevice handle,
                                                    const VkAcquireNextImageInfoKHR* info,
                                                    std::uint32_t* index) {
  Device& device = device_of(handle);
  return waiting(device, FRAMESCOPE_WAIT_ACQUIRE, "vkAcquireNextImage2KHR", info->timeout, [&] {
    return check_window(device, info->swapchain,
                        device.vk.AcquireNextImage2KHR(handle, info, index));
  });
}

VKAPI_ATTR VkResult VKAPI_CALL WaitForPresentKHR(VkDevice handle, VkSwapchainKHR swapchain,
                                                 std::uint64_t id, std::uint64_t timeout) {
  Device& device = device_of(handle);
  return waiting(device, FRAMESCOPE_WAIT_ACQUIRE, "vkWaitForPresentKHR", timeout,
                 [&] { return device.vk.WaitForPresentKHR(handle, swapchain, id, timeout); });
}

VKAPI_ATTR VkResult VKAPI_CALL GetEventStatus(VkDevice handle, VkEvent event) {
  Device& device = device_of(handle);
  return device.check(device.vk.GetEventStatus(handle, event), "vkGetEventStatus");
}

VKAPI_ATTR VkResult VKAPI_CALL QueueBindSparse(VkQueue handle, std::uint32_t count,
                                               const VkBindSparseInfo* infos, VkFence fence) {
  Device& device = device_of(handle);
  return device.check(device.vk.QueueBindSparse(handle, count, infos, fence), "vkQueueBindSparse");
}

}  // namespace

std::span<const Hook> queue_hooks() {
  static const Hook kHooks[] = {FRAMESCOPE_HOOK(QueueSubmit),
                                FRAMESCOPE_HOOK_AND_KHR(QueueSubmit2),
                                FRAMESCOPE_HOOK(QueuePresentKHR),
                                FRAMESCOPE_HOOK(QueueBindSparse),
                                FRAMESCOPE_HOOK(CreateFence),
                                FRAMESCOPE_DESTROY_HOOK(Fence, fences),
                                FRAMESCOPE_HOOK(CreateSemaphore),
                                FRAMESCOPE_DESTROY_HOOK(Semaphore, semaphores),
                                FRAMESCOPE_HOOK_AND_KHR(SignalSemaphore),
                                FRAMESCOPE_HOOK(WaitForFences),
                                FRAMESCOPE_HOOK(GetFenceStatus),
                                FRAMESCOPE_HOOK_AND_KHR(WaitSemaphores),
                                FRAMESCOPE_HOOK_AND_KHR(GetSemaphoreCounterValue),
                                FRAMESCOPE_HOOK(QueueWaitIdle),
                                FRAMESCOPE_HOOK(DeviceWaitIdle),
                                FRAMESCOPE_HOOK(GetQueryPoolResults),
                                FRAMESCOPE_HOOK(GetEventStatus),
                                FRAMESCOPE_HOOK(AcquireNextImageKHR),
                                FRAMESCOPE_HOOK(AcquireNextImage2KHR),
                                FRAMESCOPE_HOOK(WaitForPresentKHR)};
  return kHooks;
}

}  // namespace framescope::vulkan
