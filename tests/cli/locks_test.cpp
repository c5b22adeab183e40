// Locks keep two jobs from one output, and a file system without them stops nothing.

#include <cerrno>

#include <gtest/gtest.h>

#include "cli/program.hpp"

namespace latko::test {
namespace {

class Locks : public testing::Test {
 protected:
  TemporaryFolder folder;
  Arguments solve{"solve", "--gauge", shipped("su3_a.nersc"), "--mass", "1", "--sources", "1"};

  /// A sanitizer wants to be loaded first, unless it is told otherwise.
  static Launch without_locks(int error, int ranks) {
    return {ranks, "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD='" +
                       setting("LATKO_TEST_EXAMPLES") +
                       "/liblatko_no_flock.so' LATKO_TEST_ERRNO=" + std::to_string(error)};
  }

  std::ptrdiff_t entries() const {
    return std::distance(std::filesystem::directory_iterator(folder / ""), {});
  }
};

TEST_F(Locks, AreNotNeededToReadOrWrite) {
  const std::string field = folder / "field.h5";
  const std::string propagator = folder / "S.h5";
  const Json expected = run_for_json(solve);
  // Lustre has both ways to fail.
  for (const Launch& launch : {without_locks(524, 2), without_locks(ENOSYS, 1)}) {
    run_for_json({"convert", shipped("su3_a.nersc"), field, "--format", "hdf5"}, launch);
    solve[2] = field;
    run_for_json(solve + Arguments{"--out", propagator}, launch);
    expect_agreement(run_for_json(solve + Arguments{"--guess", propagator}, launch),
                     {{"pion", expected["pion"]}});
    expect_refusal({"convert", field, propagator, "--format", "hdf5", "--overwrite"},
                   "it holds a propagator", launch);
    EXPECT_EQ(entries(), 2);
  }
}

TEST_F(Locks, AloneTellThatATemporaryFileIsLeftOver) {
  const Arguments convert{"convert", shipped("su3_a.nersc"), folder / "out", "--format", "nersc"};
  for (const bool has_locks : {true, false}) {
    folder.write(".out.lock", "\1\1\1\1");
    const std::string partial = folder.write(".out.partial-16843009", "half a file");
    run_for_json(convert, has_locks ? Launch{} : without_locks(524, 1));
    EXPECT_EQ(std::filesystem::exists(partial), !has_locks);
  }
}

TEST_F(Locks, AreHeldWhileEigenvectorsOrNullVectorsAreComputed) {
  // The first job is halted once it has the lock, and so cannot finish before the second starts.
  const std::string script =
      "\"$@\" >/dev/null 2>&1 & job=$!; "
      "until [ -s .new.h5.lock ] || [ -e new.h5 ] || ! kill -0 $job; do sleep 0.02; done; "
      "kill -STOP $job; \"$@\"; status=$?; kill -KILL $job; wait $job; exit $status";
  for (const Arguments& work : {Arguments{"--deflate", "100", "--eigenvectors", "new.h5"},
                                Arguments{"--mg-rounds", "20", "--mg-setup", "new.h5"}}) {
    const Outcome outcome = run_program(
        "sh", Arguments{"-c", script, "sh", setting("LATKO_TEST_PROGRAM")} + solve + work,
        in_folder(folder));
    EXPECT_EQ(outcome.status, 2) << work[2];
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "another job is writing it", outcome.err);
    // The killed job's lock keeps nobody out.
    run_for_json(solve + Arguments{"--deflate", "1", "--eigenvectors", folder / "new.h5"});
    EXPECT_EQ(entries(), 1);
    std::filesystem::remove(folder / "new.h5");
  }
}

}  // namespace
}  // namespace latko::test
