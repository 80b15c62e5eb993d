// A context's life: its opening, its submits and presents, and its end.
#include "gl/state/context.h"

#include <string>
#include <utility>

#include "gl/capture/capture.h"
#include "gl/capture/frame.h"
#include "gl/capture/previews.h"
#include "gl/state/passes.h"
#include "gl/state/presentation.h"
#include "gl/state/timeline.h"

namespace framescope::gl {
namespace {

/// A context that has not presented for this long is taken to work off screen.
constexpr std::int64_t kPresentOverdueNs = 5'000'000'000;

bool is_memory(int kind) {
  return kind >= FRAMESCOPE_TALLY_MEMORY_TEXTURES && kind <= FRAMESCOPE_TALLY_MEMORY_SCREEN;
}

void follow_detail(Context& c) {
  if (framescope_wants_detail(c.out) != 0) {
    c.stale &= ~kNoDetail;
  } else if ((c.stale & kNoDetail) == 0) {
    end_pass(c);
    c.stale |= kNoDetail;
  }
}

void end_frame(Context& c) {
  end_pass(c);
  c.timer.end_frame();
  answer_preview(c);
  c.stale |= kUnasked;
  c.interrupted.reset();
  c.frame_has_work = c.frame_has_passes = false;
  c.setup_began_ns = 0;
}

void hand_over_tallies(Context& c) {
  c.tallies.add(FRAMESCOPE_TALLY_AGENT_QUERIES, c.timer.take_query_count());
  c.tallies.hand_over(c.out);
}

void report_memory(Context& c, const Surface& surface) {
  const auto& memory = c.shared->memory;
  framescope_tally(c.out, FRAMESCOPE_TALLY_MEMORY_TEXTURES, memory[FRAMESCOPE_TARGET_TEXTURE]);
  framescope_tally(c.out, FRAMESCOPE_TALLY_MEMORY_BUFFERS, memory[FRAMESCOPE_TARGET_BUFFER]);
  framescope_tally(c.out, FRAMESCOPE_TALLY_MEMORY_RENDERBUFFERS,
                   memory[FRAMESCOPE_TARGET_RENDERBUFFER]);
  if (const std::uint64_t bytes = screen_bytes(surface)) {
    framescope_tally(c.out, FRAMESCOPE_TALLY_MEMORY_SCREEN, bytes);
  }
}

}  // namespace

void Tallies::hand_over(framescope_context* out) {
  for (std::size_t kind = FRAMESCOPE_TALLY_PROGRAM_SWITCHES; kind < counts_.size(); ++kind) {
    if (const std::uint64_t count = std::exchange(counts_[kind], 0)) {
      framescope_tally(out, static_cast<framescope_tally_kind>(kind), count);
    }
  }
}

Context::Context(std::shared_ptr<ShareGroup> group, const Loader& load,
                 const char* window_system_name)
    : window_system(window_system_name), shared(std::move(group)), loader(load), gl(load) {}

Context::~Context() {
  // The other owner is the registry's entry for this context.
  if (shared.use_count() <= 2) {
    for (auto* table : {&shared->textures, &shared->renderbuffers, &shared->buffers}) {
      table->for_each([this](const Resource& resource) {
        if (resource.target != 0) framescope_target_delete(out, resource.target);
      });
    }
  }
  framescope_context_close(out);
}

void open_context(Context& c, TimingPlan plan) {
  static constinit std::atomic<int> opened = 0;
  const int number = ++opened;
  c.recording = framescope_shared();
  c.out = framescope_context_open(c.recording, ("GL context " + std::to_string(number)).c_str());
  if (c.out == nullptr) {
    c.abandoned = true;
    return;
  }
  if (number == 1) describe_backend(c);
  for (int kind = FRAMESCOPE_TALLY_PROGRAM_SWITCHES; kind <= FRAMESCOPE_TALLY_AGENT_GPU_NANOSECONDS;
       ++kind) {
    if (!is_memory(kind)) framescope_tally(c.out, static_cast<framescope_tally_kind>(kind), 0);
  }
  c.last_present_ns = framescope_now(c.recording);
  c.timer.start(c.recording, c.out, std::move(plan));
  follow_capture(c, Start::kOnTime);
  follow_detail(c);
}

void call_before_work(Context& c) noexcept {
  const Start start = std::exchange(c.frame_has_calls, true) ? Start::kLate : Start::kOnTime;
  if ((c.stale & (kCompiling | kInPrimitive)) == 0) follow_capture(c, start);
}

void begin_work(Context& c) {
  c.stale &= ~kUnasked;
  follow_capture(c, Start::kLate);
  follow_detail(c);
  if ((c.stale & kNoDetail) != 0) {
    // It is not recorded, but tells when a frame that is drawn on demand begins.
    const framescope_draw_info work{};
    framescope_draw(c.out, &work);
  }
  await_preview(c);
  // A frame that redraws a resized window would otherwise be pictured at the old size.
  if ((c.capture || c.preview.wanted) && c.draw_surface) measure_size(c, *c.draw_surface);
}

void describe_backend(const Context& c) {
  const std::string backend = c.gl.api_name() + " through " + c.window_system;
  std::string reason = std::string("The program asked ") + c.window_system + " for an " +
                       (c.gl.es ? "OpenGL ES" : "OpenGL") + " context, and the driver gave it " +
                       c.gl.api_name() + ".";
  if (c.gl.software)
    reason += " The driver is a software renderer: its GPU time is spent on the CPU.";
  const std::string driver = c.gl.version_text + " (" + c.gl.vendor + ")";
  framescope_property(c.recording, FRAMESCOPE_PROPERTY_GPU, c.gl.renderer.c_str());
  framescope_property(c.recording, FRAMESCOPE_PROPERTY_DRIVER, driver.c_str());
  framescope_property(c.recording, FRAMESCOPE_PROPERTY_BACKEND, backend.c_str());
  framescope_property(c.recording, FRAMESCOPE_PROPERTY_BACKEND_REASON, reason.c_str());
}

void abandon(Context& c) noexcept {
  c.abandoned = true;
  fail_capture(c, kOutOfMemory);
  // Left active, our query would make the program's next one fail.
  c.timer.halt();
  framescope_pass_end(c.out);
  framescope_event(c.out, FRAMESCOPE_ERROR, framescope_name(c.recording, "Out of memory"),
                   "The agent ran out of memory, and no longer records this GL context.");
}

void lose_context(Context& c, GLenum reset_status) {
  if (std::exchange(c.lost, true)) return;
  c.timer.stop("The GL context was lost.");
  fail_capture(c, "The GL context was lost.");
  const char* text = "The driver reset the context, for an unknown cause.";
  if (reset_status == GL_GUILTY_CONTEXT_RESET) text = "This context caused a GPU reset.";
  if (reset_status == GL_INNOCENT_CONTEXT_RESET) text = "Another context caused a GPU reset.";
  framescope_event(c.out, FRAMESCOPE_ERROR, framescope_name(c.recording, "Context lost"), text);
}

void pause_timing(Context& c) {
  c.timer.pause();
  c.stale |= kTimer;
}

void submit(Context& c, Flushed flushed) {
  if ((c.stale & kInPrimitive) != 0) return;
  const std::int64_t now = framescope_now(c.recording);
  if (c.call.submitted_ns == 0) c.call.submitted_ns = now;
  const bool off_screen = c.draw_surface == nullptr || now - c.last_present_ns > kPresentOverdueNs;
  if (off_screen) {
    end_frame(c);
  } else if (!c.has_presented && c.pass && c.pass->framebuffer != &c.framebuffers.obtain(0)) {
    // A worker with a dummy surface may go idle now, and its pass must not stay open until it
    // wakes.
    end_pass(c);
  }
  hand_over_tallies(c);
  record_packet(c, "Change of context");
  c.call.submitted_ns = 0;
  // A fence need not flush, and polling after each of a frame's fences would make it.
  if (flushed == Flushed::kYes || off_screen) c.timer.collect(flushed);
  c.stale |= kTimer;
  follow_detail(c);
}

void begin_present(Context& c, Surface& surface) {
  // A swap is its own packet, but has no way to say what it waits for.
  if (c.dependencies.size > 0) {
    record_packet(c, "Flush for swap");
  } else {
    framescope_tally(c.out, FRAMESCOPE_TALLY_SUBMITS, 1);
  }
  c.has_unflushed_pass = false;
  end_frame(c);
  stream_of(c, surface);
  framescope_present_begin(c.out);
}

void end_present(Context& c, Surface& surface, bool presented) {
  if (!presented) return;
  // Swapping a pbuffer does nothing, not even flush.
  c.timer.collect(surface.pbuffer && !c.gl.llvmpipe ? Flushed::kNo : Flushed::kYes);
  check_size(c, surface);
  watch_display(c, surface);
  hand_over_tallies(c);
  report_memory(c, surface);
  framescope_present(c.out, surface.stream);
  c.has_presented = true;
  surface.swapped = !surface.pbuffer && !surface.single_buffered;
  c.last_present_ns = framescope_now(c.recording);
  c.capture.reset();
  c.frame_has_calls = false;
  follow_capture(c, Start::kOnTime);
  follow_detail(c);
}

void leave_context(Context& c, bool ending) {
  const bool has_work = c.pass.has_value();
  end_pass(c);
  c.timer.halt();
  c.setup_began_ns = 0;
  in_capture(c, synchronised);
  if (ending && c.timer.awaits_readings()) c.gl.glFinish();
  // Making another context current flushes this one.
  if (has_work) return submit(c, Flushed::kYes);
  c.timer.collect(Flushed::kYes);
}

}  // namespace framescope::gl
