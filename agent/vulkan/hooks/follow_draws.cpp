// Follows bindings, draws, dispatches, labels and secondaries.
#include "vulkan/hooks/followers.h"
#include "vulkan/state/pipelines.h"
#include "vulkan/state/recorders.h"
#include "vulkan/state/traffic.h"

namespace framescope::vulkan {
namespace {

std::uint32_t saturated(std::uint64_t count) {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(count, UINT32_MAX));
}

void draw_direct(Recorder& r, unsigned flags, std::uint64_t vertices, std::uint32_t instances,
                 std::uint32_t parts = 0) {
  if (instances != 1) flags |= FRAMESCOPE_DRAW_INSTANCED;
  r.draw({.flags = static_cast<std::uint8_t>(flags),
          .vertices = saturated(vertices),
          .instances = instances,
          .parts = parts},
         VK_NULL_HANDLE);
}

void draw_indirect(Recorder& r, unsigned flags, VkBuffer buffer, std::uint32_t most,
                   framescope_mode mode = FRAMESCOPE_MODE_UNKNOWN) {
  flags |= FRAMESCOPE_DRAW_INDIRECT | FRAMESCOPE_DRAW_SIZE_UNKNOWN;
  if (most > 1) flags |= FRAMESCOPE_DRAW_MULTI;
  r.draw({.mode = static_cast<std::uint8_t>(mode),
          .flags = static_cast<std::uint8_t>(flags),
          .parts = most},
         buffer);
}

void draw_meshes(Recorder& r) {
  r.draw({.mode = FRAMESCOPE_MODE_OTHER, .flags = FRAMESCOPE_DRAW_SIZE_UNKNOWN}, VK_NULL_HANDLE);
}

template <class Part>
std::uint64_t sum(const Part* parts, std::uint32_t count, std::uint32_t stride,
                  std::uint32_t Part::*size) {
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < count; ++i) {
    total +=
        reinterpret_cast<const Part*>(reinterpret_cast<const char*>(parts) + i * stride)->*size;
  }
  return total;
}

void dispatch_grid(Recorder& r, VkPipelineBindPoint bind_point, std::uint64_t x, std::uint64_t y,
                   std::uint64_t z) {
  r.dispatch(bind_point, {.vertices = saturated(saturated(x * y) * z)}, VK_NULL_HANDLE);
}

void dispatch_indirect(Recorder& r, VkPipelineBindPoint bind_point, VkBuffer buffer) {
  r.dispatch(bind_point, {.flags = FRAMESCOPE_DRAW_INDIRECT | FRAMESCOPE_DRAW_SIZE_UNKNOWN},
             buffer);
}

}  // namespace

void follow(Recorder& r, const cmd::BindPipeline& a) {
  r.bind_pipeline(a.pipelineBindPoint, a.pipeline);
}
void follow(Recorder& r, const cmd::BindDescriptorSets& a) { r.bind_sets(a); }
void follow(Recorder& r, const cmd::PushDescriptorSetKHR& a) { r.push_set(a); }

// The program may destroy the template and reuse the data, so what they stand for is kept.
void follow(Recorder& r, const cmd::PushDescriptorSetWithTemplateKHR& a) {
  const UpdateTemplate* update = r.device.templates.find(a.descriptorUpdateTemplate);
  if (update == nullptr) return r.unknown_command(name_of(a.kId));
  const auto writes = update->writes(a.pData, r.recording->arena);
  const cmd::PushDescriptorSetKHR push{update->bind_point, a.layout, a.set,
                                       static_cast<std::uint32_t>(writes.size()), writes.data()};
  if (r.device.keeps_commands) r.keep(push);
  r.push_set(push);
}

void follow(Recorder& r, const cmd::PushConstants& /*a*/) {
  r.tally(FRAMESCOPE_TALLY_UNIFORM_CALLS);
}
void follow(Recorder& r, const cmd::BindVertexBuffers& a) {
  r.bind_vertex_buffers(a.firstBinding, {a.pBuffers, a.bindingCount});
}
void follow(Recorder& r, const cmd::BindVertexBuffers2& a) {
  r.bind_vertex_buffers(a.firstBinding, {a.pBuffers, a.bindingCount});
}
void follow(Recorder& r, const cmd::BindIndexBuffer& a) { r.bind_index_buffer(a.buffer); }
void follow(Recorder& r, const cmd::SetPrimitiveTopology& a) {
  r.set_topology(a.primitiveTopology);
}
void follow(Recorder& r, const cmd::SetVertexInputEXT& a) {
  r.tally(FRAMESCOPE_TALLY_ATTRIBUTE_SETUPS, a.vertexAttributeDescriptionCount);
  r.set_vertex_bindings(
      bindings_of(std::span(a.pVertexAttributeDescriptions, a.vertexAttributeDescriptionCount)));
}
void follow(Recorder& r, const cmd::SetViewport& a) {
  if (a.firstViewport == 0 && a.viewportCount > 0) r.set_viewport(area_of(*a.pViewports));
}
void follow(Recorder& r, const cmd::SetViewportWithCount& a) {
  follow(r, cmd::SetViewport{0, a.viewportCount, a.pViewports});
}
void follow(Recorder& r, const cmd::SetScissor& a) {
  if (a.firstScissor == 0 && a.scissorCount > 0) r.set_scissor(*a.pScissors);
}
void follow(Recorder& r, const cmd::SetScissorWithCount& a) {
  follow(r, cmd::SetScissor{0, a.scissorCount, a.pScissors});
}
void follow(Recorder& r, const cmd::BeginConditionalRenderingEXT& /*a*/) {
  r.set_conditional(true);
}
void follow(Recorder& r, const cmd::EndConditionalRenderingEXT& /*a*/) { r.set_conditional(false); }

