#include <csignal>

#include "tests/cluster/mpi_program.hpp"

namespace oth::test {
namespace {

using RankFailure = MpiProgramTest;
using RankSignal = MpiProgramTest;

int rows_of_solves(const std::string& out) { return count_of(out, " none            feed"); }

TEST_F(RankFailure, AFileThatOneRankCannotSeeIsNamedWithTheRank) {
  for (const std::string name : {"d", "e"}) {
    write(name + ".yaml", dipole_yaml("materials: {glass: {table: {file: " + name + ".csv}}}\n"));
    write(name + ".csv", "1,1.5\n1000,1.5\n");
  }
  write("elsewhere/e.csv", "1,2\n1000,2\n");
  write("f.yaml", dipole_yaml());
  const Finished finished =
      start_ranks(2, {"-slabs", "2", "d.yaml", "e.yaml", "f.yaml"}, "[ $rank = 0 ] || cd elsewhere").wait();
  EXPECT_EQ(finished.status, 1);
  EXPECT_EQ(count_of(finished.err, "*** rank 1 on "), 2) << finished.err;
  EXPECT_TRUE(contains(finished.err, "not the one that the job began with"));
  EXPECT_EQ(results("f.results")["converged"], true);
}

TEST_F(RankFailure, OneThatRunsOutOfMemoryInASolveEndsThemAll) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizer needs unlimited memory";
#endif
  write("d.yaml", dipole_yaml("solver: {preconditioner: none, max_iterations: 2}\n"));
  // A slab's field is 90 MB, so it fits and the solver's vectors do not.
  const Words large{"-set", "mesh.x.cells=[560]", "-set", "mesh.y.cells=[560]", "-slabs", "2", "d.yaml"};
  const Finished finished = start_ranks(2, large, "[ $rank = 0 ] || ulimit -d 260000").wait();
  EXPECT_EQ(finished.status, 3);
  EXPECT_TRUE(contains(finished.err, "*** rank 1 on "));
  EXPECT_TRUE(contains(finished.err, "out of"));
  EXPECT_TRUE(contains(finished.err, "so all are stopped"));
  EXPECT_TRUE(contains(read("d.results/oth.log"), "*** rank 1 on "));
  EXPECT_FALSE(exists("d.results/oth.lock"));
}

TEST_F(RankFailure, AModelThatTheRanksCannotHoldIsRefusedWithTheNumberThatCould) {
  write("d.yaml", dipole_yaml());
  const Finished finished = run_ranks(2, {"-set", "mesh.x.cells=[900]", "-set", "mesh.y.cells=[900]", "-set",
                                          "mesh.z.cells=[20000,50001,19999]", "d.yaml"});
  EXPECT_EQ(finished.status, 3);
  EXPECT_TRUE(contains(finished.err, "in 2 slabs, each rank needs"));
  EXPECT_TRUE(contains(finished.err, "such ranks in one group"));
  EXPECT_FALSE(exists("d.results"));
}

TEST_F(RankSignal, ToTheLauncherOrToOneRankSavesAndResumesOnOtherRanks) {
  write("d.yaml", dipole_yaml("solver: {tolerance: 1e-8}\n", 150));
  solve({"-dir", "alone", "d.yaml"});
  int finished = 0;
  const auto interrupt = [&](int ranks, const char* slabs, const std::function<void(const Process&)>& send) {
    // The slow solver leaves time for the signal.
    Process process =
        start_ranks(ranks, {"-slabs", slabs, "-set", "solver.preconditioner=none", "-resume", "d.yaml"});
    EXPECT_TRUE(process.wait_until([&](const std::string& out) { return rows_of_solves(out) > finished; }));
    send(process);
    const Finished stopped = process.wait();
    EXPECT_GE(count_of(stopped.out, "kept from"), finished);
    finished = rows_of_solves(stopped.out);
    return stopped.status;
  };
  EXPECT_EQ(interrupt(4, "2", [](const Process& launcher) { launcher.signal(SIGUSR1); }), 75);
  EXPECT_EQ(results("d.results")["frequencies"].size(), finished);
  EXPECT_EQ(interrupt(3, "3", [&](const Process&) { signal_rank(2, SIGTERM); }), 75);
  EXPECT_EQ(results("d.results")["complete"], false);
  EXPECT_NE(interrupt(2, "1", [&](const Process&) { signal_rank(1, SIGKILL); }), 0);

  EXPECT_GE(count_of(solve({"-resume", "d.yaml"}).out, "kept from"), finished);
  expect_same_results("d.results", "alone");
}

TEST_F(RankSignal, EachGroupSavesTheSolveInProgress) {
  write("d.yaml", dipole_yaml("solver: {preconditioner: none, tolerance: 1e-10}\n", 2));
  const Words fine{"-set", "mesh.x.cells=[150]", "-set", "mesh.y.cells=[150]", "-resume", "d.yaml"};
  Process process = start_ranks(4, chain({"-slabs", "2", "-verbose"}, fine));
  ASSERT_TRUE(
      process.wait_until([](const std::string& out) { return count_of(out, "preconditioner none") == 2; }));
  process.signal(SIGUSR1);
  EXPECT_EQ(process.wait().status, 75);

  const Finished resumed = run(chain({"-set", "solver.max_iterations=1"}, fine));
  EXPECT_EQ(count_of(resumed.err, "going on from the field"), 2);
  EXPECT_FALSE(exists("d.results/oth.guess.frequency_2.source_1"));
}

}  // namespace
}  // namespace oth::test
