// Learns what a context offers without raising a GL error.
#include "gl/driver.h"

#include <cctype>
#include <string_view>

namespace framescope::gl {
namespace {

std::string text_of(const GLubyte* text) {
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

/// Reads "4.5 (Core Profile) Mesa" and "OpenGL ES 3.2 Mesa" alike.
int version_in(std::string_view text) {
  const std::size_t dot = text.find('.');
  if (dot == std::string_view::npos || dot == 0 || dot + 1 == text.size()) return 0;
  if (std::isdigit(text[dot - 1]) == 0 || std::isdigit(text[dot + 1]) == 0) return 0;
  return (text[dot - 1] - '0') * 10 + (text[dot + 1] - '0');
}

std::string extensions_of(const Driver& gl) {
  if (gl.version < 30) return " " + text_of(gl.glGetString(GL_EXTENSIONS)) + " ";
  GLint count = 0;
  gl.glGetIntegerv(GL_NUM_EXTENSIONS, &count);
  std::string all = " ";
  for (GLint i = 0; i < count; ++i) all += text_of(gl.glGetStringi(GL_EXTENSIONS, i)) + " ";
  return all;
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace

Driver::Driver(const Loader& load) {
#define FRAMESCOPE_LOAD(name) name = reinterpret_cast<signature::name*>(load(#name));
  FRAMESCOPE_CORE_FUNCTIONS(FRAMESCOPE_LOAD)
  FRAMESCOPE_QUERY_FUNCTIONS(FRAMESCOPE_LOAD)
#undef FRAMESCOPE_LOAD
  if (glGetString == nullptr) return;

  renderer = text_of(glGetString(GL_RENDERER));
  vendor = text_of(glGetString(GL_VENDOR));
  version_text = text_of(glGetString(GL_VERSION));
  es = version_text.starts_with("OpenGL ES");
  version = version_in(version_text);
  llvmpipe = renderer.starts_with("llvmpipe");
  for (const char* name : {"llvmpipe", "softpipe", "SwiftShader", "Software Rasterizer"}) {
    software = software || contains(renderer, name);
  }
  if (!es && version >= 32) {
    GLint profile = 0;
    glGetIntegerv(GL_CONTEXT_PROFILE_MASK, &profile);
    core_profile = (profile & GL_CONTEXT_CORE_PROFILE_BIT) != 0;
  }

  extensions = extensions_of(*this);
  has_storage_blocks = at_least(43, 31);
  has_queries = at_least(15, 30);
  if (es) {
    has_disjoint = offers("GL_EXT_disjoint_timer_query");
    has_elapsed = has_timestamps = has_disjoint;
    has_clock = has_disjoint && version >= 30;
    if (has_disjoint) {
      has_queries = true;
#define FRAMESCOPE_LOAD(name) name = reinterpret_cast<signature::name*>(load(#name "EXT"));
      FRAMESCOPE_QUERY_FUNCTIONS(FRAMESCOPE_LOAD)
      glGetInteger64v = reinterpret_cast<signature::glGetInteger64v*>(load("glGetInteger64v"));
    }
  } else {
    has_timestamps = version >= 33 || offers("GL_ARB_timer_query");
    has_elapsed = has_timestamps || offers("GL_EXT_timer_query");
    has_clock = has_timestamps && (version >= 32 || offers("GL_ARB_sync"));
    if (!has_timestamps) {
      FRAMESCOPE_LOAD(glGetQueryObjectui64v)
    }
#undef FRAMESCOPE_LOAD
  }
}

bool Driver::offers(std::string_view extension) const {
  return contains(extensions, " " + std::string(extension) + " ");
}

std::string Driver::api_name() const {
  return std::string(es ? "OpenGL ES " : "OpenGL ") + std::to_string(version / 10) + "." +
         std::to_string(version % 10) + (core_profile ? " core" : "");
}

}  // namespace framescope::gl
