#pragma once

#include "mesh/messages.hpp"
#include "mesh/parts.hpp"

namespace oth::model {

/// Whether a surface impedance can stand for the material, up to this frequency.
bool is_good_conductor(const deck::Material& law, double hz);

/// Perfect metal, or such a conductor.
inline bool counts_as_metal(const deck::Material& law, double hz) {
  return law.pec || law.thickness || is_good_conductor(law, hz);
}

double skin_depth(const deck::Material& law, double hz);

/// The least thickness that lets no field through, at any of the deck's frequencies.
double opaque_thickness(const deck::Material& law, const deck::Description& deck);

/// How far from a flat sheet of this material its thickness acts.
double collar_of(const deck::Material& law, const deck::Description& deck);

/// Zero if the part is perfect metal or is meshed as a volume. Otherwise it is a good conductor with a
/// surface impedance, and this is its thickness: infinite if no field gets through it at any frequency. A
/// `plated` one is never a volume.
double conductor_thickness(const deck::Description& deck, const Part& part, bool plated, const Mesh& mesh,
                           Messages& messages);

/// Whether a field decays in a medium of this index about as fast as it turns, or faster.
inline bool is_opaque(std::complex<double> index) {
  return std::abs(index.imag()) > 0.7 * std::abs(index.real());
}

}  // namespace oth::model
