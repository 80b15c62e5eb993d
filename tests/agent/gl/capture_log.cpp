// The capture functions that the interposer uses.
#include "capture_log.h"

#include <utility>

#include "report_log.h"

using namespace framescope::gl::test;

CaptureLog& framescope::gl::test::captured() {
  static CaptureLog log;
  return log;
}

namespace {

std::string text(const char* given) { return given != nullptr ? given : ""; }

std::string bytes_at(const void* data, std::size_t size) {
  return data != nullptr ? std::string(static_cast<const char*>(data), size) : "";
}

template <typename T>
std::uint32_t add(std::vector<T>& list, T item) {
  list.push_back(std::move(item));
  return list.size();
}

template <typename T>
T item(const std::vector<T>& list, std::uint32_t id) {
  return id != 0 ? list.at(id - 1) : T{};
}

KeptPicture picture_of(const framescope_picture_info& info) {
  const std::size_t size =
      info.component < FRAMESCOPE_UNORM16                                          ? 1
      : info.component < FRAMESCOPE_UINT32 || info.component == FRAMESCOPE_FLOAT16 ? 2
                                                                                   : 4;
  return {info, bytes_at(info.data, size * info.channels * info.width * info.height)};
}

KeptOutput& output(std::uint32_t attachment, framescope_aspect aspect) {
  return captured().outputs[{reported().passes.size() - 1, attachment, aspect}];
}

}  // namespace

void framescope_input(framescope_recording* recording) {
  if (recording != nullptr) ++captured().inputs_seen;
}

uint32_t framescope_capturing(framescope_context*) {
  static std::uint32_t serials = 0;
  if (!captured().requested) return captured().serial;
  captured().requested = false;
  reported().wants_detail = true;
  return captured().serial = ++serials;
}

void framescope_capture_note(framescope_context*, const char* note) {
  captured().notes.emplace_back(note);
}

void framescope_capture_fail(framescope_context*, const char* why) {
  captured().failure = why;
  captured().serial = 0;
}

void* framescope_capture_room(framescope_context*, uint64_t bytes, framescope_purpose) {
  static std::vector<char> room;
  room.resize(bytes + 1);
  return room.data();
}

framescope_picture_id framescope_capture_picture(framescope_context*,
                                                 const framescope_picture_info* info,
                                                 framescope_purpose) {
  return add(captured().pictures, picture_of(*info));
}

framescope_texture_id framescope_capture_texture(framescope_context*,
                                                 const framescope_texture_info* info) {
  KeptInput texture;
  texture.label = text(info->label);
  for (std::uint32_t i = 0; i < info->plane_count; ++i)
    texture.planes.push_back(item(captured().pictures, info->planes[i].picture));
  return add(captured().textures, texture);
}

framescope_buffer_id framescope_capture_buffer(framescope_context*,
                                               const framescope_buffer_info* info) {
  return add(captured().buffers,
             {text(info->label), info->offset, bytes_at(info->data, info->bytes)});
}

framescope_state_id framescope_capture_state(framescope_context*,
                                             const framescope_state_info* info) {
  KeptGroup group{info->name, info->unused != 0, {}};
  for (std::uint32_t i = 0; i < info->entry_count; ++i)
    group.entries[info->entries[i].name] = text(info->entries[i].value);
  return add(captured().groups, group);
}

void framescope_capture_device(framescope_context*, framescope_state_id id) {
  const KeptGroup group = item(captured().groups, id);
  captured().device[group.name] = group;
}

framescope_program_id framescope_capture_program(framescope_context*, const char* name,
                                                 const framescope_shader* shaders, uint32_t count) {
  KeptProgram program{name, {}};
  for (std::uint32_t i = 0; i < count; ++i)
    program.sources[shaders[i].stage] = bytes_at(shaders[i].source, shaders[i].bytes);
  return add(captured().programs, program);
}

framescope_layout_id framescope_capture_layout(framescope_context*,
                                               const framescope_layout_info* info) {
  auto& layout = captured().layouts.emplace_back();
  for (std::uint32_t i = 0; i < info->field_count; ++i) {
    const framescope_field& field = info->fields[i];
    layout[field.name] = {field.offset, {field.type, field.count, field.array_stride, ""}};
  }
  return captured().layouts.size();
}

