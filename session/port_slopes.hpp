#pragma once

#include <future>

#include "physics/problem.hpp"
#include "results/results.hpp"

namespace oth {

/// Of the reflection at a port or feed, per hertz, if its solve gave that of the impedance.
std::optional<Phasor> reflection_slope(const FrequencyResults& results, std::size_t port);

/// Finds how the results at lumped ports, or at a lone feed, change with frequency. By reciprocity that needs
/// the solved fields and two products, and no further solve.
class PortSlopes {
 public:
  /// Only an adaptive sweep wants them, and a wave port has none.
  static bool are_found_for(const deck::Description& deck);
  /// Of the fields that it holds on the device.
  static std::size_t count(const deck::Description& deck) {
    return are_found_for(deck) && deck.ports.size() > 1 ? 1 : 0;
  }

  /// The problem must outlive it. With `threads` it starts on the host's part of the work at once.
  PortSlopes(const Problem& problem, int threads);

  /// Collective. Fills in the slopes of an analysed solve. `kept` is a field of its own, if `count` asks for
  /// one.
  void add_to(SolveResults& results, int source, const Vector& u, Vector& kept);

 private:
  /// What is known of a solve beside its field.
  struct Driven {
    int source = -1;
    std::vector<std::vector<Phasor>> wire_currents;
    /// The wave that goes in, in root watts times root two.
    Phasor wave;
    /// Whether it is a voltage in series with its resistance, as on a wire, and not a current beside it.
    bool in_series = false;
  };
  struct Tested {
    const Driven& driven;
    const Vector& field;
  };

  Driven driven(const SolveResults& results, int source, const Vector& u) const;
  /// The slope of v^T A u over j k eta, for each of the fields v. The first of them is u.
  std::vector<Phasor> reaction_slopes(const std::vector<Tested>& tested) const;

  const Problem& problem_;
  double step_ = 0;
  std::shared_future<std::shared_ptr<const Problem>> stepped_;
  Driven kept_;
};

}  // namespace oth
