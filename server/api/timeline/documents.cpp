// Writes a charted range and a packet's details.
#include "api/timeline/documents.h"

#include <cmath>

#include "analysis/timeline/event_query.h"
#include "analysis/timeline/excerpt.h"
#include "api/service.h"
#include "api/timeline/routes.h"

namespace framescope::api {
namespace {

using analysis::Basis;
using analysis::Box;
using analysis::BoxKind;
using analysis::BoxRow;
using analysis::Packet;

constexpr std::string_view kBoxKinds[] = {"merged",  "share",    "frame",   "missed", "packet",
                                          "present", "span",     "phase",   "fence",  "acquire",
                                          "finish",  "readback", "running", "ready",  "sleeping",
                                          "idle",    "other",    "event",   "line"};
static_assert(std::size(kBoxKinds) == static_cast<std::size_t>(BoxKind::kLine) + 1);

std::string_view box_word(BoxKind kind) { return kBoxKinds[static_cast<std::size_t>(kind)]; }

std::string_view basis_word(Basis basis) {
  return basis == Basis::kMeasured    ? "measured"
         : basis == Basis::kEstimated ? "estimated"
                                      : "unknown";
}

std::optional<std::string_view> text_or_null(const analysis::Text& text) {
  return text ? std::optional(analysis::view(text)) : std::nullopt;
}

std::optional<double> exact_or_null(analysis::Measured time) {
  return time ? std::optional(exact_ms(*time)) : std::nullopt;
}

/// At a character's edge.
std::string_view shortened_name(std::string_view name) {
  std::size_t size = std::min<std::size_t>(name.size(), 120);
  while (size != 0 && size < name.size() && (name[size] & 0xC0) == 0x80) --size;
  return name.substr(0, size);
}

std::string packet_id(const analysis::PacketKey& key, analysis::Nanoseconds submitted) {
  return joined_id({static_cast<std::uint32_t>(key.context), static_cast<std::uint32_t>(key.stream),
                    key.number, submitted.count()});
}

std::string_view packet_title(const analysis::Text& label, const analysis::PacketKey& key) {
  if (label) return *label;
  return key.stream == analysis::StreamId{} ? "Submit" : "Present";
}

std::string context_title(analysis::ContextId id, const analysis::Text& name) {
  return name ? *name : "Context " + id_text(id);
}

std::string queue_id(std::string_view name) {
  return name.empty() ? "gpu" : "gpu:" + std::string(name);
}
std::string_view queue_title(std::string_view name) { return name.empty() ? "GPU" : name; }

double fraction_of(analysis::Nanoseconds part, const Box& box) {
  if (box.period.length() <= analysis::Nanoseconds(0)) return 0;
  return std::round(1000 * exact_ms(part) / exact_ms(box.period.length())) / 1000;
}

void write_box(Json& json, const Box& box, BoxStyle style) {
  write_period(json, box.period, style.offset);
  json.field("kind", box_word(box.kind));
  if (box.is_packet()) {
    json.field("name", shortened_name(packet_title(box.name, box.key)));
    json.field("packet", packet_id(box.key, box.submitted));
    if (box.flagged) json.field("queued", true);
  } else if (box.name) {
    json.field("name", shortened_name(*box.name));
  }
  if (box.kind == BoxKind::kMerged) json.field("count", std::max(box.count, 1U));
  if (box.is_proportion()) json.field("fill", fraction_of(box.fill, box));
  if (box.is_proportion() && style.states) json.field("ready", fraction_of(box.ready, box));
  if (box.basis != Basis::kMeasured) json.field("basis", basis_word(box.basis));
  if (style.shared) json.field("process", box.process);
  if (style.shared && box.thread != analysis::ThreadId{}) json.field("thread", id_text(box.thread));
  if (style.states) json.field("core", box.core);
  if (box.kind == BoxKind::kFrame || box.kind == BoxKind::kMissed ||
      box.kind == BoxKind::kPresent) {
    json.field("frame", box.key.number);
  }
  if (box.kind == BoxKind::kFrame && box.flagged) json.field("captured", true);
  if (box.kind == BoxKind::kFrame && box.interrupted) json.field("interrupted", true);
  if (box.kind == BoxKind::kRunning || box.kind == BoxKind::kReady)
    json.field("preempted", box.flagged);
  if (box.kind != BoxKind::kEvent) return;
  json.field("event", analysis::word_for(box.event));
  if (box.severity) json.field("severity", analysis::word_for(*box.severity));
}

/// Without the empty ones at the top.
void write_levels(Json& json, std::span<const BoxRow> levels, BoxStyle style) {
  while (!levels.empty() && levels.back().empty()) levels = levels.first(levels.size() - 1);
  json.array(levels, [&](const BoxRow& row) { write_boxes(json, row, style); });
}

void write_boxes_or_null(Json& json, const std::optional<BoxRow>& row) {
  row ? write_boxes(json, *row) : json.value(std::nullopt);
}

void write_vsync(Json& json, const analysis::StreamRows& rows, analysis::Nanoseconds offset,
                 analysis::Nanoseconds pixel) {
  if (!rows.vsync) return json.value(std::nullopt);
  json.object([&] {
    json.field("basis", rows.vsync->basis == Basis::kMeasured ? "reported" : "estimated");
    json.field("reason", rows.vsync->reason).field("period_ms", exact_ms(rows.vsync->period));
    json.key("lines").array([&] {
      if (rows.vsync->period < 4 * pixel) return;
      for (const Box& line : rows.lines) json.value(exact_ms(line.period.begin + offset));
    });
    write_boxes(json.key("missed"), rows.missed, {offset});
  });
}

void write_thread_rows(Json& json, analysis::ThreadId id, const analysis::ThreadRows& rows,
                       analysis::Period own_range, analysis::Nanoseconds offset) {
  const auto number = static_cast<std::uint32_t>(id);
  const bool stands_in = number == 0 || (number & analysis::kContextAsThread) != 0;
  const analysis::Nanoseconds running = filled_in(rows.states, own_range);
  const analysis::Nanoseconds ready = filled_in(rows.states, own_range, &Box::ready);
  const auto if_known = [&](analysis::Nanoseconds time) {
    return exact_or_null(rows.states.empty() ? std::nullopt : analysis::Measured(time));
  };
  json.field("id", id_text(id)).field("name", thread_title(id, rows.name, rows.entry));
  json.field("entry", text_or_null(rows.entry));
  json.field("number", stands_in ? std::nullopt : std::optional(number));
  json.field("idle", running <= own_range.length() / 100 && rows.phases.empty() &&
                         rows.events.empty() && std::ranges::all_of(rows.spans, &BoxRow::empty));
  json.field("running_ms", if_known(running)).field("ready_ms", if_known(ready));
  write_boxes(json.key("phases"), rows.phases, {offset});
  write_levels(json.key("spans"), rows.spans, {offset});
  write_boxes(json.key("states"), rows.states, {offset, false, true});
  write_boxes(json.key("events"), rows.events, {offset});
}

void write_process(Json& json, Service& service, const live::ChartedProcess& process,
                   analysis::Period range, analysis::Nanoseconds pixel) {
  const storage::RecordingRow& row = process.source.recording;
  const analysis::Chart& chart = process.chart;
  const analysis::Nanoseconds offset = process.source.offset;
  const auto database = service.archive.reader();
  const auto properties = storage::properties_of(*database, row.key);
  const auto property = [&](const char* key) -> std::optional<std::string_view> {
    const auto found = properties.find(key);
    if (found == properties.end() || found->second.empty()) return std::nullopt;
    return found->second;
  };
  const auto periods = [&](const char* key, const std::vector<analysis::Period>& list) {
    json.key(key).objects(list, [&](analysis::Period each) { write_period(json, each, offset); });
  };
  // Where nothing was read, what the agent said of itself holds.
  const std::string_view said = property("scheduler").value_or("");
  const std::string_view scheduler =
      chart.scheduler == analysis::SchedulerSource::kSwitches   ? "switches"
      : chart.scheduler == analysis::SchedulerSource::kCounters ? "counters"
      : said == "switches" || said == "counters"                ? said
                                                                : "none";

  json.field("recording", row.labels.id).field("app", row.labels.app);
  json.field("process_id",
             row.labels.process_id == 0 ? std::nullopt : std::optional(row.labels.process_id));
  json.field("live", !row.ended() && service.feed.connected(row.labels.id));
  json.field("offset_ms", exact_ms(offset));
  json.field("clock", process.source.approximate ? "approximate" : "same");
  json.key("extent").object([&] {
    write_period(json, {{}, analysis::Nanoseconds(row.position.duration_ns)}, offset);
  });
  json.field("scheduler", scheduler).field("scheduler_reason", property("scheduler_reason"));
  json.field("sampling", property("sampling")).field("sampled", chart.sampled);

  std::map<analysis::StreamId, std::string> names;
  for (storage::StreamRow& stream : storage::streams_of(*database, row.key)) {
    names[analysis::StreamId{stream.id}] = std::move(stream.name);
  }
  json.key("streams").objects(chart.streams, [&](const auto& item) {
    const std::string& name = names[item.first];
    json.field("id", id_text(item.first));
    json.field("name", name.empty() ? "Stream " + id_text(item.first) : name);
    write_boxes(json.key("frames"), item.second.frames, {offset});
    write_vsync(json.key("vsync"), item.second, offset, pixel);
  });
  json.key("contexts").objects(chart.contexts, [&](const auto& item) {
    json.field("id", id_text(item.first))
        .field("name", context_title(item.first, item.second.name));
    json.field("gpu_queue", queue_id(item.second.queue));
    write_levels(json.key("levels"), item.second.levels, {offset});
  });
  json.key("threads").objects(process.threads, [&](analysis::ThreadId id) {
    write_thread_rows(json, id, chart.threads.at(id), {range.begin - offset, range.end - offset},
                      offset);
  });
  json.field("threads_left_out", process.threads_left_out);
  periods("gaps", chart.gaps);
  periods("without_detail", chart.without_detail);
  periods("unread", process.unread);
}

std::vector<std::string> timeline_notes(const live::ChartedRange& charted) {
  std::vector<std::string> notes;
  for (const live::ChartedProcess& process : charted.processes) {
    const std::string& app = process.source.recording.labels.app;
    if (process.source.recording.curation.lost(storage::Detail::kFrames)) {
      notes.push_back("The frames of " + app +
                      " have expired, with its packets, threads and events.");
    } else if (process.too_long) {
      notes.push_back("This range has too much of " + app +
                      " to show whole. Zoom in for its queues and threads.");
    }
    if (process.others_left_out != 0) {
      notes.push_back(std::to_string(process.others_left_out) + " contexts and streams of " + app +
                      " are left out.");
    }
    if (process.source.approximate) {
      notes.push_back(app +
                      " is placed by the wall clock, and can be off by milliseconds or more.");
    }
  }
  return notes;
}

const char* reason_for_basis(const Packet& packet) {
  if (packet.basis == Basis::kUnknown) {
    return packet.seen ? "It has no GPU reading, so all that is known is when the CPU saw that it "
                         "had finished."
                       : "It has no GPU reading: timing is off or unavailable, or the reading has "
                         "not come.";
  }
  if (!packet.busy) return "It has no work of its own, so it comes when the work before it ends.";
  if (packet.basis == Basis::kMeasured)
    return "From the GPU's timestamps, calibrated to the CPU's clock.";
  return "Estimated. The GPU timed its length; it is placed as early as its queue and its waits "
         "allow, "
         "and before it was seen to have finished.";
}

class PacketWriter {
 public:
  PacketWriter(Json& json, const analysis::Activity& activity) : json_(json), activity_(activity) {}

