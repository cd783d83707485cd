#include "metal/rims.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "metal/claims.hpp"
#include "metal/rim_field.hpp"

namespace oth::model::metal {
namespace {

using namespace geometry::vectors;

/// In cells. A strip that is wider has the field of a half plane, as far as the weights can tell.
constexpr double farthest_other_rim = 6;
/// A straight rim needs no more on cells of a fair shape. More would only come of a field that does not fit.
constexpr double most_open = 10;
/// In widths of the cells across a rim: up to this height the grid cannot follow its field.
constexpr double unresolved_height = 0.5;

/// The planes of nodes that lie within that height of a plate's rim, as under a solder mask, short of other
/// metal.
int thin_layers_by(const Lattice& lattice, const Rim& rim, int side) {
  if (!rim.sides[side] || lattice.drawing[rim.part].form != Part::Form::plate) return 0;
  const Mesh& mesh = lattice.mesh;
  const int normal = rim.normal, step = 2 * side - 1;
  const double cell = cells_along(mesh, rim.at, rim.outward) /
                      (std::abs(rim.outward[0]) + std::abs(rim.outward[1]) + std::abs(rim.outward[2]));
  const double reach = unresolved_height * std::min({cell, rim.gap, rim.width});
  Point3 node{};
  for (int axis = 0; axis < 3; ++axis) node[axis] = mesh.nearest_node(axis, rim.at[axis]);
  int layers = 0;
  for (; layers < most_more_layers; ++layers) {
    node[normal] = rim.planes[side] + step * (layers + 1);
    const double height = std::abs(mesh.node(normal, node[normal]) - mesh.node(normal, rim.planes[side]));
    if (height >= reach || node[normal] <= 0 || node[normal] >= mesh.cells(normal) || lattice.holds(node) ||
        lattice.holds(stepped(node, normal, step)))
      break;
  }
  return layers;
}

/// A thin cell on a node beyond the true rim takes the whole voltage up to that node.
double open_limit(const Mesh& mesh, const Rim& rim, const Edge& site, bool face) {
  if (!spans_cell(site, face, rim.normal) || rim.more_layers == std::array{0, 0}) return most_open;
  const double height = mesh.width(rim.normal, site.at[rim.normal]);
  return most_open * std::max(1.0, cells_along(mesh, rim.at, rim.outward) / height);
}

/// The dual face of an edge, or the dual edge of a face.
Bounds dual_of(const Mesh& mesh, const Edge& site, bool face) {
  Bounds dual;
  for (int axis = 0; axis < 3; ++axis) {
    dual.low[axis] = mesh.centre(axis, site.at[axis] - !spans_cell(site, face, axis));
    dual.high[axis] = mesh.centre(axis, site.at[axis]);
  }
  return dual;
}

/// One rim's static field on the grid. With t along the rim, E is the gradient of the potential and the curl
/// of t times the flux. H is the gradient of the flux and the curl of t times the potential. So a weight that
/// is the ratio of the two forms makes the grid's equations hold for the true field.
class RimOnGrid {
 public:
  /// The metal's surfaces lie `recess` further in than they are drawn.
  RimOnGrid(const Lattice& lattice, const Rim& rim, double inserted, double recess)
      : lattice_(lattice),
        mesh_(lattice.mesh),
        rim_(rim),
        tangent_(cross(rim.outward, geometry::unit_vector(rim.normal))),
        cell_(cells_along(mesh_, rim.at, rim.outward)),
        inserted_(inserted),
        recess_(recess),
        field_{rim.heights[1] - rim.heights[0] + inserted - 2 * recess, rim.width - 2 * recess} {}

