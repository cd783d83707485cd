#pragma once

#include "app/forecast.hpp"
#include "results/run_results.hpp"

// The parts of the console report that are not tables of results. They follow OpenFDTD's, which scripts read.
namespace oth {

std::string opening_text(const Model& model, const Forecast& need, int slabs);

/// For a later pass of the mesh's check, in the place of the opening.
std::string pass_text(const Model& model, int pass);
std::string accuracy_text(const MeshAccuracy& accuracy);
std::string solve_heading();
std::string solve_row(double hz, const SolveResults& solve, std::string_view remark);
/// The line that ends the rows.
std::string verdict_text(const RunResults& run);
/// Of a run that has some.
std::string faults_text(const RunResults& run);

/// Memory and traffic by rank.
std::string ranks_text(const RunResults& run);
std::string phases_text(const RunSeconds& seconds);

std::string closing_text(const RunResults& run, const std::filesystem::path& folder,
                         const std::vector<std::string>& files);

}  // namespace oth
