// The driver takes the sources in batches, finds a start for each solution, and refines that. The
// start is zero, the caller's guess, or for several masses x = D(m)† y, where multi-shift CG solves
// D(m) D(m)† y = b on each checkerboard.

#include <latko/solvers/solve.hpp>

#include <algorithm>

#include <latko/core/lattice/time_slices.hpp>
#include <latko/solvers/multi_shift.hpp>

#include "krylov/norms.hpp"
#include "methods.hpp"
#include "multigrid/level_plan.hpp"

namespace latko {
namespace {

using detail::charge;
using detail::Defects;
using detail::require;

// Multi-shift CG aims at this share of the tolerance, which leaves room to round from y to x.
constexpr double kShareOfTolerance = 0.9;

/// Rounding in the inner precision feeds the low modes back in. Once the residual has fallen to
/// their level they slow the iteration again, so a pass ends there, and deflates anew. That loses
/// the Krylov space, which costs more than it gains unless the modes span a good part of the
/// spectrum.
double largest_fall(Precision sloppy, const std::optional<Eigenpairs>& modes) {
  const bool is_worth_it =
      modes && modes->values.size() >= 4 && modes->values.back() > 3 * modes->values.front();
  if (!is_worth_it || sloppy == Precision::float64) return detail::kLargestPassFall;
  return sloppy == Precision::float32 ? 1e-6 : 1e-4;
}

LinearOperator<double>& deflated(EvenOddOperator& dirac, LinearOperator<double>& normal) {
  return dirac.schur().is_positive() ? dirac.schur() : normal;
}

/// The fields of a batch, at one mass.
struct Batch {
  Field<double> quarks;  // the caller's solutions
  Field<double> x;       // the same, or their five-dimensional form
  Field<double> b;
  Field<double> defect;  // b − D x
};

}  // namespace

const std::map<std::string, Krylov>& method_names() {
  static const std::map<std::string, Krylov> names{{"auto", Krylov::automatic},
                                                   {"cg", Krylov::cg},
                                                   {"bicgstab", Krylov::bicgstab},
                                                   {"gcr", Krylov::gcr},
                                                   {"multigrid", Krylov::multigrid}};
  return names;
}

double slice_tolerance(double tolerance, int times) {
  // Errors add up along time. A correlator's is up to about T / 10 times the slice residual.
  return std::max(tolerance, std::min(2e4 * tolerance / std::max(times, 16), 1e-2));
}

void check_solve_options(const SolveOptions& options) {
  const double tolerance = options.tolerance;
  require(tolerance > 0, "the tolerance must be a positive number, not {}", tolerance);
  require(
      tolerance < 1,
      "the tolerance must be under 1, not {}; does its exponent lack a minus sign, as in 1e-10?",
      tolerance);
  require(options.max_iterations >= 0, "the iteration limit must not be negative");
  detail::check_reliable_delta(options.reliable_delta);
  require(options.batch.value_or(1) > 0, "a batch needs at least one source");
  const bool is_automatic = options.method == Krylov::automatic;
  const bool is_cg = options.method == Krylov::cg || options.method == Krylov::cg_positive;
  require(options.masses.empty() ||
              ((is_cg || is_automatic) && !options.deflation && !options.multigrid),
          "several masses are solved by multi-shift CG, so neither another method nor deflation "
          "applies");
  require(!options.preconditioner || options.method == Krylov::gcr,
          "only GCR takes a preconditioner");
  const bool is_multigrid = options.method == Krylov::multigrid;
  require(!options.multigrid || is_multigrid || is_automatic,
          "a multigrid set-up was given, but the method is {}", name_of(options.method));
  require(!options.deflation || !(is_multigrid || options.multigrid),
          "multigrid takes care of the low modes itself, so leave out the deflation");
  detail::check_multigrid_options(options.multigrid_options);
}

class Solver::State {
 public:
  State(EvenOddOperator& dirac, int sources, SolveOptions given)
      : options(std::move(given)),
        dirac_(dirac),
        sources_(sources),
        by_mass_(dynamic_cast<MultiMassOperator*>(&dirac)),
        y_(options.masses.size()) {
    check_solve_options(options);
    if (options.deflation && options.method == Krylov::bicgstab && !dirac.schur().is_positive()) {
      // The modes are singular vectors of M, so BiCGStab's steps bring them back in.
      options.deflation.reset();
      report.notes.emplace_back(
          "these low modes can slow BiCGStab, so it runs without them; CG gains from them");
    }
    require(options.masses.empty() || by_mass_ != nullptr,
            "only staggered and HISQ operators solve for several masses at once");
    for (const double mass : options.masses) shifts_.push_back(by_mass_->shift_for(mass));

    charge("setup", report.setup,
           [&] { plan = detail::plan_solve(dirac, sources, options, report); });
    ++report.setup.calls;
    methods.emplace(dirac, grids_.emplace(dirac, plan.split, report), options, plan, report);
    shifts_.empty() ? methods->start() : make_multi_shift();
  }

