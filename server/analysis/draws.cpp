// Checks a draw tier's columns and keeps the names that they use.
#include "analysis/draws.h"

namespace framescope::analysis {

DrawBatch::DrawBatch(std::vector<std::uint8_t> tier, const Names& defined, const Codes& codes)
    : tier_(std::move(tier)) {
  const wire::Draws* draws = flatbuffers::GetRoot<wire::DrawTier>(tier_.data())->draws();
  if (!draws) return;
  rows_ = length(draws->kind());
  kind = {draws->kind(), rows_, "Draws.kind"};
  mode = {draws->mode(), rows_, "Draws.mode"};
  flags = {draws->flags(), rows_, "Draws.flags"};
  label = {draws->label(), rows_, "Draws.label"};
  program = {draws->program(), rows_, "Draws.program"};
  vertices = {draws->vertices(), rows_, "Draws.vertices"};
  instances = {draws->instances(), rows_, "Draws.instances"};
  read_count = {draws->read_count(), rows_, "Draws.read_count"};
  reads = packed<TargetId>(draws->reads(), read_count.sum(rows_), "Draws.reads");

  std::uint32_t read = 0;
  for (std::size_t row = 0; row < rows_; ++row) {
    if (row % kIndexStep == 0) read_index_.push_back(read);
    read += read_count[row];
  }
  for (const Column<NameId>& column : {label, program}) {
    NameId previous{};
    for (std::size_t row = 0; row < rows_; ++row) {
      const NameId name = column[row];
      if (name == std::exchange(previous, name) || names_.contains(name)) continue;
      if (const auto found = defined.find(name); found != defined.end()) names_.insert(*found);
      if (const auto found = codes.find(name); found != codes.end()) codes_.insert(*found);
    }
  }
}

std::string_view DrawBatch::text(NameId name) const {
  const auto found = names_.find(name);
  return found == names_.end() ? std::string_view() : view(found->second);
}

std::uint64_t DrawBatch::code(NameId program_name) const {
  const auto found = codes_.find(program_name);
  return found == codes_.end() ? 0 : found->second;
}

std::size_t DrawBatch::first_read(std::size_t row) const {
  std::size_t read = read_index_[row / kIndexStep];
  for (std::size_t before = row - row % kIndexStep; before < row; ++before) {
    read += read_count[before];
  }
  return read;
}

}  // namespace framescope::analysis
