#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "io/atomic_file.hpp"

namespace oth {

/// A binary file that only grows, one checked record at a time. A record that was cut short by a kill or a
/// full disk is as if never written, so the file is whole at every moment.
class RecordFile {
 public:
  enum class Access { create, extend, read };

  /// What a file must be to be opened. A mismatch throws deck::DeckError.
  struct Identity {
    /// The first line, with the kind of file and its format version.
    std::string signature;
    /// Stands for what the records were computed from.
    std::string key;
    /// The cause and the remedy to give when the key differs.
    std::string other_key;
    std::string remedy;
  };

  /// A head that is held in memory, and a body of any size that is not.
  struct Record {
    std::string head;
    std::uint64_t body_offset = 0;
    std::uint64_t body_bytes = 0;
    std::uint64_t body_check = 0;
  };

  /// Fills or takes the piece of a body at an offset. Pieces are aligned and sized for any kind of number.
  using BodyPiece = std::function<void(std::span<char> piece, std::uint64_t offset)>;

  RecordFile(const std::filesystem::path& path, Access access, Identity identity);
  /// The signature and the key of a file. Nothing if it is missing, of another kind, or damaged there.
  static std::optional<Identity> identity_of(const std::filesystem::path& path);

  /// Hands over the records that the file held when it was opened.
  std::vector<Record> take_records() { return std::move(records_); }
  void append(std::string_view head, std::uint64_t body_bytes = 0, const BodyPiece& fill = {});
  /// Throws deck::DeckError if the body is damaged.
  void read_body(const Record& record, const BodyPiece& take) const;

 private:
  void scan();

  std::filesystem::path path_;
  Identity identity_;
  OpenFile file_;
  std::vector<Record> records_;
  std::uint64_t end_ = 0;
  std::chrono::steady_clock::time_point last_sync_ = std::chrono::steady_clock::now();
};

/// Of the first so many bytes of any file.
std::uint64_t file_checksum(const std::filesystem::path& path, std::uint64_t bytes);

}  // namespace oth
