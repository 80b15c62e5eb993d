// An OpenGL ES program whose frames at 1280 by 720 are many small draws, each a bind, two uniforms
// and a draw call.
//
// usage: bench_many_draws DRAWS [FRAME]
//
// With FRAME it ends two frames later, and prints two times in ms: the median of the frames before
// that one, and that one's own. If RenderDoc is loaded, it is asked to capture that frame.
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <dlfcn.h>
#include <renderdoc_app.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr EGLint kWidth = 1280;
constexpr EGLint kHeight = 720;
constexpr GLsizei kTextures = 16;

constexpr const char* kVertexShader = R"(#version 300 es
layout(location = 0) in vec2 corner;
uniform vec4 place;
out vec2 uv;
void main() {
  uv = corner;
  gl_Position = vec4(place.xy + corner * place.zw, 0., 1.);
})";

constexpr const char* kFragmentShader = R"(#version 300 es
precision mediump float;
uniform sampler2D tile;
uniform vec4 tint;
in vec2 uv;
out vec4 color;
void main() { color = texture(tile, uv) * tint; })";

EGLSurface open_surface(EGLDisplay display) {
  eglInitialize(display, nullptr, nullptr);
  const std::array wanted = {EGL_SURFACE_TYPE,
                             EGL_PBUFFER_BIT,
                             EGL_RENDERABLE_TYPE,
                             EGL_OPENGL_ES3_BIT,
                             EGL_BUFFER_SIZE,
                             32,
                             EGL_DEPTH_SIZE,
                             24,
                             EGL_NONE};
  std::array<EGLConfig, 256> configs{};
  EGLint count = 0;
  eglChooseConfig(display, wanted.data(), configs.data(), configs.size(), &count);
  const auto* config = std::find_if(configs.begin(), configs.begin() + count, [&](EGLConfig each) {
    EGLint alpha = 0;
    return eglGetConfigAttrib(display, each, EGL_ALPHA_SIZE, &alpha) == EGL_TRUE && alpha == 8;
  });
  if (config == configs.begin() + count) return nullptr;
  const std::array version = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
  const std::array size = {EGL_WIDTH, kWidth, EGL_HEIGHT, kHeight, EGL_NONE};
  EGLSurface surface = eglCreatePbufferSurface(display, *config, size.data());
  EGLContext context = eglCreateContext(display, *config, nullptr, version.data());
  return eglMakeCurrent(display, surface, surface, context) == EGL_TRUE ? surface : nullptr;
}

class Scene {
 public:
  Scene() {
    const GLuint program = glCreateProgram();
    for (const GLenum stage : {GL_VERTEX_SHADER, GL_FRAGMENT_SHADER}) {
      const GLuint shader = glCreateShader(stage);
      glShaderSource(shader, 1, stage == GL_VERTEX_SHADER ? &kVertexShader : &kFragmentShader,
                     nullptr);
      glCompileShader(shader);
      glAttachShader(program, shader);
    }
    glLinkProgram(program);
    glUseProgram(program);
    place_ = glGetUniformLocation(program, "place");
    tint_ = glGetUniformLocation(program, "tint");

    constexpr std::array<GLfloat, 8> kCorners = {0, 0, 1, 0, 0, 1, 1, 1};
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, sizeof kCorners, kCorners.data(), GL_STATIC_DRAW);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
    glEnableVertexAttribArray(0);

    glGenTextures(kTextures, textures_.data());
    std::array<GLuint, 64 * 64> texels{};
    for (GLuint number = 0; number < textures_.size(); ++number) {
      for (GLuint i = 0; i < texels.size(); ++i)
        texels[i] =
            (i % 64 / (number + 4) + i / 64 / (number + 4)) % 2 == 0 ? 0xFFFFFFFF : 0xFF808080;
      glBindTexture(GL_TEXTURE_2D, textures_[number]);
      glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 64, 64, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
      glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    }
    glEnable(GL_DEPTH_TEST);
    glClearColor(.1F, .1F, .12F, 1);
  }

  /// A grid of tiles, so that every draw changes the picture.
  void draw(int draws) const {
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    const int across = static_cast<int>(std::ceil(std::sqrt(draws)));
    const float step = 2.F / static_cast<float>(across);
    for (int i = 0; i < draws; ++i) {
      const std::div_t cell = std::div(i, across);
      const float x = static_cast<float>(cell.rem) * step;
      const float y = static_cast<float>(cell.quot) * step;
      glBindTexture(GL_TEXTURE_2D, textures_[i % kTextures]);
      glUniform4f(place_, x - 1, y - 1, step * .8F, step * .8F);
      glUniform4f(tint_, x / 2, y / 2, 1 - x / 2, 1);
      glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    }
  }

 private:
  GLint place_;
  GLint tint_;
  std::array<GLuint, kTextures> textures_{};
};

RENDERDOC_API_1_0_0* find_renderdoc() {
  const auto get = reinterpret_cast<pRENDERDOC_GetAPI>(dlsym(RTLD_DEFAULT, "RENDERDOC_GetAPI"));
  void* api = nullptr;
  if (get != nullptr) get(eRENDERDOC_API_Version_1_0_0, &api);
  return static_cast<RENDERDOC_API_1_0_0*>(api);
}

}  // namespace

int main(int count, char** arguments) {
  const int draws = count > 1 ? std::atoi(arguments[1]) : 0;
  const int chosen = count > 2 ? std::atoi(arguments[2]) : 0;
  if (draws <= 0 || (count > 2 && chosen < 2)) {
    std::fputs("usage: bench_many_draws DRAWS [FRAME], where FRAME is at least 2\n", stderr);
    return 2;
  }
  RENDERDOC_API_1_0_0* renderdoc = find_renderdoc();
  if (renderdoc != nullptr) renderdoc->MaskOverlayBits(0, 0);
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
  EGLSurface surface = open_surface(display);
  if (surface == nullptr) {
    std::fputs("bench_many_draws: EGL gives no OpenGL ES 3 context\n", stderr);
    return 1;
  }

  const Scene scene;
  std::vector<double> times;
  for (int frame = 1; chosen == 0 || frame <= chosen + 2; ++frame) {
    const auto began = std::chrono::steady_clock::now();
    const bool captures = renderdoc != nullptr && frame == chosen;
    if (captures) renderdoc->StartFrameCapture(nullptr, nullptr);
    scene.draw(draws);
    // Swapping a pbuffer would not wait for the frame.
    glFinish();
    eglSwapBuffers(display, surface);
    if (captures && renderdoc->EndFrameCapture(nullptr, nullptr) == 0) return 1;
    const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - began;
    if (frame <= chosen) times.push_back(took.count());
  }
  std::sort(times.begin(), times.end() - 1);
  std::printf("%.2f %.2f\n", times[(times.size() - 1) / 2], times.back());

  // RenderDoc chose a name in the temporary folder.
  std::array<char, 4096> file{};
  if (renderdoc != nullptr && renderdoc->GetCapture(0, file.data(), nullptr, nullptr) != 0)
    std::remove(file.data());
}
