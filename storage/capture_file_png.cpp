// PNG through libspng, with no conversion of any value.
#include "storage/capture_file_png.h"

#include <spng.h>

#include <algorithm>
#include <array>

namespace framescope::storage {
namespace {

constexpr std::array<std::uint8_t, 4> kColorTypeByChannels = {
    SPNG_COLOR_TYPE_GRAYSCALE, SPNG_COLOR_TYPE_GRAYSCALE_ALPHA, SPNG_COLOR_TYPE_TRUECOLOR,
    SPNG_COLOR_TYPE_TRUECOLOR_ALPHA};
/// Deflate cannot expand a byte to more than this.
constexpr std::size_t kMostExpansion = 1032;
/// Of text, colour profiles and the like, which may be compressed too.
constexpr std::size_t kMaxChunkBytes = 1U << 20;

using Context = std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)>;

/// Turns stored order into upright order, or the reverse.
void turn(std::string& texels, const capture::Picture& picture) {
  if (!picture.bottom_up()) return;
  const std::size_t row = texels.size() / picture.height();
  char* bottom = texels.data() + texels.size() - row;
  for (char* top = texels.data(); top < bottom; top += row, bottom -= row) {
    std::swap_ranges(top, top + row, bottom);
  }
}

}  // namespace

std::string encode_png(std::string texels, const capture::Picture& picture) {
  const auto check = [](int result) {
    if (result != 0) throw std::runtime_error(std::string("no PNG: ") + spng_strerror(result));
  };
  const Context context(spng_ctx_new(SPNG_CTX_ENCODER), spng_ctx_free);
  std::string png;
  spng_rw_fn* const append = [](spng_ctx*, void* to, void* bytes, std::size_t size) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(bytes), size);
    return 0;
  };
  spng_ihdr header{picture.width(),
                   picture.height(),
                   8,
                   kColorTypeByChannels.at(picture.channels() - 1),
                   0,
                   0,
                   0};
  check(spng_set_png_stream(context.get(), append, &png));
  check(spng_set_ihdr(context.get(), &header));
  // Trying every filter on every row takes longer than the compression.
  check(spng_set_option(context.get(), SPNG_FILTER_CHOICE, SPNG_FILTER_CHOICE_UP));
  check(spng_set_option(context.get(), SPNG_IMG_COMPRESSION_LEVEL, 1));
  turn(texels, picture);
  check(spng_encode_image(context.get(), texels.data(), texels.size(), SPNG_FMT_PNG,
                          SPNG_ENCODE_FINALIZE));
  return png;
}

std::string decode_png(std::string_view png, const capture::Picture& picture,
                       const std::string& name) {
  const auto check = [&](int result) {
    if (result != 0)
      throw capture::BadCapture(name + " is a damaged PNG: " + spng_strerror(result));
  };
  const Context context(spng_ctx_new(0), spng_ctx_free);
  spng_ihdr header{};
  check(spng_set_chunk_limits(context.get(), kMaxChunkBytes, kMaxChunkBytes));
  check(spng_set_png_buffer(context.get(), png.data(), png.size()));
  check(spng_get_ihdr(context.get(), &header));
  if (header.width != picture.width() || header.height != picture.height()) {
    throw capture::BadCapture(name + " is " + std::to_string(header.width) + "×" +
                              std::to_string(header.height) + ", but capture.json gives it " +
                              std::to_string(picture.width()) + "×" +
                              std::to_string(picture.height()));
  }
  if (header.bit_depth != 8 ||
      header.color_type != kColorTypeByChannels.at(picture.channels() - 1)) {
    throw capture::BadCapture(name + " does not have its picture's " +
                              std::to_string(picture.channels()) + " channels of 8 bits");
  }
  const std::size_t size = std::size_t{picture.width()} * picture.height() * picture.channels();
  if (size / kMostExpansion > png.size()) check(SPNG_EIDAT_TOO_SHORT);
  std::string texels(size, '\0');
  check(spng_decode_image(context.get(), texels.data(), texels.size(), SPNG_FMT_PNG, 0));
  turn(texels, picture);
  return texels;
}

}  // namespace framescope::storage
