#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "mesh/staircase.hpp"
#include "raster/painter.hpp"
#include "raster/scene.hpp"

namespace oth::model {

/// Walks over the parts of the deck's bodies, and leaves it to a set of rules where each one goes.
class SceneBuilder {
 public:
  virtual ~SceneBuilder() = default;
  Scene build(Parts parts);

 protected:
  /// `periodic_margin` is how far a piece may reach past a periodic end.
  SceneBuilder(const deck::Description& deck, const Mesh& mesh, Messages& messages, double periodic_margin)
      : deck_(deck),
        mesh_(mesh),
        messages_(messages),
        domain_(mesh.bounds()),
        periodic_margin_(periodic_margin) {}

  /// Places `part()`, which starts with `piece_of`.
  virtual void place_part(Snapper& snapper) = 0;

  const deck::Body& body() const { return deck_.bodies[body_]; }
  std::string subject() const { return "body " + quoted_name(body().name); }
  const Part& part() const { return scene_.parts[part_]; }
  /// The course of the part, if it is a wire with no radius, and no box.
  std::vector<Vec3> wire_points() const;
  bool metal() const { return scene_.substances[substance_].metal; }

  /// With a `thickness` the material is a conductor with a surface impedance.
  Piece piece_of(double thickness);
  /// The straight runs of mesh edges that follow the part of a line that lies in the mesh. Extends `course`
  /// round that part.
  std::vector<Piece> runs_along(const std::vector<Vec3>& points, Snapper& snapper, Bounds& course) const;
  /// Places the part if it is among the scene's thin wires. Throws DeckError for a lossy wire with no radius.
  bool place_thin_wire();
  void add_piece(const Piece& piece);
  void note_extent(const Bounds& bounds);

  const deck::Description& deck_;
  const Mesh& mesh_;
  Messages& messages_;
  Bounds domain_;
  Scene scene_;
  int part_ = 0;
  int body_ = 0;
  int substance_ = 0;

 private:
  /// `group` tells apart substances of one name: a union's is its family, and any other's is negative.
  int substance_of(int material, const std::string& name, double thickness, int group = -1);
  int substance_of_part(double thickness);
  bool is_incident_layer(int substance, const Piece& piece) const;
  void add_plies(const std::vector<Part>& drawn);
  void extend_to_faces(int substance, const Bounds& body);
  void add_members();
  /// Appends the piece and its periodic images.
  void add_images(Piece piece, std::vector<Piece>& pieces, int from_axis = 0) const;

  double periodic_margin_;
  std::map<std::tuple<int, std::string, double, int>, int> substance_ids_;
  /// By family: whether its bodies have more than one name.
  std::vector<bool> several_names_;
  /// The lossy parts of those, each with its substance.
  std::vector<Piece> unions_;
};

}  // namespace oth::model
