// The GL calls behind the timer.
#include "gl/timing/driver_queries.h"

#include <utility>

namespace framescope::gl {

void DriverQueries::read_bits() {
  const auto bits_of = [this](GLenum target) {
    GLint bits = 0;
    gl_.glGetQueryiv(target, GL_QUERY_COUNTER_BITS, &bits);
    return static_cast<std::uint32_t>(bits);
  };
  if (gl_.has_timestamps) bits_.timestamp = bits_of(GL_TIMESTAMP);
  if (gl_.has_elapsed) bits_.elapsed = bits_of(GL_TIME_ELAPSED);
}

Query DriverQueries::create() {
  GLuint name = 0;
  gl_.glGenQueries(1, &name);
  return Query{name};
}

void DriverQueries::destroy(Query query) {
  const auto name = static_cast<GLuint>(query);
  gl_.glDeleteQueries(1, &name);
}

void DriverQueries::stamp(Query query) {
  gl_.glQueryCounter(static_cast<GLuint>(query), GL_TIMESTAMP);
}

void DriverQueries::begin_elapsed(Query query) {
  gl_.glBeginQuery(GL_TIME_ELAPSED, static_cast<GLuint>(query));
}

void DriverQueries::end_elapsed() { gl_.glEndQuery(GL_TIME_ELAPSED); }

void DriverQueries::separate() {
  // In one batch with its pass, a begin query would read the time of the pass's last tile. llvmpipe
  // starts a batch at each change of framebuffer anyway, so this adds next to no work.
  if (gl_.llvmpipe && !draws_to_front) gl_.glFlush();
}

std::optional<std::uint64_t> DriverQueries::result(Query query) {
  // A buffer that another context has deleted could not be bound again.
  if (query_buffer != 0 && gl_.glIsBuffer(query_buffer) == GL_FALSE) return std::nullopt;
  if (query_buffer != 0) gl_.glBindBuffer(GL_QUERY_BUFFER, 0);
  GLuint available = GL_FALSE;
  GLuint64 value = 0;
  gl_.glGetQueryObjectuiv(static_cast<GLuint>(query), GL_QUERY_RESULT_AVAILABLE, &available);
  if (available != GL_FALSE) {
    gl_.glGetQueryObjectui64v(static_cast<GLuint>(query), GL_QUERY_RESULT, &value);
  }
  if (query_buffer != 0) gl_.glBindBuffer(GL_QUERY_BUFFER, query_buffer);
  if (available == GL_FALSE) return std::nullopt;
  return value;
}

bool DriverQueries::take_disjoint() {
  if (!gl_.has_disjoint) return false;
  GLint disjoint = 0;
  gl_.glGetIntegerv(GL_GPU_DISJOINT_EXT, &disjoint);
  disjoint_for_program_ = disjoint_for_program_ || disjoint != 0;
  return std::exchange(disjoint_for_us_, false) || disjoint != 0;
}

bool DriverQueries::share_disjoint(bool read_by_program) {
  if (!gl_.has_disjoint) return read_by_program;
  disjoint_for_us_ = disjoint_for_us_ || read_by_program;
  return std::exchange(disjoint_for_program_, false) || read_by_program;
}

std::optional<std::uint64_t> DriverQueries::gpu_now() {
  if (!gl_.has_clock) return std::nullopt;
  GLint64 ticks = 0;
  gl_.glGetInteger64v(GL_TIMESTAMP, &ticks);
  if (ticks == 0) return std::nullopt;
  return ticks;
}

Nanoseconds DriverQueries::cpu_now() { return std::chrono::steady_clock::now().time_since_epoch(); }

}  // namespace framescope::gl
