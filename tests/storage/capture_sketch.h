// Builds small captures from JSON, for the tests of what reads them.
#pragma once

#include <map>
#include <vector>

#include "schema/checked_capture.h"

namespace framescope::testing {

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// Each function that adds an item returns its reference, as text to put in the JSON.
class Sketch {
 public:
  std::string blob(const std::string& bytes) {
    const std::string hash = capture::hash_of(bytes);
    stored[hash] = bytes;
    return add("blobs", R"("hash":")" + hash + R"(","size":)" + std::to_string(bytes.size()));
  }
  std::string buffer(const std::string& bytes) {
    return add("buffers",
               R"("size":)" + std::to_string(bytes.size()) + R"(,"blob":)" + blob(bytes));
  }
  std::string picture(const std::string& bytes, std::size_t width, std::size_t height,
                      const std::string& fields = R"("channels":1)") {
    return add("pictures", R"("blob":)" + blob(bytes) + R"(,"width":)" + std::to_string(width) +
                               R"(,"height":)" + std::to_string(height) + "," + fields);
  }
  std::string add(const std::string& list, const std::string& fields) {
    lists_[list].push_back("{" + fields + "}");
    return std::to_string(lists_[list].size());
  }
  /// Adds a pass and its steps.
  void pass(const std::string& fields, const std::vector<std::string>& steps = {}) {
    for (const std::string& step : steps) add("draws", step);
    add("passes",
        R"("draw_count":)" + std::to_string(steps.size()) + (fields.empty() ? "" : ",") + fields);
  }

  [[nodiscard]] std::string json() const {
    std::string frame;
    for (const auto& list : lists_) {
      frame += (frame.empty() ? "\"" : ",\"") + list.first + "\":[";
      for (const std::string& item : list.second) frame += item + ",";
      frame.back() = ']';
    }
    return R"({"version":1,"id":"00000000000000c1",)" + header + R"("frame":{)" + frame + "}}";
  }
  [[nodiscard]] capture::CheckedCapture checked() const {
    return capture::CheckedCapture::from_json(json());
  }
  [[nodiscard]] capture::BlobReader reader() {
    return [this](std::string_view hash) {
      ++reads;
      return stored.at(std::string(hash));
    };
  }

  /// More fields of the header, each followed by a comma.
  std::string header;
  std::map<std::string, std::string> stored;
  int reads = 0;

 private:
  std::map<std::string, std::vector<std::string>> lists_;
};

}  // namespace framescope::testing
