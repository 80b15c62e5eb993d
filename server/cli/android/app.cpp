// Asks the phone's package manager, activity manager and log about the app.
#include "cli/android/app.h"

#include <algorithm>
#include <sstream>

#include "cli/agent_files.h"
#include "cli/terminal.h"

namespace framescope::cli::android {
namespace {

/// Android 10, which brought GLES layers.
constexpr int kLeastApiLevel = 29;
constexpr std::size_t kMostCrashLines = 6;
constexpr std::string_view kNameCharacters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";

std::string checked_package(const std::string& name) {
  if (name.empty() || name.size() > 255 || name.ends_with(".apk") ||
      name.find_first_not_of(kNameCharacters) != std::string::npos) {
    throw std::invalid_argument(
        "--android takes an installed app's package name, such as com.example.game, and not " +
        name);
  }
  return name;
}

std::filesystem::path find_layer(const Text& folder, const std::string& abi) {
  std::filesystem::path layer =
      (folder ? std::filesystem::path(*folder) : library_folder() / "android") / abi / kLayerFile;
  std::error_code ignored;
  if (std::filesystem::is_regular_file(layer, ignored)) return layer;
  throw std::runtime_error("the app needs the layers for " + abi + ", and there is no " +
                           layer.string() +
                           ". In Framescope's source, with ANDROID_NDK_HOME set, run: cmake "
                           "--workflow --preset android-" +
                           abi + ". Then give --layers the folder build/lib/android");
}

}  // namespace

App::App(const Target& target) : package_(checked_package(*target.package)), adb_(target.serial) {
  require_recordable();
  layer_ = find_layer(target.layers, find_abi());
  if (!target.activity) {
    component_ = find_launcher();
  } else {
    const bool whole = target.activity->find('/') != std::string::npos;
    component_ = whole ? *target.activity : package_ + "/" + *target.activity;
  }
}

void App::require_recordable() const {
  const std::string& phone = adb_.serial();
  int level = 0;
  std::istringstream(adb_.shell("getprop ro.build.version.sdk").text) >> level;
  if (level < kLeastApiLevel) {
    throw std::runtime_error(phone + " has Android " +
                             adb_.shell("getprop ro.build.version.release").text +
                             ", and the layers need Android 10 or later: update it, or use another "
                             "device");
  }
  if (adb_.shell("pm path " + word(package_)).text.find("package:") == std::string::npos) {
    throw std::runtime_error(package_ + " is not installed on " + phone +
                             ": install it with adb install, or find its name with: adb shell pm "
                             "list packages -3");
  }
  const Answer entered = adb_.shell("run-as " + word(package_) + " true");
  if (entered.text.find("not debuggable") != std::string::npos) {
    throw std::runtime_error(package_ +
                             " is not debuggable, so Android will not give it layers: install a "
                             "build with android:debuggable=\"true\" (isDebuggable in Gradle, "
                             "Development Build in Unity, not For Distribution in Unreal)");
  }
  if (entered.status != 0) {
    throw std::runtime_error("cannot enter the folder of " + package_ + ": " + entered.text +
                             ". Unlock the phone, and install the app for its main user");
  }
}

std::string App::find_abi() const {
  const std::string line =
      adb_.shell("dumpsys package " + word(package_) + " | grep primaryCpuAbi= | head -n 1").text;
  const std::string own = line.substr(line.find('=') + 1);
  // An app with no native code runs as the phone's first ABI.
  if (own.empty() || own == "null") return adb_.shell("getprop ro.product.cpu.abi").text;
  return own == "armeabi" ? "armeabi-v7a" : own;
}

std::string App::find_launcher() const {
  for (const char* category : {"LAUNCHER", "LEANBACK_LAUNCHER"}) {
    const Answer found = adb_.shell(
        "cmd package query-activities --brief -a android.intent.action.MAIN -c "
        "android.intent.category." +
        std::string(category) + " " + word(package_));
    std::istringstream in(found.text);
    for (std::string each; in >> each;) {
      if (each.starts_with(package_ + "/")) return each;
    }
  }
  throw std::runtime_error(package_ + " has no activity in the launcher: name one with --activity");
}

void App::start(const Words& intent) {
  started_ = adb_.shell("date +%s").text + ".000";
  std::string script = "am start -n " + word(component_);
  for (const std::string& each : intent) script += " " + word(each);
  const Answer answer = adb_.shell(script);
  // Some versions exit with 0 after an error.
  Words lines = lines_of(answer.text);
  std::erase_if(lines, [](const std::string& line) { return line.starts_with("Starting:"); });
  if (answer.status == 0 && (lines.empty() || !lines.front().starts_with("Error"))) return;
  lines.resize(std::min<std::size_t>(lines.size(), 2));
  throw std::runtime_error("cannot start " + component_ + ": " + listed(lines, " "));
}

void App::stop() const { adb_.must("stop " + package_, "am force-stop " + word(package_)); }

bool App::is_running(const std::vector<std::uint32_t>& others) const {
  std::string script = "pidof " + word(package_);
  for (const std::uint32_t id : others) script += " || test -d /proc/" + std::to_string(id);
  return adb_.shell(script).status == 0;
}

Words App::read_log(const std::string& filter) const {
  const Answer log = adb_.shell("logcat -d -v raw -T " + word(started_) + " " + filter);
  Words lines = log.status == 0 ? lines_of(log.text) : Words();
  std::erase_if(lines, [](const std::string& line) { return line.starts_with("---------"); });
  return lines;
}

Words App::crash_report() const {
  // Other apps' crashes are there too. Java's report names the process in its second line, and
  // libc's in its first, by the last 15 characters.
  const Words lines = read_log("-b crash");
  const std::string tail =
      package_.substr(package_.size() - std::min<std::size_t>(package_.size(), 15));
  const auto named = std::find_if(lines.begin(), lines.end(), [&](const std::string& line) {
    return line.find(tail) != std::string::npos;
  });
  return {named, named + std::min<std::ptrdiff_t>(lines.end() - named, kMostCrashLines)};
}

Words App::messages(bool loaders_too) const {
  return read_log(loaders_too ? "-s framescope libEGL:E vulkan:E" : "-s framescope");
}

}  // namespace framescope::cli::android
