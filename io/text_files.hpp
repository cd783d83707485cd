#pragma once

#include "io/own_files.hpp"
#include "results/run_results.hpp"

namespace oth {

/// Writes those of far0d.log, far1d.log, far2d.log, near1d.log and near2d.log that the deck asks for, in
/// OpenFDTD's layouts, and returns their names.
std::vector<std::string> write_text_files(OwnFiles& files, const RunResults& run);
/// Those that it may write for these requests.
std::vector<std::string> text_file_names(const deck::Outputs& outputs);
/// Whether it is one of those five.
bool is_text_file_name(std::string_view name);

}  // namespace oth
