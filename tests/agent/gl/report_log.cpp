// The part of the C API that the interposer uses. A program's own definitions come before a
// library's.
#include "report_log.h"

#include <algorithm>
#include <chrono>
#include <mutex>
#include <utility>

#include "capture_log.h"

using framescope::gl::test::Names;
using framescope::gl::test::reported;

struct framescope_recording {};
struct framescope_context {
  framescope_pass_id pass = 0;
  Names groups;
  Names reads;
};

framescope::gl::test::ReportLog& framescope::gl::test::reported() {
  static ReportLog log;
  return log;
}

namespace {

using Lock = std::lock_guard<std::recursive_mutex>;
std::recursive_mutex mutex;
Names names = {""};

std::string target_name(framescope_target_id id) {
  const auto& target = reported().targets.at(id - 1);
  return target.info.kind == FRAMESCOPE_TARGET_SCREEN ? "screen" : target.label;
}

Names target_names(const framescope_target_id* ids, std::uint32_t count) {
  Names found(count);
  std::transform(ids, ids + count, found.begin(), target_name);
  return found;
}

}  // namespace

framescope_recording* framescope_shared() {
  static framescope_recording recording;
  return &recording;
}

framescope_name_id framescope_name(framescope_recording*, const char* text) {
  if (text == nullptr) return 0;
  const Lock lock(mutex);
  const auto id = std::find(names.begin(), names.end(), text) - names.begin();
  if (id == std::ssize(names)) names.emplace_back(text);
  return id;
}

void framescope_property(framescope_recording*, const char* key, const char* value) {
  const Lock lock(mutex);
  reported().properties[key] = value;
}

int64_t framescope_now(const framescope_recording*) {
  const Lock lock(mutex);
  return std::chrono::steady_clock::now().time_since_epoch().count() +
         ++reported().clock_reads * reported().clock_step_ns;
}

framescope_stream_id framescope_stream_open(framescope_recording*, const char*, const char* api,
                                            const char*) {
  const Lock lock(mutex);
  reported().streams.emplace_back(api);
  return reported().streams.size();
}

framescope_context* framescope_context_open(framescope_recording*, const char*) {
  const Lock lock(mutex);
  ++reported().open_contexts;
  return new framescope_context;
}

void framescope_context_close(framescope_context* context) {
  const Lock lock(mutex);
  --reported().open_contexts;
  delete context;
}

int framescope_wants_detail(const framescope_context*) { return reported().wants_detail; }
void framescope_frame_begin(framescope_context*) { ++reported().frame_begins; }
void framescope_present_begin(framescope_context*) {}

void framescope_present(framescope_context* context, framescope_stream_id stream) {
  const Lock lock(mutex);
  context->pass = 0;
  reported().presents.push_back(stream);
  framescope::gl::test::captured().serial = 0;
}

framescope_packet_id framescope_packet(framescope_context*, const framescope_packet_info* info) {
  const Lock lock(mutex);
  reported().packets.push_back({names[info->label], info->began_at, info->returned_at, {}});
  for (std::uint32_t index = 0; index < info->wait_count; ++index)
    reported().packets.back().waits.push_back(info->waits[index].packet.number);
  return {reported().packets.size(), 1};
}

void framescope_packet_finished(framescope_context*, framescope_packet_id packet) {
  const Lock lock(mutex);
  reported().finished_packets.push_back(packet.number);
}

void framescope_waited(framescope_context*, framescope_wait_kind kind, framescope_name_id name,
                       int64_t) {
  const Lock lock(mutex);
  reported().waits.emplace_back(kind, names[name]);
}

void framescope_mark(framescope_context*, const framescope_mark_info* info) {
  const Lock lock(mutex);
  std::string text = names[info->name];
  for (std::uint32_t index = 0; index < info->parameter_count; ++index) {
    const framescope_parameter& each = info->parameters[index];
    text += " " + names[each.key] + "=" +
            (each.type == FRAMESCOPE_TEXT ? each.text : std::to_string(each.integer));
  }
  reported().marks.push_back({info->kind, info->began_at, text});
}

void framescope_presentation(framescope_recording*, framescope_stream_id,
                             const framescope_presentation_info* info) {
  const Lock lock(mutex);
  auto& held = reported().presentation;
  if (info->path != 0) held.path = info->path;
  if (info->reason != nullptr) held.reason = info->reason;
  if (info->sync != 0) held.sync = info->sync;
  if (info->refresh_ns != 0) held.refresh_ns = info->refresh_ns;
}

void framescope_vsync(framescope_context*, framescope_stream_id, int64_t time, uint64_t) {
  const Lock lock(mutex);
  reported().vsyncs.push_back(time);
}

framescope_target_id framescope_target_create(framescope_context* context,
                                              const framescope_target_info* info) {
  const Lock lock(mutex);
  reported().targets.emplace_back();
  framescope_target_update(context, reported().targets.size(), info);
  return reported().targets.size();
}

