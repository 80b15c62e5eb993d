// Finds each of the shaders' variables in the bound sets.
#include "vulkan/draws/shading.h"

namespace framescope::vulkan::draws {
namespace {

/// Of a longer array of descriptors, a shader reads few, and which is not known.
constexpr std::uint32_t kMostElementsRead = 16;
/// The binding by which a capture knows push constants.
constexpr std::uint32_t kPushConstants = UINT32_MAX;

/// Where a field ends; UINT64_MAX if that is up to the buffer.
std::uint64_t end_of(const spirv::Field& field) {
  if (field.count == 0) return UINT64_MAX;
  return field.offset + std::uint64_t{field.count - 1} * field.array_stride + field.bytes;
}

std::uint64_t declared_bytes(const spirv::Variable& variable) {
  std::uint64_t end = 0;
  for (const spirv::Field& field : variable.fields) end = std::max(end, end_of(field));
  return variable.fields.empty() ? UINT64_MAX : end;
}

bool is_storage(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER ||
         type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC ||
         type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE ||
         type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
}

struct Found {
  const BoundSet* bound = nullptr;
  const Binding* binding = nullptr;
};

Found find_binding(const BindPoint& point, std::uint32_t set, std::uint32_t binding) {
  if (set >= point.sets.size() || !point.sets[set].set) return {};
  return {&point.sets[set], point.sets[set].set->layout->find(binding)};
}

/// A copy, since the program may update some descriptors at any time.
std::vector<Descriptor> elements_of(const Found& found, std::size_t most) {
  const DescriptorSet& set = *found.bound->set;
  const std::lock_guard lock(set.mutex);
  const auto all = set.of(*found.binding);
  return {all.begin(), all.begin() + static_cast<std::ptrdiff_t>(std::min(most, all.size()))};
}

std::string swizzle_text(const VkComponentMapping& mapping) {
  std::string text;
  const VkComponentSwizzle given[] = {mapping.r, mapping.g, mapping.b, mapping.a};
  for (int i = 0; i < 4; ++i) {
    const std::size_t source = given[i];
    text += source == VK_COMPONENT_SWIZZLE_IDENTITY ? "RGBA"[i]
                                                    : "?01RGBA?"[std::min<std::size_t>(source, 7)];
  }
  return text;
}

void list_view(const ImageView& view, VkImageLayout layout, Entries& into) {
  const VkImageSubresourceRange& range = view.info.subresourceRange;
  const auto run = [](std::uint32_t first, std::uint32_t count) {
    return std::to_string(first) + (count > 1 ? " to " + std::to_string(first + count - 1) : "");
  };
  into.push_back({"viewType", spelt(view.info.viewType)});
  into.push_back({"view format", spelt(view.info.format)});
  into.push_back({"view swizzle", swizzle_text(view.info.components)});
  into.push_back({"view mips", run(range.baseMipLevel, range.levelCount)});
  into.push_back({"view layers", run(range.baseArrayLayer, range.layerCount)});
  into.push_back({"imageLayout", spelt(layout)});
}

}  // namespace

Shading::Shading(capture::Reader& reader, Speller& speller, const BindPoint& point,
                 const Program& program)
    : reader_(reader), speller_(speller), point_(point) {
  for (const spirv::Variable& variable : program.variables) {
    variable.set == spirv::Variable::kNone ? add_constants(variable) : add_descriptors(variable);
  }
  note_writes();
}

framescope_layout_id Shading::keep_layout(const spirv::Variable& variable, const char* name,
                                          bool storage, std::uint64_t bytes) const {
  std::vector<framescope_field> fields;
  fields.reserve(variable.fields.size());
  for (const spirv::Field& each : variable.fields) {
    std::uint64_t count = each.count;
    const std::uint64_t first_end = std::uint64_t{each.offset} + each.bytes;
    if (count == 0 && each.array_stride != 0 && bytes >= first_end) {
      count = std::min<std::uint64_t>((bytes - first_end) / each.array_stride + 1, UINT32_MAX);
    }
    if (count == 0) continue;
    fields.push_back({each.name.c_str(), each.type.c_str(), each.component, each.rows, each.columns,
                      static_cast<std::uint32_t>(count), each.offset, each.array_stride,
                      each.matrix_stride, each.row_major});
  }
  const framescope_layout_info info{name, storage, static_cast<std::uint32_t>(fields.size()),
                                    fields.data()};
  return framescope_capture_layout(reader_.out(), &info);
}

void Shading::add_constants(const spirv::Variable& variable) {
  spirv::Variable pushed = variable;
  std::string unknown;
  std::erase_if(pushed.fields, [&](const spirv::Field& field) {
    bool whole = end_of(field) <= kMostPushBytes;
    for (std::uint32_t i = 0; whole && i < field.count; ++i) {
      const std::size_t start = field.offset + std::size_t{i} * field.array_stride;
      whole = point_.pushed[start / 4] && point_.pushed[(start + field.bytes - 1) / 4];
    }
    if (!whole) (unknown += unknown.empty() ? "" : ", ") += field.name;
    return !whole;
  });
  if (!unknown.empty()) descriptors.push_back({"constants not pushed", unknown});
  if (pushed.fields.empty()) return;
  const std::uint64_t bytes = declared_bytes(pushed);
  blocks.push_back({keep_layout(pushed, variable.name.c_str(), false, bytes), kPushConstants, 0, 0,
                    bytes, point_.constants.data()});
}

void Shading::add_descriptors(const spirv::Variable& variable) {
  const auto add_line = [&](const std::string& name, const std::string& text) {
    descriptors.push_back({"set " + std::to_string(variable.set) + ", binding " +
                               std::to_string(variable.binding) + ": " + name,
                           text});
  };
  const Found found = find_binding(point_, variable.set, variable.binding);
  if (found.binding == nullptr) {
    const bool elsewhere =
        (point_.pipeline->graphics.flags & VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT) != 0;
    return add_line(variable.name, elsewhere ? "in a descriptor buffer" : "in no bound set");
  }
  const Binding& binding = *found.binding;
  const std::string type = spelt(binding.type);

  if (binding.type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
    const DescriptorSet& set = *found.bound->set;
    std::unique_lock lock(set.mutex);
    const auto held = std::span(set.inline_bytes).subspan(binding.first, binding.kept);
    const auto& bytes = inline_blocks_.emplace_back(held.begin(), held.end());
    lock.unlock();
    blocks.push_back({keep_layout(variable, variable.name.c_str(), false, bytes.size()),
                      variable.binding, 0, 0, bytes.size(), bytes.data()});
    return add_line(variable.name, type + ", " + std::to_string(bytes.size()) + " bytes");
  }

  const std::uint32_t count = std::min(variable.count != 0 ? variable.count : ~0U, binding.count);
  if (count > kMostElementsRead || binding.type == VK_DESCRIPTOR_TYPE_MUTABLE_EXT) {
    framescope_capture_note(reader_.out(),
                            "What shaders read through arrays of over 16 descriptors, or through "
                            "mutable ones, is unknown and was not kept.");
    return add_line(variable.name,
                    type + " × " + std::to_string(count) + "; which are read is unknown");
  }
  std::uint32_t index = 0;
  for (const Descriptor& descriptor : elements_of(found, count)) {
    const std::string& name = names_.emplace_back(
        variable.name + (variable.array || count > 1 ? "[" + std::to_string(index) + "]" : ""));
    std::string text;
    if (descriptor.object && descriptor.object->destroyed) {
      text = "destroyed";
    } else if (takes_buffer_info(binding.type)) {
      const auto offsets = found.bound->dynamic_offsets;
      const std::size_t place = binding.first_dynamic + index;
      const bool moves = binding.type >= VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
      text = add_buffer(variable, name.c_str(), binding, descriptor,
                        moves && place < offsets.size() ? offsets[place] : 0);
    } else if (binding.type == VK_DESCRIPTOR_TYPE_SAMPLER) {
      text = descriptor.sampler ? speller_.object("Sampler", *descriptor.sampler) : "null";
    } else if (takes_image_info(binding.type) || takes_buffer_view(binding.type)) {
      text = add_texture(variable, name.c_str(), binding, descriptor);
    }
    add_line(name, text.empty() ? type : text.insert(0, type + " "));
    ++index;
  }
}

std::string Shading::add_buffer(const spirv::Variable& variable, const char* name,
                                const Binding& binding, const Descriptor& descriptor,
                                std::uint64_t dynamic_offset) {
  framescope_block& block = blocks.emplace_back(framescope_block{.binding = variable.binding});
  std::string text = "null";
  if (Buffer* buffer = descriptor.buffer(binding.type)) {
    const std::uint64_t size = buffer->info.size;
    block.offset = descriptor.offset + dynamic_offset;
    const std::uint64_t range = std::min(descriptor.range, size - std::min(block.offset, size));
    block.size = std::min(range, declared_bytes(variable));
    block.buffer = reader_.buffer(*buffer, block.offset, block.size);
    text = speller_.object("Buffer", *buffer) + ", " + std::to_string(range) + " bytes at " +
           std::to_string(block.offset);
  }
  block.layout = keep_layout(variable, name, is_storage(binding.type), block.size);
  return text;
}

const Sampler* Shading::separate_sampler(const spirv::Variable& variable) const {
  const Found found = find_binding(point_, variable.sampler_set, variable.sampler_binding);
  if (found.binding == nullptr || found.binding->type > VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER) {
    return nullptr;
  }
  const auto elements = elements_of(found, 1);
  return elements.empty() ? nullptr : elements[0].sampler.get();
}

std::string Shading::add_texture(const spirv::Variable& variable, const char* name,
                                 const Binding& binding, const Descriptor& descriptor) {
  if (BufferView* view = descriptor.buffer_view(binding.type)) {
    if (view->buffer->destroyed) return "destroyed";
    inputs.push_back({name, variable.binding, reader_.texture(*view), 0});
    return speller_.object("Buffer", *view->buffer) + " as " + spelt(view->info.format);
  }
  ImageView* view = descriptor.image_view(binding.type);
  if (view == nullptr) return "null";
  if (view->image->destroyed) return "destroyed";
  std::string text = speller_.object("Image", *view->image);

  Entries settings;
  const Sampler* sampler =
      variable.sampler_set != spirv::Variable::kNone ? separate_sampler(variable) : nullptr;
  if (sampler == nullptr) sampler = descriptor.sampler.get();
  if (sampler != nullptr) {
    speller_.list_chain(&sampler->info, settings);
    text += " with " + speller_.object("Sampler", *sampler);
  }
  list_view(*view, descriptor.layout, settings);
  framescope_input_info& input = inputs.emplace_back(framescope_input_info{
      name, variable.binding, 0, keep_group(reader_.out(), "Sampler", settings)});

  // If the shader skips it, its image need not be in the stated layout, and reading could harm it.
  if ((binding.flags & VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT) == 0) {
    input.texture = reader_.texture(*view, descriptor.layout);
    return text;
  }
  const std::string label = view->image->name(), format = spelt(view->info.format);
  const VkExtent3D size = view->image->info.extent;
  const framescope_texture_info unread{
      .label = label.c_str(),
      .format = format.c_str(),
      .width = size.width,
      .height = size.height,
      .missing = "Its binding is partially bound, so the image may not be fit to read."};
  input.texture = framescope_capture_texture(reader_.out(), &unread);
  return text;
}

void Shading::note_writes() {
  const ShaderUses& uses = point_.pipeline->uses;
  if (uses.unknown) {
    framescope_capture_note(reader_.out(),
                            "What shaders read and write through buffer addresses was not kept.");
  }
  for (const BindingUse& use : uses.bindings) {
    const Found found = find_binding(point_, use.set, use.binding);
    if (!use.writes || found.binding == nullptr || !is_storage(found.binding->type)) continue;
    const VkDescriptorType type = found.binding->type;
    for (const Descriptor& descriptor : elements_of(found, SIZE_MAX)) {
      if (ImageView* view = descriptor.image_view(type)) reader_.will_write(*view);
      if (Buffer* buffer = descriptor.buffer(type)) reader_.will_write(*buffer);
      if (BufferView* view = descriptor.buffer_view(type)) reader_.will_write(*view->buffer);
    }
  }
}

}  // namespace framescope::vulkan::draws
