// The C API, but for starting and stopping: checks each call's pointers and passes it on.
#include <framescope.h>

#include "core/handles.h"

using framescope::core::bounded_text;
using framescope::core::unwrap;
namespace wire = framescope::wire;

const char* framescope_recording_id(const framescope_recording* recording) {
  return recording != nullptr ? recording->id() : "";
}

framescope_name_id framescope_name(framescope_recording* recording, const char* text) {
  return recording != nullptr ? recording->registry().names.intern(bounded_text(text)) : 0;
}

void framescope_property(framescope_recording* recording, const char* key, const char* value) {
  if (recording != nullptr) recording->registry().set_property(key, value);
}

void framescope_program(framescope_recording* recording, framescope_name_id program,
                        uint64_t code) {
  if (recording != nullptr) recording->registry().names.set_code(program, code);
}

void framescope_quality(framescope_recording* recording, const char* profile, double render_scale) {
  if (recording != nullptr) recording->set_quality(profile, render_scale);
}

int64_t framescope_now(const framescope_recording* recording) {
  return recording != nullptr ? recording->registry().now().count() : 0;
}

framescope_stream_id framescope_stream_open(framescope_recording* recording, const char* name,
                                            const char* api, const char* renderer) {
  return recording != nullptr ? recording->registry().open_stream(name, api, renderer) : 0;
}

framescope_context* framescope_context_open(framescope_recording* recording, const char* name) {
  if (recording == nullptr) return nullptr;
  return reinterpret_cast<framescope_context*>(recording->open_context(name));
}

void framescope_context_close(framescope_context* context) {
  if (context != nullptr) unwrap(context)->close();
}

int framescope_wants_detail(const framescope_context* context) {
  return context != nullptr && unwrap(context)->wants_detail() ? 1 : 0;
}

void framescope_frame_begin(framescope_context* context) {
  if (context != nullptr) unwrap(context)->frame_begin();
}

void framescope_present_begin(framescope_context* context) {
  if (context != nullptr) unwrap(context)->present_begin();
}

void framescope_present(framescope_context* context, framescope_stream_id stream) {
  if (context != nullptr) unwrap(context)->present(stream);
}

void framescope_submit(framescope_context* context) {
  if (context != nullptr) unwrap(context)->submit({});
}

void framescope_interruption(framescope_recording* recording, framescope_stream_id stream,
                             framescope_interruption_kind kind, int64_t at, const char* text) {
  if (recording == nullptr || kind < FRAMESCOPE_SUSPEND || kind > FRAMESCOPE_SURFACE_LOST) return;
  recording->registry().interrupt(stream, static_cast<wire::Interruption>(kind),
                                  framescope::core::Nanoseconds(at), text);
}

void framescope_sensor_reading(framescope_recording* recording, framescope_sensor sensor,
                               uint32_t number, double value) {
  if (recording != nullptr) recording->registry().device.read(sensor, number, value);
}

framescope_target_id framescope_target_create(framescope_context* context,
                                              const framescope_target_info* info) {
  return context != nullptr && info != nullptr ? unwrap(context)->create_target(*info) : 0;
}

void framescope_target_update(framescope_context* context, framescope_target_id target,
                              const framescope_target_info* info) {
  if (context != nullptr && info != nullptr) unwrap(context)->define_target(target, *info);
}

void framescope_target_delete(framescope_context* context, framescope_target_id target) {
  if (context != nullptr) unwrap(context)->delete_target(target);
}

framescope_pass_id framescope_pass_begin(framescope_context* context,
                                         const framescope_pass_info* info) {
  return context != nullptr && info != nullptr ? unwrap(context)->begin_pass(*info) : 0;
}

void framescope_pass_end(framescope_context* context) {
  if (context != nullptr) unwrap(context)->end_pass();
}

void framescope_pass_ops(framescope_context* context, const framescope_attachment_ops* ops,
                         uint32_t count) {
  if (context != nullptr && ops != nullptr) unwrap(context)->set_ops({ops, count});
}

