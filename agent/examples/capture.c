/* An engine that hands a capture its own pictures, buffers and state, as a console port would. Its
 * "GPU" is a few loops: it draws three textured triangles into a float target whose rows are
 * padded, and tone-maps that to the screen. It asks for a capture of its tenth frame, and answers
 * the dashboard's requests too.
 *
 *   framescope run -- build/bin/framescope-example-capture [FRAMES]
 */
#include <framescope_capture.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "platform_sleep.h"

enum { WIDTH = 160, HEIGHT = 120, PITCH = 192, TRIANGLES = 3 };

typedef struct Vertex {
  float position[2];
  float uv[2];
} Vertex;

typedef struct Constants {
  float tint[3];
  float shift;
} Constants;

static const Vertex mesh[3] = {
    {{-0.4F, -0.6F}, {0, 0}}, {{0.4F, -0.6F}, {1, 0}}, {{0, 0.6F}, {0, 1}}};
static const uint8_t checker[2][2] = {{255, 96}, {96, 255}};
static const char lit_source[] =
    "float3 main(float2 uv : TEXCOORD) : SV_Target {\n"
    "  return tint * checker.Sample(nearest, uv * 2).r;\n"
    "}\n";
static float scene[HEIGHT][PITCH][3];
static uint8_t screen[HEIGHT][WIDTH][3];

static const framescope_picture_info scene_picture = {FRAMESCOPE_FLOAT32, 3, WIDTH, HEIGHT,
                                                      sizeof scene[0],    0, scene};
static const framescope_picture_info screen_picture = {
    FRAMESCOPE_UNORM8, 3, WIDTH, HEIGHT, 0, 0, screen};

static void draw_triangle(const Constants* constants) {
  const float* corner = mesh[0].position;
  for (int y = 0; y < HEIGHT; ++y) {
    for (int x = 0; x < WIDTH; ++x) {
      const float across = 2 * (float)x / WIDTH - 1 - constants->shift - corner[0];
      const float v = (1 - 2 * (float)y / HEIGHT - corner[1]) / (mesh[2].position[1] - corner[1]);
      const float u = across / (mesh[1].position[0] - corner[0]) - v / 2;
      if (u < 0 || v < 0 || u + v > 1) continue;
      const float texel = (float)checker[(int)(v * 4) % 2][(int)(u * 4) % 2] / 255;
      for (int channel = 0; channel < 3; ++channel) {
        scene[y][x][channel] = constants->tint[channel] * texel;
      }
    }
  }
}

static void tone_map(void) {
  for (int y = 0; y < HEIGHT; ++y) {
    for (int x = 0; x < WIDTH; ++x) {
      for (int channel = 0; channel < 3; ++channel) {
        screen[y][x][channel] = (uint8_t)(255 * scene[y][x][channel] / (1 + scene[y][x][channel]));
      }
    }
  }
}

static void keep_output(framescope_context* context, framescope_moment moment,
                        const framescope_picture_info* picture) {
  const framescope_purpose purpose =
      moment == FRAMESCOPE_AFTER_DRAW ? FRAMESCOPE_FOR_DRAW : FRAMESCOPE_FOR_PASS;
  framescope_capture_output(context, 0, FRAMESCOPE_ASPECT_COLOR, moment,
                            framescope_capture_picture(context, picture, purpose));
}

static framescope_input_info keep_input(framescope_context* context, const char* name,
                                        framescope_target_id target, const char* format,
                                        const framescope_picture_info* picture) {
  const framescope_plane plane = {
      .picture = framescope_capture_picture(context, picture, FRAMESCOPE_FOR_DATA)};
  const framescope_texture_info texture = {.target = target,
                                           .label = name,
                                           .format = format,
                                           .width = picture->width,
                                           .height = picture->height,
                                           .plane_count = 1,
                                           .planes = &plane};
  return (framescope_input_info){.name = name,
                                 .texture = framescope_capture_texture(context, &texture)};
}

/* Everything is described again for each draw. That costs a hash, and equal things are kept once.
 */
static void keep_triangle(framescope_context* context, const Constants* constants) {
  const framescope_buffer_info vertices = {.label = "Triangle", .bytes = sizeof mesh, .data = mesh};
  const framescope_buffer_id buffer = framescope_capture_buffer(context, &vertices);
  const framescope_attribute attributes[] = {
      {"position",
       0,
       buffer,
       offsetof(Vertex, position),
       sizeof(Vertex),
       FRAMESCOPE_FLOAT32,
       2,
       0,
       0,
       {0}},
      {"uv", 1, buffer, offsetof(Vertex, uv), sizeof(Vertex), FRAMESCOPE_FLOAT32, 2, 0, 0, {0}}};
  const framescope_geometry_info geometry = {.attributes = attributes, .attribute_count = 2};
  const framescope_range range = {.count = 3, .instances = 1};

  const framescope_field fields[] = {
      {.name = "tint", .type = "float3", .component = FRAMESCOPE_FLOAT32, .rows = 3},
      {.name = "shift",
       .type = "float",
       .component = FRAMESCOPE_FLOAT32,
       .offset = offsetof(Constants, shift)}};
  const framescope_layout_info layout = {.name = "PerDraw", .field_count = 2, .fields = fields};
  const framescope_block block = {.layout = framescope_capture_layout(context, &layout),
                                  .size = sizeof *constants,
                                  .data = constants};

  const framescope_entry entries[] = {{"Cull mode", "none"}, {"Fill mode", "solid"}};
  const framescope_state_info rasterizer = {
      .name = "Rasterizer", .entry_count = 2, .entries = entries};
  const framescope_state_id state = framescope_capture_state(context, &rasterizer);
  const framescope_shader shader = {"fragment", "hlsl", lit_source, sizeof lit_source - 1};
  const framescope_picture_info texels = {FRAMESCOPE_UNORM8, 1, 2, 2, 0, 0, checker};
  const framescope_input_info input = keep_input(context, "checker", 0, "R8", &texels);

  const framescope_draw_detail detail = {
      .call = "Draw(3, 0)",
      .program = framescope_capture_program(context, "lit", &shader, 1),
      .geometry = framescope_capture_geometry(context, &geometry),
      .state = &state,
      .state_count = 1,
      .blocks = &block,
      .block_count = 1,
      .inputs = &input,
      .input_count = 1,
      .ranges = &range,
      .range_count = 1};
  framescope_capture_draw(context, &detail);
  if (framescope_capture_wants_picture(context, WIDTH, HEIGHT,
                                       sizeof scene[0][0] * WIDTH * HEIGHT)) {
    keep_output(context, FRAMESCOPE_AFTER_DRAW, &scene_picture);
  }
}

