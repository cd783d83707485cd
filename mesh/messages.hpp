#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "mesh/mesh.hpp"

namespace oth::model {

std::string number_text(double value, int digits = 3);
std::string frequency_text(double hz);
std::string axis_name(int axis);
/// "xmin" to "zmax".
std::string face_name(int axis, int end);
std::string quoted_name(const std::string& name);

/// Collects the model's warnings, and writes lengths in the deck's unit.
class Messages {
 public:
  explicit Messages(deck::LengthUnit unit) : unit_(std::move(unit)) {}

  /// Only the first few of each `kind` are kept; the rest are counted.
  void warn(const std::string& kind, const deck::Location& where, const std::string& text);
  std::vector<std::string> warnings() const;

  std::string length(double metres) const;
  std::string point(const Vec3& at) const;
  std::string bounds(const Bounds& bounds) const;

 private:
  deck::LengthUnit unit_;
  std::vector<std::string> kept_;
  std::set<std::string> said_;
  std::map<std::string, int> counts_;
};

/// Moves coordinates to the nearest mesh line, and remembers the largest move.
class Snapper {
 public:
  explicit Snapper(const Mesh& mesh) : mesh_(mesh) {}

  /// Positions outside the mesh go to its end, and do not count as moved.
  int node(int axis, double position);
  Point3 node(const Vec3& at) { return {node(0, at[0]), node(1, at[1]), node(2, at[2])}; }
  void record(int axis, double from, int node);
  /// Warns if anything moved by more than a hundredth of its cell.
  void report(Messages& messages, const deck::Location& where, const std::string& subject) const;

 private:
  const Mesh& mesh_;
  double largest_in_cells_ = 0;
  int axis_ = 0;
  double from_ = 0;
  double to_ = 0;
};

}  // namespace oth::model
