// What a render pass's load and store ops make a tile GPU move, and whether it needs what it loads.
#pragma once

#include "vulkan/state/recording.h"

namespace framescope::vulkan {

/// The ops of one aspect of an attachment.
struct AspectOps {
  VkAttachmentLoadOp load;
  VkAttachmentStoreOp store;
};

/// For one layer. `aspects` has one member, or depth's and stencil's.
framescope_attachment_ops ops_of(const ImageView& view, const VkRect2D& area,
                                 std::span<const AspectOps> aspects);
framescope_attachment_ops ops_of(const ImageView& view, const VkRect2D& area,
                                 const VkAttachmentDescription& attachment);

/// Whether its draws replace the colours that they cover, whatever state is set later.
bool is_opaque(const VkGraphicsPipelineCreateInfo& info);
/// The pixels that lie wholly inside it.
VkRect2D area_of(const VkViewport& viewport);

/// `reach` has the viewport and the scissor.
void note_first_draw(Pass& pass, const framescope_draw_info& draw, const Pipeline* pipeline,
                     std::span<const VkRect2D> reach);
void note_clear(Pass& pass, const cmd::ClearAttachments& clear);

}  // namespace framescope::vulkan
