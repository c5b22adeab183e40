// Second-order spectral projection (Niklasson, 2002). X starts as H, mirrored and scaled into
// [0, 1]. Each step takes X² or 2X − X², whichever has its trace nearer to the occupation.

#include <random>

#include <latko/core/profiler.hpp>

#include "matrix_function.hpp"

namespace latko {
namespace {

// Of λ (1 − λ), for a state that counts as empty or full.
constexpr double kLargestDefect = 0.05;

/// The steps taken so far and their errors, which tell when the iteration is over.
class StepHistory {
 public:
  explicit StepHistory(double filter) : filter_(filter) {}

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
    const bool is_late = earlier < std::max(0.01, noise) || is_beyond_resolution();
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

/// Estimates the largest |λ (1 − λ)| among the eigenvalues of X, by the power method. Unlike a
/// Frobenius norm, this tells a few half-filled states from the noise of many blocks. And unlike a
/// filtered product, it sees states that are spread thinly over the whole system.
template <class T>
double largest_defect(const BlockMatrix<T>& x, MultiplyReport& work) {
  constexpr int kSteps = 12;
  constexpr int kColumns = 4;
  const BlockLayout thin(x.layout().grid(), x.layout().block_rows(), {{kColumns}});
  const std::vector<int>& sizes = thin.block_rows().sizes;
  BlockList<T> noise;
  for (int i = 0; i < static_cast<int>(sizes.size()); ++i) {
    if (thin.owner(i, 0) != thin.grid().communicator().rank()) continue;
    std::mt19937 random(i);
    std::vector<T> block(static_cast<std::size_t>(sizes[i]) * kColumns);
    for (T& element : block) element = static_cast<float>(random()) / 0x1p32F - 0.5F;
    noise.add(i, 0, block);
  }
  BlockMatrix<T> v = assemble(thin, noise);
  BlockMatrix<T> w(thin);
  double size = frobenius_norm(v);
  for (int step = 0; step < kSteps && size > 0; ++step) {
    work += multiply(1 / size, x, v, 0, w);
    v = w.clone();
    work += multiply(-1, x, w, 1, v);
    size = frobenius_norm(v);
  }
  return size;
}

class NoGap : public InputError {
 public:
  using InputError::InputError;
};

template <class T>
MatrixFunction<T> project(BlockMatrix<T> x, std::int64_t occupied, double filter, double unit) {
  const Region region("spectral projection");
  const BlockLayout layout = x.layout();
  if (occupied == 0) return {BlockMatrix<T>(layout)};
  if (occupied == layout.rows()) return {identity<T>(layout)};
  const SpectralBounds bounds = spectral_bounds(x);
  detail::require(bounds.high > bounds.low, "there is no gap: all states have the same energy");
  // The margin keeps the noise from pushing a state out of [0, 1].
  const double width = 1.02 * (bounds.high - bounds.low);
  add(-1 / width, x, 0.5 + 0.5 * (bounds.high + bounds.low) / width, identity<T>(layout));

  MultiplyOptions options;
  options.filter = filter;
  const auto count = static_cast<double>(occupied);
  const double most_error = std::sqrt(static_cast<double>(layout.rows()));
  MatrixFunction<T> result{std::move(x)};
  BlockMatrix<T> square(layout);
  for (StepHistory history(filter);; ++result.iterations) {
    BlockMatrix<T>& current = result.matrix;
    result.work += multiply(1, current, current, 0, square, options);
    const double excess = std::real(trace(current)) - count;
    const double noise = 4 * filter * std::sqrt(static_cast<double>(current.blocks()));
    BlockMatrix<T> defect = square.clone();
    add(-1, defect, 1, current);
    result.error = frobenius_norm(defect);
    if (!(result.error < most_error))
      throw ConvergenceError("the spectral projection diverged; take a smaller filter");
    // Whether every state is this near to empty or full, and the right number of them full.
    const auto is_decided = [&](double limit) {
      if (std::abs(excess) >= 0.5) return false;
      const double undecided = std::real(trace(current) - dot(current, current));
      return std::max(result.error, std::abs(undecided)) < limit ||
             largest_defect(current, result.work) < limit;
    };
    const bool has_settled = history.has_settled(result.error, noise);
    if (has_settled && is_decided(detail::allowed_error<T>(filter) / 2)) return result;
    if (history.is_beyond_resolution() && !is_decided(kLargestDefect)) {
      throw NoGap(detail::formatted(
          "there is no gap: states {} and {} are less than about {:.2g} apart, which the filter "
          "cannot resolve; check the number of occupied states, or take a smaller filter",
          occupied, occupied + 1, history.undecided_width() * width * unit));
    }
    if (has_settled && history.is_beyond_resolution()) return result;

    const double change = std::real(trace(defect));
    const bool squares =
        std::abs(excess - change) < std::abs(excess + change) || (change == 0 && excess > 0);
    history.add_step(squares, result.error);
    if (squares) {
      std::swap(current, square);
    } else {
      add(1, current, 1, defect);
      latko::filter(current, filter);
    }
  }
}

}  // namespace

template <class T>
MatrixFunction<T> detail::project_on_lowest(BlockMatrix<T> x, std::int64_t occupied, double filter,
                                            double unit) {
  // A coarse filter can hide an ordinary gap. A much finer one would make a metal's X dense.
  constexpr double kCoarse = 1e-5;
  if (filter < kCoarse) return project(std::move(x), occupied, filter, unit);
  try {
    return project(x.clone(), occupied, filter, unit);
  } catch (const NoGap&) {
    return project(std::move(x), occupied, filter / 10, unit);
  }
}

#define LATKO_INSTANTIATE(T)                                                                 \
  template MatrixFunction<T> detail::project_on_lowest(BlockMatrix<T>, std::int64_t, double, \
                                                       double);
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko
