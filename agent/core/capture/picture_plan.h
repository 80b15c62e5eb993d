// Chooses which draws get pictures, and how large, as the frame goes by.
#pragma once

#include <framescope_capture.h>

#include "core/capture/memory.h"
#include "core/capture/pictures.h"
#include "core/platform.h"

namespace framescope::core {

class PicturePlan {
 public:
  static constexpr std::uint32_t kSmallFrameDraws = 500;

  struct Terms {
    /// The steps of the frame before; 0 if that says nothing of this one.
    std::uint32_t expected_draws = 0;
    std::uint64_t budget = 0;
    /// 0 to let the frame's size decide.
    Nanoseconds time{};
    bool operator==(const Terms&) const = default;
  };

  struct Step {
    /// Counts from 0.
    std::uint32_t draw;
    bool clears;
    Extent full;
    /// What its pictures take at that size.
    std::uint64_t bytes;
  };

  explicit PicturePlan(Memory& memory) : choices_(memory), earlier_(memory) {}

  /// `usual` is how long an ordinary frame takes, or 0.
  void start(const Terms& terms, Nanoseconds usual);
  framescope_picture_size choose(const Step& step, std::uint64_t bytes_left, Nanoseconds now);
  /// The draw that was chosen last has a picture with this content and size, which may be one that
  /// the capture already had.
  void took(std::uint64_t hash, std::uint64_t bytes, bool is_new, Nanoseconds now);

  /// Whether each budget has cost some draw its picture, or its full size.
  bool short_of_time() const { return short_.time; }
  bool short_of_bytes() const { return short_.bytes; }
  Nanoseconds time() const { return time_; }

 private:
  struct Choice {
    std::uint32_t draw;
    framescope_picture_size size;
    std::uint64_t content;
    std::uint64_t bytes;
    Nanoseconds cost;
  };
  struct Shortage {
    bool time = false;
    bool bytes = false;
  };

  bool repeats_earlier() const;
  framescope_picture_size choose_anew(const Step& step, std::uint64_t bytes_left);
  /// Of the last few pictures.
  double nanoseconds_per_byte() const;

  Terms terms_;
  Nanoseconds time_{};
  Nanoseconds spent_{};
  Nanoseconds clock_{};
  std::uint32_t clears_ = 0;
  /// Of the pictures, as taken: all, and those that were new.
  std::uint64_t bytes_taken_ = 0;
  std::uint64_t bytes_new_ = 0;
  Shortage short_;
  List<Choice> choices_;
  /// Of the capture before, while this frame looks the same.
  List<Choice> earlier_;
};

}  // namespace framescope::core
