#include "app/unrecorded_files.hpp"

#include <fstream>

#include "app/deck_copy.hpp"
#include "io/text_files.hpp"

namespace oth {
namespace {

/// What each file says of itself within its first `marked_bytes`.
constexpr std::pair<std::string_view, std::string_view> marks[] = {
    {"results.json", R"({"format":1,"version":")"},
    {"report.html", R"(<meta name="generator" content="oth_cuda )"},
    {"fields.h5", "peak phasors at mesh nodes"},
    {"fields.xdmf", R"(<Information Name="oth_cuda format")"},
    {"oth.log", "<<< oth_cuda "},
    {"study.csv", "converged,interpolated,folder,format\n"}};
constexpr std::size_t marked_bytes = 1 << 20;

bool is_touchstone_of(const std::filesystem::path& file, const std::string& name) {
  const std::string extension = file.extension();
  return file.stem() == name && extension.size() > 3 && extension.starts_with(".s") &&
         extension.ends_with('p') && extension.find_first_not_of("0123456789", 2) == extension.size() - 1;
}

/// The log names it as it was typed, which is from the folder above unless that was the current one.
std::string deck_in_log(const std::filesystem::path& folder) {
  constexpr std::string_view label = "Deck = ";
  std::ifstream log(folder / "oth.log");
  for (std::string line; std::getline(log, line);) {
    if (line.starts_with(label))
      return std::filesystem::path(folder == "." ? "" : "..") / line.substr(label.size());
  }
  return {};
}

/// The column before the last.
std::vector<std::string> cases_in_table(const std::filesystem::path& path) {
  std::set<std::string> cases;
  std::ifstream table(path);
  for (std::string line; std::getline(table, line);) {
    line = line.substr(0, line.rfind(','));
    const std::string name = line.substr(line.rfind(',') + 1);
    if (name.find('=') != std::string::npos && name.find('/') == std::string::npos) cases.insert(name);
  }
  return {cases.begin(), cases.end()};
}

}  // namespace

UnrecordedRun find_unrecorded_run(const OwnFiles& files, const std::string& name) {
  const std::filesystem::path& folder = files.folder();
  const auto unrecorded = [&](const std::string& file) {
    return files.state(file) == OwnFiles::State::unrecorded;
  };
  UnrecordedRun run;
  const auto take_if_marked = [&](const std::string& file, std::string_view mark) {
    if (unrecorded(file) && first_bytes(folder / file, marked_bytes).find(mark) != std::string::npos)
      run.files.insert(file);
  };
  for (const auto& [file, mark] : marks) take_if_marked(std::string(file), mark);
  if (run.files.contains("oth.log")) run.deck = deck_in_log(folder);
  if (run.files.contains("study.csv")) run.cases = cases_in_table(folder / "study.csv");

  const std::string earlier_name = std::filesystem::path(run.deck).stem();
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string file = entry.path().filename();
    if (is_touchstone_of(file, name) || is_touchstone_of(file, earlier_name)) {
      take_if_marked(file, "! Written by oth_cuda ");
    } else if (is_text_file_name(file) && run.files.contains("results.json")) {
      // Alone, these could as well be OpenFDTD's.
      take_if_marked(file, "frequency[Hz]");
    }
  }
  for (const std::filesystem::path& copy : deck_copies_in(folder)) {
    if (unrecorded(copy.filename()) && looks_unedited(copy)) run.files.insert(copy.filename());
  }
  return run;
}

bool is_result_name(const std::filesystem::path& file, const std::string& name) {
  return is_touchstone_of(file, name) || is_text_file_name(file.string()) ||
         std::ranges::any_of(marks, [&](const auto& mark) { return file == mark.first; });
}

}  // namespace oth
