// A captured frame's calls, state and pictures, previews, and what the program must not notice.

#include <utility>

#include "capture_fixture.h"

extern "C" void* xcb_wait_for_event(void* connection);

namespace framescope::gl::test {
namespace {

using CapturedCalls = CaptureTest;
using CapturedState = CaptureTest;
using CapturedPictures = CaptureTest;
using CapturedProgram = CaptureTest;
using Previews = CaptureTest;
using Input = CaptureTest;

TEST_F(CapturedCalls, AreSpeltAsInCWithNoAddresses) {
  const GLuint program =
      use_program("uniform vec2 at[2]; void main() { color = vec4(at[0], at[1]); }");
  const std::string location = std::to_string(glGetUniformLocation(program, "at"));
  make_texture("map");
  const auto& steps = capture([&] {
    const std::array values = {0.1F, -2.F, 1e-30F, 16777216.F};
    glUniform2fv(std::stoi(location), 2, values.data());
    glTexParameterf(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 1000);
    glTexParameterfv(GL_TEXTURE_2D, GL_TEXTURE_BORDER_COLOR, values.data());
    set_first_texel(kRed);
    glBlendFunc(GL_ONE, GL_ZERO);
    glHint(GL_LINE_SMOOTH_HINT, GL_NICEST);
    glActiveTexture(GL_TEXTURE0 + 40);
    glColorMask(GL_TRUE, GL_FALSE, GL_TRUE, GL_TRUE);
    glVertexAttribPointer(1, 2, GL_FLOAT, GL_FALSE, 0, values.data());
    glBindBuffer(GL_ARRAY_BUFFER, 7);
    glVertexAttribPointer(1, 2, GL_FLOAT, GL_FALSE, 8, reinterpret_cast<void*>(16));
    glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, 5, "\"sky\" and more");
    glDeleteSync(glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0));
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glDrawArrays(GL_POINTS, 0, 1);
    glPopDebugGroup();
  });
  EXPECT_THAT(
      steps.at(0).calls_before,
      ElementsAre(
          "glUniform2fv(" + location + " /* at[0] */, 2, {0.1, -2, 1e-30, 16777216})",
          "glTexParameterf(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST)",
          "glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 1000)",
          "glTexParameterfv(GL_TEXTURE_2D, GL_TEXTURE_BORDER_COLOR, {0.1, -2, 1e-30, 16777216})",
          "glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, ...)",
          "glBlendFunc(GL_ONE, GL_ZERO)", "glHint(GL_LINE_SMOOTH_HINT, GL_NICEST)",
          "glActiveTexture(GL_TEXTURE40)", "glColorMask(GL_TRUE, GL_FALSE, GL_TRUE, GL_TRUE)",
          "glVertexAttribPointer(1, 2, GL_FLOAT, GL_FALSE, 0, ...)",
          "glBindBuffer(GL_ARRAY_BUFFER, 7)",
          "glVertexAttribPointer(1, 2, GL_FLOAT, GL_FALSE, 8, 16)",
          R"(glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, 5, "\"sky\""))",
          "glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0)", "glDeleteSync(...)"));
  EXPECT_EQ(steps[0].call, "glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT)");
  EXPECT_EQ(steps.at(1).call, "glDrawArrays(GL_POINTS, 0, 1)");
  EXPECT_THAT(captured().calls, ElementsAre("glPopDebugGroup()"));
  EXPECT_THAT(captured().notes, IsEmpty());
}

TEST_F(CapturedCalls, ARequestWhileIdleTakesTheNextFrameEvenWithDetailOff) {
  use_program();
  reported().wants_detail = false;
  window->swap();
  glEnable(GL_BLEND);
  captured().requested = true;
  draw();
  window->swap();
  draw();
  ASSERT_EQ(captured().steps.size(), 1U);
  EXPECT_EQ(captured().steps[0].state["Blend"].entries["GL_BLEND"], "GL_TRUE");
  EXPECT_THAT(captured().notes, ElementsAre(HasSubstr("those are not listed")));
}

TEST_F(CapturedCalls, ARequestWhileTheProgramRestsAfterItsSwapMissesNoCall) {
  use_program();
  window->swap();
  captured().requested = true;
  glEnable(GL_BLEND);
  draw();
  window->swap();
  ASSERT_EQ(captured().steps.size(), 1U);
  EXPECT_EQ(captured().steps[0].calls_before.at(0), "glEnable(GL_BLEND)");
  EXPECT_THAT(captured().notes, IsEmpty());
}

