// The name table.
#include "core/names.h"

#include <cstring>
#include <functional>

#include "schema/protocol.h"

namespace framescope::core {
namespace {

constexpr std::uint64_t kLowHalf = 0xffffffff;

constexpr std::uint64_t halves(std::uint64_t high, std::uint64_t low) { return high << 32 | low; }

}  // namespace

std::string_view bounded_text(std::string_view text) {
  if (text.size() <= wire::kMaxTextBytes) return text;
  std::size_t size = wire::kMaxTextBytes;
  const auto continues = [&] { return (static_cast<unsigned char>(text[size]) & 0xc0) == 0x80; };
  while (size > wire::kMaxTextBytes - 3 && continues()) --size;
  return text.substr(0, size);
}

void write_hex(std::uint64_t number, char* digits) {
  for (int place = 15; place >= 0; --place, number >>= 4) {
    digits[place] = "0123456789abcdef"[number & 15];
  }
}

std::string_view bounded_text(const char* text) {
  if (text == nullptr) return {};
  const auto* end = static_cast<const char*>(std::memchr(text, 0, wire::kMaxTextBytes + 1));
  return bounded_text(
      std::string_view(text, end != nullptr ? end - text : wire::kMaxTextBytes + 1));
}

Names::Names(Arena& arena, const Capacities& capacities)
    : slots_(arena.take_zeroed<std::atomic<std::uint32_t>>(2 * std::size_t{capacities.names})),
      places_(arena.take_zeroed<std::atomic<std::uint64_t>>(capacities.names)),
      codes_(arena.take_zeroed<std::atomic<std::uint64_t>>(capacities.names)),
      texts_(arena.take<char>(capacities.name_bytes)),
      next_place_(halves(0, 1)) {}

framescope_name_id Names::intern(std::string_view wanted) {
  if (wanted.empty()) return 0;
  framescope_name_id fresh = 0;
  for (std::size_t probe = std::hash<std::string_view>{}(wanted);; ++probe) {
    auto& slot = slots_[probe & (slots_.size() - 1)];
    std::uint32_t id = slot.load(std::memory_order_acquire);
    if (id == 0) {
      if (fresh == 0) fresh = store(wanted);
      if (fresh == 0) return 0;
      if (slot.compare_exchange_strong(id, fresh, std::memory_order_acq_rel)) return fresh;
    }
    // A thread that loses a race for the same text wastes an id, and returns the winner's.
    if (text(id) == wanted) return id;
  }
}

framescope_name_id Names::store(std::string_view wanted) {
  // The next offset and the next id advance together.
  std::uint64_t next = next_place_.load(std::memory_order_relaxed);
  do {
    if ((next & kLowHalf) == places_.size() || (next >> 32) + wanted.size() > texts_.size()) {
      overflowed_.store(true, std::memory_order_relaxed);
      return 0;
    }
  } while (!next_place_.compare_exchange_weak(next, next + halves(wanted.size(), 1),
                                              std::memory_order_relaxed));
  const auto id = static_cast<framescope_name_id>(next & kLowHalf);
  wanted.copy(&texts_[next >> 32], wanted.size());
  places_[id].store(halves(next >> 32, wanted.size()), std::memory_order_release);
  return id;
}

std::uint64_t Names::code(framescope_name_id id) const {
  return id < places_.size() ? codes_[id].load(std::memory_order_relaxed) : 0;
}

void Names::set_code(framescope_name_id id, std::uint64_t code) {
  // Reading first keeps the cache line shared between the threads that draw with one program.
  if (id < places_.size() && this->code(id) != code)
    codes_[id].store(code, std::memory_order_relaxed);
}

std::string_view Names::text(framescope_name_id id) const {
  if (id >= places_.size()) return {};
  const std::uint64_t place = places_[id].load(std::memory_order_acquire);
  return {texts_.data() + (place >> 32), static_cast<std::size_t>(place & kLowHalf)};
}

}  // namespace framescope::core
