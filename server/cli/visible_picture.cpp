// Chooses how to map a picture's values to colours, and encodes the result.
#include "cli/visible_picture.h"

#include <spng.h>

#include <algorithm>
#include <array>
#include <memory>
#include <stdexcept>

#include "analysis/capture_numbers.h"
#include "cli/terminal.h"

namespace framescope::cli {
namespace {

using capture::Component;

/// A picture of a few texels is enlarged to about this, so that a model can see it.
constexpr std::uint32_t kLeastPictureSide = 64;

struct ValueRange {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  void add(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  [[nodiscard]] bool is_empty() const { return low > high; }
};

std::string brief_number(double value) {
  std::array<char, 32> digits{};
  std::snprintf(digits.data(), digits.size(), "%.5g", value);
  return digits.data();
}

struct Mapping {
  /// Light is compressed as x / (1 + x) if it passes 1, and then encoded as sRGB.
  bool light = false;
  ValueRange range;
  std::string legend;

  [[nodiscard]] char shade(double value) const {
    double level = 0;
    if (light) {
      level = range.high > 1 ? value / (1 + value) : value;
      level = level <= 0.0031308 ? 12.92 * level : 1.055 * std::pow(level, 1 / 2.4) - 0.055;
    } else {
      // Halved, so that no range overflows.
      const double span = range.high / 2 - range.low / 2;
      level = span > 0 ? (value / 2 - range.low / 2) / span : value;
    }
    return static_cast<char>(std::lround(std::clamp(level, 0.0, 1.0) * 255));
  }
};

/// `inner` leaves out 0 and 1, which is where depth is cleared to.
Mapping choose_mapping(const analysis::PictureLayout& layout, capture::Aspect aspect,
                       const ValueRange& all, const ValueRange& inner) {
  const auto is = [&](std::initializer_list<Component> components) {
    return std::count(components.begin(), components.end(), layout.component) > 0;
  };
  if (all.is_empty()) return {false, {0, 1}, "No value is finite."};
  const std::string values = all.low == all.high ? "Every value is " + brief_number(all.low)
                                                 : "Values run from " + brief_number(all.low) +
                                                       " to " + brief_number(all.high);
  if (aspect == capture::Aspect::Color) {
    if (is({Component::Unorm8, Component::Unorm16, Component::Unorm32})) {
      return {false, {0, 1}, values + ", and are shown as stored."};
    }
    if (is({Component::Float16, Component::Float32, Component::Float64}) && layout.channels >= 3 &&
        all.low >= 0) {
      return {true, all,
              values + (all.high > 1 ? ", and are shown as tone-mapped light."
                                     : ", and are shown as linear light.")};
    }
  }
  const ValueRange fit = aspect == capture::Aspect::Depth && inner.low < inner.high ? inner : all;
  return {false, fit,
          values + (fit.low == fit.high ? "."
                                        : "; " + brief_number(fit.low) + " is shown darkest and " +
                                              brief_number(fit.high) + " brightest.")};
}

std::string rgb_png(const std::string& rgb, std::uint32_t width, std::uint32_t height) {
  const std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)> encoder(spng_ctx_new(SPNG_CTX_ENCODER),
                                                                    spng_ctx_free);
  spng_ihdr header{width, height, 8, SPNG_COLOR_TYPE_TRUECOLOR, 0, 0, 0};
  spng_set_option(encoder.get(), SPNG_ENCODE_TO_BUFFER, 1);
  spng_set_ihdr(encoder.get(), &header);
  int error =
      spng_encode_image(encoder.get(), rgb.data(), rgb.size(), SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE);
  std::size_t size = 0;
  const std::unique_ptr<void, decltype(&std::free)> png(
      error == 0 ? spng_get_png_buffer(encoder.get(), &size, &error) : nullptr, std::free);
  if (!png) throw std::runtime_error(std::string("cannot make a PNG: ") + spng_strerror(error));
  return {static_cast<const char*>(png.get()), size};
}

}  // namespace

VisiblePicture make_visible(const analysis::Texels& texels, capture::Aspect aspect) {
  const analysis::PictureLayout& layout = texels.layout;
  const std::size_t count = std::size_t{layout.width} * layout.height;
  if (count == 0 || layout.channels < 1 || layout.channels > 4 ||
      analysis::is_packed(layout.component) ||
      texels.bytes.size() != count * layout.texel_bytes()) {
    throw std::runtime_error("the picture's bytes do not fit its layout");
  }
  const std::size_t channels = std::min(layout.channels, 3U);
  const auto value_at = [&](std::size_t texel, std::size_t channel) {
    return analysis::number_at(layout.component, texels.bytes.data() + texel * layout.texel_bytes(),
                               channel);
  };
  ValueRange all;
  ValueRange inner;
  bool marked = false;
  for (std::size_t index = 0; index < count * channels; ++index) {
    const double value = value_at(index / channels, index % channels);
    marked = marked || !std::isfinite(value);
    if (std::isfinite(value)) all.add(value);
    if (value > 0 && value < 1) inner.add(value);
  }
  const Mapping mapping = choose_mapping(layout, aspect, all, inner);
  const auto colour_at = [&](std::size_t texel) {
    std::string colour(3, '\0');
    for (std::size_t channel = 0; channel < channels; ++channel) {
      const double value = value_at(texel, channel);
      if (std::isnan(value)) return std::string{'\xff', '\0', '\xff'};
      if (std::isinf(value)) return std::string{'\0', '\xff', '\xff'};
      colour[channel] = mapping.shade(value);
    }
    return channels == 1 ? std::string(3, colour[0]) : colour;
  };

  const std::uint32_t scale =
      std::max(1U, kLeastPictureSide / std::max(layout.width, layout.height));
  std::string rgb;
  for (std::uint32_t y = 0; y < layout.height * scale; ++y) {
    const std::size_t row = layout.bottom_up ? layout.height - 1 - y / scale : y / scale;
    for (std::uint32_t x = 0; x < layout.width * scale; ++x)
      rgb += colour_at(row * layout.width + x / scale);
  }
  return {rgb_png(rgb, layout.width * scale, layout.height * scale),
          listed({mapping.legend, marked ? "NaN is magenta, and infinity cyan." : "",
                  layout.channels == 4 ? "Alpha is not shown." : ""},
                 " ")};
}

}  // namespace framescope::cli
