// Follows each draw's indices to the values that it reads, as the GPU would. Bytes that no draw
// reads are never blamed, and bytes that were not kept leave a draw unchecked rather than clean.
// docs/capture-format.md defines each finding.
#include "analysis/capture_findings.h"

#include <map>

#include "analysis/capture_triangles.h"
#include "analysis/words.h"

namespace framescope::analysis {
namespace {

using capture::Component;
using capture::Mode;
using Kind = Finding::Kind;

/// A finding's sentence costs memory, which this bounds along with time.
constexpr std::uint64_t kFindingWork = 1U << 13;
constexpr std::uint64_t kAttributeWork = 64;

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower)
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + 32) : letter;
  return lower;
}

/// `total + each * times`, or none if that is unknown or too large to hold.
std::optional<std::uint64_t> add(std::optional<std::uint64_t> total,
                                 std::optional<std::uint64_t> each, std::uint64_t times) {
  if (!total || !each || (times != 0 && *each > (UINT64_MAX - *total) / times)) return std::nullopt;
  return *total + *each * times;
}

std::optional<std::uint64_t> primitives_in(Mode mode, std::uint64_t vertices) {
  switch (mode) {
    case Mode::Points:
      return vertices;
    case Mode::Lines:
      return vertices / 2;
    case Mode::LineStrip:
      return std::max<std::uint64_t>(vertices, 1) - 1;
    case Mode::LineLoop:
      return vertices < 2 ? 0 : vertices;
    case Mode::Triangles:
      return vertices / 3;
    case Mode::TriangleStrip:
    case Mode::TriangleFan:
      return std::max<std::uint64_t>(vertices, 2) - 2;
    case Mode::Quads:
      return vertices / 4;
    default:
      return std::nullopt;
  }
}

bool is_finite(const capture::Attribute& attribute, const char* value) {
  const Component component = attribute.component();
  for (std::size_t index = 0; index < attribute.components(); ++index) {
    const bool finite = component == Component::Float32
                            ? std::isfinite(load<float>(value + index * 4))
                        : component == Component::Float16
                            ? (load<std::uint16_t>(value + index * 2) & 0x7C00) != 0x7C00
                            : std::isfinite(number_at(component, value, index));
    if (!finite) return false;
  }
  return true;
}

bool is_float(Component component) {
  return (component >= Component::Float16 && component <= Component::Float64) ||
         component == Component::Float111110;
}

struct Verdict {
  std::vector<Finding> findings;
  /// Everything that the draw reads was looked at.
  bool complete = true;
  std::optional<std::uint64_t> primitives = 0;
};

class DrawCheck {
 public:
  DrawCheck(const capture::Frame& frame, const capture::Draw& draw, BufferCache& buffers,
            Work& work)
      : frame_(frame),
        draw_(draw),
        geometry_(*capture::item(frame.geometries(), draw.geometry())),
        buffers_(buffers),
        work_(work) {}

  Verdict run() {
    verdict_.complete = capture::text(geometry_.missing()).empty();
    if (afford(kAttributeWork * geometry_.attributes()->size())) find_sources();
    for (const capture::Range* range : *draw_.ranges()) {
      if (range->count() != 0 && range->instances() != 0) check(*range);
      ++range_;
    }
    if (verdict_.complete) note_constants();
    note_degenerates();
    gather();
    return std::move(verdict_);
  }

 private:
  bool afford(std::uint64_t units) {
    const bool afforded = work_.take(units);
    verdict_.complete &= afforded;
    return afforded;
  }

  [[nodiscard]] std::string name(std::uint32_t index) const {
    const capture::Attribute& attribute = *geometry_.attributes()->Get(index);
    const std::string_view own = capture::text(attribute.name());
    if (own.empty()) return "attribute " + std::to_string(attribute.location());
    return "\"" + std::string(own) + "\"";
  }

  /// Adds to the count of the finding of this kind. `sentence` is asked only for its first place.
  void note(Finding finding, const auto& sentence) {
    const std::pair key(finding.kind, finding.attribute);
    if (const auto found = found_.find(key); found != found_.end()) {
      found->second.count += finding.count;
    } else if (afford(kFindingWork)) {
      finding.text = sentence();
      found_.emplace(key, std::move(finding));
    }
  }

