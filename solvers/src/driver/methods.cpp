#include "methods.hpp"

#include <algorithm>

#include <latko/core/config.hpp>

#include "multigrid/level_plan.hpp"

namespace latko::detail {
namespace {

// Measured costs, in applications of the Schur form to one vector.
constexpr double kBicgstabIteration = 3.5;
constexpr double kCgIteration = 3;
constexpr double kMultigridSetUp = 5000;
constexpr double kMultigridDecade = 27;  // to lower a residual by a factor of ten

// For fewer sources, the last of the usual rounds of a set-up costs more than it saves.
constexpr int kSourcesForAllRounds = 24;

// The rate of BiCGStab is judged after this many iterations, and this share of its budget.
constexpr int kLeastJudged = 20;
constexpr double kJudgedShare = 0.25;

/// Solves M x = b as (M A⁻¹) (A x) = b, which has the same residual.
class SymmetricSolver : public KrylovSolver<double> {
 public:
  SymmetricSolver(UniqueSolver<double> solver, StencilOperator<double>& d)
      : solver_(std::move(solver)), d_(d) {}

  KrylovResult solve(const Field<double>& x, const Field<double>& b,
                     const KrylovControl& control) override {
    KrylovResult result = solver_->solve(x, b, control);
    d_.apply_diagonal(x, x, Inverse::yes);
    return result;
  }

