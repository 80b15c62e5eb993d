// Reads clocks and the battery from sysfs. Which files an app may read is up to the phone's maker.
#pragma once

#include <framescope.h>

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace framescope::android {

struct SensorReading {
  framescope_sensor sensor;
  /// A CPU cluster's, from 1; else 0.
  std::uint32_t number;
  double value;

  bool operator==(const SensorReading&) const = default;
};

class SensorFiles {
 public:
  /// `root` is where sysfs is.
  explicit SensorFiles(std::string root);

  /// Leaves out whatever cannot be read, or makes no sense. `told_battery` is what `run` says of
  /// the battery, for the many phones that hide its files.
  std::vector<SensorReading> read(const std::string& told_battery = "");

 private:
  std::string text(const std::string& path);
  std::optional<double> number(const std::string& path);
  void read_cpus(std::vector<SensorReading>& readings);
  void read_gpu(std::vector<SensorReading>& readings);
  void read_battery(std::vector<SensorReading>& readings);

  std::string root_;
  /// The folders of the CPU's clusters.
  std::vector<std::string> clusters_;
  /// Not tried again, since SELinux logs each refusal.
  std::set<std::string> closed_;
};

}  // namespace framescope::android
