#include "solver/reduced_plan.hpp"

#include <spdlog/fmt/fmt.h>

#include <optional>

namespace oth {
namespace {

/// Beyond this the factors alone take 26 GB.
constexpr double most_dense_edges = 40000;

/// What a reduced solve's memory depends on.
struct ReducedSize {
  /// Of the vectors.
  Box box;
  bool second_medium = false;
  double dense_order = 0;
  /// Of the preconditioner.
  int copies = 1;
};

double reduced_bytes(const Costs& costs, const ReducedSize& size, Method method) {
  const double whole_inverse = costs.inverse_bytes(costs.grid.size(2));
  if (size.box.empty()) return whole_inverse;
  const double vector = costs.vector_bytes(size.box);
  const double inverse = costs.inverse_bytes(size.box.size(2));
  const double dense = size.dense_order * size.dense_order / costs.slabs * sizeof(Complex);
  const double tables = inverse + (size.second_medium ? inverse + vector : 0) + dense;
  // The currents, X and the roles.
  const double kept = 2.125 * vector + size.copies * tables;
  // The loop, with its residual, is over before the inverse on the whole grid is made.
  return kept + std::max((1 + work_vectors(method, true)) * vector, whole_inverse);
}

class ReducedPlan {
 public:
  ReducedPlan(const Structure& structure, const Costs& costs, Method method)
      : structure_(structure),
        counts_(structure.counts),
        costs_(costs),
        rates_(costs.rates),
        method_(method) {}

  std::vector<ReducedForm> forms() {
    if (structure_.box.empty()) return {form({}, 1)};
    const ReducedTerms first = first_choice();
    std::vector<ReducedForm> list{form(first, 20)};
    if (counts_.dielectric > 0) list.push_back(form({first.dense, !first.second_medium}, 100));
    if (first.dense != role::exposed && counts_.exposed > 0 && counts_.exposed <= most_dense_edges) {
      list.push_back(form({role::exposed, first.second_medium}, counts_.dielectric > 0 ? 20 : 1));
    }
    if (first.dense != 0) list.push_back(form({0, first.second_medium}, 300));
    return list;
  }

  /// Against damped layers every edge of the grid differs.
  ReducedForm with_damped_background() {
    ReducedForm result = form({structure_.box.empty() ? Role{0} : first_choice().dense, false}, 60);
    result.damped = true;
    result.candidate.description = damping_reason;
    result.candidate.iteration_seconds = costs_.inverse_seconds(costs_.grid) + vector_seconds(costs_.grid);
    result.candidate.bytes = bytes(costs_.grid, result.terms);
    return result;
  }

 private:
  ReducedTerms first_choice() {
    // The second medium helps a compact body, and harms a sparse array of them.
    ReducedTerms terms{0, counts_.dielectric > 3 * structure_.slabs.whole().sites() / 4.0};
    // The local term needs some tens of iterations on solid metal, and hundreds on sheets.
    const bool thin = counts_.exposed > 0.7 * counts_.conductor;
    // Beside a dielectric, the block saves only some of them.
    const double saved = (thin ? 400 : 30) * (counts_.dielectric > 0 ? 0.3 : 1) * iteration_seconds(terms);
    const double negligible = rates_.seconds(0, costs_.gpu ? 3e12 : 5e10, 0);
    if (counts_.exposed > 0 && worth(role::exposed, counts_.exposed, saved + (thin ? negligible : 0))) {
      terms.dense = role::exposed;
    } else if (counts_.wire > 0 && worth(role::wire, counts_.wire, 30 * iteration_seconds(terms))) {
      terms.dense = role::wire;
    }
    return terms;
  }

  bool worth(Role bit, double order, double seconds) {
    return order <= most_dense_edges && factoring_seconds(order) < seconds && dense_seconds(bit) < seconds;
  }

  double factoring_seconds(double order) const {
    return rates_.seconds(0, 8.0 / 3 * order * order * order, 0);
  }
  /// Its steps depend on one another, so it reaches a third of the bandwidth.
  double triangular_solve_seconds(double order) const {
    return rates_.seconds(3 * order * order * sizeof(Complex), 0, order / 64);
  }
  double order_of(Role bit) const {
    return bit == 0 ? 0 : bit == role::wire ? counts_.wire : counts_.exposed;
  }

  double dense_seconds(Role bit) {
    if (bit == 0) return 0;
    std::optional<double>& known = dense_seconds_[bit == role::wire];
    if (!known) known = BlockEdges(structure_, bit).setup_seconds(costs_);
    return *known;
  }

  double vector_seconds(const Box& box) const {
    constexpr double passes = 18;
    constexpr double launches = 12;
    return costs_.pass_seconds(box, passes, launches);
  }

  double iteration_seconds(const ReducedTerms& terms) const {
    const double order = order_of(terms.dense);
    return (terms.second_medium ? 2 : 1) * costs_.inverse_seconds(structure_.box) +
           vector_seconds(structure_.slabs.whole()) + triangular_solve_seconds(order);
  }

  std::string describe(const ReducedTerms& terms) const {
    const Box& box = structure_.box;
    if (box.empty()) return "the model is layered throughout, so its inverse is exact";
    std::string text = fmt::format(
        "the model differs from its layers in {} x {} x {} cells, on {:.0f} dielectric and {:.0f} conductor "
        "edges",
        box.size(0), box.size(1), box.size(2), counts_.dielectric, counts_.conductor);
    if (terms.dense != 0) {
      text += fmt::format("; {:.0f} {} edges are solved directly", order_of(terms.dense),
                          terms.dense == role::wire ? "wire" : "conductor");
    }
    if (terms.second_medium) {
      const Complex eps = structure_.commonest_permittivity;
      text += fmt::format("; the body of eps {:.4g}{:+.4g}j has its own inverse", eps.re, eps.im);
    }
    return text;
  }

  double bytes(const Box& box, const ReducedTerms& terms) const {
    const int copies = preconditioner_copies(method_, structure_.system.grid.symmetric());
    return reduced_bytes(costs_, {box, terms.second_medium, order_of(terms.dense), copies}, method_);
  }

  ReducedForm form(const ReducedTerms& terms, double iterations_per_decade) {
    return {terms,
            false,
            {Preconditioner::reduced, describe(terms), dense_seconds(terms.dense), iteration_seconds(terms),
             iterations_per_decade, bytes(structure_.slabs.whole(), terms), nullptr, order_of(terms.dense)}};
  }

  const Structure& structure_;
  const kernels::EdgeCounts& counts_;
  const Costs& costs_;
  Rates rates_;
  Method method_;
  std::array<std::optional<double>, 2> dense_seconds_;
};

}  // namespace

std::vector<ReducedForm> reduced_forms(const Structure& structure, const Costs& costs, Method method) {
  ReducedPlan plan(structure, costs, method);
  std::vector<ReducedForm> list = plan.forms();
  if (may_resonate(structure.system.grid)) list.push_back(plan.with_damped_background());
  return list;
}

double most_reduced_bytes(const Costs& costs, Method method) {
  return reduced_bytes(costs, {costs.grid, true}, method);
}

bool may_resonate(const Grid& grid) {
  return std::all_of(grid.axes.begin(), grid.axes.begin() + 2, [](const Axis& axis) {
    return std::ranges::none_of(axis.mesh.ends,
                                [](Boundary end) { return end == Boundary::pml || end == Boundary::mur; });
  });
}

Layers damped(const Layers& layers) { return scaled_permittivity(layers, {1, -0.1}); }

}  // namespace oth
