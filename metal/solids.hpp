#pragma once

#include <map>

#include "metal/rims.hpp"

namespace oth::model::metal {

/// Cuts the edges and faces by the solids' true surfaces (Dey and Mittra). Only the nodes inside are metal,
/// so no gap closes. Call the steps in their order here.
class SolidCutter {
 public:
  explicit SolidCutter(Lattice& lattice);

  /// Takes the nodes and edges that lie inside.
  void fill();
  /// A wall too thin to part the nodes on its two sides becomes a staircase of faces.
  void close_thin_walls();
  /// The part whose surface lies within half a cell of a node, on the way to a neighbour that is inside.
  std::optional<int> part_beside(const Point3& node, int axis, int side) const;
  /// These two come when all the metal edges are known.
  void cut();
  std::vector<Rim> find_rims() const;

 private:
  struct Level {
    double height = 0;
    Bounds extent = Bounds::nowhere();
  };

  const Runs& line_through(int axis, const Point3& node) const;
  Interval extent_along(int axis) const;
  Interval range_of(const Edge& edge) const;
  void fill_line(int axis, Point3 at);
  Leak leak_of(const Edge& edge, int part) const;
  void close_wall(int axis, Point3 at, const Run& run);
  void close_face(const Edge& face, const Run& run, const Vec3& normal);
  bool is_notch(const Edge& edge) const;
  void fill_notches();
  bool cut_edge(const Edge& edge);
  std::optional<RunEnd> wall_ahead(const Edge& edge) const;
  bool reach_wall(const Edge& edge);
  std::optional<double> share_in_corner(const Edge& face) const;
  void weigh_face_at_wall(const Edge& face);
  std::vector<Surface> measure(const Edge& face) const;
  void settle_with_plates(const Edge& face, std::vector<Surface>& measured);
  void cut_face(const Edge& face);
  void add_rims(int normal, int side, const Level& level, std::vector<Rim>& rims) const;
  std::optional<Rim> rim_at(int normal, int side, const Vec3& at, const RunEnd& wall) const;

  Lattice& lattice_;
  const Mesh& mesh_;
  const Drawing& drawing_;
  Bounds bounds_ = Bounds::nowhere();
  Box nodes_;
  /// By axis: the metal along each mesh line through `nodes_`.
  std::array<std::vector<Runs>, 3> lines_;
  /// Those that staircases have taken outside the solids.
  std::vector<Point3> wall_nodes_;
  /// The flat faces, by normal, side and rounded height.
  std::map<std::tuple<int, int, long long>, Level> levels_;
};

}  // namespace oth::model::metal
