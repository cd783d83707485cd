#include <complex>
#include <csignal>
#include <numbers>

#include "io/origin.hpp"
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

TEST_F(Accuracy, AnAdaptiveSweepOnAMeshThatNearlyDoesIsLeftWithARoughFit) {
  write("d.yaml", coarse_slab_yaml("sweep: {adaptive: 1e-6}\n"));
  const std::string out = solve({"-set", "accuracy=0.1", "d.yaml"}).out;
  const std::string first_pass = out.substr(0, out.find("=== pass 2 ==="));
  EXPECT_GT(count_of(first_pass, " in\n"), 5);
  EXPECT_FALSE(contains(first_pass, "interpolated")) << out;
  EXPECT_LT(slab_error(results("d.results")), 0.1);
}

TEST_F(Accuracy, MeshesThatAgreeAFringeApartAreNotTrusted) {
  write("d.yaml", R"(
units: mm
frequency: 12 GHz
accuracy: 0.02
boundary: {x: pec, y: pmc}
mesh: {cells_per_wavelength: 10, region: {from: [0, 0, -inf], to: [1, 1, inf]}}
materials: {ceramic: {eps: 30}}
geometry: [{material: ceramic, box: {from: [0, 0, 0], to: [1, 1, 40]}}]
ports:
  - {name: in, type: wave, from: [0, 0, -10], to: [1, 1, -10], direction: +z}
  - {name: out, type: wave, from: [0, 0, 50], to: [1, 1, 50], direction: -z}
)");
  EXPECT_TRUE(contains(solve({"d.yaml"}).out, "out of step"));
  const double index = std::sqrt(30.0), face = (1 - index) / (1 + index);
  const std::complex<double> round_trip =
      std::polar(1.0, -4 * std::numbers::pi * index * 0.04 * 12e9 / 299792458);
  EXPECT_NEAR(std::abs(phasor(results("d.results")["frequencies"][0]["s"][0][0])),
              std::abs(face * (1.0 - round_trip) / (1.0 - face * face * round_trip)), 0.02);
}

TEST_F(Accuracy, ADirectSweepStartsInTheMiddleOfItsBand) {
  write("d.yaml", coarse_slab_yaml());
  const std::string out = solve({"-set", "frequency=[10 GHz, 10.1 GHz, 10.2 GHz]", "d.yaml"}).out;
  EXPECT_LT(out.find("1.01000e+10"), std::min(out.find("1.00000e+10"), out.find("1.02000e+10"))) << out;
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

/// As a version would have written it whose fields differ, and whose records of the check are longer.
void pass_off_as_of_other_rules(const std::filesystem::path& path) {
  RecordFile::Identity identity = RecordFile::identity_of(path).value();
  RecordFile old(path, RecordFile::Access::read, identity);
  identity.key.replace(identity.key.find(present_rules()), 5, "other");
  RecordFile changed(path, RecordFile::Access::create, identity);
  for (const RecordFile::Record& record : old.take_records()) {
    changed.append(record.head + (is_accuracy_record(record.head) ? "more" : ""), record.body_bytes,
                   [](std::span<char> piece, auto) { std::ranges::fill(piece, 0); });
  }
}

TEST_F(Accuracy, UnderOtherRulesAMeshIsKeptAndAMissedTargetStaysMissed) {
  write("d.yaml", coarse_slab_yaml());
  for (const bool met : {true, false}) {
    const Words deck{"-set",  "frequency=10.2 GHz",
                     "-set",  met ? "mesh.min_cell=0.01" : "mesh.min_cell=1",
                     "-set",  met ? "accuracy=0.02" : "accuracy=0.0001",
                     "d.yaml"};
    for (const Words& flags : {Words{"-post"}, {"-resume"}, {"-solver", "-resume"}}) {
      SCOPED_TRACE(flags.front() + (met ? ", met" : ", missed"));
      remove_all(folder / "d.results");
      EXPECT_EQ(run(chain({"-solver"}, deck)).status, met ? 0 : 2);
      const nlohmann::json solved = results("d.results");
      for (const char* file : {"oth.out", "oth.journal"})
        pass_off_as_of_other_rules(folder / "d.results" / file);

      const Finished finished = run(chain(flags, deck));
      EXPECT_EQ(finished.status, met ? 0 : 2);
      const nlohmann::json again = results("d.results");
      EXPECT_EQ(again["cells"], solved["cells"]);
      EXPECT_LT(
          std::abs(phasor(again["frequencies"][0]["s"][1][0]) - phasor(solved["frequencies"][0]["s"][1][0])),
          1e-5);
      EXPECT_TRUE(contains(again["warnings"].dump(),
                           met ? "has not checked the mesh" : "does not meet the accuracy"));
    }
  }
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
  EXPECT_LT(slab_error(results("d.results")), 2e-3);
}

TEST_F(Accuracy, EachCaseOfAStudyGetsItsOwnMesh) {
  write("d.yaml", coarse_slab_yaml("sweep: adaptive\nstudy: {eps: [1.01, 9]}\n"));
  solve({"-set", "materials.ceramic.eps=eps", "d.yaml"});
  EXPECT_LT(results("d.results/eps=1.01")["cells"][2], results("d.results/eps=9")["cells"][2]);
  EXPECT_LT(slab_error(results("d.results/eps=9")), 2e-3);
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
