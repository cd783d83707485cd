#include "app/study.hpp"

#include "app/folder_claim.hpp"
#include "app/folder_lock.hpp"
#include "report/study_report.hpp"
#include "results/text.hpp"

namespace oth {
namespace {

using StudyPoint = std::vector<deck::Parameter>;

/// The last axis varies fastest.
std::vector<StudyPoint> combinations(const std::vector<deck::StudyAxis>& axes) {
  std::vector<StudyPoint> points(1);
  for (const deck::StudyAxis& axis : axes) {
    std::vector<StudyPoint> longer;
    for (const StudyPoint& point : points) {
      for (const double value : axis.values)
        longer.emplace_back(point).push_back({axis.name, value, axis.unit});
    }
    points = std::move(longer);
  }
  return points;
}

/// "length=48mm_turns=3".
std::string case_name(const StudyPoint& point, const deck::LengthUnit& length) {
  std::vector<std::string> parts;
  for (const deck::Parameter& parameter : point) {
    const bool is_length = parameter.unit == "m";
    std::string unit = is_length ? length.name : parameter.unit;
    std::erase(unit, '/');
    parts.push_back(
        fmt::format("{}={:.12g}{}", parameter.name, parameter.value / (is_length ? length.metres : 1), unit));
  }
  return joined(parts, "_");
}

/// A study's own folder, with study.csv and the subfolders of the cases.
class StudyFolder {
 public:
  StudyFolder(const Job& job, std::vector<std::string> cases, const Options& options, Console& console)
      : lock_(job.order.folder),
        claim_(job.order.folder, job.description, options, console),
        cases_(std::move(cases)) {
    claim_.require_free(names_);
    if (options.action != Options::Action::post) claim_.require_own_folder();
    claim_.clear();
    claim_.take({});
    claim_.add_cases(cases_);
    // Under -resume and -post each case checks that its results are of its model, and is refused otherwise.
    if (options.resume || options.action == Options::Action::post) return;
    claim_.drop_cases(cases_);
    claim_.clear_cases(cases_);
  }

  void finish(const StudyReport& report, ExitStatus status) {
    lock_.require_held();
    if (status != ExitStatus::bad_input) claim_.drop_cases(cases_);
    report.write(claim_.files());
    claim_.name_leftovers(names_);
  }

 private:
  const std::vector<std::string> names_{"study.csv", "report.html"};
  FolderLock lock_;
  FolderClaim claim_;
  std::vector<std::string> cases_;
};

}  // namespace

ExitStatus run_study(const Job& job, JobQueue& queue, const Options& options, Console& console) {
  if (!options.field_file.empty())
    throw UsageError("-out names one file, and each case of a study needs its own");
  const std::vector<StudyPoint> points = combinations(job.description.study);
  std::vector<std::size_t> digests;
  std::vector<std::string> names;
  for (const StudyPoint& point : points) {
    names.push_back(case_name(point, job.description.units));
    try {
      Job one = read_job({job.order.deck, point, {}, job.order.text}, options);
      digests.push_back(deck_digest(one.description));
      const Model model(std::move(one.description));
    } catch (const deck::DeckError& error) {
      throw deck::DeckError(error.where(), fmt::format("with {}, {}", names.back(), error.cause()),
                            error.remedy());
    }
  }

  const std::filesystem::path folder = job.order.folder;
  std::optional<StudyFolder> gathered;
  if (options.solves(job.description)) queue.require_device();
  if (options.solves(job.description) || options.action == Options::Action::modes)
    gathered.emplace(job, names, options, console);
  StudyReport report(job.description, job.name());
  OutcomeTable table;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const StudyPoint& point = points[i];
    const std::string& name = names[i];
    if (table.status() == ExitStatus::stopped) {
      queue.drain();
      table.add_not_started(name);
      report.add_failure(name, "it was not started");
      continue;
    }
    const auto ended = [&, name](const Outcome& outcome) {
      table.add(name, outcome);
      if (!outcome.message.empty()) report.add_failure(name, outcome.message);
    };
    if (std::optional<Job> one = read_or_fail(
            queue, {job.order.deck, point, folder / name, job.order.text, digests[i]}, options, ended)) {
      one->on_results = [&, name](const RunResults& run) { report.add_case(name, point, run); };
      queue.submit(std::move(*one), points.size(), ended);
    }
  }
  queue.drain();
  console.say(table.text("study"));
  if (gathered) {
    gathered->finish(report, table.status());
    console.say(
        fmt::format("The study is gathered in {}: study.csv, report.html", one_line(folder.string())));
  }
  return table.status();
}

}  // namespace oth
