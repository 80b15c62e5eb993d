// A capture stays in memory until the server has it on disk. Each connection starts with an offer
// of its blobs' hashes, so that only what the server lacks is sent, and a broken transfer resumes.
#include "core/capture/courier.h"

#include <charconv>

#include "core/capture/capture.h"

namespace framescope::core {
namespace {

using namespace std::chrono_literals;

/// A frame that is being captured outlasts its request's deadline, unless it stalls this long.
constexpr Nanoseconds kStall = 30s;
constexpr Nanoseconds kBetweenProgress = 100ms;
constexpr Nanoseconds kPreviewWait = 6s;
constexpr std::size_t kMostChunks = 256;
/// zstd adds less than this to a chunk that it cannot compress.
constexpr std::size_t kPackingBytes = 4U << 10;
constexpr unsigned kChunkWindowLog = 18;

/// 0 unless it is 16 hex digits.
std::uint64_t parse_id(const flatbuffers::String* text) {
  std::uint64_t id = 0;
  if (text != nullptr && wire::is_recording_id(text->string_view())) {
    std::from_chars(text->c_str(), text->c_str() + text->size(), id, 16);
  }
  return id;
}

Text id_text(Builder& builder, std::uint64_t id) {
  std::array<char, 16> digits{};
  write_hex(id, digits.data());
  return builder.text({digits.data(), digits.size()});
}

template <class Body>
Courier::Message seal(Builder& builder, Offset<Body> body) {
  wire::FinishMessageBuffer(
      builder, wire::CreateMessage(builder, wire::BodyTraits<Body>::enum_value, body.Union()));
  return builder.bytes();
}

const char* why_none_came(const Claim& claim, std::uint32_t inputs) {
  if (claim.when == When::kInput && claim.request->inputs_before == inputs) {
    return "No key, button or touch was seen in time.";
  }
  if (claim.when == When::kInput)
    return "An input was seen, but no frame after it did more work than usual.";
  if (claim.when == When::kWork) return "No frame did more work than usual in time.";
  if (claim.when == When::kSlow && !claim.request->triggered)
    return "No frame was that slow in time.";
  return "The program drew no frame in time.";
}

}  // namespace

Courier::Tools::Tools(const framescope_allocator& allocator, std::uint32_t most_blobs)
    : arena(allocator),
      builder(arena.take<std::uint8_t>(3 * wire::kChunkBytes + most_blobs * sizeof(wire::BlobId))),
      compressor(arena, kChunkWindowLog, Compressor::kFastest),
      packed(arena.take<std::uint8_t>(wire::kChunkBytes + kPackingBytes)),
      wanted(arena.take<std::uint8_t>(most_blobs / 8 + 1)) {}

Offset<flatbuffers::Vector<std::uint8_t>> Courier::Tools::pack(std::span<const std::byte> chunk) {
  return builder.CreateVector(packed.data(), compressor.compress_alone(chunk, packed).size());
}

Courier::Courier(Arena& arena, const framescope_allocator& allocator, Registry& registry)
    : allocator_(allocator),
      registry_(registry),
      requests_(registry.requests),
      small_(arena.take<std::uint8_t>(2 * wire::kMaxTextBytes)),
      told_(arena.take_zeroed<Told>(Requests::kSlots)) {}

Courier::~Courier() {
  collect();
  while (collected_ != nullptr) destroy(allocator_, std::exchange(collected_, collected_->next));
  while (first_ != nullptr) release(first_);
  drop_preview();
  preview_ = requests_.preview.exchange(nullptr);
  drop_preview();
  if (tools_ != nullptr) destroy(allocator_, tools_);
}

bool Courier::has_tools() {
  if (tools_ == nullptr)
    tools_ = create<Tools>(allocator_, allocator_, most_blobs(requests_.most_bytes()));
  return tools_ != nullptr;
}

bool Courier::collect() {
  if (collected_ == nullptr) collected_ = requests_.closed.exchange(nullptr);
  return collected_ != nullptr;
}

void Courier::finish(const Targets& targets) {
  Capture** end = &first_;
  while (*end != nullptr) end = &(*end)->next;
  while (Capture* capture = collected_) {
    collected_ = std::exchange(capture->next, *end);
    *end = capture;
    if (!has_tools() || !capture->finish(registry_.names, targets)) {
      requests_.move(capture->claim(), FRAMESCOPE_CAPTURE_SENDING, FRAMESCOPE_CAPTURE_FAILED,
                     "The program had no memory to spare for sending it. Try a smaller budget.");
      release(capture);
    }
  }
}

void Courier::release(Capture* capture) {
  if (capture == first_) stage_ = Stage::kToOffer;
  Capture** place = &first_;
  while (*place != capture) place = &(*place)->next;
  *place = capture->next;
  requests_.held_bytes -= capture->held();
  destroy(allocator_, capture);
}

void Courier::drop_preview() {
  if (preview_ != nullptr) allocator_.release(allocator_.user, preview_, preview_->block_bytes);
  preview_ = nullptr;
  preview_offset_ = 0;
}

void Courier::tidy() {
  const Nanoseconds now = registry_.now();
  for (Request& request : requests_.slots()) {
    const std::optional<Claim> claim = Requests::claim(request);
    const Nanoseconds progressed = request.progressed;
    if (claim && now > request.deadline.load() && (progressed == 0s || now - progressed > kStall)) {
      requests_.move(*claim, FRAMESCOPE_CAPTURE_WAITING, FRAMESCOPE_CAPTURE_EXPIRED,
                     why_none_came(*claim, requests_.inputs));
    }
  }
  for (Capture* next = first_; next != nullptr;) {
    Capture* capture = std::exchange(next, next->next);
    if (capture->claim().progress() != FRAMESCOPE_CAPTURE_SENDING) release(capture);
  }
  if (now > preview_deadline_) requests_.want_preview(nullptr);
}

void Courier::connected() {
  std::fill(told_.begin(), told_.end(), Told{});
  stage_ = Stage::kToOffer;
  drop_preview();
}

void Courier::take(const wire::Message& message) {
  if (const auto* request = message.body_as_CaptureRequest()) {
    take(*request);
  } else if (const auto* cancel = message.body_as_CaptureCancel()) {
    // Its request may have been lost with a connection, and the server still needs an answer.
    const std::uint64_t id = parse_id(cancel->capture());
    if (id != 0 && !requests_.find(id))
      requests_.add({.id = id, .when = When::kInput}, registry_.now());
    requests_.cancel(id);
  } else if (const auto* wanted = message.body_as_BlobsWanted()) {
    take(*wanted);
  } else if (const auto* stored = message.body_as_CaptureStored()) {
    take(*stored);
  } else if (const auto* preview = message.body_as_PreviewRequest()) {
    const framescope_preview_request wish{preview->serial(), preview->target(), preview->level(),
                                          preview->layer(),
                                          static_cast<framescope_aspect>(std::min<int>(
                                              preview->aspect(), FRAMESCOPE_ASPECT_STENCIL))};
    requests_.want_preview(&wish);
    preview_deadline_ = registry_.now() + kPreviewWait;
  }
}

void Courier::take(const wire::CaptureRequest& request) {
  const Wish wish{.id = parse_id(request.capture()),
                  .when = static_cast<When>(request.when()),
                  .stream = request.stream(),
                  .over = Nanoseconds(request.over_ns()),
                  .within = Nanoseconds(request.within_ns()),
                  .time = Nanoseconds(request.time_ns()),
                  .budget = request.budget_bytes()};
  if (wish.id == 0 || requests_.find(wish.id)) return;
  if (wish.when >= When::kNumbered || !requests_.add(wish, registry_.now())) {
    turned_down_ = {wish.id, wish.when};
  }
}

void Courier::take(const wire::BlobsWanted& wanted) {
  if (stage_ != Stage::kOffered || parse_id(wanted.capture()) != first_->claim().id) return;
  std::fill(tools_->wanted.begin(), tools_->wanted.end(), 0);
  if (const auto* bits = wanted.wanted()) {
    std::copy_n(bits->data(), std::min<std::size_t>(bits->size(), tools_->wanted.size()),
                tools_->wanted.begin());
  }
  stage_ = Stage::kSending;
  blob_ = 0;
  offset_ = wanted.offset() / wire::kChunkBytes * wire::kChunkBytes;
}

void Courier::take(const wire::CaptureStored& stored) {
  const std::optional<Claim> claim = requests_.find(parse_id(stored.capture()));
  if (!claim) return;
  const bool refused = stored.problem() != nullptr && stored.problem()->size() > 0;
  if (requests_.move(*claim, FRAMESCOPE_CAPTURE_SENDING,
                     refused ? FRAMESCOPE_CAPTURE_FAILED : FRAMESCOPE_CAPTURE_STORED) &&
      refused) {
    platform::tell({"the server did not keep a capture: ", stored.problem()->string_view()});
  }
  tidy();
}

Courier::Message Courier::next() {
  if (const Message message = next_status(); !message.empty()) return message;
  if (const Message message = next_preview_part(); !message.empty()) return message;
  if (first_ == nullptr || stage_ == Stage::kOffered) return {};
  if (stage_ == Stage::kSending) return next_payload(*first_);
  stage_ = Stage::kOffered;
  return offer(*first_);
}

Courier::Message Courier::status(std::uint64_t id, When when, wire::CaptureState state,
                                 const char* reason, std::uint32_t draws, std::uint32_t expected) {
  small_.Clear();
  return seal(small_,
              wire::CreateCaptureStatus(small_, id_text(small_, id), static_cast<wire::When>(when),
                                        state, small_.text(bounded_text(reason)), draws, expected));
}

Courier::Message Courier::next_status() {
  using State = wire::CaptureState;
  if (const auto refused = std::exchange(turned_down_, std::nullopt)) {
    return status(refused->first, std::min(refused->second, When::kSlow), State::Failed,
                  refused->second >= When::kNumbered
                      ? "The program's agent is too old for this kind of capture."
                      : "The program already has 64 captures pending.");
  }
  const Nanoseconds now = registry_.now();
  const std::span<Request> slots = requests_.slots();
  for (Request& request : slots) {
    const std::uint64_t ticket = request.ticket;
    const std::optional<Claim> claim = Requests::claim(request);
    if (!claim || claim->serial != ticket >> 8) continue;
    const framescope_capture_progress progress = Request::progress_in(ticket);
    const bool under_way = progress == FRAMESCOPE_CAPTURE_SENDING ||
                           (progress == FRAMESCOPE_CAPTURE_WAITING &&
                            request.progressed.load() > 0s && !Request::is_a_guess(claim->when));
    const auto draws = under_way ? std::optional(request.draws.load()) : std::nullopt;
    Told& told = told_[&request - slots.data()];
    if (told.ticket == ticket && (told.draws == draws || now - told.time < kBetweenProgress))
      continue;
    told = {ticket, draws, now};

    const auto say = [&](State state, const char* reason = nullptr) {
      return status(claim->id, claim->when, state, reason, draws.value_or(0),
                    request.expected_draws);
    };
    if (under_way) return say(State::Capturing);
    // A numbered frame may be hours away, or never come.
    if (progress == FRAMESCOPE_CAPTURE_WAITING && claim->when != When::kNumbered)
      return say(State::Waiting);
    if (progress == FRAMESCOPE_CAPTURE_CANCELLED) return say(State::Cancelled);
    if (progress == FRAMESCOPE_CAPTURE_EXPIRED) return say(State::Expired, request.reason);
    // With no reason, it was the server that refused it.
    if (progress == FRAMESCOPE_CAPTURE_FAILED && request.reason != nullptr)
      return say(State::Failed, request.reason);
  }
  return {};
}

Courier::Message Courier::next_preview_part() {
  if (preview_ == nullptr) preview_ = requests_.preview.exchange(nullptr);
  if (preview_ == nullptr) return {};
  const framescope_picture_info& picture = preview_->picture;
  const std::size_t bytes = preview_->block_bytes - sizeof(Preview);
  Message message;
  if (picture.data == nullptr || !has_tools()) {
    const char* problem =
        picture.data == nullptr ? preview_->problem.data() : "The program has no memory to spare.";
    small_.Clear();
    message = seal(small_, wire::CreatePreviewPart(small_, preview_->serial, small_.text(problem)));
    preview_offset_ = bytes;
  } else {
    const std::size_t size = std::min<std::size_t>(bytes - preview_offset_, wire::kChunkBytes);
    Builder& b = tools_->builder;
    b.Clear();
    const auto data =
        tools_->pack({static_cast<const std::byte*>(picture.data) + preview_offset_, size});
    message =
        seal(b, wire::CreatePreviewPart(
                    b, preview_->serial, 0, static_cast<std::uint8_t>(picture.component),
                    static_cast<std::uint8_t>(picture.channels), picture.width, picture.height,
                    (picture.flags & FRAMESCOPE_PICTURE_BOTTOM_UP) != 0, preview_offset_, data));
    preview_offset_ += size;
  }
  if (preview_offset_ == bytes) drop_preview();
  return message;
}

Courier::Message Courier::offer(const Capture& capture) {
  Builder& b = tools_->builder;
  b.Clear();
  std::array<Text, wire::kMaxCaptureNotes> notes;
  std::size_t count = 0;
  for (std::string_view rest = capture.notes(); !rest.empty();) {
    const std::string_view note = rest.data();
    notes[count++] = b.text(note);
    rest.remove_prefix(note.size() + 1);
  }
  wire::BlobId* ids = nullptr;
  const auto blobs = b.CreateUninitializedVectorOfStructs(capture.parcel().size(), &ids);
  for (const Blob& blob : capture.parcel()) *ids++ = {blob.hash.high, blob.hash.low, blob.size};
  const Capture::Place& place = capture.place();
  return seal(
      b, wire::CreateCaptureOffer(
             b, id_text(b, capture.claim().id), static_cast<wire::When>(capture.claim().when),
             place.stream, place.frame, place.context, static_cast<std::int64_t>(place.first_pass),
             place.time.count(), place.pause.count(), place.usual.count(), capture.budget(),
             b.CreateVector(notes.data(), count), blobs));
}

Courier::Message Courier::next_payload(const Capture& capture) {
  Builder& b = tools_->builder;
  b.Clear();
  std::array<Offset<wire::Chunk>, kMostChunks> chunks;
  std::size_t count = 0;
  for (std::size_t bytes = 0;
       blob_ < capture.parcel().size() && count < chunks.size() && bytes < wire::kChunkBytes;) {
    const Blob& blob = capture.parcel()[blob_];
    if ((tools_->wanted[blob_ / 8] >> blob_ % 8 & 1) == 0) {
      ++blob_;
    } else if (offset_ >= blob.size) {
      ++blob_;
      offset_ = 0;
    } else {
      const std::size_t size = std::min<std::uint64_t>(blob.size - offset_, wire::kChunkBytes);
      chunks[count++] =
          wire::CreateChunk(b, blob_, offset_, tools_->pack(blob.block.subspan(offset_, size)));
      offset_ += size;
      bytes += size;
    }
  }
  if (count == 0) return {};
  return seal(b, wire::CreatePayload(b, id_text(b, capture.claim().id),
                                     b.CreateVector(chunks.data(), count)));
}

void Courier::save(platform::AppendedFile& file) {
  const auto write = [&](Message message) {
    const auto size = flatbuffers::EndianScalar(static_cast<std::uint32_t>(message.size()));
    return !message.empty() && file.write(std::as_bytes(std::span(&size, 1))) &&
           file.write(std::as_bytes(message));
  };
  for (Capture* capture = first_; capture != nullptr && !file.failed(); capture = capture->next) {
    if (capture->saved) continue;
    std::fill(tools_->wanted.begin(), tools_->wanted.end(), 255);
    stage_ = Stage::kToOffer;
    blob_ = 0;
    offset_ = 0;
    for (bool more = write(offer(*capture)); more;) more = write(next_payload(*capture));
    capture->saved = !file.failed();
  }
}

void Courier::release_saved() {
  while (first_ != nullptr && first_->saved) release(first_);
}

}  // namespace framescope::core
