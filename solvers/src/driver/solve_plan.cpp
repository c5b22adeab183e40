// Chooses how many sources to solve at once, and on which sub-grids.

#include <algorithm>
#include <cmath>

#include <latko/core/detail/report/text.hpp>
#include <latko/core/random.hpp>

#include "memory_budget.hpp"
#include "methods.hpp"

namespace latko {

SplitChoice SplitChoice::parse(std::string_view what, std::string_view text) {
  if (detail::lower_case(text) == "auto") return {{1, 1, 1, 1}, true};
  return {parse_coordinate(what, text), false};
}

namespace detail {
namespace {

constexpr Coordinate kNoSplit{1, 1, 1, 1};
constexpr int kLeastBatch = 3;
constexpr int kWarmUpIterations = 2;
constexpr int kTimedIterations = 6;

/// Equal batches waste less than full ones followed by a small one.
int even_batch(int sources, int fitting, int grids) {
  const int most = std::max(fitting, grids);
  const int batches = (sources + most - 1) / most;
  const int each = (sources + batches - 1) / batches;
  return std::min(sources, (each + grids - 1) / grids * grids);
}

/// The time of one iteration of a batch, on noise.
double time_iteration(EvenOddOperator& dirac, const SolvePlan& plan, const SolveOptions& options) {
  SolverReport unused;
  SubGrids grids(dirac, plan.split, unused);
  // One iteration of GCR or multigrid is a whole inner solve, so CG stands in for it.
  const SolveOptions trial{options.tolerance, 0,
                           options.method == Krylov::bicgstab ? Krylov::bicgstab : Krylov::cg,
                           options.sloppy};
  Methods methods(dirac, grids, trial, plan, unused);
  methods.start();
  const FieldShape shape = dirac.schur_shape(plan.batch);
  const Field<double> r(dirac.geometry(), shape, "trial source");
  const Field<double> z(dirac.geometry(), shape, "trial solution");
  fill_gaussian(r, {});
  Stopwatch watch;
  double seconds = 0;
  Scalars targets = norm2(r);
  for (double& target : targets) target *= 1e-28;
  methods.solve(
      z, r,
      {targets, kWarmUpIterations + kTimedIterations, 1e-6, [&](int iteration, double /*excess*/) {
         if (iteration == kWarmUpIterations) watch = {};
         if (iteration > kWarmUpIterations)
           seconds = watch.seconds() / (iteration - kWarmUpIterations);
       }});
  return dirac.geometry().communicator().max(seconds);
}

SplitChoice split_choice(const SolveOptions& options, const Communicator& ranks) {
  SplitChoice choice = options.split;
  ranks.agree([&] {
    const std::string text = environment_variable("LATKO_SPLIT_GRID");
    if (!text.empty()) choice = SplitChoice::parse("LATKO_SPLIT_GRID", text);
  });
  // Launchers pass variables to other nodes only when told to, and ranks that disagree would hang.
  const double code =
      choice.automatic ? -1 : static_cast<double>(index_of(choice.split, {1000, 1000, 1000, 1000}));
  require(ranks.is_same_on_all(code),
          "the split grid differs among the ranks; export LATKO_SPLIT_GRID to all of them");
  return choice;
}

}  // namespace

SolvePlan plan_solve(EvenOddOperator& dirac, int sources, const SolveOptions& options,
                     SolverReport& report) {
  require(sources > 0, "a solve needs at least one source");
  const Geometry& geometry = dirac.geometry();
  const SplitChoice choice = split_choice(options, geometry.communicator());
  const bool is_multigrid = options.method == Krylov::multigrid || options.multigrid != nullptr;
  const bool may_be_multigrid = is_multigrid || may_choose_multigrid(dirac, options);
  MemoryBudget budget(dirac, options);
  if (may_be_multigrid) budget.add_multigrid(dirac, options, choice.split == kNoSplit);
  // A split that is impossible is refused where the sub-grids are made.
  const auto grids_of = [&](const Coordinate& split) {
    return static_cast<int>(
        std::clamp<std::int64_t>(volume_of(split), 1, geometry.communicator().size()));
  };
  budget.find_room(geometry.communicator(), sources,
                   choice.automatic ? std::min(sources, geometry.communicator().size())
                                    : grids_of(choice.split));
  const Extra needed = is_multigrid ? Extra::multigrid : Extra::none;
  const bool may_be_cg = options.method != Krylov::bicgstab && options.method != Krylov::gcr;
  const Extra wanted = may_be_multigrid ? Extra::multigrid : may_be_cg ? Extra::guard : Extra::none;
  const auto plan_for = [&](const Coordinate& split) {
    const int grids = grids_of(split);
    // What makes a solve faster is worth smaller batches, but not tiny ones.
    const int least = std::min(sources, options.batch.value_or(kLeastBatch * grids));
    const int fitting =
        budget.sources(grids, budget.sources(grids, wanted) >= least ? wanted : needed);
    const int batch = options.batch ? least : even_batch(sources, fitting, grids);
    return SolvePlan{split, batch,
                     may_be_multigrid && budget.sources(grids, Extra::multigrid) >= batch,
                     budget.sources(grids, Extra::guard) >= batch};
  };
  if (!choice.automatic) return plan_for(choice.split);

  std::vector<SolvePlan> plans{plan_for(kNoSplit)};
  for (const Coordinate& split :
       possible_splits(geometry, std::min(sources, options.batch.value_or(sources)))) {
    const SolvePlan plan = plan_for(split);
    if (plan.batch <= budget.sources(static_cast<int>(volume_of(split)), needed))
      plans.push_back(plan);
  }
  SolvePlan best = plans[0];
  if (plans.size() == 1) return best;
  double least = HUGE_VAL;
  for (const SolvePlan& plan : plans) {
    const int batches = (sources + plan.batch - 1) / plan.batch;
    const double seconds = batches * time_iteration(dirac, plan, options);
    report.notes.push_back(
        formatted("with the split {}, an iteration of all sources takes {:.3g} ms", plan.split,
                  1e3 * seconds));
    if (seconds < least) best = plan;
    least = std::min(least, seconds);
  }
  return best;
}

}  // namespace detail
}  // namespace latko
