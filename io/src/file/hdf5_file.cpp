#include "hdf5_file.hpp"

#include <hdf5.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <utility>

#include "shared_file.hpp"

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

Handle text_type() {
  Handle type = H5Tcopy(H5T_C_S1);
  check(H5Tset_size(type, H5T_VARIABLE));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

Handle create_dataset(hid_t file, const std::string& name, hid_t type, const Extents& extents) {
  const Handle links = H5Pcreate(H5P_LINK_CREATE);
  check(H5Pset_create_intermediate_group(links, 1));
  return H5Dcreate2(file, name.c_str(), type, space_of(extents), links, H5P_DEFAULT, H5P_DEFAULT);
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

std::vector<std::string> attribute_names(hid_t file) {
  std::vector<std::string> names;
  const auto add_name = [](hid_t /*file*/, const char* name, const H5A_info_t* /*info*/,
                           void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return herr_t{0};
  };
  check(H5Aiterate2(file, H5_INDEX_NAME, H5_ITER_INC, nullptr, add_name, &names));
  return names;
}

/// Reserves this much more disk space.
void reserve(const std::filesystem::path& path, std::uint64_t bytes) {
  reserve_file(path, std::filesystem::file_size(path) + bytes);
}

/// HDF5 locks each file that it opens, and gives up where the file system has no locks.
void do_without_locks([[maybe_unused]] hid_t access) {
#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && H5_VERS_MINOR == 10)
  check(H5Pset_file_locking(access, false, true));
#else
  setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0);
#endif
}

}  // namespace

Hdf5File::Hdf5File(std::filesystem::path path, Mode mode) : path_(std::move(path)), mode_(mode) {
  constexpr std::size_t kRoomForMetadata = 16384;
  const Quiet quiet;
  const Handle access = H5Pcreate(H5P_FILE_ACCESS);
  if (lacks_locks(path_)) do_without_locks(access);
  if (mode == Mode::create) {
    check(H5Pset_fapl_core(access, kRoomForMetadata, false));
    id_ = check(H5Fcreate(path_.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access));
    return;
  }
  if (mode == Mode::update) {
    reserve(path_, kRoomForMetadata);
    check(H5Pset_sieve_buf_size(access, 0));
  }
  id_ = check(H5Fopen(path_.c_str(), mode == Mode::read ? H5F_ACC_RDONLY : H5F_ACC_RDWR, access));
}

Hdf5File::~Hdf5File() {
  const Quiet quiet;
  if (id_ >= 0) H5Fclose(id_);
}

void Hdf5File::close() {
  const Quiet quiet;
  std::string image;
  if (mode_ == Mode::create) {
    check(H5Fflush(id_, H5F_SCOPE_GLOBAL));
    image.resize(check(H5Fget_file_image(id_, nullptr, 0)));
    check(H5Fget_file_image(id_, image.data(), image.size()));
  }
  check(H5Fclose(std::exchange(id_, -1)));
  if (mode_ != Mode::create) return;
  std::ofstream file(path_, std::ios::binary);
  check_system(!(file << image << std::flush).fail());
}

void Hdf5File::set_text(const std::string& name, const std::string& value) const {
  const Quiet quiet;
  const char* text = value.c_str();
  set_attribute(id_, name, text_type(), static_cast<const void*>(&text));
}

void Hdf5File::set_integer(const std::string& name, std::int64_t value) const {
  const Quiet quiet;
  set_attribute(id_, name, H5T_NATIVE_INT64, &value);
}

std::optional<std::int64_t> Hdf5File::integer(const std::string& name) const {
  const Quiet quiet;
  if (check(H5Aexists(id_, name.c_str())) == 0) return std::nullopt;
  const Handle attribute = H5Aopen(id_, name.c_str(), H5P_DEFAULT);
  require(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) == 1,
          "its attribute '{}' is not a single number", name);
  std::int64_t value = 0;
  check(H5Aread(attribute, H5T_NATIVE_INT64, &value));
  return value;
}

