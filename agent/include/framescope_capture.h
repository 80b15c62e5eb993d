/* Framescope's C API for captures: ask for one, and hand over what the frame drew and used.
 *
 * Any program that reports passes and draws can be captured, and the capture lists them. To add
 * pictures, state and data, check framescope_capturing at the start of each frame and, while it is
 * not 0, call the functions below. The capture ends at the context's next present.
 *
 * These functions may allocate, and copy all that they are given. Outside a capture they do nothing
 * and return 0. Equal things get the same id, and are kept once. An id is good until the capture
 * ends. When the budget is spent, the capture leaves data out and says so in its notes, so no
 * caller has an error to handle.
 *
 * Zero-initialise every struct. Text is UTF-8, may be null, and is cut at 1,024 bytes.
 */
#ifndef FRAMESCOPE_CAPTURE_H
#define FRAMESCOPE_CAPTURE_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include "framescope.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef uint32_t framescope_picture_id;
typedef uint32_t framescope_texture_id;
typedef uint32_t framescope_buffer_id;
typedef uint32_t framescope_state_id;
typedef uint32_t framescope_program_id;
typedef uint32_t framescope_layout_id;
typedef uint32_t framescope_geometry_id;

/* ---- Asking for a capture ---- */

typedef enum framescope_when {
  FRAMESCOPE_WHEN_NEXT = 0,
  /* The next frame with more passes and draws than usual. That is known only at a frame's end, so
   * every frame is captured until one is. */
  FRAMESCOPE_WHEN_WORK = 1,
  FRAMESCOPE_WHEN_INPUT = 2, /* the next such frame after framescope_input */
  FRAMESCOPE_WHEN_SLOW = 3   /* the frame after one that took over `over_ms` */
} framescope_when;

typedef struct framescope_capture_options {
  size_t struct_size; /* sizeof(framescope_capture_options) */
  framescope_when when;
  framescope_stream_id stream; /* any */
  double over_ms;              /* twice the usual frame time */
  uint32_t within_ms;          /* 30,000: how long to wait for the frame */
  uint32_t time_ms;            /* for the draws' pictures; by default it depends on the frame */
  uint64_t budget_bytes;       /* 1 GiB, or the recording's `capture_bytes` if that is less */
} framescope_capture_options;

/* Returns the capture's id, which the command line shows as 16 hex digits, or 0 if 64 captures are
 * pending. `options` may be null. Any thread may call these four. */
FRAMESCOPE_API uint64_t framescope_capture_request(framescope_recording* recording,
                                                   const framescope_capture_options* options);
FRAMESCOPE_API void framescope_capture_cancel(framescope_recording* recording, uint64_t capture);

typedef enum framescope_capture_progress {
  FRAMESCOPE_CAPTURE_UNKNOWN = 0, /* no such id among the last 64 */
  FRAMESCOPE_CAPTURE_WAITING = 1,
  FRAMESCOPE_CAPTURE_SENDING = 2,
  FRAMESCOPE_CAPTURE_STORED = 3,
  FRAMESCOPE_CAPTURE_EXPIRED = 4,
  FRAMESCOPE_CAPTURE_CANCELLED = 5,
  FRAMESCOPE_CAPTURE_FAILED = 6
} framescope_capture_progress;

FRAMESCOPE_API framescope_capture_progress
framescope_capture_status(framescope_recording* recording, uint64_t capture);

/* The user pressed a key or a button, or touched the screen. */
FRAMESCOPE_API void framescope_input(framescope_recording* recording);

/* 0 unless this frame is being captured; then a number that differs for each capture. Until the
 * frame's first pass, a call can start a capture, which turns framescope_wants_detail on. So can
 * that first pass. It goes back to 0 within the frame if the capture is cancelled or fails. */
FRAMESCOPE_API uint32_t framescope_capturing(framescope_context* context);

/* Tells the user something, such as what could not be read. A repeated note is kept once. */
FRAMESCOPE_API void framescope_capture_note(framescope_context* context, const char* text);
/* Ends the capture here, with this note. What it holds so far is kept. */
FRAMESCOPE_API void framescope_capture_fail(framescope_context* context, const char* why);
/* Ends it, and keeps nothing: the request fails for this reason. */
FRAMESCOPE_API void framescope_capture_refuse(framescope_context* context, const char* why);

/* ---- Pictures, textures and buffers ---- */

/* How one number is stored, little-endian. Pictures use the first twelve, and also
 * UNORM1010102 and UINT1010102 with 4 channels and FLOAT111110 with 3. */
