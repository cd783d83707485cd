#pragma once

#include "deck/description.hpp"
#include "results/results.hpp"

namespace oth {

/// Differential and common waves are the difference and the sum of a pair's, over the root of 2. So their
/// references are twice and half that of its ports. The single-ended ones are those of the ports in no pair.
enum class WaveKind { differential, common, single };

/// Of "d", "c" and "s".
inline char letter_of(WaveKind kind) { return "dcs"[static_cast<int>(kind)]; }

/// The kinds that a deck has. It has none without pairs.
std::vector<WaveKind> wave_kinds(const deck::Description& deck);

/// [i][j] is the wave of one kind out of pair or port i, when j is driven with the other.
std::vector<std::vector<Phasor>> mixed_s(const deck::Description& deck, const FrequencyResults& results,
                                         WaveKind out, WaveKind in);

}  // namespace oth
