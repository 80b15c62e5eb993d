// One GL context as we follow it: its bindings, its open pass, and its way into the recording.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "framescope_capture.h"
#include "framescope_timeline.h"
#include "gl/driver.h"
#include "gl/readback/readback.h"
#include "gl/state/objects.h"
#include "gl/state/raster.h"
#include "gl/state/surface.h"
#include "gl/timing/driver_queries.h"
#include "gl/timing/timer.h"

namespace framescope::gl {

struct Capture;
enum class Slot : unsigned;

/// Counts that wait for the next present or submit, so that a hook only has to add to one.
class Tallies {
 public:
  void add(framescope_tally_kind kind, std::uint64_t amount) { counts_[kind] += amount; }
  void hand_over(framescope_context* out);

 private:
  std::array<std::uint64_t, FRAMESCOPE_TALLY_AGENT_GPU_NANOSECONDS + 1> counts_{};
};

/// A list with room for N items, which leaves out any more.
template <typename T, std::size_t N>
struct ShortList {
  std::array<T, N> items;
  std::uint32_t size = 0;

  void add(const T& item) {
    if (size < N) items[size++] = item;
  }
  const T* begin() const { return items.data(); }
  const T* end() const { return items.data() + size; }
};

using Reads = ShortList<framescope_target_id, FRAMESCOPE_MAX_READS>;

/// What a pass writes, and how.
struct Destination {
  framescope_pass_kind kind = FRAMESCOPE_PASS_RENDER;
  const Framebuffer* framebuffer = nullptr;
  ShortList<framescope_attachment, FRAMESCOPE_MAX_ATTACHMENTS> attachments;
  /// What each of them is; null for the screen.
  std::array<Resource*, FRAMESCOPE_MAX_ATTACHMENTS> resources;
  /// Sums up the attachments' sizes and formats, which stay the same when targets take turns.
  std::uint64_t identity = 0;
  bool multiview = false;
};

/// What has happened to the open pass's attachments, as sets of traffic.h's planes.
struct PassPlanes {
  /// All that it has; none unless it writes through a framebuffer.
  std::uint32_t planes = 0;
  /// Before its first draw, all of each was cleared, or was given up.
  std::uint32_t cleared = 0;
  std::uint32_t undefined = 0;
  /// Since its last draw.
  std::uint32_t invalidated = 0;
  std::uint32_t overwritten = 0;
  std::uint32_t under_quad = 0;
  /// A readback may have seen what was loaded.
  std::uint32_t observed = 0;
  bool drawn = false;
  /// The next draw changes some of this.
  bool awaits_draw = false;
  /// It is the screen's first pass since a swap.
  bool swapped = false;
};

struct Traffic : PassPlanes {
  std::array<framescope_attachment_ops, FRAMESCOPE_MAX_ATTACHMENTS> ops{};
};

/// Why the next draw cannot simply be appended to the open pass.
enum Stale : std::uint32_t {
  kDestination = 1,
  kProgram = 2,
  kTimer = 4,
  kNoDetail = 8,
  /// Draws go into a display list and nowhere else.
  kCompiling = 16,
  /// Between glBegin and glEnd, where nothing else can draw and we may not call GL.
  kInPrimitive = 32,
  /// The frame has had no work yet, so a capture of it can still begin.
  kUnasked = 64,
};

struct TextureUnit {
  std::array<Ref<Resource>, kTextureTypes> bound{};
  /// For fixed-function texturing, a bit for each TextureType.
  std::uint8_t enabled = 0;
};

struct ImageUnit {
  Attachment image;
  GLenum access = GL_READ_ONLY;
};

inline constexpr std::size_t kFixedFunctionUnits = 8;

/// The state that only compatibility contexts have.
struct Legacy {
  struct SavedAttributes {
    GLbitfield mask;
    std::array<TextureUnit, 32> units;
    GLuint active_unit;
    std::uint32_t draw_buffers;
    bool draws_to_front;
    GLenum read_buffer;
    Extent viewport_reach;
    RasterState raster;
  };
  std::vector<SavedAttributes> attribute_stack;
  framescope_name_id program_name = 0;

  /// The list being compiled.
  std::optional<DisplayList> list;
  int list_depth = 0;

