// Before each draw, the plan works out what picturing all the rest would cost at the rate measured
// so far. If the budgets allow it at full size, or else reduced, the draw is pictured. If they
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
/// A larger frame gets this, or one and a half ordinary frames.
constexpr Nanoseconds kBriefTime = 60ms;
/// No readback is taken to be faster than this.
constexpr double kLeastNanosecondsPerByte = 0.1;

}  // namespace

void PicturePlan::start(const Terms& terms, Nanoseconds usual) {
  earlier_.swap(choices_);
  choices_.truncate(0);
  if (terms != terms_ || terms.expected_draws == 0) earlier_.truncate(0);
  if (earlier_.empty()) short_ = {};
  terms_ = terms;
  usual_ = usual;
  time_ = terms.time > 0s                            ? terms.time
          : terms.expected_draws <= kSmallFrameDraws ? kSmallFrameTime
                                                     : std::max(kBriefTime, usual * 3 / 2);
  spent_ = {};
  bytes_read_ = bytes_taken_ = bytes_new_ = 0;
}

bool PicturePlan::repeats_earlier() const {
  const std::size_t made = choices_.size();
  return !earlier_.empty() && made <= earlier_.size() && spent_ < 4 * (time_ + usual_) &&
         (made == 0 || choices_.back().content == earlier_[made - 1].content);
}

framescope_picture_size PicturePlan::choose(std::uint32_t draw, Extent full, std::uint64_t bytes,
                                            std::uint64_t bytes_left, Nanoseconds now) {
  if (full.texels() == 0 || (!choices_.empty() && choices_.back().draw == draw)) {
    return FRAMESCOPE_PICTURE_NONE;
  }
  framescope_picture_size size = FRAMESCOPE_PICTURE_NONE;
  if (repeats_earlier() && draw < terms_.expected_draws) {
    const std::size_t next = choices_.size();
    if (next < earlier_.size() && earlier_[next].draw <= draw) size = earlier_[next].size;
  } else {
    if (!earlier_.empty()) short_ = {};
    earlier_.truncate(0);
    size = choose_anew(draw, full, bytes, bytes_left);
  }
  if (size != FRAMESCOPE_PICTURE_NONE) {
    choices_.push({draw, size, 0});
    bytes_read_ += bytes;
    clock_ = now;
  }
  return size;
}

framescope_picture_size PicturePlan::choose_anew(std::uint32_t draw, Extent full,
                                                 std::uint64_t bytes, std::uint64_t bytes_left) {
  const auto real = [](auto number) { return static_cast<double>(number); };
  const std::uint32_t expected = terms_.expected_draws;
  // Past what was expected, take it that as many draws again will follow.
  const double draws_left = draw < expected ? expected - draw : std::max(draw, kTinyFrameDraws);

  // A readback also waits for the draws before it, which the frame would have paid for anyway.
  const double drawn = expected > kSmallFrameDraws ? std::min(1.0, real(draw) / expected) : 1;
  const double own = std::max(real(spent_.count()) - real(usual_.count()) * drawn,
                              kLeastNanosecondsPerByte * real(bytes_read_));
  const double rate = bytes_read_ > 0 ? own / real(bytes_read_) : kLeastNanosecondsPerByte;
  const bool untimed = terms_.time == 0s && std::max(expected, draw) <= kTinyFrameDraws;

  // Each of these is how many draws there are for every picture that a budget can pay for.
  const auto stride = [&](double cost, double left) {
    return cost > left ? 1e18 : cost * draws_left / std::max(left, 1.0);
  };
  const double by_time = untimed ? 0 : stride(rate * real(bytes), real(time_.count()) - own);
  // An output that a draw leaves as it was costs nothing. At first, take it that none is.
  const double new_bytes =
      real(bytes) * real(bytes_new_ + bytes) / std::max(real(bytes_taken_ + bytes), 1.0);
  const double by_full_bytes = stride(new_bytes, real(bytes_left));
  if (by_time <= 1 && by_full_bytes <= 1) return FRAMESCOPE_PICTURE_FULL;

  short_.time |= by_time > 1;
  short_.bytes |= by_full_bytes > 1;
  const Extent small = reduced(full);
  const double by_bytes =
      stride(new_bytes * real(small.texels()) / real(full.texels()), real(bytes_left));
  const double since_last = choices_.empty() ? draw + 1 : draw - choices_.back().draw;
  if (since_last < std::max(by_time, by_bytes)) return FRAMESCOPE_PICTURE_NONE;
  return small == full ? FRAMESCOPE_PICTURE_FULL : FRAMESCOPE_PICTURE_SMALL;
}

void PicturePlan::took(std::uint64_t hash, std::uint64_t bytes, bool is_new, Nanoseconds now) {
  if (choices_.empty()) return;
  bytes_taken_ += bytes;
  bytes_new_ += is_new ? bytes : 0;
  choices_.back().content = choices_.back().content * 31 + hash;
  spent_ += now - std::exchange(clock_, now);
}

}  // namespace framescope::core
