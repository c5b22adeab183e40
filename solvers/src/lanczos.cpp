#include <latko/solvers/lanczos.hpp>

#include <optional>

#include <Eigen/Eigenvalues>

#include <latko/core/profiler.hpp>
#include <latko/core/random.hpp>

#include "chebyshev.hpp"

namespace latko {
namespace {

using detail::require;
using Apply = std::function<void(const Field<double>& out, const Field<double>& in)>;

constexpr std::uint64_t kSeed = 0x1a2c205;

/// An orthonormal basis V with F V = V T + β v e†, where v is the vector after the basis.
class LanczosBasis {
 public:
  LanczosBasis(const Geometry& geometry, FieldShape shape, int size, int kept)
      : size_(size), kept_(kept) {
    shape.vectors = size + 1;
    basis_ = Field<double>(geometry, shape, "lanczos basis");
    shape.vectors = kept;
    ritz_vectors_ = Field<double>(geometry, shape, "ritz vectors");
  }

  /// Forgets all, and starts from noise.
  void reset() {
    filled_ = 0;
    t_.setZero(size_, size_);
    draw(0);
  }

  /// Extends the basis to its full size, and finds the Ritz pairs, largest first.
  void extend(const Apply& f) {
    for (int j = filled_; j < size_; ++j) {
      f(basis_.vector(j + 1), basis_.vector(j));
      const double before = std::sqrt(norm2(basis_.vector(j + 1))[0]);
      if (!std::isfinite(before)) throw Error("the eigensolver met a number that is not finite");
      t_(j, j) = orthogonalize(j + 1);
      beta_ = std::sqrt(norm2(basis_.vector(j + 1))[0]);
      if (beta_ > kSmallestRemainder * before) {
        scale(j + 1, 1 / beta_);
      } else {
        // The basis spans an invariant subspace, so look beyond it.
        beta_ = 0;
        draw(j + 1);
      }
      if (j + 1 < size_) t_(j + 1, j) = beta_;
    }
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(t_);
    values_ = solver.eigenvalues().reverse();
    rotation_ = solver.eigenvectors().rowwise().reverse();
  }

  double value(int i) const { return values_[i]; }
  double residual(int i) const { return std::abs(beta_ * rotation_(size_ - 1, i)); }

  /// Shrinks the basis to its leading Ritz vectors, and returns them.
  Field<double> restart() {
    set_zero(ritz_vectors_);
    t_.setZero();
    for (int i = 0; i < kept_; ++i) {
      coefficients_.assign(rotation_.col(i).data(), rotation_.col(i).data() + size_);
      add_combination(ritz_vectors_.vector(i), coefficients_, basis_.subset(0, size_));
      t_(i, i) = values_[i];
      t_(kept_, i) = beta_ * rotation_(size_ - 1, i);
    }
    copy(basis_.subset(0, kept_), ritz_vectors_);
    copy(basis_.vector(kept_), basis_.vector(size_));
    filled_ = kept_;
    return ritz_vectors_;
  }

 private:
  static constexpr double kSmallestRemainder = 1e-13;

  /// Gram-Schmidt, twice, against all earlier vectors. Returns the part along the last of them.
  double orthogonalize(int index) {
    double along_last = 0;
    for (int pass = 0; pass < 2; ++pass) {
      project(coefficients_, basis_.subset(0, index), basis_.vector(index));
      along_last += coefficients_.back().real();
      for (auto& coefficient : coefficients_) coefficient = -coefficient;
      add_combination(basis_.vector(index), coefficients_, basis_.subset(0, index));
    }
    return along_last;
  }

  void scale(int index, double factor) {
    axpby(basis_.vector(index), 0, basis_.vector(index), factor);
  }

  void draw(int index) {
    fill_gaussian(basis_.vector(index), {kSeed, draws_++});
    if (index > 0) orthogonalize(index);
    scale(index, 1 / std::sqrt(norm2(basis_.vector(index))[0]));
  }

