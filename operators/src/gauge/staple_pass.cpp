#include <latko/operators/detail/gauge/staple_pass.hpp>

#include <latko/core/detail/lattice/displacement.hpp>
#include <latko/core/detail/lattice/group_list.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>

#include "force_sink.hpp"

namespace latko::detail {
namespace {

using V = Lanes<double>;

template <int N>
struct SumStaples {
  using Link = ColorMatrix<V, N>;

  SiteLayout layout;
  ForceSink sink;
  Array<FieldAccess<double>, StaplePass::kMostInputs> inputs;
  StaplePass::Table table;

  LATKO_INLINE void operator()(const Work& work) const {
    const CellPosition position = layout.position(work.site.cell);
    const int mu = table.mu[work.member];
    const V end_excess = table.end_excess * table.ends.at_end<V>(layout, work.site);
    Link sum{};
    for (int i = table.first_term[work.member]; i < table.first_term[work.member + 1]; ++i) {
      const StapleTerm& term = table.terms[i];
      const V weight = term.weight * (1 + (term.is_spatial ? end_excess : V{}));
      if (term.nu < 0) {
        sum += weight * here(term.middle, work.site);
        continue;
      }
      const auto at = [&](int mu_steps, int nu_steps) {
        return Displaced<V>(layout, position, work.site.lane,
                            along(mu, mu_steps) + along(term.nu, nu_steps));
      };
      add_product(sum, weight * here(term.left, work.site) * load(term.middle, at(0, 1)),
                  adjoint(load(term.right, at(1, 0))));
      const Displaced<V> below = at(0, -1);
      add_product(sum, weight * adjoint(load(term.left, below)) * load(term.middle, below),
                  load(term.right, at(1, -1)));
    }
    sink.put(work, sum);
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
  table_.terms[end++] = {weight,
                         left,
                         middle,
                         right,
                         static_cast<std::int8_t>(nu),
                         nu >= 0 && nu != kTime && table_.mu[outputs_ - 1] != kTime};
  if (nu >= 0) ++staple_pairs_;
}

void StaplePass::add_stored_staples(double weight, int nu, LinkRef middle) {
  if (weight == 0) return;
  add_link(weight, middle);
  table_.terms[table_.first_term[outputs_] - 1].is_spatial =
      nu != kTime && table_.mu[outputs_ - 1] != kTime;
}

StaplePass& StaplePass::weigh_ends(const OpenEnds& ends, double weight) {
  table_.ends = ends;
  table_.end_excess = weight - 1;
  return *this;
}

void StaplePass::add_backward_of(const StapleTerm& term, int mu, LinkRef wanted, LinkRef bar) {
  const auto is_wanted = [&](const LinkRef& link) {
    return link.input == wanted.input && link.member == wanted.member;
  };
  if (is_wanted(term.middle)) add_staples(term.weight, term.nu, term.left, bar, term.right);
  if (term.nu < 0 || !is_wanted(term.left)) return;
  add_staples(term.weight, mu, bar, wanted, term.middle);
  add_staples(term.weight, mu, term.middle, wanted, bar);
}

StaplePass StaplePass::backward(const char* label, int input, int members, int output_bar) const {
  StaplePass pass(label);
  for (int member = 0; member < members; ++member) {
    pass.begin(member * kDimensions / members);
    for (int output = 0; output < outputs_; ++output) {
      for (int i = table_.first_term[output]; i < table_.first_term[output + 1]; ++i)
        pass.add_backward_of(table_.terms[i], table_.mu[output], {input, member},
                             {output_bar, output});
    }
  }
  return pass;
}

void StaplePass::run(const ForceTarget& target, std::initializer_list<Field<double>> inputs) const {
  const Field<double>& out = target.field;
  const Geometry& geometry = out.geometry();
  const int colors = colors_of(out);
  const ForceSink sink(target, geometry, colors, outputs_);
  Array<FieldAccess<double>, kMostInputs> accesses{};
  require(inputs.size() <= kMostInputs, "{} has too many inputs", label_);
  double input_bytes = 0;
  bool reads_links = false;
  int count = 0;
  for (const Field<double>& input : inputs) {
    accesses[count++] = input.access();
    if (input.empty()) continue;
    require_shape(label_, input, geometry, {out.shape().reals, input.vectors()});
    require(!input.overlaps(out), "{} needs a separate output", label_);
    input_bytes += input.local_bytes();
    reads_links = reads_links || input.overlaps(target.links);
  }
  const SiteRange range = stencil_range(out, input_bytes);
  const double flops = range.sites() * staple_pairs_ * 4 * product_flops(colors);
  with_colors(colors, [&](auto n) {
    for_each_site<V>({label_, flops, input_bytes + bytes_of(target, reads_links)}, range,
                     SumStaples<n>{geometry.layout(), sink, accesses, table_});
  });
}

}  // namespace latko::detail
