// Works out which bytes a draw reads. A small buffer that the frame leaves alone is kept whole, and
// needs no such work; otherwise the draw's indices are read to find its first and last vertex.
#include "gl/capture/geometry.h"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <optional>
#include <utility>

#include "gl/capture/capture.h"

namespace framescope::gl {
namespace {

/// For one draw's array in client memory, or its indices anywhere. More is a wild index or count.
constexpr std::uint64_t kMostBytes = 256 << 20;
constexpr const char* kClientMemory = "client memory";

/// Why a draw's vertices cannot be kept.
struct Missing {
  const char* why;
};

struct Bytes {
  std::uint64_t begin = UINT64_MAX;
  std::uint64_t end = 0;

  void include(std::uint64_t from, std::uint64_t to) {
    begin = std::min(begin, from);
    end = std::max(end, to);
  }
  std::uint64_t size() const { return end > begin ? end - begin : 0; }
  std::uint64_t offset() const { return end > begin ? begin : 0; }
};

template <typename Index>
IndexSpan span_as(std::span<const std::byte> bytes, std::int64_t restart) {
  IndexSpan span;
  for (std::size_t at = 0; at + sizeof(Index) <= bytes.size(); at += sizeof(Index)) {
    Index index;
    std::memcpy(&index, &bytes[at], sizeof(Index));
    if (index == restart) continue;
    span = {std::min<std::int64_t>(span.first, index), std::max<std::int64_t>(span.last, index)};
  }
  return span;
}

class GeometryReader {
 public:
  GeometryReader(Capture& k, std::uint32_t index_size, std::int64_t restart)
      : k_(k), geometry_(k.geometry), index_size_(index_size), restart_(restart) {}

  /// Throws Missing.
  framescope_geometry_id keep() {
    framescope_geometry_info info{};
    info.index_bytes = index_size_;
    info.restarts = restart_ >= 0;
    info.restart_index = restart_ >= 0 ? restart_ : 0;
    if (index_size_ != 0) {
      info.index_buffer = geometry_.index_buffer != 0 ? keep_indices() : keep_client_indices();
    }
    std::vector<framescope_attribute> attributes;
    attributes.reserve(geometry_.sources.size());
    for (const VertexSource& source : geometry_.sources) attributes.push_back(source.attribute);
    std::vector<bool> kept(attributes.size());
    for (std::size_t i = 0; i < attributes.size(); ++i) {
      if (geometry_.sources[i].enabled && !kept[i]) keep_array(i, attributes, kept);
    }
    info.attributes = attributes.data();
    info.attribute_count = attributes.size();
    return framescope_capture_geometry(k_.c.out, &info);
  }

  bool kept_only_whole_buffers() const { return whole_; }

 private:
  const Resource& buffer_named(GLuint name) {
    const Resource* buffer = k_.c.shared->buffers.find(name);
    if (buffer == nullptr)
      throw Missing{"Its vertex array holds a buffer that has been deleted, and cannot be read."};
    whole_ = whole_ && k_.snapshots.keeps_whole(*buffer);
    return *buffer;
  }

  std::uint64_t size_of(const framescope_range& range) const {
    return std::uint64_t{range.count} * index_size_;
  }

  IndexSpan span_of(std::span<const std::byte> indices) const {
    if (index_size_ == 1) return span_as<std::uint8_t>(indices, restart_);
    return index_size_ == 2 ? span_as<std::uint16_t>(indices, restart_)
                            : span_as<std::uint32_t>(indices, restart_);
  }

  void use(IndexSpan span, std::int64_t base) {
    vertices_known_ = true;
    if (span.empty() || span.last + base < 0) return;
    vertices_.first = std::min(vertices_.first, std::max<std::int64_t>(span.first + base, 0));
    vertices_.last = std::max(vertices_.last, span.last + base);
  }

  framescope_buffer_id keep_indices() {
    Bytes read;
    for (const framescope_range& range : geometry_.ranges)
      read.include(range.first, range.first + size_of(range));
    return k_.snapshots.buffer(buffer_named(geometry_.index_buffer), read.offset(), read.size());
  }

