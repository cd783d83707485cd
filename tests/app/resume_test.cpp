#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>
#include <random>
#include <thread>

#include "tests/app/hdf5_reading.hpp"
#include "tests/app/program.hpp"

namespace oth::test {
namespace {

constexpr const char* every_output =
    "outputs: {volume: true, planes: [{x: 8}], probes: [[8, 8, 8]], far_field: {theta: [30, 90], phi: 0}}\n";
constexpr const char* slow_solver = "solver: {preconditioner: none, tolerance: 1e-9}\n";
constexpr const char* kept_mark = "(kept from the earlier run)";

/// The rows that report a finished solve of the dipole.
int finished_solves(const std::string& out) { return count_of(out, "  feed\n") + count_of(out, kept_mark); }

class Resume : public ProgramTest {
 protected:
  void expect_every_file_readable(const std::string& in) {
    if (!exists(in)) return;
    for (const auto& entry : std::filesystem::directory_iterator(folder / in)) {
      const std::string name = entry.path().filename();
      const std::string text = read(entry.path());
      if (name == "results.json") {
        EXPECT_TRUE(nlohmann::json::accept(text));
      } else if (name.ends_with(".h5")) {
        EXPECT_EQ(read_dataset(entry.path(), "volume/z").values.size(), 12) << name;
      } else if (name == "report.html" || name == "fields.xdmf") {
        EXPECT_TRUE(text.ends_with("</html>\n") || text.ends_with("</Xdmf>\n")) << name;
      } else if (name == "d.s1p" || name == "deck.yaml") {
        EXPECT_TRUE(text.ends_with("\n")) << name;
      }
    }
  }
};

TEST_F(Resume, TwentyKillsLoseNothing) {
  constexpr int points = 70;
  write("d.yaml", dipole_yaml(every_output, points));
  solve({"-dir", "unbroken", "d.yaml"});
  const double seconds_a_solve = results("unbroken")["seconds"]["total"].get<double>() / points;

  std::mt19937 random(20);
  int finished = 0;
  int kills = 0;
  for (int attempt = 0; kills < 20; ++attempt) {
    ASSERT_LT(attempt, 100) << "the runs keep ending before the kill";
    if (finished == points && kills < 17) {  // A busy machine let it get to the end.
      remove_all(folder / "d.results");
      finished = 0;
    }
    Process process = start({"-resume", "d.yaml"});
    // In the start-up, in the sweep, or in the writing of the last files.
    const int awaited = kills % 5 == 0 ? 0 : kills >= 17 ? points : finished + 1;
    process.wait_until(
        [&](const std::string& out) { return !out.empty() && finished_solves(out) >= awaited; });
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds_a_solve * (random() % 1000) / 700));
    process.signal(SIGKILL);
    const Finished killed = process.wait();
    kills += killed.status == 128 + SIGKILL ? 1 : 0;
    EXPECT_GE(count_of(killed.out, kept_mark), std::min(finished, finished_solves(killed.out))) << killed.err;
    finished = std::max(finished, finished_solves(killed.out));
    expect_every_file_readable("d.results");
  }

  EXPECT_EQ(count_of(solve({"-resume", "d.yaml"}).out, kept_mark), points);
  EXPECT_EQ(without_times(results("d.results")), without_times(results("unbroken")));
  EXPECT_EQ(read("d.results/d.s1p"), read("unbroken/d.s1p"));
  for (const char* name : {"volume/frequency_1/source_1/E_re", "volume/frequency_70/source_1/H_im",
                           "plane_1/frequency_9/source_1/E_im"}) {
    const Dataset resumed = read_dataset(folder / "d.results/fields.h5", name);
    EXPECT_FALSE(resumed.values.empty());
    EXPECT_EQ(resumed.values, read_dataset(folder / "unbroken/fields.h5", name).values);
  }
  const auto entries = [&](const char* in) {
    return std::ranges::distance(std::filesystem::directory_iterator(folder / in));
  };
  EXPECT_EQ(entries("d.results"), entries("unbroken"));
}

