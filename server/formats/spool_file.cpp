// Checks a spool's header and unwinds its ring.
#include "formats/spool_file.h"

#include <algorithm>
#include <istream>

namespace framescope::formats {
namespace {

bool read_at(std::istream& in, std::uint64_t offset, void* into, std::uint64_t bytes) {
  in.clear();
  in.seekg(static_cast<std::streamoff>(offset));
  return bytes == 0 || in.read(static_cast<char*>(into), static_cast<std::streamsize>(bytes));
}

bool read_ring(std::istream& in, std::uint64_t capacity, std::uint64_t position, void* into,
               std::uint64_t bytes) {
  const std::uint64_t start = position % capacity;
  const std::uint64_t before_wrap = std::min(bytes, capacity - start);
  return read_at(in, kRingOffset + start, into, before_wrap) &&
         read_at(in, kRingOffset, static_cast<char*>(into) + before_wrap, bytes - before_wrap);
}

}  // namespace

std::optional<SpoolHead> read_spool_head(std::istream& in) {
  wire::SpoolHeader header{};
  if (!read_at(in, 0, &header, sizeof header) || header.state == wire::SpoolState::kIdle) return {};
  if (header.magic != wire::kSpoolMagic || header.state > wire::SpoolState::kFrameLimit ||
      header.hello_size > wire::kMaxHelloBytes) {
    throw FormatError("its header is damaged");
  }
  std::vector<std::uint8_t> bytes(header.hello_size);
  std::optional<Message> hello;
  if (read_at(in, sizeof header, bytes.data(), bytes.size())) {
    hello = Message::verify(std::move(bytes));
  }
  if (!hello || !recording_id(*hello)) throw FormatError("its description is damaged");
  return SpoolHead{header, std::move(*hello)};
}

SpooledBatches read_spool_batches(std::istream& in, const wire::SpoolHeader& header) {
  if (ring_is_empty(header)) return {};
  SpooledBatches spooled{.batches = {}, .damaged = true};
  if (header.tail - header.head > header.capacity) return spooled;
  std::uint64_t sequence = 0;
  for (std::uint64_t position = header.head; position != header.tail;) {
    std::uint32_t size = 0;
    if (header.tail - position < sizeof size ||
        !read_ring(in, header.capacity, position, &size, sizeof size)) {
      return spooled;
    }
    position += sizeof size;
    if (size > wire::kMaxMessageBytes || size > header.tail - position) return spooled;
    std::vector<std::uint8_t> bytes(size);
    if (!read_ring(in, header.capacity, position, bytes.data(), size)) return spooled;
    position += size;

    auto message = Message::verify(std::move(bytes));
    const wire::Batch* batch = message ? (*message)->body_as_Batch() : nullptr;
    if (batch == nullptr || batch->sequence() <= sequence) return spooled;
    sequence = batch->sequence();
    spooled.batches.push_back(std::move(*message));
  }
  spooled.damaged = false;
  return spooled;
}

}  // namespace framescope::formats
