#include "solver/iteration_forecast.hpp"

namespace oth {
namespace {

/// On an even mesh the local term is good on solid metal, and poor at the rims of sheets.
constexpr double solid_metal_iterations = 5;
constexpr double sheet_iterations = 45;
/// Conductors count as sheets if this share of their edges is exposed.
constexpr double sheet_share = 0.7;
/// A mesh whose cells differ by no more than this counts as even. Beyond it the count grows in proportion.
constexpr double even_grading = 3;
/// The terms for metal and for dielectrics ignore each other.
constexpr double mixed_factor = 3;
/// For a small body, and for each squared radian by which a large one delays a wave.
constexpr double least_dielectric_iterations = 3;
constexpr double iterations_per_squared_delay = 0.012;
/// For each unit of a body's refractive index, up to where it acts as metal.
constexpr double iterations_per_index = 1;
constexpr double most_index_iterations = 500;
/// For a magnetic body, unless it has so few faces that each adds an iteration to a solve of six decades.
constexpr double magnetic_body_iterations = 10;
constexpr double iterations_per_magnetic_face = 1.0 / 6;
/// On edges and faces that metal cuts, the local term is a little poorer than on whole ones.
constexpr double cut_factor = 1.3;
/// With one, two and three cells of padding. Few cells can stand for a near field, but they reflect the
/// grazing waves of a long structure. One cell is counted at twice what it takes, since its factors may serve
/// a whole sweep.
constexpr std::array padded_iterations{6.0, 2.0, 1.5};
constexpr std::array padded_iterations_per_radian{0.4, 0.015, 0.005};
/// Factors of another frequency are wrong about charges, and about each mode that has moved past it.
constexpr double charge_staleness = 7;
constexpr double staleness_per_radian = 1;

struct Widths {
  double finest, coarsest, total;
};

/// A sheet has no cell of its own, and takes one beside it.
Widths widths_along(const System& system, const Box& nodes, int axis) {
  const AxisMesh& mesh = system.grid.axes[axis].mesh;
  const int first = std::min(nodes.low[axis], mesh.cells() - 1);
  const int last = std::max(nodes.high[axis] - 1, first + 1);
  Widths widths{mesh.width(first), 0, mesh.nodes[last] - mesh.nodes[first]};
  for (int cell = first; cell < last; ++cell) {
    widths.finest = std::min(widths.finest, mesh.width(cell));
    widths.coarsest = std::max(widths.coarsest, mesh.width(cell));
  }
  return widths;
}

Widths widths_of(const Structure& structure) {
  Widths all = widths_along(structure.system, structure.nodes, 0);
  for (const int axis : {1, 2}) {
    const Widths own = widths_along(structure.system, structure.nodes, axis);
    all = {std::min(all.finest, own.finest), std::max(all.coarsest, own.coarsest),
           std::max(all.total, own.total)};
  }
  return all;
}

Complex background_index(const Structure& structure) {
  const int middle = (structure.box.low[2] + structure.box.high[2]) / 2;
  return square_root(structure.layers[middle].permittivity[1]);
}

/// Of the thinnest medium, into which the structure radiates. The layer that holds it may be a metal.
double cladding_index(const Structure& structure) {
  const auto size = [](const Layer& layer) { return magnitude(layer.permittivity[1]); };
  return std::sqrt(size(std::ranges::min(structure.layers, {}, size)));
}

/// The term for dielectrics knows nothing of a metal's inductance.
double resistive_iterations(const Structure& structure) {
  return structure.counts.resistive > 0 ? most_index_iterations : 0;
}

double magnetic_iterations(const Structure& structure) {
  return std::min(iterations_per_magnetic_face * structure.counts.magnetic, magnetic_body_iterations);
}

/// Whether more differs than metal and a few faces.
bool has_bodies(const Structure& structure) {
  return structure.counts.dielectric > 0 || magnetic_iterations(structure) == magnetic_body_iterations;
}

}  // namespace

double dielectric_iterations(const Structure& structure) {
  if (structure.counts.dielectric == 0) return magnetic_iterations(structure);
  const Complex index = square_root(structure.commonest_permittivity);
  // A lossy body has no resonances to find.
  const double contrast =
      std::max(std::abs(index.re - background_index(structure).re) - std::abs(index.im), 0.0);
  const double delay = structure.system.wavenumber * contrast * widths_of(structure).total;
  return magnetic_iterations(structure) + least_dielectric_iterations +
         iterations_per_squared_delay * delay * delay +
         std::min(iterations_per_index * magnitude(index), most_index_iterations);
}

double local_iterations(const Structure& structure) {
  const kernels::EdgeCounts& counts = structure.counts;
  if (counts.conductor == counts.wire && counts.cut_faces == 0) return split_iterations(structure);
  const Widths widths = widths_of(structure);
  const double metal =
      (counts.exposed > sheet_share * counts.conductor ? sheet_iterations : solid_metal_iterations) *
      std::max(widths.coarsest / widths.finest / even_grading, 1.0) * (counts.cut_faces > 0 ? cut_factor : 1);
  return (has_bodies(structure) ? mixed_factor : 1) * metal + dielectric_iterations(structure) +
         resistive_iterations(structure);
}

double split_iterations(const Structure& structure) {
  if (!has_bodies(structure)) return one_step_iterations + magnetic_iterations(structure);
  return (structure.counts.conductor > structure.counts.wire ? mixed_factor : 1) *
             dielectric_iterations(structure) +
         resistive_iterations(structure);
}

double sheet_slab_iterations(const Structure& structure, int padding) {
  return slab_iterations(structure, padding) + 2 * mixed_factor * dielectric_iterations(structure);
}

double slab_iterations(const Structure& structure, int padding) {
  const double radians = structure.system.wavenumber * cladding_index(structure) * widths_of(structure).total;
  return padded_iterations.at(padding - 1) + padded_iterations_per_radian.at(padding - 1) * radians;
}

double staleness(const Structure& structure) {
  const double index =
      std::max(background_index(structure).re, square_root(structure.commonest_permittivity).re);
  const bool good_conductor =
      std::abs(structure.commonest_permittivity.im) > std::abs(structure.commonest_permittivity.re);
  const double radians =
      structure.system.wavenumber * (good_conductor ? 1 : index) * widths_of(structure).total;
  return charge_staleness + staleness_per_radian * radians;
}

}  // namespace oth
