#pragma once

#include <map>

#include "io/own_files.hpp"
#include "results/run_results.hpp"

namespace oth {

/// Writes results.json, as often as the run grows. Each frequency is turned into text only once.
class ResultsJson {
 public:
  /// The slow part of `write`, for a caller that wants it counted in the times that the file reports.
  void prepare(const RunResults& run);
  void write(OwnFiles& files, const RunResults& run);

 private:
  std::map<double, std::string> frequencies_;
};

}  // namespace oth
