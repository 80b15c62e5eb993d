// The lock that gives an archive one writer, and tells others where that writer serves.
#pragma once

#include <filesystem>

#include "storage/file.h"

namespace framescope::storage {

class Locked : public StorageError {
 public:
  using StorageError::StorageError;
};

/// Held until it is destroyed or its process dies.
class Lock {
 public:
  /// Makes the folder if it is missing. Throws Locked if another holds it, else StorageError.
  explicit Lock(const std::filesystem::path& folder);
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

  void advertise(std::string_view address) const;
  void withdraw() const;

 private:
  std::optional<File> file_;
};

/// What the folder's present holder advertises. Asking never disturbs the lock.
std::optional<std::string> advertised_address(const std::filesystem::path& folder);

}  // namespace framescope::storage