TEST_F(CapturedState, FollowsEachChangeAndMarksWhatHasNoEffect) {
  for (const Api api : {Api::kCompatibility, Api::kEs}) {
    reopen(api);
    use_program();
    make_framebuffer(make_texture("first"));
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT1, GL_TEXTURE_2D,
                           make_texture("second"), 0);
    const std::array<GLenum, 2> both = {GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1};
    glDrawBuffers(2, both.data());
    auto& steps = capture([] {
      draw();
      glEnablei(GL_BLEND, 1);
      glBlendFunci(1, GL_SRC_ALPHA, GL_ZERO);
      glScissor(1, 2, 3, 4);
      glPolygonOffset(0.25F, -1);
      glEnable(GL_DEPTH_TEST);
      draw();
    });
    EXPECT_TRUE(steps.at(0).state["Blend"].unused);
    auto& state = steps.at(1).state;
    EXPECT_FALSE(state["Blend"].unused);
    EXPECT_THAT(state["Blend"].entries, IsSupersetOf(Pairs{{"GL_BLEND[0]", "GL_FALSE"},
                                                           {"GL_BLEND[1]", "GL_TRUE"},
                                                           {"GL_BLEND_SRC_RGB[1]", "GL_SRC_ALPHA"},
                                                           {"GL_BLEND_DST_RGB[1]", "GL_ZERO"}}));
    EXPECT_EQ(state["Viewport and scissor"].entries["GL_SCISSOR_BOX"], "1 2 3 4");
    EXPECT_EQ(state["Rasterizer"].entries["GL_POLYGON_OFFSET_FACTOR"], "0.25");
    EXPECT_EQ(state["Colour output"].entries["GL_DRAW_BUFFER[1]"], "GL_COLOR_ATTACHMENT1");
    EXPECT_TRUE(state["Depth"].unused) << "There is no depth buffer to test against.";
    EXPECT_EQ(state.count("Lighting"), 0U);
  }
}

TEST_F(CapturedState, OfFixedFunctionsComesWithListsAndImmediateMode) {
  glNewList(1, GL_COMPILE);
  glMaterialf(GL_FRONT, GL_SHININESS, 12);
  glRectf(0, 0, 1, 1);
  glEndList();
  make_texture("decal");
  auto& steps = capture([] {
    glEnable(GL_LIGHTING);
    glEnable(GL_LIGHT1);
    glTranslatef(0.5F, 0, 0);
    glCallList(1);
    glDisable(GL_LIGHTING);
    glEnable(GL_TEXTURE_2D);
    glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_ADD);
    glBegin(GL_POINTS);
    glVertex2f(0.25F, 1);
    glEnd();
  });
  ASSERT_EQ(steps.size(), 2U);
  EXPECT_THAT(steps[0].geometry.missing, HasSubstr("display list"));
  EXPECT_EQ(steps[0].state["Lighting"].entries["GL_SPOT_CUTOFF[1]"], "180");
  EXPECT_EQ(steps[0].state["Material"].entries["GL_SHININESS"], "12");
  EXPECT_EQ(as<float>(steps[0].uniforms["gl_ModelViewMatrix"].bytes).at(12), 0.5F);
  EXPECT_NE(output(0).before.bytes, steps[0].pictures[FRAMESCOPE_ASPECT_COLOR].bytes);
  EXPECT_THAT(steps[1].geometry.missing, HasSubstr("immediate mode"));
  EXPECT_EQ(steps[1].calls_before.back(), "glVertex2f(0.25, 1)");
  EXPECT_TRUE(steps[1].state["Lighting"].unused);
  EXPECT_EQ(steps[1].state["Texture environment"].entries["GL_TEXTURE_ENV_MODE[0]"], "GL_ADD");
  EXPECT_EQ(steps[1].inputs["GL_TEXTURE0"].label, "decal");
}

TEST_F(CapturedState, ShowsTheConditionThatSkippedADrawAndItsOtherViewports) {
  use_program();
  glBeginQuery(GL_SAMPLES_PASSED, 900);
  glEndQuery(GL_SAMPLES_PASSED);
  auto& steps = capture([] {
    clear_to(kRed);
    glViewportIndexedf(2, 1, 2, 3, 4);
    glBeginConditionalRender(900, GL_QUERY_WAIT);
    draw();
    draw();
    glEndConditionalRender();
  });
  auto& state = steps.at(2).state;
  EXPECT_EQ(state["Conditional render"].entries["mode"], "GL_QUERY_WAIT");
  EXPECT_EQ(state["Viewport and scissor"].entries["GL_VIEWPORT[2]"], "1 2 3 4");
  EXPECT_EQ(state["Viewport and scissor"].entries.count("GL_VIEWPORT[1]"), 0U);
  EXPECT_EQ(first_texel(output(0).after), kRed);
}

