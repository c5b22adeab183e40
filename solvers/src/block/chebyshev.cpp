#include "chebyshev.hpp"

#include <numeric>

#include <latko/core/profiler.hpp>

#include "ritz_values.hpp"

namespace latko {
namespace detail {
namespace {

double largest_of(const std::vector<double>& coefficients) {
  return std::accumulate(coefficients.begin(), coefficients.end(), 0.0,
                         [](double most, double c) { return std::max(most, std::abs(c)); });
}

/// The k that takes the fewest multiplies for a series, short of holding very many matrices.
int basis_for(const std::vector<double>& coefficients) {
  constexpr int kMost = 16;
  return std::clamp(static_cast<int>(std::sqrt(static_cast<double>(coefficients.size()))), 1,
                    kMost);
}

/// Where a series may end.
double accuracy_of(const FunctionOptions& options) {
  return options.tolerance > 0 ? options.tolerance / 10 : options.filter;
}

/// A series has no residual to test, so the filter must be fine enough from the start.
template <class T>
FunctionOptions checked_for_series(const FunctionOptions& given) {
  const FunctionOptions options = checked<T>(given);
  require(options.tolerance == 0 || options.tolerance >= 50 * options.filter,
          "a series is good to about 50 times its filter, which is {:.2g}; take a smaller filter "
          "or a larger tolerance",
          options.filter);
  return options;
}

template <class T>
MatrixFunction<T> series_of(const HermitianTiles<T>& argument, std::vector<double> coefficients,
                            const SpectralBounds& bounds, const FunctionOptions& options) {
  const Region region("Chebyshev series");
  const double size = largest_of(coefficients);
  if (size == 0) return {BlockMatrix<T>(argument.layout)};
  // Noise in X changes the series by its slope, which is at most Σ k² |c[k]|.
  double slope = 1;
  for (std::size_t k = 0; k < coefficients.size(); ++k)
    slope += static_cast<double>(k * k) * std::abs(coefficients[k] /= size);
  Iteration iteration(options);
  const ChebyshevBasis<T> basis(mapped_to_unit_interval(argument.matrix.clone(), bounds),
                                basis_for(coefficients), inner_filter<T>(options.filter, slope),
                                iteration);
  BlockMatrix<T> sum = argument.result(basis.sum(coefficients), options.filter, size);
  return {std::move(sum), static_cast<int>(coefficients.size()) - 1, 0, iteration.work()};
}

}  // namespace

std::vector<double> chebyshev_interpolation(const RealFunction& f, int degree) {
  const auto n = static_cast<std::size_t>(degree);
  std::vector<double> cosines(2 * n);
  for (std::size_t j = 0; j < 2 * n; ++j)
    cosines[j] = std::cos(M_PI * static_cast<double>(j) / degree);
  std::vector<double> coefficients(n + 1);
  for (std::size_t j = 0; j <= n; ++j) {
    const double weighted = f(cosines[j]) * (j % n == 0 ? 1 : 2) / degree;
    for (std::size_t k = 0, angle = 0; k <= n; ++k, angle += angle + j < 2 * n ? j : j - 2 * n)
      coefficients[k] += weighted * cosines[angle];
  }
  coefficients.front() /= 2;
  coefficients.back() /= 2;
  return coefficients;
}

std::vector<double> chebyshev_fit(const RealFunction& f, double accuracy) {
  // The sums of the interpolation have their own rounding.
  accuracy = std::max(accuracy, 8 * kRounding<double>);
  const RealFunction finite = [&](double x) {
    const double value = f(x);
    require(std::isfinite(value), "the function is not finite between the bounds of the spectrum");
    return value;
  };
  for (int degree = 256; degree < kMostChebyshevTerms; degree *= 2) {
    const std::vector<double> coefficients = chebyshev_interpolation(finite, degree);
    const double negligible = accuracy * largest_of(coefficients) / 2;
    int last = degree;
    while (last > 1 && std::abs(coefficients[last]) <= negligible) --last;
    if (last < degree / 4 * 3) return chebyshev_interpolation(finite, last + 1);
  }
  throw InputError(
      formatted("the function is not smooth enough between the bounds of the spectrum for {} "
                "terms; take a larger tolerance",
                kMostChebyshevTerms));
}

template <class T>
ChebyshevBasis<T>::ChebyshevBasis(BlockMatrix<T> x, int k, double filter, Iteration& iteration)
    : filter_(filter), iteration_(&iteration) {
  terms_.push_back(identity<T>(x.layout()));
  terms_.push_back(std::move(x));
  // T_(i + j) = 2 T_i T_j − T_(j − i). With i and j near each other, noise has few steps to grow.
  for (int n = 2; n <= k; ++n) {
    BlockMatrix<T> next = terms_[n % 2].clone();
    iteration_->multiply(2, terms_[n / 2], terms_[n - n / 2], -1, next, filter);
    terms_.push_back(std::move(next));
  }
}

template <class T>
std::vector<double> ChebyshevBasis<T>::traces() const {
  std::vector<double> traces;
  for (std::size_t n = 0; n + 1 < 2 * terms_.size(); ++n) {
    traces.push_back(n < terms_.size()
                         ? std::real(trace(terms_[n]))
                         : 2 * std::real(dot(terms_[n / 2], terms_[n - n / 2])) - traces[n % 2]);
  }
  return traces;
}

template <class T>
BlockMatrix<T> ChebyshevBasis<T>::sum(std::vector<double> coefficients) const {
  // The series is rewritten as Σ Q_j(X) T_j(T_k(X)), where each Q_j has a degree under k and takes
  // the coefficients from j k on. That rests on T_(j k + i) = 2 T_i T_(j k) − T_(j k − i).
  const auto k = static_cast<int>(terms_.size()) - 1;
  const auto count = static_cast<int>(coefficients.size());
  for (int n = count - 1; n > k; --n) {
    if (n % k == 0) continue;
    coefficients[n - 2 * (n % k)] -= coefficients[n];
    coefficients[n] *= 2;
  }
  // Clenshaw's recurrence. In a long one, noise would grow if it were forced to be Hermitian.
  constexpr int kMostAsTriangle = 10;
  const int last = (count - 1) / k;
  const BlockLayout& triangle = terms_[0].layout();
  const BlockLayout layout = last > kMostAsTriangle ? triangle.general() : triangle;
  const BlockMatrix<T> top = as_general(terms_.back());
  BlockMatrix<T> next(layout);
  BlockMatrix<T> after_next(layout);
  for (int j = last; j >= 0; --j) {
    BlockMatrix<T> q(triangle);
    for (int i = 0; i < k && j * k + i < count; ++i)
      add(1, q, static_cast<T>(coefficients[j * k + i]), terms_[i]);
    add(-1, after_next, 1, q);
    if (j < last) iteration_->multiply(j == 0 ? 1 : 2, top, next, 1, after_next, filter_);
    std::swap(next, after_next);
    if (last > kMostAsTriangle) iteration_->report("Chebyshev series", (last - j) * k);
  }
  return symmetrised(next);
}

}  // namespace detail

template <class T>
MatrixFunction<T> chebyshev_series(const BlockMatrix<T>& matrix,
                                   const std::vector<double>& coefficients,
                                   const SpectralBounds& bounds, const FunctionOptions& options) {
  using detail::require;
  require(coefficients.size() <= kMostChebyshevTerms, "a series may have up to {} terms, not {}",
          kMostChebyshevTerms, coefficients.size());
  require(std::all_of(coefficients.begin(), coefficients.end(),
                      [](double c) { return std::isfinite(c); }),
          "a coefficient of the series is not a finite number");
  require(bounds.low < bounds.high && std::isfinite(bounds.high - bounds.low),
          "the bounds of a series must be finite and rise, unlike {} and {}", bounds.low,
          bounds.high);
  const FunctionOptions checked = detail::checked_for_series<T>(options);
  const detail::HermitianTiles<T> argument("the matrix", matrix);
  const SpectralBounds ritz = detail::spectrum_of(argument.matrix).ritz;
  const double slack = 1000 * detail::kRounding<T> * std::max(-bounds.low, bounds.high);
  require(matrix.layout().rows() == 0 ||
              (ritz.low >= bounds.low - slack && ritz.high <= bounds.high + slack),
          "the spectrum reaches from {} to {} at least, beyond the bounds {} and {}", ritz.low,
          ritz.high, bounds.low, bounds.high);
  return detail::series_of(argument, coefficients, bounds, checked);
}

template <class T>
MatrixFunction<T> chebyshev_expansion(const BlockMatrix<T>& matrix,
                                      const std::function<double(double)>& f,
                                      const FunctionOptions& options) {
  const FunctionOptions checked = detail::checked_for_series<T>(options);
  const detail::HermitianTiles<T> argument("the matrix", matrix);
  const SpectralBounds bounds = detail::spectrum_of(argument.matrix).bounds;
  const auto mapped = [&](double x) {
    return f(bounds.low + (bounds.high - bounds.low) * (x + 1) / 2);
  };
  const std::vector<double> coefficients = detail::agreed(matrix.layout().grid(), [&] {
    return detail::chebyshev_fit(mapped, detail::accuracy_of(checked));
  });
  detail::require(
      matrix.layout().grid().communicator().is_same_on_all(std::accumulate(
          coefficients.begin(), coefficients.end(), static_cast<double>(coefficients.size()))),
      "the function differs from rank to rank");
  return detail::series_of(argument, coefficients, bounds, checked);
}

// exp(A) = exp(high) × exp((A − high) / 2^s)^(2^s). Each squaring doubles the relative error.
template <class T>
MatrixFunction<T> exponential(const BlockMatrix<T>& matrix, const FunctionOptions& options) {
  constexpr double kWidestRadius = 4;
  const Region region("exponential");
  const FunctionOptions checked = detail::checked_for_series<T>(options);
  const detail::HermitianTiles<T> argument("the matrix", matrix);
  if (matrix.layout().rows() == 0) return {BlockMatrix<T>(matrix.layout())};
  const SpectralBounds bounds = detail::spectrum_of(argument.matrix).bounds;
  const double radius = (bounds.high - bounds.low) / 2;
  detail::require(
      radius * detail::kRounding<T> <= detail::allowed_error<T>(checked.filter, checked.tolerance),
      "the spectrum is {:.2g} wide, which leaves its exponential too few digits", 2 * radius);
  const int squarings = detail::halvings_to(kWidestRadius, radius);
  const auto filter_with = [&](int left) {
    return detail::effective_filter<T>(std::ldexp(checked.filter, -left - 2));
  };

  detail::Iteration iteration(checked);
  const std::vector<double> coefficients = detail::chebyshev_fit(
      [&](double x) { return std::exp(std::ldexp(radius, -squarings) * (x - 1)); },
      std::ldexp(detail::accuracy_of(checked), -squarings));
  BlockMatrix<T> power =
      detail::ChebyshevBasis<T>(detail::mapped_to_unit_interval(argument.matrix.clone(), bounds),
                                detail::basis_for(coefficients), filter_with(squarings), iteration)
          .sum(coefficients);
  double logarithm = std::ldexp(bounds.high, -squarings);
  for (int left = squarings;; --left) {
    // The bound lies above the spectrum, so the powers would otherwise sink under the filter.
    const double size = largest_element(power);
    scale(power, static_cast<T>(1 / size));
    logarithm += std::log(size);
    if (left == 0) break;
    iteration.report("squaring", squarings - left);
    iteration.multiply(1, power, power, 0, power, filter_with(left - 1));
    logarithm *= 2;
  }
  detail::require(logarithm < std::log(std::numeric_limits<decltype(std::abs(T{}))>::max()),
                  "the exponential reaches exp({:.4g}), which is too large for this precision",
                  logarithm);
  BlockMatrix<T> result = argument.result(power, checked.filter, std::exp(logarithm));
  return {std::move(result), squarings, 0, iteration.work()};
}

#define LATKO_INSTANTIATE(T)                                                                     \
  template class detail::ChebyshevBasis<T>;                                                      \
  template MatrixFunction<T> chebyshev_series(const BlockMatrix<T>&, const std::vector<double>&, \
                                              const SpectralBounds&, const FunctionOptions&);    \
  template MatrixFunction<T> chebyshev_expansion(                                                \
      const BlockMatrix<T>&, const std::function<double(double)>&, const FunctionOptions&);      \
  template MatrixFunction<T> exponential(const BlockMatrix<T>&, const FunctionOptions&);
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko
