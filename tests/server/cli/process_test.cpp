// Starting programs and reading their output, and the flags that processes see on each other's
// files.
#include "cli/process.h"

#include <gtest/gtest.h>

#include <system_error>

#include "cli/host.h"
#include "storage/file.h"

namespace framescope::cli {
namespace {

constexpr std::chrono::minutes kAmplePatience{1};

Finished run_script(const std::string& script) {
  return run_captured({{"sh", "-c", script}}, kAmplePatience);
}

TEST(Process, KeepsItsTwoStreamsAndItsStatusApart) {
  const Finished finished = run_script("cat; echo out; echo err >&2; exit 3");
  EXPECT_EQ(finished.output, "out\n");
  EXPECT_EQ(finished.errors, "err\n");
  EXPECT_EQ(finished.exit.value_or(Exit()).words, "exited with status 3");
  EXPECT_FALSE(finished.succeeded());
}

TEST(Process, GetsItsWordsAndEnvironmentAsTheyAre) {
  const Launch launch{{"sh", "-c", R"(printf '%s|' "$@" "$GIVEN")", "sh", "a b", "", "$HOME'\""},
                      {{"GIVEN", "é=1"}}};
  EXPECT_EQ(run_captured(launch, kAmplePatience).output, "a b||$HOME'\"|é=1|");
}

TEST(Process, CanPrintMoreThanAPipeHoldsToBothStreams) {
  const Finished finished = run_script("head -c 3000000 /dev/zero >&2; head -c 2000000 /dev/zero");
  EXPECT_TRUE(finished.succeeded());
  EXPECT_EQ(finished.output.size(), 2'000'000U);
  EXPECT_EQ(finished.errors.size(), 3'000'000U);
}

TEST(Process, IsKilledWhenItTakesTooLong) {
  EXPECT_FALSE(run_captured({{"sleep", "600"}}, std::chrono::milliseconds(50)).exit);
}

TEST(Process, EndsThoughADaemonKeepsItsStreams) {
  // The daemon ends once nobody reads what it writes.
  EXPECT_TRUE(run_script("(while echo more; do sleep 0.1; done) &").succeeded());
}

TEST(Process, ThatIsNotInstalledSaysSo) {
  try {
    run_captured({{"framescope-no-such-program"}}, kAmplePatience);
    FAIL();
  } catch (const std::system_error& error) {
    EXPECT_EQ(error.code(), std::errc::no_such_file_or_directory);
  }
}

TEST(FileFlag, HasOneOwnerAndFallsWithItsFile) {
  using storage::File;
  const std::filesystem::path folder = make_temporary_folder("framescope-test-");
  const File other(folder / "flags", File::kReadWriteOrCreate);
  {
    const File owner(folder / "flags", File::kReadWriteOrCreate);
    EXPECT_TRUE(owner.try_raise(0));
    EXPECT_FALSE(other.try_raise(0));
    EXPECT_TRUE(other.is_raised(0));
    EXPECT_FALSE(other.is_raised(1));
  }
  EXPECT_TRUE(other.try_raise(0));
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace framescope::cli
