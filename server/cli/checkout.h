// What git and a CI service's variables say of the code that is being run.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace framescope::cli {

/// None if it is not set, or empty.
std::optional<std::string> from_environment(const char* name);

/// Adds the agent's variables for the build, branch and commit, where neither `variables` nor this
/// process's environment gives them and the current folder's checkout or the CI service can.
void label_from_checkout(std::map<std::string, std::string>& variables);

/// The whole id of the commit that git knows by this name, if there is one.
std::optional<std::string> resolve_commit(const std::string& name);

/// The start of a commit's id, which is also what its build is called by default.
std::string short_commit(const std::string& commit);

/// The merge-base of HEAD and `ref`, and then its nearest first-parent ancestors. Throws with what
/// to do if git cannot tell.
std::vector<std::string> merge_base_line(const std::string& ref);

}  // namespace framescope::cli
