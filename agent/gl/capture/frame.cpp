// Follows the core's word on whether to capture, and takes the pictures of passes and draws.
#include "gl/capture/frame.h"

#include <algorithm>

#include "gl/capture/capture.h"
#include "gl/state/targets.h"

namespace framescope::gl {
namespace {

unsigned aspects_of(const Context& c, Resource* resource, std::uint8_t slot) {
  if (resource == nullptr) {
    const ScreenFormat& format = c.draw_surface->format;
    return kColor | (format.depth > 0 ? kDepth : 0U) | (format.stencil > 0 ? kStencil : 0U);
  }
  const Resource& storage = *storage_of(resource);
  if (storage.kind == FRAMESCOPE_TARGET_BUFFER) return 0;
  if (slot == FRAMESCOPE_SLOT_DEPTH) return kDepth;
  if (slot == FRAMESCOPE_SLOT_STENCIL) return kStencil;
  const unsigned held = (has_aspect(storage.format, FRAMESCOPE_ASPECT_DEPTH) ? kDepth : 0U) |
                        (has_aspect(storage.format, FRAMESCOPE_ASPECT_STENCIL) ? kStencil : 0U);
  return held != 0 ? held : kColor;
}

framescope_picture_id picture(Capture& k, const Output& output, framescope_purpose purpose,
                              framescope_picture_size size = FRAMESCOPE_PICTURE_FULL) {
  return k.snapshots.picture(output.resource, output.image, purpose, size);
}

void give(const Capture& k, const Output& output, framescope_moment moment,
          framescope_picture_id id) {
  if (id != 0)
    framescope_capture_output(k.c.out, output.attachment, output.image.aspect, moment, id);
}

void picture_draw(Capture& k) {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::uint64_t bytes = 0;
  for (const Output& output : k.outputs) {
    const Image& image = output.image;
    width = std::max<std::uint32_t>(width, std::max(image.storage.extent.width >> image.level, 1));
    height =
        std::max<std::uint32_t>(height, std::max(image.storage.extent.height >> image.level, 1));
    bytes += output.bytes;
  }
  const framescope_picture_size size =
      framescope_capture_wants_picture(k.c.out, width, height, bytes);
  if (size == FRAMESCOPE_PICTURE_NONE) return;
  for (const Output& output : k.outputs)
    give(k, output, FRAMESCOPE_AFTER_DRAW, picture(k, output, FRAMESCOPE_FOR_DRAW, size));
}

void finish_step(Capture& k, unsigned aspects) {
  if (!k.c.pass) return;
  const Destination& pass = *k.c.pass;
  for (const Output& output : k.outputs)
    k.snapshots.wrote(output.resource, aspects & 1U << output.image.aspect);
  if (pass.kind == FRAMESCOPE_PASS_COPY && k.outputs.empty() && pass.attachments.size > 0)
    k.snapshots.wrote(pass.resources[0]);
  for (Resource* resource : k.shading.written) k.snapshots.wrote(resource);
  k.shading.written.clear();
  k.pictured_after = false;
  if (!k.may_call_gl()) return;
  const bool has_draws =
      pass.kind == FRAMESCOPE_PASS_RENDER || pass.kind == FRAMESCOPE_PASS_COMPUTE;
  if (has_draws && !k.outputs.empty()) picture_draw(k);
}

}  // namespace

void follow_capture(Context& c, Start start) noexcept {
  const std::uint32_t serial = framescope_capturing(c.out);
  if (serial == (c.capture ? c.capture->serial : 0)) return;
  c.capture.reset();
  if (serial == 0) return;
  if (c.lost) return framescope_capture_fail(c.out, "The GL context was lost.");
  try {
    c.capture = std::make_unique<Capture>(c, serial);
  } catch (const std::exception&) {
    return framescope_capture_fail(c.out, kOutOfMemory);
  }
  if (start == Start::kLate) {
    c.capture->note(
        "The request came after the frame's first calls, so those are not listed. "
        "The state that they set is complete.");
  }
}

void fail_capture(Context& c, const char* why) noexcept {
  if (c.capture == nullptr) return;
  c.capture.reset();
  framescope_capture_fail(c.out, why);
}

void begin_call(Context& c, Slot slot, std::span<const std::uint64_t> words) noexcept {
  c.capture->call = {slot, words};
}

void end_call(Context& c) noexcept {
  in_capture(c, [&c](Capture& k) {
    k.touched |= kCalls[k.call.hook()].touches;
    k.in_primitive = (c.stale & kInPrimitive) != 0;
    const std::optional<unsigned> writes = std::exchange(k.step_writes, std::nullopt);
    if (!writes) return framescope_capture_call(c.out, call_text(k));
    finish_step(k, *writes);
    // It may have been cancelled.
    if (framescope_capturing(c.out) != k.serial) c.capture.reset();
  });
}

void open_pass(Capture& k) {
  const Destination& pass = *k.c.pass;
  k.pass_aspects = 0;
  k.pictured_before = false;
  k.pictured_after = true;
  k.touched |= kState;
  for (std::uint32_t i = 0; i < pass.attachments.size; ++i) {
    const framescope_attachment& attachment = pass.attachments.items[i];
    Resource* resource = pass.resources[i];
    const unsigned aspects = aspects_of(k.c, resource, attachment.slot);
    k.pass_aspects |= aspects;
    if (resource == nullptr && k.c.read_surface != k.c.draw_surface) {
      k.note(
          "The screen has no pictures: the context reads from another surface than it draws to.");
      continue;
    }
    for (const framescope_aspect aspect :
         {FRAMESCOPE_ASPECT_COLOR, FRAMESCOPE_ASPECT_DEPTH, FRAMESCOPE_ASPECT_STENCIL}) {
      if ((aspects >> aspect & 1) == 0) continue;
      const Image image{storage_for_readback(k.c, resource), attachment.level, attachment.layer,
                        aspect};
      k.outputs.push_back({i, attachment.slot, resource, image, picture_bytes(image)});
    }
  }
}

void picture_before_pass(Capture& k) {
  if (!k.may_call_gl() || std::exchange(k.pictured_before, true)) return;
  for (const Output& output : k.outputs)
    give(k, output, FRAMESCOPE_BEFORE_PASS, picture(k, output, FRAMESCOPE_FOR_PASS));
}

void picture_after_pass(Capture& k) {
  if (std::exchange(k.pictured_after, true)) return;
  for (Output& output : k.outputs)
    output.after = k.may_call_gl() ? picture(k, output, FRAMESCOPE_FOR_PASS) : 0;
}

void close_pass(Capture& k) {
  if (!k.c.pass) return;
  if (!k.device_described && k.may_call_gl()) {
    const Readback::Quiet quiet(k.c.readback);
    describe_device(k.gl, k.c.out);
    k.device_described = true;
  }
  picture_after_pass(k);
  for (const Output& output : k.outputs) give(k, output, FRAMESCOPE_AFTER_PASS, output.after);
  k.outputs.clear();
}

void synchronised(Capture& k) {
  k.snapshots.wrote(nullptr);
  // The group's owners are each context and the registry's entry for it.
  if (k.c.shared.use_count() <= 2) return;
  k.snapshots.forget_all();
  k.interfaces.clear();
  k.shading.program_ids.clear();
  k.touched = kEverything;
}

}  // namespace framescope::gl
