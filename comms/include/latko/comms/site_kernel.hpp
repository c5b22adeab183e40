// Kernels on the sites of the lattice, written as their formula, for any back end and any number of
// ranks. docs/site-kernels.md introduces them. Code that includes this links Kokkos::kokkos.
//
// All calls are collective, and return when the kernel has finished. A kernel that leaves a
// reader's reach or a field's vectors is an InputError, on any number of ranks.
#pragma once

#include <array>
#include <complex>
#include <cstring>
#include <vector>

#include <latko/comms/site_access.hpp>
#include <latko/core/detail/lattice/time_slice_loop.hpp>

/// Begins a site kernel: a lambda that takes its readers, writers and numbers by value.
// Clang 21 for HIP refuses the attribute at the start of the parameter.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define LATKO_SITE(x) LATKO_LAMBDA(const ::latko::SitePoint& x [[maybe_unused]])

namespace latko {

/// What a kernel runs over: it is called for each of `vectors` vectors on each site.
struct Sites {
  Geometry geometry;
  int vectors;
  Parity parity;

  Sites(Geometry lattice, int count = 1, Parity which = Parity::all)
      : geometry(std::move(lattice)), vectors(count), parity(which) {}
  /// The sites and vectors of a field. Slices along a fifth dimension count as vectors.
  Sites(const Field<double>& field) : Sites(field.geometry(), field.members(), field.parity()) {}
};

/// A kernel's name in the profile and, if its rate is wanted there, the flops of one call.
struct SiteLabel {
  const char* name;
  double flops;

  SiteLabel(const char* text, double flops_of_call = 0) : name(text), flops(flops_of_call) {}
};

namespace detail {

/// The type in which the host gets the sum of a site object.
template <class Value>
struct Total {
  using type = double;
};
template <class V>
struct Total<Complex<V>> {
  using type = std::complex<double>;
};
template <class E, int N>
struct Total<Array<E, N>> {
  using type = std::array<typename Total<E>::type, N>;
};

/// Calls a site kernel, and returns the reals of its result followed by its two kinds of fault.
template <class Kernel>
struct AtSite {
  using V = site::Real;
  using Returned = std::invoke_result_t<Kernel, SitePoint>;
  static constexpr int kReals = std::is_void_v<Returned> ? 0 : kRealsOf<Returned>;
  static constexpr int kSums = kReals + 2;
  using Sum = typename Total<Returned>::type;

  Kernel kernel;
  SiteLayout layout;
  Placement placement;

  LATKO_INLINE Array<V, kSums> operator()(const Work& work) const {
    unsigned faults = 0;
    const SitePoint x{&layout, &placement, work.site, work.member, &faults};
    Array<V, kSums> terms;
    if constexpr (kReals == 0) {
      kernel(x);
    } else {
      const Returned result = kernel(x);
      LATKO_UNROLL
      for (int i = 0; i < kReals; ++i) terms[i] = as_lanes<V>(real_at(result, i));
    }
    terms[kReals] = as_lanes<V>(faults & kBeyondReach);
    terms[kReals + 1] = as_lanes<V>(faults & kNoSuchVector);
    return without_empty_lanes(terms, layout.lanes);
  }
};

template <class Kernel>
struct SiteLaunch {
  using Call = AtSite<Kernel>;
  using Sums = Array<double, Call::kSums>;

  Call call;
  SiteRange range;
  KernelInfo info;

  SiteLaunch(const SiteLabel& label, const Sites& sites, const Kernel& kernel)
      : call{kernel, sites.geometry.layout(), {sites.geometry.origin(), sites.geometry.size()}},
        range(call.layout, sites.parity, sites.vectors),
        info{label.name, label.flops * range.sites() * range.members} {
    require(sites.vectors > 0, "the kernel '{}' runs over no vectors", label.name);
    FieldUse::prepare(info, range, sites.geometry, sites.parity, [&] { (void)Kernel(kernel); });
  }

  typename Call::Sum checked(const Sums& sums) const {
    check_faults(info.label, sums[Call::kReals], sums[Call::kReals + 1]);
    typename Call::Sum total{};
    std::memcpy(static_cast<void*>(&total), sums.elements, Call::kReals * sizeof(double));
    return total;
  }
};

}  // namespace detail

/// The sum of what `kernel(x)` returns, over the sites, vectors and ranks. A site::Real gives a
/// double, a site::Complex a std::complex, and an Array of those a std::array.
template <class Kernel>
auto sum_over_sites(const SiteLabel& label, const Sites& sites, const Kernel& kernel) {
  const detail::SiteLaunch<Kernel> run(label, sites, kernel);
  return run.checked(detail::sum_over_sites<site::Real, detail::AtSite<Kernel>::kSums>(
      sites.geometry.reduction(), run.info, run.range, run.call));
}

/// Calls `kernel(x)` for each site and vector, in any order.
template <class Kernel>
void for_each_site(const SiteLabel& label, const Sites& sites, const Kernel& kernel) {
  latko::sum_over_sites(label, sites, kernel);
}

/// As `sum_over_sites`, with one sum for each global time.
template <class Kernel>
auto sum_by_time_slice(const SiteLabel& label, const Sites& sites, const Kernel& kernel) {
  using Run = detail::SiteLaunch<Kernel>;
  const Run run(label, sites, kernel);
  const double* rows = detail::sum_over_time_slices(sites.geometry, run.info, run.range, run.call);
  const int times = sites.geometry.size()[kTime];
  std::vector<typename Run::Call::Sum> totals;
  for (int time = 0; time < times; ++time) {
    typename Run::Sums sums{};
    for (int row = 0; row < Run::Call::kSums * sites.vectors; ++row)
      sums[row / sites.vectors] += rows[row * times + time];
    totals.push_back(run.checked(sums));
  }
  return totals;
}

}  // namespace latko
