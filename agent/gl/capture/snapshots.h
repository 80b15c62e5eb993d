// What a capture has kept of each texture, renderbuffer and buffer, until that is next written.
#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "gl/capture/pipeline_state.h"
#include "gl/state/context.h"

namespace framescope::gl {

/// The least and greatest index that a draw uses. It is empty if `first` is the greater.
struct IndexSpan {
  std::int64_t first = INT64_MAX;
  std::int64_t last = INT64_MIN;
  bool empty() const { return first > last; }
};

/// A null resource is the screen.
Storage storage_for_readback(const Context& c, Resource* resource);

class Snapshots {
 public:
  /// An offset, a count, an index's bytes and the restart index.
  using IndexRun = std::tuple<std::uint64_t, std::uint32_t, std::uint32_t, std::int64_t>;

  explicit Snapshots(Context& c) : c_(c) {}

  // A null resource is the screen.
  void wrote(Resource* resource, unsigned aspects = kAllAspects);
  framescope_picture_id picture(Resource* resource, const Image& image, framescope_purpose purpose,
                                framescope_picture_size size);
  framescope_texture_id texture(Resource* resource);

  /// The program has given the buffer all its content.
  void filled(Resource& buffer);
  /// Whether one snapshot of the whole buffer is to serve every draw. Those that stream data would
  /// need a new one each time, and hold leftovers that differ from frame to frame.
  bool keeps_whole(const Resource& buffer);
  /// Keeps at least that range.
  framescope_buffer_id buffer(const Resource& buffer, std::uint64_t offset, std::uint64_t bytes);
  /// Where to remember which indices the buffer's runs hold.
  std::map<IndexRun, IndexSpan>& index_spans(const Resource& buffer);

  void forget_all();
  /// Goes up whenever a buffer's snapshots are dropped.
  std::uint32_t buffer_writes() const { return buffer_writes_; }

 private:
  struct KeptPicture {
    const Resource* view;
    GLenum target;
    GLint level;
    GLint layer;
    framescope_aspect aspect;
    framescope_purpose purpose;
    framescope_picture_size size;
    framescope_picture_id id;
  };
  /// All by the resource that owns the storage, so that a write through one view reaches the
  /// others.
  struct Kept {
    std::uint32_t generation = 0;
    bool streams = false;
    std::vector<KeptPicture> pictures;
    std::vector<std::pair<Ref<Resource>, framescope_texture_id>> textures;
    std::map<std::pair<std::uint64_t, std::uint64_t>, framescope_buffer_id> ranges;
    std::map<IndexRun, IndexSpan> spans;
  };

  Kept& kept(const Resource* storage);

  Context& c_;
  std::unordered_map<const Resource*, Kept> kept_;
  std::uint32_t buffer_writes_ = 0;
};

}  // namespace framescope::gl
