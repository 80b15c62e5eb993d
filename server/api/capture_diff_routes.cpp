// The routes that compare two captures, and their JSON, as dashboard/client/diff-types.ts has it.
#include "analysis/capture_diff_entries.h"
#include "analysis/capture_diff_words.h"
#include "api/capture_routes.h"
#include "api/route.h"
#include "live/digests.h"

namespace framescope::api {
namespace {
namespace capture_diff {

using namespace analysis::diff;

// Places in /api/v1/captures/{capture}/diff/{head}.
constexpr std::size_t kBasePlace = 3;
constexpr std::size_t kHeadPlace = 5;

// In the orders of their enums.
constexpr std::array kLikenessNames = {"same", "unknown", "differs"};
constexpr std::array kStatusNames = {"same", "changed", "added", "removed"};
constexpr std::array kOriginNames = {"inherited", "unknown", "here"};

const char* named(const auto& names, auto value) { return names[static_cast<std::size_t>(value)]; }

void write_side(Json& json, const std::string& id, const capture::Capture& header) {
  const auto label = [](const flatbuffers::String* text) {
    return capture::text(text).empty() ? std::nullopt : std::optional(capture::text(text));
  };
  json.object([&] {
    json.field("id", id).field("app", label(header.app())).field("build", label(header.build()));
    json.field("scenario", label(header.scenario())).field("device", label(header.device()));
    json.field("frame", header.frame_number());
  });
}

void write_first(Json& json, const std::optional<FirstDifference>& first) {
  if (!first) return json.value(std::nullopt);
  using Draws = FirstDifference::Draws;
  const auto row = [&](std::uint32_t Draws::*field) {
    return first->draws ? std::optional((*first->draws).*field) : std::nullopt;
  };
  json.object([&] {
    json.field("pass", first->pass).field("draw", row(&Draws::likeliest));
    json.field("from", row(&Draws::from)).field("to", row(&Draws::to));
    json.field("seen", row(&Draws::seen)).field("output", first->output);
    json.field("origin", named(kOriginNames, first->origin)).field("lasts", first->lasts);
    json.field("text", first->text);
  });
}

struct StatusCounts {
  std::array<std::size_t, kStatusNames.size()> of_status{};
  std::size_t moved = 0;

