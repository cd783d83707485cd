#pragma once

#include "blas/level1.hpp"
#include "operators/climbing_rows.hpp"
#include "operators/materials.hpp"

namespace oth::kernels {

inline constexpr int site_bytes = 3 * sizeof(Complex);
inline constexpr int site_id_bytes = 3 * sizeof(MaterialId);

/// The weight 1/mu of each face.
struct InversePermeability {
  const MaterialId* faces;
  const Complex* table;
  OTH_HD Complex operator()(Index face, Complex value) const { return table[faces[face]] * value; }
};

/// What the rows of A are computed from: the 1-D differences and the material tables. Faces are shared
/// between sites through registers on a GPU (`column`), and through the cache on a CPU (host_product.hpp).
template <class Weigh>
struct ComputedRows {
  static constexpr const char* name = "MatrixFreeProduct";
  static constexpr int bytes = std::is_same_v<Weigh, Unweighted> ? 0 : site_id_bytes;
  Curl curl;
  Weigh weigh;
  /// -k^2 eps, by edge id.
  const Complex* mass;

  OTH_HD ClimbingRows<Weigh> column(const Site& lowest, const MaterialId* edges, const Complex* in) const {
    return {curl, weigh, mass, edges, lowest, in};
  }
};

/// The stored matrix. Each face couples its four edges in six pairs, and by symmetry each pair is kept
/// once: with the diagonal that makes 7 fields of coefficients for the 13-point stencil.
///
/// For the face with normal c, a = c + 1 and b = c + 2. Its edges are a0 and b0 at its site, a1 one step
/// along b, and b1 one step along a. Floquet phases are kept apart, so that the coefficients stay symmetric.
struct MatrixCoefficients {
  enum Pair { diagonal, a0_a1, b0_b1, a0_b0, a0_b1, a1_b0, a1_b1, fields };
  Complex* values;
  /// From one field of coefficients to the next.
  Index field_stride;

  OTH_HD Complex& operator()(Pair pair, Index i) const { return values[pair * field_stride + i]; }
};

template <bool phased>
struct StoredRows {
  static constexpr const char* name = "StoredMatrixProduct";
  static constexpr int bytes = MatrixCoefficients::fields * site_bytes;
  using M = MatrixCoefficients;
  M matrix;
  int component_stride;
  /// Where the grid starts and ends, counted from the corner of the slab.
  Point3 first, end;
  Complex3 phases;

  OTH_HD Complex3 operator()(const Site& site, const std::array<MaterialId, 3>& /*ids*/,
                             const Complex* in) const {
    return {row<0>(site, in), row<1>(site, in), row<2>(site, in)};
  }

 private:
  template <int c>
  OTH_HD Complex row(const Site& site, const Complex* in) const {
    constexpr int a = (c + 1) % 3;
    constexpr int b = (c + 2) % 3;
    const Index edge = site.index + c * component_stride;
    // This edge is the "a" edge of the faces with normal b, and the "b" edge of those with normal a.
    return matrix(M::diagonal, edge) * in[edge] +
           face_pair<c, a>(site, in, M::a0_a1, {M::a0_b0, M::a0_b1, M::a1_b0, M::a1_b1}) +
           face_pair<c, b>(site, in, M::b0_b1, {M::a0_b0, M::a1_b0, M::a0_b1, M::a1_b1});
  }

  /// The six neighbours of a c edge in the two faces beside it along axis t.
  template <int c, int t>
  OTH_HD Complex face_pair(const Site& site, const Complex* in, M::Pair parallel,
                           const std::array<M::Pair, 4>& crossing) const {
    const Index own = site.index + (3 - c - t) * component_stride;
    const Index behind = own + site.previous[t];
    const Complex* along = in + site.index + c * component_stride;
    const Complex* across = in + site.index + t * component_stride;
    const auto ahead = [&](int axis, Complex value) {
      return phased && site.at[axis] + 1 == end[axis] ? value * phases[axis] : value;
    };
    Complex front = matrix(parallel, own) * ahead(t, along[site.next[t]]);
    front = multiply_add(matrix(crossing[0], own), across[0], front);
    front = multiply_add(matrix(crossing[1], own), ahead(c, across[site.next[c]]), front);
    Complex back = matrix(parallel, behind) * along[site.previous[t]];
    back = multiply_add(matrix(crossing[2], behind), across[site.previous[t]], back);
    back = multiply_add(matrix(crossing[3], behind), ahead(c, across[site.previous[t] + site.next[c]]), back);
    return front + (phased && site.at[t] == first[t] ? back * conj(phases[t]) : back);
  }
};

/// Fills the stored matrix, on a grid without phases.
struct AssembleMatrix {
  static constexpr const char* name = "AssembleMatrix";
  static constexpr int bytes = MatrixCoefficients::fields * site_bytes + site_id_bytes;
  using M = MatrixCoefficients;
  Curl curl;
  MaterialIds ids;
  const Complex* mass;
  const Complex* inverse_permeability;
  M matrix;

