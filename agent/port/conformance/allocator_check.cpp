// Takes both budgets whole, in blocks of the sizes that the agent asks for, fills them and reads
// them back. It does so three times, since a pool that never takes memory back passes once.
#include <algorithm>
#include <cstddef>
#include <cstring>

#include "port/conformance/checks.h"

namespace framescope::conformance {
namespace {

constexpr int kRounds = 3;

class Blocks {
 public:
  explicit Blocks(const framescope_allocator& allocator) : allocator_(allocator) {}
  Blocks(const Blocks&) = delete;
  Blocks& operator=(const Blocks&) = delete;
  ~Blocks() {
    while (count_-- > 0) allocator_.release(allocator_.user, all_[count_].at, all_[count_].size);
  }

  Outcome take(std::size_t total, int round) {
    std::size_t held = 0;
    // Sizes grow from 24 bytes to an eighth of the total.
    for (std::size_t size = 24; held < total; size = std::min(size * 3 + 1, total / 8)) {
      size = std::min(size, total - held);
      auto* at = static_cast<unsigned char*>(allocator_.allocate(allocator_.user, size));
      if (at == nullptr) {
        return round == 0 ? failed(
                                "allocate gave only %.2f of the %.2f MiB that memory_bytes and "
                                "capture_bytes promise.",
                                mebibytes(held), mebibytes(total))
                          : failed(
                                "allocate ran out after everything had been released: release does "
                                "not give memory back.");
      }
      for (std::size_t other = 0; other < count_; ++other) {
        if (overlap(all_[other], {at, size})) {
          return failed("allocate gave a block of %zu bytes that overlaps one of %zu still in use.",
                        size, all_[other].size);
        }
      }
      all_[count_++] = {at, size};
      held += size;
      if (reinterpret_cast<std::uintptr_t>(at) % alignof(std::max_align_t) != 0) {
        return failed("allocate gave %p, which is not aligned to %zu bytes.",
                      static_cast<void*>(at), alignof(std::max_align_t));
      }
      std::memset(at, static_cast<int>(count_), size);
    }
    for (std::size_t index = 0; index < count_; ++index) {
      const auto [at, size] = all_[index];
      if (at[0] != index + 1 || std::memcmp(at, at + 1, size - 1) != 0) {
        return failed("a block of %zu bytes did not keep what was written to it.", size);
      }
    }
    return ok("gave %.0f MiB %d times, aligned and apart.", mebibytes(total), round + 1);
  }

 private:
  struct Block {
    unsigned char* at;
    std::size_t size;
  };

  static bool overlap(const Block& one, const Block& other) {
    const auto first = reinterpret_cast<std::uintptr_t>(one.at);
    const auto second = reinterpret_cast<std::uintptr_t>(other.at);
    return first < second + other.size && second < first + one.size;
  }

  framescope_allocator allocator_;
  std::array<Block, 64> all_{};
  std::size_t count_ = 0;
};

}  // namespace

Outcome check_allocator(const framescope_port& port) {
  for (int round = 0;; ++round) {
    const Outcome result =
        Blocks(port.allocator).take(port.memory_bytes + port.capture_bytes, round);
    if (result.verdict == Outcome::kFailed || round + 1 == kRounds) return result;
  }
}

}  // namespace framescope::conformance
