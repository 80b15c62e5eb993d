// Reads the server's JSON about captures, and lays it out for people. Each throws if its JSON is
// malformed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/address.h"

namespace framescope::cli {

/// A CaptureSummary of dashboard/client/capture-types.ts. A text that is null there is empty here.
struct CaptureJson {
  std::string id;
  std::string app;
  std::string build;
  std::string state;
  std::string reason;
  std::optional<std::uint64_t> frame;
  /// In the units of its state.
  std::optional<double> done;
  std::optional<double> total;
  std::vector<std::string> notes;
  /// All of it, as JSON.
  std::string text;

  [[nodiscard]] bool is_stored() const { return state == "stored"; }
  [[nodiscard]] bool is_under_way() const { return state == "capturing" || state == "sending"; }
  [[nodiscard]] bool is_pending() const { return state == "waiting" || is_under_way(); }
};

CaptureJson read_capture(std::string_view summary);
/// Oldest first, from a list that has the newest first.
std::vector<CaptureJson> read_captures(std::string_view array);

/// The route that lists a recording's captures.
std::string captures_route(const std::string& recording);
/// Whether a recording's summary names any.
bool lists_captures(std::string_view recording_summary);

/// One line with a stored capture's id and link.
std::string announcement(const std::string& id, std::optional<std::uint64_t> frame,
                         const Address& server);
/// Empty if there are none.
std::string captures_table(const std::vector<CaptureJson>& captures);
/// What `capture` prints.
std::string capture_view(const CaptureJson& capture, const Address& server);
/// What `inspect` prints. A file has no server.
std::string inspection_view(std::string_view inspection, const std::optional<Address>& server);

}  // namespace framescope::cli
