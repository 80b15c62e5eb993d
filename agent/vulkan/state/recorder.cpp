// A descriptor that is not bindless cannot change once a command buffer has bound it. So what a
// draw reads is worked out as it is recorded, on the recording thread, and never again.
#include "vulkan/state/recorder.h"

#include "vulkan/state/journal.h"
#include "vulkan/state/pipelines.h"
#include "vulkan/state/traffic.h"

namespace framescope::vulkan {
namespace {

framescope_mode mode_of(VkPrimitiveTopology topology) {
  switch (topology) {
    case VK_PRIMITIVE_TOPOLOGY_POINT_LIST:
      return FRAMESCOPE_MODE_POINTS;
    case VK_PRIMITIVE_TOPOLOGY_LINE_LIST:
      return FRAMESCOPE_MODE_LINES;
    case VK_PRIMITIVE_TOPOLOGY_LINE_STRIP:
      return FRAMESCOPE_MODE_LINE_STRIP;
    case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST:
      return FRAMESCOPE_MODE_TRIANGLES;
    case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP:
      return FRAMESCOPE_MODE_TRIANGLE_STRIP;
    case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN:
      return FRAMESCOPE_MODE_TRIANGLE_FAN;
    case VK_PRIMITIVE_TOPOLOGY_PATCH_LIST:
      return FRAMESCOPE_MODE_PATCHES;
    default:
      return FRAMESCOPE_MODE_OTHER;
  }
}

bool same_place(const Write& a, const Write& b) {
  return a.resource == b.resource && a.layer == b.layer && a.level == b.level;
}

bool has_write(const std::vector<Write>& writes, const Write& write) {
  return std::any_of(writes.begin(), writes.end(),
                     [&](const Write& other) { return same_place(other, write); });
}

bool same_writes(const std::vector<Write>& a, const std::vector<Write>& b) {
  const auto in = [](const std::vector<Write>& all) {
    return [&all](const Write& write) { return has_write(all, write); };
  };
  return std::all_of(a.begin(), a.end(), in(b)) && std::all_of(b.begin(), b.end(), in(a));
}

/// What a descriptor refers to, as a storage attachment.
Write write_of(const Descriptor& descriptor, VkDescriptorType type) {
  if (ImageView* view = descriptor.image_view(type))
    return write_of(*view, FRAMESCOPE_SLOT_STORAGE);
  const BufferView* view = descriptor.buffer_view(type);
  return {.resource = view != nullptr ? view->buffer.get() : descriptor.buffer(type),
          .slot = FRAMESCOPE_SLOT_STORAGE};
}

}  // namespace

bool can_time(const Device& device, std::uint32_t family) {
  if (device.untimed != nullptr || family >= device.families.size()) return false;
  const VkQueueFamilyProperties& properties = device.families[family];
  return properties.timestampValidBits > 0 &&
         (properties.queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)) != 0;
}

Write write_of(ImageView& view, std::uint8_t slot) {
  const VkImageSubresourceRange& range = view.info.subresourceRange;
  return {view.image.get(),
          view.image.get(),
          &view,
          static_cast<std::uint16_t>(range.baseArrayLayer),
          static_cast<std::uint8_t>(range.baseMipLevel),
          slot};
}

Recorder::Recorder(Device& owner, VkCommandBuffer buffer, VkCommandBufferLevel level,
                   const CommandPool& pool)
    : device(owner),
      handle(buffer),
      level_(level),
      family_(pool.family),
      timed_(!pool.is_protected && can_time(owner, pool.family)) {}

void Recorder::reset() {
  active_ = in_render_pass_ = conditional_ = false;
  reach_ = {};
  due_ = Due::kNothing;
  command_ = 0;
  pass_ = nullptr;
  for (BindPoint& bound : points_) {
    bound.sets.clear();
    bound = {.sets = std::move(bound.sets)};
  }
  vertex_buffers_.clear();
  index_buffer_ = VK_NULL_HANDLE;
  mode_ = FRAMESCOPE_MODE_UNKNOWN;
  last_layout_ = nullptr;
  resolved_ = nullptr;
  noted_reads_.reset();
  // A primary that executed it, or a submit that is still being reported, keeps the old one.
  if (recording.use_count() == 1) {
    std::atomic_thread_fence(std::memory_order_acquire);
    recording->clear();
  } else {
    recording.reset();
  }
}

