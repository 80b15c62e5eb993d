// Passes, draws and targets, as the interposer finds them in real GL calls.
#include <array>

#include "mesa_test.h"

namespace framescope::gl::test {
namespace {

using Passes = MesaTest;

std::vector<int> slots_of(const LoggedPass& pass) {
  std::vector<int> slots;
  slots.reserve(pass.attachments.size());
  for (const framescope_attachment& attachment : pass.attachments) slots.push_back(attachment.slot);
  return slots;
}

GLuint make_buffer(GLenum target, const char* label, GLsizeiptr bytes) {
  GLuint buffer = 0;
  glGenBuffers(1, &buffer);
  glBindBuffer(target, buffer);
  glBufferData(target, bytes, std::string(bytes, '\0').data(), GL_STATIC_DRAW);
  glObjectLabel(GL_BUFFER, buffer, -1, label);
  return buffer;
}

TEST_F(Passes, BindingWithNoWorkIsNoPassAndFlushingSplitsNone) {
  use_program();
  const GLuint unused = make_framebuffer(make_texture("unused"));
  const GLuint used = make_framebuffer(make_texture("used"));
  window->swap();
  glClear(GL_COLOR_BUFFER_BIT);
  glBindFramebuffer(GL_FRAMEBUFFER, unused);
  glBindFramebuffer(GL_FRAMEBUFFER, used);
  glFlush();
  draw();
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  draw();
  window->swap();
  draw();
  EXPECT_THAT(pass_targets(), ElementsAre("used", "screen", "screen"));
  EXPECT_EQ(passes()[0].draws.size(), 2U);
}

TEST_F(Passes, ANewAttachmentBeginsOneAndFacesShareATarget) {
  GLuint cube = 0;
  glCreateTextures(GL_TEXTURE_CUBE_MAP, 1, &cube);
  glTextureStorage2D(cube, 2, GL_RGBA16F, 8, 8);
  make_framebuffer(0);
  for (const int face : {0, 3, 3}) {
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
                           GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, cube, 1);
    glClear(GL_COLOR_BUFFER_BIT);
  }
  ASSERT_EQ(passes().size(), 2U);
  EXPECT_EQ(passes()[1].attachments.at(0).layer, 3);
  EXPECT_EQ(passes()[1].attachments.at(0).level, 1);
  ASSERT_EQ(reported().targets.size(), 1U);
  EXPECT_EQ(reported().targets[0].format, "RGBA16F");
  EXPECT_EQ(reported().targets[0].info.bytes, (64U + 16) * 6 * 8);
}

TEST_F(Passes, HaveEveryTargetThatIsDrawnTo) {
  make_framebuffer(make_texture("albedo"));
  glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT1, make_texture("idle"), 0);
  glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT2, make_texture("normals"), 0);
  glFramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT,
                       make_texture("depth", 16, GL_DEPTH24_STENCIL8), 0);
  const std::array<GLenum, 3> buffers = {GL_COLOR_ATTACHMENT0, GL_NONE, GL_COLOR_ATTACHMENT2};
  glDrawBuffers(3, buffers.data());
  glClear(GL_COLOR_BUFFER_BIT);
  EXPECT_THAT(passes().at(0).targets, ElementsAre("albedo", "normals", "depth"));
  EXPECT_THAT(slots_of(passes()[0]), ElementsAre(0, 2, FRAMESCOPE_SLOT_DEPTH_STENCIL));
}

TEST_F(Passes, DeletingTheBoundFramebufferGoesBackToTheScreen) {
  const GLuint framebuffer = make_framebuffer(make_texture("gone"));
  glDeleteFramebuffers(1, &framebuffer);
  glClear(GL_COLOR_BUFFER_BIT);
  EXPECT_THAT(pass_targets(), ElementsAre("screen"));
}

TEST_F(Passes, ANamedClearGoesToItsOwnFramebuffer) {
  const GLuint framebuffer = make_framebuffer(make_texture("named"));
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  const std::array<GLfloat, 4> black{};
  glClear(GL_COLOR_BUFFER_BIT);
  glClearNamedFramebufferfv(framebuffer, GL_COLOR, 0, black.data());
  glClear(GL_COLOR_BUFFER_BIT);
  EXPECT_THAT(pass_targets(), ElementsAre("screen", "named", "screen"));
}

