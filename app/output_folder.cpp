#include "app/output_folder.hpp"

#include "app/deck_copy.hpp"
#include "blas/errors.hpp"
#include "deck/error.hpp"
#include "results/files/text.hpp"
#include "results/files/text_files.hpp"
#include "results/files/touchstone.hpp"
#include "results/report/report.hpp"

namespace oth {
namespace {

using Access = RecordFile::Access;

constexpr const char* journal_name = "oth.journal";
constexpr const char* guess_prefix = "oth.guess.";

FieldStore::Piece from_group(Group& group) {
  return [&group](std::span<Complex> piece, Index first) { group.read_field(piece, first); };
}

FieldStore::Piece into_group(Group& group) {
  return [&group](std::span<Complex> piece, Index first) { group.write_field(piece, first); };
}

bool is_touchstone_extension(const std::string& extension) {
  return extension.size() > 3 && extension.starts_with(".s") && extension.ends_with('p') &&
         extension.find_first_not_of("0123456789", 2) == extension.size() - 1;
}

/// Where -solver saves the fields, and -post reads them.
std::filesystem::path field_file(const std::filesystem::path& folder, const Options& options) {
  return options.field_file.empty() ? folder / "oth.out" : std::filesystem::path(options.field_file);
}

}  // namespace

bool OutputFolder::resumes(const std::filesystem::path& folder, const Options& options) {
  const bool from_fields = options.action == Options::Action::solve_only;
  return options.resume && exists(from_fields ? field_file(folder, options) : folder / journal_name);
}

double OutputFolder::replaced_bytes(const std::filesystem::path& folder, const Options& options) {
  const auto size_of = [](const std::filesystem::path& path) {
    return is_regular_file(path) ? file_size(path) : 0;
  };
  return size_of(folder / journal_name) + (options.saves_fields() ? size_of(field_file(folder, options)) : 0);
}

OutputFolder::OutputFolder(std::filesystem::path folder, const FolderLock& lock, const Model& model,
                           const deck::Outputs& requested, const Options& options, Console& console)
    : folder_(std::move(folder)),
      lock_(lock),
      model_(model),
      requested_(requested),
      options_(options),
      resumed_(resumes(folder_, options)),
      fields_(folder_, model),
      deck_name_(deck_copy_name(folder_, model.description())) {
  open_stores();
  if (options.write_log) console.open_log(folder_ / "oth.log", resumed_);
  if (options.resume && !resumed_) console.notice("there is nothing to resume in " + folder_.string());
  if (!resumed_) {
    remove_with_prefix(folder_, guess_prefix);
    fields_.discard_volumes();
  }
  if (deck_name_ != "deck.yaml") {
    console.notice("the folder's deck.yaml is left as it is; the deck as solved goes into " + deck_name_);
  }
}

void OutputFolder::open_stores() {
  const deck::Description& description = model_.description();
  const auto path = field_file(folder_, options_);
  if (options_.action == Options::Action::post) {
    if (!exists(path)) {
      throw deck::DeckError({path.string()}, "there are no saved fields to post-process",
                            "Run with -solver first");
    }
    store_.emplace(path, Access::read, model_);
    const bool adaptive = description.adaptive_sweep.has_value();
    for (const double hz : adaptive ? description.outputs.frequencies : description.all_frequencies()) {
      if (has_saved_fields(hz)) continue;
      throw deck::DeckError({path.string()}, "no fields were saved at " + frequency_text(hz),
                            "Run with -solver -resume to add them");
    }
  }
  // -solver goes on from its fields alone, so output requests may have changed.
  const bool extends_journal = resumed_ && options_.action == Options::Action::run;
  if (extends_journal) journal_.emplace(folder_ / journal_name, Access::extend, description);
  if (options_.saves_fields()) {
    if (!options_.field_file.empty()) require_spare_name(path);
    store_.emplace(path, options_.resume && exists(path) ? Access::extend : Access::create, model_);
  }
  if (!extends_journal) journal_.emplace(folder_ / journal_name, Access::create, description);
}

void OutputFolder::require_spare_name(const std::filesystem::path& path) const {
  const std::set<std::string> own_names{"results.json", "report.html", "fields.h5",  "fields.xdmf",
                                        "oth.log",      "oth.lock",    journal_name, deck_name_};
  const bool own = own_names.contains(path.filename()) &&
                   weakly_canonical(absolute(path)).parent_path() == canonical(folder_);
  if (own || (is_regular_file(path) && file_size(path) > 0 && !FieldStore::is_one(path))) {
    throw UsageError("-out would overwrite " + one_line(path.string()) +
                     ", which is not a file of saved fields. Name another");
  }
}

void OutputFolder::write_deck_once() {
  if (deck_written_) return;
  deck::Description description = model_.description();
  description.outputs = requested_;
  write_deck_copy(folder_ / deck_name_, description);
  deck_written_ = true;
}

std::optional<SolveResults> OutputFolder::take_finished(const SolveKey& key) {
  auto entry = journal_->take(key);
  // A solve that failed would fail again, and could take up every time limit of a requeued job.
  if (!entry || !(is_settled(entry->results.report) || entry->same_settings) ||
      (fields_.wants_volume(key.hz) && !fields_.has_volume(key)) || (store_ && !has_field(key))) {
    return std::nullopt;
  }
  return std::move(entry->results);
}

bool OutputFolder::is_settled(const SolveReport& report) const {
  return report.converged() && report.residual <= model_.description().solver.tolerance;
}

bool OutputFolder::has_field(const SolveKey& key) const {
  const SolveReport* report = store_ ? store_->find(key) : nullptr;
  return report != nullptr && (options_.action == Options::Action::post || is_settled(*report));
}

bool OutputFolder::has_saved_fields(double hz) const {
  for (SolveKey key{hz, 0}; key.source < std::ssize(model_.source_names()); ++key.source) {
    if (!has_field(key)) return false;
  }
  return true;
}

SolveReport OutputFolder::load_field(const SolveKey& key, Group& group) const {
  store_->load(key, into_group(group));
  SolveReport report = *store_->find(key);
  if (report.converged() && !is_settled(report)) {
    report.status = SolveStatus::iteration_limit;
    report.explanation = "the saved field was solved to a looser tolerance; run with -solver again";
  }
  return report;
}

std::filesystem::path OutputFolder::guess_file(const SolveKey& key) const {
  return folder_ / (guess_prefix + fields_.solve_label(key));
}

bool OutputFolder::load_guess(const SolveKey& key, Group& group) const {
  if (!resumed_ || !exists(guess_file(key))) return false;
  const FieldStore guess(guess_file(key), Access::read, model_);
  if (guess.find(key) == nullptr) return false;
  guess.load(key, into_group(group));
  return true;
}

void OutputFolder::save_solve(const SolveKey& key, const SolveResults& results, Group& group) {
  lock_.require_held();
  if (options_.saves_fields() && !has_field(key)) store_->save(key, results.report, from_group(group));
  if (fields_.wants_volume(key.hz)) {
    fields_.save_volume(key, [&](const Box& nodes) { return group.near_field(nodes); });
  }
  // Last, as it vouches for the others.
  journal_->save(key, results, options_.action != Options::Action::post);
  if (resumed_) remove(guess_file(key));
}

void OutputFolder::save_guess(const SolveKey& key, const SolveReport& report, Group& group) const {
  lock_.require_held();
  // A kill may follow the signal at any moment, and must leave the earlier guess.
  const PendingFile pending(guess_file(key));
  FieldStore(pending.path(), Access::create, model_).save(key, report, from_group(group));
  pending.commit();
}

void OutputFolder::write_fields(const RunResults& run, Group& group) const {
  fields_.write(run, [&](const Box& nodes) { return group.materials(nodes); });
}

std::optional<std::string> OutputFolder::write_touchstone(const RunResults& run) const {
  const deck::Description& description = run.description();
  if (description.ports.empty()) return std::nullopt;
  std::string name = fmt::format("{}.s{}p", run.name, description.ports.size());
  if (run.frequencies.empty()) {
    remove(folder_ / name);
    return std::nullopt;
  }
  write_atomically(folder_ / name, {touchstone_text(run)});
  return name;
}

void OutputFolder::publish(RunResults& run, const Phases& phases, Group& group) {
  const Stopwatch watch;
  lock_.require_held();
  // What an earlier run left must not pass for this one's.
  remove(folder_ / "report.html");
  write_deck_once();
  if (!model_.description().outputs.volume) {
    write_fields(run, group);
  } else if (!resumed_) {
    remove(folder_ / "fields.h5");
    remove(folder_ / "fields.xdmf");
  }
  write_touchstone(run);
  run.seconds = phases.seconds();
  json_.write(folder_ / "results.json", run);
  publishing_seconds_ = watch.seconds();
  since_published_ = {};
}

std::vector<std::string> OutputFolder::finish(RunResults& run, std::future<MeshedGeometry> geometry,
                                              Phases& phases, Group& group) {
  lock_.require_held();
  const auto write_json = [&] {
    run.seconds = phases.seconds();
    json_.write(folder_ / "results.json", run);
  };
  std::vector<std::string> names{"results.json", "report.html", "fields.h5", "fields.xdmf", deck_name_};
  auto report = std::async(cpu_threads() > 1 ? std::launch::async : std::launch::deferred,
                           [&] { write_report(folder_ / "report.html", run, geometry.get()); });
  try {
    phases.time("write", [&] {
      json_.prepare(run);
      write_deck_once();
      if (const auto name = write_touchstone(run)) names.push_back(*name);
      write_fields(run, group);
      fields_.discard_volumes();
      remove_with_prefix(folder_, guess_prefix);
      if (!model_.description().outputs.text_files) return;
      for (const std::string& name : write_text_files(folder_, run)) names.push_back(name);
    });
    phases.time("report", [&] { report.get(); });
  } catch (const ResourceError&) {
    write_json();  // The numbers matter most, and may still fit.
    throw;
  }
  write_json();
  if (options_.write_log) names.emplace_back("oth.log");
  if (options_.saves_fields()) names.push_back(field_file({}, options_).string());
  return names;
}

std::set<std::string> OutputFolder::leftovers(const RunResults& run,
                                              const std::vector<std::string>& written) const {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    const std::string name = entry.path().filename();
    const bool touchstone =
        entry.path().stem() == run.name && is_touchstone_extension(entry.path().extension());
    if (touchstone || is_text_file_name(name) || name == "study.csv") names.insert(name);
  }
  for (const std::string& name : written) names.erase(name);
  return names;
}

}  // namespace oth
