#include <latko/core/lattice/time_slices.hpp>

#include <cmath>
#include <map>

#include <latko/core/detail/lattice/scaled_norm.hpp>
#include <latko/core/detail/lattice/time_slice_loop.hpp>

namespace latko {
namespace {

using detail::require;
using V = Lanes<double>;

/// |scale x|², as [vector][time].
Scalars squares_of(const Field<double>& x, double scale) {
  const auto numbers = x.access().in_chunks(2);
  const int count = x.shape().slices * x.shape().reals / 2;
  const double* totals = detail::sum_over_time_slices(
      x.geometry(), {"time slice norms", 3 * x.local_reals(), x.local_bytes()},
      {x.geometry().layout(), Parity::all, x.vectors()}, LATKO_LAMBDA(const detail::Work& work) {
        V sum{};
        for (int i = work.member * count; i < (work.member + 1) * count; ++i) {
          const Complex<V> z = scale * numbers.load<Complex<V>>(work.site, i);
          sum += real_dot(z, z);
        }
        return sum;
      });
  return {totals, totals + std::ptrdiff_t{x.vectors()} * x.geometry().size()[kTime]};
}

void check(const Field<double>& field) {
  require(field.parity() == Parity::all && field.shape().reals % 2 == 0,
          "time slices need a complex field on all sites");
}

}  // namespace

Scalars time_slice_norm2(const Field<double>& x) {
  check(x);
  const Scalars squares = squares_of(x, 1);
  Scalars sums(x.geometry().size()[kTime], 0.0);
  for (std::size_t i = 0; i < squares.size(); ++i) sums[i % sums.size()] += squares[i];
  return sums;
}

std::vector<Scalars> time_slice_norms(const Field<double>& x) {
  check(x);
  const Scalars squares = squares_of(x, 1);
  std::map<double, Scalars> squares_at{{1.0, squares}};  // for each scale that is needed
  std::vector<Scalars> norms(x.vectors());
  for (std::size_t i = 0; i < squares.size(); ++i) {
    const double scale = detail::scale_for(squares[i]);
    if (squares_at.count(scale) == 0) squares_at[scale] = squares_of(x, scale);
    norms[i / x.geometry().size()[kTime]].push_back(std::sqrt(squares_at[scale][i]) / scale);
  }
  return norms;
}

void set_time_slices_zero(const Field<double>& y, int first, int end) {
  check(y);
  const int origin = y.geometry().origin()[kTime];
  const detail::SiteLayout layout = y.geometry().layout();
  const auto access = y.access();
  const double share = static_cast<double>(end - first) / y.geometry().size()[kTime];
  detail::for_each_site<double>(
      {"zero time slices", 0, share * y.local_bytes()}, y.sites(),
      LATKO_LAMBDA(const detail::Work& work) {
        const int time = origin + layout.coordinate(work.site)[kTime];
        if (time < first || time >= end) return;
        for (int i = 0; i < access.reals; ++i) access.element(work.site, work.member, i) = 0;
      });
}

}  // namespace latko
