#include "materials/index_database.hpp"

#include <cmath>
#include <functional>

#include "tests/deck/support.hpp"
#include "text/constants.hpp"

namespace oth::deck::test {
namespace {

/// The deck is in millimetres, and the blocks start on line 4 of their file.
Description deck_with_blocks(const std::string& blocks, const std::string& micrometres,
                             const std::string& more = "") {
  const Folder folder;
  folder.write("m.yml", "REFERENCES: |\n    1) 2019, 12, 345-350; energy (eV), n, k\nDATA:\n" + blocks +
                            "PROPERTIES:\n    dn:\n      - type: formula A\n        coefficients: 1 2 3\n");
  std::string text = whole_deck + "materials: {m: {table: {file: m.yml" + more + "}}}";
  text.replace(text.find("frequency: 3 GHz"), 16, "wavelength: " + micrometres + " um");
  return read_deck(folder.write("a.yaml", text));
}

std::complex<double> index_at(const Description& deck, double micrometres) {
  return std::sqrt(deck.materials[2].permittivity(speed_of_light / (micrometres * 1e-6)));
}

std::string formula_block(int number, const std::string& coefficients, const std::string& range = "0.4 2.5") {
  return "  - type: formula " + std::to_string(number) + "\n    wavelength_range: " + range +
         "\n    coefficients: " + coefficients + "\n";
}

std::string table_block(const std::string& kind, const std::vector<std::string>& rows) {
  std::string block = "  - type: tabulated " + kind + "\n    data: |\n";
  for (const std::string& row : rows) block += "        " + row + "\n";
  return block;
}

TEST(IndexDatabase, FollowsEachFormulaOverItsRange) {
  using std::pow, std::sqrt;
  const std::tuple<int, const char*, std::function<double(double)>> cases[] = {
      {1, "0.1 0.7 0.2 0.9 8",
       [](double l) { return sqrt(1.1 + 0.7 / (1 - 0.04 / l / l) + 0.9 / (1 - 64 / l / l)); }},
      {2, "0.1 0.7 0.02 0.3", [](double l) { return sqrt(1.4 + 0.7 / (1 - 0.02 / l / l)); }},
      {3, "2.3 -0.01 2 0.02 -2", [](double l) { return sqrt(2.3 - 0.01 * l * l + 0.02 / l / l); }},
      {4, "2 0.3 1 0.2 2 0.5 2 3 3 -0.01 2",
       [](double l) {
         return sqrt(2 + 0.3 * l / (l * l - 0.04) + 0.5 * l * l / (l * l - 27) - 0.01 * l * l);
       }},
      // The term that is left out would be 0 / 0 at 1 um.
      {4, "2 0.3 0 0.04 1 0 0 0 0", [](double l) { return sqrt(2 + 0.3 / (l * l - 0.04)); }},
      {5, "1.5 0.004 -2 1e-4 -4", [](double l) { return 1.5 + 0.004 / l / l + 1e-4 / pow(l, 4); }},
      {6, "1e-5 0.05 200 0.002 60",
       [](double l) { return 1.00001 + 0.05 / (200 - 1 / l / l) + 0.002 / (60 - 1 / l / l); }},
      {7, "3.4 0.1 0.01 -2e-3 1e-4 1e-5",
       [](double l) {
         return 3.4 + 0.1 / (l * l - 0.028) + 0.01 / pow(l * l - 0.028, 2) - 2e-3 * l * l + 1e-4 * pow(l, 4) +
                1e-5 * pow(l, 6);
       }},
      {8, "0.4 0.1 0.05 -0.002",
       [](double l) { return sqrt(3 / (0.6 - 0.1 / (1 - 0.05 / l / l) + 0.002 * l * l) - 2); }},
      {9, "2.5 0.02 0.03 0.04 1.5 0.8", [](double l) {
         return sqrt(2.5 + 0.02 / (l * l - 0.03) + 0.04 * (l - 1.5) / (pow(l - 1.5, 2) + 0.8));
       }}};
  for (const auto& [number, coefficients, expected] : cases) {
    const Description deck = deck_with_blocks(formula_block(number, coefficients), "1");
    for (int step = 0; step <= 2100; ++step) {
      const double wavelength = 0.4 + step * 1e-3;
      ASSERT_LT(std::abs(index_at(deck, wavelength) - expected(wavelength)), 1e-7)
          << number << " " << wavelength;
    }
  }
}

TEST(IndexDatabase, JoinsBlocksOfNAndKAndSurvivesConversion) {
  const std::string k = table_block("k", {"2 0.5", "4 1.5"});
  const auto expect_index = [](const std::string& blocks, std::complex<double> expected) {
    const Description deck = deck_with_blocks(blocks, "2.5");
    EXPECT_LT(std::abs(index_at(deck, 2.5) - expected), 1e-7) << blocks;
    EXPECT_TRUE(parse_deck(to_yaml(deck)) == deck);
  };
  expect_index(table_block("n", {"1 1", "3 2"}) + k, {1.75, -0.75});
  expect_index(k + formula_block(5, "1 2.5 -1", "1 3"), {2, -0.75});
  expect_index(table_block("n", {"3 2", "", "1 1"}) + table_block("n2", {"2.5 3e-20"}), 1.75);
  expect_index(formula_block(5, "9") + table_block("nk", {"2 1 0", "3 2 1"}), {1.5, -0.5});
  expect_index("  - {type: formula 5, range: 1 3, coefficients: 1.5}\n", 1.5);
  expect_index(table_block("nk", {"2 1 0.1", "2 1.2 0.3", "3 1.1 0.2"}), {1.1, -0.2});
  expect_index(table_block("nk", {"1 2 -0.1", "2 2 -3e-17", "3 2 1", "4 -1 1"}), {2, -0.5});
}

TEST(IndexDatabase, RefusesWhatGivesNoIndexInTheBand) {
  const std::string n = table_block("n", {"1 1.5", "3 1.5"});
  const Faults cases = {{table_block("n2", {"2 1.26e-20"}), {"m.yml:4", "nonlinear index"}},
                        {table_block("k", {"1 0.1", "3 0.1"}), {"does not give n"}},
                        {table_block("eps", {"1 2", "3 2"}), {"m.yml:4", "'tabulated eps'"}},
                        {formula_block(10, "1"), {"m.yml:4", "'formula 10'"}},
                        {formula_block(8, "1 2 3 4 5"), {"m.yml:6", "1 to 4 coefficients"}},
                        {formula_block(5, "1.5", "3 1"), {"m.yml:5", "rising"}},
                        {formula_block(5, "1.5", "0.4 1"), {"covers wavelengths from 4e-07 to 1e-06"}},
                        {formula_block(3, "1 -1 2"), {"no real n"}},
                        {"  - type: formula 1\n    coefficients: 1\n", {"m.yml:4", "'wavelength_range'"}},
                        {table_block("nk", {"1 1.5 0", "3 1.5"}), {"m.yml:7", "2 numbers, not 3"}},
                        {table_block("nk", {"1 1,5 0"}), {"m.yml:6", "'1,5'"}},
                        {table_block("nk", {"1 1.5 0", "3 1.5 -0.02"}), {"k is -0.02 at 3 um"}},
                        {n + n, {"m.yml:8", "second block gives n"}},
                        {n + "DATA:\n" + n, {"'DATA' is given twice"}},
                        {n + table_block("k", {"4 0", "5 0"}), {"no wavelength in common"}},
                        {n + "  - [\n", {"m.yml:", "not valid YAML"}}};
  for (const auto& fault : cases)
    EXPECT_TRUE(mentions_all(refusal([&] { deck_with_blocks(fault.first, "2"); }), fault.second))
        << fault.first;
  EXPECT_TRUE(mentions_all(refusal([&] { deck_with_blocks(n, "2", ", units: nm"); }), {"'nm'", "in um"}));
  EXPECT_EQ(refusal([&] { deck_with_blocks(n, "2", ", units: um"); }), "(accepted)");
}

TEST(IndexDatabase, IsToldFromOtherTablesAndReadWithAnyLineEnds) {
  EXPECT_FALSE(is_index_database("DATA:\n1 1.5\n", "m.txt"));
  EXPECT_FALSE(is_index_database("Sample type: film\n# type: tabulated nk\n1 1.5 0\n", "m.txt"));
  for (const char* file : {"\xEF\xBB\xBF"
                           "DATA:\r\n- data: |\r\n    1 1.5\r\n  type: tabulated n\r\n",
                           "DATA:\r- type: 'tabulated n'\r  data: 1 1.5"}) {
    ASSERT_TRUE(is_index_database(file, "m.yml"));
    EXPECT_TRUE(
        (parse_index_database(file, "m.yml", {1e-6, 1e-6}) == std::vector<IndexSample>{{1e-6, 1.5, 0}}));
  }
}

}  // namespace
}  // namespace oth::deck::test
