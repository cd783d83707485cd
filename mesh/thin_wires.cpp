#include "mesh/thin_wires.hpp"

#include "mesh/conductors.hpp"
#include "text/constants.hpp"

namespace oth::model {
namespace {

/// In wavelengths. The field round a thin wire is taken as static, which costs 1% of its power at this
/// radius.
constexpr double thickest_wire = 1.0 / 40;
/// In radii: a cylinder is at least so long, and so far from other metal but near its ends.
constexpr double shortest_rod = 20;
constexpr double rod_clearance = 4;
constexpr double rod_end = 7;
/// Cells across a cylinder that resolve it.
constexpr double resolving_cells = 4;
constexpr double most_optional_segments = 3000;
/// A slanted port or load that touches no wire is this many radii long, much like a chip resistor.
constexpr double lone_gap_radii = 10;
/// In cells: the radius that a line of edges has, exp(-gamma) / sqrt(8).
constexpr double edge_radius = 0.1985;

class WireFinder {
 public:
  WireFinder(const deck::Description& deck, const std::vector<Part>& parts)
      : deck_(deck), parts_(parts), metals_(metal_materials(deck)), wavelength_(shortest_wavelength(deck)) {
    for (int axis = 0; axis < 3; ++axis) {
      if (!deck.mesh[axis].automatic()) lines_[axis] = deck.mesh[axis].nodes();
    }
  }

  std::vector<ThinWire> find() {
    std::vector<ThinWire> wires;
    std::vector<ThinWire> rods;
    // Feeds need edges under them.
    const bool may_thicken = deck_.feeds.empty() && deck_.edge_loads.empty();
    for (int part = 0; part < std::ssize(parts_); ++part) {
      const auto line = metals_[parts_[part].material] ? parts_[part].solid->centre_line() : std::nullopt;
      if (!line || line->radii[0] != line->radii[1]) continue;
      ThinWire wire{line->points, line->radii[0], part};
      if (wire.radius == 0 && !wire.follows_axes() && !deck_.has_automatic_axis() && may_thicken)
        wire.radius = edge_radius * cells_beside(wire)[0];
      if (wire.radius == 0 || wire.radius > thickest_wire * wavelength_ || leaves_mesh(deck_, wire)) continue;
      if (line->wire) {
        wires.push_back(std::move(wire));
      } else if (wire.length() >= shortest_rod * wire.radius) {
        rods.push_back(std::move(wire));
      }
    }
    if (too_many_segments(deck_, rods)) return wires;
    for (const ThinWire& rod : rods) {
      const bool resolved = resolving_cells * cells_beside(rod)[1] <= (2 + 1e-6) * rod.radius;
      if (!is_cut(rod) && (holds_gap(rod) || (!resolved && stands_free(rod, rods)))) wires.push_back(rod);
    }
    std::ranges::sort(wires, {}, &ThinWire::part);
    return wires;
  }

 private:
  /// The narrowest and the widest, along the axes that the wire does not follow.
  std::array<double, 2> cells_beside(const ThinWire& wire) const {
    std::array<double, 2> cells{HUGE_VAL, 0};
    const Bounds bounds = wire.bounds().grown(wire.radius / 2);
    for (int axis = 0; axis < 3; ++axis) {
      if (wire.bounds().size(axis) > (1 - 1e-9) * wire.length()) continue;
      const std::vector<double>& lines = lines_[axis];
      if (lines.empty()) cells[1] = HUGE_VAL;
      for (std::size_t n = 0; n + 1 < lines.size(); ++n) {
        if (lines[n + 1] < bounds.low[axis] || lines[n] > bounds.high[axis]) continue;
        cells = {std::min(cells[0], lines[n + 1] - lines[n]), std::max(cells[1], lines[n + 1] - lines[n])};
      }
    }
    return cells;
  }

  bool is_cut(const ThinWire& rod) const {
    Rod core = rod.run(0);
    const double trim = 2 * rod.radius / core.length();
    core.ends = {core.at(trim), core.at(1 - trim)};
    return std::any_of(parts_.begin() + rod.part + 1, parts_.end(), [&](const Part& part) {
      return !metals_[part.material] && comes_near(*part.solid, core, rod.radius);
    });
  }

  /// On the mesh, the rest of the rod would short a port or a load that lies along it.
  bool holds_gap(const ThinWire& rod) const {
    const auto lies_in = [&](const auto& element) {
      const Rod gap{element.gap.ends()};
      return element.gap.is_line() && rod.holds(gap.at(0.01), 0) && rod.holds(gap.at(0.99), 0);
    };
    return std::ranges::any_of(deck_.ports, lies_in) || std::ranges::any_of(deck_.loads, lies_in);
  }

  /// Other rods may cross it, but not run beside it.
  bool stands_free(const ThinWire& rod, const std::vector<ThinWire>& rods) const {
    Rod middle = rod.run(0);
    const double trim = rod_end * rod.radius / middle.length();
    middle.ends = {middle.at(trim), middle.at(1 - trim)};
    for (int part = 0; part < std::ssize(parts_); ++part) {
      if (const ThinWire* other = wire_of(rods, part)) {
        const Rod beside = other->run(0);
        const bool parallel = std::abs(dot(normalised(beside.span()), normalised(middle.span()))) > 0.99;
        if (part != rod.part && parallel &&
            middle.distance(beside) < rod_clearance * rod.radius + beside.radius)
          return false;
      } else if (metals_[parts_[part].material] &&
                 comes_near(*parts_[part].solid, middle, rod_clearance * rod.radius)) {
        return false;
      }
    }
    return true;
  }

