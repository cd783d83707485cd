#include "reduced/local_term.hpp"

#include "blas/launch.hpp"

namespace oth {
namespace {

bool mends_cuts(const Structure& structure, const LocalForm& form) {
  return structure.counts.cut_faces > 0 && form.taken != role::exposed && !form.sheets_taken;
}

/// The inverse of each row's own entry of Z - G. In any medium a third of a point's field is that of its
/// charges.
std::vector<Complex> circuit_weights(const Structure& structure) {
  const double k2 = structure.system.wavenumber * structure.system.wavenumber;
  std::vector<Complex> weights;
  for (const Circuit& circuit : structure.rows->circuits) {
    std::vector<Complex> own(circuit.rows);
    for (const Circuit::Tap& tap : circuit.taps) {
      own[tap.row] += tap.left * tap.right /
                      (3 * k2 * structure.layers[tap.site[2]].permittivity[Layer::part_of(tap.component)]);
    }
    for (Index row = 0; row < circuit.rows; ++row)
      weights.push_back(1 / (own[row] - circuit.impedance[row * circuit.rows + row]));
  }
  return weights;
}

}  // namespace

LocalTerm::LocalTerm(const Structure& structure, const ModalBasis& basis, const LocalForm& form)
    : structure_(structure),
      form_(form),
      stencil_(structure, basis.grid()),
      frame_(frame_of(basis.grid(), structure.layout)),
      layers_(basis.device(), structure.layers),
      cap_{layers_.data(), structure.system.wavenumber * structure.system.wavenumber,
           magnitude(structure.commonest_permittivity - 1)},
      circuit_weights_(basis.device(), circuit_weights(structure)) {
  if (form.second_medium) prepare_second_medium(basis);
  if (mends_cuts(structure, form)) prepare_cut_faces();
}

void LocalTerm::prepare_second_medium(const ModalBasis& basis) {
  const Complex body = structure_.commonest_permittivity;
  Layers filled = structure_.layers;
  for (Layer& layer : filled) layer.permittivity = {body, body};
  second_medium_.emplace(structure_, basis, filled, std::vector{structure_.dielectric_box});
  weights_ = structure_.slabs.allocate(basis.device());
  // The slab overwrites its rows. If they still drove the others, the preconditioner would not be symmetric.
  const Box taken = form_.sheets_taken ? structure_.sheet_nodes : Box{};
  for_each(basis.device(), structure_.layout.lattice(),
           kernels::FindSecondMediumWeights{bodies_of(structure_, 0), taken, layers_.data(), cap_.k2, body,
                                            weights_.data()});
  structure_.slabs.exchange_ghosts(weights_);
}

void LocalTerm::prepare_cut_faces() {
  const Device& device = structure_.device();
  const Index count = structure_.rows->faces.size();
  null_weights_ = {device, count};
  null_currents_ = Vector(device, count);
  face_field_ = structure_.slabs.allocate(device);
  for_each(device, count,
           kernels::WeighLoops{cut_faces(), structure_.edges.data(), structure_.coefficients.data(), cap_,
                               null_weights_.data()});
  structure_.slabs.exchange_ghosts(face_field_);
  for_each(device, count,
           kernels::WeighCells{cut_faces(), structure_.system.grid.cells(), null_weights_.data()});
}

kernels::CutFaces LocalTerm::cut_faces() const {
  return {structure_.rows->faces.list(), frame_, stencil_.curl(), structure_.faces.data(),
          face_field_.data()};
}

void LocalTerm::apply(const Vector& in, Vector& out) const {
  for (int n = 0; n < structure_.vectors_in(in); ++n) {
    const Index offset = n * structure_.vector_size();
    apply_to_cells(in.data() + offset, out, offset);
    apply_to_edges(in.data() + offset, out.data() + offset);
    apply_to_rows(in.data() + offset, out, offset);
  }
}

void LocalTerm::apply_to_cells(const Complex* r, Vector& out, Index offset) const {
  const StencilRows& cells = structure_.rows->cells;
  Complex* const j = out.data() + offset;
  Complex* const currents = j + structure_.rows->first_cell;
  cells.read(frame_, {.of_values = {1, 1}, .values = r + structure_.rows->first_cell}, currents);
  if (!second_medium_) return;
  kernels::RowFrame scaled = frame_;
  scaled.scales = weights_.data();
  for_each(structure_.device(), structure_.layout.size(),
           kernels::DriveSecondMedium{weights_.data(), structure_.coefficients.data(), r, j});
  cells.spread(structure_.slabs, scaled, 1, currents, out, offset);
  second_medium_->apply(j, j);
  if (cells.total() == 0) return;
  structure_.with_ghosts(j, [&] {
    cells.read(scaled, {.of_values = {1, 0}, .values = currents, .of_field = {1, 1}, .field = j}, currents);
  });
}

void LocalTerm::apply_to_edges(const Complex* r, Complex* j) const {
  const Device& device = structure_.device();
  const auto run = [&] {
    for_each(device, structure_.layout.lattice(),
             kernels::LocalTerms{.bodies = bodies_of(structure_, 0),
                                 .curl = stencil_.curl(),
                                 .mass = stencil_.mass(),
                                 .cap = cap_,
                                 .faces = structure_.faces.data(),
                                 .dense = form_.taken,
                                 .weights = weights_.data(),
                                 .in = r,
                                 .out = j});
  };
  structure_.counts.conductor > 0 && form_.taken != role::exposed ? structure_.with_ghosts(r, run) : run();
}

void LocalTerm::apply_to_rows(const Complex* r, Vector& out, Index offset) const {
  const Device& device = structure_.device();
  const LocalRows& rows = *structure_.rows;
  Complex* const j = out.data() + offset;
  const bool mends = mends_cuts(structure_, form_);
  if (mends) {
    structure_.with_ghosts(r, [&] {
      for_each(device, rows.faces.size(), kernels::FindFaceExcess{cut_faces(), r, r + rows.first_face});
    });
    structure_.slabs.exchange_ghosts(face_field_);
  }
  if (rows.faces.size() > 0) {
    for_each(device, rows.faces.size(),
             kernels::FindFaceCurrents{cut_faces(), null_weights_.data(), r + rows.first_face,
                                       j + rows.first_face, null_currents_.data()});
  }
  if (mends) rows.faces.spread(structure_.slabs, frame_, -1, null_currents_.data(), out, offset);
  if (rows.end > rows.first_circuit) {
    for_each(device, rows.end - rows.first_circuit,
             kernels::ApplyWeights{circuit_weights_.data(), r + rows.first_circuit, j + rows.first_circuit});
  }
}

std::shared_ptr<const Term> LocalTerm::transposed(const Structure& structure,
                                                  const ModalBasis& opposite) const {
  return std::make_shared<LocalTerm>(structure, opposite, form_);
}

double LocalTerm::cut_bytes(const Structure& structure, const LocalForm& form) {
  if (!mends_cuts(structure, form)) return 0;
  return 1.0 * structure.rows->faces.total() * (sizeof(kernels::NullWeights) + sizeof(Complex));
}

}  // namespace oth
