#include "mesh/wire_radii.hpp"

#include "deck/bare_wires.hpp"
#include "mesh/region.hpp"
#include "mesh/thin_wires.hpp"

namespace oth::model {
namespace {

/// In wavelengths, or in diagonals of a smaller model. A line of edges has this radius among 40 cells.
constexpr double usual_radius = 1.0 / 200;
/// In radii: the least length of a wire, its least distance from other metal, and how much of it on either
/// side of a contact need not keep that distance.
constexpr double least_length = 10;
constexpr double least_clearance = 3;
constexpr double contact_length = 5;
/// A radius is halved at most this often.
constexpr int most_halvings = 6;

class RadiusChooser {
 public:
  explicit RadiusChooser(const automatic::Survey& survey) : survey_(survey), parts_(survey.parts) {
    Messages unreported(survey.deck.units);
    region_ = choose_region(survey, unreported);
    double diagonal = 0;
    for (int axis = 0; axis < 3; ++axis)
      diagonal = std::hypot(diagonal, std::max(survey.structure.size(axis), 0.0));
    usual_ = usual_radius * std::min(shortest_wavelength(survey.deck), diagonal);
  }

  /// Zero if there is no room.
  double radius_of(const ThinWire& wire) const {
    double radius = std::min(usual_, wire.length() / least_length);
    for (int halvings = 0; halvings <= most_halvings; ++halvings, radius /= 2) {
      bool clear = true;
      for (std::size_t n = 0; clear && n < wire.runs(); ++n) clear = is_clear(wire, n, radius);
      if (clear) return radius;
    }
    return 0;
  }

 private:
  bool is_metal(int part) const { return survey_.media[parts_[part].material].metal; }

  bool is_clear(const ThinWire& wire, std::size_t n, double radius) const {
    const Rod rod{wire.run(n).ends, radius};
    const Bounds near = rod.bounds().grown(least_clearance * radius);
    for (int part = 0; part < std::ssize(parts_); ++part) {
      const geometry::Solid& solid = *parts_[part].solid;
      if (!solid.bounds().meets(near)) continue;
      const bool clear = part == wire.part ? clears_itself(wire, n, radius)
                         : is_metal(part)  ? clears_metal(solid, wire, rod)
                                           : fits_hole(part, rod);
      if (!clear) return false;
    }
    for (int face = 0; face < 6; ++face) {
      const int axis = face / 2;
      if (survey_.deck.boundary[axis][face % 2] != deck::Boundary::pec) continue;
      const double wall = (face % 2 == 0 ? region_.low : region_.high)[axis];
      const double height = std::max(std::abs(rod.ends[0][axis] - wall), std::abs(rod.ends[1][axis] - wall));
      if (height > region_.rounding() && height < least_clearance * radius && rod.length() > height)
        return false;
    }
    return true;
  }

  /// Other runs must not pass beside the middle of this one.
  static bool clears_itself(const ThinWire& wire, std::size_t n, double radius) {
    const Vec3 middle = wire.run(n).at(0.5);
    for (std::size_t other = 0; other < wire.runs(); ++other) {
      const Rod beside{wire.run(other).ends, least_clearance * radius};
      if (other != n && beside.holds(middle, 0) && beside.distance(middle) > 1e-6 * radius) return false;
    }
    return true;
  }

  static bool clears_metal(const geometry::Solid& solid, const ThinWire& wire, const Rod& rod) {
    const double margin = least_clearance * rod.radius;
    const double trim = contact_length * rod.radius / rod.length();
    // Another wire may end close in front of this one, across a port.
    const auto line = solid.centre_line();
    const auto is_tip = [&](int end) {
      return line && line->wire && rod.ends[end] == (end == 0 ? wire.points.front() : wire.points.back());
    };
    double start = is_tip(0) ? trim : 0;
    const auto is_clear_up_to = [&](double place) {
      return place <= start || !comes_near(solid, {{rod.at(start), rod.at(place)}}, margin);
    };
    constexpr double overshoot = 1e-6;
    for (const geometry::Span& span : solid.spans(rod.at(-overshoot), rod.at(1 + overshoot))) {
      if (!is_clear_up_to(span.enter.at - trim)) return false;
      start = span.leave.at + trim;
    }
    return is_clear_up_to(is_tip(1) ? 1 - trim : 1);
  }

