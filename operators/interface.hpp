#pragma once

#include <array>
#include <cmath>

#include "blas/complex.hpp"

// Kottke's average is eps = <eps> - s n n^T. The edges have <eps>, and each cell adds -s (b . E)^2 to the
// energy in its volume, where b . E is the field along n. Each component of that is a mean of the cell's four
// edges, weighted by how far their two averages differ, or evenly if the interface misses all four. So b sees
// nothing of a field along the interface, and s gives a field across it its true energy.

namespace oth {

/// An oblique interface between dielectrics, in the volume of an edge whose permittivity is their mean.
struct Interface {
  /// Of length 1 and of either sign, or zero if there is no such interface.
  std::array<double, 3> normal{};
  /// The mean of 1/eps. An edge without an interface has it too if it is of plain dielectrics, and so may
  /// take part in the term of its cell. Otherwise it is zero.
  Complex mean_inverse;

  OTH_HD bool exists() const { return normal[0] != 0 || normal[1] != 0 || normal[2] != 0; }
};

/// Of a sum of outer products, by rows: the largest column of its eighth power. It depends neither on the
/// signs of the normals, which differ on the two sides of a film, nor on their order.
OTH_HD std::array<double, 3> main_direction(std::array<double, 9> sum) {
  for (int squaring = 0; squaring < 3; ++squaring) {
    const std::array<double, 9> root = sum;
    const double trace = root[0] + root[4] + root[8];
    for (int i = 0; i < 9; ++i) {
      sum[i] = 0;
      for (int k = 0; k < 3; ++k) sum[i] += root[i / 3 * 3 + k] * root[3 * k + i % 3] / (trace * trace);
    }
  }
  const int largest = sum[0] >= sum[4] && sum[0] >= sum[8] ? 0 : sum[4] >= sum[8] ? 1 : 2;
  const std::array<double, 3> column{sum[largest], sum[3 + largest], sum[6 + largest]};
  const double length = std::sqrt(column[0] * column[0] + column[1] * column[1] + column[2] * column[2]);
  return {column[0] / length, column[1] / length, column[2] / length};
}

/// What couples the twelve edges of a cell, which come in fours by their axes.
struct CellTerm {
  static constexpr int edges = 12;
  /// At contrasts beyond about 30 the term could take more from some field than its edges give.
  static constexpr double largest_share = 0.98;

  struct Edge {
    Complex mean;
    Interface interface;
  };

  /// b and s. The term is absent if s is zero.
  std::array<double, edges> weights{};
  Complex strength;

  /// `edge(n)` returns an Edge.
  template <class Edges>
  OTH_HD explicit CellTerm(const Edges& edge) {
    std::array<double, 3> totals{};
    std::array<int, 3> plain{};
    std::array<double, 9> directions{};
    for (int n = 0; n < edges; ++n) {
      const Edge own = edge(n);
      const double weight = magnitude(excess(own));
      for (int i = 0; i < 9; ++i)
        directions[i] += weight * own.interface.normal[i / 3] * own.interface.normal[i % 3];
      totals[n / 4] += weight;
      plain[n / 4] += own.interface.mean_inverse != 0;
    }
    if (totals[0] + totals[1] + totals[2] == 0) return;
    const std::array<double, 3> normal = main_direction(directions);
    Complex surplus;
    Complex reading;
    double seen = 0;
    double demand = 0;
    for (int n = 0; n < edges; ++n) {
      const Edge own = edge(n);
      const bool evenly = totals[n / 4] == 0 && plain[n / 4] == 4;
      if ((excess(own) == 0 && !evenly) || normal[n / 4] == 0) continue;
      const double part = normal[n / 4];
      weights[n] = part * (evenly ? 0.25 : magnitude(excess(own)) / totals[n / 4]);
      surplus += part * part * own.interface.mean_inverse * excess(own) / 4;
      reading += weights[n] * part * own.interface.mean_inverse;
      seen += weights[n] * part;
      demand += 4 * weights[n] * weights[n] / magnitude(own.mean);
    }
    if (seen < 1e-12) return;
    strength = surplus * seen * seen / (reading * reading);
    const double share = magnitude(strength) * demand;
    strength *= share < 1e-12 ? 0 : std::fmin(largest_share / share, 1.0);
  }

 private:
  OTH_HD static Complex excess(const Edge& edge) {
    return edge.interface.exists() ? edge.mean * edge.interface.mean_inverse - 1 : Complex{};
  }
};

}  // namespace oth
