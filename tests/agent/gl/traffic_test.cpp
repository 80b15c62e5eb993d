// The loads and stores that the interposer infers from real GL calls.
#include <array>

#include "mesa_test.h"

namespace framescope::gl::test {
namespace {

constexpr GLbitfield kAll = GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT;

class Traffic : public MesaTest {
 protected:
  void SetUp() override { start(Api::kCompatibility); }

  /// Binds a framebuffer of 16 by 16 with "colour".
  void start(Api api) {
    open(api);
    use_program();
    framebuffer = make_framebuffer(make_texture("colour"));
    glViewport(0, 0, 16, 16);
  }

  static void add_depth() {
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, GL_TEXTURE_2D,
                           make_texture("depth", 16, GL_DEPTH24_STENCIL8), 0);
  }
  static void invalidate(GLenum point) { glInvalidateFramebuffer(GL_FRAMEBUFFER, 1, &point); }
  /// More than a quad.
  static void draw_mesh() { glDrawArrays(GL_TRIANGLES, 0, 9); }

  /// Ends the frame, and gives its last pass's ops.
  Names ended() const {
    window->swap();
    Names words;
    for (const framescope_attachment_ops& ops : passes().back().ops) {
      words.push_back(std::string(std::array{"?", "load", "clear", "discard"}.at(ops.load)) + " " +
                      std::array{"?", "store", "discard"}.at(ops.store) +
                      ((ops.flags & FRAMESCOPE_OPS_OPAQUE_QUAD) != 0 ? " quad" : ""));
      if (ops.load == FRAMESCOPE_LOAD && (ops.flags & FRAMESCOPE_OPS_OVERWRITTEN) != 0)
        words.back() += " overwritten";
    }
    return words;
  }

  GLuint framebuffer = 0;
};

TEST_F(Traffic, OnlyAClearOfEveryTexelAndChannelSavesTheLoad) {
  add_depth();
  const auto cleared = [&](GLbitfield mask) {
    glClear(mask);
    draw_mesh();
    return ended();
  };
  EXPECT_THAT(cleared(kAll), ElementsAre("clear store", "clear store"));
  EXPECT_THAT(cleared(GL_DEPTH_BUFFER_BIT), ElementsAre("load store", "load store"));

  glPushAttrib(GL_SCISSOR_BIT);
  glEnable(GL_SCISSOR_TEST);
  glScissor(0, 0, 16, 16);
  EXPECT_THAT(cleared(kAll), ElementsAre("clear store", "clear store"));
  glScissor(0, 1, 16, 16);
  EXPECT_THAT(cleared(kAll), ElementsAre("load store", "load store"));
  glPopAttrib();

  glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_FALSE);
  EXPECT_THAT(cleared(kAll), ElementsAre("load store", "clear store"));
  glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
  glDepthMask(GL_FALSE);
  EXPECT_THAT(cleared(kAll), ElementsAre("clear store", "load store"));
  glDepthMask(GL_TRUE);
  glStencilMask(0x0F);
  EXPECT_THAT(cleared(kAll), ElementsAre("clear store", "load store"));
  glStencilMask(0xFF);
  glEnable(GL_RASTERIZER_DISCARD);
  EXPECT_THAT(cleared(kAll), ElementsAre("load store", "load store"));
}

TEST_F(Traffic, ClearBufferGoesByTheDrawBuffers) {
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT1, GL_TEXTURE_2D,
                         make_texture("second", 16, GL_RGBA16F), 0);
  const std::array<GLenum, 2> swapped = {GL_COLOR_ATTACHMENT1, GL_COLOR_ATTACHMENT0};
  glDrawBuffers(2, swapped.data());
  glClearBufferfv(GL_COLOR, 0, std::array<float, 4>{}.data());
  draw();
  EXPECT_THAT(ended(), ElementsAre("load store", "clear store"));
  EXPECT_EQ(passes().back().ops.at(0).bytes, 16U * 16 * 4);
  EXPECT_EQ(passes().back().ops.at(1).bytes, 16U * 16 * 8);
}

