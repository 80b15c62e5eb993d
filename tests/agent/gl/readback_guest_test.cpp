// Reads while the program is in the middle of things, and checks that it could not have noticed.
#include <gmock/gmock.h>

#include "readback_fixture.h"

namespace framescope::gl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST_P(Reading, ARangeOfABufferIsCutAtItsEnd) {
  const GLuint name = bound_buffer(counting(100, 0));
  bound_buffer({});
  guarded([&] { readback->buffer(nullptr, name, nullptr, 90, 50); });
  EXPECT_THAT(
      (std::array{capture_log.buffer.size, capture_log.buffer.offset, capture_log.buffer.bytes}),
      ElementsAre(100, 90, 10));
  if (bare() && !at_least(0, 30)) {
    EXPECT_THAT(capture_log.notes, ElementsAre(HasSubstr("OpenGL ES 2 cannot read buffers")));
    return;
  }
  EXPECT_EQ(capture_log.buffer_bytes, counting(10, 90));
  Bytes read(4);
  EXPECT_TRUE(readback->read_buffer(name, 96, std::as_writable_bytes(std::span(read))));
  EXPECT_EQ(read, counting(4, 96));
  EXPECT_FALSE(readback->read_buffer(name, 97, std::as_writable_bytes(std::span(read))));
}

TEST_P(Reading, ABufferMappedForGoodIsReadAndOneMappedForNowIsNoted) {
  if (!at_least(44, 31)) return;
  const GLuint plain = bound_buffer(counting(16, 0));
  glMapBufferRange(GL_ARRAY_BUFFER, 0, 16, GL_MAP_WRITE_BIT);
  readback->buffer(nullptr, plain, nullptr);
  EXPECT_THAT(capture_log.notes, ElementsAre(HasSubstr("had it mapped")));
  EXPECT_THAT(capture_log.buffer_bytes, IsEmpty());
  EXPECT_TRUE(glUnmapBuffer(GL_ARRAY_BUFFER));

  constexpr GLbitfield kFlags = GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
  glBufferStorage(GL_ARRAY_BUFFER, 16, nullptr, kFlags);
  std::memcpy(glMapBufferRange(GL_ARRAY_BUFFER, 0, 16, kFlags), counting(16, 7).data(), 16);
  guarded([&] { readback->buffer(nullptr, plain, nullptr); });
  EXPECT_EQ(capture_log.buffer_bytes, counting(16, 7));
}

/// Of one texel, which OpenGL ES can read only with a shader.
Image sampled_image(bool core) {
  GLuint name = 0;
  glGenTextures(1, &name);
  glBindTexture(GL_TEXTURE_2D, name);
  const Bytes texel = {42, 42, 42};
  const GLenum format = core ? GL_RGB : GL_LUMINANCE;
  glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(format), 1, 1, 0, format, GL_UNSIGNED_BYTE,
               texel.data());
  return {{GL_TEXTURE_2D, name, sized_format(format, GL_UNSIGNED_BYTE, false), {1, 1, 1}}};
}

TEST_P(Reading, TheProgramGetsItsFirstErrorAndNoneOfOurs) {
  const Image image = sampled_image(driver->core_profile);
  glLineWidth(-1);
  readback->picture(nullptr, image, FRAMESCOPE_FOR_PASS);
  glEnable(0);
  readback->picture(nullptr, image, FRAMESCOPE_FOR_PASS);
  EXPECT_EQ(readback->program_error(glGetError()), GLenum{GL_INVALID_VALUE});
  readback->picture(nullptr, {image.storage, 99}, FRAMESCOPE_FOR_PASS);
  EXPECT_THAT(capture_log.notes, ElementsAre(HasSubstr("no such level")));
  EXPECT_EQ(readback->program_error(glGetError()), GLenum{GL_NO_ERROR});
}

TEST_P(Reading, TheDebugCallbackHearsOnlyTheProgram) {
  const Image image = sampled_image(driver->core_profile);
  static int messages;
  messages = 0;
  glEnable(GL_DEBUG_OUTPUT);
  glDebugMessageCallback(
      [](GLenum, GLenum, GLuint, GLenum, GLsizei, const GLchar*, const void*) { ++messages; },
      nullptr);
  readback->picture(nullptr, image, FRAMESCOPE_FOR_PASS);
  readback->picture(nullptr, {image.storage, 99}, FRAMESCOPE_FOR_PASS);
  EXPECT_EQ(messages, 0);
  glEnable(0);
  EXPECT_EQ(messages, 1);
  glGetError();
}

