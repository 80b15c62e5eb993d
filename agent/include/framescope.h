/* Framescope's C API: report an engine's frames, passes and draws to a Framescope server.
 *
 * A recording holds streams (sources of frames) and contexts (sequences of work). Any thread may
 * call a function that takes the recording. A context belongs to one thread at a time.
 *
 * Functions that take a context only append to its buffer: they never lock, allocate, wait or make
 * a system call, but in a frame that is being captured (see framescope_capture.h). When the buffer
 * fills, they shed draws first, then passes, then frames, and the recording says so. Every function
 * accepts a null recording or context and then does nothing.
 *
 * Zero-initialise every struct: zero is each field's default, and id 0 means "none". Text is UTF-8,
 * is copied during the call, and is cut at 1,024 bytes.
 *
 * Define FRAMESCOPE_DISABLE and every call compiles to nothing, with its arguments unevaluated.
 */
#ifndef FRAMESCOPE_H
#define FRAMESCOPE_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <stddef.h>
#include <stdint.h>

/* FRAMESCOPE_STATIC says that the agent is compiled into the program, and is not a library of its
 * own. FRAMESCOPE_EXPORTS is for the library's own build. */
#if defined(FRAMESCOPE_STATIC)
#define FRAMESCOPE_API
#elif defined(_WIN32) && defined(FRAMESCOPE_EXPORTS)
#define FRAMESCOPE_API __declspec(dllexport)
#elif defined(_WIN32)
#define FRAMESCOPE_API __declspec(dllimport)
#elif defined(__GNUC__)
#define FRAMESCOPE_API __attribute__((visibility("default")))
#else
#define FRAMESCOPE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct framescope_recording framescope_recording;
typedef struct framescope_context framescope_context;
typedef uint32_t framescope_name_id;
typedef uint32_t framescope_stream_id;
typedef uint32_t framescope_target_id;
/* Counts from 1 in each context. */
typedef uint64_t framescope_pass_id;

/* ---- Recordings ---- */

/* Called from framescope_start, framescope_stop and framescope_context_open, and for captures and
 * previews from the context's thread and the agent's own. Memory must be aligned as malloc's is.
 * `allocate` may return null; the call that needed the memory then fails. */
typedef struct framescope_allocator {
  void* (*allocate)(void* user, size_t bytes);
  void (*release)(void* user, void* memory, size_t bytes);
  void* user;
} framescope_allocator;

typedef enum framescope_detail {
  FRAMESCOPE_DETAIL_DEFAULT = 0, /* FRAMESCOPE_DETAIL, else always */
  FRAMESCOPE_DETAIL_ALWAYS = 1,
  FRAMESCOPE_DETAIL_WATCHED = 2 /* frame times always; the rest only while someone watches */
} framescope_detail;

/* How the timeline learns when threads ran. */
typedef enum framescope_threads {
  FRAMESCOPE_THREADS_DEFAULT = 0, /* FRAMESCOPE_THREADS, else auto */
  FRAMESCOPE_THREADS_AUTO = 1,    /* context switches if the system allows, else counters */
  /* As auto, but it asks even under a seccomp filter, which may kill the program for asking. */
  FRAMESCOPE_THREADS_SWITCHES = 2,
  FRAMESCOPE_THREADS_COUNTERS = 3,
  FRAMESCOPE_THREADS_OFF = 4
} framescope_threads;

