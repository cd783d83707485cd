#include "blas/level1.hpp"

#include <deque>

#include "blas/several_vectors.hpp"
#include "tests/reference/test_system.hpp"
#include "tests/support/device_test.hpp"

namespace oth::test {
namespace {

class Level1 : public DeviceTest {};
OTH_ON_EACH_DEVICE(Level1);

constexpr std::array lengths{1, 2, 31, 257, 4097, 100003};

TEST_P(Level1, UpdatesMatchSerialArithmetic) {
  std::mt19937 random(1);
  const std::complex<double> a{0.3, -1.1};
  const std::complex<double> b{-2, 0.4};
  const std::complex<double> c{0.7, 0.9};
  for (const int n : lengths) {
    const HostField x = random_values(n, random);
    const HostField y = random_values(n, random);
    HostField expected(n);
    for (int i = 0; i < n; ++i) {
      const std::complex<double> axpy = a * to_std(x[i]) + to_std(y[i]);
      expected[i] = b * (a * to_std(x[i]) + b * axpy + c * std::conj(to_std(y[i])));
    }
    const Vector device_x(device, x);
    Vector device_y(device, y);
    Vector z(device, n);
    Vector copy(device, n);
    zconj(device_y, z);
    zaxpy(a, device_x, device_y);
    zaxbycz(a, device_x, b, device_y, c, z);
    zscal(b, z);
    zcopy(z, copy);
    EXPECT_LT(relative_difference(copy.to_host(), expected), 1e-15) << n;
  }
}

TEST_P(Level1, SeveralVectorsAtOnceMatchSerialArithmetic) {
  std::mt19937 random(3);
  constexpr int n = 4097;
  const HostField y = random_values(n, random);
  const HostField weights = random_values(13, random);
  std::deque<Vector> vectors;
  std::vector<const Vector*> all;
  HostField sum(n), plain, conjugated;
  for (const Complex weight : weights) {
    const HostField x = random_values(n, random);
    all.push_back(&vectors.emplace_back(device, x));
    plain.emplace_back();
    conjugated.emplace_back();
    for (int i = 0; i < n; ++i) {
      sum[i] += weight * x[i];
      plain.back() += x[i] * y[i];
      conjugated.back() += conj(x[i]) * y[i];
    }
    Vector device_y(device, y);
    EXPECT_LT(relative_difference(dot_products(all, device_y, false), plain), 2e-14) << all.size();
    EXPECT_LT(relative_difference(dot_products(all, device_y, true), conjugated), 2e-14) << all.size();
    combine(weights, all, device_y);
    EXPECT_LT(relative_difference(device_y.to_host(), sum), 1e-15) << all.size();
  }
}

TEST_P(Level1, SumsMatchExtendedPrecision) {
  std::mt19937 random(2);
  for (const int n : lengths) {
    const HostField x = random_values(n, random);
    const HostField y = random_values(n, random);
    std::complex<long double> plain;
    std::complex<long double> conjugated;
    long double squares = 0;
    for (int i = 0; i < n; ++i) {
      const std::complex<long double> xi(x[i].re, x[i].im);
      const std::complex<long double> yi(y[i].re, y[i].im);
      plain += xi * yi;
      conjugated += std::conj(xi) * yi;
      squares += std::norm(xi);
    }
    const Vector device_x(device, x);
    const Vector device_y(device, y);
    const double tolerance = 1e-15 * n;
    EXPECT_LT(std::abs(to_std(zdotu(device_x, device_y)) - std::complex<double>(plain)), tolerance);
    EXPECT_LT(std::abs(to_std(zdotc(device_x, device_y)) - std::complex<double>(conjugated)), tolerance);
    EXPECT_NEAR(norm(device_x), std::sqrt(squares), tolerance);
  }
}

TEST_P(Level1, SumsHaveTheSameBitsOnEveryRunAndThreadCount) {
  std::mt19937 random(3);
  const Vector x(device, random_values(1000003, random));
  const Complex first = zdotu(x, x);
  const int threads = cpu_threads();
  for (int run = 1; run <= 5; ++run) {
    set_cpu_threads(run);
    EXPECT_EQ(zdotu(x, x), first);
  }
  set_cpu_threads(threads);
}

TEST_P(Level1, EmptyVectorsSumToZero) {
  const Vector empty(device, 0);
  EXPECT_EQ(norm(empty), 0);
}

TEST_P(Level1, UnequalLengthsAreRefused) {
  const Vector x(device, 3);
  Vector y(device, 4);
  EXPECT_THROW(zcopy(x, y), std::invalid_argument);
}

TEST_P(Level1, TooLargeAVectorNamesTheBytes) {
  try {
    const Vector huge(device, Index{1} << 44);
    FAIL();
  } catch (const OutOfMemory& error) {
    EXPECT_NE(std::string(error.what()).find(std::to_string(Index{16} << 44)), std::string::npos);
  }
}

TEST_P(Level1, ReachesPast32BitIndices) {
  constexpr Index length = (Index{1} << 31) + 5;
  if (!device.is_gpu() || device.free_bytes() < 1.05 * length * sizeof(Complex))
    GTEST_SKIP() << "needs a 40 GB GPU";
  Vector x(device, length);
  x.upload(HostField{{3, 4}}, length - 1);
  zscal(2, x);
  EXPECT_EQ(x.read(length - 1), Complex(6, 8));
  EXPECT_EQ(norm(x), 10);
}

}  // namespace
}  // namespace oth::test
