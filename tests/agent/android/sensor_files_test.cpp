// Reads folders that are laid out as phones' sysfs is.
#include "android/sensor_files.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <map>

namespace framescope::android {
namespace {

namespace fs = std::filesystem;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

class SensorFilesTest : public testing::Test {
 protected:
  SensorFilesTest() : root_(testing::TempDir() + "framescope-sysfs-XXXXXX") {
    mkdtemp(root_.data());
  }
  ~SensorFilesTest() override { fs::remove_all(root_); }

  void write(const std::string& folder, const std::map<std::string, std::string>& files) const {
    fs::create_directories(fs::path(root_) / folder);
    for (const auto& [name, text] : files)
      std::ofstream(fs::path(root_) / folder / name) << text << "\n";
  }

  std::string root_;
};

TEST_F(SensorFilesTest, APhoneThatHidesEverythingGivesNoReadingRatherThanZero) {
  write("devices/system/cpu/cpufreq/policy0", {{"scaling_cur_freq", "<unknown>"}});
  write("class/power_supply/battery", {{"capacity", "-1"}, {"status", "Unknown"}});
  EXPECT_THAT(SensorFiles(root_).read(), IsEmpty());
}

TEST_F(SensorFilesTest, EachClusterHasItsClockAndItsShareOfTheTopClock) {
  write("devices/system/cpu/cpufreq/policy0", {{"scaling_cur_freq", "1804800"}});
  const std::string big = "devices/system/cpu/cpufreq/policy7";
  write(big, {{"scaling_cur_freq", "900000"},
              {"scaling_max_freq", "3000000"},
              {"cpuinfo_max_freq", "3000000"}});
  SensorFiles files(root_);
  files.read();
  write(big, {{"scaling_max_freq", "1500000"}});
  EXPECT_THAT(files.read(),
              UnorderedElementsAre(SensorReading{FRAMESCOPE_SENSOR_CPU_CLOCK, 1, 1804.8},
                                   SensorReading{FRAMESCOPE_SENSOR_CPU_CLOCK, 2, 900},
                                   SensorReading{FRAMESCOPE_SENSOR_CPU_LIMIT, 2, 50}));
}

TEST_F(SensorFilesTest, AnAdrenoGivesHertz) {
  write("class/kgsl/kgsl-3d0", {{"gpuclk", "315000000"},
                                {"max_gpuclk", "600000000"},
                                {"gpu_available_frequencies", "800000000 600000000 315000000 "}});
  EXPECT_THAT(SensorFiles(root_).read(),
              UnorderedElementsAre(SensorReading{FRAMESCOPE_SENSOR_GPU_CLOCK, 0, 315},
                                   SensorReading{FRAMESCOPE_SENSOR_GPU_LIMIT, 0, 75}));
}

TEST_F(SensorFilesTest, AMaliGivesKilohertz) {
  write("class/misc/mali0/device", {{"cur_freq", "848000"}});
  EXPECT_THAT(SensorFiles(root_).read(),
              UnorderedElementsAre(SensorReading{FRAMESCOPE_SENSOR_GPU_CLOCK, 0, 848}));
}

TEST_F(SensorFilesTest, PowerIsKnownOnlyOffTheCable) {
  const std::string battery = "class/power_supply/battery";
  write(battery, {{"capacity", "81"},
                  {"temp", "365"},
                  {"status", "Discharging"},
                  {"current_now", "-1500000"},
                  {"voltage_now", "4000000"}});
  SensorFiles files(root_);
  const SensorReading level{FRAMESCOPE_SENSOR_BATTERY, 0, 81};
  const SensorReading heat{FRAMESCOPE_SENSOR_TEMPERATURE, 0, 36.5};
  EXPECT_THAT(files.read(),
              UnorderedElementsAre(level, heat, SensorReading{FRAMESCOPE_SENSOR_CHARGING, 0, 0},
                                   SensorReading{FRAMESCOPE_SENSOR_POWER, 0, 6}));
  write(battery, {{"status", "Full"}});
  EXPECT_THAT(files.read(),
              UnorderedElementsAre(level, heat, SensorReading{FRAMESCOPE_SENSOR_CHARGING, 0, 1}));
}

TEST_F(SensorFilesTest, WhatRunSaysOfTheBatteryStandsInForHiddenFiles) {
  EXPECT_THAT(SensorFiles(root_).read("64 -25 1"),
              UnorderedElementsAre(SensorReading{FRAMESCOPE_SENSOR_BATTERY, 0, 64},
                                   SensorReading{FRAMESCOPE_SENSOR_TEMPERATURE, 0, -2.5},
                                   SensorReading{FRAMESCOPE_SENSOR_CHARGING, 0, 1}));
  EXPECT_THAT(SensorFiles(root_).read("64 warm"), IsEmpty());
  write("class/power_supply/battery", {{"capacity", "81"}});
  EXPECT_THAT(SensorFiles(root_).read("64 300 1"),
              UnorderedElementsAre(SensorReading{FRAMESCOPE_SENSOR_BATTERY, 0, 81}));
}

}  // namespace
}  // namespace framescope::android
