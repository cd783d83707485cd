#pragma once

#include <filesystem>

#include "results/files/run_results.hpp"

namespace oth {

/// Writes those of far0d.log, far1d.log, far2d.log, near1d.log and near2d.log that the deck asks for, in
/// OpenFDTD's layouts, and returns their names.
std::vector<std::string> write_text_files(const std::filesystem::path& folder, const RunResults& run);
/// Whether it is one of those five.
bool is_text_file_name(std::string_view name);

}  // namespace oth
