// Random choices from one seed of RapidCheck's, which are much quicker than its own generators.
#pragma once

#include <rapidcheck/gtest.h>

#include <random>
#include <vector>

namespace framescope::test {

using Bytes = std::vector<std::uint8_t>;

class Dice {
 public:
  Dice() : engine_(*rc::gen::resize(100, rc::gen::arbitrary<std::uint32_t>())) {}

  std::size_t below(std::size_t limit) { return engine_() % limit; }
  /// Below 2^`bits`, and as likely to be small as large.
  std::size_t size(unsigned bits) { return below(std::size_t{1} << below(bits + 1)); }
  Bytes noise(std::size_t count, unsigned values = 256) {
    Bytes bytes(count);
    for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(below(values));
    return bytes;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace framescope::test
