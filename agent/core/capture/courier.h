// The background thread's part in captures: takes the server's wishes, and sends what comes of
// them.
#pragma once

#include <optional>

#include "core/builder.h"
#include "core/compressor.h"
#include "core/registry.h"
#include "core/targets.h"
#include "schema/wire_generated.h"

namespace framescope::core {

class Courier {
 public:
  using Message = std::span<const std::uint8_t>;

  Courier(Arena& arena, const framescope_allocator& allocator, Registry& registry);
  ~Courier();

  /// Takes the captures that contexts have closed. Their records must be drained before `finish`.
  bool collect();
  void finish(const Targets& targets);
  /// Ends the requests whose time is up, and frees the captures that were cancelled.
  void tidy();
  bool has_captures() const { return first_ != nullptr; }
  /// Takes the memory for sending them, unless it has it. False if memory is short.
  bool has_tools();

  /// Everything is told and offered again on a new connection.
  void connected();
  /// Ignores a message that is not about captures or previews.
  void take(const wire::Message& message);
  /// Good until the next call. Empty if there is nothing to say.
  Message next();
  /// Adds the captures that are not yet in the file. The link must be down, since it may otherwise
  /// be reading the last message.
  void save(platform::AppendedFile& file);
  void release_saved();

 private:
  /// Taken with the first capture or preview. It then stays, since the link may be reading it.
  struct Tools {
    Tools(const framescope_allocator& allocator, std::uint32_t most_blobs);
    bool ready() const { return !arena.failed(); }
    flatbuffers::Offset<flatbuffers::Vector<std::uint8_t>> pack(std::span<const std::byte> chunk);

    Arena arena;
    Builder builder;
    Compressor compressor;
    std::span<std::uint8_t> packed;
    /// A bit for each blob of the open offer.
    std::span<std::uint8_t> wanted;
  };
  enum class Stage : std::uint8_t { kToOffer, kOffered, kSending };
  struct Told {
    std::uint64_t ticket = 0;
    std::optional<std::uint32_t> draws;
    Nanoseconds time{};
  };

  void take(const wire::CaptureRequest& request);
  void take(const wire::BlobsWanted& wanted);
  void take(const wire::CaptureStored& stored);
  Message status(std::uint64_t id, When when, wire::CaptureState state, const char* reason,
                 std::uint32_t draws = 0, std::uint32_t expected = 0);
  Message next_status();
  Message next_preview_part();
  Message offer(const Capture& capture);
  Message next_payload(const Capture& capture);
  void release(Capture* capture);
  void drop_preview();

  framescope_allocator allocator_;
  Registry& registry_;
  Requests& requests_;
  Builder small_;
  Tools* tools_ = nullptr;
  std::span<Told> told_;
  /// The last request that there was no room for.
  std::optional<std::pair<std::uint64_t, When>> turned_down_;

  /// Newest first.
  Capture* collected_ = nullptr;
  /// Oldest first. This one is being sent.
  Capture* first_ = nullptr;
  Stage stage_ = Stage::kToOffer;
  std::uint32_t blob_ = 0;
  std::uint64_t offset_ = 0;

  Preview* preview_ = nullptr;
  std::uint64_t preview_offset_ = 0;
  Nanoseconds preview_deadline_{};
};

}  // namespace framescope::core
