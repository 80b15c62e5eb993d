// Stands in for libframescope.so, and keeps what the interposer reports where tests can read it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "framescope.h"

namespace framescope::gl::test {

using Names = std::vector<std::string>;

struct LoggedTarget {
  framescope_target_info info{};
  std::string label;
  std::string format;
  bool deleted = false;
};

struct LoggedDraw {
  framescope_draw_info info{};
  std::string label;
  std::string program;
  Names groups;
  Names reads;
};

struct LoggedPass {
  framescope_context* context = nullptr;
  framescope_pass_info info{};
  std::string label;
  std::vector<framescope_attachment> attachments;
  /// Targets go by their labels; a screen is "screen".
  Names targets;
  Names reads;
  std::vector<LoggedDraw> draws;

  std::optional<std::uint64_t> gpu_ns;
  /// For a run that ends with this pass.
  std::optional<std::uint64_t> run_ns;
  std::optional<framescope_reading> untimed;
};

struct TimerStatus {
  framescope_timer_method method = FRAMESCOPE_TIMER_UNAVAILABLE;
  std::string reason;
  std::uint32_t sweep = 0;
  std::uint32_t passes_left = 0;
};

struct ReportLog {
  /// A pass's or target's id is its place here, plus 1.
  std::vector<LoggedPass> passes;
  std::vector<LoggedTarget> targets;
  Names streams;
  std::vector<framescope_stream_id> presents;
  int frame_begins = 0;
  int submits = 0;
  int open_contexts = 0;
  /// Sums; for memory, the latest level.
  std::map<framescope_tally_kind, std::uint64_t> tallies;
  std::map<std::string, std::string> properties;
  Names events;
  std::map<std::string, std::uint64_t> program_codes;
  TimerStatus timer;
  std::uint32_t clock_bits = 0;
  std::vector<std::uint64_t> calibrations;

  // Tests set these.
  bool wants_detail = true;
  bool retime = false;
};

/// Assign {} to start afresh.
ReportLog& reported();

}  // namespace framescope::gl::test
