#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <vector>

namespace oth {

/// For a program, before it uses HDF5, whose exit handler crashes on a file whose closing met a full disk.
void skip_hdf5_exit_handler();

/// Hold this while using HDF5, which may have been built for one thread. It also keeps HDF5 from printing its
/// own account of a failure.
class Hdf5Lock {
 public:
  Hdf5Lock();
  ~Hdf5Lock();

 private:
  std::unique_lock<std::mutex> lock_;
  int (*printer_)(std::int64_t, void*) = nullptr;
  void* stream_ = nullptr;
};

/// Anything open in HDF5: a file, a group, a dataset, a type. Files are never locked, since many cluster file
/// systems cannot do it, and each is written under a private name in any case.
class Hdf5Object {
 public:
  using Shape = std::vector<std::size_t>;
  /// Throws when a call on the file fails, with `errno` set.
  using Failure = std::function<void()>;

  static Hdf5Object create_file(const std::filesystem::path& path, const Failure& failure);
  static Hdf5Object open_file(const std::filesystem::path& path, const Failure& failure);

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

  /// For other calls to the library, and to take over what they return.
  std::int64_t id() const { return id_; }
  Hdf5Object adopt(std::int64_t id) const { return {id, failure_}; }
  Hdf5Object space(const Shape& shape) const;

 private:
  Hdf5Object(std::int64_t id, Failure failure);
  void check(std::int64_t status) const;
  Hdf5Object select_rows(std::size_t values, std::size_t first_row) const;
  Hdf5Object text_type() const;
  Hdf5Object making_parents() const;
  Hdf5Object new_dataset(const std::string& path, std::int64_t type, const Shape& shape) const;
  void new_attribute(const char* name, std::int64_t type, const void* value) const;

  std::int64_t id_;
  Failure failure_;
};

}  // namespace oth
