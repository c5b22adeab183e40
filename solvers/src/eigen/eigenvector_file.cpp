#include <latko/solvers/eigenvector_file.hpp>

namespace latko {

void write_low_modes(const std::filesystem::path& path, const Eigenpairs& pairs, Notes notes) {
  notes["kind"] = "eigenvectors";
  SpinorWriter file(path, pairs.vectors.geometry(), pairs.vectors.shape(), notes);
  file.write(pairs.vectors);
  file.write("eigenvalues", pairs.values);
  file.commit();
}

Eigenpairs read_low_modes(const std::filesystem::path& path, EvenOddOperator& dirac, int count) {
  // |A u − λ u| over the highest loaded λ, beyond which the vectors are those of another operator.
  constexpr double kLargestResidual = 1e-3;
  const SpinorReader file(path, dirac.geometry());
  const FieldShape shape = dirac.schur_shape(count > 0 ? count : file.shape().vectors);
  Eigenpairs pairs{{}, Field<double>(dirac.geometry(), shape, "eigenvectors")};
  file.read(pairs.vectors);
  const double residual = measure_low_modes(pairs, dirac);
  detail::require(
      residual < kLargestResidual * pairs.values.back(),
      "the vectors in '{}' are not eigenvectors for this gauge field and action; name another file",
      path.string());
  return pairs;
}

}  // namespace latko
