// A run loses no file of the user's, and leaves no old number beside its own.
#include <csignal>

#include "tests/app/program.hpp"

namespace oth::test {
namespace {

class Folder : public ProgramTest {
 protected:
  void expect_refusal(const Words& arguments, const std::string& message) {
    const Finished refused = run(arguments);
    EXPECT_EQ(refused.status, 1) << message;
    EXPECT_TRUE(contains(refused.err, message));
    EXPECT_FALSE(contains(refused.out, "iteration start"));
  }

  /// Kills a run in a solve that cannot end.
  void kill_in_first_solve(const Words& arguments) {
    Process process = start(chain({"-set", "solver.preconditioner=none", "-set", "solver.tolerance=1e-14",
                                   "-set", "mesh.x.cells=[100]", "-set", "mesh.y.cells=[100]"},
                                  arguments));
    ASSERT_TRUE(
        process.wait_until([](const std::string& out) { return count_of(out, "iteration start") > 0; }));
    process.signal(SIGKILL);
    process.wait();
  }
};

const std::string small_deck =
    dipole_yaml("outputs: {text_files: true, cuts: [{plane: x, divisions: 4}]}\n", 2);
const Words run_files{"results.json", "report.html", "fields.h5", "fields.xdmf",
                      "d.s1p",        "far1d.log",   "oth.log"};

TEST_F(Folder, AUsersFileIsNeverReplaced) {
  write("d.yaml", small_deck);
  for (const std::string& name : chain(run_files, {"oth.journal", "oth.files", "oth.lock"})) {
    write(name, "mine");
    expect_refusal({"-dir", ".", "d.yaml"}, name + ", which oth_cuda did not write");
    EXPECT_EQ(read(name), "mine");
    remove(folder / name);
  }
  write("oth.out", "OpenTHFD's");
  expect_refusal({"-solver", "-dir", ".", "d.yaml"}, "oth.out, which is not a file of");
  write("report.html", "mine");
  expect_refusal({"-geom", "-dir", ".", "d.yaml"}, "report.html");
  EXPECT_EQ(read("report.html") + read("oth.out"), "mineOpenTHFD's");
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(folder)), 3);
}

TEST_F(Folder, AResultThatWasChangedIsNeverReplaced) {
  write("d.yaml", small_deck);
  solve({"d.yaml"});
  for (const std::string& name : run_files) {
    const std::string path = "d.results/" + name;
    const std::string written = read(path);
    std::string same_size = written;
    same_size[written.size() - 2] ^= 1;
    for (const std::string& changed : {same_size, written + "a note"}) {
      write(path, changed);
      expect_refusal({"d.yaml"}, name + ", which was changed");
      EXPECT_TRUE(read(path) == changed);
    }
    write(path, written);
  }
  // Copies have new times and the same contents.
  copy(folder / "d.results", folder / "copy");
  EXPECT_EQ(solve({"-dir", "copy", "-set", "frequency=2.2 GHz", "d.yaml"}).err.find("moved"),
            std::string::npos);
  EXPECT_EQ(results("copy")["frequencies"][0]["hz"], 2.2e9);
}

TEST_F(Folder, AnEditedCopyOfTheDeckStays) {
  write("d.yaml", small_deck);
  solve({"d.yaml"});
  const std::string edited = read("d.results/deck.yaml") + "  probes: [[8, 8, 8]]\n";
  write("d.results/deck.yaml", edited);
  solve({"-dir", "d.results", "d.results/deck.yaml"});
  EXPECT_TRUE(contains(read("d.results/deck.solved.yaml"), "probes"));
  solve({"d.yaml"});
  EXPECT_EQ(read("d.results/deck.yaml"), edited);
  EXPECT_FALSE(contains(read("d.results/deck.solved.yaml"), "probes"));
  EXPECT_FALSE(exists("d.results/deck.s1p"));
}

TEST_F(Folder, AnInputIsNeverReplacedThoughTheProgramWroteIt) {
  write("d.yaml", dipole_yaml("outputs: {volume: true}\n", 2));
  solve({"-dir", ".", "d.yaml"});
  const std::string voxels = read("fields.h5");
  const std::string body =
      "geometry=[{voxels: {file: fields.h5, dataset: volume/material, from: [8, 8, 5], to: [32, 32, 25], "
      "materials: [vacuum, vacuum]}}]";
  expect_refusal({"-dir", ".", "-set", body, "d.yaml"}, "fields.h5, which is one of its inputs");
  EXPECT_TRUE(read("fields.h5") == voxels);
}

TEST_F(Folder, AFileThatAppearsDuringTheRunIsSetAside) {
  write("d.yaml", dipole_yaml("solver: {preconditioner: none}\n", 20));
  Process process = start({"d.yaml"});
  ASSERT_TRUE(
      process.wait_until([](const std::string& out) { return count_of(out, "iteration start") > 0; }));
  process.signal(SIGSTOP);
  const bool in_time = !exists("d.results/report.html");
  write("d.results/report.html", "mine");
  process.signal(SIGCONT);
  EXPECT_EQ(process.wait().status, 0);
  EXPECT_EQ(read(in_time ? "d.results/oth.earlier/report.html" : "d.results/report.html"), "mine");
}

