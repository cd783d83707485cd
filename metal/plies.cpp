#include "metal/plies.hpp"

#include <algorithm>
#include <cmath>

#include "metal/claims.hpp"

namespace oth::model::metal {
namespace {

using namespace geometry::vectors;

/// In cells from a site's middle. A site by a rim may lie beside its metal, which the wider samples find.
constexpr std::array sample_offsets{0.25, 0.75, 1.5};
/// In cells: how far before and behind a site its surface may lie.
constexpr double surface_reach = 1.5;
/// In metres: a ray is this much longer at each end, for platings that are thicker than the cells.
constexpr double plating_reach = 75e-6;

bool is_alike(const Conductor& a, const Conductor& b) {
  return a.substance == b.substance && a.whole_foil == b.whole_foil &&
         std::isinf(a.depth.value()) == std::isinf(b.depth.value()) &&
         std::ranges::equal(a.platings, b.platings, {}, &Conductor::Plating::substance,
                            &Conductor::Plating::substance);
}

/// Those of the same metals become one, with the mean of their thicknesses.
void add_to(std::vector<Conductor>& conductors, const Conductor& more) {
  const auto known =
      std::ranges::find_if(conductors, [&](const Conductor& one) { return is_alike(one, more); });
  if (known == conductors.end()) return conductors.push_back(more);
  const double amount = known->amount.value() + more.amount.value();
  const auto mix = [&](Rounded& own, Rounded other) {
    if (own != other) own = Rounded(std::lerp(own.value(), other.value(), more.amount.value() / amount));
  };
  mix(known->depth, more.depth);
  for (int n = 0; n < Conductor::most_platings; ++n)
    mix(known->platings[n].thickness, more.platings[n].thickness);
  known->amount = Rounded(amount);
}

}  // namespace

Plies::Plies(std::vector<Ply> plies, std::vector<Alloy> alloys)
    : plies_(std::move(plies)),
      alloys_(std::move(alloys)),
      tree_(static_cast<int>(plies_.size()), [&](int n) { return plies_[n].solid->bounds(); }) {}

/// In order. That of a sheet has no length, and comes before a volume that starts there.
std::vector<Plies::Stretch> Plies::stretches_on(const Ray& ray, double slack) const {
  std::vector<int> near;
  tree_.for_each_near(ray.bounds(), [&](int ply) { near.push_back(ply); });
  std::ranges::sort(near);
  const auto is_sheet = [](const Stretch& stretch) { return stretch.range[0] == stretch.range[1]; };
  std::vector<Stretch> found;
  for (const int ply : near) {
    const geometry::Solid& solid = *plies_[ply].solid;
    for (const geometry::Span& span : solid.spans(ray.at(ray.range[0]), ray.at(ray.range[1]))) {
      const double low = std::lerp(ray.range[0], ray.range[1], span.enter.at);
      const double high = std::lerp(ray.range[0], ray.range[1], span.leave.at);
      if (solid.is_sheet() ? high > low + slack : high <= low + slack) continue;
      std::vector<Stretch> left;
      for (const Stretch& earlier : found) {
        const auto [from, to] = earlier.range;
        if (is_sheet(earlier) || solid.is_sheet()) {
          const bool goes =
              solid.is_sheet() ? std::abs(from - low) <= slack : from > low + slack && to < high - slack;
          if (!goes || !is_sheet(earlier)) left.push_back(earlier);
          continue;
        }
        if (from < low - slack) left.push_back({{from, std::min(to, low)}, earlier.ply, earlier.cosine});
        if (to > high + slack) left.push_back({{std::max(from, high), to}, earlier.ply, earlier.cosine});
      }
      const double cosine = span.enter.normal == Vec3{} ? 1 : std::abs(dot(span.enter.normal, ray.direction));
      if (plies_[ply].substance != 0) left.push_back({{low, solid.is_sheet() ? low : high}, ply, cosine});
      found = std::move(left);
    }
  }
  std::ranges::sort(found, {},
                    [&](const Stretch& one) { return one.range[0] - (is_sheet(one) ? slack : 0); });
  return found;
}

/// The one that starts nearest to the ray's origin. A layer that goes on past the ray is infinitely thick.
Plies::Stack Plies::stack_on(const Ray& ray, double slack) const {
  const std::vector<Stretch> stretches = stretches_on(ray, slack);
  Stack nearest, stack;
  double least = HUGE_VAL, start = 0, end = 0;
  const auto finish = [&] {
    if (!stack.empty() && start > ray.range[0] + slack && std::abs(start) < least) {
      least = std::abs(start);
      nearest = stack;
    }
    stack.clear();
  };
  for (const auto& [range, ply, cosine] : stretches) {
    if (!stack.empty() && range[0] > end + 2 * slack) finish();
    if (stack.empty()) start = end = range[0];
    end = std::max(end, range[1]);
    const double thickness = range[0] == range[1]               ? plies_[ply].sheet_thickness
                             : range[1] >= ray.range[1] - slack ? HUGE_VAL
                                                                : cosine * (range[1] - range[0]);
    if (stack.empty() || alloy_of(stack.back().ply).kind != alloy_of(ply).kind) stack.push_back({ply, 0});
    stack.back().thickness += thickness;
  }
  finish();
  return nearest;
}

/// From the four quarters of a site, as far as they find metal. Their weights add up to one.
std::vector<Plies::Sample> Plies::samples_at(const Lattice& lattice, const Edge& site, bool face,
                                             const Part& own, const Vec3& normal) const {
  const Mesh& mesh = lattice.mesh;
  const int along = main_axis(normal);
  const bool is_plate = own.form == Part::Form::plate;
  Ray ray{centre_of(mesh, site, face), -1.0 * normal};
  double cell = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const int i = site.at[axis];
    cell += std::abs(normal[axis]) *
            std::max(mesh.width(axis, i), mesh.width(axis, i - !spans_cell(site, face, axis)));
  }
  if (is_plate && along == own.axis)
    ray.origin[along] = (normal[along] > 0 ? own.bounds.high : own.bounds.low)[along];
  const double reach = surface_reach * cell + plating_reach;
  ray.range = {-reach, 2 * reach + (own.leaky ? own.bounds.size(along) : 0)};

