#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "deck/description.hpp"
#include "operators/materials.hpp"

namespace oth {

namespace model {
struct Elements;
struct Illumination;
struct Mesh;
struct Raster;
struct Scene;
struct Exterior;
struct LayerColumn;
class Guide;
namespace wires {
struct Cluster;
}
}  // namespace model

/// A description on its grid, for all frequencies. What it offers by name is in the user's axes; only
/// `layout` and the fields that follow it are in the solver's.
class Model {
 public:
  /// The cheap stage, with no large allocation: meshes, snapping, warnings. Throws DeckError on a refusal.
  explicit Model(deck::Description description);
  ~Model();
  Model(Model&&) noexcept;
  Model& operator=(Model&&) noexcept;

  const deck::Description& description() const { return description_; }
  /// Mesh lines in metres, and cell counts, both without the PML.
  const std::vector<double>& lines(int axis) const;
  Point3 cells() const;
  /// Of the whole grid in the solver's axes, PML included.
  FieldLayout layout() const;
  bool magnetic() const;
  /// One name for each solve at a frequency: the ports in order, one for the deck's other sources, one for
  /// its beam, and then the drives.
  const std::vector<std::string>& source_names() const { return source_names_; }
  /// How many of those come before the drives.
  int first_drive() const { return static_cast<int>(source_names_.size() - description_.drives.size()); }
  /// Null unless the source is one.
  const deck::Drive* drive(int source) const {
    return source < first_drive() || source >= first_eigenmode()
               ? nullptr
               : &description_.drives[source - first_drive()];
  }
  bool is_beam(int source) const { return description_.beam && source == first_drive() - 1; }
  /// The fields of eigenmodes are numbered as further sources, which drive nothing.
  int first_eigenmode() const { return static_cast<int>(source_names_.size()); }
  /// Of a source or an eigenmode.
  std::string source_name(int source) const;
  /// Those of the model, not of the deck's reader. `rasterise` may add some, anywhere in the list.
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// Gives every edge of this rank's slab its material, on the host's threads. It is collective, needs no
  /// device, and does nothing the second time. Each rank must have two planes or more.
  /// Throws DeckError on all ranks for what only the meshed metal can show, such as a current inside it.
  void rasterise(const Ranks& ranks = {});
  /// How the grid is cut among those ranks. Only after `rasterise`.
  const Slabs& slabs() const;

  const model::Mesh& mesh() const;
  const model::Scene& scene() const;
  const model::Elements& elements() const;
  /// Null without a plane wave.
  const model::Illumination* illumination() const;
  const model::Exterior& exterior() const;
  /// These four only after `rasterise`.
  const model::Raster& raster() const;
  const model::LayerColumn& column() const;
  /// One for each of the wave ports.
  const std::vector<model::Guide>& guides() const;
  const std::vector<model::wires::Cluster>& wires() const;

 private:
  struct Stages;

  deck::Description description_;
  std::vector<std::string> warnings_;
  std::vector<std::string> source_names_;
  std::unique_ptr<Stages> stages_;
};

}  // namespace oth
