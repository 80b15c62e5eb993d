// One offered capture on its way into the archive. It outlives the connection that offered it.
#pragma once

#include "analysis/scope.h"
#include "ingest/messages.h"
#include "storage/captures.h"

namespace framescope::ingest {

/// What the recording knows of the offer's first `passes` passes; empty if it lacks the frame.
using Recall = std::function<std::vector<analysis::PassPast>(
    const std::string& recording, const Offer& offer, std::size_t passes)>;

/// For one thread at a time. Its functions throw analysis::Malformed if the agent broke the
/// protocol, and capture::BadCapture or storage::BadBlob if the capture can never be stored. After
/// any exception it can only be destroyed.
class Transfer {
 public:
  Transfer(storage::Archive& archive, Offer offer);

  [[nodiscard]] const Offer& offer() const { return offer_; }
  /// Says what is still lacking.
  [[nodiscard]] Reply wanted() const;
  /// Skips a chunk that is not lacking.
  void take(const Chunk& chunk);
  [[nodiscard]] bool whole() const { return next_ == offer_.blobs.size(); }

  /// Uncompressed bytes: those that the archive lacked at first, and how many of them have come.
  [[nodiscard]] std::uint64_t total() const { return total_; }
  [[nodiscard]] std::uint64_t done() const { return done_ + intake_.offset(); }

  /// So that they need not come again, even if the server is killed.
  void store_whole_blobs() { intake_.store(); }
  /// Once it is whole: verifies the capture, and returns when it is on disk.
  void finish(const std::string& recording, const Recall& recall);

 private:
  void skip_present_blobs();

  storage::Archive& archive_;
  Offer offer_;
  storage::BlobHold hold_;
  storage::BlobIntake intake_;
  std::vector<bool> lacking_;
  /// The first blob that is lacking.
  std::size_t next_ = 0;
  std::uint64_t total_ = 0;
  std::uint64_t done_ = 0;
};

/// Stores a capture whose blobs are all in the archive, `frame` among them. `when` is null for an
/// imported one. False, having changed nothing, if its id is taken.
bool store_capture(storage::Archive& archive, const capture::CheckedCapture& capture,
                   const std::string& frame, std::optional<wire::When> when);

/// The blobs that the frame names and kept.
std::vector<storage::BlobId> blobs_of(const capture::Frame& frame);

/// Such as "2025-01-31T12:00:00.000Z".
std::string iso_8601(std::int64_t unix_ns);
/// Null for 0.
inline std::optional<std::string> iso_8601_if_any(std::int64_t unix_ns) {
  return unix_ns == 0 ? std::nullopt : std::optional(iso_8601(unix_ns));
}

}  // namespace framescope::ingest