void framescope_target_access(framescope_context* context, framescope_target_id target,
                              framescope_access_kind kind) {
  if (context == nullptr) return;
  unwrap(context)->access_target(target, kind == FRAMESCOPE_ACCESS_DISCARD
                                             ? wire::AccessKind::Discard
                                             : wire::AccessKind::Read);
}

void framescope_draw(framescope_context* context, const framescope_draw_info* draw) {
  if (context != nullptr && draw != nullptr) unwrap(context)->draw(*draw);
}

void framescope_reads(framescope_context* context, const framescope_target_id* targets,
                      uint32_t count) {
  if (context != nullptr) unwrap(context)->set_reads({targets, targets != nullptr ? count : 0});
}

void framescope_group_push(framescope_context* context, framescope_name_id name) {
  if (context != nullptr) unwrap(context)->push_group(name);
}

void framescope_group_pop(framescope_context* context) {
  if (context != nullptr) unwrap(context)->pop_group();
}

void framescope_gpu_clock(framescope_context* context, double ns_per_tick, uint32_t valid_bits) {
  if (context != nullptr) unwrap(context)->set_gpu_clock(ns_per_tick, valid_bits);
}

void framescope_gpu_calibrate(framescope_context* context, uint64_t ticks) {
  if (context != nullptr) unwrap(context)->calibrate(ticks);
}

void framescope_gpu_timestamps(framescope_context* context, framescope_pass_id pass,
                               uint64_t begin_ticks, uint64_t end_ticks) {
  if (context == nullptr) return;
  unwrap(context)->report(pass, wire::TimerMethod::Timestamps, wire::Reading::Good, begin_ticks,
                          end_ticks);
}

void framescope_gpu_elapsed(framescope_context* context, framescope_pass_id pass, uint64_t ns) {
  if (context == nullptr) return;
  unwrap(context)->report(pass, wire::TimerMethod::Elapsed, wire::Reading::Good, 0, ns);
}

void framescope_gpu_run(framescope_context* context, framescope_pass_id last_pass, uint64_t ns) {
  if (context == nullptr) return;
  unwrap(context)->report(last_pass, wire::TimerMethod::Differenced, wire::Reading::Good, 0, ns);
}

void framescope_gpu_unknown(framescope_context* context, framescope_pass_id pass,
                            framescope_reading why) {
  const auto reading = static_cast<wire::Reading>(why);
  if (context == nullptr || reading == wire::Reading::Good) return;
  unwrap(context)->report(pass, wire::TimerMethod::Unavailable, reading, 0, 0);
}

void framescope_timer_status(framescope_context* context, framescope_timer_method method,
                             framescope_name_id reason, uint32_t sweep, uint32_t passes_left) {
  if (context == nullptr) return;
  unwrap(context)->set_timer_status(
      {static_cast<wire::TimerMethod>(method), reason, sweep, passes_left});
}

int framescope_retime_requested(framescope_context* context) {
  return context != nullptr && unwrap(context)->take_retime_request() ? 1 : 0;
}

void framescope_span_begin(framescope_context* context, framescope_name_id name) {
  if (context != nullptr) unwrap(context)->begin_span(name);
}

void framescope_span_end(framescope_context* context) {
  if (context != nullptr) unwrap(context)->end_span();
}

void framescope_counter(framescope_context* context, framescope_name_id name, double value) {
  if (context != nullptr) unwrap(context)->counter(name, value);
}

void framescope_event(framescope_context* context, framescope_severity severity,
                      framescope_name_id name, const char* text) {
  if (context != nullptr) unwrap(context)->event(static_cast<wire::Severity>(severity), name, text);
}

void framescope_region(framescope_context* context, const char* name) {
  if (context != nullptr) unwrap(context)->region(name);
}

void framescope_tally(framescope_context* context, framescope_tally_kind kind, uint64_t amount) {
  const bool reported =
      kind == FRAMESCOPE_TALLY_RESOLVES || kind == FRAMESCOPE_TALLY_SUBMITS ||
      (kind >= FRAMESCOPE_TALLY_PROGRAM_SWITCHES && kind <= FRAMESCOPE_TALLY_AGENT_GPU_NANOSECONDS);
  if (context != nullptr && reported)
    unwrap(context)->tally(static_cast<wire::Tally>(kind), amount);
}