/* A null or zero field takes the environment variable beside it, else the default after that. */
typedef struct framescope_options {
  size_t struct_size;   /* sizeof(framescope_options) */
  const char* server;   /* FRAMESCOPE_SERVER; http://127.0.0.1:7411 */
  const char* app;      /* FRAMESCOPE_APP; the program's file name */
  const char* build;    /* FRAMESCOPE_BUILD */
  const char* branch;   /* FRAMESCOPE_BRANCH */
  const char* scenario; /* FRAMESCOPE_SCENARIO */
  const char* device;   /* FRAMESCOPE_DEVICE; the host's name */
  framescope_detail detail;
  size_t spool_bytes;  /* FRAMESCOPE_SPOOL_BYTES; 64 MiB, for batches not yet acknowledged */
  size_t buffer_bytes; /* FRAMESCOPE_BUFFER_BYTES; 8 MiB for each context. A draw takes 32 bytes */
  framescope_allocator allocator; /* malloc and free */
  /* FRAMESCOPE_CAPTURE_BYTES; a quarter of the device's memory. No capture's budget is larger. */
  uint64_t capture_bytes;
  const char* token; /* FRAMESCOPE_TOKEN */
  /* An https server must have a certificate with this SHA-256 fingerprint, if one is given. Else a
   * CA in this PEM file, or one of the system's, must vouch for it. */
  const char* fingerprint; /* FRAMESCOPE_FINGERPRINT */
  const char* ca_file;     /* FRAMESCOPE_CA_FILE */
  /* Trends put builds in the order of their commits' times, and then depths. */
  const char* commit;    /* FRAMESCOPE_COMMIT */
  uint64_t commit_time;  /* FRAMESCOPE_COMMIT_TIME, in seconds since 1970 */
  uint64_t commit_depth; /* FRAMESCOPE_COMMIT_DEPTH: the commits up to and including it */
  const char* tags;      /* FRAMESCOPE_TAGS, separated by commas */
  framescope_threads threads;
  /* FRAMESCOPE_SAMPLE_HZ; none. Samples each thread's stack this many times in a second that it
   * runs, from 10 to 5000. Sampling starts a second thread, and uses malloc. */
  uint32_t sample_hz;
} framescope_options;

/* Starts a recording and its background thread, without waiting for the server. `options` may be
 * null. Returns null, with the cause on stderr, if an option is wrong or memory is short. The
 * server hears nothing until the first pass or present. */
FRAMESCOPE_API framescope_recording* framescope_start(const framescope_options* options);

/* Sends what is left, waiting at most `timeout_ms` for the server, and frees the recording and its
 * contexts. No other thread may still use them. Returns 1 if the server has stored everything. */
FRAMESCOPE_API int framescope_stop(framescope_recording* recording, uint32_t timeout_ms);

/* The recording that the whole process shares, the GL interposer included. The first call starts it
 * from the environment. It ends when the process exits and is never freed, so other threads may go
 * on using it. Do not stop it. A forked child gets a new one. */
FRAMESCOPE_API framescope_recording* framescope_shared(void);

/* The id that the command line and the dashboard's links use. */
FRAMESCOPE_API const char* framescope_recording_id(const framescope_recording* recording);

/* Returns the id of a text, the same each time. It hashes the text but neither locks nor allocates.
 * Returns 0 for null or empty text, and once 65,535 names or 4 MiB of them are in use. */
FRAMESCOPE_API framescope_name_id framescope_name(framescope_recording* recording,
                                                  const char* text);

/* Optional: says what code is behind a program's name, so that a comparison can tell which programs
 * changed. `code` is any hash of its shaders but 0. Call it before the program's first draw. */
FRAMESCOPE_API void framescope_program(framescope_recording* recording, framescope_name_id program,
                                       uint64_t code);

/* Describes the recording, with up to 64 keys. Setting a key again replaces its value. */
FRAMESCOPE_API void framescope_property(framescope_recording* recording, const char* key,
                                        const char* value);
#define FRAMESCOPE_PROPERTY_GPU "gpu"
#define FRAMESCOPE_PROPERTY_DRIVER "driver"
#define FRAMESCOPE_PROPERTY_BACKEND "backend"
#define FRAMESCOPE_PROPERTY_BACKEND_REASON "backend_reason"

/* Sets the quality profile, such as "high", and the render scale, 1 being the screen's resolution.
 * A null profile or a scale of 0 is left as it is. */
FRAMESCOPE_API void framescope_quality(framescope_recording* recording, const char* profile,
                                       double render_scale);

/* Nanoseconds since the recording started. */
FRAMESCOPE_API int64_t framescope_now(const framescope_recording* recording);

