#include "results/files/field_store.hpp"

#include <fcntl.h>

#include "deck/deck.hpp"
#include "model/mesh.hpp"
#include "results/files/archive.hpp"
#include "results/files/text.hpp"

namespace oth {
namespace {

constexpr std::string_view field_store_kind = "oth_cuda fields";

RecordFile::Identity field_store_identity(const Model& model) {
  const Point3 sites = model.layout().box.extent();
  return {.signature = fmt::format("{}, format 1", field_store_kind),
          .key = fmt::format("{} {}x{}x{} {}", deck::fingerprint(model.description()), sites[0], sites[1],
                             sites[2], model.mesh().outermost),
          .other_key =
              "these fields belong to another model: the mesh, bodies, materials, sources or "
              "frequencies differ from those of " +
              model.description().where.file,
          .remedy =
              "Solve the deck again with -solver. An automatic mesh grows round new planes and probes: to "
              "keep it, add them to the deck.yaml that the solve wrote"};
}

RecordFile::BodyPiece in_elements(const FieldStore::Piece& work) {
  return [&work](std::span<char> piece, std::uint64_t offset) {
    work({reinterpret_cast<Complex*>(piece.data()), piece.size() / sizeof(Complex)},
         offset / sizeof(Complex));
  };
}

}  // namespace

FieldStore::FieldStore(const std::filesystem::path& path, RecordFile::Access access, const Model& model)
    : file_(path, access, field_store_identity(model)),
      field_bytes_(model.layout().size() * sizeof(Complex)) {
  for (RecordFile::Record& record : file_.take_records()) {
    SolveKey key;
    SolveReport report;
    unpack(record.head, key.hz, key.source, report);
    entries_[key] = {std::move(report), std::move(record)};
  }
}

bool FieldStore::is_one(const std::filesystem::path& path) {
  std::string start(field_store_kind.size(), '\0');
  return OpenFile(path, O_RDONLY).read(start, 0) && start == field_store_kind;
}

const SolveReport* FieldStore::find(const SolveKey& key) const {
  const auto entry = entries_.find(key);
  return entry == entries_.end() ? nullptr : &entry->second.report;
}

void FieldStore::load(const SolveKey& key, const Piece& take) const {
  const RecordFile::Record& record = entries_.at(key).record;
  if (record.body_bytes != field_bytes_) throw std::out_of_range("a stored field has the wrong size");
  file_.read_body(record, in_elements(take));
}

void FieldStore::save(const SolveKey& key, const SolveReport& report, const Piece& fill) {
  file_.append(pack(key.hz, key.source, report), field_bytes_, in_elements(fill));
}

}  // namespace oth
