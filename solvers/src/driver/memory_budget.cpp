#include "memory_budget.hpp"

#include <algorithm>

#include <latko/core/device/memory.hpp>

#include "multigrid/level_plan.hpp"

namespace latko::detail {
namespace {

constexpr double kUsableMemory = 0.9;

/// A field's memory over that of its sites alone: tiles are stored whole, and so are empty lanes.
template <class T>
double padding_factor(const Geometry& geometry) {
  const SiteRange range(geometry.layout(), Parity::all);
  return static_cast<double>(range.slots<Lanes<T>>()) * kTileCells * kNativeWidth<T> /
         range.sites();
}

}  // namespace

MemoryBudget::MemoryBudget(EvenOddOperator& dirac, const SolveOptions& options)
    : operator_(dirac.schur().local_bytes() * padding_factor<float>(dirac.geometry())) {
  const FieldShape shape = dirac.shape(1);
  const Geometry& geometry = dirac.geometry();
  const double reals = 0.5 * static_cast<double>(geometry.local_volume()) * shape.reals;
  const double physical = reals * padding_factor<double>(geometry) * sizeof(double);
  checkerboard_ = physical * shape.slices;
  single_ = reals * shape.slices * padding_factor<float>(geometry) * sizeof(float);
  // Sources and solutions, their five-dimensional forms, the defect and its low modes.
  outer_ = 4 * physical + (shape.slices > 1 ? 7 : 3) * checkerboard_;
  // A stalled solve may end up in double precision, whose work fields are as large as those of the
  // others together with what their reliable updates need.
  const bool is_cg =
      options.method == Krylov::cg || dirac.schur().is_positive() || shape.slices > 1;
  const double fields = is_cg && options.method != Krylov::bicgstab ? 4.5 : 5.5;
  const bool is_mixed = options.sloppy != Precision::float64;
  krylov_ = is_mixed ? 2 * (fields + 2) * single_ : fields * checkerboard_;
  guard_ = is_mixed ? guard_fields(shape) * single_ : 0;
  // GCR keeps two fields for each iteration of a cycle, and its inner solver has its own source.
  if (options.method == Krylov::gcr) krylov_ += (2 * options.restart + 1) * checkerboard_;
  const int masses = std::max(static_cast<int>(options.masses.size()), 1);
  // A further mass has a solution, that of its shift on either grid, and a direction.
  outer_ += (masses - 1) * 6 * checkerboard_;
  // Refining the masses takes a correction, and the work fields of another CG.
  if (masses > 1) outer_ += 2 * checkerboard_ + krylov_;
  // Each face is sent and received, in two precisions.
  for (int mu = 0; mu < kDimensions; ++mu) {
    if (geometry.has_halo(mu))
      halos_ += 6 * dirac.halo_thickness() / geometry.local_size()[mu] * checkerboard_;
  }
}

void MemoryBudget::add_multigrid(EvenOddOperator& dirac, const SolveOptions& options,
                                 bool is_on_full_grid) {
  const Geometry& geometry = dirac.geometry();
  MultigridOptions first =
      options.multigrid ? options.multigrid->options() : options.multigrid_options;
  if (!is_on_full_grid) {
    // An expert's levels may fit only the sub-grids.
    first = {2, {}, first.null_vectors};
    first.null_vectors.resize(std::min<std::size_t>(first.null_vectors.size(), 1));
  }
  const MultigridLevel level =
      plan_multigrid(geometry, coarsenable(dirac.schur()).colors(), first)[0];
  const double block = 32.0 * level.null_vectors * level.null_vectors *
                       static_cast<double>(geometry.local_volume()) /
                       static_cast<double>(volume_of(level.aggregate));
  // The null vectors and their basis, and ten coarse blocks with a share for the lower levels.
  levels_ = (2 * level.null_vectors + 12) * single_ + 12 * block;
  new_levels_ = options.multigrid ? 0 : levels_;
  // The basis on the even sites and the faces, work fields, and five more blocks.
  set_up_ = (3 * level.null_vectors + 72) * single_ + 5 * block;
  const bool is_mixed = options.sloppy != Precision::float64;
  cycle_ = (is_mixed ? 2 * kMultigridRestart + 7 : 4 * kMultigridRestart + 12) * single_;
}

void MemoryBudget::find_room(const Communicator& ranks, int sources, int grids) {
  // More than any plan can use.
  const double most =
      grids * (2 * operator_ + 2 * levels_ + set_up_) +
      (sources + grids) * (outer_ + halos_ + 5 * checkerboard_ + krylov_ + guard_ + cycle_);
  available_ = kUsableMemory * available_memory(ranks, most / kUsableMemory);
}

int MemoryBudget::sources(int grids, Extra extra) const {
  const bool is_split = grids > 1;
  double room = available_ - operator_ * (is_split ? 1.8 * grids : 0.8);
  const double besides = outer_ + halos_ + (is_split ? 5 * checkerboard_ : 0);
  double most = room / (besides + krylov_ + (extra == Extra::guard ? guard_ : 0));
  if (extra == Extra::multigrid) {
    room -= new_levels_ + (is_split ? grids * levels_ : 0);
    // A set-up is over before the iterations allocate their work fields.
    most = std::min(room / (besides + cycle_), (room - set_up_ * grids) / besides);
  }
  return static_cast<int>(std::clamp(most / grids, 0.0, 1e6 / grids)) * grids;
}

}  // namespace latko::detail
