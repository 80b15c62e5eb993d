// The way that a GL call takes in a captured frame. It is kept out of line, so that other frames
// pay only for the branch to it.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "gl/capture/frame.h"
#include "gl/hooks/lookup.h"

namespace framescope::gl {

/// The value's bytes, in the low end of a word.
template <typename T>
std::uint64_t word_of(T value) {
  std::uint64_t word = 0;
  std::memcpy(&word, &value, sizeof(T));  // NOLINT(bugprone-sizeof-expression): T may be a pointer
  return word;
}

template <typename Result, typename... Arguments>
struct Captured {
  using Step = void(Capture&, Context&, Arguments...);

  [[gnu::noinline, gnu::cold]] static Result call(Context& c, Slot slot, Step* before, Step* after,
                                                  Arguments... arguments) {
    std::array<std::uint64_t, sizeof...(Arguments) + 1> words = {word_of(arguments)...};
    const auto run = [&](Step* step) {
      if (step != nullptr) in_capture(c, [&](Capture& k) { step(k, c, arguments...); });
    };
    auto* driver = real<Result(Arguments...)>(slot);
    begin_call(c, slot, words);
    run(before);
    if constexpr (std::is_void_v<Result>) {
      driver(arguments...);
      run(after);
      end_call(c);
    } else {
      const Result result = driver(arguments...);
      words.back() = word_of(result);
      run(after);
      end_call(c);
      return result;
    }
  }
};

}  // namespace framescope::gl
