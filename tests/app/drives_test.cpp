#include "tests/app/hdf5_reading.hpp"
#include "tests/app/program.hpp"

namespace oth::test {
namespace {

class DriveRuns : public ProgramTest {
 protected:
  void SetUp() override {
    ProgramTest::SetUp();
    write("d.yaml", antenna_pair_yaml());
  }

  nlohmann::json drive_in(const std::string& in) const { return results(in)["frequencies"][1]["solves"][2]; }

  void expect_same_drive(const std::string& in, const std::string& expected_in) const {
    const nlohmann::json found = drive_in(in);
    const nlohmann::json expected = drive_in(expected_in);
    EXPECT_LT(
        std::abs(phasor(found["far_field"][1]["e_theta"]) / phasor(expected["far_field"][1]["e_theta"]) -
                 1.0),
        2e-6);
    EXPECT_LT(std::abs(phasor(found["active_s"][1]) - phasor(expected["active_s"][1])), 2e-6);
    EXPECT_NEAR(
        found["sar"]["over_1g"]["peak"].get<double>() / expected["sar"]["over_1g"]["peak"].get<double>(), 1,
        2e-6);
  }
};

TEST_F(DriveRuns, WriteTheSumOfTheirPortsIntoEveryFile) {
  solve({"d.yaml"});
  const nlohmann::json point = results("d.results")["frequencies"][1];
  const nlohmann::json drive = drive_in("d.results");
  EXPECT_EQ(drive["source"], "both");
  EXPECT_EQ(drive["iterations"], 0);
  EXPECT_EQ(drive["active_s"], point["active_s"][0]);
  const std::complex<double> weight{0, -2};
  EXPECT_LT(
      std::abs(phasor(drive["active_s"][0]) - phasor(point["s"][0][0]) - weight * phasor(point["s"][0][1])),
      1e-12);
  for (const std::string name : {"volume/frequency_2/source_#/E", "surface_currents/frequency_2/source_#/J",
                                 "wire_currents/frequency_2/source_#/I"}) {
    const auto part = [&](char source, const char* ending) {
      return read_dataset(folder / "d.results/fields.h5",
                          std::string(name).replace(name.find('#'), 1, 1, source) + ending)
          .values;
    };
    const std::vector<double> sum = part('3', "_re");
    const std::vector<double> first = part('1', "_re");
    const std::vector<double> second = part('2', "_im");
    ASSERT_FALSE(sum.empty()) << name;
    double error = 0;
    for (std::size_t n = 0; n < sum.size(); ++n)
      error = std::max(error, std::abs(sum[n] - first[n] - 2 * second[n]));
    EXPECT_LT(error,
              1e-12 * std::abs(std::ranges::max(sum, {}, [](double value) { return std::abs(value); })))
        << name;
  }
  const Dataset sar = read_dataset(folder / "d.results/fields.h5", "volume/frequency_2/source_3/SAR");
  EXPECT_GT(std::ranges::max(sar.values), drive["sar"]["whole_body"].get<double>());
  for (const char* grid : {"\"surface_currents\"", "\"wire_currents\"", "\"SAR_source_3\""})
    EXPECT_TRUE(contains(read("d.results/fields.xdmf"), grid));
}

TEST_F(DriveRuns, TakeNewWeightsAndDensitiesFromSavedFields) {
  EXPECT_TRUE(
      contains(run({"-solver", "-set", "materials.flesh.density=null", "d.yaml"}).err, "SAR needs tissue"));
  solve({"-solver", "d.yaml"});
  const Words changed{"-set", "drives.both.weights.right=0.5", "-set", "materials.flesh.density=900",
                      "d.yaml"};
  solve(chain({"-dir", "fresh"}, changed));
  const std::string saved = read("d.results/oth.out");
  solve(chain({"-post"}, changed));
  expect_same_drive("d.results", "fresh");
  EXPECT_EQ(drive_in("d.results")["iterations"], 0);
  EXPECT_TRUE(read("d.results/oth.out") == saved);
  EXPECT_TRUE(contains(run({"-resume", "d.yaml"}).err, "other output requests"));
}

TEST_F(DriveRuns, AreSolvedThemselvesIfAStopTookTheirPortsFields) {
  solve({"-dir", "unbroken", "d.yaml"});
  solve({"d.yaml"});
  // The last record is that of the last drive.
  const auto journal = folder / "d.results/oth.journal";
  resize_file(journal, file_size(journal) - 100);
  EXPECT_EQ(count_of(solve({"-resume", "d.yaml"}).out, "kept from the earlier run"), 5);
  expect_same_drive("d.results", "unbroken");
  EXPECT_GT(drive_in("d.results")["iterations"], 0);
}

}  // namespace
}  // namespace oth::test
