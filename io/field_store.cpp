#include "io/field_store.hpp"

#include "deck/deck.hpp"
#include "io/archive.hpp"

namespace oth {
namespace {

RecordFile::BodyPiece in_elements(const FieldStore::Piece& work) {
  return [&work](std::span<char> piece, std::uint64_t offset) {
    work({reinterpret_cast<Complex*>(piece.data()), piece.size() / sizeof(Complex)},
         offset / sizeof(Complex));
  };
}

}  // namespace

FieldStore::FieldStore(const std::filesystem::path& path, RecordFile::Access access, const Model& model,
                       const deck::Description& unmeshed)
    : now_(origin_of(path, deck::fingerprint, model, unmeshed)),
      file_(path, access,
            format.identity(path, access, now_,
                            "these fields belong to another model: the mesh, bodies, materials, sources or "
                            "frequencies differ from those of " +
                                unmeshed.where.file,
                            "Solve the deck again with -solver, or run the deck.yaml that the solve wrote")),
      stored_(format.read_origin(path).value()),
      field_bytes_(model.layout().size() * sizeof(Complex)) {
  for (RecordFile::Record& record : file_.take_records()) {
    if (is_accuracy_record(record.head)) continue;
    Archive<Unpacker> head{{record.head}};
    SolveKey key;
    SolveReport report;
    head(key.hz, key.source);
    if (!outdated()) head(report);
    entries_[key] = {std::move(report), std::move(record)};
  }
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
