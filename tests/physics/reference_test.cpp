#include <algorithm>
#include <fstream>
#include <map>
#include <sstream>

#include "tests/physics/physics_test.hpp"

namespace oth::test {
namespace {

struct ReferenceRow {
  std::string quantity;
  std::string index;
  double hz = 0;
  Phasor value;
  double tolerance = 0;
};

std::vector<ReferenceRow> read_reference_rows(const std::string& path) {
  std::ifstream file(path);
  std::vector<ReferenceRow> rows;
  std::string line;
  std::getline(file, line);
  while (std::getline(file, line)) {
    std::ranges::replace(line, ',', ' ');
    ReferenceRow& row = rows.emplace_back();
    double real = 0;
    double imaginary = 0;
    std::istringstream(line) >> row.quantity >> row.index >> row.hz >> real >> imaginary >> row.tolerance;
    row.value = {real, imaginary};
  }
  return rows;
}

double gain_towards(const SolveResults& solve, const std::string& direction) {
  const double theta = std::stod(direction);
  const double phi = std::stod(direction.substr(direction.find(':') + 1));
  for (const FarFieldSample& sample : solve.far_fields.at(0)) {
    if (sample.theta == theta && sample.phi == phi)
      return decibels(solve.far_field_scales.gain.value() * sample.intensity());
  }
  throw std::out_of_range("no far field at " + direction);
}

double error_of(const ReferenceRow& row, const FrequencyResults& results) {
  const SolveResults& solve = results.solves.at(0);
  if (row.quantity == "gain_dbi") return std::abs(gain_towards(solve, row.index) - row.value.real());
  const int index = std::stoi(row.index) - 1;
  Phasor value;
  if (row.quantity == "zin") value = results.zin.at(index).impedance;
  if (row.quantity == "s") value = results.point_s.at(index);
  if (row.quantity == "coupling") value = results.coupling.at(0).at(index);
  if (row.quantity == "backward_m2") value = solve.cross_section.value().backward;
  if (row.quantity == "forward_m2") value = solve.cross_section.value().forward;
  return std::abs(value / row.value - 1.0);
}

class References : public PhysicsTest {
 protected:
  void compare(const std::string& name) const {
    const std::string folder = OTH_SOURCE_DIR "/tests/physics/references/" + name;
    const std::vector<ReferenceRow> rows = read_reference_rows(folder + "/expected.csv");
    ASSERT_GE(rows.size(), 6U);
    Model model(deck::read_deck(folder + "/deck.ofd"));
    model.rasterise();
    std::map<std::string, double> worst;
    for (const OperatorMode mode : {OperatorMode::matrix_free, OperatorMode::stored_matrix}) {
      std::map<double, FrequencyResults> solved;
      for (const ReferenceRow& row : rows) {
        if (!solved.contains(row.hz)) solved[row.hz] = solve_at(device, model, row.hz, {.mode = mode});
        const double error = error_of(row, solved[row.hz]);
        EXPECT_LE(error, row.tolerance) << row.quantity << ' ' << row.index << " at " << row.hz;
        worst[row.quantity] = std::max(worst[row.quantity], error);
      }
    }
    for (const auto& [quantity, error] : worst) figure(quantity, error);
  }
};

TEST_P(References, CubePec) { compare("cube_pec"); }
TEST_P(References, Dipole) { compare("dipole"); }
TEST_P(References, DipoleCouple) { compare("dipole_couple"); }
TEST_P(References, DipoleMur) { compare("dipole_mur"); }
TEST_P(References, Filter) { compare("filter"); }
TEST_P(References, FilterMur) { compare("filter_mur"); }
TEST_P(References, LossyOblique) { compare("lossy_oblique"); }
TEST_P(References, Patch) { compare("patch"); }
TEST_P(References, PbcPatch) { compare("pbc_patch"); }

TEST_P(References, YamlDipoleInBothModesWithEveryMethod) {
  Model model(
      deck::read_deck(OTH_SOURCE_DIR "/inputs/dipole.yaml", {"boundary=mur", "geometry.0.wire.radius=null"}));
  model.rasterise();
  EXPECT_EQ(model.warnings(), std::vector<std::string>{});
  for (const OperatorMode mode : {OperatorMode::matrix_free, OperatorMode::stored_matrix}) {
    for (const Method method : {Method::cocg, Method::bicg, Method::bicgstab}) {
      for (const auto& [hz, expected] :
           {std::pair{2e9, Phasor{34.698, -104.314}}, {3e9, {135.008, 85.048}}}) {
        const Phasor impedance =
            solve_at(device, model, hz, {.mode = mode, .method = method}).zin.at(0).impedance;
        EXPECT_LT(figure(name_of(method), std::abs(impedance / expected - 1.0)), 2e-5);
      }
    }
  }
}

OTH_ON_EACH_DEVICE(References);

}  // namespace
}  // namespace oth::test
