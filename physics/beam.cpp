// A beam is a sum of plane waves with Gaussian weights, so it solves Maxwell's equations however tight it is.
// Its tangential H and E on a plane give the electric and magnetic currents of Love's equivalence.
#include "physics/beam.hpp"

#include <algorithm>

#include "deck/conventions.hpp"
#include "mesh/beam_path.hpp"
#include "raster/slab.hpp"
#include "text/constants.hpp"

namespace oth::model {
namespace {

/// Of the beam's power.
constexpr double largest_missed_share = 0.02;
/// In radii of the beam, and in angles of its divergence. Beyond it the field is under 1e-4 of the peak.
constexpr double beam_reach = 3.5;
/// In angles of divergence. All within it must run into the mesh.
constexpr double beam_cone = 3;
constexpr double steepest_ray = 85 * deck::radians_per_degree;
/// A closed axis of no more cells is that of a 2-D model, along which the beam is uniform.
constexpr int most_cells_in_two_dimensions = 2;

class BeamLaunch {
 public:
  BeamLaunch(const deck::Description& deck, const Scene& scene, const Mesh& mesh, const Exterior& exterior,
             double hz)
      : deck_(deck),
        mesh_(mesh),
        path_(deck, exterior.layered() ? exterior.axis : -1),
        axis_(path_.axis),
        hz_(hz),
        plane_(path_.entry == 0 ? 1 : mesh.cells(axis_) - 1),
        cell_(plane_ - (path_.entry == 0)),
        medium_(Media(deck, scene.substances, hz)[exterior.end_substance(path_.entry)]),
        k_(vacuum_wavenumber(hz) * medium_.index().real()),
        polarisation_(polarisation_of(path_.beam.polarization, conventions(deck).theta_sign,
                                      spherical(path_.beam.theta, path_.beam.phi))) {
    check_entry(scene, exterior);
    for (int side = 0; side < 2; ++side) sides_[side] = side_along((axis_ + 1 + side) % 3);
    add_plane_waves();
  }

  std::vector<EdgeCurrent> currents() const {
    Moments moments(mesh_, axis_, cell_);
    const double power = add_sheets(0, moments) + add_sheets(1, moments);
    if (!(power >= 1 - largest_missed_share)) refuse_width(power);
    return moments.listed();
  }

 private:
  /// One of the two axes of the face.
  struct Side {
    int axis = 0;
    /// The plane waves have these wavenumbers along it, and so repeat with this period.
    std::vector<double> wavenumbers;
    double period = 0;
    double centre = 0;
    bool uniform = false;
    /// The ends whose nodes carry currents. Unless it is `uniform`, such a wall halves the beam.
    std::array<bool, 2> walls{};
  };

  /// Of the edges in one layer of cells.
  class Moments {
   public:
    Moments(const Mesh& mesh, int axis, int cell)
        : nodes_{{0, 0, 0}, {mesh.cells(0) + 1, mesh.cells(1) + 1, mesh.cells(2) + 1}} {
      nodes_.low[axis] = cell;
      nodes_.high[axis] = cell + 2;
      values_.resize(3 * nodes_.sites());
    }
    Phasor& operator[](const Edge& edge) { return values_[3 * site_number(nodes_, edge.at) + edge.axis]; }
    std::vector<EdgeCurrent> listed() const {
      std::vector<EdgeCurrent> all;
      for (Index n = 0; n < std::ssize(values_); ++n) {
        if (values_[n] != 0.0)
          all.push_back({{static_cast<int>(n % 3), nth_site(nodes_, n / 3)}, values_[n]});
      }
      return all;
    }

   private:
    Box nodes_;
    std::vector<Phasor> values_;
  };

  [[noreturn]] void refuse(const std::string& fault, const std::string& remedy) const {
    throw deck::DeckError(path_.beam.where, "the beam " + fault, remedy);
  }
  std::string face() const { return face_name(axis_, path_.entry); }
  double position() const { return mesh_.node(axis_, plane_); }
  double divergence() const { return 2 / (k_ * path_.beam.waist); }
  double tilt() const { return std::acos(std::abs(path_.from[axis_])); }

