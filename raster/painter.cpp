#include "raster/painter.hpp"

namespace oth::model {

Stretches node_points(const Mesh& mesh, int axis) { return {mesh.lines[axis], mesh.lines[axis]}; }

Stretches centre_points(const Mesh& mesh, int axis) {
  std::vector<double> centres(mesh.cells(axis));
  for (int cell = 0; cell < mesh.cells(axis); ++cell) centres[cell] = mesh.centre(axis, cell);
  return {centres, centres};
}

std::vector<std::vector<int>> pieces_by_plane(const std::vector<Piece>& pieces, int axis,
                                              const Stretches& planes) {
  std::vector<std::vector<int>> lists(planes.size());
  for (int piece = 0; piece < std::ssize(pieces); ++piece) {
    const auto [first, end] =
        planes.touching(pieces[piece].bounds.low[axis], pieces[piece].bounds.high[axis]);
    for (int plane = first; plane < end; ++plane) lists[plane].push_back(piece);
  }
  return lists;
}

void paint_points(const Canvas& canvas, int plane, const std::vector<Piece>& pieces,
                  const std::vector<int>& listed, std::vector<int>& painted) {
  const int row = canvas.size(0);
  painted.assign(static_cast<std::size_t>(row) * canvas.size(1), no_piece);
  for (const int piece : listed) {
    canvas.search_plane(pieces[piece], plane, [&](const Box& sites, Cover /*inside*/) {
      for (int j = sites.low[1]; j < sites.high[1]; ++j) {
        std::fill_n(painted.data() + j * row + sites.low[0], sites.size(0), piece);
      }
      return true;
    });
  }
}

bool covers_a_point(const Canvas& canvas, const Piece& piece) {
  return !canvas.search(piece, canvas.touching(piece.bounds), [](const Box&, Cover) { return false; });
}

}  // namespace oth::model
