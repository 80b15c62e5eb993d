// Starts programs, and reads what they print. The system's part is in platform/.
#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/signals.h"

namespace framescope::cli {

using ProcessId = int;

struct Launch {
  /// The first word is looked up on the PATH. No shell reads them.
  std::vector<std::string> command;
  /// Set on top of this process's environment.
  std::map<std::string, std::string> environment = {};
  bool stdout_to_stderr = false;
  /// Whether it inherits open files besides the standard three. On Windows it never does.
  bool inherit_files = true;
  /// It gets no input, and what it prints goes to `Process::printed`.
  bool captured = false;
  /// The terminal's Ctrl-C does not reach it.
  bool shielded = false;
  /// If set, it gets a session of its own and none of our streams, and appends to this file.
  std::filesystem::path detached_log = {};
};

/// How a process ended.
struct Exit {
  /// As a shell reports it: 128 + N after signal N.
  int status = 0;
  /// Such as "exited with status 0" or "killed by signal 11 (Segmentation fault)".
  std::string words;
};

/// Bytes as they were written, so a Windows program's lines end in "\r\n".
struct Printed {
  std::string output;
  std::string errors;
};

/// A child process. It runs on when this object has gone.
class Process {
 public:
  /// Throws std::system_error if the program cannot be started. If there is none by that name, the
  /// code equals std::errc::no_such_file_or_directory.
  explicit Process(const Launch& launch);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  [[nodiscard]] ProcessId id() const;
  /// Reads what it prints until it ends or the time is up. It does not wait for a daemon that the
  /// program has left its streams to.
  std::optional<Exit> wait(std::chrono::milliseconds time);
  /// What `wait` has read. The caller may take from it.
  Printed& printed() { return printed_; }
  /// Ends it at once, unless it has ended.
  void kill();

 private:
  struct Native;
  std::unique_ptr<Native> native_;
  Printed printed_;
};

struct Finished : Printed {
  /// None if it was killed for taking too long.
  std::optional<Exit> exit;

  [[nodiscard]] bool succeeded() const { return exit && exit->status == 0; }
};

/// Runs a program, captured, to its end. Throws as `Process` does.
Finished run_captured(Launch launch, std::chrono::milliseconds patience);

/// The folder of the running executable, through any links.
std::filesystem::path own_folder();
/// One of our programs in that folder, such as "framescope", with the system's suffix.
std::filesystem::path own_program(const std::string& name);

}  // namespace framescope::cli
