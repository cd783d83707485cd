#include "physics/requests.hpp"

#include <algorithm>
#include <cmath>

#include "physics/wave_port.hpp"
#include "text/constants.hpp"

namespace oth::model {
namespace {

constexpr int fewest_tdr_frequencies = 8;
/// Times the highest frequency. The spectrum of a faster step is cut off so soon that it rings by over 1%.
constexpr double shortest_rise = 0.8;
constexpr double most_rise_times = 10'000;

void check_tdr(const deck::Description& deck, const deck::TdrRequest& tdr, double transit) {
  const auto refuse = [&](const std::string& fault, const std::string& remedy) {
    throw deck::DeckError(tdr.where, "the TDR " + fault, remedy);
  };
  if (deck.ports.empty()) refuse("needs ports", "Add some");
  const std::vector<double> hz = deck.all_frequencies();
  const double rise = tdr.rise_time.value_or(1 / hz.back());
  if (rise * hz.back() < shortest_rise * (1 - 1e-9)) {
    refuse("has too short a rise time for a sweep that ends at " + frequency_text(hz.back()),
           "Sweep to " + frequency_text(1 / rise) + ", or leave out rise_time");
  }
  if (tdr.duration > most_rise_times * rise)
    refuse("lasts over 10,000 rise times", "Check the unit of its duration");
  // An echo cannot be told from one that comes a whole period of the step later.
  const double longest = std::max(2 * transit, tdr.duration.value_or(0));
  if (widest_step(hz) * longest > 0.5 * (1 + 1e-9) ||
      widest_step(hz) * fewest_tdr_frequencies > hz.back() * (1 + 1e-9)) {
    const double step = std::min(1 / (4 * longest), hz.back() / (4 * fewest_tdr_frequencies));
    refuse("needs a sweep from near zero in small steps, to follow echoes for " + number_text(longest) + " s",
           "Start at " + frequency_text(step) +
               " or lower, in steps no larger. 'sweep: adaptive' solves only a few");
  }
}

void check_sar(const deck::Description& deck, const Scene& scene) {
  const deck::Location& where = deck.outputs.sar->where;
  const std::vector<bool> tissue = tissues(deck, scene);
  bool absorbs = false;
  for (std::size_t n = 0; n < tissue.size(); ++n) {
    if (!tissue[n]) continue;
    const deck::Material& material = deck.materials[scene.substances[n].material];
    absorbs |= may_absorb(material);
    if (material.mu.imag() != 0 || material.sigma_m != 0) {
      throw deck::DeckError(where,
                            "SAR is the heat of the electric field, and the tissue " +
                                quoted_name(material.name) + " has magnetic loss",
                            "Remove that loss, or the material's density");
    }
  }
  if (std::ranges::count(tissue, true) == 0) {
    throw deck::DeckError(where, "SAR needs tissue, and no body but metal has a material with a density",
                          "Give one in kg/m^3, as in density: 1000");
  }
  if (!absorbs)
    throw deck::DeckError(where, "SAR needs loss, and no material with a density has any",
                          "Give the tissue its sigma");
}

}  // namespace

double transit_seconds(const deck::Description& deck, const Scene& scene, const Mesh& mesh) {
  Vec3 sizes{};
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> marks;
    for (const deck::Port& port : deck.ports)
      marks.insert(marks.end(), {port.gap.from[axis], port.gap.to[axis]});
    for (const deck::Load& load : deck.loads)
      marks.insert(marks.end(), {load.gap.from[axis], load.gap.to[axis]});
    for (int end = 0; end < 2; ++end) {
      if (mesh.reflects(axis, end)) marks.push_back(mesh.node(axis, end * mesh.cells(axis)));
      for (const Bounds& body : scene.body_bounds) {
        if (!body.empty() && !reaches(body, axis, end, mesh))
          marks.push_back((end == 0 ? body.low : body.high)[axis]);
      }
    }
    if (!marks.empty()) sizes[axis] = std::ranges::max(marks) - std::ranges::min(marks);
  }
  const double hz = deck.frequencies.back();
  double index = 1;
  for (const Substance& substance : scene.substances) {
    const deck::Material& material = deck.materials[substance.material];
    const Phasor square = material.permittivity(hz) * material.permeability(hz);
    if (!substance.metal && is_dielectric(square)) index = std::max(index, std::sqrt(square.real()));
  }
  return std::hypot(sizes[0], sizes[1], sizes[2]) * index / deck::speed_of_light;
}

double widest_step(const std::vector<double>& frequencies) {
  double widest = frequencies.front();
  for (std::size_t n = 1; n < frequencies.size(); ++n)
    widest = std::max(widest, frequencies[n] - frequencies[n - 1]);
  return widest;
}

std::vector<bool> tissues(const deck::Description& deck, const Scene& scene) {
  std::vector<bool> tissue;
  tissue.reserve(scene.substances.size());
  for (const Substance& substance : scene.substances)
    tissue.push_back(!substance.metal && !substance.bounds.empty() &&
                     deck.materials[substance.material].density);
  return tissue;
}

void check_requests(const deck::Description& deck, const Scene& scene, const Mesh& mesh) {
  const deck::Outputs& outputs = deck.outputs;
  if (outputs.tdr) check_tdr(deck, *outputs.tdr, transit_seconds(deck, scene, mesh));
  if (outputs.sar) check_sar(deck, scene);
  if (outputs.surface_currents && std::ranges::none_of(scene.substances, &Substance::metal)) {
    throw deck::DeckError(outputs.surface_currents->where,
                          "surface currents need a body of metal, and there is none",
                          "The walls of the mesh do not count, so draw them as bodies");
  }
}

void check_requests(const deck::Description& deck, const Guide& guide) {
  if (!deck.outputs.tdr || guide.cutoff_hz() == 0) return;
  throw deck::DeckError(deck.outputs.tdr->where,
                        "the TDR needs lines that carry a step, and port " + quoted_name(guide.port().name) +
                            " is cut off below " + frequency_text(guide.cutoff_hz()),
                        "Remove outputs.tdr");
}

}  // namespace oth::model
