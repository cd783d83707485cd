#include <csignal>

#include "blas/device.hpp"
#include "results/text.hpp"
#include "tests/app/hdf5_reading.hpp"
#include "tests/app/program.hpp"

namespace oth::test {
namespace {

class ClusterPitfall : public ProgramTest {
 protected:
  Finished run_with(const Words& environment, const Words& arguments) {
    return start_command(chain(chain(chain({"env"}, environment), {OTH_PROGRAM}), arguments)).wait();
  }
};

TEST_F(ClusterPitfall, ALoginNodeChecksDecksAndNamesWhatASolveLacks) {
  write("d.yaml", dipole_yaml());
  const Words no_gpu{"CUDA_VISIBLE_DEVICES=-1"};
  for (const Words& arguments : {Words{"-help"}, Words{"-version"}, Words{"-gpu", "-check", "d.yaml"}}) {
    const Finished finished = run_with(no_gpu, arguments);
    EXPECT_EQ(finished.status, 0);
    EXPECT_EQ(finished.err, "");
  }
  const Finished refused = run_with(no_gpu, {"-gpu", "d.yaml"});
  EXPECT_EQ(refused.status, 3);
  EXPECT_GT(count_of(refused.err, "driver") + count_of(refused.err, "no CUDA-capable device") +
                count_of(refused.err, "built without CUDA"),
            0)
      << refused.err;
  EXPECT_FALSE(exists("d.results"));
}

TEST_F(ClusterPitfall, AGpuWithNoCodeForItIsNamedBesideTheBuildsArchitectures) {
  if (Device::gpu_count() == 0) GTEST_SKIP() << "there is no GPU";
  write("d.yaml", dipole_yaml());
  // The driver then takes neither the machine code nor the PTX.
  const Finished refused = run_with(
      {"CUDA_FORCE_PTX_JIT=1", "CUDA_DISABLE_PTX_JIT=1", "CUDA_CACHE_DISABLE=1"}, {"-gpu", "d.yaml"});
  EXPECT_EQ(refused.status, 3);
  EXPECT_TRUE(contains(refused.err, " is sm_"));
  EXPECT_TRUE(contains(refused.err, "was built for sm_"));
  EXPECT_FALSE(exists("d.results"));
}

TEST_F(ClusterPitfall, TheGrantedCardIsDeviceZero) {
  if (Device::gpu_count() == 0) GTEST_SKIP() << "there is no GPU";
  const Device last = Device::gpu(Device::gpu_count() - 1);
  std::string uuid = count_of(last.name(), "MIG") > 0 ? "MIG" : "GPU";
  for (int i = 0; const unsigned char byte : last.identity()) {
    append(uuid, "{}{:02x}", i == 0 || (i % 2 == 0 && i >= 4 && i <= 10) ? "-" : "", byte);
    ++i;
  }
  write("d.yaml", dipole_yaml());
  for (const std::string& card : {uuid, std::to_string(Device::gpu_count() - 1)}) {
    const Words granted{"CUDA_VISIBLE_DEVICES=" + card};
    EXPECT_EQ(run_with(granted, {"-device", "0", "d.yaml"}).status, 0) << card;
    EXPECT_EQ(results("d.results")["device"], last.name());
    EXPECT_TRUE(contains(run_with(granted, {"-device", "1", "d.yaml"}).err, "1 visible"));
  }
}

TEST_F(ClusterPitfall, CountsPastTwoToThe31AreRight) {
  write("d.yaml", dipole_yaml());
  const std::string report = solve({"-check", "-set", "mesh.x.cells=[900]", "-set", "mesh.y.cells=[900]",
                                    "-set", "mesh.z.cells=[200,501,199]", "-set", "boundary=pec", "d.yaml"})
                                 .out;
  EXPECT_TRUE(contains(report, "900 x 900 x 900 = 729000000\n"));
  const auto number_after = [&](const std::string& label) {
    return std::stod(report.substr(report.find(label) + label.size()));
  };
  const double unknowns = number_after("Unknowns = ");
  EXPECT_NEAR(unknowns, 3 * 729e6, 0.01 * unknowns);
  // No method does with fewer than three vectors of 16 bytes an unknown, or needs twenty.
  ASSERT_TRUE(contains(report, " GB at least"));
  EXPECT_GT(1e9 * number_after("Device memory = "), 3 * 16 * unknowns);
  EXPECT_LT(1e9 * number_after("Device memory = "), 20 * 16 * unknowns);
}

TEST_F(ClusterPitfall, SigtermInTheThirdFrequencyOfTenKeepsTwo) {
  write("d.yaml", dipole_yaml("solver: {preconditioner: none, tolerance: 1e-9}\n", 10));
  const Words arguments{"-set", "mesh.x.cells=[16]", "-set", "mesh.y.cells=[16]", "-resume", "d.yaml"};
  Process process = start(arguments);
  ASSERT_TRUE(process.wait_until([](const std::string& out) { return count_of(out, "  feed\n") >= 2; }));
  process.signal(SIGTERM);
  const Finished stopped = process.wait();
  EXPECT_EQ(stopped.status, 75);
  // On a busy machine the signal may come a frequency late.
  const int finished = count_of(stopped.out, "  feed\n");
  EXPECT_LT(finished, 10);
  EXPECT_EQ(results("d.results")["frequencies"].size(), finished);
  EXPECT_TRUE(contains(read("d.results/d.s1p"), "INCOMPLETE"));

  const Finished resumed = solve(arguments);
  EXPECT_EQ(count_of(resumed.out, "kept from"), finished);
  EXPECT_EQ(count_of(resumed.out, "  feed\n"), 10 - finished);
}

TEST_F(ClusterPitfall, AJobScriptThatAlwaysResumesLearnsOfTooSmallADiskBeforeTheSolve) {
  // 100,000 volumes of 400 x 400 x 11 cells, at 96 bytes a node.
  if (std::filesystem::space(folder).available > 1.6e13) GTEST_SKIP() << "this disk would hold them";
  write("d.yaml", dipole_yaml("outputs: {volume: true}\n", 100000));
  Process process = start({"-resume", "-set", "mesh.x.cells=[400]", "-set", "mesh.y.cells=[400]", "d.yaml"});
  ASSERT_FALSE(
      process.wait_until([](const std::string& out) { return count_of(out, "iteration start") > 0; }));
  const Finished finished = process.wait();
  EXPECT_EQ(finished.status, 3);
  EXPECT_TRUE(contains(finished.err, "not enough disk space"));
}

TEST_F(ClusterPitfall, AProfileOfAFewIterationsIsPrinted) {
  // In the place of ncu and of a run that it ends with status 2: three launches of two kernels.
  write("ncu", R"(#!/bin/sh
printf '"%s","%s","%s"\n' ID 'Kernel Name' 'Metric Value' 0 curl 1,000 1 dot 1,000 2 curl 2,000 >oth_profile.csv
exit 2
)");
  std::filesystem::permissions(folder / "ncu", std::filesystem::perms::owner_all);
  const Finished finished =
      start_command({"sh", "-c", R"(PATH=$PWD:$PATH OTH_PROFILER=ncu OTH_PROGRAM=unused exec "$0" d.yaml)",
                     OTH_SOURCE_DIR "/scripts/profile"})
          .wait();
  EXPECT_EQ(finished.status, 2);
  EXPECT_TRUE(contains(finished.out, " 75.0%      0.003        2  curl\n 25.0%      0.001        1  dot\n"));
}

TEST_F(ClusterPitfall, FieldsAreWrittenWhereFileLocksFail) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizer must be the first library";
#endif
  write("d.yaml", dipole_yaml("outputs: {volume: true}\n"));
  for (int run = 0; run < 2; ++run) {  // The second reads what the first wrote.
    const Finished finished = run_with({"LD_PRELOAD=" OTH_NO_FILE_LOCKS}, {"-cpu", "-resume", "d.yaml"});
    EXPECT_EQ(finished.status, 0) << finished.err;
    EXPECT_EQ(count_of(finished.out, "kept from"), 3 * run);
    EXPECT_FALSE(
        read_dataset(folder / "d.results/fields.h5", "volume/frequency_3/source_1/E_re").values.empty());
  }
}

}  // namespace
}  // namespace oth::test