TEST_F(Resume, EachStopSignalSavesAndExitsWith75) {
  constexpr int points = 60;
  write("d.yaml", dipole_yaml(slow_solver, points));
  int finished = 0;
  for (const int signal : {SIGTERM, SIGINT, SIGUSR1}) {
    Process process = start({"-resume", "d.yaml"});
    ASSERT_TRUE(
        process.wait_until([&](const std::string& out) { return finished_solves(out) >= finished + 2; }));
    process.signal(signal);
    const Finished stopped = process.wait();
    EXPECT_EQ(stopped.status, 75);
    EXPECT_EQ(count_of(stopped.out, kept_mark), finished);
    finished = finished_solves(stopped.out);
    const auto json = results("d.results");
    EXPECT_EQ(json["frequencies"].size(), finished);
    EXPECT_EQ(json["converged"], false);
  }
  solve({"-resume", "d.yaml"});
  solve({"-dir", "unbroken", "d.yaml"});
  const auto resumed = results("d.results")["frequencies"];
  const auto unbroken = results("unbroken")["frequencies"];
  for (int i = 0; i < points; ++i) {
    EXPECT_LT(std::abs(phasor(resumed[i]["zin"][0]) - phasor(unbroken[i]["zin"][0])), 1e-4);
  }
}

TEST_F(Resume, TheSolveInProgressGoesOnFromItsField) {
  write("d.yaml", dipole_yaml(slow_solver));
  const Words one_long_solve{"-set", "frequency=2 GHz",   "-set",    "mesh.x.cells=[24]",
                             "-set", "mesh.y.cells=[24]", "-resume", "d.yaml"};
  solve(one_long_solve);
  const auto unbroken = results("d.results")["frequencies"][0]["solves"][0];
  remove_all(folder / "d.results");

  Process process = start(one_long_solve);
  ASSERT_TRUE(
      process.wait_until([](const std::string& out) { return count_of(out, "iteration start") > 0; }));
  std::this_thread::sleep_for(std::chrono::duration<double>(0.3 * unbroken["seconds"].get<double>()));
  process.signal(SIGTERM);
  if (process.wait().status != 75 || !exists("d.results/oth.guess.frequency_1.source_1"))
    GTEST_SKIP() << "the signal missed the solve";
  EXPECT_TRUE(contains(solve(one_long_solve).err, "going on from the field"));
  EXPECT_NEAR(results("d.results")["frequencies"][0]["solves"][0]["power"]["accepted"],
              unbroken["power"]["accepted"], 1e-6);
  EXPECT_FALSE(exists("d.results/oth.guess.frequency_1.source_1"));
}

TEST_F(Resume, ASolveThatFailedIsRepeatedOnlyWithOtherSettings) {
  write("d.yaml", dipole_yaml("solver: {preconditioner: none, max_iterations: 3}\n", 2));
  EXPECT_EQ(run({"d.yaml"}).status, 2);
  const Finished again = run({"-resume", "d.yaml"});
  EXPECT_EQ(again.status, 2);
  EXPECT_EQ(count_of(again.out, kept_mark), 2);
  EXPECT_EQ(count_of(solve({"-resume", "-set", "solver.max_iterations=5000", "d.yaml"}).out, kept_mark), 0);
}

TEST_F(Resume, RefusesAChangedModelButNotAChangedTitle) {
  write("d.yaml", dipole_yaml());
  solve({"d.yaml"});
  const std::string earlier = read("d.results/results.json");
  for (const char* change : {"boundary=pml", "frequency.points=5", "outputs.volume=true"}) {
    const Finished refused = run({"-resume", "-set", change, "d.yaml"});
    EXPECT_EQ(refused.status, 1);
    EXPECT_TRUE(contains(refused.err, "another model"));
    EXPECT_EQ(read("d.results/results.json"), earlier);
  }
  EXPECT_EQ(count_of(solve({"-resume", "-set", "title=new", "d.yaml"}).out, kept_mark), 3);
  EXPECT_EQ(count_of(solve({"d.yaml"}).out, kept_mark), 0);
}