  void write(const Packet& packet) {
    const bool placed = packet.basis != Basis::kUnknown;
    const bool presented = packet.frame != 0;
    const auto since_call = [&](analysis::Nanoseconds time) {
      return exact_or_null(placed ? analysis::Measured(std::max(time - packet.call.begin, {}))
                                  : std::nullopt);
    };
    json_.field("id", packet_id(packet.key, packet.call.begin));
    json_.field("kind", packet.key.stream == analysis::StreamId{} ? "packet" : "present");
    json_.field("name", packet_title(packet.label, packet.key));
    json_.field("context", id_text(packet.key.context)).field("context_name", context_of(packet));
    json_.field("gpu_queue", queue_id(analysis::view(packet.queue)));
    json_.field("gpu_queue_name", queue_title(analysis::view(packet.queue)));
    write_thread(packet.thread);
    json_.field("stream", presented ? std::optional(id_text(packet.stream)) : std::nullopt);
    json_.field("frame", presented ? std::optional(packet.frame) : std::nullopt);
    period_or_null("call", packet.call);
    period_or_null("ran", placed ? std::optional(packet.ran) : std::nullopt);
    json_.field("basis", basis_word(packet.basis)).field("basis_reason", reason_for_basis(packet));
    json_.field("seen_at", exact_or_null(packet.seen))
        .field("shown_at", exact_or_null(shown(packet)));
    json_.field("queued_ms", since_call(packet.ran.begin));
    json_.field("latency_ms", since_call(packet.ran.end))
        .field("gpu_ms", exact_or_null(packet.busy));
    json_.field("ahead", std::ranges::count_if(activity_.packets, [&](const Packet& other) {
                  return &other < &packet && other.key.context == packet.key.context &&
                         analysis::time_in_queue(other).end > packet.call.begin;
                }));
    json_.key("passes").objects(
        std::span(packet.passes).first(std::min(packet.passes.size(), kMostListed)),
        [&](const analysis::PacketPass& pass) {
          json_.field("name", text_or_null(pass.name)).field("gpu_ms", exact_or_null(pass.gpu));
          period_or_null("ran", pass.ran);
        });
    write_links(packet);
    write_blocked(packet);
  }

