// Retries a delivery until the deadline, and saves a recording file past it.
#include "cli/spool_drain.h"

#include <algorithm>
#include <fstream>
#include <utility>

#include "cli/delivery.h"
#include "cli/terminal.h"
#include "cli/user_files.h"
#include "formats/recording_file.h"
#include "formats/spool_file.h"

namespace framescope::cli {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// Even with no waiting allowed, a server that is up gets this long for each step.
constexpr Clock::duration kLeastPatience = 2s;

std::vector<DeliveredCapture> captures_in(const fs::path& file) {
  std::ifstream in(file, std::ios::binary);
  auto reader = formats::RecordingReader::of_captures(in);
  std::vector<DeliveredCapture> captures;
  while (const auto message = reader.next()) {
    if (const auto* offer = (*message)->body_as_CaptureOffer()) {
      captures.push_back({offer->capture()->str(), offer->frame_number(), {}});
    }
  }
  if (reader.state() != formats::RecordingReader::State::kSound && !captures.empty()) {
    captures.back().problem = "the file that the agent left it in is damaged";
  }
  return captures;
}

}  // namespace

SpoolDrain::SpoolDrain(Connection& connection, SpoolFolder& folder, Seconds wait,
                       const Signals& signals)
    : connection_(connection),
      folder_(folder),
      wait_(std::chrono::duration_cast<Clock::duration>(wait)),
      signals_(signals) {
  // Those were meant for the program.
  take_signals();
}

std::optional<int> SpoolDrain::take_signal(std::chrono::milliseconds wait) {
  const auto signal = signals_.take(wait);
  if (!signal) return {};
  if (signal->asks_to_end) interrupted_ = signal->number;
  return signal->number;
}

void SpoolDrain::take_signals() {
  while (take_signal(0ms)) {
  }
}

bool SpoolDrain::asked_to_stop(std::chrono::milliseconds wait) {
  const auto signal = take_signal(wait);
  return signal == SIGINT || signal == SIGTERM;
}

void SpoolDrain::send_captures(Delivery& delivery, const fs::path& file, std::uint64_t& passed) {
  std::error_code absent;
  const std::uint64_t total = fs::file_size(file, absent);
  if (absent) return;
  std::ifstream in(file, std::ios::binary);
  auto reader = formats::RecordingReader::of_captures(in);
  Progress progress(1s);
  while (const auto message = reader.next()) {
    delivery.send(*message);
    passed += message->bytes().size();
    progress.show("sending captures (Ctrl-C saves a file instead)", passed, total);
    if (asked_to_stop(0ms)) {
      given_up_ = "interrupted";
      throw Refused(*given_up_);
    }
  }
}

std::optional<std::string> SpoolDrain::deliver(const Rest& rest, Recorded& recorded) {
  auto deadline = Clock::now() + wait_;
  // How far any try has got, in batches and then in bytes of captures.
  std::pair<std::uint64_t, std::uint64_t> furthest;
  bool told = false;
  while (!given_up_) {
    std::optional<Delivery> delivery;
    std::uint64_t passed = 0;
    try {
      connection_.rejoin();
      delivery.emplace(connection_.endpoint(), rest.hello,
                       std::max(kLeastPatience, deadline - Clock::now()));
      for (const formats::Message& batch : rest.batches) delivery->send(batch);
      send_captures(*delivery, rest.captures, passed);
      delivery->finish(rest.end);
      recorded.left_captures = delivery->captures();
      return {};
    } catch (const Unreachable& error) {
      if (delivery && std::pair(delivery->acknowledged(), passed) > furthest) {
        furthest = {delivery->acknowledged(), passed};
        deadline = Clock::now() + wait_;
      }
      if (Clock::now() < deadline && !std::exchange(told, true)) {
        tell("waiting up to " + duration(Seconds(wait_).count() * 1000) +
             " for the server; Ctrl-C saves a file instead");
      }
      if (Clock::now() >= deadline || asked_to_stop(100ms)) given_up_ = error.what();
    } catch (const std::runtime_error& error) {
      return error.what();
    }
  }
  return given_up_;
}

fs::path SpoolDrain::save(const Rest& rest, const std::string& id) {
  std::error_code ignored;
  for (const fs::path& folder : {fs::current_path(ignored), folder_.path()}) {
    fs::path path = folder / (id + wire::kRecordingExtension);
    std::ofstream out(path, std::ios::binary);
    std::ifstream left(rest.captures, std::ios::binary);
    auto captures = formats::RecordingReader::of_captures(left);
    formats::write_recording(out, rest.hello, rest.batches, &captures, rest.end);
    out.close();
    if (out && !sync_to_disk(path)) {
      if (folder == folder_.path()) folder_.keep();
      return path;
    }
    fs::remove(path, ignored);
  }
  return {};
}

std::optional<Recorded> SpoolDrain::drain(const Spool& spool, const Ending& ending) {
  std::ifstream in(spool.file, std::ios::binary);
  std::optional<formats::SpoolHead> head;
  try {
    head = formats::read_spool_head(in);
    if (!head && spool.recording) throw formats::FormatError("it was removed or overwritten");
  } catch (const formats::FormatError& error) {
    tell("cannot read the spool " + spool.file.filename().string() + ": " + error.what() +
         "; the server keeps what it had been sent");
    lost_any_ = true;
  }
  if (!head) return {};

  Recorded recorded;
  recorded.id = *formats::recording_id(head->hello);
  const bool stopped = head->header.state != wire::SpoolState::kRecording;
  recorded.stopped = stopped;
  recorded.ending =
      ending(static_cast<ProcessId>(head->hello->body_as_Hello()->process_id()), stopped);
  // The batch that was open died with the process, and nothing can tell how many frames it held.
  if (!stopped) recorded.ending += "; its last 60 ms or so may be missing";
  formats::SpooledBatches spooled = formats::read_spool_batches(in, head->header);
  if (spooled.damaged) {
    tell("the spool of " + recorded.id + " is damaged; keeping what comes before the damage");
  }
  const Rest rest{std::move(head->hello), std::move(spooled.batches),
                  folder_.path() / (recorded.id + wire::kCapturesExtension),
                  formats::Message::end(recorded.ending)};

  const auto obstacle = deliver(rest, recorded);
  recorded.stored = !obstacle;
  if (recorded.stored) {
    tell("stored " + recorded.id + " (" + recorded.ending + ")");
    return recorded;
  }
  tell("cannot store " + recorded.id + ": " + *obstacle);
  recorded.file = save(rest, recorded.id);
  if (recorded.file.empty()) {
    tell("cannot save it to a file either, here or in " + folder_.path().parent_path().string());
    lost_any_ = true;
  } else {
    recorded.left_captures = captures_in(rest.captures);
    tell("saved what the server lacks to " + recorded.file.string());
    tell("to store it: framescope import " + connection_.location().as_flag() + " " +
         shell_quoted(recorded.file.string()));
  }
  return recorded;
}

}  // namespace framescope::cli
