// Reads each resource back once for as long as its content stays the same.
#include "gl/capture/snapshots.h"

#include <array>

#include "gl/state/labels.h"
#include "gl/state/targets.h"

namespace framescope::gl {
namespace {

/// Of a larger buffer, a frame may well read only a small part.
constexpr std::uint64_t kMostWholeBytes = 16 << 20;

/// By TextureType.
constexpr std::array<GLenum, kTextureTypes + 1> kTextureTargets = {GL_TEXTURE_1D,
                                                                   GL_TEXTURE_2D,
                                                                   GL_TEXTURE_RECTANGLE,
                                                                   GL_TEXTURE_3D,
                                                                   GL_TEXTURE_CUBE_MAP,
                                                                   GL_TEXTURE_1D_ARRAY,
                                                                   GL_TEXTURE_2D_ARRAY,
                                                                   GL_TEXTURE_CUBE_MAP_ARRAY,
                                                                   GL_TEXTURE_2D_MULTISAMPLE,
                                                                   GL_TEXTURE_2D_MULTISAMPLE_ARRAY,
                                                                   GL_TEXTURE_BUFFER,
                                                                   GL_TEXTURE_EXTERNAL_OES,
                                                                   GL_TEXTURE_2D};

}  // namespace

Storage storage_for_readback(const Context& c, Resource* resource) {
  if (resource == nullptr) {
    Storage screen;
    screen.target = c.queries.draws_to_front ? GL_FRONT : GL_BACK;
    if (c.read_surface == nullptr) return screen;
    screen.extent = c.read_surface->size;
    screen.samples = std::max(c.read_surface->format.samples, 1);
    return screen;
  }
  const Resource& storage = *storage_of(resource);
  const GLenum target = resource->kind == FRAMESCOPE_TARGET_RENDERBUFFER
                            ? GL_RENDERBUFFER
                            : kTextureTargets[static_cast<std::size_t>(resource->type)];
  return {target, resource->name, storage.format, storage.extent, storage.levels, storage.samples};
}

Snapshots::Kept& Snapshots::kept(const Resource* storage) {
  Kept& found = kept_[storage];
  if (storage != nullptr && (found.generation != storage->generation || storage->persistent)) {
    found = {};
    found.generation = storage->generation;
    found.streams = storage->persistent;
  }
  return found;
}

void Snapshots::wrote(Resource* resource, unsigned aspects) {
  if (aspects == 0) return;
  Kept& of = kept(storage_of(resource));
  std::erase_if(of.pictures,
                [aspects](const KeptPicture& each) { return (aspects >> each.aspect & 1) != 0; });
  of.textures.clear();
  if (resource == nullptr || storage_of(resource)->kind != FRAMESCOPE_TARGET_BUFFER) return;
  of.ranges.clear();
  of.spans.clear();
  of.streams = true;
  ++buffer_writes_;
}

framescope_picture_id Snapshots::picture(Resource* resource, const Image& image,
                                         framescope_purpose purpose, framescope_picture_size size) {
  std::vector<KeptPicture>& pictures = kept(storage_of(resource)).pictures;
  for (const KeptPicture& each : pictures) {
    // A draw's picture may yet give way to the budget, so it cannot stand in for a pass's.
    if (each.view == resource && each.target == image.storage.target && each.level == image.level &&
        each.layer == image.layer && each.aspect == image.aspect && each.purpose <= purpose &&
        each.size >= size) {
      return each.id;
    }
  }
  const framescope_picture_id id = c_.readback.picture(c_.out, image, purpose, size);
  pictures.push_back(
      {resource, image.storage.target, image.level, image.layer, image.aspect, purpose, size, id});
  return id;
}

framescope_texture_id Snapshots::texture(Resource* resource) {
  auto& textures = kept(storage_of(resource)).textures;
  for (const auto& [view, id] : textures) {
    if (view == Ref(resource)) return id;
  }
  const framescope_texture_id id = c_.readback.texture(
      c_.out, storage_for_readback(c_, resource),
      resource != nullptr ? target_of(c_, resource) : screen_target(c_, *c_.read_surface),
      resource != nullptr ? label_of(c_, *resource) : nullptr);
  textures.emplace_back(resource, id);
  return id;
}

void Snapshots::filled(Resource& buffer) {
  wrote(&buffer);
  kept(&buffer).streams = false;
}

bool Snapshots::keeps_whole(const Resource& buffer) {
  return buffer.bytes <= kMostWholeBytes && !kept(&buffer).streams;
}

framescope_buffer_id Snapshots::buffer(const Resource& buffer, std::uint64_t offset,
                                       std::uint64_t bytes) {
  const auto range =
      keeps_whole(buffer) ? std::pair(std::uint64_t{0}, UINT64_MAX) : std::pair(offset, bytes);
  const auto [place, added] = kept(&buffer).ranges.try_emplace(range);
  if (added) {
    place->second =
        c_.readback.buffer(c_.out, buffer.name, label_of(c_, buffer), range.first, range.second);
  }
  return place->second;
}

std::map<Snapshots::IndexRun, IndexSpan>& Snapshots::index_spans(const Resource& buffer) {
  return kept(&buffer).spans;
}

void Snapshots::forget_all() {
  for (auto& [storage, of] : kept_) of = {of.generation, of.streams, {}, {}, {}, {}};
  ++buffer_writes_;
}

}  // namespace framescope::gl