 private:
  static constexpr std::size_t kMostListed = 1000;

  void period_or_null(const char* key, std::optional<analysis::Period> period) {
    if (!period) return json_.key(key).value(std::nullopt);
    json_.key(key).object([&] { write_period(json_, *period); });
  }

  void write_thread(analysis::ThreadId id) {
    const analysis::ThreadActivity& thread = activity_.threads.at(id);
    json_.field("thread", id_text(id))
        .field("thread_name", thread_title(id, thread.name, thread.entry));
  }

  [[nodiscard]] std::string context_of(const Packet& packet) const {
    return context_title(packet.key.context, activity_.contexts.at(packet.key.context));
  }

  [[nodiscard]] analysis::Measured shown(const Packet& packet) const {
    for (const analysis::TimedFrame& frame : activity_.frames) {
      if (frame.stream == packet.stream && frame.number == packet.frame) return frame.shown;
    }
    return std::nullopt;
  }

  void write_link(const Packet* other, const analysis::Text& through) {
    json_.object([&] {
      json_.field("through", text_or_null(through));
      if (!other) {
        for (const char* key : {"packet", "name", "context", "submitted_at", "finished_at"}) {
          json_.field(key, std::nullopt);
        }
        return;
      }
      json_.field("packet", packet_id(other->key, other->call.begin));
      json_.field("name", packet_title(other->label, other->key))
          .field("context", context_of(*other));
      json_.field("submitted_at", exact_ms(other->call.begin));
      json_.field("finished_at", other->basis == Basis::kUnknown
                                     ? std::nullopt
                                     : std::optional(exact_ms(other->ran.end)));
    });
  }

