// The agent's thread, in a program of its own whose thread-local storage fills a default stack.
#include <gtest/gtest.h>

#include <array>

#include "core/platform.h"

thread_local std::array<char, 8U << 20> the_programs_own;

TEST(Thread, HasItsStackHoweverMuchThreadLocalStorageTheProgramHas) {
  char sum = 0;
  framescope::core::platform::Thread thread;
  ASSERT_TRUE(thread.start(
      [](void* result) {
        std::array<char, 512U << 10> on_the_stack;
        on_the_stack.fill(3);
        the_programs_own.back() = 4;
        *static_cast<char*>(result) = static_cast<char>(on_the_stack[0] + the_programs_own.back());
      },
      &sum));
  thread.join();
  EXPECT_EQ(sum, 7);
}
