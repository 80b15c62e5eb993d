// The routes of captures and live pictures. Each throws what `failure_response` understands.
#pragma once

#include "api/request.h"
#include "api/service.h"

namespace framescope::api {

// Asking for captures, and their summaries.
Response list_captures(Service& service, const Request& request);
Response capture_summary(Service& service, const Request& request);
Response request_capture(Service& service, const Request& request);
Response cancel_capture(Service& service, const Request& request);
Response capture_settings(Service& service, const Request& request);

// What a stored capture holds, its file, and a live lane's picture.
Response whole_capture(Service& service, const Request& request);
Response capture_inspection(Service& service, const Request& request);
Response capture_blob(Service& service, const Request& request);
Response capture_blobs(Service& service, const Request& request);
Response capture_picture(Service& service, const Request& request);
Response output_changes(Service& service, const Request& request);
Response output_history(Service& service, const Request& request);
Response export_capture(Service& service, const Request& request);
Response import_capture(Service& service, const Request& request);
Response lane_picture(Service& service, const Request& request);

/// The stored capture that the request's path names.
storage::CaptureRow stored_capture(Service& service, const Request& request);
/// A CaptureSummary.
Response summary_response(const storage::CaptureRow& row, unsigned status);

}  // namespace framescope::api