  void check_entry(const Scene& scene, const Exterior& exterior) const {
    if (!mesh_.absorbs(axis_, path_.entry))
      refuse("arrives at " + face() + ", which is no absorbing face",
             "'from' is the direction that it comes from");
    if (!is_transparent(medium_) ||
        (exterior.layered() && !exterior.metal.empty() && exterior.metal[2 * cell_ + 1]))
      refuse("arrives at " + face() + " in a lossy or opaque medium",
             "'from' is the direction that it comes from");
    if (deck_.materials[scene.substances[exterior.end_substance(path_.entry)].material].eps_by_axis)
      refuse("arrives at " + face() + " in an anisotropic medium", "End that inside the mesh");
    if (tilt() + beam_cone * divergence() >= std::numbers::pi / 2) {
      refuse("is so tight or so oblique at " + frequency_text(hz_) + " that part of it runs along " + face(),
             "Check the unit of its waist, widen it, or let it arrive more steeply");
    }
    if (mesh_.cells(axis_) < 3)
      refuse("needs three cells or more along " + axis_name(axis_), "Widen the mesh");
    // The currents reach the cells on both sides of their plane.
    const double low = mesh_.node(axis_, plane_ - 1) + mesh_.tolerance();
    const double high = mesh_.node(axis_, plane_ + 1) - mesh_.tolerance();
    const Vec3 centre = path_.crossing(position());
    for (std::size_t index = 0; index < deck_.bodies.size(); ++index) {
      const Bounds& body = scene.body_bounds[index];
      if (body.empty() || body.high[axis_] < low || body.low[axis_] > high) continue;
      bool lit = true;
      bool fills = body.low[axis_] < low && body.high[axis_] > high;
      for (const int across : deck::axes_across(axis_)) {
        const double reach = 2 * path_.radius(position(), across, 2 * std::numbers::pi / k_);
        lit &= is_two_dimensional(across) ||
               (body.low[across] < centre[across] + reach && body.high[across] > centre[across] - reach);
        fills &= reaches(body, across, 0, mesh_) && reaches(body, across, 1, mesh_);
      }
      if (lit && !fills) {
        refuse("starts at " + face() + ", where the body " + quoted_name(deck_.bodies[index].name) +
                   " is in its way",
               "Leave two cells of one medium there");
      }
    }
  }

  bool is_two_dimensional(int axis) const {
    return mesh_.cells(axis) <= most_cells_in_two_dimensions && !mesh_.absorbs(axis, 0) &&
           !mesh_.absorbs(axis, 1);
  }

  Side side_along(int axis) const {
    Side side{.axis = axis, .centre = path_.crossing(position())[axis], .uniform = is_two_dimensional(axis)};
    for (int end = 0; end < 2; ++end) {
      const bool cuts_axis =
          std::abs(path_.beam.focus[axis] - mesh_.node(axis, end * mesh_.cells(axis))) < mesh_.tolerance();
      side.walls[end] = mesh_.reflects(axis, end) && (side.uniform || cuts_axis);
      const double normal_share = std::norm(polarisation_[axis]);
      const double misfit = mesh_.end(axis, end) == Boundary::pec ? 1 - normal_share : normal_share;
      if (side.walls[end] && (path_.from[axis] != 0 || misfit > 1e-12)) {
        refuse("does not suit the wall at " + face_name(axis, end),
               "It must run along a plane of symmetry, with E normal to PEC or tangential to PMC");
      }
    }
    if (side.uniform) {
      if (path_.from[axis] != 0)
        refuse("leaves the plane of this 2-D model", "Give it no part along " + axis_name(axis));
      side.wavenumbers = {0};
      side.period = mesh_.bounds().size(axis);
      return side;
    }
    const double spread =
        std::tan(std::min(tilt() + beam_reach * divergence(), steepest_ray)) - std::tan(tilt());
    side.period = 2 * (beam_reach * path_.beam.waist / std::cos(tilt()) +
                       std::abs(position() - path_.beam.focus[axis_]) * std::max(spread, 0.0));
    if (path_.radius(position(), axis, 2 * std::numbers::pi / k_) > mesh_.bounds().size(axis))
      refuse_width({});
    const double step = 2 * std::numbers::pi / side.period;
    const int count = static_cast<int>(beam_reach * divergence() * k_ / step) + 1;
    for (int n = -count; n <= count; ++n) side.wavenumbers.push_back(n * step - k_ * path_.from[axis]);
    return side;
  }

