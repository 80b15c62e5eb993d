// The GL functions that the interposer itself calls, and what a context's driver can do.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "gl_api.h"

namespace framescope::gl {

/// Gives the driver's own function of that name, never a hook.
using Loader = std::function<void*(const char* name)>;

// clang-format off
#define FRAMESCOPE_CORE_FUNCTIONS(F)                                                             \
  F(glGetString) F(glGetStringi) F(glGetIntegerv) F(glFlush) F(glFinish) F(glBindBuffer)         \
  F(glIsBuffer) F(glIsProgram) F(glGetProgramiv) F(glGetActiveUniform) F(glGetUniformLocation)   \
  F(glGetUniformiv) F(glGetProgramInterfaceiv) F(glGetProgramResourceiv)
#define FRAMESCOPE_QUERY_FUNCTIONS(F)                                                            \
  F(glGenQueries) F(glDeleteQueries) F(glBeginQuery) F(glEndQuery) F(glQueryCounter)             \
  F(glGetQueryiv) F(glGetQueryObjectuiv) F(glGetQueryObjectui64v) F(glGetInteger64v)
// clang-format on

/// Calling a function that the context lacks would raise a GL error, so check the flags first.
struct Driver {
  /// Describes the current context.
  explicit Driver(const Loader& load);

  bool at_least(int desktop_version, int es_version) const {
    return version >= (es ? es_version : desktop_version);
  }
  bool offers(std::string_view extension) const;
  /// Such as "OpenGL ES 3.2".
  std::string api_name() const;

#define FRAMESCOPE_DECLARE(name) signature::name* name = nullptr;
  FRAMESCOPE_CORE_FUNCTIONS(FRAMESCOPE_DECLARE)
  FRAMESCOPE_QUERY_FUNCTIONS(FRAMESCOPE_DECLARE)
#undef FRAMESCOPE_DECLARE

  std::string renderer;
  std::string vendor;
  std::string version_text;
  /// Each name has a space on both sides.
  std::string extensions;
  bool es = false;
  /// Major times 10, plus minor.
  int version = 0;
  bool core_profile = false;
  bool software = false;
  /// Rasterises tile by tile, a batch at a time, and so reads its timers in each batch's last tile.
  bool llvmpipe = false;

  bool has_queries = false;
  bool has_elapsed = false;
  bool has_timestamps = false;
  bool has_clock = false;
  bool has_disjoint = false;
  bool has_storage_blocks = false;
};

}  // namespace framescope::gl
