// Verifies wire messages, and builds the two that a deliverer writes itself.
#include "formats/message.h"

#include "schema/protocol.h"

namespace framescope::formats {

std::optional<Message> Message::verify(std::vector<std::uint8_t> bytes) {
  constexpr std::size_t kOffsetAndIdentifier = 8;
  if (bytes.size() < kOffsetAndIdentifier || bytes.size() > wire::kMaxMessageBytes) return {};
  flatbuffers::Verifier verifier(bytes.data(), bytes.size());
  if (!wire::VerifyMessageBuffer(verifier)) return {};
  return Message(std::move(bytes));
}

Message Message::finish(flatbuffers::FlatBufferBuilder& builder, wire::Body type,
                        flatbuffers::Offset<void> body) {
  wire::FinishMessageBuffer(builder, wire::CreateMessage(builder, type, body));
  return Message({builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()});
}

Message Message::end(const std::string& how) {
  flatbuffers::FlatBufferBuilder builder;
  return finish(builder, wire::Body::End, wire::CreateEndDirect(builder, how.c_str()).Union());
}

Message Message::relabelled(const std::optional<std::string>& app,
                            const std::optional<std::string>& build) const {
  if (!app && !build) return *this;
  const wire::Hello& old = *(*this)->body_as_Hello();
  flatbuffers::FlatBufferBuilder builder;
  const auto label = [&](const std::optional<std::string>& given, const flatbuffers::String* kept) {
    return given ? builder.CreateString(*given) : builder.CreateString(kept);
  };
  // Shared, because a hostile Hello can point every word at one long string.
  std::vector<flatbuffers::Offset<flatbuffers::String>> words;
  if (old.command_line() != nullptr) {
    for (const auto* word : *old.command_line()) {
      words.push_back(builder.CreateSharedString(word));
      if (builder.GetSize() > wire::kMaxHelloBytes) throw FormatError("its labels are too long");
    }
  }
  const auto hello = wire::CreateHello(
      builder, old.protocol(), builder.CreateString(old.agent()), old.capabilities(),
      builder.CreateString(old.recording()), label(app, old.app()), label(build, old.build()),
      builder.CreateString(old.branch()), builder.CreateString(old.scenario()),
      builder.CreateString(old.device()), builder.CreateString(old.os()),
      builder.CreateVector(words), old.process_id(), old.started_unix_ns(),
      old.started_monotonic_ns(), old.most_capture_bytes());
  return finish(builder, wire::Body::Hello, hello.Union());
}

std::optional<std::string> recording_id(const Message& hello) {
  const wire::Hello* body = hello->body_as_Hello();
  if (body == nullptr || body->recording() == nullptr) return {};
  std::string id = body->recording()->str();
  if (!wire::is_recording_id(id)) return {};
  return id;
}

}  // namespace framescope::formats
