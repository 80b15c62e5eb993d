// A program on the C API whose frames are what its command line says. It runs on a clock of its
// own, so every time that it reports is exact however busy the machine is, and it ends at once.
//
//   scripted_program [OPTION]... NAME=MS[,draws=N][,vertices=N][,size=WxH][,code=N][,every=N]...
//
// Each pass takes MS on the GPU. `code` is its shaders' hash, and `every` puts it in one frame of
// N.
//   --frames N        120
//   --seed N          1
//   --noise F         each pass's offset for the whole run, as a fraction: 0
//   --jitter F        the same from frame to frame: 0
//   --cpu MS          the CPU's work in a frame: 1
//   --vsync MS        a frame lasts a whole number of these
//   --timer METHOD    elapsed, timestamps or none
//   --region NAME:FIRST:LAST:FACTOR   names these frames, and scales their passes
//   --counters FRAME:NAME:VALUE,...   sets each in its frame
//   --interruptions FRAME:KIND:MS,... makes each frame that much longer, and reports why
//   --gpu TEXT  --driver TEXT  --api TEXT  --size WxH  --memory BYTES  --upload BYTES
//
// It prints the recording's id. The FRAMESCOPE_ variables give the server and the labels.
#include <framescope.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <map>
#include <random>
#include <sstream>
#include <string>
#include <vector>

namespace {

constexpr std::int64_t kSecond = 1'000'000'000;

/// While the script plays, the time; else 0.
std::atomic<std::int64_t> scripted_ns;
/// How far the script left the clock ahead of the real one.
std::atomic<std::int64_t> ahead_ns;

std::int64_t real_ns() {
  timespec now{};
  syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
  return now.tv_sec * kSecond + now.tv_nsec;
}

std::int64_t to_ns(double ms) { return std::llround(ms * 1e6); }

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

using Settings = std::map<std::string, std::string>;

std::uint32_t whole(const std::string& text) {
  return static_cast<std::uint32_t>(std::stoul(text));
}

struct ScriptedPass {
  double ms = 0;
  std::uint32_t draws = 0;
  std::uint32_t every = 1;
  framescope_name_id label = 0;
  framescope_attachment output{};
  framescope_draw_info draw{};
};

/// The last pass writes the screen.
ScriptedPass read_pass(framescope_recording* recording, framescope_context* context,
                       const std::string& text, const std::string& size,
                       framescope_stream_id screen) {
  Settings given{
      {"draws", "1"}, {"vertices", "300"}, {"size", size}, {"code", "1"}, {"every", "1"}};
  const std::vector<std::string> parts = split(text, ',');
  for (std::size_t i = 1; i < parts.size(); ++i) {
    given.at(split(parts[i], '=').at(0)) = split(parts[i], '=').at(1);
  }
  const std::string name = parts.at(0).substr(0, parts[0].rfind('='));
  ScriptedPass pass;
  pass.ms = std::stod(parts[0].substr(name.size() + 1));
  pass.draws = whole(given["draws"]);
  pass.every = whole(given["every"]);
  pass.label = framescope_name(recording, name.c_str());
  pass.draw.mode = FRAMESCOPE_MODE_TRIANGLES;
  pass.draw.vertices = whole(given["vertices"]);
  pass.draw.program = framescope_name(recording, (name + " program").c_str());
  framescope_program(recording, pass.draw.program, whole(given["code"]));

  framescope_target_info target{};
  target.kind = screen != 0 ? FRAMESCOPE_TARGET_SCREEN : FRAMESCOPE_TARGET_TEXTURE;
  target.label = screen != 0 ? 0 : framescope_name(recording, (name + " target").c_str());
  target.format = framescope_name(recording, "RGBA8");
  target.width = whole(split(given["size"], 'x').at(0));
  target.height = whole(split(given["size"], 'x').at(1));
  target.stream = screen;
  pass.output.target = framescope_target_create(context, &target);
  return pass;
}

/// The other two fields of those items of the list that are for this frame.
std::vector<std::pair<std::string, double>> due_in(std::uint32_t frame, const std::string& list) {
  std::vector<std::pair<std::string, double>> due;
  for (const std::string& item : split(list, ',')) {
    const std::vector<std::string> fields = split(item, ':');
    if (whole(fields.at(0)) == frame) due.emplace_back(fields.at(1), std::stod(fields.at(2)));
  }
  return due;
}

void play(framescope_recording* recording, Settings& options,
          const std::vector<std::string>& script) {
  framescope_property(recording, FRAMESCOPE_PROPERTY_GPU, options["--gpu"].c_str());
  framescope_property(recording, FRAMESCOPE_PROPERTY_DRIVER, options["--driver"].c_str());
  const framescope_stream_id window = framescope_stream_open(
      recording, "Window", options["--api"].c_str(), options["--gpu"].c_str());
  framescope_context* context = framescope_context_open(recording, "Render thread");

  std::mt19937 random(whole(options["--seed"]));
  std::normal_distribution<double> normal;
  std::vector<ScriptedPass> passes;
  for (const std::string& text : script) {
    const bool last = &text == &script.back();
    passes.push_back(read_pass(recording, context, text, options["--size"], last ? window : 0));
    passes.back().ms *= std::exp(std::stod(options["--noise"]) * normal(random));
  }

  const std::vector<std::string> region = split(options["--region"], ':');
  const double jitter = std::stod(options["--jitter"]);
  const std::int64_t cpu = to_ns(std::stod(options["--cpu"]));
  const std::int64_t vsync = to_ns(std::stod(options["--vsync"]));
  const std::string& timer = options["--timer"];
  double factor = 1;
  for (std::uint32_t frame = 1; frame <= whole(options["--frames"]); ++frame) {
    if (!region.empty() && frame == whole(region.at(1))) {
      framescope_region(context, region[0].c_str());
      factor = std::stod(region.at(3));
    } else if (!region.empty() && frame == whole(region.at(2)) + 1) {
      framescope_region(context, nullptr);
      factor = 1;
    }
    for (const auto& [kind, ms] : due_in(frame, options["--interruptions"])) {
      scripted_ns += 1;
      framescope_interruption(recording, 0, static_cast<framescope_interruption_kind>(whole(kind)),
                              0, nullptr);
      scripted_ns += to_ns(ms) - 1;
    }
    const std::int64_t began = scripted_ns;
    std::int64_t gpu = 0;
    for (const ScriptedPass& pass : passes) {
      if (frame % pass.every != 0) continue;
      framescope_pass_info info{};
      info.label = pass.label;
      info.attachments = &pass.output;
      info.attachment_count = 1;
      const framescope_pass_id id = framescope_pass_begin(context, &info);
      for (std::uint32_t draw = 0; draw < pass.draws; ++draw) framescope_draw(context, &pass.draw);
      const std::int64_t took = to_ns(pass.ms * factor * std::exp(jitter * normal(random)));
      // With no timer the pass is the CPU's work, so that there is still something to compare.
      if (timer == "none") scripted_ns += took;
      framescope_pass_end(context);
      const auto ticks = static_cast<std::uint64_t>(began + gpu);
      if (timer == "timestamps") framescope_gpu_timestamps(context, id, ticks, ticks + took);
      if (timer == "elapsed") framescope_gpu_elapsed(context, id, took);
      gpu += took;
    }
    framescope_tally(context, FRAMESCOPE_TALLY_MEMORY_TEXTURES, std::stoull(options["--memory"]));
    framescope_tally(context, FRAMESCOPE_TALLY_BUFFER_UPLOAD_BYTES,
                     std::stoull(options["--upload"]));
    scripted_ns += cpu;
    for (const auto& [name, value] : due_in(frame, options["--counters"])) {
      framescope_counter(context, framescope_name(recording, name.c_str()), value);
    }
    framescope_present_begin(context);
    const std::int64_t busy = std::max(gpu, scripted_ns - began);
    scripted_ns = began + (vsync != 0 ? (busy + vsync - 1) / vsync * vsync : busy);
    framescope_present(context, window);
  }
}

}  // namespace