  /// Not positive if the site cannot be weighed.
  double open(const Edge& site, bool face) const {
    if (bridges_gap(site, face)) return open_across_gap(site, face);
    const Bounds dual = dual_of(mesh_, site, face);
    const int axis = site.axis;
    if (!face) {
      const auto potential = [&](const Point3& node) {
        return owns(node) ? 0 : at(mesh_.position(node)).real();
      };
      return (potential(stepped(site.at, axis)) - potential(site.at)) / mesh_.length(site) /
             curl(dual, axis,
                  [&](const Vec3& from, const Vec3& to, int, int) { return mean(from, to).imag(); });
    }
    const Bounds rectangle{mesh_.position(site.at),
                           mesh_.position(stepped(stepped(site.at, (axis + 1) % 3), (axis + 2) % 3))};
    const double flux = curl(rectangle, axis, [&](const Vec3& from, const Vec3& to, int along, int side) {
      const Edge edge{along, stepped(site.at, 3 - axis - along, side)};
      const bool is_own = lattice_.is_metal(edge) && owns(edge.at) && owns(stepped(edge.at, along));
      return is_own || (is_drawn_metal(from) && is_drawn_metal(to)) ? 0 : mean(from, to).real();
    });
    return flux * dual.size(axis) / (at(dual.low).imag() - at(dual.high).imag());
  }

  /// Whether the site lies in the rim's plane and reaches from its metal to that beyond the gap.
  bool bridges_gap(const Edge& site, bool face) const {
    if (rim_.gap > 2 * cell_ || spans_cell(site, face, rim_.normal)) return false;
    std::array<bool, 2> reaches{};
    const auto [u, v] = geometry::axes_across(rim_.normal);
    for (int corner = 0; corner < 4; ++corner) {
      const Point3 node = stepped(stepped(site.at, u, corner % 2 && spans_cell(site, face, u)), v,
                                  corner / 2 && spans_cell(site, face, v));
      if (lattice_.holds(node)) reaches[out(mesh_.position(node)) > rim_.gap / 2] = true;
    }
    return reaches[0] && reaches[1];
  }

 private:
  double out(const Vec3& point) const { return dot(point - rim_.at, rim_.outward) + recess_; }

  /// The thickness that a flat sheet stands for moves nothing that is drawn, so it is inserted into space.
  double up(double height) const {
    const double above = height - (rim_.heights[0] + rim_.heights[1]) / 2;
    return std::abs(above) < lattice_.drawing.slack() ? 0 : above + std::copysign(inserted_ / 2, above);
  }

  std::complex<double> at(const Vec3& point) const { return field_(out(point), up(point[rim_.normal])); }

  /// What lies on the surface recedes with it, also past the end of the rim.
  bool is_drawn_metal(const Vec3& point) const {
    const double slack = lattice_.drawing.slack();
    return out(point) - recess_ < slack && out(point) > -rim_.width &&
           point[rim_.normal] > rim_.heights[0] - slack && point[rim_.normal] < rim_.heights[1] + slack;
  }

  /// Whether a node is part of this rim's metal, as opposed to a neighbour's.
  bool owns(const Point3& node) const {
    const int plane = node[rim_.normal];
    const double slack = lattice_.drawing.slack();
    return lattice_.holds(node) && out(mesh_.position(node)) < std::min(0.75 * cell_, rim_.gap / 2) &&
           mesh_.centre(rim_.normal, plane) >= rim_.heights[0] - slack &&
           mesh_.centre(rim_.normal, plane - 1) <= rim_.heights[1] + slack;
  }

  /// Along a segment of one height, by Gauss's rule of two points between the rims.
  std::complex<double> mean(const Vec3& from, const Vec3& to) const {
    const double low = std::min(out(from), out(to));
    const double high = std::max(out(from), out(to));
    const double height = up(from[rim_.normal]);
    if (high - low < 1e-9 * cell_) return field_(low, height);
    const std::array stops{low, std::clamp(-field_.width, low, high), std::clamp(0.0, low, high), high};
    std::complex<double> sum;
    for (int piece = 0; piece < 3; ++piece) {
      const double half = (stops[piece + 1] - stops[piece]) / 2;
      for (int point = 0; point < 2 && half > 0; ++point)
        sum += half * field_(stops[piece] + half * (1 + (2 * point - 1) * std::numbers::inv_sqrt3), height);
    }
    return sum / (high - low);
  }

