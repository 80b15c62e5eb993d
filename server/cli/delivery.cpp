// The deliverer's side of the ingest conversation.
#include "cli/delivery.h"

#include <algorithm>

#include "cli/capture_views.h"
#include "schema/protocol.h"

namespace framescope::cli {

std::string describe(const DeliveredCapture& capture, const Address& server) {
  if (!capture.problem) return announcement(capture.id, capture.frame, server);
  return "the capture of frame " + std::to_string(capture.frame) + " was lost: " + *capture.problem;
}

Delivery::Delivery(const Endpoint& server, const formats::Message& hello, Clock::duration patience)
    : socket_(server, wire::kIngestPath, patience) {
  write(hello);
  while (!welcomed_) read(socket_.receive());
}

void Delivery::send(const formats::Message& message) {
  if (message->body_type() == wire::Body::CaptureOffer) return send_offer(message);
  if (message->body_type() == wire::Body::Payload) return send_payload(message);
  const std::uint64_t sequence = message->body_as_Batch()->sequence();
  if (sequence <= acknowledged_) return;
  write(message);
  sent_ = sequence;
}

void Delivery::send_offer(const formats::Message& offer) {
  flush();
  const wire::CaptureOffer& body = *offer->body_as_CaptureOffer();
  captures_.push_back({body.capture()->str(), body.frame_number(), "its data is not all there"});
  offer_ = {offer, false, {}, {}, {}};
  write(offer);
  while (offer_ && !offer_->answered) read(socket_.receive());
}

void Delivery::send_payload(const formats::Message& payload) {
  if (!offer_) return;
  bool wanted = false;
  for (const wire::Chunk* chunk : *payload->body_as_Payload()->chunks()) {
    const Place place{chunk->blob(), chunk->offset()};
    wanted = wanted || (place >= offer_->first && chunk->blob() < offer_->wanted.size() &&
                        offer_->wanted[chunk->blob()]);
    if (place == offer_->last) offer_->last.reset();
  }
  if (!wanted) return;
  sent_payload_ = true;
  write(payload);
}

void Delivery::settle_offer() {
  // The server says nothing of a capture whose last chunk never comes.
  while (offer_ && !offer_->last) read(socket_.receive());
  offer_.reset();
}

void Delivery::read_wanted(const wire::BlobsWanted& answer) {
  const auto& blobs = *offer_->message->body_as_CaptureOffer()->blobs();
  const auto* bits = answer.wanted();
  offer_->answered = true;
  offer_->wanted.assign(blobs.size(), false);
  std::optional<Place> first;
  for (std::uint32_t blob = 0; bits != nullptr && blob < blobs.size() && blob / 8 < bits->size();
       ++blob) {
    if ((bits->Get(blob / 8) >> blob % 8 & 1) == 0) continue;
    offer_->wanted[blob] = true;
    if (!first) first = {blob, answer.offset()};
    if (const std::uint64_t size = blobs[blob]->size(); size > 0) {
      offer_->last = {blob, (size - 1) / wire::kChunkBytes * wire::kChunkBytes};
    }
  }
  offer_->first = first.value_or(Place());
}

void Delivery::flush() {
  settle_offer();
  while (acknowledged_ < sent_) read(socket_.receive());
}

void Delivery::finish(const formats::Message& end) {
  settle_offer();
  write(end);
  while (!ended_) read(socket_.receive());
}

void Delivery::write(const formats::Message& message) {
  try {
    socket_.send(message.bytes());
  } catch (const Unreachable&) {
    // A refusal that came first says more than the broken pipe does.
    read_arrivals();
    throw;
  }
  read_arrivals();
}

void Delivery::read_arrivals() {
  while (auto bytes = socket_.received()) read(std::move(*bytes));
}

void Delivery::read(Socket::Bytes bytes) {
  const auto message = formats::Message::verify(std::move(bytes));
  if (!message) throw Refused("the server sent something that is not a Framescope message");
  const auto is_open = [&](const flatbuffers::String* capture) {
    return offer_ && captures_.back().id == flatbuffers::GetString(capture);
  };
  if (const auto* welcome = (*message)->body_as_Welcome()) {
    welcomed_ = true;
    acknowledged_ = welcome->acknowledged();
  } else if (const auto* ack = (*message)->body_as_Ack()) {
    acknowledged_ = std::max(acknowledged_, ack->sequence());
  } else if (const auto* wanted = (*message)->body_as_BlobsWanted()) {
    if (is_open(wanted->capture())) read_wanted(*wanted);
  } else if (const auto* stored = (*message)->body_as_CaptureStored()) {
    if (!is_open(stored->capture())) return;
    const std::string problem = flatbuffers::GetString(stored->problem());
    captures_.back().problem = problem.empty() ? std::nullopt : std::optional(problem);
    offer_.reset();
  } else if (const auto* refusal = (*message)->body_as_Refusal()) {
    const std::string reason =
        "the server refused it: " + flatbuffers::GetString(refusal->reason());
    if (refusal->retry()) throw Unreachable(reason);
    throw Refused(reason);
  } else if ((*message)->body_type() == wire::Body::Ended) {
    ended_ = true;
  }
}

}  // namespace framescope::cli
