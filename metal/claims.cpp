#include "metal/claims.hpp"

#include <algorithm>
#include <cmath>

namespace oth::model::metal {
namespace {

using namespace geometry::vectors;

/// A site whose field lies this nearly along the rim has no part in the singular field.
constexpr double least_outward_part = 1e-3;
/// The window is cut into bundles of so many rows along x each way. Only the claims on one are held at a
/// time.
constexpr int bundle_side = 8;

/// The nodes at which the sites that a rim may claim start.
Box nodes_by(const Mesh& mesh, const Rim& rim) {
  const int reach = geometry::axis_of(rim.outward) < 0 ? 2 : 1;
  Box nodes;
  for (const int axis : geometry::axes_across(rim.normal)) {
    nodes.low[axis] = mesh.cell_at(axis, rim.at[axis]) - reach;
    nodes.high[axis] = nodes.low[axis] + 2 * reach + 2;
  }
  nodes.low[rim.normal] = rim.planes[0] - rim.sides[0] - rim.more_layers[0];
  nodes.high[rim.normal] = rim.planes[1] + 1 + rim.more_layers[1];
  return nodes;
}

/// A node or a cell on one of the axes of a rim's plane.
struct Station {
  int index = 0;
  bool spans_cell = false;
  /// Of the node or the cell's centre, from the rim.
  double offset = 0;
};

/// The direction and the length of a rim.
struct RimLine {
  Vec3 tangent{};
  double half_length = 0;
  bool slanted = false;

  RimLine(const Mesh& mesh, const Rim& rim)
      : tangent(cross(rim.outward, geometry::unit_vector(rim.normal))),
        half_length(cells_along(mesh, rim.at, tangent) / 2),
        slanted(geometry::axis_of(tangent) < 0) {}

  /// How far a position along the tangent lies past the rim's end.
  double beyond(double along) const { return std::max(std::abs(along) - 1.001 * half_length, 0.0); }
};

/// Visits the claims of a rim on the sites in a column across its plane.
template <class Visit>
void claim_column(const Mesh& mesh, const Rim& rim, const RimLine& line, const Station& on_u,
                  const Station& on_v, const Visit& visit) {
  const int normal = rim.normal;
  const auto [u, v] = geometry::axes_across(normal);
  const auto part_along = [&, u = u, v = v](const Vec3& direction) {
    return on_u.offset * direction[u] + on_v.offset * direction[v];
  };
  // Slanted pieces overlap, since they are unevenly spaced, and a plate takes nodes beyond its corners.
  const double beyond = line.beyond(part_along(line.tangent));
  if (beyond > 2 * line.half_length) return;
  const double out = part_along(rim.outward);
  const auto cell_on = [&](int axis, const Station& station) {
    const bool behind = !station.spans_cell && out * rim.outward[axis] > 0;
    return std::abs(rim.outward[axis]) * mesh.width(axis, station.index - behind);
  };
  if (std::abs(out) > 0.999 * (cell_on(u, on_u) + cell_on(v, on_v))) return;

  for (const bool stands : {false, true}) {
    if (on_u.spans_cell == stands && on_v.spans_cell == stands) continue;
    // An edge spans a cell along its axis alone, and a face along the other two.
    const bool face = on_u.spans_cell + on_v.spans_cell + stands == 2;
    const int axis = on_u.spans_cell != face ? u : on_v.spans_cell != face ? v : normal;
    if (axis != normal && std::abs(rim.outward[axis]) < least_outward_part) continue;
    const int end = rim.planes[1] + (!stands || rim.sides[1]) + rim.more_layers[1];
    for (int plane = rim.planes[0] - (stands && rim.sides[0]) - rim.more_layers[0]; plane < end; ++plane) {
      const double height = stands ? mesh.centre(normal, plane) : mesh.node(normal, plane);
      // Half way up the rim, its field has no part along the normal.
      if (stands && std::abs(height - (rim.heights[0] + rim.heights[1]) / 2) < mesh.width(normal, plane) / 10)
        continue;
      const Point3 at{normal == 0 ? plane : on_u.index,
                      normal == 1 ? plane : (normal == 0 ? on_u : on_v).index,
                      normal == 2 ? plane : on_v.index};
      visit(Edge{axis, at}, face, std::hypot(out, beyond, height - rim.at[normal]));
    }
  }
}

/// One thread's claims on one bundle of rows after another.
class BundleClaims {
 public:
  explicit BundleClaims(const Lattice& lattice) : lattice_(lattice), mesh_(lattice.mesh) {}

  void start(const Box& bundle) {
    bundle_ = bundle;
    claims_.clear();
    latest_.assign(6 * bundle.sites(), none);
  }