  std::vector<Solution> solve(const Field<double>& sources, const Field<double>& guess) {
    const Geometry& geometry = dirac_.geometry();
    const int vectors = sources.vectors();
    const bool is_physical = sources.shape().slices == 1 && dirac_.shape(1).slices > 1;
    detail::require_shape("a solve", sources, geometry,
                          is_physical ? dirac_.physical_shape(vectors) : dirac_.shape(vectors));
    const Scalars norms = detail::norms_of(sources);
    detail::require_finite("source", norms);
    if (!guess.empty()) check_guess(guess, vectors);

    std::vector<Solution> solutions = one_solution_for_each_mass(sources);
    for (int first = 0; first < vectors; first += plan.batch) {
      const int count = std::min(plan.batch, vectors - first);
      methods->begin_batch(count, sources_);
      Field<double> b = sources.subset(first, count);
      Scalars b_norms(norms.begin() + first, norms.begin() + first + count);
      if (is_physical || is_open()) {
        charge("solve", report.solve, [&] {
          b = source_.get(geometry, dirac_.shape(count));
          b_norms = import_sources(b, sources.subset(first, count), b_norms);
        });
      }
      const auto iterations = shifts_.empty() ? Iterations() : solve_all_shifts(b);
      for (std::size_t i = 0; i < solutions.size(); ++i) {
        const Field<double> quarks = solutions[i].x.subset(first, count);
        const Batch batch{quarks, is_physical ? solution_.like(b) : quarks, b,
                          (shifts_.empty() ? defect_ : y_[i]).like(b)};
        Defects defects(options, b_norms);
        if (shifts_.empty()) {
          solve_one_mass(batch, defects, guess.empty() ? guess : guess.subset(first, count));
        } else {
          finish_mass(batch, defects, i, iterations[i]);
        }
        deliver(batch, defects, solutions[i]);
      }
      ++report.solve.calls;
    }
    return solutions;
  }

  SolveOptions options;
  detail::SolvePlan plan{};
  SolverReport report;
  std::optional<detail::Methods> methods;

 private:
  using Iterations = std::vector<std::vector<int>>;  // [mass][source]

  bool is_open() const { return dirac_.time_boundary() == TimeBoundary::open; }

  std::vector<Solution> one_solution_for_each_mass(const Field<double>& sources) const {
    std::vector<Solution> solutions(std::max<std::size_t>(shifts_.size(), 1));
    for (Solution& solution : solutions)
      solution = {Field<double>(dirac_.geometry(), sources.shape(), "solution"), true};
    return solutions;
  }

  void clear_open_ends(const Field<double>& field) const {
    if (!is_open()) return;
    const int times = field.geometry().size()[kTime];
    for (const int end : {0, times - 1}) set_time_slices_zero(field, end, end + 1);
  }

  /// Returns the norms of b.
  Scalars import_sources(const Field<double>& b, const Field<double>& sources,
                         const Scalars& norms) {
    sources.shape().slices < b.shape().slices ? dirac_.import_source(b, sources) : copy(b, sources);
    clear_open_ends(b);
    Scalars imported = detail::norms_of(b);
    for (std::size_t v = 0; v < norms.size() && is_open(); ++v) {
      require(imported[v] > 0 || norms[v] == 0,
              "a source lies on the open boundaries alone, where quarks vanish; put it at a time "
              "from 1 to {}",
              b.geometry().size()[kTime] - 2);
    }
    return imported;
  }

  void check_guess(const Field<double>& guess, int vectors) const {
    require(shifts_.empty(), "multi-shift CG starts from zero, so several masses take no guess");
    require(guess.shape().slices > 1 || dirac_.shape(1).slices == 1,
            "a guess needs every slice of the fifth dimension, which a physical solution lacks; to "
            "get those, solve for the sources that import_source gives");
    detail::require_shape("a guess", guess, dirac_.geometry(), dirac_.shape(vectors));
    detail::require_finite("guess", detail::norms_of(guess));
  }

  void deliver(const Batch& batch, const Defects& defects, Solution& solution) const {
    defects.report_to(solution);
    if (options.on_batch) options.on_batch(batch.x);
  }

