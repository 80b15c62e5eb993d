/* An engine that reports through the C API. It has no GPU: its passes fill arrays on the CPU, and
 * it times them as an engine times its command lists, reading the timestamps three frames later.
 *
 *   framescope run -- build/bin/framescope-example-c [FRAMES]
 */
#include <framescope.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SIZE = 256, PASSES = 2, FRAMES_IN_FLIGHT = 3 };

typedef struct Query {
  framescope_pass_id pass;
  uint64_t begin;
  uint64_t end;
} Query;

static volatile float pixels[SIZE * SIZE];

/* This device's clock has 32 bits, and ticks every 10 ns. */
static uint64_t device_ticks(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return (uint32_t)(now.tv_sec * 100000000 + now.tv_nsec / 10);
}

static Query render(framescope_context* context, const framescope_pass_info* pass,
                    framescope_name_id program, uint32_t draws) {
  Query query = {framescope_pass_begin(context, pass), device_ticks(), 0};
  for (uint32_t index = 0; index < draws; ++index) {
    for (int pixel = 0; pixel < SIZE * SIZE; ++pixel) pixels[pixel] = pixels[pixel] / 2 + 1;
    const framescope_draw_info draw = {
        .mode = FRAMESCOPE_MODE_TRIANGLES, .program = program, .vertices = 36};
    framescope_draw(context, &draw);
  }
  query.end = device_ticks();
  framescope_pass_end(context);
  return query;
}

int main(int argc, char** argv) {
  const long frames = argc > 1 ? strtol(argv[1], NULL, 10) : 600;

  framescope_recording* recording = framescope_start(NULL);
  framescope_quality(recording, "high", 1.0);
  const framescope_stream_id window =
      framescope_stream_open(recording, "Window", "software", "CPU");
  framescope_context* context = framescope_context_open(recording, "Render thread");
  framescope_gpu_clock(context, 10.0, 32);

  const framescope_target_info scene_info = {.label = framescope_name(recording, "Scene colour"),
                                             .format = framescope_name(recording, "R32F"),
                                             .width = SIZE,
                                             .height = SIZE,
                                             .bytes = sizeof pixels};
  const framescope_target_info screen_info = {
      .kind = FRAMESCOPE_TARGET_SCREEN, .width = SIZE, .height = SIZE, .stream = window};
  const framescope_attachment scene = {.target = framescope_target_create(context, &scene_info)};
  const framescope_attachment screen = {.target = framescope_target_create(context, &screen_info)};
  const framescope_pass_info passes[PASSES] = {
      {.label = framescope_name(recording, "Scene"), .attachments = &scene, .attachment_count = 1},
      {.label = framescope_name(recording, "Tone map"),
       .attachments = &screen,
       .attachment_count = 1,
       .reads = &scene.target,
       .read_count = 1}};

  Query queries[FRAMES_IN_FLIGHT][PASSES] = {0};
  for (long frame = 0; frame < frames + FRAMES_IN_FLIGHT; ++frame) {
    Query* slot = queries[frame % FRAMES_IN_FLIGHT];
    for (int pass = 0; pass < PASSES; ++pass) {
      framescope_gpu_timestamps(context, slot[pass].pass, slot[pass].begin, slot[pass].end);
    }
    if (frame >= frames) continue;

    framescope_span_begin(context, framescope_name(recording, "Render"));
    slot[0] = render(context, &passes[0], framescope_name(recording, "lit"), 20);
    slot[1] = render(context, &passes[1], framescope_name(recording, "tone map"), 1);
    framescope_span_end(context);
    framescope_counter(context, framescope_name(recording, "Enemies"), 12);
    if (frame == 0) {
      framescope_event(context, FRAMESCOPE_NOTE, framescope_name(recording, "Level"), "Harbour");
    }
    framescope_submit(context);
    framescope_present(context, window);
  }

  printf("%s\n", framescope_recording_id(recording));
  framescope_stop(recording, 2000);
  return 0;
}
