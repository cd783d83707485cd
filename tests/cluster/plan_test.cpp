#include "cluster/plan.hpp"

#include "deck/deck.hpp"
#include "tests/app/program.hpp"

namespace oth::test {
namespace {

using SlabPlan = ProgramTest;

TEST_F(SlabPlan, LeavesRoomForTheFastSolverThoughFrequenciesCouldFillTheRanks) {
  write("d.yaml", dipole_yaml({}, 64));
  const auto slabs = [&](const std::string& preconditioner, double fields_that_fit) {
    Model model(deck::read_deck(folder / "d.yaml",
                                {"mesh.x.cells=[100]", "mesh.y.cells=[100]", "mesh.z.cells=[100,101,100]",
                                 "solver.preconditioner=" + preconditioner}));
    const double bytes = fields_that_fit * sizeof(Complex) * model.layout().size();
    return mpi::choose_slabs(model, {}, {.ranks = 8, .is_gpu = true, .device_bytes = bytes}, 1);
  };
  // Plain COCG holds x, r, p and q. The layered inverse adds the worth of two fields, and the reduced solve
  // more.
  EXPECT_EQ(slabs("none", 5), 1);
  EXPECT_EQ(slabs("layered", 5), 2);
  EXPECT_GE(slabs("auto", 5), 2);
  EXPECT_EQ(slabs("auto", 20), 1);
  EXPECT_EQ(slabs("auto", 0.75), 8);
}

TEST_F(SlabPlan, LeavesABoardOnOneRankForTheSlabTerm) {
  const auto slabs = [&](const std::string& preconditioner) {
    Model model(deck::read_deck(OTH_SOURCE_DIR "/inputs/devices/inset_patch.yaml",
                                {"mesh.cells_per_wavelength=40", "solver.preconditioner=" + preconditioner}));
    return mpi::choose_slabs(model, {}, {.ranks = 4, .is_gpu = false, .device_bytes = 8e9}, 1);
  };
  EXPECT_EQ(slabs("reduced"), 4);
  EXPECT_EQ(slabs("auto"), 1);
}

}  // namespace
}  // namespace oth::test
