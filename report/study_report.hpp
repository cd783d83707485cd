#pragma once

#include "io/own_files.hpp"
#include "report/quantities.hpp"

namespace oth {

/// Gathers the cases of a study into study.csv and one report.html.
class StudyReport {
 public:
  /// `description` is the study's, and must outlive this.
  StudyReport(const deck::Description& description, std::string name);

  /// `folder` is the name of the case's subfolder.
  void add_case(const std::string& folder, const std::vector<deck::Parameter>& point, const RunResults& run);
  void add_failure(const std::string& folder, const std::string& message);
  void write(OwnFiles& files) const;

 private:
  struct RowNote {
    std::string folder;
    bool converged = false;
    bool interpolated = false;
  };

  std::string csv_text(const std::vector<Series>& columns) const;

  const deck::Description& description_;
  std::string name_;
  std::vector<std::string> faults_;
  std::vector<std::string> warnings_;
  int cases_ = 0;
  int converged_cases_ = 0;
  int faulty_cases_ = 0;
  /// These have one entry for each frequency of each case.
  std::vector<std::vector<Quantity>> points_;
  std::vector<std::vector<Quantity>> results_;
  std::vector<RowNote> notes_;
};

}  // namespace oth
