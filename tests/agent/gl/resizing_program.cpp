// A GLX program with a core context, whose window grows from 100 by 80 to 200 by 120 at frame 6
// of 12.
#include <GL/glx.h>

#include <array>

int main() {
  Display* display = XOpenDisplay(nullptr);
  if (display == nullptr) return 1;
  const std::array<int, 5> wanted = {GLX_DOUBLEBUFFER, True, GLX_RED_SIZE, 8, None};
  int count = 0;
  GLXFBConfig config = glXChooseFBConfig(display, DefaultScreen(display), wanted.data(), &count)[0];
  const XVisualInfo* visual = glXGetVisualFromFBConfig(display, config);
  const Window root = DefaultRootWindow(display);
  XSetWindowAttributes attributes{};
  attributes.colormap = XCreateColormap(display, root, visual->visual, AllocNone);
  const Window window = XCreateWindow(display, root, 0, 0, 100, 80, 0, visual->depth, InputOutput,
                                      visual->visual, CWColormap | CWBorderPixel, &attributes);
  XMapWindow(display, window);

  const auto create = reinterpret_cast<PFNGLXCREATECONTEXTATTRIBSARBPROC>(
      glXGetProcAddress(reinterpret_cast<const GLubyte*>("glXCreateContextAttribsARB")));
  const std::array<int, 3> version = {GLX_CONTEXT_MAJOR_VERSION_ARB, 4, None};
  GLXContext context = create(display, config, nullptr, True, version.data());
  glXMakeContextCurrent(display, window, window, context);

  for (int frame = 1; frame <= 12; ++frame) {
    if (frame == 6) {
      XResizeWindow(display, window, 200, 120);
      XSync(display, False);
      glViewport(0, 0, 200, 120);
    }
    glClear(GL_COLOR_BUFFER_BIT);
    glXSwapBuffers(display, window);
  }
  const GLenum error = glGetError();
  glXMakeContextCurrent(display, None, None, nullptr);
  glXDestroyContext(display, context);
  XCloseDisplay(display);
  return error == GL_NO_ERROR ? 0 : 1;
}
