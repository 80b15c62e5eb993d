// An engine that times its passes with its own timestamp queries, as one on Direct3D does. Its GPU
// is simulated: the shadows take 1.25 ms, the scene SCENE_MS and the tone map 0.5 ms, and the
// readings of frame 20 are disjoint.
//
//   framescope run -- build/bin/framescope-example-timestamps [FRAMES [SCENE_MS]]
#include <framescope_timeline.h>

#include <array>
#include <cstdlib>

#include "simulated_gpu.h"

namespace {

constexpr long kFramesInFlight = 3;
constexpr std::int64_t kCalibrationIntervalNs = 1000000000;

struct TimedPass {
  framescope_pass_id id;
  /// Indices into the query heap.
  std::size_t begin;
  std::size_t end;
};

/// What the engine keeps of a frame until its timestamps can be read.
struct Frame {
  std::vector<TimedPass> passes;
  SimulatedGpu::Readback readback;
};

class Renderer {
 public:
  Renderer(framescope_recording* recording, double scene_ms)
      : recording_(recording),
        window_(framescope_stream_open(recording, "Window", "d3d12", "Simulated GPU")),
        context_(framescope_context_open(recording, "Direct queue")),
        scene_ms_(scene_ms) {
    // 1. Say how long a tick is. Direct3D's timestamps have all 64 bits.
    framescope_gpu_clock(context_, 1e9 / static_cast<double>(SimulatedGpu::frequency()), 64);
    shadows_ = target(FRAMESCOPE_TARGET_TEXTURE, "Shadow map", "D32_FLOAT");
    shadows_.slot = FRAMESCOPE_SLOT_DEPTH;
    scene_ = target(FRAMESCOPE_TARGET_TEXTURE, "Scene colour", "R16G16B16A16_FLOAT");
    screen_ = target(FRAMESCOPE_TARGET_SCREEN, "Back buffer", "R8G8B8A8_UNORM");
  }

  void render(long number) {
    Frame& frame = frames_[static_cast<std::size_t>(number % kFramesInFlight)];
    report(frame);
    framescope_frame_begin(context_);
    calibrate();

    SimulatedGpu::Commands commands;
    frame.passes.push_back(pass(commands, "Shadows", shadows_, nullptr, 10, 1.25));
    frame.passes.push_back(pass(commands, "Scene", scene_, &shadows_.target, 40, scene_ms_));
    frame.passes.push_back(pass(commands, "Tone map", screen_, &scene_.target, 1, 0.5));
    framescope_submit(context_);
    frame.readback = gpu_.execute(commands);
    framescope_present(context_, window_);
  }

  /// The last frames are still in flight when the program ends.
  void finish() {
    for (Frame& frame : frames_) report(frame);
  }

 private:
  /// 2. Tie the GPU's clock to the CPU's, again and again, since they drift.
  void calibrate() {
    if (framescope_now(recording_) < next_calibration_) return;
    framescope_gpu_calibrate(context_, gpu_.ticks_now());
    next_calibration_ = framescope_now(recording_) + kCalibrationIntervalNs;
  }

  /// 3. Put a timestamp on each side of a pass, and keep its id with them.
  TimedPass pass(SimulatedGpu::Commands& commands, const char* label,
                 const framescope_attachment& output, const framescope_target_id* input, int draws,
                 double milliseconds) {
    framescope_pass_info info = {};
    info.label = framescope_name(recording_, label);
    info.attachments = &output;
    info.attachment_count = 1;
    info.reads = input;
    info.read_count = input != nullptr ? 1 : 0;
    TimedPass timed = {framescope_pass_begin(context_, &info), commands.timestamp(), 0};
    framescope_draw_info draw = {};
    draw.mode = FRAMESCOPE_MODE_TRIANGLES;
    draw.vertices = 36;
    for (int index = 0; index < draws; ++index) {
      commands.draw(milliseconds / draws);
      framescope_draw(context_, &draw);
    }
    timed.end = commands.timestamp();
    framescope_pass_end(context_);
    return timed;
  }

  /// 4. Frames later, when the fence has passed anyway, hand the ticks over as they are. Disjoint
  /// ones mean nothing, and are reported as unknown.
  void report(Frame& frame) {
    const std::int64_t began = framescope_now(recording_);
    gpu_.wait_for(frame.readback.fence);
    framescope_waited(context_, FRAMESCOPE_WAIT_FENCE, framescope_name(recording_, "Frame fence"),
                      began);
    for (const TimedPass& timed : frame.passes) {
      if (frame.readback.disjoint) {
        framescope_gpu_unknown(context_, timed.id, FRAMESCOPE_READING_DISJOINT);
      } else {
        framescope_gpu_timestamps(context_, timed.id, frame.readback.ticks[timed.begin],
                                  frame.readback.ticks[timed.end]);
      }
    }
    frame.passes.clear();
  }

  framescope_attachment target(framescope_target_kind kind, const char* label, const char* format) {
    framescope_target_info info = {};
    info.kind = kind;
    info.label = framescope_name(recording_, label);
    info.format = framescope_name(recording_, format);
    info.width = 1920;
    info.height = 1080;
    info.stream = kind == FRAMESCOPE_TARGET_SCREEN ? window_ : 0;
    framescope_attachment attachment = {};
    attachment.target = framescope_target_create(context_, &info);
    return attachment;
  }

  framescope_recording* recording_;
  framescope_stream_id window_;
  framescope_context* context_;
  double scene_ms_;
  SimulatedGpu gpu_;
  framescope_attachment shadows_ = {};
  framescope_attachment scene_ = {};
  framescope_attachment screen_ = {};
  std::array<Frame, kFramesInFlight> frames_;
  std::int64_t next_calibration_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  const long frames = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 600;
  const double scene_ms = argc > 2 ? std::strtod(argv[2], nullptr) : 6;

  framescope_recording* recording = framescope_start(nullptr);
  Renderer renderer(recording, scene_ms);
  for (long number = 0; number < frames; ++number) renderer.render(number);
  renderer.finish();
  framescope_stop(recording, 2000);
}
