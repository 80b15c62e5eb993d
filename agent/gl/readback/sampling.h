// Reads with a shader the textures that GL will not hand over.
#pragma once

#include "gl/readback/planes.h"

namespace framescope::gl::readback {

Problem sample(Access& gl, const Plane& plane, Canvas& canvas);
/// Finds the size of a texture made from an EGLImage, which only a shader is told.
Problem measure(Access& gl, Plane& plane);

}  // namespace framescope::gl::readback
