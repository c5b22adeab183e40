// Chooses how many sources to solve at once, and on which sub-grids.

#include <algorithm>
#include <cmath>

#include <latko/core/detail/report/text.hpp>
#include <latko/core/device/memory.hpp>
#include <latko/core/random.hpp>

#include "sub_grids.hpp"

namespace latko {

SplitChoice SplitChoice::parse(std::string_view what, std::string_view text) {
  if (detail::lower_case(text) == "auto") return {{1, 1, 1, 1}, true};
  return {parse_coordinate(what, text), false};
}

namespace detail {
namespace {

constexpr Coordinate kNoSplit{1, 1, 1, 1};
constexpr double kUsableMemory = 0.9;
constexpr int kWarmUpIterations = 2;
constexpr int kTimedIterations = 6;

/// A field's memory over that of its sites alone: tiles are stored whole, and so are empty lanes.
template <class T>
double padding_factor(const Geometry& geometry) {
  const SiteRange range(geometry.layout(), Parity::all);
  return static_cast<double>(range.slots<Lanes<T>>()) * kTileCells * kNativeWidth<T> /
         range.sites();
}

/// Estimates the memory of a solve on one rank.
class MemoryBudget {
 public:
  MemoryBudget(EvenOddOperator& dirac, const SolveOptions& options)
      : available_(kUsableMemory * available_memory(dirac.geometry().communicator())),
        operator_bytes_(dirac.schur().local_bytes() * padding_factor<float>(dirac.geometry())) {
    // In checkerboards of doubles. A stalled solve may end up in double precision, whose work
    // fields are as large as those of the others together with what their reliable updates need.
    const FieldShape shape = dirac.shape(1);
    const Geometry& geometry = dirac.geometry();
    const double physical = 0.5 * static_cast<double>(geometry.local_volume()) *
                            padding_factor<double>(geometry) * shape.reals * sizeof(double);
    checkerboard_ = physical * shape.slices;
    // Sources and solutions, their five-dimensional forms, the defect and the Schur solution.
    outer_bytes_ = 4 * physical + (shape.slices > 1 ? 7 : 3) * checkerboard_;
    inner_fields_ = 4.5 + (options.method == Krylov::bicgstab ? 1 : 0);
    if (options.sloppy != Precision::float64) {
      inner_fields_ =
          (inner_fields_ + 2) * padding_factor<float>(geometry) / padding_factor<double>(geometry);
    }
    // GCR keeps two fields for each iteration of a cycle, and its inner solver has its own source.
    if (options.method == Krylov::gcr) inner_fields_ += 2 * options.restart + 1;
    const int masses = std::max(static_cast<int>(options.masses.size()), 1);
    // A further mass has a solution, that of its shift on either grid, and a direction.
    outer_bytes_ += (masses - 1) * 6 * checkerboard_;
    // Refining the masses takes a correction, and the work fields of another CG.
    if (masses > 1) outer_bytes_ += (2 + inner_fields_) * checkerboard_;
    // Each face is sent and received, in two precisions.
    for (int mu = 0; mu < kDimensions; ++mu) {
      if (geometry.has_halo(mu))
        inner_fields_ += 6 * dirac.halo_thickness() / geometry.local_size()[mu];
    }
  }

  /// The sources that fit at once: a multiple of the sub-grids, and perhaps zero.
  int sources(int grids) const {
    const bool is_split = grids > 1;
    const double fixed = operator_bytes_ * (is_split ? 1.8 * grids : 0.8);
    const double each = outer_bytes_ + checkerboard_ * (inner_fields_ + (is_split ? 5 : 0));
    return static_cast<int>(std::clamp((available_ - fixed) / (each * grids), 0.0, 1e6 / grids)) *
           grids;
  }

 private:
  double available_;
  double operator_bytes_;
  double checkerboard_ = 0;
  double outer_bytes_ = 0;
  double inner_fields_ = 0;
};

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
  // One iteration of GCR is a whole inner solve, so CG stands in for it.
  const SolveOptions trial{options.tolerance, 0,
                           options.method == Krylov::gcr ? Krylov::cg : options.method};
  Refinement refinement = grids.make_refinement(trial);
  refinement.use_precision(options.sloppy.value_or(Precision::float32));
  const FieldShape shape = dirac.schur_shape(plan.batch);
  const Field<double> r(dirac.geometry(), shape, "trial source");
  const Field<double> z(dirac.geometry(), shape, "trial solution");
  fill_gaussian(r, {});
  Stopwatch watch;
  double seconds = 0;
  Scalars targets = norm2(r);
  for (double& target : targets) target *= 1e-28;
  grids.solve(
      refinement.krylov(), z, r,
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
  const MemoryBudget budget(dirac, options);
  const auto plan_for = [&](const Coordinate& split) {
    // A split that is impossible is refused where the sub-grids are made.
    const auto grids = static_cast<int>(
        std::clamp<std::int64_t>(volume_of(split), 1, geometry.communicator().size()));
    return SolvePlan{split, options.batch ? std::min(*options.batch, sources)
                                          : even_batch(sources, budget.sources(grids), grids)};
  };
  if (!choice.automatic) return plan_for(choice.split);

  std::vector<SolvePlan> plans{plan_for(kNoSplit)};
  for (const Coordinate& split :
       possible_splits(geometry, std::min(sources, options.batch.value_or(sources)))) {
    const SolvePlan plan = plan_for(split);
    if (plan.batch <= budget.sources(static_cast<int>(volume_of(split)))) plans.push_back(plan);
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