std::map<std::string, std::string> Hdf5File::texts() const {
  const Quiet quiet;
  std::map<std::string, std::string> result;
  for (const std::string& name : attribute_names(id_)) {
    const Handle attribute = H5Aopen(id_, name.c_str(), H5P_DEFAULT);
    const Handle type = H5Aget_type(attribute);
    if (H5Tis_variable_str(type) <= 0 ||
        H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1)
      continue;
    char* text = nullptr;
    check(H5Aread(attribute, type, static_cast<void*>(&text)));
    result[name] = text == nullptr ? "" : text;
    H5free_memory(text);
  }
  return result;
}

void Hdf5File::check_version(const std::string& name, std::int64_t latest) const {
  const std::int64_t version = integer(name).value_or(latest);
  require(version >= 1 && version <= latest,
          "it has format version {}, and this latko reads up to {}; use a newer latko", version,
          latest);
}

std::size_t Hdf5File::entries() const {
  const Quiet quiet;
  H5G_info_t root{};
  check(H5Gget_info(id_, &root));
  return root.nlinks + attribute_names(id_).size();
}

std::vector<std::string> Hdf5File::members(const std::string& group) const {
  const Quiet quiet;
  std::vector<std::string> names;
  const auto add_name = [](hid_t /*group*/, const char* name, const H5L_info_t* /*info*/,
                           void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return herr_t{0};
  };
  check(H5Literate(Handle(H5Gopen2(id_, group.c_str(), H5P_DEFAULT)), H5_INDEX_NAME, H5_ITER_INC,
                   nullptr, add_name, &names));
  return names;
}

std::vector<std::string> Hdf5File::datasets() const {
  const Quiet quiet;
  std::vector<std::string> names;
  for (const std::string& name : members("/")) {
    if (H5Iget_type(Handle(H5Oopen(id_, name.c_str(), H5P_DEFAULT))) == H5I_DATASET)
      names.push_back(name);
  }
  return names;
}

void Hdf5File::add_array(const std::string& dataset, Element element, const Extents& extents,
                         const void* data) const {
  const Quiet quiet;
  const Handle created = create_dataset(id_, dataset, type_of(element), extents);
  if (std::count(extents.begin(), extents.end(), 0) == 0)
    write(dataset, element, Extents(extents.size(), 0), extents, data);
}

void Hdf5File::add_texts(const std::string& dataset, const std::vector<std::string>& texts) const {
  const Quiet quiet;
  const Handle set = create_dataset(id_, dataset, text_type(), Extents(1, texts.size()));
  std::vector<const char*> pointers;
  pointers.reserve(texts.size());
  for (const std::string& text : texts) pointers.push_back(text.c_str());
  if (texts.empty()) return;
  check(H5Dwrite(set, text_type(), H5S_ALL, H5S_ALL, H5P_DEFAULT,
                 static_cast<const void*>(pointers.data())));
}

std::vector<std::string> Hdf5File::read_texts(const std::string& dataset) const {
  const Quiet quiet;
  const Handle set = H5Dopen2(id_, dataset.c_str(), H5P_DEFAULT);
  const auto count =
      static_cast<std::size_t>(check(H5Sget_simple_extent_npoints(Handle(H5Dget_space(set)))));
  require(count <= std::filesystem::file_size(path_), "its dataset '{}' is damaged", dataset);
  std::vector<char*> pointers(count);
  if (count > 0) {
    check(H5Dread(set, text_type(), H5S_ALL, H5S_ALL, H5P_DEFAULT,
                  static_cast<void*>(pointers.data())));
  }
  std::vector<std::string> texts;
  for (char* text : pointers) {
    texts.emplace_back(text == nullptr ? "" : text);
    H5free_memory(text);
  }
  return texts;
}

