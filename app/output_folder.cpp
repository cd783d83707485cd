#include "app/output_folder.hpp"

#include "app/deck_copy.hpp"
#include "app/forecast.hpp"
#include "blas/errors.hpp"
#include "deck/deck.hpp"
#include "io/text_files.hpp"
#include "io/touchstone.hpp"
#include "report/report.hpp"
#include "results/text.hpp"

namespace oth {
namespace {

constexpr const char* log_name = "oth.log";

}  // namespace

OutputFolder::OutputFolder(const Job& job, const FolderLock& lock, const Model& model, double bytes,
                           const Options& options, Console& console)
    : job_(job),
      lock_(lock),
      model_(model),
      options_(options),
      console_(console),
      claim_(job.order.folder, job.description, options, console),
      files_(claim_.files()),
      fields_(files_, model),
      saved_(job.order.folder, model, job.description, fields_, options) {
  for (int number = 0; deck_name_.empty() || !claim_.is_free(deck_name_); ++number)
    deck_name_ = deck_copy_name(number);
  claim_.require_free(result_names());
  if (options.saves_fields()) require_spare_field_name();
  // A resumed run has part of its files already, and the file of -out may lie on another disk.
  if (!saved_.resumed() && options.field_file.empty())
    require_disk(bytes - saved_.replaced_bytes(), files_.folder());
  // Saved solves have shown that the model is the folder's, whatever the deck is called. A study asks for its
  // cases.
  if (!goes_on() && job.order.study_point.empty()) claim_.require_own_folder();

  clear_other_models();
  saved_.begin(files_, console);
  if (options.write_log && !console.has_log()) open_log();
  if (deck_name_ != deck_copy_name(0)) {
    console.notice("the folder's deck.yaml is left as it is; the deck as solved goes into " + deck_name_);
  }
}

std::vector<std::string> OutputFolder::result_names() const {
  std::vector<std::string> names = text_file_names(model_.description().outputs);
  names.insert(names.begin(), {"results.json", "report.html", "fields.h5", "fields.xdmf"});
  if (!touchstone_name().empty()) names.push_back(touchstone_name());
  if (options_.write_log) names.emplace_back(log_name);
  return names;
}

void OutputFolder::require_spare_field_name() const {
  const auto path = field_file(files_.folder(), options_);
  std::vector<std::string> names = result_names();
  names.insert(names.end(), {"oth.lock", OwnFiles::record_name, journal_name, deck_name_});
  if (std::ranges::find(names, path.filename().string()) != names.end() &&
      weakly_canonical(absolute(path)).parent_path() == canonical(files_.folder())) {
    throw UsageError("-out would overwrite " + path.string() +
                     ", which is not a file of saved fields. Name another");
  }
}

void OutputFolder::clear_other_models() {
  const std::string model = present_rules() + " " + deck::fingerprint(model_.description());
  // The log goes on through all the passes of a mesh's check.
  std::set<std::string> kept;
  if (console_.has_log()) kept.insert(log_name);
  if (!goes_on() || files_.owner().model != model) claim_.clear(kept);
  claim_.take(model);
  claim_.drop_cases();
}

void OutputFolder::open_log() {
  if (!saved_.resumed() || files_.state(log_name) != OwnFiles::State::own) claim_.clear_file(log_name);
  // Before and after, so that no kill leaves a log that passes for the user's.
  files_.enter(log_name, true);
  console_.open_log(files_.folder() / log_name, saved_.resumed());
  files_.enter(log_name, true);
}

void OutputFolder::end_log() {
  console_.require_whole_log();
  if (options_.write_log) files_.enter(log_name, false);
}

void OutputFolder::replace_earlier_once() {
  if (replaced_earlier_) return;
  std::set<std::string> kept{"results.json", touchstone_name(), deck_name_};
  if (options_.write_log) kept.insert(log_name);
  // It holds the volumes of the finished solves.
  if (saved_.resumed()) kept.insert({"fields.h5", "fields.xdmf"});
  claim_.clear(kept);

  deck::Description description = model_.description();
  description.outputs = job_.description.outputs;  // With those that -solver holds back.
  files_.write(deck_name_, {deck_copy_text(description)});
  replaced_earlier_ = true;
}

void OutputFolder::write_fields(const RunResults& run, Group& group) const {
  fields_.write(run, [&](const Box& nodes) { return group.materials(nodes); });
}

std::string OutputFolder::touchstone_name() const {
  const std::size_t ports = model_.description().ports.size();
  return ports == 0 ? "" : fmt::format("{}.s{}p", job_.name(), ports);
}

bool OutputFolder::write_touchstone(const RunResults& run) {
  const std::string name = touchstone_name();
  if (name.empty()) return false;
  if (run.frequencies.empty()) {
    files_.remove(name);
    return false;
  }
  files_.write(name, {touchstone_text(run)});
  return true;
}

void OutputFolder::save_volumes(const EigenmodeResults& eigenmodes, Group& group) const {
  if (!model_.description().outputs.volume) return;
  lock_.require_held();
  for (int source = model_.first_eigenmode(); const Eigenmode& mode : eigenmodes.modes) {
    const SolveKey key{mode.hz, source++};
    group.begin(key);
    fields_.save_volume(key, [&](const Box& nodes) { return group.near_field(nodes); });
  }
}

void OutputFolder::publish(RunResults& run, const Phases& phases, Group& group) {
  const Stopwatch watch;
  lock_.require_held();
  replace_earlier_once();
  if (!model_.description().outputs.volume) write_fields(run, group);
  write_touchstone(run);
  run.seconds = phases.seconds();
  json_.write(files_, run);
  publishing_seconds_ = watch.seconds();
  since_published_ = {};
}

std::vector<std::string> OutputFolder::finish(RunResults& run, std::future<MeshedGeometry> geometry,
                                              Phases& phases, Group& group) {
  lock_.require_held();
  const auto write_json = [&] {
    run.seconds = phases.seconds();
    json_.write(files_, run);
  };
  std::vector<std::string> names{"results.json", "report.html", "fields.h5", "fields.xdmf", deck_name_};
  std::future<void> report;
  try {
    phases.time("write", [&] {
      replace_earlier_once();
      report = std::async(cpu_threads() > 1 ? std::launch::async : std::launch::deferred,
                          [&] { write_report(files_, run, geometry.get()); });
      json_.prepare(run);
      if (write_touchstone(run)) names.push_back(touchstone_name());
      write_fields(run, group);
      saved_.end();
      if (!model_.description().outputs.text_files) return;
      for (const std::string& name : write_text_files(files_, run)) names.push_back(name);
    });
    phases.time("report", [&] { report.get(); });
  } catch (const ResourceError&) {
    write_json();  // The numbers matter most, and may still fit.
    throw;
  }
  write_json();
  if (options_.write_log) names.emplace_back(log_name);
  claim_.name_leftovers(names);
  if (options_.saves_fields()) names.push_back(field_file({}, options_).string());
  return names;
}

}  // namespace oth
