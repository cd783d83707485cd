#include <csignal>

#include "tests/app/program.hpp"

namespace oth::test {
namespace {

using Accuracy = ProgramTest;

TEST_F(Accuracy, RefinesUntilTheTargetIsMet) {
  write("d.yaml", coarse_slab_yaml());
  solve({"-set", "accuracy=off", "d.yaml"});
  const nlohmann::json unchecked = results("d.results");
  EXPECT_FALSE(unchecked.contains("accuracy"));
  EXPECT_GT(slab_error(unchecked), 0.1);

  for (const char* sweep : {"sweep=direct", "sweep=adaptive", "frequency=10.2 GHz"}) {
    const Finished finished = solve({"-set", sweep, "d.yaml"});
    const nlohmann::json checked = results("d.results");
    const nlohmann::json& accuracy = checked["accuracy"];
    EXPECT_EQ(accuracy["target"], 0.02);
    EXPECT_EQ(accuracy["met"], true);
    EXPECT_GT(accuracy["passes"], 1);
    EXPECT_LE(accuracy["estimate"], 0.02);
    EXPECT_LT(slab_error(checked), accuracy["estimate"].get<double>()) << sweep;
    // Nothing varies across the plates.
    EXPECT_EQ(checked["cells"][0], unchecked["cells"][0]);
    EXPECT_EQ(checked["cells"][1], unchecked["cells"][1]);

    EXPECT_EQ(finished.err, "");
    EXPECT_TRUE(contains(finished.out, "=== pass 2 ==="));
    EXPECT_TRUE(contains(finished.out, "which meets the target of 0.02"));
    EXPECT_EQ(read("d.results/oth.log"), finished.out);
    EXPECT_TRUE(contains(read("d.results/report.html"), "Estimated error"));
  }
  solve({"-dir", "again", "d.results/deck.yaml"});
  EXPECT_EQ(without_times(results("again")), without_times(results("d.results")));
}

TEST_F(Accuracy, AMeshThatWillNotDoIsLeftAfterAFewSolves) {
  write("d.yaml", coarse_slab_yaml());
  const std::string out = solve({"d.yaml"}).out;
  EXPECT_LE(count_of(out.substr(0, out.find("=== pass 2 ===")), " in\n"), 6);
  EXPECT_EQ(results("d.results")["groups"][0][0]["solves"], 2 * 41);
}

TEST_F(Accuracy, AMeshThatWillDoGivesWhatItWouldUnchecked) {
  write("d.yaml", coarse_slab_yaml("sweep: adaptive\n"));
  const Words fine{"-set", "mesh.cells_per_wavelength=60", "d.yaml"};
  solve(fine);
  solve(chain({"-dir", "unchecked", "-set", "accuracy=off"}, fine));
  EXPECT_EQ(results("d.results")["accuracy"]["passes"], 1);
  EXPECT_EQ(without_times(results("d.results")), without_times(results("unchecked")));
}

TEST_F(Accuracy, AMissedTargetIsWrittenAndMarked) {
  write("d.yaml", coarse_slab_yaml("sweep: adaptive\n"));
  for (const auto& [setting, cause] : {std::pair{"mesh.min_cell=1", "min_cell allows no finer cells"},
                                       {"mesh.cells_per_wavelength=4", "the limit of 4 passes"}}) {
    const Finished finished = run({"-solver", "-set", "accuracy=0.0001", "-set", setting, "d.yaml"});
    EXPECT_EQ(finished.status, 2);
    EXPECT_TRUE(contains(finished.err, cause));
    const nlohmann::json missed = results("d.results");
    EXPECT_EQ(missed["accuracy"]["met"], false);
    EXPECT_EQ(missed["converged"], false);
    EXPECT_EQ(missed["frequencies"].size(), 41);
    EXPECT_TRUE(contains(missed["warnings"].dump(), cause));
    EXPECT_TRUE(contains(read("d.results/d.s2p"), "NOT CONVERGED"));
    EXPECT_TRUE(contains(read("d.results/report.html"), "MISSES"));
    EXPECT_EQ(run({"-post", "-set", "accuracy=0.0001", "-set", setting, "d.yaml"}).status, 2);
  }
}

TEST_F(Accuracy, PostAndResumeUseTheFinalMesh) {
  write("d.yaml", coarse_slab_yaml("sweep: adaptive\n"));
  solve({"-solver", "d.yaml"});
  EXPECT_EQ(solve({"-solver", "d.yaml"}).err, "");
  EXPECT_FALSE(exists("d.results/oth.out.previous"));
  const nlohmann::json solved = results("d.results");
  for (const Words& flags : {Words{"-post"}, {"-resume"}, {"-solver", "-resume"}}) {
    const Finished finished = solve(chain(flags, {"d.yaml"}));
    EXPECT_EQ(finished.err, "");
    EXPECT_FALSE(contains(finished.out, "Mesh check"));
    const nlohmann::json again = results("d.results");
    EXPECT_EQ(again["accuracy"], solved["accuracy"]);
    EXPECT_EQ(without_times(again), without_times(solved));
  }

  EXPECT_EQ(run({"-post", "-set", "accuracy=0.0005", "d.yaml"}).status, 2);
  solve({"-solver", "-resume", "-set", "accuracy=0.0005", "d.yaml"});
  EXPECT_GT(results("d.results")["cells"][2], solved["cells"][2]);
  EXPECT_TRUE(exists("d.results/oth.out.previous"));
}

TEST_F(Accuracy, AStoppedRunGoesOnInItsPass) {
  write("d.yaml", coarse_slab_yaml());
  const Words deck{"-set", "frequency.points=201", "d.yaml"};
  solve(chain({"-dir", "unbroken"}, deck));
  const std::string last_pass = "=== pass " + results("unbroken")["accuracy"]["passes"].dump();
  Process process = start(deck);
  process.wait_until([&](const std::string& out) {
    return count_of(out.substr(std::min(out.find(last_pass), out.size())), " out\n") >= 2;
  });
  process.signal(SIGTERM);
  process.wait();
  const Finished resumed = solve(chain({"-resume"}, deck));
  EXPECT_GE(count_of(resumed.out, "(kept from the earlier run)"), 4);
  EXPECT_EQ(count_of(resumed.out, "=== pass"), 0);
  EXPECT_EQ(results("d.results")["cells"], results("unbroken")["cells"]);
  EXPECT_EQ(results("d.results")["accuracy"]["passes"], results("unbroken")["accuracy"]["passes"]);
  EXPECT_LT(slab_error(results("d.results")), 0.02);
}

TEST_F(Accuracy, EachCaseOfAStudyGetsItsOwnMesh) {
  write("d.yaml", coarse_slab_yaml("sweep: adaptive\nstudy: {eps: [1.01, 9]}\n"));
  solve({"-set", "materials.ceramic.eps=eps", "d.yaml"});
  EXPECT_LT(results("d.results/eps=1.01")["cells"][2], results("d.results/eps=9")["cells"][2]);
  EXPECT_LT(slab_error(results("d.results/eps=9")), 0.02);
}

TEST_F(Accuracy, IsOnUnlessTheDeckSaysHowFineTheMeshIs) {
  write("d.yaml", coarse_slab_yaml());
  const auto is_on = [&](const Words& flags) {
    return count_of(solve(chain({"-convert", "-set", "accuracy=null", "d.yaml"}, flags)).out,
                    "accuracy: 0.02") == 1;
  };
  const Words no_density{"-set", "mesh.cells_per_wavelength=null"};
  EXPECT_FALSE(is_on({}));
  EXPECT_TRUE(is_on(no_density));
  EXPECT_FALSE(is_on(chain(no_density, {"-set", "mesh.x={lines: [0, 1], cells: 2}"})));
  EXPECT_FALSE(is_on(chain(no_density, {"-set", "accuracy=off"})));
}

TEST_F(Accuracy, CheckSolvesNothingAndBadTargetsAreRefused) {
  write("d.yaml", coarse_slab_yaml());
  EXPECT_TRUE(contains(solve({"-check", "d.yaml"}).out, "Accuracy = 0.02"));
  EXPECT_FALSE(exists("d.results"));
  EXPECT_TRUE(contains(solve({"-convert", "d.yaml"}).out, "\naccuracy: 0.02\n"));
  for (const char* bad : {"accuracy=2", "accuracy=0", "accuracy=fine", "accuracy=[0.02]"})
    EXPECT_EQ(run({"-set", bad, "d.yaml"}).status, 1) << bad;

  write("written.yaml", dipole_yaml("accuracy: 0.02\n"));
  EXPECT_TRUE(contains(run({"written.yaml"}).err, "all three axes have their lines given"));
  solve({"-check", "-set", "accuracy=off", "written.yaml"});
}

}  // namespace
}  // namespace oth::test
