#include "metal/seams.hpp"

#include <algorithm>
#include <cmath>

#include "metal/claims.hpp"

namespace oth::model::metal {
namespace {

/// On each side of a site's middle. A seam on a mesh line is met exactly, and any other within 1/16 of a
/// cell.
constexpr int seam_samples = 4;
/// In cells from the open end of a face: how far a slanted surface is looked for, across the face's breadth.
constexpr double slanted_seam_reach = 1.5;

struct MetalShare {
  int part = 0;
  double share = 0;
};

bool is_plate(const Part& part) { return part.form == Part::Form::plate; }

bool may_form_seam(const Part& a, const Part& b) {
  if (!a.adds || !b.adds || a.substance == b.substance || a.form == Part::Form::line ||
      b.form == Part::Form::line)
    return false;
  if (is_plate(a) && is_plate(b))
    return a.axis == b.axis && a.planes[0] <= b.planes[1] && b.planes[0] <= a.planes[1];
  return is_plate(a) ? a.hides(b) : !is_plate(b) || b.hides(a);
}

/// Neither the nodes nor the corners of a site need show such a slab.
bool is_near_inlay(const Lattice& lattice, const Edge& site, const Part& own) {
  if (own.form != Part::Form::solid || own.leaky) return false;
  Bounds round;
  for (int axis = 0; axis < 3; ++axis) {
    round.low[axis] = lattice.mesh.node(axis, site.at[axis] - 1);
    round.high[axis] = lattice.mesh.node(axis, site.at[axis] + 1);
  }
  return std::ranges::any_of(lattice.drawing.near(round),
                             [&](int part) { return lattice.drawing[part].inlaid; });
}

/// Whether other metal lies round a site, which may form a seam with this part's.
bool is_near_seam(const Lattice& lattice, const Edge& site, bool face, const Part& own) {
  if (!own.at_seam) return false;
  Box nodes = Box::around(site.at);
  for (int axis = 0; axis < 3; ++axis) {
    --nodes.low[axis];
    nodes.high[axis] += 1 + spans_cell(site, face, axis);
  }
  bool found = false;
  for_each_site(nodes, [&](const Point3& node) {
    if (found || !lattice.holds(node)) return;
    // A solid owns the nodes of a plate that lies on it.
    found = may_form_seam(own, lattice.drawing[lattice.owner(node)]) ||
            (face && lattice.holds(node, Lattice::inside) && lattice.holds(node, Lattice::in_plate));
  });
  return found || is_near_inlay(lattice, site, own);
}

/// What a site stands for along an axis: its low end, its middle and its high end.
std::array<double, 3> stops_of(const Mesh& mesh, const Edge& site, bool face, int axis) {
  const int i = site.at[axis];
  return spans_cell(site, face, axis)
             ? std::array{mesh.node(axis, i), mesh.centre(axis, i), mesh.node(axis, i + 1)}
             : std::array{mesh.centre(axis, i - 1), mesh.node(axis, i), mesh.centre(axis, i)};
}

/// The two metals that have most of a site's extent across the axis `along`. `part_at` gives the part for a
/// point of that, or a negative number.
template <class PartAt>
std::array<MetalShare, 2> shares_of_metals(const Lattice& lattice, const Edge& site, bool face, int part,
                                           int along, const PartAt& part_at) {
  const Drawing& drawing = lattice.drawing;
  const Part& own = drawing[part];
  Box samples = Box::around({});
  for (const int axis : geometry::axes_across(along)) {
    if (!is_plate(own) || axis != own.axis) samples.high[axis] = 2 * seam_samples;
  }
  const auto take = [&](const Point3& sample) {
    Vec3 point = centre_of(lattice.mesh, site, face);
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      if (samples.size(axis) == 1) continue;
      const std::array<double, 3> stops = stops_of(lattice.mesh, site, face, axis);
      const int half = sample[axis] / seam_samples;
      point[axis] =
          std::lerp(stops[half], stops[half + 1], (sample[axis] % seam_samples + 0.5) / seam_samples);
      weight *= stops[half + 1] - stops[half];
    }
    const int met = part_at(point);
    const bool counts =
        met >= 0 && (drawing[met].substance == own.substance || may_form_seam(own, drawing[met]));
    return MetalShare{counts ? met : -1, weight};
  };
  const auto is_own_corner = [&](int corner) {
    Point3 sample{};
    for (const int axis : geometry::axes_across(along)) {
      sample[axis] = corner % 2 * (samples.size(axis) - 1);
      corner /= 2;
    }
    const int met = take(sample).part;
    return met >= 0 && drawing[met].substance == own.substance;
  };
  const std::array<MetalShare, 2> undivided{{{part, 1}, {part, 0}}};
  if (std::ranges::all_of(std::array{0, 1, 2, 3}, is_own_corner) && !is_near_inlay(lattice, site, own))
    return undivided;