/// Takes the place of the C library's for the whole process, the agent included.
extern "C" FRAMESCOPE_API int clock_gettime(clockid_t clock, timespec* time) noexcept {
  if (clock != CLOCK_MONOTONIC) return static_cast<int>(syscall(SYS_clock_gettime, clock, time));
  std::int64_t now = scripted_ns;
  if (now == 0) now = real_ns() + ahead_ns;
  *time = {now / kSecond, now % kSecond};
  return 0;
}

int main(int argc, char** argv) try {
  Settings options{{"--frames", "120"},     {"--seed", "1"},     {"--noise", "0"},
                   {"--jitter", "0"},       {"--cpu", "1"},      {"--vsync", "0"},
                   {"--timer", "elapsed"},  {"--region", ""},    {"--gpu", "Scripted GPU"},
                   {"--driver", "1.0"},     {"--api", "vulkan"}, {"--size", "1280x720"},
                   {"--memory", "1048576"}, {"--upload", "0"},   {"--counters", ""},
                   {"--interruptions", ""}};
  std::vector<std::string> script;
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    if (word.starts_with("--") && i + 1 < argc) {
      options.at(word) = argv[++i];
    } else {
      script.push_back(word);
    }
  }

  scripted_ns = real_ns();
  framescope_recording* recording = framescope_start(nullptr);
  play(recording, options, script);
  ahead_ns = scripted_ns - real_ns();
  scripted_ns = 0;
  std::puts(framescope_recording_id(recording));
  // The agent's deadlines saw the clock jump, so this one is generous.
  return framescope_stop(recording, 60'000) != 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "scripted_program: bad arguments (%s); its source lists them\n",
               error.what());
  return 2;
}
