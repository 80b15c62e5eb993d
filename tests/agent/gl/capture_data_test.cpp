// What a captured draw reads: shaders, uniforms, textures and vertices, each as it was at that
// draw.
#include <bit>

#include "capture_fixture.h"

namespace framescope::gl::test {
namespace {

using CapturedShading = CaptureTest;
using CapturedGeometry = CaptureTest;
using Floats = std::vector<float>;
using Range = std::array<std::int64_t, 5>;

constexpr const char* kVertex =
    "#version 100\nattribute vec2 at; attribute float size;"
    "void main() { gl_Position = vec4(at, 0, 1); gl_PointSize = size; }";
constexpr const char* kFragment = "#version 100\nvoid main() { gl_FragColor = vec4(1); }";

template <typename T = float>
std::vector<T> first(const KeptUniform& uniform, std::size_t count) {
  return as<T>(uniform.bytes.substr(0, count * sizeof(T)));
}

const void* offset(std::uintptr_t bytes) { return std::bit_cast<const void*>(bytes); }

/// Points "at" at pairs of floats, and returns the location of "size".
GLint use_points(const void* pointer = nullptr, GLsizei stride = 0) {
  GLint program = 0;
  glGetIntegerv(GL_CURRENT_PROGRAM, &program);
  const GLint at = glGetAttribLocation(program, "at");
  glEnableVertexAttribArray(at);
  glVertexAttribPointer(at, 2, GL_FLOAT, GL_FALSE, stride, pointer);
  return glGetAttribLocation(program, "size");
}

TEST_F(CapturedShading, HasTheSourcesThatWereLinkedWhateverBecameOfTheirShaders) {
  const GLuint deleted = use_sources(kVertex, kFragment);
  glObjectLabel(GL_PROGRAM, deleted, -1, "points");
  const GLuint edited = use_program("void main() { color = vec4(0.75); }");
  std::array<GLuint, 2> shaders{};
  glGetAttachedShaders(edited, 2, nullptr, shaders.data());
  for (const GLuint shader : shaders) glShaderSource(shader, 1, &kFragment, nullptr);
  glLinkProgram(edited);
  auto& steps = capture([&] {
    draw();
    glUseProgram(deleted);
    draw();
  });
  EXPECT_THAT(steps.at(0).program.sources["fragment"], HasSubstr("0.75"));
  EXPECT_EQ(steps.at(1).program.name, "points");
  EXPECT_THAT(steps[1].program.sources,
              ElementsAre(Pair("fragment", kFragment), Pair("vertex", kVertex)));
}

TEST_F(CapturedShading, JoinsAPipelinesPrograms) {
  const char* vertex =
      "#version 410\nout gl_PerVertex { vec4 gl_Position; }; uniform vec4 a; void main() { "
      "gl_Position = a; }";
  const char* fragment =
      "#version 410\nuniform uint b; out vec4 color; void main() { color = vec4(b); }";
  const GLuint second = glCreateShaderProgramv(GL_FRAGMENT_SHADER, 1, &fragment);
  GLuint pipeline = 0;
  glGenProgramPipelines(1, &pipeline);
  glBindProgramPipeline(pipeline);
  glUseProgramStages(pipeline, GL_VERTEX_SHADER_BIT,
                     glCreateShaderProgramv(GL_VERTEX_SHADER, 1, &vertex));
  glUseProgramStages(pipeline, GL_FRAGMENT_SHADER_BIT, second);
  auto& steps = capture([&] {
    draw();
    glProgramUniform1ui(second, 0, 4'000'000'000);
    draw();
  });
  EXPECT_THAT(steps.at(1).program.sources,
              ElementsAre(Pair("fragment", fragment), Pair("vertex", vertex)));
  EXPECT_EQ(steps[1].uniforms["a"].type, "vec4");
  EXPECT_THAT(first<GLuint>(steps[1].uniforms["b"], 1), ElementsAre(4'000'000'000));
}

TEST_F(CapturedShading, HasEachDrawsUniformsAndBlocks) {
  const GLuint program = use_program(
      "uniform float weights[3]; uniform mat2x3 turn; uniform bvec2 on;"
      "layout(std140, binding = 2) uniform Light { float power; vec3 tints[2]; };"
      "void main() { color = vec4(turn[1] + tints[1], on.y ? weights[2] : power); }");
  Floats light(64 + 12, 0);
  light[64] = 5;
  glBindBufferRange(GL_UNIFORM_BUFFER, 2, make_buffer(GL_UNIFORM_BUFFER, light), 256, 48);
  glUniform1fv(glGetUniformLocation(program, "weights"), 3, Floats{1, 2, 3}.data());
  auto& steps = capture([&] {
    draw();
    glUniform1fv(glGetUniformLocation(program, "weights[1]"), 2, Floats{8, 9}.data());
    glUniformMatrix2x3fv(glGetUniformLocation(program, "turn"), 1, GL_TRUE,
                         Floats{1, 2, 3, 4, 5, 6}.data());
    glBufferSubData(GL_UNIFORM_BUFFER, 256, 4, Floats{6}.data());
    draw();
  });
  EXPECT_THAT(first(steps.at(0).uniforms["weights"], 3), ElementsAre(1, 2, 3));
  EXPECT_THAT(first(steps[0].uniforms["power"], 1), ElementsAre(5));
  auto& later = steps.at(1).uniforms;
  EXPECT_THAT(first(later["weights"], 3), ElementsAre(1, 8, 9));
  EXPECT_THAT(first(later["turn"], 6), ElementsAre(1, 3, 5, 2, 4, 6));
  EXPECT_THAT(first(later["power"], 1), ElementsAre(6));
  EXPECT_EQ(later["turn"].type + later["on"].type, "mat2x3bvec2");
  EXPECT_EQ(later["tints"].array_stride, 16U);
}

TEST_F(CapturedShading, ReadsATextureAgainOnlyWhenSomethingHasWrittenIt) {
  const GLuint writer = use_compute_program(
      "layout(rgba8) writeonly uniform image2D to; void main() { imageStore(to, ivec2(0), "
      "vec4(1)); }");
  const GLuint reader = use_program(kSampling);
  const GLuint other = make_texture("other");
  set_first_texel(kBlue);
  const GLuint map = make_texture("map");
  const GLuint onto_map = make_framebuffer(map);
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  set_first_texel(0);
  auto& steps = capture([&] {
    draw();
    draw();
    EXPECT_EQ(captured().textures.size(), 1U);
    set_first_texel(kRed);
    draw();
    glBindFramebuffer(GL_FRAMEBUFFER, onto_map);
    clear_to(kGreen);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    draw();
    glCopyImageSubData(other, GL_TEXTURE_2D, 0, 0, 0, 0, map, GL_TEXTURE_2D, 0, 0, 0, 0, 1, 1, 1);
    draw();
    glUseProgram(writer);
    glBindImageTexture(0, map, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
    glDispatchCompute(1, 1, 1);
    glUseProgram(reader);
    draw();
  });
  std::vector<std::uint32_t> seen;
  for (KeptStep& step : steps) {
    if (step.inputs.contains("map")) seen.push_back(first_texel(step.inputs["map"].planes.at(0)));
  }
  EXPECT_THAT(seen, ElementsAre(0, 0, kRed, kGreen, kBlue, 0xFFFFFFFF));
}

TEST_F(CapturedShading, HasTheSamplerThatIsInForceAndTheTexturesOwnSettings) {
  glUniform1i(glGetUniformLocation(use_program(kSampling), "map"), 2);
  glActiveTexture(GL_TEXTURE2);
  make_texture("map");
  GLuint sampler = 0;
  glGenSamplers(1, &sampler);
  glSamplerParameteri(sampler, GL_TEXTURE_WRAP_S, GL_MIRRORED_REPEAT);
  auto& steps = capture([&] {
    draw();
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_G, GL_ZERO);
    glActiveTexture(GL_TEXTURE0);
    glBindSampler(2, sampler);
    draw();
  });
  EXPECT_EQ(steps.at(0).inputs["map"].binding, 2U);
  EXPECT_EQ(steps[0].uniforms["map"].type, "sampler2D");
  EXPECT_EQ(steps[0].inputs["map"].sampler["GL_TEXTURE_WRAP_S"], "GL_REPEAT");
  EXPECT_THAT(steps.at(1).inputs["map"].sampler,
              IsSupersetOf(Pairs{{"GL_TEXTURE_WRAP_S", "GL_MIRRORED_REPEAT"},
                                 {"GL_TEXTURE_SWIZZLE_G", "GL_ZERO"}}));
}

TEST_F(CapturedShading, SeesWhatTheDispatchBeforeStored) {
  use_compute_program(
      "struct Item { float age; float mass; }; layout(std430) buffer Items { Item items[]; };"
      "void main() { items[0].age += items[2].mass; }");
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0,
                   make_buffer(GL_SHADER_STORAGE_BUFFER, Floats{1, 0, 0, 0, 0, 10}));
  auto& steps = capture([] {
    glDispatchCompute(1, 1, 1);
    glDispatchCompute(1, 1, 1);
  });
  EXPECT_THAT(first(steps.at(0).uniforms["items.age"], 1), ElementsAre(1));
  EXPECT_THAT(first(steps.at(1).uniforms["items.age"], 1), ElementsAre(11));
  EXPECT_EQ(steps[1].uniforms["items.mass"].count, 3U);
}

TEST_F(CapturedShading, ReadsAReadonlyStorageBlockOnce) {
  use_program(
      "layout(std430) readonly buffer Tints { vec4 tints[]; }; void main() { color = tints[0]; }");
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0,
                   make_buffer(GL_SHADER_STORAGE_BUFFER, Floats{1, 2, 3, 4}));
  auto& steps = capture([] {
    for (int i = 0; i < 3; ++i) draw();
  });
  EXPECT_THAT(first(steps.at(2).uniforms["tints"], 4), ElementsAre(1, 2, 3, 4));
  EXPECT_EQ(captured().buffers.size(), 1U);
}

TEST_F(CapturedGeometry, HasTheAttributesThatAreReadAndIsDescribedOnceWhileNothingChanges) {
  for (const Api api : {Api::kCompatibility, Api::kEs}) {
    reopen(api);
    use_sources(kVertex, kFragment);
    make_buffer(GL_ARRAY_BUFFER, Floats{0, 1, 2, 3, 4, 5, 6, 7});
    glVertexAttrib1f(use_points(offset(8)), 3);
    glEnableVertexAttribArray(9);
    auto& steps = capture([] {
      for (int i = 0; i < 3; ++i) glDrawArrays(GL_POINTS, i, 1);
    });
    KeptGeometry& geometry = steps.at(2).geometry;
    ASSERT_EQ(geometry.attributes.size(), 2U);
    EXPECT_EQ(geometry.attributes["at"].info.offset, 8U);
    EXPECT_EQ(geometry.attributes["at"].info.stride, 8U);
    EXPECT_THAT(as<float>(geometry.attributes["at"].buffer.bytes),
                ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
    EXPECT_THAT(geometry.attributes["size"].info.constant, ElementsAre(3, 0, 0, 1));
    EXPECT_THAT(steps[2].ranges, ElementsAre(Range{2, 1, 0, 1, 0}));
    EXPECT_EQ(captured().geometries.size(), 1U);
    EXPECT_THAT(captured().notes, IsEmpty());
  }
}

TEST_F(CapturedGeometry, InClientMemoryIsCopiedFromItsFirstIndexToItsLast) {
  use_sources(kVertex, kFragment);
  const Floats vertices = {0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3};
  const GLint size = use_points(vertices.data(), 12);
  glEnableVertexAttribArray(size);
  glVertexAttribPointer(size, 1, GL_FLOAT, GL_FALSE, 12, &vertices[2]);
  glEnable(GL_PRIMITIVE_RESTART_FIXED_INDEX);
  const std::vector<GLushort> indices = {2, 0xFFFF, 1};
  auto& steps = capture([&] { glDrawElements(GL_POINTS, 3, GL_UNSIGNED_SHORT, indices.data()); });
  KeptGeometry& geometry = steps.at(0).geometry;
  EXPECT_EQ(as<GLushort>(geometry.indices.bytes), indices);
  EXPECT_EQ(geometry.info.restart_index, 0xFFFFU);
  EXPECT_THAT(steps[0].ranges, ElementsAre(Range{0, 3, 0, 1, 0}));
  EXPECT_EQ(geometry.attributes["size"].info.offset, 8U);
  EXPECT_EQ(geometry.attributes["size"].buffer.offset, 12U);
  EXPECT_THAT(as<float>(geometry.attributes["size"].buffer.bytes), ElementsAre(1, 1, 1, 2, 2, 2));
}

TEST_F(CapturedGeometry, AtAnAddressThatTheDriverRefusesIsMissingAndNoCrash) {
  use_sources(kVertex, kFragment);
  use_points(offset(64));
  auto& steps = capture([] { glDrawArrays(0x7777, 0, 3); });
  EXPECT_THAT(steps.at(0).geometry.missing, HasSubstr("no valid address"));
  EXPECT_EQ(glGetError(), GLenum{GL_INVALID_ENUM});
}

TEST_F(CapturedGeometry, InAPersistentMappingIsReadAtEachDrawAndOnlyWhereItIsUsed) {
  use_sources(kVertex, kFragment);
  constexpr GLbitfield kAccess = GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
  glBindBuffer(GL_ARRAY_BUFFER, 5);
  glBufferStorage(GL_ARRAY_BUFFER, 1024, nullptr, kAccess);
  auto* mapped = static_cast<float*>(glMapBufferRange(GL_ARRAY_BUFFER, 0, 1024, kAccess));
  use_points();
  make_buffer(GL_ELEMENT_ARRAY_BUFFER, std::vector<GLubyte>{9, 1});
  auto& steps = capture([&] {
    for (const float value : {1.F, 2.F}) {
      mapped[6] = mapped[7] = value;
      glDrawElementsBaseVertex(GL_POINTS, 1, GL_UNSIGNED_BYTE, offset(1), 2);
      glFinish();
    }
  });
  EXPECT_THAT(as<float>(steps.at(0).geometry.attributes["at"].buffer.bytes), ElementsAre(1, 1));
  EXPECT_THAT(as<float>(steps.at(1).geometry.attributes["at"].buffer.bytes), ElementsAre(2, 2));
  EXPECT_EQ(steps[1].geometry.attributes["at"].buffer.offset, 24U);
}

TEST_F(CapturedGeometry, OfMultiAndIndirectDrawsHasEachOfTheirRanges) {
  use_sources(kVertex, kFragment);
  make_buffer(GL_ARRAY_BUFFER, Floats(32, 0));
  use_points();
  make_buffer(GL_ELEMENT_ARRAY_BUFFER, std::vector<GLushort>{0, 1, 2, 3});
  const std::vector<GLuint> commands = {2, 3, 1, 4, 5, 1, 1, 3, 0, 0};
  make_buffer(GL_DRAW_INDIRECT_BUFFER, commands);
  make_buffer(GL_PARAMETER_BUFFER, std::vector<GLuint>{1});
  auto& steps = capture([] {
    glMultiDrawArrays(GL_POINTS, std::array{4, 8}.data(), std::array{1, 2}.data(), 2);
    glMultiDrawElementsIndirect(GL_POINTS, GL_UNSIGNED_SHORT, nullptr, 2, 0);
    glMultiDrawElementsIndirectCountARB(GL_POINTS, GL_UNSIGNED_SHORT, nullptr, 0, 2, 0);
  });
  EXPECT_EQ(steps.at(0).call, "glMultiDrawArrays(GL_POINTS, {4, 8}, {1, 2}, 2)");
  EXPECT_THAT(steps[0].ranges, ElementsAre(Range{4, 1, 0, 1, 0}, Range{8, 2, 0, 1, 0}));
  EXPECT_THAT(steps.at(1).ranges, ElementsAre(Range{2, 2, 4, 3, 5}, Range{6, 1, 0, 1, 0}));
  EXPECT_EQ(as<GLuint>(steps[1].indirect.bytes), commands);
  EXPECT_THAT(steps.at(2).ranges, ElementsAre(Range{2, 2, 4, 3, 5}));
}

TEST_F(CapturedGeometry, IsWhatTransformFeedbackWroteEarlierInTheFrame) {
  const GLuint points = use_sources(kVertex, kFragment);
  const GLuint buffer = make_buffer(GL_ARRAY_BUFFER, Floats{0, 0});
  use_points();
  const GLuint writer = use_sources(
      "#version 130\nout vec2 moved; void main() { moved = vec2(7, 8); gl_Position = vec4(0); }",
      "#version 130\nvoid main() {}", "moved");
  glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
  auto& steps = capture([&] {
    for (const GLuint program : {points, writer, points}) {
      glUseProgram(program);
      if (program == writer) glBeginTransformFeedback(GL_POINTS);
      glDrawArrays(GL_POINTS, 0, 1);
      if (program == writer) glEndTransformFeedback();
    }
  });
  EXPECT_THAT(as<float>(steps.at(0).geometry.attributes["at"].buffer.bytes), ElementsAre(0, 0));
  EXPECT_EQ(steps.at(1).state["Transform feedback"].entries["GL_TRANSFORM_FEEDBACK_VARYINGS[0]"],
            "moved");
  EXPECT_THAT(as<float>(steps.at(2).geometry.attributes["at"].buffer.bytes), ElementsAre(7, 8));
}

TEST_F(CapturedGeometry, IsWhatACopyWroteEarlierInTheFrame) {
  use_sources(kVertex, kFragment);
  make_buffer(GL_COPY_READ_BUFFER, Floats{3, 4});
  make_buffer(GL_ARRAY_BUFFER, Floats{0, 0});
  use_points();
  auto& steps = capture([] {
    glDrawArrays(GL_POINTS, 0, 1);
    glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_ARRAY_BUFFER, 0, 0, 8);
    glDrawArrays(GL_POINTS, 0, 1);
  });
  EXPECT_THAT(as<float>(steps.at(2).geometry.attributes["at"].buffer.bytes), ElementsAre(3, 4));
}

TEST_F(CapturedGeometry, OfFixedFunctionsHasItsNamedArraysAndTheCurrentColour) {
  const std::vector<GLshort> corners = {0, 0, 1, 0, 0, 1};
  glEnableClientState(GL_VERTEX_ARRAY);
  glVertexPointer(2, GL_SHORT, 0, corners.data());
  auto& steps = capture([] {
    draw();
    glColor3f(0.5F, 0, 1);
    draw();
  });
  auto& attributes = steps.at(1).geometry.attributes;
  EXPECT_EQ(as<GLshort>(attributes["gl_Vertex"].buffer.bytes), corners);
  EXPECT_EQ(attributes["gl_Vertex"].info.component, FRAMESCOPE_SINT16);
  EXPECT_THAT(attributes["gl_Color"].info.constant, ElementsAre(0.5, 0, 1, 1));
}

}  // namespace
}  // namespace framescope::gl::test
