#include "solver/dense_block.hpp"

#include <map>

#include "blas/launch.hpp"
#include "blas/zgemm.hpp"
#include "operators/rank_one.hpp"

namespace oth {
namespace {

template <class Get>
std::array<const Complex*, 3> by_component(const Get& get) {
  return {get(0), get(1), get(2)};
}

bool in_one_plane(const kernels::EdgeLine& a, const kernels::EdgeLine& b) {
  return a.component == b.component && a.z == b.z;
}

void add_elements(const std::vector<RankOne>& impedances, const BlockEdges& members, const Interval& rows,
                  Vector& matrix) {
  if (impedances.empty()) return;
  std::map<std::pair<int, Point3>, Index> numbers;
  for (Index number = 0; const kernels::BlockEdge& edge : members.edges) {
    const kernels::EdgeLine& line = members.lines[edge.line];
    numbers[{line.component, {edge.x, line.y, line.z}}] = number++;
  }
  for (const RankOne& impedance : impedances) {
    std::vector<kernels::BlockEntry> left;
    std::vector<kernels::BlockEntry> right;
    for (const RankOne::Edge& edge : impedance.edges) {
      const auto found = numbers.find({edge.component, edge.site});
      if (found == numbers.end()) continue;
      const Index number = found->second;
      if (number >= rows.first && number < rows.last)
        left.push_back({impedance.strength * edge.left, number});
      right.push_back({edge.right, number});
    }
    if (left.empty()) continue;
    const Buffer<kernels::BlockEntry> own_left(matrix.device(), left);
    const Buffer<kernels::BlockEntry> own_right(matrix.device(), right);
    for_each(matrix.device(), own_left.size() * own_right.size(),
             kernels::AddOuterProduct{own_left.data(), own_right.data(), own_right.size(), rows.first,
                                      members.order(), matrix.data()});
  }
}

}  // namespace

BlockEdges::BlockEdges(const Structure& structure, const BlockForm& form) {
  const Ranks& ranks = structure.slabs.ranks();
  struct Found {
    Index position;
    kernels::EdgeLine line;
    int x;
  };
  std::vector<Found> own;
  for (const Index position : structure.edges_with(form.bit)) {
    const Point3 site = structure.layout.site_of(position);
    const int component = structure.layout.component_of(position);
    if (!kernels::lies_within(form.except, component, site))
      own.push_back({position, {component, site[1], site[2]}, site[0]});
  }
  for (const Index count : ranks.all_gather(std::ssize(own))) {
    const Index first = owned.empty() ? 0 : owned.back().last;
    owned.push_back({first, first + count});
  }
  for (const Found& edge : ranks.concatenate(std::move(own))) {
    if (lines.empty() || lines.back() != edge.line) lines.push_back(edge.line);
    edges.push_back({edge.position, static_cast<int>(lines.size()) - 1, edge.x});
  }
}

Shares BlockEdges::lines_of(const Shares& shares) const {
  Shares result;
  for (const Interval& share : shares) {
    result.push_back(share.size() > 0 ? Interval{edges[share.first].line, edges[share.last - 1].line + 1}
                                      : Interval{});
  }
  return result;
}

double BlockEdges::filling_seconds(const Costs& costs) const {
  if (lines.empty()) return 0;
  const double x_modes = costs.grid.size(0);
  const double n = order();
  const double line_count = lines.size();
  const double modes = x_modes * costs.grid.size(1);
  double source_planes = 1;
  for (std::size_t i = 1; i < lines.size(); ++i)
    source_planes += in_one_plane(lines[i - 1], lines[i]) ? 0 : 1;
  const double planes = lines.back().z - lines.front().z + 1;
  const double bytes = source_planes * planes * modes * kernels::SolveColumns::bytes +
                       line_count * (line_count * modes + 3 * n * x_modes) * sizeof(Complex);
  return costs.rates.seconds(bytes, 8 * n * n * x_modes, 3 * line_count + 4 * source_planes);
}

DenseBlock::DenseBlock(const Structure& structure, const ModalBasis& basis, const BlockForm& form)
    : DenseBlock(structure, basis, form, BlockEdges(structure, form)) {}

DenseBlock::DenseBlock(const Structure& structure, const ModalBasis& basis, const BlockForm& form,
                       const BlockEdges& members)
    : form_(form),
      vector_size_(structure.layout.size()),
      edges_(basis.device(), members.edges),
      owned_(members.owned),
      own_(owned_[basis.device().ranks().rank()]),
      packed_(basis.device(), members.order()),
      solver_(factor(structure, basis, members)) {}

DenseBlock::Solver DenseBlock::factor(const Structure& structure, const ModalBasis& basis,
                                      const BlockEdges& members) const {
  Vector rows = own_rows(structure, basis, members);
  if (basis.device().ranks().several()) return SharedInverse(std::move(rows), members.order());
  return DenseSolver(std::move(rows), members.order(),
                     basis.grid().symmetric() && !form_.lu ? DenseSolver::Symmetry::symmetric
                                                           : DenseSolver::Symmetry::general);
}

Vector DenseBlock::own_rows(const Structure& structure, const ModalBasis& basis,
                            const BlockEdges& members) const {
  const TraceRange range("dense block");
  const Device& device = basis.device();
  const Index order = members.order();
  const int x_modes = basis.modes(0);
  const int y_modes = basis.modes(1);
  const Point3 sites = basis.grid().layout().box.extent();
  const int rank = device.ranks().rank();
  const Shares row_shares = even_shares({0, order}, device.ranks().count());
  const Interval mine = row_shares[rank];
  const Shares summed_lines = members.lines_of(owned_);
  const Shares wanted_lines = members.lines_of(row_shares);
  Box planes = structure.box;
  planes.low[2] = members.lines.front().z;
  planes.high[2] = members.lines.back().z + 1;
  const Slabs window = structure.slabs.restricted_to(planes);
  const Box slab = window.layout().box;
  const LayeredInverse inverse(basis, structure.layers, structure.system.wavenumber, window);
  const Buffer<kernels::EdgeLine> lines(device, members.lines);
  Vector matrix = Vector::uninitialised(device, mine.size() * order);
  Vector rows = Vector::uninitialised(device, mine.size() * x_modes);
  Vector columns = Vector::uninitialised(device, order * x_modes);
  Vector weighed = Vector::uninitialised(device, rows.size());
  Vector sums = Vector::uninitialised(device, lines.size() * x_modes);
  Complex* const own_sums = sums.data() + summed_lines[rank].first * x_modes;
  for_each(device, columns.size(),
           kernels::GatherTransforms{edges_.data(), lines.data(), order, mine.first, mine.last, x_modes,
                                     sites[0], by_component([&](int c) { return basis.forward(0, c); }),
                                     by_component([&](int c) { return basis.backward(0, c); }), rows.data(),
                                     columns.data()});
  Index last = 0;
  for (int l = 0; l < lines.size(); ++l) {
    const kernels::EdgeLine& source = members.lines[l];
    if (l == 0 || !in_one_plane(source, members.lines[l - 1]))
      inverse.respond_to_plane(source.component, source.z);
    for_each(device, Columns{summed_lines[rank].size() * x_modes, y_modes},
             kernels::SumOverYModes{lines.data() + summed_lines[rank].first, x_modes, y_modes, sites[1],
                                    slab.low[2], slab.size(2), basis.forward(1, source.component) + source.y,
                                    by_component([&](int c) { return basis.backward(1, c); }),
                                    by_component([&](int c) { return inverse.modal(c); }), own_sums});
    redistribute(device, own_sums, summed_lines, sums.data() + wanted_lines[rank].first * x_modes,
                 wanted_lines, x_modes * sizeof(Complex));
    for_each(
        device, rows.size(),
        kernels::WeighRows{edges_.data() + mine.first, x_modes, rows.data(), sums.data(), weighed.data()});
    const Index first = last;
    while (last < order && members.edges[last].line == l) ++last;
    if (mine.size() == 0) continue;
    zgemm(device, {mine.size(),
                   last - first,
                   x_modes,
                   {weighed.data(), x_modes},
                   {columns.data() + first, order},
                   {matrix.data() + first, order}});
  }
  pack(structure.coefficients);
  for_each(device, mine.size(), kernels::AddImpedances{mine.first, order, packed_.data(), matrix.data()});
  add_elements(at_phase_of(structure.impedances, structure.system.grid, basis.grid()), members, mine, matrix);
  return matrix;
}

void DenseBlock::pack(const Vector& reduced) const {
  const Device& device = edges_.device();
  const Index order = edges_.size();
  if (packed_.size() != vectors_in(reduced) * order) packed_ = Vector(device, vectors_in(reduced) * order);
  for (int n = 0; n < vectors_in(reduced); ++n) {
    Complex* const all = packed_.data() + n * order;
    for_each(device, own_.size(),
             kernels::GatherEdges{edges_.data() + own_.first, reduced.data() + n * vector_size_,
                                  all + own_.first});
    redistribute(device, all + own_.first, owned_, all, Shares(owned_.size(), {0, order}), sizeof(Complex));
  }
}

void DenseBlock::apply(const Vector& in, Vector& out) const {
  pack(in);
  std::visit([&](const auto& solver) { solver.solve(packed_); }, solver_);
  for (int n = 0; n < vectors_in(in); ++n) {
    for_each(
        in.device(), own_.size(),
        kernels::ScatterEdges{edges_.data() + own_.first, packed_.data() + n * edges_.size() + own_.first,
                              out.data() + n * vector_size_});
  }
}

std::shared_ptr<const Term> DenseBlock::transposed(const Structure& structure,
                                                   const ModalBasis& opposite) const {
  return std::make_shared<DenseBlock>(structure, opposite, form_);
}

}  // namespace oth
