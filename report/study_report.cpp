#include "report/study_report.hpp"

#include <cmath>

#include "report/plot_data.hpp"
#include "report/result_tables.hpp"
#include "results/text.hpp"

namespace oth {
namespace {

constexpr int study_format = 1;

/// RFC 4180.
std::string csv_field(const std::string& text) {
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char byte : text) quoted.append(byte == '"' ? 2 : 1, byte);
  return quoted + '"';
}

}  // namespace

StudyReport::StudyReport(const deck::Description& description, std::string name)
    : description_(description), name_(std::move(name)) {}

void StudyReport::add_case(const std::string& folder, const std::vector<deck::Parameter>& point,
                           const RunResults& run) {
  ++cases_;
  converged_cases_ += run.met_tolerances() ? 1 : 0;
  faulty_cases_ += run.has_faults() ? 1 : 0;
  for (const std::string& fault : run.faults()) faults_.push_back(fmt::format("{}: {}", folder, fault));
  for (const std::string& warning : run.warnings) warnings_.push_back(fmt::format("{}: {}", folder, warning));
  std::vector<std::vector<Quantity>> rows = quantities_of(run);
  // Eigenmodes alone make one row, at the frequency that they were sought near.
  if (rows.empty() && run.eigenmodes) rows.emplace_back();
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::vector<Quantity>& results = results_.emplace_back(std::move(rows[row]));
    for (int number = 1; const Eigenmode& mode : run.modes()) {
      results.push_back({"Eigenmodes", fmt::format("Mode {} frequency", number), "Hz", mode.hz});
      if (mode.linewidth > 0)
        results.push_back({"Q of the eigenmodes", fmt::format("Mode {} Q", number), "", mode.q()});
      ++number;
    }
    const FrequencyResults* frequency = run.frequencies.empty() ? nullptr : &run.frequencies[row];
    std::vector<Quantity>& coordinates = points_.emplace_back();
    for (const deck::Parameter& parameter : point)
      coordinates.push_back({"", parameter.name, parameter.unit, parameter.value});
    // No parameter can have this name.
    coordinates.push_back(
        {"", "frequency (Hz)", "", frequency != nullptr ? frequency->hz : description_.eigenmodes->near});
    notes_.push_back({folder, run.converged(), frequency != nullptr && frequency->interpolated()});
  }
}

void StudyReport::add_failure(const std::string& folder, const std::string& message) {
  ++cases_;
  warnings_.push_back(fmt::format("{} has no results: {}", folder, message));
}

std::string StudyReport::csv_text(const std::vector<Series>& columns) const {
  std::string text;
  const std::size_t parameters = description_.study.size();
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Quantity& quantity = columns[i].quantity;
    text += csv_field(i < parameters ? quantity.name : i == parameters ? "hz" : quantity.label()) + ",";
  }
  text += "converged,interpolated,folder,format\n";
  for (std::size_t row = 0; row < notes_.size(); ++row) {
    for (const Series& column : columns) {
      if (!std::isnan(column.values[row])) append(text, "{}", column.values[row]);
      text += ',';
    }
    append(text, "{},{},{},{}\n", notes_[row].converged, notes_[row].interpolated,
           csv_field(notes_[row].folder), study_format);
  }
  return text;
}

void StudyReport::write(OwnFiles& files) const {
  std::vector<Series> axes = as_series(points_);
  const std::vector<Series> series = as_series(results_);
  std::vector<Series> columns = axes;
  columns.insert(columns.end(), series.begin(), series.end());
  files.write("study.csv", {csv_text(columns)});

  for (Series& axis : axes) {
    if (axis.quantity.unit != "m") continue;
    axis.quantity.unit = description_.units.name;
    for (double& value : axis.values) value /= description_.units.metres;
  }
  Table table{"Values", {"Case", "Frequency"}};
  const auto shown = add_columns(table, series);
  for (std::size_t row = 0; row < notes_.size(); ++row) {
    auto& cells =
        table.rows.emplace_back(std::vector{notes_[row].folder, spectral_text(axes.back().values[row])});
    for (const Series& column : shown) cells.push_back(number_text(column.values[row]));
  }

  std::string status = fmt::format("{} of {} cases converged", converged_cases_, cases_);
  if (faulty_cases_ > 0) append(status, ", but {} cannot be right", faulty_cases_);
  Page page(description_.title.empty() ? name_ : description_.title,
            "Study of " + description_.where.file + ". Each case has its own report in its subfolder.",
            status, converged_cases_ == cases_ && faulty_cases_ == 0);
  page.add_messages(faults_, warnings_);
  if (!axes.empty()) {
    axes.back().quantity.name = "frequency";
    page.add_section("study", "Study", {table});
  }
  page.write(files, axes.empty() ? "{}" : study_plot_data(axes, series));
}

}  // namespace oth
