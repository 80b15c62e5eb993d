// The `inspect` tool: a capture, one pass or one draw at a time, each with its picture.
#include <openssl/evp.h>

#include <algorithm>

#include "cli/compare.h"
#include "cli/json_fields.h"
#include "cli/mcp_tools.h"
#include "cli/visible_picture.h"

namespace framescope::cli {
namespace {

constexpr std::size_t kStepsAPage = 50;
constexpr std::size_t kProblemsListed = 20;
constexpr std::size_t kUniformsListed = 100;
constexpr std::size_t kUsualPictureSide = 768;

std::size_t index_of(const json::value& value, std::size_t otherwise = 0) {
  const auto figure = number(value);
  return figure >= 0 ? static_cast<std::size_t>(*figure) : otherwise;
}

/// The item that a capture's reference names, counting from 1. Null for 0.
const json::value& referred(const json::value& list, std::size_t reference) {
  static const json::value none;
  return reference > 0 && reference <= items(list).size() ? items(list)[reference - 1] : none;
}

std::string base64(const std::string& bytes) {
  std::string encoded((bytes.size() + 2) / 3 * 4 + 1, '\0');
  encoded.resize(static_cast<std::size_t>(EVP_EncodeBlock(
      reinterpret_cast<unsigned char*>(encoded.data()),
      reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size()))));
  return encoded;
}

analysis::PictureLayout read_layout(const std::string& header) {
  const json::value layout = parse(header);
  const auto& components = capture::EnumValuesComponent();
  const auto* component =
      std::find_if(std::begin(components), std::end(components), [&](capture::Component each) {
        return capture::EnumNameComponent(each) == text(field(layout, "component"));
      });
  if (component == std::end(components)) malformed();
  const auto of = [&](const char* key) {
    return static_cast<std::uint32_t>(index_of(field(layout, key)));
  };
  return {*component, of("channels"), of("width"), of("height"),
          is_true(field(layout, "bottom_up"))};
}

class Inspector {
 public:
  Inspector(Connection& connection, const json::value& arguments)
      : connection_(connection),
        arguments_(arguments),
        capture_(find_capture(connection, text(field(arguments, "capture"), "latest"))),
        inspection_(parse(capture_content(connection, capture_.id, "inspection"))),
        document_(parse(capture_content(connection, capture_.id, "document"))),
        passes_(items(field(inspection_, "passes"))) {}

  json::array answer() {
    const json::value& wanted = field(arguments_, "step");
    const json::value& pass = field(arguments_, "pass");
    const std::string words = wanted.is_number() ? draw_text(index_of(wanted))
                              : pass.is_string() ? pass_text(find_pass(text(pass)))
                                                 : overview_text();
    const std::size_t first_line = index_of(field(arguments_, "from_line"));
    content_.push_back(text_content(words, first_line));
    const std::size_t side = index_of(field(arguments_, "size"), kUsualPictureSide);
    if (pictured_step_ && side > 0 && first_line == 0) add_picture(*pictured_step_, side);
    return content_;
  }

 private:
  [[nodiscard]] const json::value& frame(const char* list) const {
    return field(field(field(document_, "capture"), "frame"), list);
  }

  [[nodiscard]] std::string route(const char* kind, std::size_t reference) const {
    return "captures/" + capture_.id + "/" + kind + "/" + std::to_string(reference);
  }

  void picture_end_of(const json::value& pass) {
    const auto steps = steps_of(pass);
    if (!steps.empty()) pictured_step_ = index_of(field(*steps.back(), "step"));
  }

