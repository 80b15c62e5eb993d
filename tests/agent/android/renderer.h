// One window of the stand-in app, and what Android does to it.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>

namespace framescope::android::test {

/// The panel, held upright.
inline constexpr int kPanelWidth = 32;
inline constexpr int kPanelHeight = 48;
/// Two RGBA8 texels.
inline constexpr std::array<std::uint32_t, 2> kRedThenBlue = {0xff0000ff, 0xffff0000};

/// Each frame clears the window to blue, and makes one draw that fills its top or bottom half red.
class Renderer {
 public:
  virtual ~Renderer() = default;

  virtual void open_window() = 0;
  virtual void close_window() = 0;
  /// False if the window has gone.
  virtual bool draw() = 0;
  /// The phone is turned by a quarter, and the window stays.
  virtual void rotate() = 0;
  /// The window goes before the app has been told.
  virtual void lose_window() = 0;
};

std::unique_ptr<Renderer> gles_renderer(const std::string& package);
std::unique_ptr<Renderer> vulkan_renderer(const std::string& package, bool pre_rotates);

}  // namespace framescope::android::test
