#include <latko/operators/wilson_hop.hpp>

#include <cmath>
#include <limits>

#include <latko/core/error.hpp>

#include "hop_links.hpp"
#include "wilson_hop_launch.hpp"
#include "wilson_hop_list.hpp"

namespace latko {
namespace {

using detail::require;

// Links that were stored in single precision are this close to SU(3). Rebuilding a row of those
// changes the operator by as much, so it is allowed, but never chosen for double precision.
constexpr double kLargestDistanceForTwoRows = 1e-5;
constexpr double kRoundingErrorsForTwoRows = 100;

template <class T>
int stored_rows(const GaugeField& gauge, Recon recon) {
  if (recon == Recon::two_rows) {
    require(gauge.colors() == 3, "recon 12 is for SU(3) links; leave it out for SU(2)");
    const double distance = distance_from_group(gauge);
    require(distance < kLargestDistanceForTwoRows,
            "recon 12 needs SU(3) links, but these are off by ", distance, "; use recon 18");
    return 2;
  }
  // A CPU is short of arithmetic before it is short of bandwidth.
  const bool compress =
      recon == Recon::automatic && kOnGpu && gauge.colors() == 3 &&
      distance_from_group(gauge) < kRoundingErrorsForTwoRows * std::numeric_limits<T>::epsilon();
  return compress ? 2 : gauge.colors();
}

template <class T>
using HopLauncher = void (*)(const detail::HopArguments<T>&, Parity, int, detail::Halo&,
                             detail::Reduction*);

template <class T>
HopLauncher<T> find_kernel(int colors, int link_reals) {
#define LATKO_MATCH(Real, Format)                                                    \
  if constexpr (std::is_same_v<T, Real>) {                                           \
    if (colors == detail::Format::kColors && link_reals == detail::Format::kReals) { \
      return detail::launch_wilson_hop<T, detail::Format>;                           \
    }                                                                                \
  }
  LATKO_WILSON_KERNELS(LATKO_MATCH)
#undef LATKO_MATCH
  throw InputError(detail::concat("this build has no Wilson kernel for ", colors, " colours and ",
                                  link_reals, " reals a link in ", 8 * sizeof(T),
                                  "-bit precision; see the CMake option LATKO_KERNELS"));
}

}  // namespace

template <class T>
struct WilsonHop<T>::State {
  int colors;
  Field<T> links;
  HopLauncher<T> launcher;
  Array<Complex<double>, detail::kDirections> last_row_factors;
  detail::Halo halo;

  State(const GaugeField& gauge, const HopOptions& options)
      : colors(gauge.colors()),
        links(detail::make_hop_links<T>(gauge, options.boundary,
                                        stored_rows<T>(gauge, options.recon))),
        launcher(find_kernel<T>(colors, links.shape().reals)),
        last_row_factors(detail::last_row_factors(gauge.geometry(), options.boundary)),
        halo(gauge.geometry()) {}
};

template <class T>
WilsonHop<T>::WilsonHop(const GaugeField& gauge, const HopOptions& options) {
  for (const std::complex<double>& phase : options.boundary) {
    require(std::isfinite(std::abs(phase)), "a boundary phase is not a finite number");
  }
  state_ = std::make_unique<State>(gauge, options);
}

template <class T>
WilsonHop<T>::WilsonHop(WilsonHop&& other) noexcept = default;
template <class T>
WilsonHop<T>& WilsonHop<T>::operator=(WilsonHop&& other) noexcept = default;
template <class T>
WilsonHop<T>::~WilsonHop() = default;

template <class T>
const Geometry& WilsonHop<T>::geometry() const {
  return state_->links.geometry();
}

template <class T>
int WilsonHop<T>::colors() const {
  return state_->colors;
}

template <class T>
int WilsonHop<T>::reals_per_link() const {
  return state_->links.shape().reals;
}

template <class T>
void WilsonHop<T>::apply(const Field<T>& out, const Field<T>& in, Dagger dagger,
                         const HopEpilogue<T>& epilogue) {
  require(out.parity() != Parity::all, "a hop acts between checkerboards: use even() and odd()");
  FieldShape shape = out.shape();
  shape.reals = spinor_shape(colors()).reals;
  detail::require_shape("a hop", out, geometry(), shape);
  if (epilogue.addend != nullptr)
    detail::require_shape("a hop", *epilogue.addend, geometry(), shape);
  shape.parity = opposite(shape.parity);
  detail::require_shape("a hop", in, geometry(), shape);

  detail::HopArguments<T> arguments{
      geometry().layout(),
      out.access(),
      in.access(),
      state_->links.access(),
      epilogue.addend == nullptr ? detail::FieldAccess<T>{} : epilogue.addend->access(),
      static_cast<T>(epilogue.scale),
      static_cast<T>(epilogue.addend_scale),
      static_cast<T>(dagger == Dagger::yes ? 1 : -1),
      {}};
  for (int direction = 0; direction < detail::kDirections; ++direction) {
    const Complex<double>& factor = state_->last_row_factors[direction];
    arguments.last_row_factor[direction] = {static_cast<T>(factor.re), static_cast<T>(factor.im)};
  }
  detail::Reduction* norms = epilogue.norms == nullptr ? nullptr : &geometry().reduction();
  state_->launcher(arguments, out.parity(), out.members(), state_->halo, norms);
  if (norms != nullptr) {
    const double* sums = norms->finish(out.vectors());
    epilogue.norms->assign(sums, sums + out.vectors());
  }
}

template class WilsonHop<float>;
template class WilsonHop<double>;

}  // namespace latko
