// Second-order spectral projection (Niklasson, 2002). X starts as H, mirrored and scaled into
// [0, 1]. Each step takes X² or 2X − X², whichever moves its trace towards the occupation. Where
// the gap is roughly known, a step first stretches the spectrum past 0 or 1, so that the parabola
// folds it back on itself (Rubensson, 2011).

#include <latko/core/profiler.hpp>

#include "occupation.hpp"
#include "ritz_values.hpp"

namespace latko::detail {
namespace {

// Of λ (1 − λ), for a state that counts as empty or full.
constexpr double kLargestDefect = 0.05;

/// x → (1 − a (1 − x))², or x → 1 − (1 − a x)², with a stretch a of 1 or more.
struct Parabola {
  bool squares;
  double stretch;

  double operator()(double x) const {
    return squares ? std::pow(1 - stretch * (1 - x), 2) : 1 - std::pow(1 - stretch * x, 2);
  }

  /// On the branch that holds the gap.
  long double inverse(long double y) const {
    return squares ? 1 - (1 - std::sqrt(y)) / stretch : (1 - std::sqrt(1 - y)) / stretch;
  }
};

/// The steps taken so far and their errors, which tell where the gap is and when the iteration is
/// over.
class StepHistory {
 public:
  /// The states from `empty` down and from `full` up may be folded.
  StepHistory(double filter, double empty, double full)
      : filter_(filter), empty_(empty), full_(full) {}

  Parabola add_step(bool squares, double error) {
    // The end of the iteration is told from steps without a stretch.
    if (empty_ < 0.01 && full_ > 0.99) std::tie(empty_, full_) = std::pair(0.0, 1.0);
    const Parabola step{squares, squares ? 2 / (2 - empty_) : 2 / (1 + full_)};
    empty_ = step(empty_);
    full_ = step(full_);
    steps_.push_back(step);
    errors_.push_back(error);
    return step;
  }

  /// Whether noise has taken over from convergence. Over two unlike steps, the error would fall
  /// under 4.41 times its square (Kruchinina, Rudberg and Rubensson, 2016).
  bool has_settled(double error, double noise) const {
    const std::size_t n = errors_.size();
    if (error == 0) return true;
    if (n < 2 || steps_[n - 1].stretch * steps_[n - 2].stretch > 1) return false;
    const double earlier = errors_[n - 2];
    const bool is_late = earlier < std::max(0.01, noise) || is_beyond_resolution();
    return is_late && (error >= earlier || (steps_[n - 1].squares != steps_[n - 2].squares &&
                                            error > 5 * earlier * earlier));
  }

  /// Where an eigenvalue of X started.
  long double origin_of(long double x) const {
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) x = step->inverse(x);
    return x;
  }

  /// The width of the part of [0, 1] that the steps so far have taken to [0.1, 0.9].
  double undecided_width() const { return static_cast<double>(origin_of(0.9) - origin_of(0.1)); }

  /// Whether that no longer stands out from the noise of the filter.
  bool is_beyond_resolution() const { return undecided_width() < 10 * filter_; }

 private:
  double filter_;
  double empty_;
  double full_;
  std::vector<Parabola> steps_;
  std::vector<double> errors_;
};

/// Late in the iteration, the states at the gap's edges have nearly all of D = X − X². So ‖D‖² / tr
/// D is about their λ (1 − λ), for each edge in turn (Rubensson and Niklasson, 2014).
class GapEstimate {
 public:
  void add(const StepHistory& history, double norm, double trace, double filter, double noise) {
    const double defect = norm * norm / trace;
    if (defect > filter && defect < kLargestDefect && norm < std::max(0.1, 100 * noise))
      widen(history, 2 * defect / (1 + std::sqrt(1 - 4 * defect)));
  }

  /// No state is further than this from 0 or 1.
  void widen(const StepHistory& history, double distance) {
    full_ = std::max(full_, static_cast<double>(history.origin_of(1.0L - distance)));
    empty_ = std::min(empty_, static_cast<double>(history.origin_of(distance)));
  }

  Gap in_energies(double top, double width) const {
    return {top - width * full_, top - width * empty_};
  }

