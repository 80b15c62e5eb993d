// The capacities of a batch.
#include "core/facts.h"

#include <algorithm>

#include "schema/protocol.h"

namespace framescope::core {
namespace {

constexpr std::size_t kMostMarkTextBytes = FRAMESCOPE_MAX_PARAMETERS * wire::kMaxTextBytes;

}  // namespace

// `most_tier_bytes` must cover these, at the wire's sizes. For each of `most_draws`, the draw tier
// takes 20 + 4 * 4 bytes, the pass tier under 20, and the frame tier under 20.
Facts::Facts(Arena& arena, const Capacities& capacities, std::size_t buffer_bytes)
    : most_draws(std::clamp<std::size_t>(
          capacities.batch_draws != 0 ? capacities.batch_draws : buffer_bytes / sizeof(DrawRecord),
          1U << 13, 1U << 19)),
      rare_rows(capacities.rare_rows),
      contexts(arena, rare_rows + capacities.contexts),
      presents(arena, most_draws / 256),
      tallies(arena, most_draws / 256),
      tally_values(arena, most_draws / 256 * Tallies::kCount),
      timer_statuses(arena, rare_rows + capacities.contexts),
      submits(arena, most_draws / 32),
      submit_waits(arena, most_draws / 16),
      packet_times(arena, most_draws / 16),
      vsyncs(arena, most_draws / 64),
      budgets(arena, most_draws / 32),
      counters(arena, most_draws / 16),
      events(arena, rare_rows),
      event_texts(arena, rare_rows * 128),
      clock_samples(arena, rare_rows),
      losses(arena, rare_rows + capacities.contexts),
      timings(arena, most_draws / 16),
      passes(arena, most_draws / 32),
      attachments(arena, most_draws / 16),
      ops(arena, most_draws / 16),
      pass_reads(arena, most_draws / 4 + kMaxPassReads),
      groups(arena, most_draws / 8),
      spans(arena, most_draws / 8),
      marks(arena, most_draws / 64),
      mark_parameters(arena, most_draws / 16),
      mark_texts(arena, most_draws + kMostMarkTextBytes),
      deletions(arena, most_draws / 32),
      accesses(arena, most_draws / 64),
      draws(arena, most_draws),
      draw_reads(arena, most_draws * 4) {}

bool Facts::has_room() const {
  return std::min({presents.room(), tallies.room(), submits.room(), counters.room(),
                   clock_samples.room(), timings.room(), passes.room(), spans.room(),
                   deletions.room(), packet_times.room(), vsyncs.room(), budgets.room(),
                   marks.room(), accesses.room()}) > 0 &&
         submit_waits.room() >= FRAMESCOPE_MAX_DEPENDENCIES &&
         mark_parameters.room() >= FRAMESCOPE_MAX_PARAMETERS &&
         mark_texts.room() >= kMostMarkTextBytes &&
         // One event is left for the agent's own warning.
         std::max({contexts.size(), timer_statuses.size(), losses.size(), events.size() + 1}) <
             rare_rows &&
         event_texts.room() >= wire::kMaxTextBytes &&
         attachments.room() >= FRAMESCOPE_MAX_ATTACHMENTS && pass_reads.room() >= kMaxPassReads &&
         groups.room() >= FRAMESCOPE_MAX_DEPTH;
}

void Facts::clear() {
  [](auto&... lists) { (lists.clear(), ...); }(
      contexts, presents, tallies, tally_values, timer_statuses, submits, counters, events,
      event_texts, clock_samples, losses, timings, passes, attachments, pass_reads, groups, spans,
      deletions, draws, draw_reads, submit_waits, packet_times, vsyncs, budgets, marks,
      mark_parameters, mark_texts, ops, accesses);
  gathered = false;
}

}  // namespace framescope::core
