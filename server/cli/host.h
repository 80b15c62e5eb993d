// What the command line needs from the system, besides processes and signals. It is in platform/.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace framescope::cli {

/// Makes the standard streams carry bytes unchanged, and a console show them as UTF-8.
void prepare_streams();
bool stdout_is_terminal();
/// Whether it is a terminal that understands the escapes for colours.
bool stdout_shows_colour();
/// None unless stderr is a terminal, and 0 if that does not say.
std::optional<int> stderr_columns();

struct Character {
  /// Its bytes in UTF-8. An invalid byte is a character of its own, which cannot be printed.
  std::size_t size = 1;
  char32_t code = 0;
  /// In terminal columns; negative if it cannot be printed.
  int width = -1;
};

/// `text` is not empty.
Character first_character(std::string_view text);
/// One word for the user's shell, whatever it holds.
std::string in_shell_quotes(std::string_view text);

/// Where programs keep this user's data. Empty if the environment does not say.
std::filesystem::path user_data_folder();
/// Where temporary files go.
std::filesystem::path temporary_folder();
/// Makes a folder there, whose name begins with `prefix`. Throws std::system_error.
std::filesystem::path make_temporary_folder(const std::string& prefix);

/// Whether `run` can load the agent into a program that does not link it.
bool can_interpose();
/// Whether an agent that is still running holds this spool.
bool is_spool_held(const std::filesystem::path& spool);

}  // namespace framescope::cli
