// What is worked out from a capture each time it is opened: names, writers and findings.
#pragma once

#include "analysis/capture_findings.h"

namespace framescope::analysis {

struct PassReading {
  struct Read {
    std::uint32_t target = 0;
    /// The last pass before this one to write it or, with `earlier_frame`, the frame's last.
    std::optional<std::uint32_t> writer;
    bool earlier_frame = false;
  };

  std::string name;
  std::uint32_t first_draw = 0;
  std::vector<Read> reads;
  /// Nothing that it writes is read or presented, in this frame or, by the same passes, the next.
  bool unread = false;
  /// The pass that it resumes, or else itself.
  std::uint32_t first_part = 0;
};

/// Its lists follow the frame's, and its indexes count from 0.
struct CaptureReading {
  std::vector<std::string> target_names;
  std::vector<PassReading> passes;
  std::vector<std::string> draw_names;
  Findings findings;
};

/// Reads the vertex and index buffers, and no other blob.
CaptureReading read_capture(const capture::CheckedCapture& capture,
                            const capture::BlobReader& reader);

/// The same without the findings, so it reads no blob.
CaptureReading read_structure(const capture::CheckedCapture& capture);

/// The output that names the pass and gives its size, or null if it has none.
const capture::Output* first_output(const capture::Pass& pass);

/// As the scope counts: mipmap work is no pass, a resumed pass is one, and a clear is no draw.
struct CaptureCounts {
  std::uint32_t passes = 0;
  std::uint32_t draws = 0;
  std::uint32_t pictured_draws = 0;
  /// Of the blobs that were kept, uncompressed and counting each once.
  std::uint64_t bytes = 0;
};

CaptureCounts count_capture(const capture::Frame& frame);

}  // namespace framescope::analysis
