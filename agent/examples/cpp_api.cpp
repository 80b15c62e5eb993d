// The C++ wrapper, in an engine with two windows and no GPU timers.
//
//   framescope run -- build/bin/framescope-example-cpp [FRAMES]
#include <chrono>
#include <cstdlib>
#include <framescope.hpp>
#include <thread>

namespace {

void run_window(const framescope::Recording& recording, const char* title, long frames) {
  const framescope::Context context(recording, title);
  const framescope_stream_id window = recording.open_stream(title, "software");

  framescope_target_info info{};
  info.label = recording.name("Shadow map");
  info.format = recording.name("D16");
  info.width = info.height = 1024;
  const framescope_target_id shadows = framescope_target_create(context, &info);
  info = {};
  info.kind = FRAMESCOPE_TARGET_SCREEN;
  info.stream = window;
  info.width = 1280;
  info.height = 720;
  const framescope_target_id screen = framescope_target_create(context, &info);

  for (long frame = 0; frame < frames; ++frame) {
    {
      FRAMESCOPE_SPAN(context, recording.name("Simulate"));
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    FRAMESCOPE_GROUP(context, recording.name("World"));
    {
      const framescope::Pass pass(context, recording.name("Shadows"), {framescope::depth(shadows)});
      context.clear();
      context.draw(FRAMESCOPE_MODE_TRIANGLES, 900, recording.name("depth"), recording.name("Tree"),
                   50);
    }
    {
      const framescope::Pass pass(context, recording.name("Forward"), {framescope::color(screen)});
      context.reads({shadows});
      context.draw(FRAMESCOPE_MODE_TRIANGLE_STRIP, 4, recording.name("lit"),
                   recording.name("Ground"));
    }
    context.present(window);
  }
}

}  // namespace

int main(int argc, char** argv) {
  const long frames = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 2000;
  const framescope::Recording recording;
  std::thread map([&] { run_window(recording, "Map", frames / 2); });
  run_window(recording, "Game", frames);
  map.join();
}
