// How kernels read and write fields, whatever the layout.
//
// A field has `members` site objects on every site: the vectors of a set, the slices of a fifth
// dimension, or the directions of a gauge field. They lie side by side within a tile.
//
//   GPU  [tile of 32 cells][member][pack][cell][real within the pack]
//   CPU  [cell][part of the lanes][member][real][lane]
//
// Packs are 16 bytes, so that each load is wide and coalesced; what is left of a site object
// follows in packs of 8 and 4 bytes.
#pragma once

#include <cstddef>

#include <latko/core/detail/site_layout.hpp>

namespace latko::detail {

inline constexpr int kPackBytes = 16;
inline constexpr int kCacheLineBytes = 64;

template <class T, int N>
struct alignas(N * sizeof(T)) Pack {
  T values[N];
};

/// The length of the pack that holds real `index` of `reals`. Packs start at multiples of it.
template <class T>
LATKO_INLINE constexpr int pack_length(int index, int reals) {
  int length = kPackBytes / static_cast<int>(sizeof(T));
  while (index >= reals / length * length) length /= 2;
  return length;
}

/// Whether a kernel will want the data again. Those read once should not push others out of cache.
enum class Reuse { likely, none };

/// A level of a CPU's cache, numbered as __builtin_prefetch wants it.
enum class Cache { second = 2, first = 3 };

template <Reuse Hint, class P>
LATKO_INLINE P read_pack(const P* source) {
#if defined(__CUDA_ARCH__)
  if constexpr (Hint == Reuse::none && sizeof(P) >= sizeof(int2)) {
    using Bits = std::conditional_t<sizeof(P) == sizeof(int4), int4, int2>;
    const Bits bits = __ldcs(reinterpret_cast<const Bits*>(source));
    P pack;
    memcpy(&pack, &bits, sizeof pack);
    return pack;
  }
#endif
  return *source;
}

template <Reuse Hint, int First = 0, class T, class Value>
LATKO_INLINE void read_packs(const T* tile, int cell, Value& value) {
  if constexpr (First < kRealsOf<Value>) {
    constexpr int kLength = pack_length<T>(First, kRealsOf<Value>);
    const auto pack = read_pack<Hint>(
        reinterpret_cast<const Pack<T, kLength>*>(tile + First * kTileCells) + cell);
    LATKO_UNROLL
    for (int i = 0; i < kLength; ++i) {
      real_at(value, First + i) = static_cast<LaneOf<Value>>(pack.values[i]);
    }
    read_packs<Hint, First + kLength>(tile, cell, value);
  }
}

template <int First = 0, class T, class Value>
LATKO_INLINE void write_packs(T* tile, int cell, const Value& value) {
  if constexpr (First < kRealsOf<Value>) {
    constexpr int kLength = pack_length<T>(First, kRealsOf<Value>);
    Pack<T, kLength> pack;
    LATKO_UNROLL
    for (int i = 0; i < kLength; ++i) pack.values[i] = static_cast<T>(real_at(value, First + i));
    reinterpret_cast<Pack<T, kLength>*>(tile + First * kTileCells)[cell] = pack;
    write_packs<First + kLength>(tile, cell, value);
  }
}

/// The lane type of a Value may be narrower than Lanes<T>, down to a scalar, and of any precision.
template <class T>
struct FieldAccess {
  static constexpr int kWidth = kNativeWidth<T>;

  T* data;
  int first_cell;
  int members;
  int parts;
  int reals;

  template <class Value, Reuse Hint = Reuse::likely>
  LATKO_INLINE Value load(const Site& site, int member) const {
    static_assert(kWidthOf<LaneOf<Value>> <= kWidth);
    const T* source = block(site, member, kRealsOf<Value>);
    Value value;
    if constexpr (kOnGpu) {
      read_packs<Hint>(source, site.cell & (kTileCells - 1), value);
    } else {
      LATKO_UNROLL
      for (int i = 0; i < kRealsOf<Value>; ++i) {
        real_at(value, i) = load_lanes<LaneOf<Value>>(source + i * kWidth);
      }
    }
    return value;
  }

  template <class Value>
  LATKO_INLINE void store(const Site& site, int member, const Value& value) const {
    static_assert(kWidthOf<LaneOf<Value>> <= kWidth);
    T* target = block(site, member, kRealsOf<Value>);
    if constexpr (kOnGpu) {
      write_packs(target, site.cell & (kTileCells - 1), value);
    } else {
      LATKO_UNROLL
      for (int i = 0; i < kRealsOf<Value>; ++i) store_lanes(target + i * kWidth, real_at(value, i));
    }
  }

  /// `member` may run past this site into the next. A GPU hides latency by other means.
  template <int Reals, Cache Level>
  LATKO_INLINE void prefetch([[maybe_unused]] const Site& site, [[maybe_unused]] int member) const {
    if constexpr (!kOnGpu) {
      const T* start = block(site, member, Reals);
      LATKO_UNROLL
      for (int i = 0; i < Reals * kWidth; i += kCacheLineBytes / sizeof(T)) {
        __builtin_prefetch(start + i, 0, static_cast<int>(Level));
      }
    }
  }

  /// One real of one site, for kernels that move data without knowing what it is.
  LATKO_INLINE T& element(const Site& site, int member, int index) const {
    if constexpr (kOnGpu) {
      const int length = pack_length<T>(index, reals);
      const int within = index & (length - 1);
      const int cell = site.cell & (kTileCells - 1);
      return block(site, member, reals)[(index - within) * kTileCells + cell * length + within];
    } else {
      return block(site, member, reals)[index * kWidth];
    }
  }

  LATKO_INLINE T* block(const Site& site, int member, int reals_per_site) const {
    const auto lane = static_cast<unsigned>(site.lane);
    auto tile = static_cast<unsigned>(site.cell - first_cell) / kTileCells;
    if constexpr (kWidth < kMaxLanes) tile = tile * parts + lane / kWidth;
    const std::size_t index = tile * members + member;
    return data + index * static_cast<unsigned>(reals_per_site * kTileCells * kWidth) +
           lane % kWidth;
  }
};

}  // namespace latko::detail
