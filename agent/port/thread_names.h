// All that a port knows of threads: the names that the program gives them.
#pragma once

#include <array>
#include <atomic>

#include "core/names.h"
#include "core/thread_reporter.h"

namespace framescope::port {

/// Threads after the first 64 to be named stay unnamed.
class ThreadNames final : public core::ThreadReporter {
 public:
  static constexpr std::size_t kMostThreads = 64;
  static constexpr std::size_t kMostWritten = kMostThreads * (wire::kMaxTextBytes + 64);

  explicit ThreadNames(const core::Names& names) : names_(names) {}

  void name_thread(std::uint32_t thread, framescope_name_id name) override {
    for (Named& named : named_) {
      std::uint32_t held = 0;
      if (!named.thread.compare_exchange_strong(held, thread) && held != thread) continue;
      named.name = name;
      return;
    }
  }

  void start_segment() override { sent_ = {}; }

  Tables<wire::Thread> write_threads(core::Builder& builder) override {
    std::array<flatbuffers::Offset<wire::Thread>, kMostThreads> tables;
    std::size_t count = 0;
    for (std::size_t index = 0; index < kMostThreads; ++index) {
      const framescope_name_id name = named_[index].name;
      if (std::exchange(sent_[index], name) == name) continue;
      tables[count++] =
          wire::CreateThread(builder, named_[index].thread, builder.text(names_.text(name)));
    }
    return count == 0 ? 0 : builder.CreateVector(tables.data(), count);
  }

  Backlog poll(core::Nanoseconds /*now*/) override { return Backlog::kNone; }
  void mention(std::uint32_t /*thread*/) override {}
  Rows write_rows(core::Builder& /*builder*/) override { return {}; }
  std::uint64_t shed() override { return 0; }
  void clear() override {}

 private:
  struct Named {
    std::atomic<std::uint32_t> thread;
    std::atomic<framescope_name_id> name;
  };

  const core::Names& names_;
  std::array<Named, kMostThreads> named_{};
  std::array<framescope_name_id, kMostThreads> sent_{};
};

}  // namespace framescope::port
