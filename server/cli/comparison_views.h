// Lays out the server's JSON about comparisons and trends. Each throws if its JSON is malformed.
#pragma once

#include <string>
#include <string_view>

#include "cli/address.h"
#include "cli/report.h"

namespace framescope::cli {

/// Of a Comparison of dashboard/client/compare-types.ts.
Report comparison_report(std::string_view comparison, const Address& server);

/// `pass` is empty for the frame.
std::string trends_view(std::string_view trends, const std::string& pass);
std::string trend_subjects_view(std::string_view subjects);

}  // namespace framescope::cli
