#include "mesh/region.hpp"

#include <algorithm>
#include <cmath>

#include "mesh/beam_path.hpp"

namespace oth::model::automatic {
namespace {

/// In sizes of the structure. The near field has long died away by then, however long the wavelength.
constexpr double widest_margin = 300;
/// In radii of the beam.
constexpr double beam_margin = 2;
constexpr double cells_behind_wave_port = 4;
/// In kilograms: the larger of the cubes over which SAR is averaged.
constexpr double heaviest_sar_cube = 0.01;

/// Whether it can touch a wall only in a point.
bool is_pointed(const geometry::Solid& solid) {
  const std::optional<geometry::CentreLine> line = solid.centre_line();
  const auto is_ball = [](const geometry::Patch& patch) { return patch.form == geometry::Patch::Form::ball; };
  return (line && line->wire) || std::ranges::all_of(solid.patches(), is_ball);
}

/// One face of the region. Its depths grow outwards, so that one code serves the low end and the high.
class RegionFace {
 public:
  RegionFace(const Survey& survey, int axis, int end)
      : survey_(survey), deck_(survey.deck), axis_(axis), end_(end), outward_(end == 0 ? -1 : 1) {}

  double position() const {
    const double given = end_ == 0 ? survey_.given.low[axis_] : survey_.given.high[axis_];
    if (std::isfinite(given)) return given;
    const deck::Boundary boundary = deck_.boundary[axis_][end_];
    if (boundary == deck::Boundary::periodic) refuse("is periodic, so its extent is the period");
    const double reach = std::max(outer_depth(survey_.structure), points_depth());
    if (is_wall(end_)) {
      if (!std::isfinite(reach))
        refuse("has a wall at " + face_name(axis_, end_) + ", and nothing in the model says where");
      return outward_ * reach;
    }
    if (const std::optional<double> depth = depth_behind_wave_ports(reach)) return outward_ * *depth;
    if (ends_in_ground(reach)) return outward_ * (reach + survey_.structure_cell());
    return outward_ * ((std::isfinite(reach) ? reach : 0) + std::max(margin(), room_for_sar()));
  }

  /// A ground plane is mostly meant to lie at 0, and a guide's wall on a flat face or a port.
  void check_wall(double position, Messages& messages) const {
    if (!is_wall(end_) || position == 0 || std::isfinite(outer_depth(survey_.given))) return;
    const double depth = outward_ * position;
    const bool hides_origin = depth < 0 && !is_wall(1 - end_);
    const auto lies_on_it = [&](const Bounds& part) {
      return outer_depth(part) == depth || inner_depth(part) == depth;
    };
    bool supported = std::ranges::any_of(survey_.elements,
                                         [&](const Bounds& e) { return e.flat_axes() < 3 && lies_on_it(e); });
    for (const Part& part : survey_.parts)
      supported = supported || (lies_on_it(part.solid->bounds()) && !is_pointed(*part.solid));
    if (supported && !hides_origin) return;
    messages.warn("automatic walls", deck_.boundary_where,
                  "the wall at " + face_name(axis_, end_) + " was put at " + axis_name(axis_) + " = " +
                      messages.length(position) +
                      ", where the model ends and touches it. Give mesh.region to say where the wall lies");
  }

  /// Moves it out as far as `wanted`, unless the deck, a wall or a guide holds it.
  void widen(double& position, double wanted) const {
    if (is_wall(end_) || std::isfinite(outer_depth(survey_.given)) || depth_behind_wave_ports(0)) return;
    position = outward_ * std::max(outward_ * position, outward_ * wanted);
  }

  [[noreturn]] void refuse(const std::string& fault) const {
    throw deck::DeckError(deck_.mesh[axis_].where, "the automatic axis " + axis_name(axis_) + " " + fault,
                          "Give its extent in mesh.region: {from, to}, or give its lines");
  }

 private:
  bool is_wall(int end) const {
    return deck_.boundary[axis_][end] == deck::Boundary::pec ||
           deck_.boundary[axis_][end] == deck::Boundary::pmc;
  }
  double outer_depth(const Bounds& bounds) const {
    return end_ == 0 ? -bounds.low[axis_] : bounds.high[axis_];
  }
  double inner_depth(const Bounds& bounds) const {
    return end_ == 0 ? -bounds.high[axis_] : bounds.low[axis_];
  }

  /// Of the sources and loads, and of every place where a field is wanted.
  double points_depth() const {
    Bounds model{{HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}};
    for (const Bounds& element : survey_.elements) model = model.joined(element);
    if (deck_.beam) include_position(model, axis_, deck_.beam->focus[axis_]);
    const deck::Outputs& outputs = deck_.outputs;
    for (const deck::Probe& probe : outputs.probes) include_position(model, axis_, probe.at[axis_]);
    for (const deck::VoltagePoint& point : outputs.points)
      include_position(model, axis_, point.edge.at[axis_]);
    for (const deck::FieldPlane& plane : outputs.planes) {
      if (plane.normal == axis_) include_position(model, axis_, plane.position);
    }
    for (const deck::FieldLine& line : outputs.lines) {
      for (int side = 0; side < 2; ++side) {
        if (deck::axes_across(line.axis)[side] == axis_) include_position(model, axis_, line.position[side]);
      }
    }
    return outer_depth(model);
  }

