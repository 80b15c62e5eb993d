// The `import` command: delivers recording files.
#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "cli/commands.h"
#include "cli/delivery.h"
#include "cli/terminal.h"
#include "cli/views.h"
#include "formats/recording_file.h"

namespace framescope::cli {
namespace {

using formats::RecordingReader;

constexpr std::chrono::seconds kPatience{60};

std::ifstream open_file(const std::string& path) {
  std::ifstream in(path, std::ios::binary);
  if (!in) throw formats::FormatError(std::strerror(errno));
  if (std::filesystem::is_directory(path)) throw formats::FormatError("it is a folder");
  return in;
}

RecordingJson deliver(Connection& connection, RecordingReader& reader, const std::string& path,
                      const Labels& labels) {
  Delivery delivery(connection.endpoint(), reader.hello().relabelled(labels.app, labels.build),
                    kPatience);
  const bool known = delivery.acknowledged() > 0;
  double batches = 0;
  while (const auto batch = reader.next_batch()) {
    delivery.send(*batch);
    ++batches;
  }
  // Without an End the recording stays open, so that a whole copy can still complete it.
  if (reader.end()) {
    delivery.finish(*reader.end());
  } else {
    delivery.flush();
  }

  if (reader.state() != RecordingReader::State::kSound) {
    tell(path +
         (reader.state() == RecordingReader::State::kCutShort ? " is cut short" : " is damaged") +
         "; imported up to its last whole batch (" + counted(batches) + " in all)");
  }
  RecordingJson stored =
      read_recording(connection.get("recordings/" + *formats::recording_id(reader.hello())));
  if (known && !delivery.sent_any()) tell(path + " holds nothing that the archive lacks");
  if (known && (labels.app.value_or(stored.app) != stored.app ||
                labels.build.value_or(stored.build) != stored.build)) {
    tell("recording " + stored.id + " was in the archive already, and keeps its labels");
  }
  return stored;
}

}  // namespace

int import(const Shared& shared, const std::vector<std::string>& files, const Labels& labels) {
  // Made at the first good file, so that a mistyped name starts no server and makes no archive.
  std::optional<Connection> connection;
  std::vector<RecordingJson> imported;
  int status = 0;
  for (const std::string& path : files) {
    try {
      std::ifstream in = open_file(path);
      RecordingReader reader(in);
      if (!connection) connection.emplace(shared.location);
      RecordingJson stored = deliver(*connection, reader, path, labels);
      std::erase_if(imported, [&](const RecordingJson& other) { return other.id == stored.id; });
      imported.push_back(std::move(stored));
      if (reader.state() == RecordingReader::State::kDamaged) status = kBadInput;
    } catch (const std::runtime_error& error) {
      tell("cannot import " + path + ": " + error.what());
      status = kBadInput;
    }
  }
  if (!imported.empty()) print(recordings_view(imported, shared.json));
  return status;
}

}  // namespace framescope::cli
