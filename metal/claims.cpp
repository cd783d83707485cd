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

/// Visits the claims of a rim on the sites in a column across its plane. `cells` says along which of that
/// plane's axes they span a cell. `half` is half the rim's length.
template <class Visit>
void claim_column(const Mesh& mesh, const Rim& rim, double half, Point3 at, std::array<bool, 3> cells,
                  const Visit& visit) {
  const int normal = rim.normal;
  const auto [u, v] = geometry::axes_across(normal);
  Vec3 offset{};
  for (const int axis : {u, v})
    offset[axis] = (cells[axis] ? mesh.centre(axis, at[axis]) : mesh.node(axis, at[axis])) - rim.at[axis];
  const Vec3 tangent = cross(rim.outward, geometry::unit_vector(normal));
  // Slanted pieces overlap, since they are unevenly spaced, and a plate takes nodes beyond its corners.
  const double beyond = std::max(std::abs(dot(offset, tangent)) - 1.001 * half, 0.0);
  if (beyond > (geometry::axis_of(tangent) < 0 ? 2 * half : 0)) return;
  const double out = dot(offset, rim.outward);
  double cell = 0;
  for (const int axis : {u, v}) {
    const bool behind = !cells[axis] && out * rim.outward[axis] > 0;
    cell += std::abs(rim.outward[axis]) * mesh.width(axis, at[axis] - behind);
  }
  if (std::abs(out) > 0.999 * cell) return;

  for (const bool stands : {false, true}) {
    cells[normal] = stands;
    const auto spanned = std::ranges::count(cells, true);
    if (spanned % 3 == 0) continue;
    const bool face = spanned == 2;
    const auto axis = static_cast<int>(std::ranges::find(cells, !face) - cells.begin());
    if (axis != normal && std::abs(rim.outward[axis]) < least_outward_part) continue;
    int& plane = at[normal];
    const int end = rim.planes[1] + (!stands || rim.sides[1]) + rim.more_layers[1];
    for (plane = rim.planes[0] - (stands && rim.sides[0]) - rim.more_layers[0]; plane < end; ++plane) {
      const double height = stands ? mesh.centre(normal, plane) : mesh.node(normal, plane);
      // Half way up the rim, its field has no part along the normal.
      if (stands && std::abs(height - (rim.heights[0] + rim.heights[1]) / 2) < mesh.width(normal, plane) / 10)
        continue;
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
    const double half = cells_along(mesh_, rim.at, cross(rim.outward, geometry::unit_vector(rim.normal))) / 2;
    const auto claim = [&](const Edge& site, bool face, double distance) {
      const Edge stored = mesh_.wrapped(site);
      if (!bundle_.contains(stored.at)) return;
      claims_.push_back({{distance, index, site, face},
                         std::exchange(latest_[number_of(stored, face)], static_cast<int>(claims_.size()))});
    };
    Box columns = nodes_by(mesh_, rim);
    columns.high[rim.normal] = columns.low[rim.normal] + 1;
    for_each_site(columns, [&](const Point3& at) {
      Point3 stored = mesh_.wrapped({0, at}).at;
      stored[rim.normal] = bundle_.low[rim.normal];
      if (!bundle_.contains(stored)) return;
      for (int kind = 0; kind < 4; ++kind) {
        std::array<bool, 3> cells{};
        cells[u] = kind % 2 == 1;
        cells[v] = kind / 2 == 1;
        if (at[u] + cells[u] < columns.high[u] && at[v] + cells[v] < columns.high[v])
          claim_column(mesh_, rim, half, at, cells, claim);
      }
    });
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
