// A graphics pipeline ignores many of its create info's pointers, which may then hold anything.
// Most of this file is the specification's rules for which.
#include "vulkan/state/pipelines.h"

#include "vulkan/state/traffic.h"

namespace framescope::vulkan {
namespace {

constexpr std::uint64_t kHashStart = 0xCBF29CE484222325U;
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t word) {
  return (hash ^ word) * 0x100000001B3U;
}

bool is_dynamic(const VkGraphicsPipelineCreateInfo& info, VkDynamicState state) {
  const VkPipelineDynamicStateCreateInfo* dynamic = info.pDynamicState;
  return dynamic != nullptr &&
         std::count(dynamic->pDynamicStates, dynamic->pDynamicStates + dynamic->dynamicStateCount,
                    state) > 0;
}

bool discards(const VkGraphicsPipelineCreateInfo& info) {
  return info.pRasterizationState != nullptr &&
         info.pRasterizationState->rasterizerDiscardEnable == VK_TRUE &&
         !is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE);
}

/// The parts of a pipeline that its own create info gives, and not its libraries.
struct Parts {
  Parts(const VkGraphicsPipelineCreateInfo& info, bool has_libraries) {
    const auto* named = find_in_chain<VkGraphicsPipelineLibraryCreateInfoEXT>(
        info.pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    const bool whole = !has_libraries && (info.flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) == 0;
    const VkFlags flags = named != nullptr ? named->flags : whole ? ~0U : 0;
    input = (flags & VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT) != 0;
    geometry = (flags & VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT) != 0;
    fragment = (flags & VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT) != 0;
    output = (flags & VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT) != 0;
  }
  bool input, geometry, fragment, output;
};

struct Outputs {
  bool color = false;
  bool depth = false;
};

Outputs outputs_of(const Device& device, const VkGraphicsPipelineCreateInfo& info, Parts parts) {
  if (info.renderPass != VK_NULL_HANDLE) {
    const RenderPass* pass = device.render_passes.find(info.renderPass);
    if (pass == nullptr || info.subpass >= pass->subpasses.size()) return {};
    const Subpass& subpass = pass->subpasses[info.subpass];
    const auto used = [](VkAttachmentReference r) { return r.attachment != VK_ATTACHMENT_UNUSED; };
    return {std::any_of(subpass.colors.begin(), subpass.colors.end(), used), used(subpass.depth)};
  }
  if (!parts.output) return {.depth = true};
  const auto* formats = find_in_chain<VkPipelineRenderingCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
  if (formats == nullptr) return {};
  return {formats->colorAttachmentCount > 0,
          formats->depthAttachmentFormat != VK_FORMAT_UNDEFINED ||
              formats->stencilAttachmentFormat != VK_FORMAT_UNDEFINED};
}

void drop_ignored_states(const Device& device, const Pipeline& pipeline, Parts parts,
                         VkGraphicsPipelineCreateInfo& info) {
  VkShaderStageFlags stages = 0;
  for (const Stage& stage : pipeline.stages) stages |= stage.info.stage;
  const bool vertices = parts.input && (stages & VK_SHADER_STAGE_MESH_BIT_EXT) == 0;
  if (!vertices || is_dynamic(info, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT)) {
    info.pVertexInputState = nullptr;
  }
  if (!vertices) info.pInputAssemblyState = nullptr;
  if (!parts.geometry) info.pRasterizationState = nullptr;
  if (!parts.geometry || (stages & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT) == 0) {
    info.pTessellationState = nullptr;
  }
  bool rasterizes = !discards(info);
  for (const auto& library : pipeline.libraries) rasterizes &= !discards(library->graphics);
  const bool shades = rasterizes && (parts.fragment || parts.output);
  const Outputs outputs = shades ? outputs_of(device, info, parts) : Outputs{};
  if (!rasterizes || !parts.geometry) info.pViewportState = nullptr;
  if (!shades) info.pMultisampleState = nullptr;
  if (!parts.fragment || !outputs.depth) info.pDepthStencilState = nullptr;
  if (!parts.output || !outputs.color) info.pColorBlendState = nullptr;
}

void drop_dynamic_arrays(Copier& copier, VkGraphicsPipelineCreateInfo& info) {
  const auto dynamic = [&](VkDynamicState state) { return is_dynamic(info, state); };
  if (auto* viewports = copier.flat(info.pViewportState, 1)) {
    if (dynamic(VK_DYNAMIC_STATE_VIEWPORT) || dynamic(VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT)) {
      viewports->pViewports = nullptr;
    }
    if (dynamic(VK_DYNAMIC_STATE_SCISSOR) || dynamic(VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT)) {
      viewports->pScissors = nullptr;
    }
    info.pViewportState = viewports;
  }
  if (auto* samples = copier.flat(info.pMultisampleState, 1)) {
    if (dynamic(VK_DYNAMIC_STATE_SAMPLE_MASK_EXT)) samples->pSampleMask = nullptr;
    info.pMultisampleState = samples;
  }
  if (auto* blend = copier.flat(info.pColorBlendState, 1)) {
    if (dynamic(VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT) &&
        dynamic(VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT) &&
        dynamic(VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT)) {
      blend->pAttachments = nullptr;
    }
    info.pColorBlendState = blend;
  }
}

void find_reach(Pipeline& pipeline, const VkGraphicsPipelineCreateInfo& info) {
  const VkPipelineViewportStateCreateInfo* state = info.pViewportState;
  if (state == nullptr) return;
  if (!is_dynamic(info, VK_DYNAMIC_STATE_VIEWPORT) &&
      !is_dynamic(info, VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT) && state->viewportCount > 0) {
    pipeline.reach[0] = area_of(*state->pViewports);
  }
  if (!is_dynamic(info, VK_DYNAMIC_STATE_SCISSOR) &&
      !is_dynamic(info, VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT) && state->scissorCount > 0) {
    pipeline.reach[1] = *state->pScissors;
  }
}

void take_library_states(Copier& copier, Pipeline& pipeline) {
  VkGraphicsPipelineCreateInfo& own = pipeline.graphics;
  std::vector<VkDynamicState> dynamic;
  const auto add_dynamic = [&](const VkGraphicsPipelineCreateInfo& from) {
    if (const auto* states = from.pDynamicState) {
      dynamic.insert(dynamic.end(), states->pDynamicStates,
                     states->pDynamicStates + states->dynamicStateCount);
    }
  };
  add_dynamic(own);
  for (const auto& library : pipeline.libraries) {
    const auto fill = [&](auto member) {
      if (own.*member == nullptr) own.*member = library->graphics.*member;
    };
    using Info = VkGraphicsPipelineCreateInfo;
    fill(&Info::pVertexInputState);
    fill(&Info::pInputAssemblyState);
    fill(&Info::pTessellationState);
    fill(&Info::pViewportState);
    fill(&Info::pRasterizationState);
    fill(&Info::pMultisampleState);
    fill(&Info::pDepthStencilState);
    fill(&Info::pColorBlendState);
    add_dynamic(library->graphics);
  }
  const VkPipelineDynamicStateCreateInfo all{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                             nullptr, 0, static_cast<std::uint32_t>(dynamic.size()),
                                             dynamic.data()};
  own.pDynamicState = copier.deep(&all, 1);
}

void add_stages(const Device& device, Pipeline& pipeline,
                std::span<const VkPipelineShaderStageCreateInfo> infos) {
  for (const VkPipelineShaderStageCreateInfo& info : infos) {
    Stage& stage = pipeline.stages.emplace_back();
    const auto* code = find_in_chain<VkShaderModuleCreateInfo>(
        info.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    stage.module =
        code != nullptr ? make_module(device, *code) : device.shader_modules.share(info.module);
    stage.info.stage = info.stage;
    if (device.keeps_commands) {
      stage.info = info;
      stage.info.pNext = nullptr;
      stage.info.module = VK_NULL_HANDLE;
      Copier copier(pipeline.arena);
      deepen(copier, stage.info);
    }
  }
}

std::shared_ptr<Pipeline> begin_pipeline(const Device& device, VkPipelineBindPoint bind_point,
                                         VkPipelineLayout layout,
                                         const VkPipelineLibraryCreateInfoKHR* libraries) {
  static constinit std::atomic<std::uint32_t> made = 0;
  auto pipeline = std::make_shared<Pipeline>();
  pipeline->bind_point = bind_point;
  pipeline->number = ++made;
  pipeline->layout = device.pipeline_layouts.share(layout);
  for (std::uint32_t i = 0; libraries != nullptr && i < libraries->libraryCount; ++i) {
    const auto library = device.pipelines.share(libraries->pLibraries[i]);
    if (!library) continue;
    pipeline->libraries.push_back(library);
    pipeline->stages.insert(pipeline->stages.end(), library->stages.begin(), library->stages.end());
    if (library->topology) pipeline->topology = library->topology;
    if (library->vertex_bindings) pipeline->vertex_bindings = library->vertex_bindings;
    if (!pipeline->layout) pipeline->layout = library->layout;
  }
  return pipeline;
}

void find_uses(Pipeline& pipeline, VkPipelineCreateFlags flags) {
  for (const Stage& stage : pipeline.stages) {
    pipeline.uses.add(stage.module ? stage.module->uses : ShaderUses{.unknown = true});
  }
  ShaderUses& watched = pipeline.watched;
  watched.unknown = pipeline.uses.unknown || !pipeline.layout ||
                    (flags & VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT) != 0;
  if (!pipeline.layout) return;
  const auto& sets = pipeline.layout->sets;
  for (BindingUse use : pipeline.uses.bindings) {
    const Binding* binding =
        use.set < sets.size() && sets[use.set] ? sets[use.set]->find(use.binding) : nullptr;
    if (binding == nullptr) continue;
    switch (binding->type) {
      case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
      case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
      case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
        use.reads = true;
        use.writes = false;
        break;
      case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
      case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
      case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
      case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC:
      case VK_DESCRIPTOR_TYPE_MUTABLE_EXT:
        break;
      default:
        continue;
    }
    if (binding->bindless) {
      watched.unknown = true;
    } else {
      watched.bindings.push_back(use);
    }
  }
}

}  // namespace

std::shared_ptr<ShaderModule> make_module(const Device& device,
                                          const VkShaderModuleCreateInfo& info) {
  const std::span code(info.pCode, info.codeSize / sizeof(std::uint32_t));
  auto module = std::make_shared<ShaderModule>();
  module->hash = kHashStart;
  for (const std::uint32_t word : code) module->hash = mix(module->hash, word);
  module->uses = scan_spirv(code);
  if (device.keeps_commands) module->code.assign(code.begin(), code.end());
  return module;
}

std::shared_ptr<Pipeline> make_pipeline(const Device& device,
                                        const VkGraphicsPipelineCreateInfo& info) {
  const auto* libraries = find_in_chain<VkPipelineLibraryCreateInfoKHR>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
  const Parts parts(info, libraries != nullptr && libraries->libraryCount > 0);
  auto pipeline = begin_pipeline(device, VK_PIPELINE_BIND_POINT_GRAPHICS, info.layout, libraries);
  if (parts.geometry || parts.fragment) {
    add_stages(device, *pipeline, {info.pStages, info.stageCount});
  }
  find_uses(*pipeline, info.flags);

  VkGraphicsPipelineCreateInfo own = info;
  own.stageCount = 0;
  own.pStages = nullptr;
  drop_ignored_states(device, *pipeline, parts, own);
  if (own.pInputAssemblyState && !is_dynamic(own, VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY)) {
    pipeline->topology = own.pInputAssemblyState->topology;
  }
  if (const auto* input = own.pVertexInputState) {
    pipeline->vertex_bindings = bindings_of(
        std::span(input->pVertexAttributeDescriptions, input->vertexAttributeDescriptionCount));
  }
  pipeline->opaque = pipeline->libraries.empty() && !pipeline->uses.discards && is_opaque(own);
  find_reach(*pipeline, own);
  if (!device.keeps_commands) return pipeline;

  Copier copier(pipeline->arena);
  if (info.renderPass != VK_NULL_HANDLE || own.pColorBlendState == nullptr) {
    copier.skipped = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO;
  }
  drop_dynamic_arrays(copier, own);
  deepen(copier, own);
  pipeline->graphics = own;
  if (!pipeline->libraries.empty()) take_library_states(copier, *pipeline);
  return pipeline;
}

std::shared_ptr<Pipeline> make_pipeline(const Device& device,
                                        const VkComputePipelineCreateInfo& info) {
  auto pipeline = begin_pipeline(device, VK_PIPELINE_BIND_POINT_COMPUTE, info.layout, nullptr);
  add_stages(device, *pipeline, {&info.stage, 1});
  find_uses(*pipeline, info.flags);
  return pipeline;
}

std::shared_ptr<Pipeline> make_pipeline(const Device& device,
                                        const VkRayTracingPipelineCreateInfoKHR& info) {
  auto pipeline = begin_pipeline(device, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, info.layout,
                                 info.pLibraryInfo);
  add_stages(device, *pipeline, {info.pStages, info.stageCount});
  find_uses(*pipeline, info.flags);
  return pipeline;
}

framescope_name_id program_of(const Device& device, Pipeline& pipeline) {
  if (const framescope_name_id known = pipeline.program.load(std::memory_order_relaxed)) {
    return known;
  }
  const framescope_name_id name = device.name(pipeline.display_name().c_str());
  std::uint64_t hash = kHashStart;
  for (const Stage& stage : pipeline.stages)
    hash = mix(hash, stage.module ? stage.module->hash : 0);
  framescope_program(device.recording, name, hash | 1);
  return pipeline.program = name;
}

}  // namespace framescope::vulkan
