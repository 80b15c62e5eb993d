// A capture has to start before its frame shows what it will be, or which stream it is for. So a
// context starts one whenever the frame could be the one asked for, and at the present either
// hands it over or throws it away. Of several contexts, the first to hand one over wins.
#include "core/capture/capturer.h"

#include "core/capture/capture.h"

namespace framescope::core {
namespace {

using namespace std::chrono_literals;

/// A frame after this long with none was drawn on demand: the usual work is then no work at all.
constexpr Nanoseconds kIdle = 1s;
constexpr std::uint32_t kDrawsBetweenReports = 256;

}  // namespace

std::int64_t Capturer::Recent::quantile(double share) const {
  if (count_ == 0) return 0;
  auto sorted = values_;
  std::sort(sorted.begin(), sorted.begin() + size());
  return sorted[static_cast<std::size_t>(share * static_cast<double>(size() - 1))];
}

Capturer::Capturer(const framescope_allocator& allocator, Registry& registry)
    : allocator_(allocator), registry_(registry), memory_(allocator), plan_(memory_) {}

void Capturer::reset() {
  history_ = {.presents_before = registry_.presents(), .last_present = registry_.now()};
  first_pass_.reset();
  previewed_ = unseen_work_ = false;
}

void Capturer::discard() {
  if (capture_ == nullptr) return;
  const Claim& claim = capture_->claim();
  if (first_pass_ && claim.progress() == FRAMESCOPE_CAPTURE_WAITING) claim.request->progressed = 0s;
  destroy(allocator_, std::exchange(capture_, nullptr));
}

Capture* Capturer::open() {
  const bool taking = capture_ != nullptr &&
                      capture_->claim().progress() == FRAMESCOPE_CAPTURE_WAITING &&
                      capture_->is_open();
  return taking ? capture_ : nullptr;
}

void Capturer::refuse(std::string_view why) {
  // The request only points to its reason. A name lasts as long, and this one ends in a zero byte.
  std::array<char, wire::kMaxTextBytes> text{};
  const std::size_t size = why.copy(text.data(), text.size() - 1);
  const framescope_name_id kept = size > 0 ? registry_.names.intern({text.data(), size + 1}) : 0;
  registry_.requests.move(
      capture_->claim(), FRAMESCOPE_CAPTURE_WAITING, FRAMESCOPE_CAPTURE_FAILED,
      kept != 0 ? registry_.names.text(kept).data() : "The program refused it.");
  discard();
}

// A context that has watched others present and never done so itself is a loader or a worker.
bool Capturer::may_present(framescope_stream_id stream) const {
  if (history_.streams.none()) return registry_.presents() == history_.presents_before;
  return stream == 0 || history_.streams[stream % history_.streams.size()];
}

bool Capturer::is_due(const Claim& claim) const {
  const Request& request = *claim.request;
  if (claim.progress() != FRAMESCOPE_CAPTURE_WAITING || !may_present(request.stream)) return false;
  if (claim.when == When::kNumbered) {
    for (framescope_stream_id id = 1; id <= registry_.stream_count(); ++id) {
      const Stream* stream = registry_.stream(id);
      if (stream != nullptr && may_present(id) && stream->frames + 1 == request.frame) return true;
    }
    // A first frame may be drawn before its stream is opened.
    return request.frame == 1 && history_.streams.none();
  }
  if (claim.when == When::kInput && registry_.requests.inputs == request.inputs_before)
    return false;
  if (claim.when == When::kSlow && !request.triggered) return false;
  return registry_.now() < request.deadline.load();
}

std::uint32_t Capturer::poll() {
  if (!first_pass_ && !unseen_work_ && registry_.requests.any_waiting() &&
      !registry_.at_frame_limit()) {
    // A numbered frame comes only once, and a guess could hold up the others for its whole wait.
    const auto rank = [](const Claim& claim) {
      return std::tuple(claim.when != When::kNumbered, Request::is_a_guess(claim.when),
                        claim.serial);
    };
    std::optional<Claim> first;
    for (Request& request : registry_.requests.slots()) {
      const std::optional<Claim> claim = Requests::claim(request);
      if (claim && is_due(*claim) && (!first || rank(*claim) < rank(*first))) first = claim;
    }
    if (first && (capture_ == nullptr || capture_->claim().serial != first->serial)) start(*first);
  }
  return open() != nullptr ? serial_ : 0;
}

void Capturer::start(const Claim& claim) {
  discard();
  Requests& requests = registry_.requests;
  const std::uint64_t asked = std::min(claim.request->budget.load(), requests.most_bytes());
  const std::uint64_t budget = std::min(asked, requests.spare_bytes());
  const bool spare = budget >= wire::kLeastCaptureBytes;
  if (spare) capture_ = create<Capture>(allocator_, allocator_, claim, budget);
  if (capture_ == nullptr) {
    requests.move(
        claim, FRAMESCOPE_CAPTURE_WAITING, FRAMESCOPE_CAPTURE_FAILED,
        spare ? "The program had no memory to spare for a capture. Try a smaller budget."
        : requests.most_bytes() == 0
            ? "The device's port gives captures no memory: its capture_bytes is 0."
            : "Earlier captures, not yet sent, hold all the memory that captures may use.");
    return;
  }
  if (budget < asked) capture_->note({"Earlier captures, not yet sent, held part of the budget."});
  serial_ = ++registry_.last_capture;
  reducing_ = false;
}

void Capturer::show_progress(Nanoseconds now) {
  Request& request = *capture_->claim().request;
  request.draws = capture_->draw_count();
  request.expected_draws = history_.last_draws;
  request.progressed = std::max(now, 1ns);
}

void Capturer::begin_pass(const framescope_pass_info& info, Groups groups, Nanoseconds now) {
  const bool first = !first_pass_;
  if (first) first_pass_ = now;
  if (open() == nullptr) return;
  if (first) {
    // The frame that a guess waits for is larger than the one before, by any amount if that was
    // small.
    const bool unlike = Request::is_a_guess(capture_->claim().when) &&
                        history_.last_draws <= PicturePlan::kSmallFrameDraws;
    plan_.start(
        {unlike ? 0 : history_.last_draws, capture_->budget(), capture_->claim().request->time},
        Nanoseconds(history_.drawing_time.quantile(0.5)));
  }
  capture_->begin_pass(info, groups);
  show_progress(now);
}

void Capturer::set_reads(std::span<const framescope_target_id> targets) {
  if (open() != nullptr) capture_->set_reads(targets);
}

void Capturer::draw(const framescope_draw_info& draw, Groups groups) {
  if (open() == nullptr) return;
  capture_->draw(draw, groups);
  if (capture_->draw_count() % kDrawsBetweenReports == 0) show_progress(registry_.now());
}

framescope_picture_size Capturer::wants_picture(Extent full, std::uint64_t bytes) {
  if (open() == nullptr || capture_->draw_count() == 0) return FRAMESCOPE_PICTURE_NONE;
  const Nanoseconds now = registry_.now();
  const framescope_picture_size size =
      plan_.choose({capture_->draw_count() - 1, capture_->last_was_clear(), full, bytes},
                   capture_->blobs().left_for_draws(), now);
  reducing_ = size == FRAMESCOPE_PICTURE_SMALL;
  if (size != FRAMESCOPE_PICTURE_NONE) show_progress(now);
  return size;
}

framescope_picture_id Capturer::picture(const framescope_picture_info& info,
                                        framescope_purpose purpose) {
  if (open() == nullptr) return 0;
  if (texel_bytes(info) == 0) {
    capture_->note(
        {"A picture was left out: its size, row pitch or format is not one that a capture can "
         "hold."});
    return 0;
  }
  const bool of_draw = purpose == FRAMESCOPE_FOR_DRAW;
  const std::uint32_t blobs_before = capture_->blobs().all().size();
  const framescope_picture_id id = capture_->items().picture(info, purpose, of_draw && reducing_);
  if (of_draw && id != 0) {
    const Blob& blob = *capture_->items().blob_of(id);
    plan_.took(blob.hash.low, blob.size, capture_->blobs().all().size() > blobs_before,
               registry_.now());
  }
  return id;
}

bool Capturer::does_more_than_usual(const Frame& frame) const {
  const std::int64_t work = std::int64_t{frame.passes} + frame.draws;
  const bool after_rest = first_pass_ && *first_pass_ - history_.last_present >= kIdle;
  return (history_.work.size() > 0 && 4 * work > 5 * history_.work.quantile(0.5)) ||
         (after_rest && 5 * work >= 4 * history_.work.quantile(1));
}

bool Capturer::is_wanted(const Claim& claim, const Frame& frame) const {
  const framescope_stream_id stream = claim.request->stream;
  if (frame.number == 0 || (stream != 0 && stream != frame.stream)) return false;
  if (claim.when == When::kNumbered) return frame.number == claim.request->frame;
  return frame.passes > 0 && (!Request::is_a_guess(claim.when) || does_more_than_usual(frame));
}

void Capturer::hand_over(const Frame& frame) {
  Requests& requests = registry_.requests;
  if (!is_wanted(capture_->claim(), frame) ||
      !requests.move(capture_->claim(), FRAMESCOPE_CAPTURE_WAITING, FRAMESCOPE_CAPTURE_SENDING)) {
    return;
  }
  Capture::Place place{frame.stream, frame.number, frame.context, frame.first_pass, frame.end};
  if (first_pass_) place.pause = frame.end - *first_pass_;
  if (history_.drawing_time.size() > 0)
    place.usual = Nanoseconds(history_.drawing_time.quantile(0.5));
  Capture* capture = std::exchange(capture_, nullptr);
  capture->close(place, plan_);
  requests.held_bytes += capture->held();
  capture->next = requests.closed;
  while (!requests.closed.compare_exchange_weak(capture->next, capture)) {
  }
}

void Capturer::notice_if_slow(const Frame& frame) {
  constexpr std::size_t kFramesForUsual = 3;
  for (Request& request : registry_.requests.slots()) {
    if (request.when != When::kSlow || (request.stream != 0 && request.stream != frame.stream))
      continue;
    Nanoseconds over = request.over;
    if (over == 0s && history_.frame_time.size() >= kFramesForUsual) {
      over = 2 * Nanoseconds(history_.frame_time.quantile(0.5));
    }
    if (over > 0s && frame.end - frame.begin > over && !request.triggered.exchange(true)) {
      request.stream = frame.stream;
    }
  }
}

void Capturer::present(const Frame& frame) {
  const bool slowed = slowed_frame();
  if (capture_ != nullptr) {
    hand_over(frame);
    discard();
  }
  if (!slowed && !frame.interrupted) {
    if (registry_.requests.any_waiting()) notice_if_slow(frame);
    history_.frame_time.add((frame.end - frame.begin).count());
    if (first_pass_) history_.drawing_time.add((frame.end - *first_pass_).count());
  }
  if (frame.detailed) {
    history_.work.add(std::int64_t{frame.passes} + frame.draws);
    history_.last_draws = frame.draws;
  }
  history_.streams[frame.stream % history_.streams.size()] = true;
  history_.last_present = frame.end;
  first_pass_.reset();
  previewed_ = unseen_work_ = false;
}

void Capturer::preview(std::uint32_t serial, const framescope_picture_info* picture,
                       const char* problem) {
  previewed_ |= picture != nullptr;
  Requests& requests = registry_.requests;
  if (!requests.claim_preview(serial)) return;
  const framescope_picture_info info = picture != nullptr ? *picture : framescope_picture_info{};
  const bool sound = info.data != nullptr && texel_bytes(info) != 0;
  std::uint64_t bytes =
      sound ? Extent{info.width, info.height}.texels() * texel_bytes(as_kept(info)) : 0;
  if (bytes > std::min<std::uint64_t>(wire::kMaxPreviewBytes, requests.spare_bytes())) {
    bytes = 0;
    problem = "The target is larger than the memory that the device can spare.";
  }
  const std::span<std::byte> block = memory_.take(sizeof(Preview) + bytes);
  if (block.empty()) return;
  auto* made = new (block.data()) Preview{block.size(), serial, as_kept(info), {}};
  made->picture.data = bytes > 0 ? made + 1 : nullptr;
  if (bytes > 0) {
    copy_texels(info, {info.width, info.height}, block.data() + sizeof(Preview));
  } else {
    const std::string_view why = bounded_text(problem);
    (why.empty() ? "The program gave no picture of it." : why)
        .copy(made->problem.data(), wire::kMaxTextBytes);
  }
  if (Preview* unsent = requests.preview.exchange(made)) {
    allocator_.release(allocator_.user, unsent, unsent->block_bytes);
  }
}

}  // namespace framescope::core
