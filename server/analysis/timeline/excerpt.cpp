// Looks up an excerpt's names, and copies out the facts that need no more than that.
#include "analysis/timeline/excerpt.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace framescope::analysis {
namespace {

/// Of each of spans, events, samples and budget lines in one activity.
constexpr std::size_t kMostListed = 1U << 19;
constexpr std::size_t kMostLasting = 64;
constexpr Nanoseconds kLasting = std::chrono::seconds(1);

TimelineEvent::Value parameter_value(const ParameterRow& row) {
  switch (row.type) {
    case wire::ParameterType::Real:
      return row.real;
    case wire::ParameterType::Flag:
      return row.integer != 0;
    case wire::ParameterType::Text:
      return std::string(view(row.text));
    case wire::ParameterType::Bytes:
      return ByteCount{row.integer};
    default:
      return row.integer;
  }
}

/// An interruption has no thread of its own, and is shown on one that presents.
ThreadId presenting_thread(const Excerpt& excerpt) {
  for (const Facts* facts : excerpt.batches()) {
    if (!facts->presents.empty()) {
      return excerpt.thread(facts->presents.front().thread, facts->presents.front().context);
    }
  }
  return {};
}

std::vector<TimelineEvent> events_touching(const Excerpt& excerpt, Period reach, std::size_t most) {
  static const Text kTextKey = std::make_shared<const std::string>("text");
  const ThreadId presenter = presenting_thread(excerpt);
  std::vector<TimelineEvent> events;
  for (const Facts* facts : excerpt.batches()) {
    for (const Event& row : facts->events) {
      if (!touches({row.time, row.time}, reach) || events.size() == most) continue;
      events.push_back({{row.time, row.time},
                        row.interruption ? presenter : excerpt.thread({}, row.context),
                        wire::MarkKind::Program,
                        row.severity,
                        row.name,
                        {}});
      if (row.text) events.back().parameters.emplace_back(kTextKey, *row.text);
    }
    for (const MarkRow& row : facts->timeline.marks) {
      const Period period{row.time, row.time + row.duration};
      if (!touches(period, reach) || events.size() == most) continue;
      events.push_back({period, row.thread, row.kind, std::nullopt, excerpt.name(row.name), {}});
      for (const ParameterRow& parameter :
           std::span(facts->timeline.parameters)
               .subspan(row.parameters.first, row.parameters.count)) {
        events.back().parameters.emplace_back(excerpt.name(parameter.key),
                                              parameter_value(parameter));
      }
    }
  }
  return events;
}

bool add_thread_spans(const Excerpt& excerpt, Period reach, Activity& activity) {
  std::size_t count = 0;
  for (const Facts* facts : excerpt.batches()) {
    for (const SpanRow& row : facts->spans) {
      const Period period{row.begin, row.begin + row.duration};
      if (!touches(period, reach) || ++count > kMostListed) continue;
      activity.threads[excerpt.thread(row.thread, row.context)].spans.push_back(
          {period, excerpt.name(row.name), row.kind, row.depth});
    }
  }
  for (auto& item : activity.threads) {
    std::vector<ThreadSpan>& spans = item.second.spans;
    std::stable_sort(spans.begin(), spans.end(), [](const ThreadSpan& a, const ThreadSpan& b) {
      return std::tie(a.period.begin, b.period.end, a.depth) <
             std::tie(b.period.begin, a.period.end, b.depth);
    });
  }
  return count <= kMostListed;
}

bool add_stack_samples(const Excerpt& excerpt, Period reach, Activity& activity) {
  static const auto kUndefined = std::make_shared<const StackCode>();
  // Ids need not last from one segment to the next.
  std::map<std::pair<SegmentNumber, std::uint32_t>, std::shared_ptr<const StackCode>> codes;
  for (const Facts* facts : excerpt.batches()) {
    for (const auto& code : facts->timeline.codes)
      codes[{facts->segment, code.first}] = code.second;
  }
  std::size_t calls = 0;
  for (const Facts* facts : excerpt.batches()) {
    for (const SampleRow& row : facts->timeline.samples) {
      if (!touches({row.time, row.time}, reach)) continue;
      calls += row.stack.count + 1;
      if (calls > 8 * kMostListed) continue;
      StackSample sample{row.time, row.weight, {}};
      sample.stack.reserve(row.stack.count);
      for (std::uint32_t at = 0; at < row.stack.count; ++at) {
        const auto found =
            codes.find({facts->segment, facts->timeline.stacks[row.stack.first + at]});
        sample.stack.push_back(found == codes.end() ? kUndefined : found->second);
      }
      activity.threads[row.thread].samples.push_back(std::move(sample));
    }
  }
  for (auto& item : activity.threads) {
    std::ranges::stable_sort(item.second.samples, {}, &StackSample::time);
  }
  return calls <= 8 * kMostListed;
}

void add_display_facts(const Excerpt& excerpt, Period reach, Activity& activity) {
  std::map<std::pair<Nanoseconds, StreamId>, PresentationChange> changes;
  for (const Facts* facts : excerpt.batches()) {
    for (const PresentationChange& row : facts->timeline.presentations) {
      if (row.time <= reach.end) changes[{row.time, row.stream}] = row;
    }
    // Those beyond the reach help to place the ones within it.
    for (const VsyncRow& row : facts->timeline.vsyncs) {
      activity.vsyncs.push_back({row.stream, row.time});
    }
  }
  std::map<StreamId, Nanoseconds> in_force;
  for (const auto& item : changes) {
    if (item.second.time <= reach.begin) in_force[item.second.stream] = item.second.time;
  }
  for (const auto& item : changes) {
    const PresentationChange& row = item.second;
    if (row.time > reach.begin || in_force[row.stream] == row.time) {
      activity.presentations.push_back(row);
    }
  }
  std::ranges::stable_sort(activity.vsyncs, {}, &ReportedVsync::time);
}

void add_budget_readings(const Excerpt& excerpt, Period reach, Activity& activity) {
  const auto finite = [](double value) {
    return std::isfinite(value) ? std::optional(value) : std::nullopt;
  };
  for (const Facts* facts : excerpt.batches()) {
    for (const BudgetRow& row : facts->timeline.budgets) {
      if (!touches({row.time, row.time}, reach) || !std::isfinite(row.asked)) continue;
      if (activity.budgets.size() == kMostListed) break;
      activity.budgets.push_back({excerpt.name(row.name), row.time, row.unit, row.asked,
                                  finite(row.ceiling), finite(row.dropped)});
    }
  }
  std::ranges::stable_sort(activity.budgets, {}, &BudgetReading::time);
}

/// Sorts them, and joins those that touch.
void join_periods(std::vector<Period>& periods) {
  std::ranges::sort(periods, {}, &Period::begin);
  std::vector<Period> joined;
  for (const Period& period : periods) {
    if (joined.empty() || period.begin > joined.back().end) joined.push_back(period);
    joined.back().end = std::max(joined.back().end, period.end);
  }
  periods = std::move(joined);
}

void add_missing_periods(const Excerpt& excerpt, Period reach, Activity& activity) {
  const auto add = [&](std::vector<Period>& list, Period period) {
    if (period.begin < period.end && touches(period, reach)) list.push_back(period);
  };
  const Facts* before = nullptr;
  for (const Facts* facts : excerpt.batches()) {
    if (facts->sequence == 0) continue;
    const Nanoseconds since = before ? before->time : facts->time - kBatchLength;
    if (before && facts->sequence != before->sequence + 1) {
      add(activity.gaps, {since, std::max(facts->time - kBatchLength, since + Nanoseconds(1))});
    }
    if (facts->timeline.shed) add(activity.without_detail, {since, facts->time});
    before = facts;
  }
  for (const TimedFrame& frame : activity.frames) {
    if (frame.times_only) add(activity.without_detail, frame.whole);
  }
  join_periods(activity.gaps);
  join_periods(activity.without_detail);
}

template <class Row>
void keep_longest(std::vector<Row>& rows, Nanoseconds Row::*length) {
  std::ranges::stable_sort(rows, std::greater(), length);
  if (rows.size() > kMostLasting) rows.resize(kMostLasting);
}

}  // namespace

