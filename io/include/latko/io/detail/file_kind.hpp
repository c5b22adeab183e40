// What a file holds, as far as its first bytes tell. Nothing here is collective.
#pragma once

#include <filesystem>
#include <string_view>

namespace latko::detail {

enum class FileKind {
  nothing,  ///< it is missing or empty
  unknown,
  gauge,
  matrix,
  run_file,
  json,
  tuning_cache,
  archive,  ///< compressed, or of several files
  hdf5,
  // `kind_of_lattice_file` tells these from other HDF5 files.
  checkpoint,
  propagator,
  eigenvectors,
  null_vectors,
  spinors,
  results
};

/// The attribute by which a file of results is known.
inline constexpr const char* kResultsVersionName = "latko_results_version";

/// As in "a gauge field".
const char* describe(FileKind kind);

/// By the attribute `kind` of a spinor file.
inline FileKind kind_of_spinors(std::string_view attribute) {
  return attribute == "propagator"     ? FileKind::propagator
         : attribute == "eigenvectors" ? FileKind::eigenvectors
         : attribute == "null vectors" ? FileKind::null_vectors
                                       : FileKind::spinors;
}

/// It looks through gzip.
FileKind kind_of_file(const std::filesystem::path& path);

/// The same, but it also looks into HDF5 files. It is part of the lattice half.
FileKind kind_of_lattice_file(const std::filesystem::path& path);

/// Whether the two names lead to one file, through any link. It need not exist yet.
bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);

/// Throws an InputError if `output` is the file `input`, which a command takes as its `role`.
void require_apart(const std::filesystem::path& output, const std::filesystem::path& input,
                   std::string_view role);

}  // namespace latko::detail
