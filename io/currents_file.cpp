#include "io/currents_file.hpp"

#include <cmath>
#include <numeric>

namespace oth {
namespace {

using Position = std::array<double, 3>;

/// In order round it.
std::array<Position, 4> corners_of(const MetalCurrents::Patch& patch) {
  const auto& [low, high] = patch.corners;
  const int across = low[0] == high[0] ? 1 : 0;
  std::array corners{low, low, high, high};
  std::swap(corners[1][across], corners[3][across]);
  return corners;
}

std::array<Position, 2> corners_of(const MetalCurrents::Line& line) { return line.ends; }

Phasor3 vector_of(const MetalCurrents::Patch& patch) { return patch.density; }

Phasor3 vector_of(const MetalCurrents::Line& line) {
  const auto& [from, to] = line.ends;
  const Phasor per_metre = line.current / std::hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]);
  return {per_metre * (to[0] - from[0]), per_metre * (to[1] - from[1]), per_metre * (to[2] - from[2])};
}

void write_numbers(const Hdf5Object& parent, const std::string& name, const Hdf5Object::Shape& shape,
                   const std::vector<double>& values, const std::string& units) {
  const Hdf5Object dataset = parent.create_dataset<double>(name, shape);
  dataset.write_rows<double>(values);
  dataset.set_attribute("units", units);
}

template <class Cell>
void write_places(const Hdf5Object& file, const std::vector<Cell>& cells, const CellRegion& region) {
  std::vector<double> points;
  for (const Cell& cell : cells) {
    for (const Position& corner : corners_of(cell)) points.insert(points.end(), corner.begin(), corner.end());
  }
  std::vector<int> numbers(points.size() / 3);
  std::iota(numbers.begin(), numbers.end(), 0);
  write_numbers(file, region.name + "/points", {numbers.size(), 3}, points, "m");
  file.create_dataset<int>(region.name + "/cells", {cells.size(), region.corners})
      .write_rows(std::span<const int>(numbers));
}

template <class Cell>
void write_currents(const Hdf5Object& group, const std::vector<Cell>& cells, const std::string& symbol,
                    const std::string& units) {
  std::vector<double> real;
  std::vector<double> imaginary;
  std::vector<double> sizes;
  sizes.reserve(cells.size());
  for (const Cell& cell : cells) {
    double square = 0;
    for (const Phasor value : vector_of(cell)) {
      real.push_back(value.real());
      imaginary.push_back(value.imag());
      square += std::norm(value);
    }
    sizes.push_back(std::sqrt(square));
  }
  write_numbers(group, symbol + "_re", {cells.size(), 3}, real, units);
  write_numbers(group, symbol + "_im", {cells.size(), 3}, imaginary, units);
  write_numbers(group, symbol + "_abs", {cells.size()}, sizes, units);
}

}  // namespace

void CurrentGroups::write(const Hdf5Object& file, const MetalCurrents& currents, const std::string& solve,
                          double hz, const std::string& source) {
  const auto write_region = [&](const auto& cells, CellRegion& region, const char* units) {
    if (cells.empty()) return;
    if (region.solves.empty()) write_places(file, cells, region);
    region.cells = cells.size();
    region.solves[hz].push_back(solve);
    const Hdf5Object group = file.create_group(region.name + "/" + solve);
    group.set_attribute("hz", hz);
    group.set_attribute("source", source);
    write_currents(group, cells, region.symbol, units);
  };
  write_region(currents.patches, faces_, "A/m");
  write_region(currents.lines, wires_, "A");
}

std::vector<CellRegion> CurrentGroups::regions() const {
  std::vector regions{faces_, wires_};
  std::erase_if(regions, [](const CellRegion& region) { return region.solves.empty(); });
  return regions;
}

}  // namespace oth
