// The catalogue itself. A new tally needs only a row here.
#include "analysis/metric_catalogue.h"

namespace framescope::analysis {
namespace {

using wire::Tally;
using Source = MetricKind::Source;
constexpr unsigned kRare = MetricKind::kRare;
constexpr unsigned kMemory = MetricKind::kLevel | MetricKind::kEstimate;

constexpr MetricGroupKind kGroups[] = {
    {"frame", "Frame"},       {"draws", "Draws"},       {"modes", "Modes"},
    {"geometry", "Geometry"}, {"state", "State"},       {"traffic", "Traffic"},
    {"memory", "Memory"},     {"counters", "Counters"}, {"agent", "Agent"},
};

constexpr MetricKind kKinds[] = {
    {"frame", "frame", "Frame", "Time from one present to the next.", Tally{}, 0,
     Unit::kMilliseconds, Source::kFrameTime},
    {"frame", "gpu", "GPU", "Time the GPU was busy with the frame's passes.", Tally{}, 0,
     Unit::kMilliseconds, Source::kGpuTime},
    {"frame", "cpu", "CPU", "Time from the start of the frame's work to its present call.", Tally{},
     0, Unit::kMilliseconds, Source::kCpuTime},
    {"frame", "passes", "Passes",
     "Runs of work into one set of targets, with blits, copies and compute.", Tally::Passes},
    {"frame", "draws", "Draws", "Draw calls.", Tally::Draws},
    {"frame", "clears", "Clears", "Clears of colour, depth or stencil.", Tally::Clears},
    {"frame", "blits", "Blits", "Blits between framebuffers, resolves included.", Tally::Blits},
    {"frame", "resolves", "Resolves", "Blits that resolve a multisampled target.", Tally::Resolves,
     kRare},
    {"frame", "copies", "Copies", "Copies between textures or buffers on the GPU.", Tally::Copies},
    {"frame", "dispatches", "Dispatches", "Compute dispatches.", Tally::Dispatches},
    {"frame", "submits", "Submits", "Times that work was handed to the GPU.", Tally::Submits},

    {"draws", "indexed", "Indexed", "Draws that use an index buffer.", Tally::IndexedDraws},
    {"draws", "instanced", "Instanced", "Draws that use instancing.", Tally::InstancedDraws},
    {"draws", "instances", "Instances", "Instances that those draws asked for.", Tally::Instances},
    {"draws", "multi_draw", "Multi-draw", "Calls that issue several draws at once.",
     Tally::MultiDraws, kRare},
    {"draws", "indirect", "Indirect", "Draws whose sizes come from a buffer on the GPU.",
     Tally::IndirectDraws, kRare},
    {"draws", "unknown_size", "Unknown size",
     "Draws of unknown size, which primitives and vertices leave out.", Tally::UnknownDraws, kRare},

    {"modes", "triangles", "Triangles", "Draws of separate triangles.", Tally::ModeTriangles},
    {"modes", "triangle_strip", "Triangle strip", "Draws of triangle strips.",
     Tally::ModeTriangleStrip, kRare},
    {"modes", "triangle_fan", "Triangle fan", "Draws of triangle fans.", Tally::ModeTriangleFan,
     kRare},
    {"modes", "quads", "Quads", "Draws of quads.", Tally::ModeQuads, kRare},
    {"modes", "lines", "Lines", "Draws of separate lines.", Tally::ModeLines, kRare},
    {"modes", "line_strip", "Line strip", "Draws of line strips.", Tally::ModeLineStrip, kRare},
    {"modes", "line_loop", "Line loop", "Draws of line loops.", Tally::ModeLineLoop, kRare},
    {"modes", "points", "Points", "Draws of points.", Tally::ModePoints, kRare},
    {"modes", "patches", "Patches", "Draws of tessellation patches.", Tally::ModePatches, kRare},
    {"modes", "other_mode", "Other", "Draws in any other mode.", Tally::ModeOther, kRare},
    {"modes", "unknown_mode", "Unknown", "Draws whose mode is not known, such as display lists.",
     Tally::ModeUnknown, kRare},

    {"geometry", "primitives", "Primitives",
     "Triangles, lines and points sent, worked out from each draw's mode and size.",
     Tally::Primitives},
    {"geometry", "vertices", "Vertices", "Vertices or indices sent, times their instances.",
     Tally::Vertices},

    {"state", "program_switches", "Programs", "Changes of the current program or pipeline.",
     Tally::ProgramSwitches},
    {"state", "texture_binds", "Texture binds", "Calls that bind a texture.", Tally::TextureBinds},
    {"state", "sampler_binds", "Sampler binds", "Calls that bind a sampler.", Tally::SamplerBinds,
     kRare},
    {"state", "buffer_binds", "Buffer binds", "Calls that bind a buffer.", Tally::BufferBinds},
    {"state", "framebuffer_binds", "Framebuffer binds", "Calls that bind a framebuffer.",
     Tally::FramebufferBinds},
    {"state", "vertex_array_binds", "Vertex array binds", "Calls that bind a vertex array.",
     Tally::VertexArrayBinds},
    {"state", "image_binds", "Image binds", "Calls that bind an image for loads and stores.",
     Tally::ImageBinds, kRare},
    {"state", "uniform_calls", "Uniforms", "Calls that set a uniform.", Tally::UniformCalls},
    {"state", "fixed_function", "Fixed function",
     "Changes to blending, depth, stencil, culling, viewport and the like.",
     Tally::FixedFunctionChanges},
    {"state", "attribute_setup", "Attribute setup",
     "Calls that describe or enable a vertex attribute.", Tally::AttributeSetups},

    {"traffic", "buffer_uploads", "Buffer uploads", "Bytes sent to buffers.",
     Tally::BufferUploadBytes, 0, Unit::kBytes},
    {"traffic", "texture_uploads", "Texture uploads", "Bytes sent to textures.",
     Tally::TextureUploadBytes, 0, Unit::kBytes},
    {"traffic", "readbacks", "Readbacks", "Reads of pixels or buffers back from the GPU.",
     Tally::Readbacks},
    {"traffic", "readback_bytes", "Bytes read back", "Bytes read back from the GPU.",
     Tally::ReadbackBytes, kRare, Unit::kBytes},
    {"traffic", "stalling_queries", "Stalling queries",
     "Calls that can make the CPU wait for the driver or the GPU.", Tally::StallingQueries},
    {"traffic", "compiles", "Compiles", "Shader compiles and program links.", Tally::Compiles},
    {"traffic", "mid_frame_compiles", "Mid-frame compiles",
     "Compiles and links after the frame's first pass began.", Tally::MidFrameCompiles, kRare},
    {"traffic", "resources_made", "Made", "Textures, buffers and other objects created.",
     Tally::ResourcesMade},
    {"traffic", "resources_deleted", "Deleted", "Textures, buffers and other objects deleted.",
     Tally::ResourcesDeleted},

    {"memory", "memory_textures", "Textures", "Memory in textures, from their formats and sizes.",
     Tally::MemoryTextures, kMemory, Unit::kBytes},
    {"memory", "memory_buffers", "Buffers", "Memory in buffers, from their sizes.",
     Tally::MemoryBuffers, kMemory, Unit::kBytes},
    {"memory", "memory_renderbuffers", "Renderbuffers",
     "Memory in renderbuffers, from their formats and sizes.", Tally::MemoryRenderbuffers, kMemory,
     Unit::kBytes},
    {"memory", "memory_screen", "Screen", "Memory behind the screen, from its format and size.",
     Tally::MemoryScreen, kMemory, Unit::kBytes},
    {"memory", "memory_total", "Total",
     "The sum of the kinds of memory that are known. Drivers add padding and copies.", Tally{},
     kMemory, Unit::kBytes, Source::kMemoryTotal},

    {"agent", "agent_draws", "Draws", "The agent's own draws, which no other figure includes.",
     Tally::AgentDraws, kRare},
    {"agent", "agent_queries", "Timer queries",
     "The agent's own GPU queries, which no other figure includes.", Tally::AgentQueries, kRare},
    {"agent", "agent_gpu", "GPU",
     "GPU time of the agent's own work, which no other figure includes.",
     Tally::AgentGpuNanoseconds, kRare, Unit::kMilliseconds},
};

}  // namespace

std::span<const MetricKind> metric_kinds() { return kKinds; }
std::span<const MetricGroupKind> metric_group_kinds() { return kGroups; }

}  // namespace framescope::analysis