  void write_links(const Packet& packet) {
    json_.key("waits").array(packet.waits, [&](const auto& wait) {
      const auto other = std::ranges::find(activity_.packets, wait.first, &Packet::key);
      write_link(other == activity_.packets.end() ? nullptr : &*other, wait.second);
    });
    std::size_t count = 0;
    json_.key("waited_by").array(activity_.packets, [&](const Packet& other) {
      for (const auto& wait : other.waits) {
        if (wait.first == packet.key && ++count <= kMostListed) write_link(&other, wait.second);
      }
    });
  }

  void write_blocked(const Packet& packet) {
    const analysis::Measured end = packet.basis == Basis::kUnknown ? packet.seen : packet.ran.end;
    std::size_t count = 0;
    json_.key("blocked").array(activity_.threads, [&](const auto& item) {
      for (const analysis::ThreadSpan& span : item.second.spans) {
        if (!end || span.kind < wire::SpanKind::Fence ||
            !analysis::touches(span.period, {*end, *end}) || ++count > kMostListed) {
          continue;
        }
        json_.object([&] {
          write_period(json_, span.period);
          json_.field("kind", box_word(analysis::kind_of(span.kind)))
              .field("name", text_or_null(span.name));
          write_thread(item.first);
        });
      }
    });
  }

