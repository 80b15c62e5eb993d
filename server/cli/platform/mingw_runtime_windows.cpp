// Mends two faults in the C++ runtime of MinGW's GCC 12.
#include <cxxabi.h>
#include <windows.h>

#include <array>
#include <cerrno>
#include <cwchar>
#include <utility>

/// When a thread ends, one thread key runs the destructors of its thread_local objects and another
/// frees their memory, in the order that the keys were made. This makes the destructors' key first.
[[gnu::constructor(101)]] static void destroy_thread_locals_before_freeing_them() {
  abi::__cxa_thread_atexit([](void*) {}, nullptr, nullptr);
}

/// std::filesystem::path writes narrow text as UTF-8, but reads it with mbrtowc, which in this C
/// runtime knows no UTF-8 locale. The linker sends those calls here.
///
/// A character beyond 16 bits takes two calls, of which the second uses up its last byte. The
/// library always gives whole strings, and none of the pointers is null.
extern "C" std::size_t __wrap_mbrtowc(wchar_t* unit, const char* text, std::size_t room,
                                      std::mbstate_t* second_unit) {
  if (*second_unit != 0) {
    *unit = static_cast<wchar_t>(std::exchange(*second_unit, 0));
    return 1;
  }
  const auto lead = static_cast<unsigned char>(*text);
  const std::size_t size = lead < 0xC0 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  std::array<wchar_t, 2> units{};
  if (size > room || MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text,
                                         static_cast<int>(size), units.data(), 2) == 0) {
    errno = EILSEQ;
    return static_cast<std::size_t>(-1);
  }
  *unit = units[0];
  *second_unit = units[1];
  return lead == 0 ? 0 : units[1] != 0 ? size - 1 : size;
}
