// Writes a capture's reading for the dashboard, and its inspection for scripts.
#include "api/capture_json.h"

#include <array>
#include <cmath>
#include <map>

#include "api/json.h"

namespace framescope::api {
namespace {

using analysis::CaptureReading;
using analysis::Finding;
using capture::DrawKind;

/// In the order of Finding::Kind.
constexpr std::array kFindingNames = {"nan",     "index-past-buffer", "read-past-end",
                                      "overlap", "constant",          "degenerate"};

/// From "TriangleStrip", as the schema has it, "triangle-strip".
std::string hyphenated(std::string_view name) {
  std::string words;
  for (const char letter : name) {
    const bool capital = letter >= 'A' && letter <= 'Z';
    if (capital && !words.empty()) words += '-';
    words += capital ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  return words;
}

std::optional<std::string_view> or_null(const flatbuffers::String* string) {
  const std::string_view text = capture::text(string);
  return text.empty() ? std::nullopt : std::optional(text);
}

analysis::Measured time_or_null(std::int64_t nanoseconds) {
  // Far above any real time, and low enough to round without overflow.
  constexpr std::int64_t kLongest = INT64_MAX / 2;
  if (nanoseconds < 0 || nanoseconds > kLongest) return std::nullopt;
  return analysis::Nanoseconds(nanoseconds);
}

void write_reading(Json& json, const CaptureReading& reading) {
  json.field("target_names", reading.target_names);
  json.key("passes").objects(reading.passes, [&](const analysis::PassReading& pass) {
    json.field("name", pass.name).field("first_draw", pass.first_draw);
    json.key("reads").objects(pass.reads, [&](const analysis::PassReading::Read& read) {
      json.field("target", read.target)
          .field("writer", read.writer)
          .field("earlier_frame", read.earlier_frame);
    });
    json.field("unread", pass.unread);
  });
  json.field("draw_names", reading.draw_names).field("draw_findings", reading.findings.of_draw);
  json.key("findings").array(reading.findings.lists, [&](const std::vector<Finding>& list) {
    json.objects(list, [&](const Finding& finding) {
      json.field("kind", kFindingNames.at(static_cast<std::size_t>(finding.kind)))
          .field("fault", finding.fault())
          .field("text", finding.text)
          .field("attribute", finding.attribute)
          .field("range", finding.range)
          .field("element", finding.element)
          .field("instance", finding.instance)
          .field("count", finding.count);
    });
  });
  json.field("draw_primitives", reading.findings.primitives);
}

class Inspection {
 public:
  Inspection(const capture::CheckedCapture& capture, const CaptureReading& reading)
      : header_(capture.header()), frame_(*capture.frame()), reading_(reading) {
    for (std::uint32_t index = 0; index < frame_.targets()->size(); ++index) {
      targets_[frame_.targets()->Get(index)->id()] = index;
    }
  }

  std::string write() {
    std::map<std::uint32_t, Parts> passes;
    for (std::uint32_t index = 0; index < reading_.passes.size(); ++index) {
      if (pass(index).kind() == capture::PassKind::Mipmaps) continue;
      passes[reading_.passes[index].first_part].push_back(index);
    }
    json_.object([&] {
      write_summary();
      json_.key("passes").objects(passes, [&](const auto& each) { write_pass(each.second); });
    });
    return json_.take();
  }

 private:
  /// A pass and those that resume it.
  using Parts = std::vector<std::uint32_t>;

  [[nodiscard]] const capture::Pass& pass(std::uint32_t index) const {
    return *frame_.passes()->Get(index);
  }

  [[nodiscard]] const std::vector<Finding>& findings(std::uint32_t step) const {
    return reading_.findings.lists[reading_.findings.of_draw[step].value_or(0)];
  }

  void write_summary() {
    const analysis::CaptureCounts counts = analysis::count_capture(frame_);
    std::uint64_t problems = 0;
    for (std::uint32_t step = 0; step < frame_.draws()->size(); ++step) {
      for (const Finding& finding : findings(step)) problems += finding.fault() ? 1 : 0;
    }
    json_.field("id", or_null(header_.id()))
        .field("recording", or_null(header_.recording()))
        .field("app", or_null(header_.app()))
        .field("build", or_null(header_.build()))
        .field("device", or_null(header_.device()))
        .field("gpu", or_null(header_.gpu()))
        .field("api", or_null(header_.api()))
        .field("frame", header_.frame_number())
        .field("taken", or_null(header_.taken()))
        .field("pause_ms", time_or_null(header_.pause_ns()))
        .field("usual_ms", time_or_null(header_.usual_ns()))
        .field("bytes", counts.bytes)
        .field("draws", counts.draws)
        .field("pictured_draws", counts.pictured_draws)
        .field("problems", problems);
    json_.key("notes").array(*header_.notes(), [&](const flatbuffers::String* note) {
      json_.value(capture::text(note));
    });
  }

  void write_target(const capture::Output* output) {
    const auto found = output == nullptr ? targets_.end() : targets_.find(output->target());
    if (found == targets_.end()) {
      for (const char* name : {"target", "width", "height"}) json_.field(name, std::nullopt);
      return;
    }
    const capture::Target& target = *frame_.targets()->Get(found->second);
    const auto at_level = [&](std::uint32_t side) -> std::optional<std::uint32_t> {
      if (side == 0) return std::nullopt;
      return std::max(side >> std::min<int>(output->level(), 31), 1U);
    };
    json_.field("target", reading_.target_names[found->second])
        .field("width", at_level(target.width()))
        .field("height", at_level(target.height()));
  }

  void write_pass(const Parts& parts) {
    const std::uint32_t first = parts[0];
    const auto* history =
        first < header_.history()->size() ? header_.history()->Get(first) : nullptr;
    json_.field("name", reading_.passes[first].name);
    write_target(analysis::first_output(pass(first)));
    json_.field("kind", hyphenated(capture::EnumNamePassKind(pass(first).kind())))
        .field("gpu_ms", time_or_null(history != nullptr ? history->gpu_ns() : -1))
        .field("cpu_ms", time_or_null(history != nullptr ? history->cpu_ns() : -1));
    json_.key("reads").array([&] {
      std::map<std::uint32_t, bool> listed;
      for (const std::uint32_t part : parts) {
        for (const analysis::PassReading::Read& read : reading_.passes[part].reads) {
          const auto found = targets_.find(read.target);
          if (found == targets_.end() || std::exchange(listed[read.target], true)) continue;
          json_.value(reading_.target_names[found->second]);
        }
      }
    });
    json_.field("unread", reading_.passes[first].unread);
    write_steps("draws", parts, true);
    json_.field("clears", write_steps("other_steps", parts, false));
  }

  /// Writes the real draws, or all the rest. Returns how many were clears.
  std::uint32_t write_steps(const char* name, const Parts& parts, bool draws) {
    std::uint32_t clears = 0;
    json_.key(name).array([&] {
      for (const std::uint32_t part : parts) {
        const std::uint32_t first = reading_.passes[part].first_draw;
        const std::uint32_t end = first + pass(part).draw_count();
        for (std::uint32_t step = first; step < end; ++step) {
          const capture::Draw& draw = *frame_.draws()->Get(step);
          if ((draw.kind() == DrawKind::Draw) != draws) continue;
          clears += draw.kind() == DrawKind::Clear ? 1 : 0;
          json_.object([&] {
            json_.field("name", reading_.draw_names[step])
                .field("step", step)
                .field("kind", hyphenated(capture::EnumNameDrawKind(draw.kind())))
                .field("call", or_null(draw.call()))
                .field("has_picture",
                       analysis::has_picture(frame_, pass(part), draw, step + 1 == end));
            if (draws) write_vertices(draw, step);
          });
        }
      }
    });
    return clears;
  }

  void write_vertices(const capture::Draw& draw, std::uint32_t step) {
    const std::optional<std::uint64_t> vertices = analysis::vertices_of(draw);
    json_.field("program", or_null(draw.program_name()))
        .field("mode", hyphenated(capture::EnumNameMode(draw.mode())))
        .field("vertices", vertices)
        .field("instances", draw.vertices() < 0 ? std::nullopt : std::optional(draw.instances()))
        .field("primitives", reading_.findings.primitives[step])
        .field("checked", reading_.findings.of_draw[step].has_value());
    for (const bool faults : {true, false}) {
      json_.key(faults ? "problems" : "hints").array(findings(step), [&](const Finding& finding) {
        if (finding.fault() == faults) json_.value(finding.text);
      });
    }
  }

  const capture::Capture& header_;
  const capture::Frame& frame_;
  const CaptureReading& reading_;
  /// From a target's id to its index.
  std::map<std::uint32_t, std::uint32_t> targets_;
  Json json_;
};

void write_texel(Json& json, const std::optional<analysis::TexelValue>& texel) {
  if (!texel) return json.value(std::nullopt);
  json.array(*texel, [&](double channel) {
    if (std::isfinite(channel)) return json.value(channel);
    json.value(std::isnan(channel) ? "NaN" : channel > 0 ? "Infinity" : "-Infinity");
  });
}

}  // namespace

std::string capture_document(const capture::CheckedCapture& capture,
                             const CaptureReading& reading) {
  Json json;
  json.object([&] { write_reading(json, reading); });
  return R"({"capture":)" + capture.json() + R"(,"reading":)" + json.take() + "}";
}

std::string inspection_document(const capture::CheckedCapture& capture,
                                const CaptureReading& reading) {
  return Inspection(capture, reading).write();
}

std::string changes_document(const analysis::PassChanges& changes) {
  Json json;
  json.object([&] {
    json.field("covered", changes.covered);
    json.key("steps").objects(changes.steps, [&](const analysis::PassChanges::Step& step) {
      json.field("draw", step.draw).field("since", step.since).field("changed", step.changed);
    });
    json.field("most", changes.most).field("approximate", changes.approximate);
  });
  return json.take();
}

std::string history_document(const analysis::TexelHistory& history) {
  Json json;
  json.object([&] {
    json.key("passes").objects(history.passes, [&](const analysis::TexelHistory::Pass& pass) {
      json.field("pass", pass.place.pass).field("output", pass.place.output);
      write_texel(json.key("before"), pass.before);
      write_texel(json.key("after"), pass.after);
      json.key("changes").objects(pass.changes, [&](const analysis::TexelHistory::Change& change) {
        json.field("draw", change.draw).field("since", change.since);
        write_texel(json.key("value"), change.value);
        json.field("approximate", change.approximate);
      });
      json.field("approximate", pass.approximate);
    });
  });
  return json.take();
}

std::string layout_document(const analysis::PictureLayout& layout) {
  Json json;
  json.object([&] {
    json.field("component", capture::EnumNameComponent(layout.component))
        .field("channels", layout.channels)
        .field("width", layout.width)
        .field("height", layout.height)
        .field("bottom_up", layout.bottom_up);
  });
  return json.take();
}

}  // namespace framescope::api
