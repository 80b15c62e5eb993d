// One frame, as the scope draws it.
#include <unordered_map>

#include "api/documents.h"

namespace framescope::api {
namespace {

using analysis::DrawBatch;
using analysis::Frame;
using analysis::LaneId;
using analysis::LaneTable;
using analysis::Nanoseconds;
using analysis::Pass;
using analysis::TargetId;
using analysis::view;

/// An enum value from a newer agent is shown as `fallback`.
template <std::size_t kCount>
std::string_view pick(const char* const (&names)[kCount], auto value, std::size_t fallback) {
  const auto index = static_cast<std::size_t>(value);
  return names[index < kCount ? index : fallback];
}

std::string id_of(auto id) { return std::to_string(static_cast<std::uint32_t>(id)); }

std::string slot_name(std::uint8_t slot) {
  if (slot < analysis::kFirstDepthSlot) return "color" + std::to_string(slot);
  return std::string(
      pick({"depth", "stencil", "depth-stencil", "storage"}, slot - analysis::kFirstDepthSlot, 3));
}

void write_timed(Json& json, const analysis::Timed& timed) {
  json.object([&] {
    json.field("now", timed.now)
        .field("typical", timed.typical)
        .field("smoothed", timed.smoothed)
        .field("longest", timed.longest);
  });
}

void write_lane(Json& json, const analysis::Lane& lane, const Frame& frame) {
  static const analysis::Target kNoTarget;
  const analysis::Target& target = lane.target ? *lane.target : kNoTarget;
  json.field("id", id_of(lane.id))
      .field("name", lane.target ? name_of(target, *frame.lanes) : "no target")
      .field("kind", lane.target
                         ? pick({"texture", "renderbuffer", "screen", "buffer"}, target.kind, 0)
                         : "none")
      .field("format", if_any(target.format))
      .field("width", if_any(target.width))
      .field("height", if_any(target.height))
      .field("layers", target.layers)
      .field("levels", target.levels)
      .field("samples", target.samples)
      .field("bytes", if_any(target.bytes))
      .field("idle_ms", frame.end - lane.idle_since.value_or(frame.end));
}

/// Writes passes' draws, and gathers the names and sets of reads that their columns point into.
class DrawWriter {
 public:
  DrawWriter(const live::DrawBatches& batches, const LaneTable& lanes)
      : batches_(batches), lanes_(lanes) {}

  void write(Json& json, const Pass& pass) {
    std::vector<Run> runs;
    bool whole = add_run(runs, pass.draws);
    for (const analysis::DrawRows& more : pass.more_draws) whole = whole && add_run(runs, more);
    const analysis::PassCounts& counts = pass.counts;
    if (!whole || (runs.empty() && counts.draws + counts.clears + counts.dispatches != 0)) {
      json.value(std::nullopt);
      return;
    }
    for (const analysis::TargetRef& read : pass.shape->reads) targets_[read->id] = read.get();

    const auto column = [&](const char* name, const auto& value_of) {
      json.key(name).array(runs, [&](const Run& run) {
        for (std::size_t row = run.first; row < run.end; ++row) {
          json.value(value_of(*run.batch, row));
        }
      });
    };
    constexpr auto kUnknown = static_cast<std::uint8_t>(wire::DrawFlags::SizeUnknown);
    json.object([&] {
      column("kind", [](const DrawBatch& draws, std::size_t row) {
        return draws.kind[row] <= static_cast<int>(wire::DrawKind::MAX) ? draws.kind[row] : 0;
      });
      column("mode", [](const DrawBatch& draws, std::size_t row) {
        return std::min<int>(draws.mode[row], static_cast<int>(wire::Mode::Other));
      });
      column("flags",
             [](const DrawBatch& draws, std::size_t row) { return draws.flags[row] % kUnknown; });
      column("label", [&](const DrawBatch& draws, std::size_t row) {
        return name(draws, draws.label[row]);
      });
      column("program", [&](const DrawBatch& draws, std::size_t row) {
        return name(draws, draws.program[row]);
      });
      column("vertices", [](const DrawBatch& draws, std::size_t row) {
        return (draws.flags[row] & kUnknown) != 0 ? std::nullopt
                                                  : std::optional(draws.vertices[row]);
      });
      column("instances",
             [](const DrawBatch& draws, std::size_t row) { return draws.instances[row]; });
      json.key("reads").array(runs, [&](const Run& run) { write_reads(json, run); });
    });
  }

  void write_tables(Json& json) const {
    json.field("names", names_).field("read_sets", read_sets_);
  }

