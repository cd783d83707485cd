#include "tests/app/program.hpp"

namespace oth::test {
namespace {

using TextFiles = ProgramTest;

/// The lines that follow the one holding `heading`.
Words lines_after(const std::string& text, const std::string& heading) {
  std::istringstream rest(text.substr(std::min(text.find(heading), text.size())));
  Words lines;
  for (std::string line; std::getline(rest, line);) lines.push_back(line);
  if (!lines.empty()) lines.erase(lines.begin());
  return lines;
}

std::vector<double> numbers_in(const std::string& line) {
  std::istringstream words(line);
  return {std::istream_iterator<double>(words), {}};
}

TEST_F(TextFiles, TheLogHasOpenFdtdsBlocks) {
  write("d.oth", dipole_oth("point = Z 0.016 0 0 +X\npoint = Z 0.024 0 0\n"));
  const std::string console = solve({"d.oth"}).out;
  const std::string log = read("oth.log");
  std::size_t position = 0;
  for (const char* block : {"=== iteration start ===", "--- converged ---", "=== input impedance ===",
                            "=== S-parameters ===", "=== coupling ===", "=== output files ===",
                            "=== cpu time [sec] ===", "part-1", "=== normal end ==="}) {
    position = log.find(block, position);
    ASSERT_NE(position, std::string::npos) << block;
    EXPECT_TRUE(contains(console, block));
  }

  const auto json = results(".")["frequencies"][1];
  const std::string line = lines_after(log, "feed #1 (Z0[ohm] = 50.00)").at(2);
  EXPECT_EQ(line.size(), 13 + 6 * 11);
  EXPECT_TRUE(line.starts_with("  2.50000e+09"));
  const auto z = phasor(json["zin"][0]);
  const double reflection = std::abs((z - 50.0) / (z + 50.0));
  const std::vector<double> expected{2.5e9,
                                     z.real(),
                                     z.imag(),
                                     (1e3 / z).real(),
                                     (1e3 / z).imag(),
                                     20 * std::log10(reflection),
                                     (1 + reflection) / (1 - reflection)};
  const auto row = numbers_in(line);
  ASSERT_EQ(row.size(), expected.size());
  for (std::size_t i = 0; i < row.size(); ++i) EXPECT_NEAR(row[i], expected[i], 6e-4);

  const Words coupling = lines_after(log, "=== coupling ===");
  EXPECT_EQ(coupling.at(0), "  frequency[Hz]  C11[dB] C11[deg]  C21[dB] C21[deg]");
  EXPECT_NEAR(numbers_in(coupling.at(2)).at(3), 20 * std::log10(std::abs(phasor(json["coupling"][0][1]))),
              6e-4);
}

TEST_F(TextFiles, FarFieldsShowADipolesPattern) {
  write("d.oth", dipole_oth("plotfar0d = 90 0 1\nplotfar1d = X 12\nplotfar1d = V 4 30\nplotfar2d = 4 8\n"));
  solve({"d.oth"});
  const std::string cuts = read("far1d.log");
  EXPECT_EQ(count_of(cuts, "\n"), 3 * (2 + 13) + 3 * (2 + 5));
  EXPECT_TRUE(contains(cuts, "#2 : V-plane (phi = 30.00[deg]), frequency[Hz] = 2.00000e+09\n"));
  const Words cut = lines_after(cuts, "#1 : X-plane, frequency[Hz] = 2.50000e+09");
  const auto broadside = numbers_in(cut.at(1 + 3));
  ASSERT_EQ(broadside.size(), 12);
  EXPECT_EQ(broadside[0], 3);
  EXPECT_EQ(broadside[1], 90);
  EXPECT_NEAR(broadside[2], 2.1, 0.3);
  // Linear polarisation along theta: all in the major axis, and half in each circular part.
  EXPECT_NEAR(broadside[3], broadside[2], 2e-4);
  EXPECT_NEAR(broadside[7], broadside[2], 2e-4);
  EXPECT_NEAR(broadside[9], broadside[2] - 3.0103, 2e-4);
  EXPECT_GT(broadside[11], 60);
  EXPECT_LT(numbers_in(cut.at(1)).at(2), -60);

  const auto same_direction =
      numbers_in(lines_after(read("far2d.log"), "frequency[Hz] = 2.50000e+09").at(1 + 2 * 9 + 2));
  EXPECT_EQ(std::vector(same_direction.begin(), same_direction.begin() + 4),
            (std::vector<double>{2, 2, 90, 90}));
  EXPECT_NEAR(same_direction.at(4), broadside[2], 2e-4);
  const auto against_frequency =
      numbers_in(lines_after(read("far0d.log"), "theta=90.000[deg] phi=0.000[deg]").at(2));
  EXPECT_EQ(against_frequency.at(0), 2);
  EXPECT_NEAR(against_frequency.at(2), broadside[2], 2e-4);
}

TEST_F(TextFiles, MismatchAndNormalisingScaleTheCuts) {
  const auto broadside = [&](const std::string& keys) {
    write("d.oth", dipole_oth("plotfar1d = X 4\n" + keys));
    solve({"d.oth"});
    return numbers_in(lines_after(read("far1d.log"), "#1").at(2)).at(2);
  };
  const double gain = broadside("");
  const auto z = phasor(results(".")["frequencies"][0]["zin"][0]);
  EXPECT_NEAR(broadside("matchingloss = 1\n"), gain + 10 * std::log10(1 - std::norm((z - 50.0) / (z + 50.0))),
              2e-4);
  EXPECT_NEAR(broadside("far1dnorm = 1\n"), 0, 2e-4);
}

TEST_F(TextFiles, ALineAndAPlaneListTheirSharedNodeAlike) {
  write("d.oth", dipole_oth("plotnear1d = H Z 0.008 0.016\nplotnear2d = H Y 0.016\n"));
  solve({"d.oth"});
  const Words line = lines_after(read("near1d.log"), "#1 : frequency[Hz] = 3.00000e+09");
  const Words plane = lines_after(read("near2d.log"), "#1 : frequency[Hz] = 3.00000e+09");
  ASSERT_EQ(line.size(), 1 + 12);
  ASSERT_EQ(plane.size(), 1 + 11 * 12);
  EXPECT_TRUE(contains(line[0], "H[A/m]     Hx[A/m]   Hx[deg]"));
  EXPECT_TRUE(line[1 + 4].starts_with("   4   8.000e-03   1.600e-02  -1.500e-02"));
  EXPECT_EQ(plane[1 + 6 * 12 + 4], "    6 " + line[1 + 4]);
}

}  // namespace
}  // namespace oth::test
