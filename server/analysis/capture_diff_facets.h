// Lists what a draw is made of, by name and by content: never by handle, binding, location or
// address. Both the verdict on a pair of draws and its details come from these lists.
#pragma once

#include <array>
#include <memory>

#include "analysis/capture_reading.h"
#include "analysis/capture_vertices.h"

namespace framescope::analysis::diff {

enum class Likeness : std::uint8_t { kSame, kUnknown, kDiffers };

/// All but the picture.
enum Facet : std::uint8_t { kState, kUniforms, kInputs, kGeometry, kShaders, kFacetCount };

/// Elements with no padding, each of `columns` vectors of `rows` numbers.
struct Values {
  capture::Component component{};
  std::uint32_t rows = 1;
  std::uint32_t columns = 1;
  std::string bytes;

  [[nodiscard]] std::size_t element_bytes() const {
    return capture::size_of(component) * (is_packed(component) ? 1 : rows * columns);
  }
  [[nodiscard]] std::size_t count() const { return bytes.size() / element_bytes(); }
};

/// An entry as it is shown.
struct Caption {
  std::string group;
  std::string name;
  std::string text;
  std::optional<Values> values;
  /// Into the draw's inputs, attributes or shaders.
  std::optional<std::uint32_t> index;
};

/// All are hashes.
struct Entry {
  enum class Role : std::uint8_t {
    kOwn,
    /// It has no effect on the draw.
    kUnused,
    /// A target that a pass wrote.
    kRendered,
    /// It is worth showing only if it differs.
    kQuiet
  };

  std::uint64_t name = 0;
  /// What is always known of it, such as its type or its text.
  std::uint64_t form = 0;
  /// None if its bytes were not kept.
  std::optional<std::uint64_t> content;
  Role role = Role::kOwn;
};

struct Entries {
  std::vector<Entry> list;
  /// One for each entry, if they were asked for.
  std::vector<Caption> captions;
  /// There may be more: the program did not supply them, or a limit was reached.
  bool partial = false;
  bool all_kept = true;
  /// Hashes, in any order, of the entries' names; names and forms; all of those that are the
  /// draw's own; and all of those that are rendered.
  std::uint64_t names = 0;
  std::uint64_t forms = 0;
  std::uint64_t own = 0;
  std::uint64_t rendered = 0;
};

/// Draws that refer to the same things share their lists.
using Facets = std::array<std::shared_ptr<const Entries>, kFacetCount>;

/// One capture, and what has been read of it.
struct Side {
  capture::CheckedCapture capture;
  capture::BlobReader reader;
  CaptureReading reading = read_structure(capture);

  [[nodiscard]] const capture::Frame& frame() const { return *capture.frame(); }
  [[nodiscard]] const capture::Pass& pass(std::uint32_t index) const {
    return *frame().passes()->Get(index);
  }
  [[nodiscard]] const capture::Draw& draw(std::uint32_t index) const {
    return *frame().draws()->Get(index);
  }
};

/// From a target that a pass reads to the pass that wrote it.
using Writers = std::unordered_map<std::uint32_t, std::uint32_t>;
Writers writers_for(const Side& side, std::uint32_t pass);

/// For every draw. Past a bound on the work, what is left is unknown.
std::vector<Facets> list_facets(const Side& side);
/// For one, with captions.
Facets describe_facets(const Side& side, std::uint32_t draw);

}  // namespace framescope::analysis::diff
