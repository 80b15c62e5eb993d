// Makes the contexts, keeps what is read, and compares the state before and after.
#include "readback_fixture.h"

#include <EGL/eglext.h>

namespace framescope::gl::test {
namespace {

Bytes copy_of(const void* data, std::size_t bytes) {
  const auto* first = static_cast<const std::uint8_t*>(data);
  return first != nullptr ? Bytes(first, first + bytes) : Bytes();
}

void* load(const char* name) { return reinterpret_cast<void*>(eglGetProcAddress(name)); }

/// Each name and its value. Those that the context lacks raise errors, and stay 0.
std::map<std::string, std::array<GLfloat, 4>> snapshot() {
  std::map<std::string, std::array<GLfloat, 4>> state;
  // clang-format off
#define ASK(name) glGetFloatv(GL_##name, state[#name].data());
  ASK(READ_FRAMEBUFFER_BINDING) ASK(DRAW_FRAMEBUFFER_BINDING) ASK(RENDERBUFFER_BINDING)
  ASK(READ_BUFFER) ASK(DRAW_BUFFER0) ASK(CURRENT_PROGRAM) ASK(VERTEX_ARRAY_BINDING)
  ASK(ARRAY_BUFFER_BINDING) ASK(COPY_READ_BUFFER_BINDING) ASK(COPY_WRITE_BUFFER_BINDING)
  ASK(PIXEL_PACK_BUFFER_BINDING) ASK(PIXEL_UNPACK_BUFFER_BINDING) ASK(ACTIVE_TEXTURE)
  ASK(SHADER_STORAGE_BUFFER_BINDING) ASK(SAMPLER_BINDING) ASK(TEXTURE_BINDING_1D)
  ASK(TEXTURE_BINDING_2D) ASK(TEXTURE_BINDING_3D) ASK(TEXTURE_BINDING_CUBE_MAP)
  ASK(TEXTURE_BINDING_2D_ARRAY) ASK(TEXTURE_BINDING_CUBE_MAP_ARRAY) ASK(TEXTURE_BINDING_BUFFER)
  ASK(TEXTURE_BINDING_2D_MULTISAMPLE) ASK(TEXTURE_BINDING_EXTERNAL_OES) ASK(PACK_ALIGNMENT)
  ASK(PACK_ROW_LENGTH) ASK(PACK_SKIP_ROWS) ASK(PACK_SKIP_PIXELS) ASK(PACK_SWAP_BYTES)
  ASK(RED_SCALE) ASK(DEPTH_BIAS) ASK(INDEX_OFFSET) ASK(CLAMP_READ_COLOR) ASK(FRAMEBUFFER_SRGB)
  ASK(VIEWPORT) ASK(SCISSOR_TEST) ASK(BLEND) ASK(CULL_FACE) ASK(DITHER) ASK(RASTERIZER_DISCARD)
  ASK(COLOR_WRITEMASK) ASK(TRANSFORM_FEEDBACK_ACTIVE) ASK(TRANSFORM_FEEDBACK_PAUSED)
#undef ASK
#define ASK(name) glGetVertexAttribfv(0, GL_VERTEX_ATTRIB_ARRAY_##name, state[#name].data());
  ASK(ENABLED) ASK(SIZE) ASK(TYPE) ASK(STRIDE) ASK(BUFFER_BINDING)
#undef ASK
      // clang-format on
      for (const GLenum name : {GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_SIZE}) {
    GLint value = 0;
    glGetIntegeri_v(name, 0, &value);
    state["indexed " + std::to_string(name)][0] = static_cast<GLfloat>(value);
  }
  for (GLuint name = 1; name < 1000; ++name) {
    auto& objects = state["objects"];
    objects[0] += static_cast<float>(glIsTexture(name));
    objects[1] += static_cast<float>(glIsBuffer(name));
    objects[2] += static_cast<float>(glIsFramebuffer(name));
    objects[3] += static_cast<float>(glIsRenderbuffer(name));
  }
  while (glGetError() != GL_NO_ERROR) {
  }
  return state;
}

std::vector<GLint> settings_of(const Storage& storage) {
  glBindTexture(storage.target, storage.name);
  std::vector<GLint> values;
  for (const GLenum name : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER, GL_TEXTURE_BASE_LEVEL,
                            GL_TEXTURE_MAX_LEVEL, GL_TEXTURE_WRAP_S, GL_TEXTURE_SWIZZLE_R,
                            GL_TEXTURE_SRGB_DECODE_EXT, GL_TEXTURE_COMPARE_MODE})
    glGetTexParameteriv(storage.target, name, &values.emplace_back());
  glBindTexture(storage.target, 0);
  glGetError();
  return values;
}

/// Each context refuses some of these.
void set_traps(bool on) {
  static GLuint buffer;
  static GLuint sampler;
  if (on) glGenBuffers(1, &buffer);
  if (on) glGenSamplers(1, &sampler);
  glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer);
  glBufferData(GL_PIXEL_PACK_BUFFER, 64, nullptr, GL_STREAM_READ);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
  glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, buffer, 0, 32);
  glBindBuffer(GL_SHADER_STORAGE_BUFFER, 0);
  glActiveTexture(on ? GL_TEXTURE3 : GL_TEXTURE0);
  glBindSampler(3, sampler);
  glPixelStorei(GL_PACK_ALIGNMENT, 8);
  for (const GLenum name : {GL_PACK_ROW_LENGTH, GL_PACK_SKIP_ROWS, GL_PACK_SKIP_PIXELS,
                            GL_PACK_SWAP_BYTES, GL_PACK_INVERT_MESA})
    glPixelStorei(name, on ? 1 : 0);
  glPixelTransferf(GL_RED_SCALE, on ? .5F : 1);
  glPixelTransferf(GL_DEPTH_BIAS, on ? .5F : 0);
  glPixelTransferi(GL_INDEX_OFFSET, on ? 1 : 0);
  glClampColor(GL_CLAMP_READ_COLOR, GL_TRUE);
  glScissor(0, 0, 0, 0);
  glCullFace(GL_FRONT_AND_BACK);
  glBlendFunc(GL_ZERO, GL_ZERO);
  glDepthFunc(GL_NEVER);
  glColorMask(!on, !on, !on, !on);
  for (const GLenum name : {GL_SCISSOR_TEST, GL_CULL_FACE, GL_BLEND, GL_DEPTH_TEST,
                            GL_RASTERIZER_DISCARD, GL_FRAMEBUFFER_SRGB})
    (on ? glEnable : glDisable)(name);
  if (!on) glDeleteBuffers(1, &buffer);
  if (!on) glDeleteSamplers(1, &sampler);
  glGetError();
}

}  // namespace