  /// The ranges' indices go one after another.
  framescope_buffer_id keep_client_indices() {
    whole_ = false;
    std::vector<std::byte>& indices = geometry_.scratch;
    indices.clear();
    for (framescope_range& range : geometry_.ranges) {
      const std::size_t start = indices.size();
      if (start + size_of(range) > kMostBytes) throw Missing{"It has over 256 MiB of indices."};
      indices.resize(start + size_of(range));
      const std::span<std::byte> own = std::span(indices).subspan(start);
      if (!read_client_memory(range.first, own))
        throw Missing{"No index buffer is bound, and its indices are at no valid address."};
      use(span_of(own), range.base_vertex);
      range.first = start;
    }
    const framescope_buffer_info info{kClientMemory, 0, 0, indices.size(), indices.data()};
    return framescope_capture_buffer(k_.c.out, &info);
  }

  IndexSpan indices_in_buffer(const framescope_range& range) {
    const Resource& buffer = buffer_named(geometry_.index_buffer);
    auto& spans = k_.snapshots.index_spans(buffer);
    const Snapshots::IndexRun run{range.first, range.count, index_size_, restart_};
    if (const auto found = spans.find(run); found != spans.end()) return found->second;
    const std::uint64_t bytes =
        std::min(size_of(range), buffer.bytes - std::min(range.first, buffer.bytes));
    if (bytes > kMostBytes) throw Missing{"It has over 256 MiB of indices."};
    geometry_.scratch.resize(bytes);
    if (bytes != 0 && !k_.c.readback.read_buffer(buffer.name, range.first, geometry_.scratch))
      throw Missing{"Its indices could not be read."};
    return spans[run] = span_of(geometry_.scratch);
  }

  IndexSpan vertices() {
    if (std::exchange(vertices_known_, true)) return vertices_;
    for (const framescope_range& range : geometry_.ranges) {
      if (index_size_ != 0) {
        use(indices_in_buffer(range), range.base_vertex);
      } else {
        use({0, std::int64_t{range.count} - 1}, static_cast<std::int64_t>(range.first));
      }
    }
    return vertices_;
  }

  IndexSpan instances(std::uint32_t divisor) const {
    IndexSpan span;
    for (const framescope_range& range : geometry_.ranges) {
      if (range.instances == 0) continue;
      const std::int64_t base = range.base_instance;
      span = {std::min(span.first, base),
              std::max(span.last, base + (range.instances - 1) / divisor)};
    }
    return span;
  }

  /// In client memory, attributes share an array if they are interleaved.
  static bool share_array(const VertexSource& a, const VertexSource& b) {
    if (!b.enabled || a.buffer != b.buffer) return false;
    const auto [low, high] = std::minmax(a.attribute.offset, b.attribute.offset);
    return a.buffer != 0 ||
           (a.attribute.stride == b.attribute.stride &&
            a.attribute.divisor == b.attribute.divisor && high - low < a.attribute.stride);
  }

  /// Keeps the array that attribute `first` reads, for it and all others that read it.
  void keep_array(std::size_t first, std::vector<framescope_attribute>& attributes,
                  std::vector<bool>& kept) {
    const VertexSource& leader = geometry_.sources[first];
    const Resource* buffer = leader.buffer != 0 ? &buffer_named(leader.buffer) : nullptr;
    const bool whole =
        buffer != nullptr && (geometry_.ranges.empty() || k_.snapshots.keeps_whole(*buffer));
    std::vector<framescope_attribute*> readers;
    Bytes read;
    std::uint64_t base = UINT64_MAX;
    for (std::size_t i = first; i < attributes.size(); ++i) {
      const VertexSource& source = geometry_.sources[i];
      if (kept[i] || !share_array(leader, source)) continue;
      kept[i] = true;
      const framescope_attribute& attribute = *readers.emplace_back(&attributes[i]);
      base = std::min(base, attribute.offset);
      if (whole) continue;
      const IndexSpan span = attribute.divisor != 0 ? instances(attribute.divisor) : vertices();
      if (span.empty()) continue;
      read.include(attribute.offset + span.first * attribute.stride,
                   attribute.offset + span.last * attribute.stride + source.bytes);
    }
    const framescope_buffer_id id =
        buffer == nullptr
            ? keep_client_array(base, read)
            : k_.snapshots.buffer(*buffer, read.offset(), whole ? UINT64_MAX : read.size());
    for (framescope_attribute* attribute : readers) {
      attribute->buffer = id;
      if (buffer == nullptr) attribute->offset -= base;
    }
  }