 private:
  UniqueSolver<double> solver_;
  StencilOperator<double>& d_;
};

bool is_wilson_type(EvenOddOperator& dirac) {
  return dynamic_cast<StencilSchur*>(&dirac.schur()) != nullptr;
}

}  // namespace

bool may_choose_multigrid(EvenOddOperator& dirac, const SolveOptions& options) {
  return options.method == Krylov::automatic && !options.deflation && is_wilson_type(dirac) &&
         options.sloppy != Precision::float64 && dirac.schur().in_single() != nullptr;
}

Methods::Methods(EvenOddOperator& dirac, SubGrids& grids, const SolveOptions& options,
                 const SolvePlan& plan, SolverReport& report)
    : dirac_(dirac),
      grids_(grids),
      options_(options),
      report_(report),
      plan_(plan),
      multigrid_(options.multigrid),
      refinement_([this](Precision precision) { return make(precision); }, report) {
  report.method = options.method;
  if (options.method != Krylov::automatic) return;
  report.method = options.multigrid                             ? Krylov::multigrid
                  : is_wilson_type(dirac) && !options.deflation ? Krylov::bicgstab
                                                                : Krylov::cg;
}

void Methods::start() {
  // Only a GPU is bound by its memory enough to gain from half precision.
  const bool prefers_half =
      detail::kTiled && options_.method == Krylov::automatic && !options_.deflation;
  if (report_.method == Krylov::multigrid) set_up_multigrid();
  refinement_.use_precision(
      options_.sloppy.value_or(prefers_half ? Precision::fixed16 : Precision::float32));
  if (!options_.sloppy || report_.sloppy == *options_.sloppy) return;
  report_.notes.push_back(
      formatted("{} is not to be had in {} precision, so the iterations are in {}",
                report_.method == Krylov::multigrid ? "multigrid" : "this operator",
                name_of(*options_.sloppy), name_of(report_.sloppy)));
}

UniqueSolver<double> Methods::make(Precision precision) {
  UniqueSolver<double> solver;
  grids_.set_up([&] {
    MixedOperator& m = grids_.schur();
    if (report_.method == Krylov::multigrid) {
      solver = make_multigrid_solver(m, *on_sub_grid_, precision);
      return;
    }
    if (report_.method == Krylov::gcr) {
      const auto inner = options_.preconditioner ? options_.preconditioner(m, precision)
                                                 : make_inner_cg(m, precision);
      solver = make_outer_gcr(m, {inner, options_.restart}, precision);
      return;
    }
    // Low modes are those of M itself.
    auto* forms = options_.deflation ? nullptr : dynamic_cast<StencilSchur*>(&m);
    MixedOperator* symmetric = forms != nullptr ? forms->symmetric_form() : nullptr;
    solver = make_krylov_solver(report_.method, symmetric != nullptr ? *symmetric : m, precision);
    if (solver && symmetric != nullptr)
      solver = std::make_unique<SymmetricSolver>(std::move(solver), forms->stencil());
  });
  return solver;
}

/// All ranks find the null vectors together. Each sub-grid then builds its own levels from them.
void Methods::set_up_multigrid() {
  const SplitGrid* split = grids_.split();
  charge("setup", report_.setup, [&] {
    MultigridOptions own = multigrid_ ? multigrid_->options() : options_.multigrid_options;
    if (!multigrid_) {
      MultigridOptions whole = own;
      if (options_.method == Krylov::automatic && own.setup_rounds == 0 &&
          sources_to_come_ < kSourcesForAllRounds)
        whole.setup_rounds = 2;
      if (split != nullptr) {
        const int colors = coarsenable(dirac_.schur()).colors();
        whole.null_vectors = {plan_multigrid(split->geometry(), colors, own)[0].null_vectors};
        whole.aggregates = {};
        whole.levels = 2;
      }
      multigrid_ = std::make_shared<Multigrid>(dirac_, whole);
    }
    if (split == nullptr) {
      on_sub_grid_ = multigrid_;
    } else if (!on_sub_grid_) {
      const Field<float> null_vectors = split->replicate(multigrid_->null_vectors());
      own.on_progress = nullptr;
      dirac_.geometry().communicator().agree(
          [&] { on_sub_grid_ = std::make_shared<Multigrid>(grids_.schur(), own, null_vectors); });
    }
    if (on_sub_grid_->is_for(grids_.schur())) return;
    on_sub_grid_->update(grids_.schur());
    on_sub_grid_->release_work_fields();
  });
  report_.levels = on_sub_grid_->levels();
}

void Methods::begin_batch(int vectors, int sources) {
  // A caller who has come back for more is likely to go on for as long again.
  sources_to_come_ = std::max({sources - sources_done_, sources_done_, vectors});
  sources_done_ += vectors;
  if (report_.method == Krylov::multigrid) set_up_multigrid();
}

double Methods::cost_of(Krylov method) const {
  if (method == Krylov::multigrid) {
    const StencilSchur& m = coarsenable(grids_.schur());
    const MultigridLevel first =
        plan_multigrid(m.geometry(), m.colors(), options_.multigrid_options)[0];
    return multigrid_effort(first, m.colors()) *
           (kMultigridSetUp / sources_to_come_ - kMultigridDecade * std::log10(options_.tolerance));
  }
  // Near the critical mass, the least singular value falls with the root of the volume.
  const auto volume = static_cast<double>(dirac_.geometry().volume());
  return kCgIteration * std::max(500.0, 6 * std::sqrt(volume));
}

Krylov Methods::after_bicgstab() const {
  return plan_.has_room_for_multigrid && cost_of(Krylov::multigrid) < cost_of(Krylov::cg)
             ? Krylov::multigrid
             : Krylov::cg;
}

KrylovResult Methods::solve(const Field<double>& x, const Field<double>& b, KrylovControl control) {
  control.guards_low_modes = control.guards_low_modes && plan_.has_room_for_guard;
  if (options_.method == Krylov::automatic && report_.method == Krylov::bicgstab) {
    const double budget = cost_of(after_bicgstab()) / kBicgstabIteration;
    least_excess_.assign(1, HUGE_VAL);
    // BiCGStab slows down as it goes, so the rate of its second half flatters it.
    control.is_hopeless = [this, budget](int iteration, double excess) {
      const double least = least_excess_.emplace_back(std::min(excess, least_excess_.back()));
      if (iteration < kLeastJudged || iteration < kJudgedShare * budget) return false;
      const int middle = iteration / 2;
      const double rate = std::log(least_excess_[middle] / least) / (iteration - middle);
      return std::log(least) > rate * budget;
    };
  }
  return grids_.solve(refinement_.krylov(), x, b, control);
}

void Methods::use(Krylov method) {
  refinement_.release();
  report_.method = method;
  if (method == Krylov::multigrid) {
    set_up_multigrid();
  } else {
    multigrid_ = on_sub_grid_ = nullptr;
    report_.levels.clear();
  }
  refinement_.use_precision(options_.sloppy.value_or(Precision::float32));
}

bool Methods::move_on(const Defects& defects) {
  const Krylov failed = report_.method;
  if (options_.method != Krylov::automatic || failed == Krylov::cg) return false;
  try {
    use(failed == Krylov::bicgstab ? after_bicgstab() : Krylov::cg);
  } catch (const ConvergenceError&) {
    use(Krylov::cg);
  } catch (const InputError&) {
    // The memory for multigrid was only estimated.
    use(Krylov::cg);
  }
  report_.notes.push_back(formatted(
      "{} was too slow, at a residual of {:.2g} after {} iterations, so the solver moved on to {}",
      name_of(failed), defects.worst_residual(), defects.most_iterations(),
      name_of(report_.method)));
  return true;
}

void Methods::converge(Defects& defects, const std::function<KrylovResult()>& pass) {
  refinement_.converge(defects, pass, [&] { return move_on(defects); });
}

}  // namespace latko::detail
