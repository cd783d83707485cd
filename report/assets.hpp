#pragma once

#include <string_view>

// Files that are compiled into the program, so that it writes reports wherever it is copied to.
namespace oth {

std::string_view report_style();
std::string_view report_script();
/// Empty if the build found none.
std::string_view plotly_script();

}  // namespace oth
