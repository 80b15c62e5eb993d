// The queries that one context's timer reuses.
#pragma once

#include <cstddef>
#include <unordered_set>
#include <vector>

#include "gl/timing/queries.h"

namespace framescope::gl {

/// It makes no GL call as it goes, since its context may no longer be current. The queries go with
/// their context.
class QueryPool {
 public:
  static constexpr std::size_t kMostQueries = 8192;

  explicit QueryPool(Queries& queries) : queries_(queries) {}

  bool has(std::size_t count) const {
    return free_.size() + (kMostQueries - owned_.size()) >= count;
  }
  bool owns(Query query) const { return owned_.contains(query); }

  Query take() {
    if (free_.empty()) return *owned_.insert(queries_.create()).first;
    const Query query = free_.back();
    free_.pop_back();
    return query;
  }

  void give_back(Query query) {
    if (query != Query::kNone) free_.push_back(query);
  }

  void destroy(Query query) {
    owned_.erase(query);
    std::erase(free_, query);
    queries_.destroy(query);
  }

  void destroy_all() {
    for (const Query query : owned_) queries_.destroy(query);
    owned_.clear();
    free_.clear();
  }

 private:
  Queries& queries_;
  std::unordered_set<Query> owned_;
  std::vector<Query> free_;
};

}  // namespace framescope::gl
