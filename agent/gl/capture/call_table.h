// What gl.xml says of each call's parameters and each enum's name. hooks/call_table.py fills it in.
#pragma once

#include <cstdint>
#include <span>

#include "gl_api.h"

namespace framescope::gl {

/// The parts of the context's state that a call may change.
enum Touched : std::uint8_t {
  kNothing = 0,
  kState = 1,
  kFixedFunction = 2,
  kVertices = 4,
  kSamplers = 8,
  kEverything = 15,
};

enum class Spelling : std::uint8_t {
  kSigned,
  kUnsigned,
  kFloat,
  kBoolean,
  kEnum,
  kBits,
  kTextureUnit,
  /// Of a uniform, in the program that `by` gives, or else the one in use.
  kLocation,
  /// As long as `by` says, or else up to a 0.
  kText,
  /// A pointer, which is an offset while a buffer is bound to `detail`.
  kOffset,
  /// An address, or data of a size that gl.xml does not give.
  kOpaque,
};

enum class Shape : std::uint8_t {
  kOne,
  /// Points to `times` values, or as many for each that `by` counts.
  kArray,
  /// A number or an enum, as the setting named by `by` requires.
  kSetting,
  /// Points to as many of those as the setting has.
  kSettings,
};

struct Parameter {
  Spelling spelling;
  /// Of one value.
  std::uint8_t bytes;
  Shape shape;
  /// The place of another parameter, or -1.
  std::int8_t by;
  std::uint8_t times;
  /// For enums and bits, their group.
  std::uint16_t detail;
};

struct CallRow {
  /// Where its parameters start in kParameters. Its result follows them.
  std::uint16_t parameters;
  std::uint8_t touches;
};

struct EnumName {
  /// Group 0 has the names that need no group to tell them apart.
  std::uint16_t group;
  GLenum value;
  /// Where it starts in kEnumText. A pointer would need relocating in every process that loads us.
  std::uint32_t text;
};

extern const Parameter kParameters[];
/// In the order of kHookNames.
extern const CallRow kCalls[];
extern const char kEnumText[];
/// Sorted by group, then value.
std::span<const EnumName> enum_names();

}  // namespace framescope::gl
