// Which textures a draw samples, with shaders and without.
#include <array>

#include "mesa_test.h"

namespace framescope::gl::test {
namespace {

constexpr const char* kSamplesOne =
    "uniform sampler2D map; void main() { color = texture(map, vec2(0)); }";

class Reads : public MesaTest {
 protected:
  void SetUp() override {
    MesaTest::SetUp();
    for (GLuint unit = textures.size(); unit-- > 0;) {
      glActiveTexture(GL_TEXTURE0 + unit);
      textures[unit] = make_texture(std::string(1, static_cast<char>('a' + unit)).c_str());
    }
  }

  static Names of_a_draw() {
    draw();
    return last_draw().reads;
  }

  /// "a" to "d", bound to units 0 to 3.
  std::array<GLuint, 4> textures{};
};

TEST_F(Reads, AreWhatTheProgramSamplesAndNotAllThatIsBound) {
  use_program();
  EXPECT_THAT(of_a_draw(), IsEmpty());
  use_program(
      "uniform sampler2D idle; layout(binding = 2) uniform sampler2D map; void main() { color = "
      "texture(map, vec2(0)); }");
  EXPECT_THAT(of_a_draw(), ElementsAre("c"));
}

TEST_F(Reads, FollowSamplerUniformsBeforeAndAfterTheFirstDraw) {
  const GLuint program = use_program(kSamplesOne);
  const GLint map = glGetUniformLocation(program, "map");
  glUniform1i(map, 1);
  EXPECT_THAT(of_a_draw(), ElementsAre("b"));
  glProgramUniform1i(program, map, 3);
  EXPECT_THAT(of_a_draw(), ElementsAre("d"));
  glLinkProgram(program);
  EXPECT_THAT(of_a_draw(), ElementsAre("a"));
}

TEST_F(Reads, FollowArraysOfSamplers) {
  const GLuint program = use_program(
      "uniform sampler2D maps[2]; void main() { color = texture(maps[0], vec2(0)) + "
      "texture(maps[1], vec2(0)); }");
  EXPECT_THAT(of_a_draw(), ElementsAre("a"));
  const std::array<GLint, 2> units = {3, 1};
  glUniform1iv(glGetUniformLocation(program, "maps"), 2, units.data());
  EXPECT_THAT(of_a_draw(), ElementsAre("d", "b"));
  glUniform1i(glGetUniformLocation(program, "maps[1]"), 2);
  EXPECT_THAT(of_a_draw(), ElementsAre("d", "c"));
}

TEST_F(Reads, TakeTheBindingPointOfTheSamplersType) {
  GLuint volume = 0;
  glCreateTextures(GL_TEXTURE_3D, 1, &volume);
  glTextureStorage3D(volume, 1, GL_R8, 2, 2, 2);
  glObjectLabel(GL_TEXTURE, volume, -1, "volume");
  glBindTextureUnit(0, volume);
  use_program(kSamplesOne);
  EXPECT_THAT(of_a_draw(), ElementsAre("a"));
  use_program("uniform sampler3D map; void main() { color = texture(map, vec3(0)); }");
  EXPECT_THAT(of_a_draw(), ElementsAre("volume"));
}

TEST_F(Reads, FollowMultiBindsAndDeletes) {
  use_program(kSamplesOne);
  glBindTextures(0, 2, &textures[2]);
  EXPECT_THAT(of_a_draw(), ElementsAre("c"));
  glDeleteTextures(1, &textures[2]);
  EXPECT_THAT(of_a_draw(), IsEmpty());
  glActiveTexture(GL_TEXTURE3);
  make_texture("in the deleted one's place");
  glBindTextureUnit(1, 0);
  EXPECT_THAT(of_a_draw(), IsEmpty());
}

TEST_F(Reads, OfAViewAreOfItsTexture) {
  GLuint view = 0;
  glGenTextures(1, &view);
  glTextureView(view, GL_TEXTURE_2D, textures[3], GL_SRGB8_ALPHA8, 0, 1, 0, 1);
  glBindTexture(GL_TEXTURE_2D, view);
  use_program(kSamplesOne);
  EXPECT_THAT(of_a_draw(), ElementsAre("d"));
}

TEST_F(Reads, GoOnWhileADeletedProgramIsInUse) {
  glDeleteProgram(use_program(kSamplesOne));
  EXPECT_THAT(of_a_draw(), ElementsAre("a"));
}

TEST_F(Reads, ComeFromEachStageOfAPipeline) {
  const char* vertex =
      "#version 450\nout gl_PerVertex { vec4 gl_Position; }; layout(binding = 1) uniform sampler2D "
      "heights; void main() { gl_Position = texture(heights, vec2(0)); }";
  const char* fragment =
      "#version 450\nout vec4 color; layout(location = 0) uniform sampler2D map; void main() { "
      "color = texture(map, vec2(0)); }";
  GLuint pipeline = 0;
  glGenProgramPipelines(1, &pipeline);
  glBindProgramPipeline(pipeline);
  const GLuint shading = glCreateShaderProgramv(GL_FRAGMENT_SHADER, 1, &fragment);
  glUseProgramStages(pipeline, GL_VERTEX_SHADER_BIT,
                     glCreateShaderProgramv(GL_VERTEX_SHADER, 1, &vertex));
  glUseProgramStages(pipeline, GL_FRAGMENT_SHADER_BIT, shading);
  EXPECT_THAT(of_a_draw(), ElementsAre("b", "a"));
  glActiveShaderProgram(pipeline, shading);
  glUniform1i(0, 2);
  EXPECT_THAT(of_a_draw(), ElementsAre("b", "c"));
}

TEST_F(Reads, WithoutShadersAreTheEnabledUnitsAndFollowTheAttributeStack) {
  EXPECT_THAT(of_a_draw(), IsEmpty());
  EXPECT_EQ(last_draw().program, "fixed function");
  glEnable(GL_TEXTURE_2D);
  glPushAttrib(GL_TEXTURE_BIT);
  glBindTexture(GL_TEXTURE_2D, textures[3]);
  glActiveTexture(GL_TEXTURE1);
  glEnable(GL_TEXTURE_2D);
  EXPECT_THAT(of_a_draw(), ElementsAre("d", "b"));
  glPopAttrib();
  EXPECT_THAT(of_a_draw(), ElementsAre("a"));
}

void draw_immediate_quad() {
  glBegin(GL_QUADS);
  for (int corner = 0; corner < 4; ++corner) glVertex2i(corner / 2, corner % 2);
  glEnd();
}

TEST_F(Reads, ImmediateModeIsOneDrawOfItsVertices) {
  glEnable(GL_TEXTURE_2D);
  draw_immediate_quad();
  ASSERT_EQ(passes().at(0).draws.size(), 1U);
  EXPECT_EQ(last_draw().info.vertices, 4U);
  EXPECT_EQ(last_draw().info.mode, FRAMESCOPE_MODE_QUADS);
  EXPECT_THAT(last_draw().reads, ElementsAre("a"));
}

TEST_F(Reads, ADisplayListDrawsAndSetsStateWhenCalledAndNotWhenCompiled) {
  glEnable(GL_TEXTURE_2D);
  glNewList(1, GL_COMPILE);
  glBindTexture(GL_TEXTURE_2D, textures[1]);
  draw_immediate_quad();
  draw_immediate_quad();
  glBindTexture(GL_TEXTURE_2D, textures[2]);
  glEndList();
  EXPECT_THAT(passes(), IsEmpty());
  EXPECT_THAT(of_a_draw(), ElementsAre("a"));

  glCallList(1);
  EXPECT_EQ(passes().at(0).draws.size(), 2U);
  EXPECT_EQ(last_draw().info.flags, FRAMESCOPE_DRAW_SIZE_UNKNOWN);
  EXPECT_THAT(last_draw().reads, ElementsAre("b"));
  EXPECT_THAT(of_a_draw(), ElementsAre("c"));
}

TEST_F(Reads, AListThatCallsItselfComesToAnEnd) {
  glNewList(1, GL_COMPILE);
  glCallList(1);
  glEndList();
  glCallList(1);
  EXPECT_EQ(passes().at(0).draws.size(), 1U);
}

}  // namespace
}  // namespace framescope::gl::test
