// Reads a rules file, and quantities as people write them.
#pragma once

#include <string>
#include <string_view>

namespace framescope::cli {

/// "5%" or "0.05". A bare 1 or more could mean either, and is refused. Throws
/// std::invalid_argument.
double parse_fraction(std::string_view text);
/// "16.6ms", "200 us" or "0.5s". A bare number is milliseconds. Throws std::invalid_argument.
double parse_milliseconds(std::string_view text);

/// From TOML to the JSON of `Rules` in dashboard/client/compare-types.ts. Throws
/// std::runtime_error with `name`, the line and the cause.
std::string parse_rules(std::string_view toml, const std::string& name);
/// The same for the file at `path`.
std::string read_rules(const std::string& path);

}  // namespace framescope::cli
