// Turns a call's arguments into text, by the tables made from gl.xml. Addresses are never shown:
// they would differ between two captures of the same frame.
#include "gl/capture/call_text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <utility>

#include "gl/capture/capture.h"
#include "gl/state/buffers.h"
#include "gl/state/programs.h"

namespace framescope::gl {
namespace {

/// Four matrices. With the longest floats they still fit the 1,024 bytes of a text.
constexpr std::int64_t kMostValues = 64;
constexpr std::size_t kMostQuotedBytes = 256;

template <typename Number, typename... Format>
void append_number(std::string& text, Number number, Format... format) {
  std::array<char, 32> digits;
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number, format...).ptr);
}

void append_hex(std::string& text, std::uint64_t number) {
  if (number != 0) text += "0x";
  append_number(text, number, 16);
}

std::int64_t with_sign(std::uint64_t word, unsigned bytes) {
  const unsigned unused = 64 - 8 * bytes;
  return static_cast<std::int64_t>(word << unused) >> unused;
}

const char* address_in(std::uint64_t word) {
  return std::bit_cast<const char*>(static_cast<std::uintptr_t>(word));
}

std::string_view name_in_group(GLenum value, std::uint16_t group) {
  const std::span<const EnumName> names = enum_names();
  const auto found = std::lower_bound(
      names.begin(), names.end(), std::pair(group, value),
      [](const EnumName& name, auto key) { return std::pair(name.group, name.value) < key; });
  if (found == names.end() || found->group != group || found->value != value) return {};
  return kEnumText + found->text;
}

void append_bits(std::string& text, GLbitfield bits, std::uint16_t group) {
  if (group == 0 || bits == 0) return append_hex(text, bits);
  if (const std::string_view whole = name_in_group(bits, group); !whole.empty()) {
    text += whole;
    return;
  }
  const char* separator = "";
  for (GLbitfield bit = 1U << 31; bit != 0; bit >>= 1) {
    const std::string_view name = (bits & bit) != 0 ? name_in_group(bit, group) : "";
    if (name.empty()) continue;
    text.append(std::exchange(separator, " | ")).append(name);
    bits &= ~bit;
  }
  if (bits != 0) append_hex(text += separator, bits);
}

/// How many values a setting such as GL_TEXTURE_BORDER_COLOR has, or a buffer's clear value.
int values_of(GLenum setting) {
  switch (setting) {
    // clang-format off
    case GL_COLOR: case GL_TEXTURE_BORDER_COLOR: case GL_TEXTURE_SWIZZLE_RGBA: case GL_AMBIENT:
    case GL_DIFFUSE: case GL_SPECULAR: case GL_EMISSION: case GL_AMBIENT_AND_DIFFUSE:
    case GL_POSITION: case GL_FOG_COLOR: case GL_LIGHT_MODEL_AMBIENT: case GL_TEXTURE_ENV_COLOR:
    case GL_OBJECT_PLANE: case GL_EYE_PLANE: case GL_PATCH_DEFAULT_OUTER_LEVEL:
      return 4;
    case GL_SPOT_DIRECTION: case GL_COLOR_INDEXES: case GL_POINT_DISTANCE_ATTENUATION:
      return 3;
    // clang-format on
    case GL_PATCH_DEFAULT_INNER_LEVEL:
      return 2;
    default:
      return 1;
  }
}

bool takes_enum(GLenum setting) {
  switch (setting) {
    // clang-format off
    case GL_TEXTURE_MIN_FILTER: case GL_TEXTURE_MAG_FILTER: case GL_TEXTURE_WRAP_S:
    case GL_TEXTURE_WRAP_T: case GL_TEXTURE_WRAP_R: case GL_TEXTURE_COMPARE_MODE:
    case GL_TEXTURE_COMPARE_FUNC: case GL_DEPTH_TEXTURE_MODE: case GL_DEPTH_STENCIL_TEXTURE_MODE:
    case GL_TEXTURE_SRGB_DECODE_EXT: case GL_TEXTURE_ENV_MODE: case GL_TEXTURE_GEN_MODE:
    case GL_COMBINE_RGB: case GL_COMBINE_ALPHA: case GL_FOG_MODE: case GL_FOG_COORD_SRC:
    case GL_LIGHT_MODEL_COLOR_CONTROL: case GL_POINT_SPRITE_COORD_ORIGIN:
      // clang-format on
      return true;
    default:
      return (setting >= GL_TEXTURE_SWIZZLE_R && setting <= GL_TEXTURE_SWIZZLE_RGBA) ||
             (setting >= GL_SRC0_RGB && setting <= GL_OPERAND2_ALPHA);
  }
}

class CallWriter {
 public:
  explicit CallWriter(Capture& k) : k_(k), text_(k.text), words_(k.call.words) {}

  void write() {
    const Parameter* parameters = kParameters + kCalls[k_.call.hook()].parameters;
    const std::size_t count = words_.size() - 1;
    text_.assign(kHookNames[k_.call.hook()]) += '(';
    for (std::size_t i = 0; i < count; ++i) {
      if (i > 0) text_ += ", ";
      argument(parameters[i], words_[i]);
    }
    text_ += ')';
    if (parameters[count].spelling == Spelling::kOpaque) return;
    text_ += " = ";
    value(parameters[count], words_[count]);
  }

