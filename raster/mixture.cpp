#include "raster/mixture.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "deck/conventions.hpp"
#include "text/constants.hpp"

namespace oth::model {
namespace {

/// Whether the parts in this mask take a whole edge. On a curved surface they must reach all along it, or
/// the staircase has ridges and whiskers that resonate. At the edge of a box they must fill most of it.
bool take_edge(const Mixture& mixture, int parts, double share) {
  if (mixture.near_stations == 0) return share > 0.7;
  for (int station = 0; station < Mixture::stations; ++station) {
    if ((mixture.near_stations >> (station * Mixture::most_parts) & parts) == 0) return false;
  }
  return true;
}

/// Arithmetic along an interface and harmonic across it. Where real parts differ in sign, a mean may
/// resonate as no real interface does, so one sign takes the edge unless the field runs along a plane.
Phasor effective_value(const Mixture& mixture, const std::vector<Medium>& media, Phasor Medium::* property) {
  // Parts with one value are joined first, so that the result does not depend on how they were divided.
  std::array<Phasor, Mixture::most_parts> values;
  std::array<double, Mixture::most_parts> shares{};
  int count = 0;
  double negative = 0;
  int negative_parts = 0;
  for (int n = 0; n < Mixture::most_parts && mixture.parts[n].share > 0; ++n) {
    const Mixture::Part& part = mixture.parts[n];
    const double share = 1.0 * part.share / Mixture::whole;
    values[count] = media[part.substance].*property;
    if (values[count].real() <= 0) {
      negative += share;
      negative_parts |= 1 << n;
    }
    const auto place = std::ranges::find(values, values[count]) - values.begin();
    shares[place] += share;
    count += place == count;
  }
  if (count == 1) return values[0];
  Phasor mean;
  if (negative > 0) {
    const bool takes = take_edge(mixture, negative_parts, negative) || negative == 1;
    double all = 0;
    for (int i = 0; i < count; ++i) {
      if (mixture.oblique && (values[i].real() <= 0) != takes) continue;
      mean += shares[i] * values[i];
      all += shares[i];
    }
    return mean / all;
  }
  Phasor mean_inverse;
  for (int i = 0; i < count; ++i) {
    mean += shares[i] * values[i];
    mean_inverse += shares[i] / values[i];
  }
  const double across = 1.0 * mixture.across / Mixture::whole;
  return across == 0 ? mean : 1.0 / (across * mean_inverse + (1 - across) / mean);
}

/// Hammerstad and Jensen's factor, which rises from 1 to 2 as the skin gets thinner than the roughness.
double roughness_factor(double in_skin_depths) {
  return 1 + 2 / std::numbers::pi * std::atan(1.4 * in_skin_depths * in_skin_depths);
}

/// By metal or by a Mur face.
bool is_altered(const Mixture& mixture) {
  return mixture.mur_faces != 0 || mixture.conducts() || mixture.open != Rounded{1};
}

}  // namespace

double vacuum_wavenumber(double hz) { return deck::angular_frequency(hz) / deck::speed_of_light; }

Phasor decaying_root(Phasor square) {
  const Phasor root = std::sqrt(square);
  return root.imag() > 1e-12 * root.real() ? -root : root;
}

Phasor Medium::index() const { return decaying_root(eps * mu); }

Media::Media(const deck::Description& deck, const std::vector<Substance>& substances, double hz)
    : boundaries_see_loss_(conventions(deck).boundaries_see_loss), wavenumber_(vacuum_wavenumber(hz)) {
  for (const Substance& substance : substances) {
    const deck::Material& material = deck.materials[substance.material];
    full_.push_back({material.permittivity(hz), material.permeability(hz)});
    for (int axis = 0; axis < 3; ++axis)
      by_axis_[axis].push_back({material.permittivity(hz, axis), full_.back().mu});
    Skin& skin = skins_.emplace_back();
    if (substance.conductor()) {
      skin.decay = Phasor(0, wavenumber_) * full_.back().index();
      skin.roughness = roughness_factor(material.roughness * skin.decay.real());
      skin.sheet =
          full_.back().eps / skin.decay * deck::tanh_over(skin.decay, substance.thickness) / skin.roughness;
    }
    if (material.dispersion) {
      lossless_.emplace_back();
    } else {
      // OpenFDTD knows no negative permittivity. Such a medium needs its loss to have an index.
      lossless_.push_back(material.eps.real() > 0 ? Medium{material.eps.real(), material.mu.real()}
                                                  : full_.back());
    }
  }
}

Phasor Media::on_edge(const Mixture& mixture) const {
  return of(mixture).eps / mixture.open.value() + added_to_edge(mixture);
}

Phasor Media::on_face(const Mixture& mixture) const {
  Phasor mu = of(mixture).mu * mixture.open.value();
  for (const Conductor& part : mixture.conductors) {
    for (const Phasor added : added_to_face(part)) mu += added;
  }
  return mu;
}

Phasor Media::added_to_edge(const Mixture& mixture) const {
  Phasor eps;
  for (const Conductor& part : mixture.conductors) {
    for (const Phasor added : added_to_edge(part)) eps += added;
  }
  return eps;
}

deck::Laminate Media::laminate_of(const Conductor& part) const {
  const auto lamina = [&](int substance, Rounded thickness) {
    return deck::Lamina{skins_[substance].decay, full_[substance].mu, thickness.value(),
                        skins_[substance].roughness};
  };
  static_assert(deck::most_laminae == Conductor::most_platings + 1);
  deck::Laminate layers;
  for (int n = 0; n < Conductor::most_platings; ++n)
    layers[n] = lamina(part.platings[n].substance, part.platings[n].thickness);
  layers.back() = lamina(part.substance, part.depth);
  return layers;
}

deck::ByLayer Media::added_to_edge(const Conductor& part) const {
  if (part.substance == 0) return {};
  deck::ByLayer added = deck::shunt_of_foil(laminate_of(part));
  const double per_metre = part.amount.value() / (part.whole_foil ? 1 : part.depth.value());
  for (Phasor& layer : added) layer *= -per_metre / (wavenumber_ * wavenumber_);
  return added;
}

deck::ByLayer Media::added_to_face(const Conductor& part) const {
  if (part.substance == 0) return {};
  deck::ByLayer added = (part.whole_foil ? deck::arm_of_foil : deck::surface_impedance)(laminate_of(part));
  for (Phasor& layer : added) layer *= part.amount.value();
  return added;
}

std::optional<CellTerm::Edge> Media::tensor_of(const Mixture& mixture) const {
  const double length = std::hypot(mixture.normal[0], mixture.normal[1], mixture.normal[2]);
  if (length == 0 || is_altered(mixture)) return std::nullopt;
  CellTerm::Edge edge;
  for (int axis = 0; axis < 3; ++axis) edge.interface.normal[axis] = mixture.normal[axis] / length;
  for (const Mixture::Part& part : mixture.parts) {
    const double share = 1.0 * part.share / Mixture::whole;
    edge.mean += share * full_[part.substance].eps;
    edge.interface.mean_inverse += share / full_[part.substance].eps;
  }
  return edge;
}

CellTerm::Edge Media::in_cell_term(const Mixture& mixture) const {
  if (const std::optional<CellTerm::Edge> tensor = tensor_of(mixture)) return *tensor;
  const Phasor eps = of(mixture).eps;
  if (is_altered(mixture) || mixture.anisotropic_axis > 0 || eps.real() <= 0) return {};
  return {eps, {.mean_inverse = 1.0 / eps}};
}

Medium Media::blend(const Mixture& mixture, const std::vector<Medium>& media) {
  return {effective_value(mixture, media, &Medium::eps), effective_value(mixture, media, &Medium::mu)};
}

bool may_absorb(const deck::Material& material) {
  const auto is_lossy = [](Phasor eps) { return eps.imag() != 0; };
  return std::ranges::any_of(material.each_eps(), is_lossy) || material.mu.imag() != 0 ||
         material.tan_delta != 0 || material.sigma != 0 || material.sigma_m != 0 || !material.debye.empty() ||
         !material.drude.empty() || !material.lorentz.empty() || material.dispersion ||
         !material.table.empty();
}

bool may_be_negative(const deck::Material& material) {
  const auto is_negative = [](Phasor eps) { return eps.real() <= 0; };
  return std::ranges::any_of(material.each_eps(), is_negative) || !material.drude.empty() ||
         !material.lorentz.empty() || material.dispersion ||
         std::ranges::any_of(material.table, [](const deck::IndexSample& row) { return row.k >= row.n; });
}

}  // namespace oth::model
