// Each of a sequence's three numbers is a symbol and some extra bits. The decoder learns a symbol
// from the state of a small machine, and reads bits to reach its next state. It reads the block
// backwards, so the encoder goes from the last sequence to the first, asking of each symbol which
// of its states leads to the state that follows.
#include "core/zstd/block.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string_view>

namespace framescope::core::zstd {
namespace {

constexpr std::size_t kMostSymbols = 53;
constexpr std::size_t kMostStates = 64;

struct Code {
  unsigned accuracy_log = 0;
  std::size_t symbols = 0;
  /// By symbol: the least number that it stands for, and how many bits say the rest.
  std::array<std::uint32_t, kMostSymbols> least{};
  std::array<std::uint8_t, kMostSymbols> extra_bits{};
  /// By symbol and next state.
  std::array<std::array<std::uint8_t, kMostStates>, kMostSymbols> state_before{};
  /// By state: how many bits lead on from it.
  std::array<std::uint8_t, kMostStates> step_bits{};

  std::size_t symbol_of(std::uint32_t number) const {
    return std::upper_bound(least.data(), least.data() + symbols, number) - least.data() - 1;
  }
};

/// Both texts have a character for each symbol: its share of the states, with 0 for the format's
/// "less than 1", and its extra bits in base 36.
constexpr Code predefined(unsigned accuracy_log, std::uint32_t first, std::string_view shares,
                          std::string_view extra_bits) {
  Code code{accuracy_log, shares.size()};
  const unsigned states = 1U << accuracy_log;
  std::array<std::size_t, kMostStates> symbol_at{};
  std::array<unsigned, kMostSymbols> turn{};
  unsigned rare = states;
  for (std::size_t symbol = 0; symbol < code.symbols; ++symbol) {
    const char digit = extra_bits[symbol];
    code.extra_bits[symbol] = static_cast<std::uint8_t>(digit <= '9' ? digit - '0' : digit - 'W');
    code.least[symbol] = first;
    first += 1U << code.extra_bits[symbol];
    turn[symbol] = std::max(shares[symbol] - '0', 1);
    if (shares[symbol] == '0') symbol_at[--rare] = symbol;
  }
  unsigned at = 0;
  for (std::size_t symbol = 0; symbol < code.symbols; ++symbol) {
    for (int share = shares[symbol] - '0'; share > 0; --share) {
      symbol_at[at] = symbol;
      do {
        at = (at + states / 2 + states / 8 + 3) % states;
      } while (at >= rare);
    }
  }
  for (unsigned state = 0; state < states; ++state) {
    const unsigned place = turn[symbol_at[state]]++;
    const unsigned bits = accuracy_log + 1 - static_cast<unsigned>(std::bit_width(place));
    code.step_bits[state] = static_cast<std::uint8_t>(bits);
    for (unsigned next = place << bits; next < (place + 1) << bits; ++next) {
      code.state_before[symbol_at[state]][next - states] = static_cast<std::uint8_t>(state);
    }
  }
  return code;
}

constexpr Code kLiteralsCode = predefined(6, 0, "432222222222211122222222232111110000",
                                          "00000000000000001111223346789abcdefg");
constexpr Code kLengthCode =
    predefined(6, 3, "14322222211111111111111111111111111111111111110000000",
               "0000000000000000000000000000000011112233445789abcdefg");
constexpr Code kOffsetCode =
    predefined(5, 1, "11111122211111111111111100000", "0123456789abcdefghijklmnopqrs");

/// What falls past the end of its room is counted but not written.
class BitWriter {
 public:
  explicit BitWriter(std::span<std::uint8_t> room) : room_(room) {}

  /// The low `count` bits, up to 32.
  void put(std::uint64_t bits, unsigned count) {
    pending_ |= (bits & ((std::uint64_t{1} << count) - 1)) << pending_count_;
    for (pending_count_ += count; pending_count_ >= 8; pending_count_ -= 8, pending_ >>= 8) {
      if (size_ < room_.size()) room_[size_] = static_cast<std::uint8_t>(pending_);
      ++size_;
    }
  }
  /// Only between whole bytes.
  void put(std::span<const std::uint8_t> bytes) {
    if (size_ + bytes.size() <= room_.size() && !bytes.empty()) {
      std::memcpy(&room_[size_], bytes.data(), bytes.size());
    }
    size_ += bytes.size();
  }
  void mark_end() { put(1, 8 - pending_count_); }

  std::optional<std::size_t> size() const {
    return size_ <= room_.size() ? std::optional(size_) : std::nullopt;
  }

 private:
  std::span<std::uint8_t> room_;
  std::size_t size_ = 0;
  std::uint64_t pending_ = 0;
  unsigned pending_count_ = 0;
};

class Machine {
 public:
  explicit Machine(const Code& code) : code_(code) {}

  void step_back(std::uint32_t number, bool is_last, BitWriter& out) {
    symbol_ = code_.symbol_of(number);
    number_ = number;
    const std::uint8_t before = code_.state_before[symbol_][state_];
    if (!is_last) out.put(state_, code_.step_bits[before]);
    state_ = before;
  }
  void put_extra(BitWriter& out) const {
    out.put(number_ - code_.least[symbol_], code_.extra_bits[symbol_]);
  }
  void put_state(BitWriter& out) const { out.put(state_, code_.accuracy_log); }

 private:
  const Code& code_;
  std::size_t symbol_ = 0;
  std::uint32_t number_ = 0;
  std::uint8_t state_ = 0;
};

void put_literals(std::span<const std::uint8_t> bytes, std::span<const Sequence> sequences,
                  BitWriter& out) {
  std::size_t count = bytes.size();
  for (const Sequence& sequence : sequences) count -= sequence.length;
  constexpr unsigned kRawWithLongSize = 12;
  out.put(count << 4 | kRawWithLongSize, 24);
  for (const Sequence& sequence : sequences) {
    out.put(bytes.first(sequence.literals));
    bytes = bytes.subspan(sequence.literals + sequence.length);
  }
  out.put(bytes);
}

void put_sequences(std::span<const Sequence> sequences, BitWriter& out) {
  if (sequences.size() >= 128) out.put(128 + (sequences.size() >> 8), 8);
  out.put(sequences.size(), 8);
  if (sequences.empty()) return;
  constexpr unsigned kAllPredefined = 0;
  out.put(kAllPredefined, 8);

  Machine literals(kLiteralsCode);
  Machine length(kLengthCode);
  Machine offset(kOffsetCode);
  for (std::size_t index = sequences.size(); index-- > 0;) {
    const bool is_last = index + 1 == sequences.size();
    offset.step_back(sequences[index].offset_value, is_last, out);
    length.step_back(sequences[index].length, is_last, out);
    literals.step_back(sequences[index].literals, is_last, out);
    literals.put_extra(out);
    length.put_extra(out);
    offset.put_extra(out);
  }
  length.put_state(out);
  offset.put_state(out);
  literals.put_state(out);
  out.mark_end();
}

}  // namespace

std::optional<std::size_t> write_block(std::span<const std::uint8_t> bytes,
                                       std::span<const Sequence> sequences,
                                       std::span<std::uint8_t> room) {
  BitWriter out(room);
  put_literals(bytes, sequences, out);
  put_sequences(sequences, out);
  return out.size();
}

}  // namespace framescope::core::zstd
