#include "results/sar.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "blas/launch.hpp"
#include "dosimetry/cube_average.hpp"
#include "physics/requests.hpp"
#include "physics/wire_circuit.hpp"
#include "raster/raster.hpp"
#include "results/analysis.hpp"
#include "results/power.hpp"
#include "results/text.hpp"
#include "results/tissue_kernel.hpp"
#include "text/constants.hpp"

namespace oth {
namespace analysis {
namespace {

/// Along the side of a cube. With fewer, the average is that of a cell or two.
constexpr double fewest_cells_per_cube = 3;

/// The cells that may hold tissue, with one more on each side where there is room.
Box tissue_cells(const Model& model) {
  const model::Mesh& mesh = model.mesh();
  const std::vector<bool> tissue = model::tissues(model.description(), model.scene());
  Box all;
  for (std::size_t n = 0; n < tissue.size(); ++n) {
    if (!tissue[n]) continue;
    const model::Bounds& bounds = model.scene().substances[n].bounds;
    Box cells;
    for (int axis = 0; axis < 3; ++axis) {
      cells.low[axis] = std::max(mesh.cell_at(axis, bounds.low[axis]) - 1, 0);
      cells.high[axis] = std::min(mesh.cell_at(axis, bounds.high[axis]) + 2, mesh.cells(axis));
    }
    all = all.joined(cells);
  }
  return all;
}

std::vector<EdgeTissue> tissue_laws(const Problem& problem) {
  const Model& model = problem.model();
  const model::Raster& raster = model.raster();
  const std::vector<bool> tissue = model::tissues(model.description(), model.scene());
  const std::vector<double> losses = edge_losses(problem, tissue);
  std::vector<EdgeTissue> laws(losses.size());
  for (MaterialId id = 0; id < raster.edges.size(); ++id) {
    if (raster.is_metal(id)) continue;
    double mass = 0;
    double volume = 0;
    double loss = 0;
    for (const model::Mixture::Part& part : raster.edges[id].parts) {
      if (!tissue[part.substance]) continue;
      const double share = 1.0 * part.share / model::Mixture::whole;
      volume += share;
      loss -= share * problem.media().felt_by(raster.edges[id])[part.substance].eps.imag() *
              problem.system().wavenumber / (2 * deck::eta0);
      mass +=
          share * *model.description().materials[model.scene().substances[part.substance].material].density;
    }
    const bool filled = volume > 0.999;
    const bool slanted = raster.edges[id].across % model::Mixture::whole != 0;
    laws[id] = {static_cast<float>(losses[id]), static_cast<float>(mass), static_cast<float>(volume),
                filled ? 1.0F : 0.0F, slanted && !filled ? static_cast<float>(loss) : 0};
  }
  return laws;
}

template <class Visit>
void for_sites_in_parallel(const Box& box, const Visit& visit) {
#pragma omp parallel for schedule(static) if (box.sites() > 10'000)
  for (int z = box.low[2]; z < box.high[2]; ++z)
    model::for_each_site({{box.low[0], box.low[1], z}, {box.high[0], box.high[1], z + 1}}, visit);
}

/// The tissue round the edges that leave a box of nodes.
class TissueEdges {
 public:
  TissueEdges(const Solution& solution, const Box& nodes) : nodes_(nodes) {
    const Device& device = solution.device();
    const Buffer<EdgeTissue> laws(device, tissue_laws(solution.problem()));
    numbers_ = solution.slab().gather(nodes, 0, [&](const Box& part) {
      auto values = Buffer<EdgeTissue>::uninitialised(device, 3 * part.sites());
      for_each(device, values.size(), ReadTissue{solution.view(true), part, laws.data(), values.data()});
      std::vector<Numbers> host(part.sites());
      device.backend().copy(host.data(), values.data(), values.size() * sizeof(EdgeTissue));
      return host;
    });
    for_sites_in_parallel(nodes, [&](const Point3& at) {
      for (int axis = 0; axis < 3; ++axis) take_field_from_inside(axis, at);
    });
  }

