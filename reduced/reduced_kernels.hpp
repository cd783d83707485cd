#pragma once

#include "blas/level1.hpp"
#include "operators/curl.hpp"
#include "reduced/cut_kernels.hpp"

namespace oth::kernels {

inline constexpr int reduced_edge_bytes = sizeof(Complex);

/// A structure, as the kernels on reduced vectors see it.
struct Bodies {
  FieldLayout layout;
  const Role* edges;
  const Complex* coefficients;
  /// An edge with any of these bits carries a current.
  Role active;
};

/// out = Z j - out on the active edges, where `out` held G j, and zero elsewhere. The rows after the edges
/// are finished already, and only join the sum.
struct FinishReducedProduct {
  static constexpr const char* name = "FinishReducedProduct";
  static constexpr int bytes = 4 * reduced_edge_bytes;
  Bodies bodies;
  const Complex* j;
  Complex* out;
  Projection onto;

  OTH_HD DotAndNorm operator()(Index i) const {
    if (i >= bodies.layout.size())
      return onto.partner != nullptr ? onto.term(onto.partner[i], out[i]) : DotAndNorm{};
    const Role edge = bodies.edges[i];
    if ((edge & bodies.active) == 0) {
      out[i] = {};
      return {};
    }
    const Complex coefficient = bodies.coefficients[i];
    const Complex value =
        multiply_add((edge & role::dielectric) != 0 ? 1 / coefficient : coefficient, j[i], -out[i]);
    out[i] = value;
    return onto.partner != nullptr ? onto.term(onto.partner[i], value) : DotAndNorm{};
  }
};

struct KeepActive {
  static constexpr const char* name = "KeepActive";
  static constexpr int bytes = reduced_edge_bytes;
  Bodies bodies;
  Complex* values;
  OTH_HD void operator()(Index i) const {
    if ((bodies.edges[i] & bodies.active) == 0) values[i] = {};
  }
};

/// Values of magnitude 1 on the active edges and on all in a box, with phases that no mode follows.
struct FillRoughField {
  static constexpr const char* name = "FillRoughField";
  static constexpr int bytes = 3 * reduced_edge_bytes;
  Bodies bodies;
  Box box;
  Complex* values;

  OTH_HD void operator()(const Site& site) const {
    const Point3 at = bodies.layout.in_grid(site);
    for (int c = 0; c < 3; ++c) {
      const Index i = site.index + c * bodies.layout.component_stride();
      const double root = 1.7 * at[0] + 2.9 * at[1] + 4.3 * at[2] + 0.6 * c;
      if ((bodies.edges[i] & bodies.active) != 0 || box.contains(at))
        values[i] = {std::cos(root * root), std::sin(root * root)};
    }
  }
};

struct AddNumbers {
  static constexpr const char* name = "AddNumbers";
  static constexpr int bytes = sizeof(double);
  const double* numbers;
  OTH_HD double operator()(Index i) const { return numbers[i]; }
};

/// A reduced vector on the conductors that have none of the bits `except`.
struct OnConductors {
  const Role* edges;
  Role except;
  const Complex* values;
  OTH_HD bool includes(Index i) const { return (edges[i] & (role::conductor | except)) == role::conductor; }
  OTH_HD Complex operator()(Index i) const { return includes(i) ? values[i] : Complex{}; }
};

struct OnConductingFaces {
  const Role* faces;
  OTH_HD Complex operator()(Index face, Complex value) const {
    return (faces[face] & role::conductor) != 0 ? value : Complex{};
  }
};

/// The background's k^2 eps mu, for each plane of the reduced vectors.
struct PlaneMass {
  const std::array<Complex, 2>* planes;
  OTH_HD Complex operator()(const Site& site, int component) const {
    return planes[site.at[2]][Layer::part_of(component)];
  }
};

/// The squared residual of the whole system that a reduced residual stands for: X times it on dielectrics,
/// plus the background's operator on its conductor part, plus what the local rows add.
struct WholeResidual {
  static constexpr const char* name = "WholeResidual";
  static constexpr int bytes = 6 * reduced_edge_bytes;
  Bodies bodies;
  Curl curl;
  PlaneMass mass;
  bool any_conductor;
  const Complex* residual;
  /// May be null. It is left zero.
  Complex* of_rows;

