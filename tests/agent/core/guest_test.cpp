// The agent as a guest: its memory, its system calls and its settings.
#include <gmock/gmock.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "rig.h"

namespace framescope::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

TEST(Guest, TakesNoMoreMemoryInAnHourWithoutAServer) {
  Heap heap;
  {
    Rig rig({.spool_bytes = 1U << 20, .allocator = heap.allocator()});
    rig.server.reachable = false;
    const int calls = heap.calls;
    for (int frame = 0; frame < 36'000; ++frame) {
      rig.draw(frame);
      rig.present();
      Rig::advance(100ms);
      rig.recording->pump();
    }
    EXPECT_EQ(heap.calls, calls);
    rig.server.reachable = true;
    EXPECT_EQ(rig.finish().frames.back().number, 36'000);
  }
  EXPECT_TRUE(heap.blocks.empty());
}

TEST(Guest, AFailedAllocationFailsTheCallAndLeaksNothing) {
  testing::internal::CaptureStderr();
  int failures = 0;
  for (bool whole = false; !whole; ++failures) {
    Heap heap{.fail_at = failures};
    const framescope_options options{
        .struct_size = sizeof options, .buffer_bytes = 1U << 16, .allocator = heap.allocator()};
    framescope_recording* recording = framescope_start(&options);
    whole = framescope_context_open(recording, "render") != nullptr;
    EXPECT_EQ(whole, heap.calls <= heap.fail_at);
    framescope_stop(recording, 0);
    EXPECT_TRUE(heap.blocks.empty());
  }
  EXPECT_GT(failures, 10);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("out of memory"));
}

/// From here on, any system call but exit kills the process.
void forbid_system_calls() {
  std::array<sock_filter, 4> filter = {{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
  }};
  sock_fprog program{filter.size(), filter.data()};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0) {
    _exit(2);
  }
}

[[noreturn]] void record_without_system_calls(const Rig& rig) {
  forbid_system_calls();
  for (int frame = 0; frame < 1000; ++frame) {
    framescope_span_begin(rig.context, rig.name("span"));
    const framescope_target_id target = rig.target("target");
    const framescope_pass_id pass = rig.pass("pass", target);
    framescope_reads(rig.context, &target, 1);
    for (int draw = 0; draw < 100; ++draw) rig.draw(3);
    framescope_gpu_timestamps(rig.context, pass, 1, 2);
    framescope_counter(rig.context, rig.name("counter"), 1);
    framescope_event(rig.context, FRAMESCOPE_NOTE, 0, "text");
    framescope_span_end(rig.context);
    framescope_frame_begin(rig.context);
    framescope_phase(rig.context, rig.name("phase"));
    framescope_packet_finished(rig.context, framescope_packet(rig.context, nullptr));
    framescope_waited(rig.context, FRAMESCOPE_WAIT_FENCE, 0, 1);
    const framescope_mark_info mark{};
    framescope_mark(rig.context, &mark);
    framescope_budget(rig.context, rig.name("budget"), FRAMESCOPE_UNIT_COUNT, 1, 2, 0);
    const framescope_presentation_info presentation{.refresh_ns = frame};
    framescope_presentation(rig.recording.get(), 0, &presentation);
    rig.present();
  }
  _exit(0);
}

TEST(GuestDeathTest, TheRenderThreadMakesNoSystemCallEvenWithAFullRing) {
  const Rig rig;
  EXPECT_EXIT(record_without_system_calls(rig), testing::ExitedWithCode(0), "");
}

TEST(Guest, AWrongSettingIsNamedAndNothingIsRecorded) {
  for (const auto& setting :
       std::vector<std::pair<std::string, std::string>>{{"FRAMESCOPE_SPOOL_BYTES", "64MB"},
                                                        {"FRAMESCOPE_BUFFER_BYTES", "12"},
                                                        {"FRAMESCOPE_DETAIL", "sometimes"},
                                                        {"FRAMESCOPE_FRAMES", "-1"},
                                                        {"FRAMESCOPE_RENDER_SCALE", "0,5"},
                                                        {"FRAMESCOPE_SERVER", "ftp://localhost"}}) {
    setenv(setting.first.c_str(), setting.second.c_str(), 1);
    testing::internal::CaptureStderr();
    EXPECT_EQ(framescope_start(nullptr), nullptr);
    EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr(setting.second));
    unsetenv(setting.first.c_str());
  }
}

TEST(Guest, TheRenderScaleIsReadAsPrintfWritesIt) {
  for (const char* text : {"0.75", ".75", "7.500000e-01", "0.075E+1"}) {
    setenv("FRAMESCOPE_RENDER_SCALE", text, 1);
    EXPECT_EQ(core::read_settings(nullptr).value().render_scale, 0.75) << text;
  }
  unsetenv("FRAMESCOPE_RENDER_SCALE");
}

TEST(Guest, OptionsFromAnOlderHeaderAreReadOnlyAsFarAsTheyGo) {
  const framescope_options options{.struct_size = offsetof(framescope_options, spool_bytes),
                                   .spool_bytes = 1};
  EXPECT_EQ(core::read_settings(&options).value().options.spool_bytes, 64U << 20);
}

}  // namespace
}  // namespace framescope::test
