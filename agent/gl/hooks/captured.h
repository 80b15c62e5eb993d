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

  /// Each of `before` and `after` is a Step, or nullptr.
  template <typename Before, typename After>
  [[gnu::noinline, gnu::cold]] static Result call(Context& c, Slot slot, Before before, After after,
                                                  Arguments... arguments) {
    std::array<std::uint64_t, sizeof...(Arguments) + 1> words = {word_of(arguments)...};
    auto* driver = real<Result(Arguments...)>(slot);
    begin_call(c, slot, words);
    if constexpr (!std::is_null_pointer_v<Before>) run(before, c, arguments...);
    if constexpr (std::is_void_v<Result>) {
      driver(arguments...);
      if constexpr (!std::is_null_pointer_v<After>) run(after, c, arguments...);
      end_call(c);
    } else {
      const Result result = driver(arguments...);
      words.back() = word_of(result);
      if constexpr (!std::is_null_pointer_v<After>) run(after, c, arguments...);
      end_call(c);
      return result;
    }
  }

 private:
  static void run(Step* step, Context& c, Arguments... arguments) {
    in_capture(c, [&](Capture& k) { step(k, c, arguments...); });
  }
};

}  // namespace framescope::gl
