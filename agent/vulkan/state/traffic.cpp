// Depth and stencil share a tile's memory, so they are loaded or stored if either is.
#include "vulkan/state/traffic.h"

#include <algorithm>
#include <cmath>

#include "vulkan/api/formats.h"

namespace framescope::vulkan {
namespace {

bool covers(const VkRect2D& outer, const VkRect2D& inner) {
  const auto end = [](std::int32_t start, std::uint32_t length) {
    return std::int64_t{start} + length;
  };
  return outer.offset.x <= inner.offset.x && outer.offset.y <= inner.offset.y &&
         end(outer.offset.x, outer.extent.width) >= end(inner.offset.x, inner.extent.width) &&
         end(outer.offset.y, outer.extent.height) >= end(inner.offset.y, inner.extent.height);
}

framescope_load_op load_of(std::span<const AspectOps> aspects) {
  const auto any = [&](VkAttachmentLoadOp op) {
    return std::ranges::count(aspects, op, &AspectOps::load) > 0;
  };
  if (any(VK_ATTACHMENT_LOAD_OP_LOAD)) return FRAMESCOPE_LOAD;
  // It keeps the contents without loading them, for which there is no word.
  if (any(VK_ATTACHMENT_LOAD_OP_NONE_EXT)) return FRAMESCOPE_LOAD_UNKNOWN;
  return any(VK_ATTACHMENT_LOAD_OP_CLEAR) ? FRAMESCOPE_LOAD_CLEAR : FRAMESCOPE_LOAD_DISCARD;
}

framescope_store_op store_of(std::span<const AspectOps> aspects) {
  const auto any = [&](VkAttachmentStoreOp op) {
    return std::ranges::count(aspects, op, &AspectOps::store) > 0;
  };
  if (any(VK_ATTACHMENT_STORE_OP_STORE)) return FRAMESCOPE_STORE;
  return any(VK_ATTACHMENT_STORE_OP_DONT_CARE) ? FRAMESCOPE_STORE_DISCARD : FRAMESCOPE_STORE_NONE;
}

bool is_color(const Write& write) { return write.slot < FRAMESCOPE_SLOT_DEPTH && !write.resolved; }

bool clears(const VkClearAttachment& clear, const Write& write) {
  if (is_color(write))
    return clear.aspectMask == VK_IMAGE_ASPECT_COLOR_BIT && clear.colorAttachment == write.slot;
  if (write.resolved || write.view == nullptr || write.slot == FRAMESCOPE_SLOT_STORAGE)
    return false;
  const VkImageAspectFlags aspects = aspects_of(write.view->info.format);
  return (clear.aspectMask & aspects) == aspects;
}

}  // namespace

framescope_attachment_ops ops_of(const ImageView& view, const VkRect2D& area,
                                 std::span<const AspectOps> aspects) {
  const VkImageCreateInfo& image = view.image->info;
  const std::uint32_t level = std::min(view.info.subresourceRange.baseMipLevel, 31U);
  const VkRect2D whole{
      {}, {std::max(image.extent.width >> level, 1U), std::max(image.extent.height >> level, 1U)}};
  const Format* format = find_format(view.info.format);
  const double bytes = 1.0 * area.extent.width * area.extent.height *
                       static_cast<unsigned>(image.samples) *
                       (format != nullptr ? format->block_bytes : 0);
  const unsigned flags = (covers(area, whole) ? 0 : FRAMESCOPE_OPS_PARTIAL) |
                         (view.image->shared ? FRAMESCOPE_OPS_SHARED : 0);
  return {static_cast<std::uint32_t>(std::min<double>(bytes, UINT32_MAX)),
          static_cast<std::uint8_t>(load_of(aspects)), static_cast<std::uint8_t>(store_of(aspects)),
          static_cast<std::uint8_t>(flags), 0};
}

framescope_attachment_ops ops_of(const ImageView& view, const VkRect2D& area,
                                 const VkAttachmentDescription& attachment) {
  const VkImageAspectFlags aspects = aspects_of(attachment.format);
  const std::array<AspectOps, 2> both{{{attachment.loadOp, attachment.storeOp},
                                       {attachment.stencilLoadOp, attachment.stencilStoreOp}}};
  const auto* first = both.data() + (aspects == VK_IMAGE_ASPECT_STENCIL_BIT ? 1 : 0);
  const auto* last = both.data() + ((aspects & VK_IMAGE_ASPECT_STENCIL_BIT) != 0 ? 2 : 1);
  return ops_of(view, area, {first, last});
}

bool is_opaque(const VkGraphicsPipelineCreateInfo& info) {
  const auto* blend = info.pColorBlendState;
  const auto* tests = info.pDepthStencilState;
  if (blend == nullptr || blend->attachmentCount != 1 || blend->logicOpEnable == VK_TRUE ||
      (tests != nullptr && (tests->depthTestEnable | tests->stencilTestEnable |
                            tests->depthBoundsTestEnable) != VK_FALSE) ||
      (info.pMultisampleState != nullptr &&
       info.pMultisampleState->alphaToCoverageEnable == VK_TRUE)) {
    return false;
  }
  // Those of Vulkan 1.0 switch nothing on or off.
  const auto is_harmless = [](VkDynamicState state) {
    return state <= VK_DYNAMIC_STATE_STENCIL_REFERENCE ||
           (state >= VK_DYNAMIC_STATE_CULL_MODE &&
            state <= VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE);
  };
  if (const auto* dynamic = info.pDynamicState;
      dynamic != nullptr &&
      !std::all_of(dynamic->pDynamicStates, dynamic->pDynamicStates + dynamic->dynamicStateCount,
                   is_harmless)) {
    return false;
  }
  constexpr VkColorComponentFlags kAllChannels = 0xF;
  return blend->pAttachments != nullptr && blend->pAttachments->blendEnable == VK_FALSE &&
         blend->pAttachments->colorWriteMask == kAllChannels;
}

VkRect2D area_of(const VkViewport& viewport) {
  // A negative height turns the picture over.
  const float top = std::min(viewport.y, viewport.y + viewport.height);
  const auto whole = [](float value) {
    return std::isfinite(value) ? static_cast<std::int32_t>(std::clamp(value, -1e9F, 1e9F)) : 0;
  };
  return {{whole(std::ceil(viewport.x)), whole(std::ceil(top))},
          {static_cast<std::uint32_t>(whole(std::abs(viewport.width))),
           static_cast<std::uint32_t>(whole(std::abs(viewport.height)))}};
}

void note_first_draw(Pass& pass, const framescope_draw_info& draw, const Pipeline* pipeline,
                     std::span<const VkRect2D> reach) {
  pass.drawn = true;
  const bool strip =
      draw.mode == FRAMESCOPE_MODE_TRIANGLE_STRIP || draw.mode == FRAMESCOPE_MODE_TRIANGLE_FAN;
  const bool quad = (strip || draw.mode == FRAMESCOPE_MODE_TRIANGLES) && draw.instances == 1 &&
                    (draw.vertices == 3 || draw.vertices == (strip ? 4 : 6));
  if (!quad || !pass.plain || pipeline == nullptr || !pipeline->opaque ||
      !std::ranges::all_of(reach, [&](const VkRect2D& each) { return covers(each, pass.area); })) {
    return;
  }
  for (Write& write : pass.writes) {
    if (is_color(write)) write.ops.flags |= FRAMESCOPE_OPS_OPAQUE_QUAD;
  }
}

void note_clear(Pass& pass, const cmd::ClearAttachments& clear) {
  const auto is_whole = [&](const VkClearRect& each) {
    return covers(each.rect, pass.area) && each.baseArrayLayer == 0 &&
           each.layerCount >= pass.layers;
  };
  if (!pass.plain || std::none_of(clear.pRects, clear.pRects + clear.rectCount, is_whole)) return;
  for (Write& write : pass.writes) {
    // Depth and stencil have had their effect on the draws so far.
    if (pass.drawn && !is_color(write)) continue;
    for (const VkClearAttachment& each : std::span(clear.pAttachments, clear.attachmentCount)) {
      if (clears(each, write)) write.ops.flags |= FRAMESCOPE_OPS_OVERWRITTEN;
    }
  }
}

}  // namespace framescope::vulkan
