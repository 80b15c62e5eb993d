// The self-test's two passes: blended layers over a large texture, and one over a tiny texture.
#include "gl/timing/self_test_scene.h"

#include <array>
#include <string>
#include <type_traits>

#include "gl/timing/driver_queries.h"

namespace framescope::gl {
namespace {

#define FRAMESCOPE_GL(name) (reinterpret_cast<std::add_pointer_t<signature::name>>(load_(#name)))

class Scene final : public Workload {
 public:
  explicit Scene(const Loader& load) : load_(load) {}

  bool build(const Driver& gl) {
    if (gl.version >= 30) {
      GLuint array = 0;
      FRAMESCOPE_GL(glGenVertexArrays)(1, &array);
      FRAMESCOPE_GL(glBindVertexArray)(array);
    }
    constexpr std::array<GLfloat, 6> kTriangle = {-1, -1, 3, -1, -1, 3};
    GLuint buffer = 0;
    FRAMESCOPE_GL(glGenBuffers)(1, &buffer);
    gl.glBindBuffer(GL_ARRAY_BUFFER, buffer);
    FRAMESCOPE_GL(glBufferData)(GL_ARRAY_BUFFER, sizeof kTriangle, &kTriangle, GL_STATIC_DRAW);
    FRAMESCOPE_GL(glVertexAttribPointer)(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
    FRAMESCOPE_GL(glEnableVertexAttribArray)(0);
    // Blending keeps a GPU from skipping the layers that others cover.
    FRAMESCOPE_GL(glEnable)(GL_BLEND);
    FRAMESCOPE_GL(glBlendFunc)(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    return use_program(gl) && make(heavy_) && make(tiny_);
  }

  void heavy_pass(std::uint32_t layers) override { draw(heavy_, layers); }
  void tiny_pass() override { draw(tiny_, 1); }
  void finish() override { FRAMESCOPE_GL(glFinish)(); }

 private:
  struct Canvas {
    GLsizei size;
    GLuint framebuffer = 0;
  };

  bool use_program(const Driver& gl) {
    const bool modern = !gl.es && gl.version >= 31;
    const std::string version = gl.es    ? "#version 100\nprecision mediump float;\n"
                                : modern ? "#version 140\n"
                                         : "#version 110\n";
    const GLuint program = FRAMESCOPE_GL(glCreateProgram)();
    const auto add = [&](GLenum stage, const std::string& source) {
      const GLuint shader = FRAMESCOPE_GL(glCreateShader)(stage);
      const char* text = source.c_str();
      FRAMESCOPE_GL(glShaderSource)(shader, 1, &text, nullptr);
      FRAMESCOPE_GL(glCompileShader)(shader);
      FRAMESCOPE_GL(glAttachShader)(program, shader);
    };
    add(GL_VERTEX_SHADER, version + (modern ? "in" : "attribute") +
                              " vec2 corner; void main() { gl_Position = vec4(corner, 0., 1.); }");
    add(GL_FRAGMENT_SHADER, version +
                                (modern ? "out vec4 color;\n" : "#define color gl_FragColor\n") +
                                "void main() { color = vec4(sin(gl_FragCoord.xyx * .37), .5); }");
    FRAMESCOPE_GL(glBindAttribLocation)(program, 0, "corner");
    FRAMESCOPE_GL(glLinkProgram)(program);
    FRAMESCOPE_GL(glUseProgram)(program);
    GLint linked = GL_FALSE;
    gl.glGetProgramiv(program, GL_LINK_STATUS, &linked);
    return linked != GL_FALSE;
  }

  bool make(Canvas& canvas) {
    GLuint texture = 0;
    FRAMESCOPE_GL(glGenTextures)(1, &texture);
    FRAMESCOPE_GL(glBindTexture)(GL_TEXTURE_2D, texture);
    FRAMESCOPE_GL(glTexParameteri)(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    const auto define = FRAMESCOPE_GL(glTexImage2D);
    define(GL_TEXTURE_2D, 0, GL_RGBA, canvas.size, canvas.size, 0, GL_RGBA, GL_UNSIGNED_BYTE,
           nullptr);
    FRAMESCOPE_GL(glGenFramebuffers)(1, &canvas.framebuffer);
    FRAMESCOPE_GL(glBindFramebuffer)(GL_FRAMEBUFFER, canvas.framebuffer);
    const auto attach = FRAMESCOPE_GL(glFramebufferTexture2D);
    attach(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    return FRAMESCOPE_GL(glCheckFramebufferStatus)(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
  }

  void draw(const Canvas& canvas, std::uint32_t layers) {
    FRAMESCOPE_GL(glBindFramebuffer)(GL_FRAMEBUFFER, canvas.framebuffer);
    FRAMESCOPE_GL(glViewport)(0, 0, canvas.size, canvas.size);
    const auto draw_arrays = FRAMESCOPE_GL(glDrawArrays);
    for (std::uint32_t i = 0; i < layers; ++i) draw_arrays(GL_TRIANGLES, 0, 3);
  }

  const Loader& load_;
  Canvas heavy_{512};
  Canvas tiny_{2};
};

#undef FRAMESCOPE_GL

}  // namespace

std::optional<SelfTest> self_test_current_context(const Loader& load) {
  const Driver gl(load);
  if (gl.version < 20 || load("glGenFramebuffers") == nullptr) return std::nullopt;
  DriverQueries queries(gl);
  queries.read_bits();
  Scene scene(load);
  if (!scene.build(gl)) return std::nullopt;
  return run_self_test(queries, scene);
}

}  // namespace framescope::gl
