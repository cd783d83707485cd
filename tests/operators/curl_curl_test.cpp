#include "operators/curl_curl.hpp"

#include "tests/reference/boundaries.hpp"
#include "tests/reference/reference_matrix.hpp"
#include "tests/support/device_test.hpp"

namespace oth::test {
namespace {

class CurlCurl : public DeviceTest {
 protected:
  /// Calls `check` with both operators of random models, in which each axis meets every pair of ends.
  void for_random_models(bool floquet,
                         const std::function<void(const TestSystem&, const LinearOperator&)>& check) {
    const std::vector<Ends> ends = all_axes();
    for (std::size_t n = 0; n <= 2 * ends.size(); ++n) {
      SCOPED_TRACE(n);
      const auto axis = [&](int cells, std::size_t stride) {
        return random_axis(cells, n == 2 * ends.size() ? periodic : ends[(n * stride + stride) % ends.size()],
                           random);
      };
      const auto phase = [&] { return floquet ? random_phase(random) : 1; };
      const bool magnetic = n % 2 == 0;
      TestSystem model({axis(n % 5 == 0 ? 37 : 5, 1), axis(n % 7 == 0 ? 1 : 9, 3), axis(3 + n % 3, 5)}, 0.7,
                       magnetic, {phase(), phase(), phase()});
      model.paint_edges([&](int, const Point3&) {
        return random() % 10 == 0 ? fixed_edge : model.add_material(random_medium(random));
      });
      if (magnetic) model.paint_faces([&](int, const Point3&) { return random_medium(random); });
      check(model, *make_matrix_free_operator(device, model.system));
      check(model, *make_stored_operator(device, model.system));
    }
  }

  HostField times(const TestSystem& model, const LinearOperator& matrix, const HostField& u) const {
    Vector out = model.layout().allocate(device);
    matrix.apply(model.upload(device, u), out);
    return out.to_host();
  }

  std::mt19937 random{7};
};
OTH_ON_EACH_DEVICE(CurlCurl);

TEST_P(CurlCurl, MatchesTheReferenceMatrixAndItsTranspose) {
  for_random_models(true, [&](const TestSystem& model, const LinearOperator& matrix) {
    const ReferenceMatrix reference(model.system);
    // Values on the fixed edges must drive their neighbours.
    const HostField everywhere = random_values(model.layout().size(), random);
    EXPECT_LT(relative_difference(times(model, matrix, everywhere), reference.times(everywhere)), 3e-15);
    const HostField u = model.random_field(random);
    EXPECT_LT(relative_difference(times(model, matrix.transposed(), u), reference.transposed_times(u)),
              3e-15);
  });
}

// Only on a grid this large does a GPU thread carry values from one plane to the next.
TEST_P(CurlCurl, MatchesTheReferenceOnATallGrid) {
  TestSystem model(
      {random_axis(33, periodic, random), random_axis(5, mur, random), random_axis(1301, periodic, random)},
      0.7, true, {random_phase(random), 1, random_phase(random)});
  model.paint_edges([&](int, const Point3&) {
    return random() % 10 == 0 ? fixed_edge : model.add_material(random_medium(random));
  });
  model.paint_faces([&](int, const Point3&) { return random_medium(random); });
  const HostField u = model.random_field(random);
  const HostField expected = ReferenceMatrix(model.system).times(u);
  EXPECT_LT(relative_difference(times(model, *make_matrix_free_operator(device, model.system), u), expected),
            2e-15);
  EXPECT_LT(relative_difference(times(model, *make_stored_operator(device, model.system), u), expected),
            2e-15);
}

TEST_P(CurlCurl, IsComplexSymmetricWithoutAPhase) {
  for_random_models(false, [&](const TestSystem& model, const LinearOperator& matrix) {
    const HostField u = model.random_field(random);
    const HostField v = model.random_field(random);
    const Complex one_way = zdotu(Vector(device, v), Vector(device, times(model, matrix, u)));
    const Complex other_way = zdotu(Vector(device, u), Vector(device, times(model, matrix, v)));
    EXPECT_LT(magnitude(one_way - other_way), 5e-14 * magnitude(one_way));
  });
}

TEST_P(CurlCurl, FusedProjectionEqualsTheSeparateSums) {
  for_random_models(true, [&](const TestSystem& model, const LinearOperator& matrix) {
    const Vector u = model.upload(device, model.random_field(random));
    const Vector partner = model.upload(device, model.random_field(random));
    Vector out = u.like();
    Buffer<DotAndNorm> sum(device, 1);
    matrix.apply_and_project(u, out, Projection::dotc(partner, sum.data()));
    EXPECT_LT(magnitude(sum.read().dot() - zdotc(partner, out)), 1e-15 * norm(partner) * norm(out));
    EXPECT_NEAR(std::sqrt(sum.read().norm2), norm(out), 5e-15 * norm(out));
  });
}

}  // namespace
}  // namespace oth::test
