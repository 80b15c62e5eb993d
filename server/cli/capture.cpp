// The commands about one capture: `capture`, `inspect` and `export`.
#include <algorithm>
#include <memory>
#include <utility>

#include "api/capture_json.h"
#include "cli/query.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "cli/user_files.h"
#include "schema/protocol.h"
#include "storage/capture_file.h"

namespace framescope::cli {
namespace {

using namespace std::chrono_literals;

constexpr auto kPollInterval = 50ms;
constexpr auto kPollPatience = 10s;
/// For a program to reach the server, after `run` has given out its id or the server has restarted.
constexpr auto kTimeToAppear = 3s;
constexpr auto kTimeToRestart = 60s;
constexpr auto kTimeToCancel = 3s;
/// The server reads a whole capture before it answers with its file or its problems.
constexpr auto kWholeCapturePatience = 10min;

constexpr unsigned kNotNow = 409;

/// From here on, the signals that end a command are noticed only by the pause.
Pause pause_for_signals() {
  return [signals = Signals(Signals::kForCommand)](std::chrono::milliseconds time) {
    if (const auto signal = signals.take(time)) throw Interrupted{signal->number};
  };
}

bool has_recording(const Connection& connection, const std::string& id) {
  return http_get(connection.endpoint(), "/api/v1/recordings/" + id, kPollPatience).status == 200;
}

/// Returns the file's size.
std::uint64_t save(Connection& connection, const std::string& id, OutputFile& file,
                   const Pause& pause) {
  Request request(Request::kGet, "captures/" + percent_encode(id) + "/file", kWholeCapturePatience);
  std::uint64_t size = 0;
  request.download = [&](std::string_view piece) {
    file.write(piece);
    size += piece.size();
  };
  Progress progress(1s);
  request.on_progress = [&](std::uint64_t bytes, std::uint64_t total) {
    pause(0ms);
    if (bytes == 0) return progress.show("the server is packing the capture", "");
    progress.show("writing " + file.path(), bytes, total);
  };
  connection.call(request);
  file.finish();
  tell("wrote " + file.path() + " (" + byte_size(static_cast<double>(size)) + ")");
  tell("the file holds the program's shaders and assets: share it only as you would share those");
  return size;
}

std::string request_route(const std::string& recording, const CaptureOptions& options) {
  std::string route = "recordings/" + percent_encode(recording) + "/captures?when=" + options.when;
  if (options.stream) route += "&stream=" + std::to_string(*options.stream);
  if (options.over_ms) route += "&over=" + fixed(options.over_ms, 3);
  if (options.within) route += "&within=" + fixed(options.within->count() * 1000, 0);
  if (options.budget_bytes) route += "&budget=" + std::to_string(*options.budget_bytes);
  if (options.time) route += "&time=" + fixed(options.time->count() * 1000, 0);
  return route;
}

std::string awaited(const CaptureOptions& options) {
  if (options.when == "next") return "the next frame";
  if (options.when == "work") return "a busier frame";
  if (options.when == "input") return "an input and its frame";
  return options.over_ms ? "a frame over " + fixed(options.over_ms, 1) + " ms" : "a slow frame";
}

/// One capture, from asking for it until it is stored or never will be.
class Taking {
 public:
  Taking(Connection& connection, const std::string& recording, const CaptureOptions& options,
         const Pause& pause)
      : connection_(connection), awaited_(awaited(options)), pause_(pause) {
    for (const auto deadline = Clock::now() + kTimeToAppear;; pause_(kPollInterval)) {
      try {
        capture_ = read_capture(
            connection_.call({Request::kPost, request_route(recording, options), kPollPatience}));
        return;
      } catch (const Declined& error) {
        if (Clock::now() >= deadline ||
            !((error.status() == kNotFound && may_appear(recording)) ||
              (error.status() == kNotNow && may_reconnect(recording)))) {
          throw;
        }
      }
    }
  }

  [[nodiscard]] const CaptureJson& capture() const { return capture_; }

  /// Throws Interrupted, or if the server stays away.
  void wait() {
    bool lost = false;
    Clock::time_point deadline;
    while (capture_.is_pending()) {
      if (!lost) show_progress();
      pause_(kPollInterval);
      try {
        if (lost) connection_.follow();
        ask(Request::kGet, "", kPollPatience);
        lost = false;
      } catch (const std::runtime_error& error) {
        // A server that is back may not know of the capture until its program reconnects.
        if (!std::exchange(lost, true)) {
          tell(std::string(error.what()) + "; trying again for up to a minute");
          deadline = Clock::now() + kTimeToRestart;
        }
        if (Clock::now() < deadline) continue;
        throw std::runtime_error("gave up on capture " + capture_.id + ": " + error.what() +
                                 ". If the program took it, it sends it once the server is back");
      }
    }
  }

