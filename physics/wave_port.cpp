#include "physics/wave_port.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "guides/arc.hpp"
#include "guides/modes.hpp"
#include "guides/sign.hpp"
#include "physics/guide_pml.hpp"
#include "physics/in_parallel.hpp"
#include "raster/raster.hpp"
#include "text/constants.hpp"

namespace oth::model {
namespace {

/// Two fields that are more alike than this are one mode.
constexpr double same_mode = 0.7;
/// With more than this no other mode can be nearly as alike.
constexpr double surely_same_mode = 0.9;
/// How many places a mode may move in the order of indices across the band.
constexpr int most_places_moved = 3;
/// How many modes near their cut-off the PML is made for.
constexpr int lasting_modes = 4;
/// Of a mode's energy. With less in a substrate, it leaks less than rounding hides.
constexpr double least_leaking_share = 1e-10;
/// As a share of the frequency: the step over which derivatives are taken.
constexpr double dispersion_step = 1e-5;
/// Media whose permittivities differ by less than this share are the same.
constexpr double same_medium = 0.01;

/// Ports that share a rectangle count its modes together, so that no two take the same.
bool counts_modes(const deck::Description& deck, const deck::Port& port) {
  return !port.wave->target_index && std::ranges::any_of(deck.ports, [&](const deck::Port& other) {
    return other.wave && other.gap == port.gap && other.wave->mode > 1 && !other.wave->target_index;
  });
}

/// A table has no slope beyond its ends, so the step stays within them.
std::array<double, 2> step_round(const deck::Description& deck, const std::vector<Substance>& substances,
                                 double hz) {
  std::array step{hz * (1 - dispersion_step), hz * (1 + dispersion_step)};
  for (const Substance& substance : substances) {
    const std::vector<deck::IndexSample>& table = deck.materials[substance.material].table;
    if (table.size() < 2) continue;
    if (step[0] * table.back().wavelength < deck::speed_of_light && step[1] > hz) step[0] = hz;
    if (step[1] * table.front().wavelength > deck::speed_of_light && step[0] < hz) step[1] = hz;
  }
  return step;
}

double slope_with_materials_held(const GuideSection& section, double k, const GuideMode& mode) {
  return wavenumber_slope({section, k}, mode, {section, k * (1 - dispersion_step)},
                          {section, k * (1 + dispersion_step)})
      .real();
}

}  // namespace

Dispersion::Dispersion(const deck::Description& deck, const std::vector<Substance>& substances,
                       double middle_hz)
    : hz(step_round(deck, substances, middle_hz)),
      media{Media(deck, substances, hz[0]), Media(deck, substances, hz[1])} {
  for (int n = 0; n < std::ssize(substances); ++n) exists = exists || media[0][n] != media[1][n];
}

std::vector<Guide> find_guides(const deck::Description& deck, const Scene& scene, const Mesh& mesh,
                               const Raster& raster, const Elements& elements, Messages& messages) {
  std::vector<Guide> guides;
  guides.reserve(elements.waves.size());
  for (const WavePort& port : elements.waves) guides.emplace_back(deck, scene, mesh, raster, port, messages);
  in_parallel(guides.size(), [&](std::size_t n) { guides[n].choose_mode(); });
  in_parallel(2 * guides.size(), [&](std::size_t job) {
    job % 2 == 0 ? guides[job / 2].find_reference_mode() : guides[job / 2].find_cutoff();
  });
  for (std::size_t n = 0; n < guides.size(); ++n) {
    guides[n].fix_sign_and_check();
    for (std::size_t earlier = 0; earlier < n; ++earlier) guides[n].require_other_mode_than(guides[earlier]);
  }
  return guides;
}

Guide::Guide(const deck::Description& deck, const Scene& scene, const Mesh& mesh, const Raster& raster,
             const WavePort& port, Messages& messages)
    : mesh_(mesh),
      raster_(raster),
      port_(port),
      across_(deck::axes_across(port.axis)),
      asked_(*deck.ports[port.index].wave),
      counted_(counts_modes(deck, deck.ports[port.index])),
      bend_(bend_of(deck.ports[port.index], mesh, port)),
      reference_hz_((deck.frequencies.front() + deck.frequencies.back()) / 2),
      band_reach_(deck.all_frequencies().front() / reference_hz_) {
  Box sites = Box::around(port.low).joined(Box::around(port.high));
  sites.low[port.axis] = port.plane - 1;
  sites.high[port.axis] = port.plane + 2;
  edge_ids_ = Excerpt(mesh, raster.slab, raster.map.edges(), sites);
  if (raster.map.magnetic()) face_ids_ = Excerpt(mesh, raster.slab, raster.map.faces(), sites);
  const Media media(deck, scene.substances, reference_hz_);
  lossy_ = section(media, false);
  perfect_ = section(media, true);
  require_uniform(lossy_, media, messages);
  survey_sides(media);
}

void Guide::survey_sides(const Media& media) {
  for (int side = 0; side < 4; ++side) {
    const int axis = side / 2;
    const int end = side % 2;
    const int a = across_[axis];
    const int outward = end == 0 ? -1 : 1;
    const int line = (end == 0 ? port_.low : port_.high)[a];
    if (lossy_.nodes(axis) < 3) continue;
    std::vector<Edge> beside;
    for (const int number : lossy_.edges_beside(axis, end)) {
      const Edge inner{across_[1 - axis], site(lossy_, number % lossy_.nodes(), port_.plane)};
      Edge outer = inner;
      outer.at[a] = line;
      if (!is_metal(inner) && in_open_wall(outer)) beside.push_back(inner);
    }
    if (beside.empty()) continue;
    // A medium is endless if it lasts for a wavelength, or until the mesh absorbs it.
    const int last =
        mesh_.nearest_node(a, mesh_.node(a, line) + outward * deck::speed_of_light / reference_hz_);
    Box strip = Box::around(beside.front().at).joined(Box::around(beside.back().at));
    (end == 0 ? strip.low : strip.high)[a] = last + end;
    const Excerpt ids(mesh_, raster_.slab, raster_.map.edges(), strip);
    const auto runs_on = [&](Edge edge) {
      const MaterialId own = ids[edge];
      const Phasor eps = media.of(raster_.edges[own]).eps;
      while (edge.at[a] != last) {
        edge.at[a] += outward;
        const MaterialId id = ids[edge];
        if (id != own && (id >= raster_.edges.size() || raster_.is_metal(id) ||
                          std::abs(media.of(raster_.edges[id]).eps - eps) > same_medium * std::abs(eps)))
          return false;
      }
      return true;
    };
    const bool ends_at_wall = last == end * mesh_.cells(a) && !mesh_.absorbs(a, end);
    open_side_[axis][end] = true;
    endless_side_[axis][end] = !ends_at_wall && std::ranges::all_of(beside, runs_on);
  }
  lossy_.open_side = perfect_.open_side = open_side_;
  lossy_.endless_side = perfect_.endless_side = endless_side_;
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
  if (choice.with_substrates)
    with_substrates_ = {choice.with_substrates->applied_to(lossy_), *choice.with_substrates};
  // The tail of a thin core falls off at a rate that goes as the square of the frequency.
  reaches_substrates_ =
      std::pow(choice.energy_in_substrates, band_reach_ * band_reach_) > least_leaking_share;
  lossy_ = isolation_.applied_to(std::move(lossy_));
  perfect_ = isolation_.applied_to(std::move(perfect_));
  conductors_.emplace(perfect_);
  for (int edge = 0; edge < lossy_.edges(); ++edge) {
    if (!lossy_.free_edge[edge]) continue;
    edges_.push_back({edge,
                      {across_[lossy_.axis_of(edge)], site(lossy_, lossy_.ends(edge)[0], port_.plane)},
                      lossy_.area(edge)});
  }
}

void Guide::find_reference_mode() {
  if (reference_.e.empty()) reference_ = solve(lossy_, reference_hz_, number_).back();
  const double k = vacuum_wavenumber(reference_hz_);
  share_at_sides_ = share_at_open_sides(lossy_, reference_, k);
  reference_slope_ = slope_with_materials_held(lossy_, k, reference_);
  try {
    warp_reference_mode();
  } catch (const std::runtime_error& error) {
    refuse_mode(reference_hz_, error);
  }
  with_substrates_.reset();
}

void Guide::warp_reference_mode() {
  const double k = vacuum_wavenumber(reference_hz_);
  const double index = reference_.wavenumber.real() / k;
  const GuideSection& section = with_substrates_ ? with_substrates_->first : lossy_;
  // The sides of a line's rectangle are its shield.
  const std::optional<LiveConductors> line =
      number_ <= conductors_->line_modes() ? live_conductors(lossy_, *conductors_, reference_) : std::nullopt;
  const bool open = perfect_.reaches_open_side() && (!line || line->plates) && reference_.propagates();
  // Among metal, only a dielectric core is taken for a guide that may leak.
  const bool leaks = open && (with_substrates_ ? reaches_substrates_ : !perfect_.holds_metal()) &&
                     can_leak(section, k, index);

  std::optional<WarpedMode> found;
  const bool confined = share_at_sides_ <= most_field_at_open_side;
  if (leaks && confined) {
    found = warped_mode_like(section, {}, true, k, reference_);
    if (!found && with_substrates_)
      throw std::runtime_error("its leak outweighs it, if so much of the substrate is taken in");
    // A mode of the rectangle's walls has no leaky one like it.
    if (found && !with_substrates_ && found->share_at_sides(section) > most_field_at_open_side) found.reset();
  } else if (leaks && !with_substrates_ && asked_.target_index) {
    // Between walls, the waves that a mode leaks into are modes too, and one may lie nearer to the target.
    found = leaky_mode_near(section, k, *asked_.target_index, asked_.mode);
  }
  if (bent()) found = bent_mode(section, bend_, open, k, found ? found->within : reference_);
  if (!found) return;
  absorbing_ = open;
  if (open) {
    radiation_at_sides_ = found->share_at_sides(section);
    share_at_sides_ = std::min(share_at_sides_, radiation_at_sides_);
  }
  reference_slope_ = slope_with_materials_held(found->warp.applied_to(section), k, found->whole);
  reference_ = std::move(found->within);
  if (with_substrates_) std::tie(lossy_, isolation_) = std::move(*with_substrates_);
}

void Guide::find_cutoff() {
  if (number_ <= conductors_->line_modes()) return;
  try {
    cutoff_hz_ = cutoff_wavenumber(bent() ? Warp(perfect_, bend_).applied_to(perfect_) : perfect_, number_) *
                 reference_hz_ / vacuum_wavenumber(reference_hz_);
  } catch (const std::runtime_error& error) {
    refuse_mode(reference_hz_, error);
  }
}

void Guide::fix_sign_and_check() {
  if (cutoff_hz_ == 0 && !absorbing_) live_ = live_conductors(lossy_, *conductors_, reference_);
  if (live_ ? live_->current(lossy_, reference_).real() < 0 : !has_positive_field(lossy_, reference_))
    reference_.scale(-1);

  const double share = share_at_sides_;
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

void Guide::require_little_radiation() const {
  if (radiation_at_sides_ <= most_field_at_open_side) return;
  throw deck::DeckError(
      port_.where,
      "the mode of port " + quoted_name(port_.name) + " radiates " +
          number_text(std::round(100 * radiation_at_sides_)) +
          "% of its peak field through a side of the rectangle, too much to be launched or read",
      "Put the port where the guide bends or leaks less. -modes still gives its loss");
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
  section.open_side = open_side_;
  section.endless_side = endless_side_;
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
    values.push_back(media.of(fill).eps + media.added_to_edge(fill));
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
  // What the first section lacked, one at another frequency lacks too.
  if (!lossy_.eps.empty() && lossy_.tensors.empty() && lossy_.eps_densest.empty()) return;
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
  const auto differ = [&](const Edge& a, const Edge& b) {
    const Phasor eps = media.of(mixture(a, false)).eps;
    const Phasor change = media.of(mixture(b, false)).eps - eps;
    return is_metal(a) != is_metal(b) || (!is_metal(a) && std::abs(change) > same_medium * std::abs(eps));
  };
  // The faces of a bent guide move along the radius.
  const auto at_moving_face = [&](const Edge& edge) {
    const int radial = across_[bend_.axis];
    return bent() && std::ranges::any_of(std::array{-1, 1}, [&](int step) {
             Edge beside = edge;
             beside.at[radial] = std::clamp(edge.at[radial] + step, port_.low[radial], port_.high[radial]);
             return differ(edge, beside);
           });
  };
  for (int node = 0; node < section.nodes(); ++node) {
    for (int c = 0; c < 3; ++c) {
      const Edge front{c, site(section, node, c == port_.axis ? port_.front_cell() : port_.plane)};
      Edge behind = front;
      behind.at[port_.axis] -= port_.sign;
      if (in_wall(front) || (c != port_.axis && front.at[c] == port_.high[c])) continue;
      if (!differ(front, behind) || at_moving_face(front)) continue;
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

GuideMode Guide::guess_at(double hz) const {
  const double from = vacuum_wavenumber(reference_hz_);
  const double k = vacuum_wavenumber(hz);
  const Phasor known = reference_.wavenumber;
  // In a closed guide the square of the wavenumber is nearly linear in k^2, even through the cut-off.
  const double rate =
      reference_.propagates() ? known.real() * reference_slope_ / from : std::pow(lossy_.highest_index(), 2);
  const Phasor closed = decaying_root(known * known + rate * (k * k - from * from));
  const double open = std::max(known.real() + reference_slope_ * (k - from), known.real() * k / from / 2);
  return {.wavenumber = live_ ? known * k / from : absorbing_ ? open : closed, .e = reference_.e};
}

double Guide::share_cut_off(const GuideMode& mode, double hz) const {
  return absorbing_ || (live_ && !live_->plates) ? 0
                                                 : share_at_open_sides(lossy_, mode, vacuum_wavenumber(hz));
}

GuideMode Guide::follow_mode(const GuideSection& section, double hz) const {
  if (hz == reference_hz_) return reference_;
  if (auto same = mode_of_filled_guide(section, vacuum_wavenumber(hz), lossy_,
                                       vacuum_wavenumber(reference_hz_), reference_))
    return std::move(*same);
  const auto resemblance = [&](const GuideMode& mode) {
    return std::abs(likeness(section, reference_, mode));
  };
  if (!reference_.has_twin) {
    std::optional<GuideMode> like = mode_like(section, vacuum_wavenumber(hz), guess_at(hz));
    if (like && resemblance(*like) > surely_same_mode) return std::move(*like);
  }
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

double Guide::group_index(const GuideSection& solved, const Warp* warp, const GuideMode& mode,
                          const Dispersion& dispersion, double hz) const {
  std::array<GuideSection, 2> stepped;
  const auto at_step = [&](int n) {
    if (dispersion.exists) stepped[n] = section_at(dispersion.media[n]);
    if (dispersion.exists && warp != nullptr) stepped[n] = warp->applied_to(stepped[n]);
    return SectionAt{dispersion.exists ? stepped[n] : solved, vacuum_wavenumber(dispersion.hz[n])};
  };
  return wavenumber_slope({solved, vacuum_wavenumber(hz)}, mode, at_step(0), at_step(1)).real();
}

PortWave Guide::wave(const Media& media, const Dispersion& dispersion, double hz) const {
  const double k = vacuum_wavenumber(hz);
  const GuideSection cut = section_at(media);
  std::optional<WarpedMode> warped;
  if (bent() || absorbing_) {
    warped = warped_mode_like(cut, bend_, absorbing_, k, guess_at(hz));
    if (!warped)
      refuse_mode(hz, std::runtime_error("nothing there is like the mode in the middle of the band"));
  }
  PortWave wave{.mode = warped ? warped->within : follow_mode(cut, hz)};
  if (likeness(cut, reference_, wave.mode).real() < 0) {
    wave.mode.scale(-1);
    if (warped) warped->whole.scale(-1);
  }
  wave.group_index =
      warped ? group_index(warped->warp.applied_to(cut), &warped->warp, warped->whole, dispersion, hz)
             : group_index(cut, nullptr, wave.mode, dispersion, hz);
  wave.te_fraction = share_along_u(cut, wave.mode);
  wave.normal_wavenumber = wave.mode.wavenumber;
  if (warped) {
    wave.h_rate = warped->h_rate(cut, k);
    wave.e_over_mu = wave.mode.e;
    wave.normal_wavenumber = 0;
    for (const Transverse& transverse : edges_) {
      const int n = transverse.number;
      wave.e_over_mu[n] /= cut.mu_across[n] * cut.mu_across_weight[n];
      wave.normal_wavenumber += wave.mode.e[n] * wave.h_rate[n] * transverse.area;
    }
  }
  wave.impedance = live_ ? 1.0 / std::pow(live_->current(cut, wave.mode), 2) : wave_impedance(cut, wave.mode);
  wave.leaving_wavenumbers = leaving_wavenumbers(cut, wave.mode, hz);
  return wave;
}

}  // namespace oth::model