void Recorder::begin(const VkCommandBufferBeginInfo& info) {
  static constinit std::atomic<std::uint64_t> serials = 0;
  reset();
  if (!recording) recording = std::make_shared<Recording>();
  recording->serial = ++serials;
  recording->level = level_;
  recording->queue_family = family_;
  recording->begin.flags = info.flags;
  if (device.misses_commands) recording->unkept = "a command that is newer than the layer";
  const bool secondary = level_ == VK_COMMAND_BUFFER_LEVEL_SECONDARY;
  if (device.keeps_commands) {
    recording->begin = info;
    if (!secondary) recording->begin.pInheritanceInfo = nullptr;
    Copier copier(recording->arena);
    if (!secondary || (info.flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT) == 0 ||
        info.pInheritanceInfo->renderPass != VK_NULL_HANDLE) {
      copier.skipped = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO;
    }
    deepen(copier, recording->begin);
    if (copier.lost) recording->unkept = "vkBeginCommandBuffer";
  }
  if (secondary && (info.flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT) != 0) {
    pass_ = &recording->continued;
    in_render_pass_ = true;
  }
  began_at_ = device.now();
  active_ = true;
}

void Recorder::end() {
  if (!active_) return;
  end_loose_pass();
  if (pass_ == &recording->continued) {
    pass_->cpu_ns += device.now() - began_at_;
  } else if (pass_ != nullptr) {
    // A command that the layer does not know has ended it.
    close_pass();
  }
  active_ = false;
  const std::string& label = recording->label = name();
  const framescope_name_id span =
      device.name(label.empty() ? "Record commands" : ("Record " + label).c_str());
  framescope_span_since(Journal(device).context(), span, began_at_);
}

void Recorder::give_up() {
  active_ = false;
  due_ = Due::kNothing;
  if (recording) recording->broken = true;
}

Recorder::BindPoint& Recorder::point(VkPipelineBindPoint bind_point) {
  return points_[std::min<std::size_t>(bind_point, points_.size() - 1)];
}

const PipelineLayout* Recorder::find_layout(VkPipelineLayout layout) {
  if (last_layout_ == nullptr || layout != last_layout_handle_ || last_layout_->destroyed) {
    PipelineLayout* found = device.pipeline_layouts.find(layout);
    if (found == nullptr) return nullptr;
    recording->hold(*found);
    last_layout_ = found;
    last_layout_handle_ = layout;
  }
  return last_layout_;
}

Note& Recorder::note(Note::Kind kind) {
  Note& added = recording->notes.emplace_back();
  added.kind = kind;
  added.command = command_;
  return added;
}

std::uint32_t Recorder::timestamp() {
  if (!timed_) return Pass::kUntimed;
  return recording->queries.write(device.queries, device.vk, handle).value_or(Pass::kUntimed);
}

Pass& Recorder::open_pass(framescope_pass_kind kind, bool resumes) {
  if (pass_ != nullptr) close_pass();
  note(Note::kBeginPass).index = static_cast<std::uint32_t>(recording->passes.size());
  pass_ = &recording->passes.emplace_back();
  pass_->kind = kind;
  pass_->resumes = resumes;
  pass_->first_command = pass_->last_command = command_;
  if (!resumes) pass_->begin_query = timestamp();
  resolved_ = nullptr;
  noted_reads_.reset();
  if (!resumes) noted_reads_.emplace();
  device.mid_frame.store(true, std::memory_order_relaxed);
  pass_began_at_ = device.now();
  return *pass_;
}

void Recorder::close_pass() {
  Pass& pass = *std::exchange(pass_, nullptr);
  in_render_pass_ = false;
  if (&pass == &recording->continued) return;
  recording->suspends = pass.suspends;
  if (!pass.suspends && (pass.resumes || pass.begin_query != Pass::kUntimed)) {
    pass.end_query = timestamp();
  }
  note(Note::kEndPass).index = static_cast<std::uint32_t>(recording->passes.size() - 1);
}

void Recorder::end_loose_pass() {
  if (pass_ != nullptr && !in_render_pass_) close_pass();
}

void Recorder::do_what_is_due() {
  const Due due = std::exchange(due_, Due::kNothing);
  if (pass_ == nullptr) return;
  const std::int64_t now = device.now();
  pass_->cpu_ns += now - std::exchange(pass_began_at_, now);
  pass_->last_command = command_;
  if (due == Due::kEndPass && !guarded([this] { close_pass(); })) give_up();
}

