// The deliverer's side of the ingest conversation.
#include "cli/delivery.h"

#include <algorithm>

#include "schema/protocol.h"

namespace framescope::cli {

Delivery::Delivery(const Endpoint& server, const formats::Message& hello, Clock::duration patience)
    : socket_(server, wire::kIngestPath, patience) {
  write(hello);
  while (!welcomed_) read(socket_.receive());
}

void Delivery::send(const formats::Message& batch) {
  const std::uint64_t sequence = batch->body_as_Batch()->sequence();
  if (sequence <= acknowledged_) return;
  write(batch);
  sent_ = sequence;
}

void Delivery::flush() {
  while (acknowledged_ < sent_) read(socket_.receive());
}

void Delivery::finish(const formats::Message& end) {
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
  if (const auto* welcome = (*message)->body_as_Welcome()) {
    welcomed_ = true;
    acknowledged_ = welcome->acknowledged();
  } else if (const auto* ack = (*message)->body_as_Ack()) {
    acknowledged_ = std::max(acknowledged_, ack->sequence());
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
