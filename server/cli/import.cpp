// The `import` command: delivers recording files, and uploads capture files.
#include <algorithm>
#include <array>
#include <fstream>

#include "cli/capture_views.h"
#include "cli/commands.h"
#include "cli/delivery.h"
#include "cli/terminal.h"
#include "cli/user_files.h"
#include "cli/views.h"
#include "formats/recording_file.h"
#include "storage/capture_file.h"

namespace framescope::cli {
namespace {

using formats::RecordingReader;

constexpr std::chrono::seconds kPatience{60};
/// The server checks and stores a whole capture before it answers.
constexpr std::chrono::minutes kCapturePatience{10};

struct Item {
  std::string id;
  std::string json;
};

struct Delivered {
  RecordingJson recording;
  bool damaged = false;
};

/// Two files may hold the same thing, which is listed once.
template <typename Stored>
void keep_last(std::vector<Stored>& all, const Stored& stored) {
  std::erase_if(all, [&](const Stored& other) { return other.id == stored.id; });
  all.push_back(stored);
}

void tell_if_labels_kept(const std::string& what, const Labels& labels, const std::string& app,
                         const std::string& build) {
  if (labels.app.value_or(app) != app || labels.build.value_or(build) != build) {
    tell(what + " was in the archive already, and keeps its labels");
  }
}

/// Takes nothing from the stream, which may be a pipe.
bool holds_capture(std::istream& in) {
  std::array<char, 4> start{};
  in.peek();
  const auto size = in.readsome(start.data(), start.size());
  for (auto i = size; i > 0; --i) in.unget();
  return storage::starts_like_capture_file({start.data(), static_cast<std::size_t>(size)});
}

CaptureJson upload(Connection& connection, const std::string& path, const Labels& labels) {
  std::string query;
  if (labels.app) query += "&app=" + percent_encode(*labels.app);
  if (labels.build) query += "&build=" + percent_encode(*labels.build);
  Request request(Request::kPost, "captures" + (query.empty() ? "" : "?" + query.substr(1)),
                  kCapturePatience);
  request.upload = path;
  Progress progress(std::chrono::seconds(1));
  request.on_progress = [&](std::uint64_t sent, std::uint64_t total) {
    progress.show((sent < total ? "sending " : "storing ") + path, sent, total);
  };
  CaptureJson stored = read_capture(connection.call(request));
  tell_if_labels_kept("capture " + stored.id, labels, stored.app, stored.build);
  tell(announcement(stored.id, stored.frame, connection.endpoint().address));
  return stored;
}

Delivered deliver(Connection& connection, RecordingReader& reader, const std::string& path,
                  const Labels& labels) {
  Delivery delivery(connection.endpoint(), reader.hello().relabelled(labels.app, labels.build),
                    kPatience);
  const bool known = delivery.acknowledged() > 0;
  double batches = 0;
  std::uint64_t bytes = 0;
  Progress progress(std::chrono::seconds(1));
  while (const auto message = reader.next()) {
    delivery.send(*message);
    if ((*message)->body_type() == wire::Body::Batch) ++batches;
    progress.show("sending " + path, bytes += message->bytes().size(), 0);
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
  if (known) tell_if_labels_kept("recording " + stored.id, labels, stored.app, stored.build);
  bool damaged = reader.state() == RecordingReader::State::kDamaged;
  for (const DeliveredCapture& capture : delivery.captures()) {
    tell(describe(capture, connection.endpoint().address));
    damaged = damaged || (capture.problem && reader.state() != RecordingReader::State::kCutShort);
  }
  return {std::move(stored), damaged};
}

}  // namespace

int import(const Shared& shared, const std::vector<std::string>& files, const Labels& labels) {
  // Made at the first good file, so that a mistyped name starts no server and makes no archive.
  std::optional<Connection> connection;
  std::vector<RecordingJson> recordings;
  std::vector<CaptureJson> captures;
  std::vector<Item> items;
  int status = 0;
  for (const std::string& path : files) {
    try {
      std::ifstream in = open_file(path);
      if (holds_capture(in)) {
        // Reading it through here costs less than sending gigabytes to be refused.
        storage::CaptureFile(regular_file(path)).check_blobs();
        if (!connection) connection.emplace(shared.location);
        const CaptureJson stored = upload(*connection, path, labels);
        keep_last(items, {stored.id, with_field(stored.text, "kind", "capture")});
        keep_last(captures, stored);
        continue;
      }
      RecordingReader reader(in);
      if (!connection) connection.emplace(shared.location);
      const Delivered delivered = deliver(*connection, reader, path, labels);
      const RecordingJson& stored = delivered.recording;
      keep_last(items, {stored.id, with_field(stored.text, "kind", "recording")});
      keep_last(recordings, stored);
      if (delivered.damaged) status = kBadInput;
    } catch (const std::runtime_error& error) {
      tell("cannot import " + path + ": " + error.what());
      status = kBadInput;
    }
  }
  if (items.empty()) return status;
  if (shared.json) {
    std::vector<std::string> texts;
    texts.reserve(items.size());
    for (const Item& item : items) texts.push_back(item.json);
    print(json_array(texts) + "\n");
  } else {
    print(recordings_view(recordings, false) +
          (recordings.empty() || captures.empty() ? "" : "\n") + captures_table(captures));
  }
  return status;
}

}  // namespace framescope::cli