TEST_F(Traffic, AnInvalidateSavesTheStoreAfterTheLastDrawAndTheLoadBeforeTheFirst) {
  start(Api::kEs);
  add_depth();
  draw_mesh();
  invalidate(GL_DEPTH_STENCIL_ATTACHMENT);
  EXPECT_THAT(ended(), ElementsAre("load store", "load discard"));

  invalidate(GL_COLOR_ATTACHMENT0);
  draw_mesh();
  invalidate(GL_DEPTH_ATTACHMENT);
  EXPECT_THAT(ended(), ElementsAre("discard store", "discard store"));

  draw_mesh();
  invalidate(GL_COLOR_ATTACHMENT0);
  draw_mesh();
  EXPECT_THAT(ended(), ElementsAre("load store", "load store"));

  draw_mesh();
  const std::array<GLenum, 3> all = {GL_COLOR_ATTACHMENT0, GL_DEPTH_ATTACHMENT,
                                     GL_STENCIL_ATTACHMENT};
  glInvalidateSubFramebuffer(GL_FRAMEBUFFER, 3, all.data(), 0, 0, 16, 15);
  EXPECT_THAT(ended(), ElementsAre("load store", "load store"));

  draw_mesh();
  reinterpret_cast<decltype(glInvalidateFramebuffer)*>(
      eglGetProcAddress("glDiscardFramebufferEXT"))(GL_FRAMEBUFFER, 3, all.data());
  EXPECT_THAT(ended(), ElementsAre("load discard", "load discard"));
}

TEST_F(Traffic, WhatIsWrittenAfterAnInvalidateIsLoaded) {
  GLint texture = 0;
  glGetIntegerv(GL_TEXTURE_BINDING_2D, &texture);
  invalidate(GL_COLOR_ATTACHMENT0);
  make_framebuffer(texture);
  draw_mesh();
  EXPECT_THAT(ended(), ElementsAre("discard store"));
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  draw_mesh();
  EXPECT_THAT(ended(), ElementsAre("load store"));

  invalidate(GL_COLOR_ATTACHMENT0);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, "abcd");
  draw_mesh();
  EXPECT_THAT(ended(), ElementsAre("load store"));
}

TEST_F(Traffic, ALateClearOverwritesColourUnlessItWasReadBackButNeverDepth) {
  add_depth();
  draw_mesh();
  glClear(kAll);
  EXPECT_THAT(ended(), ElementsAre("load store overwritten", "load store"));

  draw_mesh();
  glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, std::array<char, 4>{}.data());
  glClear(kAll);
  EXPECT_THAT(ended(), ElementsAre("load store", "load store"));
  EXPECT_THAT(reported().read_back, ElementsAre("colour"));
}

TEST_F(Traffic, OnlyAnOpaqueQuadThatCanReachEveryTexelIsSuspected) {
  const auto drawn = [&] {
    draw();
    return ended().at(0);
  };
  EXPECT_EQ(drawn(), "load store quad");
  for (const GLenum capability : {GL_BLEND, GL_SCISSOR_TEST, GL_ALPHA_TEST, GL_COLOR_LOGIC_OP}) {
    glEnable(capability);
    EXPECT_EQ(drawn(), "load store") << capability;
    glDisable(capability);
  }
  glViewport(0, 0, 8, 16);
  EXPECT_EQ(drawn(), "load store");
  glViewport(0, 0, 16, 16);
  glEnable(GL_DEPTH_TEST);
  EXPECT_EQ(drawn(), "load store quad");
  add_depth();
  EXPECT_EQ(drawn(), "load store");
  glDisable(GL_DEPTH_TEST);
  use_program("void main() { if (gl_FragCoord.x < 4.) discard; color = vec4(1); }");
  EXPECT_EQ(drawn(), "load store");
}

TEST_F(Traffic, ABlitLoadsOnlyIfItLeavesSomeTexels) {
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
  glBlitFramebuffer(0, 0, 16, 16, 0, 48, 64, 0, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  EXPECT_THAT(ended(), ElementsAre("discard store"));
  EXPECT_EQ(passes().back().ops.at(0).bytes, 64U * 48 * 4);
  glBlitFramebuffer(0, 0, 16, 16, 0, 0, 16, 16, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  EXPECT_THAT(ended(), ElementsAre("load store"));
}

TEST_F(Traffic, ALayeredAttachmentMovesAllItsLayers) {
  GLuint array = 0;
  glCreateTextures(GL_TEXTURE_2D_ARRAY, 1, &array);
  glTextureStorage3D(array, 2, GL_RGBA8, 16, 16, 3);
  glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, array, 1);
  glClear(kAll);
  ended();
  EXPECT_EQ(passes().back().ops.at(0).bytes, 8U * 8 * 4 * 3);
  glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, array, 0, 2);
  glClear(kAll);
  ended();
  EXPECT_EQ(passes().back().ops.at(0).bytes, 16U * 16 * 4);
}

}  // namespace
}  // namespace framescope::gl::test
