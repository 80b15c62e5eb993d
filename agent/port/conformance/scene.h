// A few sprites drawn in software into tiled memory, and reported as a console's engine would.
#pragma once

#include <framescope_capture.h>
#include <framescope_port.h>

#include <cstdint>

namespace framescope::conformance {

class Surface;

/// There is one at a time, since its surfaces are static.
class Scene {
 public:
  Scene(const framescope_port& port, framescope_recording* recording);

  /// Draws, presents, pumps, and rests until a sixtieth of a second is over.
  void play_frame();

 private:
  framescope_target_id make_target(framescope_target_kind kind, const char* label,
                                   const Surface& surface);
  framescope_pass_id begin_pass(const char* label, framescope_target_id target);
  void end_pass(framescope_pass_id pass, const Surface& drawn);
  void report_quad(const char* label, const char* program, framescope_target_id reads);

  void draw_sprites();
  void draw_screen();
  void answer_preview();

  const framescope_port& port_;
  framescope_recording* recording_;
  framescope_context* context_;
  framescope_stream_id stream_;
  framescope_target_id sprite_;
  framescope_target_id colour_;
  framescope_target_id screen_;
  std::int64_t pass_began_ = 0;
  unsigned frame_ = 0;
  /// Differs between runs. The server is never sent a picture that it has from an earlier one.
  unsigned salt_;
};

}  // namespace framescope::conformance