std::uint64_t Hdf5File::allocate(const std::string& dataset, Element element,
                                 const Extents& extents) const {
  const Quiet quiet;
  const Handle space = space_of(extents);
  reserve(path_, H5Sget_simple_extent_npoints(space) * H5Tget_size(type_of(element)));
  const Handle creation = H5Pcreate(H5P_DATASET_CREATE);
  check(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
  check(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  const Handle set =
      H5Dcreate2(id_, dataset.c_str(), type_of(element), space, H5P_DEFAULT, creation, H5P_DEFAULT);
  const haddr_t offset = H5Dget_offset(set);
  require(offset != HADDR_UNDEF, "HDF5 gave the dataset '{}' no room", dataset);
  return offset;
}

Extents Hdf5File::extents(const std::string& dataset) const {
  const Quiet quiet;
  if (check(H5Lexists(id_, dataset.c_str(), H5P_DEFAULT)) == 0) return {};
  const Handle space = H5Dget_space(Handle(H5Dopen2(id_, dataset.c_str(), H5P_DEFAULT)));
  std::vector<hsize_t> sizes(check(H5Sget_simple_extent_ndims(space)));
  check(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
  return {sizes.begin(), sizes.end()};
}

bool Hdf5File::is_complex(const std::string& dataset) const {
  const Quiet quiet;
  const Handle type = H5Dget_type(Handle(H5Dopen2(id_, dataset.c_str(), H5P_DEFAULT)));
  return H5Tget_class(type) == H5T_COMPOUND && H5Tget_member_index(type, "r") >= 0 &&
         H5Tget_member_index(type, "i") >= 0;
}

std::optional<std::uint64_t> Hdf5File::plain_offset(const std::string& dataset,
                                                    Element element) const {
  const Quiet quiet;
  // A link of another kind may lead into another file.
  H5L_info_t link{};
  check(H5Lget_info(id_, dataset.c_str(), &link, H5P_DEFAULT));
  if (link.type != H5L_TYPE_HARD) return std::nullopt;
  const Handle set = H5Dopen2(id_, dataset.c_str(), H5P_DEFAULT);
  const Handle creation = H5Dget_create_plist(set);
  const bool is_plain = H5Pget_layout(creation) == H5D_CONTIGUOUS &&
                        H5Pget_external_count(creation) == 0 && H5Dget_storage_size(set) > 0 &&
                        H5Tequal(Handle(H5Dget_type(set)), type_of(element)) > 0;
  const haddr_t offset = is_plain ? H5Dget_offset(set) : HADDR_UNDEF;
  if (offset == HADDR_UNDEF) return std::nullopt;
  return offset;
}

void Hdf5File::write(const std::string& dataset, Element element, const Extents& start,
                     const Extents& count, const void* data) const {
  const Quiet quiet;
  const Handle set = H5Dopen2(id_, dataset.c_str(), H5P_DEFAULT);
  if (mode_ == Mode::update && H5Dget_storage_size(set) == 0)
    reserve(path_, H5Sget_simple_extent_npoints(Handle(H5Dget_space(set))) *
                       H5Tget_size(type_of(element)));
  check(H5Dwrite(set, type_of(element), space_of(count), selection(set, start, count), H5P_DEFAULT,
                 data));
  check(H5Dflush(set));
}

void Hdf5File::read(const std::string& dataset, Element element, const Extents& start,
                    const Extents& count, void* data) const {
  const Quiet quiet;
  const Handle set = H5Dopen2(id_, dataset.c_str(), H5P_DEFAULT);
  // HDF5 would skip members of other names in silence.
  require(element != Element::complex || is_complex(dataset),
          "its dataset '{}' is not complex, with members r and i", dataset);
  check(H5Dread(set, type_of(element), space_of(count), selection(set, start, count), H5P_DEFAULT,
                data));
}

void edit_hdf5(const StagedFile& staged, int rank, Hdf5File::Mode mode,
               const std::function<void(const Hdf5File&)>& work) {
  staged.write_on(rank, [&](const std::filesystem::path& temporary) {
    Hdf5File file(temporary, mode);
    work(file);
    file.close();
  });
}

}  // namespace latko::detail
