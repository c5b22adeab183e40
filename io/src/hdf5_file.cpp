#include "hdf5_file.hpp"

#include <hdf5.h>

#include <utility>

#include <latko/core/error.hpp>

namespace latko::detail {
namespace {

/// Keeps HDF5 from printing, and then gives the application its own error handler back.
class Quiet {
 public:
  Quiet() {
    H5Eget_auto2(H5E_DEFAULT, &handler_, &data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  Quiet(const Quiet&) = delete;
  Quiet& operator=(const Quiet&) = delete;
  ~Quiet() { H5Eset_auto2(H5E_DEFAULT, handler_, data_); }

 private:
  H5E_auto2_t handler_ = nullptr;
  void* data_ = nullptr;
};

template <class Status>
Status check(Status status) {
  if (status >= 0) return status;
  std::string cause = "an unknown failure";
  const auto take_innermost = [](unsigned depth, const H5E_error2_t* error, void* text) {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_innermost, &cause);
  // A failed system call comes with a page of detail around its cause.
  const std::string mark = "error message = '";
  if (const auto at = cause.find(mark); at != std::string::npos) {
    cause = cause.substr(at + mark.size(), cause.find('\'', at + mark.size()) - at - mark.size());
  }
  throw InputError("HDF5 reports: " + cause);
}

class Handle {
 public:
  Handle(hid_t id) : id_(check(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

Handle type_of(Element element) {
  if (element == Element::real) return H5Tcopy(H5T_NATIVE_DOUBLE);
  if (element == Element::unsigned64) return H5Tcopy(H5T_NATIVE_UINT64);
  Handle type = H5Tcreate(H5T_COMPOUND, 2 * sizeof(double));
  check(H5Tinsert(type, "r", 0, H5T_NATIVE_DOUBLE));
  check(H5Tinsert(type, "i", sizeof(double), H5T_NATIVE_DOUBLE));
  return type;
}

std::vector<hsize_t> native(const Extents& extents) { return {extents.begin(), extents.end()}; }

Handle space_of(const Extents& extents) {
  return H5Screate_simple(static_cast<int>(extents.size()), native(extents).data(), nullptr);
}

Handle selection(hid_t dataset, const Extents& start, const Extents& count) {
  Handle space = H5Dget_space(dataset);
  require(H5Sget_simple_extent_ndims(space) == static_cast<int>(start.size()),
          "a dataset has the wrong number of dimensions");
  check(H5Sselect_hyperslab(space, H5S_SELECT_SET, native(start).data(), nullptr,
                            native(count).data(), nullptr));
  return space;
}

void set_attribute(hid_t file, const std::string& name, hid_t type, const void* value) {
  const Handle space = H5Screate(H5S_SCALAR);
  check(H5Awrite(Handle(H5Acreate2(file, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT)),
                 type, value));
}

}  // namespace

Hdf5File::Hdf5File(const std::filesystem::path& path, Mode mode) {
  const Quiet quiet;
  id_ = check(
      mode == Mode::create
          ? H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT)
          : H5Fopen(path.c_str(), mode == Mode::read ? H5F_ACC_RDONLY : H5F_ACC_RDWR, H5P_DEFAULT));
}

Hdf5File::~Hdf5File() {
  const Quiet quiet;
  if (id_ >= 0) H5Fclose(id_);
}

void Hdf5File::close() {
  const Quiet quiet;
  check(H5Fclose(std::exchange(id_, -1)));
}

void Hdf5File::set_text(const std::string& name, const std::string& value) const {
  const Quiet quiet;
  const Handle type = H5Tcopy(H5T_C_S1);
  check(H5Tset_size(type, H5T_VARIABLE));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  const char* text = value.c_str();
  set_attribute(id_, name, type, static_cast<const void*>(&text));
}

void Hdf5File::set_integer(const std::string& name, std::int64_t value) const {
  const Quiet quiet;
  set_attribute(id_, name, H5T_NATIVE_INT64, &value);
}

std::optional<std::int64_t> Hdf5File::integer(const std::string& name) const {
  const Quiet quiet;
  if (check(H5Aexists(id_, name.c_str())) == 0) return std::nullopt;
  const Handle attribute = H5Aopen(id_, name.c_str(), H5P_DEFAULT);
  require(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) == 1, "its attribute '",
          name, "' is not a single number");
  std::int64_t value = 0;
  check(H5Aread(attribute, H5T_NATIVE_INT64, &value));
  return value;
}

void Hdf5File::create(const std::string& dataset, Element element, const Extents& extents) const {
  const Quiet quiet;
  const Handle created = H5Dcreate2(id_, dataset.c_str(), type_of(element), space_of(extents),
                                    H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
}

Extents Hdf5File::extents(const std::string& dataset) const {
  const Quiet quiet;
  if (check(H5Lexists(id_, dataset.c_str(), H5P_DEFAULT)) == 0) return {};
  const Handle space = H5Dget_space(Handle(H5Dopen2(id_, dataset.c_str(), H5P_DEFAULT)));
  std::vector<hsize_t> sizes(check(H5Sget_simple_extent_ndims(space)));
  check(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
  return {sizes.begin(), sizes.end()};
}

void Hdf5File::write(const std::string& dataset, Element element, const Extents& start,
                     const Extents& count, const void* data) const {
  const Quiet quiet;
  const Handle set = H5Dopen2(id_, dataset.c_str(), H5P_DEFAULT);
  check(H5Dwrite(set, type_of(element), space_of(count), selection(set, start, count), H5P_DEFAULT,
                 data));
  check(H5Dflush(set));
}

void Hdf5File::read(const std::string& dataset, Element element, const Extents& start,
                    const Extents& count, void* data) const {
  const Quiet quiet;
  const Handle set = H5Dopen2(id_, dataset.c_str(), H5P_DEFAULT);
  if (element == Element::complex) {
    // HDF5 would skip members of other names in silence.
    const Handle stored = H5Dget_type(set);
    require(H5Tget_class(stored) == H5T_COMPOUND && H5Tget_member_index(stored, "r") >= 0 &&
                H5Tget_member_index(stored, "i") >= 0,
            "its dataset '", dataset, "' is not complex, with members r and i");
  }
  check(H5Dread(set, type_of(element), space_of(count), selection(set, start, count), H5P_DEFAULT,
                data));
}

}  // namespace latko::detail
