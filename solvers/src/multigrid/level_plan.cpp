// Chooses the levels and their aggregates.

#include "level_plan.hpp"

#include <algorithm>
#include <cmath>

namespace latko {
namespace {

using detail::require;

constexpr int kMostLevels = 6;
constexpr int kVectorGranularity = 8;
constexpr int kMostNullVectors = 64;
// A lattice of more sites gets a further level, if that has at most an eighth of them.
constexpr int kLargestCoarsest = 1024;
constexpr int kLeastCoarsening = 8;

/// The divisor of a rank's extent that is nearest to `wanted`. An odd coarse extent counts against
/// it, as the coarse lattice then has no checkerboards.
int aggregate_extent(int local, int global, int wanted) {
  constexpr int kLongest = 8;
  const auto badness = [&](int extent) {
    const int coarse = global / extent;
    return std::abs(std::log(static_cast<double>(extent) / wanted)) +
           (coarse == 1 && wanted > 2 ? 0.8 : 0.45 * (coarse % 2));
  };
  int best = 1;
  for (int extent = 2; extent <= kLongest; ++extent) {
    if (local % extent == 0 && (best == 1 || badness(extent) < badness(best))) best = extent;
  }
  return best;
}

/// The level below one whose sites have `components` complex numbers.
MultigridLevel coarsened(const Coordinate& size, const Coordinate& ranks, int components,
                         int usual_vectors, std::size_t index, const MultigridOptions& options) {
  MultigridLevel level{};
  for (int mu = 0; mu < kDimensions; ++mu) {
    const int local = size[mu] / ranks[mu];
    const int extent = index < options.aggregates.size()
                           ? options.aggregates[index][mu]
                           : aggregate_extent(local, size[mu], index == 0 ? 4 : 2);
    require(local % extent == 0,
            "on level {} a rank has {} sites along {}, which aggregates of {} do not divide",
            index + 1, local, kAxisNames[mu], extent);
    level.aggregate[mu] = extent;
    level.size[mu] = size[mu] / extent;
  }
  const std::int64_t room = volume_of(level.aggregate) * components / 2;
  const auto half_of_room = static_cast<int>(std::min<std::int64_t>(room / 2, usual_vectors));
  level.null_vectors = index < options.null_vectors.size()
                           ? options.null_vectors[index]
                           : std::max(half_of_room / kVectorGranularity, 1) * kVectorGranularity;
  require(level.null_vectors <= room,
          "an aggregate of {} sites on level {} has room for {} null vectors, not {}",
          level.aggregate, index + 1, room, level.null_vectors);
  return level;
}

}  // namespace

StencilSchur& detail::coarsenable(MixedOperator& schur) {
  auto* found = dynamic_cast<StencilSchur*>(&schur);
  require(found != nullptr,
          "multigrid is for Wilson and clover fermions, and cannot coarsen this operator; use CG");
  require(
      found->stencil_in_single() != nullptr,
      "multigrid needs the hop in single precision, which this build lacks for these links; see "
      "the CMake option LATKO_KERNELS");
  return *found;
}

void detail::check_multigrid_options(const MultigridOptions& options) {
  const auto require_within = [](int value, int least, int most, const char* what) {
    require(value == 0 || (value >= least && value <= most), "multigrid takes {} to {} {}, not {}",
            least, most, what, value);
  };
  require_within(options.levels, 2, kMostLevels, "levels");
  require_within(options.smoothing_steps, 2, 32, "smoothing steps");
  require_within(options.setup_rounds, 1, 100, "rounds of set-up");
  require(options.coarse_tolerance >= 0 && options.coarse_tolerance < 1,
          "the coarse tolerance must lie between 0 and 1, not {}", options.coarse_tolerance);
  const int levels = options.levels > 0 ? options.levels : kMostLevels;
  require(
      static_cast<int>(std::max(options.aggregates.size(), options.null_vectors.size())) < levels,
      "{} levels take aggregates and null vectors for only {}, as the last is not coarsened",
      levels, levels - 1);
  for (const Coordinate& aggregate : options.aggregates) {
    require(std::min({aggregate[0], aggregate[1], aggregate[2], aggregate[3]}) > 0,
            "the extents of an aggregate must be positive, not {}", aggregate);
  }
  for (const int count : options.null_vectors) {
    require(count > 0 && count <= kMostNullVectors && count % kVectorGranularity == 0,
            "the null vectors of a level must be a multiple of {} up to {}, not {}",
            kVectorGranularity, kMostNullVectors, count);
  }
}

MultigridOptions detail::with_defaults(MultigridOptions options) {
  if (options.setup_rounds == 0) options.setup_rounds = 3;
  if (options.coarse_tolerance == 0) options.coarse_tolerance = 0.2;
  return options;
}

double detail::multigrid_effort(const MultigridLevel& first, int colors) {
  // With those aggregates, the coarse levels take about this share of the time.
  constexpr double kCoarseShare = 0.3;
  const Coordinate& size = first.size;
  const bool has_checkerboards = (size[0] | size[1] | size[2] | size[3]) % 2 == 0;
  const double work = std::pow(2.0 * first.null_vectors / colors, 2) /
                      static_cast<double>(volume_of(first.aggregate));
  return 1 - kCoarseShare + kCoarseShare * work * (has_checkerboards ? 1 : 2);
}

std::vector<MultigridLevel> plan_multigrid(const Geometry& geometry, int colors,
                                           const MultigridOptions& options) {
  detail::check_multigrid_options(options);
  const std::size_t asked = std::max({options.aggregates.size(), options.null_vectors.size(),
                                      static_cast<std::size_t>(std::max(options.levels, 2) - 1)});
  const std::size_t most = options.levels > 0 ? asked : kMostLevels - 1;
  std::vector<MultigridLevel> levels;
  MultigridLevel above{geometry.size(), {}, std::min(kVectorGranularity * colors, 48)};
  int components = kSpins * colors;
  while (levels.size() < most) {
    const bool is_asked = levels.size() < asked;
    if (!is_asked && volume_of(above.size) <= kLargestCoarsest) break;
    const MultigridLevel level = coarsened(above.size, geometry.ranks(), components,
                                           above.null_vectors, levels.size(), options);
    if (!is_asked && volume_of(level.aggregate) < kLeastCoarsening) break;
    require(volume_of(level.aggregate) > 1,
            "level {} has {} sites on the ranks {}, and cannot be coarsened; ask for fewer levels, "
            "or for larger aggregates",
            levels.size() + 1, above.size, geometry.ranks());
    above = levels.emplace_back(level);
    components = 2 * level.null_vectors;
  }
  return levels;
}

}  // namespace latko
