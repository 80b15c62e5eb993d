// Reads a uniform's values, and the vertices that a draw reads, out of their buffers. Neither then
// changes when it moves within a buffer, or when bytes beside it do.
#pragma once

#include "analysis/capture_diff_facets.h"

namespace framescope::analysis::diff {

/// The vertices that a draw reads, in the order that they are stored, and its indices counted
/// from each range's lowest, with -1 for a restart.
struct VerticesRead {
  std::vector<std::uint64_t> vertices;
  Values indices{capture::Component::Sint32, 1, 1, {}};
};

/// Each function gives none if the bytes were not kept, or the work is used up.
class ValueReader {
 public:
  ValueReader(const Side& side, std::uint64_t work)
      : frame_(side.frame()), numbers_(work), buffers_(frame_, side.reader, numbers_) {}

  /// Between draws.
  void trim() { buffers_.trim(); }

  /// Those of its elements that lie inside the block.
  std::optional<Values> read_uniform(const capture::Block& block, const capture::Field& field) {
    const capture::Buffer* buffer = capture::item(frame_.buffers(), block.buffer());
    Values values{field.component(), field.rows(), field.columns(), {}};
    if (buffer == nullptr || block.offset() > buffer->size() || is_packed(values.component) ||
        values.element_bytes() == 0) {
      return std::nullopt;
    }
    const std::uint64_t number = capture::size_of(values.component);
    const bool by_rows = field.row_major() && values.columns > 1;
    const std::uint64_t across = by_rows ? number : field.matrix_stride();
    const std::uint64_t down = by_rows ? field.matrix_stride() : number;
    const std::uint64_t size = (values.columns - 1) * across + (values.rows - 1) * down + number;
    std::uint64_t bound = buffer->size() - block.offset();
    if (block.size() != 0) bound = std::min(bound, block.size());
    if (field.offset() + size > bound) return values;

    const std::uint64_t stride = field.array_stride();
    std::uint64_t count = stride == 0 ? 1 : (bound - field.offset() - size) / stride + 1;
    if (field.count() != 0) count = std::min<std::uint64_t>(count, field.count());
    if (count > kMostValueBytes / values.element_bytes() ||
        !numbers_.take(count * values.rows * values.columns)) {
      return std::nullopt;
    }
    const Elements elements(*buffer, buffers_.bytes(*buffer), block.offset() + field.offset(),
                            stride, size);
    for (std::uint64_t element = 0; element < count; ++element) {
      const char* start = elements.at(element);
      if (start == nullptr) return std::nullopt;
      for (std::uint64_t column = 0; column < values.columns; ++column) {
        for (std::uint64_t row = 0; row < values.rows; ++row) {
          values.bytes.append(start + column * across + row * down, number);
        }
      }
    }
    return values;
  }

  std::optional<VerticesRead> read_vertices(const capture::Draw& draw,
                                            const capture::Geometry& geometry) {
    std::uint64_t count = 0;
    for (const capture::Range* range : *draw.ranges()) count += range->count();
    if ((count == 0 && draw.vertices() != 0) || count > kMostValueBytes / 8 ||
        !numbers_.take(count * 2)) {
      return std::nullopt;
    }
    VerticesRead read;
    for (const capture::Range* range : *draw.ranges()) {
      if (geometry.index_bytes() != 0) {
        if (!read_indexed(geometry, *range, read)) return std::nullopt;
        continue;
      }
      if (draw.indexed()) return std::nullopt;
      const VertexRun run(*range);
      for (std::uint32_t at = 0; at < run.size(); ++at) read.vertices.push_back(run.vertex(at));
    }
    return read;
  }

  /// Without the elements that lie past its buffer's end.
  std::optional<Values> read_attribute(const capture::Draw& draw,
                                       const capture::Attribute& attribute,
                                       const std::optional<VerticesRead>& read) {
    Values values{attribute.component(), attribute.components(), 1, {}};
    const std::size_t size = values.element_bytes();
    if (!read || size == 0 || !numbers_.take(draw.ranges()->size())) return std::nullopt;
    const capture::Buffer& buffer = *capture::item(frame_.buffers(), attribute.buffer());
    const Elements elements(buffer, buffers_.bytes(buffer), attribute.offset(), attribute.stride(),
                            size);
    const auto affords = [&](std::uint64_t count) {
      return values.bytes.size() + count * size <= kMostValueBytes &&
             numbers_.take(count * (1 + size / 16));
    };
    const auto append = [&](std::uint64_t element) {
      if (element >= elements.capacity()) return true;
      const char* start = elements.at(element);
      if (start != nullptr) values.bytes.append(start, size);
      return start != nullptr;
    };
    if (attribute.divisor() == 0) {
      if (!affords(read->vertices.size()) ||
          !std::all_of(read->vertices.begin(), read->vertices.end(), append)) {
        return std::nullopt;
      }
      return values;
    }
    for (const capture::Range* range : *draw.ranges()) {
      const std::uint64_t count =
          (std::uint64_t{range->instances()} + attribute.divisor() - 1) / attribute.divisor();
      if (!affords(count)) return std::nullopt;
      for (std::uint64_t at = 0; at < count; ++at) {
        if (!append(range->base_instance() + at)) return std::nullopt;
      }
    }
    return values;
  }

 private:
  /// Of one uniform, attribute or run of indices.
  static constexpr std::uint64_t kMostValueBytes = 256U << 20;

  bool read_indexed(const capture::Geometry& geometry, const capture::Range& range,
                    VerticesRead& read) {
    const capture::Buffer* buffer = capture::item(frame_.buffers(), geometry.index_buffer());
    if (buffer == nullptr) return false;
    const Elements stored(*buffer, buffers_.bytes(*buffer), range.first(), geometry.index_bytes(),
                          geometry.index_bytes());
    const auto size =
        static_cast<std::uint32_t>(std::min<std::uint64_t>(range.count(), stored.capacity()));
    if (size == 0) return true;
    if (stored.at(0) == nullptr || stored.at(size - 1) == nullptr) return false;
    const VertexRun run(range, geometry, stored.at(0), size);
    std::int64_t low = INT64_MAX;
    std::int64_t high = -1;
    for (std::uint32_t place = 0; place < size; ++place) {
      if (run.index(place) == geometry.restart_index()) continue;
      low = std::min(low, run.index(place));
      high = std::max(high, run.index(place));
    }
    const std::uint64_t span = high < 0 ? 0 : high - low + 1;
    // A wild index must not cost a bit for every vertex below it.
    const bool sparse = span > std::uint64_t{size} * 16;
    std::vector<bool> used(sparse ? 0 : span);
    const auto first = static_cast<std::ptrdiff_t>(read.vertices.size());
    for (std::uint32_t place = 0; place < size; ++place) {
      const bool restart = run.index(place) == geometry.restart_index();
      const auto index = static_cast<std::uint32_t>(restart ? -1 : run.index(place) - low);
      read.indices.bytes.append(reinterpret_cast<const char*>(&index), sizeof index);
      if (restart) continue;
      if (sparse) {
        read.vertices.push_back(run.vertex(place));
      } else {
        used[index] = true;
      }
    }
    std::sort(read.vertices.begin() + first, read.vertices.end());
    read.vertices.erase(std::unique(read.vertices.begin() + first, read.vertices.end()),
                        read.vertices.end());
    for (std::size_t at = 0; at < used.size(); ++at) {
      if (used[at]) read.vertices.push_back(low + run.base() + at);
    }
    return true;
  }

  const capture::Frame& frame_;
  Work numbers_;
  BufferCache buffers_;
};

}  // namespace framescope::analysis::diff
