#include "physics/guide_pml.hpp"

#include <algorithm>

#include "deck/conventions.hpp"
#include "guides/matched_layer.hpp"
#include "physics/wave_port.hpp"
#include "raster/raster.hpp"

namespace oth::model {
namespace {

/// With fewer the graded layer does as well, and more would be spoilt by rounding. The rest stay plain cells.
constexpr int fewest_fitted_cells = 6;
constexpr int most_fitted_cells = 10;
constexpr double harmless_reflection = 0.01;
/// In radians for each cell, in the fastest medium.
constexpr double coarsest_cell = 0.8;

/// In wavenumbers: the range of the propagation and decay constants of modes that nobody has solved.
constexpr double least_constant = 0.04;
constexpr double greatest_decay = 3;
constexpr int samples_of_each_kind = 24;
/// A resonance of a mode that is trapped in the device magnifies its reflection a hundredfold.
constexpr double weight_of_a_known_mode = 100;
/// At its very cut-off a mode would need an endless layer.
constexpr double least_known_constant = 1e-3;

/// One face of the mesh.
class GuideEnd {
 public:
  GuideEnd(const Problem& problem, int axis, int end)
      : problem_(problem),
        mesh_(problem.model().mesh()),
        axis_(axis),
        end_(end),
        cell_(mesh_.width(axis, end * (mesh_.cells(axis) - 1))) {
    const Raster& raster = problem.model().raster();
    for (const Raster::Patch& patch : raster.patches[axis][end]) {
      const Medium medium = problem.media().of(raster.edges[patch.id]);
      if (!is_dielectric(medium.eps * medium.mu)) continue;
      const double phase = problem.system().wavenumber * std::abs(medium.index()) * cell_;
      fastest_ = std::min(fastest_, phase);
      slowest_ = std::max(slowest_, phase);
    }
  }

  void fit(Axis& line) const {
    const int cells = mesh_.axes[axis_].pml_cells(end_);
    if (cells < fewest_fitted_cells || fastest_ > coarsest_cell) return;
    // Metal that runs through fitted cells slows the solve, so there they must be needed.
    if (!is_wide_pipe() && !graded_layer_reflects()) return;
    std::vector<LeavingWave> waves = known_modes();
    add_other_modes(waves);
    const int plain = std::max(cells - most_fitted_cells, 0);
    const MatchedLayer layer = match_layer(waves, cells - plain);
    const int face = end_ == 0 ? cells : line.mesh.cells() - cells;
    for (int n = 0; n < cells; ++n) {
      const int node = end_ == 0 ? face - n - 1 : face + n + 1;
      line.widths[node - end_] = cell_ * (n < plain ? 1 : layer.widths[n - plain]);
      if (n + 1 < cells) line.dual_widths[node] = cell_ * (n < plain ? 1 : layer.dual_widths[n - plain]);
    }
  }

 private:
  /// Whether the walls of the mesh make a guide, with or without a wave port.
  bool is_wide_pipe() const {
    const std::array across = deck::axes_across(axis_);
    const auto walled = [&](int axis) { return mesh_.reflects(axis, 0) && mesh_.reflects(axis, 1); };
    const double width = std::max(mesh_.bounds().size(across[0]), mesh_.bounds().size(across[1]));
    return std::ranges::all_of(across, walled) && has_lasting_modes(width, slowest_ / cell_);
  }

  bool lies_behind(const WavePort& port) const { return port.axis == axis_ && port.back_end() == end_; }

  /// Whether one of the known modes would come back to its port.
  bool graded_layer_reflects() const {
    const PmlProfile& pml = mesh_.axes[axis_].pml;
    const double wall = mesh_.node(axis_, end_ == 0 ? -pml.cells : mesh_.cells(axis_) + pml.cells);
    for (int n = 0; const Guide& guide : problem_.model().guides()) {
      const double way = 2 * std::abs(wall - guide.port().bounds.low[axis_]);
      const auto returns = [&](Phasor wavenumber) {
        return std::pow(pml.reflection, wavenumber.real() * cell_ / fastest_) *
                   std::exp(wavenumber.imag() * way) >
               harmless_reflection;
      };
      if (std::ranges::any_of(problem_.wave(n++).leaving_wavenumbers, returns) && lies_behind(guide.port()))
        return true;
    }
    return false;
  }

  std::vector<LeavingWave> known_modes() const {
    std::vector<LeavingWave> waves;
    const double least_square = std::pow(least_known_constant * fastest_, 2);
    for (int n = 0; const Guide& guide : problem_.model().guides()) {
      const PortWave& wave = problem_.wave(n++);
      if (!lies_behind(guide.port())) continue;
      for (const Phasor wavenumber : wave.leaving_wavenumbers) {
        const Phasor square = std::pow(wavenumber * cell_, 2);
        waves.push_back({std::abs(square) < least_square ? least_square : square, weight_of_a_known_mode});
      }
    }
    return waves;
  }

  /// Waves at a slant matter less than those that come head on, and fringes less the faster they fall.
  void add_other_modes(std::vector<LeavingWave>& waves) const {
    const double least = least_constant * fastest_;
    for (int n = 0; n < samples_of_each_kind; ++n) {
      const double step = n / (samples_of_each_kind - 1.0);
      const double phase = least * std::pow(std::min(slowest_, 1.0) / least, step);
      const double decay = least * std::pow(greatest_decay * slowest_ / least, step);
      waves.push_back({phase * phase, std::min(phase / fastest_, 1.0)});
      waves.push_back({-decay * decay, std::min(decay / fastest_, fastest_ / decay) / 2});
    }
  }

  const Problem& problem_;
  const Mesh& mesh_;
  int axis_;
  int end_;
  double cell_;
  /// In radians for each cell, in the media of the face.
  double fastest_ = HUGE_VAL;
  double slowest_ = 0;
};

}  // namespace

void fit_pml_to_guides(const Problem& problem, Grid& grid) {
  const deck::Description& deck = problem.model().description();
  const bool default_profile = deck.pml == deck::Pml{.cells = deck.pml.cells};
  if (!conventions(deck).adapts_pml || deck.plane_wave || !default_profile) return;
  for (int face = 0; face < 6; ++face)
    GuideEnd(problem, face / 2, face % 2).fit(grid.axes[problem.model().mesh().solver_axis(face / 2)]);
}

}  // namespace oth::model
