#include "tests/cluster/mpi_program.hpp"

namespace oth::test {
namespace {

using Groups = MpiProgramTest;

TEST_F(Groups, ShareFrequenciesAndGiveTheSameFiles) {
  write("d.yaml",
        dipole_yaml("outputs: {volume: true, planes: [{x: 8}], far_field: {theta: 90, phi: 0}}\n", 7));
  solve({"-dir", "alone", "d.yaml"});
  const Finished finished = solve_on_ranks(3, {"d.yaml"});
  const nlohmann::json shared = results("d.results");
  EXPECT_EQ(without_times(shared), without_times(results("alone")));
  EXPECT_EQ(read("d.results/d.s1p"), read("alone/d.s1p"));
  expect_same_dataset("d.results", "alone", "volume/frequency_3/source_1/E_re");

  ASSERT_EQ(shared["groups"].size(), 3);
  int solves = 0;
  for (const auto& group : shared["groups"]) solves += group.at(0)["solves"].get<int>();
  EXPECT_EQ(solves, 7);
  EXPECT_EQ(count_of(finished.out, "=== normal end ==="), 1);
  EXPECT_EQ(count_of(finished.out, "  feed\n"), 7);
  EXPECT_TRUE(finished.out.ends_with(read("d.results/oth.log")));
  EXPECT_EQ(finished.out.find_first_of("\r\x1b"), std::string::npos);
}

TEST_F(Groups, ShareThePortsOfAnAdaptiveSweep) {
  write("d.yaml", waveguide_yaml("{from: 9 GHz, to: 11 GHz, points: 41}") + "sweep: adaptive\n");
  solve({"-dir", "alone", "d.yaml"});
  solve_on_ranks(2, {"d.yaml"});
  expect_same_results("d.results", "alone");
  EXPECT_TRUE(contains(read("d.results/results.json"), "interpolated"));

  solve_on_ranks(3, {"-set", "frequency=10 GHz", "-set", "sweep=direct", "d.yaml"});
  EXPECT_EQ(results("d.results")["groups"].size(), 2);
}

TEST_F(Groups, CheckAndRefineTheMeshAsOneProcessDoes) {
  write("d.yaml", coarse_slab_yaml("solver: {tolerance: 1e-8}\n"));
  solve({"-dir", "alone", "d.yaml"});
  ASSERT_GT(results("alone")["accuracy"]["passes"], 1);
  for (const char* slabs : {"1", "2"}) {
    solve_on_ranks(2, {"-slabs", slabs, "d.yaml"});
    expect_same_results("d.results", "alone");
    EXPECT_EQ(results("d.results")["cells"], results("alone")["cells"]);
    EXPECT_EQ(results("d.results")["groups"].size(), 2 / std::stoi(slabs));
  }
}

TEST_F(Groups, SumTheirDrivesAndGatherSarAndCurrentsFromSlabs) {
  write("d.yaml", antenna_pair_yaml() + "solver: {tolerance: 1e-8}\n");
  solve({"-dir", "alone", "d.yaml"});
  for (const char* slabs : {"1", "3"}) {
    solve_on_ranks(3, {"-slabs", slabs, "d.yaml"});
    expect_same_results("d.results", "alone");
    const nlohmann::json found = results("d.results");
    for (const auto& point : found["frequencies"]) EXPECT_EQ(point["solves"][2]["iterations"], 0);
    for (const char* name :
         {"volume/frequency_2/source_3/SAR", "surface_currents/points",
          "surface_currents/frequency_1/source_3/J_re", "wire_currents/frequency_2/source_1/I_im"})
      expect_same_dataset("d.results", "alone", name);
  }
}

TEST_F(Groups, ShareABatchInOrderAndPassOverItsBadDecks) {
  write("a.yaml", dipole_yaml("title: first\n", 9));
  write("bad.yaml", "frequency: [");
  write("study.yaml",
        dipole_yaml("parameters: {eps: 1}\nstudy: {eps: [1, 2, 3]}\nmaterials: {m: {eps: eps}}\n"
                    "background: m\noutputs: {far_field: {theta: 90, phi: 0}}\n",
                    2));
  write("slow.yaml", dipole_yaml("title: third\nsolver: {preconditioner: none, max_iterations: 3}\n"));
  write("c.oth", dipole_oth("title = last\n"));
  const Words decks{"a.yaml", "bad.yaml", "slow.yaml", "c.oth", "study.yaml"};
  EXPECT_EQ(run(chain({"-dir", "alone"}, decks)).status, 1);
  const Finished finished = run_ranks(3, chain({"-dir", "shared"}, decks));
  EXPECT_EQ(finished.status, 1);
  EXPECT_EQ(count_of(finished.err, "*** bad.yaml"), 1);
  const std::string table = finished.out.substr(finished.out.find("=== decks ==="));
  EXPECT_EQ(count_of(table, "0 done"), 3);
  EXPECT_LT(table.find("1 bad input"), table.find("2 not converged"));

  // Each deck's report stands in one piece.
  std::size_t place = 0;
  for (const std::string deck : {"/a", "/slow", "/c", "/study/eps=2"}) {
    EXPECT_EQ(without_times(results("shared" + deck)), without_times(results("alone" + deck))) << deck;
    place = finished.out.find(read("shared" + deck + "/oth.log").substr(0, 300), place);
    EXPECT_NE(place, std::string::npos) << deck;
  }
  EXPECT_EQ(read("shared/study/study.csv"), read("alone/study/study.csv"));
  EXPECT_NE(results("shared/a")["groups"][0][0]["rank"], results("shared/slow")["groups"][0][0]["rank"]);
}

TEST_F(Groups, SpeakWithOneVoice) {
  write("d.yaml", dipole_yaml());
  EXPECT_EQ(count_of(solve_on_ranks(2, {"-version"}).out, "oth_cuda "), 1);
  EXPECT_EQ(count_of(solve_on_ranks(2, {"-check", "d.yaml"}).out, "The deck is valid"), 1);
  const Finished refused = run_ranks(2, {"-nomatrx", "d.yaml"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_EQ(count_of(refused.err, "unknown flag"), 1);
}

}  // namespace
}  // namespace oth::test
