#include "direct/dense_solver.hpp"

#include <numbers>

#include "blas/tridiagonal.hpp"
#include "blas/zgemm.hpp"
#include "tests/reference/test_system.hpp"
#include "tests/support/device_test.hpp"

namespace oth::test {
namespace {

class DenseAlgebra : public DeviceTest {};
OTH_ON_EACH_DEVICE(DenseAlgebra);

struct Shape {
  Index rows, columns, depth, batches;
  bool shared_b;
};

TEST_P(DenseAlgebra, ZgemmMatchesTheTripleLoopAndLeavesPaddingAlone) {
  std::mt19937 random(4);
  for (const Shape s : {Shape{1, 1, 1, 1, true}, Shape{67, 35, 19, 1, true}, Shape{13, 97, 41, 7, true},
                        Shape{130, 3, 70, 2, false}, Shape{5, 300, 3, 1, true}, Shape{1300, 212, 5, 1, true},
                        Shape{33, 40, 1203, 1, true}}) {
    const Matrices<const Complex> a{nullptr, s.depth + 2, s.rows * (s.depth + 2) + 1};
    const Matrices<const Complex> b{nullptr, s.columns + 1, s.shared_b ? 0 : s.depth * (s.columns + 1)};
    const Matrices<Complex> c{nullptr, s.columns + 3, s.rows * (s.columns + 3)};
    const HostField left = random_values(s.batches * a.batch_stride, random);
    const HostField right = random_values(s.batches * s.depth * b.row_stride, random);
    const HostField before = random_values(s.batches * c.batch_stride, random);
    HostField expected = before;
    for (Index n = 0; n < s.batches * s.rows * s.columns; ++n) {
      const Index batch = n / s.columns / s.rows;
      const Index i = n / s.columns % s.rows;
      const Index j = n % s.columns;
      std::complex<double> sum;
      for (Index k = 0; k < s.depth; ++k) {
        sum += to_std(left[batch * a.batch_stride + i * a.row_stride + k]) *
               to_std(right[batch * b.batch_stride + k * b.row_stride + j]);
      }
      expected[batch * c.batch_stride + i * c.row_stride + j] = sum;
    }
    const Vector device_a(device, left);
    const Vector device_b(device, right);
    for (const GemmEngine engine : {GemmEngine::own, GemmEngine::cublas}) {
      Vector result(device, before);
      zgemm(device,
            {s.rows,
             s.columns,
             s.depth,
             {device_a.data(), a.row_stride, a.batch_stride},
             {device_b.data(), b.row_stride, b.batch_stride},
             {result.data(), c.row_stride, c.batch_stride},
             s.batches},
            engine);
      EXPECT_LT(relative_difference(result.to_host(), expected), 1e-14) << s.rows << " x " << s.columns;
    }
  }
}

TEST_P(DenseAlgebra, SolverRecoversAKnownVector) {
  std::mt19937 random(5);
  for (const int n : {1, 37, 701}) {
    const HostField matrix = random_values(Index{n} * n, random);
    const HostField x = random_values(n, random);
    HostField b(n);
    for (Index i = 0; i < std::ssize(matrix); ++i) b[i / n] += matrix[i] * x[i % n];
    Vector solution(device, b);
    DenseSolver(Vector(device, matrix), n).solve(solution);
    EXPECT_LT(relative_difference(solution.to_host(), x), 5e-12) << n;
  }
}

TEST_P(DenseAlgebra, SymmetricSolverRecoversSeveralVectors) {
  std::mt19937 random(7);
  constexpr int n = 451;
  constexpr int count = 5;
  HostField matrix = random_values(Index{n} * n, random);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < i; ++j) matrix[i * n + j] = matrix[j * n + i];
  }
  const HostField x = random_values(Index{count} * n, random);
  HostField b(x.size());
  for (Index i = 0; i < std::ssize(b); ++i) {
    for (int j = 0; j < n; ++j) b[i] += matrix[i % n * n + j] * x[i / n * n + j];
  }
  Vector solution(device, b);
  DenseSolver(Vector(device, matrix), n, DenseSolver::Symmetry::symmetric).solve(solution);
  EXPECT_LT(relative_difference(solution.to_host(), x), 5e-11);
}

TEST_P(DenseAlgebra, SingularMatrixIsRefused) {
  EXPECT_THROW(DenseSolver(Vector(device, 9), 3), SingularMatrix);
}

TEST(Chain, UniformChainHasCosineEigenvalues) {
  for (const int order : {2, 9, 40}) {
    const Complex link{2, -1};
    const HostField chain(order - 1, link);
    for (EigenPairs pairs : {fast_chain_pairs(chain).value(), stable_chain_pairs(chain)}) {
      ASSERT_EQ(pairs.values.size(), order / 2);
      std::ranges::sort(pairs.values, std::greater{}, abs2);
      for (int i = 0; i < order / 2; ++i) {
        const Complex exact = 2 * std::cos(std::numbers::pi * (i + 1) / (order + 1)) * link;
        EXPECT_LT(magnitude(pairs.values[i] - exact), 3e-14);
      }
    }
  }
}

TEST(Chain, BothSolversGiveEigenvectors) {
  std::mt19937 random(6);
  HostField chain = random_values(30, random);
  for (Complex& link : chain) link += 2;
  for (const EigenPairs& pairs : {fast_chain_pairs(chain).value(), stable_chain_pairs(chain)}) {
    for (int i = 0; i < pairs.vectors.rows; ++i) {
      for (int k = 0; k <= 30; ++k) {
        const Complex product = (k > 0 ? chain[k - 1] * pairs.vectors(i, k - 1) : 0) +
                                (k < 30 ? chain[k] * pairs.vectors(i, k + 1) : 0);
        EXPECT_LT(magnitude(product - pairs.values[i] * pairs.vectors(i, k)), 1e-13);
      }
    }
  }
}

}  // namespace
}  // namespace oth::test
