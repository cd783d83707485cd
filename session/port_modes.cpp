#include "session/port_modes.hpp"

#include <algorithm>
#include <memory>

#include "physics/in_parallel.hpp"
#include "physics/wave_port.hpp"
#include "raster/rasteriser.hpp"
#include "results/text.hpp"
#include "results/waves.hpp"
#include "session/response.hpp"

namespace oth {
namespace {

/// On each side of a port. The weights of an edge near metal depend on the cells round it.
constexpr int cells_beside_port = 4;
constexpr std::size_t most_drawn_frequencies = 5;
/// Of a mode's peak field. The error of its index goes as the square of what the rectangle cuts off.
constexpr double harmless_cut = 0.05;

/// The deck on a few planes of its mesh, with only the ports that share this one's rectangle.
deck::Description sliced_at(const Model& model, const model::WavePort& port) {
  deck::Description deck = model.description();
  const deck::Gap gap = deck.ports[port.index].gap;
  std::erase_if(deck.ports, [&](const deck::Port& other) { return !other.wave || other.gap != gap; });
  deck.loads.clear();
  deck.edge_loads.clear();
  deck.point_currents.clear();
  deck.sheet_currents.clear();
  deck.outputs.points.clear();
  deck.pml.cells = 2;
  const std::vector<double>& lines = model.lines(port.axis);
  const int first = std::max(port.plane - cells_beside_port, 0);
  const int last = std::min(port.plane + cells_beside_port, model.cells()[port.axis]);
  deck.mesh[port.axis].lines.assign(lines.begin() + first, lines.begin() + last + 1);
  deck.mesh[port.axis].cells.assign(last - first, 1);
  deck.boundary[port.axis] = {Boundary::pml, Boundary::pml};
  return deck;
}

model::Mesh slice_mesh(const deck::Description& deck, int axis) {
  model::Mesh mesh(deck);
  mesh.outermost = axis;
  mesh.is_slice = true;
  return mesh;
}

/// What the guides in one rectangle need of a model. Its warnings are the whole model's, or come of the cut.
struct PortSlice {
  deck::Description deck;
  model::Messages messages;
  model::Mesh mesh;
  model::Scene scene;
  model::Elements elements;
  model::Raster raster;
  std::vector<model::Guide> guides;

  PortSlice(const Model& whole, const model::WavePort& port)
      : deck(sliced_at(whole, port)),
        messages(deck.units),
        mesh(slice_mesh(deck, port.axis)),
        scene(model::rasteriser_of(deck).place_bodies(deck, mesh, {}, messages)),
        elements(place_elements(deck, scene, mesh, messages)),
        raster(deck, mesh, scene, elements, whole.magnetic(), {}, messages),
        guides(find_guides(deck, scene, mesh, raster, elements, messages)) {}
};

/// `shares` are by frequency. Only the worst is named.
void check_cut(const deck::Port& port, const std::vector<double>& shares, PortModeSweep& sweep) {
  const auto worst = std::ranges::max_element(shares);
  if (*worst <= harmless_cut) return;
  FrequencyResults& frequency = sweep.frequencies[worst - shares.begin()];
  const bool wrong = *worst > model::most_field_at_open_side;
  const std::string text = deck::located(
      port.where,
      fmt::format("at {} the mode of port {} has {:.0f}% of its peak field at a side of the rectangle "
                  "where the model has no wall, which {}. Enlarge the rectangle",
                  frequency_text(frequency.hz), model::quoted_name(port.name), 100 * std::min(*worst, 1.0),
                  wrong ? "makes it a mode of the rectangle" : "changes its index"));
  frequency.warnings.push_back(text);
  if (wrong) frequency.faults.push_back(text);
}

}  // namespace

PortModeSweep solve_port_modes(const Model& model, const std::function<void()>& between_solves) {
  const deck::Description& deck = model.description();
  const std::vector<model::WavePort>& ports = model.elements().waves;
  if (ports.empty()) {
    throw deck::DeckError(deck.where, "the deck has no wave port, so there are no modes to solve",
                          "Add a port with type: wave");
  }
  std::vector<std::unique_ptr<PortSlice>> slices;
  std::vector<std::pair<const PortSlice*, const model::Guide*>> guides(ports.size());
  for (std::size_t n = 0; n < ports.size(); ++n) {
    if (guides[n].first != nullptr) continue;
    between_solves();
    const PortSlice& slice = *slices.emplace_back(std::make_unique<PortSlice>(model, ports[n]));
    for (const model::Guide& guide : slice.guides)
      guides[std::ranges::find(ports, guide.port().name, &model::WavePort::name) - ports.begin()] = {&slice,
                                                                                                     &guide};
  }

  PortModeSweep sweep;
  const std::vector<double> band = deck.all_frequencies();
  for (const double hz : band)
    sweep.frequencies.push_back({.hz = hz, .modes = std::vector<PortMode>(ports.size())});
  const std::vector<double> drawn = evenly_picked(band, most_drawn_frequencies);
  sweep.pictures.resize(ports.size() * drawn.size());
  std::vector cut_shares(ports.size(), std::vector<double>(band.size()));
  model::in_parallel(ports.size() * band.size(), [&](std::size_t job) {
    between_solves();
    const std::size_t n = job / band.size();
    const std::size_t row = job % band.size();
    const auto [slice, guide] = guides[n];
    const double hz = band[row];
    const model::Media media(deck, slice->scene.substances, hz);
    const model::PortWave wave = guide->wave(media, model::Dispersion(deck, slice->scene.substances, hz), hz);
    PortMode& mode = sweep.frequencies[row].modes[n] = analysis::port_mode(*guide, wave, hz);
    mode.port = ports[n].index;
    cut_shares[n][row] = guide->share_cut_off(wave.mode, hz);
    if (const auto place = std::ranges::find(drawn, hz); place != drawn.end()) {
      ModePicture& picture = sweep.pictures[n * drawn.size() + (place - drawn.begin())];
      picture = guide->picture(media, hz, wave.mode);
      picture.port = mode.port;
    }
  });
  for (std::size_t n = 0; n < ports.size(); ++n) check_cut(deck.ports[ports[n].index], cut_shares[n], sweep);
  return sweep;
}

}  // namespace oth
