// Advice is given in the words of the stream's graphics API.
#include "analysis/tile_traffic.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace framescope::analysis {
namespace {

struct Remedies {
  std::string_view for_store;
  std::string_view for_load;
};

Remedies remedies_in(std::string_view api) {
  if (api == "gl" || api == "gles") {
    return {
        "call glInvalidateFramebuffer on it after the pass's last draw, before binding another "
        "framebuffer",
        "clear all of it, or call glInvalidateFramebuffer on it, before the pass's first draw"};
  }
  if (api == "webgl2") {
    return {
        "call invalidateFramebuffer on it after the pass's last draw, before binding another "
        "framebuffer",
        "clear all of it, or call invalidateFramebuffer on it, before the pass's first draw"};
  }
  if (api == "webgl") {
    return {"detach it, or move to WebGL 2 and call invalidateFramebuffer after the last draw",
            "clear all of it before the pass's first draw"};
  }
  if (api == "vulkan") {
    return {"set its store op to VK_ATTACHMENT_STORE_OP_DONT_CARE",
            "set its load op to VK_ATTACHMENT_LOAD_OP_CLEAR or _DONT_CARE"};
  }
  if (api == "webgpu") return {"set its storeOp to 'discard'", "set its loadOp to 'clear'"};
  return {"discard it as the pass ends", "clear or discard it as the pass begins"};
}

/// One layer's share, at the level written, of the target's memory.
std::optional<std::uint64_t> bytes_moved(const Write& write) {
  if (write.ops.bytes != 0) return write.ops.bytes;
  const Target& target = *write.target;
  if (target.bytes == 0 || write.ops.has(wire::OpsFlags::Partial)) return std::nullopt;
  const auto texels = [&](std::uint32_t level) {
    const std::uint32_t shift = std::min(level, 31U);
    return 1.0 * std::max(target.width >> shift, 1U) * std::max(target.height >> shift, 1U);
  };
  double all = texels(0);
  for (std::uint32_t level = 1; level < std::min(target.levels, 32U); ++level) all += texels(level);
  const double bytes = static_cast<double>(std::min<std::uint64_t>(target.bytes, kMaxNumber));
  return std::llround(bytes * texels(write.level) / all / std::max(target.layers, 1U));
}

/// A program that has cleared a target in this frame is building a picture up in it, so a later
/// quad is likely to be one part of that.
bool was_cleared_before(const Pass& pass, const Write& write, const Frame& frame) {
  constexpr std::size_t kMostSearched = 256;
  const auto clears = [&](const Write& other) {
    return other.target->id == write.target->id && other.level == write.level &&
           other.layer == write.layer && other.ops.load == wire::LoadOp::Clear;
  };
  for (std::size_t index = 0; index < std::min(frame.passes.size(), kMostSearched); ++index) {
    const Pass& earlier = frame.passes[index];
    if (earlier.id == pass.id) break;
    if (std::ranges::any_of(earlier.shape->writes, clears)) return true;
  }
  return false;
}

bool stores_only_in_vain(const Pass& pass) {
  const auto stores = std::ranges::count_if(pass.shape->writes, [](const Write& write) {
    return write.ops.store == wire::StoreOp::Store || write.ops.store == wire::StoreOp::Unknown;
  });
  return std::popcount(pass.unread_stores) == stores;
}

void add_marks(AttachmentTraffic& traffic, const Ops& ops, bool unread, const Remedies& remedies) {
  const auto mark = [&](TrafficMark::Kind kind, const char* finding, std::string_view remedy) {
    traffic.marks.push_back({kind, finding + std::string(remedy) + "."});
  };
  if (ops.load == wire::LoadOp::Load && ops.has(wire::OpsFlags::Overwritten)) {
    mark(TrafficMark::Kind::kOverwrittenLoad,
         "It is loaded and then fully overwritten: ", remedies.for_load);
  } else if (ops.load == wire::LoadOp::Load && ops.has(wire::OpsFlags::OpaqueQuad)) {
    mark(TrafficMark::Kind::kLoadUnderQuad,
         "The first draw is an opaque quad. If that covers the target, ", remedies.for_load);
  }
  if (!unread) return;
  mark(TrafficMark::Kind::kUnreadStore, "Nothing reads this store before it is written over: ",
       traffic.resolved ? "leave out the resolve" : remedies.for_store);
}

}  // namespace

std::vector<AttachmentTraffic> traffic_of(const Pass& pass, const Frame& frame) {
  const std::vector<Write>& writes = pass.shape->writes;
  std::vector<AttachmentTraffic> all;
  if (std::ranges::none_of(writes, [](const Write& write) { return write.ops.known(); }))
    return all;
  Remedies remedies = remedies_in(view(frame.api));
  if (pass.shape->kind != wire::PassKind::Render) {
    remedies.for_store = "do not copy it";
  } else if (stores_only_in_vain(pass)) {
    remedies.for_store = "nothing else that the pass stores is read either, so try leaving it out";
  }
  for (const Write& write : writes) {
    Ops ops = write.ops;
    if (ops.has(wire::OpsFlags::OpaqueQuad) && was_cleared_before(pass, write, frame)) {
      ops.flags ^= static_cast<std::uint8_t>(wire::OpsFlags::OpaqueQuad);
    }
    const bool unread =
        all.size() < Pass::kMostJudged && (pass.unread_stores >> all.size() & 1) != 0;
    AttachmentTraffic& traffic = all.emplace_back();
    traffic.target = name_of(*write.target, *frame.lanes);
    traffic.slot = write.slot;
    traffic.level = write.level;
    traffic.layer = write.layer;
    traffic.resolved = ops.has(wire::OpsFlags::Resolved);
    traffic.load = ops.load;
    traffic.store = ops.store;
    const std::optional<std::uint64_t> none = 0;
    if (ops.load != wire::LoadOp::Unknown) {
      traffic.load_bytes = ops.load == wire::LoadOp::Load ? bytes_moved(write) : none;
    }
    if (ops.store != wire::StoreOp::Unknown) {
      traffic.store_bytes = ops.store == wire::StoreOp::Store ? bytes_moved(write) : none;
    }
    add_marks(traffic, ops, unread, remedies);
  }
  return all;
}

}  // namespace framescope::analysis