  /// PML wants a quarter of the longest wavelength. Mur, and the slowly fading orders of a periodic cell,
  /// want a half. A wide band is not given more than three times what its top needs.
  double margin() const {
    const bool lattice = deck_.periodic((axis_ + 1) % 3) || deck_.periodic((axis_ + 2) % 3);
    const double share = deck_.boundary[axis_][end_] == deck::Boundary::mur || lattice ? 0.5 : 0.25;
    const Scales& medium = survey_.background();
    const double shortest = medium.cell * deck_.automatic_mesh.cells_per_wavelength;
    return std::min(share * std::clamp(medium.longest_wavelength, shortest, 3 * shortest),
                    widest_margin * survey_.size);
  }

  /// Tissue that goes on for ever must be meshed as deep as a cube reaches.
  double room_for_sar() const {
    double side = 0;
    const auto include = [&](int material) {
      const std::optional<double>& density = deck_.materials[material].density;
      if (density && !survey_.media[material].metal)
        side = std::max(side, std::cbrt(heaviest_sar_cube / *density));
    };
    include(deck_.background);
    for (const Part& part : survey_.parts) {
      if (outer_depth(part.solid->bounds()) == HUGE_VAL) include(part.material);
    }
    return deck_.outputs.sar ? side : 0;
  }

  /// Whether the outermost thing is a metal plane or half-space, behind which there is no field.
  bool ends_in_ground(double reach) const {
    if (deck_.plane_wave) return false;
    bool closed = false;
    double back = reach;
    for (const Part& part : survey_.parts) {
      const Bounds& bounds = part.solid->bounds();
      if (outer_depth(bounds) < reach) continue;
      const auto unbounded = [&](int axis) {
        return std::isinf(bounds.low[axis]) && std::isinf(bounds.high[axis]);
      };
      const bool metal = survey_.media[part.material].metal;
      const bool endless =
          std::ranges::all_of(deck::axes_across(axis_), unbounded) && part.solid->fills_bounds();
      if (metal && endless) {
        closed = true;
        back = outer_depth(bounds);
      } else if (!metal && (inner_depth(bounds) >= reach || (!endless && outer_depth(bounds) >= back))) {
        // It lies behind the metal, or may be a hole through it.
        closed = false;
      }
    }
    return closed;
  }

  /// A guide continues through the PML only if it reaches the face, so the face comes no further out than the
  /// end of any body that crosses a wave port.
  std::optional<double> depth_behind_wave_ports(double reach) const {
    double ports = -HUGE_VAL, guide_end = HUGE_VAL;
    std::vector<bool> is_guide(survey_.parts.size());
    const double slack = 1e-9 * survey_.structure_cell();
    for (const deck::Port& port : deck_.ports) {
      if (!port.wave || port.gap.direction != deck::Direction{axis_, -outward_}) continue;
      const Bounds aperture{port.gap.from, port.gap.to};
      ports = std::max(ports, outer_depth(aperture));
      for (std::size_t body = 0; body < is_guide.size(); ++body) {
        if (survey_.parts[body].solid->bounds().clipped(aperture.grown(slack)).empty()) continue;
        is_guide[body] = true;
        guide_end = std::min(guide_end, outer_depth(survey_.parts[body].solid->bounds()));
      }
    }
    if (!std::isfinite(ports)) return std::nullopt;
    double others = -HUGE_VAL;
    for (std::size_t body = 0; body < is_guide.size(); ++body) {
      const double depth = outer_depth(survey_.parts[body].solid->bounds());
      if (!is_guide[body] && std::isfinite(depth)) others = std::max(others, depth);
    }
    const double wanted = std::max(
        {ports + cells_behind_wave_port * survey_.structure_cell(), others + margin(), points_depth()});
    if (guide_end < std::max(ports, others) - slack) return std::max(wanted, reach);
    return std::max(ports, std::min(guide_end, wanted));
  }

  const Survey& survey_;
  const deck::Description& deck_;
  int axis_;
  int end_;
  int outward_;
};

/// Makes room for the beam in the face through which it enters.
void admit_beam(const Survey& survey, Bounds& region) {
  int layers = -1;
  for (const Part& part : survey.parts) {
    const Bounds& bounds = part.solid->bounds();
    for (int axis = 0; axis < 3; ++axis) {
      if (std::isinf(bounds.size((axis + 1) % 3)) && std::isinf(bounds.size((axis + 2) % 3))) layers = axis;
    }
  }
  const BeamPath path(survey.deck, layers);
  if (path.from[path.axis] == 0) return;
  const double face = (path.entry == 0 ? region.low : region.high)[path.axis];
  const double wavelength = survey.background().longest_wavelength;
  // One that the model will refuse as too tight or too oblique must not make the mesh huge first.
  if (std::abs(path.from[path.axis]) < std::sin(std::min(wavelength / (2 * path.beam.waist), 1.5))) return;
  for (const int axis : deck::axes_across(path.axis)) {
    const double reach = beam_margin * path.radius(face, axis, wavelength);
    RegionFace(survey, axis, 0).widen(region.low[axis], path.crossing(face)[axis] - reach);
    RegionFace(survey, axis, 1).widen(region.high[axis], path.crossing(face)[axis] + reach);
  }
}

}  // namespace

Bounds choose_region(const Survey& survey, Messages& messages) {
  Bounds region;
  for (int axis = 0; axis < 3; ++axis) {
    const RegionFace low(survey, axis, 0), high(survey, axis, 1);
    region.low[axis] = low.position() + 0.0;
    region.high[axis] = high.position() + 0.0;
    if (region.size(axis) <= 0)
      low.refuse("has no extent, since the model is flat along it or lies outside the region");
    low.check_wall(region.low[axis], messages);
    high.check_wall(region.high[axis], messages);
  }
  if (survey.deck.beam) admit_beam(survey, region);
  return region;
}

}  // namespace oth::model::automatic
