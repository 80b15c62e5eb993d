// The console and the user's folders on Windows. The program's manifest makes its arguments, its
// environment and its narrow paths UTF-8.
#include <fcntl.h>
#include <io.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "cli/checkout.h"
#include "cli/host.h"
#include "cli/platform/spawn_windows.h"

namespace framescope::cli {
namespace {

/// None unless it is a console.
std::optional<DWORD> console_mode(DWORD stream) {
  DWORD mode = 0;
  if (!GetConsoleMode(GetStdHandle(stream), &mode)) return {};
  return mode;
}

/// Windows does not say how wide its console draws a character. These are the main blocks of East
/// Asian scripts and of emoji.
bool is_wide(char32_t code) {
  constexpr std::pair<char32_t, char32_t> kBlocks[] = {
      {0x1100, 0x115F},   {0x2E80, 0xA4CF},   {0xAC00, 0xD7A3},  {0xF900, 0xFAFF},
      {0xFE30, 0xFE6F},   {0xFF01, 0xFF60},   {0xFFE0, 0xFFE6},  {0x1F300, 0x1F64F},
      {0x1F680, 0x1F6FF}, {0x1F900, 0x1FAFF}, {0x20000, 0x3FFFD}};
  return std::any_of(std::begin(kBlocks), std::end(kBlocks), [&](const auto& block) {
    return code >= block.first && code <= block.second;
  });
}

int width_of(char32_t code, wchar_t first_unit) {
  if (code < 0x20 || (code >= 0x7F && code < 0xA0) || code == 0x2028 || code == 0x2029) return -1;
  WORD kinds = 0;
  GetStringTypeW(CT_CTYPE3, &first_unit, 1, &kinds);
  if (code >= 0x300 && (kinds & C3_NONSPACING) != 0) return 0;
  return is_wide(code) ? 2 : 1;
}

}  // namespace

void prepare_streams() {
  for (std::FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  // The C runtime would hold messages back whenever they go to a pipe or a file.
  std::setvbuf(stderr, nullptr, _IONBF, 0);
  // The console is the shell's, and is left as it was found.
  static const UINT code_page = GetConsoleOutputCP();
  static const std::optional<DWORD> mode = console_mode(STD_OUTPUT_HANDLE);
  SetConsoleOutputCP(CP_UTF8);
  if (mode) {
    SetConsoleMode(GetStdHandle(STD_OUTPUT_HANDLE), *mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  }
  std::atexit([] {
    std::fflush(nullptr);
    SetConsoleOutputCP(code_page);
    if (mode) SetConsoleMode(GetStdHandle(STD_OUTPUT_HANDLE), *mode);
  });
}

bool stdout_is_terminal() { return console_mode(STD_OUTPUT_HANDLE).has_value(); }

bool stdout_shows_colour() {
  return (console_mode(STD_OUTPUT_HANDLE).value_or(0) & ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

std::optional<int> stderr_columns() {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!GetConsoleScreenBufferInfo(GetStdHandle(STD_ERROR_HANDLE), &screen)) return {};
  return screen.srWindow.Right - screen.srWindow.Left + 1;
}

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const std::size_t size = lead < 0xC0 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  std::array<wchar_t, 2> units{};
  const int count = size > text.size()
                        ? 0
                        : MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text.data(),
                                              static_cast<int>(size), units.data(), 2);
  if (count == 0) return {};
  const char32_t code =
      count == 1 ? units[0] : 0x10000 + ((units[0] & 0x3FFU) << 10 | (units[1] & 0x3FFU));
  return {size, code, width_of(code, units[0])};
}

// As the C runtime splits a command line: backslashes are doubled only before a quote.
std::string in_shell_quotes(std::string_view text) {
  std::string quoted = "\"";
  std::size_t backslashes = 0;
  for (const char c : text) {
    if (c == '"') quoted.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    quoted += c;
  }
  return quoted.append(backslashes, '\\') + '"';
}

std::filesystem::path user_data_folder() {
  const std::filesystem::path folder = from_environment("LOCALAPPDATA").value_or("");
  return folder.is_absolute() ? folder : "";
}

std::filesystem::path temporary_folder() {
  std::array<wchar_t, MAX_PATH + 1> name{};
  GetTempPathW(static_cast<DWORD>(name.size()), name.data());
  return name.data();
}

// It is as private as the user's temporary folder.
std::filesystem::path make_temporary_folder(const std::string& prefix) {
  for (std::random_device random;;) {
    std::filesystem::path folder = temporary_folder() / (prefix + std::to_string(random()));
    if (std::filesystem::create_directory(folder)) return folder;
  }
}

bool can_interpose() { return false; }

// The agent has it open for writing, which this refuses to share.
bool is_spool_held(const std::filesystem::path& spool) {
  const HANDLE file = CreateFileW(spool.c_str(), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE,
                                  nullptr, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, nullptr);
  if (file == INVALID_HANDLE_VALUE) return GetLastError() == ERROR_SHARING_VIOLATION;
  CloseHandle(file);
  return false;
}

}  // namespace framescope::cli
