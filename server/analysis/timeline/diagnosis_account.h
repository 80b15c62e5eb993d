// Where a frame's time went: measurements only, with no verdict.
#pragma once

#include <span>

#include "analysis/timeline/diagnosis_cover.h"

namespace framescope::analysis {

/// What the activity does not say of a stream.
struct StreamTraits {
  StreamId id{};
  /// Its "GPU" is the driver's threads, on the same cores as the program.
  bool software = false;
  /// A browser runs it, so the time between its tasks is not the page's to spend.
  bool page = false;
};

bool is_software_renderer(std::string_view renderer);

struct Rival {
  Neighbour neighbour;
  /// It draws with no software renderer.
  bool uses_gpu = false;
};

/// A pass, span, thread or process, with its time in one frame.
struct Culprit {
  Text name;
  Nanoseconds time{};
  /// Its longest stretch.
  Period period;
  std::optional<ThreadId> thread;
  /// With the time of its call, by which it is found.
  std::optional<std::pair<PacketKey, Nanoseconds>> packet;
  /// Set for another process.
  Text recording;
};

/// What the presenting thread, the GPU and the cores did between two presents.
struct FrameAccount {
  enum class Place : std::uint8_t { kNowhere, kSpan, kPass, kCall, kThread };

  StreamTraits traits;
  FrameNumber number = 0;
  Period whole;
  ThreadId thread{};

  /// The program's work. With no scheduler data, all its time outside calls that block.
  Nanoseconds cpu{};
  /// How long the GPU worked for this process during the frame, whichever frame the work was of.
  Measured gpu;
  /// Asleep, in no call of the graphics API, and neither for the GPU nor for another thread.
  Nanoseconds sleep{};
  /// In a fence, finish or readback.
  Nanoseconds gpu_wait{};
  /// In present, acquire or a fence, or between a page's tasks, with nothing on the GPU.
  Nanoseconds display_wait{};
  /// Waiting for a core: the presenting thread, or a software renderer's.
  Nanoseconds ready{};
  /// The frame's work and sleep end to end, had no thread waited for a core.
  Nanoseconds unhindered{};
  /// Any recorded process's work.
  Nanoseconds gpu_shared{};
  /// Idle cores, on average, while it slept.
  std::optional<double> free_cores;

  /// The GPU had nothing to do from the present before until this frame's first work.
  Culprit starved;
  Culprit pass;
  /// Where most of `cpu` went.
  Culprit work;
  Place place{};
  Culprit phase;
  /// The longest sleep, named for the span that it was in.
  Culprit nap;
  /// The longest call that blocked.
  Culprit wait;
  Culprit core_rival;
  Culprit gpu_rival;

  /// Absent unless presents keep to a display whose period is known.
  Measured refresh;
  bool refresh_reported = false;
  bool waits_for_display = false;
  bool on_demand = false;
  /// Its length, averaged with the shorter of the frames beside it.
  Nanoseconds smoothed{};
  SchedulerSource scheduler{};
  /// Spans and waits were recorded.
  bool detailed = true;
  bool packets_estimated = false;
  bool clocks_approximate = false;
};

/// Keeps the longest of each name, with the sum of their times.
class Culprits {
 public:
  void add(Culprit culprit);
  [[nodiscard]] Nanoseconds time_of(std::string_view name) const;
  [[nodiscard]] std::vector<Culprit> all() const;
  /// It has no time if there is none.
  [[nodiscard]] Culprit greatest() const;

 private:
  struct Sum {
    Culprit longest;
    Nanoseconds time{};
  };
  std::map<std::string_view, Sum> sums_;
};

/// Indexes an activity for one stream. The activity and the rivals must outlive it.
class Accountant {
 public:
  Accountant(const Activity& activity, StreamTraits traits, std::span<const Rival> rivals);
  ~Accountant();

  [[nodiscard]] const Activity& activity() const;
  /// The stream's, in order, cut so that they do not overlap. The rest take places in this list.
  [[nodiscard]] const std::vector<TimedFrame>& frames() const;
  /// False for a stream's first frame, one that is left out, and one that lost some facts.
  [[nodiscard]] bool counts(std::size_t frame) const;
  [[nodiscard]] FrameAccount account(std::size_t frame) const;

  /// The presenting thread's spans, by the time outside their children and outside waits.
  [[nodiscard]] Culprits spans(std::size_t frame) const;
  /// Its calls that blocked.
  [[nodiscard]] Culprits waits(std::size_t frame) const;
  /// By the GPU's time on them during the frame.
  [[nodiscard]] Culprits passes(std::size_t frame) const;
  /// By the time that their calls took.
  [[nodiscard]] Culprits recorded_passes(std::size_t frame) const;

 private:
  class Ledger;
  std::unique_ptr<const Ledger> ledger_;
};

}  // namespace framescope::analysis
