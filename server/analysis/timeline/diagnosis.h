// What holds a stream's frame rate back, frame by frame and over a range. docs/diagnosis.md has
// each rule and threshold.
#pragma once

#include <array>

#include "analysis/timeline/diagnosis_account.h"

namespace framescope::analysis {

enum class Cause : std::uint8_t {
  kGpu,
  kCpu,
  kBoth,
  kLateSubmit,
  kSleeping,
  kGpuContention,
  kCoreContention,
  kVsync,
  // The rest give no finding.
  /// It waited for cores that no other recording held.
  kCrowded,
  /// Drawn on demand, within a refresh.
  kPrompt,
  kUnknown
};
inline constexpr std::size_t kCauses = static_cast<std::size_t>(Cause::kUnknown) + 1;

Cause cause_of(const FrameAccount& account);

/// A fact, and the place on the timeline that shows it.
struct Evidence {
  std::string text;
  FrameNumber frame = 0;
  Culprit place;
};

struct Oddity {
  /// Such as "compile", "span" or "preemption".
  const char* kind = "";
  Evidence evidence;
};

struct Hitch {
  FrameNumber frame = 0;
  Period period;
  /// The median of the frames around it.
  Nanoseconds usual{};
  /// Empty if nothing that was recorded stands out.
  std::vector<Oddity> oddities;
};

/// Its `oddities` are left empty, for `oddities_of`.
std::optional<Hitch> hitch_at(const Accountant& accountant, std::size_t frame,
                              const FrameAccount& account);
std::vector<Oddity> oddities_of(const Accountant& accountant, std::size_t frame,
                                const Hitch& hitch);

/// Frames with one cause.
struct CauseRun {
  Period period;
  Cause cause{};
};

/// Sums over the frames that have one cause.
struct CauseTally {
  /// A name's time over the frames in which it led.
  struct Leader {
    Nanoseconds time{};
    std::int64_t frames = 0;
    FrameAccount::Place place{};
    Text phase;
  };
  using Leaders = std::map<std::string, Leader, std::less<>>;

  std::int64_t frames = 0;
  std::int64_t timed_frames = 0;
  Nanoseconds length{};
  Nanoseconds cpu{};
  Nanoseconds gpu{};
  Nanoseconds sleep{};
  Nanoseconds gpu_wait{};
  Nanoseconds starved{};
  Nanoseconds ready{};
  Leaders passes;
  Leaders works;
  Leaders naps;
  Leaders rivals;
  /// A frame of middling length, and how many it was chosen from.
  FrameAccount example;
  std::int64_t example_of = 0;
};

/// The diagnosis of some frames, in a form that can be added to another's.
struct Diagnosis {
  static constexpr std::size_t kMaxHitches = 200;

  std::array<CauseTally, kCauses> causes;
  /// First frames, captured and interrupted ones, and those of which facts were lost.
  std::int64_t left_out = 0;
  // Frames that lack something.
  std::int64_t without_gpu = 0;
  std::int64_t without_scheduler = 0;
  std::int64_t with_counters = 0;
  std::int64_t without_detail = 0;
  std::int64_t estimated = 0;

  std::int64_t hitch_count = 0;
  /// The longest, in order of time.
  std::vector<Hitch> hitches;
  /// In order.
  std::vector<CauseRun> runs;

  /// Those that count.
  [[nodiscard]] std::int64_t frames() const;
  [[nodiscard]] const CauseTally& of(Cause cause) const {
    return causes[static_cast<std::size_t>(cause)];
  }
  void add(const Diagnosis& later);
  void keep_longest_hitches(std::size_t most);
};

/// Of the frames that end in `ends` and overlap `range`.
Diagnosis diagnose(const Activity& activity, StreamTraits traits, std::span<const Rival> rivals,
                   Period ends, Period range = {-kMaxTime, kMaxTime});

/// Joins runs shorter than `grain` under the cause that has most of their time.
std::vector<CauseRun> coarsened(std::span<const CauseRun> runs, Nanoseconds grain);

struct DiagnosisFinding {
  /// One of the six that scripts know.
  const char* kind = "";
  /// The other of "gpu-bound" and "cpu-bound", if most of its frames are both at once.
  const char* also = nullptr;
  std::int64_t frames = 0;
  double share = 0;
  /// Too few frames to characterise the range.
  bool minor = false;
  std::string text;
  /// The pass, span, thread or other app, if one stands out.
  std::string culprit;
  std::string helps;
  std::string does_not_help;
  std::vector<Evidence> evidence;
};

/// One for each kind, the largest share first.
std::vector<DiagnosisFinding> findings_of(const Diagnosis& diagnosis);
/// The whole diagnosis in one line.
std::string verdict_of(const Diagnosis& diagnosis, std::span<const DiagnosisFinding> findings);
/// What limits the diagnosis, as sentences.
std::vector<std::string> notes_of(const Diagnosis& diagnosis, StreamTraits traits);
/// A word for the API, such as "gpu-bound" or "both"; null for a cause that gives no finding.
const char* word_for(Cause cause);

/// Such as "16.7 ms".
std::string spoken_time(Nanoseconds time);
/// A producer's name in quotation marks, cut short if it is long.
std::string spoken_name(std::string_view name);

}  // namespace framescope::analysis
