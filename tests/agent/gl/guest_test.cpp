// The interposer as a guest on a real driver: several contexts, and timing that the program cannot
// see.
#include <array>
#include <thread>

#include "mesa_test.h"

namespace framescope::gl::test {
namespace {

using Contexts = MesaTest;
using Timing = MesaTest;

constexpr GLenum kGpuDisjoint = 0x8FBB;

TEST_F(Contexts, KeepTheirOwnStateAndShareObjectsOnlyWhenAsked) {
  const GLuint texture = make_texture("shared");
  make_framebuffer(texture);
  const Window stranger;
  ASSERT_EQ(make_texture("stranger's"), texture);
  make_framebuffer(texture);
  glClear(GL_COLOR_BUFFER_BIT);
  const Window sharer(Api::kCompatibility, &*window);
  glClear(GL_COLOR_BUFFER_BIT);
  make_framebuffer(texture);
  glClear(GL_COLOR_BUFFER_BIT);
  window->make_current();
  glClear(GL_COLOR_BUFFER_BIT);
  EXPECT_THAT(pass_targets(), ElementsAre("stranger's", "screen", "shared", "shared"));
  EXPECT_EQ(passes()[2].attachments[0].target, passes()[3].attachments[0].target);
}

TEST_F(Contexts, OnSeveralThreadsEachGiveTheirSurfaceAStream) {
  const auto render = [this](int frames) {
    const Window own(Api::kCompatibility, &*window);
    for (int frame = 0; frame < frames; ++frame) {
      const GLuint texture = make_texture("scratch");
      glClear(GL_COLOR_BUFFER_BIT);
      glDeleteTextures(1, &texture);
      own.swap();
    }
  };
  std::thread first(render, 30);
  std::thread second(render, 50);
  first.join();
  second.join();
  const auto frames_of = [](framescope_stream_id stream) {
    return std::count(reported().presents.begin(), reported().presents.end(), stream);
  };
  EXPECT_EQ(reported().streams.size(), 2U);
  EXPECT_THAT((std::array{frames_of(1), frames_of(2)}), UnorderedElementsAre(30, 50));
  EXPECT_EQ(reported().open_contexts, 1);
}

TEST_F(Contexts, OneDestroyedWhileCurrentIsRecordedUntilReleasedAndThenTakesItsTargets) {
  make_framebuffer(make_texture("target"));
  eglDestroyContext(display(), window->context);
  glClear(GL_COLOR_BUFFER_BIT);
  EXPECT_EQ(reported().open_contexts, 1);
  eglReleaseThread();
  EXPECT_EQ(reported().open_contexts, 0);
  EXPECT_TRUE(passes().at(0).gpu_ns);
  EXPECT_TRUE(reported().targets.at(0).deleted);
}

TEST_F(Contexts, WithNoSurfaceEndAPassAtEachSubmit) {
  eglMakeCurrent(display(), nullptr, nullptr, window->context);
  make_framebuffer(make_texture("tile"));
  for (int job = 0; job < 3; ++job) {
    glClear(GL_COLOR_BUFFER_BIT);
    glFinish();
  }
  ASSERT_EQ(passes().size(), 3U);
  EXPECT_TRUE(passes()[2].gpu_ns);
  EXPECT_THAT(reported().streams, IsEmpty());
}

TEST_F(Contexts, DescribeTheirBackend) {
  open(Api::kEs);
  window->swap();
  EXPECT_THAT(reported().streams, ElementsAre("gles"));
  EXPECT_EQ(reported().properties["gpu"], reinterpret_cast<const char*>(glGetString(GL_RENDERER)));
  EXPECT_EQ(reported().properties["backend"], "OpenGL ES 3.2 through EGL");
  EXPECT_THAT(reported().properties["backend_reason"], HasSubstr("software renderer"));
}

TEST_F(Contexts, ALostOneIsOneEventAndIsThenLeftAlone) {
  glClear(GL_COLOR_BUFFER_BIT);
  spy().reset_status = GL_GUILTY_CONTEXT_RESET;
  EXPECT_EQ(glGetGraphicsResetStatus(), GLenum{GL_GUILTY_CONTEXT_RESET});
  glGetGraphicsResetStatus();
  spy().calls.clear();
  window->swap();
  glClear(GL_COLOR_BUFFER_BIT);
  window->swap();
  EXPECT_THAT(reported().events, ElementsAre("Context lost: This context caused a GPU reset."));
  EXPECT_THAT(spy().calls, IsEmpty());
}

TEST_F(Contexts, KeepThePendingErrorOfAProgramThatGetsCallsWrong) {
  glUseProgram(12345);
  draw();
  glDrawArrays(GL_TRIANGLES, 0, -1);
  glActiveTexture(GL_TEXTURE0 + 100000);
  glBindTexture(GL_TEXTURE_2D, 5);
  glTexImage2D(GL_TEXTURE_2D, 99, GL_RGBA, -4, 1 << 30, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
  glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0 + 999, 5, -3);
  glDeleteTextures(-1, nullptr);
  glPopDebugGroup();
  glPopAttrib();
  glEnd();
  glEndList();
  window->swap();
  EXPECT_EQ(glGetError(), GLenum{GL_INVALID_VALUE});
}

TEST_F(Contexts, GoOnUnrecordedWhenTheInterposerRunsOutOfMemory) {
  open(Api::kCompatibility, "elapsed");
  glClear(GL_COLOR_BUFFER_BIT);
  starve_interposer(true);
  const GLuint texture = make_texture("too much");
  const Window other;
  starve_interposer(false);
  EXPECT_EQ(eglGetCurrentContext(), other.context);

  window->make_current();
  EXPECT_TRUE(glIsTexture(texture));
  glBeginQuery(GL_TIME_ELAPSED, 1000);
  make_framebuffer(texture);
  glClear(GL_COLOR_BUFFER_BIT);
  glEndQuery(GL_TIME_ELAPSED);
  EXPECT_EQ(glGetError(), GLenum{GL_NO_ERROR});
  EXPECT_THAT(pass_targets(), ElementsAre("screen"));
  EXPECT_THAT(reported().events, ElementsAre(HasSubstr("Out of memory")));
}

TEST_F(Contexts, NeedNoMemoryForDrawsAndBindsInSteadyState) {
  const GLuint program =
      use_program("uniform sampler2D map; void main() { color = texture(map, vec2(0)); }");
  const std::array textures = {make_texture("a"), make_texture("b")};
  for (int i = 0; i < 100; ++i) {
    starve_interposer(i >= 2);
    glUseProgram(program);
    glBindTexture(GL_TEXTURE_2D, textures[i % 2]);
    draw();
  }
  starve_interposer(false);
  EXPECT_EQ(passes().at(0).draws.size(), 100U);
  EXPECT_THAT(last_draw().reads, ElementsAre("b"));
}

TEST(SelfTestOnMesa, LeavesTheProgramsContextAsNewAndIsCountedApart) {
  // The test runs once in a process, so this needs a new one.
  testing::FLAGS_gtest_death_test_style = "threadsafe";
  const auto run = [] {
    unsetenv("FRAMESCOPE_GPU_TIMING");
    const Window window(Api::kCore);
    EXPECT_EQ(eglGetError(), EGL_SUCCESS);
    EXPECT_EQ(eglGetCurrentContext(), window.context);
    EXPECT_EQ(glGetError(), GLenum{GL_NO_ERROR});
    std::array<GLint, 4> viewport{};
    glGetIntegerv(GL_VIEWPORT, viewport.data());
    EXPECT_THAT(viewport, ElementsAre(0, 0, 64, 48));
    EXPECT_FALSE(glIsEnabled(GL_BLEND));
    EXPECT_EQ(glCreateProgram(), 1U);
    EXPECT_EQ(make_texture("first"), 1U);
    window.swap();
    EXPECT_THAT(reported().timer.reason, HasSubstr("In a self-test"));
    EXPECT_GT(reported().tallies[FRAMESCOPE_TALLY_AGENT_DRAWS], 0U);
    EXPECT_EQ(reported().tallies[FRAMESCOPE_TALLY_COMPILES], 0U);
    EXPECT_THAT(reported().passes, IsEmpty());
    return testing::Test::HasFailure() ? 1 : 0;
  };
  EXPECT_EXIT(_exit(run()), testing::ExitedWithCode(0), "");
}

class EachTiming : public MesaTest,
                   public testing::WithParamInterface<std::tuple<Api, const char*>> {
 protected:
  void SetUp() override {
    open(std::get<0>(GetParam()), std::get<1>(GetParam()));
    use_program("uniform sampler2D map; void main() { color = texture(map, vec2(0)); }");
    offscreen = make_framebuffer(make_texture("offscreen"));
    make_texture("map");
  }

  void frames(int count) const {
    for (int frame = 0; frame < count; ++frame) {
      for (const GLuint framebuffer : {offscreen, 0U}) {
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        draw();
      }
      window->swap();
    }
  }

  static bool was_timed(const LoggedPass& pass) { return pass.gpu_ns || pass.run_ns; }

  GLuint offscreen = 0;
};
INSTANTIATE_TEST_SUITE_P(Mesa, EachTiming,
                         testing::Combine(testing::Values(Api::kCompatibility, Api::kEs),
                                          testing::Values("timestamps", "elapsed", "differenced")));

TEST_P(EachTiming, MakesNoCallThatWaitsInSteadyState) {
  frames(3);
  spy().calls.clear();
  frames(30);
  const testing::Matcher<std::string> harmless = testing::MatchesRegex(
      "gl(GenQueries|QueryCounter|BeginQuery|EndQuery|GetQueryObjectui(64)?v|GetInteger(64)?v|"
      "Flush)(EXT)?");
  EXPECT_THAT(spy().calls, testing::Each(testing::Key(harmless)));
  glFinish();
  EXPECT_GE(std::count_if(passes().begin(), passes().end(), was_timed), 30);
}

TEST_P(EachTiming, LeavesTheProgramsOwnTimerQueryWorking) {
  frames(1);
  draw();
  GLint current = -1;
  glGetQueryiv(GL_TIME_ELAPSED, GL_CURRENT_QUERY, &current);
  EXPECT_EQ(current, 0);
  GLuint query = 0;
  glGenQueries(1, &query);
  const std::int64_t began = framescope_now(nullptr);
  glBeginQuery(GL_TIME_ELAPSED, query);
  frames(2);
  glGetQueryiv(GL_TIME_ELAPSED, GL_CURRENT_QUERY, &current);
  EXPECT_EQ(current, static_cast<GLint>(query));
  glEndQuery(GL_TIME_ELAPSED);
  GLuint ns = 0;
  glGetQueryObjectuiv(query, GL_QUERY_RESULT, &ns);
  EXPECT_GT(ns, 0U);
  EXPECT_LE(ns, framescope_now(nullptr) - began);

  glFinish();
  const LoggedPass& inside = passes().at(passes().size() - 2);
  if (reported().timer.method == FRAMESCOPE_TIMER_TIMESTAMPS) {
    EXPECT_TRUE(inside.gpu_ns);
  } else {
    EXPECT_EQ(inside.untimed, FRAMESCOPE_READING_HELD);
  }
}

TEST_F(Timing, GivesUpQueryNamesThatTheProgramInvents) {
  for (const char* method : {"timestamps", "elapsed"}) {
    open(Api::kCompatibility, method);
    use_program();
    for (GLuint name = 1; name <= 8; ++name) {
      draw();
      EXPECT_FALSE(glIsQuery(name));
      glBeginQuery(GL_SAMPLES_PASSED, name);
      draw();
      glEndQuery(GL_SAMPLES_PASSED);
      window->swap();
    }
    for (GLuint name = 1, samples = 0; name <= 8; ++name) {
      glGetQueryObjectuiv(name, GL_QUERY_RESULT, &samples);
      EXPECT_EQ(samples, 64U * 48);
    }
    EXPECT_EQ(glGetError(), GLenum{GL_NO_ERROR});
  }
}

TEST_F(Timing, LeavesABoundQueryBufferAlone) {
  glBindBuffer(GL_QUERY_BUFFER, 9);
  glBufferData(GL_QUERY_BUFFER, 8, nullptr, GL_STREAM_READ);
  glClear(GL_COLOR_BUFFER_BIT);
  window->swap();
  glFinish();
  GLint bound = 0;
  glGetIntegerv(GL_QUERY_BUFFER_BINDING, &bound);
  EXPECT_EQ(bound, 9);
  EXPECT_TRUE(passes().at(0).gpu_ns);
}

TEST_F(Timing, PutsNoQueryIntoADisplayList) {
  open(Api::kCompatibility, "elapsed");
  glClear(GL_COLOR_BUFFER_BIT);
  glNewList(1, GL_COMPILE_AND_EXECUTE);
  glClear(GL_COLOR_BUFFER_BIT);
  window->swap();
  glClear(GL_COLOR_BUFFER_BIT);
  glEndList();
  window->swap();
  glCallList(1);
  window->swap();
  glFinish();
  EXPECT_TRUE(passes().at(2).gpu_ns);
}

TEST_F(Timing, SharesTheDisjointFlagWithTheProgram) {
  open(Api::kEs);
  const auto read_flag = [] {
    GLint flag = -1;
    glGetIntegerv(kGpuDisjoint, &flag);
    return flag;
  };
  for (const bool program_reads_first : {true, false}) {
    glClear(GL_COLOR_BUFFER_BIT);
    spy().disjoint = true;
    const GLint first = program_reads_first ? read_flag() : 0;
    window->swap();
    glFinish();
    EXPECT_EQ(first + read_flag(), 1);
    EXPECT_EQ(passes().back().untimed, FRAMESCOPE_READING_DISJOINT);
  }
}

TEST_F(Timing, SwitchedOffMakesNoQueryCallAtAll) {
  open(Api::kCompatibility, "off");
  glClear(GL_COLOR_BUFFER_BIT);
  window->swap();
  EXPECT_THAT(spy().calls,
              testing::Each(testing::Key(testing::Not(testing::ContainsRegex("^gl.*Quer")))));
  EXPECT_EQ(reported().tallies[FRAMESCOPE_TALLY_AGENT_QUERIES], 0U);
  EXPECT_THAT(reported().timer.reason, HasSubstr("switched off"));
}

}  // namespace
}  // namespace framescope::gl::test
