#include "results/variation.hpp"

#include <algorithm>

#include "blas/launch.hpp"
#include "physics/incident.hpp"
#include "results/solution.hpp"
#include "text/constants.hpp"

namespace oth {
namespace {

/// Above this permittivity an edge counts as metal.
constexpr double densest_dielectric = 1e3;

std::vector<double> energy_weights(const Problem& problem) {
  std::vector<double> weights;
  for (const Complex permittivity : problem.true_permittivity()) {
    const double size = std::abs(to_std(permittivity));
    weights.push_back(size > densest_dielectric ? 0 : std::max(size, 1.0));
  }
  weights[fixed_edge] = 0;
  return weights;
}

}  // namespace

FieldVariation field_variation(const Problem& problem, int source, const Vector& u) {
  const analysis::Solution solution(problem, source, u);
  const model::Mesh& mesh = solution.mesh();
  // Round a small body the incident wave would outweigh all else, and it carries no error there.
  const model::Incident* incident = solution.source().incident();
  const analysis::FieldView field = solution.view(incident != nullptr && incident->wave().periodic_cell);
  const Buffer<double> weights(solution.device(), energy_weights(problem));
  FieldVariation variation;
  for (int axis = 0; axis < 3; ++axis) {
    const int cells = mesh.cells(axis);
    Box nodes{{0, 0, 0}, {mesh.cells(0), mesh.cells(1), mesh.cells(2)}};
    if (!mesh.periodic(axis)) {
      ++nodes.low[axis];
      ++nodes.high[axis];
    }
    nodes = solution.slab().share_of(nodes);
    std::vector<double>& by_cell = variation.emplace_back(cells);
    if (!nodes.empty()) {
      const Index rows = Index{nodes.size(axis)} * nodes.size((axis + 1) % 3);
      Buffer<double> sums(solution.device(), rows);
      for_each(solution.device(), rows,
               analysis::VariationInRow{field, nodes, axis, weights.data(), deck::eta0, sums.data()});
      for (Index row = 0; const double sum : sums.to_host())
        by_cell[(nodes.low[axis] + row++ % nodes.size(axis) + cells - 1) % cells] += sum;
    }
    solution.slab().ranks().sum(std::span(by_cell));
    for (int cell = 0; cell < cells; ++cell) by_cell[cell] *= mesh.width(axis, cell);
  }
  return variation;
}

}  // namespace oth