  int size_;
  int kept_;
  int filled_ = 0;
  std::uint32_t draws_ = 0;
  double beta_ = 0;
  Field<double> basis_;
  Field<double> ritz_vectors_;
  Eigen::MatrixXd t_;  // its lower triangle
  Eigen::MatrixXd rotation_;
  Eigen::VectorXd values_;
  ComplexScalars coefficients_;
};

}  // namespace

double measure_eigenpairs(Eigenpairs& pairs, LinearOperator<double>& a) {
  const Field<double> image(pairs.vectors.geometry(), pairs.vectors.vector(0).shape(), "image");
  pairs.values.resize(pairs.vectors.vectors());
  Scalars quotient;
  double worst = 0;
  for (int i = 0; i < pairs.vectors.vectors(); ++i) {
    a.apply_with_dot(quotient, image, pairs.vectors.vector(i));
    pairs.values[i] = quotient[0];
    axpby(image, -quotient[0], pairs.vectors.vector(i), 1);
    const double residual = std::sqrt(norm2(image)[0]);
    if (std::isnan(residual) || residual > worst) worst = residual;
  }
  return worst;
}

Eigenpairs lowest_eigenpairs(LinearOperator<double>& a, const Geometry& geometry,
                             const FieldShape& shape, const LanczosOptions& options) {
  const Region region("eigenvectors");
  const int count = options.count;
  const std::int64_t dimension =
      geometry.volume() / (shape.parity == Parity::all ? 1 : 2) * shape.slices * shape.reals / 2;
  const std::int64_t most = std::min<std::int64_t>(dimension / 2 - 11, 100000);
  require(count > 0 && count <= most, "the number of eigenvectors must be from 1 to ", most,
          " on this lattice, not ", count);
  require(options.tolerance > 0, "the eigensolver's tolerance must be positive");
  const int size = 2 * count + 20;
  const int kept = count + (size - count) / 3;
  LanczosBasis basis(geometry, shape, size, kept);

  // Plain Lanczos finds the top of the spectrum quickly. The i-th lowest of its Ritz values, here
  // and below, is an upper bound on the i-th lowest eigenvalue.
  basis.reset();
  basis.extend([&](const auto& out, const auto& in) { a.apply(out, in, Dagger::no); });
  const double largest = basis.value(0);
  require(largest > 0 && basis.value(size - 1) > -1e-10 * largest,
          "the eigensolver needs a positive operator");
  const double high = 1.05 * (largest + basis.residual(0));
  double low = basis.value(size - kept);

  std::optional<detail::Chebyshev> filter;
  for (int restart = 0; restart <= options.max_restarts; ++restart) {
    // A new polynomial discards the basis, so it must be worth it.
    if (!filter || low < filter->low() / 2) {
      filter.emplace(a, std::max(low, 1e-12 * high), high);
      basis.reset();
    }
    basis.extend([&](const auto& out, const auto& in) { filter->apply(out, in); });
    if (basis.value(kept - 1) > 1)
      low = std::max(filter->invert(basis.value(kept - 1)), 1e-12 * high);
    int converged = 0;
    while (converged < count &&
           basis.residual(converged) < 10 * options.tolerance * basis.value(converged))
      ++converged;
    if (options.on_restart) options.on_restart(restart, converged);

    Eigenpairs pairs{{}, basis.restart().subset(0, count)};
    if (converged == count && measure_eigenpairs(pairs, a) <= options.tolerance * largest) {
      const Field<double> compact(geometry, pairs.vectors.shape(), "eigenvectors");
      copy(compact, pairs.vectors);
      return {pairs.values, compact};
    }
  }
  throw Error(
      detail::concat("the eigensolver did not converge in ", options.max_restarts, " restarts"));
}

void apply_low_mode_inverse(const Field<double>& x, const Eigenpairs& pairs,
                            const Field<double>& b) {
  require(static_cast<int>(pairs.values.size()) == pairs.vectors.vectors(),
          "each eigenvector needs its eigenvalue");
  detail::require_shape("deflation", x, b.geometry(), b.shape());
  require(!x.overlaps(b), "deflation cannot work in place: give it another output");
  set_zero(x);
  ComplexScalars coefficients;
  for (int v = 0; v < b.vectors(); ++v) {
    project(coefficients, pairs.vectors, b.vector(v));
    for (std::size_t i = 0; i < coefficients.size(); ++i) coefficients[i] /= pairs.values[i];
    add_combination(x.vector(v), coefficients, pairs.vectors);
  }
}

}  // namespace latko
