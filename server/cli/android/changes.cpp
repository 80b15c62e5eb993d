// Old values stay in files on the phone, so no text is parsed or quoted twice.
#include "cli/android/changes.h"

#include <algorithm>
#include <cctype>
#include <sstream>

#include "cli/agent_files.h"
#include "cli/client.h"
#include "cli/terminal.h"
#include "schema/android.h"

namespace framescope::cli::android {
namespace {

constexpr unsigned kForbidden = 403;
constexpr const char* kFolder = "/data/local/tmp/framescope";
constexpr const char* kUndo = "/data/local/tmp/framescope/undo.sh";

std::string phone_socket() { return "localabstract:" + std::string(wire::kAndroidSocket); }

std::string saved(const std::string& name) { return std::string(kFolder) + "/old." + name; }

/// Whether a run is answering there. Its bridge refuses all but agents, without asking its server.
bool is_in_use(std::uint16_t port) {
  try {
    const Endpoint bridge{parse_server("127.0.0.1:" + std::to_string(port)), {}};
    return http_get(bridge, "/", std::chrono::seconds(2)).status == kForbidden;
  } catch (const std::runtime_error&) {
    return false;
  }
}

}  // namespace

std::map<std::string, std::string> as_properties(
    const std::map<std::string, std::string>& variables) {
  std::map<std::string, std::string> properties;
  for (const auto& [variable, value] : variables) {
    std::string_view rest = value;
    for (int part = 0;; ++part) {
      if (part == wire::kMostPropertyParts) {
        throw std::invalid_argument(variable + " is too long for Android: keep it to 1,024 bytes");
      }
      // Android refuses a value that is not whole UTF-8.
      std::size_t size = std::min(rest.size(), wire::kMostPropertyBytes);
      while (size > wire::kLeastContinuedBytes && size < rest.size() && (rest[size] & 0xc0) == 0x80)
        --size;
      properties[wire::property_name(variable, part)] = rest.substr(0, size);
      rest.remove_prefix(size);
      if (size < wire::kLeastContinuedBytes) break;
    }
  }
  return properties;
}

Changes::Changes(const App& app) : app_(app), adb_(app.adb()) {
  const auto port = reversed_port();
  if (adb_.shell(std::string("test -e ") + kUndo).status != 0) {
    users_port_ = port;
    return;
  }
  if (port && is_in_use(*port)) {
    throw std::runtime_error("another framescope run is recording on " + adb_.serial() +
                             ": let it end, or use another device");
  }
  tell("an earlier run did not restore " + adb_.serial() + "; restoring it first");
  undo();
}

Changes::~Changes() {
  try {
    undo();
  } catch (const std::exception& error) {
    tell(error.what());
    tell(adb_.serial() +
         " still has Framescope's settings. The next run restores it; so does: adb -s " +
         shell_quoted(adb_.serial()) + " shell sh " + kUndo);
  }
}

std::optional<std::uint16_t> Changes::reversed_port() const {
  std::istringstream in(adb_.command("list adb's reversed sockets", {"reverse", "--list"}));
  for (std::string each; in >> each;) {
    std::uint16_t port = 0;
    if (each == phone_socket() && std::getline(in, each, ':') && in >> port) return port;
  }
  return {};
}

void Changes::undo() const {
  const std::string undo = kUndo;
  adb_.must("restore the phone",
            "if test -e " + undo + "; then sh " + undo + "; else rm -rf " + kFolder + "; fi");
  if (users_port_) {
    reverse_to(*users_port_);
  } else if (reversed_port()) {
    adb_.command("close the reversed socket", {"reverse", "--remove", phone_socket()});
  }
}

void Changes::reverse_to(std::uint16_t port) const {
  adb_.command("open adb reverse", {"reverse", phone_socket(), "tcp:" + std::to_string(port)});
}

void Changes::remember(const std::map<std::string, std::string>& settings,
                       const std::map<std::string, std::string>& properties) const {
  const std::string folder = kFolder;
  const std::string as_app = "run-as " + word(app_.package()) + " sh -c ";
  const std::string layer = kLayerFile;
  // The Vulkan loader passes over this name.
  const std::string own_layer = layer + ".before-framescope";
  std::string save = "mkdir -p " + folder + "; chmod 755 " + folder + "; " + as_app +
                     word("test ! -e " + layer + " || cp -p " + layer + " " + own_layer);
  // Any step may be repeated, and the script stays until all that matter have worked.
  std::string undo = "am force-stop " + word(app_.package()) + "\nset -e\n";
  for (const auto& [name, value] : settings) {
    // The settings service is handed our output, and SELinux may keep it from a file.
    save += "; old=$(settings get global " + name + "); printf %s \"$old\" >" + saved(name);
    undo += "old=$(cat " + saved(name) + ")\n";
    undo += "if test \"$(settings get global " + name + ")\" = \"$old\"; then :\n";
    undo += "elif test \"$old\" = null; then settings delete global " + name + "\n";
    undo += "else settings put global " + name + " \"$old\"; fi\n";
  }
  std::string names;
  for (const auto& [name, value] : properties) names += " " + name;
  save += "; for name in" + names + "; do getprop $name >" + saved("$name") + "; done";
  undo += "for name in" + names + "; do setprop $name \"$(cat " + saved("$name") + ")\"; done\n";
  // The app may have been uninstalled since.
  undo +=
      as_app +
      word("rm -f " + layer + "; test ! -e " + own_layer + " || mv " + own_layer + " " + layer) +
      " || true\n";
  undo += "rm -rf " + folder + "\n";
  adb_.must("save the phone's settings", save);
  adb_.must("save the phone's settings",
            "printf %s " + word(undo) + " >" + folder + "/draft; mv " + folder + "/draft " + kUndo);
}

void Changes::make(const std::map<std::string, std::string>& variables, std::uint16_t port) {
  const std::map<std::string, std::string> settings = {{"enable_gpu_debug_layers", "1"},
                                                       {"gpu_debug_app", app_.package()},
                                                       {"gpu_debug_layers", kVulkanLayer},
                                                       {"gpu_debug_layers_gles", kLayerFile}};
  const auto properties = as_properties(variables);
  remember(settings, properties);
  reverse_to(port);
  app_.stop();

  const std::string pushed = std::string(kFolder) + "/" + kLayerFile;
  const std::string as_app = "run-as " + word(app_.package());
  adb_.command("push the layers", {"push", app_.layer().string(), pushed});
  adb_.must("copy the layers into the app's folder",
            "chmod 644 " + pushed + "; " + as_app + " rm -f " + kLayerFile + "; " + as_app +
                " cp " + pushed + " " + kLayerFile + "; " + as_app + " chmod 500 " + kLayerFile);

  std::string script = "true";
  for (const auto& [name, value] : properties) script += "; setprop " + name + " " + word(value);
  adb_.must("set the agent's properties", script);
  script = "true";
  for (const auto& [name, value] : settings) {
    script += "; settings put global " + name + " " + word(value);
  }
  try {
    adb_.must("turn on GPU debug layers", script);
  } catch (const PhoneLost&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(
        std::string(error.what()) +
        ". Some phones allow it only with \"USB debugging (Security "
        "settings)\" or \"Disable permission monitoring\" in Developer options");
  }
}

}  // namespace framescope::cli::android