Pass& Recorder::begin_render_pass(VkRenderingFlags flags) {
  Pass& pass = open_pass(FRAMESCOPE_PASS_RENDER, (flags & VK_RENDERING_RESUMING_BIT) != 0);
  pass.suspends = (flags & VK_RENDERING_SUSPENDING_BIT) != 0;
  in_render_pass_ = true;
  tally(FRAMESCOPE_TALLY_FRAMEBUFFER_BINDS);
  return pass;
}

void Recorder::end_render_pass() { due_ = Due::kEndPass; }

Pass& Recorder::transfer(framescope_pass_kind kind, const Write& write, bool upload) {
  const auto joins = [&](const Pass& pass) {
    const auto same = [&](const Write& other) { return other.resource == write.resource; };
    return pass.kind == kind && pass.upload == upload &&
           (std::any_of(pass.writes.begin(), pass.writes.end(), same) ||
            (upload && pass.writes.size() < FRAMESCOPE_MAX_ATTACHMENTS));
  };
  if (pass_ == nullptr || in_render_pass_ || !joins(*pass_)) open_pass(kind).upload = upload;
  add_write(*pass_, write);
  due_ = Due::kReadClock;
  return *pass_;
}

void Recorder::add_write(Pass& pass, const Write& write) {
  if (write.resource == nullptr || pass.writes.size() == FRAMESCOPE_MAX_ATTACHMENTS ||
      has_write(pass.writes, write)) {
    return;
  }
  recording->hold(*write.resource);
  if (write.view != nullptr) recording->hold(*write.view);
  pass.writes.push_back(write);
}

void Recorder::add_read(Pass& pass, Resource* resource) {
  if (resource == nullptr || std::count(pass.reads.begin(), pass.reads.end(), resource) > 0) return;
  if (pass.reads.size() == FRAMESCOPE_MAX_READS) {
    pass.reads_unknown = true;
    return;
  }
  recording->hold(*resource);
  pass.reads.push_back(resource);
}

void Recorder::bind_pipeline(VkPipelineBindPoint bind_point, VkPipeline pipeline) {
  BindPoint& bound = point(bind_point);
  if (pipeline == bound.pipeline_handle) return;
  tally(FRAMESCOPE_TALLY_PROGRAM_SWITCHES);
  resolved_ = nullptr;
  bound.pipeline_handle = pipeline;
  bound.pipeline = device.pipelines.find(pipeline);
  bound.program = 0;
  if (bound.pipeline == nullptr) return;
  recording->hold(*bound.pipeline);
  bound.program = program_of(device, *bound.pipeline);
  if (bound.pipeline->topology) set_topology(*bound.pipeline->topology);
  if (bound.pipeline->vertex_bindings) set_vertex_bindings(*bound.pipeline->vertex_bindings);
  for (std::size_t index = 0; index < reach_.size(); ++index) {
    reach_[index] = bound.pipeline->reach[index].value_or(reach_[index]);
  }
}

void Recorder::set_vertex_bindings(std::uint64_t bindings) {
  if (std::exchange(vertex_bindings_, bindings) != bindings) resolved_ = nullptr;
}

void Recorder::set_topology(VkPrimitiveTopology topology) { mode_ = mode_of(topology); }

void Recorder::tally_binds(const DescriptorSetLayout& layout) {
  tally(FRAMESCOPE_TALLY_TEXTURE_BINDS, layout.binds.textures);
  tally(FRAMESCOPE_TALLY_SAMPLER_BINDS, layout.binds.samplers);
  tally(FRAMESCOPE_TALLY_BUFFER_BINDS, layout.binds.buffers);
  tally(FRAMESCOPE_TALLY_IMAGE_BINDS, layout.binds.images);
}

void Recorder::bind_sets(const cmd::BindDescriptorSets& bind) {
  BindPoint& bound = point(bind.pipelineBindPoint);
  const PipelineLayout* layout = find_layout(bind.layout);
  const std::uint32_t end = bind.firstSet + bind.descriptorSetCount;
  if (bound.sets.size() < end) bound.sets.resize(end);
  for (std::uint32_t index = bind.firstSet; index < end; ++index) {
    const VkDescriptorSet set = bind.pDescriptorSets[index - bind.firstSet];
    if (index == bound.pushed_index) bound.pushed_index = UINT32_MAX;
    if (std::exchange(bound.sets[index], set) != set) resolved_ = nullptr;
    if (layout != nullptr && index < layout->sets.size() && layout->sets[index]) {
      tally_binds(*layout->sets[index]);
    }
  }
}