/* ---- Streams, contexts and frames ---- */

/* `api` is lower case, such as "gles" or "d3d12". Returns 0 after 1,024 streams. */
FRAMESCOPE_API framescope_stream_id framescope_stream_open(framescope_recording* recording,
                                                           const char* name, const char* api,
                                                           const char* renderer);

/* Allocates the context's buffer. Returns null if memory is short or 256 contexts are open. */
FRAMESCOPE_API framescope_context* framescope_context_open(framescope_recording* recording,
                                                           const char* name);
/* What the context recorded is still sent. Its buffer serves the next context to open. */
FRAMESCOPE_API void framescope_context_close(framescope_context* context);

/* Whether this frame's passes and draws are wanted. It changes only at a present or, in a context
 * that does not present, a submit. Checking is optional, and lets an engine skip its timer queries.
 */
FRAMESCOPE_API int framescope_wants_detail(const framescope_context* context);

/* Optional: the CPU's work on the frame starts now, and the time since the last present was idle.
 */
FRAMESCOPE_API void framescope_frame_begin(framescope_context* context);
/* Optional: the present call starts now, so the time until framescope_present is not CPU work. */
FRAMESCOPE_API void framescope_present_begin(framescope_context* context);
/* Ends the stream's frame, and any open pass. Call it when the present call has returned. */
FRAMESCOPE_API void framescope_present(framescope_context* context, framescope_stream_id stream);
/* Work was handed to the GPU. */
FRAMESCOPE_API void framescope_submit(framescope_context* context);

/* ---- The device ----
 * Any thread may call these two, which never lock, allocate or wait.
 */

typedef enum framescope_interruption_kind {
  FRAMESCOPE_SUSPEND = 1,
  FRAMESCOPE_RESUME = 2,
  FRAMESCOPE_ROTATION = 3,
  FRAMESCOPE_SURFACE_LOST = 4
} framescope_interruption_kind;

/* Records an event, and keeps the frame now in progress out of hitches, statistics, comparisons and
 * slow-frame captures. So call it before that frame's framescope_present. Stream 0 is every stream.
 * `at` is an earlier framescope_now() for one that was noticed late, or 0. `text` may be null, and
 * takes up a name. */
FRAMESCOPE_API void framescope_interruption(framescope_recording* recording,
                                            framescope_stream_id stream,
                                            framescope_interruption_kind kind, int64_t at,
                                            const char* text);

typedef enum framescope_sensor {
  /* How hard the system is throttling, on Android's scale: 0 none, 1 light, 2 moderate, 3 severe,
   * 4 critical, 5 emergency, 6 shutdown. */
  FRAMESCOPE_SENSOR_THERMAL_STATE = 0,
  FRAMESCOPE_SENSOR_TEMPERATURE = 1, /* degrees Celsius */
  FRAMESCOPE_SENSOR_CPU_CLOCK = 2,   /* MHz */
  FRAMESCOPE_SENSOR_GPU_CLOCK = 3,   /* MHz */
  /* The highest clock that the system now allows, in percent of the hardware's highest. */
  FRAMESCOPE_SENSOR_CPU_LIMIT = 4,
  FRAMESCOPE_SENSOR_GPU_LIMIT = 5,
  FRAMESCOPE_SENSOR_BATTERY = 6, /* percent */
  FRAMESCOPE_SENSOR_POWER = 7,   /* watts drawn */
  FRAMESCOPE_SENSOR_CHARGING = 8 /* 1 or 0 */
} framescope_sensor;

/* A reading, which holds until the next. About one a second is enough. `number` is 0, or from 1 to
 * 8 where there are several, such as clusters of cores. Leave out what cannot be read, and give NaN
 * for what no longer can. */
FRAMESCOPE_API void framescope_sensor_reading(framescope_recording* recording,
                                              framescope_sensor sensor, uint32_t number,
                                              double value);

/* ---- Targets ---- */

