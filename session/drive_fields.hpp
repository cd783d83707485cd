#pragma once

#include <functional>
#include <set>

#include "physics/problem.hpp"
#include "session/group.hpp"

namespace oth {

/// Those that it gives a wave.
std::vector<int> ports_of(const deck::Drive& drive);

/// For the sum of its ports' fields: the status and residual of the worst of them, at no cost.
SolveReport summed_report(const deck::Drive& drive, const std::function<SolveReport(int port)>& report_of);

/// Makes the fields of the drives from those of the ports, at one frequency. It keeps the field of each port
/// or the sum for each drive, whichever are fewer.
class DriveFields {
 public:
  /// Of the fields that it holds on the device.
  static std::size_t count(const deck::Description& deck) {
    return std::min(deck.ports.size(), deck.drives.size());
  }

  DriveFields() = default;
  DriveFields(const Model& model, const Device& device);

  /// Ignores a source that is no port. Another frequency, or a port that it has had, starts it again.
  void keep(const Problem& problem, int source, const Vector& field);
  /// Adds the part of a drive's field that comes from the ports that it has had at this frequency.
  void add_sum(const Problem& problem, int source, Vector& field) const;

 private:
  bool by_port_ = false;
  std::vector<Vector> fields_;
  double hz_ = 0;
  std::set<int> ports_;
};

}  // namespace oth
