// A hop and a SliceMatrix in one kernel, so that the field between them never reaches memory.
//
// On a GPU a group of threads has a tile of sites, with a warp for each slice, and holds that field
// in shared memory. On a CPU one thread does the same in turn, on its stack.
#pragma once

#include <latko/core/detail/lattice/site_loop.hpp>

#include "hop/hop_arguments.hpp"
#include "slice_kernel.hpp"

namespace latko::detail {

template <class T, class Stencil>
struct HopThenSlices {
  using V = typename Stencil::V;
  using Real = RealOf<T>;
  using Full = typename Stencil::Full;
  // A GPU copies the table to shared memory, as the hop would push it out of the cache. That
  // makes no difference in half precision.
  static constexpr bool kCopiesTable = kTiled && !std::is_same_v<T, Half>;
  static constexpr int kStride = kCopiesTable ? kMostFusedSlices : kMostSlices;
  static constexpr int kEntries = kCopiesTable ? 2 * kStride * kStride : 0;
  using Slices = MultiplySlices<T, std::is_same_v<T, Half> ? 1 : 6, kStride>;

  // With these a thread has 80 registers, and two groups of 12 slices take turns.
  static constexpr int kMostThreads = 768;

  Stencil stencil;
  Slices slices;
  FastDivisor workers;  // for each vector

  GpuGroup group() const {
    return {workers.divisor() * kTileCells,
            static_cast<int>(slices.rows * kTileCells * sizeof(Full) + kEntries * sizeof(Real))};
  }

  /// Threads beyond the last site do no work, but must reach the barrier.
  LATKO_INLINE V operator()(Work work, bool exists, Lane lane) const {
    Full on_stack[kTiled ? 1 : kMostFusedSlices];
    void* memory = kTiled ? group_memory(lane) : on_stack;
    const FieldAccess<Real> between{static_cast<Real*>(memory), 0, slices.rows, 1, kRealsOf<Full>};
    const Site place{work.position & (kTileCells - 1), 0};
    int vector = work.member;
    const int worker = workers.divide(vector);
    Slices near = slices;
    if constexpr (kCopiesTable) {
      Real* table = between.data + slices.rows * kTileCells * kRealsOf<Full>;
      for (int i = worker * kTileCells + lane; i < kEntries; i += workers.divisor() * kTileCells) {
        const int column = i / kStride % kStride;
        table[i] = slices.table[i / (kStride * kStride) * kChiralEntries + column * kMostSlices +
                                i % kStride];
      }
      near.table = table;
    }
    for (int s = worker; exists && s < slices.rows; ++s) {
      work.member = vector * slices.rows + s;
      between.store(place, s, stencil(work));
      if (kTiled) break;
    }
    group_barrier(lane);
    V norm{};
    LATKO_UNROLL_BY(1)
    for (int item = worker; exists && item < slices.items_of_vector(); item += workers.divisor())
      norm += near.multiply(work.site, item, between.in_chunks(Slices::kReals), place, vector);
    return norm;
  }
};

}  // namespace latko::detail
