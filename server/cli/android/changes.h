// What a run changes on the phone, and how that is undone.
#pragma once

#include <cstdint>
#include <map>

#include "cli/android/app.h"

namespace framescope::cli::android {

/// The system properties that stand for the agent's FRAMESCOPE_* variables. A value that is too
/// long for one goes on in NAME.1, NAME.2 and so on. Throws if it is too long for that.
std::map<std::string, std::string> as_properties(
    const std::map<std::string, std::string>& variables);

/// Before anything is changed, the phone is given a script that undoes it all. So a run that is
/// killed, or loses the cable, is undone by the next one, from any computer.
class Changes {
 public:
  /// Undoes what an earlier run has left. Throws if that run is still going.
  explicit Changes(const App& app);
  /// Undoes everything, or tells how to.
  ~Changes();
  Changes(const Changes&) = delete;
  Changes& operator=(const Changes&) = delete;

  /// The app's next start loads the layers, whose agent reaches this computer's loopback `port`.
  void make(const std::map<std::string, std::string>& variables, std::uint16_t port);

 private:
  void remember(const std::map<std::string, std::string>& settings,
                const std::map<std::string, std::string>& properties) const;
  /// The local port of our `adb reverse`, if there is one.
  [[nodiscard]] std::optional<std::uint16_t> reversed_port() const;
  void reverse_to(std::uint16_t port) const;
  void undo() const;

  const App& app_;
  const Adb& adb_;
  /// Where the socket led, if someone had reversed it by hand.
  std::optional<std::uint16_t> users_port_;
};

}  // namespace framescope::cli::android
