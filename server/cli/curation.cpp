// The commands that say something of recordings and captures: names, tags, marks, notes, deletion.
#include <memory>

#include "cli/json_fields.h"
#include "cli/query.h"
#include "schema/protocol.h"

namespace framescope::cli {
namespace {

constexpr std::string_view kWholeBuild = "build:";

struct Curating {
  Query filter;
  bool remove = false;
  Text note_to_remove;
  std::optional<std::int64_t> frame;
  Text stream;
  Text pass;
  Text draw;
};

struct Change {
  Request::Method method;
  /// What follows the subject's route.
  const char* action;
  json::object body;
  bool takes_captures;
  /// Said of each subject afterwards.
  std::string done;
};

/// The routes of what the words name. All are looked up first, so a mistyped one changes nothing.
Words subjects_of(Connection& connection, const Words& words, const Query& filter,
                  bool takes_captures) {
  Words routes;
  for (const std::string& word : words) {
    if (word.starts_with(kWholeBuild)) {
      Query query = filter;
      query["build"] = word.substr(kWholeBuild.size());
      if (find_recordings(connection, query, 0, 1).recordings.empty()) {
        throw std::runtime_error(word + " has no such recordings" +
                                 (filter.contains("trash") ? " in the trash" : ""));
      }
      query["app"] = only_app(connection, query);
      for (const RecordingJson& recording : find_recordings(connection, query).recordings) {
        routes.push_back("recordings/" + recording.id);
      }
    } else if (wire::is_recording_id(word) && names_capture(connection, word)) {
      if (!takes_captures)
        throw std::runtime_error(word + " is a capture, and this is for recordings");
      routes.push_back("captures/" + word);
    } else if (word == "latest" && filter.contains("trash")) {
      throw std::runtime_error(
          "latest is never in the trash; find the id with: framescope list --trash");
    } else {
      routes.push_back("recordings/" +
                       read_recording(connection.get("recordings/" + percent_encode(word))).id);
    }
  }
  return routes;
}

int change_all(const Shared& shared, const Words& words, const Query& filter,
               const Change& change) {
  Connection connection = connect_to_existing(shared.location);
  Words answers;
  Words ids;
  for (const std::string& route : subjects_of(connection, words, filter, change.takes_captures)) {
    const std::string answer =
        connection.send(change.method, route + change.action,
                        change.body.empty() ? "" : json::serialize(change.body));
    ids.push_back(route.substr(route.find('/') + 1));
    answers.push_back(answer.empty() ? "{\"id\":" + json_string(ids.back()) + "}" : answer);
    tell(ids.back() + " " + change.done);
  }
  if (change.method == Request::kDelete) {
    tell("to undo: framescope undelete " + shared.location.as_flag() + " " + listed(ids, " "));
  }
  if (shared.json) print(json_array(answers) + "\n");
  return 0;
}

/// Sets the note's indexes from the names that `inspect` lists, or those without their " #N".
void place_in_capture(Connection& connection, const std::string& id, const Curating& given,
                      json::object& note) {
  const json::value document = parse(capture_content(connection, id, "document"));
  const json::array& passes = items(field(field(document, "reading"), "passes"));
  const json::array& names = items(field(field(document, "reading"), "draw_names"));
  std::size_t end = names.size();
  int found = 0;
  for (std::size_t pass = passes.size(); pass-- > 0;) {
    const auto first =
        static_cast<std::size_t>(number(field(passes[pass], "first_draw")).value_or(0));
    for (std::size_t step = first; step < end; ++step) {
      const std::string name = text(names[step]);
      if ((name != given.draw && name.substr(0, name.rfind(" #")) != given.draw) ||
          (given.pass && text(field(passes[pass], "name")) != given.pass))
        continue;
      note["pass"] = pass;
      note["draw"] = step - first;
      ++found;
    }
    end = std::min(end, first);
  }
  if (found == 0)
    throw std::runtime_error(
        "the capture has no such draw; give its name as framescope inspect lists it");
  if (found > 1)
    throw std::runtime_error(
        "several draws are named " + *given.draw +
        "; give its number as framescope inspect lists it, and if need be its --pass");
}

int note(const Shared& shared, const Words& operands, const Curating& given) {
  if (operands.empty() != given.note_to_remove.has_value() || (given.pass && !given.draw) ||
      (given.stream && !given.frame)) {
    throw std::invalid_argument(
        "usage: framescope note ID [TEXT] [--frame N [--stream ID] | --draw NAME [--pass NAME]], "
        "or --remove NOTE");
  }
  Connection connection = connect_to_existing(shared.location);
  if (given.note_to_remove) {
    connection.send(Request::kDelete, "notes/" + percent_encode(*given.note_to_remove));
    if (shared.json) print("{\"id\":" + json_string(*given.note_to_remove) + "}\n");
    tell("removed note " + *given.note_to_remove);
    return 0;
  }
  const Words routes = given.draw ? Words{"captures/" + find_capture(connection, operands[0]).id}
                                  : subjects_of(connection, {operands[0]}, {}, !given.frame);
  if (routes.size() != 1)
    throw std::runtime_error("a note is on one recording or capture: give its id");
  const std::string& route = routes[0];
  std::string notes;
  if (operands.size() == 1) {
    notes = connection.get(route + "/notes");
  } else {
    json::object written = {{"text", operands[1]}};
    if (given.draw) place_in_capture(connection, route.substr(route.find('/') + 1), given, written);
    if (given.frame) {
      const json::value recording = parse(connection.get(route));
      const json::array& streams = items(field(recording, "streams"));
      if (!given.stream && streams.size() != 1) {
        throw std::runtime_error("the recording has " +
                                 several(static_cast<double>(streams.size()), "stream") +
                                 "; say which with --stream");
      }
      written["stream"] = given.stream ? *given.stream : text(field(streams[0], "id"));
      written["frame"] = *given.frame;
    }
    notes =
        json_array({connection.send(Request::kPost, route + "/notes", json::serialize(written))});
  }
  print(shared.json ? notes + "\n" : notes_view(notes));
  if (notes == "[]" && !shared.json) tell("it has no notes");
  return 0;
}

}  // namespace

std::vector<Command> curation_commands() {
  // Only one of them is ever run.
  const auto given = std::make_shared<Curating>();
  const std::vector<Flag> narrowing = {
      {"--app", "NAME", "With build:NAME, only this app's", parameter(given->filter, "app")},
      {"--scenario", "NAME", "With build:NAME, only this scenario's",
       parameter(given->filter, "scenario")},
      {"--device", "NAME", "With build:NAME, only this device's",
       parameter(given->filter, "device")}};
  std::vector<Flag> undoable = narrowing;
  undoable.push_back({"--remove", nullptr, "Take it off instead", keep(given->remove)});
  const char* recordings = "A RECORDING is an id, latest, or build:NAME for all of that build's.";
  const char* either =
      "An ID is a recording's, a capture's, latest, or build:NAME for all of that build's "
      "recordings.";

  const auto rename = [](const Shared& shared, const Words& words) {
    json::object edit = {{"name", nullptr}};
    if (!words[1].empty()) edit["name"] = words[1];
    return change_all(shared, {words[0]}, {},
                      {Request::kPatch, "", edit, false,
                       words[1].empty() ? "has no name" : "is named " + words[1]});
  };
  const auto tag = [given](const Shared& shared, const Words& words) {
    json::object edit;
    edit[given->remove ? "remove_tags" : "add_tags"] = json::array(words.begin() + 1, words.end());
    return change_all(shared, {words[0]}, given->filter,
                      {Request::kPatch, "", edit, false,
                       (given->remove ? "is not tagged " : "is tagged ") +
                           listed({words.begin() + 1, words.end()}, ", ")});
  };
  const auto mark = [given](const char* key, const std::string& state, bool takes_captures) {
    return [=](const Shared& shared, const Words& words) {
      json::object edit;
      edit[key] = !given->remove;
      return change_all(
          shared, words, given->filter,
          {Request::kPatch, "", edit, takes_captures, (given->remove ? "is not " : "is ") + state});
    };
  };
  const auto trash = [given](const Shared& shared, const Words& words) {
    return change_all(shared, words, given->filter,
                      {Request::kDelete, "", {}, true, "is in the trash"});
  };
  const auto undelete = [given](const Shared& shared, const Words& words) {
    given->filter["trash"] = "1";
    return change_all(shared, words, given->filter,
                      {Request::kPost, "/restore", {}, true, "is out of the trash"});
  };
  return {
      {"rename",
       "Name a recording",
       "RECORDING NAME",
       2,
       2,
       {},
       rename,
       "An empty NAME takes the name off."},
      {"tag", "Tag recordings", "RECORDING TAG... [--remove]", 2, kAnyNumber, undoable, tag,
       recordings},
      {"pin", "Keep recordings or captures from expiring", "ID... [--remove]", 1, kAnyNumber,
       undoable, mark("pinned", "pinned", true), either},
      {"baseline", "Mark recordings as the baseline", "RECORDING... [--remove]", 1, kAnyNumber,
       undoable, mark("baseline", "a baseline", false), recordings},
      {"note",
       "Write or list notes on a recording, frame, capture or draw",
       "ID [TEXT] [OPTIONS]",
       0,
       2,
       {{"--frame", "N", "On this frame of the recording", whole(1, kLastFrame, given->frame)},
        {"--stream", "ID", "That frame's stream, if there are several", keep(given->stream)},
        {"--draw", "NAME", "On this draw of the capture, as inspect lists it", keep(given->draw)},
        {"--pass", "NAME", "That draw's pass, if several have one so named", keep(given->pass)},
        {"--remove", "NOTE", "Remove the note with this id instead", keep(given->note_to_remove)}},
       [given](const Shared& shared, const Words& operands) {
         return note(shared, operands, *given);
       }},
      {"delete", "Move recordings or captures to the trash", "ID...", 1, kAnyNumber, narrowing,
       trash, either},
      {"undelete", "Bring them back from the trash", "ID...", 1, kAnyNumber, narrowing, undelete,
       either}};
}

}  // namespace framescope::cli