TEST_F(Passes, CpuTimeStartsWhenTheFramebufferIsBound) {
  const GLuint texture = make_texture("target");
  const std::int64_t before = framescope_now(nullptr);
  make_framebuffer(texture);
  const std::int64_t after = framescope_now(nullptr);
  use_program();
  draw();
  EXPECT_GE(passes().at(0).info.began_at, before);
  EXPECT_LE(passes().at(0).info.began_at, after);
}

TEST_F(Passes, TheFrameBeginMarkerCountsOnlyBeforeTheFirst) {
  const auto begins_after = [](GLenum type, const char* text) {
    glDebugMessageInsert(GL_DEBUG_SOURCE_APPLICATION, type, 0, GL_DEBUG_SEVERITY_LOW, -1, text);
    return std::exchange(reported().frame_begins, 0);
  };
  EXPECT_EQ(begins_after(GL_DEBUG_TYPE_MARKER, "frame beginning"), 0);
  EXPECT_EQ(begins_after(GL_DEBUG_TYPE_OTHER, "frame begin"), 0);
  EXPECT_EQ(begins_after(GL_DEBUG_TYPE_MARKER, "Frame BEGIN"), 1);
  glClear(GL_COLOR_BUFFER_BIT);
  EXPECT_EQ(begins_after(GL_DEBUG_TYPE_MARKER, "frame begin"), 0);
  window->swap();
  EXPECT_EQ(begins_after(GL_DEBUG_TYPE_MARKER, "frame begin"), 1);
}

TEST_F(Passes, AMarkerStartsOrEndsARegion) {
  for (const char* text : {"Region boss fight", "regional", "reg", "region"}) {
    glDebugMessageInsert(GL_DEBUG_SOURCE_APPLICATION, GL_DEBUG_TYPE_MARKER, 0,
                         GL_DEBUG_SEVERITY_NOTIFICATION, -1, text);
  }
  EXPECT_THAT(reported().events, ElementsAre("Region: boss fight", "Region: "));
}

TEST_F(Passes, AProgramsCodeFollowsItsSourceAndNotItsHandle) {
  const auto code_of = [](const char* fragment) {
    const GLuint program = use_program(fragment);
    draw();
    return reported().program_codes.at("program " + std::to_string(program));
  };
  const std::uint64_t dark = code_of("void main() { color = vec4(0.25); }");
  EXPECT_NE(dark, 0U);
  EXPECT_NE(code_of("void main() { color = vec4(0.75); }"), dark);
  EXPECT_EQ(code_of("void main() { color = vec4(0.25); }"), dark);
}

TEST_F(Passes, ABlitFromSamplesIsAResolve) {
  GLuint samples = 0;
  glCreateRenderbuffers(1, &samples);
  glNamedRenderbufferStorageMultisample(samples, 4, GL_RGBA8, 16, 16);
  glObjectLabel(GL_RENDERBUFFER, samples, -1, "samples");
  const GLuint from = make_framebuffer(0);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, samples);
  const GLuint to = make_framebuffer(make_texture("resolved"));
  glBindFramebuffer(GL_READ_FRAMEBUFFER, from);
  glBlitFramebuffer(0, 0, 16, 16, 0, 0, 16, 16, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  glBlitNamedFramebuffer(to, 0, 0, 0, 16, 16, 0, 0, 64, 48, GL_COLOR_BUFFER_BIT, GL_LINEAR);

  ASSERT_THAT(pass_targets(), ElementsAre("resolved", "screen"));
  EXPECT_EQ(passes()[0].info.kind, FRAMESCOPE_PASS_RESOLVE);
  EXPECT_THAT(passes()[0].reads, ElementsAre("samples"));
  EXPECT_EQ(passes()[1].info.kind, FRAMESCOPE_PASS_BLIT);
  EXPECT_THAT(passes()[1].reads, ElementsAre("resolved"));
}