Excerpt::Excerpt(std::vector<const Facts*> batches) : batches_(std::move(batches)) {
  const auto used = [&](ContextId context, ThreadId by) {
    if (by != ThreadId{}) users_[context] = by;
  };
  for (const Facts* facts : batches_) {
    dictionary_.define(*facts);
    for (const auto& item : facts->properties) properties_[item.first] = item.second;
    for (const auto& item : facts->contexts) contexts_[item.first] = item.second;
    for (const auto& item : facts->timeline.queues) queues_[item.first] = item.second;
    for (const ThreadRow& row : facts->timeline.threads) threads_[row.id] = row;
    for (const SpanRow& row : facts->spans) used(row.context, row.thread);
    for (const SubmitRow& row : facts->timeline.submits) used(row.context, row.thread);
    for (const PresentRow& row : facts->presents) used(row.context, row.thread);
  }
}

std::string_view Excerpt::property(const std::string& key) const {
  const auto found = properties_.find(key);
  return found == properties_.end() ? std::string_view() : found->second;
}

Text Excerpt::queue(ContextId context) const {
  const auto found = queues_.find(context);
  return found == queues_.end() ? nullptr : found->second;
}

ThreadId Excerpt::thread(ThreadId given, ContextId context) const {
  if (given != ThreadId{} || context == ContextId{}) return given;
  const auto found = users_.find(context);
  if (found != users_.end()) return found->second;
  return ThreadId{static_cast<std::uint32_t>(context) | kContextAsThread};
}

