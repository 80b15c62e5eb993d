// Stands in for the capture half of libframescope.so, with every id turned back into what it names.
#pragma once

#include <array>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "framescope_capture.h"

namespace framescope::gl::test {

template <typename T>
std::vector<T> as(const std::string& bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
  return values;
}

struct KeptPicture {
  framescope_picture_info info{};
  std::string bytes;
};

struct KeptGroup {
  std::string name;
  bool unused = false;
  std::map<std::string, std::string> entries;
};

struct KeptBuffer {
  std::string label;
  std::uint64_t offset = 0;
  std::string bytes;
};

struct KeptInput {
  std::uint32_t binding = 0;
  std::string label;
  std::vector<KeptPicture> planes;
  std::map<std::string, std::string> sampler;
};

struct KeptUniform {
  std::string type;
  std::uint32_t count = 0;
  std::uint32_t array_stride = 0;
  /// From its start to the end of its block.
  std::string bytes;
};

struct KeptAttribute {
  framescope_attribute info{};
  KeptBuffer buffer;
};

struct KeptGeometry {
  framescope_geometry_info info{};
  std::map<std::string, KeptAttribute> attributes;
  KeptBuffer indices;
  std::string missing;
};

struct KeptProgram {
  std::string name;
  /// By stage.
  std::map<std::string, std::string> sources;
};

struct KeptStep {
  std::string call;
  std::vector<std::string> calls_before;
  KeptProgram program;
  std::map<std::string, KeptGroup> state;
  std::map<std::string, KeptUniform> uniforms;
  std::map<std::string, KeptInput> inputs;
  KeptGeometry geometry;
  /// First, count, base vertex, instances and base instance.
  std::vector<std::array<std::int64_t, 5>> ranges;
  KeptBuffer indirect;
  std::optional<framescope_transfer> transfer;
  std::map<framescope_aspect, KeptPicture> pictures;
};

struct KeptOutput {
  KeptPicture before;
  KeptPicture after;
  std::vector<double> cleared_to;
};

struct CaptureLog {
  std::vector<KeptStep> steps;
  /// Since the last step.
  std::vector<std::string> calls;
  /// By the pass's place in the ReportLog, the attachment and the aspect.
  std::map<std::tuple<std::size_t, std::uint32_t, framescope_aspect>, KeptOutput> outputs;
  std::map<std::string, KeptGroup> device;
  std::vector<std::string> notes;
  std::string failure;
  std::vector<KeptPicture> previews;
  std::string preview_problem;
  int inputs_seen = 0;

  /// An id is a place in one of these, plus 1. Nothing is merged, so each shows what was read.
  std::vector<KeptPicture> pictures;
  std::vector<KeptInput> textures;
  std::vector<KeptBuffer> buffers;
  std::vector<KeptGroup> groups;
  std::vector<KeptProgram> programs;
  std::vector<std::map<std::string, std::pair<std::uint32_t, KeptUniform>>> layouts;
  std::vector<KeptGeometry> geometries;

  // Tests set these. A request starts a capture when the interposer next asks.
  bool requested = false;
  framescope_picture_size draw_pictures = FRAMESCOPE_PICTURE_FULL;
  std::optional<framescope_preview_request> preview;

  /// Of the capture in progress; 0 once it has ended.
  std::uint32_t serial = 0;
};

/// Assign {} to start afresh.
CaptureLog& captured();

}  // namespace framescope::gl::test
