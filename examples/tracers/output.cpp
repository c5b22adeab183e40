#include "output.hpp"

#include <hdf5.h>

#include <filesystem>
#include <stdexcept>
#include <utility>

#include <latko/core/profiler.hpp>

namespace tracers {
namespace {

constexpr int kFormatVersion = 1;

bool write_array(hid_t parent, const char* name, const std::vector<hsize_t>& extents, hid_t type,
                 const void* values) {
  const hid_t space = H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr);
  const hid_t set = H5Dcreate2(parent, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  const bool written = set >= 0 && H5Dwrite(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0;
  H5Sclose(space);
  return H5Dclose(set) >= 0 && written;
}

bool holds_snapshots(const std::string& path) {
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  const bool has_version = file >= 0 && H5Lexists(file, "format_version", H5P_DEFAULT) > 0;
  H5Fclose(file);
  return has_version;
}

}  // namespace

Output::Output(std::string path, const Settings& settings)
    : path_(std::move(path)), settings_(settings) {
  const latko::Region region("output", latko::RegionKind::files);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  if (std::filesystem::is_regular_file(path_) && !std::filesystem::is_empty(path_) &&
      !holds_snapshots(path_))
    throw std::runtime_error("'" + path_ + "' holds other data; choose another name");
  file_ = H5Fcreate(path_.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  if (file_ < 0 || !write_array(file_, "format_version", {1}, H5T_NATIVE_INT, &kFormatVersion))
    throw std::runtime_error("cannot create '" + path_ + "'");
}

Output::~Output() { H5Fclose(file_); }

void Output::write(int step, const Ocean& ocean) {
  const latko::Region region("output", latko::RegionKind::files);
  ocean.copy_to(snapshot_);
  const std::string name = "step-" + std::to_string(step);
  const hid_t group = H5Gcreate2(file_, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  const std::vector<hsize_t> box{static_cast<hsize_t>(settings_.nz),
                                 static_cast<hsize_t>(settings_.ny),
                                 static_cast<hsize_t>(settings_.nx)};
  const std::size_t cells = snapshot_.tracers.size() / kTracers;
  bool written = group >= 0;
  for (int t = 0; t < kTracers; ++t) {
    written = written && write_array(group, kTracerNames[t], box, H5T_NATIVE_DOUBLE,
                                     &snapshot_.tracers[t * cells]);
  }
  if (const auto particles = static_cast<hsize_t>(settings_.particles); particles > 0) {
    written = written &&
              write_array(group, "particles", {snapshot_.particles.size() / particles, particles},
                          H5T_NATIVE_DOUBLE, snapshot_.particles.data());
  }
  H5Gclose(group);
  if (!written || H5Fflush(file_, H5F_SCOPE_LOCAL) < 0)
    throw std::runtime_error("cannot write to '" + path_ + "'");
}

}  // namespace tracers
