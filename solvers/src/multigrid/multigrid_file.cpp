// A set-up is stored as a spinor file of its null vectors; docs/files.md has the layout.

#include <latko/solvers/multigrid.hpp>

#include <algorithm>
#include <cmath>

#include <latko/core/random.hpp>
#include <latko/io/spinor_file.hpp>

#include "level_plan.hpp"

namespace latko {
namespace {

constexpr const char* kFingerprint = "fingerprint";

/// Re η† D_d η / √V for fixed noise η and the forward directions. These are of order 1, and tell
/// apart gauges, smearings and boundary phases, but not masses. Files rely on the noise's key.
Scalars fingerprint_of(EvenOddOperator& dirac) {
  constexpr RandomKey kKey{0x66707274};
  StencilOperator<double>& d = detail::coarsenable(dirac.schur()).stencil();
  const Field<double> noise(dirac.geometry(), dirac.shape(1), "noise");
  const Field<double> image(dirac.geometry(), dirac.shape(1), "noise");
  fill_gaussian(noise, kKey);
  Scalars numbers;
  for (int mu = 0; mu < kDimensions; ++mu) {
    Scalars product;
    d.apply_direction(image, noise, 2 * mu);
    real_dot(product, noise, image);
    numbers.push_back(product[0] / std::sqrt(static_cast<double>(dirac.geometry().volume())));
  }
  return numbers;
}

}  // namespace

void write_multigrid(const std::filesystem::path& path, const Multigrid& multigrid,
                     EvenOddOperator& dirac) {
  const Field<float>& vectors = multigrid.null_vectors();
  detail::require_shape("writing a set-up", vectors, dirac.geometry(),
                        dirac.schur_shape(vectors.vectors()));
  SpinorWriter file(path, vectors.geometry(), vectors.shape(), {{"kind", "null vectors"}});
  for (int v = 0; v < vectors.vectors(); ++v) file.write(copy_of<double>(vectors.vector(v)));
  file.write(kFingerprint, fingerprint_of(dirac));
  file.commit();
}

std::shared_ptr<Multigrid> read_multigrid(const std::filesystem::path& path, EvenOddOperator& dirac,
                                          const MultigridOptions& options) {
  // More than links in single precision differ by.
  constexpr double kRounding = 1e-5;
  const Scalars own = fingerprint_of(dirac);
  const SpinorReader file(path, dirac.geometry());
  const Scalars stored = file.read(kFingerprint, own.size());
  detail::require(!stored.empty(), "'{}' holds spinors, but not the null vectors of a multigrid",
                  path.string());
  detail::require(std::equal(own.begin(), own.end(), stored.begin(),
                             [](double a, double b) { return std::abs(a - b) < kRounding; }),
                  "the null vectors in '{}' were made for another gauge field, or for another "
                  "smearing, boundary or representation; name another file",
                  path.string());
  detail::check_multigrid_options({0, {}, {file.shape().vectors}});
  const Field<float> vectors(dirac.geometry(), dirac.schur_shape(file.shape().vectors),
                             "null vectors");
  const Field<double> one(dirac.geometry(), dirac.schur_shape(1), "null vectors");
  for (int v = 0; v < vectors.vectors(); ++v) {
    file.read(one, v);
    copy(vectors.vector(v), one);
  }
  return std::make_shared<Multigrid>(dirac.schur(), options, vectors);
}

}  // namespace latko