static void render(framescope_context* context, const framescope_pass_info* passes,
                   framescope_name_id lit, long frame) {
  const uint32_t capturing = framescope_capturing(context);
  const framescope_draw_info triangle = {
      .mode = FRAMESCOPE_MODE_TRIANGLES, .program = lit, .vertices = 3};
  const framescope_draw_info full_screen = {.mode = FRAMESCOPE_MODE_TRIANGLES, .vertices = 3};

  framescope_pass_begin(context, &passes[0]);
  if (capturing) {
    const double black[3] = {0};
    keep_output(context, FRAMESCOPE_BEFORE_PASS, &scene_picture);
    framescope_capture_cleared(context, 0, FRAMESCOPE_ASPECT_COLOR, black, 3);
  }
  memset(scene, 0, sizeof scene);
  for (int index = 0; index < TRIANGLES; ++index) {
    Constants constants = {{0.25F, 0.25F, 0.25F},
                           0.4F * (float)(index - 1) + (float)(frame % 100) / 500};
    constants.tint[index] = 6;
    framescope_capture_call(context, "SetConstants(0, PerDraw)");
    draw_triangle(&constants);
    framescope_draw(context, &triangle);
    if (capturing) keep_triangle(context, &constants);
  }
  if (capturing) keep_output(context, FRAMESCOPE_AFTER_PASS, &scene_picture);

  framescope_pass_begin(context, &passes[1]);
  if (capturing) keep_output(context, FRAMESCOPE_BEFORE_PASS, &screen_picture);
  tone_map();
  framescope_draw(context, &full_screen);
  if (capturing) {
    const framescope_input_info input =
        keep_input(context, "scene", passes[1].reads[0], "RGB32F", &scene_picture);
    const framescope_draw_detail detail = {
        .call = "Draw(3, 0)", .inputs = &input, .input_count = 1};
    framescope_capture_draw(context, &detail);
    keep_output(context, FRAMESCOPE_AFTER_PASS, &screen_picture);
  }
}

int main(int argc, char** argv) {
  const long frames = argc > 1 ? strtol(argv[1], NULL, 10) : 3600;
  framescope_recording* recording = framescope_start(NULL);
  const framescope_stream_id window = framescope_stream_open(recording, "TV", "software", "CPU");
  framescope_context* context = framescope_context_open(recording, "Render thread");

  const framescope_target_info scene_info = {.label = framescope_name(recording, "Scene colour"),
                                             .format = framescope_name(recording, "RGB32F"),
                                             .width = WIDTH,
                                             .height = HEIGHT};
  const framescope_target_info screen_info = {.kind = FRAMESCOPE_TARGET_SCREEN,
                                              .format = framescope_name(recording, "RGB8"),
                                              .width = WIDTH,
                                              .height = HEIGHT,
                                              .stream = window};
  const framescope_attachment targets[] = {
      {.target = framescope_target_create(context, &scene_info)},
      {.target = framescope_target_create(context, &screen_info)}};
  const framescope_pass_info passes[] = {{.label = framescope_name(recording, "Scene"),
                                          .attachments = &targets[0],
                                          .attachment_count = 1},
                                         {.label = framescope_name(recording, "Tone map"),
                                          .attachments = &targets[1],
                                          .attachment_count = 1,
                                          .reads = &targets[0].target,
                                          .read_count = 1}};

  uint64_t capture = 0;
  for (long frame = 1; frame <= frames; ++frame) {
    if (frame == 10) capture = framescope_capture_request(recording, NULL);
    framescope_frame_begin(context);
    render(context, passes, framescope_name(recording, "lit"), frame);

    framescope_preview_request preview = {0};
    if (framescope_preview_wanted(context, &preview)) {
      const framescope_picture_info* picture =
          preview.target == targets[0].target ? &scene_picture : &screen_picture;
      framescope_preview(context, preview.serial,
                         preview.aspect == FRAMESCOPE_ASPECT_COLOR ? picture : NULL,
                         "This engine has no depth or stencil.");
    }
    framescope_present(context, window);
    sleep_ms(16);
  }

  printf("%016llx\n", (unsigned long long)capture);
  framescope_stop(recording, 10000);
  return 0;
}
