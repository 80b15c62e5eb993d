// Whether an archive is one that needs tokens. That stays with it between servers, and in backups.
#pragma once

#include <filesystem>

namespace framescope::storage {

inline constexpr const char* kPolicyFile = "requires-tokens";

bool requires_tokens(const std::filesystem::path& archive);
/// Also takes from the machine's other users the right to read what is stored, which would go round
/// the tokens. The files' group keeps its rights. Throws StorageError.
void require_tokens(const std::filesystem::path& archive);
/// False if it did not require them.
bool stop_requiring_tokens(const std::filesystem::path& archive);

}  // namespace framescope::storage