TEST_F(Folder, OldResultsGoAndTheUsersCopiesStay) {
  write("d.yaml", small_deck);
  solve({"d.yaml"});
  copy_file(folder / "d.results/d.s1p", folder / "d.results/before.s1p");
  write("d.results/d.s12p", "measured");
  write("d.yaml", waveguide_yaml("10 GHz"));
  const Finished finished = solve({"d.yaml"});
  EXPECT_TRUE(exists("d.results/d.s2p"));
  EXPECT_FALSE(exists("d.results/d.s1p") || exists("d.results/far1d.log") || exists("d.results/oth.earlier"));
  EXPECT_TRUE(exists("d.results/before.s1p"));
  EXPECT_EQ(read("d.results/d.s12p"), "measured");
  EXPECT_EQ(count_of(finished.err, "is not a result of this run"), 1) << finished.err;
  solve({"-no-log", "d.yaml"});
  EXPECT_FALSE(exists("d.results/oth.log"));
}

TEST_F(Folder, AKilledRunLeavesNoResultsOfTheModelBefore) {
  write("d.yaml", small_deck);
  solve({"d.yaml"});
  kill_in_first_solve({"d.yaml"});
  for (const std::string& name : chain(run_files, {"deck.yaml"})) {
    EXPECT_EQ(exists("d.results/" + name), name == "oth.log") << name;
  }
  solve({"d.yaml"});
}

TEST_F(Folder, AnotherDeckOfTheSameNameNeedsItsOwn) {
  write("d.yaml", small_deck + "title: first\n");
  write("v2/d.yaml", small_deck + "title: second\n");
  solve({"d.yaml"});
  expect_refusal({"v2/d.yaml"}, "the results of another deck, d.yaml");
  expect_refusal({"-geom", "v2/d.yaml"}, "another deck");
  EXPECT_EQ(results("d.results")["title"], "first");
  EXPECT_FALSE(contains(solve({"v2/../d.yaml"}).err, "another deck"));
  EXPECT_TRUE(contains(solve({"-quiet", "-dir", "d.results", "v2/d.yaml"}).err, "another deck, d.yaml"));
  rename(folder / "v2", folder / "v3");
  solve({"v3/d.yaml"});
}

TEST_F(Folder, TheSolverKeepsTheFieldsOfAnotherModel) {
  write("d.yaml", small_deck);
  solve({"-solver", "d.yaml"});
  solve({"-solver", "d.yaml"});
  EXPECT_FALSE(exists("d.results/oth.out.previous"));
  const std::string saved = read("d.results/oth.out");

  write("e.yaml", waveguide_yaml("10 GHz"));
  expect_refusal({"-solver", "-out", "d.results/oth.out", "e.yaml"}, "the fields of another deck, d.yaml");
  EXPECT_TRUE(read("d.results/oth.out") == saved);

  EXPECT_TRUE(contains(solve({"-solver", "-set", "frequency=2.2 GHz", "d.yaml"}).err, "oth.out.previous"));
  EXPECT_TRUE(read("d.results/oth.out.previous") == saved);
  solve({"-post", "-out", "d.results/oth.out.previous", "d.yaml"});
  solve({"-solver", "-set", "frequency=2.3 GHz", "d.yaml"});
  EXPECT_FALSE(exists("d.results/oth.out.previous-2"));
}

TEST_F(Folder, AStudyLeavesNoCaseOfTheOneBefore) {
  write("d.yaml", dipole_yaml("parameters: {n: 1}\nsolver: {max_iterations: n*100000}\n", 2));
  const auto study = [](const std::string& values) {
    return Words{"-set", "study={n: " + values + "}", "d.yaml"};
  };
  solve({"d.yaml"});
  solve(study("[1, 2, 3]"));
  EXPECT_FALSE(exists("d.results/results.json") || exists("d.results/d.s1p"));

  write("d.results/n=2/notes.txt", "mine");
  solve(chain({"-resume"}, study("[1, 3]")));
  EXPECT_FALSE(exists("d.results/n=2/results.json"));
  EXPECT_EQ(read("d.results/n=2/notes.txt"), "mine");

  kill_in_first_solve(study("[4, 3]"));
  EXPECT_FALSE(exists("d.results/n=1") || exists("d.results/n=3/results.json") ||
               exists("d.results/study.csv"));

  solve(study("[5, 6]"));
  solve({"d.yaml"});
  for (const char* name : {"n=3", "n=4", "n=5", "n=6", "study.csv"}) {
    EXPECT_FALSE(exists(std::string("d.results/") + name)) << name;
  }
}

TEST_F(Folder, AClosedStreamIsNotWrittenIntoAFile) {
  write("d.yaml", small_deck);
  for (const std::string closed : {">&-", "2>&-", "<&- >&- 2>&-"}) {
    EXPECT_EQ(
        start_command({"sh", "-c", R"(exec "$0" -cpu -solver d.yaml )" + closed, OTH_PROGRAM}).wait().status,
        0);
    EXPECT_FALSE(contains(read("d.results/oth.journal") + read("d.results/oth.out"), "iteration start"));
    EXPECT_EQ(count_of(read("d.results/oth.log"), "iteration start"), 1);
    EXPECT_EQ(count_of(solve({"-solver", "-resume", "d.yaml"}).out, "kept from"), 2);
  }
  EXPECT_EQ(start_command({"sh", "-c", R"(exec "$0" -convert d.yaml >&-)", OTH_PROGRAM}).wait().status, 3);
}

}  // namespace
}  // namespace oth::test
