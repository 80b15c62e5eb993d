// Decides which stream's frame each pass and each row of tallies belongs to.
#pragma once

#include <deque>

#include "analysis/dictionary.h"
#include "analysis/gpu_time.h"

namespace framescope::analysis {

class PassRouter {
 public:
  /// Notes which contexts present. Enough for a batch whose own frames are not wanted.
  void skim(const Facts& facts);
  /// Holds the batch's passes and loose tallies until presents claim them.
  void add(const Facts& facts, const Dictionary& dictionary);
  /// Takes the work of the frame that `present` ends. Its tallies are corrected to match.
  FrameWork claim(PresentRow present, const Dictionary& dictionary);

  /// Gives up on what came before batch `sequence`.
  void expire_before(Sequence sequence);
  [[nodiscard]] bool presents(ContextId context) const {
    const auto found = contexts_.find(context);
    return found != contexts_.end() && found->second.presents;
  }
  [[nodiscard]] std::size_t waiting() const { return waiting_; }
  /// The earliest batch with a pass that still waits.
  [[nodiscard]] std::optional<Sequence> oldest() const;
  /// Passes that no frame has had: those given up on, and those of contexts that do not present.
  [[nodiscard]] std::int64_t never_presented() const;
  /// Removes from that count, and returns, the passes given up on from before batch `sequence`.
  std::int64_t take_never_presented(Sequence sequence);

 private:
  struct Waiting {
    PassRow row;
    /// The streams whose frames it was shared into.
    std::vector<StreamId> shared_with;
  };
  struct Context {
    /// By rising number.
    std::deque<Waiting> passes;
    /// How many of them count as passes and were not shared.
    std::int64_t unshared = 0;
    PassNumber next_pass = 0;
    bool presents = false;
    Sequence last_heard = 0;
  };
  struct Writer {
    ContextId context{};
    PassNumber number = 0;
    Sequence sequence = 0;
  };
  using Writers = std::multimap<Nanoseconds, Writer>;
  struct LooseTallies {
    TalliesRow row;
    Sequence sequence = 0;
  };

  void pop(Context& context);
  Waiting* find(const Writer& writer);
  /// False if the frame's stream has had it already, or too many streams have.
  bool share_pass(Waiting& pass, FrameWork& work);
  /// For a frame that may have read anything: what ran meanwhile on contexts that do not present.
  void share_recent(FrameWork& work);
  void share_writers(const Writers& writers, FrameWork& work);
  void share(FrameWork& work);
  void add_loose_tallies(PresentRow& present);

  std::map<ContextId, Context> contexts_;
  std::size_t waiting_ = 0;
  /// The passes of contexts that do not present, by what they write and when they began.
  std::unordered_map<TargetId, Writers> writers_;
  std::map<StreamId, Writers> screen_writers_;
  /// Passes that another stream's present claimed, but that write this stream's screen.
  std::map<StreamId, std::deque<PassRow>> adopted_;
  std::multimap<Nanoseconds, LooseTallies> loose_tallies_;
  std::map<Sequence, std::int64_t> given_up_;
};

}  // namespace framescope::analysis
