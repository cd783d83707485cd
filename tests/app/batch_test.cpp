#include <csignal>

#include "tests/app/program.hpp"

namespace oth::test {
namespace {

using Batch = ProgramTest;
using Study = ProgramTest;

TEST_F(Batch, ABadDeckDoesNotStopTheRest) {
  write("a.yaml", dipole_yaml("title: first\n"));
  write("bad.yaml", "frequency: [");
  write("slow.yaml", dipole_yaml("solver: {preconditioner: none, max_iterations: 3}\n"));
  write("c.oth", dipole_oth("title = last\n"));
  const Finished finished = run({"-dir", "out", "a.yaml", "bad.yaml", "slow.yaml", "c.oth"});
  EXPECT_EQ(finished.status, 1);
  const std::string table = finished.out.substr(finished.out.find("=== decks ==="));
  EXPECT_EQ(count_of(table, "0 done"), 2);
  EXPECT_TRUE(contains(table, "1 bad input"));
  EXPECT_TRUE(contains(table, "2 not converged"));
  EXPECT_EQ(results("out/a")["title"], "first");
  EXPECT_EQ(results("out/c")["converged"], true);
  EXPECT_FALSE(contains(read("out/c/oth.log"), "first"));
  EXPECT_FALSE(contains(read("out/slow/oth.log"), "bad.yaml"));
}

TEST_F(Batch, ASignalEndsItAndResumeFinishesIt) {
  write("a.yaml", dipole_yaml());
  write("b.yaml", dipole_yaml("solver: {preconditioner: none}\n", 60));
  write("c.yaml", dipole_yaml());
  Process process = start({"a.yaml", "b.yaml", "c.yaml"});
  ASSERT_TRUE(
      process.wait_until([](const std::string& out) { return count_of(out, "iteration start") == 2; }));
  process.signal(SIGTERM);
  const Finished stopped = process.wait();
  EXPECT_EQ(stopped.status, 75);
  EXPECT_TRUE(contains(stopped.out, "75 not started"));
  EXPECT_FALSE(exists("c.results"));
  EXPECT_GE(count_of(solve({"-resume", "a.yaml", "b.yaml", "c.yaml"}).out, "kept from"), 3);
  EXPECT_EQ(results("b.results")["converged"], true);
}

TEST_F(Batch, DecksOfOneNameGetFoldersOfTheirOwn) {
  write("x/deck.oth", dipole_oth("title = x\n"));
  write("y/deck.oth", dipole_oth("title = y\n"));
  solve({"x/deck.oth", "y/deck.oth"});
  EXPECT_EQ(results("x_deck.oth.results")["title"], "x");
  EXPECT_EQ(results("y_deck.oth.results")["title"], "y");
  EXPECT_EQ(run({"x/deck.oth", "./x/deck.oth"}).status, 1);
}

TEST_F(Study, EditingTheDeckDoesNotChangeAStudyUnderWay) {
  const std::string study =
      "parameters: {n: 1}\nstudy: {n: [1, 2, 3]}\nsolver: {preconditioner: none, tolerance: n*1e-6}\n";
  write("d.yaml", dipole_yaml(study, 8));
  Process process = start({"d.yaml"});
  ASSERT_TRUE(process.wait_until([](const std::string& out) { return count_of(out, "Device = ") > 0; }));
  write("d.yaml", dipole_yaml(study, 2));
  EXPECT_EQ(process.wait().status, 0);
  EXPECT_EQ(results("d.results/n=3")["frequencies"].size(), 8);
}

const std::string study_deck =
    dipole_yaml("parameters: {z0: 50, half: 25 mm}\nstudy: {half: [15 mm, 25 mm], z0: [50, 75]}\n", 2);
const std::string study_port = "ports=[{from: [0, 0, -5], to: [0, 0, 5], impedance: z0}]";
const std::string study_wire = "geometry=[{material: pec, wire: {points: [[0, 0, -half], [0, 0, half]]}}]";

TEST_F(Study, EachCaseEqualsARunOfItsOwn) {
  write("d.yaml", study_deck);
  solve({"-set", study_port, "-set", study_wire, "d.yaml"});
  solve({"-set", study_port, "-set", study_wire, "-set", "parameters.half=15 mm", "-set", "parameters.z0=75",
         "-dir", "one", "d.yaml"});
  EXPECT_EQ(without_times(results("d.results/half=15mm_z0=75")), without_times(results("one")));
  EXPECT_NE(without_times(results("d.results/half=25mm_z0=75")), without_times(results("one")));

  const std::string table = read("d.results/study.csv");
  EXPECT_TRUE(table.starts_with("half,z0,hz,S11 (dB),"));
  EXPECT_EQ(count_of(table, "\n"), 1 + 4 * 2);
  const std::string start = "\n0.015,75,3000000000,";
  ASSERT_TRUE(contains(table, start));
  EXPECT_NEAR(std::stod(table.substr(table.find(start) + start.size())),
              20 * std::log10(std::abs(phasor(results("one")["frequencies"][1]["s"][0][0]))), 1e-9);
  EXPECT_TRUE(contains(read("d.results/report.html"), "4 of 4 cases converged"));
}

TEST_F(Study, ABadCaseIsRefusedBeforeAnySolve) {
  write("d.yaml", study_deck);
  const Finished finished =
      run({"-set", study_port, "-set", study_wire, "-set", "study.z0=[50, -1]", "d.yaml"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_TRUE(contains(finished.err, "z0=-1"));
  EXPECT_FALSE(exists("d.results"));
}

}  // namespace
}  // namespace oth::test
