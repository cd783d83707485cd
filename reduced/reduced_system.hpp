#pragma once

#include <optional>

#include "blas/linear_operator.hpp"
#include "reduced/box_stencil.hpp"
#include "reduced/term.hpp"

namespace oth {

/// The reduced matrix Z - B G B^T and its preconditioner, on the grid of one basis. They take any number of
/// reduced vectors, end to end. What it is given must outlive it.
class ReducedSystem {
 public:
  using Terms = std::vector<std::shared_ptr<const Term>>;

  /// G is the inverse for `layers`, and the edges with a bit of `active` carry currents.
  ReducedSystem(const Structure& structure, const ModalBasis& basis, const Layers& layers, Role active,
                Terms terms);

  const LinearOperator& matrix() const { return matrix_; }
  const LinearOperator& preconditioner() const { return preconditioner_; }

  /// Writes into device memory the squared residual of the whole system that reduced residuals stand for.
  void measure(const Vector& residual, double* squared_norm) const;
  double measure(const Vector& residual) const;
  void clear_inactive_edges(Vector& values) const;
  /// B times a field on the structure's slabs.
  Vector read(Vector field) const;
  /// B^T j, on the edges of a reduced vector. Empty if j has no rows beside them.
  Vector edge_currents(const Vector& j) const;
  /// Turns the currents on conductors into their field Z j.
  void apply_impedances(Vector& j) const;

 private:
  struct Matrix final : LinearOperator {
    explicit Matrix(const ReducedSystem& owner) : system(owner) {}
    void apply(const Vector& in, Vector& out) const override { system.multiply(in, out, {}); }
    void apply_and_project(const Vector& in, Vector& out, const Projection& onto) const override {
      system.multiply(in, out, onto);
    }
    const LinearOperator& transposed() const override { return system.transposed().matrix_; }
    const ReducedSystem& system;
  };

  struct ApproximateInverse final : LinearOperator {
    explicit ApproximateInverse(const ReducedSystem& owner) : system(owner) {}
    void apply(const Vector& in, Vector& out) const override {
      for (const auto& term : system.terms_) term->apply(in, out);
    }
    const LinearOperator& transposed() const override { return system.transposed().preconditioner_; }
    const ReducedSystem& system;
  };

  void multiply(const Vector& j, Vector& out, const Projection& onto) const;
  const ReducedSystem& transposed() const;

  const Structure& structure_;
  const ModalBasis& basis_;
  const Layers& layers_;
  kernels::Bodies bodies_;
  /// Empty if there are none.
  std::optional<RowProducts> rows_;
  mutable Vector row_residual_;
  Terms terms_;
  BoxStencil stencil_;
  BoxInverse background_;
  mutable Buffer<DotAndNorm> sum_;
  mutable Buffer<double> squared_norms_;
  Matrix matrix_{*this};
  ApproximateInverse preconditioner_{*this};
  mutable std::unique_ptr<ReducedSystem> transposed_;
};

}  // namespace oth
