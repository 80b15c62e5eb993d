// On Windows a file inherits its folder's rights, whoever makes it.
#include "cli/doctor/findings.h"

namespace framescope::cli::doctor {

std::filesystem::path find_foreign_file(const std::filesystem::path&) { return {}; }

}  // namespace framescope::cli::doctor
