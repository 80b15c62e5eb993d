// A list of texts in one column: each is followed by a NUL.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace framescope::storage {

inline std::vector<std::string> split_at_nuls(std::string_view bytes) {
  std::vector<std::string> texts;
  for (std::size_t end = 0; (end = bytes.find('\0')) != std::string_view::npos;
       bytes.remove_prefix(end + 1)) {
    texts.emplace_back(bytes.substr(0, end));
  }
  return texts;
}

}  // namespace framescope::storage
