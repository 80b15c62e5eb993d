// Which state each group holds, and in which versions of GL.
#include "gl/capture/pipeline_state.h"

#include <algorithm>

#include "gl/capture/capture.h"

namespace framescope::gl {
namespace {

/// How many draw buffers there are, up to the last that is in use.
int draw_buffer_count(const Capture& k) {
  if (!k.gl.has_draw_buffers) return 1;
  int count = std::min<int>(k.gl.integer(GL_MAX_DRAW_BUFFERS), kColorSlots);
  while (count > 1 && k.gl.integer(GL_DRAW_BUFFER0 + count - 1) == GL_NONE) --count;
  return count;
}

// Each of these fills its group, and returns whether the group has any effect.

bool viewport(const Capture& k, StateGroup& group) {
  group.integers(NAMED(GL_VIEWPORT), 4);
  group.floats(NAMED(GL_DEPTH_RANGE), 2);
  group.flag(NAMED(GL_SCISSOR_TEST));
  group.integers(NAMED(GL_SCISSOR_BOX), 4);
  // glViewport and glScissor set them all, so the others differ only for a program that uses them.
  const int viewports = k.gl.at_least(41, kNever) ? k.gl.integer(GL_MAX_VIEWPORTS) : 1;
  for (const Named name : {NAMED(GL_VIEWPORT), NAMED(GL_SCISSOR_BOX)}) {
    StateGroup::Words first{};
    for (int i = 0; i < viewports && viewports > 1; ++i) {
      StateGroup::Words box{};
      k.gl.glGetIntegeri_v(name.value, i, box.data());
      if (i == 0) first = box;
      if (box != first) group.add(name[i], Spelling::kSigned, box, 4);
    }
  }
  if (k.gl.has_clip_control) {
    group.choice(NAMED(GL_CLIP_ORIGIN));
    group.choice(NAMED(GL_CLIP_DEPTH_MODE));
  }
  return true;
}

bool rasterizer(const Capture& k, StateGroup& group) {
  const Device& gl = k.gl;
  if (gl.at_least(30, 30)) group.flag(NAMED(GL_RASTERIZER_DISCARD));
  group.flag(NAMED(GL_CULL_FACE));
  group.choice(NAMED(GL_CULL_FACE_MODE));
  group.choice(NAMED(GL_FRONT_FACE));
  group.flag(NAMED(GL_POLYGON_OFFSET_FILL));
  group.floats(NAMED(GL_POLYGON_OFFSET_FACTOR));
  group.floats(NAMED(GL_POLYGON_OFFSET_UNITS));
  if (gl.at_least(46, kNever)) group.floats(NAMED(GL_POLYGON_OFFSET_CLAMP));
  group.floats(NAMED(GL_LINE_WIDTH));
  if (gl.at_least(40, 32)) group.integers(NAMED(GL_PATCH_VERTICES));
  if (gl.es) return true;

  group.integers(NAMED(GL_POLYGON_MODE), gl.has_fixed_function ? 2 : 1, Spelling::kEnum);
  group.flag(NAMED(GL_POLYGON_OFFSET_LINE));
  group.flag(NAMED(GL_POLYGON_OFFSET_POINT));
  group.flag(NAMED(GL_LINE_SMOOTH));
  group.floats(NAMED(GL_POINT_SIZE));
  if (gl.version >= 20) {
    group.flag(NAMED(GL_PROGRAM_POINT_SIZE));
    group.choice(NAMED(GL_POINT_SPRITE_COORD_ORIGIN));
  }
  if (gl.version >= 32) {
    group.flag(NAMED(GL_DEPTH_CLAMP));
    group.choice(NAMED(GL_PROVOKING_VERTEX));
    group.flag(NAMED(GL_TEXTURE_CUBE_MAP_SEAMLESS));
  }
  for (int i = 0, count = gl.integer(GL_MAX_CLIP_DISTANCES); i < count; ++i) {
    if (gl.enabled(GL_CLIP_DISTANCE0 + i))
      group.add({0, "GL_CLIP_DISTANCE", i}, Spelling::kBoolean, {1});
  }
  if (gl.has_fixed_function) {
    group.choice(NAMED(GL_SHADE_MODEL));
    group.flag(NAMED(GL_POINT_SMOOTH));
    if (gl.version >= 20) {
      group.flag(NAMED(GL_POINT_SPRITE));
      group.floats(NAMED(GL_POINT_SIZE_MIN));
      group.floats(NAMED(GL_POINT_SIZE_MAX));
      group.floats(NAMED(GL_POINT_DISTANCE_ATTENUATION), 3);
    }
    group.flag(NAMED(GL_POLYGON_STIPPLE));
    if (group.flag(NAMED(GL_LINE_STIPPLE))) {
      group.integers(NAMED(GL_LINE_STIPPLE_PATTERN), 1, Spelling::kBits);
      group.integers(NAMED(GL_LINE_STIPPLE_REPEAT));
    }
  }
  return true;
}

bool depth(Capture& k, StateGroup& group) {
  const bool tests = group.flag(NAMED(GL_DEPTH_TEST));
  group.choice(NAMED(GL_DEPTH_FUNC));
  if (group.boolean(NAMED(GL_DEPTH_WRITEMASK)) && tests) k.state.written |= kDepth;
  return tests && (k.pass_aspects & kDepth) != 0;
}

/// No format has more than 8 bits of stencil, and drivers differ in how they report the others.
void stencil_mask(const Capture& k, StateGroup& group, Named name) {
  group.add(name, Spelling::kBits, {k.gl.integer(name.value) & 0xFF});
}

bool stencil(Capture& k, StateGroup& group) {
  const bool tests = group.flag(NAMED(GL_STENCIL_TEST));
  bool changes = false;
  const auto operation = [&](Named name) { changes = group.factor(name) != GL_KEEP || changes; };
  group.choice(NAMED(GL_STENCIL_FUNC));
  group.integers(NAMED(GL_STENCIL_REF));
  stencil_mask(k, group, NAMED(GL_STENCIL_VALUE_MASK));
  stencil_mask(k, group, NAMED(GL_STENCIL_WRITEMASK));
  operation(NAMED(GL_STENCIL_FAIL));
  operation(NAMED(GL_STENCIL_PASS_DEPTH_FAIL));
  operation(NAMED(GL_STENCIL_PASS_DEPTH_PASS));
  if (k.gl.version >= 20) {
    group.choice(NAMED(GL_STENCIL_BACK_FUNC));
    group.integers(NAMED(GL_STENCIL_BACK_REF));
    stencil_mask(k, group, NAMED(GL_STENCIL_BACK_VALUE_MASK));
    stencil_mask(k, group, NAMED(GL_STENCIL_BACK_WRITEMASK));
    operation(NAMED(GL_STENCIL_BACK_FAIL));
    operation(NAMED(GL_STENCIL_BACK_PASS_DEPTH_FAIL));
    operation(NAMED(GL_STENCIL_BACK_PASS_DEPTH_PASS));
  }
  if (tests && changes) k.state.written |= kStencil;
  return tests && (k.pass_aspects & kStencil) != 0;
}

bool blend(const Capture& k, StateGroup& group) {
  const int count = draw_buffer_count(k);
  bool blends = false;
  for (int i = 0; i < count; ++i) {
    const bool own_switch = count > 1 && k.gl.at_least(30, 32);
    if (own_switch || i == 0) blends = group.flag(NAMED(GL_BLEND)[own_switch ? i : -1]) || blends;
    const int at = count > 1 && k.gl.has_blend_per_buffer ? i : -1;
    if (at < 0 && i > 0) continue;
    group.factor(NAMED(GL_BLEND_SRC_RGB)[at]);
    group.factor(NAMED(GL_BLEND_DST_RGB)[at]);
    group.choice(NAMED(GL_BLEND_EQUATION_RGB)[at]);
    group.factor(NAMED(GL_BLEND_SRC_ALPHA)[at]);
    group.factor(NAMED(GL_BLEND_DST_ALPHA)[at]);
    group.choice(NAMED(GL_BLEND_EQUATION_ALPHA)[at]);
  }
  group.floats(NAMED(GL_BLEND_COLOR), 4);
  return blends && (k.pass_aspects & kColor) != 0;
}

/// A screen's format does not tell this.
bool draws_to_srgb_screen(const Capture& k) {
  if (!k.gl.at_least(30, 30) || k.gl.integer(GL_DRAW_FRAMEBUFFER_BINDING) != 0) return false;
  const auto ask = [&k](GLenum name) {
    GLint value = GL_NONE;
    k.gl.glGetFramebufferAttachmentParameteriv(GL_DRAW_FRAMEBUFFER,
                                               k.gl.es ? GL_BACK : GL_BACK_LEFT, name, &value);
    return value;
  };
  return ask(GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) != GL_NONE &&
         ask(GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING) == GL_SRGB;
}

bool color_output(const Capture& k, StateGroup& group) {
  const int count = draw_buffer_count(k);
  for (int i = 0; i < count; ++i) {
    if (k.gl.has_draw_buffers) {
      group.add(NAMED(GL_DRAW_BUFFER)[count > 1 ? i : -1], Spelling::kEnum,
                {k.gl.integer(GL_DRAW_BUFFER0 + i)});
    }
    const int at = count > 1 && k.gl.at_least(30, 32) ? i : -1;
    if (at >= 0 || i == 0) group.integers(NAMED(GL_COLOR_WRITEMASK)[at], 4, Spelling::kBoolean);
  }
  group.flag(NAMED(GL_DITHER));
  if (k.gl.has_srgb_switch) group.flag(NAMED(GL_FRAMEBUFFER_SRGB));
  if (draws_to_srgb_screen(k))
    group.add(NAMED(GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING), Spelling::kEnum, {GL_SRGB});
  if (!k.gl.es && group.flag(NAMED(GL_COLOR_LOGIC_OP))) group.choice(NAMED(GL_LOGIC_OP_MODE));
  return (k.pass_aspects & kColor) != 0;
}

bool multisample(const Capture& k, StateGroup& group) {
  const bool has_samples = group.integers(NAMED(GL_SAMPLES)) > 0;
  const bool on = k.gl.es || group.flag(NAMED(GL_MULTISAMPLE));
  group.flag(NAMED(GL_SAMPLE_ALPHA_TO_COVERAGE));
  if (!k.gl.es) group.flag(NAMED(GL_SAMPLE_ALPHA_TO_ONE));
  group.flag(NAMED(GL_SAMPLE_COVERAGE));
  group.floats(NAMED(GL_SAMPLE_COVERAGE_VALUE));
  group.boolean(NAMED(GL_SAMPLE_COVERAGE_INVERT));
  if (k.gl.at_least(32, 31) && group.flag(NAMED(GL_SAMPLE_MASK)))
    group.integers(NAMED(GL_SAMPLE_MASK_VALUE)[0], 1, Spelling::kBits);
  if (k.gl.at_least(40, 32) && group.flag(NAMED(GL_SAMPLE_SHADING)))
    group.floats(NAMED(GL_MIN_SAMPLE_SHADING_VALUE));
  return has_samples && on;
}

bool condition(const Capture& k, StateGroup& group) {
  group.add({0, "query"}, Spelling::kUnsigned, {static_cast<GLint>(k.state.condition.query)});
  group.add({0, "mode"}, Spelling::kEnum, {static_cast<GLint>(k.state.condition.mode)});
  return true;
}

bool alpha_test(const Capture& /*k*/, StateGroup& group) {
  const bool tests = group.flag(NAMED(GL_ALPHA_TEST));
  group.choice(NAMED(GL_ALPHA_TEST_FUNC));
  group.floats(NAMED(GL_ALPHA_TEST_REF));
  return tests;
}

bool lighting(Capture& k, StateGroup& group) {
  k.state.lighting = group.flag(NAMED(GL_LIGHTING));
  group.flag(NAMED(GL_NORMALIZE));
  group.flag(NAMED(GL_RESCALE_NORMAL));
  group.floats(NAMED(GL_LIGHT_MODEL_AMBIENT), 4);
  group.boolean(NAMED(GL_LIGHT_MODEL_TWO_SIDE));
  if (!k.gl.es) {
    group.boolean(NAMED(GL_LIGHT_MODEL_LOCAL_VIEWER));
    group.choice(NAMED(GL_LIGHT_MODEL_COLOR_CONTROL));
  }
  constexpr int kLights = 8;
  for (int light = 0; light < kLights; ++light) {
    if (!k.gl.enabled(GL_LIGHT0 + light)) continue;
    const auto add = [&](Named name, int count) {
      StateGroup::Floats values{};
      k.gl.glGetLightfv(GL_LIGHT0 + light, name.value, values.data());
      group.add_floats(name[light], Spelling::kFloat, values, count);
    };
    for (const Named name :
         {NAMED(GL_POSITION), NAMED(GL_AMBIENT), NAMED(GL_DIFFUSE), NAMED(GL_SPECULAR)}) {
      add(name, 4);
    }
    add(NAMED(GL_SPOT_DIRECTION), 3);
    for (const Named name :
         {NAMED(GL_SPOT_EXPONENT), NAMED(GL_SPOT_CUTOFF), NAMED(GL_CONSTANT_ATTENUATION),
          NAMED(GL_LINEAR_ATTENUATION), NAMED(GL_QUADRATIC_ATTENUATION)}) {
      add(name, 1);
    }
  }
  return k.state.lighting;
}

bool material(const Capture& k, StateGroup& group, GLenum face) {
  if (group.flag(NAMED(GL_COLOR_MATERIAL)) && !k.gl.es) {
    group.choice(NAMED(GL_COLOR_MATERIAL_FACE));
    group.choice(NAMED(GL_COLOR_MATERIAL_PARAMETER));
  }
  for (const Named name : {NAMED(GL_AMBIENT), NAMED(GL_DIFFUSE), NAMED(GL_SPECULAR),
                           NAMED(GL_EMISSION), NAMED(GL_SHININESS)}) {
    StateGroup::Floats values{};
    k.gl.glGetMaterialfv(face, name.value, values.data());
    group.add_floats(name, Spelling::kFloat, values, name.value == GL_SHININESS ? 1 : 4);
  }
  return k.state.lighting;
}

bool fog(const Capture& /*k*/, StateGroup& group) {
  const bool on = group.flag(NAMED(GL_FOG));
  group.choice(NAMED(GL_FOG_MODE));
  group.floats(NAMED(GL_FOG_COLOR), 4);
  group.floats(NAMED(GL_FOG_DENSITY));
  group.floats(NAMED(GL_FOG_START));
  group.floats(NAMED(GL_FOG_END));
  return on;
}

bool clip_planes(const Capture& k, StateGroup& group) {
  bool any = false;
  for (int i = 0, count = k.gl.integer(GL_MAX_CLIP_PLANES); i < count && !k.gl.es; ++i) {
    if (!k.gl.enabled(GL_CLIP_PLANE0 + i)) continue;
    std::array<GLdouble, 4> plane{};
    k.gl.glGetClipPlane(GL_CLIP_PLANE0 + i, plane.data());
    StateGroup::Floats values{};
    std::copy(plane.begin(), plane.end(), values.begin());
    group.add_floats({0, "GL_CLIP_PLANE", i}, Spelling::kFloat, values, 4);
    any = true;
  }
  return any;
}

void texture_combiner(const Capture& k, StateGroup& group, int unit) {
  const auto add = [&](Named name, Spelling spelling = Spelling::kEnum, int count = 1) {
    StateGroup::Floats values{};
    k.gl.glGetTexEnvfv(GL_TEXTURE_ENV, name.value, values.data());
    group.add_floats(name[unit], spelling, values, count);
    return static_cast<GLenum>(values[0]);
  };
  const GLenum mode = add(NAMED(GL_TEXTURE_ENV_MODE));
  add(NAMED(GL_TEXTURE_ENV_COLOR), Spelling::kFloat, 4);
  if (mode != GL_COMBINE) return;
  for (const Named name :
       {NAMED(GL_COMBINE_RGB), NAMED(GL_SRC0_RGB), NAMED(GL_OPERAND0_RGB), NAMED(GL_SRC1_RGB),
        NAMED(GL_OPERAND1_RGB), NAMED(GL_SRC2_RGB), NAMED(GL_OPERAND2_RGB), NAMED(GL_COMBINE_ALPHA),
        NAMED(GL_SRC0_ALPHA), NAMED(GL_OPERAND0_ALPHA), NAMED(GL_SRC1_ALPHA),
        NAMED(GL_OPERAND1_ALPHA), NAMED(GL_SRC2_ALPHA), NAMED(GL_OPERAND2_ALPHA)}) {
    add(name);
  }
  add(NAMED(GL_RGB_SCALE), Spelling::kFloat);
  add(NAMED(GL_ALPHA_SCALE), Spelling::kFloat);
}

void generated_coordinates(const Capture& k, StateGroup& group, int unit) {
  for (const Named coordinate : {NAMED(GL_TEXTURE_GEN_S), NAMED(GL_TEXTURE_GEN_T),
                                 NAMED(GL_TEXTURE_GEN_R), NAMED(GL_TEXTURE_GEN_Q)}) {
    if (!k.gl.enabled(coordinate.value)) continue;
    const GLenum axis = GL_S + coordinate.value - GL_TEXTURE_GEN_S;
    StateGroup::Floats values{};
    k.gl.glGetTexGenfv(axis, GL_TEXTURE_GEN_MODE, values.data());
    group.add_floats(coordinate[unit], Spelling::kEnum, values);
    const auto mode = static_cast<GLenum>(values[0]);
    if (mode != GL_OBJECT_LINEAR && mode != GL_EYE_LINEAR) continue;
    static constexpr char kPlanes[][12] = {"GL_S plane", "GL_T plane", "GL_R plane", "GL_Q plane"};
    k.gl.glGetTexGenfv(axis, mode == GL_EYE_LINEAR ? GL_EYE_PLANE : GL_OBJECT_PLANE, values.data());
    group.add_floats({0, kPlanes[axis - GL_S], unit}, Spelling::kFloat, values, 4);
  }
}

bool texture_environment(const Capture& k, StateGroup& group) {
  bool any = false;
  for (int unit = 0; unit < static_cast<int>(kFixedFunctionUnits); ++unit) {
    if (k.c.texture_units[unit].enabled == 0) continue;
    const OnUnit selected(k.gl, unit);
    texture_combiner(k, group, unit);
    if (!k.gl.es) generated_coordinates(k, group, unit);
    if (k.gl.at_least(20, kNever) && k.gl.enabled(GL_POINT_SPRITE)) {
      StateGroup::Floats replaces{};
      k.gl.glGetTexEnvfv(GL_POINT_SPRITE, GL_COORD_REPLACE, replaces.data());
      group.add_floats(NAMED(GL_COORD_REPLACE)[unit], Spelling::kBoolean, replaces);
    }
    any = true;
  }
  return any;
}

template <typename Fill>
framescope_state_id keep(Capture& k, const char* title, Fill fill) {
  StateGroup& group = state_group(k, title);
  const bool used = fill(k, group);
  return group.keep(k.c.out, title, !used);
}

}  // namespace

StateGroup& state_group(Capture& k, std::string_view title) {
  return k.state.groups.try_emplace(title, k.gl).first->second;
}

const PipelineState& pipeline_state(Capture& k) {
  PipelineState& state = k.state;
  if (!k.take(kState)) return state;
  state.written = kColor;
  state.scissor = keep(k, "Viewport and scissor", viewport);
  state.color_output = keep(k, "Colour output", color_output);
  state.of_draw = {state.scissor,
                   keep(k, "Rasterizer", rasterizer),
                   keep(k, "Depth", depth),
                   keep(k, "Stencil", stencil),
                   keep(k, "Blend", blend),
                   state.color_output,
                   keep(k, "Multisample", multisample)};
  if (k.gl.has_fixed_function) state.of_draw.push_back(keep(k, "Alpha test", alpha_test));

  if (state.condition.query != 0) state.of_draw.push_back(keep(k, "Conditional render", condition));

  state.feedback_active = k.gl.has_feedback_state &&
                          k.gl.integer(GL_TRANSFORM_FEEDBACK_ACTIVE) != 0 &&
                          k.gl.integer(GL_TRANSFORM_FEEDBACK_PAUSED) == 0;
  state.restarts_at_largest =
      k.gl.at_least(43, 30) && k.gl.enabled(GL_PRIMITIVE_RESTART_FIXED_INDEX);
  state.restart_index = -1;
  if (k.gl.at_least(31, kNever) && k.gl.enabled(GL_PRIMITIVE_RESTART))
    state.restart_index = static_cast<GLuint>(k.gl.integer(GL_PRIMITIVE_RESTART_INDEX));
  return state;
}

const PipelineState::Ids& fixed_function_state(Capture& k) {
  PipelineState::Ids& ids = k.state.fixed_function;
  if (!k.take(kFixedFunction)) return ids;
  if (k.gl.has_assembly_programs &&
      (k.gl.enabled(GL_VERTEX_PROGRAM_ARB) || k.gl.enabled(GL_FRAGMENT_PROGRAM_ARB))) {
    k.note("ARB assembly programs were not kept. Their draws are shown as fixed function.");
  }
  const auto side = [](GLenum face) {
    return [face](const Capture& of, StateGroup& group) { return material(of, group, face); };
  };
  ids = {keep(k, "Lighting", lighting), keep(k, "Material", side(GL_FRONT))};
  if (k.gl.integer(GL_LIGHT_MODEL_TWO_SIDE) != 0)
    ids.push_back(keep(k, "Back material", side(GL_BACK)));
  ids.insert(ids.end(), {keep(k, "Texture environment", texture_environment), keep(k, "Fog", fog),
                         keep(k, "Clip planes", clip_planes)});
  return ids;
}

framescope_state_id clear_state(Capture& k) {
  return keep(k, "Clear", [](const Capture& of, StateGroup& group) {
    group.floats(NAMED(GL_COLOR_CLEAR_VALUE), 4);
    group.floats(NAMED(GL_DEPTH_CLEAR_VALUE));
    group.integers(NAMED(GL_STENCIL_CLEAR_VALUE));
    group.boolean(NAMED(GL_DEPTH_WRITEMASK));
    stencil_mask(of, group, NAMED(GL_STENCIL_WRITEMASK));
    if (of.gl.at_least(30, 30)) group.flag(NAMED(GL_RASTERIZER_DISCARD));
    return true;
  });
}

framescope_state_id source_state(Capture& k, const Framebuffer& source) {
  return keep(k, "Source", [&source](const Capture& of, StateGroup& group) {
    if (&source == of.c.read_framebuffer && of.gl.at_least(0, 30))
      group.choice(NAMED(GL_READ_BUFFER));
    const auto add = [&](std::size_t slot, const char* name) {
      const Attachment& read = source.attachments[slot];
      if (read.level != 0 || read.layer != 0)
        group.add({0, name}, Spelling::kUnsigned, {read.level, read.layer}, 2);
    };
    const GLenum color = source.read_buffer - GL_COLOR_ATTACHMENT0;
    if (color < kColorSlots) add(color, "colour level and layer");
    add(FRAMESCOPE_SLOT_DEPTH, "depth level and layer");
    add(FRAMESCOPE_SLOT_STENCIL, "stencil level and layer");
    return true;
  });
}

}  // namespace framescope::gl