  Json& json_;
  const analysis::Activity& activity_;
};

}  // namespace

void write_period(Json& json, analysis::Period period, analysis::Nanoseconds offset) {
  json.field("begin", exact_ms(period.begin + offset)).field("end", exact_ms(period.end + offset));
}

void write_boxes(Json& json, const BoxRow& row, BoxStyle style) {
  json.objects(row, [&](const Box& box) { write_box(json, box, style); });
}

void write_timeline(Json& json, Service& service, const live::ChartedRange& charted,
                    analysis::Period range, std::size_t width) {
  constexpr BoxStyle kShared{{}, true};
  const analysis::Nanoseconds pixel =
      std::max(range.length() / static_cast<std::int64_t>(width), charted.grain);
  json.object([&] {
    json.field("from", exact_ms(range.begin)).field("to", exact_ms(range.end));
    json.field("resolution_ms", exact_ms(charted.grain)).field("complete", charted.complete);
    json.field("notes", timeline_notes(charted));
    json.key("processes").objects(charted.processes, [&](const live::ChartedProcess& process) {
      write_process(json, service, process, range, pixel);
    });
    json.key("gpu_queues").objects(charted.device.gpu_queues, [&](const auto& item) {
      json.field("id", queue_id(item.first)).field("name", queue_title(item.first));
      write_levels(json.key("levels"), item.second, kShared);
    });
    json.key("cores").objects(charted.device.cores, [&](const auto& item) {
      json.field("core", item.first);
      write_boxes(json.key("running"), item.second.running, kShared);
      write_boxes_or_null(json.key("idle"), item.second.idle);
      write_boxes_or_null(json.key("other"), item.second.other);
    });
    write_boxes_or_null(json.key("other"), charted.device.other);
  });
}

void write_packet(Json& json, const analysis::Activity& activity, const Packet& packet) {
  json.object([&] { PacketWriter(json, activity).write(packet); });
}

std::size_t width_of(const Request& request) {
  constexpr std::int64_t kUsual = 1000;
  constexpr std::int64_t kMost = 8192;
  return static_cast<std::size_t>(request.integer("width", 1, kMost).value_or(kUsual));
}

std::string joined_id(std::initializer_list<std::int64_t> parts) {
  std::string id;
  for (const std::int64_t part : parts) id.append(id.empty() ? "" : "_") += std::to_string(part);
  return id;
}

std::vector<std::int64_t> parts_of_id(std::string_view id, std::size_t count) {
  std::vector<std::int64_t> parts;
  while (parts.size() < count) {
    const std::size_t size = parts.size() + 1 == count ? id.size() : id.find('_');
    const auto part = parse_integer(id.substr(0, size));
    if (!part || size == std::string_view::npos) return {};
    parts.push_back(*part);
    id.remove_prefix(std::min(size + 1, id.size()));
  }
  return parts;
}

}  // namespace framescope::api
