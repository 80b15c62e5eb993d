// The timeline's C API: checks each call's pointers and values, and passes it on.
#include <framescope_timeline.h>

#include <cmath>
#include <limits>

#include "core/handles.h"

namespace framescope::core {
namespace {

template <class Wire>
constexpr bool on_wire_as(int api, Wire value) {
  return api == static_cast<int>(value);
}
static_assert(on_wire_as(FRAMESCOPE_WAIT_FENCE, wire::SpanKind::Fence));
static_assert(on_wire_as(FRAMESCOPE_WAIT_READBACK, wire::SpanKind::Readback));
static_assert(on_wire_as(FRAMESCOPE_PATH_CPU, wire::Path::Cpu));
static_assert(on_wire_as(FRAMESCOPE_PACING_ON_DEMAND, wire::Pacing::OnDemand));
static_assert(on_wire_as(FRAMESCOPE_SYNC_FREE, wire::Sync::Free));
static_assert(on_wire_as(FRAMESCOPE_MARK_READBACK, wire::MarkKind::Readback));
static_assert(on_wire_as(FRAMESCOPE_BYTES, wire::ParameterType::Bytes));
static_assert(on_wire_as(FRAMESCOPE_UNIT_MILLISECONDS, wire::Unit::Milliseconds));

/// 0 for a value that is not from 0 to `most`.
std::uint8_t known_value(std::uint32_t value, std::uint32_t most) {
  return static_cast<std::uint8_t>(value <= most ? value : 0);
}

double amount_or_nan(double amount) {
  return std::isfinite(amount) && amount >= 0 ? amount : std::numeric_limits<double>::quiet_NaN();
}

}  // namespace
}  // namespace framescope::core

using framescope::core::Nanoseconds;
using framescope::core::unwrap;

void framescope_context_queue(framescope_context* context, framescope_name_id queue) {
  if (context != nullptr) unwrap(context)->set_queue(queue);
}

framescope_packet_id framescope_packet(framescope_context* context,
                                       const framescope_packet_info* info) {
  if (context == nullptr) return {};
  return unwrap(context)->submit(info != nullptr ? *info : framescope_packet_info{});
}

void framescope_packet_timestamps(framescope_context* context, framescope_packet_id packet,
                                  uint64_t begin_ticks, uint64_t end_ticks) {
  if (context != nullptr) unwrap(context)->time_packet(packet, begin_ticks, end_ticks);
}

void framescope_packet_finished(framescope_context* context, framescope_packet_id packet) {
  if (context != nullptr) unwrap(context)->see_packet_finished(packet);
}

void framescope_thread_name(framescope_recording* recording, const char* name) {
  if (recording != nullptr) recording->name_thread(name);
}

void framescope_phase(framescope_context* context, framescope_name_id name) {
  if (context != nullptr) unwrap(context)->phase(name);
}

void framescope_span_since(framescope_context* context, framescope_name_id name, int64_t began_at) {
  if (context == nullptr) return;
  unwrap(context)->span_since(framescope::wire::SpanKind::Work, name, Nanoseconds(began_at));
}

void framescope_waited(framescope_context* context, framescope_wait_kind kind,
                       framescope_name_id name, int64_t began_at) {
  if (context == nullptr || kind < FRAMESCOPE_WAIT_FENCE || kind > FRAMESCOPE_WAIT_READBACK) return;
  unwrap(context)->span_since(static_cast<framescope::wire::SpanKind>(kind), name,
                              Nanoseconds(began_at));
}

void framescope_presentation(framescope_recording* recording, framescope_stream_id stream,
                             const framescope_presentation_info* info) {
  namespace core = framescope::core;
  if (recording == nullptr || info == nullptr) return;
  core::Registry& registry = recording->registry();
  static_assert(core::Capacities().names - 1 <= UINT16_MAX);
  core::Presentation given{};
  if (info->refresh_ns > 0 && info->refresh_ns <= UINT32_MAX) {
    given.refresh_ns = static_cast<std::uint32_t>(info->refresh_ns);
  }
  given.reason =
      static_cast<std::uint16_t>(registry.names.intern(core::bounded_text(info->reason)));
  given.path = core::known_value(info->path, FRAMESCOPE_PATH_CPU);
  given.pacing = core::known_value(info->pacing, FRAMESCOPE_PACING_ON_DEMAND);
  given.sync = core::known_value(info->sync, FRAMESCOPE_SYNC_FREE);
  registry.set_presentation(stream, given, info->detected != 0);
}

void framescope_vsync(framescope_context* context, framescope_stream_id stream, int64_t time,
                      uint64_t frame) {
  if (context != nullptr) unwrap(context)->vsync(stream, Nanoseconds(time), frame);
}

void framescope_mark(framescope_context* context, const framescope_mark_info* info) {
  if (context != nullptr && info != nullptr) unwrap(context)->mark(*info);
}

void framescope_budget(framescope_context* context, framescope_name_id name, framescope_unit unit,
                       double asked, double ceiling, double dropped) {
  namespace core = framescope::core;
  if (context == nullptr || name == 0 || std::isnan(core::amount_or_nan(asked))) return;
  unwrap(context)->budget({.name = name,
                           .unit = static_cast<framescope::wire::Unit>(
                               core::known_value(unit, FRAMESCOPE_UNIT_MILLISECONDS)),
                           .asked = asked,
                           .ceiling = core::amount_or_nan(ceiling),
                           .dropped = core::amount_or_nan(dropped)});
}
