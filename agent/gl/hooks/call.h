// The guards that every hook runs under. They find the thread's context, keep exceptions from the
// program, and let the calls that a driver, layer or debug callback makes in turn pass unrecorded.
#pragma once

#include <exception>

#include "gl/hooks/lookup.h"
#include "gl/state/context.h"

namespace framescope::gl {

struct ThreadState {
  /// The current context, if we follow it.
  Context* current;
  /// The same, but null while a hook is running.
  Context* followed;
  bool in_window_system;
};

// Android's linker refuses to dlopen a library that has this faster kind of thread_local.
#ifndef __ANDROID__
[[gnu::tls_model("initial-exec")]]
#endif
inline constinit thread_local ThreadState this_thread{};

inline bool inside_driver() {
  return this_thread.in_window_system || this_thread.current != this_thread.followed;
}

/// Guards a GL call.
class Call {
 public:
  Call() : context_(this_thread.followed) {
    this_thread.followed = nullptr;
    if (context_ != nullptr && (context_->stale & kUnasked) != 0) [[unlikely]] {
      call_before_work(*context_);
    }
  }
  ~Call() { this_thread.followed = context_; }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  void count(framescope_tally_kind kind) {
    if (context_ != nullptr) context_->tallies.add(kind, 1);
  }

  bool captured() const {
    return __builtin_expect(context_ != nullptr && context_->capture, 0) != 0;
  }
  Context& context() const { return *context_; }

  template <typename Step>
  void follow(Step step) {
    if (context_ == nullptr) return;
    try {
      step(*context_);
    } catch (const std::exception&) {
      abandon(*context_);
      this_thread.current = context_ = nullptr;
    }
  }

 private:
  Context* context_;
};

/// Guards an EGL or GLX call, which may change the current context.
class WindowSystemCall {
 public:
  WindowSystemCall() : outermost_(!inside_driver()) {
    if (!outermost_) return;
    this_thread.in_window_system = true;
    this_thread.followed = nullptr;
  }
  ~WindowSystemCall() {
    if (!outermost_) return;
    this_thread.in_window_system = false;
    this_thread.followed = this_thread.current;
  }
  WindowSystemCall(const WindowSystemCall&) = delete;
  WindowSystemCall& operator=(const WindowSystemCall&) = delete;

  template <typename Step>
  void follow(Step step) const {
    if (!outermost_) return;
    try {
      step();
    } catch (const std::exception&) {
      if (this_thread.current != nullptr) abandon(*this_thread.current);
      this_thread.current = nullptr;
    }
  }

 private:
  bool outermost_;
};

}  // namespace framescope::gl