  std::string overview_text() {
    std::vector<Row> rows;
    Words problems;
    double hints = 0;
    for (const json::value& pass : passes_) {
      rows.push_back(
          {std::to_string(rows.size() + 1),
           text(field(pass, "name")) + (is_true(field(pass, "unread")) ? " (unread)" : ""),
           text(field(pass, "target"), kNone), dimensions(pass),
           std::to_string(items(field(pass, "draws")).size()),
           fixed(number(field(pass, "gpu_ms")), 3), joined(field(pass, "reads"), ", ")});
      for (const json::value& draw : items(field(pass, "draws"))) {
        hints += static_cast<double>(items(field(draw, "hints")).size());
        for (const json::value& problem : items(field(draw, "problems"))) {
          problems.push_back(printable("step " + fixed(number(field(draw, "step")), 0) + ", " +
                                       text(field(draw, "name")) + ": " + text(problem)));
        }
      }
    }
    if (!passes_.empty()) picture_end_of(passes_.back());
    const std::string findings =
        "Vertex data: " + several(static_cast<double>(problems.size()), "problem") + " and " +
        several(hints, "hint") +
        (problems.size() > kProblemsListed ? ". The first problems:" : ".");
    problems.resize(std::min(problems.size(), kProblemsListed));
    return capture_view(capture_, connection_.endpoint().address) + "\n" +
           listed({findings, listed(problems, "\n")}, "\n") +
           "\n\nPasses, with typical times from the frames before. Give pass for one's draws.\n" +
           sparse_table({{"#"}, {"PASS"}, {"TARGET"}, {"SIZE"}, {"DRAWS"}, {"GPU (ms)"}, {"READS"}},
                        rows);
  }

  [[nodiscard]] const json::value& find_pass(const std::string& name) const {
    std::vector<std::size_t> found;
    for (std::size_t index = 0; index < passes_.size(); ++index) {
      if (std::to_string(index + 1) == name) return passes_[index];
      if (text(field(passes_[index], "name")) == name) found.push_back(index);
    }
    if (found.size() == 1) return passes_[found[0]];
    throw std::runtime_error((found.empty() ? "no pass is called " : "several passes are called ") +
                             name + "; give a number from 1 to " + std::to_string(passes_.size()) +
                             ", as inspect alone lists them");
  }

  std::string pass_text(const json::value& pass) {
    const auto steps = steps_of(pass);
    const std::size_t first = std::min(steps.size(), index_of(field(arguments_, "offset")));
    const std::size_t end = std::min(steps.size(), first + kStepsAPage);
    std::vector<Row> rows;
    for (std::size_t index = first; index < end; ++index) {
      const json::value& step = *steps[index];
      const auto count = [&](const char* key) {
        return field(step, key).is_number() ? fixed(number(field(step, key)), 0) : "";
      };
      rows.push_back(
          {count("step"), text(field(step, "name")), text(field(step, "program"), ""),
           count("vertices"), count("instances"),
           is_true(field(step, "has_picture")) ? "yes" : "no",
           listed({joined(field(step, "problems"), " "), joined(field(step, "hints"), " ")}, " ")});
    }
    if (first == 0) picture_end_of(pass);
    return printable("Pass " + text(field(pass, "name")) + " has " +
                     several(static_cast<double>(steps.size()), "step") + ".") +
           (end < steps.size() ? " For more, give offset " + std::to_string(end) + "." : "") +
           "\n" + heaviest_programs(pass) +
           sparse_table({{"STEP"},
                         {"NAME"},
                         {"PROGRAM"},
                         {"VERTICES"},
                         {"INSTANCES"},
                         {"PICTURE"},
                         {"FINDINGS"}},
                        rows);
  }

  /// Sums up a pass that is too long for a page.
  static std::string heaviest_programs(const json::value& pass) {
    constexpr std::size_t kPrograms = 10;
    const json::array& draws = items(field(pass, "draws"));
    if (draws.size() <= kStepsAPage) return "";
    struct Use {
      std::string program;
      double draws = 0;
      double vertices = 0;
      std::size_t first = 0;
    };
    std::map<std::string, Use> by_name;
    for (const json::value& draw : draws) {
      const std::string program = text(field(draw, "program"));
      Use& use = by_name.try_emplace(program, Use{program, 0, 0, index_of(field(draw, "step"))})
                     .first->second;
      use.draws += 1;
      use.vertices += number(field(draw, "vertices")).value_or(0);
    }
    std::vector<Use> uses;
    uses.reserve(by_name.size());
    for (const auto& [program, use] : by_name) uses.push_back(use);
    std::sort(uses.begin(), uses.end(),
              [](const Use& a, const Use& b) { return a.vertices > b.vertices; });
    uses.resize(std::min(uses.size(), kPrograms));
    std::vector<Row> rows;
    rows.reserve(uses.size());
    for (const Use& use : uses)
      rows.push_back(
          {use.program, counted(use.draws), counted(use.vertices), std::to_string(use.first)});
    return "Of its " + several(static_cast<double>(by_name.size()), "program") +
           ", those with the most vertices:\n" +
           table({{"PROGRAM"}, {"DRAWS"}, {"KNOWN VERTICES"}, {"FIRST STEP"}}, rows) + "\n";
  }

