#include "operators/modes.hpp"

#include <future>

#include "blas/errors.hpp"
#include "blas/openblas_threads.hpp"
#include "blas/tridiagonal.hpp"
#include "operators/differences.hpp"

namespace oth {
namespace {

/// The widths are real here, so the transpose at the opposite phase is the adjoint, and an SVD serves.
AxisModes periodic_modes(const Difference& d) {
  const int n = static_cast<int>(d.here.size());
  HostMatrix matrix(n, n);
  for (int i = 0; i < n; ++i) {
    matrix(i, i) += d.here[i];
    matrix(i, (i + 1) % n) += d.ahead[i];
  }
  const SingularValues svd = singular_values(std::move(matrix));
  const auto adjoint = [](const HostMatrix& unitary) {
    HostMatrix result = transpose(unitary);
    for (Complex& value : result.values) value = conj(value);
    return result;
  };
  return {
      {svd.values.begin(), svd.values.end()}, {svd.right, adjoint(svd.right)}, {adjoint(svd.left), svd.left}};
}

/// The free nodes and the cells of an axis in turn, with the entries of D between neighbours.
struct Chain {
  std::vector<Complex> links;
  /// Counting node i as 2i and cell i as 2i + 1.
  int first_point;
  int sites;

  Chain(const AxisMesh& mesh, const Difference& d)
      : first_point(mesh.has_wall(0) ? 1 : 0), sites(mesh.sites()) {
    for (int point = first_point; point < 2 * mesh.cells() - (mesh.has_wall(1) ? 1 : 0); ++point) {
      links.push_back(point % 2 == 0 ? d.here[point / 2] : d.ahead[point / 2]);
    }
  }

