// Stands in for libframescope.so, and keeps what the interposer reports where tests can read it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "framescope_timeline.h"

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
  std::vector<framescope_attachment_ops> ops;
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

struct LoggedPacket {
  std::string label;
  std::int64_t began_at = 0;
  std::int64_t returned_at = 0;
  std::vector<std::uint64_t> waits;
};

struct LoggedMark {
  framescope_mark_kind kind = FRAMESCOPE_MARK_PROGRAM;
  std::int64_t began_at = 0;
  /// Such as "glReadPixels size=4".
  std::string text;
};

struct LoggedPresentation {
  framescope_path path = FRAMESCOPE_PATH_UNKNOWN;
  std::string reason;
  framescope_sync sync = FRAMESCOPE_SYNC_UNKNOWN;
  std::int64_t refresh_ns = 0;
};

struct ReportLog {
  /// A pass's, target's or packet's id is its place here, plus 1.
  std::vector<LoggedPass> passes;
  std::vector<LoggedTarget> targets;
  std::vector<LoggedPacket> packets;
  Names streams;
  std::vector<framescope_stream_id> presents;
  int frame_begins = 0;
  int open_contexts = 0;
  /// Sums; for memory, the latest level.
  std::map<framescope_tally_kind, std::uint64_t> tallies;
  std::map<std::string, std::string> properties;
  Names events;
  /// The targets that were read outside any pass.
  Names read_back;
  std::map<std::string, std::uint64_t> program_codes;
  TimerStatus timer;
  std::uint32_t clock_bits = 0;
  std::vector<std::uint64_t> calibrations;
  std::vector<std::uint64_t> finished_packets;
  std::vector<std::pair<framescope_wait_kind, std::string>> waits;
  std::vector<LoggedMark> marks;
  LoggedPresentation presentation;
  std::vector<std::int64_t> vsyncs;
  /// Those made with detail off.
  int unrecorded_draws = 0;
  int clock_reads = 0;

  // Tests set these.
  bool wants_detail = true;
  bool retime = false;
  /// Each reading of the clock moves it on by this much.
  std::int64_t clock_step_ns = 0;
};

/// Assign {} to start afresh.
ReportLog& reported();

}  // namespace framescope::gl::test
