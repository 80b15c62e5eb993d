// An item is first hashed, to find an equal one and to bound its size, and only then written.
#include "core/capture/items.h"

#include <charconv>
#include <cmath>

#include "core/capture/hashing.h"
#include "core/capture/pictures.h"
#include "core/names.h"

namespace framescope::core {
namespace {

constexpr std::size_t kPageBytes = 64U << 10;
constexpr std::size_t kBlobTableBytes = 80;

template <class T>
std::uint32_t checked(std::uint32_t id, const List<T>& list) {
  return id <= list.size() ? id : 0;
}

template <class Enum>
Enum at_most(int value, Enum last) {
  return value >= 0 && value <= static_cast<int>(last) ? static_cast<Enum>(value) : Enum{};
}

capture::Component component_of(framescope_component component) {
  return at_most(component, capture::Component::MAX);
}

std::uint32_t at_least_one(std::uint32_t count) { return std::max(count, 1U); }

std::uint8_t one_to_four(std::uint32_t count) {
  return static_cast<std::uint8_t>(std::clamp(count, 1U, 4U));
}

}  // namespace

NumberText::NumberText(std::span<const double> numbers) {
  char* at = text_.data();
  for (const double number : numbers.first(std::min<std::size_t>(numbers.size(), 4))) {
    if (at != text_.data()) *at++ = ' ';
    const auto single = static_cast<float>(number);
    // A whole number is spelt out, since a float's shortest form can stand for another one.
    const bool is_float = single == number && std::abs(number) < (1 << 24);
    at = (is_float ? std::to_chars(at, &text_.back(), single)
                   : std::to_chars(at, &text_.back(), number))
             .ptr;
  }
  size_ = at - text_.data();
}

class Items::Key {
 public:
  /// The letter keeps items of different kinds apart.
  explicit Key(char kind) : hash_(kind) {}

  /// Adds a table with these fields.
  template <class... Fields>
  Key& operator()(Fields... fields) {
    bytes_ += kTableBytes;
    (add(fields), ...);
    return *this;
  }
  void add(std::span<const std::byte> bytes) {
    hash_ = XXH3_64bits_withSeed(bytes.data(), bytes.size(), hash_ + 1);
  }
  std::uint64_t hash() const { return hash_; }
  std::size_t bytes() const { return bytes_; }

 private:
  void add(const char* text) { add(bounded_text(text)); }
  void add(std::string_view text) {
    bytes_ += text.size();
    add(std::as_bytes(std::span(text)));
  }
  template <class Number>
  requires std::is_arithmetic_v<Number> || std::is_enum_v<Number>
  void add(Number number) { add(std::as_bytes(std::span(&number, 1))); }

