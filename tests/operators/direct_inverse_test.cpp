#include "operators/direct_inverse.hpp"

#include "tests/reference/boundaries.hpp"
#include "tests/reference/reference_matrix.hpp"
#include "tests/support/device_test.hpp"

namespace oth::test {
namespace {

class Direct : public DeviceTest {
 protected:
  /// Three media and metal, edge by edge at random.
  void paint_at_random(TestSystem& model) {
    const std::array<MaterialId, 4> ids{model.add_material(random_medium(random)),
                                        model.add_material(random_medium(random)),
                                        model.add_material(random_medium(random)), fixed_edge};
    model.paint_edges([&](int, const Point3&) { return ids[random() % 10 / 3]; });
    if (model.system.map->magnetic())
      model.paint_faces([&](int, const Point3&) { return random_medium(random); });
  }

  DirectInverse factored(const TestSystem& model, Precision precision) const {
    const System& system = model.system;
    std::vector<std::uint8_t> fixed;
    HostField mass;
    HostField face_weights;
    for (Index i = 0; i < model.layout().size(); ++i) {
      fixed.push_back(!model.is_free(i));
      mass.push_back(system.wavenumber * system.wavenumber *
                     system.table.permittivity[system.map->edges()[i]]);
      if (system.map->magnetic())
        face_weights.push_back(system.table.inverse_permeability[system.map->faces()[i]]);
    }
    DirectInverse inverse(device, system.grid, precision);
    inverse.factor(system.grid, {Buffer<std::uint8_t>(device, fixed).data(), Vector(device, mass).data(),
                                 Vector(device, face_weights).data()});
    return inverse;
  }

  /// The worst over `count` fields that are solved together.
  double error_of_undoing(const TestSystem& model, const DirectInverse& inverse, int count, bool transposed) {
    const ReferenceMatrix reference(model.system);
    const Index size = model.layout().size();
    std::vector<HostField> fields;
    Vector all(device, count * size);
    for (int n = 0; n < count; ++n) {
      const HostField& u = fields.emplace_back(model.random_field(random));
      HostField b = transposed ? reference.transposed_times(u) : reference.times(u);
      for (Index i = 0; i < size; ++i) b[i] = model.is_free(i) ? b[i] : 0;
      all.upload(b, n * size);
    }
    inverse.solve(all.data(), size, count, transposed);
    double worst = 0;
    for (int n = 0; n < count; ++n) {
      HostField found(size);
      all.download(found, n * size);
      const double error = relative_difference(found, fields[n]);
      if (!(error <= worst)) worst = error;
    }
    return worst;
  }

  std::mt19937 random{21};
};
OTH_ON_EACH_DEVICE(Direct);

TEST_P(Direct, UndoesTheOperatorForEveryKindOfBoundary) {
  const std::vector<Ends> ends = all_axes();
  for (std::size_t n = 0; n < ends.size(); ++n) {
    TestSystem model(
        {random_axis(1 + n % 5, ends[n], random), random_axis(4, ends[(5 * n + 4) % ends.size()], random),
         random_axis(1 + n % 3, ends[(3 * n + 1) % ends.size()], random)},
        0.8, n % 3 == 0, {-1, 1, 1});
    paint_at_random(model);
    EXPECT_LT(error_of_undoing(model, factored(model, Precision::full), 1 + n % 4, false), 1e-13)
        << "model " << n;
  }
}

TEST_P(Direct, UndoesTheOperatorAndItsTransposeUnderFloquetPhases) {
  // The seams of the largest are past the size that the host inverts.
  for (const Point3& cells : {Point3{1, 1, 3}, Point3{5, 2, 4}, Point3{15, 12, 8}}) {
    TestSystem model({random_axis(cells[0], periodic, random), random_axis(cells[1], periodic, random),
                      random_axis(cells[2], mur, random)},
                     0.8, false, {random_phase(random), random_phase(random), 1});
    paint_at_random(model);
    const DirectInverse inverse = factored(model, Precision::full);
    for (const bool transposed : {false, true})
      EXPECT_LT(error_of_undoing(model, inverse, 2, transposed), 4e-14);
  }
}

TEST_P(Direct, FrontsOfManyPivotBlocksWorkInBothPrecisions) {
  TestSystem model(
      {random_axis(19, periodic, random), random_axis(13, mur, random), random_axis(11, pec, random)}, 0.8);
  paint_at_random(model);
  EXPECT_LT(error_of_undoing(model, factored(model, Precision::full), 3, false), 5e-14);
  EXPECT_LT(error_of_undoing(model, factored(model, Precision::single), 4, false), 3e-6);
}

TEST_P(Direct, KeepsTheFieldsOfChargesOnTinyCells) {
  // Rounding in the operator itself leaves 1e-16 / (k h)^2.
  TestSystem model({random_axis(9, pec, random), random_axis(8, pec, random), random_axis(7, pec, random)},
                   1e-5);
  paint_at_random(model);
  EXPECT_LT(error_of_undoing(model, factored(model, Precision::full), 1, false), 2e-5);
}

TEST(Dissection, HasTheSizeThatIsForecast) {
  std::mt19937 random(22);
  const TestSystem model(
      {random_axis(23, periodic, random), random_axis(11, pml, random), random_axis(6, mur, random)}, 1);
  const GridShape shape(model.system.grid);
  const Dissection dissection(shape, model.layout());
  double entries = 0;
  for (const Front& front : dissection.tree.fronts) entries += front.factor_size();
  const DissectionSize size = dissection_size(shape);
  EXPECT_EQ(size.entries, entries);
  EXPECT_EQ(size.rim, dissection.seams.size());
  Index free_edges = 0;
  for (Index i = 0; i < model.layout().size(); ++i) free_edges += model.is_free(i);
  EXPECT_EQ(size.pivots + size.rim / 2, free_edges);
}

}  // namespace
}  // namespace oth::test