  /// The capture may turn out to be stored already.
  void cancel() {
    try {
      const auto deadline = Clock::now() + kTimeToCancel;
      try {
        ask(Request::kPost, "/cancel", kTimeToCancel);
      } catch (const Declined&) {
        ask(Request::kGet, "", kTimeToCancel);
      }
      while (capture_.is_pending() && Clock::now() < deadline) {
        pause_(kPollInterval);
        ask(Request::kGet, "", kTimeToCancel);
      }
    } catch (const std::runtime_error& error) {
      tell("cannot cancel capture " + capture_.id + ": " + error.what());
    }
  }

 private:
  /// The server may be lacking the recording itself, and not just the stream.
  bool may_appear(const std::string& recording) {
    return (recording == "latest" || wire::is_recording_id(recording)) &&
           !has_recording(connection_, recording);
  }

  bool may_reconnect(const std::string& recording) {
    return read_recording(connection_.get("recordings/" + percent_encode(recording))).state !=
           "ended";
  }

  void ask(Request::Method method, const char* action, Clock::duration patience) {
    Request request(method, "captures/" + percent_encode(capture_.id) + action, patience);
    request.on_progress = [&](std::uint64_t, std::uint64_t) { pause_(0ms); };
    capture_ = read_capture(connection_.call(request));
  }

  void show_progress() {
    const auto& done = capture_.done;
    const auto& total = capture_.total;
    std::string stage = capture_.state;
    std::string detail;
    if (stage == "waiting") {
      stage += " for " + awaited_;
      if (done && total) detail = duration(std::max(0.0, *total - *done)) + " left";
      detail += std::string(detail.empty() ? "" : "; ") + "Ctrl-C cancels";
    } else if (done && stage == "capturing") {
      detail = "step " + counted(done) + (total ? " of about " + counted(total) : "");
    } else if (done) {
      detail = byte_size(done) + (total ? " of " + byte_size(total) : "");
    }
    progress_.show(stage + (capture_.reason.empty() ? "" : " (" + capture_.reason + ")"), detail);
  }

