#pragma once

#include <latko/solvers/detail/coarse/coarse_lattice.hpp>

namespace latko::detail {

/// The lattice that a level's vectors live on: that of the spinors, or a coarse one.
struct LevelLattice {
  Geometry geometry;  ///< of its fields
  Coordinate local_size;
  int components;                         ///< complex numbers on a site
  const CoarseLattice* coarse = nullptr;  ///< null for spinors

  LevelLattice(const Geometry& fine, int colors)
      : geometry(fine), local_size(fine.local_size()), components(kSpins * colors) {}
  explicit LevelLattice(const CoarseLattice& lattice)
      : geometry(lattice.geometry()),
        local_size(lattice.sites().extent),
        components(lattice.components()),
        coarse(&lattice) {}

  Parity kept() const { return coarse != nullptr ? coarse->kept() : Parity::odd; }
  FieldShape shape(int vectors, Parity parity) const {
    return coarse != nullptr ? packed_shape(vectors, parity)
                             : FieldShape{2 * components, vectors, parity};
  }
};

enum class Chirality { plus, minus, both };

/// The same sites of every aggregate, and the part of a basis that lies on them. It packs vectors
/// with a block for each chirality of each aggregate, in the order of the coarse vectors.
class AggregatePart {
 public:
  /// The sites of one parity or of both. With a `face_axis`, only the last ones along that.
  AggregatePart(const LevelLattice& fine, const CoarseLattice& coarse, Parity parity,
                int face_axis = -1);

  const Field<float>& basis() const { return basis_; }

  /// Sets the basis from vector `first` on.
  void set_basis(int first, const Field<float>& fine) const;
  /// The reverse, with zeros in the chirality that is not wanted.
  void get_basis(const Field<float>& fine, int first, Chirality wanted) const;

  /// coarse = basis† fine, or with `adds`, that plus what `coarse` holds. `work` is a set like
  /// `fine`, whose columns are at least as long as those of the basis.
  void restrict_to(const Field<float>& coarse, const Field<float>& fine, const Field<float>& work,
                   bool adds = false) const;
  /// fine = basis × coarse, on these sites.
  void prolong(const Field<float>& fine, const Field<float>& coarse,
               const Field<float>& work) const;

  /// grams = basis† basis, as above.
  void take_grams(const Field<float>& grams, bool adds) const;
  /// basis = basis × triangles
  void transform(const Field<float>& triangles) const;

  /// Where the numbers of a site go.
  struct Placement {
    CoarseSites coarse;
    Array<FastDivisor, kDimensions> aggregate;
    Coordinate corner;  // of the box within an aggregate that holds these sites
    Coordinate box;
    int sites_per_slot;  // 2 for a checkerboard
    int slots;
    int pairs;  // of complex numbers, in one chirality of a site
    int length;

    /// The index of the first number of site x, or −1.
    LATKO_INLINE int start(const Coordinate& x) const {
      Coordinate block = x;
      Coordinate within{};
      bool is_inside = true;
      LATKO_UNROLL
      for (int mu = 0; mu < kDimensions; ++mu) {
        within[mu] = aggregate[mu].divide(block[mu]) - corner[mu];
        is_inside = is_inside && within[mu] >= 0;
      }
      const int slot = static_cast<int>(index_of(within, box)) >> (sites_per_slot - 1);
      return is_inside ? 2 * (coarse.position(block) * length + slot) : -1;
    }
  };

 private:
  void pack(const Field<float>& packed, const Field<float>& fine) const;
  void unpack(const Field<float>& fine, const Field<float>& packed, Chirality wanted) const;
  void take_products(const char* label, const Field<float>& out, const Field<float>& packed,
                     bool adds) const;

  LevelLattice fine_;
  Parity parity_;
  Placement placement_;
  int blocks_;
  bool has_gaps_;
  Field<float> basis_;
};

}  // namespace latko::detail