typedef enum framescope_target_kind {
  FRAMESCOPE_TARGET_TEXTURE = 0,
  FRAMESCOPE_TARGET_RENDERBUFFER = 1,
  FRAMESCOPE_TARGET_SCREEN = 2,
  FRAMESCOPE_TARGET_BUFFER = 3
} framescope_target_kind;

/* Something that passes write or draws read. */
typedef struct framescope_target_info {
  framescope_target_kind kind;
  framescope_name_id label;
  framescope_name_id format; /* such as "RGBA16F" */
  uint32_t width;
  uint32_t height;
  uint32_t layers; /* array layers, cube faces or slices; for these three, 0 reads as 1 */
  uint32_t levels;
  uint32_t samples;
  uint64_t bytes;                /* 0 if unknown */
  framescope_stream_id stream;   /* for a screen */
  framescope_target_id replaces; /* the target whose lane it should keep, as after a resize */
} framescope_target_info;

/* The id is good in every context of the recording. Up to 49,152 targets may exist at once. */
FRAMESCOPE_API framescope_target_id framescope_target_create(framescope_context* context,
                                                             const framescope_target_info* info);
/* Describes the target again, for a new label or more levels. A new size needs a new target. */
FRAMESCOPE_API void framescope_target_update(framescope_context* context,
                                             framescope_target_id target,
                                             const framescope_target_info* info);
FRAMESCOPE_API void framescope_target_delete(framescope_context* context,
                                             framescope_target_id target);

/* ---- Passes and draws ---- */

typedef enum framescope_pass_kind {
  FRAMESCOPE_PASS_RENDER = 0,
  FRAMESCOPE_PASS_BLIT = 1,
  FRAMESCOPE_PASS_RESOLVE = 2,
  FRAMESCOPE_PASS_COPY = 3,
  FRAMESCOPE_PASS_COMPUTE = 4,
  FRAMESCOPE_PASS_MIPMAPS = 5 /* timed and shown, but not counted as a pass */
} framescope_pass_kind;

enum {
  /* Carries on the last render pass after FRAMESCOPE_PASS_MIPMAPS work interrupted it. */
  FRAMESCOPE_PASS_RESUMED = 1,
  /* The pass reads more than is reported, as with bindless textures. */
  FRAMESCOPE_PASS_READS_UNKNOWN = 4
};

/* Colour outputs take slots 0 to 15. */
enum {
  FRAMESCOPE_SLOT_DEPTH = 16,
  FRAMESCOPE_SLOT_STENCIL = 17,
  FRAMESCOPE_SLOT_DEPTH_STENCIL = 18,
  FRAMESCOPE_SLOT_STORAGE = 19
};

typedef struct framescope_attachment {
  framescope_target_id target;
  uint16_t layer; /* the layer, cube face or slice */
  uint8_t level;
  uint8_t slot;
} framescope_attachment;

enum { FRAMESCOPE_MAX_ATTACHMENTS = 32, FRAMESCOPE_MAX_READS = 128, FRAMESCOPE_MAX_DEPTH = 32 };

typedef struct framescope_pass_info {
  framescope_pass_kind kind;
  uint32_t flags;
  framescope_name_id label; /* without one, its innermost group or its target names it */
  framescope_name_id key;   /* optional: identifies the pass across builds, whatever its label */
  const framescope_attachment* attachments;
  uint32_t attachment_count;
  const framescope_target_id* reads; /* besides those of its draws; a blit's source goes here */
  uint32_t read_count;
  /* Optional: an earlier framescope_now(), when its set-up began. An open pass ends then too. */
  int64_t began_at;
  /* Optional: the CPU time that it took to record, if that was done earlier, as in Vulkan. */
  int64_t cpu_ns;
} framescope_pass_info;

/* Ends any open pass and begins another. Returns the id for its GPU time, or 0 if detail is off. */
FRAMESCOPE_API framescope_pass_id framescope_pass_begin(framescope_context* context,
                                                        const framescope_pass_info* info);
FRAMESCOPE_API void framescope_pass_end(framescope_context* context);

