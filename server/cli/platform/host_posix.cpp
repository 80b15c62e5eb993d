// The terminal and the user's folders on any POSIX system.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <clocale>
#include <cstdlib>
#include <cwchar>
#include <system_error>

#include "cli/checkout.h"
#include "cli/host.h"

namespace framescope::cli {

void prepare_streams() {}

bool stdout_is_terminal() { return isatty(STDOUT_FILENO) != 0; }

bool stdout_shows_colour() {
  return stdout_is_terminal() && from_environment("TERM").value_or("dumb") != "dumb";
}

std::optional<int> stderr_columns() {
  winsize window{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0) return {};
  return window.ws_col;
}

Character first_character(std::string_view text) {
  // The process stays in the C locale, so that numbers never follow the user's.
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = uselocale(utf8);
  std::mbstate_t state{};
  wchar_t code = 0;
  const std::size_t size = std::mbrtowc(&code, text.data(), text.size(), &state);
  Character character;
  if (size >= 1 && size <= text.size()) {
    character = {size, static_cast<char32_t>(code), wcwidth(code)};
  }
  uselocale(before);
  return character;
}

std::string in_shell_quotes(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::filesystem::path user_data_folder() {
  // The XDG specification has a relative or empty value ignored.
  std::filesystem::path data_home = from_environment("XDG_DATA_HOME").value_or("");
  if (data_home.is_absolute()) return data_home;
  const std::filesystem::path home = from_environment("HOME").value_or("");
  return home.is_absolute() ? home / ".local/share" : "";
}

std::filesystem::path temporary_folder() { return from_environment("TMPDIR").value_or("/tmp"); }

std::filesystem::path make_temporary_folder(const std::string& prefix) {
  std::string name = std::filesystem::absolute(temporary_folder() / (prefix + "XXXXXX"));
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category());
  return name;
}

bool is_spool_held(const std::filesystem::path& spool) {
  const int file = open(spool.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  const bool locked = flock(file, LOCK_SH | LOCK_NB) != 0;
  close(file);
  return locked;
}

}  // namespace framescope::cli
