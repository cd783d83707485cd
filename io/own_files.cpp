#include "io/own_files.hpp"

#include <fcntl.h>

#include <algorithm>

#include "io/archive.hpp"
#include "io/record_file.hpp"
#include "results/text.hpp"

namespace oth {
namespace {

constexpr const char* own_files_signature = "oth_cuda files, format 1";

}  // namespace

OwnFiles::OwnFiles(std::filesystem::path folder, std::function<void(const std::string&)> notice)
    : folder_(std::move(folder)), notice_(std::move(notice)) {
  const auto record = RecordFile::identity_of(folder_ / record_name);
  if (!record || record->signature != own_files_signature) return;
  std::vector<std::string> names;
  std::vector<std::vector<Version>> versions;
  unpack(record->key, owner_.deck, owner_.model, owner_.cases, names, versions);
  for (std::size_t i = 0; i < names.size(); ++i) versions_[names[i]] = versions.at(i);
}

bool OwnFiles::is_record(const std::filesystem::path& path) {
  return first_bytes(path, 64).starts_with("oth_cuda files");
}

void OwnFiles::save() const {
  std::vector<std::string> names;
  std::vector<std::vector<Version>> versions;
  for (const auto& [name, recorded] : versions_) {
    names.push_back(name);
    versions.push_back(recorded);
  }
  const RecordFile record(folder_ / record_name, RecordFile::Access::create,
                          {.signature = own_files_signature,
                           .key = pack(owner_.deck, owner_.model, owner_.cases, names, versions)});
}

void OwnFiles::set_owner(Owner owner) {
  const std::lock_guard lock(mutex_);
  owner_ = std::move(owner);
  save();
}

std::vector<std::string> OwnFiles::recorded_names() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> names;
  names.reserve(versions_.size());
  for (const auto& entry : versions_) names.push_back(entry.first);
  return names;
}

const OwnFiles::Version* OwnFiles::present_version(const std::string& name) const {
  const auto path = folder_ / name;
  const auto recorded = versions_.find(name);
  if (recorded == versions_.end() || !is_regular_file(path)) return nullptr;
  const std::uint64_t bytes = file_size(path);
  const auto time = last_write_time(path);
  for (const Version& version : recorded->second) {
    if (version.grows ? bytes < version.bytes : bytes != version.bytes) continue;
    auto& [seen_time, seen] = seen_[name];
    if (seen_time != time || seen.bytes != version.bytes) {
      seen = {version.bytes, file_checksum(path, version.bytes)};
      seen_time = time;
    }
    if (seen.checksum == version.checksum) return &version;
  }
  return nullptr;
}

OwnFiles::State OwnFiles::state(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  if (!holds_data(folder_ / name)) return State::absent;
  if (!versions_.contains(name)) return State::unrecorded;
  return present_version(name) != nullptr ? State::own : State::changed;
}

void OwnFiles::write(const std::string& name, const std::vector<std::string_view>& pieces) {
  const PendingFile pending(folder_ / name);
  pending.write(pieces);
  commit(pending);
}

void OwnFiles::commit(const PendingFile& pending) {
  const std::string name = pending.target().filename();
  const std::uint64_t bytes = file_size(pending.path());
  const Version written{bytes, file_checksum(pending.path(), bytes)};
  const auto time = last_write_time(pending.path());

  const std::lock_guard lock(mutex_);
  std::vector versions{written};
  if (const Version* earlier = present_version(name)) {
    versions.push_back(*earlier);
  } else if (holds_data(pending.target())) {
    set_aside(name);
    notice_(fmt::format("{} was in the way, and is moved into {}", pending.target().string(),
                        (folder_ / aside_name).string()));
  }
  versions_[name] = std::move(versions);
  save();
  pending.commit();
  seen_[name] = {time, written};
}

void OwnFiles::enter(const std::string& name, bool grows) {
  const std::lock_guard lock(mutex_);
  const auto path = folder_ / name;
  if (!is_regular_file(path)) return;
  const std::uint64_t bytes = file_size(path);
  versions_[name] = {{bytes, file_checksum(path, bytes), grows}};
  save();
}

void OwnFiles::remove(const std::string& name) {
  const std::lock_guard lock(mutex_);
  const State now = state(name);
  if (now == State::own) std::filesystem::remove(folder_ / name);
  if ((now == State::own || now == State::absent) && versions_.erase(name) > 0) save();
}

void OwnFiles::set_aside(const std::string& name) {
  const std::lock_guard lock(mutex_);
  const auto aside = folder_ / aside_name;
  create_directory(aside);
  const std::filesystem::path file = name;
  auto target = aside / file;
  for (int number = 2; exists(target); ++number) {
    target = aside / fmt::format("{}-{}{}", file.stem().string(), number, file.extension().string());
  }
  rename(folder_ / file, target);
}

}  // namespace oth