  std::vector<Sample> samples;
  double sum = 0;
  for (const double offset : sample_offsets) {
    for (int quarter = 0; quarter < 4; ++quarter) {
      Ray moved = ray;
      double weight = 1;
      for (int n = 0; n < 2; ++n) {
        const int axis = geometry::axes_across(along)[n], side = quarter >> n & 1;
        if (is_plate && axis == own.axis) {
          moved.origin[axis] =
              std::lerp(own.bounds.low[axis], own.bounds.high[axis], side == 0 ? 0.25 : 0.75);
          continue;
        }
        const double width = mesh.width(axis, site.at[axis] - (side == 0 && !spans_cell(site, face, axis)));
        double& at = moved.origin[axis];
        at += (2 * side - 1) * offset * width;
        const double low = mesh.lines[axis].front(), high = mesh.lines[axis].back();
        at = mesh.periodic(axis) ? at - (high - low) * std::floor((at - low) / (high - low))
                                 : std::clamp(at, low + width / 8, high - width / 8);
        weight *= width;
      }
      Stack stack = stack_on(moved, mesh.tolerance());
      if (stack.empty()) continue;
      samples.push_back({std::move(stack), weight});
      sum += weight;
    }
    if (!samples.empty()) break;
  }
  for (Sample& sample : samples) sample.weight /= sum;
  return samples;
}

/// Empty if it has too many layers, or any is endless.
std::optional<Conductor> Plies::whole_foil(const Stack& stack, double amount) const {
  const auto is_endless = [](const Layer& layer) { return std::isinf(layer.thickness); };
  if (stack.size() > Conductor::most_platings + 1 || std::ranges::any_of(stack, is_endless)) return {};
  Conductor foil{plies_[stack.back().ply].substance, Rounded(amount), Rounded(stack.back().thickness), {}, 1};
  for (std::size_t n = 0; n + 1 < stack.size(); ++n)
    foil.platings[n] = {plies_[stack[n].ply].substance, Rounded(stack[n].thickness)};
  return foil;
}

