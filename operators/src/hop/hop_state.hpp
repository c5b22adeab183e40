#pragma once

#include <latko/operators/hop/hop.hpp>

#include "hop_arguments.hpp"
#include "hop_links.hpp"
#include "hop_list.hpp"

namespace latko::detail {

template <class T>
struct HopState {
  HopFormat format;
  int colors;  // of the fermions
  GaugeKind kind;
  BoundaryPhases boundary;
  NearAndFar<T> links;
  Halo halo;
  std::optional<HopLinks> exact;  // in double precision, where it takes no memory of its own
  LinkWork work;

  explicit HopState(const HopLinks& source);

  void update(const LinkSource& source) {
    require(exact.has_value(), "only a hop in double precision takes new links");
    exact->update(source, work);
    exact->convert(links);
  }

  /// Runs the kernel of this format. The two fields must be on opposite checkerboards.
  template <class Arguments>
  void run(const Arguments& arguments, const Field<T>& out, const Field<T>& in,
           const Epilogue<T>& epilogue) {
    require(out.parity() != Parity::all, "a hop acts between checkerboards: use even() and odd()");
    FieldShape shape = out.shape();
    shape.reals = 2 * colors * (Arguments::kStencil == StencilKind::wilson ? kSpins : 1);
    require_shape("a hop", out, links[0].field.geometry(), shape);
    shape.parity = opposite(shape.parity);
    require_shape("a hop", in, out.geometry(), shape);
    require(!out.overlaps(in), "a hop cannot work in place: give it another output");
    with_hop_kernel<T>(format, [&](auto kernel) {
      if constexpr (decltype(kernel)::kFormat.stencil == Arguments::kStencil) {
        launch_hop<T, decltype(kernel)>(
            arguments, {out.parity(), out.members(), sum_reduction(out, epilogue)}, halo);
      }
    });
    collect_sums(out, epilogue);
  }
};

}  // namespace latko::detail
