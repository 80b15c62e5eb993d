// Warm-up ends after the start-up's compiles, uploads and hitches, and where the times level off.
// Whatever goes on for longer than warm-up may is the scene itself, and none of it is left out.
#include "analysis/warmup.h"

#include <algorithm>
#include <cmath>

#include "analysis/steps.h"

namespace framescope::analysis {
namespace {

/// MSER-5: the cut that leaves the smallest standard error in the rest. It is taken over medians,
/// or else one late hitch would take all before it away.
std::size_t levelling_off(const std::vector<double>& times, std::size_t most) {
  constexpr std::ptrdiff_t kBatch = 5;
  constexpr double kLeastExcess = 0.05;
  std::vector<double> levels;
  for (auto first = times.begin(); times.end() - first >= kBatch; first += kBatch) {
    levels.push_back(std::log1p(middle_value({first, first + kBatch})));
  }
  std::size_t best = 0;
  double best_error = 0;
  double best_mean = 0;
  double best_spread = 0;
  double mean = 0;
  double squares = 0;
  for (std::size_t cut = levels.size(); cut-- > 0;) {
    const auto kept = static_cast<double>(levels.size() - cut);
    const double step = levels[cut] - mean;
    mean += step / kept;
    squares += step * (levels[cut] - mean);
    const double error = squares / (kept * kept);
    if (cut == levels.size() / 2 || (cut < levels.size() / 2 && error <= best_error)) {
      best = cut;
      best_error = error;
      best_mean = mean;
      best_spread = std::sqrt(squares / kept);
    }
  }
  // Noise moves that cut about, so only a start that is plainly slower goes.
  std::size_t slow = 0;
  while (slow < best && levels[slow] - best_mean > std::max(kLeastExcess, 2 * best_spread)) ++slow;
  return slow * kBatch <= most ? slow * kBatch : 0;
}

}  // namespace

bool WarmupFinder::add(const Frame& frame) {
  using wire::Tally;
  if (times_.empty()) from_start_ = frame.number == 1;
  times_.push_back(static_cast<double>(frame.time.now->count()));
  const double last_gpu = gpu_times_.empty() ? 0 : gpu_times_.back();
  gpu_times_.push_back(frame.gpu.now ? static_cast<double>(frame.gpu.now->count()) : last_gpu);
  uploads_.push_back(static_cast<double>(frame.tally(Tally::BufferUploadBytes).value_or(0)) +
                     static_cast<double>(frame.tally(Tally::TextureUploadBytes).value_or(0)));
  compiles_.push_back(frame.tally(Tally::Compiles) > 0U);
  return times_.size() < kMaxFrames;
}

std::size_t WarmupFinder::loading(std::size_t most) const {
  constexpr std::size_t kLongestLull = 8;
  constexpr double kLargeUpload = 1 << 20;
  const double upload = 4 * middle_value(uploads_) + kLargeUpload;
  const double hitch = 3 * middle_value(times_);
  std::size_t end = 0;
  for (std::size_t index = 0; index < times_.size() && index < end + kLongestLull; ++index) {
    if (compiles_[index] || uploads_[index] > upload || times_[index] > hitch) end = index + 1;
  }
  return end <= most ? end : 0;
}

std::int64_t WarmupFinder::frames() const {
  if (times_.size() < 2) return 0;
  // Time is counted in usual frames, so that one long load does not use it all up.
  const double usual = std::max(middle_value(times_), 1.0);
  const auto in_time = static_cast<std::size_t>(static_cast<double>(kLongest.count()) / usual);
  const std::size_t most = std::min(times_.size() / 4, in_time);
  // A program's first frame loads it.
  const std::size_t first = from_start_ ? 1 : 0;
  return static_cast<std::int64_t>(std::max(
      {first, loading(most), levelling_off(times_, most), levelling_off(gpu_times_, most)}));
}

}  // namespace framescope::analysis
