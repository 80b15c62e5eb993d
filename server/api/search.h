// Reads what a request searches for. Whatever is wrong with it is a 400 that says what.
#pragma once

#include "api/request.h"
#include "storage/captures.h"
#include "storage/catalog.h"

namespace framescope::api {

inline constexpr std::string_view kTotalHeader = "Framescope-Total";

/// With the caller's apps and the page. For `live`, it sets `unended`, and leaves `ids` to be set.
storage::RecordingFilter recording_filter(const Request& request);
/// The same, without the recording.
storage::CaptureFilter capture_filter(const Request& request);
/// Those of the parameter `q`.
std::vector<std::string> search_words(const Request& request);

}  // namespace framescope::api
