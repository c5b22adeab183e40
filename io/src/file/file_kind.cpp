#include <latko/io/detail/file_kind.hpp>

#include <latko/core/detail/report/paths.hpp>

#include "gzip_file.hpp"
#include "signatures.hpp"

namespace latko::detail {

namespace fs = std::filesystem;

const char* describe(FileKind kind) {
  constexpr const char* kNames[] = {"nothing",
                                    "data of an unknown kind",
                                    "a gauge field",
                                    "a matrix",
                                    "a run file",
                                    "a JSON report",
                                    "a tuning cache",
                                    "an archive",
                                    "HDF5 data",
                                    "a checkpoint",
                                    "a propagator",
                                    "eigenvectors",
                                    "null vectors",
                                    "spinors",
                                    "an ensemble's results"};
  return kNames[static_cast<int>(kind)];
}

FileKind kind_of_file(const fs::path& path) {
  std::error_code unreadable;
  if (!fs::exists(path, unreadable)) return FileKind::nothing;
  try {
    return kind_of(GzipReader(path).start());
  } catch (const InputError&) {
    return FileKind::unknown;
  }
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  return fs::equivalent(a, b, missing) || resolved(a) == resolved(b);
}

void require_apart(const fs::path& output, const fs::path& input, std::string_view role) {
  require(!is_same_file(output, input), "the output '{}' is also the {} '{}'; name another file",
          output.string(), role, input.string());
}

}  // namespace latko::detail
