#include "io/record_file.hpp"

#include <fcntl.h>

#include <algorithm>

#include "text/error.hpp"

// The signature line is followed by records, of which the first has the key for its head. A record is
// RecordSizes, the head, the body and RecordChecks.
namespace oth {
namespace {

struct RecordSizes {
  std::uint64_t head = 0;
  std::uint64_t body = 0;
};

struct RecordChecks {
  std::uint64_t head = 0;
  std::uint64_t body = 0;
};

constexpr std::uint64_t piece_bytes = std::uint64_t{16} << 20;
/// Work that would take less than this to do again is not worth a wait for the disk.
constexpr std::chrono::seconds sync_interval{5};

template <class T>
std::span<char> bytes_of(T& value) {
  return {reinterpret_cast<char*>(&value), sizeof value};
}

std::string_view as_text(std::span<const char> bytes) { return {bytes.data(), bytes.size()}; }

std::uint64_t checksum(std::string_view bytes) { return std::hash<std::string_view>{}(bytes); }

/// Calls `work` on each piece of a body, and returns the checksum of what it leaves in them.
std::uint64_t for_each_piece(std::uint64_t body_bytes, const RecordFile::BodyPiece& work) {
  std::vector<char> buffer(std::min(body_bytes, piece_bytes));
  std::uint64_t check = 0;
  for (std::uint64_t offset = 0; offset < body_bytes; offset += piece_bytes) {
    const std::span piece(buffer.data(), std::min(piece_bytes, body_bytes - offset));
    work(piece, offset);
    check = 31 * check + checksum(as_text(piece));
  }
  return check;
}

std::filesystem::path created_if_asked(const std::filesystem::path& path, RecordFile::Access access,
                                       const RecordFile::Identity& identity) {
  if (access == RecordFile::Access::create) {
    RecordSizes sizes{identity.key.size(), 0};
    RecordChecks checks{checksum(identity.key), 0};
    write_atomically(
        path, {identity.signature, "\n", as_text(bytes_of(sizes)), identity.key, as_text(bytes_of(checks))});
  }
  return path;
}

}  // namespace

RecordFile::RecordFile(const std::filesystem::path& path, Access access, Identity identity)
    : path_(path),
      identity_(std::move(identity)),
      file_(created_if_asked(path, access, identity_), access == Access::read ? O_RDONLY : O_RDWR) {
  std::string first_line(identity_.signature.size() + 1, '\0');
  if (file_.read(first_line, 0) && first_line == identity_.signature + "\n") {
    end_ = first_line.size();
    scan();
  }
  if (records_.empty()) {
    throw deck::DeckError({path.string()}, "this is not a file of the kind '" + identity_.signature + "'",
                          identity_.remedy);
  }
  if (records_.front().head != identity_.key) {
    throw deck::DeckError({path.string()}, identity_.other_key, identity_.remedy);
  }
  records_.erase(records_.begin());
  if (access == Access::extend) file_.truncate(end_);
}

std::optional<RecordFile::Identity> RecordFile::identity_of(const std::filesystem::path& path) {
  constexpr std::size_t longest_signature = 64;
  const std::string start = first_bytes(path, longest_signature);
  const std::size_t line_end = start.find('\n');
  if (line_end == std::string::npos) return std::nullopt;
  const OpenFile file(path, O_RDONLY);
  RecordSizes sizes;
  if (!file.read(bytes_of(sizes), line_end + 1) || sizes.head > file.size() || sizes.body != 0)
    return std::nullopt;
  const std::uint64_t key_offset = line_end + 1 + sizeof sizes;
  std::string key(sizes.head, '\0');
  RecordChecks checks;
  if (!file.read(key, key_offset) || !file.read(bytes_of(checks), key_offset + sizes.head) ||
      checks.head != checksum(key)) {
    return std::nullopt;
  }
  return Identity{.signature = start.substr(0, line_end), .key = std::move(key)};
}

void RecordFile::scan() {
  const std::uint64_t size = file_.size();
  for (RecordSizes sizes; file_.read(bytes_of(sizes), end_) && sizes.head <= size && sizes.body <= size;) {
    const std::uint64_t head_offset = end_ + sizeof sizes;
    Record record{std::string(sizes.head, '\0'), head_offset + sizes.head, sizes.body};
    RecordChecks checks;
    if (!file_.read(record.head, head_offset) ||
        !file_.read(bytes_of(checks), record.body_offset + sizes.body) ||
        checks.head != checksum(record.head)) {
      return;
    }
    record.body_check = checks.body;
    end_ = record.body_offset + sizes.body + sizeof checks;
    records_.push_back(std::move(record));
  }
}

void RecordFile::append(std::string_view head, std::uint64_t body_bytes, const BodyPiece& fill) {
  std::uint64_t position = end_;
  const auto write = [&](std::span<const char> bytes) {
    file_.write(as_text(bytes), position);
    position += bytes.size();
  };
  try {
    RecordSizes sizes{head.size(), body_bytes};
    write(bytes_of(sizes));
    write(head);
    RecordChecks checks{checksum(head), for_each_piece(body_bytes, [&](std::span<char> piece, auto offset) {
                          fill(piece, offset);
                          write(piece);
                        })};
    write(bytes_of(checks));
  } catch (...) {
    file_.truncate(end_);  // Gives a full disk its room back.
    throw;
  }
  end_ = position;
  if (std::chrono::steady_clock::now() - last_sync_ > sync_interval) {
    file_.sync();
    last_sync_ = std::chrono::steady_clock::now();
  }
}

void RecordFile::read_body(const Record& record, const BodyPiece& take) const {
  bool whole = true;
  const std::uint64_t check = for_each_piece(record.body_bytes, [&](std::span<char> piece, auto offset) {
    whole = whole && file_.read(piece, record.body_offset + offset);
    take(piece, offset);
  });
  if (!whole || check != record.body_check) {
    throw deck::DeckError({path_.string()}, "the file is damaged", identity_.remedy);
  }
}

std::uint64_t file_checksum(const std::filesystem::path& path, std::uint64_t bytes) {
  const OpenFile file(path, O_RDONLY);
  return for_each_piece(bytes, [&](std::span<char> piece, auto offset) { file.read(piece, offset); });
}

}  // namespace oth
