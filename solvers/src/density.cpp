// Second-order spectral projection (Niklasson, 2002). X starts as H, mirrored and scaled into
// [0, 1]. Each step takes X² or 2X − X², whichever has its trace nearer to the occupation.

#include <latko/core/profiler.hpp>
#include <latko/solvers/density.hpp>

#include "hermitian_input.hpp"

namespace latko {
namespace {

using detail::require;

/// Decides from the course of the iteration when it is over.
class Course {
 public:
  explicit Course(double filter) : filter_(filter) {}

  void add_step(bool squared, double error) {
    squared_.push_back(squared);
    errors_.push_back(error);
  }

  /// Whether noise has taken over from convergence. Over two unlike steps, the error would fall
  /// under 4.41 times its square (Kruchinina, Rudberg and Rubensson, 2016).
  bool has_settled(double error, double noise) const {
    const std::size_t n = errors_.size();
    if (error == 0) return true;
    if (n < 2) return false;
    const double earlier = errors_[n - 2];
    const bool is_late = earlier < std::max(0.01, noise);
    return is_late && (error >= earlier ||
                       (squared_[n - 1] != squared_[n - 2] && error > 5 * earlier * earlier));
  }

  /// The width of the part of [0, 1] that the steps so far have taken to [0.1, 0.9].
  double undecided_width() const {
    long double low = 0.1;
    long double high = 0.9;
    for (auto squared = squared_.rbegin(); squared != squared_.rend(); ++squared) {
      for (long double* x : {&low, &high}) *x = *squared ? std::sqrt(*x) : 1 - std::sqrt(1 - *x);
    }
    return static_cast<double>(high - low);
  }

  bool is_beyond_resolution() const { return undecided_width() < detail::resolution_of(filter_); }

 private:
  double filter_;
  std::vector<bool> squared_;
  std::vector<double> errors_;
};

/// The projector on the lowest states of a Hermitian matrix. `unit` is that of its energies.
template <class T>
MatrixFunction<T> project(BlockMatrix<T> x, std::int64_t occupied, double filter, double unit) {
  const Region region("spectral projection");
  const BlockLayout layout = x.layout();
  if (occupied == 0) return {BlockMatrix<T>(layout)};
  if (occupied == layout.rows()) return {identity<T>(layout)};
  const SpectralBounds bounds = spectral_bounds(x);
  require(bounds.high > bounds.low, "there is no gap: all states have the same energy");
  // The margin keeps the noise from pushing a state out of [0, 1].
  const double width = 1.02 * (bounds.high - bounds.low);
  add(-1 / width, x, 0.5 + 0.5 * (bounds.high + bounds.low) / width, identity<T>(layout));

  MultiplyOptions options;
  options.filter = filter;
  const auto count = static_cast<double>(occupied);
  const double most_error = std::sqrt(static_cast<double>(layout.rows()));
  MatrixFunction<T> result{std::move(x)};
  BlockMatrix<T> square(layout);
  for (Course course(filter);; ++result.iterations) {
    BlockMatrix<T>& current = result.matrix;
    result.work += multiply(1, current, current, 0, square, options);
    const double excess = std::real(trace(current)) - count;
    const double noise = 4 * filter * std::sqrt(static_cast<double>(current.blocks()));
    BlockMatrix<T> defect = square.clone();
    add(-1, defect, 1, current);
    result.error = frobenius_norm(defect);
    const bool has_right_count = std::abs(excess) < 0.5;
    if (has_right_count && course.has_settled(result.error, noise)) return result;
    if (!(result.error < most_error))
      throw ConvergenceError("the spectral projection diverged; take a smaller filter");
    if (course.is_beyond_resolution() &&
        !(has_right_count && result.error < std::max(0.1, noise))) {
      throw InputError(detail::concat(
          "there is no gap: states ", occupied, " and ", occupied + 1, " are less than about ",
          std::setprecision(2), course.undecided_width() * width * unit,
          " apart, which the filter cannot resolve; check the number of occupied states"));
    }

    const double change = std::real(trace(defect));
    const bool squares =
        std::abs(excess - change) < std::abs(excess + change) || (change == 0 && excess > 0);
    course.add_step(squares, result.error);
    if (squares) {
      std::swap(current, square);
    } else {
      add(1, current, 1, defect);
      latko::filter(current, filter);
    }
  }
}

template <class T>
BlockMatrix<T> checked_hamiltonian(const BlockMatrix<T>& hamiltonian, std::int64_t occupied) {
  BlockMatrix<T> h = detail::hermitian_part("the Hamiltonian", hamiltonian);
  require(occupied >= 0 && occupied <= h.layout().rows(),
          "the number of occupied states must be 0 to ", h.layout().rows(), ", not ", occupied);
  return h;
}

/// Scales a matrix that is not zero to a spectrum within [−1, 1], and returns the divisor.
template <class T>
double normalise(BlockMatrix<T>& matrix) {
  const SpectralBounds bounds = spectral_bounds(matrix);
  const double size = std::max(-bounds.low, bounds.high);
  if (!(size > 0)) return 1;
  scale(matrix, 1 / size);
  return size;
}

/// matrix = Z matrix Z
template <class T>
MultiplyReport transform(BlockMatrix<T>& matrix, const BlockMatrix<T>& z, double filter) {
  MultiplyOptions options;
  options.filter = filter;
  MultiplyReport work = multiply(1, matrix, z, 0, matrix, options);
  return work += multiply(1, z, matrix, 0, matrix, options);
}

}  // namespace

template <class T>
Density<T> density_matrix(const BlockMatrix<T>& hamiltonian, std::int64_t occupied, double filter) {
  filter = detail::effective_filter<T>(filter);
  Density<T> density{project(checked_hamiltonian(hamiltonian, occupied), occupied, filter, 1)};
  density.trace = std::real(trace(density.matrix));
  density.energy = std::real(dot(density.matrix, hamiltonian));
  return density;
}

template <class T>
Density<T> density_matrix(const BlockMatrix<T>& hamiltonian, const BlockMatrix<T>& overlap,
                          std::int64_t occupied, double filter) {
  filter = detail::effective_filter<T>(filter);
  BlockMatrix<T> h = checked_hamiltonian(hamiltonian, occupied);
  require(overlap.layout().has_blocks_of(h.layout()), "the Hamiltonian is ",
          detail::describe(h.layout()), ", and the overlap matrix, which is ",
          detail::describe(overlap.layout()), ", must have the same blocks");
  MatrixFunction<T> z = inverse_square_root(overlap, filter);
  // H and S are scaled, so that the filter does not depend on their units.
  const double top = spectral_bounds(overlap).high;
  if (top > 0) scale(z.matrix, std::sqrt(top));
  const double unit = normalise(h) / top;
  z.work += transform(h, z.matrix, filter);

  Density<T> density{project(std::move(h), occupied, filter, unit), z.iterations};
  density.work += z.work;
  density.work += transform(density.matrix, z.matrix, filter);
  if (top > 0) scale(density.matrix, 1 / top);
  density.trace = std::real(dot(density.matrix, overlap));
  density.energy = std::real(dot(density.matrix, hamiltonian));
  return density;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define LATKO_INSTANTIATE(T)                                                                     \
  template Density<T> density_matrix(const BlockMatrix<T>&, std::int64_t, double);               \
  template Density<T> density_matrix(const BlockMatrix<T>&, const BlockMatrix<T>&, std::int64_t, \
                                     double);
// NOLINTEND(bugprone-macro-parentheses)
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)

}  // namespace latko