TEST_F(Resume, SolvesAgainWhatMissedTheTolerance) {
  write("d.yaml", dipole_yaml("solver: {preconditioner: none}\n"));
  EXPECT_EQ(run({"-solver", "-set", "solver.max_iterations=5", "d.yaml"}).status, 2);
  EXPECT_EQ(run({"-post", "d.yaml"}).status, 2);
  EXPECT_EQ(count_of(solve({"-solver", "-resume", "d.yaml"}).out, kept_mark), 0);
  solve({"-post", "d.yaml"});
  EXPECT_EQ(run({"-post", "-set", "solver.tolerance=1e-10", "d.yaml"}).status, 2);
  EXPECT_EQ(count_of(solve({"-resume", "-set", "solver.tolerance=1e-10", "d.yaml"}).out, kept_mark), 0);
}

TEST_F(Resume, TheSolverAddsTheFrequencyThatPostLacks) {
  write("d.yaml", dipole_yaml(every_output));
  solve({"-solver", "-resume", "d.yaml"});
  solve({"-post", "-resume", "d.yaml"});
  write("d.yaml", dipole_yaml("outputs: {frequencies: 2.2 GHz}\n"));
  EXPECT_TRUE(contains(run({"-post", "d.yaml"}).err, "-solver -resume"));
  EXPECT_EQ(count_of(solve({"-solver", "-resume", "d.yaml"}).out, kept_mark), 3);
  solve({"-post", "d.yaml"});
  EXPECT_EQ(results("d.results")["frequencies"].size(), 4);
}

// A limit on file size fails a write as a full disk does.
TEST_F(Resume, AFailedWriteIsAnErrorAndLeavesTheFilesWhole) {
  write("d.yaml", dipole_yaml(every_output));
  solve({"d.yaml"});
  for (const char* blocks : {"8", "100", "600"}) {
    const Finished full =
        start_command({"sh", "-c", R"(ulimit -f "$1"; exec "$0" -cpu -quiet d.yaml)", OTH_PROGRAM, blocks})
            .wait();
    EXPECT_EQ(full.status, 3);
    EXPECT_TRUE(contains(full.err, "cannot write d.results/"));
    EXPECT_TRUE(contains(full.err, "File too large"));
    expect_every_file_readable("d.results");
  }
  EXPECT_EQ(count_of(solve({"-resume", "d.yaml"}).out, kept_mark), 3);
}

TEST_F(Resume, AFolderThatCannotBeMadeIsFoundBeforeTheSolve) {
  write("d.yaml", dipole_yaml());
  const Finished finished = run({"-dir", "d.yaml/results", "d.yaml"});
  EXPECT_EQ(finished.status, 3);
  EXPECT_TRUE(contains(finished.err, "d.yaml/results"));
  EXPECT_FALSE(contains(finished.out, "iteration start"));
}

TEST_F(Resume, ASecondJobIsKeptOutOfTheFolder) {
  write("d.yaml", dipole_yaml(slow_solver, 60));
  Process first = start({"-set", "title=first", "d.yaml"});
  ASSERT_TRUE(first.wait_until([](const std::string& out) { return finished_solves(out) > 0; }));
  first.signal(SIGSTOP);
  const Finished second = run({"-set", "title=second", "d.yaml"});
  first.signal(SIGCONT);
  EXPECT_EQ(second.status, 3);
  EXPECT_TRUE(contains(second.err, "in use by another run"));
  EXPECT_EQ(first.wait().status, 0);
  EXPECT_EQ(results("d.results")["title"], "first");
  EXPECT_FALSE(contains(read("d.results/oth.log"), "Title = second"));
  EXPECT_FALSE(exists("d.results/oth.lock"));
}

TEST_F(Resume, ALockFromAnotherHostHoldsOnlyWhileItsTimeChanges) {
  write("d.yaml", dipole_yaml());
  write("d.results/oth.lock", "another-node 1 1");
  {
    const std::jthread other_job([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
        utimensat(AT_FDCWD, (folder / "d.results/oth.lock").c_str(), nullptr, 0);
      }
    });
    EXPECT_TRUE(contains(run({"d.yaml"}).err, "another-node"));
  }
  solve({"d.yaml"});
}

}  // namespace
}  // namespace oth::test
