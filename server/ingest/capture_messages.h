// The messages about captures and previews, as plain values.
#pragma once

#include "analysis/capture_pictures.h"
#include "analysis/units.h"
#include "schema/wire_generated.h"
#include "storage/blobs.h"

namespace framescope::ingest {

struct CaptureRequest {
  wire::When when{};
  /// 0 is any.
  std::uint32_t stream = 0;
  /// Zero leaves these two to the agent.
  analysis::Nanoseconds over{};
  analysis::Nanoseconds time{};
  analysis::Nanoseconds within{};
  std::uint64_t budget_bytes = 0;
};

struct StatusMessage {
  std::string capture;
  wire::When when{};
  wire::CaptureState state{};
  std::string reason;
  std::uint32_t draws = 0;
  std::uint32_t expected_draws = 0;
};

struct Offer {
  std::string capture;
  wire::When when{};
  std::uint32_t stream = 0;
  analysis::FrameNumber frame = 0;
  analysis::ContextId context{};
  analysis::PassNumber first_pass = 0;
  analysis::Nanoseconds time{};
  /// -1 is unknown.
  std::int64_t pause_ns = -1;
  std::int64_t usual_ns = -1;
  std::uint64_t budget_bytes = 0;
  std::vector<std::string> notes;
  /// At least one, all different, and within the protocol's limits.
  std::vector<storage::BlobId> blobs;
};

struct Chunk {
  std::uint32_t blob = 0;
  std::uint64_t offset = 0;
  /// Refers to the message's bytes.
  std::string_view data;
};

struct PayloadMessage {
  std::string capture;
  std::vector<Chunk> chunks;
};

struct PreviewWant {
  analysis::TargetId target{};
  std::uint8_t level = 0;
  std::uint32_t layer = 0;
  capture::Aspect aspect{};

  bool operator==(const PreviewWant&) const = default;
};

struct PreviewMessage {
  std::uint32_t serial = 0;
  /// If there is none, the layout is a picture's, and within the protocol's limits.
  std::optional<std::string> problem;
  analysis::PictureLayout layout;
  std::uint64_t offset = 0;
  /// Refers to the message's bytes.
  std::string_view data;

  [[nodiscard]] std::uint64_t bytes() const {
    return std::uint64_t{layout.width} * layout.height * layout.texel_bytes();
  }
};

}  // namespace framescope::ingest