TEST_F(Passes, CopiesNameTheirSourceAndDestination) {
  const GLuint second = make_texture("second");
  const GLuint first = make_texture("first");
  glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 0, 0, 8, 8);
  glCopyImageSubData(first, GL_TEXTURE_2D, 0, 0, 0, 0, second, GL_TEXTURE_2D, 0, 0, 0, 0, 8, 8, 1);
  make_buffer(GL_COPY_READ_BUFFER, "staging", 16);
  make_buffer(GL_COPY_WRITE_BUFFER, "mesh", 16);
  glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, 16);

  ASSERT_THAT(pass_targets(), ElementsAre("first", "second", "mesh"));
  const Names sources = {"screen", "first", "staging"};
  for (std::size_t i = 0; i < sources.size(); ++i) {
    EXPECT_EQ(passes()[i].info.kind, FRAMESCOPE_PASS_COPY);
    EXPECT_THAT(passes()[i].reads, ElementsAre(sources[i]));
  }
}

TEST_F(Passes, MipmapsInterruptOneWithoutEndingIt) {
  use_program();
  glBindTexture(GL_TEXTURE_2D, 7);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 4, 4, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
  draw();
  glGenerateMipmap(GL_TEXTURE_2D);
  glGenerateMipmapEXT(GL_TEXTURE_2D);
  draw();
  ASSERT_EQ(passes().size(), 4U);
  EXPECT_EQ(passes()[2].info.kind, FRAMESCOPE_PASS_MIPMAPS);
  EXPECT_EQ(passes()[3].info.flags, FRAMESCOPE_PASS_RESUMED);
  EXPECT_EQ(reported().targets.at(1).info.bytes, (16U + 4 + 1) * 4);
}

TEST_F(Passes, DispatchesWriteTheirImagesAndBuffers) {
  glBindImageTexture(2, make_texture("result"), 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
  glBindImageTexture(1, make_texture("unused"), 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
  glBindImageTexture(3, make_texture("input"), 0, GL_FALSE, 0, GL_READ_ONLY, GL_RGBA8);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 5, make_buffer(GL_SHADER_STORAGE_BUFFER, "sums", 16));
  use_compute_program(R"(
    layout(binding = 2, rgba8) uniform writeonly image2D result;
    layout(binding = 3, rgba8) uniform readonly image2D source;
    layout(binding = 5) buffer Sums { vec4 sum; };
    void main() { imageStore(result, ivec2(0), sum = imageLoad(source, ivec2(0))); })");
  glDispatchCompute(2, 3, 4);
  glDispatchCompute(1, 1, 1);

  ASSERT_EQ(passes().size(), 1U);
  EXPECT_EQ(passes()[0].info.kind, FRAMESCOPE_PASS_COMPUTE);
  EXPECT_THAT(passes()[0].targets, ElementsAre("result", "sums"));
  EXPECT_EQ(passes()[0].draws.at(0).info.kind, FRAMESCOPE_DISPATCH);
  EXPECT_EQ(passes()[0].draws.at(0).info.vertices, 24U);
  EXPECT_THAT(passes()[0].draws.at(1).reads, ElementsAre("input"));
}

TEST_F(Passes, DrawsCarryTheirModeSizeAndKind) {
  use_program();
  make_buffer(GL_ELEMENT_ARRAY_BUFFER, "indices", 64);
  make_buffer(GL_DRAW_INDIRECT_BUFFER, "commands", 64);
  const auto shape = [] {
    const framescope_draw_info& info = last_draw().info;
    return std::vector<unsigned>{info.mode, info.flags, info.vertices, info.instances, info.parts};
  };
  glDrawElementsInstancedARB(GL_LINE_STRIP, 5, GL_UNSIGNED_BYTE, nullptr, 7);
  EXPECT_THAT(shape(), ElementsAre(FRAMESCOPE_MODE_LINE_STRIP,
                                   FRAMESCOPE_DRAW_INDEXED | FRAMESCOPE_DRAW_INSTANCED, 5, 7, 0));
  const std::array<GLint, 3> firsts{};
  const std::array<GLsizei, 3> counts = {3, 4, 5};
  glMultiDrawArrays(GL_TRIANGLE_FAN, firsts.data(), counts.data(), 3);
  EXPECT_THAT(shape(), ElementsAre(FRAMESCOPE_MODE_TRIANGLE_FAN, FRAMESCOPE_DRAW_MULTI, 12, 1, 3));
  glDrawArraysIndirect(GL_POINTS, nullptr);
  EXPECT_THAT(shape(),
              ElementsAre(FRAMESCOPE_MODE_POINTS,
                          FRAMESCOPE_DRAW_INDIRECT | FRAMESCOPE_DRAW_SIZE_UNKNOWN, 0, 1, 0));
}

TEST_F(Passes, LabelsAndGroupsGiveNames) {
  const GLuint program = use_program();
  glObjectLabel(GL_FRAMEBUFFER, make_framebuffer(make_texture("target")), -1, "shadows");
  draw();
  EXPECT_EQ(passes().at(0).label, "shadows");
  EXPECT_EQ(last_draw().program, "program " + std::to_string(program));

  GLuint array = 0;
  glCreateVertexArrays(1, &array);
  glObjectLabel(GL_VERTEX_ARRAY, array, -1, "teapot");
  glBindVertexArray(array);
  glObjectLabel(GL_PROGRAM, program, 5, "stone wall");
  draw();
  EXPECT_EQ(last_draw().program, "stone");
  EXPECT_EQ(last_draw().label, "teapot");

  glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, 4, "lids and spouts");
  draw();
  glPopDebugGroup();
  EXPECT_THAT(last_draw().groups, ElementsAre("lids"));
  EXPECT_EQ(last_draw().label, "");
}

