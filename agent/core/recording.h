// One recording: owns the contexts, and moves what they append towards the server.
#pragma once

#include <array>
#include <atomic>
#include <optional>

#include "core/context.h"
#include "core/sender.h"
#include "core/settings.h"

namespace framescope::core {

class Recording {
 public:
  /// Takes all its memory now, but for the contexts'.
  Recording(const Settings& settings, Link& link, Clock clock);
  ~Recording();
  bool ready() const { return !arena_.failed(); }

  // For any thread.

  const char* id() const { return id_.data(); }
  Registry& registry() { return registry_; }
  const Registry& registry() const { return registry_; }
  const framescope_allocator& allocator() const { return allocator_; }
  Link& link() const { return link_; }
  Context* open_context(const char* name);
  void set_quality(const char* profile, double render_scale);
  /// Names the calling thread.
  void name_thread(const char* name);
  /// Only before the first pump. It must last as long as the recording is used.
  void set_thread_reporter(ThreadReporter* threads);
  /// Only once no other thread uses them.
  void close_contexts();

  // For the one thread that pumps.

  /// Empties the rings, spools a batch if one is due, and talks to the server. Never waits.
  void pump();
  /// Spools the last batch and, if the spool is a file, leaves unsent captures beside it. Later
  /// records are ignored.
  void finish();
  /// Whether the server has all that there is to send.
  bool delivered() const { return (spool_.empty() && !sending_captures()) || !has_drawn_; }
  bool sending_captures() const { return courier_.has_captures(); }
  Sender& sender() { return sender_; }

  /// For a forked child, whose copy of the recording is never pumped.
  void disown() { file_.disown(); }

 protected:
  /// Only while it is being made.
  Arena& arena() { return arena_; }
  /// Takes now the memory that sending captures needs. False if it is short.
  bool prepare_for_captures() { return courier_.has_tools(); }

 private:
  std::span<std::byte> spool_memory(const Settings& settings);
  void drain();

  framescope_allocator allocator_;
  std::size_t buffer_bytes_;
  std::array<char, 17> id_;
  Link& link_;
  Arena arena_;
  Registry registry_;
  platform::MappedFile file_;
  platform::AppendedFile unsent_captures_;
  Spool spool_;
  Batcher batcher_;
  Courier courier_;
  Sender sender_;
  ThreadReporter* thread_reporter_ = nullptr;
  /// Filled from the front, and never emptied.
  std::span<std::atomic<Context*>> contexts_;
  std::optional<Nanoseconds> limit_reached_;
  bool has_drawn_ = false;
  bool finished_ = false;
};

}  // namespace framescope::core
