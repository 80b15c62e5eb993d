// Finds adb, chooses the phone, and runs commands on it.
#include "cli/android/adb.h"

#include <algorithm>
#include <sstream>
#include <system_error>

#include "cli/checkout.h"
#include "cli/process.h"
#include "cli/terminal.h"

namespace framescope::cli::android {
namespace {

/// Long enough to push the layers over a poor wireless link.
constexpr std::chrono::seconds kAdbPatience(120);
/// Ends every script's output. adb's own failures have exit statuses like a script's.
constexpr std::string_view kStatusMark = "framescope-status:";

struct Listed {
  std::string serial;
  /// With adb's details after it.
  std::string state;

  [[nodiscard]] std::string described() const {
    const std::size_t model = state.find(" model:");
    if (model == std::string::npos)
      return serial + " (" + state.substr(0, state.find(" usb:")) + ")";
    const std::string rest = state.substr(model + 7);
    return serial + " (" + rest.substr(0, rest.find(' ')) + ")";
  }
};

Finished run_adb(Words command) {
  Launch launch;
  launch.command = std::move(command);
  launch.shielded = true;
  launch.inherit_files = false;
  Finished finished = run_captured(launch, kAdbPatience);
  if (!finished.exit) {
    throw PhoneLost("adb has not answered for two minutes; run: adb kill-server");
  }
  return finished;
}

std::string all_printed(const Finished& finished) {
  return listed(lines_of(finished.errors + "\n" + finished.output), " ");
}

/// Android Studio installs adb without putting it on the PATH.
Words places_of_adb() {
  Words places = {"adb"};
  for (const auto& [variable, below] : {std::pair{"ANDROID_HOME", ""},
                                        {"ANDROID_SDK_ROOT", ""},
                                        {"LOCALAPPDATA", "/Android/Sdk"},
                                        {"HOME", "/Library/Android/sdk"},
                                        {"HOME", "/Android/Sdk"}}) {
    if (const Text folder = from_environment(variable)) {
      places.push_back(*folder + below + "/platform-tools/adb");
    }
  }
  return places;
}

/// The program, and what it says of its devices.
std::pair<std::string, Finished> list_devices() {
  for (const std::string& program : places_of_adb()) {
    try {
      return {program, run_adb({program, "devices", "-l"})};
    } catch (const std::system_error& error) {
      if (error.code() != std::errc::no_such_file_or_directory) throw;
    }
  }
  throw std::runtime_error(
      "cannot find adb: install Android's platform tools and put them on the PATH, or set "
      "ANDROID_HOME to the SDK's folder");
}

std::vector<Listed> read_devices(const std::string& output) {
  std::vector<Listed> devices;
  bool listing = false;
  for (const std::string& line : lines_of(output)) {
    if (listing && !line.starts_with("* ")) {
      std::istringstream in(line);
      Listed& device = devices.emplace_back();
      std::getline(in >> device.serial >> std::ws, device.state);
    }
    listing = listing || line.starts_with("List of devices");
  }
  return devices;
}

void require_ready(const Listed& device) {
  const std::string state = device.state.substr(0, device.state.find(' '));
  if (state == "device") return;
  if (state == "unauthorized" || state == "authorizing") {
    throw std::runtime_error(device.serial +
                             " has not authorised this computer: unlock it and accept \"Allow USB "
                             "debugging?\". If it does not ask, plug it in again");
  }
  if (device.state.starts_with("no permissions")) {
    throw std::runtime_error(
        "you may not open " + device.serial +
        " over USB: join the plugdev group and install Android's udev rules "
        "(android-sdk-platform-tools-common on Debian), then plug it in again");
  }
  throw std::runtime_error(device.serial + " is not ready, as adb lists it as " + state +
                           ": let it start Android, then plug it in again or run: adb reconnect");
}

std::string choose_device(const std::vector<Listed>& devices, const Text& serial) {
  if (devices.empty()) {
    throw std::runtime_error(
        "adb sees no device: connect one, turn on USB debugging in its Developer options, and "
        "check with: adb devices");
  }
  Words names;
  for (const Listed& device : devices) names.push_back(device.described());
  if (!serial && devices.size() > 1) {
    throw std::runtime_error("adb sees several devices; choose one with --serial: " +
                             listed(names, ", "));
  }
  const auto chosen = std::find_if(devices.begin(), devices.end(), [&](const Listed& device) {
    return !serial || device.serial == *serial;
  });
  if (chosen == devices.end()) {
    throw std::runtime_error("adb sees no device " + *serial +
                             "; give --serial one of: " + listed(names, ", "));
  }
  require_ready(*chosen);
  return chosen->serial;
}

}  // namespace

std::string word(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

Words lines_of(std::string_view text) {
  Words lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    if (!line.empty()) lines.emplace_back(line);
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return lines;
}

Adb::Adb(const Text& serial) {
  const auto [program, listing] = list_devices();
  if (!listing.succeeded()) {
    throw std::runtime_error("adb cannot list its devices: " + all_printed(listing));
  }
  program_ = program;
  serial_ = choose_device(read_devices(listing.output),
                          serial ? serial : from_environment("ANDROID_SERIAL"));
}

Answer Adb::shell(const std::string& script) const {
  const Finished finished =
      run_adb({program_, "-s", serial_, "shell",
               "(" + script + ") 2>&1; echo " + std::string(kStatusMark) + "$?"});
  const std::size_t mark = finished.output.rfind(kStatusMark);
  if (mark == std::string::npos) throw PhoneLost("lost " + serial_ + ": " + all_printed(finished));
  Answer answer{-1, listed(lines_of(finished.output.substr(0, mark)), "\n")};
  std::istringstream(finished.output.substr(mark + kStatusMark.size())) >> answer.status;
  return answer;
}

void Adb::must(const std::string& what, const std::string& script) const {
  const Answer answer = shell("set -e; " + script);
  if (answer.status == 0) return;
  // A Java exception ends in dozens of lines of its stack.
  Words lines = lines_of(answer.text);
  lines.resize(std::min<std::size_t>(lines.size(), 2));
  throw std::runtime_error("cannot " + what + ": " + listed(lines, " "));
}

std::string Adb::command(const std::string& what, const Words& arguments) const {
  Words words = {program_, "-s", serial_};
  words.insert(words.end(), arguments.begin(), arguments.end());
  const Finished finished = run_adb(std::move(words));
  if (!finished.succeeded()) {
    throw std::runtime_error("cannot " + what + ": " + all_printed(finished));
  }
  return finished.output;
}

}  // namespace framescope::cli::android