  /// The primitive since glBegin, if it is being recorded.
  std::optional<framescope_draw_info> primitive;
  std::uint32_t vertices = 0;
};

/// The target that a user watches, and what this frame has done to it.
struct Preview {
  framescope_preview_request request{};
  /// This frame is to answer the request.
  bool wanted = false;
  bool answered = false;
  /// How many passes have written the target in this frame, and in the last that previewed it.
  std::uint32_t writes = 0;
  std::uint32_t usual_writes = 0;
};

/// The GL call that is running, if it is one that the timeline shows.
struct TimedCall {
  const char* name = nullptr;
  /// On the recording's clock.
  std::int64_t began_ns = 0;
  /// When it had handed its work to the GPU; 0 until then.
  std::int64_t submitted_ns = 0;
  std::optional<std::int64_t> readback_bytes;
};

struct Context {
  Context(std::shared_ptr<ShareGroup> group, const Loader& load, const char* window_system_name);
  ~Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  // What a draw needs comes first, to share a cache line.
  std::uint32_t stale = kDestination | kProgram | kUnasked;
  framescope_name_id program_name = 0;
  framescope_name_id draw_label = 0;
  framescope_context* out = nullptr;
  bool frame_has_calls = false;
  /// Null unless this frame is being captured.
  std::unique_ptr<Capture> capture;
  Tallies tallies;

  framescope_recording* recording = nullptr;
  const char* window_system;
  std::shared_ptr<ShareGroup> shared;
  const Loader loader;
  const Driver gl;
  Readback readback{gl, loader};
  Preview preview;
  DriverQueries queries{gl};
  Timer timer{queries};
  bool lost = false;
  bool abandoned = false;

  std::shared_ptr<Surface> draw_surface;
  std::shared_ptr<Surface> read_surface;
  ObjectTable<Framebuffer> framebuffers;
  Framebuffer* draw_framebuffer = &framebuffers.obtain(0);
  Framebuffer* read_framebuffer = draw_framebuffer;
  Ref<Resource> renderbuffer;
  bool front_buffer_chosen = false;
  /// The viewport's far corner.
  Extent viewport_reach;
  RasterState raster;

  GLuint active_unit = 0;
  std::array<TextureUnit, 256> texture_units{};
  std::array<ImageUnit, 192> image_units{};
  std::array<Ref<Resource>, 192> storage_buffers{};
  /// By the order of buffers.cpp's binding points.
  std::array<Ref<Resource>, 16> buffers{};
  ObjectTable<VertexArray> vertex_arrays;
  VertexArray* vertex_array = &vertex_arrays.obtain(0);
  Ref<Program> program;
  ObjectTable<Pipeline> pipelines;
  Ref<Pipeline> pipeline;
  Legacy legacy;

  std::optional<Destination> pass;
  Traffic traffic;
  /// The render pass that mipmap work has interrupted.
  std::optional<Destination> interrupted;
  Reads reads;
  /// When the program turned to another framebuffer, on the recording's clock; 0 if it has not.
  std::int64_t setup_began_ns = 0;
  /// Mipmap generation is work, but no pass.
  bool frame_has_work = false;
  bool frame_has_passes = false;
  bool has_presented = false;
  std::int64_t last_present_ns = 0;

  TimedCall call;
  framescope_packet_id last_packet{};
  /// What the next packet waits for.
  ShortList<framescope_dependency, FRAMESCOPE_MAX_DEPENDENCIES> dependencies;
  bool has_unflushed_pass = false;

  std::uint32_t group_depth = 0;
  /// The least depth since the open pass began.
  std::uint32_t pass_group_depth = 0;
  /// The innermost group was pushed since the last pass began.
  bool group_is_new = false;
};

/// Starts to record a context that has just been made current for the first time.
void open_context(Context& c, TimingPlan plan);
/// Tells the recording which GPU and API this context uses.
void describe_backend(const Context& c);

/// A program may rest between frames, so each call until the frame's first work can start a
/// capture.
void call_before_work(Context& c) noexcept;
/// The frame's first work is about to be recorded.
void begin_work(Context& c);

/// Stops following a context for good, for want of memory.
void abandon(Context& c) noexcept;
void lose_context(Context& c, GLenum reset_status);

/// The program is about to flush or wait, which may leave the GPU idle.
void pause_timing(Context& c);
void submit(Context& c, Flushed flushed);
void begin_present(Context& c, Surface& surface);
void end_present(Context& c, Surface& surface, bool presented);
/// The context is about to stop being current, or to draw to another surface. If it is `ending`,
/// this waits for its last GPU readings.
void leave_context(Context& c, bool ending);

}  // namespace framescope::gl
