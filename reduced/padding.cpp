#include "reduced/padding.hpp"

#include <future>

#include "reduced/padding_fit.hpp"

namespace oth {
namespace {

/// A plane whose admittance is this many times that of a cell beside it hides what lies behind.
constexpr double opaque_admittance = 100;

/// The factors are found without pivoting. This keeps any part of a lossless grid from an exact resonance.
constexpr double least_loss = 1e-5;

/// One axis of a padding.
class AxisPadding {
 public:
  AxisPadding(const System& system, const Layers& layers, const Padding& padding, int axis)
      : system_(system), layers_(layers), padding_(padding), axis_(axis), own_(system.grid.axes[axis]) {
    if (own_.mesh.periodic()) return;
    ends_ = {padding.nodes.low[axis], padding.nodes.high[axis] - 1};
    for (const int end : {0, 1}) sides_[end] = exterior(end);
  }

  int added(int end) const { return std::min<int>(sides_[end].rungs.size(), padding_.cells[axis_]); }
  int shift() const { return ends_[0] - added(0); }

  /// Its nodes only count the cells.
  AxisMesh mesh() const {
    if (own_.mesh.periodic()) return own_.mesh;
    AxisMesh mesh{std::vector<double>(added(0) + ends_[1] - ends_[0] + added(1) + 1), {}, {}};
    for (const int end : {0, 1})
      mesh.ends[end] = sides_[end].shorted || is_fitted(end) ? Boundary::pec : Boundary::pmc;
    return mesh;
  }

  /// Sets `layers` if this is the z axis.
  Axis fitted(Layers& layers) const {
    if (own_.mesh.periodic()) return own_;
    Axis axis{mesh(), {}, {}};
    axis.widths.resize(axis.mesh.cells());
    axis.dual_widths.resize(axis.mesh.sites());
    Layers planes(axis.mesh.sites());
    for (int node = ends_[0]; node <= ends_[1]; ++node) {
      if (node < ends_[1]) axis.widths[node - shift()] = own_.widths[node];
      axis.dual_widths[node - shift()] = own_.dual_widths[node];
      planes[node - shift()] = layer_at(node);
    }
    for (const int end : {0, 1}) {
      const Ladder ladder = is_fitted(end) ? fit_ladder(sides_[end], added(end), spectrum()) : sides_[end];
      for (int node = ends_[end] - shift(); const Rung& rung : ladder.rungs) {
        const int cell = end == 0 ? --node : node++;
        axis.widths[cell] = rung.width;
        axis.dual_widths[node] = rung.dual_width;
        take_part(planes[cell], rung.cell, 1);
        take_part(planes[node], rung.node, 0);
      }
    }
    if (axis_ == 2) layers = std::move(planes);
    return axis;
  }

 private:
  /// Part 0 lies in the plane of a node, and part 1 in the cell above. Faces lie the other way round.
  static void take_part(Layer& layer, const Layer& from, int part) {
    layer.permittivity[part] = from.permittivity[part];
    layer.closed[part] = from.closed[part];
    layer.inverse_permeability[1 - part] = from.inverse_permeability[1 - part];
  }

  bool is_fitted(int end) const { return std::ssize(sides_[end].rungs) > added(end); }

  /// Along x and y the slowest waves of the structure's planes bound the spectrum, so their medium stands for
  /// all.
  Layer layer_at(int site) const {
    if (axis_ == 2) return layers_[site];
    double densest = 1e-2;
    for (int z = padding_.nodes.low[2]; z < padding_.nodes.high[2]; ++z)
      densest = std::max(densest, (layers_[z].permittivity[1] / layers_[z].inverse_permeability[0]).re);
    return {{densest, densest}};
  }

  Ladder exterior(int end) const {
    const double k2 = system_.wavenumber * system_.wavenumber;
    Ladder ladder{{}, own_.mesh.is_wall(ends_[end]) || layer_at(ends_[end]).closed[0]};
    const Layer uniform = layer_at(ends_[end]);
    for (int node = ends_[end]; !ladder.shorted && node != end * own_.mesh.cells();) {
      const int cell = end == 0 ? --node : node++;
      const Rung& rung = ladder.rungs.emplace_back(Rung{own_.widths[cell], own_.dual_widths[node],
                                                        axis_ == 2 ? layers_[cell] : uniform,
                                                        axis_ == 2 ? layers_[node] : uniform});
      ladder.shorted =
          own_.mesh.is_wall(node) || rung.node.closed[0] ||
          k2 * magnitude(rung.node.permittivity[0] * rung.width * rung.dual_width) > opaque_admittance;
    }
    return ladder;
  }

  Spectrum spectrum() const {
    Spectrum spectrum{system_.wavenumber, 0, 0};
    for (const int across : {(axis_ + 1) % 3, (axis_ + 2) % 3}) {
      const AxisMesh& mesh = system_.grid.axes[across].mesh;
      const int first = mesh.periodic() ? 0 : std::max(padding_.nodes.low[across] - 1, 0);
      const int last = mesh.periodic() ? mesh.cells() : std::min(padding_.nodes.high[across], mesh.cells());
      double finest = mesh.width(first);
      for (int cell = first; cell < last; ++cell) finest = std::min(finest, mesh.width(cell));
      spectrum.size = std::max(spectrum.size, mesh.nodes[last] - mesh.nodes[first]);
      spectrum.largest = std::max(spectrum.largest, 2 / finest);
    }
    return spectrum;
  }

  const System& system_;
  const Layers& layers_;
  const Padding& padding_;
  int axis_;
  const Axis& own_;
  /// The first and the last node of the structure.
  std::array<int, 2> ends_{};
  std::array<Ladder, 2> sides_;
};

}  // namespace

PaddedGrid::PaddedGrid(const System& system, const Layers& background, const Padding& padding) {
  const auto fit = [&](int axis) {
    const AxisPadding padded(system, background, padding, axis);
    grid.axes[axis] = padded.fitted(layers);
    shift[axis] = padded.shift();
  };
  // Each takes over a millisecond, while the device waits.
  const std::launch policy = cpu_threads() > 2 ? std::launch::async : std::launch::deferred;
  std::array others{std::async(policy, fit, 0), std::async(policy, fit, 1)};
  fit(2);
  for (std::future<void>& other : others) other.get();
  layers = with_loss(std::move(layers), least_loss);
}

GridShape padded_shape(const System& system, const Layers& layers, const Padding& padding) {
  Grid grid;
  for (int axis = 0; axis < 3; ++axis)
    grid.axes[axis].mesh = AxisPadding(system, layers, padding, axis).mesh();
  return GridShape(grid);
}

}  // namespace oth
