#pragma once

#include <spdlog/fmt/fmt.h>

#include <complex>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include "mesh/messages.hpp"

// Numbers and users' text as the writers print them. Nothing here depends on the locale.
namespace oth {

template <class... Arguments>
void append(std::string& text, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  fmt::format_to(std::back_inserter(text), format, std::forward<Arguments>(arguments)...);
}

std::string joined(const std::vector<std::string>& items, std::string_view separator);

/// With a space for each control character, so that it stays on its line and cannot steer a terminal.
std::string one_line(std::string_view text);

/// As text or a quoted attribute in HTML and XML.
std::string escape_markup(std::string_view text);

using model::frequency_text;

/// "1.25 GB", in powers of 1000.
std::string bytes_text(double bytes);

/// Both have a floor of -240.
double power_decibels(double ratio);
double amplitude_decibels(double ratio);

double phase_degrees(std::complex<double> value);

}  // namespace oth
