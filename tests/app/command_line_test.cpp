#include "app/options.hpp"
#include "tests/app/program.hpp"

namespace oth::test {
namespace {

using CommandLine = ProgramTest;

TEST(Flags, ComeInAnyOrderWithOneDashOrTwo) {
  const Options options =
      parse_options({"-n", "3", "a.yaml", "--matrix", "--dir=out", "-set", "x=-1", "--", "-b.oth"});
  EXPECT_EQ(options.threads, 3);
  EXPECT_EQ(options.decks, (Words{"a.yaml", "-b.oth"}));
  EXPECT_EQ(options.mode, OperatorMode::stored_matrix);
  EXPECT_EQ(options.folder, "out");
  EXPECT_EQ(options.overrides, Words{"x=-1"});
}

TEST(Flags, ADeviceNumberDemandsTheGpu) {
  EXPECT_EQ(parse_options({"a.yaml"}).processor, Options::Processor::automatic);
  EXPECT_EQ(parse_options({"-device", "0", "a.yaml"}).processor, Options::Processor::gpu);
}

TEST(Flags, ThoseOfOpenFdtdWithoutMeaningGiveNotices) {
  const Options options =
      parse_options({"-ev", "-html", "-nogeom", "-hdm", "-um", "-p", "2", "1", "1", "-hosts", "2", "4", "4",
                     "-feed_log", "f.log", "-point_log", "p.log", "a.ofd"});
  EXPECT_EQ(options.decks, Words{"a.ofd"});
  EXPECT_EQ(options.notices.size(), 9);
}

TEST_F(CommandLine, BadFlagsAreNamed) {
  const std::pair<Words, const char*> cases[] = {{{"-nomatrx", "a.yaml"}, "unknown flag -nomatrx"},
                                                 {{"-nomat", "a.yaml"}, "unknown flag -nomat"},
                                                 {{"a.yaml", "-dir"}, "-dir needs a value"},
                                                 {{"-dir", "-quiet", "a.yaml"}, "-dir needs a value"},
                                                 {{"-n", "0", "a.yaml"}, "-n needs a whole number"},
                                                 {{"-n", "2x", "a.yaml"}, "not '2x'"},
                                                 {{"-p", "2", "a.yaml"}, "not 'a.yaml'"},
                                                 {{"-solver", "-post", "a.yaml"}, "exclude each other"},
                                                 {{"-quiet"}, "no deck"},
                                                 {{"absent.yaml"}, "absent.yaml"}};
  for (const auto& [arguments, message] : cases) {
    const Finished finished = run(arguments);
    EXPECT_EQ(finished.status, 1) << message;
    EXPECT_TRUE(finished.err.starts_with("*** "));
    EXPECT_TRUE(contains(finished.err, message));
  }
  EXPECT_TRUE(is_empty(folder));
}

TEST_F(CommandLine, HelpAndVersionNeedNoDeck) {
  EXPECT_TRUE(contains(solve({"--help"}).out, "-nomatrix"));
  EXPECT_TRUE(solve({"-version"}).out.starts_with("oth_cuda "));
  EXPECT_TRUE(contains(start_command({OTH_PROGRAM}).wait().out, "Usage"));
}

TEST_F(CommandLine, ABadDeckGivesFileAndLineAndWritesNothing) {
  write("d.yaml", dipole_yaml("solvr: {}\n"));
  const Finished finished = run({"d.yaml"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_TRUE(contains(finished.err, "d.yaml:12"));
  EXPECT_FALSE(exists("d.results"));
}

TEST_F(CommandLine, ADemandedGpuNeverFallsBack) {
  write("d.yaml", dipole_yaml());
  const Finished demanded =
      start_command({"env", "CUDA_VISIBLE_DEVICES=-1", OTH_PROGRAM, "-gpu", "d.yaml"}).wait();
  EXPECT_EQ(demanded.status, 3);
  EXPECT_TRUE(contains(demanded.err, "the GPU cannot be used"));
  EXPECT_FALSE(exists("d.results"));

  const Finished left_open =
      start_command({"env", "CUDA_VISIBLE_DEVICES=-1", OTH_PROGRAM, "-n", "1", "d.yaml"}).wait();
  EXPECT_EQ(left_open.status, 0);
  EXPECT_EQ(count_of(left_open.err, "notice: solving on the CPU"), 1);
  EXPECT_TRUE(contains(results("d.results")["device"].get<std::string>(), "CPU, 1 thread"));
}

TEST_F(CommandLine, TheGpuGivesTheCpusResults) {
  write("d.yaml", dipole_yaml("outputs: {volume: true, planes: [{x: 8}], far_field: {theta: 90, phi: 0}}\n"));
  const Finished finished = run({"-gpu", "-solver", "d.yaml"});
  if (count_of(finished.err, "the GPU cannot be used") > 0) GTEST_SKIP() << finished.err;
  solve({"-gpu", "-post", "d.yaml"});
  solve({"-dir", "cpu", "d.yaml"});
  const auto gpu = results("d.results")["frequencies"][2];
  const auto cpu = results("cpu")["frequencies"][2];
  EXPECT_LT(std::abs(phasor(gpu["zin"][0]) / phasor(cpu["zin"][0]) - 1.0), 1e-4);
  EXPECT_NEAR(gpu["solves"][0]["far_field"][0]["gain_dbi"], cpu["solves"][0]["far_field"][0]["gain_dbi"],
              1e-3);
}

TEST_F(CommandLine, BothOperatorsGiveTheSameImpedance) {
  write("d.yaml", dipole_yaml("solver: {preconditioner: none, tolerance: 1e-9}\n", 2));
  solve({"-matrix", "-dir", "stored", "-set", "solver.method=bicg", "d.yaml"});
  solve({"-nomatrix", "-dir", "free", "d.yaml"});
  const auto stored = results("stored")["frequencies"][0];
  EXPECT_EQ(stored["solves"][0]["method"], "bicg");
  EXPECT_LT(std::abs(phasor(stored["zin"][0]) - phasor(results("free")["frequencies"][0]["zin"][0])), 1e-7);
}

TEST_F(CommandLine, AnUnconvergedSolveIsMarkedEverywhere) {
  write("d.yaml", dipole_yaml("solver: {preconditioner: none, max_iterations: 5}\n"));
  const Finished finished = run({"d.yaml"});
  EXPECT_EQ(finished.status, 2);
  EXPECT_TRUE(contains(finished.err, "at 2.5 GHz did not converge: its true residual is"));
  const auto json = results("d.results");
  EXPECT_EQ(json["converged"], false);
  EXPECT_EQ(json["frequencies"][1]["solves"][0]["converged"], false);
  EXPECT_GT(json["frequencies"][1]["solves"][0]["residual"], 1e-6);
  EXPECT_TRUE(contains(read("d.results/d.s1p"), "NOT CONVERGED"));
  EXPECT_TRUE(contains(read("d.results/report.html"), ">Not converged<"));
  EXPECT_FALSE(contains(read("d.results/oth.log"), "normal end"));
}

TEST_F(CommandLine, QuietStillWritesTheLogAndNoLogDoesNot) {
  write("d.yaml", dipole_yaml());
  EXPECT_EQ(solve({"-quiet", "d.yaml"}).out, "");
  EXPECT_TRUE(contains(read("d.results/oth.log"), "=== normal end ==="));
  EXPECT_EQ(solve({"-no-log", "-dir", "silent", "d.yaml"}).out, "");
  EXPECT_FALSE(exists("silent/oth.log"));
  const std::string verbose = solve({"-verbose", "d.yaml"}).out;
  EXPECT_TRUE(contains(verbose, "GB/s"));
  EXPECT_EQ(verbose.find_first_of("\r\x1b"), std::string::npos);
}

TEST_F(CommandLine, CheckCountsAHugeModelWithoutAllocatingIt) {
  write("d.yaml", dipole_yaml());
  const Words huge{"-set", "mesh.x.cells=[9000]",        "-set",  "mesh.y.cells=[9000]",
                   "-set", "mesh.z.cells=[200,501,199]", "d.yaml"};
  const std::string report = solve(chain({"-gpu", "-check"}, huge)).out;
  EXPECT_TRUE(contains(report, "9000 x 9000 x 900 = 72900000000"));
  EXPECT_TRUE(contains(report, " TB"));

  const Finished refused = run(huge);
  EXPECT_EQ(refused.status, 3);
  EXPECT_TRUE(contains(refused.err, "are needed and"));
  EXPECT_FALSE(exists("d.results"));
}

TEST_F(CommandLine, CheckExpectsTheFieldsThatTheChosenMethodHolds) {
  write("d.yaml", dipole_yaml("solver: {preconditioner: none}\n"));
  const auto megabytes = [&](const std::string& method) {
    const std::string report = solve({"-check", "-set", "mesh.x.cells=[200]", "-set", "mesh.y.cells=[200]",
                                      "-set", "solver.method=" + method, "d.yaml"})
                                   .out;
    const auto after = [&](const std::string& label) {
      return std::stod(report.substr(report.find(label) + label.size()));
    };
    return std::pair{after("Expected peak on the CPU = "), 16e-6 * after("Unknowns = ")};
  };
  const auto [cocg, field] = megabytes("cocg");
  // BiCG has two shadow vectors, each with two ghost planes beside its few others.
  EXPECT_NEAR(megabytes("bicg").first - cocg, 2.2 * field, 0.25 * field);
}

TEST_F(CommandLine, GeomDrawsAndSolvesNothing) {
  write("d.oth", dipole_oth());
  solve({"-geom", "d.oth"});
  EXPECT_TRUE(contains(read("report.html"), ">Not solved<"));
  write("e.oth", dipole_oth("plot3dgeom = 1\n"));
  solve({"e.oth"});
  EXPECT_FALSE(exists("results.json"));
}

TEST_F(CommandLine, ConvertedAndSavedDecksGiveTheSameResults) {
  write("d.oth", dipole_oth("plotfar1d = X 8\n"));
  write("converted.yaml", solve({"-convert", "d.oth"}).out);
  solve({"-dir", "first", "d.oth"});
  solve({"converted.yaml"});
  solve({"-dir", "again", "first/deck.yaml"});
  EXPECT_EQ(without_times(results("converted.results")), without_times(results("first")));
  EXPECT_EQ(without_times(results("again")), without_times(results("first")));
}

TEST_F(CommandLine, PostAnswersNewRequestsWithoutSolving) {
  const std::string requests = "plotfar1d = X 12\nplotnear2d = H X 0.008\npoint = Z 0.016 0 0 +X\n";
  write("d.oth", dipole_oth());
  solve({"-solver", "d.oth"});
  EXPECT_TRUE(exists("oth.out"));
  write("d.oth", dipole_oth(requests));
  solve({"-post", "d.oth"});
  EXPECT_FALSE(results(".")["seconds"]["phases"].contains("solve"));

  solve({"-dir", "direct", "d.oth"});
  EXPECT_FALSE(exists("direct/oth.out"));
  EXPECT_EQ(without_times(results(".")), without_times(results("direct")));
  EXPECT_EQ(read("near2d.log"), read("direct/near2d.log"));
  EXPECT_TRUE(contains(read("far1d.log"), "X-plane"));
}

TEST_F(CommandLine, PostKeepsTheAutomaticRadiusOnAStoredMesh) {
  write("dipole.yaml", R"(units: mm
frequency: 2.5 GHz
mesh: {cells_per_wavelength: 10}
geometry: [{material: pec, wire: {points: [[0, 0, -28], [0, 0, 28]]}}]
ports: [{name: feed, from: [0, 0, -1], to: [0, 0, 1]}]
)");
  const auto impedance = [&] { return phasor(results("dipole.results")["frequencies"][0]["zin"][0]); };
  solve({"-solver", "dipole.yaml"});
  const std::complex<double> solved = impedance();
  // A fresh mesh would leave more room round the probe.
  const Finished finished = solve({"-post", "-set", "outputs.probes=[[25, 0, 0]]", "dipole.yaml"});
  EXPECT_TRUE(contains(finished.err, "mesh of the saved solves is kept"));
  EXPECT_LT(std::abs(impedance() / solved - 1.0), 1e-9);
}

TEST_F(CommandLine, PostRefusesFieldsThatAreNotTheDecks) {
  write("d.oth", dipole_oth());
  const auto expect_refusal = [&](const char* deck, const char* message) {
    const Finished finished = run({"-post", "-out", "saved.bin", deck});
    EXPECT_EQ(finished.status, 1);
    EXPECT_TRUE(contains(finished.err, message));
  };
  expect_refusal("d.oth", "no saved fields");
  solve({"-solver", "-out", "saved.bin", "d.oth"});
  const std::string earlier_results = read("results.json");
  const std::string saved = read("saved.bin");

  write("other.oth", dipole_oth("geometry = 1 1 0.016 0.016 0 0 -0.025 0.025\n"));
  expect_refusal("other.oth", "another model");
  write("saved.bin", saved.substr(0, saved.size() - 100));
  expect_refusal("d.oth", "no fields were saved at 3 GHz");
  write("saved.bin", "a file of OpenFDTD's");
  expect_refusal("d.oth", "not a file of the kind");
  write("saved.bin", std::string(saved).replace(saved.size() / 6, 8, "damaged!"));
  expect_refusal("d.oth", "is damaged");
  EXPECT_EQ(read("results.json"), earlier_results);
}

TEST_F(CommandLine, AUsersOwnDeckIsNeverOverwritten) {
  write("deck.yaml", dipole_yaml());
  solve({"-dir", ".", "deck.yaml"});
  EXPECT_EQ(read("deck.yaml"), dipole_yaml());
  EXPECT_TRUE(exists("deck.solved.yaml"));
  EXPECT_EQ(run({"-solver", "-out", "deck.yaml", "deck.yaml"}).status, 1);
  EXPECT_EQ(read("deck.yaml"), dipole_yaml());
  EXPECT_TRUE(contains(run({"-out", "deck.yaml", "deck.solved.yaml"}).err, "would overwrite deck.yaml"));
  EXPECT_EQ(read("deck.yaml"), dipole_yaml());
  EXPECT_EQ(run({"-dir", "new", "-out", "new/results.json", "deck.yaml"}).status, 1);
  for (int again = 0; again < 2; ++again) solve({"-solver", "-out", "saved.bin", "deck.yaml"});
}

}  // namespace
}  // namespace oth::test
