// Writes a batch's facts as the wire's three FlatBuffers.
#pragma once

#include <array>

#include "core/definitions.h"
#include "core/facts.h"
#include "core/registry.h"
#include "core/thread_reporter.h"

namespace framescope::core {

/// What each function returns is good until the next call, and is empty if there is nothing to say.
class TierWriter {
 public:
  using Bytes = std::span<const std::uint8_t>;

  /// The builder's block must hold `most_bytes`.
  TierWriter(Arena& arena, const Registry& registry, const Facts& facts,
             const PresentationLog& presentations, Targets& targets, Builder& builder);
  static std::size_t most_bytes(const Facts& facts, const Capacities& capacities);

  /// From here on, everything is defined again.
  void start_segment();
  /// `threads` may be null.
  Bytes frames(bool last, ThreadReporter* threads);
  Bytes passes(ThreadReporter* threads);
  Bytes draws();

 private:
  template <class T>
  using Tables = flatbuffers::Offset<flatbuffers::Vector<flatbuffers::Offset<T>>>;

  template <class T, class Write>
  Tables<T> tables(std::size_t count, Write write);
  template <class T>
  Bytes finish(flatbuffers::Offset<T> root);

  Tables<wire::Stream> streams(bool last);
  Tables<wire::Property> properties();
  Tables<wire::Presentation> presentations();
  Tables<wire::Thread> thread_definitions(ThreadReporter& threads);
  flatbuffers::Offset<wire::Presents> presents();
  flatbuffers::Offset<wire::Timings> timings();
  flatbuffers::Offset<wire::Passes> pass_columns();
  flatbuffers::Offset<flatbuffers::String> name(framescope_name_id id);

  const Registry& registry_;
  const Facts& facts_;
  const PresentationLog& presentations_;
  Targets& targets_;
  Builder& builder_;
  Definitions definitions_;
  FixedList<flatbuffers::uoffset_t> offsets_;
  FixedList<wire::Deletion> deletions_;
  std::array<bool, wire::kMaxStreams> streams_sent_{};
  std::array<framescope_name_id, Registry::kMaxProperties> properties_sent_{};
  bool presentations_repeated_ = false;
  /// What the texts of rare facts may still take of this batch.
  std::size_t text_budget_ = 0;
};

}  // namespace framescope::core