 private:
  struct Run {
    const DrawBatch* batch;
    std::size_t first;
    std::size_t end;
  };

  bool add_run(std::vector<Run>& runs, const analysis::DrawRows& rows) const {
    if (rows.count == 0) return true;
    const auto found = batches_.find(rows.sequence);
    const std::size_t end = std::size_t{rows.first} + rows.count;
    if (found == batches_.end() || end > found->second->rows()) return false;
    runs.push_back({found->second.get(), rows.first, end});
    return true;
  }

  std::size_t index_of(std::string_view text) {
    const auto placed = name_indexes_.try_emplace(std::string(text), names_.size());
    if (placed.second) names_.emplace_back(text);
    return placed.first->second;
  }

  std::size_t name(const DrawBatch& draws, analysis::NameId id) {
    const auto placed = name_ids_.try_emplace(id);
    if (placed.second) placed.first->second = index_of(draws.text(id));
    return placed.first->second;
  }

  void write_reads(Json& json, const Run& run) {
    std::size_t at = run.batch->first_read(run.first);
    std::vector<TargetId> reads;
    for (std::size_t row = run.first; row < run.end; ++row) {
      reads.clear();
      while (reads.size() < run.batch->read_count[row]) reads.push_back(run.batch->reads[at++]);
      const auto placed = set_indexes_.try_emplace(reads, read_sets_.size());
      if (placed.second) {
        std::vector<std::size_t>& set = read_sets_.emplace_back();
        for (const TargetId read : reads) {
          const auto found = targets_.find(read);
          set.push_back(
              index_of(found == targets_.end() ? "unknown" : name_of(*found->second, lanes_)));
        }
      }
      json.value(placed.first->second);
    }
  }

