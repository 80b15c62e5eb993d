// Timer queries on a real driver, made so that the program cannot tell.
#pragma once

#include <optional>

#include "gl/driver.h"
#include "gl/timing/queries.h"

namespace framescope::gl {

class DriverQueries final : public Queries {
 public:
  explicit DriverQueries(const Driver& gl) : gl_(gl) {}

  /// Asks the driver how many bits its timers have. Until then, it seems to have none.
  void read_bits();

  TimerBits bits() const override { return bits_; }
  Query create() override;
  void destroy(Query query) override;
  void stamp(Query query) override;
  void begin_elapsed(Query query) override;
  void end_elapsed() override;
  void separate() override;
  std::optional<std::uint64_t> result(Query query) override;
  bool take_disjoint() override;
  std::optional<std::uint64_t> gpu_now() override;
  Nanoseconds cpu_now() override;

  /// Reading the disjoint flag clears it, so each side keeps what it reads for the other. Takes
  /// what the program read from the driver, and returns what it is to see.
  bool share_disjoint(bool read_by_program);

  /// What is bound to GL_QUERY_BUFFER, and would receive our results.
  GLuint query_buffer = 0;
  /// A flush would show a half-drawn frame.
  bool draws_to_front = false;

 private:
  const Driver& gl_;
  TimerBits bits_;
  bool disjoint_for_us_ = false;
  bool disjoint_for_program_ = false;
};

}  // namespace framescope::gl
