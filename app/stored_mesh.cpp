#include "app/stored_mesh.hpp"

#include "app/deck_copy.hpp"
#include "app/job.hpp"
#include "app/saved_solves.hpp"
#include "deck/bare_wires.hpp"
#include "deck/deck.hpp"
#include "text/constants.hpp"

namespace oth {
namespace {

using StoredMesh = std::vector<deck::MeshAxis>;

/// Whether a mesh of unknown settings has cells as fine as the deck asks for, and ends where the deck says.
bool honours_settings(const StoredMesh& mesh, const deck::Description& description) {
  const deck::AutomaticMesh& settings = description.automatic_mesh;
  const double widest =
      std::max(deck::speed_of_light / description.frequencies.back() / settings.cells_per_wavelength,
               settings.min_cell.value_or(0));
  for (int axis = 0; axis < 3; ++axis) {
    if (!description.mesh[axis].automatic()) continue;
    const std::vector<double> nodes = mesh[axis].nodes();
    const auto too_wide = [&](double low, double high) { return high - low > 1.05 * widest; };
    if (std::ranges::adjacent_find(nodes, too_wide) != nodes.end()) return false;
    if (!settings.region || settings.region->low[axis] == settings.region->high[axis]) continue;
    const auto misses = [&](double limit, double end) {
      return std::isfinite(limit) && std::abs(limit - end) > 1e-6 * (nodes.back() - nodes.front());
    };
    if (misses(settings.region->low[axis], nodes.front()) ||
        misses(settings.region->high[axis], nodes.back()))
      return false;
  }
  return true;
}

/// The older formats do not hold their mesh, but the deck.yaml beside them does.
std::vector<StoredMesh> meshes_of_deck_copies(const std::filesystem::path& folder,
                                              const deck::Description& description) {
  std::vector<StoredMesh> meshes;
  for (const auto& place : {folder, folder / OwnFiles::aside_name}) {
    for (const std::filesystem::path& copy : deck_copies_in(place)) {
      try {
        // The files that its bodies name may have moved since.
        const deck::Description solved = deck::read_deck(copy, {"geometry=[]"});
        const StoredMesh mesh(solved.mesh.begin(), solved.mesh.end());
        if (!solved.has_automatic_axis() && honours_settings(mesh, description)) meshes.push_back(mesh);
      } catch (const deck::DeckError&) {
        continue;  // It is the user's, and may hold anything.
      }
    }
  }
  return meshes;
}

/// Empty if the job gets that mesh anyway, or if the file is another model's.
StoredMesh find_stored_mesh(const Job& job, const Options& options, const std::filesystem::path& path,
                            bool from_journal) {
  const deck::Description& description = job.description;
  const std::filesystem::path folder = job.order.folder;
  const auto origin = (from_journal ? Journal::format : FieldStore::format).read_origin(path);
  const DeckKey key_of = from_journal ? Journal::key_of : deck::fingerprint;
  if (!origin || origin->matches(origin_of(path, key_of, job_model(job, options), description))) return {};

  std::vector<StoredMesh> meshes;
  if (origin->lines.empty()) {
    meshes = meshes_of_deck_copies(absolute(path).parent_path(), description);
    if (!options.field_file.empty())
      std::ranges::move(meshes_of_deck_copies(folder, description), std::back_inserter(meshes));
  } else if (origin->unmeshed == deck::fingerprint(description)) {
    StoredMesh& mesh = meshes.emplace_back();
    for (int axis = 0; axis < 3; ++axis) mesh.push_back({origin->lines.at(axis), origin->cells.at(axis)});
  }
  for (const StoredMesh& mesh : meshes) {
    if (key_of(on_mesh(description, mesh)) == origin->plain_key) return mesh;
  }
  return {};
}

/// Whether the file matches the job once the bare wires on its stored mesh have their radii.
bool was_solved_with_radii(Job job, const Options& options, const std::filesystem::path& path,
                           bool from_journal) {
  if (job.order.stored_mesh.empty() || std::ranges::none_of(job.description.bodies, deck::is_bare_wire))
    return false;
  const auto origin = (from_journal ? Journal::format : FieldStore::format).read_origin(path);
  const DeckKey key_of = from_journal ? Journal::key_of : deck::fingerprint;
  job.order.stored_radii = true;
  return origin && !origin->lines.empty() &&
         origin->matches(origin_of(path, key_of, job_model(job, options), job.description));
}

}  // namespace

void recall_mesh(Job& job, const Options& options) {
  const deck::Description& description = job.description;
  if (!description.has_automatic_axis() || !description.study.empty() || !description.has_source() ||
      !(options.resume || options.action == Options::Action::post)) {
    return;
  }
  JobOrder& order = job.order;
  const std::filesystem::path folder = order.folder;
  const bool from_journal = options.action == Options::Action::run && exists(folder / journal_name);
  if (!from_journal && options.action == Options::Action::run && !options.saves_fields()) return;
  const auto path = from_journal ? folder / journal_name : field_file(folder, options);
  order.stored_accuracy =
      (from_journal ? Journal::format : FieldStore::format).read_accuracy(path, description);
  if (order.stored_accuracy) order.refinement = order.stored_accuracy->refinement;
  order.stored_mesh = find_stored_mesh(job, options, path, from_journal);
  order.stored_radii = was_solved_with_radii(job, options, path, from_journal);
}

}  // namespace oth