  /// `base` is the array's address.
  framescope_buffer_id keep_client_array(std::uint64_t base, Bytes read) {
    whole_ = false;
    if (read.size() > kMostBytes) throw Missing{"It reads over 256 MiB of client memory."};
    geometry_.scratch.resize(read.size());
    if (!read_client_memory(read.offset(), geometry_.scratch))
      throw Missing{"An enabled attribute has no buffer, and no valid address in client memory."};
    const framescope_buffer_info info{kClientMemory, 0, read.size() != 0 ? read.begin - base : 0,
                                      read.size(), geometry_.scratch.data()};
    return framescope_capture_buffer(k_.c.out, &info);
  }

  Capture& k_;
  Geometry& geometry_;
  std::uint32_t index_size_;
  std::int64_t restart_;
  IndexSpan vertices_;
  bool vertices_known_ = false;
  bool whole_ = true;
};

std::int64_t restart_index(const PipelineState& state, std::uint32_t index_size) {
  if (index_size == 0) return -1;
  return state.restarts_at_largest ? (std::int64_t{1} << 8 * index_size) - 1 : state.restart_index;
}

}  // namespace

std::uint32_t index_bytes(GLenum type) {
  if (type == GL_UNSIGNED_BYTE) return 1;
  if (type == GL_UNSIGNED_SHORT) return 2;
  return type == GL_UNSIGNED_INT ? 4 : 0;
}

framescope_geometry_id keep_geometry(Capture& k, GLenum index_type) {
  Geometry& geometry = k.geometry;
  const Interface* stage = k.shading.vertex_stage;
  if (k.take(kVertices) || stage != geometry.vertex_stage) {
    geometry.vertex_stage = stage;
    geometry.index_buffer = k.gl.integer(GL_ELEMENT_ARRAY_BUFFER_BINDING);
    geometry.reusable = {};
    read_vertex_sources(k, stage, geometry.sources);
  }
  const std::int64_t restart = restart_index(k.state, index_bytes(index_type));
  const Geometry::Reusable& last = geometry.reusable;
  if (last.id != 0 && last.index_type == index_type && last.restart_index == restart &&
      last.buffer_writes == k.snapshots.buffer_writes()) {
    return last.id;
  }
  try {
    GeometryReader reader(k, index_bytes(index_type), restart);
    const framescope_geometry_id id = reader.keep();
    if (reader.kept_only_whole_buffers())
      geometry.reusable = {id, index_type, restart, k.snapshots.buffer_writes()};
    return id;
  } catch (const Missing& missing) {
    if (index_type != 0 && geometry.index_buffer == 0) {
      for (framescope_range& range : geometry.ranges) range.first = 0;
    }
    return missing_geometry(k, missing.why);
  }
}

framescope_geometry_id missing_geometry(const Capture& k, const char* why) {
  framescope_geometry_info info{};
  info.missing = why;
  return framescope_capture_geometry(k.c.out, &info);
}

bool read_client_memory(std::uint64_t address, std::span<std::byte> into) {
  if (into.empty()) return true;
  const iovec local{into.data(), into.size()};
  const iovec remote{std::bit_cast<void*>(static_cast<std::uintptr_t>(address)), into.size()};
  const int programs_errno = errno;
  const ssize_t copied = process_vm_readv(getpid(), &local, 1, &remote, 1, 0);
  const bool forbidden = copied < 0 && errno != EFAULT;
  errno = programs_errno;
  // A sandbox may refuse the call. The address is then trusted, as the driver is about to trust it.
  constexpr std::uint64_t kLowestAddress = 1 << 16;
  if (!forbidden || address < kLowestAddress) return copied == static_cast<ssize_t>(into.size());
  std::memcpy(into.data(), remote.iov_base, into.size());
  return true;
}

}  // namespace framescope::gl
