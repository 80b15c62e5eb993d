// GL objects by name, for contexts on several threads, with no lock on the usual path.
//
// An object's memory is reused but never freed while its table lives. That makes a stale pointer
// safe to check: the cache checks the name, and a Ref the generation. GL itself requires a program
// to synchronise changes to a shared object, so an object's other fields need no guard.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "framescope.h"
#include "gl_api.h"

namespace framescope::gl {

struct Object {
  GLuint name = 0;
  std::uint32_t generation = 0;
  framescope_name_id label = 0;
};

/// A binding, which reads as null once its object is deleted.
template <typename T>
class Ref {
 public:
  Ref() = default;
  Ref(T* object) : object_(object), generation_(object != nullptr ? object->generation : 0) {}

  T* get() const {
    return object_ != nullptr && object_->generation == generation_ ? object_ : nullptr;
  }
  bool operator==(const Ref&) const = default;

 private:
  T* object_ = nullptr;
  std::uint32_t generation_ = 0;
};

template <typename T>
class ObjectTable {
 public:
  T* find(GLuint name) {
    if (name == 0) return nullptr;
    T* object = cached(name).load(std::memory_order_acquire);
    if (object != nullptr && object->name == name) [[likely]] {
      return object;
    }
    const std::lock_guard lock(mutex_);
    const auto found = by_name_.find(name);
    if (found == by_name_.end()) return nullptr;
    cached(name).store(found->second, std::memory_order_release);
    return found->second;
  }

  /// Finds the object, or adds it. Name 0 gives the default object, which `find` does not.
  T& obtain(GLuint name) {
    if (name == 0) return default_;
    if (T* object = find(name)) return *object;
    const std::lock_guard lock(mutex_);
    if (unused_.empty()) unused_.push_back(&objects_.emplace_back());
    const auto [place, added] = by_name_.try_emplace(name, unused_.back());
    if (added) {
      unused_.pop_back();
      place->second->name = name;
    }
    return *place->second;
  }

  void erase(GLuint name) {
    const std::lock_guard lock(mutex_);
    const auto node = by_name_.extract(name);
    if (node.empty()) return;
    T& object = *node.mapped();
    const std::uint32_t generation = object.generation;
    object = T{};
    object.generation = generation + 1;
    unused_.push_back(&object);
  }

  template <typename Visit>
  void for_each(Visit visit) {
    const std::lock_guard lock(mutex_);
    for (const auto& entry : by_name_) visit(*entry.second);
  }

 private:
  std::atomic<T*>& cached(GLuint name) { return cache_[name % cache_.size()]; }

  std::array<std::atomic<T*>, 8192> cache_{};
  std::mutex mutex_;
  std::unordered_map<GLuint, T*> by_name_;
  std::deque<T> objects_;
  std::vector<T*> unused_;
  T default_;
};

}  // namespace framescope::gl
