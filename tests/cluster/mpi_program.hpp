#pragma once

#include "tests/app/program.hpp"

namespace oth::test {

/// Runs oth_cuda_mpi as a user does, and oth_cuda beside it. Skips the test if there is no MPI.
class MpiProgramTest : public ProgramTest {
 protected:
  void SetUp() override;

  /// Adds `-cpu`, which a later `-gpu` overrides. Each rank first runs `shell_commands`, with its number in
  /// $rank.
  Process start_ranks(int ranks, const Words& arguments, const std::string& shell_commands = ":");
  Finished run_ranks(int ranks, const Words& arguments) { return start_ranks(ranks, arguments).wait(); }
  /// Also expects status 0.
  Finished solve_on_ranks(int ranks, const Words& arguments);
  /// Of the last `start_ranks`.
  void signal_rank(int rank, int signal) const;

  /// Expects every result in two folders to agree as far as a tolerance of 1e-8 lets them.
  void expect_same_results(const std::string& in, const std::string& expected_in) const;
  void expect_same_dataset(const std::string& in, const std::string& expected_in,
                           const std::string& name) const;
};

}  // namespace oth::test
