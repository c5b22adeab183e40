#include <latko/solvers/detail/coarse/aggregates.hpp>

#include <latko/core/detail/lattice/site_loop.hpp>
#include <latko/core/vector_ops.hpp>

#include "block_products.hpp"

namespace latko::detail {
namespace {

using Placement = AggregatePart::Placement;
using Pair = Array<Complex<float>, 2>;

LATKO_INLINE Pair load_pair(const Columns& columns, int index, int column) {
  if constexpr (kTiled) {
    const float* source = columns.at(columns.place(index), column);
    return same_bits<Pair>(*reinterpret_cast<const Pack<float, 4>*>(source));
  } else {
    const float* source = columns.at(columns.place(index), column);
    return {{{source[0], source[kMaxLanes]}, {source[1], source[kMaxLanes + 1]}}};
  }
}

LATKO_INLINE void store_pair(const Columns& columns, int index, int column, const Pair& pair) {
  float* target = columns.at(columns.place(index), column);
  if constexpr (kTiled) {
    *reinterpret_cast<Pack<float, 4>*>(target) = same_bits<Pack<float, 4>>(pair);
  } else {
    for (int i = 0; i < 2; ++i) {
      target[i] = pair[i].re;
      target[kMaxLanes + i] = pair[i].im;
    }
  }
}

/// One vector on one site.
struct SpinorSite {
  FieldAccess<float> pairs;
  Site site;
  int first;

  LATKO_INLINE Pair load(int i) const { return pairs.load<Pair>(site, first + i); }
  LATKO_INLINE void store(int i, const Pair& pair) const { pairs.store(site, first + i, pair); }
};

struct CoarseSite {
  Columns field;
  int first;
  int column;

  LATKO_INLINE Pair load(int i) const { return load_pair(field, first + 2 * i, column); }
  LATKO_INLINE void store(int i, const Pair& pair) const {
    store_pair(field, first + 2 * i, column, pair);
  }
};

/// Within a block, the sites run faster than their pairs of numbers.
struct Packer {
  Placement placement;
  Columns packed;
  bool unpacks;
  Chirality wanted;

  template <class Fine>
  LATKO_INLINE void move(const Fine& fine, const Coordinate& x, int column) const {
    const int start = placement.start(x);
    if (start < 0) return;
    for (int i = 0; i < placement.pairs; ++i) {
      const int plus = start + 2 * i * placement.slots;
      const int minus = plus + placement.length;
      if (unpacks) {
        const Pair upper = wanted == Chirality::minus ? Pair{} : load_pair(packed, plus, column);
        const Pair lower = wanted == Chirality::plus ? Pair{} : load_pair(packed, minus, column);
        fine.store(i, upper);
        fine.store(placement.pairs + i, lower);
      } else {
        const Pair upper = fine.load(i);
        const Pair lower = fine.load(placement.pairs + i);
        store_pair(packed, plus, column, upper);
        store_pair(packed, minus, column, lower);
      }
    }
  }
};

struct PackSpinors {
  Packer packer;
  SiteLayout layout;
  FieldAccess<float> pairs;

  LATKO_INLINE void operator()(const Work& work) const {
    packer.move(SpinorSite{pairs, work.site, work.member * 2 * packer.placement.pairs},
                layout.coordinate(work.site), work.member);
  }
};

struct PackCoarseVectors {
  Packer packer;
  CoarseSites sites;
  Columns field;
  int first_position;
  FastDivisor positions;