void Recorder::push_set(const cmd::PushDescriptorSetKHR& push) {
  const PipelineLayout* layout = find_layout(push.layout);
  if (layout == nullptr || push.set >= layout->sets.size() || !layout->sets[push.set]) return;
  const auto& set_layout = layout->sets[push.set];
  BindPoint& bound = point(push.pipelineBindPoint);
  // Two layouts that are defined alike are compatible, and earlier pushes then still hold.
  const auto alike = [](const Binding& a, const Binding& b) {
    return a.number == b.number && a.type == b.type && a.count == b.count;
  };
  if (!bound.pushed ||
      (bound.pushed->layout != set_layout &&
       !std::ranges::equal(bound.pushed->layout->bindings, set_layout->bindings, alike))) {
    bound.pushed = std::make_unique<DescriptorSet>(set_layout);
  }
  tally_binds(*set_layout);
  bound.pushed_index = push.set;
  if (push.set < bound.sets.size()) bound.sets[push.set] = VK_NULL_HANDLE;
  for (std::uint32_t i = 0; i < push.descriptorWriteCount; ++i) {
    bound.pushed->write(device, push.pDescriptorWrites[i]);
  }
  resolved_ = nullptr;
}

void Recorder::bind_vertex_buffers(std::uint32_t first, std::span<const VkBuffer> buffers) {
  tally(FRAMESCOPE_TALLY_BUFFER_BINDS, buffers.size());
  if (!device.computes_geometry.load(std::memory_order_relaxed)) return;
  vertex_buffers_.resize(std::max(vertex_buffers_.size(), first + buffers.size()));
  std::copy(buffers.begin(), buffers.end(), vertex_buffers_.begin() + first);
  resolved_ = nullptr;
}

void Recorder::bind_index_buffer(VkBuffer buffer) {
  tally(FRAMESCOPE_TALLY_BUFFER_BINDS);
  if (!device.computes_geometry.load(std::memory_order_relaxed)) return;
  index_buffer_ = buffer;
}

bool Recorder::resolve(const BindPoint& bound, VkBuffer indirect, VkBuffer indices) {
  reads_.clear();
  writes_.clear();
  const auto read_if_computed = [&](VkBuffer buffer_handle) {
    Buffer* buffer = buffer_handle != VK_NULL_HANDLE ? device.buffers.find(buffer_handle) : nullptr;
    if (buffer != nullptr && buffer->shaders_can_write()) reads_.push_back(buffer);
  };
  read_if_computed(indirect);
  read_if_computed(indices);
  if (&bound == &point(VK_PIPELINE_BIND_POINT_GRAPHICS)) {
    for (std::size_t binding = 0; binding < vertex_buffers_.size(); ++binding) {
      if ((vertex_bindings_ >> binding % 64 & 1) != 0) read_if_computed(vertex_buffers_[binding]);
    }
  }
  if (bound.pipeline == nullptr) return false;

  bool whole = !bound.pipeline->watched.unknown;
  const DescriptorSet* set = nullptr;
  std::uint32_t set_index = UINT32_MAX;
  for (const BindingUse& use : bound.pipeline->watched.bindings) {
    if (std::exchange(set_index, use.set) != use.set) {
      set = use.set == bound.pushed_index ? bound.pushed.get()
            : use.set < bound.sets.size() ? device.descriptor_sets.find(bound.sets[use.set])
                                          : nullptr;
    }
    const Binding* binding = set != nullptr ? set->layout->find(use.binding) : nullptr;
    if (binding == nullptr || binding->bindless) {
      whole = false;
      continue;
    }
    for (const Descriptor& descriptor : set->of(*binding)) {
      const Write used = write_of(descriptor, binding->type);
      if (used.resource == nullptr) continue;
      if (use.writes) writes_.push_back(used);
      if (use.reads && std::count(reads_.begin(), reads_.end(), used.resource) == 0) {
        reads_.push_back(used.resource);
      }
    }
  }
  return whole;
}

