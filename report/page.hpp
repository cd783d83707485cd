#pragma once

#include <string>
#include <vector>

#include "io/own_files.hpp"

namespace oth {

/// All strings given to these classes are plain text, which they escape.
struct Table {
  std::string caption;
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> rows;
  /// Whether it starts folded however short it is, if there are plots to look at.
  bool minor = false;
};

/// An HTML page that needs no other file and no network.
class Page {
 public:
  struct Figure {
    std::string label;
    std::string value;
    std::string detail;
    bool alarming = false;
  };

  /// `status` is shown beside the title, in red unless `good`.
  Page(std::string title, std::string_view subtitle, std::string_view status, bool good);

  /// These stand above the sections. A warning that is among the faults is shown once.
  void add_messages(const std::vector<std::string>& faults, std::vector<std::string> warnings);
  /// `style` is a class of the style sheet.
  void add_figures(std::string_view style, const std::vector<Figure>& figures);

  /// The script puts its plots into the section whose `id` it knows. Tables without rows are left out.
  void add_section(std::string_view id, std::string_view heading, const std::vector<Table>& tables);

  /// As report.html. `plot_data` is JSON for the script.
  void write(OwnFiles& files, std::string_view plot_data) const;

 private:
  std::string title_;
  std::string header_;
  std::string navigation_;
  std::string body_;
};

}  // namespace oth