  std::string draw_text(std::size_t wanted) {
    for (const json::value& pass : passes_) {
      for (const json::value* step : steps_of(pass)) {
        if (index_of(field(*step, "step")) != wanted) continue;
        pictured_step_ = wanted;
        const json::value& draw = referred(frame("draws"), wanted + 1);
        return draw_facts(pass, *step, draw) +
               (is_true(field(arguments_, "shaders")) ? shaders_text(draw) : "");
      }
    }
    throw std::runtime_error("the capture has no step " + std::to_string(wanted) +
                             "; give pass to list a pass's steps");
  }

  /// The server decodes a draw's uniforms for a comparison, which may have one side only.
  void add_uniforms(const json::value& step, std::vector<Row>& rows) {
    const json::value facets = parse(
        connection_.get(with_query("captures/" + capture_.id + "/diff/" + capture_.id + "/draws",
                                   {{"head", fixed(number(field(step, "step")), 0)}})));
    const json::array& uniforms = items(field(field(facets, "uniforms"), "entries"));
    for (std::size_t index = 0; index < std::min(uniforms.size(), kUniformsListed); ++index) {
      const json::value& value = field(uniforms[index], "head");
      const auto count = number(field(field(value, "values"), "count"));
      rows.push_back({"Uniform", text(field(uniforms[index], "name")) + " = " + entry_value(value) +
                                     (count > 1 ? " (the first of " + counted(count) + ")" : "")});
    }
    if (uniforms.size() > kUniformsListed) rows.push_back({"Uniform", "The link has the rest"});
  }

  std::string draw_facts(const json::value& pass, const json::value& step,
                         const json::value& draw) {
    std::vector<Row> rows = {{"Step", text(field(step, "name"))},
                             {"Pass", text(field(pass, "name"))}};
    for (const auto& [heading, key] :
         {std::pair{"Call", "call"}, {"Program", "program"}, {"Mode", "mode"}}) {
      if (field(step, key).is_string()) rows.push_back({heading, text(field(step, key))});
    }
    if (field(step, "problems").is_array()) {
      rows.push_back({"Vertices", counted(number(field(step, "vertices"))) + ", over instances: " +
                                      counted(number(field(step, "instances")))});
    }
    for (const json::value& problem : items(field(step, "problems")))
      rows.push_back({"Problem", text(problem)});
    for (const json::value& hint : items(field(step, "hints")))
      rows.push_back({"Hint", text(hint)});
    for (const json::value& input : items(field(draw, "inputs"))) {
      const json::value& texture = referred(frame("textures"), index_of(field(input, "texture")));
      rows.push_back(
          {"Reads", listed({text(field(input, "name"), "") + ":", text(field(texture, "label"), ""),
                            dimensions(texture), text(field(texture, "format"), "")},
                           " ")});
    }
    add_uniforms(step, rows);
    for (const json::value& reference : items(field(draw, "state"))) {
      const json::value& group = referred(frame("state_groups"), index_of(reference));
      if (is_true(field(group, "unused"))) continue;
      rows.push_back({text(field(group, "name")),
                      joined(field(group, "entries"), "; ", [](const json::value& entry) {
                        return text(field(entry, "name")) + " = " + text(field(entry, "value"));
                      })});
    }
    rows.push_back({"Link", connection_.endpoint().address.capture_link(capture_.id) +
                                "?draw=" + fixed(number(field(step, "step")), 0)});
    return table({{}, {}}, rows);
  }