  void add(const Rim& rim, int index) {
    const auto [u, v] = geometry::axes_across(rim.normal);
    const RimLine line(mesh_, rim);
    const Box nodes = nodes_by(mesh_, rim);
    list_stations(rim, line, nodes, u, stations_[0]);
    list_stations(rim, line, nodes, v, stations_[1]);
    const auto claim = [&](const Edge& site, bool face, double distance) {
      const Edge stored = mesh_.wrapped(site);
      if (!bundle_.contains(stored.at)) return;
      claims_.push_back({{distance, index, site, face},
                         std::exchange(latest_[number_of(stored, face)], static_cast<int>(claims_.size()))});
    };
    for (const Station& on_v : stations_[1]) {
      for (const Station& on_u : stations_[0]) claim_column(mesh_, rim, line, on_u, on_v, claim);
    }
  }

  /// Calls `visit(site, face, claims)`.
  template <class Visit>
  void for_each_claimed_site(const Visit& visit) {
    for (const int latest : latest_) {
      if (latest == none) continue;
      const bool face = claims_[latest].claim.face;
      const Edge site = mesh_.wrapped(claims_[latest].claim.site);
      if (!lattice_.has(site, face) || (face ? lattice_.is_closed(site) : lattice_.is_metal(site))) continue;
      of_site_.clear();
      for (int n = latest; n != none; n = claims_[n].earlier) of_site_.push_back(claims_[n].claim);
      std::sort(of_site_.begin(), of_site_.end());
      visit(site, face, of_site_);
    }
  }

 private:
  static constexpr int none = -1;

  struct Linked {
    Claim claim;
    /// On the same site.
    int earlier = none;
  };

  /// Those in the bundle. Along a rim that does not slant, only those abreast of it.
  void list_stations(const Rim& rim, const RimLine& line, const Box& nodes, int axis,
                     std::vector<Station>& stations) const {
    stations.clear();
    for (int index = nodes.low[axis]; index < nodes.high[axis]; ++index) {
      const int stored = mesh_.periodic(axis) ? (index + mesh_.cells(axis)) % mesh_.cells(axis) : index;
      if (stored < bundle_.low[axis] || stored >= bundle_.high[axis]) continue;
      for (const bool cell : {false, true}) {
        const double offset = (cell ? mesh_.centre(axis, index) : mesh_.node(axis, index)) - rim.at[axis];
        const bool abreast = line.slanted || line.beyond(offset * line.tangent[axis]) == 0;
        if (abreast && index + cell < nodes.high[axis]) stations.push_back({index, cell, offset});
      }
    }
  }

  Index number_of(const Edge& site, bool face) const {
    const Index row = (site.at[2] - bundle_.low[2]) * bundle_.size(1) + site.at[1] - bundle_.low[1];
    return (6 * row + 3 * face + site.axis) * bundle_.size(0) + site.at[0] - bundle_.low[0];
  }

  const Lattice& lattice_;
  const Mesh& mesh_;
  Box bundle_;
  std::vector<Linked> claims_;
  /// By site of the bundle.
  std::vector<int> latest_;
  std::vector<Claim> of_site_;
  std::array<std::vector<Station>, 2> stations_;
};

}  // namespace

void weigh_claimed_sites(Lattice& lattice, const std::vector<Rim>& rims,
                         const std::function<std::optional<Weight>(std::span<const Claim>)>& settle) {
  const Box& window = lattice.window;
  const int across = (window.size(1) + bundle_side - 1) / bundle_side;
  std::vector<std::vector<int>> rims_by_bundle(Index{across} *
                                               ((window.size(2) + bundle_side - 1) / bundle_side));
  for (int rim = 0; rim < std::ssize(rims); ++rim) {
    Box rows = nodes_by(lattice.mesh, rims[rim]);
    rows.high[0] = (rows.low[0] = window.low[0]) + 1;
    for_each_site(rows, [&](const Point3& row) {
      const Point3 at = lattice.mesh.wrapped({0, row}).at;
      if (!window.contains(at)) return;
      std::vector<int>& near = rims_by_bundle[(at[2] - window.low[2]) / bundle_side * across +
                                              (at[1] - window.low[1]) / bundle_side];
      if (near.empty() || near.back() != rim) near.push_back(rim);
    });
  }
#pragma omp parallel
  {
    BundleClaims claims(lattice);
#pragma omp for schedule(dynamic)
    for (int n = 0; n < static_cast<int>(rims_by_bundle.size()); ++n) {
      if (rims_by_bundle[n].empty()) continue;
      Box bundle = window;
      bundle.low[1] += n % across * bundle_side;
      bundle.low[2] += n / across * bundle_side;
      for (const int axis : {1, 2})
        bundle.high[axis] = std::min(bundle.low[axis] + bundle_side, window.high[axis]);
      claims.start(bundle);
      for (const int rim : rims_by_bundle[n]) claims.add(rims[rim], rim);
      claims.for_each_claimed_site([&](const Edge& site, bool face, std::span<const Claim> own) {
        if (const std::optional<Weight> weight = settle(own))
          (face ? lattice.faces : lattice.edges)[site] = *weight;
      });
      bundle.high[0] = bundle.low[0] + 1;
      for_each_site(bundle, [&](const Point3& row) {
        lattice.edges.trim(row);
        lattice.faces.trim(row);
      });
    }
  }
}

}  // namespace oth::model::metal