  void add(const auto& pair) {
    if (pair.move == Move::kFrom) return;
    ++of_status[static_cast<std::size_t>(pair.status())];
    if (pair.move == Move::kTo) ++moved;
  }
  void write(Json& json) const {
    json.object([&] {
      for (std::size_t at = 0; at < of_status.size(); ++at)
        json.field(kStatusNames[at], of_status[at]);
      json.field("moved", moved);
    });
  }
};

void write_draw_pair(Json& json, const DrawPair& draw, const Side& base, const Side& head) {
  const capture::Draw& step = draw.head ? head.draw(*draw.head) : base.draw(*draw.base);
  json.field("base", draw.base).field("head", draw.head).field("name", name_of(draw, base, head));
  json.field("kind", capture::EnumNameDrawKind(step.kind()));
  json.field("status", named(kStatusNames, draw.status()));
  json.field("moved", draw.move == Move::kNone
                          ? std::nullopt
                          : std::optional(draw.move == Move::kFrom ? "from" : "to"));
  for (const Likeness likeness : {Likeness::kDiffers, Likeness::kUnknown}) {
    json.key(named(kLikenessNames, likeness)).array([&] {
      if (draw.picture == likeness) json.value("picture");
      for (std::size_t facet = 0; facet < kFacetCount; ++facet) {
        if (draw.facets[facet] == likeness) json.value(kFacetNames[facet]);
      }
    });
  }
  json.field("own", draw.own);
  json.field("origin",
             draw.origin ? std::optional(named(kOriginNames, *draw.origin)) : std::nullopt);
  json.field("reduced", draw.reduced);
  json.field("base_after", draw.base_after).field("head_after", draw.head_after);
}

void write_pass_pair(Json& json, const PassPair& pass, const Side& base, const Side& head) {
  json.field("base", pass.base).field("head", pass.head).field("name", name_of(pass, base, head));
  json.field("base_name",
             pass.base ? std::optional(base.reading.passes[*pass.base].name) : std::nullopt);
  json.field("kind", capture::EnumNamePassKind(
                         (pass.head ? head.pass(*pass.head) : base.pass(*pass.base)).kind()));
  json.field("status", named(kStatusNames, pass.status())).field("moved", pass.move != Move::kNone);
  json.field("picture", named(kLikenessNames, pass.picture));
  json.key("outputs").objects(pass.outputs, [&](const OutputPair& output) {
    const auto end = [&](const std::string& side, const std::optional<OutputPair::End>& of) {
      json.field(side, of ? std::optional(of->index) : std::nullopt);
      json.field(side + "_format", of ? std::optional(of->format) : std::nullopt);
    };
    end("base", output.base);
    end("head", output.head);
    json.field("name", output.name).field("aspect", capture::EnumNameAspect(output.aspect));
    json.field("picture", named(kLikenessNames, output.picture));
  });
  write_first(json.key("first"), pass.first);
  json.key("draws").objects(pass.draws,
                            [&](const DrawPair& draw) { write_draw_pair(json, draw, base, head); });
}

void write_caption(Json& json, const Caption* caption, const std::vector<std::uint64_t>& elements) {
  if (caption == nullptr) return json.value(std::nullopt);
  json.object([&] {
    json.field("text", caption->text).field("index", caption->index).key("values");
    if (!caption->values) return json.value(std::nullopt);
    const Values& values = *caption->values;
    json.object([&] {
      json.field("component", capture::EnumNameComponent(values.component));
      json.field("rows", values.rows).field("columns", values.columns);
      json.field("count", values.count());
      json.key("numbers").array(elements, [&](std::uint64_t element) {
        const std::optional<std::vector<double>> numbers = numbers_of(values, element);
        if (!numbers) return json.value(std::nullopt);
        json.array(*numbers, [&](double number) {
          if (std::isfinite(number)) return json.value(number);
          json.value(std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity");
        });
      });
    });
  });
}

void write_facet(Json& json, const FacetDiff& facet) {
  json.field("likeness", named(kLikenessNames, facet.likeness)).field("left_out", facet.left_out);
  json.key("entries").objects(facet.entries, [&](const EntryDiff& entry) {
    const Caption& caption = entry.head != nullptr ? *entry.head : *entry.base;
    json.field("group", caption.group).field("name", caption.name);
    json.field("likeness", named(kLikenessNames, entry.likeness)).field("unused", entry.unused);
    write_caption(json.key("base"), entry.base, entry.elements);
    write_caption(json.key("head"), entry.head, entry.elements);
    json.field("differing", entry.differing).field("elements", entry.elements);
  });
}

/// The table of routes has checked the caller's apps only for the first capture.
storage::CaptureRow head_row(Service& service, Request request) {
  const std::string& id = request.path[kHeadPlace];
  request.path[kBasePlace] =
      request.caller.apps.empty() ? id : service.find_capture_id(id, request.caller);
  return stored_capture(service, request);
}

Side open_side(Service& service, const storage::CaptureRow& row) {
  return {service.captures.open(row), service.captures.reader()};
}

Response whole_diff(Service& service, const Request& request) {
  const storage::CaptureRow old_row = stored_capture(service, request);
  const storage::CaptureRow new_row = head_row(service, request);
  const std::vector<analysis::Rename> renames =
      live::renames_of(*service.archive.reader(), new_row.app);
  analysis::Hash declared;
  for (const auto& [from, to] : renames) declared.add(from).add(to);
  const auto write = [&] {
    const Side base = open_side(service, old_row);
    const Side head = open_side(service, new_row);
    const CaptureDiff diff = diff_captures(base, head, renames);
    StatusCounts passes;
    StatusCounts draws;
    for (const PassPair& pass : diff.passes) {
      passes.add(pass);
      for (const DrawPair& draw : pass.draws) draws.add(draw);
    }
    Json json;
    json.object([&] {
      write_side(json.key("base"), old_row.id, base.capture.header());
      write_side(json.key("head"), new_row.id, head.capture.header());
      json.key("warnings").objects(diff.warnings, [&](const Warning& warning) {
        json.field("kind", warning.kind).field("text", warning.text);
      });
      json.key("counts").object([&] {
        passes.write(json.key("passes"));
        draws.write(json.key("draws"));
      });
      write_first(json.key("first"), diff.first);
      json.key("passes").objects(
          diff.passes, [&](const PassPair& pass) { write_pass_pair(json, pass, base, head); });
    });
    return json.take();
  };
  const std::string name =
      "diff with " + std::to_string(new_row.key) + " renaming " + std::to_string(declared.value());
  return {200, *service.captures.document(old_row, name, write)};
}

void draw_diff(Service& service, const Request& request, Json& json) {
  const storage::CaptureRow old_row = stored_capture(service, request);
  const storage::CaptureRow new_row = head_row(service, request);
  if (!request.text("base") && !request.text("head")) {
    throw HttpError(400, "give a draw of either capture or both, as base and head");
  }
  const auto facets_of = [&](const char* name, const storage::CaptureRow& row) {
    Facets facets;
    facets.fill(std::make_shared<const Entries>());
    const std::optional<std::int64_t> draw = request.integer(name, 0, UINT32_MAX);
    if (!draw) return facets;
    const Side side = open_side(service, row);
    const std::uint32_t count = side.frame().draws()->size();
    if (*draw >= count) {
      throw live::NotFound(std::string("the ") + name + " has " + std::to_string(count) +
                           " draws, which count from 0");
    }
    return describe_facets(side, static_cast<std::uint32_t>(*draw));
  };
  const Facets base = facets_of("base", old_row);
  const Facets head = facets_of("head", new_row);
  json.object([&] {
    for (std::size_t facet = 0; facet < kFacetCount; ++facet) {
      json.key(kFacetNames[facet]).object([&] {
        write_facet(json, diff_entries(*base[facet], *head[facet]));
      });
    }
  });
}

constexpr Route kDiffRoutes[] = {
    {Method::kGet, "/api/v1/captures/{capture}/diff/{head}", Role::kRead, whole_diff,
     Effort::kCapture},
    {Method::kGet, "/api/v1/captures/{capture}/diff/{head}/draws", Role::kRead, as_json<draw_diff>,
     Effort::kCapture},
};

}  // namespace capture_diff
}  // namespace

std::span<const Route> capture_diff_routes() { return capture_diff::kDiffRoutes; }

}  // namespace framescope::api