  EdgeTissue operator()(int axis, const Point3& at) const {
    const float* own = &numbers_[model::site_number(nodes_, at)][count * axis];
    return {own[heat], own[mass], own[volume], own[square], own[cut_loss]};
  }

  void scale(int axis, const Point3& at, float factor) {
    for (const Member member : {heat, mass, volume}) number(axis, at, member) *= factor;
  }

 private:
  /// Ranks gather the edges as plain numbers.
  enum Member { heat, mass, volume, square, cut_loss, count };
  using Numbers = std::array<float, 3 * count>;
  static_assert(sizeof(Numbers) == 3 * sizeof(EdgeTissue));

  float& number(int axis, const Point3& at, Member member) {
    return numbers_[model::site_number(nodes_, at)][count * axis + member];
  }

  /// The field on an edge that a slanted surface cuts is mostly that outside, whose normal part is many times
  /// the tissue's. So its tissue takes the field of the nearest edges that lie wholly inside, if there are
  /// any.
  void take_field_from_inside(int axis, const Point3& at) {
    const float loss = number(axis, at, cut_loss);
    if (loss == 0) return;
    double sum = 0;
    double weights = 0;
    const Box round{{at[0] - 1, at[1] - 1, at[2] - 1}, {at[0] + 2, at[1] + 2, at[2] + 2}};
    model::for_each_site(model::common_sites(round, nodes_), [&](const Point3& other) {
      const float inside = number(axis, other, square);
      if (inside == 0) return;
      const int steps = std::abs(other[0] - at[0]) + std::abs(other[1] - at[1]) + std::abs(other[2] - at[2]);
      sum += inside / (steps * steps);
      weights += 1.0 / (steps * steps);
    });
    if (weights > 0) number(axis, at, heat) = static_cast<float>(loss * sum / weights);
  }

