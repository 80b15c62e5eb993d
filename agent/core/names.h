// Gives each text one id, from any thread, with no lock or allocation.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "core/arena.h"
#include "core/capacities.h"

namespace framescope::core {

/// The text, cut to the wire's limit between two UTF-8 characters. Null reads as empty.
std::string_view bounded_text(const char* text);
std::string_view bounded_text(std::string_view text);

/// Writes 16 lower-case hex digits.
void write_hex(std::uint64_t number, char* digits);

class Names {
 public:
  Names(Arena& arena, const Capacities& capacities);

  /// 0 for empty text, or when the table is full.
  framescope_name_id intern(std::string_view text);
  /// Empty for an id that was never given out.
  std::string_view text(framescope_name_id id) const;
  /// The hash of a program's shaders, or 0.
  std::uint64_t code(framescope_name_id id) const;
  void set_code(framescope_name_id id, std::uint64_t code);
  bool overflowed() const { return overflowed_.load(std::memory_order_relaxed); }

 private:
  framescope_name_id store(std::string_view text);

  /// Open addressing, at most half full. Each holds an id, or 0.
  std::span<std::atomic<std::uint32_t>> slots_;
  /// By id: the text's offset in the high half, and its size in the low.
  std::span<std::atomic<std::uint64_t>> places_;
  std::span<std::atomic<std::uint64_t>> codes_;
  std::span<char> texts_;
  std::atomic<std::uint64_t> next_place_;
  std::atomic<bool> overflowed_ = false;
};

}  // namespace framescope::core
