// What the program recorded in a command buffer: notes of its passes and draws, which are reported
// at each submit, and the commands themselves, which a capture records again.
#pragma once

#include <array>

#include "vulkan/api/command.h"
#include "vulkan/state/objects.h"
#include "vulkan/state/query_store.h"

namespace framescope::vulkan {

struct Recording;

/// One attachment of a pass. Each layer or view that a render pass draws into is one, while there
/// is room.
struct Write {
  /// An Image or a Buffer, as `image` tells.
  Resource* resource = nullptr;
  Image* image = nullptr;
  /// Null for a buffer, and for the destination of a transfer.
  ImageView* view = nullptr;
  std::uint16_t layer = 0;
  std::uint8_t level = 0;
  /// A colour's index, or a FRAMESCOPE_SLOT_*.
  std::uint8_t slot = 0;
  /// A render pass resolves into it. It comes just before what is resolved, with the same slot.
  bool resolved = false;
  /// Known for a render pass's attachments.
  framescope_attachment_ops ops{};
};

/// A render pass with all its subpasses; dispatches in a row that write the same resources;
/// transfers in a row of one kind into one resource; or uploads in a row.
struct Pass {
  static constexpr std::uint32_t kUntimed = UINT32_MAX;

  framescope_pass_kind kind = FRAMESCOPE_PASS_RENDER;
  /// Its attachments, in the order in which they are reported.
  std::vector<Write> writes;
  /// Besides those of its draws.
  std::vector<Resource*> reads;
  bool reads_unknown = false;
  bool upload = false;
  /// Dynamic rendering in parts, which are reported as one pass. Nothing may run between them.
  bool resumes = false;
  bool suspends = false;
  /// A render pass's.
  VkRect2D area{};
  std::uint32_t layers = 0;
  /// It has one subpass, in which no shader reads an attachment.
  bool plain = false;
  bool drawn = false;
  /// Its first and last commands: for a render pass, those that begin and end it.
  std::uint32_t first_command = 0;
  std::uint32_t last_command = 0;
  /// What names it, if no debug label does; may be null.
  const Object* named_by = nullptr;
  /// Places in Recording::queries.
  std::uint32_t begin_query = kUntimed;
  std::uint32_t end_query = kUntimed;
  /// How long it took to record.
  std::int64_t cpu_ns = 0;
};

struct Note {
  enum Kind : std::uint8_t { kBeginPass, kEndPass, kDraw, kReads, kPush, kPop, kExecute };
  struct Range {
    std::uint32_t first;
    std::uint32_t count;
  };

  Kind kind;
  /// Its place in Recording::commands.
  std::uint32_t command;
  union {
    /// A place in `passes` or `secondaries`, or a group's name.
    std::uint32_t index;
    /// Of Recording::reads.
    Range reads;
    framescope_draw_info draw;
  };
};

/// It does not change from vkEndCommandBuffer on. The objects that it points to live as long as it.
struct Recording {
  void hold(Object& object);
  void clear();

  std::uint64_t serial = 0;
  /// The command buffer's name, or empty.
  std::string label;
  VkCommandBufferLevel level{};
  std::uint32_t queue_family = 0;
  /// Only its flags unless commands are kept, and then a deep copy. A primary's has no inheritance.
  VkCommandBufferBeginInfo begin{};

  /// The program's commands, without the layer's timestamps. A push with a template is kept as a
  /// cmd::PushDescriptorSetKHR.
  std::vector<Command> commands;
  /// Set if `commands` must not be recorded again, since something is missing from them or from a
  /// secondary's: the name of the command at fault.
  const char* unkept = nullptr;
  /// What cmd::ExecuteCommands executed, in order. Their handles are still good at a submit.
  std::vector<std::shared_ptr<Recording>> secondaries;

  std::vector<Note> notes;
  std::vector<Pass> passes;
  std::vector<Resource*> reads;
  /// For a secondary inside a render pass: what it adds to that pass.
  Pass continued;
  /// By framescope_tally_kind, with its secondaries' included.
  std::array<std::uint64_t, FRAMESCOPE_TALLY_READBACK_BYTES + 1> tallies{};
  Queries queries;
  /// It ends with a render pass suspended.
  bool suspends = false;
  /// The layer ran out of memory, and the notes are not to be trusted.
  bool broken = false;
  /// Its passes' recording time belongs to its first submit.
  std::atomic<bool> submitted = false;
  /// If it may be in flight twice: the queue that has run it, and whether another has too. Two
  /// queues could write its queries at once.
  std::atomic<const Queue*> queue = nullptr;
  std::atomic<bool> on_several_queues = false;

  Arena arena;
  std::vector<std::shared_ptr<Object>> held;
};

}  // namespace framescope::vulkan
