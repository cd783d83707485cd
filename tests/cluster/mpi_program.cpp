#include "tests/cluster/mpi_program.hpp"

#include <csignal>
#include <map>

#include "tests/app/hdf5_reading.hpp"

namespace oth::test {
namespace {

using Quantities = std::map<std::string, std::vector<double>>;

/// The numbers under each key of a frequency or a solve, but for those that tell how it was reached.
void gather_numbers(const nlohmann::json& json, const std::string& quantity, Quantities& numbers) {
  if (json.is_number()) numbers[quantity].push_back(json.get<double>());
  if (!json.is_structured()) return;
  for (const auto& [key, value] : json.items()) {
    if (key.ends_with("seconds") || key.ends_with("_dbi") || key == "axial_ratio_db" || key == "residual" ||
        key == "iterations" || key == "theta" || key == "phi" || key == "optical_theorem_error") {
      continue;
    }
    const bool names_quantity = json.is_object() && (quantity.empty() || key == "e" || key == "h");
    gather_numbers(value, !names_quantity ? quantity : key == "solves" ? "" : key, numbers);
  }
}

void expect_close(const std::vector<double>& values, const std::vector<double>& expected,
                  const std::string& what) {
  ASSERT_EQ(values.size(), expected.size()) << what;
  double largest = 0;
  double error = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    largest = std::max(largest, std::abs(expected[i]));
    error += std::pow(values[i] - expected[i], 2) / values.size();
  }
  EXPECT_LE(std::sqrt(error), 1e-5 * largest) << what;
}

}  // namespace

void MpiProgramTest::SetUp() {
  if (!std::filesystem::exists(OTH_MPI_PROGRAM)) GTEST_SKIP() << "the build found no MPI";
  ProgramTest::SetUp();
}

Process MpiProgramTest::start_ranks(int ranks, const Words& arguments, const std::string& shell_commands) {
  // Open MPI's settings, in its versions 4 and 5: more ranks than cores, which yield as they wait; root may
  // run it; and no search for a fast network. A hang ends in a failure. Each run has its own scratch folder,
  // as tests run side by side. An OpenCL driver that hwloc loads can take SIGUSR1 from the launcher.
  const Words command{"env",
                      "OMPI_MCA_rmaps_base_oversubscribe=1",
                      "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
                      "OMPI_MCA_hwloc_base_binding_policy=none",
                      "PRTE_MCA_hwloc_default_binding_policy=none",
                      "OMPI_MCA_mpi_yield_when_idle=1",
                      "OMPI_ALLOW_RUN_AS_ROOT=1",
                      "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                      "OMPI_MCA_pml=ob1",
                      "HWLOC_COMPONENTS=-opencl",
                      "MPIEXEC_TIMEOUT=300",
                      "OMPI_MCA_btl=^openib,ofi,uct,tcp",
                      "OMPI_MCA_odls_base_sigkill_timeout=0",
                      "TMPDIR=" + folder.parent_path().string(),
                      "OMP_NUM_THREADS=1",
                      "OPENBLAS_NUM_THREADS=1",
                      OTH_MPI_LAUNCHER,
                      "-n",
                      std::to_string(ranks),
                      "sh",
                      "-c",
                      "rank=${OMPI_COMM_WORLD_RANK:-$PMI_RANK}; echo $$ >../pid.$rank; " + shell_commands +
                          R"(; exec "$0" "$@")",
                      OTH_MPI_PROGRAM,
                      "-cpu"};
  return start_command(chain(command, arguments));
}

Finished MpiProgramTest::solve_on_ranks(int ranks, const Words& arguments) {
  Finished finished = run_ranks(ranks, arguments);
  EXPECT_EQ(finished.status, 0) << finished.err;
  return finished;
}

void MpiProgramTest::signal_rank(int rank, int signal) const {
  EXPECT_EQ(kill(std::stoi(read("../pid." + std::to_string(rank))), signal), 0);
}

void MpiProgramTest::expect_same_results(const std::string& in, const std::string& expected_in) const {
  SCOPED_TRACE(in);
  const nlohmann::json found = results(in);
  const nlohmann::json expected = results(expected_in);
  EXPECT_EQ(found["converged"], true);
  EXPECT_EQ(found["warnings"], expected["warnings"]);
  Quantities numbers;
  Quantities expected_numbers;
  gather_numbers(found["frequencies"], "", numbers);
  gather_numbers(expected["frequencies"], "", expected_numbers);
  EXPECT_GT(expected_numbers.size(), 1);
  for (const auto& [quantity, values] : expected_numbers) expect_close(numbers[quantity], values, quantity);
}

void MpiProgramTest::expect_same_dataset(const std::string& in, const std::string& expected_in,
                                         const std::string& name) const {
  const Dataset expected = read_dataset(folder / expected_in / "fields.h5", name);
  EXPECT_FALSE(expected.values.empty()) << name;
  expect_close(read_dataset(folder / in / "fields.h5", name).values, expected.values, in + ": " + name);
}

}  // namespace oth::test