typedef enum framescope_component {
  FRAMESCOPE_UNORM8 = 0,
  FRAMESCOPE_SNORM8 = 1,
  FRAMESCOPE_UINT8 = 2,
  FRAMESCOPE_SINT8 = 3,
  FRAMESCOPE_UNORM16 = 4,
  FRAMESCOPE_SNORM16 = 5,
  FRAMESCOPE_UINT16 = 6,
  FRAMESCOPE_SINT16 = 7,
  FRAMESCOPE_UINT32 = 8,
  FRAMESCOPE_SINT32 = 9,
  FRAMESCOPE_FLOAT16 = 10,
  FRAMESCOPE_FLOAT32 = 11,
  FRAMESCOPE_FLOAT64 = 12,
  FRAMESCOPE_UNORM32 = 13,
  FRAMESCOPE_SNORM32 = 14,
  FRAMESCOPE_FIXED32 = 15, /* signed 16.16 */
  FRAMESCOPE_BOOL32 = 16,
  /* These pack a whole vector in 32 bits, the first component lowest. */
  FRAMESCOPE_UNORM1010102 = 17,
  FRAMESCOPE_SNORM1010102 = 18,
  FRAMESCOPE_UINT1010102 = 19,
  FRAMESCOPE_SINT1010102 = 20,
  FRAMESCOPE_FLOAT111110 = 21
} framescope_component;

typedef enum framescope_aspect {
  FRAMESCOPE_ASPECT_COLOR = 0,
  FRAMESCOPE_ASPECT_DEPTH = 1,
  FRAMESCOPE_ASPECT_STENCIL = 2
} framescope_aspect;

/* What bytes are for. When the budget is short, each gives way to those above it. */
typedef enum framescope_purpose {
  FRAMESCOPE_FOR_PASS = 0, /* a pass's own pictures */
  FRAMESCOPE_FOR_DATA = 1, /* textures and buffers */
  FRAMESCOPE_FOR_DRAW = 2  /* the picture after a draw */
} framescope_purpose;

/* Optional: memory to read back into, which saves a copy when it is the `data` of the next picture
 * or buffer. It is good until that call, or the next for room. Null means that the budget has none:
 * skip the readback, and describe the picture or buffer with null `data`. */
FRAMESCOPE_API void* framescope_capture_room(framescope_context* context, uint64_t bytes,
                                             framescope_purpose purpose);

enum {
  FRAMESCOPE_PICTURE_BOTTOM_UP = 1, /* the first row is the bottom one */
  FRAMESCOPE_PICTURE_REDUCED = 2,   /* already reduced, by taking the nearest texels */
  FRAMESCOPE_PICTURE_BGRA = 4       /* blue comes first, and red third */
};

/* Rows of texels, one after another: the engine undoes any tiling and hardware compression. */
typedef struct framescope_picture_info {
  framescope_component component;
  uint32_t channels; /* 1 to 4, in the order R, G, B, A */
  uint32_t width;
  uint32_t height;
  uint32_t row_pitch; /* bytes from one row to the next; 0 if there is no padding */
  uint32_t flags;
  const void* data;
} framescope_picture_info;

/* A picture FOR_DRAW is reduced here, if FRAMESCOPE_PICTURE_SMALL was wanted and it is not yet. */
FRAMESCOPE_API framescope_picture_id framescope_capture_picture(framescope_context* context,
                                                                const framescope_picture_info* info,
                                                                framescope_purpose purpose);

typedef enum framescope_shape {
  FRAMESCOPE_SHAPE_FLAT = 0,
  FRAMESCOPE_SHAPE_ARRAY = 1,
  FRAMESCOPE_SHAPE_CUBE = 2,
  FRAMESCOPE_SHAPE_CUBE_ARRAY = 3,
  FRAMESCOPE_SHAPE_VOLUME = 4,
  FRAMESCOPE_SHAPE_LINE = 5,
  FRAMESCOPE_SHAPE_LINE_ARRAY = 6,
  FRAMESCOPE_SHAPE_BUFFER = 7
} framescope_shape;

typedef struct framescope_plane {
  uint32_t level;
  uint32_t layer; /* the layer, slice or cube face: +X, -X, +Y, -Y, +Z, -Z */
  framescope_aspect aspect;
  framescope_picture_id picture;
  const void* original; /* a compressed texture's own blocks */
  uint64_t original_bytes;
} framescope_plane;