  [[noreturn]] void refuse_width(std::optional<double> power) const {
    const Messages units(deck_.units);
    std::string wanted;
    for (const int axis : deck::axes_across(axis_)) {
      if (is_two_dimensional(axis)) continue;
      const double centre = path_.crossing(position())[axis];
      const double reach = 1.5 * path_.radius(position(), axis, 2 * std::numbers::pi / k_);
      wanted += (wanted.empty() ? "" : " and ") + axis_name(axis) + " from " + units.length(centre - reach) +
                " to " + units.length(centre + reach);
    }
    refuse("is wider than the mesh, or beside it: at " + frequency_text(hz_) + ", " +
               (power ? number_text(100 * (1 - *power)) + "%" : "much") + " of its power misses " + face(),
           "Let the mesh cover " + wanted);
  }

  /// Fills in E in the plane of nodes and H in the cell outside it, for 1 W.
  void add_plane_waves() {
    const Vec3& from = path_.from;
    const double admittance = std::abs(medium_.index() / medium_.mu) / deck::eta0;
    double power = 0;
    for (const double first : sides_[0].wavenumbers) {
      for (const double second : sides_[1].wavenumbers) {
        const double cosine = std::sqrt(std::max(1 - (first * first + second * second) / (k_ * k_), 0.0));
        Vec3 ray{};
        ray[sides_[0].axis] = first / k_;
        ray[sides_[1].axis] = second / k_;
        ray[axis_] = inwards() * cosine;
        const double along = -(ray[0] * from[0] + ray[1] * from[1] + ray[2] * from[2]);
        const bool counts = cosine > std::cos(steepest_ray) && along > 0;
        const double weight =
            counts ? along / cosine * std::exp((along * along - 1) / std::pow(divergence(), 2)) : 0;
        // The polarisation turns with the ray, by the shortest way.
        const Phasor lean = polarisation_[0] * ray[0] + polarisation_[1] * ray[1] + polarisation_[2] * ray[2];
        Phasor3 e{};
        for (int c = 0; c < 3 && counts; ++c)
          e[c] = weight * (polarisation_[c] - lean * (ray[c] - from[c]) / (1 + along));
        const auto phase_at = [&](double at) {
          return std::polar(1.0, -k_ * ray[axis_] * (at - path_.beam.focus[axis_]));
        };
        for (int side = 0; side < 2; ++side) {
          const int c = sides_[side].axis;
          const Phasor h = ray[(c + 1) % 3] * e[(c + 2) % 3] - ray[(c + 2) % 3] * e[(c + 1) % 3];
          e_[side].push_back(e[c] * phase_at(position()));
          h_[side].push_back(admittance * h * phase_at(mesh_.centre(axis_, cell_)));
        }
        power += inwards() *
                 (e_[0].back() * std::conj(h_[1].back()) - e_[1].back() * std::conj(h_[0].back())).real() / 2;
      }
    }
    for (const Side& side : sides_)
      power *= side.period / (!side.uniform && (side.walls[0] || side.walls[1]) ? 2 : 1);
    for (std::vector<Phasor>* amplitudes : {&e_[0], &e_[1], &h_[0], &h_[1]}) {
      for (Phasor& amplitude : *amplitudes) amplitude /= std::sqrt(power);
    }
  }