  /// The mean curl over a rectangle of the tangent times a function, which `mean_of` averages along a side.
  template <class Mean>
  double curl(const Bounds& rectangle, int normal, const Mean& mean_of) const {
    double sum = 0;
    for (int side = 0; side < 4; ++side) {
      const int along = (normal + 1 + side / 2) % 3;
      const int across = 3 - normal - along;
      if (tangent_[along] == 0) continue;
      Vec3 from = rectangle.low;
      Vec3 to = rectangle.high;
      from[across] = to[across] = (side % 2 == 0 ? rectangle.low : rectangle.high)[across];
      const double sign = side == 0 || side == 3 ? 1 : -1;
      sum += sign * tangent_[along] * mean_of(from, to, along, side % 2) / rectangle.size(across);
    }
    return sum;
  }

  double open_across_gap(const Edge& site, bool face) const {
    const int normal = rim_.normal;
    const Bounds dual = dual_of(mesh_, site, face);
    double crossed = 0;
    for (const int axis : geometry::axes_across(normal)) {
      if (spans_cell(site, face, axis))
        crossed += std::abs(rim_.outward[axis]) * mesh_.width(axis, site.at[axis]);
    }
    return dual.size(normal) / crossed /
           slot_flux(rim_.gap + 2 * recess_, field_.thickness, up(dual.low[normal]), up(dual.high[normal]));
  }

