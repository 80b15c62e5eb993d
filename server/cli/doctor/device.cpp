// Has framescope-probe try each driver in a process of its own, and judges what it says.
#include <map>
#include <sstream>

#include "cli/agent_files.h"
#include "cli/doctor/findings.h"
#include "cli/process.h"
#include "cli/spool_folder.h"
#include "cli/terminal.h"

namespace framescope::cli::doctor {
namespace {

constexpr const char* kReinstall = "install Framescope again, or copy its whole folder";

/// What a probe said: see platform/probe/report.h.
class Probed {
 public:
  Probed(const std::string& what, Patience patience,
         std::map<std::string, std::string> environment = {}) {
    Launch launch;
    launch.command = {(library_folder() / "framescope-probe").string(), what};
    launch.environment = std::move(environment);
    const Finished finished = run_captured(launch, patience);
    std::istringstream lines(finished.output);
    for (std::string line; std::getline(lines, line);) {
      const std::size_t equals = line.find('=');
      if (line.starts_with("probe:") && equals != std::string::npos) {
        facts_[line.substr(6, equals - 6)] = line.substr(equals + 1);
      }
    }
    std::istringstream errors(finished.errors);
    std::string last_error;
    for (std::string line; std::getline(errors, line);) {
      if (!line.empty()) last_error = " (" + shortened(line, 300) + ")";
    }
    const std::string during = has("step") ? " while " + fact("step") : " at its start";
    if (!finished.exit) {
      failure = "it hung" + during + last_error;
    } else if (has("error")) {
      failure = fact("error") + during + last_error;
    } else if (!finished.succeeded()) {
      failure = "the probe " + std::string(finished.exit->status > 128 ? "was " : "") +
                finished.exit->words + during + last_error;
    }
    if (has("absent")) absence = fact("absent");
  }

  [[nodiscard]] bool has(const std::string& name) const { return facts_.contains(name); }
  [[nodiscard]] std::string fact(const std::string& name) const {
    return has(name) ? facts_.at(name) : "";
  }
  [[nodiscard]] double figure(const std::string& name) const {
    return std::strtod(fact(name).c_str(), nullptr);
  }

  /// Each is empty unless the driver failed, or there is none.
  std::string failure;
  std::string absence;

