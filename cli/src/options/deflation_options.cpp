#include "deflation_options.hpp"

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <latko/solvers/eigenvector_file.hpp>

#include "kept_file.hpp"
#include "progress_line.hpp"

namespace latko::cli {

void DeflationOptions::add_to(CLI::App& app) {
  app.add_option("--deflate", count_, "Deflate with this many low modes")
      ->check(CLI::Range(0, 1 << 24));
  app.add_option("--eigenvectors", path_,
                 "An HDF5 file of low modes: read if it is there, else written")
      ->type_name("FILE");
}

std::optional<Eigenpairs> DeflationOptions::provide(EvenOddOperator& dirac, Notes origin,
                                                    std::vector<std::string>& notes) const {
  const Communicator& world = dirac.geometry().communicator();
  KeptFile file(path_.value_or(""), world);
  if (path_ && (count_ > 0 ? !file.claim(detail::FileKind::eigenvectors) : file.is_stored())) {
    Eigenpairs pairs = read_low_modes(*path_, dirac, count_);
    notes.push_back(fmt::format("{} eigenvectors were loaded", pairs.values.size()));
    return pairs;
  }
  detail::require(!path_ || count_ > 0, "'{}' does not exist; give --deflate N to compute it",
                  path_.value_or(""));
  if (count_ == 0) return std::nullopt;

  ProgressLine line(world);
  LanczosOptions options{count_};
  options.on_restart = [&](int restart, int converged) {
    line.show(
        fmt::format("eigenvectors: restart {}, {} of {} converged", restart, converged, count_));
  };
  Eigenpairs pairs = low_modes(dirac, options);
  if (path_) write_low_modes(*path_, pairs, std::move(origin));
  return pairs;
}

}  // namespace latko::cli