  /// Where a part cuts earlier metal round the wire, its hole must be wide enough.
  bool fits_hole(int part, const Rod& rod) const {
    const geometry::Solid& hole = *parts_[part].solid;
    for (int earlier = 0; earlier < part; ++earlier) {
      if (!is_metal(earlier) || !parts_[earlier].solid->bounds().meets(rod.bounds().grown(1e-6 * rod.radius)))
        continue;
      for (const geometry::Span& span : parts_[earlier].solid->spans(rod.ends[0], rod.ends[1])) {
        const Vec3 point = rod.at((span.enter.at + span.leave.at) / 2);
        const Vec3 step = 1e-6 * rod.span();
        for (const Vec3& spoke : rod.spokes()) {
          const Vec3 out = point + least_clearance * rod.radius * spoke;
          if (!hole.spans(point - step, point + step).empty() && hole.spans(out - step, out + step).empty())
            return false;
        }
      }
    }
    return true;
  }

  const automatic::Survey& survey_;
  const std::vector<Part>& parts_;
  Bounds region_;
  double usual_ = 0;
};

/// Whether it runs through a rectangular port or load, which only a wire on edges gives way to.
bool crosses_rectangle(const deck::Description& deck, const ThinWire& wire) {
  const auto is_crossed = [&](const auto& element) {
    const Bounds box{element.gap.from, element.gap.to};
    if (element.gap.is_line()) return false;
    for (std::size_t n = 0; n < wire.runs(); ++n) {
      const Bounds common = wire.run(n).bounds().clipped(box.grown(box.rounding()));
      if (!common.empty() && common.size(element.gap.direction.axis) > 4 * box.rounding()) return true;
    }
    return false;
  };
  return std::ranges::any_of(deck.ports, is_crossed) || std::ranges::any_of(deck.loads, is_crossed);
}

}  // namespace

void give_wires_radii(deck::Description& deck) {
  const auto is_bare = [&](const deck::Body& body) {
    return is_bare_wire(body) && deck.materials[body.material].pec;
  };
  if (deck.rules != deck::Rules::native || !deck.has_automatic_axis() || !deck.feeds.empty() ||
      !deck.edge_loads.empty() || std::ranges::none_of(deck.bodies, is_bare)) {
    return;
  }
  const automatic::Survey survey(deck);
  std::vector<ThinWire> wires;
  for (int part = 0; part < std::ssize(survey.parts); ++part) {
    const auto line = is_bare(deck.bodies[survey.parts[part].body]) ? survey.parts[part].solid->centre_line()
                                                                    : std::nullopt;
    if (line && line->wire && line->radii[0] == 0) wires.push_back({line->points, 0, part});
  }
  if (too_many_segments(deck, wires)) return;

  const RadiusChooser chooser(survey);
  std::vector<double> radii(deck.bodies.size(), HUGE_VAL);
  for (ThinWire& wire : wires) {
    wire.radius = chooser.radius_of(wire);
    double& radius = radii[survey.parts[wire.part].body];
    radius = leaves_mesh(deck, wire) || crosses_rectangle(deck, wire) ? 0 : std::min(radius, wire.radius);
  }
  const Messages units(deck.units);
  for (std::size_t n = 0; n < radii.size(); ++n) {
    if (radii[n] == 0 || !std::isfinite(radii[n])) continue;
    for_missing_radii(deck.bodies[n], [&](double& radius) { radius = radii[n]; });
    deck.notes.push_back("wire " + quoted_name(deck.bodies[n].name) + " has no radius, and is given one of " +
                         units.length(radii[n]));
  }
}

}  // namespace oth::model