  std::vector<MetalShare> found{{part, 0}};
  for_each_site(samples, [&](const Point3& sample) {
    const MetalShare met = take(sample);
    if (met.part < 0) return;
    auto known = std::ranges::find_if(found, [&](const MetalShare& other) {
      return drawing[other.part].substance == drawing[met.part].substance;
    });
    if (known == found.end()) known = found.insert(known, {met.part, 0});
    known->share += met.share;
  });
  if (found.size() == 1) return undivided;
  std::ranges::sort(found, {}, [](const MetalShare& one) { return std::pair(-one.share, one.part); });
  const double both = found[0].share + found[1].share;
  return {{{found[0].part, found[0].share / both}, {found[1].part, found[1].share / both}}};
}

/// It tells what lies just before a point, as the lattice does of the middle of an edge.
Ray probe_at(const Drawing& drawing, const Vec3& point, int axis) {
  return {point, geometry::unit_vector(axis), {-2 * drawing.slack(), -drawing.slack() / 8}};
}

int plane_nearest(const Part& plate, const Edge& site) {
  return std::clamp(site.at[plate.axis], plate.planes[0], plate.planes[1]);
}

/// In the solids, and with a plate in the plates of its plane too.
Runs metal_along(const Drawing& drawing, const Part& own, const Edge& site, const Ray& ray) {
  return is_plate(own) ? drawing.in_plane(own.axis, plane_nearest(own, site), ray) : drawing.solids(ray);
}

/// Where a ray enters metal from outside, or else its start if that is in metal.
std::optional<RunEnd> entry_of(const Runs& runs, double slack) {
  if (runs.empty()) return {};
  const auto gap = std::ranges::adjacent_find(
      runs, [&](const Run& a, const Run& b) { return b.low.at > a.high.at + slack; });
  return (runs[0].low.is_surface() || gap == runs.end() ? runs[0] : gap[1]).low;
}

/// Whether unbroken metal leads across an edge's dual face, from a point to some of the own part's metal.
bool is_joined_across(const Lattice& lattice, const Part& own, const Edge& edge, Vec3 point) {
  const Drawing& drawing = lattice.drawing;
  const auto is_own = [&](const Run& piece) { return drawing[piece.low.part].substance == own.substance; };
  point[edge.axis] -= drawing.slack();
  for (const int axis : geometry::axes_across(edge.axis)) {
    if (is_plate(own) && axis == own.axis) continue;
    const std::array<double, 3> stops = stops_of(lattice.mesh, edge, false, axis);
    const Runs pieces = metal_along(drawing, own, edge, Ray::along(axis, point, {stops[0], stops[2]}));
    for (const Run& whole : merged(pieces, drawing.slack())) {
      if (whole.overlap({point[axis], point[axis]}) >= 0 &&
          std::ranges::any_of(meeting(pieces, {whole.low.at, whole.high.at}), is_own))
        return true;
    }
  }
  return false;
}

/// Looks from the open end of a face at one of its surfaces.
class SurfaceView {
 public:
  SurfaceView(const Lattice& lattice, const Edge& face, const Surface& surface)
      : drawing_(lattice.drawing),
        own_(drawing_[surface.part]),
        face_(face),
        along_(main_axis(surface.normal)),
        rises_(surface.normal[along_] > 0),
        flat_(geometry::axis_of(surface.normal) >= 0),
        stops_(stops_of(lattice.mesh, face, true, along_)) {}

  int along() const { return along_; }

  /// The part that shows at a point, or -1.
  int operator()(Vec3 point) const {
    const double slack = drawing_.slack();
    const double reach = (flat_ ? 1 : slanted_seam_reach) * (stops_[2] - stops_[0]) + 4 * slack;
    point[along_] = stops_[rises_ ? 2 : 0];
    const Ray ray{point, geometry::unit_vector(along_, rises_ ? -1 : 1), {0, reach}};
    const bool at_rim = is_plate(own_) && along_ != own_.axis;
    std::optional<RunEnd> met =
        entry_of(at_rim ? metal_along(drawing_, own_, face_, ray) : drawing_.solids(ray), slack);
    // A wall that rises from a plate has faces of its own.
    if (met && is_plate(own_) && (at_rim ? !is_plate(drawing_[met->part]) : !met->is_surface())) met.reset();
    if (at_rim || !flat_) return met ? met->part : -1;

    const int plane = is_plate(own_) ? plane_nearest(own_, face_) : face_.at[along_] + !rises_;
    const Runs level = drawing_.in_plane(along_, plane, probe_at(drawing_, point, (along_ + 1) % 3));
    if (!level.empty()) {
      const Part& plate = drawing_[level[0].low.part];
      const double depth = std::abs((rises_ ? plate.bounds.high : plate.bounds.low)[along_] - point[along_]);
      if (is_plate(plate) && (!met || depth < met->at + slack)) return level[0].low.part;
    }
    return met ? met->part : -1;
  }

 private:
  const Drawing& drawing_;
  const Part& own_;
  Edge face_;
  int along_;
  bool rises_;
  bool flat_;
  std::array<double, 3> stops_;
};

}  // namespace

