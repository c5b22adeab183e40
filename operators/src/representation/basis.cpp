#include "basis.hpp"

#include <cmath>

#include <latko/core/detail/lattice/group_list.hpp>

namespace latko::detail {
namespace {

template <int N>
using HostMatrix = ColorMatrix<double, N>;

/// With `upper` in row j and column k, and `lower` opposite.
template <int N>
HostMatrix<N> joining(int j, int k, Complex<double> upper, Complex<double> lower) {
  HostMatrix<N> m{};
  m[j][k] = upper;
  m[k][j] = lower;
  return m;
}

/// Pauli's and Gell-Mann's matrices in their usual order, and so on for larger N.
template <int N>
std::vector<HostMatrix<N>> gell_mann_matrices() {
  std::vector<HostMatrix<N>> list;
  for (int k = 1; k < N; ++k) {
    HostMatrix<N> diagonal{};
    diagonal[k][k].re = -k;
    for (int j = 0; j < k; ++j) {
      list.push_back(joining<N>(j, k, {1, 0}, {1, 0}));
      list.push_back(joining<N>(j, k, {0, -1}, {0, 1}));
      diagonal[j][j].re = 1;
    }
    list.push_back(diagonal);
  }
  return list;
}

/// Hermitian matrices that span the group's generators, or else the rest of the traceless ones.
template <class G>
std::vector<HostMatrix<G::kColors>> hermitian_matrices(bool are_generators) {
  std::vector<HostMatrix<G::kColors>> list = gell_mann_matrices<G::kColors>();
  for (auto& h : list) {
    const auto generator = Complex<double>{0, -1} * G::to_algebra(Complex<double>{0, 1} * h);
    h = are_generators ? generator : h - generator;
  }
  return list;
}

template <int N>
std::vector<HostMatrix<N>> two_index_matrices(bool is_symmetric) {
  const auto pair = [&](int j, int k) {
    return joining<N>(j, k, {1, 0}, {is_symmetric ? 1.0 : -1.0, 0});
  };
  std::vector<HostMatrix<N>> list;
  if (N == 4 && !is_symmetric) {
    // Each of these has its conjugate for its dual ε_ijkl e_kl / 2, which makes R(U) a rotation.
    for (int k = 1; k < N; ++k) {
      const auto dual = pair(k % 3 + 1, (k + 1) % 3 + 1);
      list.push_back(pair(0, k) + dual);
      list.push_back(Complex<double>{0, 1} * (pair(0, k) - dual));
    }
    return list;
  }
  for (int j = 0; j < N; ++j) {
    for (int k = is_symmetric ? j : j + 1; k < N; ++k) list.push_back(pair(j, k));
  }
  return list;
}

/// By Gram-Schmidt. Those that depend on earlier ones are left out.
template <int N>
std::vector<RepresentationBasis::Matrix> orthonormal(const std::vector<HostMatrix<N>>& list) {
  std::vector<HostMatrix<N>> found;
  std::vector<RepresentationBasis::Matrix> basis;
  for (HostMatrix<N> m : list) {
    for (const HostMatrix<N>& earlier : found) m -= dot(earlier, m) * earlier;
    if (real_dot(m, m) < 1e-12) continue;
    m = found.emplace_back(1 / std::sqrt(real_dot(m, m)) * m);
    basis.emplace_back();
    for (int i = 0; i < N * N; ++i)
      basis.back().emplace_back(m[i / N][i % N].re, m[i / N][i % N].im);
  }
  return basis;
}

}  // namespace

RepresentationBasis basis_of(Representation rep, Group group) {
  return with_group(group, [&](auto traits) -> RepresentationBasis {
    using G = decltype(traits);
    const bool is_antisymmetric = rep == Representation::antisymmetric;
    // As U Ψ Uᵀ Ω = U Ψ Ω U†, a symplectic group's Ψ Ω can be taken to be Hermitian. For SU(2),
    // the antisymmetric Ψ is Ω itself.
    const bool is_hermitian = rep == Representation::adjoint ||
                              (G::kIsSymplectic && (G::kColors > 2 || !is_antisymmetric));
    return {orthonormal(is_hermitian ? hermitian_matrices<G>(!is_antisymmetric)
                                     : two_index_matrices<G::kColors>(!is_antisymmetric)),
            is_hermitian};
  });
}

}  // namespace latko::detail