Bytes counting(std::size_t count, std::size_t first) {
  Bytes all(count);
  for (std::size_t i = 0; i < count; ++i) all[i] = (first + i) % 251;
  return all;
}

void paint() {
  glClearColor(0, .2F, 1, 1);
  glClearDepthf(1);
  glClearStencil(3);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
  glEnable(GL_SCISSOR_TEST);
  glScissor(0, 0, 2, 1);
  glClearColor(1, .4F, 0, 1);
  glClearDepthf(.2F);
  glClearStencil(200);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
  glDisable(GL_SCISSOR_TEST);
}

void expect_painted(const KeptPicture& read, framescope_aspect aspect) {
  ASSERT_FALSE(read.bytes.empty()) << testing::PrintToString(capture_log.notes);
  EXPECT_TRUE(read.flags & FRAMESCOPE_PICTURE_BOTTOM_UP);
  const auto value = [&](std::size_t x, std::size_t y) -> double {
    if (aspect != kDepth) return read.at<std::uint8_t>(x, y, aspect == kColor ? 1 : 0);
    return read.component == FRAMESCOPE_UNORM16 ? read.at<std::uint16_t>(x, y) / 65535.
                                                : read.at<float>(x, y);
  };
  constexpr std::array<double, 3> kInside = {102, .2, 200};
  constexpr std::array<double, 3> kOutside = {51, 1, 3};
  // Half a step of 24-bit depth.
  EXPECT_NEAR(value(1, 0), kInside[aspect], 3e-8);
  EXPECT_EQ(value(2, 0), kOutside[aspect]);
  EXPECT_EQ(value(0, 1), kOutside[aspect]);
  if (aspect == kColor) {
    EXPECT_EQ(read.at<std::uint8_t>(0, 0), 255);
  }
}

