// The demo's flags.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "faults.h"
#include "passes.h"

namespace framescope::demo {

struct Size {
  int width;
  int height;
};

struct Resize {
  Size size;
  /// The first frame at that size; 0 to wait for SIGUSR1.
  std::uint64_t frame = 0;
};

struct Options {
  /// 0 is endless.
  std::uint64_t frames = 0;
  int draws = 64;
  Size size{480, 270};
  /// 0 is no cap.
  double fps = 30;
  Heaviness heaviness = ordinary_heaviness();
  std::set<Fault> faults;
  std::vector<Resize> resizes;
  bool still = false;
  bool on_demand = false;
  bool print_hashes = false;
  bool print_times = false;
  bool end_with_parent = false;
  std::string screenshot;
};

/// The options, or the status to exit with once help or a usage error has been printed.
std::variant<Options, int> parse_options(int argc, char** argv);

}  // namespace framescope::demo