  const Lattice& lattice_;
  const Mesh& mesh_;
  const Rim& rim_;
  Vec3 tangent_;
  double cell_;
  double inserted_;
  double recess_;
  RimField field_;
};

/// Says where the medium beside the rim is found, and how the edge would be weighed without the thickness.
void add_thin_form(const Lattice& lattice, const Rim& rim, const Edge& edge, double inserted,
                   Weight& weight) {
  const Mesh& mesh = lattice.mesh;
  const double slack = lattice.drawing.slack();
  const int plane = std::clamp(edge.at[rim.normal], rim.planes[0], rim.planes[1]);
  const double height = mesh.node(rim.normal, plane);
  Rim thin = rim;
  thin.heights.fill(std::clamp(centre_of(mesh, edge, false)[rim.normal], rim.heights[0], rim.heights[1]));
  if (std::abs(thin.heights[0] - height) > slack) return;
  ThinForm& form = weight.thin[rim.normal];
  form.open = std::clamp(RimOnGrid(lattice, thin, 0, 0).open(edge, false), Weight::least_open,
                         open_limit(mesh, rim, edge, false));
  static_assert(most_more_layers + 1 < ThinForm::reach);
  const int end = rim.outward[edge.axis] > 0, above = plane - edge.at[rim.normal];
  if (inserted > 0 || rim.heights[0] < height - slack) form.beside |= ThinForm::bit(end, above - 1);
  if (inserted > 0 || rim.heights[1] > height + slack) form.beside |= ThinForm::bit(end, above);
}

/// Surfaces that face the rim from the other side of the site stay as they were measured.
std::optional<Weight> weigh_site(const Lattice& lattice, const Rim& rim, const Claim& claim) {
  // The via's magnetic field passes a pad as if it were not there.
  if (rim.of_pad && claim.face && spans_cell(claim.site, true, rim.normal)) return {};
  const Part& part = lattice.drawing[rim.part];
  const double drawn = rim.heights[1] - rim.heights[0];
  const double inserted = drawn == 0 ? part.thickness : 0;
  const RimOnGrid field(lattice, rim, inserted, 0);
  const double open = field.open(claim.site, claim.face);
  // A site that the rim's field does not reach gives zero, but for rounding.
  if (!(open > 1e-6) || !std::isfinite(open)) return {};

  const double most = open_limit(lattice.mesh, rim, claim.site, claim.face);
  Weight weight;
  Surface& own = weight.surfaces[0];
  const double above =
      centre_of(lattice.mesh, claim.site, claim.face)[rim.normal] - (rim.heights[0] + drawn / 2);
  const bool stands = spans_cell(claim.site, claim.face, rim.normal);
  own = {stands ? geometry::unit_vector(rim.normal, above > 0 ? 1 : -1) : rim.outward,
         1 - std::min(open, most), 0, rim.part};
  if (claim.face && part.lossy && drawn + inserted > 0 && open < most) {
    const double recess =
        1e-4 * std::min({drawn + inserted, rim.width, cells_along(lattice.mesh, rim.at, rim.outward)});
    // No face may have a gain.
    own.skin =
        std::max(RimOnGrid(lattice, rim, inserted, recess).open(claim.site, true) - open, 0.0) / recess;
  }
  if (!claim.face && drawn + inserted > 0) add_thin_form(lattice, rim, claim.site, inserted, weight);

  const SiteMap<Weight>& known = claim.face ? lattice.faces : lattice.edges;
  const Weight* const before = known.find(lattice.mesh.wrapped(claim.site));
  if (before == nullptr || field.bridges_gap(claim.site, claim.face)) return weight;
  for (const Surface& surface : before->surfaces) {
    if (dot(normalised(surface.normal), own.normal) < -0.5) weight.surfaces[1] = surface;
  }
  return weight;
}

/// The mean of what the nearest rims give. The claims are those of one site, the nearest first.
std::optional<Weight> mean_weight(const Lattice& lattice, const std::vector<Rim>& rims,
                                  std::span<const Claim> claims) {
  MeanWeight mean;
  for (const Claim& claim : claims) {
    if (claim.distance > claims[0].distance + lattice.drawing.slack()) break;
    if (const std::optional<Weight> weight = weigh_site(lattice, rims[claim.rim], claim)) mean.add(*weight);
  }
  return mean.value();
}

/// Whether two rims of a plate meet in a corner that points outwards.
bool form_corner(const Lattice& lattice, const Rim& a, const Rim& b) {
  const double turn = dot(a.outward, b.outward);
  return lattice.drawing[a.part].form == Part::Form::plate && a.normal == b.normal && a.planes == b.planes &&
         std::abs(turn) < 0.8 && dot(b.at - a.at, a.outward) < 0 && dot(a.at - b.at, b.outward) < 0;
}

/// At a corner, each rim takes its share from what stands on the plate. A site in its plane goes by the rim
/// that it lies further out from.
std::optional<Weight> settle_from(const Lattice& lattice, const std::vector<Rim>& rims,
                                  std::span<const Claim> claims, const Claim& first) {
  const Rim& rim = rims[first.rim];
  // Rounding must not choose between equally near rims of two planes.
  const auto rivals = [&](const Claim& other) {
    return other.distance <= claims[0].distance + lattice.drawing.slack() &&
           rims[other.rim].normal != rim.normal;
  };
  if (std::ranges::any_of(claims, rivals)) return mean_weight(lattice, rims, claims);
  // Any of the equally near pieces may be the one at the corner.
  const auto second = std::ranges::find_if(claims, [&](const Claim& other) {
    return std::ranges::any_of(claims, [&](const Claim& near) {
      return near.distance <= claims[0].distance + lattice.drawing.slack() && other.site == near.site &&
             dot(rims[near.rim].outward, rim.outward) > 0.8 &&
             form_corner(lattice, rims[near.rim], rims[other.rim]);
    });
  });
  if (second == claims.end()) return mean_weight(lattice, rims, claims);
  const Rim& other = rims[second->rim];
  const auto weight_along = [&](const Rim& side) {
    std::vector<Claim> own(claims.begin(), claims.end());
    std::erase_if(own, [&](const Claim& claim) { return dot(rims[claim.rim].outward, side.outward) < 0.8; });
    return mean_weight(lattice, rims, own);
  };
  std::optional<Weight> weight = weight_along(rim);
  const std::optional<Weight> more = weight_along(other);
  if (!weight || !more) return weight ? weight : more;
  if (!spans_cell(first.site, first.face, rim.normal)) {
    const Vec3 centre = centre_of(lattice.mesh, first.site, first.face);
    const double lead = dot(centre - rim.at, rim.outward) - dot(centre - other.at, other.outward);
    if (std::abs(lead) < lattice.drawing.slack()) return mean_weight(lattice, rims, claims);
    return lead > 0 ? weight : more;
  }
  Surface& own = weight->surfaces[0];
  double base = 1;
  Surface flat;
  const SiteMap<Weight>& known = first.face ? lattice.faces : lattice.edges;
  if (const Weight* const before = known.find(lattice.mesh.wrapped(first.site))) {
    for (const Surface& surface : before->surfaces) flat = surface.normal == own.normal ? surface : flat;
    base = before->stretch * std::max(1 - flat.taken, Weight::least_open);
  }
  own.taken = 1 - std::min((1 - own.taken) * (1 - more->surfaces[0].taken) / base,
                           open_limit(lattice.mesh, rim, first.site, first.face));
  own.skin = std::max(own.skin + more->surfaces[0].skin - flat.skin, 0.0);
  for (int axis = 0; axis < 3; ++axis) weight->thin[axis].open *= more->thin[axis].open;
  return weight;
}

/// Each of the equally near rims leads in turn, since their order goes by the axes.
std::optional<Weight> settle_claims(const Lattice& lattice, const std::vector<Rim>& rims,
                                    std::span<const Claim> claims) {
  MeanWeight mean;
  for (std::size_t n = 0; n < claims.size(); ++n) {
    if (claims[n].distance > claims[0].distance + lattice.drawing.slack()) break;
    const Rim& rim = rims[claims[n].rim];
    const auto is_same_rim = [&](const Claim& other) {
      return rims[other.rim].planes == rim.planes && dot(rims[other.rim].outward, rim.outward) > 1 - 1e-9;
    };
    if (std::ranges::any_of(claims.first(n), is_same_rim)) continue;
    if (const std::optional<Weight> weight = settle_from(lattice, rims, claims, claims[n])) mean.add(*weight);
  }
  return mean.value();
}

}  // namespace

double cells_along(const Mesh& mesh, const Vec3& point, const Vec3& direction) {
  double span = 0;
  for (int axis = 0; axis < 3; ++axis) {
    // A point on a mesh line has a cell on each side.
    const double slack = 1000 * mesh.tolerance();
    if (direction[axis] == 0) continue;
    span += std::abs(direction[axis]) *
            std::max(mesh.width_at(axis, point[axis] - slack), mesh.width_at(axis, point[axis] + slack));
  }
  return span;
}

double rim_reach(const Mesh& mesh, const Rim& rim) {
  return farthest_other_rim * std::max(cells_along(mesh, rim.at, rim.outward),
                                       cells_along(mesh, rim.at, geometry::unit_vector(rim.normal)));
}

void measure_across(Rim& rim, const Runs& runs, double slack) {
  const std::span<const Run> own = meeting(runs, {-4 * slack, 4 * slack});
  if (own.empty()) return;
  if (own[0].low.is_surface()) rim.width = std::max(-own[0].low.at, slack);
  if (own.data() != &runs.back()) rim.gap = std::max(own.data()[1].low.at, slack);
}

bool has_wall(const Lattice& lattice, const Rim& rim, int plane, int side) {
  const auto [u, v] = geometry::axes_across(rim.normal);
  const int across = std::abs(rim.outward[u]) > std::abs(rim.outward[v]) ? u : v;
  Point3 at{};
  at[rim.normal] = plane + side - 1;
  at[across] = lattice.mesh.nearest_node(across, rim.at[across]);
  at[u + v - across] = lattice.mesh.cell_at(u + v - across, rim.at[u + v - across]);
  return lattice.is_closed({across, at});
}

void weigh_rims(Lattice& lattice, std::vector<Rim> rims) {
  for (Rim& rim : rims) rim.more_layers = {thin_layers_by(lattice, rim, 0), thin_layers_by(lattice, rim, 1)};
  weigh_claimed_sites(lattice, rims,
                      [&](std::span<const Claim> claims) { return settle_claims(lattice, rims, claims); });
}

}  // namespace oth::model::metal
