// Finds a draw's indices and attributes in the parts of its buffers that a capture kept.
#pragma once

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "analysis/capture_numbers.h"

namespace framescope::analysis {

/// Bounds the checking of one capture. A unit is about one number read.
class Work {
 public:
  explicit Work(std::uint64_t units) : left_(units) {}

  /// Takes all of `units`, or none.
  bool take(std::uint64_t units) {
    if (units > left_) return false;
    left_ -= units;
    return true;
  }

 private:
  std::uint64_t left_;
};

/// Keeps the buffers that recent draws read, since most draws share a few.
class BufferCache {
 public:
  BufferCache(const capture::Frame& frame, const capture::BlobReader& reader, Work& work)
      : frame_(frame), reader_(reader), work_(work) {}

  /// Empty if the bytes were left out, or if reading them would pass a limit.
  std::string_view bytes(const capture::Buffer& buffer) {
    const capture::Blob* blob = capture::kept_blob(frame_, buffer.blob());
    if (blob == nullptr) return {};
    if (const auto found = held_.find(buffer.blob()); found != held_.end()) return found->second;
    if (held_bytes_ + blob->size() > kMostBytes || !work_.take(kReadWork + blob->size() / 4)) {
      return {};
    }
    held_bytes_ += blob->size();
    return held_[buffer.blob()] = capture::read_blob(*blob, reader_);
  }

  /// Between draws only: it ends the views that `bytes` gave.
  void trim() {
    if (held_bytes_ <= kUsualBytes) return;
    held_.clear();
    held_bytes_ = 0;
  }

 private:
  static constexpr std::uint64_t kUsualBytes = 256U << 20;
  static constexpr std::uint64_t kMostBytes = kUsualBytes + (1U << 30);
  static constexpr std::uint64_t kReadWork = 4096;

  const capture::Frame& frame_;
  const capture::BlobReader& reader_;
  Work& work_;
  std::unordered_map<std::uint32_t, std::string> held_;
  std::uint64_t held_bytes_ = 0;
};

/// Elements of one size, evenly spaced in a buffer: an attribute's values, or a range's indices.
class Elements {
 public:
  static constexpr std::uint64_t kEndless = UINT64_MAX;

  Elements(const capture::Buffer& buffer, std::string_view kept, std::uint64_t offset,
           std::uint64_t stride, std::uint64_t size)
      : kept_(kept), kept_from_(buffer.offset()), offset_(offset), stride_(stride), size_(size) {
    if (offset > buffer.size() || size > buffer.size() - offset) return;
    capacity_ = stride == 0 ? kEndless : (buffer.size() - offset - size) / stride + 1;
  }

