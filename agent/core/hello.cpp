// Gathers the recording's labels and what the platform says of the process.
#include "core/hello.h"

#include <array>

#include "core/names.h"
#include "schema/protocol.h"
#include "schema/wire_generated.h"

namespace framescope::core {

std::span<const std::uint8_t> write_hello(Builder& builder, const framescope_options& options,
                                          std::string_view recording, Nanoseconds origin) {
  builder.Clear();
  // These bounds keep the message well within kMaxHelloBytes.
  std::array<char, 8192> line_room{};
  std::array<flatbuffers::Offset<flatbuffers::String>, 256> arguments;
  std::string_view line = platform::command_line(line_room);
  std::string_view program = line.substr(0, line.find('\0'));
  program.remove_prefix(program.rfind('/') + 1);
  std::size_t count = 0;
  while (!line.empty() && count < arguments.size()) {
    const std::string_view argument = line.substr(0, line.find('\0'));
    arguments[count++] = builder.CreateString(bounded_text(argument));
    line.remove_prefix(std::min(line.size(), argument.size() + 1));
  }

  std::array<flatbuffers::Offset<flatbuffers::String>, wire::kMaxTags> tags;
  std::size_t tag_count = 0;
  for (std::string_view rest = bounded_text(options.tags); tag_count < tags.size();) {
    rest.remove_prefix(std::min(rest.find_first_not_of(", "), rest.size()));
    if (rest.empty()) break;
    const std::string_view tag = rest.substr(0, rest.find(','));
    tags[tag_count++] = builder.CreateString(tag.substr(0, tag.find_last_not_of(' ') + 1));
    rest.remove_prefix(tag.size());
  }

  std::array<char, 256> host{};
  std::array<char, 256> os{};
  const auto label = [&](const char* given, std::string_view otherwise = {}) {
    return builder.text(given != nullptr ? bounded_text(given) : bounded_text(otherwise));
  };
  auto capabilities = wire::Capability::Captures;
  if (options.detail == FRAMESCOPE_DETAIL_WATCHED)
    capabilities |= wire::Capability::DetailWhenWatched;
  const auto hello = wire::CreateHello(
      builder, wire::kProtocolVersion, builder.text("framescope-agent " FRAMESCOPE_VERSION),
      static_cast<std::uint32_t>(capabilities), builder.text(recording),
      label(options.app, program), label(options.build), label(options.branch),
      label(options.scenario), label(options.device, platform::host_name(host)),
      builder.text(platform::os_name(os)), builder.CreateVector(arguments.data(), count),
      platform::process_id(), platform::unix_now().count(), origin.count(), options.capture_bytes,
      label(options.commit), options.commit_time, options.commit_depth,
      builder.CreateVector(tags.data(), tag_count));
  wire::FinishMessageBuffer(builder,
                            wire::CreateMessage(builder, wire::Body::Hello, hello.Union()));
  return builder.bytes();
}

}  // namespace framescope::core