TEST_F(CapturedState, IncludesTheDevicesLimitsAndExtensions) {
  capture([] { clear_to(kRed); });
  GLint size = 0;
  glGetIntegerv(GL_MAX_TEXTURE_SIZE, &size);
  EXPECT_EQ(captured().device["Limits"].entries["GL_MAX_TEXTURE_SIZE"], std::to_string(size));
  EXPECT_EQ(captured().device["Extensions"].entries.count("GL_KHR_debug"), 1U);
}

TEST_F(CapturedPictures, ShowEachPassBeforeAndAfterAndEachDraw) {
  use_program("void main() { color = vec4(0, 0, 1, 1); gl_FragDepth = 0.25; }");
  const GLuint offscreen = make_framebuffer(make_texture("scene"));
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, GL_TEXTURE_2D,
                         make_texture("depth", 16, GL_DEPTH32F_STENCIL8), 0);
  clear_to(kRed);
  glEnable(GL_DEPTH_TEST);
  auto& steps = capture([&] {
    clear_to(kGreen);
    glClearBufferfi(GL_DEPTH_STENCIL, 0, 0.5F, 7);
    draw();
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, 16, 16, 0, 48, 64, 0, GL_COLOR_BUFFER_BIT, GL_LINEAR);
    glBindFramebuffer(GL_FRAMEBUFFER, offscreen);
  });
  ASSERT_EQ(steps.size(), 4U);
  EXPECT_EQ(first_texel(output(0).before), kRed);
  EXPECT_EQ(first_texel(steps[1].pictures[FRAMESCOPE_ASPECT_COLOR]), kGreen);
  EXPECT_EQ(first_texel<float>(steps[1].pictures[FRAMESCOPE_ASPECT_DEPTH]), 0.5F);
  EXPECT_EQ(first_texel(output(0).after), kBlue);
  EXPECT_EQ(first_texel<float>(output(0, 1, FRAMESCOPE_ASPECT_DEPTH).after), 0.25F);
  EXPECT_EQ(first_texel<std::uint8_t>(output(0, 1, FRAMESCOPE_ASPECT_STENCIL).after), 7);
  EXPECT_THAT(output(0).cleared_to, ElementsAre(0, 1, 0, 1));
  EXPECT_THAT(output(0, 1, FRAMESCOPE_ASPECT_STENCIL).cleared_to, ElementsAre(7));

  EXPECT_THAT(steps[3].transfer.value().to, ElementsAre(0, 48, 64, 0));
  EXPECT_EQ(reported().targets.at(steps[3].transfer->source - 1).label, "scene");
  EXPECT_EQ(first_texel(steps[3].inputs["source"].planes.at(0)), kBlue);
  EXPECT_EQ(as<std::uint32_t>(output(1).after.bytes), std::vector(64 * 48, kBlue));
}

TEST_F(CapturedPictures, OfAPassAreTakenBeforeItsTargetIsOverwrittenOrDeleted) {
  capture([] {
    make_framebuffer(make_texture("overwritten"));
    clear_to(kGreen);
    set_first_texel(kRed);
    const GLuint deleted = make_texture("deleted");
    make_framebuffer(deleted);
    clear_to(kBlue);
    glDeleteTextures(1, &deleted);
  });
  EXPECT_EQ(first_texel(output(0).after), kGreen);
  EXPECT_EQ(first_texel(output(1).after), kBlue);
}

TEST_F(CapturedPictures, OfAPassAreTakenBeforeAnInvalidate) {
  make_framebuffer(make_texture("transient"));
  capture([] {
    captured().draw_pictures = FRAMESCOPE_PICTURE_NONE;
    clear_to(kGreen);
    const GLenum color = GL_COLOR_ATTACHMENT0;
    glInvalidateFramebuffer(GL_FRAMEBUFFER, 1, &color);
    // llvmpipe keeps what is invalidated, so the order shows only in when the picture came.
    EXPECT_EQ(first_texel(captured().pictures.back()), kGreen);
  });
  EXPECT_EQ(first_texel(output(0).after), kGreen);
}

