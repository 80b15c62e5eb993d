// A context's part in captures: knows its usual frame, and starts and ends the capture of one.
#pragma once

#include <bitset>

#include "core/capture/picture_plan.h"
#include "core/registry.h"

namespace framescope::core {

class Capturer {
 public:
  using Groups = std::span<const framescope_name_id>;

  /// A frame that has just been presented.
  struct Frame {
    std::uint32_t context;
    framescope_stream_id stream;
    /// 0 past the frame limit.
    std::uint64_t number;
    framescope_pass_id first_pass;
    std::uint32_t passes;
    std::uint32_t draws;
    /// Whether passes and draws were counted.
    bool detailed;
    bool interrupted;
    Nanoseconds begin;
    Nanoseconds end;
  };

  Capturer(const framescope_allocator& allocator, Registry& registry);
  ~Capturer() { discard(); }

  /// Forgets the context that used it before.
  void reset();
  void discard();
  bool has_capture() const { return capture_ != nullptr; }
  /// Before the frame's first pass, starts a capture if a request is due. Returns what
  /// framescope_capturing does.
  std::uint32_t poll();
  /// The capture, while it takes more.
  Capture* open();
  /// Fails the open capture's request.
  void refuse(std::string_view why);

  void begin_pass(const framescope_pass_info& info, Groups groups, Nanoseconds now);
  /// A pass began with detail off, so it is too late to capture this frame.
  void miss_pass() { unseen_work_ = true; }
  void set_reads(std::span<const framescope_target_id> targets);
  void draw(const framescope_draw_info& draw, Groups groups);
  bool slowed_frame() const { return previewed_ || (capture_ != nullptr && first_pass_); }
  void present(const Frame& frame);

  framescope_picture_size wants_picture(Extent full, std::uint64_t bytes);
  framescope_picture_id picture(const framescope_picture_info& info, framescope_purpose purpose);
  void preview(std::uint32_t serial, const framescope_picture_info* picture, const char* problem);
  const Requests& requests() const { return registry_.requests; }

 private:
  /// The last 15 values of something.
  class Recent {
   public:
    void add(std::int64_t value) { values_[count_++ % values_.size()] = value; }
    std::size_t size() const { return std::min(count_, values_.size()); }
    /// The value that this share of them are below, or 0 if there are none.
    std::int64_t quantile(double share) const;

   private:
    std::array<std::int64_t, 15> values_{};
    std::size_t count_ = 0;
  };

  struct History {
    Recent work;
    /// These two leave out the frames that were slowed or interrupted.
    Recent frame_time;
    Recent drawing_time;
    std::uint32_t last_draws = 0;
    /// By id, modulo its size.
    std::bitset<64> streams;
    /// The recording's count of presents when the context was opened.
    std::uint64_t presents_before = 0;
    Nanoseconds last_present{};
  };

  bool may_present(framescope_stream_id stream) const;
  bool is_due(const Claim& claim) const;
  void start(const Claim& claim);
  bool is_wanted(const Claim& claim, const Frame& frame) const;
  bool does_more_than_usual(const Frame& frame) const;
  void hand_over(const Frame& frame);
  void notice_if_slow(const Frame& frame);
  void show_progress(Nanoseconds now);

  framescope_allocator allocator_;
  Registry& registry_;
  Memory memory_;
  PicturePlan plan_;
  Capture* capture_ = nullptr;
  std::uint32_t serial_ = 0;
  History history_;
  std::optional<Nanoseconds> first_pass_;
  bool unseen_work_ = false;
  bool previewed_ = false;
  bool reducing_ = false;
};

}  // namespace framescope::core
