#pragma once

#include <map>

#include "metal/plates.hpp"
#include "metal/solids.hpp"

namespace oth::model::metal {

/// Where the mesh cannot show the metal as it is drawn.
struct Fault {
  enum class Kind { joined, broken, none };

  Kind kind = Kind::none;
  /// The two that are joined, or twice the one that is broken.
  std::array<int, 2> bodies{};
  Vec3 at{};

  auto operator<=>(const Fault&) const = default;
};

/// All the metal on some planes of the mesh.
class Map {
 public:
  /// The lattice is right on the planes from `first` up to `end` across the outermost axis. `terminals` are
  /// the nodes at which lumped elements end.
  Map(std::vector<Part> parts, const Mesh& mesh, int first, int end, const std::vector<Point3>& terminals);

  const Lattice& lattice() const { return lattice_; }
  /// The least of those on its planes.
  const Fault& fault() const { return fault_; }
  /// Whether a part has metal in this window, or meets metal that it cuts.
  bool shows(int index) const;
  /// How deep the current of a face's surface can go.
  double depth_behind(const Edge& face, const Surface& surface) const;

 private:
  std::vector<PlatePlane> fill_plates();
  void fill_line(int index);
  void link_to_solids(const SolidCutter& solids, const std::vector<Point3>& terminals);
  void add_skin_of_line(int index);
  void weigh_inner_faces();
  bool touch(int a, int b, const Vec3& at);
  bool is_bridged(const Clash& clash);
  void find_lost_parts();
  void note(Fault::Kind kind, const std::array<int, 2>& parts, const Vec3& at);

  const Mesh& mesh_;
  std::array<int, 2> planes_;
  Drawing drawing_;
  Lattice lattice_;
  std::map<std::pair<int, int>, bool> touching_;
  Fault fault_;
};

}  // namespace oth::model::metal
