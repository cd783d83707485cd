#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <span>
#include <string>
#include <vector>

namespace oth {

/// HDF5 may have been built for one thread. Hold this while using it.
std::unique_lock<std::mutex> lock_hdf5();

/// An open HDF5 file, group or dataset. A failure throws ResourceError. Files are never locked, since many
/// cluster file systems cannot do it, and each is written under a private name in any case.
class Hdf5Object {
 public:
  using Shape = std::vector<std::size_t>;

  /// `shown_as` names the file in messages.
  static Hdf5Object create_file(const std::filesystem::path& path, const std::filesystem::path& shown_as);
  static Hdf5Object open_file(const std::filesystem::path& path);

  Hdf5Object(Hdf5Object&& other) noexcept;
  ~Hdf5Object();
  /// Of a file, after all else in it. Unlike the destructor, it reports a failure.
  void close();

  /// Paths may be of several levels. Missing groups are made on the way.
  bool contains(const std::string& path) const;
  Hdf5Object create_group(const std::string& path) const;
  /// T is double or int.
  template <class T>
  Hdf5Object create_dataset(const std::string& path, const Shape& shape) const;
  Hdf5Object open_dataset(const std::string& path) const;

  /// Fills whole rows of a dataset's first dimension.
  template <class T>
  void write_rows(std::span<const T> values, std::size_t first_row = 0) const;
  void read_rows(std::span<double> values, std::size_t first_row) const;

  void set_attribute(const char* name, int value) const;
  void set_attribute(const char* name, double value) const;
  void set_attribute(const char* name, const std::string& value) const;
  void set_names(const std::string& path, const std::vector<std::string>& names) const;

 private:
  Hdf5Object(std::int64_t id, std::filesystem::path file, const char* action);
  /// Takes over what a call to the library returned.
  Hdf5Object adopt(std::int64_t id) const { return {id, file_, action_}; }
  void check(std::int64_t status) const;
  Hdf5Object space(const Shape& shape) const;
  Hdf5Object select_rows(std::size_t values, std::size_t first_row) const;
  Hdf5Object text_type() const;
  Hdf5Object making_parents() const;
  Hdf5Object new_dataset(const std::string& path, std::int64_t type, const Shape& shape) const;
  void new_attribute(const char* name, std::int64_t type, const void* value) const;

  std::int64_t id_;
  std::filesystem::path file_;
  /// "read" or "write", for messages.
  const char* action_;
};

}  // namespace oth
