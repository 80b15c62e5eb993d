// `run --android`: records an app from its start to its end, and leaves the phone as it was.
#pragma once

#include "cli/android/app.h"
#include "cli/recorder.h"

namespace framescope::cli::android {

std::vector<Flag> target_flags(Target& target);

/// Nothing without --android. Throws if the flags do not go together, or the app cannot be
/// recorded.
std::optional<App> find_app(const Target& target, const RunOptions& options);

/// A phone cannot leave us a file of what the server lacks, so this throws if that is not there.
void require_server(Connection& connection);

/// `options.command` is the package, and then more arguments for `am start`.
Outcome record_app(App& app, Connection& connection, const RunOptions& options,
                   const Signals& signals);

}  // namespace framescope::cli::android
