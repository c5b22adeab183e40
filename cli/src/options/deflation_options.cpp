#include "deflation_options.hpp"

#include <filesystem>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "progress_line.hpp"

namespace latko::cli {
namespace {

// |A u − λ u| over the highest loaded λ, beyond which the vectors are those of another operator.
constexpr double kLargestResidual = 1e-3;

}  // namespace

void DeflationOptions::add_to(CLI::App& app) {
  app.add_option("--deflate", count_, "Deflate with this many low modes")
      ->check(CLI::Range(0, 1 << 24));
  app.add_option("--eigenvectors", path_,
                 "An HDF5 file of low modes: read if it is there, else written")
      ->type_name("FILE");
}

Eigenpairs DeflationOptions::load(EvenOddOperator& dirac) const {
  const std::string path = path_.value_or("");
  const SpinorReader file(path, dirac.geometry());
  const int count = count_ > 0 ? count_ : file.shape().vectors;
  Eigenpairs pairs{{}, Field<double>(dirac.geometry(), dirac.schur_shape(count), "eigenvectors")};
  file.read(pairs.vectors);
  const double residual = measure_low_modes(pairs, dirac);
  detail::require(
      residual < kLargestResidual * pairs.values.back(),
      "the vectors in '{}' are not eigenvectors for this gauge field and action; name another file",
      path);
  return pairs;
}

std::optional<Eigenpairs> DeflationOptions::provide(EvenOddOperator& dirac, Notes origin,
                                                    std::vector<std::string>& notes) const {
  const Communicator& world = dirac.geometry().communicator();
  std::error_code unreadable;
  if (path_ && world.any(std::filesystem::exists(*path_, unreadable))) {
    Eigenpairs pairs = load(dirac);
    notes.push_back(fmt::format("{} eigenvectors were loaded", pairs.values.size()));
    return pairs;
  }
  detail::require(!path_ || count_ > 0, "'{}' does not exist; give --deflate N to compute it",
                  path_.value_or(""));
  if (count_ == 0) return std::nullopt;

  std::optional<SpinorWriter> file;
  origin["kind"] = "eigenvectors";
  if (path_) file.emplace(*path_, dirac.geometry(), dirac.schur_shape(count_), origin);
  ProgressLine line(world);
  LanczosOptions options{count_};
  options.on_restart = [&](int restart, int converged) {
    line.show(
        fmt::format("eigenvectors: restart {}, {} of {} converged", restart, converged, count_));
  };
  Eigenpairs pairs = low_modes(dirac, options);
  if (file) {
    file->write(pairs.vectors);
    file->write("eigenvalues", pairs.values);
    file->commit();
  }
  return pairs;
}

}  // namespace latko::cli
