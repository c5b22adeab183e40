// Judges the defects r = b − D x of a batch, and sets up the passes that mend them.
//
// A heavy quark's solution falls by many orders of magnitude along time, so |r| ≤ tolerance |b|
// says nothing about its far slices. Each slice t must therefore also have a small
//
//     slice residual = (|r(t)| / |b|) / (|x(t)| / |x|).
//
// Once the global residual is met, further passes solve for the defect of the slices that are not
// yet exact. That defect is tiny, so these passes reach far below the rounding of the near slices.
#pragma once

#include <latko/solvers/solve.hpp>

namespace latko::detail {

class Defects {
 public:
  /// `source_norms` are |b|, without a square. It starts from x = 0.
  Defects(const SolveOptions& options, const Scalars& source_norms);

  /// Takes the defects of x. `quarks` is the physical part of x, or x itself.
  void measure(const Field<double>& defect, const Field<double>& x, const Field<double>& quarks);

  /// Whether a source needs another pass, and has not been given up.
  bool is_pending() const;
  /// Whether every pending source has gained from the last pass.
  bool have_all_gained() const;
  void give_up_where_stuck();

  /// Leaves in `defect` what the next pass must solve for, divided by its `units`. Returns the |r|²
  /// to reach in those units, which is no less than `largest_fall` of the start.
  Scalars prepare(const Field<double>& defect, double largest_fall);
  const Scalars& units() const { return units_; }
  /// The largest of those targets, as |r| / |b|.
  double loosest_aim() const { return loosest_aim_; }

  /// The largest |r| / |b|.
  double residual() const;
  /// Appends the residuals, and clears `converged` if one is too large.
  void report_to(Solution& solution) const;

 private:
  enum class Need { globally, on_slices, nothing };

  struct Source {
    double norm;
    double residual;
    Need need;
    double slice_residual = 0;
    // Of the next pass:
    double start = norm;
    double aim = 0;
    std::vector<bool> is_exact = {};  ///< for each slice; the pass leaves those out
    bool has_gained = true;
    bool is_given_up = false;

    bool is_pending() const { return need != Need::nothing && !is_given_up; }
  };

  /// Whether all are right. r, x and q are the norms of each slice.
  bool judge_slices(Source& source, const Scalars& r, const Scalars& x, const Scalars& q) const;

  double tolerance_;
  bool judges_slices_;
  std::vector<Source> sources_;
  Scalars units_;
  double loosest_aim_ = 0;
};

}  // namespace latko::detail
