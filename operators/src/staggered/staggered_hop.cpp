#include <latko/operators/staggered/staggered_hop.hpp>

#include <optional>

#include "staggered_hop_launch.hpp"
#include "staggered_hop_list.hpp"

namespace latko {
namespace {

using detail::StaggeredHopLinks;

template <class T>
using HopKernel = void (*)(const detail::StaggeredArguments<T>&, const detail::HopTarget&,
                           detail::Halo&);

template <class T>
HopKernel<T> find_kernel([[maybe_unused]] const StaggeredHopLinks& links) {
#define LATKO_MATCH(Stored, Format)                                              \
  if constexpr (std::is_same_v<T, Stored>) {                                     \
    if (links.reach() == detail::Format::kReach &&                               \
        links.is_compressed(kPrecisionOf<T>) == detail::Format::kIsCompressed) { \
      return &detail::launch_staggered_hop<T, detail::Format>;                   \
    }                                                                            \
  }
  LATKO_HOP_KERNELS(LATKO_MATCH)
#undef LATKO_MATCH
  return nullptr;
}

}  // namespace

template <class T>
struct StaggeredHop<T>::State {
  HopKernel<T> kernel;
  detail::DirectedLinks<T> near;
  detail::DirectedLinks<T> far;
  detail::Halo halo;
  detail::Margins margins;
  std::optional<StaggeredHopLinks>
      exact;  // in double precision, where it takes no memory of its own

  explicit State(const StaggeredHopLinks& source)
      : kernel(find_kernel<T>(source)),
        near(source.in_precision<T>(1)),
        far(source.in_precision<T>(3)),
        halo(near.field.geometry(), source.reach()),
        margins(near.field.geometry(), source.reach()) {
    detail::require(kernel != nullptr, "this build has no staggered kernel for these links in ",
                    name_of(kPrecisionOf<T>), " precision; see the CMake option LATKO_KERNELS");
    if (std::is_same_v<T, double>) exact = source;
  }
};

template <class T>
StaggeredHop<T>::StaggeredHop(std::unique_ptr<State> state) : state_(std::move(state)) {}
template <class T>
StaggeredHop<T>::StaggeredHop(const StaggeredLinks& links, const HopOptions& options)
    : state_(std::make_unique<State>(StaggeredHopLinks(links, options))) {}
template <class T>
StaggeredHop<T>::StaggeredHop(StaggeredHop&& other) noexcept = default;
template <class T>
StaggeredHop<T>& StaggeredHop<T>::operator=(StaggeredHop&& other) noexcept = default;
template <class T>
StaggeredHop<T>::~StaggeredHop() = default;

template <class T>
bool StaggeredHop<T>::is_available(const StaggeredHop<double>& exact) {
  return find_kernel<T>(*exact.state_->exact) != nullptr;
}

template <class T>
StaggeredHop<T> StaggeredHop<T>::from(const StaggeredHop<double>& exact) {
  return StaggeredHop(std::make_unique<State>(*exact.state_->exact));
}

template <class T>
StaggeredHop<T> StaggeredHop<T>::from(const StaggeredHop<double>& exact, const SplitGrid& grid) {
  StaggeredHopLinks links = *exact.state_->exact;
  links.near.field = grid.replicate(links.near.field);
  if (links.reach() == 3) links.far.field = grid.replicate(links.far.field);
  std::unique_ptr<State> state;
  exact.geometry().communicator().agree([&] { state = std::make_unique<State>(links); });
  return StaggeredHop(std::move(state));
}

template <class T>
void StaggeredHop<T>::update([[maybe_unused]] const StaggeredLinks& links) {
  detail::require(state_->exact.has_value(), "only a hop in double precision takes links");
  if constexpr (std::is_same_v<T, double>) {
    state_->exact->update(links, state_->margins);
    update(*this);
  }
}

template <class T>
void StaggeredHop<T>::update(const StaggeredHop<double>& exact) {
  exact.state_->exact->convert(state_->near, 1);
  exact.state_->exact->convert(state_->far, 3);
}

template <class T>
const Geometry& StaggeredHop<T>::geometry() const {
  return state_->near.field.geometry();
}

template <class T>
int StaggeredHop<T>::reach() const {
  return state_->far.field.empty() ? 1 : 3;
}

template <class T>
int StaggeredHop<T>::reals_per_link() const {
  const int stored = (reach() == 1 ? state_->near : state_->far).field.shape().reals;
  return stored == detail::WholeLinks::kReals<T> ? stored : detail::PhaseLinks::kReals<double>;
}

template <class T>
double StaggeredHop<T>::local_bytes() const {
  return state_->near.local_bytes() + state_->far.local_bytes();
}

template <class T>
void StaggeredHop<T>::apply(const Field<T>& out, const Field<T>& in, const Epilogue<T>& epilogue,
                            EpilogueSum sum) {
  detail::check_hop(out, in, geometry(), staggered_shape().reals);
  Epilogue<T> with_scale = epilogue;
  with_scale.scale *= state_->near.scale;
  const detail::StaggeredArguments<T> arguments{
      geometry().layout(),
      {out, with_scale},
      in.access(),
      state_->near.field.access(),
      state_->far.field.access(),
      static_cast<RealOf<T>>(state_->far.scale / state_->near.scale),
      sum == EpilogueSum::dot_with_addend};
  state_->kernel(arguments, {out.parity(), out.members(), detail::norm_reduction(out, epilogue)},
                 state_->halo);
  detail::collect_norms(out, epilogue);
}

template class StaggeredHop<Half>;
template class StaggeredHop<float>;
template class StaggeredHop<double>;

}  // namespace latko
