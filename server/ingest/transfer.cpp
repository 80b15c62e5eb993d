// Lacking blobs come in the offer's order, so a blob's place and an offset say how far it has come.
#include "ingest/transfer.h"

#include <cstdio>

#include "analysis/capture_reading.h"
#include "analysis/packing.h"
#include "schema/protocol.h"

namespace framescope::ingest {
namespace {

using analysis::Malformed;
using analysis::Nanoseconds;

/// A FlatBuffer of the Capture without its frame.
std::string header_of(storage::Database& database, const std::string& recording, const Offer& offer,
                      const std::vector<analysis::PassPast>& pasts) {
  const storage::RecordingRow row = storage::find_recording(database, recording).value();
  const storage::Labels& labels = row.labels;
  std::map<std::string, std::string> properties = storage::properties_of(database, row.key);
  std::string api;
  for (const storage::StreamRow& stream : storage::streams_of(database, row.key)) {
    if (stream.id != offer.stream) continue;
    api = stream.api;
    properties.try_emplace("gpu", stream.renderer);
  }
  const std::int64_t room = INT64_MAX - analysis::kMaxTime.count();
  const std::int64_t taken_ns =
      std::clamp(labels.started_unix_ns, -room, room) + offer.time.count();

  flatbuffers::FlatBufferBuilder builder;
  const auto text = [&](const std::optional<std::string>& value) {
    return value && !value->empty() ? builder.CreateString(*value) : 0;
  };
  const auto ns = [](analysis::Measured time) { return time.value_or(Nanoseconds(-1)).count(); };
  std::vector<flatbuffers::Offset<capture::PassHistory>> history;
  history.reserve(pasts.size());
  for (const analysis::PassPast& past : pasts) {
    const analysis::Measured offset =
        past.cpu_offset ? std::max(past.cpu_offset, analysis::Measured(0)) : std::nullopt;
    history.push_back(capture::CreatePassHistory(builder, text(past.name), ns(past.gpu),
                                                 ns(past.cpu), ns(offset)));
  }
  builder.Finish(capture::CreateCapture(
      builder, capture::kVersion, text(offer.capture), text(recording), text(labels.app),
      text(labels.build), text(labels.branch), text(labels.scenario), text(labels.device),
      text(properties["gpu"]), text(properties["driver"]), offer.stream, text(api),
      static_cast<std::uint64_t>(offer.frame), text(iso_8601(taken_ns)), offer.pause_ns,
      offer.usual_ns, offer.budget_bytes, builder.CreateVectorOfStrings(offer.notes),
      builder.CreateVector(history)));
  return {reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()};
}

}  // namespace

Transfer::Transfer(storage::Archive& archive, Offer offer)
    : archive_(archive), offer_(std::move(offer)), hold_(archive, offer_.blobs), intake_(archive) {
  for (const storage::BlobId& blob : offer_.blobs) {
    // An empty blob has no chunks.
    if (blob.size == 0) intake_.add(blob, "");
    lacking_.push_back(blob.size != 0 && !storage::has_blob(archive, blob));
    if (lacking_.back()) total_ += blob.size;
  }
  skip_present_blobs();
}

void Transfer::skip_present_blobs() {
  while (!whole() && !lacking_[next_]) ++next_;
}

Reply Transfer::wanted() const { return blobs_wanted(offer_.capture, lacking_, intake_.offset()); }

void Transfer::take(const Chunk& chunk) {
  const auto place = [&] {
    return "a chunk at " + std::to_string(chunk.offset) + " of blob " + std::to_string(chunk.blob);
  };
  if (chunk.blob >= offer_.blobs.size() || chunk.offset >= offer_.blobs[chunk.blob].size ||
      chunk.offset % wire::kChunkBytes != 0) {
    throw Malformed(place() + " is not one of the offer's");
  }
  if (!lacking_[chunk.blob] || (chunk.blob == next_ && chunk.offset < intake_.offset())) return;
  if (chunk.blob != next_ || chunk.offset != intake_.offset()) {
    throw Malformed(place() + " came before the one at " + std::to_string(intake_.offset()) +
                    " of blob " + std::to_string(next_));
  }
  try {
    if (!intake_.add_chunk(offer_.blobs[next_], chunk.data)) return;
  } catch (const storage::BadChunk& error) {
    throw Malformed(place() + " " + error.what());
  }
  done_ += offer_.blobs[next_].size;
  lacking_[next_] = false;
  skip_present_blobs();
}

void Transfer::finish(const std::string& recording, const Recall& recall) {
  intake_.store();
  const std::string& hash = offer_.blobs[0].hash;
  const capture::CheckedFrame frame(storage::read_blob(archive_, hash));
  // The batch that holds the frame, and its summary, may still be waiting for the writer.
  archive_.writer().commit();
  const auto pasts = recall(recording, offer_, frame->passes()->size());
  const capture::CheckedCapture capture(header_of(*archive_.reader(), recording, offer_, pasts),
                                        frame);
  if (!store_capture(archive_, capture, hash, offer_.when) &&
      storage::find_capture(*archive_.reader(), offer_.capture).value().recording != recording) {
    throw capture::BadCapture("another recording's capture has its id");
  }
}

bool store_capture(storage::Archive& archive, const capture::CheckedCapture& capture,
                   const std::string& frame, std::optional<wire::When> when) {
  const capture::Capture& header = capture.header();
  const analysis::CaptureCounts counts = analysis::count_capture(*capture.frame());
  storage::CaptureRow row{
      header.id()->str(),
      header.recording() ? std::optional(header.recording()->str()) : std::nullopt,
      std::string(capture::text(header.taken())),
      when ? static_cast<std::int64_t>(*when) : -1,
      frame,
      analysis::compress(capture.header_bytes()),
      counts.passes,
      counts.draws,
      counts.pictured_draws,
      static_cast<std::int64_t>(counts.bytes)};
  storage::set_labels(row, header);
  return storage::add_capture(archive, row, blobs_of(*capture.frame()));
}

std::vector<storage::BlobId> blobs_of(const capture::Frame& frame) {
  std::vector<storage::BlobId> blobs;
  for (const capture::Blob* blob : *frame.blobs()) {
    if (blob->hash()) blobs.push_back({blob->hash()->str(), blob->size()});
  }
  return blobs;
}

std::string iso_8601(std::int64_t unix_ns) {
  const auto time = std::chrono::floor<std::chrono::milliseconds>(Nanoseconds(unix_ns));
  const auto days = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date{std::chrono::sys_days(days)};
  const auto milliseconds = static_cast<int>((time - days).count());
  char text[48];
  std::snprintf(text, sizeof text, "%04d-%02u-%02uT%02d:%02d:%02d.%03dZ",
                static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                static_cast<unsigned>(date.day()), milliseconds / 3'600'000,
                milliseconds / 60'000 % 60, milliseconds / 1000 % 60, milliseconds % 1000);
  return text;
}

}  // namespace framescope::ingest