  void find_sources() {
    for (std::uint32_t index = 0; index < geometry_.attributes()->size(); ++index) {
      const capture::Attribute* attribute = geometry_.attributes()->Get(index);
      if (const capture::Buffer* buffer = capture::item(frame_.buffers(), attribute->buffer())) {
        const std::size_t size = capture::size_of(attribute->component()) *
                                 (is_packed(attribute->component()) ? 1 : attribute->components());
        sources_.push_back(
            {attribute,
             index,
             {*buffer, buffers_.bytes(*buffer), attribute->offset(), attribute->stride(), size}});
      } else if (lower_case(capture::text(attribute->constant())).find('n') != std::string::npos) {
        // Only "nan" and "inf" have that letter.
        note({Kind::kNan, {}, index, {}, {}, {}, 1},
             [&] { return "The constant value of " + name(index) + " is NaN or infinite."; });
      }
    }
    const auto rank = [](const Source& source) {
      const std::string called = lower_case(capture::text(source.attribute->name()));
      return std::tuple(called.find("pos") == std::string::npos, source.attribute->location());
    };
    for (const Source& source : sources_) {
      if (source.attribute->divisor() != 0 || source.attribute->components() < 2) continue;
      if (position_ == nullptr || rank(source) < rank(*position_)) position_ = &source;
    }
  }

  /// None if its indices were not kept.
  std::optional<VertexRun> vertices_of(const capture::Range& range) {
    const std::uint32_t bytes = geometry_.index_bytes();
    if (bytes == 0) return draw_.indexed() ? std::nullopt : std::optional(VertexRun(range));
    const capture::Buffer* buffer = capture::item(frame_.buffers(), geometry_.index_buffer());
    if (buffer == nullptr) return std::nullopt;
    const Elements indices(*buffer, buffers_.bytes(*buffer), range.first(), bytes, bytes);
    const auto size =
        static_cast<std::uint32_t>(std::min<std::uint64_t>(range.count(), indices.capacity()));
    if (size < range.count()) {
      note({Kind::kReadPastEnd, {}, {}, range_, size, {}, range.count() - size}, [&] {
        return "The draw reads " + counted(range.count(), "index", "indices") +
               ", past the end of its index buffer, which has room for " + std::to_string(size) +
               ".";
      });
    }
    if (size == 0) return VertexRun(range, geometry_, nullptr, 0);
    if (indices.at(0) == nullptr || indices.at(size - 1) == nullptr) return std::nullopt;
    return VertexRun(range, geometry_, indices.at(0), size);
  }

  void check(const capture::Range& range) {
    std::optional<VertexRun> run = vertices_of(range);
    if (run && run->indexed() && !afford(run->size())) run.reset();
    verdict_.complete &= run.has_value();
    count_primitives(range, run);
    if (!afford(sources_.size() * sources_.size())) return;
    for (Source& source : sources_) {
      source.low = UINT64_MAX;
      source.high = 0;
      if (source.attribute->divisor() != 0) {
        check_instances(source, range);
      } else if (run && run->indexed()) {
        check_indexed(source, *run);
      } else if (run) {
        check_in_order(source, range);
      }
    }
    for (const Source& source : sources_) check_overlaps(source);
    if (run && !triangles_.add(*run, range_, position_, work_)) verdict_.complete = false;
  }

  void count_primitives(const capture::Range& range, const std::optional<VertexRun>& run) {
    std::optional<std::uint64_t> each = primitives_in(draw_.mode(), range.count());
    if (geometry_.index_bytes() != 0 && geometry_.restart_index() >= 0) {
      each = run ? std::optional<std::uint64_t>(0) : std::nullopt;
      if (run) {
        run->each_part([&](std::uint32_t begin, std::uint32_t end) {
          each = add(each, primitives_in(draw_.mode(), end - begin), 1);
        });
      }
    }
    verdict_.primitives = add(verdict_.primitives, each, range.instances());
  }

  /// `place` is the vertex's in its range or, for an instanced attribute, the first instance's.
  void read(Source& source, std::uint64_t element, std::uint32_t place) {
    source.low = std::min(source.low, element);
    source.high = std::max(source.high, element);
    const char* value = source.elements.at(element);
    if (value == nullptr) {
      verdict_.complete = false;
      return;
    }
    if (source.reads++ == 0) source.first_value = value;
    if (!source.varies && value != source.first_value) {
      source.several = true;
      source.varies = std::memcmp(value, source.first_value, source.elements.size()) != 0;
    }
    const capture::Attribute& attribute = *source.attribute;
    if (!is_float(attribute.component()) || is_finite(attribute, value)) return;

    const bool instanced = attribute.divisor() != 0;
    Finding finding{Kind::kNan, {}, source.index, range_, {}, {}, 1};
    (instanced ? finding.instance : finding.element) = place;
    note(std::move(finding), [&] {
      bool nan = false;
      for (std::size_t index = 0; index < attribute.components(); ++index) {
        nan |= std::isnan(number_at(attribute.component(), value, index));
      }
      return (instanced ? "Instance " + std::to_string(place)
                        : "Vertex " + std::to_string(element)) +
             (nan ? " has a NaN in " : " has an infinity in ") + name(source.index) + ".";
    });
  }

