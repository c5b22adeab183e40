// How kernels read and write fields, whatever the layout.
//
// A field has `members` site objects on every site: the vectors of a set, the slices of a fifth
// dimension, or the directions of a gauge field. They lie side by side within a tile.
//
//   GPU  [tile of cells][member][pack][cell][real within the pack]
//   CPU  [cell][part of the lanes][member][real][lane]
//
// Packs are 16 bytes, so that each load is wide and coalesced; what is left of a site object
// follows in packs of 8 and 4 bytes.
#pragma once

#include <cstddef>

#include <latko/core/detail/lattice/site_layout.hpp>
#include <latko/core/detail/lattice/storage.hpp>

namespace latko::detail {

inline constexpr int kCacheLineBytes = 64;

/// The length of the pack that holds real `index` of `reals`. Packs start at multiples of it.
template <class T>
LATKO_INLINE constexpr int pack_length(int index, int reals) {
  int length = kPackBytes / static_cast<int>(sizeof(T));
  while (index >= (reals & -length)) length /= 2;
  return length;
}

/// Whether a kernel will want the data again. Those read once should not push others out of cache.
enum class Reuse { likely, none };

/// A level of a CPU's cache, numbered as __builtin_prefetch wants it.
enum class Cache { second = 2, first = 3 };

template <Reuse Hint, int First = 0, class Word, int Words>
LATKO_INLINE void read_packs(const Word* tile, int cell, Array<Word, Words>& record) {
  if constexpr (First < Words) {
    constexpr int kLength = pack_length<Word>(First, Words);
    const auto* packs = reinterpret_cast<const Pack<Word, kLength>*>(tile + First * kTileCells);
    const auto pack = Hint == Reuse::none ? load_once(packs + cell) : packs[cell];
    LATKO_UNROLL
    for (int i = 0; i < kLength; ++i) record[First + i] = pack.values[i];
    read_packs<Hint, First + kLength>(tile, cell, record);
  }
}

template <int First = 0, class Word, int Words>
LATKO_INLINE void write_packs(Word* tile, int cell, const Array<Word, Words>& record) {
  if constexpr (First < Words) {
    constexpr int kLength = pack_length<Word>(First, Words);
    Pack<Word, kLength> pack;
    LATKO_UNROLL
    for (int i = 0; i < kLength; ++i) pack.values[i] = record[First + i];
    reinterpret_cast<Pack<Word, kLength>*>(tile + First * kTileCells)[cell] = pack;
    write_packs<First + kLength>(tile, cell, record);
  }
}

/// The lane type of a Value may be of any precision, and narrower than the field's, down to a
/// scalar.
template <class T>
struct FieldAccess {
  using Word = WordOf<T>;
  static constexpr int kWidth = kNativeWidth<RealOf<T>>;

  Word* data;
  int first_cell;
  int members;
  int parts;
  int reals;

  template <class Value, Reuse Hint = Reuse::likely>
  LATKO_INLINE Value load(const Site& site, int member) const {
    return decode<T, Value>(read<Value, Hint>(site, member));
  }

  /// The words as they are stored.
  template <class Value, Reuse Hint = Reuse::likely>
  LATKO_INLINE Record<T, Value> read(const Site& site, int member) const {
    static_assert(kWidthOf<LaneOf<Value>> <= kWidth);
    const Word* source = block(site, member, kRealsOf<Value>);
    if constexpr (kTiled) {
      Record<T, Value> record;
      read_packs<Hint>(source, site.cell & (kTileCells - 1), record);
      return record;
    } else {
      return read_strided<T, Value>(source, kWidth);
    }
  }

  template <class Value>
  LATKO_INLINE void store(const Site& site, int member, const Value& value) const {
    static_assert(kWidthOf<LaneOf<Value>> <= kWidth);
    Word* target = block(site, member, kRealsOf<Value>);
    if constexpr (kTiled) {
      write_packs(target, site.cell & (kTileCells - 1), encode<T>(value));
    } else {
      store_strided<T>(target, kWidth, value);
    }
  }

  /// A site object of k chunks, each a whole number of packs, is laid out like k members.
  LATKO_INLINE FieldAccess in_chunks(int chunk_reals) const {
    return {data, first_cell, members * (reals / chunk_reals), parts, chunk_reals};
  }

