#include "io/origin.hpp"

#include "deck/deck.hpp"
#include "io/archive.hpp"
#include "mesh/mesh.hpp"
#include "results/text.hpp"

namespace oth {
namespace {

std::string signature_of(std::string_view name, int number) {
  return fmt::format("{}, format {}", name, number);
}

/// In the place of a solve's frequency and source.
std::string accuracy_mark() { return pack(0.0, -1); }

/// The part of a record that every version of these formats starts with.
void unpack_verdict(std::string_view bytes, MeshAccuracy& accuracy) {
  int passes = 0;
  Archive<Unpacker>{{bytes}}(accuracy.target, accuracy.estimate, accuracy.quantity, accuracy.hz, passes,
                             accuracy.obstacle);
}

}  // namespace

std::string accuracy_record(const MeshAccuracy& accuracy) { return accuracy_mark() + pack(accuracy); }
bool is_accuracy_record(std::string_view head) { return head.starts_with(accuracy_mark()); }

void members(auto& archive, Is<Origin> auto& origin) {
  auto& [rules, key, plain_key, grid, deck, unmeshed, lines, cells] = origin;
  archive(rules, key, plain_key, grid, deck, unmeshed, lines, cells);
}

std::string deck_seen_from(const std::filesystem::path& folder, const std::string& deck) {
  const auto path = std::filesystem::absolute(deck);
  return (relative(path.parent_path(), folder) / path.filename()).lexically_normal();
}

deck::Description on_mesh(deck::Description description, std::span<const deck::MeshAxis> mesh) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!description.mesh[axis].automatic()) continue;
    description.mesh[axis].lines = mesh[axis].lines;
    description.mesh[axis].cells = mesh[axis].cells;
  }
  description.automatic_mesh = {};
  return description;
}

Origin origin_of(const std::filesystem::path& path, DeckKey key_of, const Model& model,
                 const deck::Description& unmeshed) {
  const Point3 sites = model.layout().box.extent();
  Origin origin{.rules = present_rules(),
                .key = key_of(model.description()),
                .plain_key = key_of(on_mesh(unmeshed, model.description().mesh)),
                .grid = fmt::format("{}x{}x{} {}", sites[0], sites[1], sites[2], model.mesh().outermost),
                .deck = deck_seen_from(absolute(path).parent_path(), unmeshed.where.file),
                .unmeshed = deck::fingerprint(unmeshed)};
  for (const deck::MeshAxis& axis : model.description().mesh) {
    origin.lines.push_back(axis.lines);
    origin.cells.push_back(axis.cells);
  }
  return origin;
}

bool StoreFormat::is_one(const std::filesystem::path& path) const {
  return first_bytes(path, name.size()) == name;
}

std::optional<Origin> StoreFormat::read_origin(const std::filesystem::path& path) const {
  const auto stored = RecordFile::identity_of(path);
  if (!stored) return std::nullopt;
  Origin origin;
  if (stored->signature == signature_of(name, number)) {
    unpack(stored->key, origin);
  } else if (stored->signature == signature_of(name, keyed_number)) {
    const std::size_t space = stored->key.find(' ');
    origin.key = origin.plain_key = stored->key.substr(0, space);
    if (space != std::string::npos) origin.grid = stored->key.substr(space + 1);
  } else {
    return std::nullopt;
  }
  return origin;
}

std::optional<MeshAccuracy> StoreFormat::read_accuracy(const std::filesystem::path& path,
                                                       const deck::Description& unmeshed) const {
  const auto origin = read_origin(path);
  if (!origin || origin->unmeshed != deck::fingerprint(unmeshed)) return std::nullopt;
  std::optional<MeshAccuracy> accuracy;
  RecordFile file(path, RecordFile::Access::read, RecordFile::identity_of(path).value());
  for (const RecordFile::Record& record : file.take_records()) {
    if (!is_accuracy_record(record.head)) continue;
    const std::string_view bytes = std::string_view(record.head).substr(accuracy_mark().size());
    origin->outdated() ? unpack_verdict(bytes, accuracy.emplace()) : unpack(bytes, accuracy.emplace());
  }
  if (!accuracy || !origin->outdated()) return accuracy;
  // Other rules cannot vouch for a mesh, but one that failed under them is not taken for sound either.
  const std::optional<double>& target = unmeshed.automatic_mesh.accuracy;
  return target && accuracy->ended() && accuracy->estimate > *target ? accuracy : std::nullopt;
}

RecordFile::Identity StoreFormat::identity(const std::filesystem::path& path, RecordFile::Access access,
                                           const Origin& now, const std::string& other_key,
                                           const std::string& remedy) const {
  RecordFile::Identity identity{.signature = signature_of(name, number), .key = pack(now)};
  if (const auto stored = access == RecordFile::Access::create ? std::nullopt : read_origin(path)) {
    if (!stored->matches(now)) throw deck::DeckError({path.string()}, other_key, remedy);
    identity = RecordFile::identity_of(path).value();
  }
  identity.other_key = other_key;
  identity.remedy = remedy;
  return identity;
}

}  // namespace oth
