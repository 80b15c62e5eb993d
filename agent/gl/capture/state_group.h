// One group of state, read from the driver. It is spelt out only when its values have changed.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "gl/capture/call_table.h"
#include "gl/capture/device.h"

namespace framescope::gl {

/// Several enums can have one value, so an entry's name is taken from the code that asks for it.
struct Named {
  GLenum value;
  const char* name;
  /// Of the draw buffer, light or unit, where there are several; otherwise -1.
  int index = -1;

  Named operator[](int at) const { return {value, name, at}; }
};
#define NAMED(name) (Named{name, #name})

/// Add its entries, then keep it. It can then be filled again.
class StateGroup {
 public:
  using Words = std::array<GLint, 4>;
  using Floats = std::array<GLfloat, 4>;

  explicit StateGroup(const Device& gl) : gl_(gl) {}

  // These ask the driver, through its indexed queries if the name has an index.
  bool flag(Named capability);
  GLint integers(Named name, int count = 1, Spelling spelling = Spelling::kSigned);
  GLenum choice(Named name) { return integers(name, 1, Spelling::kEnum); }
  /// A choice in which 0 means GL_ZERO.
  GLenum factor(Named name);
  bool boolean(Named name) { return integers(name, 1, Spelling::kBoolean) != 0; }
  void floats(Named name, int count = 1);

  void add(Named name, Spelling spelling, Words values, int count = 1);
  /// Whole numbers and enums are converted, as GL does for its float queries.
  void add_floats(Named name, Spelling spelling, Floats values, int count = 1);
  /// `text` must live until the group is next kept, and its address stands for its content.
  void add_text(Named name, const char* text);

  framescope_state_id keep(framescope_context* out, const char* title, bool unused = false);

 private:
  struct Entry {
    const char* name;
    const char* text;
    int index;
    Spelling spelling;
    int count;
    Words values;
    bool operator==(const Entry&) const = default;
  };

  const Device& gl_;
  std::vector<Entry> entries_;
  std::vector<Entry> kept_;
  bool kept_unused_ = false;
  framescope_state_id id_ = 0;
};

}  // namespace framescope::gl