std::vector<Conductor> Plies::behind(const Lattice& lattice, const Edge& face, const Surface& surface,
                                     double depth) const {
  const Part& own = lattice.drawing[surface.part];
  if (plies_.empty() || !(own.at_seam || own.plated) || surface.normal == Vec3{}) return {};
  const bool leaks = std::ranges::any_of(edges_round(face), [&](const Edge& edge) {
    return lattice.leaks.find(lattice.mesh.wrapped(edge)) != nullptr;
  });

  const bool is_plated_foil =
      leaks && own.plated && own.form == Part::Form::plate && geometry::axis_of(surface.normal) == own.axis;

  std::vector<Conductor> conductors;
  bool any_plated = own.plated;
  for (const auto& [stack, weight] : samples_at(lattice, face, true, own, normalised(surface.normal))) {
    if (const auto foil = is_plated_foil ? whole_foil(stack, surface.skin * weight) : std::nullopt) {
      add_to(conductors, *foil);
      continue;
    }
    Conductor conductor{.amount = Rounded(surface.skin * weight)};
    // The edges of a leaky layer carry what gets past its middle.
    const auto has_shunt = [&](const Layer& layer) {
      return leaks && alloy_of(layer.ply).kind == alloys_[own.substance].kind;
    };
    const auto is_opaque = [&](const Layer& layer) { return layer.thickness >= plies_[layer.ply].opaque; };
    int count = 0;
    for (; count < Conductor::most_platings && count + 1 < std::ssize(stack); ++count) {
      if (is_opaque(stack[count]) || has_shunt(stack[count])) break;
      conductor.platings[count] = {plies_[stack[count].ply].substance, Rounded(stack[count].thickness)};
    }
    const Layer& base = stack[count];
    conductor.substance = plies_[base.ply].substance;
    conductor.depth = Rounded(has_shunt(base) || (count == 0 && (leaks || !own.leaky))
                                  ? (own.leaky ? std::min(depth, base.thickness / 2) : depth)
                              : is_opaque(base) ? HUGE_VAL
                                                : base.thickness / 2);
    any_plated = any_plated || count > 0 || (stack.size() > 1 && geometry::axis_of(surface.normal) < 0);
    add_to(conductors, conductor);
  }
  return any_plated ? conductors : std::vector<Conductor>();
}

std::vector<Conductor> Plies::along(const Lattice& lattice, const Edge& edge, const Leak& leak) const {
  const Part& own = lattice.drawing[leak.part];
  const Conductor bare{own.substance, Rounded(leak.filled), Rounded(leak.thickness)};
  if (!own.plated) return {bare};
  // Seen as a plate, a solid is read from one side to the other too.
  Part plate = own;
  plate.form = Part::Form::plate;
  if (own.form != plate.form)
    plate.axis = std::ranges::min({0, 1, 2}, {}, [&](int axis) { return own.bounds.size(axis); });

  std::vector<Conductor> conductors;
  for (const auto& [stack, weight] :
       samples_at(lattice, edge, false, plate, geometry::unit_vector(plate.axis))) {
    double siemens = 0, drawn = 0;
    for (const Layer& layer : stack) {
      siemens += alloy_of(layer.ply).sigma * layer.thickness;
      drawn += plies_[layer.ply].solid->is_sheet() ? 0 : layer.thickness;
    }
    const double filled = leak.filled * weight, ratio = siemens / (alloys_[own.substance].sigma * drawn);
    const bool is_known = std::isfinite(ratio) && ratio > 0;
    const auto foil = is_known && own.form == plate.form ? whole_foil(stack, filled / drawn) : std::nullopt;
    add_to(conductors,
           foil.value_or(Conductor{bare.substance, Rounded(is_known ? filled * ratio : filled), bare.depth}));
  }
  return conductors.empty() ? std::vector{bare} : conductors;
}

}  // namespace oth::model::metal
