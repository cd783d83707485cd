#include "adjoint/region.hpp"

#include <algorithm>
#include <cmath>

#include "raster/raster.hpp"

namespace oth::adjoint {
namespace {

constexpr const char* stand_in_name = "design region";
constexpr int stand_in_materials = 2;

}  // namespace

void require_clear_place(const Model& model, const VoxelBox& box) {
  const model::Mesh& mesh = model.mesh();
  const deck::Location& where = model.description().where;
  for (int axis = 0; axis < 3; ++axis) {
    for (int end = 0; end < 2; ++end) {
      const int margin = mesh.absorbs(axis, end) ? 1 : 0;
      const double room = end == 0 ? box.low[axis] - mesh.node(axis, margin)
                                   : mesh.node(axis, mesh.cells(axis) - margin) - box.high[axis];
      if (room >= -mesh.tolerance()) continue;
      throw deck::DeckError(where, "the design region reaches " + model::face_name(axis, end),
                            "It must lie in the mesh, and a cell or more from an absorbing face");
    }
  }
  for (const model::WavePort& port : model.elements().waves) {
    bool meets = true;
    for (int axis = 0; axis < 3; ++axis) {
      const int margin = axis == port.axis ? 1 : 0;
      meets = meets && box.high[axis] > mesh.node(axis, port.low[axis] - margin) + mesh.tolerance() &&
              box.low[axis] < mesh.node(axis, port.high[axis] + margin) - mesh.tolerance();
    }
    if (!meets) continue;
    throw deck::DeckError(port.where, "the design region reaches port " + model::quoted_name(port.name),
                          "Leave a cell or more of the guide between them");
  }
}

deck::Description with_stand_in(deck::Description deck, const VoxelBox& box, double eps) {
  // Unlike a box, voxels keep a diagonal permittivity where a curved body meets them.
  deck::VoxelArray array{.count = {1, 1, 1}, .labels = {0}};
  if (const int axis = deck.periodic(0)   ? 0
                       : deck.periodic(1) ? 1
                                          : 2;
      deck.plane_wave && deck.periodic(axis)) {
    // In one piece they might fill the period, and pass for a layer of the incident wave.
    array.count[axis] = 2;
    array.labels = {0, 1};
  }
  deck::Voxels voxels{.box = {box.low, box.high}, .array = std::make_shared<deck::VoxelArray>(array)};
  for (const int label : array.labels)
    voxels.materials.push_back(static_cast<int>(deck.materials.size()) + label);
  deck.materials.insert(deck.materials.end(), stand_in_materials,
                        deck::Material{.name = stand_in_name, .eps = eps, .where = deck.where});
  deck.bodies.push_back({.name = stand_in_name, .shape = std::move(voxels), .where = deck.where});
  return deck;
}

deck::Description without_stand_in(deck::Description deck) {
  deck.materials.resize(deck.materials.size() - stand_in_materials);
  deck.bodies.pop_back();
  return deck;
}

Region::Region(const Model& model, const VoxelBox& box)
    : model_(model),
      box_(box),
      map_(model.mesh().solver_axes(), model.raster().map.magnetic()),
      first_id_(static_cast<MaterialId>(model.raster().edges.size() + model.raster().lumped.size())) {
  const model::Mesh& mesh = model.mesh();
  const MaterialMap& own = model.raster().map;
  std::copy_n(own.edges(), own.layout().size(), map_.edges());
  if (own.magnetic()) std::copy_n(own.faces(), own.layout().size(), map_.faces());

  std::array<std::array<std::vector<int>, 2>, 3> touched;
  for (int axis = 0; axis < 3; ++axis) {
    for (const bool along : {false, true}) {
      for (int site = 0; site < mesh.cells(axis) + (along || mesh.periodic(axis) ? 0 : 1); ++site) {
        if (!shares_[axis][along].emplace_back(shares_along(axis, site, along)).empty())
          touched[axis][along].push_back(site);
      }
    }
  }
  std::map<MaterialId, int> kinds;
  for (int c = 0; c < 3; ++c) {
    for (const int z : touched[2][c == 2]) {
      for (const int y : touched[1][c == 1]) {
        for (const int x : touched[0][c == 0]) add_edge({c, {x, y, z}}, kinds);
      }
    }
  }
  if (samples_.empty()) {
    throw deck::DeckError(model.description().where,
                          "the design region is too small to change any edge of the mesh",
                          "Check the unit of its box, or refine the mesh there");
  }
  map_.close_boundaries();
}

Region::Shares Region::shares_along(int axis, int site, bool along_edge) const {
  const model::Mesh& mesh = model_.mesh();
  const double low = along_edge ? mesh.node(axis, site) : mesh.centre(axis, site - 1);
  const double high = along_edge ? mesh.node(axis, site + 1) : mesh.centre(axis, site);
  const double pitch = (box_.high[axis] - box_.low[axis]) / box_.count[axis];
  Shares shares;
  double sum = 0;
  // The first node of a period has half of its volume at the other end.
  for (int image = 0; image <= (mesh.periodic(axis) ? 1 : 0); ++image) {
    const double start = box_.low[axis] - image * mesh.bounds().size(axis);
    const int first = static_cast<int>(std::clamp((low - start) / pitch, 0.0, 1.0 * box_.count[axis]));
    for (int voxel = first; voxel < box_.count[axis] && start + voxel * pitch < high; ++voxel) {
      const double overlap =
          std::min(high, start + (voxel + 1) * pitch) - std::max(low, start + voxel * pitch);
      if (overlap <= 1e-9 * std::min(pitch, high - low)) continue;
      shares.push_back({voxel, overlap});
      sum += overlap;
    }
  }
  for (Share& share : shares) share.weight /= sum;
  return shares;
}

bool Region::stands_in(int substance) const {
  return model_.scene().substances[substance].material >=
         std::ssize(model_.description().materials) - stand_in_materials;
}

void Region::add_edge(const model::Edge& edge, std::map<MaterialId, int>& kinds) {
  const model::Raster& raster = model_.raster();
  const MaterialId id = raster.id_of(edge);
  if (id == fixed_edge || id >= raster.edges.size()) return;
  if (std::ranges::none_of(raster.edges[id].parts, [&](const model::Mixture::Part& part) {
        return part.share > 0 && stands_in(part.substance);
      }))
    return;
  const auto [kind, is_new] = kinds.try_emplace(id, static_cast<int>(kinds.size()));
  if (is_new) ids_of_kinds_.push_back(id);
  kinds_.push_back(kind->second);
  map_.edges()[indices_.emplace_back(raster.slab.index(edge))] = first_id_ + samples_.size();
  samples_.push_back({false, edge});
}

Complex Region::standing_permittivity(const Problem& problem, Index edge) const {
  return problem.system().table.permittivity[ids_of_kinds_[kinds_[edge]]];
}

std::vector<Region::Law> Region::laws(const Problem& problem) const {
  // Metal beside an edge scales its permittivity and adds to it. A second set of media shows by how much.
  deck::Description stepped{.rules = model_.description().rules, .materials = model_.description().materials};
  const Phasor standing = stepped.materials.back().eps;
  for (deck::Material& material : std::span(stepped.materials).last(stand_in_materials)) material.eps += 1;
  const model::Media stepped_media(stepped, model_.scene().substances, problem.hz());

  std::vector<Law> all;
  for (const MaterialId id : ids_of_kinds_) {
    const model::Mixture& mixture = model_.raster().edges[id];
    Law& law = all.emplace_back();
    for (const auto& [substance, share] : mixture.parts) {
      if (share == 0) continue;
      model::Mixture pure = mixture;
      pure.parts = model::Mixture::pure(substance).parts;
      const double weight = 1.0 * share / model::Mixture::whole;
      const Phasor eps = problem.media().on_edge(pure);
      const Phasor slope = stands_in(substance) ? stepped_media.on_edge(pure) - eps : 0;
      law.offset += weight * (eps - slope * standing);
      law.slope += weight * slope;
    }
  }
  return all;
}

template <class Visit>
void Region::for_each_voxel(Index edge, const Visit& visit) const {
  const auto& [c, at] = samples_[edge].where;
  for (const Share& z : shares_[2][c == 2][at[2]]) {
    for (const Share& y : shares_[1][c == 1][at[1]]) {
      const Index row = (Index{z.voxel} * box_.count[1] + y.voxel) * box_.count[0];
      for (const Share& x : shares_[0][c == 0][at[0]]) visit(row + x.voxel, x.weight * y.weight * z.weight);
    }
  }
}

std::span<const Complex> Region::write(std::span<const Law> laws, std::span<const Phasor> voxels,
                                       System& system) const {
  const Index edges = std::ssize(samples_);
  system.map = &map_;
  system.table.permittivity.resize(first_id_ + edges);
  system.table.lumped.resize(first_id_ + edges);
  if (!system.table.interfaces.empty()) system.table.interfaces.resize(first_id_ + edges);
  const std::span<Complex> own = std::span(system.table.permittivity).subspan(first_id_);
#pragma omp parallel for schedule(static)
  for (Index edge = 0; edge < edges; ++edge) {
    Phasor mean;
    for_each_voxel(edge, [&](Index voxel, double weight) { mean += weight * voxels[voxel]; });
    own[edge] = laws[kinds_[edge]].offset + laws[kinds_[edge]].slope * mean;
  }
  return own;
}

std::vector<Phasor> Region::to_voxels(std::span<const Law> laws, std::span<const Phasor> by_edge) const {
  std::vector<Phasor> by_voxel(box_.voxels());
  for (Index edge = 0; edge < std::ssize(by_edge); ++edge) {
    const Phasor by_mean = laws[kinds_[edge]].slope * by_edge[edge];
    for_each_voxel(edge, [&](Index voxel, double weight) { by_voxel[voxel] += weight * by_mean; });
  }
  return by_voxel;
}

}  // namespace oth::adjoint