  OTH_HD double operator()(const Site& site) const {
    const OnConductors on_conductors{bodies.edges, 0, residual};
    const Complex3 waves = any_conductor ? curl.twice(site, on_conductors, Unweighted{}) : Complex3{};
    double sum = 0;
    OTH_UNROLL
    for (int c = 0; c < 3; ++c) {
      const Index i = curl.index(site, c);
      const Role edge = bodies.edges[i];
      const Complex added = of_rows != nullptr ? of_rows[i] : Complex{};
      if (added != 0) of_rows[i] = {};
      if ((edge & role::fixed) != 0) continue;
      const Complex factor = (edge & role::dielectric) != 0 ? bodies.coefficients[i] : -mass(site, c);
      sum += abs2(added + (edge == 0 ? waves[c] : multiply_add(factor, residual[i], waves[c])));
    }
    return sum;
  }
};

/// S = sqrt(body / eps) on dielectrics, which evens out the edges that the body fills in part.
struct FindSecondMediumWeights {
  static constexpr const char* name = "FindSecondMediumWeights";
  static constexpr int bytes = 6 * reduced_edge_bytes;
  Bodies bodies;
  /// The nodes of the edges that are left out.
  Box taken;
  const Layer* layers;
  double k2;
  Complex body;
  Complex* weights;

  OTH_HD void operator()(const Site& site) const {
    for (int c = 0; c < 3; ++c) {
      const Index i = site.index + c * bodies.layout.component_stride();
      const bool in_body = (bodies.edges[i] & (role::dielectric | role::exposed)) == role::dielectric &&
                           !lies_within(taken, c, bodies.layout.in_grid(site));
      const Complex x = in_body ? bodies.coefficients[i] : Complex{};
      const Complex eps = x / k2 + layers[bodies.layout.in_grid(site)[2]].permittivity[Layer::part_of(c)];
      weights[i] = !in_body ? 0 : body.re > 0 && abs2(eps) > 1e-6 ? square_root(body / eps) : 1;
    }
  }
};

/// out = S X in.
struct DriveSecondMedium {
  static constexpr const char* name = "DriveSecondMedium";
  static constexpr int bytes = 4 * reduced_edge_bytes;
  const Complex* weights;
  const Complex* coefficients;
  const Complex* in;
  Complex* out;
  OTH_HD void operator()(Index i) const { out[i] = weights[i] * coefficients[i] * in[i]; }
};

struct ApplyWeights {
  static constexpr const char* name = "ApplyWeights";
  static constexpr int bytes = 3 * reduced_edge_bytes;
  const Complex* weights;
  const Complex* in;
  Complex* out;
  OTH_HD void operator()(Index i) const { out[i] = weights[i] * in[i]; }
};

/// The local term on the edges. With `weights`, `out` holds the field in the second medium on entry.
struct LocalTerms {
  static constexpr const char* name = "LocalTerms";
  static constexpr int bytes = 9 * reduced_edge_bytes;
  Bodies bodies;
  Curl curl;
  PlaneMass mass;
  EdgeCap cap;
  const Role* faces;
  /// The bit of the conductors that the dense block takes.
  Role dense;
  const Complex* weights;
  const Complex* in;
  Complex* out;

  OTH_HD void operator()(const Site& site) const {
    // Without loss the metal's own wave operator would have resonances.
    constexpr Complex damping{1, -0.1};
    const OnConductors local{bodies.edges, dense, in};
    const bool any_local = dense != role::exposed &&
                           (local.includes(curl.index(site, 0)) || local.includes(curl.index(site, 1)) ||
                            local.includes(curl.index(site, 2)));
    const Complex3 waves = any_local ? curl.twice(site, local, OnConductingFaces{faces}) : Complex3{};
    OTH_UNROLL
    for (int c = 0; c < 3; ++c) {
      const Index i = curl.index(site, c);
      Complex value;
      if (role::is_cut(bodies.edges[i])) {
        value = softened(bodies.coefficients[i], cap(c, bodies.layout.in_grid(site)[2])) * in[i];
      } else if ((bodies.edges[i] & role::dielectric) != 0) {
        value =
            bodies.coefficients[i] * (weights != nullptr ? multiply_add(weights[i], out[i], in[i]) : in[i]);
      } else if (any_local && local.includes(i)) {
        value = multiply_add(damping * mass(site, c), in[i], -waves[c]);
      }
      out[i] = value;
    }
  }
};

/// Puts a reduced vector into a whole field: adds it or, given `roles`, writes it on the conductors.
struct InsertValues {
  static constexpr const char* name = "InsertValues";
  static constexpr int bytes = 9 * reduced_edge_bytes;
  FieldLayout part, grid;
  const Role* roles;
  const Complex* values;
  Complex* field;

  OTH_HD void operator()(const Site& site) const {
    for (int c = 0; c < 3; ++c) {
      const Index i = site.index + c * part.component_stride();
      Complex& value = field[grid.index(c, part.in_grid(site))];
      if (roles == nullptr) {
        value += values[i];
      } else if ((roles[i] & role::conductor) != 0) {
        value = values[i];
      }
    }
  }
};

struct AddOnFreeEdges {
  static constexpr const char* name = "AddOnFreeEdges";
  static constexpr int bytes = 3 * sizeof(Complex) + sizeof(MaterialId);
  const MaterialId* edges;
  const Complex* correction;
  Complex* u;
  OTH_HD void operator()(Index i) const {
    if (edges[i] != fixed_edge) u[i] += correction[i];
  }
};

}  // namespace oth::kernels