  Connection& connection_;
  std::string awaited_;
  const Pause& pause_;
  CaptureJson capture_;
  Progress progress_;
};

std::string inspect_file(const std::string& path) {
  try {
    std::string start(wire::kRecordingMagic.size(), '\0');
    open_file(path).read(start.data(), static_cast<std::streamsize>(start.size()));
    if (std::equal(start.begin(), start.end(), wire::kRecordingMagic.begin())) {
      throw std::runtime_error("it is a recording file; import it to reach any captures in it");
    }
    if (!storage::starts_like_capture_file(start))
      throw std::runtime_error("it is not a capture file");
    const storage::CaptureFile file(regular_file(path));
    file.check_blobs();
    return api::inspection_document(file.capture(),
                                    analysis::read_capture(file.capture(), file.reader()));
  } catch (const std::runtime_error& error) {
    std::error_code ignored;
    throw std::runtime_error("cannot inspect " + path + ": " + error.what() +
                             (std::filesystem::exists(path, ignored)
                                  ? ""
                                  : "; nor is it a capture's id, which has 16 hex digits"));
  }
}

int capture_frame(const Shared& shared, const std::string& recording, const CaptureOptions& options,
                  const std::optional<std::string>& output) try {
  const Pause pause = pause_for_signals();
  // Opened first, so that a wrong path does not cost the program a pause.
  std::optional<OutputFile> file;
  if (output) file.emplace(*output);
  Connection connection = connect_to_existing(shared.location);

  const Taken taken = take_capture(connection, recording, options, pause);
  const CaptureJson& capture = taken.capture;
  const Address& server = connection.endpoint().address;
  if (!capture.is_stored()) {
    tell(taken.failure());
    if (shared.json) print(capture.text + "\n");
    return taken.interrupted ? taken.interrupted->status() : kBadInput;
  }
  print(shared.json ? with_field(capture.text, "link", server.capture_link(capture.id)) + "\n"
                    : capture_view(capture, server));
  if (file) save(connection, capture.id, *file, pause);
  return 0;
} catch (const Interrupted& interrupted) {
  return interrupted.status();
}

int inspect(const Shared& shared, const std::string& subject) {
  std::string inspection;
  std::optional<Address> server;
  if (subject == "latest" || wire::is_recording_id(subject)) {
    Connection connection = connect_to_existing(shared.location);
    inspection = capture_content(connection, find_capture(connection, subject).id, "inspection");
    server = connection.endpoint().address;
  } else {
    inspection = inspect_file(subject);
  }
  print(shared.json ? inspection + "\n" : inspection_view(inspection, server));
  return 0;
}

int export_capture(const Shared& shared, const std::string& id, const std::string& output) try {
  const Pause pause = pause_for_signals();
  Connection connection = connect_to_existing(shared.location);
  const CaptureJson capture = find_capture(connection, id);
  OutputFile file(output);
  const std::uint64_t size = save(connection, capture.id, file, pause);
  if (shared.json) {
    print("{\"id\":" + json_string(capture.id) + ",\"file\":" + json_string(output) +
          ",\"bytes\":" + std::to_string(size) + "}\n");
  }
  return 0;
} catch (const Interrupted& interrupted) {
  tell("interrupted before " + output + " was written");
  return interrupted.status();
}

}  // namespace

/// The two kinds of id look alike, so one is easily given for the other.
CaptureJson find_capture(Connection& connection, const std::string& id) {
  try {
    return read_capture(connection.get("captures/" + percent_encode(id)));
  } catch (const Declined& error) {
    if (error.status() != kNotFound || !wire::is_recording_id(id) || !has_recording(connection, id))
      throw;
  }
  std::string ids;
  for (const CaptureJson& capture : read_captures(connection.get(captures_route(id)))) {
    if (capture.is_stored()) ids += " " + capture.id;
  }
  throw std::runtime_error(id + " is a recording, not a capture; " +
                           (ids.empty() ? "it has no captures" : "its captures are:" + ids));
}

std::string capture_content(Connection& connection, const std::string& id, const char* part) {
  return connection.call(
      {Request::kGet, "captures/" + percent_encode(id) + "/" + part, kWholeCapturePatience});
}

std::string Taken::failure() const {
  const char* verb = capture.is_pending()           ? " is still "
                     : capture.state == "cancelled" ? " was "
                                                    : " ";
  return "capture " + capture.id + verb + capture.state +
         (capture.reason.empty() ? "" : ": " + capture.reason);
}

Taken take_capture(Connection& connection, const std::string& recording,
                   const CaptureOptions& options, const Pause& pause) {
  Taking taking(connection, recording, options, pause);
  try {
    taking.wait();
  } catch (const Interrupted& interrupted) {
    taking.cancel();
    return {taking.capture(), interrupted};
  }
  return {taking.capture(), {}};
}

Flag::Take capture_budget(std::function<void(std::uint64_t)> take) {
  return [take = std::move(take)](const std::string& size) {
    const auto bytes = parse_byte_size(size);
    if (!bytes || *bytes < wire::kLeastCaptureBytes || *bytes > wire::kMaxCaptureBytes) {
      throw std::invalid_argument("expected a size from 1MB to 4GB, such as 256MB");
    }
    take(*bytes);
  };
}

Command capture_command() {
  const auto given = std::make_shared<std::pair<CaptureOptions, Text>>();
  CaptureOptions& options = given->first;
  return {
      "capture",
      "Keep one frame of a live recording",
      "RECORDING, an id or latest",
      1,
      1,
      {{"--when", "WHEN",
        "next (the default); work, the next with more than usual; input, the next such after an "
        "input; or slow, the one after a slow frame",
        one_of({"next", "work", "input", "slow"},
               [&options](const std::string& when) { options.when = when; })},
       {"--over", "MS", "What counts as slow (default: twice the usual frame time)",
        [&options](const std::string& ms) {
          options.over_ms = read_real(ms, "milliseconds", 0.001, kMaxCaptureSeconds * 1000);
        }},
       {"--within", "S", "How long to wait for the frame (default: 30)",
        seconds(0.001, kMaxCaptureSeconds, [&options](Seconds time) { options.within = time; })},
       {"--budget", "SIZE", "The most to keep (default: the device's last, or 1GB)",
        capture_budget([&options](std::uint64_t bytes) { options.budget_bytes = bytes; })},
       {"--time", "S", "How long the program may pause for the draws' pictures",
        seconds(0.001, kMaxCaptureSeconds, [&options](Seconds time) { options.time = time; })},
       {"--stream", "N", "The stream's id, as show lists it (default: any)",
        whole(0, UINT32_MAX, options.stream)},
       {"-o,--output", "FILE", "Also save it as a capture file", keep(given->second)}},
      [given](const Shared& shared, const Words& operands) {
        if (given->first.over_ms && given->first.when != "slow") {
          throw std::invalid_argument("usage: framescope capture RECORDING --when slow --over MS");
        }
        return capture_frame(shared, operands[0], given->first, given->second);
      }};
}

Command inspect_command() {
  return {"inspect",
          "List a capture's passes, draws and problems",
          "CAPTURE, an id, latest or a capture file",
          1,
          1,
          {},
          [](const Shared& shared, const Words& operands) { return inspect(shared, operands[0]); }};
}

Command export_command() {
  const auto output = std::make_shared<Text>();
  const auto check_format = [](const std::string& format) {
    if (format == "capture") return;
    throw std::invalid_argument("cannot export as \"" + format +
                                "\": this version's only format is capture");
  };
  return {"export",
          "Write a capture to a file",
          "ID --format capture -o FILE",
          1,
          1,
          {{"--format", "FORMAT", "capture, which is the default", check_format},
           {"-o,--output", "FILE", "Where to write it", keep(*output)}},
          [output](const Shared& shared, const Words& operands) {
            if (!*output) throw std::invalid_argument("say where to write it, with -o FILE");
            return export_capture(shared, operands[0], **output);
          }};
}

}  // namespace framescope::cli
