#pragma once

#include <complex>
#include <optional>
#include <vector>

#include "operators/layout.hpp"

namespace oth::model {

/// The cross section of a guide on its own two-dimensional Yee mesh, with axes u and v. Edges and faces are
/// numbered from their lowest node, u fastest, and the edges along v follow those along u.
struct GuideSection {
  using Value = std::complex<double>;

  /// By axis: of the cells, and round the nodes.
  std::array<std::vector<double>, 2> widths;
  std::array<std::vector<double>, 2> dual_widths;

  /// By transverse edge. `mu_across` is that of the transverse H which crosses it.
  std::vector<bool> free_edge;
  std::vector<Value> eps;
  std::vector<Value> mu_across;
  /// By node, for the edges along the guide.
  std::vector<bool> free_node;
  std::vector<Value> eps_along;
  /// By node, for the cell above it.
  std::vector<Value> mu_along;

  int nodes(int axis) const { return static_cast<int>(dual_widths[axis].size()); }
  int nodes() const { return nodes(0) * nodes(1); }
  int stride(int axis) const { return axis == 0 ? 1 : nodes(0); }
  int coordinate(int node, int axis) const { return axis == 0 ? node % nodes(0) : node / nodes(0); }
  /// That an edge stands for.
  double area(int edge) const;
};

/// Fields by transverse edge, for a wave that runs forwards as exp(-j wavenumber s).
struct GuideMode {
  using Value = std::complex<double>;

  /// It leaves out the error of the mesh along the guide.
  Value wavenumber;
  std::vector<Value> e;
  /// H x s, which is parallel to E. The sum of e h area is 1.
  std::vector<Value> h;
};

/// The mode of this number, from 1 by falling index. Modes of equal index are told apart in a fixed way:
/// those with less E along the guide first, then those with more along u. The sign is arbitrary. Throws
/// std::runtime_error if there is no such mode.
GuideMode solve_mode(const GuideSection& section, double wavenumber, int number);

/// A guide that is filled with one medium has the same fields at every frequency. If both sections are such,
/// this takes a mode of the second to the first.
std::optional<GuideMode> mode_of_filled_guide(const GuideSection& section, double wavenumber,
                                              const GuideSection& known_section, double known_wavenumber,
                                              const GuideMode& known);

/// The vacuum wavenumber at which that mode is cut off, if the materials keep their values.
double cutoff_wavenumber(const GuideSection& section, int number);

}  // namespace oth::model