TEST_F(CapturedProgram, KeepsItsErrorsQueriesStateAndDebugLog) {
  for (const Api api : {Api::kCompatibility, Api::kEs}) {
    reopen(api);
    use_program(kSampling);
    make_texture("depth", 16, GL_DEPTH_COMPONENT24);
    glActiveTexture(GL_TEXTURE3);
    int messages = 0;
    glEnable(GL_DEBUG_OUTPUT);
    glDebugMessageCallback(
        [](GLenum, GLenum, GLuint, GLenum, GLsizei, const GLchar*, const void* count) {
          ++*static_cast<int*>(const_cast<void*>(count));
        },
        &messages);
    GLuint query = 0;
    glGenQueries(1, &query);
    capture([&] {
      glLineWidth(-1);
      glEnable(GL_SCISSOR_TEST);
      glScissor(0, 0, 0, 0);
      glBeginQuery(GL_ANY_SAMPLES_PASSED, query);
      draw();
      glEndQuery(GL_ANY_SAMPLES_PASSED);
      glEnable(0);
    });
    EXPECT_EQ(glGetError(), GLenum{GL_INVALID_VALUE});
    EXPECT_EQ(glGetError(), GLenum{GL_NO_ERROR});
    EXPECT_EQ(messages, 2);
    glDebugMessageCallback(nullptr, nullptr);
    GLuint passed = GL_TRUE;
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &passed);
    EXPECT_EQ(passed, GLuint{GL_FALSE});
    GLint unit = 0;
    glGetIntegerv(GL_ACTIVE_TEXTURE, &unit);
    EXPECT_EQ(unit, GL_TEXTURE3);
  }
}

TEST_F(CapturedProgram, HasNoGpuTimeForThatFrameAlone) {
  capture([] { clear_to(kRed); });
  clear_to(kGreen);
  window->swap();
  glFinish();
  EXPECT_FALSE(passes().at(0).gpu_ns);
  EXPECT_TRUE(passes()[0].untimed);
  EXPECT_TRUE(passes().at(1).gpu_ns);
}

TEST_F(CapturedProgram, GoesOnBeingRecordedWhenTheCaptureRunsOutOfMemory) {
  use_program();
  draw();
  capture([] {
    clear_to(kRed);
    starve_interposer(true);
    draw();
    starve_interposer(false);
    draw();
  });
  EXPECT_THAT(captured().failure, HasSubstr("out of memory"));
  EXPECT_EQ(passes().back().draws.size(), 3U);
  EXPECT_THAT(reported().events, IsEmpty());
}

TEST_F(CapturedProgram, IsLeftAloneOnceTheCaptureIsCancelled) {
  const auto& steps = capture([] {
    captured().serial = 0;
    for (int i = 0; i < 5; ++i) clear_to(kRed);
  });
  EXPECT_THAT(steps, IsEmpty());
}

TEST_F(Previews, ShowATargetAsTheFrameLeavesItBeforeItsLastInvalidate) {
  const GLuint offscreen = make_framebuffer(make_texture("ping"));
  const auto frame = [&] {
    for (const std::uint32_t color : {kRed, kGreen}) {
      glBindFramebuffer(GL_FRAMEBUFFER, offscreen);
      clear_to(color);
      const GLenum point = GL_COLOR_ATTACHMENT0;
      glInvalidateFramebuffer(GL_FRAMEBUFFER, 1, &point);
      glBindFramebuffer(GL_FRAMEBUFFER, 0);
      clear_to(kBlue);
    }
    // Stands for what an invalidate may do.
    set_first_texel(0);
    window->swap();
  };
  frame();
  captured().preview = {1, passes().at(0).attachments.at(0).target, 0, 0, FRAMESCOPE_ASPECT_COLOR};
  frame();
  frame();
  captured().preview->target = passes().at(1).attachments.at(0).target;
  frame();
  ASSERT_EQ(captured().previews.size(), 3U);
  EXPECT_EQ(first_texel(captured().previews[1]), kGreen);
  EXPECT_EQ(first_texel(captured().previews[2]), kBlue);
  captured().preview->aspect = FRAMESCOPE_ASPECT_STENCIL;
  frame();
  EXPECT_EQ(captured().preview_problem, "The screen has no stencil buffer.");
}

TEST_F(Input, IsAPressOrTouchAmongTheXEventsThatTheProgramReads) {
  const auto counts = [](std::uint8_t type, std::uint8_t extra_words = 0, std::uint8_t kind = 0) {
    std::array<std::uint8_t, 32> event{type, 0, 0, 0, extra_words, 0, 0, 0, kind};
    EXPECT_EQ(xcb_wait_for_event(event.data()), event.data());
    return std::exchange(captured().inputs_seen, 0) == 1;
  };
  EXPECT_TRUE(counts(2)) << "KeyPress";
  EXPECT_TRUE(counts(0x80 | 4)) << "ButtonPress, sent by another client";
  EXPECT_TRUE(counts(35, 14, 18)) << "XI_TouchBegin";
  EXPECT_FALSE(counts(6)) << "MotionNotify";
  EXPECT_FALSE(counts(35, 0, 2)) << "PresentIdleNotify";
  EXPECT_EQ(xcb_wait_for_event(nullptr), nullptr);
}

}  // namespace
}  // namespace framescope::gl::test
