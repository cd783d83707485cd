#include "physics/wave_port.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "guides/modes.hpp"
#include "guides/sign.hpp"
#include "physics/guide_pml.hpp"
#include "raster/raster.hpp"

namespace oth::model {
namespace {

/// Two fields that are more alike than this are one mode.
constexpr double same_mode = 0.7;
/// How many places a mode may move in the order of indices across the band.
constexpr int most_places_moved = 3;
/// How many modes near their cut-off the PML is made for.
constexpr int lasting_modes = 4;

/// Ports that share a rectangle count its modes together, so that no two take the same.
bool counts_modes(const deck::Description& deck, const deck::Port& port) {
  return !port.wave->target_index && std::ranges::any_of(deck.ports, [&](const deck::Port& other) {
    return other.wave && other.gap == port.gap && other.wave->mode > 1 && !other.wave->target_index;
  });
}

}  // namespace

Guide::Guide(const deck::Description& deck, const Scene& scene, const Mesh& mesh, const Raster& raster,
             const WavePort& port, Messages& messages)
    : mesh_(mesh),
      raster_(raster),
      port_(port),
      across_(deck::axes_across(port.axis)),
      asked_(*deck.ports[port.index].wave),
      counted_(counts_modes(deck, deck.ports[port.index])),
      reference_hz_((deck.frequencies.front() + deck.frequencies.back()) / 2) {
  Box sites = Box::around(port.low).joined(Box::around(port.high));
  sites.low[port.axis] = port.plane - 1;
  sites.high[port.axis] = port.plane + 2;
  edge_ids_ = Excerpt(mesh, raster.slab, raster.map.edges(), sites);
  if (raster.map.magnetic()) face_ids_ = Excerpt(mesh, raster.slab, raster.map.faces(), sites);
  const Media media(deck, scene.substances, reference_hz_);
  lossy_ = section(media, false);
  perfect_ = section(media, true);
  require_uniform(lossy_, media, messages);
}

PortCentre Guide::centre() const {
  PortCentre centre;
  for (int axis = 0; axis < 2; ++axis) {
    const int a = across_[axis];
    centre.middle[axis] = port_.bounds.size(a) / 2;
    const bool low = port_.low[a] == 0 && mesh_.reflects(a, 0);
    const bool high = port_.high[a] == mesh_.cells(a) && mesh_.reflects(a, 1);
    if (low != high) centre.mirrored_end[axis] = high;
  }
  return centre;
}

void Guide::choose_mode() {
  const PortSections sections{lossy_, perfect_, centre(), vacuum_wavenumber(reference_hz_)};
  ModeChoice choice{.number = asked_.mode};
  try {
    if (asked_.target_index) {
      choice = mode_near_index(sections, *asked_.target_index, asked_.mode);
    } else if (!counted_) {
      choice = mode_at_centre(sections);
    }
  } catch (const std::runtime_error& error) {
    refuse_mode(reference_hz_, error);
  }
  isolation_ = std::move(choice.isolation);
  number_ = choice.number;
  if (choice.mode) reference_ = std::move(*choice.mode);
  lossy_ = isolation_.applied_to(std::move(lossy_));
  perfect_ = isolation_.applied_to(std::move(perfect_));
  for (int edge = 0; edge < lossy_.edges(); ++edge) {
    if (!lossy_.free_edge[edge]) continue;
    edges_.push_back({edge,
                      {across_[lossy_.axis_of(edge)], site(lossy_, lossy_.ends(edge)[0], port_.plane)},
                      lossy_.area(edge)});
  }
}

void Guide::find_reference_mode() {
  if (reference_.e.empty()) reference_ = solve(lossy_, reference_hz_, number_).back();
}

void Guide::find_cutoff() {
  if (number_ <= GuideConductors(perfect_).line_modes()) return;
  try {
    cutoff_hz_ = cutoff_wavenumber(perfect_, number_) * reference_hz_ / vacuum_wavenumber(reference_hz_);
  } catch (const std::runtime_error& error) {
    refuse_mode(reference_hz_, error);
  }
}

void Guide::fix_sign_and_check() {
  if (cutoff_hz_ == 0) live_ = live_conductors(lossy_, GuideConductors(perfect_), reference_);
  if (live_ ? live_->current(lossy_, reference_).real() < 0 : !has_positive_field(lossy_, reference_))
    reference_.reverse_sign();

  const double share = share_at_open_sides(lossy_, reference_, vacuum_wavenumber(reference_hz_));
  if (share <= most_field_at_open_side) return;
  throw deck::DeckError(
      port_.where,
      "the mode of port " + quoted_name(port_.name) + ", of index " +
          number_text(reference_.wavenumber.real() / vacuum_wavenumber(reference_hz_), 4) + ", has " +
          number_text(std::round(100 * std::min(share, 1.0))) +
          "% of its peak field at a side of the rectangle where the model has no wall",
      "If it is the guide's own mode, enlarge the rectangle. If it is that of a substrate or a neighbour, "
      "leave that out of the rectangle, or give the guide's 'target_index'");
}

void Guide::require_other_mode_than(const Guide& other) const {
  const bool same_place =
      other.port_.low == port_.low && other.port_.high == port_.high && other.port_.sign == port_.sign;
  if (!same_place || (counted_ && other.counted_) ||
      std::abs(likeness(lossy_, reference_, other.reference_)) < same_mode)
    return;
  throw deck::DeckError(port_.where,
                        "port " + quoted_name(port_.name) + " is the same mode in the same place as port " +
                            quoted_name(other.port_.name),
                        "Give it another 'mode' or 'target_index'");
}

Point3 Guide::site(const GuideSection& section, int node, int along) const {
  Point3 at{};
  at[port_.axis] = along;
  for (int axis = 0; axis < 2; ++axis)
    at[across_[axis]] = port_.low[across_[axis]] + section.coordinate(node, axis);
  return at;
}

const Mixture& Guide::mixture(const Edge& place, bool face) const {
  if (face) return raster_.faces[raster_.map.magnetic() ? face_ids_[place] : 0];
  const MaterialId id = edge_ids_[place];
  if (id < raster_.edges.size()) return raster_.edges[id];
  throw deck::DeckError(port_.where,
                        "a lumped port or a load lies within a cell of port " + quoted_name(port_.name),
                        "Move it along the guide");
}

bool Guide::is_metal(const Edge& edge) const { return raster_.is_metal(edge_ids_[edge]); }

/// The rectangle's sides are PEC, unless they lie in a PMC face of the mesh.
bool Guide::in_wall(const Edge& edge) const {
  return std::ranges::any_of(across_, [&](int axis) {
    const int end = edge.at[axis] == port_.high[axis];
    const bool magnetic = edge.at[axis] == end * mesh_.cells(axis) && mesh_.end(axis, end) == Boundary::pmc;
    return axis != edge.axis && (end == 1 || edge.at[axis] == port_.low[axis]) && !magnetic;
  });
}

/// The sides of a whole period stand for the neighbouring cells.
bool Guide::in_open_wall(const Edge& edge) const {
  const auto in_period_end = [&](int axis) {
    return mesh_.periodic(axis) && port_.high[axis] - port_.low[axis] == mesh_.cells(axis) &&
           edge.at[axis] % mesh_.cells(axis) == 0;
  };
  return in_wall(edge) && !is_metal(edge) && std::ranges::none_of(across_, in_period_end);
}

GuideSection Guide::section(const Media& media, bool perfect_metal) const {
  GuideSection section;
  section.expected_index = asked_.target_index.value_or(0);
  for (int axis = 0; axis < 2; ++axis) {
    const int a = across_[axis];
    for (int i = port_.low[a]; i <= port_.high[a]; ++i) {
      section.widths[axis].push_back(i < port_.high[a] ? mesh_.width(a, i) : 0);
      section.dual_widths[axis].push_back(mesh_.axes[a].dual_width(i - mesh_.first_site(a)));
    }
  }
  const auto add_edge = [&](const Edge& edge, std::vector<Phasor>& values, std::vector<double>& weights) {
    const Mixture& fill = mixture(edge, false);
    weights.push_back(1 / fill.open.value());
    values.push_back(media.of(fill).eps + media.added_to_edge(fill.conductors[0]));
  };
  const auto add_face = [&](const Edge& face, std::vector<Phasor>& values, std::vector<Phasor>& weights) {
    const Mixture& fill = mixture(face, true);
    values.push_back(media.of(fill).mu);
    weights.push_back(perfect_metal || !fill.conducts() ? fill.open.value()
                                                        : media.on_face(fill) / values.back());
  };
  // A good conductor keeps its loss, in a wall too.
  const auto is_free = [&](const Edge& edge) {
    if (edge.axis != port_.axis && edge.at[edge.axis] == port_.high[edge.axis]) return false;
    return is_metal(edge) ? !perfect_metal && mixture(edge, false).conducts() : !in_wall(edge);
  };
  for (int axis = 0; axis < 2; ++axis) {
    for (int node = 0; node < section.nodes(); ++node) {
      const Edge edge{across_[axis], site(section, node, port_.plane)};
      section.free_edge.push_back(is_free(edge));
      add_edge(edge, section.eps, section.eps_weight);
      add_face({across_[1 - axis], site(section, node, port_.front_cell())}, section.mu_across,
               section.mu_across_weight);
    }
  }
  for (int node = 0; node < section.nodes(); ++node) {
    const Edge edge{port_.axis, site(section, node, port_.front_cell())};
    section.free_node.push_back(is_free(edge));
    section.in_side.push_back(in_wall(edge));
    section.in_open_side.push_back(in_open_wall(edge));
    add_edge(edge, section.eps_along, section.eps_along_weight);
    add_face({port_.axis, site(section, node, port_.plane)}, section.mu_along, section.mu_along_weight);
  }
  add_tensors(media, section);
  return section;
}

void Guide::add_tensors(const Media& media, GuideSection& section) const {
  const std::array axes{across_[0], across_[1], port_.axis};
  for (int n = 0; n < 3 * section.nodes(); ++n) {
    const int axis = axes[n / section.nodes()];
    const int node = n % section.nodes();
    Mixture fill =
        mixture({axis, site(section, node, axis == port_.axis ? port_.front_cell() : port_.plane)}, false);
    const CellTerm::Edge own = media.in_cell_term(fill);
    CellTerm::Edge& turned = section.tensors.emplace_back(own);
    for (int a = 0; a < 3; ++a) turned.interface.normal[a] = own.interface.normal[axes[a]];
    if (axis == port_.axis && std::exchange(fill.anisotropic_axis, 0) != 0) {
      if (section.eps_densest.empty()) section.eps_densest = section.eps_along;
      section.eps_densest[node] = media.of(fill).eps;
    }
  }
  const auto is_oblique = [](const CellTerm::Edge& edge) { return edge.interface.exists(); };
  if (std::ranges::none_of(section.tensors, is_oblique)) section.tensors = {};
}

void Guide::require_uniform(const GuideSection& section, const Media& media, const Messages& messages) const {
  for (int node = 0; node < section.nodes(); ++node) {
    for (int c = 0; c < 3; ++c) {
      const Edge front{c, site(section, node, c == port_.axis ? port_.front_cell() : port_.plane)};
      Edge behind = front;
      behind.at[port_.axis] -= port_.sign;
      if (in_wall(front) || (c != port_.axis && front.at[c] == port_.high[c])) continue;
      const Phasor eps = media.of(mixture(front, false)).eps;
      const Phasor change = media.of(mixture(behind, false)).eps - eps;
      if (is_metal(front) == is_metal(behind) &&
          (is_metal(front) || std::abs(change) <= 0.01 * std::abs(eps)))
        continue;
      throw deck::DeckError(
          port_.where,
          "the guide changes at port " + quoted_name(port_.name) + ", near " +
              messages.point(mesh_.position(front.at)),
          "It must run unchanged from a cell in front of the port to the boundary behind it");
    }
  }
}

void Guide::refuse_mode(double hz, const std::exception& cause) const {
  const std::string mode = asked_.target_index ? "near index " + number_text(*asked_.target_index, 6)
                                               : std::to_string(asked_.mode);
  throw deck::DeckError(port_.where,
                        "port " + quoted_name(port_.name) + " has no mode " + mode + " at " +
                            frequency_text(hz) + ": " + cause.what(),
                        "Check its rectangle, or refine the mesh across it");
}

std::vector<GuideMode> Guide::solve(const GuideSection& section, double hz, int count) const {
  try {
    return solve_modes(section, vacuum_wavenumber(hz), count);
  } catch (const std::runtime_error& error) {
    refuse_mode(hz, error);
  }
}

Phasor Guide::deembedded_phase(const PortWave& wave) const {
  Phasor phase;
  const int step = asked_.deembed > 0 ? port_.sign : -port_.sign;
  double left = std::abs(asked_.deembed);
  for (int cell = port_.plane - (step < 0); left > 0; cell += step) {
    const double width = mesh_.width(port_.axis, cell);
    const double part = cell < 0 || cell >= mesh_.cells(port_.axis) ? left : std::min(left, width);
    phase += wave.phase_over(width) * (part / width);
    left -= part;
  }
  return asked_.deembed > 0 ? phase : -phase;
}

void Guide::shield_line(MaterialId* ids) const {
  if (!live_ || (perfect_.closed() && !isolation_.closed_edges.empty())) return;
  const int axis = port_.axis;
  Box nodes{port_.low, port_.high};
  nodes.low[axis] = port_.sign > 0 ? mesh_.first_site(axis) : port_.plane - 1;
  nodes.high[axis] = port_.sign > 0 ? port_.plane + 1 : mesh_.end_site(axis) - 1;
  for (int c = 0; c < 3; ++c) {
    Box edges = nodes;
    for (int a = 0; a < 3; ++a) edges.high[a] += a != c;
    for_each_site(edges, [&](const Point3& at) {
      if (!in_wall({c, at}) || !raster_.slab.owns(at)) return;
      MaterialId& id = ids[raster_.slab.index(mesh_.wrapped({c, at}))];
      if (!raster_.is_metal(id) && id < raster_.edges.size()) id = fixed_edge;
    });
  }
}

GuideMode Guide::follow_mode(const GuideSection& section, double hz) const {
  if (hz == reference_hz_) return reference_;
  if (auto same = mode_of_filled_guide(section, vacuum_wavenumber(hz), lossy_,
                                       vacuum_wavenumber(reference_hz_), reference_))
    return std::move(*same);
  const auto resemblance = [&](const GuideMode& mode) {
    return std::abs(likeness(section, reference_, mode));
  };
  GuideMode mode = solve(section, hz, number_).back();
  if (resemblance(mode) > same_mode) return mode;
  const int count = std::min<int>(number_ + most_places_moved, std::ssize(edges_));
  return std::ranges::max(solve(section, hz, count), {}, resemblance);
}

std::vector<Phasor> Guide::leaving_wavenumbers(const GuideSection& section, const GuideMode& own,
                                               double hz) const {
  const double k = vacuum_wavenumber(hz);
  const double width = std::max(port_.bounds.size(across_[0]), port_.bounds.size(across_[1]));
  if (!perfect_.closed() || !has_lasting_modes(width, k * section.highest_index())) return {};
  try {
    std::vector<Phasor> all =
        wavenumbers_near_cutoff(section, k, std::min<int>(lasting_modes, std::ssize(edges_)));
    all.push_back(own.wavenumber);
    return all;
  } catch (const std::runtime_error& error) {
    refuse_mode(hz, error);
  }
}

PortWave Guide::wave(const Media& media, double hz) const {
  const GuideSection cut = isolation_.applied_to(section(media, false));
  PortWave wave{follow_mode(cut, hz)};
  if (likeness(cut, reference_, wave.mode).real() < 0) wave.mode.reverse_sign();
  wave.impedance = live_ ? 1.0 / std::pow(live_->current(cut, wave.mode), 2) : wave_impedance(cut, wave.mode);
  wave.leaving_wavenumbers = leaving_wavenumbers(cut, wave.mode, hz);
  return wave;
}

}  // namespace oth::model
