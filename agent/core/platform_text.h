// Text in fixed buffers, for the platform files. What does not fit is cut off.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <span>
#include <string_view>

namespace framescope::core::platform {

inline std::string_view join(std::span<char> room, std::initializer_list<std::string_view> parts) {
  std::size_t used = 0;
  for (const std::string_view part : parts) {
    used += part.copy(room.data() + used, room.size() - used);
  }
  return {room.data(), used};
}

/// Writes the line that `tell` shows, with no ending, and returns its length.
inline std::size_t write_message(std::span<char> room,
                                 std::initializer_list<std::string_view> parts) {
  std::size_t size = join(room, {"framescope: "}).size();
  size += join(room.subspan(size), parts).size();
  // Part of the line can come from the server.
  std::replace_if(
      room.data(), room.data() + size, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return size;
}

}  // namespace framescope::core::platform
