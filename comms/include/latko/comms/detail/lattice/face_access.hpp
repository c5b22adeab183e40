// How kernels read and write the faces of a halo.
//
// The buffer of direction d holds what steps in that direction find beyond the rank's block, one
// layer after another. On a GPU it is laid out like a field. On a CPU only some lanes of a cell may
// lie in a layer, and just those travel: [layer][face cell][member][real][surface lane].
#pragma once

#include <latko/core/detail/lattice/field_access.hpp>

namespace latko::detail {

struct FaceLayout {
  Array<bool, kDimensions> has_halo;
  Array<int, kDimensions> lanes;                   // on the surface
  Array<SiteLayout::LaneTable, kDimensions> slot;  // of a surface lane, among those
  Array<int, kDirections + 1> first_position;      // of each direction in the list to pack
  Array<int, kDimensions> layer_cells;             // in the buffer, which holds whole tiles
  // The sub-lattices between a lane and the block's edge; negative for an empty lane.
  Array<SiteLayout::LaneTable, kDirections> inset;
};

/// One site object of a face.
struct FacePlace {
  int direction;
  int cell;  // as SiteLayout::face_index gives it
  int lane;
  int member;
  int layer = 0;
  int inset = 0;  // of the lanes concerned, from the edge that they are read or sent across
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
    if constexpr (kTiled) {
      return true;
    } else {
      return faces.lanes[mu] == layout.lanes && layout.lanes >= kWidthOf<V>;
    }
  }

  /// Replaces the lanes of `value` that have the place's inset.
  template <class Value>
  LATKO_INLINE void load(Value& value, [[maybe_unused]] const SiteLayout& layout,
                         const FacePlace& place) const {
    if constexpr (kTiled) {
      value = as_field<Value>(place).template load<Value>({cell_of(place), 0}, place.member);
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
      const auto insets = load_lanes<LaneIndices<V>>(&faces.inset[place.direction][place.lane]);
      const auto ghosts = load_strided<T, Value>(source + slots[0], faces.lanes[mu]);
      LATKO_UNROLL
      for (int i = 0; i < kRealsOf<Value>; ++i) {
        real_at(value, i) = insets == place.inset ? shuffle(real_at(ghosts, i), slots - slots[0])
                                                  : real_at(value, i);
      }
    }
  }

  /// Stores the lanes of `value` that another rank finds by a step in `place.direction`.
  template <class Value>
  LATKO_INLINE void store([[maybe_unused]] const SiteLayout& layout, const FacePlace& place,
                          const Value& value) const {
    if constexpr (kTiled) {
      as_field<Value>(place).store({cell_of(place), 0}, place.member, value);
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
        if (faces.inset[place.direction ^ 1][place.lane + lane] != place.inset) continue;
        WordOf<T>* slot = target + faces.slot[mu][place.lane + lane];
        for (int i = 0; i < kRealsOf<Record<T, Value>>; ++i) slot[i * stride] = record[i][lane];
      }
    }
  }

  LATKO_INLINE int cell_of(const FacePlace& place) const {
    return place.layer * faces.layer_cells[place.direction / 2] + place.cell;
  }

  template <class Value>
  LATKO_INLINE FieldAccess<T> as_field(const FacePlace& place) const {
    return {data[place.direction], 0, members, 1, kRealsOf<Value>};
  }

  template <class Value>
  LATKO_INLINE WordOf<T>* start(const FacePlace& place) const {
    const std::size_t index = static_cast<std::size_t>(cell_of(place)) * members + place.member;
    return data[place.direction] +
           index * words_for<T>(kRealsOf<Value>) * faces.lanes[place.direction / 2];
  }
};

}  // namespace latko::detail
