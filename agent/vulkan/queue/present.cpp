// A frame's passes are those of the context that reports its present. So that is the queue which
// drew the picture, even where another presents it.
#include "vulkan/queue/present.h"

#include <chrono>

#include "host/host.h"
#include "vulkan/queue/capture_seam.h"
#include "vulkan/queue/heaps.h"
#include "vulkan/queue/timer.h"
#include "vulkan/state/journal.h"

namespace framescope::vulkan {
namespace {

constinit std::mutex windows_mutex;

std::vector<std::shared_ptr<Window>>& all_windows() {
  static auto* windows = new std::vector<std::shared_ptr<Window>>;
  return *windows;
}

framescope_sync sync_of(VkPresentModeKHR mode) {
  const bool waits = mode == VK_PRESENT_MODE_FIFO_KHR || mode == VK_PRESENT_MODE_FIFO_RELAXED_KHR;
  return waits ? FRAMESCOPE_SYNC_VSYNC : FRAMESCOPE_SYNC_FREE;
}

void ask_when_shown(const Device& device, const Swapchain& swapchain) {
  std::array<VkPastPresentationTimingGOOGLE, 16> timings{};
  auto count = static_cast<std::uint32_t>(timings.size());
  if (device.vk.GetPastPresentationTimingGOOGLE(device.handle, swapchain.handle, &count,
                                                timings.data()) >= VK_SUCCESS) {
    report_shown(device, swapchain, std::span(timings).first(count), true);
  }
}

void end_frame(Queue& reporter, const Swapchain& swapchain) {
  Device& device = reporter.device;
  reporter.hand_over_tallies();
  for (int kind = FRAMESCOPE_TALLY_MEMORY_TEXTURES; kind <= FRAMESCOPE_TALLY_MEMORY_SCREEN;
       ++kind) {
    framescope_tally(reporter.context, static_cast<framescope_tally_kind>(kind),
                     device.tallies[kind]);
  }
  framescope_present(reporter.context, swapchain.stream);
  reporter.presents = true;
  device.frames = ++swapchain.window->frames;
}

}  // namespace

std::shared_ptr<Window> window_of(const Device& device, VkSurfaceKHR surface) {
  const std::lock_guard lock(windows_mutex);
  auto& windows = all_windows();
  std::erase_if(windows, [&](const auto& window) { return window->recording != device.recording; });
  for (const VkSurfaceKHR wanted : {surface, VkSurfaceKHR{}}) {
    for (const auto& window : windows) {
      if (window->surface != wanted) continue;
      window->surface = surface;
      return window;
    }
  }
  auto window = std::make_shared<Window>();
  const std::string name = "window " + std::to_string(windows.size() + 1);
  window->recording = device.recording;
  window->surface = surface;
  windows.push_back(window);
  window->stream = framescope_stream_open(device.recording, name.c_str(), "vulkan",
                                          device.properties.deviceName);
  return window;
}

void forget_surface(VkSurfaceKHR surface) {
  const std::lock_guard lock(windows_mutex);
  for (const auto& window : all_windows()) {
    if (surface == VK_NULL_HANDLE || window->surface != surface) continue;
    window->surface = VK_NULL_HANDLE;
    host::window_closed(window->stream, false);
  }
}

void describe_presentation(const Device& device, const Swapchain& swapchain) {
  const bool software = device.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  const char* mode = name_of(swapchain.info.presentMode);
  const std::string reason =
      std::string(software
                      ? "The driver is a software renderer, so frames reach the window through "
                        "main memory."
                      : "The GPU draws into the swapchain's images.") +
      (mode != nullptr ? std::string(" The present mode is ") + mode + "." : "");
  VkRefreshCycleDurationGOOGLE refresh{};
  if (device.has_extension(VK_GOOGLE_DISPLAY_TIMING_EXTENSION_NAME) &&
      device.vk.GetRefreshCycleDurationGOOGLE(device.handle, swapchain.handle, &refresh) !=
          VK_SUCCESS) {
    refresh = {};
  }
  const framescope_presentation_info info{
      .path = software ? FRAMESCOPE_PATH_CPU : FRAMESCOPE_PATH_GPU,
      .reason = reason.c_str(),
      .sync = sync_of(swapchain.info.presentMode),
      .refresh_ns = static_cast<std::int64_t>(refresh.refreshDuration),
      .detected = 1};
  framescope_presentation(device.recording, swapchain.stream, &info);
}

void report_shown(const Device& device, const Swapchain& swapchain,
                  std::span<const VkPastPresentationTimingGOOGLE> timings, bool numbered) {
  if (timings.empty()) return;
  // The extension's times are CLOCK_MONOTONIC's, which is the steady clock.
  const std::chrono::nanoseconds monotonic = std::chrono::steady_clock::now().time_since_epoch();
  const std::int64_t started_at = monotonic.count() - device.now();
  const Journal journal(device);
  for (const VkPastPresentationTimingGOOGLE& timing : timings) {
    const std::int64_t time = static_cast<std::int64_t>(timing.actualPresentTime) - started_at;
    if (time > 0) {
      framescope_vsync(journal.context(), swapchain.stream, time, numbered ? timing.presentID : 0);
    }
  }
}

VkResult present(Queue& queue, const VkPresentInfoKHR& info) {
  Device& device = queue.device;
  std::vector<std::shared_ptr<Swapchain>> swapchains;
  std::vector<VkPresentTimeGOOGLE> numbers;
  Queue* reporter = &queue;
  const bool followed = guarded([&] {
    for (const VkSwapchainKHR handle : std::span(info.pSwapchains, info.swapchainCount)) {
      const auto& swapchain = swapchains.emplace_back(device.swapchains.share(handle));
      numbers.push_back(
          {swapchain ? static_cast<std::uint32_t>(swapchain->window->frames + 1) : 0, 0});
      if (swapchain && swapchain->screen->writer != nullptr) reporter = swapchain->screen->writer;
    }
    for (const VkSemaphore handle : std::span(info.pWaitSemaphores, info.waitSemaphoreCount)) {
      Semaphore* semaphore = device.semaphores.find(handle);
      const std::lock_guard lock(device.mutex);
      if (semaphore != nullptr) semaphore->wait(0);
    }
    const std::lock_guard lock(reporter->mutex);
    reporter->catch_up();
    if (reporter->context == nullptr) return;
    capture::before_present(*reporter, queue, info);
    report_heaps(device, reporter->context);
    framescope_present_begin(reporter->context);
  });

  VkPresentInfoKHR sent = info;
  const VkPresentTimesInfoGOOGLE times{VK_STRUCTURE_TYPE_PRESENT_TIMES_INFO_GOOGLE, info.pNext,
                                       info.swapchainCount, numbers.data()};
  if (followed && device.times_presents) sent.pNext = &times;
  const VkResult result = device.vk.QueuePresentKHR(queue.handle, &sent);
  if (!followed) return result;

  device.mid_frame = false;
  {
    const std::lock_guard lock(reporter->mutex);
    for (std::uint32_t i = 0; i < info.swapchainCount && reporter->context != nullptr; ++i) {
      const bool shown = (info.pResults != nullptr ? info.pResults[i] : result) >= VK_SUCCESS;
      if (!shown || !swapchains[i]) continue;
      end_frame(*reporter, *swapchains[i]);
      if (device.times_presents) ask_when_shown(device, *swapchains[i]);
    }
  }
  for (const auto& each : device.queues) each->try_collect();
  return result;
}

}  // namespace framescope::vulkan