 private:
  double empty_ = 1;
  double full_ = 0;
};

class NoGap : public InputError {
 public:
  using InputError::InputError;
};

template <class T>
void take_step(const Parabola& step, BlockMatrix<T>& x, BlockMatrix<T>& square, double filter) {
  const double a = step.stretch;
  if (step.squares && a == 1) return std::swap(x, square);
  if (step.squares) {
    add(static_cast<T>(2 * a * (1 - a)), x, static_cast<T>(a * a), square);
    shift_diagonal(x, static_cast<T>((1 - a) * (1 - a)));
  } else {
    add(static_cast<T>(2 * a), x, static_cast<T>(-a * a), square);
  }
  latko::filter(x, filter);
}

template <class T>
Occupation<T> project(const BlockMatrix<T>& h, const OccupationProblem& problem,
                      const std::optional<Gap>& known, Iteration& iteration) {
  const Region region("spectral projection");
  const double filter = problem.filter;
  const SpectralBounds& bounds = problem.bounds;
  require(bounds.high > bounds.low, "there is no gap: all states have the same energy");
  // The margin keeps the noise from pushing a state out of [0, 1].
  const double width = 1.02 * (bounds.high - bounds.low);
  const double top = (bounds.high + bounds.low + width) / 2;
  const auto place_of = [&](double energy) { return std::clamp((top - energy) / width, 0.0, 1.0); };
  Occupation<T> result{h.clone()};
  BlockMatrix<T>& x = result.matrix;
  shift_diagonal(x, static_cast<T>(-top));
  scale(x, static_cast<T>(-1 / width));

  const double most_error = std::sqrt(static_cast<double>(h.layout().rows()));
  BlockMatrix<T> square(h.layout());
  StepHistory history(filter, known ? place_of(known->lumo) : 0, known ? place_of(known->homo) : 1);
  GapEstimate gap;
  for (;; ++result.iterations) {
    iteration.multiply(1, x, x, 0, square, filter);
    const double count = std::real(trace(x));
    const double excess = count - problem.occupied;
    const double noise = 4 * filter * std::sqrt(2 * static_cast<double>(x.blocks()));
    const double error = distance(square, x);
    const double change = count - std::real(trace(square));
    iteration.report("purification", result.iterations, error);
    if (!(error < most_error))
      throw ConvergenceError("the spectral projection diverged; take a smaller filter");
    // Whether every state is this near to empty or full, and the right number of them full.
    const auto is_decided = [&](double limit) {
      if (std::abs(excess) >= 0.5) return false;
      const double undecided = count - std::real(dot(x, x));
      return std::max(error, std::abs(undecided)) < limit || largest_defect(x) < limit;
    };
    // `change` is the difference of two large sums.
    if (std::abs(excess) < 0.5 && change > 100 * kRounding<double> * count)
      gap.add(history, error, change, filter, noise);
    const double allowed = allowed_error<T>(filter, iteration.tolerance());
    const bool is_enough =
        error <= problem.enough / 2 && std::abs(excess) <= allowed * problem.occupied / 20;
    const bool has_settled = is_enough || history.has_settled(error, noise);
    if (has_settled && is_decided(std::max(allowed, allowed_error<T>(filter)) / 2)) break;
    if (history.is_beyond_resolution() && !is_decided(kLargestDefect)) {
      throw NoGap(
          formatted("there is no gap: states {:.0f} and {:.0f} are less than about {:.2g} apart, "
                    "which the filter "
                    "cannot resolve; check the number of occupied states, take a smaller filter, "
                    "or give a metal a temperature",
                    problem.occupied, problem.occupied + 1,
                    history.undecided_width() * width * problem.unit));
    }
    if (has_settled && history.is_beyond_resolution()) break;
    const bool squares =
        std::abs(excess - change) < std::abs(excess + change) || (change == 0 && excess > 0);
    take_step(history.add_step(squares, error), x, square, filter);
  }
  gap.widen(history, 0.1);
  const Gap& edges = result.gap.emplace(gap.in_energies(top, width));
  result.chemical_potential = (edges.homo + edges.lumo) / 2;
  return result;
}

}  // namespace

template <class T>
Occupation<T> project_on_lowest(const BlockMatrix<T>& h, const OccupationProblem& problem,
                                const std::optional<Gap>& known, Iteration& iteration) {
  // A coarse filter can hide an ordinary gap. A much finer one would make a metal's X dense.
  constexpr double kCoarse = 1e-5;
  try {
    return project(h, problem, known, iteration);
  } catch (const NoGap&) {
    if (problem.filter < kCoarse) throw;
    OccupationProblem finer = problem;
    finer.filter /= 10;
    return project(h, finer, known, iteration);
  }
}

#define LATKO_INSTANTIATE(T)                                                                \
  template Occupation<T> project_on_lowest(const BlockMatrix<T>&, const OccupationProblem&, \
                                           const std::optional<Gap>&, Iteration&);
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko::detail
