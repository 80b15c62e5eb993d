// Translates shaders with glslang and SPIRV-Cross, each in a process with limits of its own.
#pragma once

#include "api/shader_translation.h"

namespace framescope::cli {

/// The source must be GLSL 3.30 or later, which is where SPIR-V for OpenGL starts.
api::ShaderTranslation translate_shader(api::ShaderStage stage, const std::string& source);

}  // namespace framescope::cli
