// Reads what `dumpsys battery` prints, and leaves it in a system property.
#include "cli/android/battery.h"

#include <map>
#include <sstream>

#include "schema/android.h"

namespace framescope::cli::android {
namespace {

/// Each time costs the phone a few short processes.
constexpr std::chrono::seconds kBatteryInterval(10);

/// Empty if the phone has no battery, or says something else.
std::string battery_state(std::string_view dump) {
  std::map<std::string, std::string> fields;
  bool charging = false;
  for (const std::string& line : lines_of(dump)) {
    std::string name;
    std::string value;
    std::istringstream in(line);
    std::getline(in >> std::ws, name, ':') >> value;
    // Makers add their own lines after Android's.
    fields.emplace(name, value);
    charging = charging || (name.ends_with(" powered") && value == "true");
  }
  int level = 0;
  int scale = 0;
  int tenths = 0;
  std::istringstream numbers(fields["level"] + " " + fields["scale"] + " " + fields["temperature"]);
  if (fields["present"] != "true" || !(numbers >> level >> scale >> tenths) || scale <= 0)
    return "";
  return std::to_string(std::int64_t{100} * level / scale) + " " + std::to_string(tenths) +
         (charging ? " 1" : " 0");
}

}  // namespace

void BatteryFeed::update() {
  if (std::chrono::steady_clock::now() < next_) return;
  const std::string state = battery_state(adb_.shell("dumpsys battery").text);
  const std::string script =
      "setprop " + wire::property_name(wire::kBatteryVariable, 0) + " " + word(state);
  if (state != told_ && adb_.shell(script).status == 0) told_ = state;
  next_ = std::chrono::steady_clock::now() + kBatteryInterval;
}

}  // namespace framescope::cli::android
