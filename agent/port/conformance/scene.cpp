// Also the example of the capture contract: `describe_quad` and `give_picture` hand over all three
// of its kinds of thing.
#include "port/conformance/scene.h"

#include <framescope_timeline.h>

#include "port/conformance/checks.h"
#include "port/conformance/surface.h"

namespace framescope::conformance {
namespace {

constexpr unsigned kSpriteSide = 40;
constexpr unsigned kSprites = 4;
constexpr std::int64_t kFramePeriod = kSecond / 60;

std::array<Surface::Texel, kSpriteSide * kSpriteSide> sprite_texels;
std::array<Surface::Texel, Surface::kMostWidth * Surface::kMostHeight> colour_texels;
std::array<Surface::Texel, Surface::kMostWidth * Surface::kMostHeight> screen_texels;
constexpr Surface kSprite(sprite_texels, kSpriteSide);
constexpr Surface kColour(colour_texels, Surface::kMostWidth);
constexpr Surface kScreen(screen_texels, Surface::kMostWidth);

/// `shade` gives the texel at each place.
template <class Shade>
void fill(const Surface& surface, Shade shade) {
  for (unsigned y = 0; y < surface.height; ++y) {
    for (unsigned x = 0; x < surface.width; ++x) surface.at(x, y) = shade(x, y);
  }
}

Surface::Texel bgra(unsigned red, unsigned green, unsigned blue, unsigned alpha = 255) {
  return {static_cast<std::uint8_t>(blue), static_cast<std::uint8_t>(green),
          static_cast<std::uint8_t>(red), static_cast<std::uint8_t>(alpha)};
}

/// Goes from 0 to `most` and back.
unsigned bounce(unsigned time, unsigned most) {
  const unsigned phase = time % (2 * most);
  return phase < most ? phase : 2 * most - phase;
}

/// As the engine's constant buffer lays it out.
struct Quad {
  std::array<std::uint32_t, 2> corner;
  std::array<std::uint32_t, 2> size;
};

framescope_texture_id give_texture(framescope_context* context, framescope_target_id target,
                                   const char* label, const Surface& surface) {
  const framescope_picture_info picture = surface.detiled();
  framescope_plane plane{};
  plane.picture = framescope_capture_picture(context, &picture, FRAMESCOPE_FOR_DATA);
  framescope_texture_info texture{};
  texture.target = target;
  texture.label = label;
  texture.format = "BGRA8";
  texture.width = surface.width;
  texture.height = surface.height;
  texture.plane_count = 1;
  texture.planes = &plane;
  return framescope_capture_texture(context, &texture);
}

void describe_quad(framescope_context* context, const char* program, framescope_texture_id texture,
                   const Quad& quad, bool keyed) {
  // They stand for what a console's shader compiler gives.
  constexpr std::array<std::uint8_t, 12> kVertexCode = {'Q', 'U', 'A',  'D',  0, 0,
                                                        1,   0,   0xfe, 0x80, 0, 0xbf};
  const std::array<std::uint8_t, 8> pixel_code = {'B', 'L', 'I', 'T', 0, keyed, 0x81, 0xbf};
  const std::array<framescope_shader, 2> shaders = {
      {{"vertex", "binary", kVertexCode.data(), kVertexCode.size()},
       {"fragment", "binary", pixel_code.data(), pixel_code.size()}}};

  const std::array<framescope_entry, 2> entries = {
      {{"Tile mode", "8x8, row by row"}, {"Colour key", keyed ? "Alpha 0" : "Off"}}};
  const framescope_state_info state{"Blitter", 0, entries.size(), entries.data()};
  const framescope_state_id group = framescope_capture_state(context, &state);

  const std::array<framescope_field, 2> fields = {
      {{"corner", "uint2", FRAMESCOPE_UINT32, 2, 1, 1, offsetof(Quad, corner), 0, 0, 0},
       {"size", "uint2", FRAMESCOPE_UINT32, 2, 1, 1, offsetof(Quad, size), 0, 0, 0}}};
  const framescope_layout_info layout{"Quad", 0, fields.size(), fields.data()};
  const framescope_block block{
      framescope_capture_layout(context, &layout), 0, 0, 0, sizeof quad, &quad};
  const framescope_input_info input{"source", 0, texture, 0};

  framescope_draw_detail detail{};
  detail.call = "Blit";
  detail.program = framescope_capture_program(context, program, shaders.data(), shaders.size());
  detail.state = &group;
  detail.blocks = &block;
  detail.inputs = &input;
  detail.state_count = detail.block_count = detail.input_count = 1;
  framescope_capture_draw(context, &detail);
}

void give_picture(framescope_context* context, const Surface& surface, framescope_moment moment) {
  const bool of_draw = moment == FRAMESCOPE_AFTER_DRAW;
  const std::uint64_t bytes = sizeof(Surface::Texel) * surface.width * surface.height;
  if (framescope_capturing(context) == 0 ||
      (of_draw && framescope_capture_wants_picture(context, surface.width, surface.height, bytes) ==
                      FRAMESCOPE_PICTURE_NONE)) {
    return;
  }
  const framescope_picture_info picture = surface.detiled();
  framescope_capture_output(
      context, 0, FRAMESCOPE_ASPECT_COLOR, moment,
      framescope_capture_picture(context, &picture,
                                 of_draw ? FRAMESCOPE_FOR_DRAW : FRAMESCOPE_FOR_PASS));
}

}  // namespace

Scene::Scene(const framescope_port& port, framescope_recording* recording)
    : port_(port),
      recording_(recording),
      context_(framescope_context_open(recording, "Render")),
      stream_(framescope_stream_open(recording, "Display", "software", "The CPU")),
      sprite_(make_target(FRAMESCOPE_TARGET_TEXTURE, "Ball", kSprite)),
      colour_(make_target(FRAMESCOPE_TARGET_TEXTURE, "Colour", kColour)),
      screen_(make_target(FRAMESCOPE_TARGET_SCREEN, "Screen", kScreen)),
      salt_(static_cast<unsigned>(now(port) / 1000 % 1'000'000)) {
  framescope_thread_name(recording, "Render");
  fill(kSprite, [](unsigned x, unsigned y) {
    const unsigned across = 2 * x + 1 - kSpriteSide;
    const unsigned down = 2 * y + 1 - kSpriteSide;
    const bool inside = across * across + down * down < kSpriteSide * kSpriteSide;
    return bgra(255, 60 + 4 * y, 2 * x, inside ? 255 : 0);
  });
}

framescope_target_id Scene::make_target(framescope_target_kind kind, const char* label,
                                        const Surface& surface) {
  framescope_target_info info{};
  info.kind = kind;
  info.label = framescope_name(recording_, label);
  info.format = framescope_name(recording_, "BGRA8");
  info.width = surface.width;
  info.height = surface.height;
  info.stream = kind == FRAMESCOPE_TARGET_SCREEN ? stream_ : 0;
  return framescope_target_create(context_, &info);
}

framescope_pass_id Scene::begin_pass(const char* label, framescope_target_id target) {
  const framescope_attachment attachment{target, 0, 0, 0};
  framescope_pass_info info{};
  info.label = framescope_name(recording_, label);
  info.attachments = &attachment;
  info.attachment_count = 1;
  const framescope_pass_id pass = framescope_pass_begin(context_, &info);
  pass_began_ = now(port_);
  return pass;
}

// The CPU is this scene's GPU, so the port's clock gives its timestamps.
void Scene::end_pass(framescope_pass_id pass, const Surface& drawn) {
  const std::int64_t ended = now(port_);
  give_picture(context_, drawn, FRAMESCOPE_AFTER_PASS);
  framescope_pass_end(context_);
  framescope_gpu_timestamps(context_, pass, static_cast<std::uint64_t>(pass_began_),
                            static_cast<std::uint64_t>(ended));
}

void Scene::report_quad(const char* label, const char* program, framescope_target_id reads) {
  framescope_draw_info draw{};
  draw.mode = FRAMESCOPE_MODE_TRIANGLE_STRIP;
  draw.label = framescope_name(recording_, label);
  draw.program = framescope_name(recording_, program);
  draw.vertices = 4;
  framescope_reads(context_, &reads, 1);
  framescope_draw(context_, &draw);
}

void Scene::draw_sprites() {
  const framescope_pass_id pass = begin_pass("Sprites", colour_);
  const unsigned red = 10 + salt_ / 10'000 % 20;
  fill(kColour, [&](unsigned, unsigned) { return bgra(red, 40, 110); });
  const std::array<double, 4> cleared = {red / 255.0, 40 / 255.0, 110 / 255.0, 1};
  framescope_capture_cleared(context_, 0, FRAMESCOPE_ASPECT_COLOR, cleared.data(), cleared.size());
  framescope_draw_info clear{};
  clear.kind = FRAMESCOPE_CLEAR;
  framescope_draw(context_, &clear);
  give_picture(context_, kColour, FRAMESCOPE_AFTER_DRAW);

  for (unsigned sprite = 0; sprite < kSprites; ++sprite) {
    const Quad quad{{bounce(salt_ + frame_ * 2 + sprite * 50, kColour.width - kSpriteSide),
                     bounce(salt_ / 400 + frame_ + sprite * 70, kColour.height - kSpriteSide)},
                    {kSpriteSide, kSpriteSide}};
    for (unsigned y = 0; y < kSpriteSide; ++y) {
      for (unsigned x = 0; x < kSpriteSide; ++x) {
        const Surface::Texel& texel = kSprite.at(x, y);
        if (texel[3] != 0) kColour.at(quad.corner[0] + x, quad.corner[1] + y) = texel;
      }
    }
    report_quad("Ball", "Keyed blit", sprite_);
    if (framescope_capturing(context_) == 0) continue;
    describe_quad(context_, "Keyed blit", give_texture(context_, sprite_, "Ball", kSprite), quad,
                  true);
    give_picture(context_, kColour, FRAMESCOPE_AFTER_DRAW);
  }
  end_pass(pass, kColour);
}

void Scene::draw_screen() {
  const framescope_pass_id pass = begin_pass("Scan lines", screen_);
  fill(kScreen, [](unsigned x, unsigned y) {
    const Surface::Texel& texel = kColour.at(x, y);
    return y % 4 == 3 ? bgra(texel[2] / 2U, texel[1] / 2U, texel[0] / 2U) : texel;
  });
  report_quad("Whole screen", "Scan lines", colour_);
  if (framescope_capturing(context_) != 0) {
    describe_quad(context_, "Scan lines", give_texture(context_, colour_, "Colour", kColour),
                  {{0, 0}, {kScreen.width, kScreen.height}}, false);
  }
  end_pass(pass, kScreen);
}

void Scene::answer_preview() {
  framescope_preview_request request;
  if (framescope_preview_wanted(context_, &request) == 0) return;
  const Surface& surface = request.target == sprite_   ? kSprite
                           : request.target == colour_ ? kColour
                                                       : kScreen;
  const framescope_picture_info picture = surface.detiled();
  framescope_preview(context_, request.serial, &picture, nullptr);
}

void Scene::play_frame() {
  const std::int64_t began = now(port_);
  framescope_frame_begin(context_);
  if (frame_++ % 60 == 0) framescope_gpu_calibrate(context_, static_cast<std::uint64_t>(began));
  draw_sprites();
  draw_screen();
  answer_preview();
  framescope_pump(recording_);
  framescope_present_begin(context_);
  if (const std::int64_t left = began + kFramePeriod - now(port_); left > 0) rest(port_, left);
  framescope_present(context_, stream_);
}

}  // namespace framescope::conformance