  double inwards() const { return path_.entry == 0 ? 1 : -1; }

  /// A cell or a node along a side, with each plane wave's phase there.
  struct Place {
    int index;
    double width;
    std::vector<Phasor> phases;
  };

  std::vector<Place> places(const Side& side, bool cells) const {
    const int axis = side.axis;
    const bool wraps = side.uniform && mesh_.periodic(axis);
    const int end = mesh_.cells(axis) + (!cells && side.walls[1]);
    std::vector<Place> all;
    for (int i = cells || wraps || side.walls[0] ? 0 : 1; i < end; ++i) {
      const double at = cells ? mesh_.centre(axis, i) : mesh_.node(axis, i);
      if (!side.uniform && std::abs(at - side.centre) > side.period / 2) continue;
      all.push_back(
          {i, cells ? mesh_.width(axis, i) : mesh_.axes[axis].dual_width(i - mesh_.first_site(axis))});
      for (const double wavenumber : side.wavenumbers)
        all.back().phases.push_back(std::polar(1.0, -wavenumber * (at - path_.beam.focus[axis])));
    }
    return all;
  }

  /// For E along one side and H along the other. Returns their share of the power.
  double add_sheets(int side, Moments& moments) const {
    const double sense = inwards() * (side == 0 ? 1 : -1);
    const std::vector<Place> seconds = places(sides_[1], side == 1);
    const std::size_t count = sides_[1].wavenumbers.size();
    double power = 0;
    for (const Place& first : places(sides_[0], side == 0)) {
      std::vector<Phasor> e_row(count);
      std::vector<Phasor> h_row(count);
      for (std::size_t n = 0; n < e_[side].size(); ++n) {
        e_row[n % count] += e_[side][n] * first.phases[n / count];
        h_row[n % count] += h_[1 - side][n] * first.phases[n / count];
      }
      for (const Place& second : seconds) {
        Phasor e;
        Phasor h;
        for (std::size_t n = 0; n < count; ++n) {
          e += e_row[n] * second.phases[n];
          h += h_row[n] * second.phases[n];
        }
        const double area = sense * first.width * second.width;
        power += area * (e * std::conj(h)).real() / 2;
        Point3 at{};
        at[sides_[0].axis] = first.index;
        at[sides_[1].axis] = second.index;
        at[axis_] = plane_;
        moments[{sides_[side].axis, at}] -= area * h;
        at[axis_] = cell_;
        add_loop({sides_[1 - side].axis, at}, -area * e, moments);
      }
    }
    return power;
  }

  /// A magnetic current through a face is an electric one round it.
  void add_loop(const Edge& face, Phasor magnetic_moment, Moments& moments) const {
    const Phasor strength = magnetic_moment / (Phasor(0, vacuum_wavenumber(hz_) * deck::eta0) * medium_.mu);
    for (int term = 0; term < 4; ++term) {
      const int along = (face.axis + 1 + term / 2) % 3;
      Edge edge{3 - face.axis - along, face.at};
      edge.at[along] += term % 2;
      moments[edge] += (term == 1 || term == 2 ? strength : -strength) / mesh_.width(along, face.at[along]);
    }
  }

  const deck::Description& deck_;
  const Mesh& mesh_;
  BeamPath path_;
  int axis_;
  double hz_;
  /// The first nodes that have the beam's field, and the cells outside them.
  int plane_;
  int cell_;
  Medium medium_;
  double k_;
  Phasor3 polarisation_;
  std::array<Side, 2> sides_;
  /// By side, then by plane wave.
  std::array<std::vector<Phasor>, 2> e_;
  std::array<std::vector<Phasor>, 2> h_;
};

}  // namespace

std::vector<EdgeCurrent> beam_currents(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
                                       const Exterior& exterior, double hz) {
  return BeamLaunch(deck, scene, mesh, exterior, hz).currents();
}

}  // namespace oth::model