  const live::DrawBatches& batches_;
  const LaneTable& lanes_;
  std::unordered_map<TargetId, const analysis::Target*> targets_;
  std::vector<std::string> names_ = {""};
  std::unordered_map<std::string, std::size_t> name_indexes_ = {{"", 0}};
  std::unordered_map<analysis::NameId, std::size_t> name_ids_;
  std::vector<std::vector<std::size_t>> read_sets_ = {{}};
  std::map<std::vector<TargetId>, std::size_t> set_indexes_ = {{{}, 0}};
};

void write_targets(Json& json, const analysis::PassShape& shape, const LaneTable& lanes) {
  const auto write_one = [&](LaneId lane, const analysis::Write& write) {
    json.object([&] {
      json.field("lane", id_of(lane))
          .field("slot", slot_name(write.slot))
          .field("level", write.level)
          .field("layer", write.layer);
    });
  };
  json.array([&] {
    for (const analysis::Write& write : shape.writes) {
      const auto found = lanes.by_target.find(write.target->id);
      write_one(found == lanes.by_target.end() ? LaneTable::kNone : found->second, write);
    }
    if (shape.writes.empty()) write_one(LaneTable::kNone, {nullptr, 0, 0, analysis::kStorageSlot});
  });
}

void write_pass(Json& json, const Pass& pass, const analysis::PassTimes& times,
                const LaneTable& lanes) {
  const analysis::PassShape& shape = *pass.shape;
  json.field("id", id_of(pass.id))
      .field("name", name_of(shape, lanes))
      .field("kind", name_of(shape.kind));
  json.key("groups").array(shape.groups, [&](const auto& group) { json.value(view(group)); });
  write_targets(json.key("targets"), shape, lanes);
  json.field("width", shape.width()).field("height", shape.height());
  json.field("reads", read_names(shape, lanes));
  json.field("reads_unknown", pass.reads_unknown)
      .field("shared", pass.shared)
      .field("draw_count", pass.counts.draws)
      .field("unknown_draws", pass.counts.unknown_draws)
      .field("clears", pass.counts.clears)
      .field("dispatches", pass.counts.dispatches)
      .field("vertices", known_vertices(pass.counts));
  write_timed(json.key("gpu_ms"), times.gpu);
  write_timed(json.key("cpu_ms"), times.cpu);
  json.field("gpu_offset_ms", pass.gpu_offset);
  json.key("cpu_offset_ms").object([&] {
    json.field("now", times.cpu_offset).field("smoothed", times.smoothed_cpu_offset);
  });
  json.field("stale", pass.stale)
      .field("untimed", if_any(pass.below_noise ? "below-noise"
                                                : pick({"", "disjoint", "impossible", "held",
                                                        "no-query", "failed"},
                                                       pass.untimed, 0)));
}

void write_heading(Json& json, const Frame& frame, const analysis::FrameTimes& times) {
  json.field("begin_at_ms", frame.begin());
  write_timed(json.key("frame_ms"), times.time);
  write_timed(json.key("cpu_ms"), times.cpu);
  write_timed(json.key("gpu_ms"), times.gpu);
  json.field("present_ms", frame.present);
  json.key("totals").object([&] {
    const analysis::Totals totals = totals_of(frame);
    json.field("passes", totals.passes)
        .field("draws", totals.draws)
        .field("unknown_draws", totals.unknown_draws)
        .field("vertices", totals.vertices)
        .field("primitives", totals.primitives)
        .field("clears", totals.clears);
  });
  json.field("missing", missing_from(frame));
  json.key("timer").object([&] {
    json.field("method", name_of(frame.timer.method))
        .field("reason", if_any(view(frame.timer.reason)))
        .field("passes_left", frame.timer.passes_left)
        .field("discarded", times.discarded)
        .field("held", frame.timer.held);
  });
}

}  // namespace

std::string_view name_of(wire::TimerMethod method) {
  return pick({"unavailable", "timestamps", "elapsed", "differenced"}, method, 0);
}

std::string_view name_of(wire::PassKind kind) {
  return pick({"render", "blit", "resolve", "copy", "compute", "mipmaps"}, kind, 0);
}

void write_traffic(Json& json, const std::vector<analysis::AttachmentTraffic>& traffic) {
  if (traffic.empty()) return;
  json.key("attachments").objects(traffic, [&](const analysis::AttachmentTraffic& each) {
    json.field("target", each.target)
        .field("slot", slot_name(each.slot))
        .field("level", each.level)
        .field("layer", each.layer)
        .field("resolved", each.resolved)
        .field("load", if_any(pick({"", "load", "clear", "discard"}, each.load, 0)))
        .field("store", if_any(pick({"", "store", "discard", "none"}, each.store, 0)))
        .field("load_bytes", each.load_bytes)
        .field("store_bytes", each.store_bytes);
    json.key("marks").objects(each.marks, [&](const analysis::TrafficMark& mark) {
      json.field("kind",
                 pick({"unread-store", "overwritten-load", "load-under-quad"}, mark.kind, 0))
          .field("text", mark.text);
    });
  });
}

void write_frame(Json& json, const live::FrameWindow& window, const live::DrawBatches& draws,
                 Nanoseconds smoothing) {
  const Frame& frame = window.frame();
  const analysis::FrameTimes times = analysis::times_of(window.frames, smoothing);
  json.object([&] {
    json.field("number", frame.number)
        .field("previous", if_any(frame.previous))
        .field("next", window.next)
        .field("captured", frame.captured)
        .field("interrupted", frame.interrupted);
    write_heading(json, frame, times);
    json.key("lanes").objects(frame.lanes->lanes,
                              [&](const auto& lane) { write_lane(json, lane, frame); });
    DrawWriter draw_writer(draws, *frame.lanes);
    auto pass_times = times.passes.begin();
    json.key("passes").objects(frame.passes, [&](const Pass& pass) {
      write_pass(json, pass, *pass_times++, *frame.lanes);
      write_traffic(json, traffic_of(pass, frame));
      draw_writer.write(json.key("draws"), pass);
    });
    draw_writer.write_tables(json);
    json.key("edges").objects(edges_of(frame), [&](const analysis::Edge& edge) {
      json.field("lane", id_of(edge.lane))
          .field("from", edge.from)
          .field("to", edge.to)
          .field("earlier_frame", edge.earlier_frame);
    });
    json.key("spans").objects(frame.spans, [&](const analysis::Span& span) {
      json.field("name", view(span.name))
          .field("context", view(span.context))
          .field("depth", span.depth)
          .field("offset_ms", span.begin - frame.cpu_begin())
          .field("duration_ms", span.duration);
    });
    json.key("events").objects(frame.events, [&](const analysis::Event& event) {
      write_event(json, {static_cast<std::int64_t>(event.severity), event.time.count(),
                         std::string(view(event.name)), std::string(view(event.text))});
    });
  });
}

void write_skipped(Json& json, const analysis::Skipped& skipped) {
  const auto write_longest = [&](const char* key, const auto& longest) {
    json.key(key);
    if (!longest) return json.value(std::nullopt);
    json.object([&] { json.field("frame", longest->frame).field("ms", longest->time); });
  };
  json.object([&] {
    json.field("frames", skipped.frames);
    write_longest("longest_gpu", skipped.gpu);
    write_longest("longest_cpu", skipped.cpu);
  });
}

}  // namespace framescope::api
