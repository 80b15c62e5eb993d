// Schedules differenced timing: which run of passes, from the frame's first, each frame times.
//
// A sweep times the runs of 1, 2, ... N passes, kRounds times over. After that only the whole frame
// is timed, until a user asks again or the passes change. A change counts once the swept list of
// passes has been absent for a hold-off, which doubles whenever it cuts a sweep short.
#pragma once

#include <algorithm>
#include <cstdint>

namespace framescope::gl {

/// Stands for a frame's list of passes.
struct PassList {
  std::uint32_t count = 0;
  std::uint64_t hash = 0;

  void add(std::uint64_t identity) {
    ++count;
    hash = (hash ^ identity) * 0x100000001b3U + 1;
  }
  bool operator==(const PassList&) const = default;
};

class Sweep {
 public:
  /// As many readings as the server takes a median of: a difference doubles their noise.
  static constexpr std::uint32_t kRounds = 15;
  static constexpr std::uint32_t kWholeFrame = UINT32_MAX;

  /// How many passes this frame's run takes in.
  std::uint32_t run_length() const {
    if (steps_left_ == 0) return kWholeFrame;
    return (swept_.count * kRounds - steps_left_) % swept_.count + 1;
  }
  std::uint32_t number() const { return number_; }
  std::uint32_t passes_left() const { return (steps_left_ + kRounds - 1) / kRounds; }

  /// `timed` is false if the frame's run went unmeasured, and is to be tried again.
  void end_frame(PassList passes, bool timed, bool retime) {
    if (passes.count > 0) last_ = passes;
    if (last_.count == 0) return;
    if (retime || number_ == 0) {
      restart();
    } else if (passes == swept_) {
      absent_frames_ = 0;
      if (timed && steps_left_ > 0 && --steps_left_ == 0) hold_off_ = kLeastHoldOff;
    } else if (passes.count > 0 && ++absent_frames_ >= hold_off_) {
      if (steps_left_ > 0) hold_off_ = std::min(2 * hold_off_, kMostHoldOff);
      restart();
    }
  }

 private:
  /// In frames.
  static constexpr std::uint32_t kLeastHoldOff = 8;
  static constexpr std::uint32_t kMostHoldOff = 512;

  void restart() {
    swept_ = last_;
    steps_left_ = swept_.count * kRounds;
    absent_frames_ = 0;
    ++number_;
  }

  PassList swept_;
  PassList last_;
  std::uint32_t number_ = 0;
  std::uint32_t steps_left_ = 0;
  std::uint32_t absent_frames_ = 0;
  std::uint32_t hold_off_ = kLeastHoldOff;
};

}  // namespace framescope::gl