/* A texture's content now. Describe it again after it changes. */
typedef struct framescope_texture_info {
  framescope_target_id target; /* links it to the pass that wrote it */
  framescope_shape shape;
  const char* label;
  const char* format;
  uint32_t width;
  uint32_t height;
  uint32_t layers; /* for these three, 0 reads as 1 */
  uint32_t levels;
  uint32_t samples;
  uint32_t plane_count;
  const framescope_plane* planes;
  const char* missing; /* why planes are missing, as a sentence */
} framescope_texture_info;

FRAMESCOPE_API framescope_texture_id
framescope_capture_texture(framescope_context* context, const framescope_texture_info* info);

/* Part or all of a buffer's content now. Offsets into it count from the buffer's start. */
typedef struct framescope_buffer_info {
  const char* label;
  uint64_t size;   /* of the whole buffer; 0 reads as `offset + bytes` */
  uint64_t offset; /* where `data` starts */
  uint64_t bytes;
  const void* data;
} framescope_buffer_info;

FRAMESCOPE_API framescope_buffer_id framescope_capture_buffer(framescope_context* context,
                                                              const framescope_buffer_info* info);

/* ---- State, programs and geometry ---- */

typedef struct framescope_entry {
  const char* name;
  const char* value;
} framescope_entry;

typedef struct framescope_state_info {
  const char* name; /* such as "Blend" */
  int unused;       /* it has no effect on the draw */
  uint32_t entry_count;
  const framescope_entry* entries;
} framescope_state_info;

FRAMESCOPE_API framescope_state_id framescope_capture_state(framescope_context* context,
                                                            const framescope_state_info* info);
/* Adds a group of the device's features or limits. */
FRAMESCOPE_API void framescope_capture_device(framescope_context* context,
                                              framescope_state_id group);

typedef struct framescope_shader {
  const char* stage;    /* "vertex", "fragment", "compute"... */
  const char* language; /* "glsl", "hlsl"... or "binary" for what is not text */
  const void* source;
  uint64_t bytes;
} framescope_shader;

FRAMESCOPE_API framescope_program_id framescope_capture_program(framescope_context* context,
                                                                const char* name,
                                                                const framescope_shader* shaders,
                                                                uint32_t shader_count);

/* A uniform: `count` elements, each of `columns` vectors of `rows` components. 0 reads as 1 for
 * those three, and as "no padding" for the strides. */
typedef struct framescope_field {
  const char* name;
  const char* type; /* as the shader spells it, such as "mat4" */
  framescope_component component;
  uint32_t rows;
  uint32_t columns;
  uint32_t count;
  uint32_t offset;
  uint32_t array_stride;
  uint32_t matrix_stride;
  int row_major;
} framescope_field;

typedef struct framescope_layout_info {
  const char* name; /* null for the uniforms that are in no block */
  int storage;      /* shaders may write it */
  uint32_t field_count;
  const framescope_field* fields;
} framescope_layout_info;

FRAMESCOPE_API framescope_layout_id framescope_capture_layout(framescope_context* context,
                                                              const framescope_layout_info* info);

enum {
  FRAMESCOPE_ATTRIBUTE_INTEGER = 1, /* the shader gets whole numbers, not floats */
  FRAMESCOPE_ATTRIBUTE_BGRA = 2
};

typedef struct framescope_attribute {
  const char* name;
  uint32_t location;
  framescope_buffer_id buffer; /* 0 if every vertex gets `constant` */
  uint64_t offset;
  uint32_t stride; /* from one element to the next: 0 repeats the first */
  framescope_component component;
  uint32_t components;
  uint32_t divisor; /* 0 for each vertex; otherwise it moves on after this many instances */
  uint32_t flags;
  double constant[4];
} framescope_attribute;

typedef struct framescope_geometry_info {
  const framescope_attribute* attributes; /* those that the shader reads */
  uint32_t attribute_count;
  framescope_buffer_id index_buffer;
  uint32_t index_bytes; /* 1, 2 or 4; 0 if not indexed */
  int restarts;         /* `restart_index` starts a new strip */
  uint32_t restart_index;
  const char* missing; /* why the vertices were not kept, as a sentence */
} framescope_geometry_info;

FRAMESCOPE_API framescope_geometry_id
framescope_capture_geometry(framescope_context* context, const framescope_geometry_info* info);

/* ---- Draws and passes ---- */

/* A layout's values: in a buffer, or else `size` bytes at `data`. */
typedef struct framescope_block {
  framescope_layout_id layout;
  uint32_t binding;
  framescope_buffer_id buffer;
  uint64_t offset;
  uint64_t size;
  const void* data;
} framescope_block;

typedef struct framescope_input_info {
  const char* name; /* the shader's name for it */
  uint32_t binding;
  framescope_texture_id texture;
  framescope_state_id sampler;
} framescope_input_info;

