// The members that only the recording code uses, and whose names its bundles may therefore shorten.
// None may be part of the package's API, of a browser's or of an engine's, or be used in quotes.

const NAMES = `
  accesses allocated alone announced askedIn blockedAt capturer clock_samples codes command_line
  commit_depth commit_time core_times cpuBegin deleteTarget doubts drawCount drawList draws_size durationNs
  duration_ns endFrame endPass frameBegin frames_size gpuBeginNs gpu_ns hadMultiview halt hasNamedArrays
  immutable inspected interruption invalid issued joins loadCapturer losses measures most_capture_bytes
  nextPass next_pass observers onOther onRetime onWatch opensWithQuad packet_times passCount passLabel
  passesLeft passes_left passes_size presentations presented process_id readBack recycle refresh_ns replaces
  rush segment sequence setDetail setReads setWrapping setsInUse shownAt spanDepth spell stale
  started_monotonic_ns started_unix_ns sweep switches tallies tasks thread_times threads timerStatus
  timer_statuses traffic unknownDraws updateDetail waited`;

/** The capture chunk is bundled apart, so any member that it names must stay. */
export function privateNames(captureChunk: string): RegExp {
  const shared = new Set(captureChunk.match(/(?<=[.{},;"])\w+/g));
  const names = NAMES.match(/\w+/g)!.filter((name) => !shared.has(name));
  return new RegExp(`^(${names.join('|')})$`);
}
