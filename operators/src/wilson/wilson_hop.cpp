#include <latko/operators/wilson/wilson_hop.hpp>

#include <optional>

#include "clover_site.hpp"
#include "wilson_hop_launch.hpp"
#include "wilson_hop_list.hpp"

namespace latko {
namespace {

using detail::HopLinks;

template <class T>
using HopKernel = void (*)(const detail::HopArguments<T>&, const detail::HopTarget&, detail::Halo&);

template <class T>
std::optional<HopKernel<T>> find_kernel(const HopLinks& links) {
  if (std::is_same_v<T, Half> && !links.is_bounded()) return std::nullopt;
    // No two link formats have the same size.
#define LATKO_MATCH(Stored, Format)                               \
  if constexpr (std::is_same_v<T, Stored>) {                      \
    if (links.reals(kPrecisionOf<T>) == detail::Format::kReals) { \
      return &detail::launch_wilson_hop<T, detail::Format>;       \
    }                                                             \
  }
  LATKO_HOP_KERNELS(LATKO_MATCH)
#undef LATKO_MATCH
  return std::nullopt;
}

template <class T>
HopKernel<T> kernel_for(const HopLinks& links) {
  const auto kernel = find_kernel<T>(links);
  if (kernel) return *kernel;
  throw InputError(detail::concat(
      "this build has no Wilson kernel in ", name_of(kPrecisionOf<T>), " precision for ",
      links.colors(), " colours and ", links.reals(kPrecisionOf<T>), " reals a link",
      std::is_same_v<T, Half> ? "; half is for unitary, fundamental SU(3) links"
                              : "; see the CMake option LATKO_KERNELS"));
}

}  // namespace

template <class T>
struct WilsonHop<T>::State {
  HopKernel<T> kernel;
  int colors;
  Field<detail::LinkStorage<T>> links;
  Array<Complex<RealOf<T>>, detail::kDirections> missing_factor{};
  detail::Halo halo;
  detail::Margins margins{links.geometry(), 1};

  detail::Scratch<T> before_clover;

  std::optional<HopLinks> exact;  // in double precision, where it takes no memory of its own

  explicit State(const HopLinks& source)
      : kernel(kernel_for<T>(source)),
        colors(source.colors()),
        links(source.in_precision<T>()),
        halo(links.geometry()) {
    if (std::is_same_v<T, double>) exact = source;
    for (int direction = 0; direction < detail::kDirections; ++direction) {
      const Complex<double> factor = source.missing_factor(direction);
      missing_factor[direction] = {static_cast<RealOf<T>>(factor.re),
                                   static_cast<RealOf<T>>(factor.im)};
    }
  }

  /// With no clover term and no slice matrix.
  detail::HopArguments<T> arguments(const Field<T>& out, const Field<T>& in, Dagger dagger,
                                    const Epilogue<T>& epilogue) const {
    detail::check_hop(out, in, links.geometry(), spinor_shape(colors).reals);
    return {links.geometry().layout(),
            {out, epilogue},
            in.access(),
            links.access(),
            static_cast<RealOf<T>>(dagger == Dagger::yes ? 1 : -1),
            missing_factor};
  }

  void run(const detail::HopArguments<T>& with, const Field<T>& out, const Epilogue<T>& epilogue) {
    kernel(with, {out.parity(), out.members(), detail::norm_reduction(out, epilogue)}, halo);
    detail::collect_norms(out, epilogue);
  }
};

template <class T>
WilsonHop<T>::WilsonHop(std::unique_ptr<State> state) : state_(std::move(state)) {}
template <class T>
WilsonHop<T>::WilsonHop(const GaugeField& gauge, const HopOptions& options)
    : state_(std::make_unique<State>(HopLinks(gauge, options))) {}
template <class T>
WilsonHop<T>::WilsonHop(WilsonHop&& other) noexcept = default;
template <class T>
WilsonHop<T>& WilsonHop<T>::operator=(WilsonHop&& other) noexcept = default;
template <class T>
WilsonHop<T>::~WilsonHop() = default;

template <class T>
bool WilsonHop<T>::is_available(const WilsonHop<double>& exact) {
  return find_kernel<T>(*exact.state_->exact).has_value();
}

template <class T>
WilsonHop<T> WilsonHop<T>::from(const WilsonHop<double>& exact) {
  return WilsonHop(std::make_unique<State>(*exact.state_->exact));
}

template <class T>
WilsonHop<T> WilsonHop<T>::from(const WilsonHop<double>& exact, const SplitGrid& grid) {
  HopLinks links = *exact.state_->exact;
  links.field = grid.replicate(links.field);
  std::unique_ptr<State> state;
  exact.geometry().communicator().agree([&] { state = std::make_unique<State>(links); });
  return WilsonHop(std::move(state));
}

template <class T>
void WilsonHop<T>::update(const GaugeField& gauge) {
  detail::require(state_->exact.has_value(), "only a hop in double precision takes a gauge field");
  state_->exact->update(gauge, state_->margins);
}

template <class T>
void WilsonHop<T>::update(const WilsonHop<double>& exact) {
  exact.state_->exact->template convert<T>(state_->links);
}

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
double WilsonHop<T>::local_bytes() const {
  return state_->links.local_bytes();
}

template <class T>
void WilsonHop<T>::apply(const Field<T>& out, const Field<T>& in, Dagger dagger,
                         const Epilogue<T>& epilogue, const CloverFactor<T>& clover) {
  detail::HopArguments<T> arguments = state_->arguments(out, in, dagger, epilogue);
  if (clover.field != nullptr) {
    detail::require_shape("a hop's clover term", clover.field->checkerboard(out.parity()),
                          geometry(), {detail::clover_reals(colors()), 1, out.parity()});
    arguments.clover = clover.field->access().in_chunks(detail::kCloverChunk);
    arguments.clover_on_addend = clover.term == CloverFactor<T>::addend;
    if (colors() == detail::Su3Adjoint::kColors)
      arguments.before_clover = state_->before_clover.like(out).access();
  }
  state_->run(arguments, out, epilogue);
}

template <class T>
bool WilsonHop<T>::can_join(const SliceMatrix<T>& k) const {
  return detail::can_fuse_slices<T>(reals_per_link()) && k.rows() == k.columns() &&
         k.rows() <= detail::kMostFusedSlices;
}

template <class T>
void WilsonHop<T>::apply_then(const SliceMatrix<T>& k, const Field<T>& out, const Field<T>& in,
                              Dagger dagger, const Epilogue<T>& epilogue) {
  const int slices = out.shape().slices;
  detail::require(can_join(k) && k.rows() == slices,
                  "this hop cannot join this slice matrix: apply one after the other");
  detail::HopArguments<T> arguments = state_->arguments(out, in, dagger, epilogue);
  arguments.slice_table = k.table(dagger);
  arguments.slices = slices;
  state_->run(arguments, out, epilogue);
}

template class WilsonHop<Half>;
template class WilsonHop<float>;
template class WilsonHop<double>;

}  // namespace latko
