#include "session/drive_fields.hpp"

#include <utility>

#include "blas/level1.hpp"
#include "physics/source.hpp"

namespace oth {

std::vector<int> ports_of(const deck::Drive& drive) {
  std::vector<int> ports;
  for (int port = 0; port < std::ssize(drive.weights); ++port) {
    if (drive.weights[port] != 0.0) ports.push_back(port);
  }
  return ports;
}

SolveReport summed_report(const deck::Drive& drive, const std::function<SolveReport(int port)>& report_of) {
  const auto badness = [](const SolveReport& report) {
    return std::pair(!report.converged(), report.residual);
  };
  std::optional<SolveReport> worst;
  for (const int port : ports_of(drive)) {
    SolveReport own = report_of(port);
    if (!worst || badness(own) > badness(*worst)) worst = std::move(own);
  }
  return {.status = worst->status,
          .method = worst->method,
          .preconditioner = worst->preconditioner,
          .residual = worst->residual,
          .explanation = worst->explanation};
}

DriveFields::DriveFields(const Model& model, const Device& device)
    : by_port_(model.description().ports.size() < model.description().drives.size()) {
  while (fields_.size() < count(model.description())) fields_.push_back(model.slabs().allocate(device));
}

void DriveFields::keep(const Problem& problem, int source, const Vector& field) {
  const Model& model = problem.model();
  if (fields_.empty() || source >= std::ssize(model.description().ports)) return;
  if (std::exchange(hz_, problem.hz()) != problem.hz() || ports_.contains(source)) {
    ports_.clear();
    for (Vector& kept : fields_) kept.zero();
  }
  ports_.insert(source);
  if (by_port_) return zcopy(field, fields_[source]);
  for (int drive = model.first_drive(); Vector & sum : fields_) {
    const model::Source& waves = problem.source(drive++);
    if (waves.drives_port(source)) zaxpy(waves.wave_into(source), field, sum);
  }
}

void DriveFields::add_sum(const Problem& problem, int source, Vector& field) const {
  if (hz_ != problem.hz()) return;
  if (!by_port_) return zaxpy(1, fields_[source - problem.model().first_drive()], field);
  const model::Source& waves = problem.source(source);
  for (const int port : ports_) {
    if (waves.drives_port(port)) zaxpy(waves.wave_into(port), fields_[port], field);
  }
}

}  // namespace oth
