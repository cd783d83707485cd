#include "materials/index_table.hpp"

#include "tests/deck/support.hpp"
#include "text/constants.hpp"

namespace oth::deck::test {
namespace {

std::vector<IndexSample> table_in_um(const std::string& text) {
  return parse_index_table(text, "gold.csv", *find_unit("um"));
}

TEST(IndexTable, ReadsFilesAsPeopleSaveThem) {
  const std::vector<IndexSample> expected{{0.5e-6, 0.97, 1.87}, {0.6e-6, 0.25, 2.99}};
  const char* const files[] = {
      "0.5,0.97,1.87\n0.6,0.25,2.99",
      "0.5 0.97 1.87\n0.6   0.25\t2.99\n",
      "0.5, 0.97, 1.87\n0.6, 0.25, 2.99\n",
      "\xEF\xBB\xBFwl,n,k\r\n0.5,0.97,1.87\r\n0.6,0.25,2.99\r\n\r\n",
      "wl\tn\tk\r0.5\t0.97\t1.87\r0.6\t0.25\t2.99\r",
      "Or \xE9vapor\xE9;;\n\nLongueur d'onde;n;k\n0,5;0,97;1,87\n;;\n0,6;0,25;2,99\n",
      "1972 data, 300 K\nwl (\u00B5m),n,k\n0.5,0.97,1.87,,\n0.6,0.25,2.99,,\nSource: a book\n",
      "\"wl\",\"n\",\"k\"\n\"0,5\",\"0,97\",\"1,87\"\n\"0,6\",\"0,25\",\"2,99\"\n",
      "0,5 0,97 1,87\n0,6 0,25 2,99\n",
      "# falling\n6.0E-01 0.25 2.99 # red\n5.0E-01 0.97 1.87\n0.5 0.97 1.87\n",
      "k,wavelength,n\n1.87,0.5,0.97\n2.99,0.6,0.25\n",
      "Wavelength (um) k n\n0.5 1.87 0.97\n0.6 2.99 0.25\n",
      "Gold\n# wl k n\n# wavelength in vacuum\n0.5,1.87,0.97\n0.6,2.99,0.25\n",
      "Wavelength in um n k\n0.5 0.97 1.87\n0.6 0.25 2.99\n",
      "wl\tn\tk\terr\n0.5\t0.97\t1.87\t0.01\n0.6\t0.25\t2.99\t\n",
      "wl,n,k\n0.5,0.97,1.87\nwl,n,k\n0.6,0.25,2.99\n",
      "# wl k n\n0.5 1.87 0.97\n0.6 2.99 0.25\n",
      ",wl,n,k,error\n0,0.5,0.97,1.87,0.01\n1,0.6,0.25,2.99,0.02\n",
      "wl,n20,k,n2\n0.5,0.97,1.87,1e-20\n0.6,0.25,2.99,2e-20\n",
      "wl,n,k,note\n0.5,0.97,1.87,green\n0.6,0.25,2.99,\n",
      ",0.5,0.97,1.87\n,0.6,0.25,2.99\n",
      "wl,n\n0.5,0.97\n0.6,0.25\n\nwl,k\n0.5,1.87\n0.6,2.99\n"};
  for (const char* file : files) {
    std::vector<IndexSample> table;
    EXPECT_EQ(refusal([&] { table = table_in_um(file); }), "(accepted)") << file;
    EXPECT_TRUE(table == expected) << file;
  }
  EXPECT_EQ(table_in_um("0.5 1.46\n")[0].k, 0);
}

TEST(IndexTable, JoinsCurvesOfNAndKGivenAtDifferentWavelengths) {
  const std::vector<IndexSample> table = table_in_um("wl,n\n1,1\n3,2\nwl,k\n2,0.5\n4,1.5\n");
  ASSERT_EQ(table.size(), 2);
  EXPECT_DOUBLE_EQ(table[0].n, 1.5);
  EXPECT_DOUBLE_EQ(table[1].k, 1.0);
}

TEST(IndexTable, RefusesWhatItWouldHaveToGuess) {
  const std::pair<const char*, std::vector<std::string>> cases[] = {
      {"n,k\n1.47,1.95\n", {"gold.csv:1", "no column of wavelengths"}},
      {",n,k\n,1.47,1.95\n", {"gold.csv:1", "no column of wavelengths"}},
      {"wl,n,k\n", {"gold.csv", "no rows"}},
      {"0,5,0,97,1,87\n", {"gold.csv:1", "6 cells"}},
      {"0.5,0.97,1.87\n0.6,0.25\n", {"gold.csv:2", "2 cells"}},
      {"0.5,0.97,1.87\n0.6,,2.99\n", {"gold.csv:2", "empty"}},
      {"0.4,0.97,n/a\n0.5,0.97,1.87\n", {"gold.csv:1", "'n/a'"}},
      {"0.5,0.97,1.87\nO.6,0.25,2.99\n0.7,0.1,4\n", {"gold.csv:2", "start with a number"}},
      {"0.5,0.97,1.87\nO.6,0.25,2.99\n", {"gold.csv:2", "start with a number"}},
      {"wl,n,k\nNaN,0.97,1.87\n0.6,0.25,2.99\n", {"gold.csv:2", "start with a number"}},
      {"wl,n,k\n#DIV/0!,0.97,1.87\n0.6,0.25,2.99\n", {"gold.csv:2", "start with a number"}},
      {"0.5,0.97,-1.87\n", {"gold.csv:1", "n - jk"}},
      {"0.5,0.97,1.87\n0.5,0.98,1.87\n", {"gold.csv:2", "twice"}},
      {"1,200;0.97;1.87\n", {"gold.csv:1", "thousands"}},
      {"Energy (eV),n,k\n2,0.97,1.87\n", {"gold.csv:1", "'Energy (eV)'"}},
      {"wl,eps1,eps2\n0.5,2,1\n", {"gold.csv:1", "'eps1'"}},
      {"# wavelength eps1 eps2\n0.5 2.25 0\n", {"gold.csv:1", "'eps1'"}},
      {"wl eps1 eps2\n0.5,2.25,0\n", {"gold.csv:1", "'eps1'"}},
      {"Energy (eV) n k\n2 1.5 0\n", {"gold.csv:1", "'Energy (eV)'"}},
      {"Energy in eV n k\n2 1.5 0\n", {"gold.csv:1", "'Energy'"}},
      {"Wavelength (um) no ne\n0.5 1.54 1.55\n", {"gold.csv:1", "which column"}},
      {"Wavelength in um k n\n0.5 1 2\n", {"gold.csv:1", "which column"}},
      {"Wavelength (nm) n k\n500 1 2\n", {"gold.csv:1", "units: nm"}},
      {"Wavelength in nm n k\n500 1 2\n", {"gold.csv:1", "units: nm"}},
      {"Wavelength (um) k\n0.5 1\n", {"no column of n"}},
      {"wl,n2\n1.064,2.6\n", {"gold.csv:1", "'n2'"}},
      {"wl,n_2 (m^2/W)\n1.064,2.6\n", {"gold.csv:1", "'n_2 (m^2/W)'"}},
      {"# wavelength n^2\n1.064 2.1\n", {"gold.csv:1", "'n^2'"}},
      {"Wavelength;Nonlinear index\n1.064;2.6\n", {"gold.csv:1", "'Nonlinear index'"}},
      {"wl,group index\n1.064,1.46\n", {"gold.csv:1", "'group index'"}},
      {"wl,n_g\n1.064,1.46\n", {"gold.csv:1", "'n_g'"}},
      {"1.064 1.26e-20\n", {"gold.csv", "nonlinear index"}},
      {"wl\tn\tk\terr\n0.5\t1\t2\t0.01\n0.55\t\t2.4\t0.01\n", {"gold.csv:3", "empty"}},
      {"wl n k err\n0.5 1 2 0.01\n0.55   2.4 0.01\n", {"gold.csv:3", "empty"}},
      {"wl,n,k\n0.5,1,2\n0.7,1,2\n\nwl,n,k\n0.6,3,0\n", {"gold.csv:6", "second table"}},
      {"E,n,k\n2,0.97,1.87\n", {"gold.csv:1", "'E'"}},
      {"wl,e1,e2\n0.5,2,1\n", {"gold.csv:1", "'e1'"}},
      {"wl,no,ne\n0.5,1.54,1.55\n", {"gold.csv:1", "which column"}},
      {"wl,n,dn\n0.5,1.54,0.01\n", {"gold.csv:1", "which column"}},
      {"Longueur d'onde (nm);n;k\n500;1;2\n", {"gold.csv:1", "units: nm"}},
      {"wl [nanometres],n,k\n500,1,2\n", {"gold.csv:1", "units: nm"}},
      {"wl (\u00C5),n,k\n5000,1,2\n", {"gold.csv:1", "to nm"}},
      {"Wavelength (nm),n,k\n500,0.97,1.87\n", {"gold.csv:1", "units: nm"}}};
  for (const auto& fault : cases) {
    EXPECT_TRUE(mentions_all(refusal([&] { table_in_um(fault.first); }), fault.second)) << fault.first;
  }
}

TEST(IndexTable, IsFoundBesideTheDeckAndMustCoverTheBand) {
  const Folder folder;
  folder.write("n k.csv", "wl,n,k\n500,1,2\n700,2,4\n");
  const std::string path =
      folder.write("a.YAML", whole_deck + "materials: {gold: {table: {file: n k.csv, units: nm}}}");
  const Description deck = read_deck(path, {"wavelength=600 nm"});
  const std::complex<double> eps = deck.materials[2].permittivity(speed_of_light / 600e-9);
  EXPECT_NEAR(std::abs(eps - std::complex(1.5 * 1.5 - 9, -9.0)), 0, 1e-12);
  EXPECT_TRUE(parse_deck(to_yaml(deck)) == deck);
  EXPECT_TRUE(
      mentions_all(refusal([&] { read_deck(path, {"wavelength=800 nm"}); }), {"a.YAML:6", "7e-07", "8e-07"}));
  EXPECT_TRUE(mentions_all(refusal([&] { read_deck(path, {"materials.gold.table.file=absent.csv"}); }),
                           {"absent.csv", "No such file"}));
}

}  // namespace
}  // namespace oth::deck::test