 private:
  GLint other(const Parameter& parameter) const { return static_cast<GLint>(words_[parameter.by]); }

  void argument(const Parameter& parameter, std::uint64_t word) {
    if (parameter.shape == Shape::kOne || parameter.shape == Shape::kSetting)
      return value(parameter, word);
    if (word == 0) return opaque(word);
    std::int64_t count = parameter.times;
    if (parameter.shape == Shape::kSettings) {
      count = values_of(other(parameter));
    } else if (parameter.by >= 0) {
      count *= other(parameter);
    }
    text_ += '{';
    for (std::int64_t i = 0; i < std::min(count, kMostValues); ++i) {
      std::uint64_t element = 0;
      std::memcpy(&element, address_in(word) + i * parameter.bytes, parameter.bytes);
      if (i > 0) text_ += ", ";
      value(parameter, element);
    }
    if (count > kMostValues) {
      append_number(text_ += " /* and ", count - kMostValues);
      text_ += " more */";
    }
    text_ += '}';
  }

  void value(const Parameter& parameter, std::uint64_t word) {
    if (parameter.shape >= Shape::kSetting && parameter.bytes == 4 && takes_enum(other(parameter)))
      return setting(parameter, static_cast<std::uint32_t>(word));
    switch (parameter.spelling) {
      case Spelling::kLocation:
        return location(parameter, static_cast<GLint>(word));
      case Spelling::kText:
        return quoted(parameter, address_in(word));
      case Spelling::kOffset:
        if (bound_buffer(k_.c, parameter.detail) == nullptr || word > UINT32_MAX)
          return opaque(word);
        return append_number(text_, word);
      case Spelling::kOpaque:
        return opaque(word);
      default:
        return append_value(text_, parameter.spelling, word, parameter.bytes, parameter.detail);
    }
  }

  void opaque(std::uint64_t word) { text_ += word == 0 ? "NULL" : "..."; }

  void setting(const Parameter& parameter, std::uint32_t word) {
    if (parameter.spelling == Spelling::kFloat) {
      const auto number = std::bit_cast<float>(word);
      if (!(number >= 0 && number <= 0xFFFF)) return append_number(text_, number);
      word = static_cast<GLenum>(number);
    }
    append_value(text_, Spelling::kEnum, word);
  }

  void location(const Parameter& parameter, GLint place) {
    append_number(text_, place);
    const Program* program =
        parameter.by >= 0 ? k_.c.shared->programs.find(other(parameter)) : uniform_program(k_.c);
    if (program == nullptr || !k_.may_call_gl()) return;
    const std::string_view name = interface_of(k_, *program).name_at(place);
    if (!name.empty()) text_.append(" /* ").append(name).append(" */");
  }

  void quoted(const Parameter& parameter, const char* start) {
    if (start == nullptr) return opaque(0);
    // A length of 0 means "up to the terminator" only in the EXT calls.
    const GLint given = parameter.by >= 0 ? other(parameter) : -1;
    const bool terminated =
        given < 0 || (given == 0 && std::string_view(kHookNames[k_.call.hook()]).ends_with("EXT"));
    const std::size_t length = strnlen(
        start, std::min(kMostQuotedBytes + 1, terminated ? SIZE_MAX : static_cast<size_t>(given)));
    text_ += '"';
    for (const char each : std::string_view(start, std::min(length, kMostQuotedBytes))) {
      if (each == '"' || each == '\\' || each == '\n') text_ += '\\';
      text_ += each == '\n' ? 'n' : each;
    }
    text_ += length > kMostQuotedBytes ? "\"..." : "\"";
  }

  Capture& k_;
  std::string& text_;
  std::span<const std::uint64_t> words_;
};

}  // namespace

std::string_view enum_name(GLenum value, std::uint16_t group) {
  const std::string_view name = group != 0 ? name_in_group(value, group) : "";
  return name.empty() ? name_in_group(value, 0) : name;
}

void append_value(std::string& text, Spelling spelling, std::uint64_t word, unsigned bytes,
                  std::uint16_t group) {
  const auto low = static_cast<std::uint32_t>(word);
  switch (spelling) {
    case Spelling::kSigned:
      return append_number(text, with_sign(word, bytes));
    case Spelling::kFloat:
      return bytes == 4 ? append_number(text, std::bit_cast<float>(low))
                        : append_number(text, std::bit_cast<double>(word));
    case Spelling::kBoolean:
      text += (low & 0xFF) != 0 ? "GL_TRUE" : "GL_FALSE";
      return;
    case Spelling::kBits:
      return append_bits(text, low, group);
    case Spelling::kTextureUnit:
      if (low < GL_TEXTURE0) return append_hex(text, low);
      return append_number(text += "GL_TEXTURE", low - GL_TEXTURE0);
    case Spelling::kEnum: {
      const std::string_view name = enum_name(low, group);
      if (name.empty()) return low < 10 ? append_number(text, low) : append_hex(text, low);
      text += name;
      return;
    }
    default:
      return append_number(text, word);
  }
}

const char* call_text(Capture& k) {
  CallWriter(k).write();
  return k.text.c_str();
}

}  // namespace framescope::gl
