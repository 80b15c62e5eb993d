// A store is unread only if a later pass clears or discards all of it first. Whatever might have
// read it, or is missing from the frame, leaves its fate unknown.
#include "analysis/stores.h"

#include <algorithm>

namespace framescope::analysis {
namespace {

// Past these, a store is not followed.
constexpr std::size_t kMaxTargetsFollowed = 4096;
constexpr std::size_t kMaxPartsFollowed = 64;

std::uint64_t verdict_bit(std::uint8_t slot, bool resolved) {
  return std::uint64_t{1} << (slot % 32 + (resolved ? 32 : 0));
}

std::uint64_t verdict_bit(const Write& write) {
  return verdict_bit(write.slot, write.ops.has(wire::OpsFlags::Resolved));
}

/// Depth alone, or stencil alone, leaves the other as it was.
bool has_all_aspects_of(std::uint8_t slot, std::uint8_t earlier) {
  return slot == earlier || slot == kDepthStencilSlot || std::max(slot, earlier) < kFirstDepthSlot;
}

bool is_followed(const Write& write) {
  return write.ops.store == wire::StoreOp::Store && !write.ops.has(wire::OpsFlags::Shared) &&
         write.slot < kStorageSlot;
}

}  // namespace

void Stores::settle(const Waiting& store, Fate fate) {
  // A pass that is long gone has been forgotten.
  const auto found = verdicts_.find(store.pass);
  if (found == verdicts_.end()) return;
  Verdicts& verdicts = found->second;
  const std::uint64_t bit = verdict_bit(store.slot, store.resolved);
  verdicts.unread = fate == Fate::kUnread ? verdicts.unread | bit : verdicts.unread & ~bit;
  if (fate == Fate::kNeeded) verdicts.needed |= bit;
}

void Stores::settle_all(TargetId target, Fate fate) {
  const auto found = waiting_.find(target);
  if (found == waiting_.end()) return;
  for (const auto& part : found->second.parts) settle(part.second, fate);
  waiting_.erase(found);
}

void Stores::follow(const Pass& pass, const Write& write) {
  const TargetId target = write.target->id;
  const std::uint32_t part = std::uint32_t{write.level} << 16 | write.layer;
  // What a pass without ops reports may stand for more levels and layers than it names.
  if (write.ops.load == wire::LoadOp::Unknown) settle_all(target, Fate::kUnknown);
  if (const auto stores = waiting_.find(target); stores != waiting_.end()) {
    auto& parts = stores->second.parts;
    if (const auto earlier = parts.find(part); earlier != parts.end()) {
      Fate fate = Fate::kUnknown;
      if (write.ops.ignores_contents() && has_all_aspects_of(write.slot, earlier->second.slot)) {
        fate = Fate::kUnread;
      } else if (!write.ops.has(wire::OpsFlags::Overwritten)) {
        fate = Fate::kNeeded;
      }
      settle(earlier->second, fate);
      parts.erase(earlier);
    }
    if (parts.empty()) waiting_.erase(stores);
  }
  if (!is_followed(write)) return;
  verdicts_.try_emplace(pass.id);
  const Waiting store{pass.id, write.slot, write.ops.has(wire::OpsFlags::Resolved)};
  if (waiting_.size() == kMaxTargetsFollowed && !waiting_.contains(target)) {
    return settle(store, Fate::kUnknown);
  }
  TargetStores& stores = waiting_[target];
  if (stores.parts.size() == kMaxPartsFollowed) return settle(store, Fate::kUnknown);
  stores.for_shaders = shaders_can_read(*write.target);
  shaders_may_read_ |= stores.for_shaders;
  stores.parts[part] = store;
}

void Stores::follow(const Pass& pass) {
  for (const TargetRef& read : pass.shape->reads) settle_all(read->id, Fate::kNeeded);
  if (pass.reads_unknown && std::exchange(shaders_may_read_, false)) {
    for (auto at = waiting_.begin(); at != waiting_.end();) {
      const auto& [target, stores] = *at++;
      if (stores.for_shaders) settle_all(target, Fate::kUnknown);
    }
  }
  for (const Write& write : pass.shape->writes) follow(pass, write);
}

void Stores::update(Frame& frame) {
  if (!frame.has_every_pass() || frame.number != frame.previous + 1) {
    waiting_.clear();
    for (auto& item : verdicts_) item.second.unread = 0;
    if (!frame.has_every_pass()) return;
  }
  for (const Pass& pass : frame.passes) follow(pass);
  for (const Pass& pass : frame.passes) {
    for (const Write& write : pass.shape->writes) {
      const Target& target = *write.target;
      if (target.kind == wire::TargetKind::Screen) settle_all(target.id, Fate::kNeeded);
      if (is_followed(write) && std::ranges::binary_search(frame.used_outside, target.id)) {
        // Until a context has presented, its own passes count as uses from outside.
        Verdicts& verdicts = verdicts_[pass.id];
        verdicts.unread &= ~verdict_bit(write);
        if (frame.previous != 0) verdicts.needed |= verdict_bit(write);
      }
    }
  }
  // The last frame often deletes everything, and must keep what the others showed.
  for (const TargetId target : frame.deleted) waiting_.erase(target);

  for (Pass& pass : frame.passes) {
    const auto found = verdicts_.find(pass.id);
    if (found == verdicts_.end()) continue;
    const std::uint64_t unread = found->second.unread & ~found->second.needed;
    const std::vector<Write>& writes = pass.shape->writes;
    for (std::size_t index = 0; index < std::min(writes.size(), Pass::kMostJudged); ++index) {
      if (is_followed(writes[index]) && (unread & verdict_bit(writes[index])) != 0) {
        pass.unread_stores |= 1U << index;
      }
    }
  }
}

}  // namespace framescope::analysis
