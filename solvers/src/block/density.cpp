// P = Z X Z, where Z = S^(−1/2) and X projects on the lowest states of Z H Z. An error in any of
// these steps can grow by the condition of S, so their filter is the caller's divided by that. The
// result is judged as the caller gets it, and computed again with a tighter filter if it fails.

#include <latko/solvers/density.hpp>

#include <optional>

#include "matrix_function.hpp"

namespace latko {
namespace {

using detail::require;

constexpr double kTightening = 100;

template <class T>
BlockMatrix<T> checked_hamiltonian(const BlockMatrix<T>& hamiltonian, std::int64_t occupied) {
  BlockMatrix<T> h = detail::hermitian_part("the Hamiltonian", hamiltonian);
  require(occupied >= 0 && occupied <= h.layout().rows(),
          "the number of occupied states must be 0 to {}, not {}", h.layout().rows(), occupied);
  return h;
}

/// Scales a matrix that is not zero to a spectrum within [−1, 1], and returns the divisor.
template <class T>
double normalise(BlockMatrix<T>& matrix) {
  const SpectralBounds bounds = spectral_bounds(matrix);
  const double size = std::max(-bounds.low, bounds.high);
  if (!(size > 0)) return 1;
  scale(matrix, 1 / size);
  return size;
}

MultiplyOptions filtered(double filter) {
  MultiplyOptions options;
  options.filter = filter;
  return options;
}

/// matrix = Z matrix Z
template <class T>
MultiplyReport transform(BlockMatrix<T>& matrix, const BlockMatrix<T>& z, double filter) {
  MultiplyReport work = multiply(1, matrix, z, 0, matrix, filtered(filter));
  work += multiply(1, z, matrix, 0, matrix, filtered(filter));
  detail::make_hermitian(matrix);
  return work;
}

/// For a Hermitian H and S, each scaled so that the filter does not depend on its units.
template <class T>
class Problem {
 public:
  /// Without an overlap, S = 1.
  Problem(const BlockMatrix<T>& hamiltonian, const BlockMatrix<T>* overlap, std::int64_t occupied,
          double filter)
      : h_(checked_hamiltonian(hamiltonian, occupied)),
        occupied_(occupied),
        filter_(detail::effective_filter<T>(filter)),
        h_unit_(normalise(h_)) {
    if (overlap == nullptr) return;
    require(overlap->layout().has_blocks_of(h_.layout()),
            "the Hamiltonian is {}, and the overlap matrix, which is {}, must have the same blocks",
            detail::describe(h_.layout()), detail::describe(overlap->layout()));
    s_unit_ = normalise(s_.emplace(detail::hermitian_part("the overlap matrix", *overlap)));
  }

  Density<T> solve(const BlockMatrix<T>& hamiltonian) const {
    const double allowed = detail::allowed_error<T>(filter_);
    const auto count = static_cast<double>(occupied_);
    MultiplyReport work;
    for (double filter = filter_;; filter = detail::effective_filter<T>(filter / kTightening)) {
      Density<T> density = s_ ? with_overlap(filter) : without_overlap(filter);
      judge(density, filter);
      density.work = work += density.work;
      const double norm = frobenius_norm(density.matrix);
      if (density.error <= allowed * norm &&
          std::abs(density.trace - count) <= allowed * count / 10) {
        scale(density.matrix, 1 / s_unit_);
        density.error /= s_unit_;
        density.energy = std::real(dot(density.matrix, hamiltonian));
        return density;
      }
      require(filter > detail::kRounding<T>,
              "the density matrix cannot be had in this precision: |PSP - P| is {:.2g} of |P|, and "
              "the trace is off by {:.2g}{}",
              density.error / norm, std::abs(density.trace - count),
              s_ ? "; remove nearly dependent basis functions" : "");
    }
  }

 private:
  Density<T> without_overlap(double filter) const {
    Density<T> density{detail::project_on_lowest(h_.clone(), occupied_, filter, h_unit_)};
    detail::make_hermitian(density.matrix);
    return density;
  }

  Density<T> with_overlap(double filter) const {
    detail::InverseRoot<T> z = detail::inverse_root_of(s_->clone(), filter);
    detail::require_digits_for<T>(z.condition, filter_);
    const double inner = detail::inner_filter<T>(filter, z.condition);
    BlockMatrix<T> h = h_.clone();
    z.work += transform(h, z.matrix, inner);
    Density<T> density{detail::project_on_lowest(std::move(h), occupied_, inner, h_unit_ / s_unit_),
                       z.iterations};
    density.work += z.work;
    density.work += transform(density.matrix, z.matrix, inner);
    latko::filter(density.matrix, filter);
    return density;
  }

  /// Sets the trace of P S and ‖P S P − P‖. A finer filter lets it see what P's own has dropped.
  void judge(Density<T>& density, double filter) const {
    const MultiplyOptions finer = filtered(filter / 10);
    const BlockMatrix<T>& p = density.matrix;
    BlockMatrix<T> ps(p.layout());
    if (s_) density.work += multiply(1, p, *s_, 0, ps, finer);
    BlockMatrix<T> defect(p.layout());
    density.work += multiply(1, s_ ? ps : p, p, 0, defect, finer);
    add(1, defect, -1, p);
    density.error = frobenius_norm(defect);
    density.trace = std::real(s_ ? dot(p, *s_) : trace(p));
  }

  BlockMatrix<T> h_;
  std::optional<BlockMatrix<T>> s_;
  std::int64_t occupied_;
  double filter_;
  double h_unit_;
  double s_unit_ = 1;
};

}  // namespace

template <class T>
Density<T> density_matrix(const BlockMatrix<T>& hamiltonian, std::int64_t occupied, double filter) {
  return Problem<T>(hamiltonian, nullptr, occupied, filter).solve(hamiltonian);
}

template <class T>
Density<T> density_matrix(const BlockMatrix<T>& hamiltonian, const BlockMatrix<T>& overlap,
                          std::int64_t occupied, double filter) {
  return Problem<T>(hamiltonian, &overlap, occupied, filter).solve(hamiltonian);
}

#define LATKO_INSTANTIATE(T)                                                                     \
  template Density<T> density_matrix(const BlockMatrix<T>&, std::int64_t, double);               \
  template Density<T> density_matrix(const BlockMatrix<T>&, const BlockMatrix<T>&, std::int64_t, \
                                     double);
LATKO_FOR_BLOCK_TYPES(LATKO_INSTANTIATE)
#undef LATKO_INSTANTIATE

}  // namespace latko
