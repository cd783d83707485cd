#include "raster/averaging.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

namespace oth::model {
namespace {

/// Samples in each half of a stretch, by the number of axes along which the surfaces are curved.
constexpr std::array<int, 4> samples_per_half{1, 8, 8, 3};
/// Sampled shares are rounded to this many steps, which keeps the table of mixtures small.
constexpr int sampled_steps = 512;
constexpr int normal_steps = 32;
/// Below this share of their sizes, the steps in a volume cancel as those of a film do. No count of samples
/// ties with it.
constexpr double least_net_share = 0.501;
/// The share of a film is rounded to no fewer steps than this.
constexpr double film_steps = 128;
/// Interfaces count as parallel if this share of their area faces one way.
constexpr double least_parallel_share = 0.8;
/// In cells. A staircase of edges between the nodes inside a body is too small, and this makes up for it. A
/// reach of 1/6 keeps the volume of a faint body, at any slope. A conductor needs 1/6 only on the cube's
/// diagonal, and 1/4 on that of a face. This value between them was chosen on gold spheres.
constexpr double station_reach = 0.2;

/// Equal steps on all axes would miss, or always hit, a thin plate that is tilted by 45 degrees. The axes get
/// 0, 1 and 2 more by the body's own sides, so that it does not matter which of them is called x.
int extra_samples(const Bounds& body, int axis) {
  int shorter = 0;
  for (const int other : deck::axes_across(axis)) {
    const bool equal =
        std::abs(body.size(other) - body.size(axis)) < 1e-6 * (body.size(other) + body.size(axis));
    shorter += equal ? other < axis : body.size(other) < body.size(axis);
  }
  return shorter;
}

/// Of a direction of any length.
std::array<std::int8_t, 3> in_normal_steps(const Vec3& direction) {
  std::array<std::int8_t, 3> normal{};
  for (int axis = 0; axis < 3; ++axis) {
    const double size =
        std::floor(std::abs(direction[axis]) / geometry::length(direction) * normal_steps + 0.501);
    normal[axis] = static_cast<std::int8_t>(std::copysign(size, direction[axis]));
  }
  return normal;
}

int in_share_steps(double share) {
  return Mixture::whole / normal_steps * static_cast<int>(std::floor(share * normal_steps + 0.501));
}

/// At an end of the mesh the other half of the volume is a mirror image.
bool is_mirrored(const Stretch& stretch) {
  return stretch.low == stretch.middle || stretch.high == stretch.middle;
}

bool is_voxels(const Piece* piece) { return piece->solid && piece->solid->label() >= 0; }

}  // namespace

Stretch stretch_at(const Mesh& mesh, int axis, int i, bool node, bool smoothing) {
  const int cells = mesh.cells(axis);
  if (!mesh.periodic(axis) && (i < 0 || i >= cells + node)) {
    const int cell = i < 0 ? 0 : cells - 1;
    const double inward = mesh.width(axis, cell) * (i < 0 ? 1 : -1);
    const double middle = mesh.node(axis, i < 0 ? 0 : cells) + inward * (smoothing ? 1e-3 : 0.5);
    return {middle, middle, middle};
  }
  if (!node) {
    const double centre = mesh.centre(axis, i);
    return smoothing ? Stretch{mesh.node(axis, i), centre, mesh.node(axis, i + 1)}
                     : Stretch{centre, centre, centre};
  }
  const double at = mesh.node(axis, i);
  return {i > 0 || mesh.periodic(axis) ? mesh.centre(axis, i - 1) : at, at,
          i < cells ? mesh.centre(axis, i) : at, true};
}

Averager::Averager(const deck::Description& deck, const Scene& scene, const Mesh& mesh)
    : deck_(deck),
      scene_(scene),
      mesh_(mesh),
      tolerance_(mesh.tolerance()),
      smoothing_(deck.smoothing),
      films_(scene, media_, tolerance_) {
  const double hz = (deck.frequencies.front() + deck.frequencies.back()) / 2;
  for (const Substance& substance : scene.substances) {
    const deck::Material& material = deck.materials[substance.material];
    media_.push_back({material.permittivity(hz), material.permeability(hz)});
    levels_.push_back(std::log(std::abs(media_.back().eps)));
    plain_.push_back(!may_be_negative(material) && !material.eps_by_axis);
  }
}

void Averager::divide_finely(int axis, const Stretch& stretch, std::span<const Piece* const> pieces,
                             int steps) {
  if (stretch.low == stretch.high) return divide_by_cells(axis, stretch);
  breaks_ = {stretch.low, stretch.high};
  if (steps > 1) breaks_.push_back(stretch.middle);
  double finest = stretch.high - stretch.low;
  for (const Piece* piece : pieces) {
    // A body that is hardly larger than a cell needs more samples.
    if (piece->solid)
      finest = std::min(finest, std::max(piece->bounds.size(axis), stretch.high - stretch.low) / 2);
    for (const double face : {piece->bounds.low[axis], piece->bounds.high[axis]}) {
      if (face > stretch.low && face < stretch.high) breaks_.push_back(face);
    }
  }
  std::ranges::sort(breaks_);
  positions_[axis].clear();
  weights_[axis].clear();
  for (std::size_t i = 0; i + 1 < breaks_.size(); ++i) {
    const double length = breaks_[i + 1] - breaks_[i];
    if (length < tolerance_) continue;
    const int count = steps > 1 ? static_cast<int>(std::ceil(2 * steps * length / finest - 0.25)) : 1;
    for (int n = std::max(count, 1), step = 0; step < n; ++step) {
      positions_[axis].push_back(breaks_[i] + (step + 0.5) * length / n);
      weights_[axis].push_back(length / n);
    }
  }
}

void Averager::divide_by_cells(int axis, const Stretch& stretch) {
  if (stretch.node) {
    positions_[axis] = {stretch.low + tolerance_, stretch.high - tolerance_};
    weights_[axis] = {stretch.middle - stretch.low, stretch.high - stretch.middle};
  } else {
    positions_[axis] = {stretch.middle};
    weights_[axis] = {1};
  }
}

void Averager::sample(int base, std::span<const Piece* const> pieces) {
  const std::vector<double>& xs = positions_[0];
  samples_.assign(xs.size() * positions_[1].size() * positions_[2].size(), base);
  for (const Piece* piece : pieces) {
    const Bounds& bounds = piece->bounds;
    const auto first = std::ranges::lower_bound(xs, bounds.low[0]);
    row_.assign(first, std::max(first, std::ranges::upper_bound(xs, bounds.high[0])));
    for (double& x : row_) x = piece->solid ? piece->on_solid({x, 0, 0})[0] : x;
    std::size_t start = first - xs.begin();
    for (const double z : positions_[2]) {
      for (const double y : positions_[1]) {
        int* const marks = samples_.data() + std::exchange(start, start + xs.size());
        if (y < bounds.low[1] || y > bounds.high[1] || z < bounds.low[2] || z > bounds.high[2]) continue;
        if (piece->solid) {
          const Vec3 start = piece->on_solid({0, y, z});
          piece->solid->mark_row(row_, start[1], start[2], piece->substance, marks);
        } else {
          std::fill_n(marks, row_.size(), piece->substance);
        }
      }
    }
  }
}

void Averager::count() {
  const int* sample = samples_.data();
  auto tally = tallies_.end();
  for (const double depth : weights_[2]) {
    for (const double height : weights_[1]) {
      for (const double width : weights_[0]) {
        const int substance = *sample++;
        if (tally == tallies_.end() || tally->substance != substance) {
          tally = std::ranges::find(tallies_, substance, &Tally::substance);
          if (tally == tallies_.end()) tally = tallies_.insert(tally, {substance});
        }
        tally->volume += depth * height * width;
      }
    }
  }
  drop_metal();
}

void Averager::drop_metal() {
  std::erase_if(tallies_, [&](const Tally& entry) {
    return scene_.substances[entry.substance].metal || entry.volume == 0;
  });
}

/// A plane's shadows along the three axes are in the ratio of the components of its normal.
Averager::Shadows Averager::shadows(const std::array<Stretch, 3>& box) const {
  const std::array<std::size_t, 3> size{weights_[0].size(), weights_[1].size(), weights_[2].size()};
  const std::array<std::size_t, 3> stride{1, size[0], size[0] * size[1]};
  Shadows found;
  for (int axis = 0; axis < 3; ++axis) {
    const auto [u, v] = deck::axes_across(axis);
    for (std::size_t j = 0; j < size[v]; ++j) {
      for (std::size_t i = 0; i < size[u]; ++i) {
        const int* line = samples_.data() + i * stride[u] + j * stride[v];
        for (std::size_t n = 1; n < size[axis]; ++n, line += stride[axis]) {
          if (line[0] == line[stride[axis]]) continue;
          const Substance& before = scene_.substances[line[0]];
          const Substance& after = scene_.substances[line[stride[axis]]];
          if (before.metal || after.metal || media_[line[0]] == media_[line[stride[axis]]]) continue;
          const double area = weights_[u][i] * weights_[v][j];
          const double step = levels_[line[stride[axis]]] - levels_[line[0]];
          found.areas[axis] += area;
          found.steps[axis] += area * step;
          found.sizes[axis] += area * std::abs(step);
        }
      }
    }
    if (is_mirrored(box[axis])) found.steps[axis] = 0;
  }
  return found;
}

bool Averager::Shadows::cancel() const {
  return !(least_net_share * geometry::length(sizes) < geometry::length(steps));
}

/// A face that is square to an axis needs no tensor, nor does a corner of such faces.
std::array<std::int8_t, 3> Averager::oblique_normal(const Shadows& found,
                                                    std::span<const Piece* const> pieces) const {
  const auto is_plain = [&](const Tally& tally) { return plain_[tally.substance]; };
  if (found.cancel() || !std::ranges::all_of(tallies_, is_plain) || std::ranges::any_of(pieces, is_voxels))
    return {};
  const std::array<std::int8_t, 3> normal = in_normal_steps(found.steps);
  int slanted_axes = 0;
  for (int axis = 0; axis < 3; ++axis) {
    // A piece may be listed although it only comes near.
    slanted_axes +=
        normal[axis] != 0 && std::ranges::any_of(pieces, [&](const Piece* piece) {
          return piece->solid && piece->solid->varies_along(axis) &&
                 std::ranges::find(tallies_, piece->substance, &Tally::substance) != tallies_.end();
        });
  }
  return slanted_axes > 1 ? normal : std::array<std::int8_t, 3>{};
}

/// Of an interface that the samples cross along this axis alone, as they do near the pole of a sphere too.
bool Averager::is_curved_across(int axis, std::span<const Piece* const> pieces) const {
  const auto [u, v] = deck::axes_across(axis);
  const auto slants = [](const geometry::Crossing& end) {
    return end.normal != Vec3{} && geometry::axis_of(end.normal) < 0;
  };
  for (int corner = 0; corner < 4; ++corner) {
    Vec3 from{};
    from[u] = corner % 2 == 0 ? positions_[u].front() : positions_[u].back();
    from[v] = corner / 2 == 0 ? positions_[v].front() : positions_[v].back();
    Vec3 to = from;
    from[axis] = positions_[axis].front();
    to[axis] = positions_[axis].back();
    for (const Piece* piece : pieces) {
      if (!piece->solid || scene_.substances[piece->substance].metal || !piece->bounds.meets({from, to}))
        continue;
      for (const auto& [enter, leave] : piece->solid->spans(piece->on_solid(from), piece->on_solid(to))) {
        if (slants(enter) || slants(leave)) return true;
      }
    }
  }
  return false;
}

bool Averager::may_hold_film(int base, std::span<const Piece* const> pieces) const {
  const auto suits = [&](int substance) { return plain_[substance] || scene_.substances[substance].metal; };
  int curved_pieces = 0;
  bool may_be_thin = false;
  for (const Piece* piece : pieces) {
    if (!suits(piece->substance) || is_voxels(piece)) return false;
    if (!piece->solid || scene_.substances[piece->substance].metal) continue;
    may_be_thin = may_be_thin || ++curved_pieces > 1 || piece->solid->intricate() || piece->solid->plate();
  }
  return may_be_thin && suits(base);
}

/// Empty unless a film crosses the box. The steps on its two sides cancel, so its direction comes from the
/// normals of the surfaces themselves.
std::optional<Mixture> Averager::average_film(const std::array<Stretch, 3>& box,
                                              const std::array<bool, 3>& curved, int component, int base,
                                              std::span<const Piece* const> pieces, const Shadows& found) {
  FilmGauge::Samples samples{.positions = positions_, .weights = weights_};
  double volume = 1;
  for (int axis = 0; axis < 3; ++axis) {
    samples.box.low[axis] = box[axis].low;
    samples.box.high[axis] = box[axis].high;
    samples.curved[axis] = curved[axis] && box[axis].low < box[axis].high;
    volume *= std::reduce(weights_[axis].begin(), weights_[axis].end());
  }
  const bool sides_seen = found.sizes != Vec3{} && found.cancel();
  if (!sides_seen && !films_.finds_film(samples, base, pieces)) return {};
  auto [shares, normals] = films_.measure(samples, base, pieces);
  if (shares.empty()) return {};
  tallies_ = std::move(shares);
  drop_metal();
  if (tallies_.size() < 2) return {};

  const double least = std::ranges::min(tallies_, {}, &Tally::volume).volume;
  const auto unit = static_cast<unsigned>(std::max(1.001 * least * Mixture::whole / film_steps, 1.0));
  Mixture mixture = rounded(std::min<int>(std::bit_floor(unit), Mixture::whole / sampled_steps));
  if (mixture.parts[1].share == 0) return mixture;

  for (int axis = 0; axis < 3; ++axis) {
    if (!samples.curved[axis]) normals[4 * axis] += found.areas[axis] / volume;
    for (const int other : deck::axes_across(axis)) {
      if (is_mirrored(box[axis])) normals[3 * axis + other] = normals[3 * other + axis] = 0;
    }
  }
  const double area = normals[0] + normals[4] + normals[8];
  mixture.across = in_share_steps(normals[4 * component] / area);
  const Vec3 direction = main_direction(normals);
  double facing = 0;
  for (int i = 0; i < 9; ++i) facing += direction[i / 3] * normals[i] * direction[i % 3];
  mixture.normal =
      facing > least_parallel_share * area ? in_normal_steps(direction) : oblique_normal(found, pieces);
  if (std::ranges::count(mixture.normal, 0) > 1) mixture.normal = {};
  return mixture;
}

Mixture Averager::rounded(int unit) {
  if (tallies_.size() > Mixture::most_parts) {
    std::ranges::sort(tallies_, {},
                      [](const Tally& tally) { return std::pair(-tally.volume, tally.substance); });
    // Lossy pieces of one material differ only in their names, so a larger one can take over a share.
    const auto material_of = [&](const Tally& tally) { return scene_.substances[tally.substance].material; };
    for (auto last = tallies_.end(); tallies_.size() > Mixture::most_parts && --last != tallies_.begin();) {
      const auto larger = std::ranges::find(tallies_.begin(), last, material_of(*last), material_of);
      if (larger == last) continue;
      larger->volume += last->volume;
      last = tallies_.erase(last);
    }
    tallies_.resize(Mixture::most_parts);
  }
  std::ranges::sort(tallies_, {}, &Tally::substance);
  double total = 0;
  for (const Tally& tally : tallies_) total += tally.volume;
  // Running sums are rounded, so that the shares add up to the whole.
  Mixture mixture;
  double sum = 0;
  int given = 0;
  int count = 0;
  for (const Tally& tally : tallies_) {
    sum += tally.volume;
    const int due = unit * static_cast<int>(std::floor(sum / total * Mixture::whole / unit + 0.501));
    if (due > given) mixture.parts[count++] = {tally.substance, due - given};
    given = due;
  }
  return mixture;
}

/// All the edges of a node must agree on whether it is near, or some would dangle and resonate. So the reach
/// to each side is a share of the cell on that side, and there is none beyond an end of the mesh.
void Averager::reach_from(int axis, double position) {
  positions_[axis].clear();
  for (const int side : {-1, 1}) {
    double beside = position + side * tolerance_;
    const std::vector<double>& lines = mesh_.lines[axis];
    if (beside < lines.front() || beside > lines.back()) {
      if (!mesh_.periodic(axis)) continue;
      beside -= side * (lines.back() - lines.front());
    }
    positions_[axis].push_back(position + side * station_reach * mesh_.width_at(axis, beside));
  }
}

void Averager::mark_stations(const std::array<Stretch, 3>& box, int component, int base,
                             std::span<const Piece* const> pieces, Mixture& mixture) {
  const Stretch& along = box[component];
  for (int station = 0; station < Mixture::stations; ++station) {
    for (int axis = 0; axis < 3; ++axis) {
      if (box[axis].low == box[axis].high) {
        positions_[axis] = {box[axis].middle};
      } else {
        reach_from(axis,
                   axis == component ? std::lerp(along.low, along.high, station / 2.0) : box[axis].middle);
      }
    }
    sample(base, pieces);
    for (int part = 0; part < Mixture::most_parts && mixture.parts[part].share > 0; ++part) {
      const bool near = std::ranges::find(samples_, mixture.parts[part].substance) != samples_.end();
      mixture.near_stations |= near << (station * Mixture::most_parts + part);
    }
  }
}

Mixture Averager::average(const std::array<Stretch, 3>& box, int component, int base,
                          std::span<const Piece* const> pieces) {
  std::array<bool, 3> curved{};
  for (const Piece* piece : pieces) {
    for (int axis = 0; axis < 3 && piece->solid; ++axis) curved[axis] |= piece->solid->varies_along(axis);
  }
  const auto tilted = std::ranges::find_if(pieces, [&](const Piece* piece) {
    return piece->solid &&
           (piece->solid->intricate() || (!piece->solid->has_flat_ends() && piece->solid->plate()));
  });
  const int curved_axes = curved[0] + curved[1] + curved[2];
  for (int axis = 0; axis < 3; ++axis) {
    smoothing_
        ? divide_finely(axis, box[axis], pieces,
                        curved[axis]
                            ? samples_per_half[curved_axes] + (tilted != pieces.end() && curved_axes == 3
                                                                   ? extra_samples((*tilted)->bounds, axis)
                                                                   : 0)
                            : 1)
        : divide_by_cells(axis, box[axis]);
  }
  tallies_.clear();
  sample(base, pieces);
  count();
  const Shadows found = tallies_.size() < 2 ? Shadows{} : shadows(box);
  if (smoothing_ && curved_axes > 1 && may_hold_film(base, pieces)) {
    if (const auto film = average_film(box, curved, component, base, pieces, found)) return *film;
  }
  if (tallies_.size() < 2) return Mixture::pure(tallies_.empty() ? Scene::background : tallies_[0].substance);
  Mixture mixture = rounded(smoothing_ && curved_axes > 0 ? Mixture::whole / sampled_steps : 1);
  if (mixture.parts[1].share == 0) return mixture;
  const Vec3& area = found.areas;
  if (smoothing_) mixture.normal = oblique_normal(found, pieces);
  const double all = area[0] * area[0] + area[1] * area[1] + area[2] * area[2];
  mixture.across = in_share_steps(all > 0 ? area[component] * area[component] / all : 0);
  const auto may_resonate = [&](const Tally& tally) {
    return may_be_negative(deck_.materials[scene_.substances[tally.substance].material]);
  };
  const auto crossed = static_cast<int>(std::ranges::max_element(area) - area.begin());
  mixture.oblique = std::ranges::any_of(tallies_, may_resonate) &&
                    (area[component] > 0 || std::ranges::count(area, 0.0) < 2 ||
                     (smoothing_ && curved_axes > 1 && all > 0 && is_curved_across(crossed, pieces)));
  if (mixture.oblique && smoothing_ && curved_axes > 0) mark_stations(box, component, base, pieces, mixture);
  return mixture;
}

}  // namespace oth::model
