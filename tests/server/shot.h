// A capture as an agent would send it, for the server's tests. It shares no code with the agent.
#pragma once

#include "encoder.h"

namespace framescope::testing {

/// Bytes that do not compress.
std::string noise(std::size_t size, std::uint32_t seed = 1);
std::string zstd_frame(std::string_view bytes);

struct ShotChunk {
  std::uint32_t blob = 0;
  std::uint64_t offset = 0;
  std::string data;
};

struct Shot {
  /// Its frame has two passes of one draw. The second leaves `picture`, 256 RGBA8 texels wide, on
  /// the screen. It names the picture's blob, then `others`, then one that the budget left out.
  explicit Shot(const std::string& picture, const std::vector<std::string>& others = {});

  [[nodiscard]] std::vector<wire::BlobId> blob_ids() const;
  [[nodiscard]] std::string offer() const { return offer(blob_ids()); }
  [[nodiscard]] std::string offer(const std::vector<wire::BlobId>& ids) const;
  /// Of every blob, in order.
  [[nodiscard]] std::vector<ShotChunk> chunks() const;
  [[nodiscard]] std::string payload(const std::vector<ShotChunk>& chunks) const;

  std::string id = "00000000000000c1";
  std::uint64_t frame = 1;
  std::int64_t first_pass = 1;
  /// As offered: the Frame comes first.
  std::vector<std::string> blobs;
};

std::string encode_status(const std::string& capture, wire::CaptureState state,
                          const std::string& reason = "", std::uint32_t draws = 0);
/// The part at `offset` of a picture that is 256 RGBA8 texels wide.
std::string encode_preview(std::uint32_t serial, const std::string& picture, std::size_t offset,
                           const std::string& problem = "");

}  // namespace framescope::testing
