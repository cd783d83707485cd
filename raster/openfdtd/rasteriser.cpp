#include "raster/rasteriser.hpp"

#include <algorithm>
#include <cmath>

#include "raster/openfdtd/joins.hpp"
#include "raster/openfdtd/sampling.hpp"
#include "raster/scene_builder.hpp"

namespace oth::model {
namespace {

/// OpenFDTD's allowance in its inside tests.
constexpr double openfdtd_slack = 1e-6;

/// Refuses no body, and has no conductors with a surface impedance.
class OpenFdtdSceneBuilder final : public SceneBuilder {
 public:
  OpenFdtdSceneBuilder(const deck::Description& deck, const Mesh& mesh, Messages& messages)
      : SceneBuilder(deck, mesh, messages, mesh.tolerance()) {}

 private:
  void place_part(Snapper& snapper) override {
    const Piece piece = piece_of(0);
    const std::vector<Vec3> wire = wire_points();
    if (wire.empty()) return place_sampled(piece, snapper);
    Bounds course = Bounds::nowhere();
    for (const Piece& run : runs_along(wire, snapper, course)) add_piece(run);
  }

  /// OpenFDTD snaps only what is flat, and widens each range a little.
  void place_sampled(Piece piece, Snapper& snapper) {
    const double flat = openfdtd_slack * (domain_.size(0) + domain_.size(1) + domain_.size(2));
    const double slack = openfdtd_slack * std::hypot(domain_.size(0), domain_.size(1), domain_.size(2));
    const auto is_rod = [](const geometry::Patch& patch) { return patch.form == geometry::Patch::Form::rod; };
    const bool cylinder =
        piece.solid && piece.solid->plate() && std::ranges::any_of(piece.solid->patches(), is_rod);
    for (int axis = 0; axis < 3; ++axis) {
      if (!part().solid->has_flat_ends(axis)) continue;
      double& low = piece.bounds.low[axis];
      double& high = piece.bounds.high[axis];
      if (high - low < flat && (cylinder || !piece.solid)) {
        const int node = mesh_.nearest_node(axis, low);
        snapper.record(axis, low, node);
        low = high = mesh_.node(axis, node);
      }
      const double half = (high - low) / 2;
      const double allowance = std::max(slack * slack / (half + std::hypot(half, slack)), 1e-9 * slack);
      low -= allowance;
      high += allowance;
    }
    add_piece(piece);
  }
};

bool ends_strip(const Scene& scene, const Mesh& mesh, int axis, int end) {
  return std::ranges::any_of(scene.pieces, [&](const Piece& piece) {
    const auto spans = [&](int across) {
      return reaches(piece.bounds, across, 0, mesh) && reaches(piece.bounds, across, 1, mesh);
    };
    return scene.substances[piece.substance].metal && reaches(piece.bounds, axis, end, mesh) &&
           std::ranges::none_of(deck::axes_across(axis), spans);
  });
}

class OpenFdtdRasteriser final : public Rasteriser {
  Scene place_bodies(const deck::Description& deck, const Mesh& mesh, std::optional<Parts> /*united*/,
                     Messages& messages) const override {
    Scene scene = OpenFdtdSceneBuilder(deck, mesh, messages).build(drawn_parts(deck, openfdtd_slack));
    check_joined_metal(deck, scene, mesh, messages);
    return scene;
  }

  void fill(Raster& raster, const deck::Description& deck, const Mesh& mesh, const Scene& scene,
            const Elements& /*elements*/, std::vector<char>& seen, Messages& /*messages*/) const override {
    sample_materials(deck, scene, mesh, raster.slab, raster.edges, raster.map.edges(), raster.faces,
                     raster.map.magnetic() ? raster.map.faces() : nullptr, seen);
    for (int face = 0; face < 6; ++face) {
      raster.ends_openfdtd_strip[face] =
          mesh.end(face / 2, face % 2) == Boundary::mur && ends_strip(scene, mesh, face / 2, face % 2);
    }
  }

  /// Each edge stands for the cell above it.
  std::vector<double> end_areas(const Raster& raster, const Mesh& mesh, int axis, int end) const override {
    const int u = deck::axes_across(axis)[0];
    const int v = deck::axes_across(axis)[1];
    const auto span = [&](int a) {
      return mesh.node(a, mesh.end_site(a)) - mesh.node(a, mesh.first_site(a));
    };
    return sum_end_areas(raster, mesh, axis, end, span(u) * span(v), 1, [&](const Edge& edge) {
      return mesh.width(u, edge.at[u]) * mesh.width(v, edge.at[v]);
    });
  }

  /// The surface pass leaves inductors alone.
  int material_over_load(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
                         const deck::EdgeLoad& load, const Edge& edge) const override {
    return load.kind == deck::EdgeLoad::Kind::inductor ? -1 : material_spread_to(deck, scene, mesh, edge);
  }
};

}  // namespace

const Rasteriser& openfdtd_rasteriser() {
  static const OpenFdtdRasteriser rasteriser;
  return rasteriser;
}

}  // namespace oth::model
