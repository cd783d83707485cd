#include "reduced/block_rows.hpp"

#include "blas/launch.hpp"

namespace oth {
namespace {

/// So many more rows make the factors half as dear again, and save all iterations but one.
constexpr double few_rows_share = 0.15;

double metal_rows(const Structure& structure) {
  const kernels::EdgeCounts& counts = structure.counts;
  return counts.exposed + counts.cut + counts.cut_faces + rows_in(structure.rows->circuits);
}

}  // namespace

bool BlockRows::takes_all(const Structure& structure) {
  return structure.rows->cells.total() == 0 &&
         structure.counts.dielectric + structure.counts.magnetic <= few_rows_share * metal_rows(structure);
}

double BlockRows::exposed_order(const Structure& structure) {
  return metal_rows(structure) +
         (takes_all(structure) ? structure.counts.dielectric + structure.counts.magnetic : 0);
}

BlockRows::BlockRows(const Structure& structure, const BlockForm& picks) : form(picks) {
  const Ranks& ranks = structure.slabs.ranks();
  add_edges(structure);
  if (form.bit == role::exposed) add_faces(structure);
  add_circuits(structure);
  for (const Index count : ranks.all_gather(std::ssize(rows))) {
    const Index first = owned.empty() ? 0 : owned.back().last;
    owned.push_back({first, first + count});
  }
  for (Circuit::Tap& tap : taps) tap.row += static_cast<int>(owned[ranks.rank()].first);
  rows = ranks.concatenate(std::move(rows));
  taps = ranks.concatenate(std::move(taps));
  ranks.broadcast(circuits);
  find_lines(structure.slabs.whole());
}

void BlockRows::add_edges(const Structure& structure) {
  const bool all = form.bit == role::exposed && takes_all(structure) && structure.counts.dielectric > 0;
  std::vector<Index> positions;
  std::vector<Role> roles;
  for (const auto& [position, edge] :
       structure.edges_with(all ? role::exposed | role::dielectric : form.bit)) {
    const Point3 site = structure.layout.site_of(position);
    const int component = structure.layout.component_of(position);
    if (lies_within(form.except, component, site)) continue;
    taps.push_back({static_cast<int>(positions.size()), component, site, 1, 1});
    positions.push_back(position);
    roles.push_back(edge);
  }
  if (positions.empty()) return;
  const Buffer<Index> places(structure.device(), positions);
  Vector values = Vector::uninitialised(structure.device(), places.size());
  for_each(structure.device(), places.size(),
           kernels::GatherRows{places.data(), structure.coefficients.data(), values.data()});
  for (std::size_t n = 0; const Complex& value : values.to_host()) {
    rows.push_back({positions[n], (roles[n] & role::dielectric) != 0 ? 1 / value : value});
    ++n;
  }
}

void BlockRows::add_faces(const Structure& structure) {
  const bool all = takes_all(structure);
  const StencilRows& faces = structure.rows->faces;
  if (faces.size() == 0 || (!all && structure.counts.cut_faces == 0)) return;
  const kernels::RowFrame frame = frame_of(structure.system.grid, structure.layout);
  const std::vector<Role> roles = structure.faces.to_host();
  const std::vector<Complex> weights = faces.weights().to_host();
  for (Index n = -1; const kernels::StencilRow& face : faces.rows().to_host()) {
    ++n;
    if (!all && !role::is_cut(roles[structure.layout.index(face.normal, face.site)])) continue;
    for (int tap = 0; tap < kernels::StencilRow::slots; ++tap) {
      const kernels::StencilRow::Edge edge = face.edge(tap);
      const Complex weight = weights[n * kernels::StencilRow::slots + tap];
      taps.push_back({order(), edge.component, frame.wrapped(edge.site), weight * conj(frame.phase(edge)),
                      weight * frame.phase(edge)});
    }
    rows.push_back({structure.rows->first_face + n, 1 / face.contrast});
  }
}

void BlockRows::add_circuits(const Structure& structure) {
  if (!structure.slabs.ranks().is_first()) return;
  Index position = structure.rows->first_circuit;
  for (int number = 0; const Circuit& circuit : structure.rows->circuits) {
    if (form.except.empty() || !lies_within(form.except, circuit)) {
      circuits.push_back({number, order()});
      for (const Circuit::Tap& tap : circuit.taps) taps.emplace_back(tap).row += order();
      for (int row = 0; row < circuit.rows; ++row) rows.push_back({position + row, {}});
    }
    position += circuit.rows;
    ++number;
  }
}

void BlockRows::find_lines(const Box& box) {
  const FieldLayout section{{{0, box.low[1], box.low[2]}, {1, box.high[1], box.high[2]}}};
  std::vector<char> used(section.size());
  for (const Circuit::Tap& tap : taps) used[section.index(tap.component, {0, tap.site[1], tap.site[2]})] = 1;
  for (Index i = 0; i < section.size(); ++i) {
    if (used[i] != 0)
      lines.push_back({section.site_of(i)[2], section.component_of(i), section.site_of(i)[1]});
  }
}

}  // namespace oth
