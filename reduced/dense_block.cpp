#include "reduced/dense_block.hpp"

#include <numeric>
#include <tuple>

#include "blas/launch.hpp"
#include "blas/zgemm.hpp"

namespace oth {
namespace {

template <class Get>
std::array<const Complex*, 3> by_component(const Get& get) {
  return {get(0), get(1), get(2)};
}

/// The block's taps, gathered into the pieces that each row has on each line.
struct Pieces {
  Pieces(const BlockRows& members, bool transposed) : row_starts(members.order() + 1) {
    std::vector<std::tuple<int, int, std::size_t>> sorted;
    for (const Circuit::Tap& tap : members.taps) {
      const kernels::EdgeLine line{tap.site[2], tap.component, tap.site[1]};
      sorted.emplace_back(tap.row, std::ranges::lower_bound(members.lines, line) - members.lines.begin(),
                          sorted.size());
    }
    std::ranges::sort(sorted);
    line_starts.resize(members.lines.size() + 1);
    for (const auto& [row, line, number] : sorted) {
      if (pieces.empty() || pieces.back().row != row || pieces.back().line != line) {
        pieces.push_back({row, line, static_cast<int>(taps.size())});
        ++row_starts[row];
        ++line_starts[line];
      }
      const Circuit::Tap& tap = members.taps[number];
      taps.push_back({transposed ? tap.right : tap.left, transposed ? tap.left : tap.right, tap.site[0]});
      ++pieces.back().taps;
    }
    widest = std::ranges::max(line_starts);
    for (std::vector<int>* counts : {&row_starts, &line_starts})
      std::exclusive_scan(counts->begin(), counts->end(), counts->begin(), 0);
    column_rows.resize(pieces.size());
    for (std::vector<int> next = line_starts; kernels::BlockPiece & piece : pieces) {
      piece.column = next[piece.line]++;
      column_rows[piece.column] = piece.row;
    }
  }

  /// The lines that each share of the rows lies within.
  Shares lines_of(const Shares& shares) const {
    Shares result;
    for (const IndexRange& share : shares) {
      const std::span own(pieces.begin() + row_starts[share.first], pieces.begin() + row_starts[share.last]);
      if (own.empty()) {
        result.emplace_back();
      } else {
        const auto [low, high] = std::ranges::minmax(own, {}, &kernels::BlockPiece::line);
        result.push_back({low.line, high.line + 1});
      }
    }
    return result;
  }

