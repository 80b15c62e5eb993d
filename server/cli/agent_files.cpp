// Finds the agent's libraries from the program's own path, and lists them for the loaders.
#include "cli/agent_files.h"

#include <cstdlib>
#include <stdexcept>

#include "cli/process.h"

namespace framescope::cli {
namespace {

namespace fs = std::filesystem;

/// The same folder, by a path that LD_PRELOAD can hold.
fs::path preloadable(fs::path folder, const fs::path& private_folder) {
  // The loader splits LD_PRELOAD at spaces and colons, expands dollars, and has no escape. The
  // whole folder is linked, since the interposer finds libframescope.so beside itself.
  const auto unfit = [&] { return folder.string().find_first_of(" :$") != std::string::npos; };
  if (unfit()) {
    fs::create_directory_symlink(folder, private_folder / "lib");
    folder = private_folder / "lib";
  }
  if (unfit()) {
    throw std::runtime_error(
        "LD_PRELOAD cannot name a path with a space, colon or dollar sign, and both Framescope's "
        "folder and TMPDIR have one; set TMPDIR to a folder without");
  }
  return folder;
}

/// Puts an item at the end of one of the environment's lists, unless it is in it already.
void add_to_list(std::map<std::string, std::string>& changes, const char* variable,
                 const std::string& item) {
  const char* given = std::getenv(variable);
  const std::string others = given != nullptr ? given : "";
  if ((":" + others + ":").find(":" + item + ":") != std::string::npos) return;
  changes[variable] = others.empty() ? item : others + ":" + item;
}

}  // namespace

fs::path library_folder() {
  const fs::path installed = (own_folder() / FRAMESCOPE_LIBRARIES_FROM_PROGRAM).lexically_normal();
  return fs::is_directory(installed) ? installed : own_folder().parent_path() / "lib";
}

std::map<std::string, std::string> loader_environment(const fs::path& private_folder) {
  const fs::path own = library_folder();
  if (!fs::exists(own / kInterposer)) {
    throw std::runtime_error("cannot find the agent at " + (own / kInterposer).string());
  }
  const fs::path folder = preloadable(own, private_folder);
  std::map<std::string, std::string> changes;
  // Last, because a sanitizer's runtime insists on being first.
  add_to_list(changes, "LD_PRELOAD", (folder / kInterposer).string());
  if (!fs::exists(folder / kVulkanLayerLibrary)) return changes;
  // The first of these makes the Vulkan loader ignore the second.
  const bool replaced = std::getenv("VK_LAYER_PATH") != nullptr;
  // These can hold a space. A second name for a folder that is listed would change the layers'
  // order.
  const bool listable = own.string().find(':') == std::string::npos;
  add_to_list(changes, replaced ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH",
              ((listable ? own : folder) / "vulkan").string());
  add_to_list(changes, "VK_INSTANCE_LAYERS", kVulkanLayer);
  return changes;
}

}  // namespace framescope::cli
