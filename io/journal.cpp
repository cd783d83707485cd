#include "io/journal.hpp"

#include "deck/deck.hpp"
#include "io/archive.hpp"

namespace oth {
namespace {

std::string packed_settings(const deck::SolverSettings& solver) {
  return pack(solver.method, solver.preconditioner, solver.tolerance, solver.max_iterations.value_or(-1));
}

}  // namespace

/// The fingerprint covers the fields, and the rest what is made of them.
std::string Journal::key_of(const deck::Description& description) {
  std::string key = deck::fingerprint(description) + "\n";
  for (const deck::Body& body : description.bodies) key += body.name + "\n";
  for (const deck::Load& load : description.loads) key += load.name + "\n";
  for (const deck::Drive& drive : description.drives) key += pack(drive.name, drive.weights);
  for (const deck::Material& material : description.materials) {
    if (description.outputs.sar) key += pack(material.density.value_or(0));
  }
  deck::Description requests;
  requests.frequencies = description.frequencies;
  requests.mesh = description.mesh;
  requests.outputs = description.outputs;
  requests.outputs.tdr.reset();
  // Their reference impedances leave the fields as they are, but not the realised gain.
  requests.feeds = description.feeds;
  key += deck::to_yaml(requests);
  return std::to_string(std::hash<std::string>{}(key));
}

Journal::Journal(const std::filesystem::path& path, RecordFile::Access access, const Model& model,
                 const deck::Description& unmeshed)
    : file_(path, access,
            format.identity(
                path, access, origin_of(path, key_of, model, unmeshed),
                "these results belong to another model, or to other output requests, than those of " +
                    unmeshed.where.file,
                "Leave out -resume to start again, or name another folder with -dir")),
      settings_(packed_settings(model.description().solver)) {
  if (format.read_origin(path).value().outdated()) return;
  for (RecordFile::Record& record : file_.take_records()) {
    if (is_accuracy_record(record.head)) continue;
    SolveKey key;
    SolveResults results;
    std::string settings;
    unpack(std::exchange(record.head, {}), key.hz, key.source, settings, results);
    earlier_[key] = {std::move(results), settings == settings_};
  }
}

std::optional<Journal::Entry> Journal::take(const SolveKey& key) {
  auto entry = earlier_.extract(key);
  if (entry.empty()) return std::nullopt;
  return std::move(entry.mapped());
}

void Journal::save(const SolveKey& key, const SolveResults& results, bool solved) {
  file_.append(pack(key.hz, key.source, solved ? settings_ : std::string(), results));
}

}  // namespace oth
