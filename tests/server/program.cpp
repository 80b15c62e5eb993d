// Follows the wire schema's rules as an agent does: each segment defines everything again.
#include "program.h"

#include "analysis/assembler.h"
#include "analysis/tracker.h"

namespace framescope::testing {
namespace {

using wire::Reading;
using wire::Tally;
using wire::TimerMethod;

analysis::Text text(const std::string& content) {
  return std::make_shared<const std::string>(content);
}

}  // namespace

analysis::NameId Program::name(const std::string& content) {
  if (content.empty()) return {};
  const auto placed = names_.try_emplace(content, static_cast<analysis::NameId>(names_.size() + 1));
  if (placed.second) facts.names.emplace_back(placed.first->second, text(content));
  return placed.first->second;
}

TargetId Program::target(const std::string& label, std::uint32_t size, TargetId replaces) {
  const TargetId id{++last_target_};
  targets_[id] = {id,      wire::TargetKind::Texture, label, "RGBA8", size, size, 1, 1, 1, 0, {},
                  replaces};
  facts.targets.push_back(targets_[id]);
  return id;
}

TargetId Program::screen(StreamId stream) {
  const TargetId id = target("");
  targets_[id].kind = wire::TargetKind::Screen;
  targets_[id].stream = stream;
  facts.targets.back() = targets_[id];
  return id;
}

void Program::remove(TargetId target) {
  targets_.erase(target);
  facts.deletions.push_back({target, kMain, contexts_[kMain].next_pass});
}

PassNumber Program::shed_pass() { return contexts_[kMain].next_pass++; }

PassNumber Program::pass(const Work& work) {
  analysis::PassForm form{work.kind, name(work.label), name(work.key), {}, work.reads, {}};
  if (work.depth != TargetId{}) {
    form.attachments.emplace_back(static_cast<std::uint32_t>(work.depth), 0, 0, 16);
  }
  std::uint8_t slot = 0;
  for (const TargetId written : work.writes) {
    form.attachments.emplace_back(static_cast<std::uint32_t>(written), work.layer, work.level,
                                  slot++);
  }
  for (const std::string& group : work.groups) form.groups.push_back(name(group));

  analysis::PassRow& row = facts.passes.emplace_back();
  row.context = work.context;
  row.number = contexts_[work.context].next_pass++;
  row.form = std::make_shared<const analysis::PassForm>(form);
  row.resumed = work.resumed;
  row.begin = now;
  row.cpu = work.cpu;
  row.counts = {work.draws, work.unknown_draws, 0, 0, 3 * (work.draws - work.unknown_draws)};
  row.draws.sequence = static_cast<analysis::Sequence>(batches.size()) + 1;
  now += work.cpu;
  tally(Tally::Passes, work.resumed || work.kind == wire::PassKind::Mipmaps ? 0 : 1, work.context);
  tally(Tally::Draws, work.draws, work.context);
  tally(Tally::UnknownDraws, work.unknown_draws, work.context);
  tally(Tally::Vertices, row.counts.vertices, work.context);
  return row.number;
}

void Program::tally(Tally tally, std::uint64_t amount, ContextId context) {
  analysis::Tallies& tallies = contexts_[context].tallies;
  tallies.known |= analysis::Tallies::bit(tally);
  tallies.values[static_cast<std::size_t>(tally)] += amount;
}

void Program::submit(ContextId context) {
  analysis::Tallies& tallies = contexts_[context].tallies;
  facts.loose_tallies.push_back({context, now, std::make_shared<const analysis::Tallies>(tallies)});
  tallies.values = {};
}

analysis::PresentRow& Program::present(Nanoseconds rest, StreamId stream) {
  now += rest;
  if (!streams_.contains(stream)) facts.streams.push_back({stream, "window", "gles", "none", 0});
  Stream& state = streams_[stream];
  Context& context = contexts_[kMain];
  const Nanoseconds time = now - std::exchange(state.end, now);
  facts.presents.push_back({stream, kMain, ++state.frames, now, time, rest, time - rest,
                            std::exchange(context.first_pass, context.next_pass), context.next_pass,
                            false, std::make_shared<const analysis::Tallies>(context.tallies)});
  context.tallies.values = {};
  return facts.presents.back();
}

void Program::elapsed(PassNumber pass, Nanoseconds time, ContextId context) {
  facts.timings.push_back({context, pass, TimerMethod::Elapsed, Reading::Good, 0, time});
}

void Program::timestamps(PassNumber pass, Nanoseconds begin, Nanoseconds end) {
  facts.timings.push_back(
      {kMain, pass, TimerMethod::Timestamps, Reading::Good, begin.count(), end - begin});
}

void Program::run(PassNumber last, Nanoseconds time) {
  facts.timings.push_back({kMain, last, TimerMethod::Differenced, Reading::Good, 0, time});
}

void Program::untimed(PassNumber pass, Reading why) {
  facts.timings.push_back({kMain, pass, TimerMethod::Elapsed, why, 0, 0ns});
}

void Program::status(TimerMethod method, std::uint32_t sweep, std::uint32_t passes_left) {
  // Just after any present at `now`, which it is not about.
  status_ = {kMain, now + 1ns, method, text("Because."), sweep, passes_left};
  facts.timer_statuses.push_back(*status_);
}

void Program::counter(const std::string& counter, double value) {
  facts.counters.push_back({name(counter), now, value});
}

void Program::span(const std::string& span, Nanoseconds duration) {
  facts.spans.push_back({kMain, name(span), now - duration, duration, 0});
}

void Program::event(const std::string& event, wire::Severity severity) {
  facts.events.push_back({now, severity, text(event), nullptr});
}

void Program::cut() {
  facts.sequence = static_cast<analysis::Sequence>(batches.size()) + 1;
  facts.segment = segment_;
  facts.time = now;
  batches.push_back(std::exchange(facts, {}));
}

void Program::cut_segment() {
  cut();
  ++segment_;
  for (const auto& item : names_) facts.names.emplace_back(item.second, text(item.first));
  for (const auto& item : targets_) facts.targets.push_back(item.second);
  for (const auto& item : streams_)
    facts.streams.push_back({item.first, "window", "gles", "none", 0});
  if (status_) facts.timer_statuses.push_back(*status_);
}

std::vector<Facts> Program::finish() {
  for (const auto& item : streams_) {
    facts.streams.push_back({item.first, "window", "gles", "none", item.second.frames});
  }
  cut();
  return batches;
}

std::vector<Facts> busy_recording(int frames, int frames_in_batch, int batches_in_segment) {
  Program program;
  program.status(TimerMethod::Elapsed);
  const TargetId screen = program.screen();
  const TargetId shadow = program.target("shadow");
  TargetId scene = program.target("");
  std::multimap<int, std::pair<PassNumber, Nanoseconds>> readings;
  for (int frame = 1; frame <= frames; ++frame) {
    const auto timed = [&](const Work& work, Nanoseconds time, int delay) {
      readings.insert({frame + delay, {program.pass(work), time}});
    };
    if (frame % 37 == 0) {
      program.remove(std::exchange(scene, program.target("", 64 + frame)));
    }
    const bool shadows = frame % 3 == 0;
    if (shadows) timed({.writes = {shadow}}, 500us, 11);
    timed({.label = "scene", .writes = {scene}, .reads = {shadow}, .draws = 4}, 1ms + frame * 1us,
          7);
    // A batch, and perhaps a segment, ends in the middle of the frame.
    if (frame % frames_in_batch == 0) {
      frame / frames_in_batch % batches_in_segment == 0 ? program.cut_segment() : program.cut();
    }
    timed({.writes = {screen}, .reads = {scene}}, 200us, 2);
    if (frame % 50 == 1) program.counter("level", frame);
    if (frame == 20) program.event("loaded", wire::Severity::Warning);
    program.span("update", 1ms);
    program.present(shadows ? 7ms : 8ms);
    while (!readings.empty() && (readings.begin()->first <= frame || frame == frames)) {
      program.elapsed(readings.begin()->second.first, readings.begin()->second.second);
      readings.erase(readings.begin());
    }
  }
  return program.finish();
}

std::vector<const Frame*> Analysed::window(std::size_t last) const {
  std::vector<const Frame*> window;
  for (const Frame& frame : frames) {
    if (window.size() <= last) window.push_back(&frame);
  }
  return window;
}

Analysed analyse(const std::vector<Facts>& batches, StreamId stream) {
  analysis::Assembler assembler;
  analysis::Tracker tracker;
  Analysed analysed;
  const auto keep = [&](std::vector<Frame> frames) {
    for (Frame& frame : frames) {
      if (frame.stream != stream) continue;
      tracker.track(frame);
      analysed.frames.push_back(std::move(frame));
    }
  };
  for (const Facts& facts : batches) keep(assembler.add(facts));
  keep(assembler.finish());
  analysed.never_presented = assembler.never_presented();
  return analysed;
}

std::vector<std::string> pass_names(const Frame& frame) {
  std::vector<std::string> names;
  names.reserve(frame.passes.size());
  for (const analysis::Pass& pass : frame.passes) names.emplace_back(*pass.shape->name);
  return names;
}

}  // namespace framescope::testing