typedef enum framescope_load_op {
  FRAMESCOPE_LOAD_UNKNOWN = 0,
  FRAMESCOPE_LOAD = 1,
  FRAMESCOPE_LOAD_CLEAR = 2,
  FRAMESCOPE_LOAD_DISCARD = 3 /* "don't care", or invalidated beforehand */
} framescope_load_op;

typedef enum framescope_store_op {
  FRAMESCOPE_STORE_UNKNOWN = 0,
  FRAMESCOPE_STORE = 1,
  FRAMESCOPE_STORE_DISCARD = 2,
  FRAMESCOPE_STORE_NONE = 3 /* memory is left as it was */
} framescope_store_op;

enum {
  /* The pass replaces every texel, and nothing that it leaves depends on what was loaded. */
  FRAMESCOPE_OPS_OVERWRITTEN = 1,
  /* It may do: its first draw is an opaque quad or triangle, of unknown place. */
  FRAMESCOPE_OPS_OPAQUE_QUAD = 2,
  /* The load and the store apply to a part of the attachment, such as a render area. */
  FRAMESCOPE_OPS_PARTIAL = 4,
  /* Something that is not reported may read it, such as another process or API. */
  FRAMESCOPE_OPS_SHARED = 8,
  /* The pass resolves another attachment into this one. */
  FRAMESCOPE_OPS_RESOLVED = 16
};

/* What a tile GPU has to move between memory and its tiles for one attachment. For depth with
 * stencil, it loads or stores if either does. */
typedef struct framescope_attachment_ops {
  uint32_t bytes; /* of one load or store; 0 to have it worked out from the target */
  uint8_t load;   /* framescope_load_op */
  uint8_t store;  /* framescope_store_op */
  uint8_t flags;
  uint8_t reserved;
} framescope_attachment_ops;

/* Optional: one for each of the open pass's attachments, in their order. The last call holds. The
 * server marks a store that nothing reads, so report every read of such a target. */
FRAMESCOPE_API void framescope_pass_ops(framescope_context* context,
                                        const framescope_attachment_ops* ops, uint32_t count);

typedef enum framescope_access_kind {
  FRAMESCOPE_ACCESS_READ = 0,   /* as by a readback */
  FRAMESCOPE_ACCESS_DISCARD = 1 /* invalidated after its pass had ended */
} framescope_access_kind;

/* Something that is not a pass used the target, after the passes that have begun. */
FRAMESCOPE_API void framescope_target_access(framescope_context* context,
                                             framescope_target_id target,
                                             framescope_access_kind kind);

typedef enum framescope_draw_kind {
  FRAMESCOPE_DRAW = 0,
  FRAMESCOPE_CLEAR = 1,
  FRAMESCOPE_DISPATCH = 2
} framescope_draw_kind;

typedef enum framescope_mode {
  FRAMESCOPE_MODE_UNKNOWN = 0,
  FRAMESCOPE_MODE_POINTS = 1,
  FRAMESCOPE_MODE_LINES = 2,
  FRAMESCOPE_MODE_LINE_STRIP = 3,
  FRAMESCOPE_MODE_LINE_LOOP = 4,
  FRAMESCOPE_MODE_TRIANGLES = 5,
  FRAMESCOPE_MODE_TRIANGLE_STRIP = 6,
  FRAMESCOPE_MODE_TRIANGLE_FAN = 7,
  FRAMESCOPE_MODE_QUADS = 8,
  FRAMESCOPE_MODE_PATCHES = 9,
  FRAMESCOPE_MODE_OTHER = 10
} framescope_mode;

enum {
  FRAMESCOPE_DRAW_INDEXED = 1,
  FRAMESCOPE_DRAW_INSTANCED = 2,
  FRAMESCOPE_DRAW_MULTI = 4,
  FRAMESCOPE_DRAW_INDIRECT = 8,
  FRAMESCOPE_DRAW_SIZE_UNKNOWN = 16 /* `vertices` and `instances` mean nothing */
};