typedef struct framescope_range {
  uint64_t first; /* the first vertex or, if indexed, the first index's offset in bytes */
  uint32_t count;
  int32_t base_vertex;
  uint32_t instances; /* 1 if it is not instanced */
  uint32_t base_instance;
} framescope_range;

typedef struct framescope_transfer {
  framescope_target_id source;
  uint32_t aspects; /* a bit for each framescope_aspect: 1 colour, 2 depth, 4 stencil */
  int32_t from[4];  /* x0, y0, x1, y1 */
  int32_t to[4];
  const char* filter;
} framescope_transfer;

typedef struct framescope_draw_detail {
  const char* call;
  framescope_program_id program;
  framescope_geometry_id geometry;
  const framescope_state_id* state;
  const framescope_block* blocks;
  const framescope_input_info* inputs;
  const framescope_range* ranges; /* they give the size of a draw whose size was unknown */
  uint32_t state_count;
  uint32_t block_count;
  uint32_t input_count;
  uint32_t range_count;
  framescope_buffer_id indirect;
  uint64_t indirect_offset;
  const framescope_transfer* transfer;
} framescope_draw_detail;

/* Describes the last framescope_draw. In a blit, resolve, copy or mipmaps pass, which has no draws,
 * it adds a step. */
FRAMESCOPE_API void framescope_capture_draw(framescope_context* context,
                                            const framescope_draw_detail* detail);

/* A call that the program made. It is listed before the next draw, with up to 4,096 others. */
FRAMESCOPE_API void framescope_capture_call(framescope_context* context, const char* text);

typedef enum framescope_picture_size {
  FRAMESCOPE_PICTURE_NONE = 0,
  FRAMESCOPE_PICTURE_SMALL = 1, /* at most 512 texels each way */
  FRAMESCOPE_PICTURE_FULL = 2
} framescope_picture_size;

/* Whether the budgets allow pictures of the last draw's outputs, which at full size are this large
 * and take `bytes` together. Ask once for each draw. The time until its last picture is counted. */
FRAMESCOPE_API framescope_picture_size framescope_capture_wants_picture(framescope_context* context,
                                                                        uint32_t width,
                                                                        uint32_t height,
                                                                        uint64_t bytes);

typedef enum framescope_moment {
  FRAMESCOPE_BEFORE_PASS = 0,
  FRAMESCOPE_AFTER_DRAW = 1,
  FRAMESCOPE_AFTER_PASS = 2 /* it serves as the last draw's picture too */
} framescope_moment;

/* Gives a picture of an attachment of the pass that began last, by its place in that pass's list.
 * One attachment can have all three aspects, as a screen does. */
FRAMESCOPE_API void framescope_capture_output(framescope_context* context, uint32_t attachment,
                                              framescope_aspect aspect, framescope_moment moment,
                                              framescope_picture_id picture);
/* The place in the capture of the pass that began last, counted from 1. */
FRAMESCOPE_API uint32_t framescope_capture_pass(framescope_context* context);
/* For a picture that is read back after later passes have begun. It is from before or after the
 * pass at that place, and of an aspect that the attachment's slot has. */
FRAMESCOPE_API void framescope_capture_late_output(framescope_context* context, uint32_t pass,
                                                   uint32_t attachment, framescope_aspect aspect,
                                                   framescope_moment moment,
                                                   framescope_picture_id picture);
/* The pass that began last cleared the attachment to these 1 to 4 values. The first call holds. */
FRAMESCOPE_API void framescope_capture_cleared(framescope_context* context, uint32_t attachment,
                                               framescope_aspect aspect, const double* values,
                                               uint32_t count);

/* ---- Previews: one target, shown live ---- */

typedef struct framescope_preview_request {
  uint32_t serial;
  framescope_target_id target;
  uint32_t level;
  uint32_t layer;
  framescope_aspect aspect;
} framescope_preview_request;

/* Returns 1 and fills in `request` while a user waits for a picture of a target. It costs one load.
 * Whichever context can read the target answers, once the frame has drawn it. */
FRAMESCOPE_API int framescope_preview_wanted(framescope_context* context,
                                             framescope_preview_request* request);
/* Answers with a picture or, if that is null, with why there is none. */
FRAMESCOPE_API void framescope_preview(framescope_context* context, uint32_t serial,
                                       const framescope_picture_info* picture, const char* problem);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#ifdef FRAMESCOPE_DISABLE
#include "framescope_capture_disabled.h"
#endif

#endif