  int order() const { return static_cast<int>(links.size()) + 1; }
  int modes() const { return (order() + 1) / 2; }
};

/// The transform of the chain's even or odd points. The vectors are far from orthogonal under a PML, and
/// their transpose, which is their inverse in exact arithmetic, would lose too many digits.
Transform transform_of(const Chain& chain, const HostMatrix& vectors, int parity) {
  const int count = (chain.order() + 1 - parity) / 2;
  const int first_site = (chain.first_point + parity) / 2;
  HostMatrix square(count, count);
  for (int point = 0; point < count; ++point) {
    for (int mode = 0; mode < count; ++mode) square(point, mode) = vectors(mode, 2 * point + parity);
  }
  const HostMatrix inverted = inverse(square);
  Transform transform{HostMatrix(chain.modes(), chain.sites), HostMatrix(chain.sites, chain.modes())};
  for (int i = 0; i < count; ++i) {
    std::copy_n(&square(i, 0), count, &transform.backward(first_site + i, 0));
    for (int point = 0; point < count; ++point) transform.forward(i, first_site + point) = inverted(i, point);
  }
  return transform;
}

AxisModes modes_from(const Chain& chain, EigenPairs pairs) {
  if (chain.order() % 2 == 1) {
    const std::vector<Complex> null = chain_null_vector(chain.links);
    pairs.values.emplace_back();
    pairs.vectors.values.insert(pairs.vectors.values.end(), null.begin(), null.end());
    ++pairs.vectors.rows;
  }
  std::future<Transform> cells =
      std::async(chain.order() > 100 ? std::launch::async : std::launch::deferred,
                 [&] { return transform_of(chain, pairs.vectors, 1 - chain.first_point); });
  Transform nodes = transform_of(chain, pairs.vectors, chain.first_point);
  return {pairs.values, std::move(nodes), cells.get()};
}

std::vector<Complex> times(const HostMatrix& matrix, const std::vector<Complex>& x) {
  std::vector<Complex> y(matrix.rows);
  for (int i = 0; i < matrix.rows; ++i) {
    for (int j = 0; j < matrix.columns; ++j) y[i] = multiply_add(matrix(i, j), x[j], y[i]);
  }
  return y;
}

/// How far the modes are from giving D, on a rough field.
double relative_error(const AxisModes& modes, const AxisMesh& mesh, const Difference& d) {
  std::vector<Complex> field(mesh.sites());
  for (int i = 0; i < mesh.sites(); ++i) field[i] = mesh.is_wall(i) ? 0 : std::cos(1.0 * i * i);
  std::vector<Complex> modal = times(modes.nodes.forward, field);
  for (std::size_t m = 0; m < modal.size(); ++m) modal[m] *= modes.values[m];
  const std::vector<Complex> result = times(modes.cells.backward, modal);
  double error = 0;
  double size = 0;
  for (int i = 0; i < mesh.cells(); ++i) {
    const Complex exact = d.here[i] * field[i] + d.ahead[i] * field[i + 1];
    error += abs2(result[i] - exact);
    size += abs2(exact);
  }
  return error == 0 ? 0 : std::sqrt(error / size);
}

std::optional<AxisModes> fast_modes(const Chain& chain) {
  std::optional<EigenPairs> pairs = fast_chain_pairs(chain.links);
  try {
    if (pairs) return modes_from(chain, std::move(*pairs));
  } catch (const SingularMatrix&) {
    return std::nullopt;  // Two values led to one vector.
  }
  return std::nullopt;
}

bool alike(const Axis& a, const Axis& b) {
  return a.mesh.ends == b.mesh.ends && a.phase == b.phase && a.widths == b.widths &&
         a.dual_widths == b.dual_widths;
}

}  // namespace

AxisModes make_modes(const Axis& axis) {
  const Difference d = make_difference(axis);
  if (axis.mesh.periodic()) return periodic_modes(d);
  const Chain chain(axis.mesh, d);
  std::optional<AxisModes> fast = fast_modes(chain);
  const double fast_error = fast ? relative_error(*fast, axis.mesh, d) : 1;
  constexpr double good_enough = 1e-10;
  if (fast_error < good_enough) return std::move(*fast);
  AxisModes stable = modes_from(chain, stable_chain_pairs(chain.links));
  return fast && fast_error < relative_error(stable, axis.mesh, d) ? std::move(*fast) : std::move(stable);
}

namespace {

PlaneModes own_plane_modes(const Grid& grid) {
  const OpenBlasThreads single(1);
  const auto along = [&](int axis) { return std::make_shared<const AxisModes>(make_modes(grid.axes[axis])); };
  if (alike(grid.axes[0], grid.axes[1])) {
    const auto shared = along(0);
    return {shared, shared};
  }
  auto y = std::async(std::launch::async, [&] {
    set_cpu_threads(1);  // A second OpenMP team would fight the first for the cores.
    return along(1);
  });
  auto x = along(0);
  return {std::move(x), y.get()};
}

std::shared_ptr<const AxisModes> from_first_rank(const AxisModes* first, const Ranks& ranks) {
  auto modes = first != nullptr ? std::make_shared<AxisModes>(*first) : std::make_shared<AxisModes>();
  ranks.broadcast(modes->values);
  for (HostMatrix* matrix :
       {&modes->nodes.forward, &modes->nodes.backward, &modes->cells.forward, &modes->cells.backward}) {
    ranks.broadcast(matrix->rows);
    ranks.broadcast(matrix->columns);
    ranks.broadcast(matrix->values);
  }
  return modes;
}

}  // namespace

PlaneModes make_plane_modes(const Grid& grid, const Ranks& ranks) {
  if (!ranks.several()) return own_plane_modes(grid);
  PlaneModes modes;
  std::string failure;
  try {
    if (ranks.is_first()) modes = own_plane_modes(grid);
  } catch (const SingularMatrix& error) {
    failure = error.what();
  }
  ranks.broadcast(failure);
  if (!failure.empty()) throw SingularMatrix(failure);
  return {from_first_rank(modes[0].get(), ranks), from_first_rank(modes[1].get(), ranks)};
}

}  // namespace oth
