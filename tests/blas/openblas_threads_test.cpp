#include "blas/openblas_threads.hpp"

#include <gtest/gtest.h>

#include "blas/device.hpp"

namespace oth::test {
namespace {

// Only an OpenMP build of OpenBLAS can fail this. Debian's is libopenblas0-openmp.
TEST(OpenBlasThreads, LeaveOurOwnCountAlone) {
  const int before = cpu_threads();
  set_cpu_threads(before + 2);
  {
    const OpenBlasThreads single(1);
    EXPECT_EQ(cpu_threads(), before + 2);
  }
  EXPECT_EQ(cpu_threads(), before + 2);
  set_cpu_threads(before);
}

}  // namespace
}  // namespace oth::test
