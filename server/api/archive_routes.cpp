// The routes that search the archive, curate it, and look after its space.
#include "analysis/comparison.h"
#include "api/body.h"
#include "api/capture_routes.h"
#include "api/route.h"
#include "api/search.h"
#include "api/verification_document.h"
#include "storage/backup.h"
#include "storage/curation.h"
#include "storage/search.h"
#include "storage/usage.h"

namespace framescope::api {
namespace {

using storage::Database;

/// The place of the id in /api/v1/recordings/{id}, /api/v1/captures/{id} and /api/v1/notes/{id}.
constexpr std::size_t kSubject = 3;
constexpr std::size_t kMaxNameBytes = 200;
constexpr std::size_t kMaxTagBytes = 128;
constexpr std::size_t kMaxTagsOfOne = 100;
constexpr std::size_t kMaxNoteBytes = 8U << 10;
constexpr std::size_t kMaxNotesOfOne = 1000;
constexpr std::size_t kMaxLabelValues = 1000;

storage::RecordingRow subject_recording(Service& service, const Request& request) {
  return service.find_recording(request.path[kSubject], request.caller);
}

std::string without_margins(std::string text) {
  constexpr const char* kBlank = " \t\r\n";
  text.erase(text.find_last_not_of(kBlank) + 1);
  return text.erase(0, text.find_first_not_of(kBlank));
}

Response search_recordings(Service& service, const Request& request) {
  storage::RecordingFilter filter = recording_filter(request);
  if (filter.unended) filter.ids = service.ingest.connected_ids();
  std::vector<storage::RecordingRow> rows;
  std::int64_t total = 0;
  const auto database = service.archive.reader();
  database->transaction([&] {
    rows = storage::list_recordings(*database, filter);
    total = storage::count_recordings(*database, filter);
  });
  Json json;
  json.array(rows, [&](const storage::RecordingRow& row) {
    try {
      write_recording(json, service.view(row));
    } catch (const live::NotFound&) {
      // It has just been deleted for good.
    }
  });
  Response response{200, json.take()};
  response.headers = {{kTotalHeader, std::to_string(total)}};
  return response;
}

void get_label_values(Service& service, const Request& request, Json& json) {
  const std::optional<std::string> app = request.text("app");
  const auto database = service.archive.reader();
  json.object([&] {
    for (const std::string_view kind : {"app", "build", "branch", "scenario", "device", "tag"}) {
      // The other apps stay on offer.
      const bool narrowed = app && kind != "app";
      std::vector<storage::LabelCount> values;
      if (!narrowed || request.caller.sees(*app)) {
        values = storage::label_values(
            *database, kind, narrowed ? std::vector{*app} : request.caller.apps, kMaxLabelValues);
      }
      json.key(kind).objects(values, [&](const storage::LabelCount& label) {
        json.field("value", label.value).field("recordings", label.recordings);
      });
    }
  });
}

// Editing, and the trash.

/// Logs `action`, unless it is empty.
void apply_edit(Service& service, const Request& request, const storage::RecordingRow& row,
                const storage::RecordingEdit& edit, std::string_view action) {
  service.archive.writer().commit([&](Database& database) {
    storage::edit_recording(database, row.key, edit);
    if (action.empty()) return;
    storage::audit(database, request.caller.name, action, row.labels.id,
                   storage::audit_detail(row));
  });
  service.feed.announce(row.labels.id);
}

void patch_recording(Service& service, const Request& request, Json& json) {
  const storage::RecordingRow row = subject_recording(service, request);
  const Body body(request.body, {"name", "add_tags", "remove_tags", "pinned", "baseline"});
  storage::RecordingEdit edit;
  if (body.has("name")) edit.name = without_margins(body.text("name", kMaxNameBytes).value_or(""));
  edit.pinned = body.flag("pinned");
  edit.baseline = body.flag("baseline");
  std::set<std::string> tags(row.curation.tags.begin(), row.curation.tags.end());
  const std::vector<std::string> none;
  for (const std::string& tag : body.texts("remove_tags", kMaxTagsOfOne).value_or(none)) {
    tags.erase(edit.remove_tags.emplace_back(tags.contains(tag) ? tag : without_margins(tag)));
  }
  for (const std::string& given : body.texts("add_tags", kMaxTagsOfOne).value_or(none)) {
    const std::string& tag = edit.add_tags.emplace_back(without_margins(given));
    if (tag.empty() || tag.size() > kMaxTagBytes) {
      throw HttpError(
          400, "a tag must not be blank, or over " + std::to_string(kMaxTagBytes) + " bytes");
    }
    // Lists of tags are typed with commas between them.
    if (tag.find(',') != std::string::npos) throw HttpError(400, "a tag cannot hold a comma");
    if (tags.insert(tag).second && tags.size() > kMaxTagsOfOne) {
      throw HttpError(400,
                      "a recording can have at most " + std::to_string(kMaxTagsOfOne) + " tags");
    }
  }
  // A baseline decides what passes the gate, so who moved it is logged.
  const bool moves_baseline = edit.baseline && *edit.baseline != row.curation.baseline;
  apply_edit(service, request, row, edit,
             !moves_baseline  ? ""
             : *edit.baseline ? "recording.baseline"
                              : "recording.unbaseline");
  write_recording(json, service.view(row));
}

template <bool kTrashed>
void set_recording_trashed(Service& service, const Request& request, Json& json) {
  const storage::RecordingRow row = subject_recording(service, request);
  if ((row.curation.trashed_unix_ns != 0) != kTrashed) {
    storage::RecordingEdit edit;
    edit.trashed_unix_ns = kTrashed ? storage::unix_now_ns() : 0;
    apply_edit(service, request, row, edit, kTrashed ? "recording.trash" : "recording.restore");
  }
  write_recording(json, service.view(row));
}

Response edited_capture(Service& service, const storage::CaptureRow& row) {
  if (row.recording) service.feed.announce(*row.recording);
  const auto edited = storage::find_capture(*service.archive.reader(), row.id);
  if (!edited) throw live::NotFound("there is no capture " + quote(row.id));
  return summary_response(*edited, 200);
}

Response patch_capture(Service& service, const Request& request) {
  const storage::CaptureRow row = stored_capture(service, request);
  const std::optional<bool> pinned = Body(request.body, {"pinned"}).flag("pinned");
  service.archive.writer().commit(
      [&](Database& database) { storage::edit_capture(database, row.key, pinned, std::nullopt); });
  return edited_capture(service, row);
}

template <bool kTrashed>
Response set_capture_trashed(Service& service, const Request& request) {
  const storage::CaptureRow row = stored_capture(service, request);
  if (!kTrashed && row.recording) {
    const auto recording = storage::find_recording(*service.archive.reader(), *row.recording);
    if (recording && recording->curation.trashed_unix_ns != 0) {
      throw HttpError(409,
                      "its recording, " + *row.recording + ", is in the trash: restore that first");
    }
  }
  if ((row.trashed_unix_ns != 0) != kTrashed) {
    service.archive.writer().commit([&](Database& database) {
      storage::edit_capture(database, row.key, std::nullopt, kTrashed ? storage::unix_now_ns() : 0);
      storage::audit(database, request.caller.name, kTrashed ? "capture.trash" : "capture.restore",
                     row.id, row.app);
    });
  }
  return edited_capture(service, row);
}

// Notes.

bool may_delete_note(const Caller& caller, const storage::NoteRow& note) {
  return caller.may(Role::kAdmin) || (caller.may(Role::kWrite) && caller.identity == note.author);
}

void write_note(Json& json, const Caller& caller, const storage::NoteRow& note) {
  json.object([&] {
    json.field("id", std::to_string(note.key))
        .field("text", note.text)
        .field("by", note.author_name)
        .field("at", ingest::iso_8601(note.unix_ns))
        .field("mine", may_delete_note(caller, note))
        .field("recording", note.recording)
        .field("stream", note.stream ? std::optional(std::to_string(*note.stream)) : std::nullopt)
        .field("frame", note.frame)
        .field("capture", note.capture)
        .field("pass", note.pass)
        .field("draw", note.draw);
  });
}

void write_notes(Json& json, const Caller& caller, const std::vector<storage::NoteRow>& notes) {
  json.array(notes, [&](const storage::NoteRow& note) {
    if (caller.sees(note.app)) write_note(json, caller, note);
  });
}

/// `note` has its place, where there are `others` already.
void sign_note(Service& service, const Request& request, const Body& body, storage::NoteRow note,
               std::size_t others, Json& json) {
  if (others >= kMaxNotesOfOne) {
    throw HttpError(409, "it has " + std::to_string(kMaxNotesOfOne) + " notes, which is the most");
  }
  note.text = body.required_text("text", kMaxNoteBytes);
  note.author = request.caller.identity;
  note.author_name = request.caller.name;
  note.unix_ns = storage::unix_now_ns();
  service.archive.writer().commit(
      [&](Database& database) { note.key = storage::add_note(database, note); });
  if (note.recording) service.feed.announce(*note.recording);
  write_note(json, request.caller, note);
}

void get_recording_notes(Service& service, const Request& request, Json& json) {
  const std::string id = subject_recording(service, request).labels.id;
  write_notes(json, request.caller, storage::notes_of_recording(*service.archive.reader(), id));
}

void post_recording_note(Service& service, const Request& request, Json& json) {
  const storage::RecordingRow row = subject_recording(service, request);
  const Body body(request.body, {"text", "stream", "frame"});
  storage::NoteRow note;
  note.app = row.labels.app;
  note.recording = row.labels.id;
  note.frame = body.integer("frame", 1, analysis::kMaxNumber);
  std::optional<std::string> stream = body.text("stream");
  if (note.frame && !stream) {
    const auto streams = storage::streams_of(*service.archive.reader(), row.key);
    if (streams.size() != 1) {
      throw HttpError(400, "the recording has " + std::to_string(streams.size()) +
                               " streams, so a note on a frame needs its stream");
    }
    stream = std::to_string(streams[0].id);
  }
  if (stream) {
    const live::StreamRef ref = service.find_stream(row.labels.id, *stream);
    note.stream = ref.stream.id;
    if (const auto last = service.history.latest(ref); note.frame > last) {
      throw HttpError(400, "there is no frame " + std::to_string(*note.frame) +
                               ": the stream's last is " + std::to_string(last));
    }
  }
  sign_note(service, request, body, std::move(note), static_cast<std::size_t>(row.curation.notes),
            json);
}

void get_capture_notes(Service& service, const Request& request, Json& json) {
  const std::string id = stored_capture(service, request).id;
  write_notes(json, request.caller, storage::notes_of_capture(*service.archive.reader(), id));
}

void post_capture_note(Service& service, const Request& request, Json& json) {
  const storage::CaptureRow row = stored_capture(service, request);
  const Body body(request.body, {"text", "pass", "draw"});
  storage::NoteRow note;
  note.app = row.app;
  note.recording = row.recording;
  note.capture = row.id;
  note.pass = body.integer("pass", 0, UINT32_MAX);
  note.draw = body.integer("draw", 0, UINT32_MAX);
  if (note.draw && !note.pass) throw HttpError(400, "a note on a draw needs its pass");
  if (note.pass) {
    const capture::CheckedFrame frame = service.captures.open(row).frame();
    const auto require_below = [](std::optional<std::int64_t> index, std::uint32_t count,
                                  const std::string& whole, const char* parts) {
      if (index < std::int64_t{count}) return;
      throw HttpError(400,
                      whole + " has " + std::to_string(count) + parts + ", which count from 0");
    };
    require_below(note.pass, frame->passes()->size(), "the capture", " passes");
    const capture::Pass& pass = *frame->passes()->Get(static_cast<std::uint32_t>(*note.pass));
    require_below(note.draw, pass.draw_count(), "that pass", " draws");
  }
  const std::size_t others = storage::notes_of_capture(*service.archive.reader(), row.id).size();
  sign_note(service, request, body, std::move(note), others, json);
}

void delete_note(Service& service, const Request& request, Json& json) {
  const std::string& id = request.path[kSubject];
  const auto note = storage::find_note(*service.archive.reader(), parse_integer(id).value_or(0));
  if (!note || !request.caller.sees(note->app))
    throw live::NotFound("there is no note " + quote(id));
  if (!may_delete_note(request.caller, *note)) {
    throw HttpError(403, "only its author or an admin may delete a note");
  }
  service.archive.writer().commit([&](Database& database) {
    storage::remove_note(database, note->key);
    storage::audit(database, request.caller.name, "note.delete",
                   note->capture.value_or(note->recording.value_or("")), "by " + note->author_name);
  });
  if (note->recording) service.feed.announce(*note->recording);
  json.object([] {});
}

// Space and backups.

void write_tier_bytes(Json& json, const storage::TierBytes& bytes) {
  json.object([&] {
    json.field("draws", bytes.draws)
        .field("captures", bytes.captures)
        .field("frames", bytes.frames)
        .field("summaries", bytes.summaries);
  });
}

void write_sweep(Json& json, const std::optional<Sweep>& sweep) {
  if (!sweep) return json.value(std::nullopt);
  json.object([&] {
    json.field("at", ingest::iso_8601(sweep->unix_ns))
        .field("draws", sweep->draws)
        .field("captures", sweep->captures)
        .field("frames", sweep->frames)
        .field("purged", sweep->purged)
        .field("blobs", sweep->blobs)
        .field("freed_bytes", sweep->freed_bytes)
        .field("over_bytes", sweep->over_bytes);
  });
}

void get_usage(Service& service, const Request& request, Json& json) {
  const std::vector<std::string>& apps = request.caller.apps;
  const bool whole = apps.empty();
  RetentionConfig retention = service.config.retention;
  std::erase_if(retention.rules, [&](const RetentionRule& rule) {
    return !whole && std::none_of(apps.begin(), apps.end(), [&](const std::string& app) {
      return analysis::gate::matches_pattern(rule.app, app);
    });
  });
  const auto database = service.archive.reader();
  const storage::Usage usage = storage::usage_of(*database, apps);
  json.object([&] {
    json.field("total_bytes",
               whole ? std::optional(storage::bytes_on_disk(service.archive)) : std::nullopt)
        .field("free_bytes",
               whole ? std::optional(std::filesystem::space(service.archive.folder()).available)
                     : std::nullopt);
    write_tier_bytes(json.key("tiers"), usage.tiers);
    json.field("trash_bytes", usage.trash_bytes).field("protected_bytes", usage.protected_bytes);
    json.key("groups").objects(usage.groups, [&](const storage::Usage::Group& group) {
      json.field("app", group.app)
          .field("branch", group.branch)
          .field("recordings", group.recordings);
      write_tier_bytes(json.key("bytes"), group.bytes);
    });
    json.key("largest").array(usage.largest, [&](const storage::Usage::Large& large) {
      const auto row = storage::find_recording(*database, storage::RecordingKey{large.key});
      if (!row) return;
      json.object([&] {
        json.field("recording", row->labels.id)
            .field("app", row->labels.app)
            .field("name", row->curation.name)
            .field("build", row->labels.build)
            .field("bytes", large.bytes);
      });
    });
    json.field("retention", describe(retention));
    write_sweep(json.key("last_sweep"), whole ? service.sweeper.last_sweep() : std::nullopt);
  });
}

void require_every_app(const Request& request) {
  if (request.caller.apps.empty()) return;
  throw HttpError(403, "this is for the whole archive, and you are limited to some apps");
}

void post_sweep(Service& service, const Request& request, Json& json) {
  require_every_app(request);
  write_sweep(json, service.sweeper.sweep(storage::unix_now_ns()));
}

void delete_trash(Service& service, const Request& request, Json& json) {
  write_sweep(json, service.sweeper.empty_trash(request.caller));
}

Response get_backup(Service& service, const Request& request) {
  require_every_app(request);
  const auto backup = std::make_shared<storage::Backup>(
      service.archive, [&] { service.captures.check_not_cancelled(); });
  // It holds the server's key and all that the team has recorded.
  service.archive.writer().commit([&](Database& database) {
    storage::audit(database, request.caller.name, "archive.backup", "",
                   std::to_string(backup->size()) + " bytes");
  });
  Response response;
  response.content_type = "application/octet-stream";
  const std::string date = ingest::iso_8601(storage::unix_now_ns()).substr(0, 10);
  response.headers = {
      {"Content-Disposition", "attachment; filename=\"" + date + storage::kBackupExtension + "\""}};
  response.rest_bytes = backup->size();
  response.rest = [backup] { return backup->next(); };
  return response;
}

Response post_verify(Service& service, const Request& request) {
  require_every_app(request);
  const auto go_on = [&](const char*, std::int64_t) { service.captures.check_not_cancelled(); };
  return {200, verification_document(ingest::verify_archive(service.archive.folder(), go_on))};
}

constexpr Route kArchiveRoutes[] = {
    {Method::kGet, "/api/v1/recordings", Role::kRead, search_recordings},
    {Method::kGet, "/api/v1/labels", Role::kRead, as_json<get_label_values>},
    {Method::kPatch, "/api/v1/recordings/{recording}", Role::kWrite, as_json<patch_recording>},
    {Method::kDelete, "/api/v1/recordings/{recording}", Role::kWrite,
     as_json<set_recording_trashed<true>>},
    {Method::kPost, "/api/v1/recordings/{recording}/restore", Role::kWrite,
     as_json<set_recording_trashed<false>>},
    {Method::kGet, "/api/v1/recordings/{recording}/notes", Role::kRead,
     as_json<get_recording_notes>},
    {Method::kPost, "/api/v1/recordings/{recording}/notes", Role::kWrite,
     as_json<post_recording_note, 201>},
    {Method::kPatch, "/api/v1/captures/{capture}", Role::kWrite, patch_capture},
    {Method::kDelete, "/api/v1/captures/{capture}", Role::kWrite, set_capture_trashed<true>},
    {Method::kPost, "/api/v1/captures/{capture}/restore", Role::kWrite, set_capture_trashed<false>},
    {Method::kGet, "/api/v1/captures/{capture}/notes", Role::kRead, as_json<get_capture_notes>},
    {Method::kPost, "/api/v1/captures/{capture}/notes", Role::kWrite,
     as_json<post_capture_note, 201>},
    {Method::kDelete, "/api/v1/notes/{note}", Role::kWrite, as_json<delete_note>},
    {Method::kDelete, "/api/v1/trash", Role::kAdmin, as_json<delete_trash>, Effort::kCapture},
    {Method::kGet, "/api/v1/storage", Role::kRead, as_json<get_usage>},
    {Method::kPost, "/api/v1/storage/sweep", Role::kAdmin, as_json<post_sweep>, Effort::kCapture},
    {Method::kGet, "/api/v1/backup", Role::kAdmin, get_backup, Effort::kCapture},
    {Method::kPost, "/api/v1/verify", Role::kAdmin, post_verify, Effort::kCapture},
};

}  // namespace

std::string verification_document(const ingest::Verification& found) {
  Json json;
  json.object([&] {
    json.field("ok", found.damage.empty())
        .field("pages", found.pages)
        .field("unchecked_pages", found.unchecked_pages)
        .field("recordings", found.recordings)
        .field("batches", found.batches)
        .field("summaries", found.summaries)
        .field("captures", found.captures)
        .field("blobs", found.blobs);
    json.key("damage").objects(found.damage, [&](const ingest::Damage& damage) {
      json.field("kind", damage.kind)
          .field("id", if_any(damage.id))
          .field("problem", damage.problem);
    });
  });
  return json.take();
}

std::span<const Route> archive_routes() { return kArchiveRoutes; }

}  // namespace framescope::api