typedef struct framescope_draw_info {
  uint8_t kind; /* framescope_draw_kind */
  uint8_t mode; /* framescope_mode */
  uint8_t flags;
  uint8_t reserved;
  framescope_name_id label;   /* without one, the innermost group inside its pass names it */
  framescope_name_id program; /* the name of the program or pipeline */
  uint32_t vertices;          /* vertices or indices of one instance; a dispatch's work groups */
  uint32_t instances;         /* read only with FRAMESCOPE_DRAW_INSTANCED */
  uint32_t parts;             /* with FRAMESCOPE_DRAW_MULTI: how many draws `vertices` sums */
} framescope_draw_info;

/* Records a draw, clear or dispatch. Outside a pass, it begins one that has no target. */
FRAMESCOPE_API void framescope_draw(framescope_context* context, const framescope_draw_info* draw);

/* Sets the targets that the open pass's following draws and dispatches sample. A pass starts with
 * none. */
FRAMESCOPE_API void framescope_reads(framescope_context* context,
                                     const framescope_target_id* targets, uint32_t count);

/* Debug groups. A pass folds into those that hold all its work; deeper ones name its draws. */
FRAMESCOPE_API void framescope_group_push(framescope_context* context, framescope_name_id name);
FRAMESCOPE_API void framescope_group_pop(framescope_context* context);

/* ---- GPU time ----
 * Report readings through the context that began the pass, up to 2 seconds late and in any order.
 */

typedef enum framescope_timer_method {
  FRAMESCOPE_TIMER_UNAVAILABLE = 0,
  FRAMESCOPE_TIMER_TIMESTAMPS = 1,
  FRAMESCOPE_TIMER_ELAPSED = 2,
  FRAMESCOPE_TIMER_DIFFERENCED = 3
} framescope_timer_method;

typedef enum framescope_reading {
  FRAMESCOPE_READING_DISJOINT = 1,
  FRAMESCOPE_READING_IMPOSSIBLE = 2,
  FRAMESCOPE_READING_HELD = 3,     /* the program's own query held the timer */
  FRAMESCOPE_READING_NO_QUERY = 4, /* every query was in flight */
  FRAMESCOPE_READING_FAILED = 5    /* the pass never ran, as when its device was lost */
} framescope_reading;

/* The GPU's clock: 1 ns a tick and 64 valid bits unless set. A counter that wraps is unwrapped. */
FRAMESCOPE_API void framescope_gpu_clock(framescope_context* context, double ns_per_tick,
                                         uint32_t valid_bits);
/* The GPU's clock reads `ticks` now. Call it now and then, since the two clocks drift apart. */
FRAMESCOPE_API void framescope_gpu_calibrate(framescope_context* context, uint64_t ticks);
FRAMESCOPE_API void framescope_gpu_timestamps(framescope_context* context, framescope_pass_id pass,
                                              uint64_t begin_ticks, uint64_t end_ticks);
FRAMESCOPE_API void framescope_gpu_elapsed(framescope_context* context, framescope_pass_id pass,
                                           uint64_t ns);
/* For timers that cannot tell passes apart: the time from the frame's first pass through
 * `last_pass`. Time one such run a frame, and the server takes the differences. */
FRAMESCOPE_API void framescope_gpu_run(framescope_context* context, framescope_pass_id last_pass,
                                       uint64_t ns);
/* The pass has no reading, for this reason. */
FRAMESCOPE_API void framescope_gpu_unknown(framescope_context* context, framescope_pass_id pass,
                                           framescope_reading why);
/* Tells users how passes are timed, and why. Optional, but for FRAMESCOPE_TIMER_DIFFERENCED, where
 * `sweep` goes up each time every pass is to be timed again, and `passes_left` counts down to 0. */
FRAMESCOPE_API void framescope_timer_status(framescope_context* context,
                                            framescope_timer_method method,
                                            framescope_name_id reason, uint32_t sweep,
                                            uint32_t passes_left);
/* Returns 1, once, after a user has asked for the passes to be timed again. */
FRAMESCOPE_API int framescope_retime_requested(framescope_context* context);

/* ---- Spans, counters, events and tallies ---- */

