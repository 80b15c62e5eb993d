// An OpenGL ES program whose passes each meet one fate of a store. tests/e2e/tile-traffic.test.ts
// has the answers. Its one argument is the number of frames.
#include <array>
#include <cstdlib>

#include "scene.h"

namespace framescope::gl::test {
namespace {

struct Target {
  explicit Target(const char* label)
      : texture(make_texture(label)), framebuffer(make_framebuffer(texture)) {}

  void add_depth(const char* label) const {
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D,
                           make_texture(label, 16, GL_DEPTH_COMPONENT16), 0);
  }

  GLuint texture;
  GLuint framebuffer;
};

/// Begins a pass, and names it until the next.
void begin(const char* name, GLuint framebuffer, bool clears = true) {
  glPopDebugGroup();
  glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, name);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  if (clears) glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}

void play(long frames) {
  const Window window(Api::kEs);
  const GLuint show =
      use_program("uniform sampler2D image; void main() { color = texture(image, vec2(0.5)); }");
  const GLuint flat = use_program();
  const Target scene("scene"), tidy("tidy"), history("history"), picking("picking"), trail("trail"),
      atlas("atlas"), post("post"), rare("rare"), reused("reused"), layers("layers"),
      beside("beside");
  scene.add_depth("scene depth");
  tidy.add_depth("tidy depth");
  const auto draw_from = [&](const Target& target) {
    glUseProgram(show);
    glBindTexture(GL_TEXTURE_2D, target.texture);
    draw();
    glUseProgram(flat);
  };

  glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "Start");
  for (long frame = 1; frame <= frames; ++frame) {
    begin("Scene", scene.framebuffer);
    draw_from(history);

    begin("Tidy", tidy.framebuffer);
    draw();
    const GLenum depth = GL_DEPTH_ATTACHMENT;
    glInvalidateFramebuffer(GL_FRAMEBUFFER, 1, &depth);

    begin("Written over", reused.framebuffer);
    draw();

    begin("Read next frame", history.framebuffer);
    draw_from(scene);

    begin("Written again", reused.framebuffer);
    draw();

    begin("Read back", picking.framebuffer);
    draw();
    glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, std::array<char, 4>{}.data());

    begin("Blended", trail.framebuffer, false);
    glEnable(GL_BLEND);
    draw();
    glDisable(GL_BLEND);

    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 0, 8, 8);
    begin("Scissored", atlas.framebuffer);
    draw();
    glDisable(GL_SCISSOR_TEST);

    begin("Quad", post.framebuffer, false);
    draw_from(tidy);

    begin("Cleared", layers.framebuffer);
    begin("Beside", beside.framebuffer);
    begin("Layered", layers.framebuffer, false);
    draw_from(beside);

    begin("Seldom read", rare.framebuffer);
    draw();

    begin("Screen", 0);
    draw_from(post);
    draw_from(reused);
    draw_from(layers);
    if (frame % 4 == 1) draw_from(rare);
    window.swap();
  }
}

}  // namespace
}  // namespace framescope::gl::test

int main(int argc, char** argv) {
  framescope::gl::test::play(argc > 1 ? std::strtol(argv[1], nullptr, 10) : 8);
}