  std::vector<kernels::BlockTap> taps;
  /// By row. Their columns count by line.
  std::vector<kernels::BlockPiece> pieces;
  std::vector<int> row_starts;
  std::vector<int> line_starts;
  std::vector<int> column_rows;
  /// The most on one line.
  int widest = 0;
};

/// The lines in each rank's planes.
Shares lines_in(const std::vector<kernels::EdgeLine>& lines, const Slabs& slabs) {
  const auto below = [&](Index plane) {
    return std::ranges::lower_bound(lines, plane, {}, &kernels::EdgeLine::z) - lines.begin();
  };
  Shares shares;
  for (const IndexRange& planes : slabs.planes()) shares.push_back({below(planes.first), below(planes.last)});
  return shares;
}

/// Takes B G B^T from this rank's share of the block's rows.
void subtract_fields(const Structure& structure, const ModalBasis& basis, const BlockRows& members,
                     bool transposed, const Shares& row_shares, Vector& matrix) {
  const Device& device = basis.device();
  const int rank = device.ranks().rank();
  const int x_modes = basis.modes(0);
  const int y_modes = basis.modes(1);
  const Point3 sites = basis.grid().layout().box.extent();
  const Pieces host(members, transposed);
  const Index count = std::ssize(host.pieces);
  const IndexRange mine = row_shares[rank];
  const IndexRange own_pieces{host.row_starts[mine.first], host.row_starts[mine.last]};
  const Shares summed_lines = lines_in(members.lines, structure.slabs);
  const Shares wanted_lines = host.lines_of(row_shares);
  Box planes = structure.box;
  planes.low[2] = members.lines.front().z;
  planes.high[2] = members.lines.back().z + 1;
  const Slabs window = structure.slabs.restricted_to(planes);
  const Box slab = window.layout().box;
  const LayeredInverse inverse(basis, structure.layers, structure.system.wavenumber, window);
  const Buffer<kernels::EdgeLine> lines(device, members.lines);
  const Buffer<kernels::BlockTap> taps(device, host.taps);
  const Buffer<kernels::BlockPiece> pieces(device, host.pieces);
  const Buffer<int> row_starts(device, host.row_starts);
  const Buffer<int> column_rows(device, host.column_rows);
  Vector targets = Vector::uninitialised(device, own_pieces.size() * x_modes);
  Vector columns = Vector::uninitialised(device, count * x_modes);
  Vector weighed = Vector::uninitialised(device, mine.size() * x_modes);
  Vector product = Vector::uninitialised(device, mine.size() * host.widest);
  Vector sums = Vector::uninitialised(device, lines.size() * x_modes);
  Complex* const own_sums = sums.data() + summed_lines[rank].first * x_modes;
  for_each(device, columns.size(),
           kernels::GatherTransforms{.pieces = pieces.data(),
                                     .taps = taps.data(),
                                     .lines = lines.data(),
                                     .count = count,
                                     .first_target = own_pieces.first,
                                     .last_target = own_pieces.last,
                                     .x_modes = x_modes,
                                     .x_sites = sites[0],
                                     .forward = by_component([&](int c) { return basis.forward(0, c); }),
                                     .backward = by_component([&](int c) { return basis.backward(0, c); }),
                                     .targets = targets.data(),
                                     .columns = columns.data()});
  for (int l = 0; l < lines.size(); ++l) {
    const kernels::EdgeLine& source = members.lines[l];
    if (l == 0 || !source.shares_plane(members.lines[l - 1]))
      inverse.respond_to_plane(source.component, source.z);
    for_each(device, Columns{summed_lines[rank].size() * x_modes, y_modes},
             kernels::SumOverYModes{lines.data() + summed_lines[rank].first, x_modes, y_modes, sites[1],
                                    slab.low[2], slab.size(2), basis.forward(1, source.component) + source.y,
                                    by_component([&](int c) { return basis.backward(1, c); }),
                                    by_component([&](int c) { return inverse.modal(c); }), own_sums});
    redistribute(device, own_sums, summed_lines, sums.data() + wanted_lines[rank].first * x_modes,
                 wanted_lines, x_modes * sizeof(Complex));
    if (mine.size() == 0) continue;
    for_each(device, weighed.size(),
             kernels::WeighRows{pieces.data(), row_starts.data() + mine.first, x_modes, targets.data(),
                                sums.data(), weighed.data()});
    const int first = host.line_starts[l];
    const int width = host.line_starts[l + 1] - first;
    zgemm(device, {mine.size(),
                   width,
                   x_modes,
                   {weighed.data(), x_modes},
                   {columns.data() + first, count},
                   {product.data(), width}});
    for_each(device, mine.size() * width,
             kernels::SubtractPieces{column_rows.data() + first, width, members.order(), product.data(),
                                     matrix.data()});
  }
}

/// Z on a share of the block's rows.
Vector impedances_on(const Structure& structure, const BlockRows& members, bool transposed, IndexRange rows) {
  std::vector<kernels::BlockEntry> entries;
  const auto add = [&](Index row, Index column, Complex value) {
    if (rows.contains(row) && value != 0)
      entries.push_back({value, (row - rows.first) * members.order() + column});
  };
  for (Index row = rows.first; row < rows.last; ++row) add(row, row, members.rows[row].impedance);
  for (const auto& [number, first] : members.circuits) {
    const Circuit& circuit = structure.rows->circuits[number];
    for (Index i = 0; i < std::ssize(circuit.impedance); ++i) {
      const std::array at{first + i / circuit.rows, first + i % circuit.rows};
      add(at[transposed], at[!transposed], -circuit.impedance[i]);
    }
  }
  const Buffer<kernels::BlockEntry> list(structure.device(), entries);
  Vector matrix(structure.device(), rows.size() * members.order());
  for_each(structure.device(), list.size(), kernels::SetEntries{list.data(), matrix.data()});
  return matrix;
}

std::vector<Index> positions_of(const BlockRows& members, IndexRange rows) {
  std::vector<Index> positions;
  for (Index row = rows.first; row < rows.last; ++row) positions.push_back(members.rows[row].position);
  return positions;
}

}  // namespace

DenseBlock::DenseBlock(const Structure& structure, const ModalBasis& basis,
                       std::shared_ptr<const BlockRows> members, bool lu)
    : members_(std::move(members)),
      lu_(lu),
      vector_size_(structure.vector_size()),
      own_(members_->owned[basis.device().ranks().rank()]),
      positions_(basis.device(), positions_of(*members_, own_)),
      solver_(factor(structure, basis)) {}

DenseBlock::Solver DenseBlock::factor(const Structure& structure, const ModalBasis& basis) const {
  const TraceRange range("dense block");
  const Ranks& ranks = basis.device().ranks();
  const int order = members_->order();
  const bool transposed = !basis.grid().has_phases_of(structure.system.grid);
  const Shares shares = even_shares({0, order}, ranks.count());
  Vector rows = impedances_on(structure, *members_, transposed, shares[ranks.rank()]);
  if (!members_->lines.empty()) subtract_fields(structure, basis, *members_, transposed, shares, rows);
  if (ranks.several()) return SharedInverse(std::move(rows), order);
  return DenseSolver(
      std::move(rows), order,
      basis.grid().symmetric() && !lu_ ? DenseSolver::Symmetry::symmetric : DenseSolver::Symmetry::general);
}

void DenseBlock::apply(const Vector& in, Vector& out) const {
  const Device& device = positions_.device();
  const Index order = members_->order();
  const Index count = vector_size_ > 0 ? in.size() / vector_size_ : 1;
  if (packed_.size() != count * order) packed_ = Vector(device, count * order);
  for (Index n = 0; n < count; ++n) {
    Complex* const all = packed_.data() + n * order;
    for_each(device, own_.size(),
             kernels::GatherRows{positions_.data(), in.data() + n * vector_size_, all + own_.first});
    redistribute(device, all + own_.first, members_->owned, all, Shares(members_->owned.size(), {0, order}),
                 sizeof(Complex));
  }
  std::visit([&](const auto& solver) { solver.solve(packed_); }, solver_);
  for (Index n = 0; n < count; ++n) {
    for_each(device, own_.size(),
             kernels::ScatterRows{positions_.data(), packed_.data() + n * order + own_.first,
                                  out.data() + n * vector_size_});
  }
}

std::shared_ptr<const Term> DenseBlock::transposed(const Structure& structure,
                                                   const ModalBasis& opposite) const {
  return std::make_shared<DenseBlock>(structure, opposite, members_, lu_);
}

}  // namespace oth