  /// Reads as many of `count` elements from `first` as the buffer has, and returns that number.
  std::uint32_t read_in_order(Source& source, std::uint64_t first, std::uint32_t count) {
    const std::uint64_t capacity = source.elements.capacity();
    const auto inside = static_cast<std::uint32_t>(
        std::min<std::uint64_t>(count, capacity - std::min(capacity, first)));
    const std::uint32_t different = source.elements.stride() == 0 ? std::min(inside, 1U) : inside;
    if (afford(std::uint64_t{different} * source.attribute->components())) {
      const std::uint32_t step = std::max(source.attribute->divisor(), 1U);
      for (std::uint32_t index = 0; index < different; ++index) {
        read(source, first + index, index * step);
      }
    }
    return inside;
  }

  [[nodiscard]] std::string past_the_end(const Source& source, const char* one,
                                         const char* many) const {
    return "past the end of the buffer of " + name(source.index) + ", which has room for " +
           counted(source.elements.capacity(), one, many) + ".";
  }

  void check_in_order(Source& source, const capture::Range& range) {
    const std::uint32_t inside = read_in_order(source, range.first(), range.count());
    if (inside == range.count()) return;
    note({Kind::kReadPastEnd, {}, source.index, range_, inside, {}, range.count() - inside}, [&] {
      return "The draw reads " + counted(range.count(), "vertex", "vertices") +
             (range.first() == 0 ? "" : " from vertex " + std::to_string(range.first())) + ", " +
             past_the_end(source, "vertex", "vertices");
    });
  }

  void check_instances(Source& source, const capture::Range& range) {
    const std::uint32_t divisor = source.attribute->divisor();
    const std::uint32_t count = (range.instances() - 1) / divisor + 1;
    const std::uint32_t inside = read_in_order(source, range.base_instance(), count);
    if (inside == count) return;
    const std::uint32_t instance = inside * divisor;
    note({Kind::kReadPastEnd, {}, source.index, range_, {}, instance, range.instances() - instance},
         [&] {
           return "Instance " + std::to_string(instance) + " reads " +
                  past_the_end(source, "value", "values");
         });
  }

  void check_indexed(Source& source, const VertexRun& run) {
    if (!afford(std::uint64_t{run.size()} * source.attribute->components())) return;
    for (std::uint32_t place = 0; place < run.size(); ++place) {
      const std::uint64_t vertex = run.vertex(place);
      if (vertex == VertexRun::kRestart) continue;
      if (vertex < source.elements.capacity()) {
        read(source, vertex, place);
        continue;
      }
      note({Kind::kIndexPastBuffer, {}, source.index, range_, place, {}, 1}, [&] {
        return "Index " + std::to_string(run.index(place)) + " at place " + std::to_string(place) +
               (run.base() == 0 ? "" : ", with base vertex " + std::to_string(run.base()) + ",") +
               (vertex == VertexRun::kOutside
                    ? " is before the start of the buffer of " + name(source.index) + "."
                    : " is " + past_the_end(source, "vertex", "vertices"));
      });
    }
  }

  void check_overlaps(const Source& source) {
    if (source.low > source.high || found_.contains({Kind::kOverlap, source.index})) return;
    const Finding overlap{Kind::kOverlap, {}, source.index, {}, {}, {}, 1};
    const Elements& own = source.elements;
    if (source.low != source.high && own.stride() != 0 && own.stride() < own.size()) {
      return note(overlap, [&] {
        return "The values of " + name(source.index) + " overlap: each takes " +
               counted(own.size(), "byte", "bytes") + ", but its stride is " +
               std::to_string(own.stride()) + ".";
      });
    }
    for (const Source* other = sources_.data(); other != &source; ++other) {
      if (other->attribute->buffer() != source.attribute->buffer() || other->low > other->high ||
          same_array(*source.attribute, *other->attribute)) {
        continue;
      }
      const std::optional<bool> shared = share_bytes(source, *other, work_);
      verdict_.complete &= shared.has_value();
      if (!shared.value_or(false)) continue;
      const auto placed = [&](const Source& each) {
        return name(each.index) + " (" + counted(each.elements.size(), "byte", "bytes") +
               " at offset " + std::to_string(each.attribute->offset()) + ")";
      };
      return note(overlap, [&] {
        return "The attributes " + placed(*other) + " and " + placed(source) + " overlap.";
      });
    }
  }

  void note_degenerates() {
    const Finding& finding = triangles_.degenerate(sources_.size());
    if (finding.count == 0) return;
    note(finding, [&] {
      return counted(finding.count, "triangle is", "triangles are") +
             " degenerate, with no area; " + (finding.count == 1 ? "it" : "the first") +
             " is at place " + std::to_string(finding.element.value_or(0)) + ".";
    });
  }

