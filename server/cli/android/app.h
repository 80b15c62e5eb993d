// An app on a phone: whether it can be recorded, and how it is started and followed.
#pragma once

#include <cstdint>
#include <optional>

#include "cli/android/adb.h"

namespace framescope::cli::android {

/// Android's Vulkan loader looks only at files whose names start so.
inline constexpr const char* kLayerFile = "libVkLayer_framescope.so";

/// What run's flags say of Android.
struct Target {
  Text package;
  Text serial;
  Text activity;
  /// The folder that has one for each ABI.
  Text layers;
};

class App {
 public:
  /// Changes nothing on the phone. Throws with what to do if the app cannot be recorded.
  explicit App(const Target& target);

  [[nodiscard]] const Adb& adb() const { return adb_; }
  [[nodiscard]] const std::string& package() const { return package_; }
  /// On this computer, for the app's ABI.
  [[nodiscard]] const std::filesystem::path& layer() const { return layer_; }

  /// `intent` are more arguments for `am start`.
  void start(const Words& intent);
  void stop() const;
  /// `others` are its processes that may have other names.
  [[nodiscard]] bool is_running(const std::vector<std::uint32_t>& others) const;
  /// The first lines of Android's report, if it has crashed since `start`.
  [[nodiscard]] Words crash_report() const;
  /// What logcat has had since `start` from the agent and, if asked, the loaders' errors.
  [[nodiscard]] Words messages(bool loaders_too) const;

 private:
  void require_recordable() const;
  [[nodiscard]] std::string find_abi() const;
  [[nodiscard]] std::string find_launcher() const;
  [[nodiscard]] Words read_log(const std::string& filter) const;

  std::string package_;
  Adb adb_;
  std::filesystem::path layer_;
  std::string component_;
  /// By the phone's clock, as logcat takes it.
  std::string started_;
};

}  // namespace framescope::cli::android
