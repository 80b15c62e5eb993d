// Joins the parts of the core.
#include "core/recording.h"

#include <charconv>
#include <cmath>

#include "core/hello.h"

namespace framescope::core {
namespace {

using namespace std::chrono_literals;

/// After the frame limit, the last frames' GPU readings get this many presents or this long.
constexpr std::uint32_t kPresentsForReadings = 8;
constexpr Nanoseconds kTimeForReadings = 2s;

std::array<char, 17> new_id() {
  std::array<char, 17> id{};
  write_hex(platform::random_bits(), id.data());
  return id;
}

}  // namespace

Recording::Recording(const Settings& settings, Link& link, Clock clock)
    : allocator_(settings.options.allocator),
      buffer_bytes_(settings.options.buffer_bytes),
      id_(new_id()),
      link_(link),
      arena_(allocator_),
      registry_(arena_, clock, settings),
      spool_(arena_, spool_memory(settings), settings.capacities.segments),
      batcher_(arena_, registry_, spool_, buffer_bytes_),
      courier_(arena_, settings.capture_allocator, registry_),
      sender_(arena_, registry_, spool_, batcher_, courier_, link),
      contexts_(arena_.take_zeroed<std::atomic<Context*>>(settings.capacities.contexts)) {
  if (!ready()) return;
  spool_.set_hello(write_hello(batcher_.builder(), settings.options, id(), registry_.origin()));
  file_.publish();
  set_quality(settings.quality, settings.render_scale);
  if (settings.spool_folder != nullptr) {
    unsent_captures_.choose(settings.spool_folder, id(), wire::kCapturesExtension);
  }
  for (const std::uint64_t frame : settings.capture_frames) {
    if (frame == 0) break;
    registry_.request_capture(
        {.when = When::kNumbered,
         .frame = frame,
         .time = std::chrono::milliseconds(settings.capture_time_ms),
         .budget = settings.capture_bytes_given ? settings.options.capture_bytes : 0});
  }
}

Recording::~Recording() {
  for (Context* context : contexts_) {
    if (context != nullptr) destroy(allocator_, context);
  }
}

std::span<std::byte> Recording::spool_memory(const Settings& settings) {
  const std::size_t size = Spool::memory_for(settings.options.spool_bytes);
  std::span<std::byte> memory;
  if (settings.spool_folder != nullptr) {
    memory = file_.create(settings.spool_folder, id(), wire::kSpoolExtension, size);
  }
  return memory.empty() ? arena_.take<std::byte>(size) : memory;
}

Context* Recording::open_context(const char* name) {
  Context* fresh = nullptr;
  for (auto& slot : contexts_) {
    Context* context = slot.load();
    if (context != nullptr) {
      if (fresh == nullptr && context->open(name)) return context;
      continue;
    }
    if (fresh == nullptr) {
      fresh = create<Context>(allocator_, allocator_, registry_, buffer_bytes_);
      if (fresh == nullptr) return nullptr;
      fresh->open(name);
    }
    if (slot.compare_exchange_strong(context, fresh)) return fresh;
  }
  if (fresh != nullptr) destroy(allocator_, fresh);
  return nullptr;
}

void Recording::close_contexts() {
  for (Context* context : contexts_) {
    if (context != nullptr) context->close();
  }
}

void Recording::set_quality(const char* profile, double render_scale) {
  if (profile != nullptr) registry_.set_property("quality", profile);
  if (render_scale > 0 && render_scale < 1000) {
    // Each value takes a name, so a scale that changes every frame is rounded.
    std::array<char, 32> text{};
    std::to_chars(text.data(), &text.back(), std::round(render_scale * 1000) / 1000);
    registry_.set_property("render_scale", text.data());
  }
}

void Recording::name_thread(const char* name) {
  if (thread_reporter_ == nullptr) return;
  thread_reporter_->name_thread(platform::thread_id(), registry_.names.intern(bounded_text(name)));
}

void Recording::set_thread_reporter(ThreadReporter* threads) {
  thread_reporter_ = threads;
  batcher_.set_thread_reporter(threads);
}

void Recording::drain() {
  const bool captured = courier_.collect();
  for (std::size_t slot = 0; slot < contexts_.size(); ++slot) {
    Context* context = contexts_[slot].load();
    if (context == nullptr) break;
    batcher_.collector().drain(slot, context->ring());
  }
  if (batcher_.collector().has_drawn() && !std::exchange(has_drawn_, true)) {
    spool_.set_state(wire::SpoolState::kRecording);
  }
  if (has_drawn_) batcher_.poll_threads();
  if (captured) {
    courier_.finish(batcher_.targets());
    batcher_.flush();
  }
}

void Recording::pump() {
  if (!finished_) {
    drain();
    batcher_.flush_when_due();
    if (registry_.at_frame_limit()) {
      if (!limit_reached_) limit_reached_ = registry_.now();
      if (registry_.presents_since_limit() > kPresentsForReadings ||
          registry_.now() - *limit_reached_ >= kTimeForReadings) {
        finish();
      }
    }
  }
  courier_.tidy();
  // With no server, a capture could wait in memory until a crash or a signal ends the program.
  if (unsent_captures_.chosen() && !sender_.connected() && sender_.failures() > 0) {
    courier_.save(unsent_captures_);
  }
  if (has_drawn_ && !(finished_ && delivered())) {
    sender_.step();
  } else if (link_.state() != Link::State::kDown) {
    link_.disconnect();
  }
}

void Recording::finish() {
  if (std::exchange(finished_, true)) return;
  drain();
  if (!has_drawn_) return;
  batcher_.flush_last();
  if (unsent_captures_.chosen() && sending_captures()) {
    sender_.hang_up();
    courier_.save(unsent_captures_);
    courier_.release_saved();
  }
  spool_.set_state(registry_.at_frame_limit() ? wire::SpoolState::kFrameLimit
                                              : wire::SpoolState::kStopped);
  sender_.hurry();
}

}  // namespace framescope::core
