#include <latko/operators/detail/gauge/representation_map.hpp>

#include <map>

#include <latko/core/detail/device/transfer.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>

#include "basis.hpp"

namespace latko::detail {
namespace {

/// A real of a matrix: its block, and its index within that.
struct RealPlace {
  std::int16_t member;
  std::int16_t index;
};

/// factor × a real of the first input × a real of u
struct alignas(kPackBytes) ProductTerm {
  double factor;
  RealPlace first;
  int of_u;
};

struct TermSum {
  RealPlace target;
  int first_term;
  int end_term;
};

/// An item takes the sums of one row of a matrix.
struct SumTerms {
  using V = Lanes<double>;

  FieldAccess<double> out;
  FieldAccess<double> first;
  FieldAccess<double> u;
  const TermSum* sums;
  const ProductTerm* terms;
  int rows;
  int sums_in_row;
  int out_members;    // of one matrix
  int first_members;  // the same
  int summands;       // matrices of u for one of the output
  int sharers;        // matrices of u for one of the first input

  LATKO_INLINE void operator()(const Work& work) const {
    const int matrix = work.member / rows;
    for (int i = 0; i < sums_in_row; ++i) {
      const TermSum sum = sums[work.member % rows * sums_in_row + i];
      V total{};
      for (int m = matrix * summands; m < (matrix + 1) * summands; ++m) {
        const int start = m / sharers * first_members;
        LATKO_UNROLL_BY(4)
        for (int t = sum.first_term; t < sum.end_term; ++t) {
          const ProductTerm term = terms[t];
          total += term.factor *
                   first.load_real<V>(work.site, start + term.first.member, term.first.index) *
                   u.load_real<V>(work.site, m, term.of_u);
        }
      }
      out.store_real(work.site, matrix * out_members + sum.target.member, sum.target.index, total);
    }
  }
};

/// The complex factor of the reals p ≤ q of U, for each pair that has one.
using QuadraticForm = std::map<std::pair<int, int>, std::complex<double>>;

/// R_ab = Σ conj(e_a)_ij U_ik (e_b)_kl U_jl, where the last factor may be conjugated.
QuadraticForm entry_of(const RepresentationBasis& basis, int n, int a, int b) {
  const std::complex<double> of_first[] = {1, {0, 1}};
  const std::complex<double> of_second[] = {1, {0, basis.conjugates ? -1.0 : 1.0}};
  QuadraticForm form;
  for (int ij = 0; ij < n * n; ++ij) {
    for (int kl = 0; kl < n * n; ++kl) {
      const std::complex<double> factor = std::conj(basis.e[a][ij]) * basis.e[b][kl];
      for (int parts = 0; parts < 4 && factor != 0.0; ++parts) {
        const int p = 2 * (ij / n * n + kl / n) + parts / 2;
        const int q = 2 * (ij % n * n + kl % n) + parts % 2;
        form[std::minmax(p, q)] += factor * of_first[parts / 2] * of_second[parts % 2];
      }
    }
  }
  return form;
}

RealPlace place_at(int member, int index) {
  return {static_cast<std::int16_t>(member), static_cast<std::int16_t>(index)};
}

using TermLists = std::vector<std::pair<RealPlace, std::vector<ProductTerm>>>;

TermLists forward_terms(const RepresentationBasis& basis, int n, const MatrixBlocks& blocks) {
  constexpr double kRounding = 1e-14;
  const int size = blocks.block;
  TermLists lists;
  for (int ab = 0; ab < blocks.colors * blocks.colors; ++ab) {
    const int a = ab / blocks.colors;
    const int b = ab % blocks.colors;
    const QuadraticForm form = entry_of(basis, n, a, b);
    for (int part = 0; part < blocks.entry_reals(); ++part) {
      lists.push_back({place_at(a / size * blocks.parts() + b / size,
                                (a % size * size + b % size) * blocks.entry_reals() + part),
                       {}});
      for (const auto& [reals, number] : form) {
        const double factor = part == 0 ? number.real() : number.imag();
        if (std::abs(factor) > kRounding)
          lists.back().second.push_back({factor, place_at(0, reals.first), reals.second});
      }
    }
  }
  return lists;
}

/// A term c u_p u_q of the real r gives c r̄ u_q to ū_p, and c r̄ u_p to ū_q.
TermLists backward_terms(const TermLists& forward, int n) {
  TermLists lists;
  for (int p = 0; p < 2 * n * n; ++p) lists.push_back({place_at(0, p), {}});
  for (const auto& [place, terms] : forward) {
    for (const ProductTerm& term : terms) {
      lists[term.first.index].second.push_back({term.factor, place, term.of_u});
      lists[term.of_u].second.push_back({term.factor, place, term.first.index});
    }
  }
  return lists;
}

template <class Entry>
Buffer on_device(const Communicator& ranks, const std::vector<Entry>& entries) {
  Buffer buffer(ranks, "representation", entries.size() * sizeof(Entry));
  copy_bytes(Route::host_to_device, buffer.data(), entries.data(), buffer.bytes());
  return buffer;
}

}  // namespace

RepresentationMap::RepresentationMap(const Communicator& ranks, Group group, Representation rep,
                                     const MatrixBlocks& blocks)
    : colors_(group.colors()), blocks_(blocks) {
  const auto table_of = [&](const TermLists& lists) {
    std::vector<TermSum> sums;
    std::vector<ProductTerm> all;
    for (const auto& [place, terms] : lists) {
      sums.push_back(
          {place, static_cast<int>(all.size()), static_cast<int>(all.size() + terms.size())});
      all.insert(all.end(), terms.begin(), terms.end());
    }
    return Table{on_device(ranks, sums), on_device(ranks, all), static_cast<int>(sums.size()),
                 static_cast<int>(all.size())};
  };
  const TermLists lists = forward_terms(basis_of(rep, group), colors_, blocks);
  forward_ = table_of(lists);
  backward_ = table_of(backward_terms(lists, colors_));
}

int RepresentationMap::summands(const Field<double>& represented, const Field<double>& u) const {
  const int matrices = represented.members() / blocks_.shape(1).vectors;
  const int count = u.members() / std::max(matrices, 1);
  require_shape("a representation", represented, u.geometry(), blocks_.shape(matrices));
  require_shape("a representation", u, u.geometry(), {link_shape(colors_).reals, count * matrices});
  return count;
}

void RepresentationMap::forward(const Field<double>& out, const Field<double>& u) const {
  const int count = summands(out, u);
  const int rows = blocks_.colors;
  const SiteRange range(u.geometry().layout(), Parity::all, u.members() / count * rows);
  for_each_site<SumTerms::V>(
      {"represent", 3.0 * forward_.term_count * u.members() * range.sites(),
       u.local_bytes() + out.local_bytes()},
      range,
      SumTerms{out.access(), u.access(), u.access(), forward_.sums.data<TermSum>(),
               forward_.terms.data<ProductTerm>(), rows, forward_.count / rows,
               blocks_.shape(1).vectors, 1, count, 1});
}

void RepresentationMap::backward(const Field<double>& u_bar, const Field<double>& out_bar,
                                 const Field<double>& u) const {
  require_shape("a representation", u_bar, u.geometry(), u.shape());
  const SiteRange range(u.geometry().layout(), Parity::all, u.members() * colors_);
  for_each_site<SumTerms::V>(
      {"represent back", 3.0 * backward_.term_count * u.members() * range.sites(),
       2 * u.local_bytes() + out_bar.local_bytes()},
      range,
      SumTerms{u_bar.access(), out_bar.access(), u.access(), backward_.sums.data<TermSum>(),
               backward_.terms.data<ProductTerm>(), colors_, backward_.count / colors_, 1,
               blocks_.shape(1).vectors, 1, summands(out_bar, u)});
}

}  // namespace latko::detail
