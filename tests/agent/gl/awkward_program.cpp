// A GL program with the habits that trouble profilers, one for each argument it takes. The
// end-to-end tests record it.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <thread>

#include "scene.h"

using namespace framescope::gl::test;

namespace {

void frames(const Window& window, int count, int draws) {
  use_program();
  for (int frame = 0; frame < count; ++frame) {
    for (int i = 0; i < draws; ++i) draw();
    window.swap();
  }
}

/// Each frame samples a texture that lives only within its pass, and an unlabelled target that is
/// made again at twice the size for the sixth frame.
void frames_with_churn(const Window& window) {
  use_program("uniform sampler2D map; void main() { color = texture(map, vec2(0)); }");
  GLuint target = 0;
  GLuint framebuffer = 0;
  for (int frame = 0; frame < 10; ++frame) {
    if (frame % 5 == 0) {
      glDeleteFramebuffers(1, &framebuffer);
      glDeleteTextures(1, &target);
      target = make_texture("", frame == 0 ? 16 : 32);
      framebuffer = make_framebuffer(target);
    }
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    const GLuint glyph = make_texture("glyph");
    draw();
    glDeleteTextures(1, &glyph);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glBindTexture(GL_TEXTURE_2D, target);
    draw();
    window.swap();
  }
}

template <typename Child>
bool succeeds_in_child(Child child) {
  const pid_t pid = fork();
  if (pid == 0) {
    child();
    std::exit(0);
  }
  int status = 1;
  waitpid(pid, &status, 0);
  return status == 0;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view habit = argc > 1 ? argv[1] : "";
  // Never destroyed: the program exits with its context current.
  const Window& window = *new Window(Api::kEs);
  if (habit == "never-draws") return 0;
  frames(window, 10, 2);

  if (habit == "exits-from-another-thread") {
    glFinish();
    std::thread([] { std::exit(0); }).join();
  } else if (habit == "forks") {
    // llvmpipe's threads do not survive a fork, so the child keeps to calls that need none.
    glFinish();
    const auto child = [] {
      for (int i = 0; i < 100; ++i) glDrawArrays(GL_TRIANGLES, 0, 0);
      eglSwapBuffers(eglGetCurrentDisplay(), eglGetCurrentSurface(EGL_DRAW));
      _exit(0);
    };
    if (!succeeds_in_child(child)) return 1;
    frames(window, 10, 2);
  } else if (habit == "forks-a-renderer") {
    // This needs LP_NUM_THREADS=0.
    const auto child = [] { frames(Window(Api::kEs), 7, 3); };
    if (!succeeds_in_child(child)) return 1;
    frames(window, 10, 2);
  } else if (habit == "has-two-windows") {
    std::thread([] { frames(Window(Api::kEs), 25, 5); }).join();
  } else if (habit == "churns") {
    frames_with_churn(window);
  } else if (habit == "draws-while-exiting") {
    static const Window* last = &window;
    std::atexit([] { frames(*last, 1, 2); });
  }
  std::puts("done");
}
