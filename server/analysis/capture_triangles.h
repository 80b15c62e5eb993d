// Looks through one draw's triangles for those with no area.
#pragma once

#include <array>

#include "analysis/capture_findings.h"
#include "analysis/capture_vertices.h"

namespace framescope::analysis {

class Triangles {
 public:
  explicit Triangles(capture::Mode mode) : mode_(mode) {}

  /// Takes the draw's next range. `position` may be null. False if there is not the work left.
  bool add(const VertexRun& run, std::uint32_t range, const Source* position, Work& work) {
    using capture::Mode;
    if (mode_ < Mode::Triangles || mode_ > Mode::TriangleFan) return true;
    if (position == nullptr && !run.indexed()) return true;
    const std::uint32_t step = mode_ == Mode::Triangles ? 3 : 1;
    if (!work.take(run.size() / step * kTriangleWork)) return false;
    range_ = range;
    position_ = position;
    run.each_part([&](std::uint32_t begin, std::uint32_t end) {
      for (std::uint32_t place = begin; end - place >= 3; place += step) {
        check_triangle(run, {mode_ == Mode::TriangleFan ? begin : place, place + 1, place + 2});
      }
    });
    return true;
  }

  /// With no sentence yet, and a count of 0 if there is none. If no triangle has an area, the
  /// shader gives them one, as it does for billboards and lines, and only a repeated index counts.
  [[nodiscard]] const Finding& degenerate(std::size_t attributes) const {
    const bool shader_spreads = flat_.count == triangles_ && (attributes > 1 || triangles_ > 1);
    return shader_spreads ? repeating_ : flat_;
  }

 private:
  static constexpr std::uint64_t kTriangleWork = 16;
  using Point = std::array<double, 3>;

  [[nodiscard]] std::optional<Point> position(std::uint64_t vertex) const {
    if (position_ == nullptr || vertex >= position_->elements.capacity()) return std::nullopt;
    const char* value = position_->elements.at(vertex);
    if (value == nullptr) return std::nullopt;
    Point point{};
    for (std::size_t axis = 0; axis < 3 && axis < position_->attribute->components(); ++axis) {
      point[axis] = number_at(position_->attribute->component(), value, axis);
    }
    return point;
  }

  static bool in_line(const Point& a, const Point& b, const Point& c) {
    for (std::size_t x = 0; x < 3; ++x) {
      const std::size_t y = (x + 1) % 3;
      if ((b[x] - a[x]) * (c[y] - a[y]) != (b[y] - a[y]) * (c[x] - a[x])) return false;
    }
    return true;
  }

  void check_triangle(const VertexRun& run, const std::array<std::uint32_t, 3>& places) {
    const std::array vertex = {run.vertex(places[0]), run.vertex(places[1]), run.vertex(places[2])};
    const auto repeats = [](const auto& c) { return c[0] == c[1] || c[1] == c[2] || c[0] == c[2]; };
    const std::array corner = {position(vertex[0]), position(vertex[1]), position(vertex[2])};
    const bool placed = corner[0] && corner[1] && corner[2];
    // Strips are joined end to end by triangles that repeat a corner.
    if (mode_ == capture::Mode::TriangleStrip && (repeats(vertex) || (placed && repeats(corner))))
      return;
    const auto count = [&](Finding& finding) {
      if (finding.count++ != 0) return;
      finding.range = range_;
      finding.element = places[mode_ == capture::Mode::TriangleFan ? 1 : 0];
    };
    ++triangles_;
    if (repeats(vertex)) count(repeating_);
    if (repeats(vertex) || (placed && in_line(*corner[0], *corner[1], *corner[2]))) count(flat_);
  }

  capture::Mode mode_;
  /// The attribute that most likely places the vertices.
  const Source* position_ = nullptr;
  std::uint32_t range_ = 0;
  std::uint64_t triangles_ = 0;
  Finding repeating_{Finding::Kind::kDegenerate, {}, {}, {}, {}, {}, 0};
  Finding flat_ = repeating_;
};

}  // namespace framescope::analysis