  const deck::Description& deck_;
  const std::vector<Part>& parts_;
  std::vector<bool> metals_;
  double wavelength_;
  /// None on an automatic axis.
  std::array<std::vector<double>, 3> lines_;
};

}  // namespace

double ThinWire::length() const {
  double sum = 0;
  for (std::size_t n = 0; n < runs(); ++n) sum += run(n).length();
  return sum;
}

Bounds ThinWire::bounds() const {
  Bounds all = Bounds::nowhere();
  for (const Vec3& point : points) all = all.joined({point, point});
  return all;
}

bool ThinWire::follows_axes() const {
  for (std::size_t n = 0; n < runs(); ++n) {
    const Bounds box = run(n).bounds();
    if (box.size(0) + box.size(1) + box.size(2) > (1 + 1e-6) * box.longest()) return false;
  }
  return true;
}

bool ThinWire::holds(const Vec3& point, double gap) const {
  for (std::size_t n = 0; n < runs(); ++n) {
    const bool at_bend = n > 0 && geometry::length(point - points[n]) <= radius;
    if (at_bend || run(n).holds(point, typing_slack * std::min(radius, gap))) return true;
  }
  return false;
}

std::vector<bool> metal_materials(const deck::Description& deck) {
  const double highest = deck.all_frequencies().back();
  std::vector<bool> metals;
  metals.reserve(deck.materials.size());
  for (const deck::Material& material : deck.materials) metals.push_back(counts_as_metal(material, highest));
  return metals;
}

std::vector<ThinWire> find_thin_wires(const deck::Description& deck, const std::vector<Part>& parts) {
  if (deck.rules != deck::Rules::native) return {};
  return WireFinder(deck, parts).find();
}

const ThinWire* wire_of(const std::vector<ThinWire>& wires, int part) {
  const auto found = std::ranges::lower_bound(wires, part, {}, &ThinWire::part);
  return found != wires.end() && found->part == part ? &*found : nullptr;
}

bool too_many_segments(const deck::Description& deck, const std::vector<ThinWire>& wires) {
  const double wavelength = shortest_wavelength(deck);
  double segments = 0;
  // Twenty a wavelength, and those that corners and ends add.
  for (const ThinWire& wire : wires)
    segments += 20 * wire.length() / wavelength + static_cast<double>(wire.runs()) + 8;
  return segments > most_optional_segments;
}

bool leaves_mesh(const deck::Description& deck, const ThinWire& wire) {
  const Bounds bounds = wire.bounds().grown(typing_slack * wire.radius);
  const std::optional<Bounds>& region = deck.automatic_mesh.region;
  for (int axis = 0; axis < 3; ++axis) {
    std::array limits{-HUGE_VAL, HUGE_VAL};
    if (region && !region->flat(axis)) limits = {region->low[axis], region->high[axis]};
    if (!deck.mesh[axis].automatic()) limits = {deck.mesh[axis].lines.front(), deck.mesh[axis].lines.back()};
    const auto absorbs = [&](int end) {
      return deck.boundary[axis][end] == deck::Boundary::pml ||
             deck.boundary[axis][end] == deck::Boundary::mur;
    };
    if ((absorbs(0) && bounds.low[axis] <= limits[0]) || (absorbs(1) && bounds.high[axis] >= limits[1]))
      return true;
  }
  return std::ranges::any_of(deck.ports, [&](const deck::Port& port) {
    return port.wave && bounds.meets({port.gap.from, port.gap.to});
  });
}

std::optional<Rod> gap_as_wire(const deck::Gap& gap, const std::vector<ThinWire>& wires,
                               const std::vector<Part>& parts) {
  const Rod axis{gap.ends()};
  double radius = HUGE_VAL;
  for (const ThinWire& wire : wires) {
    if (wire.holds(axis.ends[0], axis.length()) || wire.holds(axis.ends[1], axis.length()))
      radius = std::min(radius, wire.radius);
  }
  if (gap.slanted) return Rod{axis.ends, std::isfinite(radius) ? radius : axis.length() / lone_gap_radii};
  if (!gap.is_line() || !std::isfinite(radius)) return std::nullopt;
  // It has to lie on edges to replace a wire that does.
  for (int part = 0; part < std::ssize(parts); ++part) {
    const geometry::Solid& solid = *parts[part].solid;
    if (!solid.bounds().contains(axis.at(0.5)) || wire_of(wires, part) != nullptr) continue;
    const auto line = solid.centre_line();
    if (line && line->radii[0] + line->radii[1] == 0 && solid.contains(axis.at(0.5))) return std::nullopt;
  }
  return Rod{axis.ends, radius};
}

bool comes_near(const geometry::Solid& solid, const Rod& rod, double margin) {
  const Bounds box = rod.bounds().grown(margin);
  if (!solid.bounds().meets(box) || solid.cover(box) == geometry::Cover::outside) return false;
  return rod.length() <= margin / 2 || comes_near(solid, {{rod.ends[0], rod.at(0.5)}}, margin) ||
         comes_near(solid, {{rod.at(0.5), rod.ends[1]}}, margin);
}

double shortest_wavelength(const deck::Description& deck) {
  const double hz = deck.all_frequencies().back();
  const deck::Material& background = deck.materials[deck.background];
  const double square =
      background.pec ? 1 : std::abs(background.permittivity(hz) * background.permeability(hz));
  return deck::speed_of_light / (hz * std::sqrt(square));
}

}  // namespace oth::model