std::vector<Part> with_seams_marked(std::vector<Part> parts, const Mesh& mesh) {
  const auto first = std::ranges::find_if(parts, &Part::lossy);
  const auto is_other = [&](const Part& part) { return part.adds && part.substance != first->substance; };
  if (first == parts.end() || std::ranges::none_of(parts, is_other)) return parts;

  const Bounds domain = mesh.bounds();
  std::vector<Bounds> reaches;
  reaches.reserve(parts.size());
  for (const Part& part : parts) {
    Bounds& reach =
        reaches.emplace_back(part.bounds.grown(contact_resolution * mesh.widest_cell(part.bounds)));
    for (int axis = 0; axis < 3; ++axis) {
      if (mesh.periodic(axis) && reach.high[axis] > domain.high[axis]) reach.low[axis] = domain.low[axis];
    }
  }
  const geometry::BoxTree tree(static_cast<int>(parts.size()), [&](int n) { return reaches[n]; });
  for (std::size_t n = 0; n < parts.size(); ++n) {
    if (!parts[n].lossy) continue;
    tree.for_each_near(reaches[n], [&](int other) {
      if (!may_form_seam(parts[n], parts[other]) || !reaches[n].meets(reaches[other])) return;
      parts[n].at_seam = parts[other].at_seam = true;
    });
  }
  for (Part& part : parts) part.lossy = part.lossy || part.at_seam;
  return parts;
}

std::array<Surface, 2> divided_at_seam(const Lattice& lattice, const Edge& face, const Surface& surface) {
  const Part& own = lattice.drawing[surface.part];
  // The faces round a post do not tell where its surface is.
  const bool is_thin = own.slender || own.form == Part::Form::line;
  if (is_thin || !is_near_seam(lattice, face, true, own)) return {surface};
  const SurfaceView view(lattice, face, surface);
  const std::array<MetalShare, 2> shares =
      shares_of_metals(lattice, face, true, surface.part, view.along(), view);
  std::array<Surface, 2> divided;
  for (int n = 0; n < 2; ++n)
    divided[n] = {surface.normal, 0, surface.skin * shares[n].share, shares[n].part};
  return divided;
}

std::array<Leak, 2> divided_at_seam(const Lattice& lattice, const Edge& edge, const Leak& leak) {
  const Drawing& drawing = lattice.drawing;
  const Part& own = drawing[leak.part];
  if (!is_near_seam(lattice, edge, false, own)) return {leak};
  const int axis = is_plate(own) && edge.axis == own.axis ? (edge.axis + 1) % 3 : edge.axis;
  const auto part_at = [&](const Vec3& point) {
    const Runs runs = metal_along(drawing, own, edge, probe_at(drawing, point, axis));
    if (runs.empty()) return -1;
    const Part& part = drawing[runs[0].low.part];
    // A trace that only passes by must not short a film.
    const bool conducts = part.leaky && part.form == own.form &&
                          (part.substance == own.substance || is_joined_across(lattice, own, edge, point));
    return conducts ? runs[0].low.part : -1;
  };
  const std::array<MetalShare, 2> shares =
      shares_of_metals(lattice, edge, false, leak.part, edge.axis, part_at);
  std::array<Leak, 2> divided;
  for (int n = 0; n < 2; ++n) {
    const int part = shares[n].part;
    const double thicker = is_plate(own) ? drawing[part].plate_thickness() / own.plate_thickness() : 1;
    divided[n] = {part, leak.filled * shares[n].share * thicker, leak.thickness * thicker};
  }
  return divided;
}

std::optional<ShortedFilm> find_shorted_film(const Drawing& drawing, const Mesh& mesh,
                                             const std::function<bool(int)>& resists) {
  const double slack = drawing.slack();
  for (int index = 0; index < std::ssize(drawing.parts()); ++index) {
    const Part& film = drawing[index];
    if (!resists(index) || !film.bounds.meets(mesh.bounds())) continue;
    const Bounds bounds = film.bounds.clipped(mesh.bounds());
    for (const int axis : geometry::axes_across(film.axis)) {
      const Runs runs = drawing.in_plane(
          film.axis, film.planes[0],
          Ray::along(axis, bounds.centre(), {bounds.low[axis] - 4 * slack, bounds.high[axis] + 4 * slack}));
      for (std::size_t n = 1; n + 1 < runs.size(); ++n) {
        const double low = runs[n].low.at;
        const double high = runs[n].high.at;
        const bool joins = runs[n - 1].high.at > low - slack && runs[n + 1].low.at < high + slack;
        if (runs[n].low.part == index && joins && !resists(runs[n - 1].low.part) &&
            !resists(runs[n + 1].low.part) &&
            mesh.nearest_node(axis, low + slack / 8) == mesh.nearest_node(axis, high + slack / 8))
          return ShortedFilm{index, axis, {low, high}};
      }
    }
  }
  return {};
}

}  // namespace oth::model::metal
