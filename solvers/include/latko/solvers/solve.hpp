#pragma once

#include <map>
#include <optional>
#include <string>

#include <latko/core/profile.hpp>
#include <latko/operators/even_odd_operator.hpp>
#include <latko/solvers/krylov.hpp>
#include <latko/solvers/lanczos.hpp>
#include <latko/solvers/multigrid.hpp>

namespace latko {

struct SolveProgress {
  int iteration;
  double residual;  ///< the largest iterated |r| / |b|, among the sources of this rank's sub-grid
};

/// How the ranks regroup for the iterations; see SplitGrid.
struct SplitChoice {
  Coordinate split{1, 1, 1, 1};
  /// Instead, time a few iterations of each layout that fits in memory, and take the fastest.
  bool automatic = false;

  /// Reads X,Y,Z,T or "auto". An error names `what`.
  static SplitChoice parse(std::string_view what, std::string_view text);
};

struct SolveOptions {
  double tolerance = 1e-10;  ///< on the true residual
  int max_iterations = 10000;
  Krylov method = Krylov::automatic;
  /// The precision of the iterations; by default single, or on a GPU half if the method is
  /// automatic. If it stalls or is not to be had, the solver moves up, and says so in its `notes`.
  std::optional<Precision> sloppy = std::nullopt;
  double reliable_delta = 0.1;
  /// The sources solved at once, on all sub-grids together. By default, as many as fit in memory.
  std::optional<int> batch = std::nullopt;
  SplitChoice split = {};  ///< LATKO_SPLIT_GRID overrides it
  /// The low modes of the Schur form, as `low_modes` gives them, to deflate with.
  std::optional<Eigenpairs> deflation = std::nullopt;
  std::function<void(const SolveProgress&)> on_progress = nullptr;
  /// Stop at the tolerance, even where the far time slices of a solution are still wrong.
  bool global_residual = false;
  /// For a MultiMassOperator: solve for each of these by multi-shift CG, without deflation. The
  /// operator's own mass then does not matter, but is best the lightest. The default precision is
  /// that of MultiShiftOptions.
  Scalars masses = {};
  /// For GCR, in place of `make_inner_cg`: makes an approximate inverse of the Schur form, on each
  /// sub-grid. Null moves the precision up, and in double precision means no preconditioner.
  std::function<SharedOperator<double>(MixedOperator& schur, Precision sloppy)> preconditioner =
      nullptr;
  int restart = GcrOptions<double>().restart;  ///< of GCR
  /// For a multigrid that the solver sets up itself.
  MultigridOptions multigrid_options = {};
  /// A set-up to use instead, which the solver brings up to date with its operator.
  std::shared_ptr<Multigrid> multigrid = nullptr;
  /// Sees each batch of solutions in the operator's own shape, so with any fifth dimension.
  std::function<void(const Field<double>&)> on_batch = nullptr;
};

/// The words for the methods, in options and files.
const std::map<std::string, Krylov>& method_names();

/// What a solve to this tolerance allows as a slice residual, on a lattice of so many times.
double slice_tolerance(double tolerance, int times);

/// Throws for impossible values, as a Solver would. For use before costly preparations.
void check_solve_options(const SolveOptions& options);

struct Solution {
  Field<double> x;
  /// Whether every true residual and slice residual is within its tolerance. If not, x is the last
  /// iterate.
  bool converged = false;
  // For each source:
  std::vector<int> iterations = {};
  Scalars true_residuals = {};  ///< |b − D x| / |b|, recomputed from x on all sites
  /// The largest (|r(t)| / |b|) / (|x(t)| / |x|) over the time slices t, where r = b − D x.
  Scalars slice_residuals = {};
};

struct Phase {
  double seconds = 0;
  int calls = 0;
  CopyProfile messages = {};  ///< that this rank sent
  double flops = 0;           ///< of this rank's kernels, as are the bytes
  double bytes = 0;
};

/// What a Solver has done so far.
struct SolverReport {
  Phase setup;  ///< choosing the layout, the operator's other precisions, and multigrid
  Phase split;  ///< moving the operator and the sources to the sub-grids
  Phase solve;  ///< the iterations, deflation and true residuals
  Phase join;
  Krylov method = Krylov::cg;  ///< used in the end, as is the precision
  Precision sloppy = Precision::float64;
  std::vector<MultigridLevel> levels = {};  ///< the coarse ones of multigrid
  Coordinate split_grid{1, 1, 1, 1};
  int reliable_updates = 0;
  std::vector<std::string> notes = {};
};

/// Solves D x = b through the Schur form of D. Sub-grids, the operator's copies on them and the
/// work fields are kept between calls. Deflation and true residuals are computed on the full grid.
class Solver {
 public:
  /// Refers to `dirac`. It chooses its layout and batch for sets of `sources` sources.
  Solver(EvenOddOperator& dirac, int sources, SolveOptions options = {});
  Solver(Solver&& other) noexcept;
  ~Solver();

  /// Sources of the operator's shape give solutions of that shape, and physical ones physical ones.
  /// A guess has the operator's shape, even for physical sources, and is left unchanged. Only its
  /// odd sites count. One that is further off than zero is ignored.
  Solution solve(const Field<double>& sources, const Field<double>& guess = {});

  /// A solution for each of the options' `masses`, or without those the one of `solve`. For masses,
  /// the iterations are summed over the checkerboards, and the limit holds for each.
  std::vector<Solution> solve_all(const Field<double>& sources);

  /// The set-up that it uses, for other solvers to share, or null.
  std::shared_ptr<Multigrid> multigrid() const;
  int batch() const;
  const SolverReport& report() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

inline Solution solve(EvenOddOperator& dirac, const Field<double>& sources,
                      const SolveOptions& options = {}) {
  return Solver(dirac, sources.vectors(), options).solve(sources);
}

/// The lowest eigenpairs of M M†, or of the Schur form M itself if that is positive, for
/// SolveOptions::deflation.
Eigenpairs low_modes(EvenOddOperator& dirac, const LanczosOptions& options);

/// As `measure_eigenpairs`, for the operator that `low_modes` takes.
double measure_low_modes(Eigenpairs& pairs, EvenOddOperator& dirac);

}  // namespace latko
