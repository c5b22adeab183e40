// Adaptive aggregation multigrid for Wilson and clover fermions. docs/multigrid.md has the method.
#pragma once

#include <filesystem>
#include <functional>

#include <latko/operators/even_odd_operator.hpp>
#include <latko/solvers/krylov.hpp>

namespace latko {

/// Whatever is zero or left out is chosen from the lattice and the ranks.
struct MultigridOptions {
  int levels = 0;  ///< with the finest, so at least 2
  /// The extents of an aggregate on the finest level, the next, and so on. They must divide those
  /// of a rank's block.
  std::vector<Coordinate> aggregates = {};
  /// On the same levels: a multiple of 8, up to 64.
  std::vector<int> null_vectors = {};
  int smoothing_steps = 0;  ///< on the finest level, from 2 to 32; by default more at light masses
  int setup_rounds = 0;     ///< of inverse iteration, by which the null vectors improve
  double coarse_tolerance = 0;
  /// Called at the start of the set-up, and after each of its steps.
  std::function<void(int done, int steps)> on_progress = nullptr;
};

/// A coarse level, and how it comes from the one above.
struct MultigridLevel {
  Coordinate size;
  Coordinate aggregate;
  int null_vectors;
};

/// The coarse levels for fermions of so many colours. Throws an InputError for impossible options.
std::vector<MultigridLevel> plan_multigrid(const Geometry& geometry, int colors,
                                           const MultigridOptions& options = {});

namespace detail {

/// The time of a cycle over that with aggregates of 4⁴ sites, for the choice among methods.
double multigrid_effort(const MultigridLevel& first, int colors);

}  // namespace detail

/// A set-up: the null vectors, and the coarse operators that they give. `apply` is one cycle, which
/// approximates the inverse of the Schur form, and serves as a preconditioner of GCR. Only `apply`
/// refers to the operator, which is that of the last `update`.
class Multigrid : public LinearOperator<float> {
 public:
  /// Finds the null vectors of a Schur form, unless it is given them. Throws an InputError for an
  /// operator that cannot be coarsened.
  explicit Multigrid(MixedOperator& schur, const MultigridOptions& options = {},
                     const Field<float>& null_vectors = {});
  explicit Multigrid(EvenOddOperator& dirac, const MultigridOptions& options = {})
      : Multigrid(dirac.schur(), options) {}
  ~Multigrid() override;

  /// Follows an operator of another mass, or with new links, which a Solver does by itself. It
  /// smooths null vectors that the links have moved away from, and starts anew for unrelated links.
  /// `rounds` of inverse iteration improve them further.
  void update(MixedOperator& schur, int rounds = 0);
  void update(EvenOddOperator& dirac, int rounds = 0) { update(dirac.schur(), rounds); }

  /// Whether it is up to date with this Schur form.
  bool is_for(MixedOperator& schur) const;

  /// Finds the null vectors anew, as the constructor does.
  void restart(MixedOperator& schur);

  /// It keeps the work fields of `update` and `restart` until this is called.
  void release_work_fields();

  void apply(const Field<float>& out, const Field<float>& in, Dagger dagger) override;

  const MultigridOptions& options() const;
  const std::vector<MultigridLevel>& levels() const;
  /// Of the finest level, on the odd sites.
  const Field<float>& null_vectors() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// GCR on a Schur form around that cycle, with reliable updates unless the precision is double.
/// Null for half precision. It refers to both, and updates the set-up before each solve.
UniqueSolver<double> make_multigrid_solver(MixedOperator& schur, Multigrid& multigrid,
                                           Precision precision = Precision::float32);

/// Stores the null vectors, with a fingerprint of the links that `dirac` sees.
void write_multigrid(const std::filesystem::path& path, const Multigrid& multigrid,
                     EvenOddOperator& dirac);

/// On any ranks, and for any mass and aggregates. Throws an InputError for a file of other links.
std::shared_ptr<Multigrid> read_multigrid(const std::filesystem::path& path, EvenOddOperator& dirac,
                                          const MultigridOptions& options = {});

}  // namespace latko