  void solve_one_mass(const Batch& batch, Defects& defects, const Field<double>& guess) {
    charge("solve", report.solve, [&] {
      if (!batch.x.overlaps(batch.quarks)) set_zero(batch.x);
      copy(batch.defect, batch.b);
      if (!guess.empty()) start_from(guess, batch, defects);
    });
    methods->converge(defects, [&] { return correct_by_schur_form(batch, defects); });
  }

  /// A guess is kept where its residual in the Schur system is below that of zero.
  void start_from(const Field<double>& guess, const Batch& batch, Defects& defects) {
    const Field<double> z = batch.defect.even().reused_as(Parity::odd);
    dirac_.reduce_source(batch.defect);
    const Scalars from_zero = detail::norms_of(batch.defect.odd());
    copy(batch.x.odd(), guess.odd());
    set_zero(z);
    add_correction(batch, z);
    const Scalars from_guess = detail::norms_of(batch.defect);
    bool are_all_kept = true;
    for (int v = 0; v < z.vectors(); ++v) {
      if (from_guess[v] < from_zero[v]) continue;
      set_zero(batch.x.vector(v));
      are_all_kept = false;
    }
    if (!are_all_kept) {
      set_zero(z);
      add_correction(batch, z);
    }
    defects.measure(batch.defect, batch.x, batch.quarks);
  }

  /// Adds a solution z of the Schur system to x, and recomputes the defect. It may overwrite z.
  void add_correction(const Batch& batch, const Field<double>& z) {
    dirac_.reconstruct(batch.x, z, batch.b);
    clear_open_ends(batch.x);  // of what a guess or multigrid has left there
    if (!batch.quarks.overlaps(batch.x)) dirac_.export_solution(batch.quarks, batch.x);
    dirac_.apply(batch.defect, batch.x, Dagger::no);
    axpby(batch.defect, 1, batch.b, -1);
  }

  /// One pass, on the odd sites.
  KrylovResult correct_by_schur_form(const Batch& batch, Defects& defects) {
    const Field<double> r = batch.defect.odd();
    // The even half of the defect is free once the source is reduced.
    const Field<double> z = batch.defect.even().reused_as(Parity::odd);
    Field<double> low_part;
    KrylovControl control;
    charge("solve", report.solve, [&] {
      control = defects.prepare(batch.defect, largest_fall(report.sloppy, options.deflation));
      dirac_.reduce_source(batch.defect);
      if (!options.deflation) return;
      low_part = correction_.like(r);
      const bool is_positive = dirac_.schur().is_positive();
      apply_low_mode_inverse(is_positive ? low_part : z, *options.deflation, r);
      if (!is_positive) dirac_.schur().apply(low_part, z, Dagger::yes);
      dirac_.schur().apply(z, low_part, Dagger::no);
      axpby(r, -1, z, 1);
    });

    KrylovResult result = methods->solve(z, r, control);

    charge("solve", report.solve, [&] {
      if (!low_part.empty()) axpby(z, 1, low_part, 1);
      for (int v = 0; v < z.vectors(); ++v) detail::scale_vector(z.vector(v), defects.unit(v));
      add_correction(batch, z);
      defects.measure(batch.defect, batch.x, batch.quarks);
    });
    return result;
  }

  void make_multi_shift() {
    MultiShiftOptions inner{kShareOfTolerance * options.tolerance, options.max_iterations,
                            options.sloppy, options.reliable_delta};
    if (options.on_progress) {
      inner.on_iteration = [this](int iteration, double excess) {
        options.on_progress({iteration, excess * options.tolerance});
      };
    }
    grids_->set_up([&] { multi_shift_.emplace(grids_->schur(), inner); });
    report.sloppy = Precision::fixed16;  // each solve raises it to what it has used
  }

  /// Leaves y of each mass in y_.
  Iterations solve_all_shifts(const Field<double>& b) {
    const auto solve_share = [&](const auto& y, const Field<double>& part, int /*first*/) {
      const MultiShiftResult found = multi_shift_->solve(y, part, shifts_);
      report.sloppy = std::max(report.sloppy, found.sloppy);
      KrylovResult result{{}, found.reliable_updates};
      for (int v = 0; v < part.vectors(); ++v) {
        for (const ShiftResult& shift : found.shifts)
          result.iterations.push_back(shift.iterations[v] + shift.refinements[v]);
      }
      return result;
    };
    Iterations iterations(y_.size(), std::vector<int>(b.vectors(), 0));
    for (const Parity parity : {Parity::even, Parity::odd}) {
      std::vector<Field<double>> y;
      y.reserve(y_.size());
      for (detail::Scratch<double>& memory : y_) y.push_back(memory.like(b).checkerboard(parity));
      const KrylovResult result = grids_->run(y, b.checkerboard(parity), solve_share);
      report.reliable_updates += result.reliable_updates;
      for (std::size_t k = 0; k < result.iterations.size(); ++k)
        iterations[k % y.size()][k / y.size()] += result.iterations[k];
    }
    // Sub-grids may have moved up differently.
    const double highest = b.geometry().communicator().max(static_cast<double>(report.sloppy));
    report.sloppy = static_cast<Precision>(static_cast<int>(highest));
    return iterations;
  }