  OTH_HD void operator()(const Site& site) const {
    for (int c = 0; c < 3; ++c) {
      const int a = (c + 1) % 3;
      const int b = (c + 2) % 3;
      const Index i = curl.index(site, c);
      const Complex nu = weight(i);
      const Complex a0 = -curl.d[b].here[site.at[b]];
      const Complex a1 = -curl.d[b].ahead[site.at[b]];
      const Complex b0 = curl.d[a].here[site.at[a]];
      const Complex b1 = curl.d[a].ahead[site.at[a]];
      matrix(M::a0_a1, i) = nu * a0 * a1;
      matrix(M::b0_b1, i) = nu * b0 * b1;
      matrix(M::a0_b0, i) = nu * a0 * b0;
      matrix(M::a0_b1, i) = nu * a0 * b1;
      matrix(M::a1_b0, i) = nu * a1 * b0;
      matrix(M::a1_b1, i) = nu * a1 * b1;
      matrix(M::diagonal, i) = mass[ids.edges[i]] + self_term(site, a, b) + self_term(site, b, a);
    }
  }

 private:
  OTH_HD Complex weight(Index face) const { return ids.faces ? inverse_permeability[ids.faces[face]] : 1; }

  OTH_HD Complex self_term(const Site& site, int axis, int normal) const {
    const Complex here = curl.d[axis].here[site.at[axis]];
    const Complex behind = curl.d[axis].behind[site.at[axis]];
    const Index face = curl.index(site, normal);
    return weight(face) * here * here + weight(face + site.previous[axis]) * behind * behind;
  }
};

OTH_HD Complex unless_fixed(MaterialId id, Complex value) {
  return {id == fixed_edge ? 0 : value.re, id == fixed_edge ? 0 : value.im};
}

/// out = A in on the free edges and zero on the fixed ones, with a Projection of it if `projected`.
template <class Rows, bool projected>
struct Product {
  static constexpr const char* name = Rows::name;
  static constexpr int bytes = 2 * site_bytes + site_id_bytes + Rows::bytes;
  Rows rows;
  int component_stride;
  const MaterialId* edges;
  const Complex* in;
  Complex* out;
  Projection onto;

  OTH_HD auto operator()(const Site& site) const {
    const Index x = site.index;
    const Index y = x + component_stride;
    const Index z = y + component_stride;
    const std::array<MaterialId, 3> ids{edges[x], edges[y], edges[z]};
    const Complex3 all = rows(site, ids, in);
    const Complex3 free{unless_fixed(ids[0], all[0]), unless_fixed(ids[1], all[1]),
                        unless_fixed(ids[2], all[2])};
    [[maybe_unused]] DotAndNorm sum{};
    if constexpr (projected) {
      const Complex3 partner = partner_at(x, y, z);
      sum = onto.term(partner[0], free[0]) + onto.term(partner[1], free[1]) + onto.term(partner[2], free[2]);
    }
    out[x] = free[0];
    out[y] = free[1];
    out[z] = free[2];
    if constexpr (projected) return sum;
  }

  OTH_HD auto column(const Site& lowest) const
    requires requires { rows.column(lowest, edges, in); }
  {
    return Product<decltype(rows.column(lowest, edges, in)), projected>{
        rows.column(lowest, edges, in), component_stride, edges, in, out, onto};
  }

 private:
  OTH_HD Complex3 partner_at(Index x, Index y, Index z) const {
    if constexpr (requires { rows.inputs(); }) {
      if (onto.partner == in) return rows.inputs();
    }
    const StoredField partner{onto.partner};
    return {partner(x), partner(y), partner(z)};
  }
};

struct AddParts {
  static constexpr const char* name = "AddParts";
  static constexpr int bytes = sizeof(DotAndNorm);
  const DotAndNorm* parts;
  OTH_HD DotAndNorm operator()(Index i) const { return parts[i]; }
};

/// Clears the fixed edges, or the free ones, and sums the squares of what is left.
struct KeepEdges {
  static constexpr const char* name = "KeepEdges";
  static constexpr int bytes = sizeof(Complex) + sizeof(MaterialId);
  const MaterialId* edges;
  bool keep_fixed;
  Complex* field;

  OTH_HD double operator()(Index i) const {
    if ((edges[i] == fixed_edge) == keep_fixed) return abs2(field[i]);
    field[i] = {};
    return 0;
  }
};

}  // namespace oth::kernels
