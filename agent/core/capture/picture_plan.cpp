// Before each draw, the plan works out what picturing all the rest would cost at the rate measured
// lately. If the budgets allow it at full size, or else reduced, the draw is pictured. If they
// allow one in n, every nth is. A wrong estimate is so put right by the draws that follow.
//
// Those choices depend on the clock. So that a still frame, captured again, adds no new pictures
// to the archive, the plan repeats the last capture's choices while they give the same pictures.
#include "core/capture/picture_plan.h"

namespace framescope::core {
namespace {

using namespace std::chrono_literals;

/// With no time given: a small frame is worth this pause to picture whole, ...
constexpr Nanoseconds kSmallFrameTime = 2s;
/// ... and one this small is pictured whole however slow the device.
constexpr std::uint32_t kTinyFrameDraws = 64;
/// A larger frame gets only this.
constexpr Nanoseconds kBriefTime = 100ms;
/// No readback is taken to be faster than this.
constexpr double kLeastNanosecondsPerByte = 0.1;
constexpr std::uint32_t kUrgentClears = 32;
constexpr double kNever = 1e18;

template <class Number>
double real(Number number) {
  return static_cast<double>(number);
}

}  // namespace

void PicturePlan::start(const Terms& terms, Nanoseconds usual) {
  earlier_.swap(choices_);
  choices_.truncate(0);
  if (terms != terms_ || terms.expected_draws == 0) earlier_.truncate(0);
  if (earlier_.empty()) short_ = {};
  terms_ = terms;
  // A readback also waits for the draws before it, which can take a whole ordinary frame in all.
  const Nanoseconds least = terms.expected_draws <= kSmallFrameDraws ? kSmallFrameTime : kBriefTime;
  time_ = terms.time > 0s ? terms.time : std::max(least, usual * 3 / 2);
  spent_ = {};
  clears_ = 0;
  bytes_taken_ = bytes_new_ = 0;
}

bool PicturePlan::repeats_earlier() const {
  const std::size_t made = choices_.size();
  return !earlier_.empty() && made <= earlier_.size() && spent_ < 4 * time_ &&
         (made == 0 || choices_.back().content == earlier_[made - 1].content);
}

framescope_picture_size PicturePlan::choose(const Step& step, std::uint64_t bytes_left,
                                            Nanoseconds now) {
  if (step.full.texels() == 0 || step.bytes == 0 ||
      (!choices_.empty() && choices_.back().draw == step.draw)) {
    return FRAMESCOPE_PICTURE_NONE;
  }
  framescope_picture_size size = FRAMESCOPE_PICTURE_NONE;
  if (repeats_earlier() && step.draw < terms_.expected_draws) {
    const std::size_t next = choices_.size();
    if (next < earlier_.size() && earlier_[next].draw <= step.draw) size = earlier_[next].size;
  } else {
    if (!earlier_.empty()) short_ = {};
    earlier_.truncate(0);
    size = choose_anew(step, bytes_left);
  }
  if (size != FRAMESCOPE_PICTURE_NONE) {
    choices_.push({step.draw, size, 0, step.bytes, {}});
    clock_ = now;
  }
  return size;
}

// A median, since the first pictures can be far dearer than the rest: a mean would leave the start
// of the frame with few.
double PicturePlan::nanoseconds_per_byte() const {
  std::array<double, 5> rates{};
  for (std::size_t back = 0; back < std::min<std::size_t>(rates.size(), choices_.size()); ++back) {
    const Choice& choice = choices_[choices_.size() - 1 - back];
    rates[back] = real(choice.cost.count()) / real(choice.bytes);
  }
  std::sort(rates.begin(), rates.end());
  return std::max(rates[rates.size() / 2], kLeastNanosecondsPerByte);
}

framescope_picture_size PicturePlan::choose_anew(const Step& step, std::uint64_t bytes_left) {
  const std::uint32_t draw = step.draw;
  const std::uint32_t expected = terms_.expected_draws;
  // Past what was expected, take it that as many draws again will follow.
  const double draws_left = draw < expected ? expected - draw : std::max(draw, kTinyFrameDraws);
  // How many draws there are for every picture that a budget can pay for.
  const auto stride = [&](double cost, double left) {
    return cost > left ? kNever : cost * draws_left / std::max(left, 1.0);
  };

  const bool untimed = terms_.time == 0s && std::max(expected, draw) <= kTinyFrameDraws;
  const double time_left = real((time_ - spent_).count());
  const double by_time = untimed ? 0 : stride(nanoseconds_per_byte() * real(step.bytes), time_left);

  // An output that a draw leaves as it was costs nothing. At first, take it that none is.
  const double bytes =
      real(step.bytes) * real(bytes_new_ + step.bytes) / real(bytes_taken_ + step.bytes);
  const Extent small = reduced(step.full);
  const double shrink = real(small.texels()) / real(step.full.texels());
  const double by_bytes = stride(bytes * shrink, real(bytes_left));
  // The guess may be too high, so stay at full size while reduced pictures would fit twice over.
  const bool has_room = stride(bytes, real(bytes_left)) <= 1 ||
                        stride(bytes * shrink, real(bytes_left) - real(step.bytes)) <= 0.5;
  if (by_time <= 1 && has_room) return FRAMESCOPE_PICTURE_FULL;

  (by_time > std::max(by_bytes, 1.0) ? short_.time : short_.bytes) = true;
  const double since_last = choices_.empty() ? draw + 1 : draw - choices_.back().draw;
  // Without a clear's picture, the next draw would seem to have changed every texel.
  const bool urgent =
      step.clears && std::max(by_time, by_bytes) < kNever && clears_++ < kUrgentClears;
  if (!urgent && since_last < std::max(by_time, by_bytes)) return FRAMESCOPE_PICTURE_NONE;
  return small == step.full ? FRAMESCOPE_PICTURE_FULL : FRAMESCOPE_PICTURE_SMALL;
}

void PicturePlan::took(std::uint64_t hash, std::uint64_t bytes, bool is_new, Nanoseconds now) {
  if (choices_.empty()) return;
  bytes_taken_ += bytes;
  bytes_new_ += is_new ? bytes : 0;
  choices_.back().content = choices_.back().content * 31 + hash;
  choices_.back().cost += now - clock_;
  spent_ += now - std::exchange(clock_, now);
}

}  // namespace framescope::core