  Box nodes_;
  std::vector<Numbers> numbers_;
};

/// From a cell to one of its four edges along an axis or, with a `sense` of -1, from an edge to its cells.
Point3 corner_of(Point3 at, int axis, int corner, int sense = 1) {
  at[(axis + 1) % 3] += sense * (corner % 2);
  at[(axis + 2) % 3] += sense * (corner / 2);
  return at;
}

/// How much of a cell may be tissue. The four edges along any axis cover it, so it is none if they have none.
float tissue_claim(const TissueEdges& edges, const Point3& cell) {
  float claim = HUGE_VALF;
  for (int axis = 0; axis < 3; ++axis) {
    float most = -1;
    for (int corner = 0; corner < 4; ++corner)
      most = std::max(most, edges(axis, corner_of(cell, axis, corner)).volume);
    if (most >= 0) claim = std::min(claim, most);
  }
  return std::isinf(claim) ? 0 : claim;
}

/// `edges` have been divided by the mean claim of their cells.
Voxel voxel_of(const TissueEdges& edges, const Point3& cell, float claim) {
  Voxel voxel;
  int axes = 0;
  for (int axis = 0; axis < 3 && claim > 0; ++axis) {
    EdgeTissue sum{.volume = 0};
    int known = 0;
    for (int corner = 0; corner < 4; ++corner) {
      const EdgeTissue edge = edges(axis, corner_of(cell, axis, corner));
      if (!edge.known()) continue;
      sum = {sum.heat + edge.heat, sum.mass + edge.mass, sum.volume + edge.volume};
      ++known;
    }
    if (known == 0) continue;
    ++axes;
    // An edge on metal has no field, and as much tissue beside it as the others.
    if (sum.mass > 0) voxel.sar += sum.heat / sum.mass * known / 4;
    voxel.density += claim * sum.mass / known;
    voxel.fill += claim * sum.volume / known;
  }
  return axes == 0 ? Voxel{} : Voxel{voxel.sar, voxel.density / axes, voxel.fill / axes};
}

/// The mesh smooths the field within a cell of a thin wire, whose own law holds the heat that this misses or
/// adds. It goes to the tissue round each segment, in proportion to the heat that is there.
void add_heat_near_wires(const Solution& solution, const Box& cells, std::vector<Voxel>& voxels) {
  const Model& model = solution.problem().model();
  const model::Mesh& mesh = model.mesh();
  const std::vector<bool> tissue = model::tissues(model.description(), model.scene());
  std::map<Index, double> changes;
  for (std::size_t n = 0; const model::WireCircuit& wire : solution.problem().wires()) {
    const std::vector<double> watts = wire.law().heat_by_segment(solution.wire_currents()[n++], tissue);
    for (std::size_t segment = 0; segment < watts.size(); ++segment) {
      if (watts[segment] == 0) continue;
      const model::Rod& rod = wire.law().cluster().segments[segment].rod;
      Box round;
      for (int axis = 0; axis < 3; ++axis) {
        const double middle = rod.at(0.5)[axis];
        const double reach = rod.radius + mesh.width_at(axis, middle);
        round.low[axis] = mesh.cell_at(axis, middle - reach);
        round.high[axis] = mesh.cell_at(axis, middle + reach) + 1;
      }
      round = model::common_sites(round, cells);
      double on_mesh = 0;
      model::for_each_site(round, [&](const Point3& cell) {
        const Voxel& voxel = voxels[model::site_number(cells, cell)];
        on_mesh += mesh.width(0, cell[0]) * mesh.width(1, cell[1]) * mesh.width(2, cell[2]) * voxel.density *
                   voxel.sar;
      });
      if (on_mesh == 0) continue;
      model::for_each_site(round, [&](const Point3& cell) {
        changes[model::site_number(cells, cell)] += watts[segment] / on_mesh;
      });
    }
  }
  for (const auto& [number, change] : changes) voxels[number].sar *= static_cast<float>(1 + change);
}

/// Each edge gives its heat and mass to the cells round it, by their claims. So none of it spreads into the
/// air beside a surface, and a cell that the surface cuts gets its true part.
std::vector<Voxel> tissue_voxels(const Solution& solution, const Box& cells) {
  const model::Mesh& mesh = solution.mesh();
  const Box nodes{cells.low, {cells.high[0] + 1, cells.high[1] + 1, cells.high[2] + 1}};
  TissueEdges edges(solution, nodes);
  std::vector<float> claims(cells.sites());
  for_sites_in_parallel(cells, [&](const Point3& cell) {
    claims[model::site_number(cells, cell)] = tissue_claim(edges, cell);
  });
  for_sites_in_parallel(nodes, [&](const Point3& node) {
    for (int axis = 0; axis < 3; ++axis) {
      if (edges(axis, node).volume <= 0) continue;
      const auto [u, v] = deck::axes_across(axis);
      double area = 0;
      double claimed = 0;
      for (int corner = 0; corner < 4; ++corner) {
        const Point3 cell = corner_of(node, axis, corner, -1);
        if (!cells.contains(cell)) continue;
        const double own = (mesh.lines[u][cell[u] + 1] - mesh.lines[u][cell[u]]) *
                           (mesh.lines[v][cell[v] + 1] - mesh.lines[v][cell[v]]);
        area += own;
        claimed += own * claims[model::site_number(cells, cell)];
      }
      if (claimed > 0) edges.scale(axis, node, static_cast<float>(area / claimed));
    }
  });
  std::vector<Voxel> voxels(cells.sites());
  for_sites_in_parallel(cells, [&](const Point3& cell) {
    const Index n = model::site_number(cells, cell);
    voxels[n] = voxel_of(edges, cell, claims[n]);
  });
  add_heat_near_wires(solution, cells, voxels);
  return voxels;
}

std::array<VoxelAxis, 3> voxel_axes(const model::Mesh& mesh, const Box& cells) {
  std::array<VoxelAxis, 3> axes;
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double>& lines = mesh.lines[axis];
    axes[axis] = {.lines = {lines.begin() + cells.low[axis], lines.begin() + cells.high[axis] + 1},
                  .ends = {lines.front(), lines.back()},
                  .mirrors = {mesh.reflects(axis, 0), mesh.reflects(axis, 1)},
                  .periodic = mesh.periodic(axis),
                  .open = {mesh.absorbs(axis, 0), mesh.absorbs(axis, 1)}};
  }
  return axes;
}

}  // namespace

void add_sar(const Solution& solution, SolveResults& results) {
  const Model& model = solution.problem().model();
  const model::Mesh& mesh = model.mesh();
  const Box cells = tissue_cells(model);
  const CubeAverager averager(voxel_axes(mesh, cells), tissue_voxels(solution, cells));
  if (averager.mass() == 0) {
    results.faults.emplace_back("there is no SAR, since other bodies leave nothing of the tissue");
    return;
  }
  const auto average = [&](int grams) -> std::optional<SarPeak> {
    const std::optional<Cube> cube = averager.peak(1e-3 * grams);
    if (!cube) {
      results.warnings.push_back(fmt::format("there is no SAR over {} g, since the tissue weighs {:.3g} g",
                                             grams, 1e3 * averager.mass()));
      return std::nullopt;
    }
    if (cube->overhangs) {
      results.warnings.push_back(fmt::format(
          "there is no SAR over {} g, since the tissue goes on beyond the mesh, which does not hold "
          "the cube of {:.3g} mm at the peak. Widen the mesh",
          grams, 1e3 * cube->side));
      return std::nullopt;
    }
    for (int axis = 0; axis < 3; ++axis) {
      if (mesh.cells(axis) == 1 ||
          fewest_cells_per_cube * mesh.width_at(axis, cube->centre[axis]) <= cube->side)
        continue;
      results.warnings.push_back(
          fmt::format("the SAR over {} g is rough, since its cube is under {} cells wide. Give the tissue a "
                      "max_cell of 2 mm",
                      grams, fewest_cells_per_cube));
      break;
    }
    return SarPeak{cube->sar, cube->centre};
  };
  const Cube local = averager.local_peak();
  results.sar = {.absorbed = heat_in(solution, model::tissues(model.description(), model.scene())),
                 .mass = averager.mass(),
                 .local = {local.sar, local.centre},
                 .over_1g = average(1),
                 .over_10g = average(10)};
}

std::vector<double> sar_at_nodes(const Solution& solution, const Box& nodes) {
  std::vector<double> sar(nodes.sites());
  if (nodes.empty()) return sar;
  const model::Mesh& mesh = solution.mesh();
  Box from = nodes;
  for (int axis = 0; axis < 3; ++axis) {
    from.low[axis] = std::max(nodes.low[axis] - 2, 0);
    from.high[axis] = std::min(nodes.high[axis], mesh.cells(axis)) + 1;
  }
  const TissueEdges edges(solution, from);
  for_sites_in_parallel(nodes, [&](const Point3& node) {
    double sum = 0;
    for (int axis = 0; axis < 3; ++axis) {
      double heat = 0;
      double mass = 0;
      bool on_metal = false;
      for (Point3 at = node; at[axis] >= std::max(node[axis] - 1, 0); --at[axis]) {
        if (at[axis] == mesh.cells(axis)) continue;
        // The nearer edge counts for more.
        const EdgeTissue edge = edges(axis, at);
        heat += edge.heat / mesh.width(axis, at[axis]);
        mass += edge.mass / mesh.width(axis, at[axis]);
        on_metal |= !edge.known();
      }
      if (mass == 0 && !on_metal) return;
      if (mass > 0) sum += heat / mass;
    }
    sar[model::site_number(nodes, node)] = sum;
  });
  return sar;
}

}  // namespace analysis

double sar_host_bytes(const Model& model) {
  // The edges twice, since ranks gather them or the CPU is the device, and then the voxels with their claims.
  constexpr double cell_bytes = 6 * sizeof(analysis::EdgeTissue) + sizeof(analysis::Voxel) + sizeof(float);
  return model.description().outputs.sar ? cell_bytes * analysis::tissue_cells(model).sites() : 0;
}

}  // namespace oth
