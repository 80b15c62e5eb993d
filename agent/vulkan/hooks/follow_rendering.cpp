// Follows render passes and dynamic rendering: what they write, resolve and clear.
#include <bit>

#include "vulkan/api/formats.h"
#include "vulkan/hooks/followers.h"
#include "vulkan/state/traffic.h"

namespace framescope::vulkan {
namespace {

bool is_read_only(VkImageLayout layout) {
  return layout == VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL ||
         layout == VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_OPTIMAL ||
         layout == VK_IMAGE_LAYOUT_STENCIL_READ_ONLY_OPTIMAL ||
         layout == VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL;
}

std::uint8_t slot_of_aspects(VkImageAspectFlags aspects) {
  if ((aspects & VK_IMAGE_ASPECT_STENCIL_BIT) == 0) return FRAMESCOPE_SLOT_DEPTH;
  return (aspects & VK_IMAGE_ASPECT_DEPTH_BIT) != 0 ? FRAMESCOPE_SLOT_DEPTH_STENCIL
                                                    : FRAMESCOPE_SLOT_STENCIL;
}

/// The view is null if the attachment is unused, or unknown.
struct Attached {
  ImageView* view = nullptr;
  framescope_attachment_ops ops{};
};

/// Gathers a pass's attachments, so that each has its share of the room for layers.
class Attachments {
 public:
  Attachments(Recorder& recorder, Pass& pass) : recorder_(recorder), pass_(pass) {}

  void add(const Attached& drawn, std::uint32_t slot, const Attached& resolved) {
    if (drawn.view == nullptr) return;
    const auto place = static_cast<std::uint8_t>(slot);
    // The resolved picture comes first: it is the one that is read later, and that names the pass.
    if (resolved.view != nullptr) {
      push(resolved, place, true);
      recorder_.tally(FRAMESCOPE_TALLY_RESOLVES);
    }
    push(drawn, place, false);
  }

  void add_color(const Attached& drawn, std::size_t index, const Attached& resolved) {
    if (index < FRAMESCOPE_SLOT_DEPTH) add(drawn, static_cast<std::uint32_t>(index), resolved);
  }

  /// A depth buffer that is only tested against is read, not written.
  void add_depth(const Attached& drawn, std::uint8_t slot, VkImageLayout layout,
                 const Attached& resolved) {
    if (drawn.view != nullptr && resolved.view == nullptr && is_read_only(layout)) {
      recorder_.add_read(pass_, drawn.view->image.get());
    } else {
      add(drawn, slot, resolved);
    }
  }

  /// With a view mask, its views are drawn into; otherwise the first `layers` layers.
  void finish(std::uint32_t view_mask, std::uint32_t layers) {
    pass_.layers = view_mask == 0 ? layers : 1;
    if (view_mask == 0) view_mask = layers >= 32 ? UINT32_MAX : (1U << layers) - 1;
    for (const Write& first : std::span(writes_).first(count_)) {
      std::size_t room = FRAMESCOPE_MAX_ATTACHMENTS / count_;
      for (std::uint32_t left = view_mask; left != 0 && room > 0; left &= left - 1, --room) {
        Write write = first;
        write.layer += std::countr_zero(left);
        recorder_.add_write(pass_, write);
      }
    }
  }

 private:
  void push(const Attached& attached, std::uint8_t slot, bool resolved) {
    ImageView& view = *attached.view;
    const auto same = [&](const Write& write) { return write.view == &view; };
    if (count_ == writes_.size() || std::any_of(writes_.begin(), writes_.begin() + count_, same))
      return;
    Write& write = writes_[count_++] = write_of(view, slot);
    write.resolved = resolved;
    write.ops = attached.ops;
    if (!resolved) return;
    write.ops.flags |= FRAMESCOPE_OPS_RESOLVED;
    // Depth may be resolved without stencil.
    if (pass_.plain && slot < FRAMESCOPE_SLOT_DEPTH) write.ops.flags |= FRAMESCOPE_OPS_OVERWRITTEN;
  }