  /// Takes mass i from y, which `batch.defect` holds, to x, and refines that by itself.
  void finish_mass(const Batch& batch, Defects& defects, std::size_t i,
                   const std::vector<int>& iterations) {
    const double mass = options.masses[i];
    const auto measure = [&] {
      by_mass_->apply_at(mass, batch.defect, batch.x, Dagger::no);
      axpby(batch.defect, 1, batch.b, -1);
      defects.measure(batch.defect, batch.x, batch.x);
    };
    charge("solve", report.solve, [&] {
      by_mass_->apply_at(mass, batch.x, batch.defect, Dagger::yes);
      measure();
    });
    defects.add_iterations(iterations);
    methods->converge(defects, [&] {
      const Field<double> y = correction_.like(batch.b);
      KrylovControl control;
      charge("solve", report.solve, [&] { control = defects.prepare(batch.defect); });
      KrylovResult result = solve_shifted(y, batch.defect, shifts_[i], control);
      charge("solve", report.solve, [&] {
        by_mass_->apply_at(mass, batch.defect, y, Dagger::yes);
        for (int v = 0; v < y.vectors(); ++v)
          axpby(batch.x.vector(v), defects.unit(v), batch.defect.vector(v), 1);
        measure();
      });
      return result;
    });
  }

  /// (M + shift) y = r on both checkerboards, which share the target and the iteration limit.
  KrylovResult solve_shifted(const Field<double>& y, const Field<double>& r, double shift,
                             KrylovControl control) {
    control.shifts.assign(r.vectors(), shift);
    for (double& target : control.targets) target /= 2;
    KrylovResult result = methods->solve(y.even(), r.even(), control);
    control.max_iterations -= *std::max_element(result.iterations.begin(), result.iterations.end());
    const KrylovResult odd = methods->solve(y.odd(), r.odd(), control);
    for (int v = 0; v < r.vectors(); ++v) result.iterations[v] += odd.iterations[v];
    result.reliable_updates += odd.reliable_updates;
    result.stalled = result.stalled || odd.stalled;
    return result;
  }

  EvenOddOperator& dirac_;
  int sources_;
  MultiMassOperator* by_mass_;  // the same, or null
  Scalars shifts_;              // of the masses
  std::optional<detail::SubGrids> grids_;
  std::optional<MultiShiftSolver> multi_shift_;
  std::vector<detail::Scratch<double>> y_;
  detail::Scratch<double> source_;
  detail::Scratch<double> solution_;
  detail::Scratch<double> defect_;
  detail::Scratch<double> correction_;
};

Eigenpairs low_modes(EvenOddOperator& dirac, const LanczosOptions& options) {
  NormalOperator<double> normal(dirac.schur(), Dagger::yes);
  return lowest_eigenpairs(deflated(dirac, normal), dirac.geometry(), dirac.schur_shape(1),
                           options);
}

double measure_low_modes(Eigenpairs& pairs, EvenOddOperator& dirac) {
  NormalOperator<double> normal(dirac.schur(), Dagger::yes);
  return measure_eigenpairs(pairs, deflated(dirac, normal));
}

Solver::Solver(EvenOddOperator& dirac, int sources, SolveOptions options)
    : state_(std::make_unique<State>(dirac, sources, std::move(options))) {}
Solver::Solver(Solver&& other) noexcept = default;
Solver::~Solver() = default;

Solution Solver::solve(const Field<double>& sources, const Field<double>& guess) {
  require(state_->options.masses.size() <= 1,
          "several masses have several solutions; call solve_all");
  return state_->solve(sources, guess)[0];
}
std::vector<Solution> Solver::solve_all(const Field<double>& sources) {
  return state_->solve(sources, {});
}
std::shared_ptr<Multigrid> Solver::multigrid() const { return state_->methods->multigrid(); }
int Solver::batch() const { return state_->plan.batch; }
const SolverReport& Solver::report() const { return state_->report; }

}  // namespace latko
