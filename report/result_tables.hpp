#pragma once

#include "report/page.hpp"
#include "report/quantities.hpp"

// The text of a report: what it still holds when there are no plots.
namespace oth {

/// To five digits; a dash if it is not a number.
std::string number_text(double value);
/// Without a part that is only rounding.
std::string phasor_text(Phasor value);

/// Its Q, or why it has none.
std::string q_text(const Eigenmode& mode);

/// Adds a column for each series while there is room, and returns those.
std::span<const Series> add_columns(Table& table, const std::vector<Series>& series);

/// The traces of the run's TDR, those of the pairs first.
std::vector<Series> tdr_series(const RunResults& run);

std::vector<Table> model_tables(const RunResults& run);
std::vector<Table> sweep_tables(const RunResults& run, const std::vector<Series>& series);
std::vector<Table> eigenmode_tables(const RunResults& run);
std::vector<Table> tdr_tables(const RunResults& run);
std::vector<Table> sar_tables(const RunResults& run);
std::vector<Table> pattern_tables(const RunResults& run);
std::vector<Table> probe_tables(const RunResults& run);
std::vector<Table> solver_tables(const RunResults& run);

}  // namespace oth
