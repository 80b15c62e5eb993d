// The render thread's cost for each recorded draw, beside the append floor, in one run.
//
// Frames of 10,000 draws in 12 passes go through libframescope.so, with its thread encoding and
// sending as usual. Rounds of each kind alternate, so that a noisy neighbour hits all alike, and
// the median round counts. Exits with 1 if a draw costs more than 3 floors.
#include <framescope.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <thread>
#include <vector>

#include "append_floor.h"

namespace {

using Clock = std::chrono::steady_clock;

constexpr std::uint32_t kPasses = 12;
constexpr std::uint32_t kDrawsInPass = 10'000 / kPasses;
constexpr int kRounds = 500;
constexpr double kMostFloors = 3;

struct Work {
  const char* name;
  std::function<void()> frame;
  std::vector<double> ns_a_draw = {};

  double median() {
    std::sort(ns_a_draw.begin(), ns_a_draw.end());
    return ns_a_draw[ns_a_draw.size() / 2];
  }
};

}  // namespace

int main() {
  static std::size_t bytes_taken = 0;
  framescope_options options{};
  options.struct_size = sizeof options;
  options.allocator.allocate = [](void*, std::size_t bytes) {
    bytes_taken += bytes;
    return std::malloc(bytes);
  };
  options.allocator.release = [](void*, void* memory, std::size_t) { std::free(memory); };
  framescope_recording* recording = framescope_start(&options);
  framescope_context* context = framescope_context_open(recording, "render");
  if (context == nullptr) return 2;
  const framescope_stream_id stream = framescope_stream_open(recording, "window", "bench", nullptr);
  const framescope_name_id program = framescope_name(recording, "program");
  std::array<framescope_target_id, 64> textures{};
  const framescope_target_info texture{};
  for (auto& id : textures) id = framescope_target_create(context, &texture);

  const auto frame = [&](bool with_reads) {
    framescope_draw_info draw{};
    draw.mode = FRAMESCOPE_MODE_TRIANGLES;
    draw.program = program;
    const framescope_pass_info pass{};
    for (std::uint32_t number = 0; number < kPasses; ++number) {
      framescope_pass_begin(context, &pass);
      for (std::uint32_t index = 0; index < kDrawsInPass; ++index) {
        if (with_reads) framescope_reads(context, &textures[index % 60], 3);
        draw.vertices = index * 3;
        framescope_draw(context, &draw);
      }
    }
    framescope_present(context, stream);
  };
  const auto floor = [] {
    Record record{};
    for (std::uint32_t index = 0; index < kPasses * kDrawsInPass; ++index) {
      record.words[3] = index * 3;
      append_to_ring(record);
    }
  };
  std::array<Work, 3> works = {{{"append floor", floor},
                                {"draw", [&] { frame(false); }},
                                {"draw with 3 new textures", [&] { frame(true); }}}};

  for (int round = 0; round < kRounds; ++round) {
    for (Work& work : works) {
      // At a game's pace the agent's thread keeps up, so nothing is shed.
      std::this_thread::sleep_for(std::chrono::milliseconds(4));
      const Clock::time_point began = Clock::now();
      work.frame();
      const std::chrono::duration<double, std::nano> took = Clock::now() - began;
      work.ns_a_draw.push_back(took.count() / (kPasses * kDrawsInPass));
    }
  }
  framescope_stop(recording, 5000);

  for (Work& work : works) {
    std::printf("%-26s %6.2f ns  %5.2f x floor\n", work.name, work.median(),
                work.median() / works[0].median());
  }
  std::printf("%-26s %6.1f MiB\n", "from the allocator",
              static_cast<double>(bytes_taken) / (1 << 20));
  return works[1].median() <= kMostFloors * works[0].median() ? 0 : 1;
}
