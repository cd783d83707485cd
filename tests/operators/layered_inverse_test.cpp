#include "operators/layered_inverse.hpp"

#include <numeric>

#include "operators/curl_curl.hpp"
#include "tests/reference/boundaries.hpp"
#include "tests/support/device_test.hpp"

namespace oth::test {
namespace {

class Layered : public DeviceTest {
 protected:
  /// Anisotropic, magnetic layers, and with `ground` a metal sheet among them.
  void paint_layers(TestSystem& model, bool ground) {
    std::vector<std::array<MaterialId, 2>> ids;
    std::vector<std::array<Complex, 2>> permeabilities;
    for (int z = 0; z < model.layout().box.size(2); ++z) {
      ids.push_back({ground && z == 2 ? fixed_edge : model.add_material(random_medium(random)),
                     model.add_material(random_medium(random))});
      permeabilities.push_back({random_medium(random), random_medium(random)});
    }
    model.paint_edges([&](int c, const Point3& site) { return ids[site[2]][c / 2]; });
    model.paint_faces([&](int c, const Point3& site) { return permeabilities[site[2]][c / 2]; });
  }

  double error_of_undoing(const TestSystem& model, const ModalBasis& basis) {
    const FieldLayout& layout = model.layout();
    const HostField u = model.random_field(random);
    Vector field = layout.allocate(device);
    make_matrix_free_operator(device, model.system)->apply(model.upload(device, u), field);
    LayeredInverse(basis, find_layers(model.system), model.system.wavenumber, model.system.map->slabs())
        .apply({field.data(), layout, layout.box}, {field.data(), layout, layout.box});
    return relative_difference(field.to_host(), u);
  }

  ModalBasis basis_of(const TestSystem& model) const {
    return {device, model.system.grid, make_plane_modes(model.system.grid)};
  }

  std::mt19937 random{8};
};
OTH_ON_EACH_DEVICE(Layered);

TEST_P(Layered, UndoesTheOperatorForEveryCombinationOfBoundaries) {
  int count = 0;
  for (const Ends& x : all_axes()) {
    for (const Ends& y : all_axes()) {
      for (const Ends& z : two_ended_axes()) {
        const bool floquet = ++count % 2 == 0;
        TestSystem model(
            {random_axis(3, x, random), random_axis(2 + count % 3, y, random), random_axis(4, z, random)},
            0.8, true, {floquet ? random_phase(random) : 1, floquet ? random_phase(random) : 1, 1});
        paint_layers(model, count % 3 == 0);
        ASSERT_LT(error_of_undoing(model, basis_of(model)), 1e-9) << "combination " << count;
      }
    }
  }
}

TEST_P(Layered, UndoesTheOperatorOnAxesOfOneCell) {
  for (const Ends& y : all_axes()) {
    TestSystem model({random_axis(5, pml, random), random_axis(1, y, random), random_axis(5, mur, random)},
                     0.8, true);
    paint_layers(model, false);
    EXPECT_LT(error_of_undoing(model, basis_of(model)), 2e-14);
  }
}

TEST_P(Layered, CopesWithTheEqualModesOfALongSymmetricAxis) {
  std::vector<double> lines(101);
  std::iota(lines.begin(), lines.end(), 0);
  TestSystem model({make_axis_mesh(lines, pml), uniform_axis(60, mur), uniform_axis(4, pml)}, 0.3, true);
  paint_layers(model, false);
  EXPECT_LT(error_of_undoing(model, basis_of(model)), 5e-11);
}

TEST_P(Layered, BetweenTwoBoxesEqualsPartOfTheWholeInverse) {
  TestSystem model({random_axis(7, pml, random), random_axis(9, mur, random), random_axis(9, pml, random)},
                   0.8, true);
  paint_layers(model, true);
  const FieldLayout& grid = model.layout();
  const ModalBasis basis = basis_of(model);
  const Layers layers = find_layers(model.system);
  const FieldLayout from{{{2, 3, 4}, {6, 5, 8}}};
  const FieldLayout to{{{4, 1, 6}, {11, 8, 11}}};
  const HostField source = random_values(from.size(), random);
  HostField spread(grid.size());
  for (Index i = 0; i < from.size(); ++i)
    spread[grid.index(from.component_of(i), from.site_of(i))] = source[i];
  Vector whole = model.upload(device, spread);
  LayeredInverse(basis, layers, 0.8, model.system.map->slabs())
      .apply({whole.data(), grid, grid.box}, {whole.data(), grid, grid.box});
  spread = whole.to_host();
  HostField expected(to.size());
  for (Index i = 0; i < to.size(); ++i) expected[i] = spread[grid.index(to.component_of(i), to.site_of(i))];

  const Vector in(device, source);
  Vector out(device, to.size());
  LayeredInverse(basis, layers, 0.8, Slabs({}, from.box.joined(to.box)))
      .apply({in.data(), from, from.box}, {out.data(), to, to.box});
  EXPECT_LT(relative_difference(out.to_host(), expected), 1e-14);
}

}  // namespace
}  // namespace oth::test
