#include "model/wave_port.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "model/raster.hpp"

namespace oth::model {
namespace {

/// Of the mode's largest E: more than this at a wall that is not really there gets a warning.
constexpr double most_field_at_wall = 0.15;

double largest_magnitude(const std::vector<Phasor>& field) {
  double largest = 0;
  for (const Phasor& value : field) largest = std::max(largest, std::abs(value));
  return largest;
}

void reverse_sign(GuideMode& mode) {
  for (Phasor& value : mode.e) value = -value;
  for (Phasor& value : mode.h) value = -value;
}

}  // namespace

Guide::Guide(const deck::Description& deck, const Scene& scene, const Mesh& mesh, const Raster& raster,
             const WavePort& port, Messages& messages)
    : mesh_(mesh),
      raster_(raster),
      port_(port),
      across_(deck::axes_across(port.axis)),
      number_(deck.ports[port.index].wave->mode),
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
  for (int number = 0; number < 2 * lossy_.nodes(); ++number) {
    if (!lossy_.free_edge[number]) continue;
    edges_.push_back({number,
                      {across_[number / lossy_.nodes()], site(lossy_, number % lossy_.nodes(), port.plane)},
                      lossy_.area(number)});
  }
  find_conductors(perfect_);
}

void Guide::find_reference_mode() {
  reference_ = solve(lossy_, reference_hz_, number_);
  // Symmetry may give several largest values, of which the first counts.
  const double largest = largest_magnitude(reference_.e);
  const auto peak =
      std::ranges::find_if(reference_.e, [&](Phasor value) { return std::abs(value) > 0.999 * largest; });
  if (peak->real() < 0) reverse_sign(reference_);
}

