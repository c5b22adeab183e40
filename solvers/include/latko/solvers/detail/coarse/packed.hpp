// Dense complex matrices for multigrid. Such a matrix is a Field<float> on a flat geometry, whose
// vectors are its columns, so that vector operations and Krylov solvers apply to it. Kernels index
// a column from 0. Its two checkerboards follow each other, and are cut into equal blocks.
#pragma once

#include <latko/core/field.hpp>

namespace latko::detail {

/// A column holds this many complex numbers on each site of its flat geometry.
inline constexpr int kPackedPerSite = 4;
/// The length of a block is a multiple of this, so that it is made of whole loads on any back end.
inline constexpr int kBlockGranularity = 16;

constexpr int round_up(int count, int unit) { return (count + unit - 1) / unit * unit; }

/// For columns with `length` numbers on each checkerboard.
inline Geometry packed_geometry(const Geometry& any, int length) {
  return any.flat(length, length / kPackedPerSite);
}

constexpr FieldShape packed_shape(int columns, Parity parity) {
  return {2 * kPackedPerSite, columns, parity};
}

/// The neighbouring numbers of a column that a kernel loads at once.
using Strip = Array<Complex<Lanes<float>>, kTiled ? 2 : 1>;
inline constexpr int kStripLength = kRealsOf<Strip> / 2 * kMaxLanes;

/// How kernels see such a matrix. Each column is stored in runs, which alternate with those of the
/// other columns. On a CPU, a register of real parts alternates with one of imaginary parts.
struct Columns {
  static constexpr int kRun = kPackedPerSite * kTileCells * kMaxLanes;
  /// From a number to that of the next column.
  static constexpr std::ptrdiff_t kNext = std::ptrdiff_t{2} * kRun;

  float* data = nullptr;
  int stored_columns = 0;
  int half = 0;  // the length of a checkerboard
  int even_shift = 0;
  int odd_shift = 0;

  Columns() = default;
  Columns(float* memory, int columns, int shift)
      : data(memory), stored_columns(columns), odd_shift(shift) {}
  Columns(const Field<float>& field) {
    if (field.empty()) return;
    constexpr int kPerCell = kPackedPerSite * kMaxLanes;
    const FieldAccess<float> access = field.access();
    data = access.data;
    stored_columns = access.members;
    half = field.geometry().local_size()[0];
    even_shift = -access.first_cell * kPerCell;
    odd_shift = even_shift + field.geometry().layout().parity_stride * kPerCell - half;
  }

  /// Within one checkerboard, places follow each other as indices do.
  LATKO_INLINE unsigned place(int index) const {
    return static_cast<unsigned>(index + (index < half ? even_shift : odd_shift));
  }

  /// The real part. The imaginary part is kMaxLanes further.
  LATKO_INLINE float* at(unsigned place, int column) const {
    const unsigned within = place % kRun;
    return data + (std::ptrdiff_t{place / kRun} * stored_columns + column) * kNext +
           (2 * within - within % kMaxLanes);
  }

  LATKO_INLINE Complex<float> get(int index, int column) const {
    const float* number = at(place(index), column);
    return {number[0], number[kMaxLanes]};
  }

  LATKO_INLINE void set(int index, int column, const Complex<float>& z) const {
    float* number = at(place(index), column);
    number[0] = z.re;
    number[kMaxLanes] = z.im;
  }
};

LATKO_INLINE Strip load_strip(const float* source) {
  if constexpr (kTiled) {
    return same_bits<Strip>(*reinterpret_cast<const Pack<float, kRealsOf<Strip>>*>(source));
  } else {
    return load_strided<float, Strip>(source, kMaxLanes);
  }
}

LATKO_INLINE void store_strip(float* target, const Strip& strip) {
  if constexpr (kTiled) {
    using Bits = Pack<float, kRealsOf<Strip>>;
    *reinterpret_cast<Bits*>(target) = same_bits<Bits>(strip);
  } else {
    store_strided<float>(target, kMaxLanes, strip);
  }
}

}  // namespace latko::detail
