#include "deck/deck.hpp"
#include "io/journal.hpp"
#include "tests/app/program.hpp"

namespace oth::test {
namespace {

class Faults : public ProgramTest {
 protected:
  /// Gives the first solve in a journal a fault, which -resume then finds.
  void plant_fault(const std::string& in, const deck::Description& description) const {
    const Model model(description);
    Journal journal(folder / in / "oth.journal", RecordFile::Access::extend, model, description);
    const SolveKey key{description.frequencies.front(), 0};
    SolveResults solve = journal.take(key).value().results;
    solve.faults.emplace_back("the moon is in the way");
    journal.save(key, solve, true);
  }
};

TEST_F(Faults, AreMarkedEverywhereAndNotCalledUnconverged) {
  write("d.yaml", dipole_yaml({}, 2));
  solve({"d.yaml"});
  plant_fault("d.results", deck::read_deck(folder / "d.yaml"));
  const Finished finished = run({"-resume", "d.yaml"});
  EXPECT_EQ(finished.status, 2);
  EXPECT_TRUE(contains(finished.err, "*** the results cannot be right: the moon"));
  EXPECT_TRUE(contains(finished.out, "=== end, with faults ==="));
  EXPECT_FALSE(contains(finished.out + finished.err, "converge"));

  const auto json = results("d.results");
  EXPECT_EQ(json["converged"], false);
  EXPECT_EQ(json["faults"], nlohmann::json({"the moon is in the way"}));
  EXPECT_TRUE(contains(read("d.results/d.s1p"), "! CANNOT BE RIGHT"));
  EXPECT_FALSE(contains(read("d.results/d.s1p"), "NOT CONVERGED"));
  const std::string report = read("d.results/report.html");
  EXPECT_TRUE(contains(report, "bad\">Cannot be right<"));
  EXPECT_EQ(count_of(report, "the moon is in the way"), 1);
}

TEST_F(Faults, OfOneCaseMarkItsStudy) {
  write("d.yaml", dipole_yaml("parameters: {n: 1}\nstudy: {n: [1, 2]}\nsolver: {tolerance: n*1e-6}\n", 2));
  solve({"d.yaml"});
  plant_fault("d.results/n=2", deck::read_deck(folder / "d.yaml", {}, {{"n", 2}}));
  const Finished finished = run({"-resume", "d.yaml"});
  EXPECT_EQ(finished.status, 2);
  EXPECT_TRUE(contains(finished.out, " 2 has faults"));
  EXPECT_TRUE(contains(read("d.results/report.html"), "but 1 cannot be right"));
  EXPECT_TRUE(contains(read("d.results/report.html"), "n=2: the moon"));
  EXPECT_EQ(count_of(read("d.results/study.csv"), ",false,false,n=2,"), 2);
  EXPECT_EQ(count_of(read("d.results/study.csv"), ",true,false,n=1,"), 2);
}

}  // namespace
}  // namespace oth::test
