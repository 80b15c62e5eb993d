// Talks to one phone through the user's adb.
#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

#include "cli/flags.h"

namespace framescope::cli::android {

/// adb has lost the phone, or does not answer.
class PhoneLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One word that the phone's shell reads back as `text`, whatever system we run on.
std::string word(std::string_view text);
/// Those that are not empty.
Words lines_of(std::string_view text);

struct Answer {
  int status = 0;
  /// What it printed, errors included, without the last line's end.
  std::string text;
};

/// Ctrl-C never reaches adb, so a step is not left half done.
class Adb {
 public:
  /// Finds adb, and the phone with that serial or else the only one. Throws with what to do.
  explicit Adb(const Text& serial);

  [[nodiscard]] const std::string& serial() const { return serial_; }

  /// Runs a script in the phone's shell. Throws PhoneLost.
  [[nodiscard]] Answer shell(const std::string& script) const;
  /// The same, for one that stops at its first failure. Then it throws "cannot `what`".
  void must(const std::string& what, const std::string& script) const;
  /// Runs one of adb's own commands, and gives what it printed. Throws "cannot `what`".
  std::string command(const std::string& what, const Words& arguments) const;

 private:
  std::string program_;
  std::string serial_;
};

}  // namespace framescope::cli::android
