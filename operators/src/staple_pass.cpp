#include <latko/operators/detail/staple_pass.hpp>

#include <latko/core/detail/displacement.hpp>
#include <latko/core/detail/site_loop.hpp>
#include <latko/core/gauge_field.hpp>

namespace latko::detail {
namespace {

using V = Lanes<double>;

template <int N>
struct SumStaples {
  using Link = ColorMatrix<V, N>;

  SiteLayout layout;
  FieldAccess<double> out;
  Array<FieldAccess<double>, StaplePass::kMostInputs> inputs;
  StaplePass::Table table;

  LATKO_INLINE void operator()(const Work& work) const {
    const CellPosition position = layout.position(work.site.cell);
    const int mu = table.mu[work.member];
    Link sum{};
    for (int i = table.first_term[work.member]; i < table.first_term[work.member + 1]; ++i) {
      const StapleTerm& term = table.terms[i];
      const V weight = broadcast<V>(term.weight);
      if (term.nu < 0) {
        add_scaled(sum, weight, here(term.middle, work.site));
        continue;
      }
      const auto at = [&](int mu_steps, int nu_steps) {
        return Displaced<V>(layout, position, work.site.lane,
                            along(mu, mu_steps) + along(term.nu, nu_steps));
      };
      add_product(sum, scaled(weight, here(term.left, work.site)) * load(term.middle, at(0, 1)),
                  adjoint(load(term.right, at(1, 0))));
      const Displaced<V> below = at(0, -1);
      add_product(sum, scaled(weight, adjoint(load(term.left, below))) * load(term.middle, below),
                  load(term.right, at(1, -1)));
    }
    out.store(work.site, work.member, sum);
  }

  LATKO_INLINE Link here(const LinkRef& link, const Site& site) const {
    return inputs[link.input].template load<Link>(site, link.member);
  }
  LATKO_INLINE Link load(const LinkRef& link, const Displaced<V>& site) const {
    return site.load<Link>(inputs[link.input], link.member);
  }
};

}  // namespace

void StaplePass::begin(int mu) {
  if (outputs_ == kOrderedPlanes) throw Error("a staple pass has too many outputs");
  table_.mu[outputs_++] = mu;
  table_.first_term[outputs_] = table_.first_term[outputs_ - 1];
}

void StaplePass::add_staples(double weight, int nu, LinkRef left, LinkRef middle, LinkRef right) {
  if (weight == 0) return;
  int& end = table_.first_term[outputs_];
  if (end == kMostTerms) throw Error("a staple pass has too many terms");
  table_.terms[end++] = {weight, left, middle, right, static_cast<std::int8_t>(nu)};
  if (nu >= 0) ++staple_pairs_;
}

void StaplePass::run(const Field<double>& out, std::initializer_list<Field<double>> inputs) const {
  const Geometry& geometry = out.geometry();
  const int colors = colors_of(out);
  const int reals = link_shape(colors).reals;
  require_shape(label_, out, geometry, {reals, outputs_});
  Array<FieldAccess<double>, kMostInputs> accesses{};
  double input_bytes = 0;
  int count = 0;
  for (const Field<double>& input : inputs) {
    require_shape(label_, input, geometry, {reals, input.vectors()});
    require(count < kMostInputs && !input.overlaps(out), label_, " needs a separate output");
    accesses[count++] = input.access();
    input_bytes += input.local_bytes();
  }
  SiteRange range = out.sites();
  range.time_slices = geometry.layout().sub_extent[kTime];
  range.input_bytes = input_bytes / (range.parities * range.cells);
  const double flops = range.sites() * staple_pairs_ * 4 * colors * colors * (8 * colors - 1);
  with_colors(colors, [&](auto n) {
    for_each_site<V>({label_, flops, input_bytes + out.local_bytes()}, range,
                     SumStaples<n>{geometry.layout(), out.access(), accesses, table_});
  });
}

}  // namespace latko::detail