framescope_geometry_id framescope_capture_geometry(framescope_context*,
                                                   const framescope_geometry_info* info) {
  KeptGeometry geometry{
      *info, {}, item(captured().buffers, info->index_buffer), text(info->missing)};
  for (std::uint32_t i = 0; i < info->attribute_count; ++i) {
    const framescope_attribute& attribute = info->attributes[i];
    geometry.attributes[attribute.name] = {attribute, item(captured().buffers, attribute.buffer)};
  }
  return add(captured().geometries, geometry);
}

void framescope_capture_draw(framescope_context*, const framescope_draw_detail* detail) {
  CaptureLog& log = captured();
  KeptStep& step = log.steps.emplace_back();
  step.call = detail->call;
  step.calls_before = std::exchange(log.calls, {});
  step.program = item(log.programs, detail->program);
  step.geometry = item(log.geometries, detail->geometry);
  step.indirect = item(log.buffers, detail->indirect);
  if (detail->transfer != nullptr) step.transfer = *detail->transfer;
  for (std::uint32_t i = 0; i < detail->state_count; ++i) {
    const KeptGroup group = item(log.groups, detail->state[i]);
    step.state[group.name] = group;
  }
  for (std::uint32_t i = 0; i < detail->block_count; ++i) {
    const framescope_block& block = detail->blocks[i];
    const KeptBuffer buffer = item(log.buffers, block.buffer);
    const std::string bytes = block.buffer != 0
                                  ? buffer.bytes.substr(block.offset - buffer.offset, block.size)
                                  : bytes_at(block.data, block.size);
    for (const auto& [name, field] : item(log.layouts, block.layout))
      (step.uniforms[name] = field.second).bytes =
          bytes.substr(std::min<std::size_t>(field.first, bytes.size()));
  }
  for (std::uint32_t i = 0; i < detail->input_count; ++i) {
    const framescope_input_info& given = detail->inputs[i];
    KeptInput& input = step.inputs[given.name] = item(log.textures, given.texture);
    input.binding = given.binding;
    input.sampler = item(log.groups, given.sampler).entries;
  }
  for (std::uint32_t i = 0; i < detail->range_count; ++i) {
    const framescope_range& range = detail->ranges[i];
    step.ranges.push_back({static_cast<std::int64_t>(range.first), range.count, range.base_vertex,
                           range.instances, range.base_instance});
  }
}

void framescope_capture_call(framescope_context*, const char* call) {
  captured().calls.emplace_back(call);
}

framescope_picture_size framescope_capture_wants_picture(framescope_context*, uint32_t, uint32_t,
                                                         uint64_t) {
  return captured().draw_pictures;
}

void framescope_capture_output(framescope_context*, uint32_t attachment, framescope_aspect aspect,
                               framescope_moment moment, framescope_picture_id id) {
  const KeptPicture picture = item(captured().pictures, id);
  if (moment == FRAMESCOPE_BEFORE_PASS) output(attachment, aspect).before = picture;
  if (moment == FRAMESCOPE_AFTER_PASS) output(attachment, aspect).after = picture;
  if (moment == FRAMESCOPE_AFTER_DRAW) captured().steps.back().pictures[aspect] = picture;
}

void framescope_capture_cleared(framescope_context*, uint32_t attachment, framescope_aspect aspect,
                                const double* values, uint32_t count) {
  std::vector<double>& cleared_to = output(attachment, aspect).cleared_to;
  if (cleared_to.empty()) cleared_to.assign(values, values + count);
}

int framescope_preview_wanted(framescope_context*, framescope_preview_request* request) {
  if (captured().preview) *request = *captured().preview;
  return captured().preview.has_value();
}

void framescope_preview(framescope_context*, uint32_t, const framescope_picture_info* picture,
                        const char* problem) {
  if (picture != nullptr) captured().previews.push_back(picture_of(*picture));
  captured().preview_problem = text(problem);
}
