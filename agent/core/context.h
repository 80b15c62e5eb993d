// The render thread's side of the agent: turns calls into records in a ring, and nothing more.
#pragma once

#include <array>
#include <atomic>
#include <cstring>
#include <optional>

#include "core/arena.h"
#include "core/capture/capturer.h"
#include "core/registry.h"
#include "core/ring.h"

namespace framescope::core {

/// A pass is published whole, when it ends. So a draw costs no atomic operation, and the reader
/// needs no copy of a pass in progress.
class Context {
 public:
  Context(const framescope_allocator& allocator, Registry& registry, std::size_t buffer_bytes);
  bool ready() const { return !arena_.failed(); }

  /// Claims the context for the calling thread. False if it is in use, or its ring is still full.
  bool open(const char* name);
  void close();
  Ring& ring() { return ring_; }

  bool wants_detail() const { return state_.detailed; }
  Capturer& capturer() { return capturer_; }
  std::uint32_t capturing();
  void frame_begin();
  void present_begin();
  void present(framescope_stream_id stream);

  void set_queue(framescope_name_id queue);
  framescope_packet_id submit(const framescope_packet_info& info);
  void time_packet(framescope_packet_id packet, std::uint64_t begin, std::uint64_t end);
  void see_packet_finished(framescope_packet_id packet);
  void vsync(framescope_stream_id stream, Nanoseconds time, std::uint64_t frame);

  framescope_target_id create_target(const framescope_target_info& info);
  void define_target(framescope_target_id target, const framescope_target_info& info);
  void delete_target(framescope_target_id target);
  void access_target(framescope_target_id target, wire::AccessKind kind);

  framescope_pass_id begin_pass(const framescope_pass_info& info);
  void set_ops(std::span<const framescope_attachment_ops> ops);
  void end_pass() {
    if (state_.in_pass) end_pass_at(registry_.now());
  }

  void draw(const framescope_draw_info& draw) {
    if (std::byte* at = ring_.take_from_run(sizeof(DrawRecord))) [[likely]] {
      new (at) DrawRecord{header<DrawRecord>(), draw};
    } else {
      draw_slowly(draw);
    }
    ++state_.frame_draws;
    if (capturer_.has_capture()) [[unlikely]] {
      capturer_.draw(draw, groups());
    }
  }

  void set_reads(std::span<const framescope_target_id> targets);
  void push_group(framescope_name_id name);
  void pop_group();

  void set_gpu_clock(double ns_per_tick, std::uint32_t valid_bits);
  void calibrate(std::uint64_t ticks);
  void report(framescope_pass_id pass, wire::TimerMethod method, wire::Reading reading,
              std::uint64_t begin, std::uint64_t end);
  void set_timer_status(const TimerStatus& status);
  bool take_retime_request();

  void begin_span(framescope_name_id name);
  void end_span();
  void phase(framescope_name_id name);
  void span_since(wire::SpanKind kind, framescope_name_id name, Nanoseconds began);
  void mark(const framescope_mark_info& info);
  void budget(BudgetFact line);
  void counter(framescope_name_id name, double value);
  void event(wire::Severity severity, framescope_name_id name, const char* text);
  void region(const char* name);
  void tally(wire::Tally kind, std::uint64_t amount) { state_.tallies.add(kind, amount); }

 private:
  /// Keeps a number that the program made up from overflowing the wire's deltas.
  static constexpr std::uint64_t kMostNumber = std::uint64_t{1} << 53;

  struct OpenSpan {
    framescope_name_id name;
    /// How many spans and phases were open around it.
    std::uint8_t level;
    Nanoseconds begin;
  };

  /// All that starts afresh when the context is opened.
  struct State {
    std::uint32_t id = 0;
    /// `group_depth`, capped at what `groups` holds.
    std::uint8_t kept_depth = 0;
    bool detailed = false;
    bool presents = false;
    bool in_pass = false;
    /// Null outside a pass, and in one that was shed.
    PassRecord* pass = nullptr;
    /// Once a pass has shed a draw it sheds the rest, since their reads or groups may be gone.
    bool shedding_draws = false;
    framescope_pass_id next_pass = 1;
    framescope_pass_id first_pass_of_frame = 1;
    framescope_pass_id first_pass_of_packet = 1;
    std::uint64_t packets = 0;
    framescope_name_id queue = 0;
    std::uint32_t frame_draws = 0;
    std::uint64_t frames_closed = 0;
    Nanoseconds cpu_begin{};
    /// Whether the program gave `cpu_begin`.
    bool frame_begun = false;
    /// The first pass or draw since the last present, and the first packet.
    std::optional<Nanoseconds> first_work;
    std::optional<Nanoseconds> first_packet;
    /// When a pass last began or ended.
    Nanoseconds pass_boundary{};
    std::optional<Nanoseconds> present_begin;
    std::uint32_t group_depth = 0;
    std::uint32_t span_depth = 0;
    std::uint32_t retimes_seen = 0;
    std::optional<TimerStatus> timer_status;
    Shed shed{};
    Tallies tallies;
    std::array<framescope_name_id, FRAMESCOPE_MAX_DEPTH> groups{};
    std::array<OpenSpan, FRAMESCOPE_MAX_DEPTH> spans{};
    /// Its name is 0 outside a phase.
    OpenSpan phase{};
    std::uint32_t phase_thread = 0;
  };

  template <class Record>
  RecordHeader header(std::size_t item_bytes = 0) const {
    const std::size_t size = (sizeof(Record) + item_bytes + 7) & ~std::size_t{7};
    return {Record::kType, state_.kept_depth, static_cast<std::uint16_t>(size)};
  }

  template <class Record>
  bool append(Priority priority, const Record& record, std::span<const std::byte> items = {}) {
    std::byte* at = ring_.take(record.header.size, priority);
    if (at == nullptr) return false;
    new (at) Record(record);
    std::copy(items.begin(), items.end(), at + sizeof(Record));
    appended();
    return true;
  }

  template <class Record>
  void append_or_count(Priority priority, const Record& record,
                       std::span<const std::byte> items = {}) {
    if (append(priority, record, items)) {
      tell_of_shed();
    } else {
      ++state_.shed.others;
    }
  }

  void appended();
  void tell_of_shed();
  Capturer::Groups groups() const { return {state_.groups.data(), state_.kept_depth}; }
  void end_pass_at(Nanoseconds time);
  std::byte* take_in_pass(std::size_t size);
  void draw_slowly(const framescope_draw_info& draw);
  bool close_frame(FrameRecord frame);
  void take_up_frame_begin();
  bool is_packet(framescope_packet_id packet) const;
  /// The level of a span that begins now.
  std::uint8_t span_level();
  void record_span(const OpenSpan& span, wire::SpanKind kind, std::uint32_t thread,
                   Nanoseconds end);
  void end_phase(Nanoseconds now);

  Arena arena_;
  Registry& registry_;
  std::atomic<bool> in_use_ = false;
  Ring ring_;
  State state_;
  Capturer capturer_;
};

}  // namespace framescope::core
