#include <latko/solvers/lanczos.hpp>

#include <algorithm>
#include <optional>

#include <latko/core/profiler.hpp>

#include "chebyshev.hpp"
#include "lanczos_basis.hpp"

namespace latko {
namespace {

using detail::require;

/// One Krylov space holds one vector of each eigenspace. So the search is made in rounds, each from
/// new noise and orthogonal to what has been found, until one finds nothing lower than that.
class Search {
 public:
  Search(LinearOperator<double>& a, const Geometry& geometry, FieldShape shape,
         const LanczosOptions& options, int size)
      : a_(a),
        options_(options),
        count_(options.count),
        size_(size),
        kept_(count_ + (size - count_) / 3),
        basis_(geometry, shape, size, kept_) {
    shape.vectors = count_;
    found_.vectors = Field<double>(geometry, shape, "eigenvectors");
  }

  Eigenpairs run() {
    find_first();
    while (find_copies()) sort();
    return found_;
  }

 private:
  /// Extends the basis on the polynomial of A.
  void extend() {
    if (restarts_++ > options_.max_restarts) {
      throw ConvergenceError(detail::formatted("the eigensolver did not converge in {} restarts",
                                               options_.max_restarts));
    }
    basis_.extend([&](const auto& out, const auto& in) { filter_->apply(out, in); });
  }

  bool has_converged(int i) const {
    return basis_.residual(i) < 10 * options_.tolerance * basis_.value(i);
  }

  /// The leading Ritz pairs that have converged, up to `most`.
  int converged(int most) const {
    int count = 0;
    while (count < most && has_converged(count)) ++count;
    return count;
  }

  bool are_accurate(Eigenpairs& pairs) const {
    return measure_eigenpairs(pairs, a_) <= options_.tolerance * largest_;
  }

  void find_first() {
    // Plain Lanczos finds the top of the spectrum quickly. The i-th lowest of its Ritz values, here
    // and below, is an upper bound on the i-th lowest eigenvalue.
    basis_.reset();
    basis_.extend([&](const auto& out, const auto& in) { a_.apply(out, in, Dagger::no); });
    largest_ = basis_.value(0);
    require(largest_ > 0 && basis_.value(size_ - 1) > -1e-10 * largest_,
            "the eigensolver needs a positive operator");
    const double high = 1.05 * (largest_ + basis_.residual(0));
    for (double low = basis_.value(size_ - kept_);;) {
      // A new polynomial discards the basis, so it must be worth it.
      if (!filter_ || low < filter_->low() / 2) {
        filter_.emplace(a_, std::max(low, 1e-12 * high), high);
        basis_.reset();
      }
      extend();
      if (basis_.value(kept_ - 1) > 1)
        low = std::max(filter_->invert(basis_.value(kept_ - 1)), 1e-12 * high);
      const int done = converged(count_);
      if (options_.on_restart) options_.on_restart(restarts_ - 1, done);
      Eigenpairs pairs{{}, basis_.restart().subset(0, count_)};
      if (done < count_ || !are_accurate(pairs)) continue;
      copy(found_.vectors, pairs.vectors);
      found_.values = pairs.values;
      return sort();
    }
  }

  /// One round. It puts what it finds in the places of the highest pairs, and says whether it did.
  bool find_copies() {
    // If the leading Ritz residual is under this share of the distance to the threshold, its vector
    // holds at most this share of any eigenvector beyond. The polynomial would have amplified such
    // a one, so there is none.
    constexpr double kClearance = 1e-3;
    const double resolution = options_.tolerance * largest_;
    restarts_ = 0;
    basis_.reset(found_.vectors);
    for (;;) {
      extend();
      const auto threshold = [&](int i) {
        return filter_->at(found_.values[std::max(count_ - 1 - i, 0)] - resolution);
      };
      int lower = 0;
      while (lower < count_ && basis_.value(lower) > threshold(lower)) ++lower;
      const bool is_settled =
          lower > 0 ? converged(lower) == lower
                    : has_converged(0) ||
                          basis_.residual(0) < kClearance * (threshold(0) - basis_.value(0));
      if (is_settled && lower == 0) return false;
      const Field<double> ritz_vectors = basis_.restart();
      if (!is_settled) continue;
      Eigenpairs pairs{{}, ritz_vectors.subset(0, lower)};
      if (!are_accurate(pairs)) continue;
      copy(found_.vectors.subset(count_ - lower, lower), pairs.vectors);
      std::copy(pairs.values.begin(), pairs.values.end(), found_.values.end() - lower);
      return true;
    }
  }

  void sort() {
    Scalars& values = found_.values;
    for (int i = 0; i < count_; ++i) {
      const auto least =
          static_cast<int>(std::min_element(values.begin() + i, values.end()) - values.begin());
      if (least == i) continue;
      std::swap(values[i], values[least]);
      swap_contents(found_.vectors.vector(i), found_.vectors.vector(least));
    }
  }

  LinearOperator<double>& a_;
  const LanczosOptions& options_;
  int count_;
  int size_;
  int kept_;
  detail::LanczosBasis basis_;
  std::optional<detail::Chebyshev> filter_;
  double largest_ = 0;
  int restarts_ = 0;
  Eigenpairs found_;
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
  require(count > 0 && count <= most,
          "the number of eigenvectors must be from 1 to {} on this lattice, not {}", most, count);
  require(options.tolerance > 0 && options.tolerance < 1,
          "the eigensolver's tolerance must lie between 0 and 1");
  const auto size = static_cast<int>(std::min<std::int64_t>(2 * count + 20, dimension - count - 1));
  return Search(a, geometry, shape, options, size).run();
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
