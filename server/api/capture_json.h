// The JSON of what is known about a capture's content, as dashboard/client/capture-types.ts has it.
#pragma once

#include "analysis/capture_pictures.h"
#include "analysis/capture_reading.h"

namespace framescope::api {

/// The capture and its reading: a CaptureDocument.
std::string capture_document(const capture::CheckedCapture& capture,
                             const analysis::CaptureReading& reading);
/// What `inspect --json` prints.
std::string inspection_document(const capture::CheckedCapture& capture,
                                const analysis::CaptureReading& reading);
std::string changes_document(const analysis::PassChanges& changes);
std::string history_document(const analysis::TexelHistory& history);
/// The value of the Framescope-Picture header.
std::string layout_document(const analysis::PictureLayout& layout);

}  // namespace framescope::api