TEST_P(Reading, TheProgramsQueriesCountNothingOfOurs) {
  if (!at_least(33, 30)) return;
  const Image image = sampled_image(driver->core_profile);
  const GLuint multisampled = bound_renderbuffer(GL_RGBA8, {4, 2, 1}, 4);
  GLuint query = 0;
  glGenQueries(1, &query);
  glBeginQuery(GL_ANY_SAMPLES_PASSED, query);
  EXPECT_FALSE(picture({{GL_RENDERBUFFER, multisampled}}).bytes.empty());
  const KeptPicture read = picture(image);
  if (at_least(0, 31)) {
    EXPECT_THAT(read.bytes, ElementsAre(42, 42, 42));
  } else {
    EXPECT_THAT(capture_log.notes, ElementsAre(HasSubstr("occlusion query")));
  }
  glEndQuery(GL_ANY_SAMPLES_PASSED);
  GLuint passed = GL_TRUE;
  glGetQueryObjectuiv(query, GL_QUERY_RESULT, &passed);
  EXPECT_EQ(passed, 0U);
}

TEST_P(Reading, TransformFeedbackCarriesOn) {
  if (!at_least(30, 30)) return;
  const Image image = sampled_image(driver->core_profile);
  use_program();
  const GLuint buffer = bound_buffer(Bytes(3 * 16, 0xEE));
  glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
  glBeginTransformFeedback(GL_POINTS);
  glDrawArrays(GL_POINTS, 0, 1);
  EXPECT_THAT(picture(image).bytes, ElementsAre(42, 42, 42));
  glDrawArrays(GL_POINTS, 0, 1);
  glEndTransformFeedback();
  Bytes expected = of<float>({1, 2, 3, 4, 1, 2, 3, 4});
  expected.resize(3 * 16, 0xEE);
  readback->buffer(nullptr, buffer, nullptr);
  EXPECT_EQ(capture_log.buffer_bytes, expected);
}

TEST_P(Reading, AFailedConditionStopsTheProgramsWorkButNotOurs) {
  if (!at_least(33, 30)) return;
  const Image image = sampled_image(driver->core_profile);
  bound_framebuffer();
  const GLuint name = bound_renderbuffer(GL_RGBA8, {4, 2, 1}, 4);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, name);
  paint();
  GLuint query = 0;
  glGenQueries(1, &query);
  glBeginQuery(GL_ANY_SAMPLES_PASSED, query);
  glEndQuery(GL_ANY_SAMPLES_PASSED);
  glBeginConditionalRenderNV(query, GL_QUERY_WAIT);
  readback->set_condition(query, GL_QUERY_WAIT);
  EXPECT_THAT(picture(image).bytes, ElementsAre(42, 42, 42));
  glClear(GL_COLOR_BUFFER_BIT);
  expect_painted(picture({{GL_RENDERBUFFER, name}}), kColor);
  glEndConditionalRenderNV();
}

TEST_P(Reading, AProgramThatWasDeletedWhileInUseSurvives) {
  const Image image = sampled_image(driver->core_profile);
  const GLuint program = use_program();
  glDeleteProgram(program);
  EXPECT_EQ(picture(image).bytes.empty(), es());
  EXPECT_TRUE(glIsProgram(program));
}

TEST_P(Reading, ADisplayListGetsNoneOfOurCalls) {
  if (es() || driver->core_profile) return;
  const Image image = sampled_image(false);
  glNewList(1, GL_COMPILE_AND_EXECUTE);
  EXPECT_EQ(readback->picture(nullptr, image, FRAMESCOPE_FOR_PASS), 0U);
  glEndList();
  EXPECT_THAT(capture_log.notes, ElementsAre(HasSubstr("display list")));
}

TEST_P(Reading, WithNoRoomAPictureIsDescribedWithoutItsBytes) {
  const Image image = sampled_image(driver->core_profile);
  capture_log.has_room = false;
  const KeptPicture read = picture(image);
  EXPECT_EQ(read.width, 1U);
  EXPECT_EQ(read.data, nullptr);
}

TEST_P(Reading, APreviewIsThePictureOrWhyThereIsNone) {
  const Image image = sampled_image(driver->core_profile);
  guarded([&] { readback->preview(nullptr, 1, image); });
  EXPECT_THAT(capture_log.pictures.at(0).bytes, ElementsAre(42, 42, 42));
  glDeleteTextures(1, &image.storage.name);
  guarded([&] { readback->preview(nullptr, 2, image); });
  EXPECT_THAT(capture_log.notes, ElementsAre(HasSubstr("has been deleted")));
}

}  // namespace
}  // namespace framescope::gl::test