void follow(Recorder& r, const cmd::Draw& a) { draw_direct(r, 0, a.vertexCount, a.instanceCount); }
void follow(Recorder& r, const cmd::DrawIndexed& a) {
  draw_direct(r, FRAMESCOPE_DRAW_INDEXED, a.indexCount, a.instanceCount);
}
void follow(Recorder& r, const cmd::DrawMultiEXT& a) {
  draw_direct(r, FRAMESCOPE_DRAW_MULTI,
              sum(a.pVertexInfo, a.drawCount, a.stride, &VkMultiDrawInfoEXT::vertexCount),
              a.instanceCount, a.drawCount);
}
void follow(Recorder& r, const cmd::DrawMultiIndexedEXT& a) {
  draw_direct(r, FRAMESCOPE_DRAW_MULTI | FRAMESCOPE_DRAW_INDEXED,
              sum(a.pIndexInfo, a.drawCount, a.stride, &VkMultiDrawIndexedInfoEXT::indexCount),
              a.instanceCount, a.drawCount);
}
void follow(Recorder& r, const cmd::DrawIndirect& a) { draw_indirect(r, 0, a.buffer, a.drawCount); }
void follow(Recorder& r, const cmd::DrawIndexedIndirect& a) {
  draw_indirect(r, FRAMESCOPE_DRAW_INDEXED, a.buffer, a.drawCount);
}
void follow(Recorder& r, const cmd::DrawIndirectCount& a) {
  draw_indirect(r, 0, a.buffer, a.maxDrawCount);
}
void follow(Recorder& r, const cmd::DrawIndexedIndirectCount& a) {
  draw_indirect(r, FRAMESCOPE_DRAW_INDEXED, a.buffer, a.maxDrawCount);
}
void follow(Recorder& r, const cmd::DrawIndirectByteCountEXT& a) {
  draw_indirect(r, 0, a.counterBuffer, 1);
}
void follow(Recorder& r, const cmd::DrawMeshTasksEXT& /*a*/) { draw_meshes(r); }
void follow(Recorder& r, const cmd::DrawMeshTasksNV& /*a*/) { draw_meshes(r); }
void follow(Recorder& r, const cmd::DrawMeshTasksIndirectEXT& a) {
  draw_indirect(r, 0, a.buffer, a.drawCount, FRAMESCOPE_MODE_OTHER);
}
void follow(Recorder& r, const cmd::DrawMeshTasksIndirectNV& a) {
  draw_indirect(r, 0, a.buffer, a.drawCount, FRAMESCOPE_MODE_OTHER);
}
void follow(Recorder& r, const cmd::DrawMeshTasksIndirectCountEXT& a) {
  draw_indirect(r, 0, a.buffer, a.maxDrawCount, FRAMESCOPE_MODE_OTHER);
}
void follow(Recorder& r, const cmd::DrawMeshTasksIndirectCountNV& a) {
  draw_indirect(r, 0, a.buffer, a.maxDrawCount, FRAMESCOPE_MODE_OTHER);
}

void follow(Recorder& r, const cmd::Dispatch& a) {
  dispatch_grid(r, VK_PIPELINE_BIND_POINT_COMPUTE, a.groupCountX, a.groupCountY, a.groupCountZ);
}
void follow(Recorder& r, const cmd::DispatchBase& a) {
  dispatch_grid(r, VK_PIPELINE_BIND_POINT_COMPUTE, a.groupCountX, a.groupCountY, a.groupCountZ);
}
void follow(Recorder& r, const cmd::DispatchIndirect& a) {
  dispatch_indirect(r, VK_PIPELINE_BIND_POINT_COMPUTE, a.buffer);
}
void follow(Recorder& r, const cmd::TraceRaysKHR& a) {
  dispatch_grid(r, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, a.width, a.height, a.depth);
}
void follow(Recorder& r, const cmd::TraceRaysIndirectKHR& /*a*/) {
  dispatch_indirect(r, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, VK_NULL_HANDLE);
}
void follow(Recorder& r, const cmd::TraceRaysIndirect2KHR& /*a*/) {
  dispatch_indirect(r, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, VK_NULL_HANDLE);
}

void follow(Recorder& r, const cmd::BeginDebugUtilsLabelEXT& a) {
  r.push_label(a.pLabelInfo->pLabelName);
}
void follow(Recorder& r, const cmd::EndDebugUtilsLabelEXT& /*a*/) { r.pop_label(); }
void follow(Recorder& r, const cmd::DebugMarkerBeginEXT& a) {
  r.push_label(a.pMarkerInfo->pMarkerName);
}
void follow(Recorder& r, const cmd::DebugMarkerEndEXT& /*a*/) { r.pop_label(); }

void follow(Recorder& r, const cmd::ExecuteCommands& a) {
  for (const VkCommandBuffer handle : std::span(a.pCommandBuffers, a.commandBufferCount)) {
    const Recorder* secondary = find_recorder(handle);
    r.execute(secondary != nullptr ? secondary->recording : nullptr);
  }
}

// A pass is not charged for a wait that follows it.
void follow(Recorder& r, const cmd::WaitEvents& /*a*/) { r.end_loose_pass(); }
void follow(Recorder& r, const cmd::WaitEvents2& /*a*/) { r.end_loose_pass(); }
// No query can be reset in what this begins.
void follow(Recorder& r, const cmd::BeginVideoCodingKHR& /*a*/) { r.end_loose_pass(); }

}  // namespace framescope::vulkan