GLuint bound_buffer(const Bytes& bytes) {
  GLuint name = 0;
  glGenBuffers(1, &name);
  glBindBuffer(GL_ARRAY_BUFFER, name);
  glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(bytes.size()), bytes.data(),
               GL_STATIC_DRAW);
  return name;
}

void Reading::open(EGLint samples) {
  capture_log = {};
  display_ = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
  eglInitialize(display_, nullptr, nullptr);
  const std::array wanted = {EGL_SURFACE_TYPE,
                             EGL_PBUFFER_BIT,
                             EGL_RED_SIZE,
                             8,
                             EGL_ALPHA_SIZE,
                             8,
                             EGL_STENCIL_SIZE,
                             8,
                             EGL_SAMPLES,
                             samples,
                             EGL_RENDERABLE_TYPE,
                             EGL_OPENGL_BIT,
                             EGL_NONE};
  EGLConfig config = nullptr;
  EGLint count = 0;
  eglChooseConfig(display_, wanted.data(), &config, 1, &count);
  ASSERT_EQ(count, 1);
  const bool embedded = GetParam() == Profile::kEs || bare();
  eglBindAPI(embedded ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
  const bool core = GetParam() == Profile::kCore;
  const std::array version = {EGL_CONTEXT_MAJOR_VERSION, core ? 3 : 2, EGL_CONTEXT_MINOR_VERSION,
                              core ? 2 : 0, EGL_NONE};
  context_ = eglCreateContext(display_, config, nullptr, version.data());
  const std::array size = {EGL_WIDTH, kScreenWidth, EGL_HEIGHT, kScreenHeight, EGL_NONE};
  surface_ = eglCreatePbufferSurface(display_, config, size.data());
  ASSERT_TRUE(eglMakeCurrent(display_, surface_, surface_, context_));
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);

  driver.emplace(load);
  // Mesa cannot be told to drop these.
  const auto drop = [this](const std::string& name) {
    if (driver->offers(name))
      driver->extensions.erase(driver->extensions.find(name + " "), name.size());
  };
  if (bare()) {
    for (const char* name :
         {"GL_NV_read_depth", "GL_NV_read_stencil", "GL_EXT_read_format_bgra",
          "GL_EXT_map_buffer_range", "GL_OES_vertex_array_object", "GL_EXT_texture_sRGB_decode"})
      drop(name);
    driver->software = driver->llvmpipe = false;
  }
  drop("GL_ARB_get_texture_sub_image");
  readback.emplace(*driver, load);
}

void Reading::close() {
  EXPECT_EQ(readback->program_error(glGetError()), GLenum{GL_NO_ERROR});
  eglMakeCurrent(display_, nullptr, nullptr, nullptr);
  eglDestroyContext(display_, context_);
  eglDestroySurface(display_, surface_);
}

void Reading::guarded(const std::function<void()>& read) {
  ASSERT_EQ(glGetError(), GLenum{GL_NO_ERROR}) << "in the test's own set-up";
  capture_log.pictures.clear();
  capture_log.notes.clear();
  set_traps(true);
  const auto before = snapshot();
  read();
  EXPECT_EQ(readback->program_error(glGetError()), GLenum{GL_NO_ERROR});
  for (const auto& [name, value] : snapshot()) EXPECT_EQ(value, before.at(name)) << name;
  set_traps(false);
}

KeptPicture Reading::picture(const Image& image, framescope_picture_size size) {
  framescope_picture_id id = 0;
  guarded([&] { id = readback->picture(nullptr, image, FRAMESCOPE_FOR_DRAW, size); });
  return id != 0 ? capture_log.pictures.at(id - 1) : KeptPicture{};
}