/* CPU spans nest, up to FRAMESCOPE_MAX_DEPTH. */
FRAMESCOPE_API void framescope_span_begin(framescope_context* context, framescope_name_id name);
FRAMESCOPE_API void framescope_span_end(framescope_context* context);

FRAMESCOPE_API void framescope_counter(framescope_context* context, framescope_name_id name,
                                       double value);

typedef enum framescope_severity {
  FRAMESCOPE_NOTE = 0,
  FRAMESCOPE_WARNING = 1,
  FRAMESCOPE_ERROR = 2
} framescope_severity;

/* `text` may be null. It takes up no name, so it can differ every time. */
FRAMESCOPE_API void framescope_event(framescope_context* context, framescope_severity severity,
                                     framescope_name_id name, const char* text);

/* The frames from the one being drawn until the next call belong to this region, such as "boss
 * fight", to which a comparison can be narrowed. Null or empty text ends the region. */
FRAMESCOPE_API void framescope_region(framescope_context* context, const char* name);

/* The metrics that cannot be counted from passes and draws. */
typedef enum framescope_tally_kind {
  FRAMESCOPE_TALLY_RESOLVES = 4, /* besides resolve passes: those that end a render pass */
  FRAMESCOPE_TALLY_SUBMITS = 7,  /* besides framescope_submit's: a present that flushes is one */
  FRAMESCOPE_TALLY_PROGRAM_SWITCHES = 27,
  FRAMESCOPE_TALLY_TEXTURE_BINDS = 28,
  FRAMESCOPE_TALLY_SAMPLER_BINDS = 29,
  FRAMESCOPE_TALLY_BUFFER_BINDS = 30,
  FRAMESCOPE_TALLY_FRAMEBUFFER_BINDS = 31,
  FRAMESCOPE_TALLY_VERTEX_ARRAY_BINDS = 32,
  FRAMESCOPE_TALLY_IMAGE_BINDS = 33,
  FRAMESCOPE_TALLY_UNIFORM_CALLS = 34,
  FRAMESCOPE_TALLY_FIXED_FUNCTION_CHANGES = 35,
  FRAMESCOPE_TALLY_ATTRIBUTE_SETUPS = 36,
  FRAMESCOPE_TALLY_BUFFER_UPLOAD_BYTES = 37,
  FRAMESCOPE_TALLY_TEXTURE_UPLOAD_BYTES = 38,
  FRAMESCOPE_TALLY_READBACKS = 39,
  FRAMESCOPE_TALLY_READBACK_BYTES = 40,
  FRAMESCOPE_TALLY_STALLING_QUERIES = 41,
  FRAMESCOPE_TALLY_COMPILES = 42,
  FRAMESCOPE_TALLY_MID_FRAME_COMPILES = 43,
  FRAMESCOPE_TALLY_RESOURCES_MADE = 44,
  FRAMESCOPE_TALLY_RESOURCES_DELETED = 45,
  /* These four are levels in bytes: a value replaces the last, and holds until the next. */
  FRAMESCOPE_TALLY_MEMORY_TEXTURES = 46,
  FRAMESCOPE_TALLY_MEMORY_BUFFERS = 47,
  FRAMESCOPE_TALLY_MEMORY_RENDERBUFFERS = 48,
  FRAMESCOPE_TALLY_MEMORY_SCREEN = 49,
  /* The profiling code's own work. */
  FRAMESCOPE_TALLY_AGENT_DRAWS = 50,
  FRAMESCOPE_TALLY_AGENT_QUERIES = 51,
  FRAMESCOPE_TALLY_AGENT_GPU_NANOSECONDS = 52
} framescope_tally_kind;

/* Adds to this frame's tally. A tally shows as unknown until the context first reports it, so
 * report 0 once for those that you track. */
FRAMESCOPE_API void framescope_tally(framescope_context* context, framescope_tally_kind kind,
                                     uint64_t amount);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#ifdef FRAMESCOPE_DISABLE
#include "framescope_disabled.h"
#endif

#endif
