#pragma once

#include <optional>

#include "reduced/box_stencil.hpp"
#include "reduced/term.hpp"

namespace oth {

struct LocalForm {
  /// The conductors that a later term takes: those with this bit. `role::exposed` stands for all.
  Role taken = 0;
  /// Adds X B S G2 S B^T X on dielectrics and their interfaces, where G2 is the inverse for all space filled
  /// with the commonest body.
  bool second_medium = false;
  /// Whether a later term takes the metal that is not wire, with the edges and faces that it cuts.
  bool sheets_taken = false;
};

/// X on dielectrics, magnetic faces and interfaces, and on conductors the wave operator over the metal's part
/// of each face. The structure and the basis must outlive it.
class LocalTerm final : public Term {
 public:
  LocalTerm(const Structure& structure, const ModalBasis& basis, const LocalForm& form);

  void apply(const Vector& in, Vector& out) const override;
  std::shared_ptr<const Term> transposed(const Structure& structure,
                                         const ModalBasis& opposite) const override;

  /// Device memory for the cut faces, beside one reduced vector, if it needs any.
  static double cut_bytes(const Structure& structure, const LocalForm& form);

 private:
  void prepare_second_medium(const ModalBasis& basis);
  void prepare_cut_faces();
  kernels::CutFaces cut_faces() const;
  /// Writes the cells' currents, and leaves the field in the second medium on the edges.
  void apply_to_cells(const Complex* r, Vector& out, Index offset) const;
  void apply_to_edges(const Complex* r, Complex* j) const;
  void apply_to_rows(const Complex* r, Vector& out, Index offset) const;

  const Structure& structure_;
  LocalForm form_;
  BoxStencil stencil_;
  kernels::RowFrame frame_;
  Buffer<Layer> layers_;
  kernels::EdgeCap cap_;
  std::optional<BoxInverse> second_medium_;
  Vector weights_;
  /// By row of the circuits, on the rank that holds them.
  Vector circuit_weights_;
  Buffer<kernels::NullWeights> null_weights_;
  mutable Vector face_field_;
  mutable Vector null_currents_;
};

}  // namespace oth
