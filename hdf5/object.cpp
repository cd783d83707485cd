#include "hdf5/object.hpp"

#include <hdf5.h>

#include <cerrno>
#include <utility>

namespace oth {
namespace {

template <class T>
hid_t native_type() {
  return std::is_same_v<T, int> ? H5T_NATIVE_INT : H5T_NATIVE_DOUBLE;
}

hid_t unlocked_access() {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_file_locking(access, false, true);
  errno = 0;
  return access;
}

}  // namespace

void skip_hdf5_exit_handler() { H5dont_atexit(); }

Hdf5Lock::Hdf5Lock() {
  static std::mutex mutex;
  lock_ = std::unique_lock(mutex);
  H5Eget_auto2(H5E_DEFAULT, &printer_, &stream_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Hdf5Lock::~Hdf5Lock() { H5Eset_auto2(H5E_DEFAULT, printer_, stream_); }

Hdf5Object::Hdf5Object(std::int64_t id, Failure failure) : id_(id), failure_(std::move(failure)) {
  check(id);
}

Hdf5Object::Hdf5Object(Hdf5Object&& other) noexcept
    : id_(std::exchange(other.id_, H5I_INVALID_HID)), failure_(std::move(other.failure_)) {}

Hdf5Object::~Hdf5Object() {
  if (id_ >= 0) H5Idec_ref(id_);
}

void Hdf5Object::close() { check(H5Fclose(std::exchange(id_, H5I_INVALID_HID))); }

void Hdf5Object::check(std::int64_t status) const {
  if (status >= 0) return;
  if (errno == 0) errno = EIO;
  failure_();
}

Hdf5Object Hdf5Object::create_file(const std::filesystem::path& path, const Failure& failure) {
  const Hdf5Object access(unlocked_access(), failure);
  // A small dataset would otherwise be written when it is closed, where a failure goes unseen.
  access.check(H5Pset_sieve_buf_size(access.id_, 0));
  return access.adopt(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.id_));
}

Hdf5Object Hdf5Object::open_file(const std::filesystem::path& path, const Failure& failure) {
  const Hdf5Object access(unlocked_access(), failure);
  return access.adopt(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.id_));
}

bool Hdf5Object::contains(const std::string& path) const {
  return H5Lexists(id_, path.c_str(), H5P_DEFAULT) > 0;
}

Hdf5Object Hdf5Object::space(const Shape& shape) const {
  const std::vector<hsize_t> sizes(shape.begin(), shape.end());
  return adopt(H5Screate_simple(sizes.size(), sizes.data(), nullptr));
}

Hdf5Object Hdf5Object::text_type() const {
  Hdf5Object type = adopt(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type.id_, H5T_VARIABLE));
  check(H5Tset_cset(type.id_, H5T_CSET_UTF8));
  return type;
}

Hdf5Object Hdf5Object::making_parents() const {
  Hdf5Object properties = adopt(H5Pcreate(H5P_LINK_CREATE));
  check(H5Pset_create_intermediate_group(properties.id_, 1));
  return properties;
}

Hdf5Object Hdf5Object::create_group(const std::string& path) const {
  return adopt(H5Gcreate2(id_, path.c_str(), making_parents().id_, H5P_DEFAULT, H5P_DEFAULT));
}

Hdf5Object Hdf5Object::new_dataset(const std::string& path, std::int64_t type, const Shape& shape) const {
  return adopt(
      H5Dcreate2(id_, path.c_str(), type, space(shape).id_, making_parents().id_, H5P_DEFAULT, H5P_DEFAULT));
}

template <class T>
Hdf5Object Hdf5Object::create_dataset(const std::string& path, const Shape& shape) const {
  return new_dataset(path, native_type<T>(), shape);
}

Hdf5Object Hdf5Object::open_dataset(const std::string& path) const {
  return adopt(H5Dopen2(id_, path.c_str(), H5P_DEFAULT));
}

Hdf5Object Hdf5Object::select_rows(std::size_t values, std::size_t first_row) const {
  Hdf5Object selection = adopt(H5Dget_space(id_));
  std::vector<hsize_t> count(H5Sget_simple_extent_ndims(selection.id_));
  check(H5Sget_simple_extent_dims(selection.id_, count.data(), nullptr));
  count[0] = values / (H5Sget_simple_extent_npoints(selection.id_) / count[0]);
  std::vector<hsize_t> start(count.size());
  start[0] = first_row;
  check(H5Sselect_hyperslab(selection.id_, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
  return selection;
}

template <class T>
void Hdf5Object::write_rows(std::span<const T> values, std::size_t first_row) const {
  check(H5Dwrite(id_, native_type<T>(), space({values.size()}).id_, select_rows(values.size(), first_row).id_,
                 H5P_DEFAULT, values.data()));
}

void Hdf5Object::read_rows(std::span<double> values, std::size_t first_row) const {
  check(H5Dread(id_, H5T_NATIVE_DOUBLE, space({values.size()}).id_, select_rows(values.size(), first_row).id_,
                H5P_DEFAULT, values.data()));
}

template Hdf5Object Hdf5Object::create_dataset<int>(const std::string&, const Shape&) const;
template Hdf5Object Hdf5Object::create_dataset<double>(const std::string&, const Shape&) const;
template void Hdf5Object::write_rows(std::span<const int>, std::size_t) const;
template void Hdf5Object::write_rows(std::span<const double>, std::size_t) const;

void Hdf5Object::new_attribute(const char* name, std::int64_t type, const void* value) const {
  const Hdf5Object scalar = adopt(H5Screate(H5S_SCALAR));
  const Hdf5Object attribute = adopt(H5Acreate2(id_, name, type, scalar.id_, H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute.id_, type, value));
}

void Hdf5Object::set_attribute(const char* name, int value) const {
  new_attribute(name, H5T_NATIVE_INT, &value);
}

void Hdf5Object::set_attribute(const char* name, double value) const {
  new_attribute(name, H5T_NATIVE_DOUBLE, &value);
}

void Hdf5Object::set_attribute(const char* name, const std::string& value) const {
  const char* const text = value.c_str();
  new_attribute(name, text_type().id_, static_cast<const void*>(&text));
}

void Hdf5Object::set_names(const std::string& path, const std::vector<std::string>& names) const {
  std::vector<const char*> texts;
  texts.reserve(names.size());
  for (const std::string& name : names) texts.push_back(name.c_str());
  const Hdf5Object type = text_type();
  check(H5Dwrite(new_dataset(path, type.id_, {names.size()}).id_, type.id_, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                 static_cast<const void*>(texts.data())));
}

}  // namespace oth
