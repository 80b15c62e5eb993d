// Android's libEGL over Mesa's, as far as a GLES layer can tell.
#pragma once

#include <EGL/egl.h>

#include <string>

namespace framescope::android::test {

/// An ANativeWindow. Below the layer it is a pbuffer.
struct NativeWindow {
  int width = 0;
  int height = 0;
  bool lost = false;
};

/// Loads the layer that the phone's settings name for this app, if any.
void load_gles_layer(const std::string& package);
/// What the app's call of that name reaches.
void* gles_entry(const char* name);

}  // namespace framescope::android::test