TEST_F(Passes, ALabelGivenAfterFirstUseRenamesTheTarget) {
  const GLuint texture = make_texture("old");
  make_framebuffer(texture);
  glClear(GL_COLOR_BUFFER_BIT);
  glObjectLabel(GL_TEXTURE, texture, -1, "new");
  EXPECT_EQ(reported().targets.at(0).label, "new");
}

TEST_F(Passes, ATextureRespecifiedAtANewSizeReplacesItsTarget) {
  glBindTexture(GL_TEXTURE_2D, 7);
  make_framebuffer(7);
  for (const int size : {8, 8, 32}) {
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, size, size, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    glClear(GL_COLOR_BUFFER_BIT);
  }
  EXPECT_EQ(passes().size(), 2U);
  ASSERT_EQ(reported().targets.size(), 2U);
  EXPECT_TRUE(reported().targets[0].deleted);
  EXPECT_EQ(reported().targets[1].info.width, 32U);
  EXPECT_EQ(reported().targets[1].info.replaces, 1U);
}

TEST_F(Passes, AResizedSurfaceReplacesItsScreen) {
  for (const int width : {64, 64, 100, 100}) {
    spy().surface_width = width;
    glViewport(0, 0, width, 48);
    glClear(GL_COLOR_BUFFER_BIT);
    window->swap();
  }
  ASSERT_EQ(reported().targets.size(), 2U);
  const LoggedTarget& screen = reported().targets[1];
  EXPECT_EQ(screen.info.width, 100U);
  EXPECT_EQ(screen.info.replaces, 1U);
  EXPECT_EQ(screen.info.stream, 1U);
  EXPECT_EQ(screen.format, "RGBA8");
}

TEST_F(Passes, AnAnimatedViewportDoesNotAskForTheSurfacesSizeEachFrame) {
  spy().calls.clear();
  for (int frame = 0; frame < 60; ++frame) {
    glViewport(0, 0, frame + 1, 48);
    glClear(GL_COLOR_BUFFER_BIT);
    window->swap();
  }
  EXPECT_LT(spy().calls["eglQuerySurface"], 30);
}

TEST_F(Passes, WithoutDetailOnlyFramesAreReportedAndStateStaysRight) {
  reported().wants_detail = false;
  window->swap();
  spy().calls.clear();
  use_program("uniform sampler2D map; void main() { color = texture(map, vec2(0)); }");
  make_framebuffer(make_texture("target"));
  make_texture("map");
  draw();
  reported().wants_detail = true;
  window->swap();
  EXPECT_THAT(passes(), IsEmpty());
  EXPECT_THAT(spy().calls, IsEmpty());
  EXPECT_EQ(reported().presents.size(), 2U);

  draw();
  EXPECT_THAT(pass_targets(), ElementsAre("target"));
  EXPECT_THAT(last_draw().reads, ElementsAre("map"));
}

}  // namespace
}  // namespace framescope::gl::test
