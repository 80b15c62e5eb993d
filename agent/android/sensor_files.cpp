// The files are those of the kernel's cpufreq and power_supply classes, and of the GPUs' drivers.
#include "android/sensor_files.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>

namespace framescope::android {
namespace {

constexpr int kMostCores = 16;
constexpr std::size_t kMostClusters = 8;

struct GpuFiles {
  const char* clock;
  /// The most that it may run at now, and a list of all that it can; null if there is none.
  const char* limit;
  const char* steps;
};

constexpr std::array kGpus = {
    GpuFiles{"class/kgsl/kgsl-3d0/gpuclk", "class/kgsl/kgsl-3d0/max_gpuclk",
             "class/kgsl/kgsl-3d0/gpu_available_frequencies"},
    GpuFiles{"class/misc/mali0/device/cur_freq", "class/misc/mali0/device/scaling_max_freq",
             "class/misc/mali0/device/available_frequencies"},
    GpuFiles{"kernel/gpu/gpu_clock", "kernel/gpu/gpu_max_clock", "kernel/gpu/gpu_freq_table"}};

/// Drivers give Hz, kHz or MHz, and no GPU runs at 10 GHz.
double gpu_megahertz(double clock) {
  while (clock >= 10'000) clock /= 1000;
  return clock;
}

std::vector<double> numbers_in(const std::string& text) {
  std::vector<double> numbers;
  for (const char *at = text.data(), *end = at + text.size(); at < end; ++at) {
    std::int64_t number = 0;
    const auto read = std::from_chars(at, end, number);
    if (read.ec != std::errc()) break;
    numbers.push_back(static_cast<double>(number));
    at = read.ptr;
  }
  return numbers;
}

void read_told_battery(const std::string& text, std::vector<SensorReading>& readings) {
  const std::vector<double> told = numbers_in(text);
  if (told.size() != 3 || told[0] < 0 || told[0] > 100) return;
  readings.push_back({FRAMESCOPE_SENSOR_BATTERY, 0, told[0]});
  readings.push_back({FRAMESCOPE_SENSOR_TEMPERATURE, 0, told[1] / 10});
  readings.push_back({FRAMESCOPE_SENSOR_CHARGING, 0, told[2] != 0 ? 1.0 : 0.0});
}

}  // namespace

SensorFiles::SensorFiles(std::string root) : root_(std::move(root)) {
  for (int core = 0; core < kMostCores && clusters_.size() < kMostClusters; ++core) {
    const std::string folder = "devices/system/cpu/cpufreq/policy" + std::to_string(core) + "/";
    if (access((root_ + "/" + folder).c_str(), F_OK) == 0) clusters_.push_back(folder);
  }
}

std::string SensorFiles::text(const std::string& path) {
  if (closed_.contains(path)) return "";
  const int file = open((root_ + "/" + path).c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    if (errno == EACCES || errno == ENOENT) closed_.insert(path);
    return "";
  }
  std::array<char, 1024> room{};
  const ssize_t size = ::read(file, room.data(), room.size());
  close(file);
  return {room.data(), size > 0 ? static_cast<std::size_t>(size) : 0};
}

std::optional<double> SensorFiles::number(const std::string& path) {
  const std::vector<double> numbers = numbers_in(text(path));
  return numbers.empty() ? std::nullopt : std::optional(numbers.front());
}

std::vector<SensorReading> SensorFiles::read(const std::string& told_battery) {
  std::vector<SensorReading> readings;
  read_cpus(readings);
  read_gpu(readings);
  const std::size_t others = readings.size();
  read_battery(readings);
  if (readings.size() == others) read_told_battery(told_battery, readings);
  return readings;
}

void SensorFiles::read_cpus(std::vector<SensorReading>& readings) {
  std::uint32_t cluster = 0;
  for (const std::string& folder : clusters_) {
    ++cluster;
    const double clock = number(folder + "scaling_cur_freq").value_or(0);
    if (clock > 0) readings.push_back({FRAMESCOPE_SENSOR_CPU_CLOCK, cluster, clock / 1000});
    const double limit = number(folder + "scaling_max_freq").value_or(0);
    const double top = number(folder + "cpuinfo_max_freq").value_or(0);
    if (limit > 0 && top >= limit) {
      readings.push_back({FRAMESCOPE_SENSOR_CPU_LIMIT, cluster, 100 * limit / top});
    }
  }
}

void SensorFiles::read_gpu(std::vector<SensorReading>& readings) {
  for (const GpuFiles& gpu : kGpus) {
    const double clock = number(gpu.clock).value_or(0);
    if (clock <= 0) continue;
    readings.push_back({FRAMESCOPE_SENSOR_GPU_CLOCK, 0, gpu_megahertz(clock)});
    const double limit = gpu_megahertz(number(gpu.limit).value_or(0));
    double top = 0;
    for (const double step : numbers_in(text(gpu.steps))) top = std::max(top, gpu_megahertz(step));
    if (limit > 0 && top >= limit) {
      readings.push_back({FRAMESCOPE_SENSOR_GPU_LIMIT, 0, 100 * limit / top});
    }
    return;
  }
}

void SensorFiles::read_battery(std::vector<SensorReading>& readings) {
  const std::string folder = "class/power_supply/battery/";
  if (const auto level = number(folder + "capacity"); level && *level >= 0 && *level <= 100) {
    readings.push_back({FRAMESCOPE_SENSOR_BATTERY, 0, *level});
  }
  if (const auto tenths = number(folder + "temp")) {
    readings.push_back({FRAMESCOPE_SENSOR_TEMPERATURE, 0, *tenths / 10});
  }
  const std::string status = text(folder + "status");
  if (status.empty() || status.starts_with("Unknown")) return;
  const bool drained = status.starts_with("Discharging");
  readings.push_back({FRAMESCOPE_SENSOR_CHARGING, 0, drained ? 0.0 : 1.0});
  // On a cable, the battery's current is not the phone's. The units are micro, but some drivers
  // give milli, which comes to less than any lit screen takes.
  if (!drained) return;
  const double watts = std::abs(number(folder + "current_now").value_or(0) *
                                number(folder + "voltage_now").value_or(0)) /
                       1e12;
  if (watts >= 0.05) readings.push_back({FRAMESCOPE_SENSOR_POWER, 0, watts});
}

}  // namespace framescope::android
