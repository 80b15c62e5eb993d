// The routes that give what a capture holds, move capture files, and fetch live pictures.
#include "api/capture_json.h"
#include "api/capture_routes.h"
#include "api/path.h"
#include "schema/protocol.h"
#include "storage/capture_file.h"

namespace framescope::api {
namespace {

using storage::CaptureRow;

// Places in /api/v1/captures/{id}/passes/{item}/outputs/{output}, and in
// /api/v1/recordings/{id}/streams/{stream}/lanes/{lane}.
constexpr std::size_t kItem = 5;
constexpr std::size_t kOutput = 7;
constexpr std::size_t kLane = 7;

constexpr std::size_t kPieceBytes = storage::BlobSource::kPieceBytes;
constexpr std::size_t kMostJoinedBlobs = 256;
constexpr std::uint64_t kMostJoinedBytes = 16U << 20;

/// Sends `bytes` with no copy of the whole.
void send_shared(Response& response, std::shared_ptr<const std::string> bytes) {
  response.body = bytes->substr(0, kPieceBytes);
  response.rest_bytes = bytes->size() - response.body.size();
  response.rest = [bytes = std::move(bytes), sent = std::size_t{0}]() mutable {
    return bytes->substr(sent += kPieceBytes, kPieceBytes);
  };
}

void send_blob(Response& response, Service& service, const capture::Blob& blob) {
  auto source = std::make_shared<storage::BlobSource>(service.archive, capture::text(blob.hash()));
  response.body = source->next();
  response.rest_bytes = source->size() - response.body.size();
  response.rest = [source] { return source->next(); };
}

/// A program's own bytes: no browser may take them for a page.
Response bytes_response(const std::string& file_name) {
  Response response;
  response.content_type = "application/octet-stream";
  response.headers = {{"Content-Disposition", "attachment; filename=\"" + file_name + "\""}};
  return response;
}

Response immutable_bytes(const Request& request, const CaptureRow& row, const std::string& kind) {
  Response response = bytes_response(row.id + "-" + kind + ".bin");
  if (request.path[kId] == row.id) response.cache_control = "private, max-age=31536000, immutable";
  return response;
}

void add_layout(Response& response, const analysis::PictureLayout& layout) {
  response.headers.emplace_back("Framescope-Picture", layout_document(layout));
}

void send_texels(Response& response, analysis::Texels texels, std::uint32_t side) {
  texels = analysis::reduce(std::move(texels), side);
  add_layout(response, texels.layout);
  send_shared(response, std::make_shared<const std::string>(std::move(texels.bytes)));
}

std::uint32_t side_of(const Request& request) {
  return static_cast<std::uint32_t>(
      request.integer("side", 1, wire::kMaxPictureSide).value_or(wire::kMaxPictureSide));
}

std::uint32_t number_at(const Request& request, std::size_t place) {
  const std::optional<std::int64_t> number = parse_integer(request.path[place]);
  if (!number || *number < 0 || *number > UINT32_MAX) {
    throw HttpError(400, quote(request.path[place]) +
                             " is not the number of one of the capture's " +
                             request.path[place - 1]);
  }
  return static_cast<std::uint32_t>(*number);
}

template <class T>
const T& item_at(const Request& request, const flatbuffers::Vector<flatbuffers::Offset<T>>& list) {
  const std::uint32_t reference = number_at(request, kItem);
  if (reference == 0 || reference > list.size()) {
    throw live::NotFound("the capture has " + std::to_string(list.size()) + " " +
                         request.path[kItem - 1] + ", which count from 1");
  }
  return *list.Get(reference - 1);
}

const capture::Blob& kept(const capture::Blob* blob) {
  if (!blob || !blob->hash()) throw live::NotFound("the capture's budget left these bytes out");
  return *blob;
}

Response cached(Service& service, const Request& request, const std::string& name,
                const std::function<std::string(const capture::CheckedCapture&)>& write) {
  const CaptureRow row = stored_capture(service, request);
  live::CaptureCache& cache = service.captures;
  Response response;
  send_shared(response, cache.document(row, name, [&] { return write(cache.open(row)); }));
  return response;
}

analysis::OutputPlace output_of(const Request& request) {
  return {number_at(request, kItem), number_at(request, kOutput)};
}

std::string place_in_words(analysis::OutputPlace place) {
  return "output " + std::to_string(place.output) + " of pass " + std::to_string(place.pass);
}

void store_blobs(Service& service, const storage::CaptureFile& file, const storage::BlobId& frame) {
  storage::BlobIntake intake(service.archive);
  std::set<std::string> seen;
  for (const storage::BlobId& blob : ingest::blobs_of(*file.capture().frame())) {
    service.captures.check_not_cancelled();
    if (seen.insert(blob.hash).second && !storage::has_blob(service.archive, blob)) {
      intake.add(blob, file.read(blob.hash));
    }
  }
  intake.add(frame, file.capture().frame().bytes());
  intake.store();
}

/// With the request's `app` and `build`, where it has them.
capture::CheckedCapture relabelled(const capture::CheckedCapture& capture, const Request& request) {
  const capture::Capture& old = capture.header();
  flatbuffers::FlatBufferBuilder builder;
  const auto copy = [&](const flatbuffers::String* text) { return builder.CreateString(text); };
  const auto label = [&](const char* name, const flatbuffers::String* text) {
    const std::optional<std::string> given = request.text(name);
    return given ? builder.CreateString(given->substr(0, wire::kMaxTextBytes)) : copy(text);
  };
  std::vector<flatbuffers::Offset<flatbuffers::String>> notes;
  for (const flatbuffers::String* note : *old.notes()) notes.push_back(copy(note));
  std::vector<flatbuffers::Offset<capture::PassHistory>> history;
  for (const capture::PassHistory* pass : *old.history()) {
    history.push_back(capture::CreatePassHistory(builder, copy(pass->name()), pass->gpu_ns(),
                                                 pass->cpu_ns(), pass->cpu_offset_ns()));
  }
  builder.Finish(capture::CreateCapture(
      builder, old.version(), copy(old.id()), copy(old.recording()), label("app", old.app()),
      label("build", old.build()), copy(old.branch()), copy(old.scenario()), copy(old.device()),
      copy(old.gpu()), copy(old.driver()), old.stream(), copy(old.api()), old.frame_number(),
      copy(old.taken()), old.pause_ns(), old.usual_ns(), old.budget_bytes(),
      builder.CreateVector(notes), builder.CreateVector(history)));
  return {{reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()},
          capture.frame()};
}

Response import_checked(Service& service, const Request& request, const storage::CaptureFile& file,
                        const capture::CheckedCapture& capture) {
  const std::string id = capture.header().id()->str();
  const std::string_view recording = capture::text(capture.header().recording());
  const std::string_view frame = capture.frame().bytes();
  const std::string_view app = capture::text(capture.header().app());
  const auto owner = storage::find_recording(*service.archive.reader(), recording);
  if (!request.caller.sees(app) || (owner && !request.caller.sees(owner->labels.app))) {
    throw HttpError(403, "the capture, or its recording, is of an app that you may not record");
  }
  const auto find_stored = [&] {
    const std::optional<ingest::Pending> pending = service.ingest.captures().find(id);
    std::optional<CaptureRow> row = storage::find_capture(*service.archive.reader(), id);
    if (row ? !request.caller.sees(row->app) || row->recording.value_or("") != recording ||
                  service.captures.open(*row).frame().bytes() != frame
            : pending && pending->recording != recording) {
      throw HttpError(409, "a different capture already has the id " + id);
    }
    return row;
  };
  if (const std::optional<CaptureRow> row = find_stored()) return summary_response(*row, 200);

  const storage::BlobId frame_id{capture::hash_of(frame), frame.size()};
  std::vector<storage::BlobId> blobs = ingest::blobs_of(*capture.frame());
  blobs.push_back(frame_id);
  const storage::BlobHold hold(service.archive, blobs);
  store_blobs(service, file, frame_id);
  const bool added = ingest::store_capture(service.archive, capture, frame_id.hash, std::nullopt);
  service.feed.announce(std::string(recording));
  return summary_response(find_stored().value(), added ? 201 : 200);
}

/// The screen's lane stands for its depth buffer too, and a depth target has no colour.
ingest::PreviewWant want_of(const Request& request, const analysis::Frame& frame) {
  constexpr std::array<std::string_view, 3> kAspects = {"color", "depth", "stencil"};
  const std::optional<std::string> name = request.text("aspect");
  const auto* const aspect = std::find(kAspects.begin(), kAspects.end(), name.value_or("color"));
  if (aspect == kAspects.end()) {
    throw HttpError(400, "aspect must be color, depth or stencil, not " + quote(*name));
  }
  const std::vector<analysis::Lane>& lanes = frame.lanes->lanes;
  const auto lane = std::find_if(lanes.begin(), lanes.end(), [&](const analysis::Lane& each) {
    return std::to_string(static_cast<std::uint32_t>(each.id)) == request.path[kLane];
  });
  if (lane == lanes.end()) throw ingest::Unavailable("The program no longer draws to this target.");
  if (!lane->target) throw ingest::Unavailable("This lane has no target.");

  ingest::PreviewWant want{
      lane->target->id, static_cast<std::uint8_t>(request.integer("level", 0, 31).value_or(0)),
      static_cast<std::uint32_t>(request.integer("layer", 0, UINT32_MAX).value_or(0)),
      static_cast<capture::Aspect>(aspect - kAspects.begin())};
  for (const analysis::Pass& pass : frame.passes) {
    for (const analysis::Write& write : pass.shape->writes) {
      const auto found = frame.lanes->by_target.find(write.target->id);
      if (found == frame.lanes->by_target.end() || found->second != lane->id ||
          write.slot < analysis::kFirstDepthSlot || write.slot == analysis::kStorageSlot) {
        continue;
      }
      const bool only_stencil = write.slot == analysis::kFirstDepthSlot + 1;
      const capture::Aspect own = only_stencil ? capture::Aspect::Stencil : capture::Aspect::Depth;
      if (!name && write.target->id == lane->target->id) want.aspect = own;
      if (write.target->kind == wire::TargetKind::Screen && want.aspect != capture::Aspect::Color &&
          (want.aspect == own || write.slot == analysis::kFirstDepthSlot + 2)) {
        want.target = write.target->id;
      }
    }
  }
  return want;
}

}  // namespace

Response whole_capture(Service& service, const Request& request) {
  return cached(service, request, "document", [&](const capture::CheckedCapture& capture) {
    return capture_document(capture, analysis::read_capture(capture, service.captures.reader()));
  });
}

Response capture_inspection(Service& service, const Request& request) {
  return cached(service, request, "inspection", [&](const capture::CheckedCapture& capture) {
    return inspection_document(capture, analysis::read_capture(capture, service.captures.reader()));
  });
}

Response capture_blob(Service& service, const Request& request) {
  const CaptureRow row = stored_capture(service, request);
  const capture::CheckedFrame frame = service.captures.open(row).frame();
  Response response = immutable_bytes(request, row, "blob");
  send_blob(response, service, kept(&item_at(request, *frame->blobs())));
  return response;
}

Response capture_blobs(Service& service, const Request& request) {
  const CaptureRow row = stored_capture(service, request);
  const capture::CheckedFrame frame = service.captures.open(row).frame();
  const std::string refs = request.text("refs").value_or("");
  std::vector<const capture::Blob*> blobs;
  std::uint64_t room = kMostJoinedBytes;
  for (std::size_t start = 0; start <= refs.size();) {
    const std::size_t end = std::min(refs.find(',', start), refs.size());
    const std::optional<std::int64_t> ref = parse_integer(refs.substr(start, end - start));
    start = end + 1;
    if (!ref) throw HttpError(400, "refs must be numbers with commas between");
    if (*ref < 1 || *ref > frame->blobs()->size()) {
      throw live::NotFound("the capture has " + std::to_string(frame->blobs()->size()) +
                           " blobs, which count from 1");
    }
    blobs.push_back(&kept(frame->blobs()->Get(static_cast<std::uint32_t>(*ref - 1))));
    if (blobs.size() > kMostJoinedBlobs || blobs.back()->size() > room) {
      throw HttpError(400, "ask for at most 256 blobs and 16 MiB at once");
    }
    room -= blobs.back()->size();
  }
  const capture::BlobReader reader = service.captures.reader();
  auto bytes = std::make_shared<std::string>();
  for (const capture::Blob* blob : blobs) *bytes += capture::read_blob(*blob, reader);
  Response response = immutable_bytes(request, row, "blobs");
  send_shared(response, std::move(bytes));
  return response;
}

Response capture_picture(Service& service, const Request& request) {
  const std::uint32_t side = side_of(request);
  const CaptureRow row = stored_capture(service, request);
  const capture::CheckedFrame frame = service.captures.open(row).frame();
  const capture::Picture& picture = item_at(request, *frame->pictures());
  const capture::Blob& blob = kept(capture::item(frame->blobs(), picture.blob()));
  const analysis::PictureLayout layout = analysis::layout_of(picture);
  Response response = immutable_bytes(request, row, "picture");
  if (std::max(layout.width, layout.height) > side) {
    send_texels(response, {layout, capture::read_blob(blob, service.captures.reader())}, side);
  } else {
    add_layout(response, layout);
    send_blob(response, service, blob);
  }
  return response;
}

Response output_changes(Service& service, const Request& request) {
  const analysis::OutputPlace place = output_of(request);
  return cached(service, request, place_in_words(place),
                [&](const capture::CheckedCapture& capture) {
                  const auto changes =
                      analysis::pass_changes(*capture.frame(), place, service.captures.reader());
                  if (!changes) throw live::NotFound("the capture has no " + place_in_words(place));
                  return changes_document(*changes);
                });
}

Response output_history(Service& service, const Request& request) {
  const analysis::OutputPlace place = output_of(request);
  const auto coordinate = [&](const char* name) {
    const std::optional<std::int64_t> value = request.integer(name, 0, UINT32_MAX);
    if (!value) throw HttpError(400, std::string(name) + " is missing");
    return static_cast<std::uint32_t>(*value);
  };
  const std::uint32_t x = coordinate("x");
  const std::uint32_t y = coordinate("y");
  const std::string texel =
      "texel " + std::to_string(x) + ", " + std::to_string(y) + " in " + place_in_words(place);
  return cached(service, request, texel, [&](const capture::CheckedCapture& capture) {
    const auto history =
        analysis::texel_history(*capture.frame(), place, x, y, service.captures.reader());
    if (!history) throw live::NotFound("the capture has no " + texel);
    return history_document(*history);
  });
}

Response export_capture(Service& service, const Request& request) {
  const CaptureRow row = stored_capture(service, request);
  const auto file = std::make_shared<storage::TemporaryFile>(service.archive);
  storage::write_capture_file(file->path(), service.captures.open(row), service.captures.reader());
  Response response = bytes_response(row.id + storage::kCaptureExtension);
  response.rest_bytes = std::filesystem::file_size(file->path());
  response.rest = [file, sent = std::uint64_t{0}]() mutable {
    return file->read(std::exchange(sent, sent + kPieceBytes), kPieceBytes);
  };
  return response;
}

Response import_capture(Service& service, const Request& request) {
  std::optional<storage::CaptureFile> file;
  try {
    file.emplace(request.upload);
    // All of it is read before any is stored, so that a refusal changes nothing.
    for (const storage::BlobId& blob : ingest::blobs_of(*file->capture().frame())) {
      service.captures.check_not_cancelled();
      std::ignore = file->read(blob.hash);
    }
  } catch (const capture::BadCapture& error) {
    throw HttpError(400, std::string("the capture file is refused: ") + error.what());
  }
  return import_checked(service, request, *file,
                        request.text("app") || request.text("build")
                            ? relabelled(file->capture(), request)
                            : file->capture());
}

Response lane_picture(Service& service, const Request& request) {
  const std::uint32_t side = side_of(request);
  const live::StreamRef ref = service.find_stream(request.path[kId], request.path[kStream]);
  if (const auto why = service.ingest.captures().limits(ref.recording).unavailable) {
    throw ingest::Unavailable(*why);
  }
  const analysis::FrameNumber latest = service.history.latest(ref);
  if (latest == 0) throw ingest::Unavailable("The program has drawn no frame yet.");
  const std::shared_ptr<const ingest::Preview> preview = service.ingest.previews().ask(
      ref.recording.labels.id, want_of(request, service.history.window(ref, latest).frame()),
      ingest::Clock::now());

  using State = ingest::Preview::State;
  Response later;
  later.ready = [preview] { return preview->state != State::kWaiting; };
  later.finish = [preview, side] {
    if (preview->state != State::kDone) {
      return error_response(preview->state == State::kLate ? 504 : 409, preview->problem);
    }
    Response response = bytes_response("picture.bin");
    send_texels(response, preview->texels, side);
    return response;
  };
  return later;
}

}  // namespace framescope::api