  std::string shaders_text(const json::value& draw) {
    std::string all;
    for (const json::value& shader :
         items(field(referred(frame("programs"), index_of(field(draw, "program"))), "shaders"))) {
      const std::size_t blob = index_of(field(shader, "blob"));
      const bool kept = field(referred(frame("blobs"), blob), "hash").is_string();
      std::string source = kept ? connection_.get(route("blobs", blob)) : "(not kept)";
      if (source.find('\0') != std::string::npos) source = "(binary)";
      std::erase(source, '\r');
      std::replace(source.begin(), source.end(), '\t', ' ');
      all += "\n" + text(field(shader, "stage")) + " shader:\n" + source + "\n";
    }
    return all.empty() ? "\nIts shaders were not kept.\n" : all;
  }

  [[nodiscard]] std::string output_name(const json::value& output) const {
    const json::array& targets = items(frame("targets"));
    for (std::size_t index = 0; index < targets.size(); ++index) {
      if (field(targets[index], "id") != field(output, "target")) continue;
      return listed({text(referred(field(field(document_, "reading"), "target_names"), index + 1)),
                     text(field(output, "aspect"), ""), dimensions(targets[index]),
                     text(field(targets[index], "format"), "")},
                    ", ");
    }
    return kUnknown;
  }

  void add_picture(std::size_t step, std::size_t side) {
    const json::value* pass = nullptr;
    std::size_t end = 0;
    for (const json::value& each : items(frame("passes"))) {
      pass = &each;
      end += index_of(field(each, "draw_count"));
      if (step < end) break;
    }
    if (pass == nullptr) return;
    const json::array& outputs = items(field(*pass, "outputs"));
    const std::size_t place = index_of(field(arguments_, "output"));
    Words names;
    for (const json::value& output : outputs)
      names.push_back(std::to_string(names.size()) + ": " + output_name(output));
    const std::string choices =
        "The pass's outputs: " + (names.empty() ? "none" : listed(names, "; ")) + ".";
    if (place >= outputs.size()) {
      content_.push_back(text_content(
          printable("There is no output " + std::to_string(place) + " to picture. " + choices)));
      return;
    }

    const auto is_kept = [&](std::size_t reference) {
      const std::size_t blob = index_of(field(referred(frame("pictures"), reference), "blob"));
      return field(referred(frame("blobs"), blob), "hash").is_string();
    };
    std::size_t picture = step + 1 == end ? index_of(field(outputs[place], "after")) : 0;
    if (!is_kept(picture))
      picture =
          index_of(referred(field(referred(frame("draws"), step + 1), "pictures"), place + 1));
    if (!is_kept(picture)) {
      content_.push_back(text_content("The capture kept no picture of that output after step " +
                                      std::to_string(step) + "."));
      return;
    }
    Response response = connection_.exchange(
        {Request::kGet, route("pictures", picture) + "?side=" + std::to_string(side),
         std::chrono::minutes(1)});
    const std::string aspect = text(field(outputs[place], "aspect"));
    const VisiblePicture visible = make_visible(
        {read_layout(response.headers["framescope-picture"]), std::move(response.body)},
        aspect == "Depth"     ? capture::Aspect::Depth
        : aspect == "Stencil" ? capture::Aspect::Stencil
                              : capture::Aspect::Color);
    content_.push_back(
        text_content(printable("Output " + std::to_string(place) + " after step " +
                               std::to_string(step) + ". " + visible.legend + " " + choices)));
    content_.push_back(
        json::object{{"type", "image"}, {"mimeType", "image/png"}, {"data", base64(visible.png)}});
  }

  Connection& connection_;
  const json::value& arguments_;
  const CaptureJson capture_;
  const json::value inspection_;
  const json::value document_;
  /// As the inspection has them, in which a pass that resumes another is part of it.
  const json::array& passes_;
  std::optional<std::size_t> pictured_step_;
  json::array content_;
};

}  // namespace

json::array inspect_for_model(Connection& connection, const json::value& arguments) {
  return Inspector(connection, arguments).answer();
}

}  // namespace framescope::cli
