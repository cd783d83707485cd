#include <fstream>

#include "io/record_file.hpp"
#include "tests/app/hdf5_reading.hpp"
#include "tests/app/program.hpp"

namespace oth::test {
namespace {

using Files = ProgramTest;

TEST_F(Files, ResultsHaveTheDocumentedKeys) {
  write("my dipole.YAML",
        dipole_yaml("title: \"A \\\"quoted\\\" \u00e9\"\nparameters: {gap: 10 mm}\n"
                    "outputs: {far_field: {theta: [45, 90], phi: 0}, frequencies: 2.25 GHz}\n"));
  solve({"my dipole.YAML"});
  for (const char* name :
       {"report.html", "fields.h5", "fields.xdmf", "deck.yaml", "oth.log", "my dipole.s1p"}) {
    EXPECT_TRUE(exists(std::string("my dipole.results/") + name)) << name;
  }
  const auto json = results("my dipole.results");
  EXPECT_EQ(json["format"], 1);
  EXPECT_EQ(json["title"], "A \"quoted\" \u00e9");
  EXPECT_EQ(json["parameters"]["gap"], 0.01);
  EXPECT_EQ(json["cells"], nlohmann::json({10, 10, 11}));
  EXPECT_EQ(json["converged"], true);
  EXPECT_TRUE(json["warnings"].is_array());
  EXPECT_EQ(json["faults"], nlohmann::json::array());
  EXPECT_GT(json["memory_bytes"], 48 * 1100);
  EXPECT_GE(json["seconds"]["total"],
            json["seconds"]["setup"].get<double>() + json["seconds"]["solve"].get<double>());

  ASSERT_EQ(json["frequencies"].size(), 4);
  EXPECT_FALSE(json["frequencies"][0]["solves"][0].contains("far_field"));
  const auto& frequency = json["frequencies"][1];
  EXPECT_EQ(frequency["hz"], 2.25e9);
  const auto zin = phasor(frequency["zin"][0]);
  EXPECT_LT(std::abs(phasor(frequency["s"][0][0]) - (zin - 50.0) / (zin + 50.0)), 1e-12);
  const auto& solve = frequency["solves"][0];
  EXPECT_EQ(solve["source"], "feed");
  EXPECT_LE(solve["residual"], 1e-6);
  EXPECT_FALSE(solve.contains("cross_section"));

  // Gain is 4 pi times the radiation intensity, over the accepted power.
  const auto& broadside = solve["far_field"][1];
  const double intensity =
      (std::norm(phasor(broadside["e_theta"])) + std::norm(phasor(broadside["e_phi"]))) / (2 * 376.7303);
  EXPECT_EQ(broadside["theta"], 90);
  EXPECT_NEAR(broadside["gain_dbi"],
              10 * std::log10(4 * std::numbers::pi * intensity / solve["power"]["accepted"].get<double>()),
              1e-6);
}

TEST_F(Files, WavePortsReportTheirModesAndCutOff) {
  write("d.yaml", waveguide_yaml("[5 GHz, 10 GHz]"));
  solve({"d.yaml"});
  const auto frequencies = results("d.results")["frequencies"];
  EXPECT_EQ(frequencies[0]["modes"][0]["cut_off"], true);
  const auto& mode = frequencies[1]["modes"][1];
  EXPECT_EQ(mode["port"], "out");
  EXPECT_EQ(mode["cut_off"], false);
  EXPECT_NEAR(mode["cutoff_hz"], 6.557e9, 0.03e9);
  EXPECT_NEAR(mode["index"][0], std::sqrt(1 - 0.6557 * 0.6557), 0.004);
  EXPECT_TRUE(contains(read("d.results/d.s2p"), "normalised to the mode of wave port 2"));
  EXPECT_TRUE(contains(read("d.results/d.s2p"), "Wave port 1 is cut off below 6.5"));
  EXPECT_EQ(count_of(read("d.results/oth.log"), "CUT OFF"), 2);
  EXPECT_TRUE(contains(read("d.results/report.html"), "Port modes"));

  solve({"-resume", "d.yaml"});
  EXPECT_EQ(results("d.results")["frequencies"], frequencies);
}

TEST_F(Files, PlanesAndVolumeHoldWhatAProbeSees) {
  write("d.yaml", dipole_yaml("outputs: {volume: true, planes: [{y: -8}], probes: [[16, -8, 15]]}\n"));
  solve({"d.yaml"});
  const auto file = folder / "d.results/fields.h5";
  const int x = 7, y = 4, z = 7;
  EXPECT_DOUBLE_EQ(read_dataset(file, "volume/x").values.at(x), 0.016);
  EXPECT_DOUBLE_EQ(read_dataset(file, "plane_1/y").values.at(0), -0.008);
  EXPECT_NEAR(read_dataset(file, "plane_1/z").values.at(z), 0.015, 1e-15);

  const auto probe = results("d.results")["frequencies"][1]["solves"][0]["probes"][0];
  for (const auto& [name, key, part] :
       {std::tuple{"E_re", "e", 0}, {"E_im", "e", 1}, {"H_re", "h", 0}, {"H_im", "h", 1}}) {
    const Dataset volume = read_dataset(file, std::string("volume/frequency_2/source_1/") + name);
    const Dataset plane = read_dataset(file, std::string("plane_1/frequency_2/source_1/") + name);
    ASSERT_EQ(volume.shape, (std::vector<hsize_t>{12, 11, 11, 3}));
    ASSERT_EQ(plane.shape, (std::vector<hsize_t>{12, 1, 11, 3}));
    for (int axis = 0; axis < 3; ++axis) {
      const double value = volume.values[((z * 11 + y) * 11 + x) * 3 + axis];
      EXPECT_EQ(plane.values[(z * 11 + x) * 3 + axis], value);
      // A probe interpolates linearly where a node takes a plain mean.
      EXPECT_NEAR(value, probe[key][axis][part], 0.02 * std::abs(phasor(probe[key][axis])) + 1e-6)
          << name << axis;
    }
  }
  const Dataset materials = read_dataset(file, "volume/material");
  EXPECT_EQ(materials.values.at((z * 11 + 5) * 11 + 5), 1);
  EXPECT_EQ(materials.values.at((z * 11 + y) * 11 + x), 0);
}

TEST_F(Files, XdmfPointsAtDatasetsOfTheShapesItStates) {
  write("d.yaml", dipole_yaml("outputs: {volume: true, planes: [{z: 5}, {x: 0}]}\n", 2));
  solve({"d.yaml"});
  const std::string xdmf = read("d.results/fields.xdmf");
  const auto between = [&](std::size_t from, const std::string& opening, char closing) {
    const std::size_t start = xdmf.find(opening, from) + opening.size();
    return xdmf.substr(start, xdmf.find(closing, start) - start);
  };
  // ParaView's Xdmf3 reader crashes if anything comes before the domain.
  EXPECT_TRUE(contains(xdmf, "<Xdmf Version=\"2.0\">\n<Domain>"));
  int items = 0;
  for (std::size_t at = 0; (at = xdmf.find("<DataItem", at)) != std::string::npos; ++at, ++items) {
    std::string shape;
    for (const hsize_t size :
         read_dataset(folder / "d.results/fields.h5", between(at, "fields.h5:", '<')).shape) {
      shape += std::to_string(size) + " ";
    }
    EXPECT_EQ(shape, between(at, "Dimensions=\"", '"') + " ");
  }
  EXPECT_EQ(items, 3 * 2 * 8);
}

TEST_F(Files, ARecordFileCutAnywhereKeepsItsWholeRecords) {
  const RecordFile::Identity identity{.signature = "test, format 1", .key = "key"};
  const auto path = folder / "records";
  std::vector<std::size_t> ends;
  RecordFile file(path, RecordFile::Access::create, identity);
  const std::size_t empty_size = file_size(path);
  for (const char* head : {"first", "second"}) {
    file.append(head, 24,
                [](std::span<char> piece, std::uint64_t /*offset*/) { std::ranges::fill(piece, 'x'); });
    ends.push_back(file_size(path));
  }
  const std::string whole = read("records");
  for (std::size_t size = empty_size; size <= whole.size(); ++size) {
    write("cut", whole.substr(0, size));
    RecordFile(folder / "cut", RecordFile::Access::extend, identity).append("last");
    const auto records = RecordFile(folder / "cut", RecordFile::Access::read, identity).take_records();
    ASSERT_EQ(records.size(), 1 + (size >= ends[0]) + (size >= ends[1]));
    EXPECT_EQ(records.back().head, "last");
  }
}

}  // namespace
}  // namespace oth::test
