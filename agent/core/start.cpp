// Starts a recording where there is an operating system to ask about threads. A port has its own.
#include "core/running_recording.h"
#include "core/threads/watcher.h"

namespace framescope::core {
namespace {

static_assert(Capacities().thread_bytes == ThreadReporter::kMostBytes);

class WatchedRecording final : public RunningRecording {
 public:
  WatchedRecording(const Settings& settings, Link& link)
      : RunningRecording(settings, link, true),
        watcher_(arena(), registry(), settings.options,
                 platform::open_thread_system(arena(), settings.options)) {
    set_thread_reporter(&watcher_);
  }

  void free() override { destroy(allocator(), this); }

 private:
  void finish_threads() override { watcher_.finish(); }

  ThreadWatcher watcher_;
};

}  // namespace
}  // namespace framescope::core

framescope_recording* framescope_start(const framescope_options* options) {
  namespace core = framescope::core;
  const std::optional<core::Settings> settings = core::read_settings(options);
  core::Link* link = settings ? core::open_link(settings->options) : nullptr;
  if (link == nullptr) return nullptr;
  return core::RunningRecording::start<core::WatchedRecording>(*settings, *link);
}
