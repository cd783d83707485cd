#include "raster/films.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace oth::model {

void FilmGauge::add_chords(const Piece& piece, int axis, Bounds ray) {
  ray = ray.clipped(piece.bounds);
  if (ray.empty() || ray.size(axis) < tolerance_) return;
  const Vec3 square = geometry::unit_vector(axis);
  if (!piece.solid || !piece.solid->varies_along(axis)) {
    if (piece.contains(ray.centre()))
      chords_.push_back({{ray.low[axis], ray.high[axis]}, {square, square}, piece.substance});
    return;
  }
  const auto place = [&](const geometry::Crossing& end) {
    return std::lerp(ray.low[axis], ray.high[axis], end.at);
  };
  const auto normal = [&](const geometry::Crossing& end) {
    return end.normal == Vec3{} ? square : end.normal;
  };
  for (const auto& [enter, leave] : piece.solid->spans(piece.on_solid(ray.low), piece.on_solid(ray.high)))
    chords_.push_back({{place(enter), place(leave)}, {normal(enter), normal(leave)}, piece.substance});
}

void FilmGauge::trace(const Bounds& box, int axis, const Vec3& through, int base,
                      std::span<const Piece* const> pieces) {
  Bounds ray{through, through};
  ray.low[axis] = box.low[axis];
  ray.high[axis] = box.high[axis];
  chords_.assign(1, {{ray.low[axis], ray.high[axis]}, {}, base});
  for (const Piece* piece : pieces) add_chords(*piece, axis, ray);
  stops_.clear();
  for (const Chord& chord : chords_) stops_.insert(stops_.end(), chord.range.begin(), chord.range.end());
  std::ranges::sort(stops_);

  layers_.clear();
  std::size_t before = 0;
  for (std::size_t n = 0; n + 1 < stops_.size(); ++n) {
    const double length = stops_[n + 1] - stops_[n];
    if (length < tolerance_) continue;
    const double middle = stops_[n] + length / 2;
    std::size_t top = chords_.size() - 1;
    while (top > 0 && (middle < chords_[top].range[0] || middle > chords_[top].range[1])) --top;
    Layer layer{length, chords_[top].substance, {}};
    if (!layers_.empty()) {
      const int last = layers_.back().substance;
      const bool at_metal = scene_.substances[last].metal || scene_.substances[layer.substance].metal;
      // The surface is that of the piece which lies over the other.
      if (!at_metal && media_[last] != media_[layer.substance])
        layer.normal = top > before ? chords_[top].normals[0] : chords_[before].normals[1];
    }
    layers_.push_back(layer);
    before = top;
  }
}

bool FilmGauge::finds_film(const Samples& samples, int base, std::span<const Piece* const> pieces) {
  const Bounds& box = samples.box;
  const Bounds inner = box.grown(-tolerance_);
  const auto count = [&](int axis) { return samples.curved[axis] ? 2 : samples.positions[axis].size(); };
  const auto place = [&](int axis, std::size_t n) {
    return samples.curved[axis] ? (n == 0 ? inner.low : inner.high)[axis] : samples.positions[axis][n];
  };
  for (int axis = 0; axis < 3; ++axis) {
    const auto [u, v] = geometry::axes_across(axis);
    for (std::size_t n = 0; samples.curved[axis] && n < count(u) * count(v); ++n) {
      Vec3 through{};
      through[u] = place(u, n % count(u));
      through[v] = place(v, n / count(u));
      trace(box, axis, through, base, pieces);
      Vec3 last{};
      for (const Layer& layer : layers_) {
        if (layer.normal == Vec3{}) continue;
        if (std::abs(geometry::dot(last, layer.normal)) > -geometry::facing_cosine) return true;
        last = layer.normal;
      }
    }
  }
  return false;
}

FilmGauge::Contents FilmGauge::measure(const Samples& samples, int base,
                                       std::span<const Piece* const> pieces) {
  const auto add = [](std::vector<Share>& shares, int substance, double volume) {
    const auto known = std::ranges::find(shares, substance, &Share::substance);
    (known != shares.end() ? *known : shares.emplace_back(Share{substance})).volume += volume;
  };
  const auto total = [&](int axis) {
    return std::reduce(samples.weights[axis].begin(), samples.weights[axis].end());
  };
  Contents contents;
  std::array<std::vector<Share>, 3> by_axis;
  for (int axis = 0; axis < 3; ++axis) {
    if (!samples.curved[axis]) continue;
    const auto [u, v] = geometry::axes_across(axis);
    const double volume = total(u) * total(v) * samples.box.size(axis);
    const std::size_t row = samples.positions[u].size();
    for (std::size_t n = 0; n < row * samples.positions[v].size(); ++n) {
      Vec3 through{};
      through[u] = samples.positions[u][n % row];
      through[v] = samples.positions[v][n / row];
      trace(samples.box, axis, through, base, pieces);
      const double weight = samples.weights[u][n % row] * samples.weights[v][n / row] / volume;
      for (const auto& [length, substance, normal] : layers_) {
        add(by_axis[axis], substance, weight * length);
        // A ray stands for an area of weight / |n|, and the axes share that by the squares of n.
        for (int i = 0; i < 9; ++i)
          contents.normals[i] += weight * std::abs(normal[axis]) * normal[i / 3] * normal[i % 3];
      }
    }
  }

  // Each axis gives the volumes, and the best are those of the rays that meet the film most squarely.
  Vec3 trust{};
  for (int axis = 0; axis < 3; ++axis) {
    const double size = samples.box.size(axis);
    if (samples.curved[axis]) trust[axis] = std::pow(contents.normals[4 * axis] * size * size, 2);
  }
  const double all = trust[0] + trust[1] + trust[2];
  for (int axis = 0; axis < 3 && all > 0; ++axis) {
    for (const Share& share : by_axis[axis])
      add(contents.shares, share.substance, share.volume * trust[axis] / all);
  }
  return contents;
}

}  // namespace oth::model