  Recorder& recorder_;
  Pass& pass_;
  std::array<Write, FRAMESCOPE_MAX_ATTACHMENTS> writes_;
  std::size_t count_ = 0;
};

bool clears_on_load(const VkAttachmentDescription& attachment) {
  const VkImageAspectFlags aspects = aspects_of(attachment.format);
  return (aspects != VK_IMAGE_ASPECT_STENCIL_BIT &&
          attachment.loadOp == VK_ATTACHMENT_LOAD_OP_CLEAR) ||
         ((aspects & VK_IMAGE_ASPECT_STENCIL_BIT) != 0 &&
          attachment.stencilLoadOp == VK_ATTACHMENT_LOAD_OP_CLEAR);
}

void begin_render_pass(Recorder& r, const VkRenderPassBeginInfo& info) {
  Pass& pass = r.begin_render_pass(0);
  RenderPass* render_pass = r.device.render_passes.find(info.renderPass);
  Framebuffer* framebuffer = r.device.framebuffers.find(info.framebuffer);
  if (render_pass == nullptr || framebuffer == nullptr) return;
  r.recording->hold(*render_pass);
  r.recording->hold(*framebuffer);
  pass.named_by = render_pass;
  pass.area = info.renderArea;
  pass.plain = render_pass->subpasses.size() == 1 && render_pass->subpasses[0].inputs.empty();

  const auto* given = find_in_chain<VkRenderPassAttachmentBeginInfo>(
      info.pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);
  const auto view = [&](const VkAttachmentReference& reference) -> ImageView* {
    const std::uint32_t index = reference.attachment;
    if (index < framebuffer->views.size()) return framebuffer->views[index].get();
    if (given == nullptr || index >= given->attachmentCount) return nullptr;
    return r.device.image_views.find(given->pAttachments[index]);
  };
  const auto attached = [&](const VkAttachmentReference& reference) -> Attached {
    ImageView* found = view(reference);
    if (found == nullptr || reference.attachment >= render_pass->attachments.size()) return {};
    return {found, ops_of(*found, pass.area, render_pass->attachments[reference.attachment])};
  };

  // The last subpass's colours come first, since they are what the pass is for.
  Attachments attachments(r, pass);
  std::uint32_t view_mask = 0;
  for (auto subpass = render_pass->subpasses.rbegin(); subpass != render_pass->subpasses.rend();
       ++subpass) {
    view_mask |= subpass->view_mask;
    for (std::size_t i = 0; i < subpass->colors.size(); ++i) {
      attachments.add_color(
          attached(subpass->colors[i]), i,
          i < subpass->resolves.size() ? attached(subpass->resolves[i]) : Attached{});
    }
  }
  for (const Subpass& subpass : render_pass->subpasses) {
    if (ImageView* depth = view(subpass.depth)) {
      attachments.add_depth(attached(subpass.depth),
                            slot_of_aspects(aspects_of(depth->info.format)), subpass.depth.layout,
                            attached(subpass.depth_resolve));
    }
  }
  attachments.finish(view_mask, framebuffer->info.layers);

  const auto written = [&](const Resource* image) {
    return std::any_of(pass.writes.begin(), pass.writes.end(),
                       [&](const Write& write) { return write.resource == image; });
  };
  for (const Subpass& subpass : render_pass->subpasses) {
    for (const VkAttachmentReference& input : subpass.inputs) {
      if (const ImageView* read = view(input)) r.add_read(pass, read->image.get());
    }
  }
  // What one subpass leaves for the next never leaves the pass.
  std::erase_if(pass.reads, written);
  if (std::any_of(render_pass->attachments.begin(), render_pass->attachments.end(),
                  clears_on_load)) {
    r.clear();
  }
}

}  // namespace

void follow(Recorder& r, const cmd::BeginRenderPass& a) {
  begin_render_pass(r, *a.pRenderPassBegin);
}
void follow(Recorder& r, const cmd::BeginRenderPass2& a) {
  begin_render_pass(r, *a.pRenderPassBegin);
}

void follow(Recorder& r, const cmd::BeginRendering& a) {
  const VkRenderingInfo& info = *a.pRenderingInfo;
  Pass& pass = r.begin_render_pass(info.flags);
  pass.area = info.renderArea;
  pass.plain = true;
  bool clears = false;
  const auto view = [&](const VkRenderingAttachmentInfo* attachment) {
    ImageView* found =
        attachment != nullptr ? r.device.image_views.find(attachment->imageView) : nullptr;
    clears |= found != nullptr && attachment->loadOp == VK_ATTACHMENT_LOAD_OP_CLEAR;
    return found;
  };
  const auto attached = [&](ImageView* found, std::initializer_list<AspectOps> aspects) {
    return found != nullptr ? Attached{found, ops_of(*found, pass.area, aspects)} : Attached{};
  };
  const auto ops_in = [](const VkRenderingAttachmentInfo& attachment) {
    return AspectOps{attachment.loadOp, attachment.storeOp};
  };
  const auto resolved = [&](const VkRenderingAttachmentInfo& attachment) {
    return attached(attachment.resolveMode != VK_RESOLVE_MODE_NONE
                        ? r.device.image_views.find(attachment.resolveImageView)
                        : nullptr,
                    {{VK_ATTACHMENT_LOAD_OP_DONT_CARE, VK_ATTACHMENT_STORE_OP_STORE}});
  };

  const std::uint64_t resolves_before = r.recording->tallies[FRAMESCOPE_TALLY_RESOLVES];
  Attachments attachments(r, pass);
  for (std::uint32_t i = 0; i < info.colorAttachmentCount; ++i) {
    const VkRenderingAttachmentInfo& color = info.pColorAttachments[i];
    attachments.add_color(attached(view(&color), {ops_in(color)}), i, resolved(color));
  }
  ImageView* depth = view(info.pDepthAttachment);
  ImageView* stencil = view(info.pStencilAttachment);
  if (depth != nullptr || stencil != nullptr) {
    const VkRenderingAttachmentInfo& either =
        depth != nullptr ? *info.pDepthAttachment : *info.pStencilAttachment;
    const bool writes_stencil =
        stencil != nullptr && !is_read_only(info.pStencilAttachment->imageLayout);
    attachments.add_depth(
        attached(depth != nullptr ? depth : stencil,
                 {ops_in(either), ops_in(stencil != nullptr ? *info.pStencilAttachment : either)}),
        stencil == nullptr ? FRAMESCOPE_SLOT_DEPTH
        : depth == nullptr ? FRAMESCOPE_SLOT_STENCIL
                           : FRAMESCOPE_SLOT_DEPTH_STENCIL,
        writes_stencil ? info.pStencilAttachment->imageLayout : either.imageLayout,
        resolved(either));
  }
  attachments.finish(info.viewMask, info.layerCount);
  // Only a pass's first part loads, and only its last resolves.
  if (pass.suspends) r.recording->tallies[FRAMESCOPE_TALLY_RESOLVES] = resolves_before;
  if (clears && !pass.resumes) r.clear();
}

void follow(Recorder& r, const cmd::EndRenderPass& /*a*/) { r.end_render_pass(); }
void follow(Recorder& r, const cmd::EndRenderPass2& /*a*/) { r.end_render_pass(); }
void follow(Recorder& r, const cmd::EndRendering& /*a*/) { r.end_render_pass(); }
void follow(Recorder& r, const cmd::ClearAttachments& a) { r.clear_attachments(a); }

}  // namespace framescope::vulkan
