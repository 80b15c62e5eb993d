// The commands that mean something to the layer. Each is followed just before the driver has it.
#pragma once

#include "vulkan/state/recorder.h"

namespace framescope::vulkan {

// State.
void follow(Recorder& r, const cmd::BindPipeline& a);
void follow(Recorder& r, const cmd::BindDescriptorSets& a);
void follow(Recorder& r, const cmd::PushDescriptorSetKHR& a);
void follow(Recorder& r, const cmd::PushDescriptorSetWithTemplateKHR& a);
void follow(Recorder& r, const cmd::PushConstants& a);
void follow(Recorder& r, const cmd::BindVertexBuffers& a);
void follow(Recorder& r, const cmd::BindVertexBuffers2& a);
void follow(Recorder& r, const cmd::BindIndexBuffer& a);
void follow(Recorder& r, const cmd::SetPrimitiveTopology& a);
void follow(Recorder& r, const cmd::SetVertexInputEXT& a);
void follow(Recorder& r, const cmd::SetViewport& a);
void follow(Recorder& r, const cmd::SetViewportWithCount& a);
void follow(Recorder& r, const cmd::SetScissor& a);
void follow(Recorder& r, const cmd::SetScissorWithCount& a);
void follow(Recorder& r, const cmd::BeginConditionalRenderingEXT& a);
void follow(Recorder& r, const cmd::EndConditionalRenderingEXT& a);

// Render passes.
void follow(Recorder& r, const cmd::BeginRenderPass& a);
void follow(Recorder& r, const cmd::BeginRenderPass2& a);
void follow(Recorder& r, const cmd::BeginRendering& a);
void follow(Recorder& r, const cmd::EndRenderPass& a);
void follow(Recorder& r, const cmd::EndRenderPass2& a);
void follow(Recorder& r, const cmd::EndRendering& a);
void follow(Recorder& r, const cmd::ClearAttachments& a);

// Draws and dispatches.
void follow(Recorder& r, const cmd::Draw& a);
void follow(Recorder& r, const cmd::DrawIndexed& a);
void follow(Recorder& r, const cmd::DrawMultiEXT& a);
void follow(Recorder& r, const cmd::DrawMultiIndexedEXT& a);
void follow(Recorder& r, const cmd::DrawIndirect& a);
void follow(Recorder& r, const cmd::DrawIndexedIndirect& a);
void follow(Recorder& r, const cmd::DrawIndirectCount& a);
void follow(Recorder& r, const cmd::DrawIndexedIndirectCount& a);
void follow(Recorder& r, const cmd::DrawIndirectByteCountEXT& a);
void follow(Recorder& r, const cmd::DrawMeshTasksEXT& a);
void follow(Recorder& r, const cmd::DrawMeshTasksIndirectEXT& a);
void follow(Recorder& r, const cmd::DrawMeshTasksIndirectCountEXT& a);
void follow(Recorder& r, const cmd::DrawMeshTasksNV& a);
void follow(Recorder& r, const cmd::DrawMeshTasksIndirectNV& a);
void follow(Recorder& r, const cmd::DrawMeshTasksIndirectCountNV& a);
void follow(Recorder& r, const cmd::Dispatch& a);
void follow(Recorder& r, const cmd::DispatchBase& a);
void follow(Recorder& r, const cmd::DispatchIndirect& a);
void follow(Recorder& r, const cmd::TraceRaysKHR& a);
void follow(Recorder& r, const cmd::TraceRaysIndirectKHR& a);
void follow(Recorder& r, const cmd::TraceRaysIndirect2KHR& a);

// Transfers.
void follow(Recorder& r, const cmd::CopyBuffer& a);
void follow(Recorder& r, const cmd::CopyBuffer2& a);
void follow(Recorder& r, const cmd::CopyImage& a);
void follow(Recorder& r, const cmd::CopyImage2& a);
void follow(Recorder& r, const cmd::CopyBufferToImage& a);
void follow(Recorder& r, const cmd::CopyBufferToImage2& a);
void follow(Recorder& r, const cmd::CopyImageToBuffer& a);
void follow(Recorder& r, const cmd::CopyImageToBuffer2& a);
void follow(Recorder& r, const cmd::BlitImage& a);
void follow(Recorder& r, const cmd::BlitImage2& a);
void follow(Recorder& r, const cmd::ResolveImage& a);
void follow(Recorder& r, const cmd::ResolveImage2& a);
void follow(Recorder& r, const cmd::UpdateBuffer& a);
void follow(Recorder& r, const cmd::FillBuffer& a);
void follow(Recorder& r, const cmd::ClearColorImage& a);
void follow(Recorder& r, const cmd::ClearDepthStencilImage& a);

// Structure.
void follow(Recorder& r, const cmd::BeginDebugUtilsLabelEXT& a);
void follow(Recorder& r, const cmd::EndDebugUtilsLabelEXT& a);
void follow(Recorder& r, const cmd::DebugMarkerBeginEXT& a);
void follow(Recorder& r, const cmd::DebugMarkerEndEXT& a);
void follow(Recorder& r, const cmd::ExecuteCommands& a);
void follow(Recorder& r, const cmd::WaitEvents& a);
void follow(Recorder& r, const cmd::WaitEvents2& a);
void follow(Recorder& r, const cmd::BeginVideoCodingKHR& a);

}  // namespace framescope::vulkan
