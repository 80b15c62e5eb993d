// Where the agent's libraries are, in a build or under any prefix, and how a program gets them.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace framescope::cli {

inline constexpr const char* kInterposer = "libframescope-gl.so";
inline constexpr const char* kVulkanLayerLibrary = "libframescope-vulkan.so";
inline constexpr const char* kVulkanLayer = "VK_LAYER_FRAMESCOPE_profiler";

/// The folder of the interposer, the layers and the helper programs: `lib` in a build, and
/// `lib/framescope` once installed.
std::filesystem::path library_folder();

/// The variables that load the interposer and the Vulkan layer into a program. It may make a link
/// in `private_folder`, which must outlast the program. Throws std::runtime_error.
std::map<std::string, std::string> loader_environment(const std::filesystem::path& private_folder);

}  // namespace framescope::cli
