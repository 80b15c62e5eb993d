// Each sentence claims no more than the pictures show.
#include "analysis/capture_diff_words.h"

namespace framescope::analysis::diff {
namespace {

std::string in_quotes(std::string_view name) { return "“" + std::string(name) + "”"; }

/// A clause to follow the draw's name, or nothing.
std::string change_in_words(const DrawPair& draw) {
  if (!draw.paired()) return draw.head ? ", which was added" : ", which was removed";
  if (draw.move != Move::kNone) return ", which was moved";
  std::vector<std::string_view> names;
  for (std::size_t facet = 0; facet < kFacetCount; ++facet) {
    if (draw.facets[facet] == Likeness::kDiffers) names.push_back(kFacetNames[facet]);
  }
  std::string clause;
  for (std::size_t at = 0; at < names.size(); ++at) {
    clause += at == 0 ? ", which differs in its " : at + 1 == names.size() ? " and " : ", ";
    clause += names[at];
  }
  return clause;
}

}  // namespace

std::string first_in_words(const PassPair& pass, const Side& base, const Side& head) {
  const FirstDifference& first = *pass.first;
  const OutputPair& output = pass.outputs[first.output];
  std::string text = "The pictures first differ in ";
  if (!pass.paired()) text += pass.head ? "the added pass " : "the removed pass ";
  text += in_quotes(name_of(pass, base, head));
  if (!first.draws) return text + ".";

  const auto name_at = [&](std::uint32_t at) {
    return in_quotes(name_of(pass.draws[at], base, head));
  };
  const DrawPair& draw = pass.draws[first.draws->likeliest];
  const std::string change = pass.paired() ? change_in_words(draw) : "";
  const bool exact = first.draws->from == first.draws->to;
  if (exact) {
    text += " at " + name_at(first.draws->likeliest) + change + ".";
  } else {
    text += " between " + name_at(first.draws->from) + " and " + name_at(first.draws->to) +
            ": not every draw there has full pictures on both sides.";
    if (draw.own) text += " The likeliest is " + name_at(first.draws->likeliest) + change + ".";
  }
  if (exact && first.draws->seen != first.draws->likeliest) {
    text += " It is the only changed draw before " + name_at(first.draws->seen) +
            ", whose pictures show the difference.";
  }
  if (output.reshaped()) {
    text += " Its target was " + output.base->format + " and is " + output.head->format + ".";
  } else if (first.origin == Origin::kInherited) {
    text += " That is inherited: what it reads or draws over differed already.";
  } else if (first.origin == Origin::kUnknown) {
    text += " Some or all of that may be inherited from what it reads or draws over.";
  } else if (!draw.own) {
    text += " Nothing that was captured explains it.";
  }
  return first.lasts ? text : text + " They agree again by the end of the pass.";
}

std::vector<Warning> warnings_for(const std::vector<PassPair>& passes, const Side& base,
                                  const Side& head) {
  const capture::Capture& a = base.capture.header();
  const capture::Capture& b = head.capture.header();
  std::vector<Warning> warnings;
  const auto check = [&](std::string_view kind, auto field, const char* what, const char* effect) {
    const std::string_view was = capture::text((a.*field)());
    const std::string_view is = capture::text((b.*field)());
    if (was == is) return false;
    const auto named = [](std::string_view name) {
      return name.empty() ? "none" : in_quotes(name);
    };
    warnings.push_back({kind, std::string("The captures are of different ") + what + ", " +
                                  named(was) + " and " + named(is) + effect});
    return true;
  };
  constexpr const char* kRounding =
      ", so pictures may differ slightly with no change in the build.";
  check("app", &capture::Capture::app, "apps", ".");
  check("scenario", &capture::Capture::scenario, "scenarios", ".");
  if (a.frame_number() != b.frame_number()) {
    warnings.push_back({"frame", "The captures are of different frames, " +
                                     std::to_string(a.frame_number()) + " and " +
                                     std::to_string(b.frame_number()) +
                                     ", so whatever is animated differs too."});
  }
  if (!check("device", &capture::Capture::device, "devices", kRounding)) {
    check("device", &capture::Capture::gpu, "GPUs", kRounding);
  }
  check("driver", &capture::Capture::driver, "drivers", kRounding);
  check("api", &capture::Capture::api, "graphics APIs", ".");

  std::size_t draws = 0;
  std::size_t unknown = 0;
  for (const PassPair& pass : passes) {
    for (const DrawPair& draw : pass.draws) {
      if (draw.move == Move::kFrom) continue;
      ++draws;
      if (draw.picture == Likeness::kUnknown) ++unknown;
    }
  }
  if (unknown != 0) {
    warnings.push_back({"unknown", "The pictures of " + std::to_string(unknown) + " of the " +
                                       std::to_string(draws) +
                                       " draws could not be compared: a side did not keep them, or "
                                       "kept them at another size."});
  }
  return warnings;
}

}  // namespace framescope::analysis::diff
