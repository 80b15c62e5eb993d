/* An editor that draws only when something changes, and tells the timeline what it does. It has no
 * GPU: a packet's work is a sleep, and the device's clock is the recording's.
 *
 *   framescope run -- build/bin/framescope-example-timeline [FRAMES [IDLE_MS]]
 */
#include <framescope_timeline.h>
#include <stdlib.h>

#include "platform_sleep.h"

int main(int argc, char** argv) {
  const long frames = argc > 1 ? strtol(argv[1], NULL, 10) : 100;
  const long idle_ms = argc > 2 ? strtol(argv[2], NULL, 10) : 100;

  framescope_recording* recording = framescope_start(NULL);
  framescope_thread_name(recording, "Editor");
  const framescope_stream_id window =
      framescope_stream_open(recording, "Window", "software", "CPU");
  const framescope_presentation_info presentation = {.path = FRAMESCOPE_PATH_CPU,
                                                     .reason = "This example has no GPU.",
                                                     .pacing = FRAMESCOPE_PACING_ON_DEMAND,
                                                     .sync = FRAMESCOPE_SYNC_FREE};
  framescope_presentation(recording, window, &presentation);

  framescope_context* uploads = framescope_context_open(recording, "Uploads");
  framescope_context* context = framescope_context_open(recording, "Rendering");
  framescope_context_queue(uploads, framescope_name(recording, "Copy"));
  framescope_context_queue(context, framescope_name(recording, "Graphics"));

  for (long frame = 1; frame <= frames; ++frame) {
    sleep_ms(idle_ms);
    framescope_frame_begin(context);
    framescope_gpu_calibrate(context, framescope_now(recording));

    framescope_phase(context, framescope_name(recording, "Edit"));
    const framescope_parameter parameters[] = {
        {.key = framescope_name(recording, "tool"), .type = FRAMESCOPE_TEXT, .text = "brush"},
        {.key = framescope_name(recording, "strokes"), .integer = frame}};
    const framescope_mark_info stroke = {.name = framescope_name(recording, "Stroke"),
                                         .parameters = parameters,
                                         .parameter_count = 2};
    framescope_mark(context, &stroke);
    framescope_budget(context, framescope_name(recording, "Strokes"), FRAMESCOPE_UNIT_COUNT,
                      (double)frame, 8, frame > 8 ? (double)frame - 8 : 0);
    const framescope_dependency upload = {framescope_packet(uploads, NULL),
                                          framescope_name(recording, "Strokes uploaded")};
    sleep_ms(1);
    framescope_packet_finished(uploads, upload.packet);

    framescope_phase(context, framescope_name(recording, "Draw"));
    const framescope_pass_info pass = {.label = framescope_name(recording, "Canvas")};
    framescope_pass_begin(context, &pass);
    framescope_pass_end(context);
    const framescope_packet_info info = {
        .label = framescope_name(recording, "Canvas"), .waits = &upload, .wait_count = 1};
    const framescope_packet_id packet = framescope_packet(context, &info);

    const int64_t began = framescope_now(recording);
    sleep_ms(2);
    framescope_packet_timestamps(context, packet, began, framescope_now(recording));
    framescope_waited(context, FRAMESCOPE_WAIT_FENCE, framescope_name(recording, "Frame fence"),
                      began);
    framescope_present(context, window);
  }

  framescope_stop(recording, 2000);
  return 0;
}
