#include <hdf5.h>

#include <cmath>

#include "deck/imports.hpp"
#include "tests/deck/support.hpp"
#include "tests/physics/physics_test.hpp"

namespace oth::deck::test {
namespace {

/// A file whose dataset "eps" has these sizes, slowest first.
template <class Value>
void write_array(const std::string& path, const std::vector<hsize_t>& sizes,
                 const std::vector<Value>& values) {
  hid_t type = H5Tcopy(std::is_integral_v<Value> ? H5T_NATIVE_INT : H5T_NATIVE_DOUBLE);
  if constexpr (std::is_same_v<Value, std::complex<double>>) {
    H5Tclose(std::exchange(type, H5Tcreate(H5T_COMPOUND, sizeof(Value))));
    H5Tinsert(type, "r", 0, H5T_NATIVE_DOUBLE);
    H5Tinsert(type, "i", sizeof(double), H5T_NATIVE_DOUBLE);
  }
  const hid_t file = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t space = H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr);
  const hid_t dataset = H5Dcreate2(file, "eps", type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  ASSERT_GE(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), 0);
  for (const hid_t id : {dataset, space, type, file}) H5Idec_ref(id);
}

/// On line 6 if nothing comes before it.
std::string voxel_body(const std::string& more = "") {
  return "{voxels: {file: v.h5, dataset: eps, from: [-15, -10, 0], to: [15, 10, 10]" + more + "}}";
}

template <class Value>
Description deck_with_array(const std::vector<hsize_t>& sizes, const std::vector<Value>& values,
                            const std::string& more = "", const std::vector<std::string>& overrides = {}) {
  const Folder folder;
  write_array(folder.path("v.h5"), sizes, values);
  Description deck =
      read_deck(folder.write("a.yaml", whole_deck + "geometry: [" + voxel_body(more) + "]"), overrides);
  EXPECT_TRUE(parse_deck(to_yaml(deck), "/elsewhere/deck.yaml") == deck);
  return deck;
}

TEST(Voxels, AreRefusedWithACause) {
  const auto fault = [](const auto& values, const std::string& more,
                        const std::vector<std::string>& overrides = {}) {
    return refusal([&] { deck_with_array({1, 1, 2}, values, more, overrides); });
  };
  const std::vector labels{0, 2};
  EXPECT_TRUE(mentions_all(fault(labels, ""), {"a.yaml:6", "permittivity of 0", "'materials'"}));
  EXPECT_TRUE(mentions_all(fault(labels, ", materials: [null, pec]"), {"2 items", "holds 2"}));
  EXPECT_TRUE(mentions_all(fault(std::vector<std::complex<double>>{1, {4, 0.4}}, ""), {"gain"}));
  EXPECT_TRUE(mentions_all(fault(std::vector<double>{1, NAN}, ""), {"not finite"}));
  EXPECT_TRUE(
      mentions_all(fault(labels, "", {"geometry.0.voxels.dataset=epss"}), {"does not exist", "'eps'?"}));
  EXPECT_TRUE(mentions_all(fault(labels, "", {"geometry.0.voxels.file=a.yaml"}), {"HDF5"}));
  EXPECT_TRUE(mentions_all(fault(labels, "", {"geometry.0.material=pec"}), {"bring their own"}));
  EXPECT_TRUE(mentions_all(refusal([&] { deck_with_array({1, 2}, labels); }), {"2 dimensions"}));
}

// The file holds one voxel of 4 - 2j, in a type that came with HDF5 2.
TEST(Voxels, OfTheNativeComplexTypeKeepTheirLossOrAreRefused) {
  const auto read = [] {
    return read_voxels(OTH_SOURCE_DIR "/tests/deck/data/native_complex.h5", "eps", {});
  };
  if (H5_VERS_MAJOR >= 2) {
    EXPECT_EQ(read().values, (std::vector<std::complex<double>>{{4, -2}}));
  } else {
    EXPECT_TRUE(mentions_all(refusal(read), {"native complex", "compound of r and i"}));
  }
}

TEST(Voxels, AreFingerprintedByTheirValues) {
  const auto print = [](const std::vector<double>& values) {
    return fingerprint(deck_with_array({1, 1, 3}, values));
  };
  EXPECT_EQ(print({2, 3, 3}), print({2, 3, 3}));
  EXPECT_NE(print({2, 3, 3}), print({2, 2, 3}));
  EXPECT_NE(print({2, 3, 3}), print({2, 4, 4}));
}

TEST(Voxels, OfVeryManyValuesAreRoundedAndSaySo) {
  std::vector<double> values(8000);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = 2 + 1e-4 * i;
  const Description deck = deck_with_array({20, 20, 20}, values);
  const Voxels& voxels = std::get<Voxels>(deck.bodies[0].shape);
  EXPECT_LT(deck.materials.size(), 1000);
  EXPECT_TRUE(mentions_all(deck.notes.at(0), {"0.05%"}));
  for (std::size_t i = 0; i < values.size(); ++i) {
    ASSERT_NEAR(deck.materials[voxels.materials[voxels.array->labels[i]]].eps.real() / values[i], 1, 5e-4);
  }
}

class VoxelSolve : public oth::test::PhysicsTest {
 protected:
  void expect_same_field(const std::string& with_voxels, const std::string& with_boxes) const {
    const std::string start =
        whole_deck +
        "materials: {a: {eps: 4-1j}, b: {eps: 2}}\noutputs: {probes: [[20, 15, 20]]}\ngeometry:\n";
    Model model(read_deck(folder.write("a.yaml", start + with_voxels)));
    model.rasterise();
    const oth::Phasor3 found = oth::test::solve_at(device, model, 3e9).solves[0].probes[0].e;
    const oth::Phasor3 expected = solve(start + with_boxes).solves[0].probes[0].e;
    for (int axis = 0; axis < 3; ++axis) EXPECT_LT(std::abs(found[axis] - expected[axis]), 1e-5) << axis;
    EXPECT_GT(std::abs(expected[0]), 1e-3);
  }

  Folder folder;
};

TEST_P(VoxelSolve, OfPermittivitiesAreIndexedZYX) {
  write_array(folder.path("v.h5"), {2, 2, 3},
              std::vector<std::complex<double>>{{4, -1}, {4, -1}, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2});
  expect_same_field("  - " + voxel_body(), R"(
  - {material: a, box: {from: [-15, -10, 0], to: [5, 0, 5]}}
  - {material: b, box: {from: [5, 0, 5], to: [15, 10, 10]}})");
}

TEST_P(VoxelSolve, OfListedMaterialsLetWhatIsUnderThemShow) {
  const std::string under = "  - {material: b, box: {from: [-20, -20, -10], to: [20, 20, 10]}}\n";
  write_array(folder.path("v.h5"), {1, 2, 3}, std::vector{0, 1, 0, 2, 0, 3});
  expect_same_field(under + "  - " + voxel_body(", materials: [null, pec, a, vacuum]"), under + R"(
  - {material: pec, box: {from: [-5, -10, 0], to: [5, 0, 10]}}
  - {material: a, box: {from: [-15, 0, 0], to: [-5, 10, 10]}}
  - {material: vacuum, box: {from: [5, 0, 0], to: [15, 10, 10]}})");
}

OTH_ON_EACH_DEVICE(VoxelSolve);

}  // namespace
}  // namespace oth::deck::test
