// The clover term and other factors on one site, in the storage order of clover_term.hpp.
#pragma once

#include <cmath>

#include <latko/operators/wilson/site_factor.hpp>

namespace latko::detail {

/// A block is read and written in chunks of this many reals, as it may not fit in registers.
inline constexpr int kCloverChunk = 4;

LATKO_INLINE constexpr int clover_reals(int colors) { return 8 * colors * colors; }

/// Reads the reals of a site's blocks in rising order.
template <class V, class T>
struct CloverReader {
  const FieldAccess<T>& chunks;
  const Site& site;
  Array<V, kCloverChunk> chunk;

  LATKO_INLINE V next(int index) {
    if (index % kCloverChunk == 0)
      chunk = chunks.template load<decltype(chunk)>(site, index / kCloverChunk);
    return chunk[index % kCloverChunk];
  }
};

/// y += A x
template <class V, int N, class T>
LATKO_INLINE void add_clover_product(Spinor<V, N>& y, const FieldAccess<T>& chunks,
                                     const Site& site, const Spinor<V, N>& x) {
  constexpr int kSize = 2 * N;
  CloverReader<V, T> reader{chunks, site, {}};
  LATKO_UNROLL
  for (int row = 0; row < 2 * kSize; ++row) {
    const int i = row % kSize;
    const int first = row / kSize * kSize * kSize + i * i;
    Complex<V>& y_row = y[row / N][row % N];
    const Complex<V>& x_row = x[row / N][row % N];
    LATKO_UNROLL
    for (int j = 0; j < kSize - 1; ++j) {
      if (j >= i) continue;
      const int column = row - i + j;
      const Complex<V> a{reader.next(first + 2 * j), reader.next(first + 2 * j + 1)};
      Complex<V>& y_column = y[column / N][column % N];
      y_row = multiply_add(a, x[column / N][column % N], y_row);
      y_column = multiply_add(conj(a), x_row, y_column);
    }
    y_row += reader.next(first + 2 * i) * x_row;
  }
}

/// Entries of a chiral block in memory, for any number of colours.
template <class T>
struct StoredBlock {
  using V = Lanes<T>;

  const FieldAccess<T>& field;
  const Site& site;
  int start;  // the block's first real

  LATKO_INLINE StoredBlock(const FieldAccess<T>& blocks, const Site& at, int chirality)
      : field(blocks), site(at), start(chirality * blocks.reals / 2) {}

  LATKO_INLINE V get(int index) const {
    return field.template load_real<V>(site, 0, start + index);
  }
  LATKO_INLINE void set(int index, const V& value) const {
    field.store_real(site, 0, start + index, value);
  }
};

/// Entry (i, j) of a Hermitian block.
template <class Block>
LATKO_INLINE auto entry_of(const Block& block, int i, int j) {
  using V = typename Block::V;
  const int index = i < j ? j * j + 2 * i : i * i + 2 * j;
  const V im = i == j ? V{} : block.get(index + 1);
  return Complex<V>{block.get(index), i < j ? -im : im};
}

template <class Block, class V>
LATKO_INLINE void set_entry(Block& block, int i, int j, const Complex<V>& z) {
  const int index = i < j ? j * j + 2 * i : i * i + 2 * j;
  block.set(index, z.re);
  if (i != j) block.set(index + 1, i < j ? -z.im : z.im);
}

/// The colours of a field of such blocks. Throws an InputError for any other field.
template <class T>
int colors_of_blocks(const Field<T>& blocks) {
  const auto colors = static_cast<int>(std::lround(std::sqrt(blocks.shape().reals / 8.0)));
  require_shape("a clover term", blocks, blocks.geometry(),
                {clover_reals(colors), 1, blocks.parity()});
  return colors;
}

/// A SiteFactor without its number, as kernels see it.
template <class Real>
struct FactorAccess {
  // In chunks. Their data is null for the identity.
  FieldAccess<Real> blocks{};
  FieldAccess<Real> inner{};
  Real twist = 0;
  bool is_identity = true;

  FactorAccess() = default;
  /// For spinors like `model`.
  template <class T>
  FactorAccess(const SiteFactor<T>& factor, const Field<T>& model, Dagger dagger)
      : blocks(checked(factor.blocks, model)),
        inner(checked(factor.inner, model)),
        twist(static_cast<Real>(dagger == Dagger::yes ? -factor.twist : factor.twist)),
        is_identity(factor.is_number()) {}

  int count() const { return (blocks.data != nullptr ? 1 : 0) + (inner.data != nullptr ? 1 : 0); }
  /// For one spinor, and for one site.
  double flops(int colors) const {
    return 2.0 * kSpins * colors * (count() * (8 * colors - 3) + (twist != 0 ? 2 : 0));
  }
  double bytes(int colors) const { return count() * bytes_for<Real>(clover_reals(colors)); }

  /// y += F x
  template <class V, int N>
  LATKO_INLINE void add_product(Spinor<V, N>& y, const Site& site, Spinor<V, N> x) const {
    if (inner.data != nullptr) {
      Spinor<V, N> product{};
      add_clover_product(product, inner, site, x);
      x = product;
    }
    if (twist != 0) {
      LATKO_UNROLL
      for (int i = 0; i < kSpins * N; ++i) {
        const Complex<V>& z = x[i / N][i % N];
        y[i / N][i % N] += (i < 2 * N ? twist : -twist) * Complex<V>{-z.im, z.re};
      }
    }
    if (blocks.data != nullptr) {
      add_clover_product(y, blocks, site, x);
    } else {
      y += x;
    }
  }

 private:
  template <class T>
  static FieldAccess<Real> checked(const Field<Real>* field, const Field<T>& model) {
    if (field == nullptr) return {};
    require_shape("a clover term", field->checkerboard(model.parity()), model.geometry(),
                  {clover_reals(model.shape().reals / (2 * kSpins)), 1, model.parity()});
    return field->access().in_chunks(kCloverChunk);
  }
};

}  // namespace latko::detail
