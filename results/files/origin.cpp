#include "results/files/origin.hpp"

#include "deck/deck.hpp"
#include "model/mesh.hpp"
#include "results/files/archive.hpp"
#include "results/files/text.hpp"

namespace oth {
namespace {

std::string signature_of(std::string_view name, int number) {
  return fmt::format("{}, format {}", name, number);
}

}  // namespace

void members(auto& archive, Is<Origin> auto& origin) {
  auto& [rules, key, grid, deck, unmeshed, lines, cells] = origin;
  archive(rules, key, grid, deck, unmeshed, lines, cells);
}

std::string deck_seen_from(const std::filesystem::path& folder, const std::string& deck) {
  const auto path = std::filesystem::absolute(deck);
  return (relative(path.parent_path(), folder) / path.filename()).lexically_normal();
}

Origin origin_of(const std::filesystem::path& path, std::string key, const Model& model,
                 const deck::Description& unmeshed) {
  const Point3 sites = model.layout().box.extent();
  Origin origin{.rules = present_rules(),
                .key = std::move(key),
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
    origin.key = stored->key.substr(0, space);
    if (space != std::string::npos) origin.grid = stored->key.substr(space + 1);
  } else {
    return std::nullopt;
  }
  return origin;
}

RecordFile::Identity StoreFormat::identity(const std::filesystem::path& path, RecordFile::Access access,
                                           const Origin& now, const std::string& other_key,
                                           const std::string& remedy) const {
  RecordFile::Identity identity{.signature = signature_of(name, number), .key = pack(now)};
  if (const auto stored = access == RecordFile::Access::create ? std::nullopt : read_origin(path)) {
    if (stored->key != now.key) throw deck::DeckError({path.string()}, other_key, remedy);
    identity = RecordFile::identity_of(path).value();
  }
  identity.other_key = other_key;
  identity.remedy = remedy;
  return identity;
}

}  // namespace oth
