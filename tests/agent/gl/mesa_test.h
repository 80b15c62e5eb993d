// The fixture for tests that draw on Mesa with the interposer linked in front of it.
#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <optional>

#include "report_log.h"
#include "scene.h"
#include "spy.h"

namespace framescope::gl::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

class MesaTest : public testing::Test {
 protected:
  void SetUp() override { open(Api::kCompatibility); }
  void TearDown() override { EXPECT_EQ(glGetError(), GLenum{GL_NO_ERROR}); }

  /// Starts afresh, with a new context.
  void open(Api api, const char* timing = "auto") {
    window.reset();
    reported() = {};
    spy() = {};
    setenv("FRAMESCOPE_GPU_TIMING", timing, 1);
    window.emplace(api);
  }

  static const std::vector<LoggedPass>& passes() { return reported().passes; }
  static const LoggedDraw& last_draw() { return passes().at(passes().size() - 1).draws.back(); }

  /// Each pass's first target.
  static Names pass_targets() {
    Names names;
    for (const LoggedPass& pass : passes()) names.push_back(pass.targets.at(0));
    return names;
  }

  std::optional<Window> window;
};

}  // namespace framescope::gl::test