void framescope_target_update(framescope_context*, framescope_target_id target,
                              const framescope_target_info* info) {
  const Lock lock(mutex);
  reported().targets.at(target - 1) = {*info, names[info->label], names[info->format]};
}

void framescope_target_delete(framescope_context*, framescope_target_id target) {
  const Lock lock(mutex);
  reported().targets.at(target - 1).deleted = true;
}

framescope_pass_id framescope_pass_begin(framescope_context* context,
                                         const framescope_pass_info* info) {
  const Lock lock(mutex);
  auto& pass = reported().passes.emplace_back();
  pass.context = context;
  pass.info = *info;
  pass.label = names[info->label];
  pass.attachments.assign(info->attachments, info->attachments + info->attachment_count);
  for (const auto& attachment : pass.attachments)
    pass.targets.push_back(target_name(attachment.target));
  pass.reads = target_names(info->reads, info->read_count);
  context->reads.clear();
  return context->pass = reported().passes.size();
}

void framescope_pass_end(framescope_context* context) { context->pass = 0; }

void framescope_pass_ops(framescope_context* context, const framescope_attachment_ops* ops,
                         uint32_t count) {
  const Lock lock(mutex);
  if (context->pass != 0) reported().passes.at(context->pass - 1).ops.assign(ops, ops + count);
}

void framescope_target_access(framescope_context*, framescope_target_id target,
                              framescope_access_kind) {
  const Lock lock(mutex);
  if (target != 0) reported().read_back.push_back(target_name(target));
}

void framescope_draw(framescope_context* context, const framescope_draw_info* draw) {
  const Lock lock(mutex);
  if (!reported().wants_detail && context->pass == 0) {
    ++reported().unrecorded_draws;
    return;
  }
  reported()
      .passes.at(context->pass - 1)
      .draws.push_back(
          {*draw, names[draw->label], names[draw->program], context->groups, context->reads});
}

void framescope_reads(framescope_context* context, const framescope_target_id* targets,
                      uint32_t count) {
  const Lock lock(mutex);
  context->reads = target_names(targets, count);
}

void framescope_group_push(framescope_context* context, framescope_name_id name) {
  const Lock lock(mutex);
  context->groups.push_back(names[name]);
}

void framescope_group_pop(framescope_context* context) { context->groups.pop_back(); }

void framescope_gpu_clock(framescope_context*, double, uint32_t valid_bits) {
  const Lock lock(mutex);
  reported().clock_bits = valid_bits;
}

void framescope_gpu_calibrate(framescope_context*, uint64_t ticks) {
  const Lock lock(mutex);
  reported().calibrations.push_back(ticks);
}

void framescope_gpu_timestamps(framescope_context* context, framescope_pass_id pass,
                               uint64_t begin_ticks, uint64_t end_ticks) {
  framescope_gpu_elapsed(context, pass, end_ticks - begin_ticks);
}

void framescope_gpu_elapsed(framescope_context*, framescope_pass_id pass, uint64_t ns) {
  const Lock lock(mutex);
  reported().passes.at(pass - 1).gpu_ns = ns;
}

void framescope_gpu_run(framescope_context*, framescope_pass_id last_pass, uint64_t ns) {
  const Lock lock(mutex);
  reported().passes.at(last_pass - 1).run_ns = ns;
}

void framescope_gpu_unknown(framescope_context*, framescope_pass_id pass, framescope_reading why) {
  const Lock lock(mutex);
  reported().passes.at(pass - 1).untimed = why;
}

void framescope_timer_status(framescope_context*, framescope_timer_method method,
                             framescope_name_id reason, uint32_t sweep, uint32_t passes_left) {
  const Lock lock(mutex);
  reported().timer = {method, names[reason], sweep, passes_left};
}

int framescope_retime_requested(framescope_context*) {
  const Lock lock(mutex);
  return std::exchange(reported().retime, false);
}

void framescope_region(framescope_context*, const char* name) {
  const Lock lock(mutex);
  reported().events.push_back(std::string("Region: ") + name);
}

void framescope_program(framescope_recording*, framescope_name_id program, uint64_t code) {
  const Lock lock(mutex);
  reported().program_codes[names[program]] = code;
}

void framescope_event(framescope_context*, framescope_severity, framescope_name_id name,
                      const char* text) {
  const Lock lock(mutex);
  reported().events.push_back(names[name] + ": " + text);
}

void framescope_tally(framescope_context*, framescope_tally_kind kind, uint64_t amount) {
  const Lock lock(mutex);
  const bool level =
      kind >= FRAMESCOPE_TALLY_MEMORY_TEXTURES && kind <= FRAMESCOPE_TALLY_MEMORY_SCREEN;
  reported().tallies[kind] = level ? amount : reported().tallies[kind] + amount;
}
