// How a site kernel names a site, and reads and writes fields there. site_kernel.hpp runs it.
#pragma once

#include <latko/comms/detail/lattice/field_use.hpp>
#include <latko/core/detail/lattice/displacement.hpp>
#include <latko/core/gauge_field.hpp>
#include <latko/core/lattice/gamma.hpp>

namespace latko {

/// What a site kernel computes with. On a CPU each holds several sites at once, so a choice that
/// depends on a value is written `a < b ? x : y`, and never with `if`.
namespace site {
using Real = Lanes<double>;
using Complex = latko::Complex<Real>;
template <int Colors>
using ColorVector = latko::ColorVector<Real, Colors>;
template <int Colors>
using ColorMatrix = latko::ColorMatrix<Real, Colors>;
template <int Colors>
using Spinor = latko::Spinor<Real, Colors>;
template <int Colors>
using Propagator = latko::Propagator<Real, Colors>;
}  // namespace site

/// The site that a kernel is called for, or one near it. The lattice is periodic, with no phases.
struct SitePoint {
  const detail::SiteLayout* layout;
  const detail::Placement* placement;
  detail::Site home;
  int vector;  ///< the vector of a set that the kernel is called for
  unsigned* faults;
  Coordinate shift{};

  /// One step forward or backward along the axis mu.
  LATKO_INLINE SitePoint operator+(int mu) const { return shifted(mu, 1); }
  LATKO_INLINE SitePoint operator-(int mu) const { return shifted(mu, -1); }

  LATKO_INLINE SitePoint shifted(int mu, int steps) const {
    *faults |= mu >= 0 && mu < kDimensions ? 0 : detail::kNoSuchVector;
    return {layout, placement, home, vector, faults, shift + detail::along(mu, steps)};
  }

  /// The global coordinate along mu.
  LATKO_INLINE site::Real coordinate(int mu) const {
    site::Real result{};
    for (int lane = 0; lane < kWidthOf<site::Real>; ++lane) {
      const Coordinate x = placement->origin + shifted(mu, 0).local(lane);
      set_lane(result, lane, latko::shifted(x, mu, 0, placement->size)[mu & 3]);
    }
    return result;
  }

  /// Relative to the rank's block, which it may have left.
  LATKO_INLINE Coordinate local(int lane) const {
    return layout->coordinate({home.cell, home.lane + lane}) + shift;
  }

  /// Notes an access that the launch must report as an error, and returns whether it is allowed.
  LATKO_INLINE bool allows(int reach, int first, int count, int members) const {
    bool is_near = true;
    LATKO_UNROLL
    for (int mu = 0; mu < kDimensions; ++mu) is_near &= shift[mu] >= -reach && shift[mu] <= reach;
    const bool exists = first >= 0 && first + count <= members;
    *faults |= (is_near ? 0 : detail::kBeyondReach) | (exists ? 0 : detail::kNoSuchVector);
    return is_near && exists;
  }
};

/// Reads a field in a site kernel, up to `reach` steps from the kernel's site along each axis.
/// Every launch fetches the ghost sites anew, so the field may change between launches.
///
/// Value is the object on a site. A Propagator is read from as many vectors as it has columns.
template <class Value>
class SiteReader {
 public:
  explicit SiteReader(const Field<double>& field, int reach = 0,
                      std::shared_ptr<detail::Ghosts> buffers = nullptr)
      : use_(field, kRealsOf<Stored>, reach, std::move(buffers)),
        access_(use_.plan()),
        reach_(reach) {}
  explicit SiteReader(const GaugeField& gauge, int reach = 0) : SiteReader(gauge.links(), reach) {}

  LATKO_INLINE Value operator()(const SitePoint& x) const { return (*this)(x, x.vector); }

  /// Another vector of the set, or of a gauge field the link along the axis `index`.
  LATKO_INLINE Value operator()(const SitePoint& x, int index) const {
    Value value{};
    if (!x.allows(reach_, index * kColumns, kColumns, access_.members)) return value;
    if constexpr (kColumns == 1) {
      value = load(x, index);
    } else {
      for (int j = 0; j < kColumns; ++j) value[j] = load(x, index * kColumns + j);
    }
    return value;
  }

 private:
  using Stored = typename detail::StoredAs<Value>::type;
  static constexpr int kColumns = kRealsOf<Value> / kRealsOf<Stored>;

  LATKO_INLINE Stored load(const SitePoint& x, int member) const {
    return x.shift == Coordinate{} ? access_.field.template load<Stored>(x.home, member)
                                   : load_shifted(x, member);
  }

  /// Reads the block as if it were periodic. Lanes that have left it then take their ghosts.
  /// Inlined at each use, it takes a CPU's compiler several times as long.
  LATKO_INLINE_ON_GPU Stored load_shifted(const SitePoint& x, int member) const {
    const detail::SiteLayout& layout = *x.layout;
    const detail::Displaced<site::Real, detail::kAnyDistance> there(
        layout, layout.position(x.home.cell), x.home.lane, x.shift);
    auto value = there.template load<Stored>(access_.field, member);
    if (!there.wraps() || access_.depth == Coordinate{}) return value;
    for (int lane = 0; lane < kWidthOf<site::Real> && lane < layout.lanes; ++lane) {
      const auto reals = access_.at(layout, x.local(lane), member);
      if (reals.ghost == nullptr) continue;
      LATKO_UNROLL_BY(kRealsOf<Stored>)
      for (int i = 0; i < kRealsOf<Stored>; ++i)
        set_lane(real_at(value, i), lane, reals.ghost[i * reals.stride]);
    }
    return value;
  }

  detail::FieldUse use_;
  detail::GhostAccess access_;
  int reach_;
};

/// Writes a field on the kernel's own site: `out(x) = value`.
template <class Value>
class SiteWriter {
 public:
  explicit SiteWriter(const Field<double>& field)
      : use_(field, kRealsOf<Value>, detail::FieldUse::kWrites, nullptr),
        access_(field.access()),
        members_(field.members()) {}

  struct Place {
    const SiteWriter& writer;
    const SitePoint& x;
    int member;

    // NOLINTNEXTLINE(misc-unconventional-assign-operator): it stands for the site's memory.
    LATKO_INLINE void operator=(const Value& value) const {
      if (x.allows(0, member, 1, writer.members_))
        writer.access_.store(x.home, member, detail::without_empty_lanes(value, x.layout->lanes));
    }
  };

  LATKO_INLINE Place operator()(const SitePoint& x) const { return {*this, x, x.vector}; }
  LATKO_INLINE Place operator()(const SitePoint& x, int index) const { return {*this, x, index}; }

 private:
  detail::FieldUse use_;
  detail::FieldAccess<double> access_;
  int members_;
};

/// The covariant shift U_μ(x) ψ(x+μ).
template <class Link, class Value>
LATKO_INLINE Value forward(const SiteReader<Link>& u, const SiteReader<Value>& psi,
                           const SitePoint& x, int mu) {
  return u(x, mu) * psi(x + mu);
}

/// The covariant shift U_μ(x−μ)† ψ(x−μ).
template <class Link, class Value>
LATKO_INLINE Value backward(const SiteReader<Link>& u, const SiteReader<Value>& psi,
                            const SitePoint& x, int mu) {
  return adjoint(u(x - mu, mu)) * psi(x - mu);
}

}  // namespace latko
