#include <cstdint>
#include <ranges>
#include <span>

#include "deck/deck.hpp"

namespace oth::deck {
namespace {

/// FNV-1a, which is the same in every build, as std::hash is not.
class Digest {
 public:
  template <std::ranges::contiguous_range Values>
  Digest& add(const Values& values) {
    for (const std::byte byte : std::as_bytes(std::span(values))) {
      hash_ = (hash_ ^ std::to_integer<std::uint64_t>(byte)) * 0x100000001B3;
    }
    return *this;
  }

  /// Sixteen hex digits.
  std::string text() const {
    std::string digits;
    for (int shift = 60; shift >= 0; shift -= 4) digits += "0123456789abcdef"[(hash_ >> shift) & 15];
    return digits;
  }

 private:
  std::uint64_t hash_ = 0xCBF29CE484222325;
};

/// An imported file counts by its contents, wherever it lies.
void name_by_contents(Shape& shape) {
  if (auto* solid = std::get_if<Polyhedron>(&shape)) {
    solid->file = Digest().add(solid->surface->vertices).add(solid->surface->triangles).text();
    solid->units = "m";
  } else if (auto* voxels = std::get_if<Voxels>(&shape)) {
    voxels->file =
        Digest().add(voxels->array->count).add(voxels->array->labels).add(voxels->materials).text();
    voxels->dataset.clear();
  }
}

/// The deck without all that leaves its fields as they are.
Description physical_part(Description deck) {
  deck.title.clear();
  deck.units = {};
  deck.parameters.clear();
  deck.adaptive_sweep.reset();
  deck.automatic_mesh.accuracy.reset();
  deck.solver = {};
  deck.outputs = {};
  if (deck.has_source()) deck.eigenmodes.reset();
  deck.pairs.clear();
  deck.drives.clear();
  for (std::size_t i = 0; i < deck.materials.size(); ++i) {
    deck.materials[i].name = std::to_string(i);
    deck.materials[i].from_voxels = false;
    deck.materials[i].density.reset();
  }
  for (Body& body : deck.bodies) {
    body.name.clear();
    for_each_shape(body.shape, name_by_contents);
  }
  for (Load& load : deck.loads) load.name.clear();
  for (Feed& feed : deck.feeds) feed.impedance = Feed().impedance;
  return deck;
}

}  // namespace

std::string fingerprint(const Description& deck) { return Digest().add(to_yaml(physical_part(deck))).text(); }

}  // namespace oth::deck