void Guide::find_cutoff() {
  try {
    cutoff_hz_ = cutoff_wavenumber(perfect_, number_) * reference_hz_ / vacuum_wavenumber(reference_hz_);
  } catch (const std::runtime_error& error) {
    throw deck::DeckError(port_.where,
                          "port " + quoted_name(port_.name) + " has no such mode: " + error.what());
  }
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

GuideSection Guide::section(const Media& media, bool perfect_metal) const {
  GuideSection section;
  for (int axis = 0; axis < 2; ++axis) {
    const int a = across_[axis];
    for (int i = port_.low[a]; i <= port_.high[a]; ++i) {
      section.widths[axis].push_back(i < port_.high[a] ? mesh_.width(a, i) : 0);
      section.dual_widths[axis].push_back(mesh_.axes[a].dual_width(i - mesh_.first_site(a)));
    }
  }
  // The faces inside a wall are not part of the section, so nothing has to cancel them.
  const auto permittivity = [&](const Edge& edge) {
    return media.of(mixture(edge, false)).eps -
           (in_wall(edge) ? media.of_inner_faces(mixture(edge, false)) : 0);
  };
  // A good conductor keeps its loss, in a wall too.
  const auto is_free = [&](const Edge& edge) {
    if (edge.axis != port_.axis && edge.at[edge.axis] == port_.high[edge.axis]) return false;
    return is_metal(edge) ? !perfect_metal && mixture(edge, false).conductor != 0 : !in_wall(edge);
  };
  for (int axis = 0; axis < 2; ++axis) {
    for (int node = 0; node < section.nodes(); ++node) {
      const Edge edge{across_[axis], site(section, node, port_.plane)};
      section.free_edge.push_back(is_free(edge));
      section.eps.push_back(permittivity(edge));
      section.mu_across.push_back(
          media.of(mixture({across_[1 - axis], site(section, node, port_.front_cell())}, true)).mu);
    }
  }
  for (int node = 0; node < section.nodes(); ++node) {
    const Edge edge{port_.axis, site(section, node, port_.front_cell())};
    section.free_node.push_back(is_free(edge));
    section.eps_along.push_back(permittivity(edge));
    section.mu_along.push_back(media.of(mixture({port_.axis, site(section, node, port_.plane)}, true)).mu);
  }
  return section;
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

GuideMode Guide::solve(const GuideSection& section, double hz, int number) const {
  try {
    return solve_mode(section, vacuum_wavenumber(hz), number);
  } catch (const std::runtime_error& error) {
    throw deck::DeckError(port_.where,
                          "port " + quoted_name(port_.name) + " has no mode " + std::to_string(number) +
                              " at " + frequency_text(hz) + ": " + error.what(),
                          "Check its rectangle, or refine the mesh across it");
  }
}

void Guide::find_conductors(const GuideSection& section) {
  conductors_.assign(section.nodes(), -1);
  for (int seed = 0; seed < section.nodes(); ++seed) {
    if (section.free_node[seed] || conductors_[seed] >= 0) continue;
    conductors_[seed] = seed;
    for (std::vector<int> pending{seed}; !pending.empty();) {
      const int node = pending.back();
      pending.pop_back();
      for (int side = 0; side < 4; ++side) {
        const int axis = side / 2;
        if (section.coordinate(node, axis) == side % 2 * (section.nodes(axis) - 1)) continue;
        const int next = node + (side % 2 == 0 ? -1 : 1) * section.stride(axis);
        if (conductors_[next] >= 0 || section.free_edge[axis * section.nodes() + std::min(node, next)])
          continue;
        conductors_[next] = seed;
        pending.push_back(next);
      }
    }
  }
}

void Guide::check_walls(Messages& messages) const {
  const GuideSection& section = perfect_;
  double strongest = 0;
  for (const Transverse& transverse : edges_) {
    const int node = transverse.number % section.nodes();
    for (const int end : {node, node + section.stride(transverse.number / section.nodes())}) {
      const Edge axial{port_.axis, site(section, end, port_.front_cell())};
      if (in_wall(axial) && !is_metal(axial))
        strongest = std::max(strongest, std::abs(reference_.e[transverse.number]));
    }
  }
  const double share = strongest / largest_magnitude(reference_.e);
  if (share <= most_field_at_wall) return;
  messages.warn("small ports", port_.where,
                "the mode of port " + quoted_name(port_.name) + " has " +
                    number_text(std::round(100 * share)) +
                    "% of its peak field at the side of the rectangle, where the model has no wall. Enlarge "
                    "the rectangle");
}

void Guide::shield_line(MaterialId* ids) const {
  if (cutoff_hz_ > 0) return;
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

Phasor Guide::likeness(const GuideMode& mode) const {
  Phasor overlap;
  std::array<double, 2> squares{};
  for (const Transverse& edge : edges_) {
    overlap += std::conj(reference_.e[edge.number]) * mode.e[edge.number] * edge.area;
    squares[0] += std::norm(reference_.e[edge.number]) * edge.area;
    squares[1] += std::norm(mode.e[edge.number]) * edge.area;
  }
  return overlap / std::sqrt(squares[0] * squares[1]);
}

GuideMode Guide::follow_mode(const GuideSection& section, double hz) const {
  if (hz == reference_hz_) return reference_;
  if (auto same = mode_of_filled_guide(section, vacuum_wavenumber(hz), lossy_,
                                       vacuum_wavenumber(reference_hz_), reference_))
    return std::move(*same);
  GuideMode mode = solve(section, hz, number_);
  for (const int step : {1, -1, 2, -2, 3, -3}) {
    if (std::abs(likeness(mode)) > 0.7) break;
    if (number_ + step < 1 || number_ + step > std::ssize(edges_)) continue;
    GuideMode other = solve(section, hz, number_ + step);
    if (std::abs(likeness(other)) > std::abs(likeness(mode))) mode = std::move(other);
  }
  return mode;
}

PortWave Guide::wave(const Media& media, double hz) const {
  const GuideSection cut = section(media, false);
  PortWave wave{follow_mode(cut, hz)};
  if (likeness(wave.mode).real() < 0) reverse_sign(wave.mode);

  // The current in a conductor is the flux of H x s out of it.
  std::map<int, Phasor> currents;
  for (const Transverse& edge : edges_) {
    const int node = edge.number % cut.nodes();
    const Phasor flux = wave.mode.h[edge.number] * edge.area / mesh_.length(edge.edge);
    currents[conductors_[node]] += flux;
    currents[conductors_[node + cut.stride(edge.number / cut.nodes())]] -= flux;
    wave.impedance += wave.mode.e[edge.number] * wave.mode.e[edge.number] * edge.area;
  }
  currents.erase(-1);
  if (cutoff_hz_ > 0 || currents.size() < 2) return wave;
  const Phasor largest = std::ranges::max_element(currents, {}, [](const auto& entry) {
                           return std::abs(entry.second);
                         })->second;
  Phasor outgoing;
  for (const auto& [conductor, current] : currents) outgoing += (current / largest).real() > 0 ? current : 0;
  // A dielectric guide between two far walls is no line.
  if (std::abs(outgoing * outgoing * wave.impedance) > 0.01) wave.impedance = 1.0 / (outgoing * outgoing);
  return wave;
}

}  // namespace oth::model
