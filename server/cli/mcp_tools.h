// The tools that `mcp` offers. Their answers are the command line's tables, cut to fit a model.
#pragma once

#include <boost/json/array.hpp>
#include <boost/json/value.hpp>

#include "cli/query.h"

namespace framescope::cli {

/// The protocol's description of each.
boost::json::array describe_tools();
bool is_tool(std::string_view name);
/// The result's content. Throws with a cause that the model can act on, or what `pause` throws.
boost::json::array call_tool(const Location& location, std::string_view name,
                             const boost::json::value& arguments, const Pause& pause);

/// The `inspect` tool, whose arguments have been checked.
boost::json::array inspect_for_model(Connection& connection, const boost::json::value& arguments);

/// Text content. Past a model's share it gives the lines from `first_line`, and says how to get
/// more.
boost::json::value text_content(const std::string& text, std::size_t first_line = 0);

}  // namespace framescope::cli
