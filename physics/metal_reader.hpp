#pragma once

#include <cstdint>
#include <vector>

#include "mesh/mesh.hpp"
#include "physics/model.hpp"

namespace oth::model {

/// Reads the metal back from the ids, so that what is drawn is what is solved.
class MetalReader {
 public:
  /// The nodes that metal bodies can touch, as far as they bear on those that are `wanted`.
  static Box reach(const Model& model, const Box& wanted);

  /// It sees the metal within `reach`, and answers for `nodes`, which this rank must own.
  MetalReader(const Model& model, const Box& reach, Box nodes);

  /// These three take sites within the reach.
  bool surface(int normal, const Point3& at) const;
  bool wire(const Edge& line) const;
  /// Of a face in a solid's surface: the sense of its outward normal. Zero on a sheet.
  int outward(int normal, const Point3& at) const {
    return has(place(at) - stride_[normal], cell) - has(place(at), cell);
  }
  /// Whether a metal edge touches it.
  bool node(const Point3& at) const;

 private:
  /// A node's bits are those of its three edges, its three faces and its cell.
  static constexpr int face = 3;
  static constexpr int cell = 6;

  bool has(Index at, int bit) const { return bits_[at] >> bit & 1; }
  Index place(const Point3& at) const {
    return at[0] - box_.low[0] + 1 + (at[1] - box_.low[1] + 1) * stride_[1] +
           (at[2] - box_.low[2] + 1) * stride_[2];
  }
  void read_edges(const Raster& raster);
  void find_faces_and_cells();

  const Mesh& mesh_;
  /// `bits_` has one more site on every side.
  Box box_;
  std::array<Index, 3> stride_{};
  std::vector<std::uint8_t> bits_;
};

}  // namespace oth::model