  /// The reals of a member from `first` on, which is a multiple of their number. The member's own
  /// length need not be known to the compiler, but must be a whole number of packs.
  template <class Value, Reuse Hint = Reuse::likely>
  LATKO_INLINE Value load_part(const Site& site, int member, int first) const {
    const Word* source = block(site, member, reals);
    if constexpr (!kTiled) {
      return load_strided<T, Value>(source + first * kWidth, kWidth);
    } else {
      Record<T, Value> record;
      constexpr int kLength = part_pack_length<Value>();
      LATKO_UNROLL
      for (int i = 0; i < kRealsOf<Value>; i += kLength) {
        const auto* place =
            reinterpret_cast<const Pack<Word, kLength>*>(source + offset(site, first + i));
        const auto pack = Hint == Reuse::none ? load_once(place) : *place;
        LATKO_UNROLL
        for (int k = 0; k < kLength; ++k) record[i + k] = pack.values[k];
      }
      return decode<T, Value>(record);
    }
  }

  template <class Value>
  LATKO_INLINE void store_part(const Site& site, int member, int first, const Value& value) const {
    Word* target = block(site, member, reals);
    if constexpr (!kTiled) {
      store_strided<T>(target + first * kWidth, kWidth, value);
    } else {
      constexpr int kLength = part_pack_length<Value>();
      LATKO_UNROLL
      for (int i = 0; i < kRealsOf<Value>; i += kLength) {
        Pack<Word, kLength> pack;
        LATKO_UNROLL
        for (int k = 0; k < kLength; ++k) pack.values[k] = real_at(value, i + k);
        *reinterpret_cast<Pack<Word, kLength>*>(target + offset(site, first + i)) = pack;
      }
    }
  }

  /// One real in each lane, of a member of any length.
  template <class V>
  LATKO_INLINE V load_real(const Site& site, int member, int index) const {
    return load_lanes<V>(&element(site, member, index));
  }
  template <class V>
  LATKO_INLINE void store_real(const Site& site, int member, int index, const V& value) const {
    if constexpr (kTiled) {
      element(site, member, index) = value;
    } else {
      store_lanes(&element(site, member, index), value);
    }
  }

  /// `member` may run past this site into the next. It is for a CPU.
  template <int Reals, Cache Level>
  LATKO_INLINE void prefetch([[maybe_unused]] const Site& site, [[maybe_unused]] int member) const {
    if constexpr (!kTiled) {
      const auto* start = reinterpret_cast<const char*>(block(site, member, Reals));
      constexpr auto kBytes = static_cast<int>(bytes_for<T>(Reals)) * kWidth;
      LATKO_UNROLL
      for (int i = 0; i < kBytes; i += kCacheLineBytes)
        __builtin_prefetch(start + i, 0, static_cast<int>(Level));
    }
  }

  /// Has a GPU bring `count` members of a tile into its L2 cache. All of the tile's threads call
  /// it.
  template <int Reals>
  LATKO_INLINE void prefetch_tile(const Site& site, int member, int count) const {
    prefetch_on_gpu([&] { return block(site, member, Reals); },
                    count * static_cast<int>(bytes_for<T>(Reals)) * kTileCells);
  }

  /// One real of one site, for kernels that move data without knowing what it is.
  LATKO_INLINE Word& element(const Site& site, int member, int index) const {
    static_assert(std::is_floating_point_v<T>);
    if constexpr (kTiled) {
      const int length = pack_length<T>(index, reals);
      const int within = index & (length - 1);
      const int cell = site.cell & (kTileCells - 1);
      return block(site, member, reals)[(index - within) * kTileCells + cell * length + within];
    } else {
      return block(site, member, reals)[index * kWidth];
    }
  }

  LATKO_INLINE Word* block(const Site& site, int member, int reals_per_site) const {
    const auto lane = static_cast<unsigned>(site.lane);
    auto tile = static_cast<unsigned>(site.cell - first_cell) / kTileCells;
    if constexpr (kWidth < kMaxLanes) tile = tile * parts + lane / kWidth;
    const std::size_t index = tile * members + member;
    return data +
           index * static_cast<unsigned>(words_for<T>(reals_per_site) * kTileCells * kWidth) +
           lane % kWidth;
  }

 private:
  static constexpr int kPackWords = kPackBytes / static_cast<int>(sizeof(Word));

  template <class Value>
  LATKO_INLINE static constexpr int part_pack_length() {
    static_assert(std::is_floating_point_v<T> && kRealsOf<Value> % 2 == 0);
    return kRealsOf<Value> % kPackWords == 0 ? kPackWords : 2;
  }

  /// Of a real within a GPU's tile of whole packs.
  LATKO_INLINE static int offset(const Site& site, int index) {
    const int within = index & (kPackWords - 1);
    return (index - within) * kTileCells + (site.cell & (kTileCells - 1)) * kPackWords + within;
  }
};

}  // namespace latko::detail
