#include <latko/operators/wilson/site_factor.hpp>

#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>

#include "clover_site.hpp"
#include "hop/spinor_output.hpp"

namespace latko {
namespace {

template <class T, int N>
struct MultiplySpinors {
  using V = Lanes<RealOf<T>>;

  detail::SpinorOutput<T> output;
  detail::FactorAccess<RealOf<T>> factor;
  detail::FieldAccess<T> in;

  LATKO_INLINE V operator()(const detail::Work& work) const {
    Spinor<V, N> product{};
    factor.add_product(product, work.site, in.template load<Spinor<V, N>>(work.site, work.member));
    return output.finish(work.site, work.member, product);
  }
};

/// y = (B + i twist γ5) x for any number of colours. An item is two rows.
template <class T>
struct MultiplyRows {
  using V = Lanes<T>;
  using Pair = Array<Complex<V>, 2>;

  detail::SpinorOutput<T> output;  // in pairs, like the input
  detail::FieldAccess<T> in;
  detail::FieldAccess<T> blocks;
  T twist;
  int pairs;  // in a chirality

  LATKO_INLINE V operator()(const detail::Work& work) const {
    const int own = work.member % pairs;
    const int chirality = work.member / pairs % 2;
    Pair y = Complex<V>{broadcast<V>(blocks.data == nullptr ? 1 : 0),
                        broadcast<V>(chirality == 0 ? twist : -twist)} *
             in.template load<Pair>(work.site, work.member);
    const detail::StoredBlock<T> block(blocks, work.site, chirality);
    // In this order, the two items that need an entry read it at the same step.
    LATKO_UNROLL_BY(2)
    for (int step = 0; step < pairs && blocks.data != nullptr; ++step) {
      const int other = step - own + (step < own ? pairs : 0);
      const auto x = in.template load<Pair>(work.site, work.member - own + other);
      LATKO_UNROLL
      for (int i = 0; i < 4; ++i) {
        y[i / 2] =
            multiply_add(entry_of(block, 2 * own + i / 2, 2 * other + i % 2), x[i % 2], y[i / 2]);
      }
    }
    return output.finish(work.site, work.member, y);
  }
};

template <class T, class Kernel>
void run_multiplication(const Field<T>& out, const detail::FactorAccess<RealOf<T>>& factor,
                        const Epilogue<T>& epilogue, int items, const Kernel& kernel) {
  const int colors = out.shape().reals / (2 * kSpins);
  detail::SiteRange range = out.sites();
  const KernelInfo cost{"clover", range.sites() * range.members * factor.flops(colors),
                        (epilogue.addend == nullptr ? 2 : 3) * out.local_bytes() +
                            range.sites() * factor.bytes(colors)};
  range.members *= items;
  detail::PartialSums sums;
  if (auto* norms = detail::sum_reduction(out, epilogue))
    sums = norms->begin(1, range.members, range.slots<typename Kernel::V>());
  detail::for_each_site<typename Kernel::V>(cost, range, kernel, sums);
  detail::collect_sums(out, epilogue);
}

/// For a factor without inner blocks.
template <class T>
void multiply_by_rows(const Field<T>& out, const SiteFactor<T>& factor, const Field<T>& in,
                      Dagger dagger, const Epilogue<T>& epilogue) {
  constexpr int kReals = kRealsOf<typename MultiplyRows<T>::Pair>;
  const int items = out.shape().reals / kReals;
  const detail::FactorAccess<T> access(factor, out, dagger);
  run_multiplication(
      out, access, epilogue, items,
      MultiplyRows<T>{detail::SpinorOutput<T>(out, epilogue).in_chunks(kReals),
                      in.access().in_chunks(kReals),
                      factor.blocks == nullptr ? detail::FieldAccess<T>{} : factor.blocks->access(),
                      access.twist, items / 2});
}

}  // namespace

template <class T>
void SiteMultiplier<T>::apply(const Field<T>& out, const SiteFactor<T>& factor, const Field<T>& in,
                              Dagger dagger, const Epilogue<T>& epilogue) {
  const int colors = out.shape().reals / (2 * kSpins);
  FieldShape shape = out.shape();
  shape.reals = spinor_shape(colors).reals;
  detail::require_shape("a site-diagonal term", out, out.geometry(), shape);
  detail::require_shape("a site-diagonal term", in, out.geometry(), shape);
  Epilogue<T> scaled = epilogue;
  scaled.scale *= factor.number;
  if constexpr (!std::is_same_v<T, Half>) {
    if (!detail::is_group_size(colors)) {
      if (factor.inner != nullptr) {
        multiply_by_rows<T>(work_.like(in), {1, factor.inner}, in, dagger, {});
      } else if (factor.blocks != nullptr && out.overlaps(in)) {
        copy(work_.like(in), in);
      } else {
        return multiply_by_rows(out, factor, in, dagger, scaled);
      }
      return multiply_by_rows<T>(out, {1, factor.blocks, factor.twist}, work_.like(in), dagger,
                                 scaled);
    }
  }
  using Sizes =
      std::conditional_t<std::is_same_v<T, Half>, detail::TraitList<detail::Su3>, detail::Groups>;
  const detail::FactorAccess<RealOf<T>> access(factor, out, dagger);
  detail::with_colors<Sizes>(colors, [&](auto n) {
    run_multiplication(out, access, scaled, 1,
                       MultiplySpinors<T, n>{{out, scaled}, access, in.access()});
  });
}

template class SiteMultiplier<Half>;
template class SiteMultiplier<float>;
template class SiteMultiplier<double>;

}  // namespace latko
