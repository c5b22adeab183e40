#include <algorithm>

#include "hop_state.hpp"

namespace latko {
namespace {

using detail::HopLinks;
using detail::LinkCode;

template <class T>
bool has_kernel(const HopLinks& links) {
  // Wilson links in half precision have no scale, so no entry may be larger than 1.
  const auto is_large = [](const std::complex<double>& phase) { return std::abs(phase) > 1.001; };
  const BoundaryPhases& phases = links.options.boundary;
  if (std::is_same_v<T, Half> && links.stencil == detail::StencilKind::wilson &&
      (links.distance >= detail::kSinglePrecisionDistance ||
       std::any_of(phases.begin(), phases.end(), is_large)))
    return false;
  return detail::with_hop_kernel<T>(links.format(kPrecisionOf<T>), [](auto /*kernel*/) {});
}

}  // namespace

template <class T>
detail::HopState<T>::HopState(const HopLinks& source)
    : format(source.format(kPrecisionOf<T>)),
      colors(source.blocks.colors),
      kind(source.kind),
      boundary(source.options.boundary),
      halo(source.exact[0].field.geometry(), format.far == LinkCode::none ? 1 : 3) {
  require(has_kernel<T>(source),
          "this build has no hop kernel in {} precision for these links of {} colours{}",
          name_of(kPrecisionOf<T>), colors,
          std::is_same_v<T, Half> && format.stencil == StencilKind::wilson
              ? "; half is for unitary, fundamental SU(3) links"
              : "; see the CMake option LATKO_KERNELS");
  source.convert(links);
  if (std::is_same_v<T, double>) exact = source;
}

template <class T>
Hop<T>::Hop(const HopLinks& links) : state_(std::make_unique<detail::HopState<T>>(links)) {}

template <class T>
Hop<T>::Hop(const Hop<double>& exact, const SplitGrid* grid) {
  HopLinks links = *exact.state_->exact;
  const auto make = [&] { state_ = std::make_unique<detail::HopState<T>>(links); };
  for (auto& stored : links.exact) {
    if (grid != nullptr && !stored.field.empty()) stored.field = grid->replicate(stored.field);
  }
  // One sub-grid alone may run out of memory.
  grid != nullptr ? exact.geometry().communicator().agree(make) : make();
}

template <class T>
Hop<T>::Hop(Hop&& other) noexcept = default;
template <class T>
Hop<T>& Hop<T>::operator=(Hop&& other) noexcept = default;
template <class T>
Hop<T>::~Hop() = default;

template <class T>
bool Hop<T>::is_available(const Hop<double>& exact) {
  return has_kernel<T>(*exact.state_->exact);
}

template <class T>
void Hop<T>::update(const Hop<double>& exact) {
  exact.state_->exact->convert(state_->links);
}

template <class T>
const Geometry& Hop<T>::geometry() const {
  return state_->links[0].field.geometry();
}

template <class T>
int Hop<T>::colors() const {
  return state_->colors;
}

template <class T>
GaugeKind Hop<T>::kind() const {
  return state_->kind;
}

template <class T>
int Hop<T>::reach() const {
  return state_->format.far == LinkCode::none ? 1 : 3;
}

template <class T>
int Hop<T>::reals_per_link() const {
  return detail::stored_reals<double>(reach() == 1 ? state_->format.near : state_->format.far,
                                      colors());
}

template <class T>
double Hop<T>::local_bytes() const {
  return state_->links[0].local_bytes() + state_->links[1].local_bytes();
}

template class Hop<Half>;
template class Hop<float>;
template class Hop<double>;

}  // namespace latko
