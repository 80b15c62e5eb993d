// Reads state into entries, and hands them to the capture as text.
#include "gl/capture/state_group.h"

#include <bit>
#include <string>

#include "gl/capture/call_text.h"

namespace framescope::gl {

bool StateGroup::flag(Named capability) {
  const bool on = capability.index < 0 ? gl_.enabled(capability.value)
                                       : gl_.glIsEnabledi(capability.value, capability.index) != 0;
  add(capability, Spelling::kBoolean, {on});
  return on;
}

GLint StateGroup::integers(Named name, int count, Spelling spelling) {
  Words values{};
  if (name.index < 0) {
    gl_.glGetIntegerv(name.value, values.data());
  } else {
    gl_.glGetIntegeri_v(name.value, name.index, values.data());
  }
  add(name, spelling, values, count);
  return values[0];
}

GLenum StateGroup::factor(Named name) {
  const GLenum value = choice(name);
  if (value == GL_ZERO) entries_.back().text = "GL_ZERO";
  return value;
}

void StateGroup::floats(Named name, int count) {
  Floats values{};
  gl_.glGetFloatv(name.value, values.data());
  add_floats(name, Spelling::kFloat, values, count);
}

void StateGroup::add(Named name, Spelling spelling, Words values, int count) {
  entries_.push_back({name.name, nullptr, name.index, spelling, count, values});
}

void StateGroup::add_floats(Named name, Spelling spelling, Floats values, int count) {
  Words words{};
  for (int i = 0; i < count; ++i) {
    words[i] = spelling == Spelling::kFloat ? std::bit_cast<GLint>(values[i])
                                            : static_cast<GLint>(values[i]);
  }
  add(name, spelling, words, count);
}

void StateGroup::add_text(Named name, const char* text) {
  entries_.push_back({name.name, text, name.index, Spelling::kText, 0, {}});
}

framescope_state_id StateGroup::keep(framescope_context* out, const char* title, bool unused) {
  if (id_ == 0 || entries_ != kept_ || unused != kept_unused_) {
    // Names and values by turns, each ending with a 0.
    std::string text;
    for (const Entry& entry : entries_) {
      text += entry.name;
      if (entry.index >= 0) text += "[" + std::to_string(entry.index) + "]";
      text += '\0';
      if (entry.text != nullptr) text += entry.text;
      for (int i = 0; entry.text == nullptr && i < entry.count; ++i) {
        if (i > 0) text += ' ';
        append_value(text, entry.spelling, static_cast<GLuint>(entry.values[i]));
      }
      text += '\0';
    }
    std::vector<framescope_entry> listed(entries_.size());
    const char* next = text.c_str();
    for (framescope_entry& entry : listed) {
      for (const char** field : {&entry.name, &entry.value}) {
        *field = next;
        next += std::string_view(next).size() + 1;
      }
    }
    const framescope_state_info info{title, unused, static_cast<std::uint32_t>(listed.size()),
                                     listed.data()};
    id_ = framescope_capture_state(out, &info);
    kept_.swap(entries_);
    kept_unused_ = unused;
  }
  entries_.clear();
  return id_;
}

}  // namespace framescope::gl