ThreadRow Excerpt::describe(ThreadId thread) const {
  if (const auto found = threads_.find(thread); found != threads_.end()) return found->second;
  const auto number = static_cast<std::uint32_t>(thread);
  const auto context = contexts_.find(ContextId{number & ~kContextAsThread});
  const bool stands_in = (number & kContextAsThread) != 0 && context != contexts_.end();
  return {thread, stands_in ? context->second : nullptr, nullptr};
}

std::string thread_title(ThreadId id, const Text& name, const Text& entry) {
  if (name || entry) return name ? *name : *entry;
  const auto number = static_cast<std::uint32_t>(id);
  if (number == 0) return "Unknown thread";
  return ((number & kContextAsThread) != 0 ? "Context " : "Thread ") +
         std::to_string(number & ~kContextAsThread);
}

std::vector<TimelineEvent> events_of(const Excerpt& excerpt) {
  return events_touching(excerpt, {-kMaxTime, kMaxTime}, SIZE_MAX);
}

Activity activity_of(Excerpt& excerpt, Period period) {
  Activity activity;
  activity.period = period;
  activity.contexts = excerpt.contexts();
  const std::string_view cores = excerpt.property("cores");
  std::uint32_t core_count = 0;
  std::from_chars(cores.data(), cores.data() + cores.size(), core_count);
  if (core_count != 0) activity.core_count = core_count;

  const Period reach{period.begin - kActivityMargin, period.end + kActivityMargin};
  bool whole = add_packets_and_frames(excerpt, reach, activity);
  whole &= add_thread_spans(excerpt, reach, activity);
  whole &= add_scheduling(excerpt, reach, activity);
  whole &= add_stack_samples(excerpt, reach, activity);
  activity.events = events_touching(excerpt, reach, kMostListed);
  std::ranges::stable_sort(activity.events, {},
                           [](const TimelineEvent& event) { return event.period.begin; });
  if (!whole || activity.events.size() == kMostListed) activity.without_detail.push_back(period);
  add_display_facts(excerpt, reach, activity);
  add_budget_readings(excerpt, reach, activity);
  add_missing_periods(excerpt, reach, activity);

  for (const Packet& packet : activity.packets) {
    activity.threads.try_emplace(packet.thread);
    activity.contexts.try_emplace(packet.key.context);
  }
  for (const TimelineEvent& event : activity.events) activity.threads.try_emplace(event.thread);
  for (auto& item : activity.threads) {
    ThreadRow row = excerpt.describe(item.first);
    item.second.name = std::move(row.name);
    item.second.entry = std::move(row.entry);
  }
  return activity;
}

std::shared_ptr<const Facts> lasting_of(std::span<const Facts> segment) {
  Facts lasting;
  std::vector<ParameterRow>& parameters = lasting.timeline.parameters;
  for (const Facts& facts : segment) {
    for (const SpanRow& row : facts.spans) {
      if (row.duration >= kLasting) lasting.spans.push_back(row);
    }
    for (const PresentRow& row : facts.presents) {
      if (row.frame >= kLasting) lasting.presents.push_back(row);
    }
    for (MarkRow row : facts.timeline.marks) {
      if (row.duration < kLasting || lasting.timeline.marks.size() == kMostLasting) continue;
      const auto first = facts.timeline.parameters.begin() + row.parameters.first;
      row.parameters.first = static_cast<std::uint32_t>(parameters.size());
      parameters.insert(parameters.end(), first, first + row.parameters.count);
      lasting.timeline.marks.push_back(row);
    }
  }
  keep_longest(lasting.spans, &SpanRow::duration);
  keep_longest(lasting.presents, &PresentRow::frame);
  if (lasting.spans.empty() && lasting.presents.empty() && lasting.timeline.marks.empty()) {
    return nullptr;
  }

  std::map<NameId, Text> names;
  for (const SpanRow& row : lasting.spans) names.try_emplace(row.name);
  for (const MarkRow& row : lasting.timeline.marks) names.try_emplace(row.name);
  for (const ParameterRow& row : parameters) names.try_emplace(row.key);
  for (const Facts& facts : segment) {
    for (const auto& name : facts.names) {
      if (names.erase(name.first) != 0) lasting.names.push_back(name);
    }
  }
  lasting.spans.shrink_to_fit();
  lasting.presents.shrink_to_fit();
  return std::make_shared<const Facts>(std::move(lasting));
}

}  // namespace framescope::analysis