  LATKO_INLINE void operator()(int item) const {
    const int position = first_position + positions.divide(item);
    if (position == sites.empty_position()) return;
    packer.move(CoarseSite{field, position * 4 * packer.placement.pairs, item},
                sites.coordinate(position), item);
  }
};

void run_packer(const Packer& packer, const LevelLattice& lattice, const Field<float>& fine) {
  const Placement& placement = packer.placement;
  const double numbers = 4.0 * placement.coarse.half * placement.length * fine.vectors();
  const KernelInfo cost{packer.unpacks ? "disaggregate" : "aggregate", 0,
                        2 * sizeof(Complex<float>) * numbers};
  if (lattice.coarse == nullptr) {
    return for_each_site<float>(
        cost, fine.sites(),
        PackSpinors{packer, fine.geometry().layout(), fine.access().in_chunks(kRealsOf<Pair>)});
  }
  const int positions = lattice.coarse->positions(fine.parity());
  launch(cost, positions * fine.vectors(),
         PackCoarseVectors{packer, lattice.coarse->sites(), fine,
                           lattice.coarse->first_position(fine.parity()), FastDivisor(positions)});
}

Placement placement_of(const LevelLattice& fine, const CoarseSites& coarse, Parity parity,
                       int face_axis) {
  Placement p{coarse, {}, {}, {}, parity == Parity::all ? 1 : 2, 0, fine.components / 4, 0};
  for (int mu = 0; mu < kDimensions; ++mu) {
    const int extent = fine.local_size[mu] / coarse.extent[mu];
    p.aggregate[mu] = FastDivisor(extent);
    p.box[mu] = mu == face_axis ? 1 : extent;
    p.corner[mu] = extent - p.box[mu];
  }
  p.slots = static_cast<int>(volume_of(p.box) + p.sites_per_slot - 1) / p.sites_per_slot;
  p.length = round_up(2 * p.pairs * p.slots, kBlockGranularity);
  return p;
}

Geometry geometry_for(const Geometry& any, int blocks, int length) {
  require(std::int64_t{blocks} * length < std::numeric_limits<int>::max() / 2,
          "multigrid has too many sites for one rank; use more ranks");
  return packed_geometry(any, blocks * length);
}

}  // namespace

AggregatePart::AggregatePart(const LevelLattice& fine, const CoarseLattice& coarse, Parity parity,
                             int face_axis)
    : fine_(fine),
      parity_(parity),
      placement_(placement_of(fine, coarse.sites(), parity, face_axis)),
      blocks_(2 * coarse.positions(Parity::all)),
      has_gaps_(std::int64_t{placement_.length} * placement_.sites_per_slot !=
                    volume_of(placement_.box) * placement_.pairs * 2 ||
                coarse.sites().empty_position() >= 0),
      basis_(geometry_for(fine.geometry, blocks_, placement_.length),
             packed_shape(coarse.components() / 2, Parity::even), "multigrid basis") {}

void AggregatePart::pack(const Field<float>& packed, const Field<float>& fine) const {
  if (has_gaps_) set_zero(packed);
  run_packer({placement_, packed, false, Chirality::both}, fine_, fine.checkerboard(parity_));
}

void AggregatePart::unpack(const Field<float>& fine, const Field<float>& packed,
                           Chirality wanted) const {
  run_packer({placement_, packed, true, wanted}, fine_, fine.checkerboard(parity_));
}

void AggregatePart::set_basis(int first, const Field<float>& fine) const {
  pack(basis_.subset(first, fine.vectors()), fine);
}

void AggregatePart::get_basis(const Field<float>& fine, int first, Chirality wanted) const {
  unpack(fine, basis_.subset(first, fine.vectors()), wanted);
}

void AggregatePart::take_products(const char* label, const Field<float>& out,
                                  const Field<float>& packed, bool adds) const {
  AdjointProducts p{out,          basis_, packed, 0, blocks_, placement_.length, basis_.vectors(),
                    out.vectors()};
  if (adds) p.addend = out;
  p.run(label);
}

void AggregatePart::restrict_to(const Field<float>& coarse, const Field<float>& fine,
                                const Field<float>& work, bool adds) const {
  pack(work, fine);
  take_products("restrict", coarse, work, adds);
}

void AggregatePart::prolong(const Field<float>& fine, const Field<float>& coarse,
                            const Field<float>& work) const {
  Combinations{work, basis_, coarse, blocks_, placement_.length, basis_.vectors(), fine.vectors()}
      .run("prolong");
  unpack(fine, work, Chirality::both);
}

void AggregatePart::take_grams(const Field<float>& grams, bool adds) const {
  take_products("block gram", grams, basis_, adds);
}

void AggregatePart::transform(const Field<float>& triangles) const {
  const int count = basis_.vectors();
  Combinations{basis_, basis_, triangles, blocks_, placement_.length, count, count}.run(
      "block transform");
}

}  // namespace latko::detail