KeptTexture Reading::texture(const Storage& storage) {
  EXPECT_EQ(glGetError(), GLenum{GL_NO_ERROR}) << "in the test's own set-up";
  glTexParameteri(storage.target, GL_TEXTURE_SWIZZLE_R, GL_ONE);
  const std::vector<GLint> before = settings_of(storage);
  guarded([&] { readback->texture(nullptr, storage, 0, nullptr); });
  EXPECT_EQ(settings_of(storage), before);
  return capture_log.texture;
}

GLuint Reading::bound_texture(GLenum target) {
  GLuint name = 0;
  glGenTextures(1, &name);
  glBindTexture(target, name);
  return name;
}

GLuint Reading::bound_renderbuffer(GLenum format, Extent size, GLsizei samples) {
  GLuint name = 0;
  glGenRenderbuffers(1, &name);
  glBindRenderbuffer(GL_RENDERBUFFER, name);
  glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, size.width, size.height);
  glBindRenderbuffer(GL_RENDERBUFFER, 0);
  return name;
}

GLuint Reading::bound_framebuffer() {
  GLuint name = 0;
  glGenFramebuffers(1, &name);
  glBindFramebuffer(GL_FRAMEBUFFER, name);
  return name;
}

GLuint Reading::use_program() const {
  const GLuint program = glCreateProgram();
  const auto add = [&](GLenum stage, const char* body) {
    const std::array texts = {es()                   ? "#version 100\n"
                              : driver->core_profile ? "#version 150\n"
                                                     : "",
                              body};
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, texts.size(), texts.data(), nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
  };
  add(GL_VERTEX_SHADER, "void main() { gl_Position = vec4(1, 2, 3, 4); }");
  add(GL_FRAGMENT_SHADER, "void main() {}");
  if (at_least(30, 30)) {
    const char* position = "gl_Position";
    glTransformFeedbackVaryings(program, 1, &position, GL_INTERLEAVED_ATTRIBS);
    GLuint array = 0;
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
  }
  glLinkProgram(program);
  glUseProgram(program);
  return program;
}

}  // namespace framescope::gl::test

using framescope::gl::test::capture_log;
using framescope::gl::test::copy_of;

void* framescope_capture_room(framescope_context*, uint64_t bytes, framescope_purpose) {
  capture_log.room.assign(bytes, 0xCD);
  return capture_log.has_room ? capture_log.room.data() : nullptr;
}

framescope_picture_id framescope_capture_picture(framescope_context*,
                                                 const framescope_picture_info* info,
                                                 framescope_purpose) {
  const std::size_t width =
      info->component <= FRAMESCOPE_SINT8                                             ? 1
      : info->component <= FRAMESCOPE_SINT16 || info->component == FRAMESCOPE_FLOAT16 ? 2
                                                                                      : 4;
  capture_log.pictures.push_back(
      {*info, copy_of(info->data, width * info->channels * info->width * info->height)});
  return capture_log.pictures.size();
}

framescope_texture_id framescope_capture_texture(framescope_context*,
                                                 const framescope_texture_info* info) {
  capture_log.texture = {*info, {}, info->missing != nullptr ? info->missing : ""};
  for (const framescope_plane& plane : std::span(info->planes, info->plane_count)) {
    capture_log.texture.kept.push_back({plane, capture_log.pictures.at(plane.picture - 1),
                                        copy_of(plane.original, plane.original_bytes)});
  }
  return 1;
}

framescope_buffer_id framescope_capture_buffer(framescope_context*,
                                               const framescope_buffer_info* info) {
  capture_log.buffer = *info;
  capture_log.buffer_bytes = copy_of(info->data, info->bytes);
  return 1;
}

void framescope_capture_note(framescope_context*, const char* text) {
  capture_log.notes.emplace_back(text);
}

void framescope_preview(framescope_context* context, uint32_t,
                        const framescope_picture_info* picture, const char* problem) {
  if (picture == nullptr) return framescope_capture_note(context, problem);
  framescope_capture_picture(context, picture, FRAMESCOPE_FOR_PASS);
}
