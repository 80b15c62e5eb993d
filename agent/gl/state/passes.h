// Turns draws, clears and dispatches into passes.
//
// A pass begins with its first work and ends when work goes somewhere else, so binding a
// framebuffer and leaving it unused changes nothing. Hooks that set state only mark what is stale,
// and the next draw catches up.
#pragma once

#include <algorithm>
#include <array>

#include "gl/state/context.h"

namespace framescope::gl {

inline constexpr GLenum kUnknownMode = 0xFFFF;

/// Whether work is being recorded at all.
inline bool records_work(Context& c) {
  if ((c.stale & (kUnasked | kCompiling | kInPrimitive)) == kUnasked) begin_work(c);
  return (c.stale & (kNoDetail | kCompiling | kInPrimitive)) == 0;
}

/// Ends any open pass and begins one, whose timer is then running.
void begin_pass(Context& c, const Destination& destination, const Reads& reads = {});
void end_pass(Context& c);

/// Makes the open pass, the program's name and the reads right for a draw. False if the draw is not
/// to be recorded. `quad` says that its vertices make one or two triangles.
bool catch_up(Context& c, bool quad = false);

inline bool is_quad(GLenum mode, GLsizei count) {
  if (mode == GL_TRIANGLES) return count == 3 || count == 6;
  return mode >= GL_TRIANGLE_STRIP && mode <= GL_QUADS && (count == 3 || count == 4);
}

inline std::uint8_t mode_of(GLenum mode) {
  // By GL's values, GL_POINTS to GL_PATCHES.
  static constexpr std::array<std::uint8_t, 15> kModes = {
      FRAMESCOPE_MODE_POINTS,       FRAMESCOPE_MODE_LINES,     FRAMESCOPE_MODE_LINE_LOOP,
      FRAMESCOPE_MODE_LINE_STRIP,   FRAMESCOPE_MODE_TRIANGLES, FRAMESCOPE_MODE_TRIANGLE_STRIP,
      FRAMESCOPE_MODE_TRIANGLE_FAN, FRAMESCOPE_MODE_QUADS,     FRAMESCOPE_MODE_OTHER,
      FRAMESCOPE_MODE_OTHER,        FRAMESCOPE_MODE_OTHER,     FRAMESCOPE_MODE_OTHER,
      FRAMESCOPE_MODE_OTHER,        FRAMESCOPE_MODE_OTHER,     FRAMESCOPE_MODE_PATCHES};
  return mode < kModes.size() ? kModes[mode] : std::uint8_t{FRAMESCOPE_MODE_UNKNOWN};
}

inline framescope_draw_info describe_draw(const Context& c, GLenum mode, unsigned flags) {
  return {FRAMESCOPE_DRAW,
          mode_of(mode),
          static_cast<std::uint8_t>(flags),
          0,
          c.draw_label,
          c.program_name,
          0,
          1,
          0};
}

inline void draw(Context& c, GLenum mode, GLsizei count, unsigned flags, GLsizei instances = 1,
                 GLsizei parts = 0) {
  if (c.stale != 0 && !catch_up(c, instances == 1 && is_quad(mode, count))) return;
  framescope_draw_info info = describe_draw(c, mode, flags);
  info.vertices = std::max(count, 0);
  info.instances = std::max(instances, 0);
  info.parts = std::max(parts, 0);
  framescope_draw(c.out, &info);
}

inline void draw_unsized(Context& c, GLenum mode, unsigned flags, GLsizei parts = 0) {
  draw(c, mode, 0, flags | FRAMESCOPE_DRAW_SIZE_UNKNOWN, 1, parts);
}

void multi_draw(Context& c, GLenum mode, const GLsizei* counts, GLsizei parts, unsigned flags);

/// `planes` are as in traffic.h.
void clear(Context& c, const Framebuffer& framebuffer, std::uint32_t planes);
void clear_texture(Context& c, Resource* texture, GLint level);

void dispatch(Context& c, GLuint groups_x, GLuint groups_y, GLuint groups_z);
void dispatch_indirect(Context& c);

}  // namespace framescope::gl
