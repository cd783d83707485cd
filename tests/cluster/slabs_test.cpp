#include "blas/device.hpp"
#include "tests/cluster/mpi_program.hpp"

namespace oth::test {
namespace {

constexpr const char* volume_and_plane =
    "outputs: {volume: true, planes: [{x: 8}], probes: [[8, 8, 8]], far_field: {theta: [30, 90], phi: 0}}\n";

const std::string sphere_yaml = R"(units: mm
frequency: 3 GHz
pml: {cells: 4}
mesh: {x: {lines: [-30, 30], cells: [12]}, y: {lines: [-30, 30], cells: [12]}, z: {lines: [-35, 40], cells: [14]}}
materials: {glass: {eps: 3-0.1j}}
geometry: [{material: glass, sphere: {center: [0, 0, 0], radius: 16}}]
plane_wave: {from: {theta: 30, phi: 10}, polarization: theta}
outputs: {far_field: {theta: [30, 150], phi: 0}}
)";

class SlabsOfRanks : public MpiProgramTest {
 protected:
  /// Each preconditioner, on metal, on a dielectric and with wave ports.
  Words write_decks() {
    write("wire.yaml", dipole_yaml(volume_and_plane, 2));
    write("plain.yaml", dipole_yaml("solver: {preconditioner: none}\n", 2));
    write("layered.yaml", sphere_yaml + "solver: {preconditioner: layered}\n");
    write("reduced.yaml", sphere_yaml + "solver: {preconditioner: reduced}\n");
    write("guide.yaml", waveguide_yaml("10 GHz") + "pml: {cells: 7}\n");
    return {"-set",         "solver.tolerance=1e-8", "wire.yaml", "plain.yaml",
            "layered.yaml", "reduced.yaml",          "guide.yaml"};
  }

  void expect_like_one_process(const std::string& in, const std::string& alone, int slabs) {
    for (const std::string deck : {"/wire", "/plain", "/layered", "/reduced", "/guide"}) {
      expect_same_results(in + deck, alone + deck);
      const nlohmann::json found = results(in + deck);
      EXPECT_EQ(found["groups"][0].size(), slabs);
      const auto& solve = found["frequencies"][0]["solves"][0];
      const auto expected = results(alone + deck)["frequencies"][0]["solves"][0];
      const double iterations = expected["iterations"];
      EXPECT_NEAR(solve["iterations"], iterations, 0.1 * iterations) << in << deck;
      EXPECT_EQ(solve["preconditioner"], expected["preconditioner"]) << in << deck;
    }
    for (const char* name : {"volume/frequency_2/source_1/E_re", "volume/frequency_1/source_1/H_im",
                             "volume/material", "plane_1/frequency_2/source_1/E_im", "plane_1/material"}) {
      expect_same_dataset(in + "/wire", alone + "/wire", name);
    }
  }
};

TEST_F(SlabsOfRanks, OneToFourRanksAgreeWithOneProcess) {
  const Words decks = write_decks();
  solve(chain({"-dir", "alone"}, decks));
  for (int ranks = 1; ranks <= 4; ++ranks) {
    const std::string count = std::to_string(ranks);
    solve_on_ranks(ranks, chain({"-slabs", count, "-dir", count}, decks));
    expect_like_one_process(count, "alone", ranks);
    if (ranks == 1) continue;
    const auto slabs = results(count + "/layered")["groups"][0];
    EXPECT_NE(slabs.front()["planes"], slabs.back()["planes"]) << "the slabs are meant to be uneven";
    EXPECT_GT(slabs.front()["solver_traffic"]["bytes"], 0);
  }
}

TEST_F(SlabsOfRanks, TwoRanksOnOneGpuAgreeWithOneProcess) {
  if (Device::gpu_count() == 0) GTEST_SKIP() << "there is no GPU";
  const Words decks = chain({"-gpu", "-device", "0"}, write_decks());
  solve(chain({"-dir", "alone"}, decks));
  solve_on_ranks(2, chain({"-slabs", "2", "-dir", "chosen"}, decks));
  expect_like_one_process("chosen", "alone", 2);
  const Finished staged = solve_on_ranks(2, chain({"-slabs", "2", "-host-buffers", "-dir", "staged"}, decks));
  EXPECT_TRUE(contains(staged.out, "messages pass through host buffers"));
  expect_like_one_process("staged", "alone", 2);
}

TEST_F(SlabsOfRanks, SavedFieldsServeAnyNumberOfRanks) {
  write("d.yaml", dipole_yaml(std::string(volume_and_plane) + "solver: {tolerance: 1e-8}\n"));
  solve({"-dir", "alone", "-out", "alone.out", "d.yaml"});
  // Two groups of two write into one file.
  solve_on_ranks(4, {"-slabs", "2", "-solver", "d.yaml"});
  EXPECT_EQ(results("d.results")["groups"].size(), 2);
  solve({"-post", "d.yaml"});
  expect_same_results("d.results", "alone");

  solve_on_ranks(3, {"-slabs", "3", "-post", "-out", "alone.out", "-dir", "post", "d.yaml"});
  expect_same_results("post", "alone");
  expect_same_dataset("post", "alone", "volume/frequency_3/source_1/H_re");
}

TEST_F(SlabsOfRanks, AreChosenForALargeModelThatWouldLeaveRanksIdle) {
  write("d.yaml", dipole_yaml("solver: {preconditioner: none, max_iterations: 2}\n", 2));
  const Words large{"-set", "mesh.x.cells=[100]",   "-set",  "mesh.y.cells=[100]",
                    "-set", "mesh.z.cells=[8,5,8]", "d.yaml"};
  const Finished finished = run_ranks(4, chain({"-verbose"}, large));
  EXPECT_EQ(finished.status, 2) << finished.err;
  EXPECT_TRUE(contains(finished.out, "Slabs = 2"));
  EXPECT_TRUE(contains(finished.out, "=== ranks"));
  const auto groups = results("d.results")["groups"];
  EXPECT_EQ(groups.size(), 2);
  EXPECT_EQ(groups[1].size(), 2);

  const std::size_t half = results("d.results")["memory_bytes"];
  EXPECT_EQ(run(large).status, 2);
  EXPECT_LT(half, 0.65 * results("d.results")["memory_bytes"].get<double>());
}

TEST_F(SlabsOfRanks, TooManyAreRefused) {
  write("d.yaml", dipole_yaml());
  EXPECT_TRUE(contains(run({"-slabs", "2", "d.yaml"}).err, "oth_cuda_mpi"));
  EXPECT_TRUE(contains(solve({"-check", "-slabs", "2", "d.yaml"}).out, "Slabs = 2"));
  const Finished few_ranks = run_ranks(2, {"-slabs", "3", "d.yaml"});
  EXPECT_EQ(few_ranks.status, 1);
  EXPECT_EQ(count_of(few_ranks.err, "-slabs 3 needs that many ranks"), 1);
  const Finished few_planes = run({"-check", "-slabs", "7", "d.yaml"});
  EXPECT_EQ(few_planes.status, 1);
  EXPECT_TRUE(contains(few_planes.err, "-slabs 7 is too many"));
  EXPECT_FALSE(exists("d.results"));
}

}  // namespace
}  // namespace oth::test