 private:
  std::map<std::string, std::string> facts_;
};

Finding judge_timer(const std::string& check, const Probed& probed) {
  const std::string fix = "update the driver; until then, frames have CPU times alone";
  if (!probed.failure.empty()) {
    return {check, Finding::kProblem, probed.failure,
            "record with --gpu-timing off, which makes no query, and update the driver"};
  }
  if (!probed.has("gpu_ns")) return {check, Finding::kWarning, "the driver has no timer", fix};
  const double gpu_ms = probed.figure("gpu_ns") / 1e6;
  const double wall_ms = probed.figure("wall_ns") / 1e6;
  if (probed.has("disjoint")) {
    return {check, Finding::kWarning, "the driver says that its timer was disturbed each time",
            "stop other GPU work and changes of power state, and try again"};
  }
  if (gpu_ms <= 0) return {check, Finding::kWarning, "the timer reads 0", fix};
  const std::string reading = "the timer read " + fixed(gpu_ms, 3) + " ms for work that took " +
                              fixed(wall_ms, 3) + " ms by the CPU's clock";
  // The margin by which the server believes a reading.
  if (gpu_ms > wall_ms * 1.01 + 2) return {check, Finding::kWarning, reading, fix};
  return {check, Finding::kOk, reading};
}

/// Returns whether the driver works.
bool check_driver(Findings& found, const std::string& api, const std::string& packages,
                  Patience patience) {
  const Probed probed(api, patience);
  if (!probed.absence.empty()) {
    found.push_back({api, Finding::kWarning, probed.absence,
                     "to record such programs here, install the GPU's driver (Debian: " + packages +
                         "); a server needs none"});
    return false;
  }
  if (!probed.has("works")) {
    found.push_back({api, Finding::kProblem, probed.failure,
                     "this happens without the agent, so update or reinstall the GPU's driver"});
    return false;
  }
  const std::string driver = probed.fact("renderer") + "; " + probed.fact("version");
  if (probed.has("software")) {
    found.push_back({api, Finding::kWarning, driver + ". It draws on the CPU",
                     "if this machine has a GPU, install its driver, and check that this user may "
                     "open /dev/dri/renderD* (the group render)"});
  } else {
    found.push_back({api, Finding::kOk, driver});
  }
  found.push_back(judge_timer(api + "-timer", probed));
  return true;
}

Finding check_interposer(const std::map<std::string, std::string>& environment, Patience patience) {
  const Probed probed("interposer", patience, environment);
  if (probed.failure.empty())
    return {"gl-interposer", Finding::kOk, probed.fact("path") + " loads"};
  return {"gl-interposer", Finding::kProblem, probed.failure,
          std::string(kReinstall) + "; its disk must not be mounted noexec"};
}

Finding check_layer(std::map<std::string, std::string> environment, Patience patience) {
  // The interposer has a check of its own.
  environment.erase("LD_PRELOAD");
  const Probed probed("layer", patience, environment);
  const std::filesystem::path own = library_folder() / kVulkanLayerLibrary;
  if (!probed.failure.empty()) {
    return {
        "vulkan-layer", Finding::kProblem, probed.failure,
        "check that VK_LOADER_LAYERS_DISABLE does not name it; if the loader is too old to know "
        "VK_ADD_LAYER_PATH, set VK_LAYER_PATH to " +
            (library_folder() / "vulkan").string() + "; or else " + kReinstall};
  }
  std::error_code missing;
  if (std::filesystem::equivalent(probed.fact("path"), own, missing)) {
    return {"vulkan-layer", Finding::kOk, own.string() + " loads"};
  }
  return {"vulkan-layer", Finding::kWarning, "another Framescope's loads: " + probed.fact("path"),
          "remove that one, or set VK_LAYER_PATH to " + (library_folder() / "vulkan").string()};
}

void check_agent(Findings& found, bool has_vulkan, Patience patience) {
  const std::string spool_fix = "set TMPDIR to a folder that you can write, on a disk with room";
  std::optional<SpoolFolder> spools;
  try {
    spools.emplace();
  } catch (const std::runtime_error& error) {
    found.push_back({"spool", Finding::kProblem, error.what(), spool_fix});
    return;
  }
  found.push_back(check_room("spool", spools->path().parent_path().string(),
                             static_cast<double>(std::filesystem::space(spools->path()).available),
                             spool_fix));
  std::map<std::string, std::string> environment;
  try {
    environment = loader_environment(spools->path());
  } catch (const std::runtime_error& error) {
    found.push_back({"gl-interposer", Finding::kProblem, error.what(),
                     std::string(kReinstall) + ", best to a path with no space"});
    return;
  }
  found.push_back(check_interposer(environment, patience));
  found.push_back(has_vulkan ? check_layer(environment, patience)
                             : Finding{"vulkan-layer", Finding::kSkipped, "Vulkan does not work"});
}

Finding check_threads(Patience patience) {
  const Probed probed("threads", patience);
  if (probed.failure.empty()) {
    return {"threads", Finding::kOk, "the kernel gives context switches and stack samples"};
  }
  return {"threads", Finding::kWarning,
          probed.failure + "; so threads' states are coarse, and --sample gives nothing",
          probed.has("filtered") ? "if the filter allows perf_event_open, set "
                                   "FRAMESCOPE_THREADS=switches"
                                 : "sudo sysctl kernel.perf_event_paranoid=2"};
}

}  // namespace

Findings check_device(Patience patience) {
  Findings found;
  try {
    check_driver(found, "gl", "libegl1 libgl1-mesa-dri", patience);
    check_driver(found, "gles", "libegl1 libgl1-mesa-dri", patience);
    const bool has_vulkan =
        check_driver(found, "vulkan", "libvulkan1 mesa-vulkan-drivers", patience);
    check_agent(found, has_vulkan, patience);
    found.push_back(check_threads(patience));
  } catch (const std::system_error& error) {
    found.push_back({"device", Finding::kProblem, error.what(), kReinstall});
  }
  return found;
}

}  // namespace framescope::cli::doctor
