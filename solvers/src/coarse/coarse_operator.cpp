#include <latko/solvers/detail/coarse/coarse_operator.hpp>

#include <latko/core/launch.hpp>

#include "block_products.hpp"

namespace latko::detail {
namespace {

/// out(x) = in(x)†, or with a table of neighbours γ5 in(x+d)† γ5.
struct AdjointBlocks {
  Columns out;
  Columns in;
  FastDivisor size;
  const int* neighbors = nullptr;
  Columns ghosts = {};
  int empty_position = -1;

  LATKO_INLINE void operator()(int item) const {
    const int n = size.divisor();
    const int row = size.divide(item);
    const int column = size.divide(item);
    const int source = neighbors == nullptr ? item : neighbors[item * std::ptrdiff_t{kDirections}];
    const Complex<float> entry =
        source < 0 ? ghosts.get(~source * n + column, row) : in.get(source * n + column, row);
    const bool is_negated = neighbors != nullptr && (2 * row < n) != (2 * column < n);
    const int sign = item == empty_position ? 0 : is_negated ? -1 : 1;
    out.set(item * n + row, column, sign * conj(entry));
  }

  void run(int positions) const {
    const int entries = positions * size.divisor() * size.divisor();
    launch({"coarse adjoint", 0, 2.0 * entries * sizeof(Complex<float>)}, entries, *this);
  }
};

/// out = A† B on the sites of `out`.
AdjointProducts site_products(const CoarseLattice& lattice, const Field<float>& out,
                              const Field<float>& a, const Field<float>& b) {
  const int n = lattice.components();
  return {out,
          a,
          b,
          lattice.first_position(out.parity()),
          lattice.positions(out.parity()),
          n,
          n,
          out.vectors()};
}

}  // namespace

CoarseOperator::CoarseOperator(CoarseLattice& lattice)
    : lattice_(lattice),
      diagonal_(lattice.geometry(), packed_shape(lattice.components(), Parity::all), "coarse term"),
      inverse_(lattice.geometry(), diagonal_.shape(), "coarse inverse"),
      hops_(lattice.geometry(), packed_shape(kDirections * lattice.components(), Parity::all),
            "coarse links"),
      schur_(*this) {}

void CoarseOperator::set(const Field<float>& sum, const Field<float>& forward) {
  const int n = lattice_.components();
  const int positions = lattice_.positions(Parity::all);
  // The backward links wait in the place of the forward hops.
  for (int mu = 0; mu < kDimensions; ++mu) {
    const Field<float> link = forward.subset(mu * n, n);
    const Field<float> backward = hops_.subset(2 * mu * n, n);
    const int* behind = lattice_.neighbors() + std::ptrdiff_t{2} * mu + 1;
    const AdjointBlocks reverse{backward,
                                link,
                                FastDivisor(n),
                                behind,
                                lattice_.fetch_ghosts(link),
                                lattice_.sites().empty_position()};
    reverse.run(positions);
    axpby(sum, -1, backward, 1);
    axpby(sum, -1, link, 1);
  }
  AdjointBlocks{diagonal_, sum, FastDivisor(n)}.run(positions);
  copy(inverse_, diagonal_);
  invert_blocks(inverse_);
  for (int direction = kDirections - 1; direction >= 0; --direction) {
    const Field<float> link = direction % 2 == 0 ? forward.subset(direction / 2 * n, n)
                                                 : hops_.subset((direction - 1) * n, n);
    AdjointProducts hop = site_products(lattice_, hops_.subset(direction * n, n), link, inverse_);
    hop.scale = -1;
    hop.run("coarse links");
  }
}

void CoarseOperator::hop(const Field<float>& out, const Field<float>& in,
                         const Epilogue<float>& epilogue, int first_direction, int count) {
  require(!out.overlaps(in), "a coarse hop cannot work in place: give it another output");
  const int n = lattice_.components();
  AdjointProducts p = site_products(lattice_, out, hops_.subset(first_direction * n, n), in);
  p.scale = static_cast<float>(epilogue.scale);
  if (epilogue.addend != nullptr) p.addend = *epilogue.addend;
  p.addend_scale = static_cast<float>(epilogue.addend_scale);
  p.terms = count;
  p.sources = lattice_.neighbors() + first_direction;
  p.ghosts = lattice_.fetch_ghosts(in);
  p.run("coarse hop");
  if (epilogue.sums != nullptr) norm2(*epilogue.sums, out);
}

void CoarseOperator::apply_diagonal(const Field<float>& out, const Field<float>& in,
                                    Inverse inverse) {
  site_products(lattice_, out, inverse == Inverse::yes ? inverse_ : diagonal_, in)
      .run("coarse diagonal");
}

void CoarseOperator::apply(const Field<float>& out, const Field<float>& in, Dagger dagger) {
  require(dagger == Dagger::no, "a coarse operator has no dagger");
  const Field<float> work = work_.like(in);
  apply_jacobi(work, in, times(-1).plus(1, in));
  apply_diagonal(out, work, Inverse::no);
}

void CoarseOperator::apply_direction(const Field<float>& out, const Field<float>& in,
                                     int direction) {
  const Field<float> work = work_.like(in);
  hop(work, in, times(-1), direction, 1);
  apply_diagonal(out, work, Inverse::no);
}

void CoarseOperator::apply_jacobi(const Field<float>& out, const Field<float>& in,
                                  const Epilogue<float>& epilogue) {
  hop(out, in, epilogue, 0, kDirections);
}

void CoarseOperator::relax(const Field<float>& out, const Field<float>& in,
                           const Epilogue<float>& epilogue) {
  if (lattice_.kept() == Parity::all) return apply_jacobi(out, in, epilogue);
  const Field<float> middle = middle_.opposite_to(in);
  apply_jacobi(middle, in, {});
  apply_jacobi(out, middle, epilogue);
}

void CoarseOperator::SchurForm::apply(const Field<float>& out, const Field<float>& in,
                                      Dagger dagger) {
  require(dagger == Dagger::no, "a coarse operator has no dagger");
  const Field<float> work =
      d.work_.get(in.geometry(), packed_shape(in.vectors(), Parity::all)).checkerboard(in.parity());
  d.relax(work, in, times(-1).plus(1, in));
  d.apply_diagonal(out, work, Inverse::no);
}

void CoarseOperator::solve(const Field<float>& x, const Field<float>& b,
                           LinearOperator<float>& schur_inverse) {
  if (lattice_.kept() == Parity::all) return schur_inverse.apply(x, b, Dagger::no);
  // With c = X⁻¹ b:    M x_o = X (c_o + J c_e)        x_e = c_e + J x_o
  const Field<float> even = x.even();
  const Field<float> odd = x.odd();
  apply_diagonal(x, b, Inverse::yes);
  apply_jacobi(odd, even, times(1).plus(1, odd));
  apply_diagonal(b.odd(), odd, Inverse::no);
  schur_inverse.apply(odd, b.odd(), Dagger::no);
  apply_jacobi(even, odd, times(1).plus(1, even));
}

}  // namespace latko::detail
