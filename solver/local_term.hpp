#pragma once

#include <optional>

#include "solver/box_stencil.hpp"
#include "solver/term.hpp"

namespace oth {

struct LocalForm {
  /// The conductors that a later term takes: those with this bit. `role::exposed` stands for all.
  Role taken = 0;
  /// Adds W G2 W on dielectrics, where G2 is the inverse for all space filled with the commonest body.
  bool second_medium = false;
};

/// X on dielectrics, and on conductors the wave operator over the metal faces. The structure and the basis
/// must outlive it.
class LocalTerm final : public Term {
 public:
  LocalTerm(const Structure& structure, const ModalBasis& basis, const LocalForm& form);

  void apply(const Vector& in, Vector& out) const override;
  std::shared_ptr<const Term> transposed(const Structure& structure,
                                         const ModalBasis& opposite) const override;

 private:
  const Structure& structure_;
  LocalForm form_;
  BoxStencil stencil_;
  std::optional<BoxInverse> second_medium_;
  Vector weights_;
};

}  // namespace oth