  std::uint64_t hash_;
  std::size_t bytes_ = 0;
};

Items::Items(Memory& memory, Blobs& blobs, std::span<std::uint8_t> block)
    : memory_(memory),
      blobs_(blobs),
      builder_(block),
      index_(memory),
      scratch_(memory),
      numbers_(memory),
      pictures_(memory),
      buffers_(memory),
      textures_(memory),
      states_(memory),
      programs_(memory),
      layouts_(memory),
      geometries_(memory),
      device_(memory),
      targets_(memory) {}

bool Items::fits(std::size_t bytes) {
  full_ |= builder_.room() < promised_ + bytes;
  return !full_;
}

bool Items::promise(std::size_t bytes) {
  if (fits(bytes)) promised_ += bytes;
  return !full_;
}

template <class Row, class Make>
std::uint32_t Items::once(List<Row>& list, const Key& key, Make make) {
  if (const std::uint64_t known = index_.find(key.hash())) return static_cast<std::uint32_t>(known);
  full_ |= list.size() == wire::kMaxCaptureItems;
  // A row that is not yet a table becomes one at the end.
  if (!promise(sizeof(Row) == sizeof(Text) ? sizeof(Text) : 64) || !fits(key.bytes())) return 0;
  const std::uint32_t id = list.push(make());
  index_.add(key.hash(), id);
  return id;
}

BlobRef Items::blob(const void* data, std::uint64_t size, framescope_purpose purpose) {
  const std::uint32_t before = blobs_.all().size();
  const BlobRef ref = fits(kBlobTableBytes) ? blobs_.add(data, size, purpose) : 0;
  if (ref > before) promised_ += kBlobTableBytes;
  return ref;
}

Text Items::text(const char* content) { return builder_.text(bounded_text(content)); }

framescope_picture_id Items::picture(const framescope_picture_info& info,
                                     framescope_purpose purpose, bool reduce) {
  const Extent full{info.width, info.height};
  const Extent size = reduce ? reduced(full) : full;
  const framescope_picture_info kept = as_kept(info);
  const std::uint64_t bytes = size.texels() * texel_bytes(kept);
  const void* data = info.data;
  std::span<std::byte> packed;
  if (data != nullptr && (size != full || !is_as_kept(info))) {
    packed = memory_.take_if_spare(bytes);
    if (!packed.empty()) copy_texels(info, size, packed.data());
    data = packed.data();
  }
  const PictureRow row{blob(data, bytes, purpose),
                       kept.component,
                       info.channels,
                       size.width,
                       size.height,
                       (info.flags & FRAMESCOPE_PICTURE_BOTTOM_UP) != 0,
                       (info.flags & FRAMESCOPE_PICTURE_REDUCED) != 0 || size != full};
  memory_.give_back(packed);
  if (row.blob == 0) return 0;
  return once(
      pictures_,
      Key('p')(row.blob, row.component, row.channels, row.width, row.bottom_up, row.reduced),
      [&] { return row; });
}

const Blob* Items::blob_of(framescope_picture_id picture) const {
  return checked(picture, pictures_) == 0 ? nullptr
                                          : &blobs_.all()[pictures_[picture - 1].blob - 1];
}

framescope_texture_id Items::texture(const framescope_texture_info& info) {
  const auto planes = given(info.planes, info.plane_count);
  Key key('t');
  key(info.target, info.shape, info.label, info.format, info.width, info.height, info.layers,
      info.levels, info.samples, info.missing);
  numbers_.truncate(0);
  for (const framescope_plane& plane : planes) {
    if (numbers_.push(blob(plane.original, plane.original_bytes, FRAMESCOPE_FOR_DATA)) == 0)
      return 0;
    key(plane.level, plane.layer, plane.aspect, plane.picture, numbers_.back());
  }
  return once(textures_, key, [&] {
    if (promise(kTableBytes)) targets_.push(info.target);
    const auto list = tables(planes, [&](const framescope_plane& plane) {
      return capture::CreatePlane(builder_, static_cast<std::uint8_t>(plane.level), plane.layer,
                                  at_most(plane.aspect, capture::Aspect::MAX),
                                  checked(plane.picture, pictures_),
                                  numbers_[&plane - planes.data()]);
    });
    return capture::CreateTexture(builder_, info.target, text(info.label), text(info.format),
                                  at_most(info.shape, capture::Shape::MAX), info.width, info.height,
                                  at_least_one(info.layers), at_least_one(info.levels),
                                  at_least_one(info.samples), list, text(info.missing));
  });
}

framescope_buffer_id Items::buffer(const framescope_buffer_info& info) {
  if (info.offset + info.bytes < info.offset) return 0;
  const std::uint64_t size = std::max(info.size, info.offset + info.bytes);
  const BlobRef ref = blob(info.data, info.bytes, FRAMESCOPE_FOR_DATA);
  return once(buffers_, Key('b')(info.label, size, info.offset, ref), [&] {
    return BufferRow{text(info.label), size, info.offset, ref};
  });
}

framescope_state_id Items::state(const framescope_state_info& info) {
  const auto entries = given(info.entries, info.entry_count);
  Key key('s');
  key(info.name, info.unused != 0);
  for (const framescope_entry& entry : entries) key(entry.name, entry.value);
  return once(states_, key, [&] {
    const auto list = tables(entries, [&](const framescope_entry& entry) {
      return capture::CreateEntry(builder_, text(entry.name), text(entry.value));
    });
    return capture::CreateStateGroup(builder_, text(info.name), info.unused != 0, list);
  });
}

void Items::add_device(framescope_state_id group) {
  const bool listed = std::find(device_.begin(), device_.end(), group) != device_.end();
  if (checked(group, states_) != 0 && !listed && promise(sizeof group)) device_.push(group);
}

framescope_program_id Items::program(const char* name, std::span<const framescope_shader> shaders) {
  Key key('g');
  key(name);
  numbers_.truncate(0);
  for (const framescope_shader& shader : shaders) {
    // Sources are small and explain the most, so they rank with the passes' pictures.
    if (numbers_.push(blob(shader.source, shader.bytes, FRAMESCOPE_FOR_PASS)) == 0) return 0;
    key(shader.stage, shader.language, numbers_.back());
  }
  return once(programs_, key, [&] {
    const auto list = tables(shaders, [&](const framescope_shader& shader) {
      return capture::CreateShader(builder_, text(shader.stage), text(shader.language),
                                   numbers_[&shader - shaders.data()]);
    });
    return capture::CreateProgram(builder_, text(name), list);
  });
}

framescope_layout_id Items::layout(const framescope_layout_info& info) {
  const auto fields = given(info.fields, info.field_count);
  Key key('l');
  key(info.name, info.storage != 0);
  for (const framescope_field& field : fields) {
    key(field.name, field.type, field.component, field.rows, field.columns, field.count,
        field.offset, field.array_stride, field.matrix_stride, field.row_major != 0);
  }
  const auto write = [&](const framescope_field& field) {
    const std::uint8_t rows = one_to_four(field.rows);
    const std::uint8_t columns = one_to_four(field.columns);
    const bool by_rows = field.row_major != 0;
    const std::uint32_t vector = field.matrix_stride != 0
                                     ? field.matrix_stride
                                     : (by_rows ? columns : rows) * bytes_of(field.component);
    const std::uint32_t element =
        field.array_stride != 0 ? field.array_stride : (by_rows ? rows : columns) * vector;
    return capture::CreateField(builder_, text(field.name), text(field.type),
                                component_of(field.component), rows, columns,
                                at_least_one(field.count), field.offset, element, vector, by_rows);
  };
  return once(layouts_, key, [&] {
    const auto list = tables(fields, write);
    return capture::CreateLayout(builder_, text(info.name), list, info.storage != 0);
  });
}

framescope_geometry_id Items::geometry(const framescope_geometry_info& info) {
  const auto attributes = given(info.attributes, info.attribute_count);
  const auto constant = [](const framescope_attribute& attribute) {
    return NumberText(
        {attribute.constant, attribute.buffer == 0 ? one_to_four(attribute.components) : 0U});
  };
  const std::int64_t restart = info.restarts != 0 ? std::int64_t{info.restart_index} : -1;
  const std::uint32_t width = info.index_bytes;
  const auto index_bytes =
      static_cast<std::uint8_t>(width == 1 || width == 2 || width == 4 ? width : 0);
  Key key('v');
  key(info.index_buffer, index_bytes, restart, info.missing);
  for (const framescope_attribute& each : attributes) {
    key(each.name, each.location, each.buffer, each.offset, each.stride, each.component,
        each.components, each.divisor, each.flags, constant(each).view());
  }
  const auto write = [&](const framescope_attribute& each) {
    return capture::CreateAttribute(
        builder_, text(each.name), each.location, checked(each.buffer, buffers_), each.offset,
        each.stride, component_of(each.component), one_to_four(each.components), each.divisor,
        (each.flags & FRAMESCOPE_ATTRIBUTE_INTEGER) != 0,
        (each.flags & FRAMESCOPE_ATTRIBUTE_BGRA) != 0, builder_.text(constant(each).view()));
  };
  return once(geometries_, key, [&] {
    const auto list = tables(attributes, write);
    return capture::CreateGeometry(builder_, list, checked(info.index_buffer, buffers_),
                                   index_bytes, restart, text(info.missing));
  });
}

std::pair<framescope_buffer_id, std::uint32_t> Items::pool(std::span<const std::byte> values) {
  if (values.size() > kPageBytes)
    return {buffer({.bytes = values.size(), .data = values.data()}), 0};
  Key key('u');
  key.add(values);
  if (const std::uint64_t known = index_.find(key.hash())) {
    return {static_cast<framescope_buffer_id>(known >> 32), static_cast<std::uint32_t>(known)};
  }
  if (page_used_ + values.size() > kPageBytes) seal();
  if (page_.empty()) page_ = memory_.take(kPageBytes);
  if (page_buffer_ == 0 && !page_.empty() && promise(kTableBytes + kBlobTableBytes)) {
    page_buffer_ = buffers_.push({});
  }
  if (page_buffer_ == 0) return {};
  const std::uint32_t offset = page_used_;
  std::copy(values.begin(), values.end(), page_.begin() + offset);
  page_used_ += static_cast<std::uint32_t>(values.size());
  index_.add(key.hash(), std::uint64_t{page_buffer_} << 32 | offset);
  return {page_buffer_, offset};
}

void Items::seal() {
  if (page_buffer_ == 0) return;
  BufferRow& row = buffers_[std::exchange(page_buffer_, 0) - 1];
  row.size = std::exchange(page_used_, 0);
  row.blob = blobs_.add(page_.data(), row.size, FRAMESCOPE_FOR_PASS);
}

Offset<capture::Block> Items::block(const framescope_block& block) {
  std::pair<framescope_buffer_id, std::uint64_t> place{checked(block.buffer, buffers_),
                                                       block.offset};
  if (place.first == 0 && block.data != nullptr && block.size > 0) {
    place = pool({static_cast<const std::byte*>(block.data), static_cast<std::size_t>(block.size)});
  }
  return capture::CreateBlock(builder_, checked(block.layout, layouts_), block.binding, place.first,
                              place.second, block.size);
}

Items::Detail Items::detail(const framescope_draw_detail& detail) {
  const auto state = given(detail.state, detail.state_count);
  const auto blocks = given(detail.blocks, detail.block_count);
  const auto inputs = given(detail.inputs, detail.input_count);
  const auto ranges = given(detail.ranges, detail.range_count);
  // A block may bring a buffer and a blob with it.
  if (!fits((4 + 4 * blocks.size() + inputs.size() + ranges.size()) * kTableBytes +
            (2 + inputs.size()) * wire::kMaxTextBytes + state.size_bytes())) {
    return {};
  }
  Detail out{.call = text(detail.call),
             .program = checked(detail.program, programs_),
             .geometry = checked(detail.geometry, geometries_),
             .indirect = checked(detail.indirect, buffers_),
             .indirect_offset = detail.indirect_offset};
  numbers_.truncate(0);
  for (const framescope_state_id group : state) {
    if (checked(group, states_) != 0) numbers_.push(group);
  }
  if (!numbers_.empty()) out.state = builder_.CreateVector(numbers_.begin(), numbers_.size());
  out.blocks = tables(blocks, [&](const framescope_block& each) { return block(each); });
  out.inputs = tables(inputs, [&](const framescope_input_info& input) {
    return capture::CreateInput(builder_, text(input.name), input.binding,
                                checked(input.texture, textures_), checked(input.sampler, states_));
  });
  out.ranges = tables(ranges, [&](const framescope_range& range) {
    return capture::CreateRange(builder_, range.first, range.count, range.base_vertex,
                                range.instances, range.base_instance);
  });
  if (const framescope_transfer* transfer = detail.transfer) {
    const auto corners = [](const std::int32_t(&at)[4]) {
      return capture::Rectangle(at[0], at[1], at[2], at[3]);
    };
    const capture::Rectangle from = corners(transfer->from);
    const capture::Rectangle to = corners(transfer->to);
    out.transfer = capture::CreateTransfer(
        builder_, transfer->source, (transfer->aspects & 1) != 0, (transfer->aspects & 2) != 0,
        (transfer->aspects & 4) != 0, &from, &to, text(transfer->filter));
    if (promise(kTableBytes)) targets_.push(transfer->source);
  }
  return out;
}

bool Items::reserve_for_finish(std::size_t more_targets) {
  const std::size_t targets = targets_.size() + more_targets;
  return targets_.reserve(targets) &&
         scratch_.reserve(std::max<std::size_t>({targets, blobs_.all().size(), pictures_.size(),
                                                 buffers_.size(), FRAMESCOPE_MAX_DEPTH}));
}

std::span<const std::uint8_t> Items::finish(Tables<capture::Target> targets,
                                            Tables<capture::Pass> passes,
                                            Tables<capture::Draw> draws,
                                            Tables<flatbuffers::String> calls_after) {
  Builder& b = builder_;
  const auto blobs = tables(blobs_.all(), [&](const Blob& blob) {
    std::array<char, 32> digits{};
    write_hex(blob.hash.high, digits.data());
    write_hex(blob.hash.low, digits.data() + 16);
    return capture::CreateBlob(b, b.text({digits.data(), blob.kept() ? digits.size() : 0}),
                               blob.size);
  });
  const auto pictures = tables(pictures_, [&](const PictureRow& row) {
    return capture::CreatePicture(b, row.blob, component_of(row.component),
                                  static_cast<std::uint8_t>(row.channels), row.width, row.height,
                                  row.bottom_up, row.reduced);
  });
  const auto buffers = tables(buffers_, [&](const BufferRow& row) {
    return capture::CreateBuffer(b, row.label, row.size, row.offset, row.blob);
  });
  const auto list = [&](const auto& items) { return b.CreateVector(items.begin(), items.size()); };
  b.Finish(capture::CreateFrame(b, blobs, pictures, targets, list(textures_), buffers,
                                list(states_), list(programs_), list(layouts_), list(geometries_),
                                passes, draws, calls_after, list(device_)));
  return b.bytes();
}

}  // namespace framescope::core
