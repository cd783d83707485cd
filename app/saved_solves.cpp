#include "app/saved_solves.hpp"

#include "app/deck_copy.hpp"
#include "deck/deck.hpp"
#include "results/text.hpp"

namespace oth {
namespace {

using Access = RecordFile::Access;

FieldStore::Piece from_group(Group& group) {
  return [&group](std::span<Complex> piece, Index first) { group.read_field(piece, first); };
}

FieldStore::Piece into_group(Group& group) {
  return [&group](std::span<Complex> piece, Index first) { group.write_field(piece, first); };
}

void discard_guesses(const std::filesystem::path& folder) {
  remove_with_prefix(folder, "oth.guess.frequency_");
}

}  // namespace

std::filesystem::path field_file(const std::filesystem::path& folder, const Options& options) {
  return options.field_file.empty() ? folder / "oth.out" : std::filesystem::path(options.field_file);
}

SavedSolves::SavedSolves(std::filesystem::path folder, const Model& model, const deck::Description& unmeshed,
                         const FieldsFile& fields, const Options& options)
    : folder_(std::move(folder)),
      field_path_(field_file(folder_, options)),
      model_(model),
      unmeshed_(unmeshed),
      fields_(fields),
      options_(options),
      resumed_(options.resume &&
               exists(options.action == Options::Action::solve_only ? field_path_ : folder_ / journal_name)) {
  if (options.action == Options::Action::post) open_for_post();
  open_journal();
  if (options.saves_fields()) open_fields();
  if (options.resume) find_outdated_fields();
}

std::unique_ptr<FieldStore> SavedSolves::open_store(const std::filesystem::path& path, Access access) const {
  return std::make_unique<FieldStore>(path, access, model_, unmeshed_);
}

void SavedSolves::open_for_post() {
  if (!exists(field_path_)) {
    throw deck::DeckError({field_path_.string()}, "there are no saved fields to post-process",
                          "Run with -solver first");
  }
  store_ = open_store(field_path_, Access::read);
  if (store_->outdated()) outdated_ = std::move(store_);
  const deck::Description& description = model_.description();
  const bool adaptive = description.adaptive_sweep.has_value();
  for (const double hz : adaptive ? description.outputs.frequencies : description.all_frequencies()) {
    if (covers(hz)) continue;
    throw deck::DeckError({field_path_.string()}, "no fields were saved at " + frequency_text(hz),
                          "Run with -solver -resume to add them");
  }
}

void SavedSolves::open_journal() {
  const auto path = folder_ / journal_name;
  // -solver goes on from its fields alone, so output requests may have changed.
  if (resumed_ && options_.action == Options::Action::run) {
    const auto origin = Journal::format.read_origin(path);
    journal_outdated_ = origin && origin->outdated();
    journal_.emplace(path, journal_outdated_ ? Access::read : Access::extend, model_, unmeshed_);
    if (journal_outdated_) journal_.reset();
  } else if (holds_data(path) && !Journal::format.is_one(path)) {
    throw UsageError("the run would replace " + path.string() +
                     ", which oth_cuda did not write. Move it away, or name another folder with -dir");
  }
}

void SavedSolves::open_fields() {
  if (!holds_data(field_path_)) return;
  if (!FieldStore::format.is_one(field_path_)) {
    throw UsageError(
        "the run would overwrite " + field_path_.string() +
        ", which is not a file of oth_cuda's saved fields. Move it away, or name another with -out");
  }
  const auto origin = FieldStore::format.read_origin(field_path_);
  if (options_.resume) {
    fields_in_the_way_ = origin && origin->outdated();
    (fields_in_the_way_ ? outdated_ : store_) =
        open_store(field_path_, fields_in_the_way_ ? Access::read : Access::extend);
    return;
  }
  // The passes of one check make way for each other, whatever their meshes.
  const auto checked = FieldStore::format.read_accuracy(field_path_, unmeshed_);
  if (origin && !origin->outdated() && checked && checked->target == unmeshed_.automatic_mesh.accuracy)
    return;
  fields_in_the_way_ =
      !origin || !origin->matches(origin_of(field_path_, deck::fingerprint, model_, unmeshed_));
  if (!fields_in_the_way_ || !origin || origin->deck.empty() || is_this_decks(*origin)) return;
  const auto other = absolute(field_path_).parent_path() / origin->deck;
  std::error_code unknown;
  if (!is_regular_file(other, unknown) || is_deck_copy(other, folder_) ||
      is_deck_copy(unmeshed_.where.file, folder_))
    return;
  throw UsageError(
      fmt::format("{} holds the fields of another deck, {}. Remove it, or name another file with -out",
                  field_path_.string(), proximate(other).string()));
}

void SavedSolves::find_outdated_fields() {
  const Origin now = origin_of(field_path_, deck::fingerprint, model_, unmeshed_);
  // A run that was stopped may have moved them already.
  std::vector paths{field_path_};
  for (int number = 1; exists(previous_file(number)); ++number) paths.push_back(previous_file(number));
  for (const std::filesystem::path& path : paths) {
    const auto origin = FieldStore::format.read_origin(path);
    if (!outdated_ && origin && origin->outdated() && origin->matches(now))
      outdated_ = open_store(path, Access::read);
  }
}

std::filesystem::path SavedSolves::previous_file(int number) const {
  return field_path_.string() + (number == 1 ? ".previous" : fmt::format(".previous-{}", number));
}

bool SavedSolves::is_this_decks(const Origin& fields) const {
  return fields.deck == deck_seen_from(absolute(field_path_).parent_path(), unmeshed_.where.file);
}

void SavedSolves::keep_previous_fields(Console& console) const {
  // Of one deck that is edited again and again, only the last state is kept, or the disk would fill.
  int number = 1;
  for (; exists(previous_file(number)); ++number) {
    const auto origin = FieldStore::format.read_origin(previous_file(number));
    if (origin && is_this_decks(*origin)) break;
  }
  rename(field_path_, previous_file(number));
  console.warn(fmt::format("{} held the fields of {}, which are now in {}", field_path_.string(),
                           options_.resume ? "another version" : "another model",
                           previous_file(number).string()));
}

double SavedSolves::replaced_bytes() const {
  const auto size_of = [](const std::filesystem::path& path) {
    return is_regular_file(path) ? file_size(path) : 0;
  };
  return size_of(folder_ / journal_name) +
         (options_.saves_fields() && !fields_in_the_way_ ? size_of(field_path_) : 0);
}

void SavedSolves::begin(OwnFiles& files, Console& console) {
  if (options_.resume && !resumed_) console.notice("there is nothing to resume in " + folder_.string());
  if (journal_outdated_) {
    console.notice(
        "the results to resume are those of another version, whose rules may differ. None is kept");
  }
  if (outdated_) {
    console.notice(
        "the saved fields are those of another version, whose rules may differ. Each is checked against the "
        "present "
        "equations, and solved again if it does not meet them");
  }
  if (!resumed_) discard_guesses(folder_);
  if (!journal_) FieldsFile::discard_volumes(folder_);

  if (fields_in_the_way_) keep_previous_fields(console);
  if (options_.saves_fields() && !store_) store_ = open_store(field_path_, Access::create);
  if (journal_outdated_) files.set_aside(journal_name);
  if (!journal_) journal_.emplace(folder_ / journal_name, Access::create, model_, unmeshed_);
}

void SavedSolves::end() const {
  FieldsFile::discard_volumes(folder_);
  discard_guesses(folder_);
}

void SavedSolves::discard_progress(const std::filesystem::path& folder) {
  if (Journal::format.is_one(folder / journal_name)) remove(folder / journal_name);
  FieldsFile::discard_volumes(folder);
  discard_guesses(folder);
}

std::optional<SolveResults> SavedSolves::take_finished(const SolveKey& key) {
  auto entry = journal_->take(key);
  // A solve that failed would fail again, and could take up every time limit of a requeued job.
  if (!entry || !(is_settled(entry->results.report) || entry->same_settings) ||
      (fields_.wants_volume(key.hz) && !fields_.has_volume(key)) ||
      (store_ && is_stored(key) && !has_field(key))) {
    return std::nullopt;
  }
  return std::move(entry->results);
}

bool SavedSolves::is_settled(const SolveReport& report) const {
  return report.converged() && report.residual <= model_.description().solver.tolerance;
}

bool SavedSolves::has_field(const SolveKey& key) const {
  return store_ && store_->has(key) &&
         (options_.action == Options::Action::post || is_settled(store_->report(key)));
}

bool SavedSolves::covers(double hz) const {
  for (SolveKey key{hz, 0}; is_stored(key); ++key.source) {
    if (!(store_ ? store_ : outdated_)->has(key)) return false;
  }
  return true;
}

SolveReport SavedSolves::load_field(const SolveKey& key, Group& group) const {
  store_->load(key, into_group(group));
  SolveReport report = store_->report(key);
  if (report.converged() && !is_settled(report)) {
    report.status = SolveStatus::iteration_limit;
    report.explanation = "the saved field was solved to a looser tolerance; run with -solver again";
  }
  return report;
}

std::filesystem::path SavedSolves::guess_file(const SolveKey& key) const {
  return folder_ / ("oth.guess." + fields_.solve_label(key));
}

bool SavedSolves::load_guess(const SolveKey& key, Group& group) const {
  if (!resumed_ || !exists(guess_file(key))) return false;
  const auto guess = open_store(guess_file(key), Access::read);
  if (!guess->can_load(key)) return false;
  guess->load(key, into_group(group));
  return true;
}

void SavedSolves::load_outdated_field(const SolveKey& key, Group& group) const {
  outdated_->load(key, into_group(group));
}

void SavedSolves::save_solve(const SolveKey& key, const SolveResults& results, Group& group) {
  if (options_.saves_fields() && is_stored(key) && !has_field(key))
    store_->save(key, results.report, from_group(group));
  if (fields_.wants_volume(key.hz)) {
    fields_.save_volume(key, [&](const Box& nodes) { return group.near_field(nodes); });
  }
  // Last, as it vouches for the others.
  journal_->save(key, results, options_.action != Options::Action::post);
  if (resumed_) remove(guess_file(key));
}

void SavedSolves::save_accuracy(const MeshAccuracy& accuracy) {
  if (options_.saves_fields()) store_->save(accuracy);
  journal_->save(accuracy);
}

void SavedSolves::save_guess(const SolveKey& key, const SolveReport& report, Group& group) const {
  // A kill may follow the signal at any moment, and must leave the earlier guess.
  const PendingFile pending(guess_file(key));
  open_store(pending.path(), Access::create)->save(key, report, from_group(group));
  pending.commit();
}

}  // namespace oth