  /// How many lie wholly inside the buffer.
  [[nodiscard]] std::uint64_t capacity() const { return capacity_; }
  [[nodiscard]] std::uint64_t stride() const { return stride_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// In the buffer. For these two, `element` is below the capacity.
  [[nodiscard]] std::uint64_t start(std::uint64_t element) const {
    return offset_ + element * stride_;
  }
  /// Null if it was not kept.
  [[nodiscard]] const char* at(std::uint64_t element) const {
    const std::uint64_t from = start(element);
    if (from < kept_from_ || from - kept_from_ + size_ > kept_.size()) return nullptr;
    return kept_.data() + (from - kept_from_);
  }

 private:
  std::string_view kept_;
  std::uint64_t kept_from_;
  std::uint64_t offset_;
  std::uint64_t stride_;
  std::uint64_t size_;
  std::uint64_t capacity_ = 0;
};

/// An attribute that is read from a buffer, and what the draw has read of it so far.
struct Source {
  const capture::Attribute* attribute = nullptr;
  std::uint32_t index = 0;
  Elements elements;
  /// The elements that the current range reads lie between these; none if `low` is above `high`.
  std::uint64_t low = 1;
  std::uint64_t high = 0;
  const char* first_value = nullptr;
  std::uint64_t reads = 0;
  bool several = false;
  bool varies = false;
};

/// Whether a byte of an element that the range reads of `a` is also in one of `b`. None if
/// there is not the work left to tell.
inline std::optional<bool> share_bytes(const Source& a, const Source& b, Work& work) {
  const Elements& own = a.elements;
  const Elements& other = b.elements;
  const std::uint64_t other_begin = other.start(b.low);
  const std::uint64_t other_end = other.start(b.high) + other.size();
  if (own.start(a.low) >= other_end || other_begin >= own.start(a.high) + own.size()) return false;
  if (own.stride() == other.stride()) {
    if (own.stride() == 0) return true;
    // Interleaved: every vertex is laid out alike.
    const std::uint64_t stride = own.stride();
    const std::uint64_t ahead =
        (other_begin % stride + stride - own.start(a.low) % stride) % stride;
    return ahead < own.size() || stride - ahead < other.size();
  }
  if (own.stride() == 0) return share_bytes(b, a, work);
  if (!work.take(a.high - a.low)) return std::nullopt;
  for (std::uint64_t element = a.low; element <= a.high; ++element) {
    const std::uint64_t last_byte = own.start(element) + own.size() - 1;
    if (last_byte < other_begin) continue;
    const std::uint64_t steps =
        other.stride() == 0 ? 0 : (last_byte - other_begin) / other.stride();
    const std::uint64_t nearest = b.low + std::min(steps, b.high - b.low);
    if (other.start(nearest) + other.size() > own.start(element)) return true;
  }
  return false;
}

/// Programs read one array as two attributes on purpose, also some whole vertices apart, as when
/// a line's shader needs the next point.
inline bool same_array(const capture::Attribute& a, const capture::Attribute& b) {
  if (a.component() != b.component() || a.components() != b.components()) return false;
  const std::uint64_t apart = std::max(a.offset(), b.offset()) - std::min(a.offset(), b.offset());
  return a.stride() == b.stride() && (a.stride() == 0 ? apart : apart % a.stride()) == 0;
}

/// The vertices of one range, by their places in it.
class VertexRun {
 public:
  /// What `vertex` gives for the restart index.
  static constexpr std::uint64_t kRestart = UINT64_MAX;
  /// And for a vertex before the first, or too far out to count to. No buffer holds it.
  static constexpr std::uint64_t kOutside = UINT64_MAX - 1;

  explicit VertexRun(const capture::Range& range) : first_(range.first()), size_(range.count()) {}
  /// `indices` holds `size` of the range's indices.
  VertexRun(const capture::Range& range, const capture::Geometry& geometry, const char* indices,
            std::uint32_t size)
      : indices_(indices),
        index_bytes_(geometry.index_bytes()),
        restart_(geometry.restart_index()),
        base_(range.base_vertex()),
        size_(size) {}

  [[nodiscard]] std::uint32_t size() const { return size_; }
  [[nodiscard]] bool indexed() const { return index_bytes_ != 0; }
  [[nodiscard]] std::int64_t base() const { return base_; }

  /// As stored. Only if it is indexed.
  [[nodiscard]] std::int64_t index(std::size_t place) const {
    const char* address = indices_ + place * index_bytes_;
    if (index_bytes_ == 2) return load<std::uint16_t>(address);
    return index_bytes_ == 4 ? load<std::uint32_t>(address) : load<std::uint8_t>(address);
  }

  [[nodiscard]] std::uint64_t vertex(std::uint32_t place) const {
    if (!indexed()) return first_ < kOutside - place ? first_ + place : kOutside;
    const std::int64_t stored = index(place);
    if (stored == restart_) return kRestart;
    return stored + base_ < 0 ? kOutside : stored + base_;
  }

  /// Calls `visit(begin, end)` for the places of each part between restarts.
  void each_part(const auto& visit) const {
    std::uint32_t begin = 0;
    for (std::uint32_t place = 0; restart_ >= 0 && place < size_; ++place) {
      if (index(place) != restart_) continue;
      visit(begin, place);
      begin = place + 1;
    }
    visit(begin, size_);
  }

 private:
  const char* indices_ = nullptr;
  std::size_t index_bytes_ = 0;
  std::int64_t restart_ = -1;
  std::int64_t base_ = 0;
  std::uint64_t first_ = 0;
  std::uint32_t size_;
};

}  // namespace framescope::analysis
