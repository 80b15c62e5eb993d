// The least that recording anything can cost: a call, not inlined, that appends 32 bytes to a
// thread-local ring.
#pragma once

#include <array>
#include <cstdint>

struct Record {
  std::array<std::uint32_t, 8> words;
};

void append_to_ring(const Record& record);
