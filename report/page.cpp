#include "report/page.hpp"

#include <set>

#include "report/assets.hpp"
#include "report/thinning.hpp"
#include "results/run_results.hpp"
#include "results/text.hpp"

namespace oth {
namespace {

constexpr int report_format = 1;
constexpr std::size_t most_messages = 200;
constexpr std::size_t most_cells = 6000;
/// Longer tables start folded when there are plots to look at.
constexpr std::size_t short_table = 12;

void append_row(std::string& html, const std::vector<std::string>& cells, const char* tag) {
  html += "<tr>";
  for (const std::string& cell : cells) append(html, "<{0}>{1}</{0}>", tag, escape_markup(cell));
  html += "</tr>\n";
}

void append_table(std::string& html, const Table& table) {
  const auto shown = spread(table.rows.size(), most_cells / table.columns.size() + 2);
  const bool open = (shown.size() <= short_table && !table.minor) || plotly_script().empty();
  append(html, "<details{}><summary>{}", open ? " open" : "", escape_markup(table.caption));
  if (shown.size() < table.rows.size()) append(html, " ({} of {} rows)", shown.size(), table.rows.size());
  html += "</summary><div class=\"scroll\"><table>\n<thead>";
  append_row(html, table.columns, "th");
  html += "</thead><tbody>\n";
  for (const std::size_t row : shown) append_row(html, table.rows[row], "td");
  html += "</tbody></table></div></details>\n";
}

void append_messages(std::string& html, std::string_view kind, const std::vector<std::string>& texts) {
  if (texts.empty()) return;
  append(html, "<section id=\"{0}s\"><h2>{1} {0}{2}</h2><ul>\n", kind, texts.size(),
         texts.size() > 1 ? "s" : "");
  for (std::size_t i = 0; i < std::min(texts.size(), most_messages); ++i) {
    append(html, "<li>{}</li>\n", escape_markup(texts[i]));
  }
  if (texts.size() > most_messages) html += "<li>The rest are in results.json.</li>";
  html += "</ul></section>\n";
}

/// With no "<" in it, no text can end the element that holds it.
std::string inert_json(std::string_view json) {
  std::string inert;
  for (std::size_t found = 0; (found = json.find('<')) != std::string_view::npos;
       json.remove_prefix(found + 1)) {
    inert.append(json.substr(0, found)) += "\\u003c";
  }
  return inert.append(json);
}

}  // namespace

Page::Page(std::string title, std::string_view subtitle, std::string_view status, bool good)
    : title_(std::move(title)) {
  append(header_, "<h1>{}</h1><span class=\"status {}\">{}</span><p>{}</p>", escape_markup(title_),
         good ? "good" : "bad", escape_markup(status), escape_markup(subtitle));
}

void Page::add_messages(const std::vector<std::string>& faults, std::vector<std::string> warnings) {
  const std::set<std::string_view> shown(faults.begin(), faults.end());
  std::erase_if(warnings, [&](const std::string& warning) { return shown.contains(warning); });
  append_messages(body_, "fault", faults);
  append_messages(body_, "warning", warnings);
}

void Page::add_figures(std::string_view style, const std::vector<Figure>& figures) {
  if (figures.empty()) return;
  append(body_, "<dl class=\"{}\">\n", style);
  for (const auto& [label, value, detail, alarming] : figures) {
    append(body_, "<div{}><dt>{}</dt><dd>{}<small>{}</small></dd></div>\n",
           alarming ? " class=\"alarming\"" : "", escape_markup(label), escape_markup(value),
           escape_markup(detail));
  }
  body_ += "</dl>\n";
}

void Page::add_section(std::string_view id, std::string_view heading, const std::vector<Table>& tables) {
  append(navigation_, "<a href=\"#{}\">{}</a>", id, escape_markup(heading));
  append(body_, "<section id=\"{}\"><h2>{}</h2><div class=\"plots\"></div>\n", id, escape_markup(heading));
  for (const Table& table : tables) {
    if (!table.rows.empty()) append_table(body_, table);
  }
  body_ += "</section>\n";
}

void Page::write(OwnFiles& files, std::string_view plot_data) const {
  const std::string head = fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
      "<meta name=\"generator\" content=\"oth_cuda {}, report format {}\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data: blob:; "
      "style-src 'unsafe-inline'; script-src 'unsafe-inline' 'unsafe-eval'\">\n"
      "<link rel=\"icon\" href=\"data:,\"><title>{}</title><style>\n{}</style></head>\n"
      "<body><header>{}<nav>{}</nav></header><main>\n",
      program_version(), report_format, escape_markup(title_), report_style(), header_, navigation_);
  const std::string footer = fmt::format(
      "</main><footer>oth_cuda {}. Time factor exp(+j&omega;t), peak phasors. Plots of large results are "
      "thinned; results.json and fields.h5 hold every value.</footer>\n",
      program_version());
  if (plotly_script().empty()) {
    const char* notice =
        "<p class=\"notice\">This report has no plots, because oth_cuda was built without Plotly.js. Install "
        "Plotly (python3-plotly, or plotly from PyPI or conda-forge) and build again.</p>\n";
    files.write("report.html", {head, notice, body_, footer, "</body></html>\n"});
    return;
  }
  files.write("report.html",
              {head, body_, footer, "<script type=\"application/json\" id=\"data\">", inert_json(plot_data),
               "</script>\n<script>", plotly_script(), "</script>\n<script>\n\"use strict\";\n",
               report_script(), "drawAll();\n</script></body></html>\n"});
}

}  // namespace oth
