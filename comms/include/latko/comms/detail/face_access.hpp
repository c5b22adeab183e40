// How kernels read and write the faces of a halo.
//
// The buffer of direction d holds what a step in that direction finds beyond the rank's block. On a
// GPU it is laid out like a field. On a CPU only some lanes of a cell may lie on the rank's
// surface, and just those travel: [face cell][member][real][surface lane].
#pragma once

#include <latko/core/detail/field_access.hpp>

namespace latko::detail {

struct FaceLayout {
  Array<bool, kDimensions> has_halo;
  Array<int, kDimensions> lanes;                   // on the surface
  Array<SiteLayout::LaneTable, kDimensions> slot;  // of a surface lane, among those
  Array<int, kDirections + 1> first_position;      // of each direction in the list to pack
};

/// One site object of a face.
struct FacePlace {
  int direction;
  int cell;  // as SiteLayout::face_index gives it
  int lane;
  int member;
};

template <class T>
struct FaceAccess {
  FaceLayout faces;
  Array<WordOf<T>*, kDirections> data;
  int members;

  /// Whether every lane of a V on the face of a sub-lattice is also on the rank's surface.
  template <class V>
  LATKO_INLINE bool is_whole([[maybe_unused]] const SiteLayout& layout,
                             [[maybe_unused]] int mu) const {
    if constexpr (kOnGpu) {
      return true;
    } else {
      return faces.lanes[mu] == layout.lanes && layout.lanes >= kWidthOf<V>;
    }
  }

  /// Replaces the lanes of `value` whose step leaves the rank's block.
  template <class Value>
  LATKO_INLINE void load(Value& value, [[maybe_unused]] const SiteLayout& layout,
                         const FacePlace& place) const {
    if constexpr (kOnGpu) {
      value = as_field<Value>(place).template load<Value>({place.cell, 0}, place.member);
    } else {
      using V = LaneOf<Value>;
      const int mu = place.direction / 2;
      const WordOf<T>* source = start<Value>(place);
      if (is_whole<V>(layout, mu)) {
        value = load_strided<T, Value>(source + place.lane, faces.lanes[mu]);
        return;
      }
      // A whole vector is read from the first slot of this part. What follows the slots is unused.
      const auto slots = load_lanes<LaneIndices<V>>(&faces.slot[mu][place.lane]);
      const auto leaves =
          load_lanes<LaneIndices<V>>(&layout.leaves_block[place.direction][place.lane]);
      const auto ghosts = load_strided<T, Value>(source + slots[0], faces.lanes[mu]);
      LATKO_UNROLL
      for (int i = 0; i < kRealsOf<Value>; ++i) {
        real_at(value, i) =
            leaves != 0 ? shuffle(real_at(ghosts, i), slots - slots[0]) : real_at(value, i);
      }
    }
  }

  /// Stores the lanes of `value` that another rank finds by a step in `place.direction`.
  template <class Value>
  LATKO_INLINE void store([[maybe_unused]] const SiteLayout& layout, const FacePlace& place,
                          const Value& value) const {
    if constexpr (kOnGpu) {
      as_field<Value>(place).store({place.cell, 0}, place.member, value);
    } else {
      using V = LaneOf<Value>;
      const int mu = place.direction / 2;
      WordOf<T>* target = start<Value>(place);
      const std::size_t stride = faces.lanes[mu];
      if (is_whole<V>(layout, mu)) {
        store_strided<T>(target + place.lane, stride, value);
        return;
      }
      const auto record = encode<T>(value);
      for (int lane = 0; lane < kWidthOf<V>; ++lane) {
        if (layout.leaves_block[place.direction ^ 1][place.lane + lane] == 0) continue;
        WordOf<T>* slot = target + faces.slot[mu][place.lane + lane];
        for (int i = 0; i < kRealsOf<Record<T, Value>>; ++i) slot[i * stride] = record[i][lane];
      }
    }
  }

  template <class Value>
  LATKO_INLINE FieldAccess<T> as_field(const FacePlace& place) const {
    return {data[place.direction], 0, members, 1, kRealsOf<Value>};
  }

  template <class Value>
  LATKO_INLINE WordOf<T>* start(const FacePlace& place) const {
    const std::size_t index = static_cast<std::size_t>(place.cell) * members + place.member;
    return data[place.direction] +
           index * words_for<T>(kRealsOf<Value>) * faces.lanes[place.direction / 2];
  }
};

}  // namespace latko::detail
