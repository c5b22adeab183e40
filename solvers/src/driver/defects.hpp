// Judges the defects r = b − D x of a batch, and sets up the passes that solve for them.
//
// A heavy quark's solution falls by many orders of magnitude along time, so |r| ≤ tolerance |b|
// says nothing about its far slices. Each slice t must therefore also have a small
//
//     slice residual = (|r(t)| / |b|) / (|x(t)| / |x|).
//
// Once the global residual is met, further passes solve for the defect of the slices that are not
// yet exact. That defect is tiny, so these passes reach far below the rounding of the near slices.
// Slices that are nearly right need only a few more iterations, in the same Krylov space.
#pragma once

#include <cmath>

#include <latko/solvers/solve.hpp>

namespace latko::detail {

// One pass cannot lower a residual by more than this. A tighter tolerance takes further passes.
inline constexpr double kLargestPassFall = 1e-15;

class Defects {
 public:
  /// Refers to `options`. `source_norms` are |b|, without a square. It starts from x = 0.
  Defects(const SolveOptions& options, const Scalars& source_norms);

  /// Takes the defects of x. `quarks` is the physical part of x, or x itself.
  void measure(const Field<double>& defect, const Field<double>& x, const Field<double>& quarks);
  /// Takes |r| of one source, where there are no slices to judge.
  void measure(int v, double norm) { judge(sources_[v], norm, {}); }
  /// Gives up the sources that reach the iteration limit, and says whether there was one.
  bool add_iterations(const std::vector<int>& iterations);

  /// Whether a source needs another pass, and has not been given up.
  bool is_pending() const;
  /// Whether every pending source has gained from the last pass.
  bool have_all_gained() const;
  void give_up_where_stuck();

  /// Leaves in `defect` what the next pass must solve for, each vector divided by its `unit`. The
  /// targets are in those units, and no less than `largest_fall` of the start.
  KrylovControl prepare(const Field<double>& defect, double largest_fall = kLargestPassFall);
  double unit(int v) const { return sources_[v].unit; }

  /// The largest |r| / |b|.
  double worst_residual() const;
  /// Of the pending sources.
  int most_iterations() const;
  /// Appends the iterations and residuals, and clears `converged` if one is too large.
  void report_to(Solution& solution) const;

 private:
  enum class Need { globally, on_slices, nothing };

  /// A pass must bring a defect of the norm `start` down to `aim`.
  struct Pass {
    Need need = Need::nothing;
    double start = 0;
    double aim = HUGE_VAL;
    std::vector<bool> is_exact = {};  ///< for each slice; the pass leaves those out
    double fall = 0;                  ///< of the whole defect, if it keeps its spread over time
  };

  struct Source {
    double norm;
    double residual = 0;
    double slice_residual = 0;
    int iterations = 0;
    Pass next = {};
    double unit = 1;
    bool has_gained = true;
    bool is_given_up = false;

    bool is_pending() const { return next.need != Need::nothing && !is_given_up; }
  };

  /// Whether the next pass can go on where the last one ended.
  bool can_continue() const;
  /// Sets the next pass, which is `on_slices` once the global residual is met.
  void judge(Source& source, double norm, const Pass& on_slices) const;
  /// r, x and q are the norms of each slice.
  Pass judge_slices(Source& source, const Scalars& r, const Scalars& x, const Scalars& q) const;

  const SolveOptions& options_;
  std::vector<Source> sources_;
  // Whether the last pass took each defect whole, and whether it continued the one before.
  bool was_whole_ = false;
  bool is_continuing_ = false;
  int continued_ = 0;
};

}  // namespace latko::detail