  void note_constants() {
    for (const Source& source : sources_) {
      if (!source.several || source.varies) continue;
      note({Kind::kConstant, {}, source.index, {}, {}, {}, source.reads}, [&] {
        return "The attribute " + name(source.index) + " is constant: every " +
               (source.attribute->divisor() == 0 ? "vertex" : "instance") + " has the same value.";
      });
    }
  }

  /// One bad index or count takes all the attributes of a buffer past its end: that is one fault.
  void gather() {
    std::vector<Finding>& findings = verdict_.findings;
    const auto cause = [&](const Finding& finding) {
      const std::uint32_t buffer =
          finding.attribute ? geometry_.attributes()->Get(*finding.attribute)->buffer() : 0;
      return std::tuple(finding.kind, buffer, finding.range, finding.element, finding.instance);
    };
    for (auto& item : found_) {
      Finding& finding = item.second;
      const bool past =
          finding.kind == Kind::kIndexPastBuffer || finding.kind == Kind::kReadPastEnd;
      const auto same = [&](const Finding& other) { return cause(other) == cause(finding); };
      if (past && std::any_of(findings.begin(), findings.end(), same)) continue;
      findings.push_back(std::move(finding));
    }
  }

  const capture::Frame& frame_;
  const capture::Draw& draw_;
  const capture::Geometry& geometry_;
  BufferCache& buffers_;
  Work& work_;

  std::vector<Source> sources_;
  /// The attribute that most likely places the vertices.
  const Source* position_ = nullptr;
  std::uint32_t range_ = 0;
  Triangles triangles_{draw_.mode()};
  std::map<std::pair<Kind, std::optional<std::uint32_t>>, Finding> found_;
  Verdict verdict_;
};

/// All that a draw's findings depend on.
std::vector<std::uint64_t> key_of(const capture::Draw& draw) {
  std::vector<std::uint64_t> key{draw.geometry(), static_cast<std::uint64_t>(draw.mode()),
                                 draw.indexed()};
  for (const capture::Range* range : *draw.ranges()) {
    key.insert(key.end(),
               {range->first(), range->count(), range->instances(), range->base_instance(),
                static_cast<std::uint64_t>(range->base_vertex())});
  }
  return key;
}

/// From the counts alone, for a draw whose geometry is unknown.
std::optional<std::uint64_t> counted_primitives(const capture::Draw& draw) {
  if (draw.ranges()->size() == 0) {
    if (draw.vertices() < 0) return std::nullopt;
    return add(0, primitives_in(draw.mode(), draw.vertices()), draw.instances());
  }
  std::optional<std::uint64_t> total = 0;
  for (const capture::Range* range : *draw.ranges()) {
    total = add(total, primitives_in(draw.mode(), range->count()), range->instances());
  }
  return total;
}

}  // namespace

Findings find_faults(const capture::Frame& frame, const capture::BlobReader& reader,
                     std::uint64_t most_work) {
  struct Shared {
    std::optional<std::uint32_t> list;
    std::optional<std::uint64_t> primitives;
  };
  Work work(most_work);
  BufferCache buffers(frame, reader, work);
  std::map<std::vector<std::uint64_t>, Shared> known;
  Findings findings;
  findings.lists.emplace_back();

  const auto check = [&](const capture::Draw& draw) -> Shared {
    buffers.trim();
    Verdict verdict = DrawCheck(frame, draw, buffers, work).run();
    const bool faulty = !verdict.findings.empty() && verdict.findings[0].fault();
    if (!verdict.complete && !faulty) return {std::nullopt, verdict.primitives};
    if (verdict.findings.empty()) return {0, verdict.primitives};
    findings.lists.push_back(std::move(verdict.findings));
    return {findings.lists.size() - 1, verdict.primitives};
  };
  for (const capture::Draw* draw : *frame.draws()) {
    Shared shared;
    if (draw->kind() != capture::DrawKind::Draw) {
      // It has no vertices.
    } else if (draw->geometry() == 0 || draw->ranges()->size() == 0) {
      shared.primitives = counted_primitives(*draw);
    } else {
      const auto placed = known.try_emplace(key_of(*draw));
      if (placed.second) placed.first->second = check(*draw);
      shared = placed.first->second;
    }
    findings.of_draw.push_back(shared.list);
    findings.primitives.push_back(shared.primitives);
  }
  return findings;
}

std::optional<std::uint64_t> vertices_of(const capture::Draw& draw) {
  if (draw.vertices() >= 0) return add(0, draw.vertices(), draw.instances());
  if (draw.ranges()->size() == 0) return std::nullopt;
  std::optional<std::uint64_t> total = 0;
  for (const capture::Range* range : *draw.ranges()) {
    total = add(total, range->count(), range->instances());
  }
  return total;
}

}  // namespace framescope::analysis
