// How a launch learns which fields a site kernel uses, so that its author need not list them: it
// copies the kernel once on the host, and each reader and writer in it reports that copy.
#pragma once

#include <functional>

#include <latko/comms/detail/lattice/ghosts.hpp>
#include <latko/core/device/kernel_info.hpp>

namespace latko::detail {

/// Where a rank's block lies in the lattice.
struct Placement {
  Coordinate origin;
  Coordinate size;
};

// The bits of SitePoint::faults.
inline constexpr unsigned kBeyondReach = 1;
inline constexpr unsigned kNoSuchVector = 2;

/// What one vector of a field holds of a site object: of a set of spinors, one of them.
template <class Value>
struct StoredAs {
  using type = Value;
};
template <class V, int N, int Columns>
struct StoredAs<Array<Spinor<V, N>, Columns>> {
  using type = Spinor<V, N>;
};

template <class Value>
LATKO_INLINE Value without_empty_lanes(Value value, [[maybe_unused]] int lanes) {
  using V = LaneOf<Value>;
  if constexpr (kWidthOf<V> != 1) {
    const auto is_used = ones_in_lanes<V>(lanes) != 0;
    for (int i = 0; lanes < kWidthOf<V> && i < kRealsOf<Value>; ++i)
      real_at(value, i) = is_used ? real_at(value, i) : V{};
  }
  return value;
}

/// Keeps a field and its ghosts alive. Like a Kokkos View, it counts its copies on the host only.
class FieldUse {
 public:
  static constexpr int kWrites = -1;  // in place of a reach

  /// Throws an InputError unless the field has so many reals on a site.
  FieldUse(const Field<double>& field, int reals, int reach, std::shared_ptr<Ghosts> ghosts);
  LATKO_INLINE FieldUse(const FieldUse& other) : state_(other.state_) {
#if !defined(LATKO_GPU_CODE)
    retain();
#endif
  }
  FieldUse& operator=(const FieldUse&) = delete;
  LATKO_INLINE ~FieldUse() {
#if !defined(LATKO_GPU_CODE)
    release();
#endif
  }

  GhostAccess plan() const;

  /// Checks the fields that `copy_kernel` reveals, fetches their ghosts, and adds their traffic to
  /// `kernel`. A stencil's `range` gets the order that keeps its neighbours in cache.
  static void prepare(KernelInfo& kernel, SiteRange& range, const Geometry& geometry, Parity parity,
                      const std::function<void()>& copy_kernel);

  struct State;

 private:
  void retain() const;
  void release() const noexcept;

  State* state_;
};

/// Throws an InputError if any site has counted a fault.
void check_faults(const char* label, double beyond_reach, double no_such_vector);

}  // namespace latko::detail