void Recorder::note_uses(bool whole) {
  pass_->reads_unknown |= !whole;
  for (const Write& write : writes_) add_write(*pass_, write);
  std::vector<Resource*>& all = recording->reads;
  if (noted_reads_ && std::ranges::equal(reads_, std::span(all).subspan(noted_reads_->first,
                                                                        noted_reads_->count))) {
    return;
  }
  noted_reads_ = {static_cast<std::uint32_t>(all.size()),
                  static_cast<std::uint32_t>(reads_.size())};
  for (Resource* resource : reads_) {
    recording->hold(*resource);
    all.push_back(resource);
  }
  note(Note::kReads).reads = *noted_reads_;
}

void Recorder::draw(framescope_draw_info info, VkBuffer indirect) {
  if (!in_render_pass_) return;
  const BindPoint& bound = point(VK_PIPELINE_BIND_POINT_GRAPHICS);
  const VkBuffer indices = (info.flags & FRAMESCOPE_DRAW_INDEXED) != 0 ? index_buffer_ : VkBuffer{};
  if (info.mode == FRAMESCOPE_MODE_UNKNOWN) info.mode = mode_;
  if (resolved_ != &bound || indirect != resolved_indirect_ || indices != resolved_indices_) {
    if (!pass_->drawn)
      note_first_draw(*pass_, info, conditional_ ? nullptr : bound.pipeline, reach_);
    note_uses(resolve(bound, indirect, indices));
    resolved_indices_ = indices;
    resolved_ = &bound;
    resolved_indirect_ = indirect;
  }
  info.program = bound.program;
  note(Note::kDraw).draw = info;
}

void Recorder::dispatch(VkPipelineBindPoint bind_point, framescope_draw_info info,
                        VkBuffer indirect) {
  const BindPoint& bound = point(bind_point);
  const bool open = pass_ != nullptr && pass_->kind == FRAMESCOPE_PASS_COMPUTE;
  if (!open || resolved_ != &bound || indirect != resolved_indirect_) {
    const bool whole = resolve(bound, indirect, VK_NULL_HANDLE);
    if (!open || !same_writes(pass_->writes, writes_)) {
      open_pass(FRAMESCOPE_PASS_COMPUTE).named_by = bound.pipeline;
    }
    note_uses(whole);
    resolved_ = &bound;
    resolved_indirect_ = indirect;
  }
  info.kind = FRAMESCOPE_DISPATCH;
  info.program = bound.program;
  note(Note::kDraw).draw = info;
  due_ = Due::kReadClock;
}

void Recorder::clear() {
  if (pass_ != nullptr) note(Note::kDraw).draw = {.kind = FRAMESCOPE_CLEAR};
}

void Recorder::clear_attachments(const cmd::ClearAttachments& command) {
  if (pass_ != nullptr && !conditional_) note_clear(*pass_, command);
  clear();
}

void Recorder::push_label(const char* text) {
  end_loose_pass();
  note(Note::kPush).index = device.name(text);
}

void Recorder::pop_label() {
  end_loose_pass();
  note(Note::kPop);
}

void Recorder::execute(const std::shared_ptr<Recording>& secondary) {
  end_loose_pass();
  if (!secondary || secondary->broken) return give_up();
  if (secondary->unkept != nullptr) recording->unkept = secondary->unkept;
  note(Note::kExecute).index = static_cast<std::uint32_t>(recording->secondaries.size());
  recording->secondaries.push_back(secondary);
  for (std::size_t kind = 0; kind < recording->tallies.size(); ++kind) {
    recording->tallies[kind] += secondary->tallies[kind];
  }
  if (!secondary->passes.empty()) recording->suspends = secondary->suspends;
  if (in_render_pass_) {
    for (const Write& write : secondary->continued.writes) add_write(*pass_, write);
    pass_->drawn = true;
    pass_->reads_unknown |= secondary->continued.reads_unknown;
    if (!secondary->submitted.exchange(true)) pass_->cpu_ns += secondary->continued.cpu_ns;
  }
  for (BindPoint& bound : points_) bound.pipeline_handle = VK_NULL_HANDLE;
  resolved_ = nullptr;
  noted_reads_.reset();
}

void Recorder::unknown_command(const char* command) {
  // It may begin a scope in which no timestamp can be written.
  end_loose_pass();
  recording->unkept = command;
  // It may bind descriptors, or draw.
  if (pass_ != nullptr) pass_->reads_unknown = true;
  for (BindPoint& bound : points_) bound.sets.clear();
  resolved_ = nullptr;
}

}  // namespace framescope::vulkan
