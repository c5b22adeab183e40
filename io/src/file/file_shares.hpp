// Turns the ranks' blocks of a lattice, which a file interleaves, into long stretches of that file.
//
// The ranks whose boxes make up one stretch exchange their rows, so that each holds an equal and
// contiguous share of it, which it reads or writes with one call. MPI's collective calls with file
// views would do the same, but they may sieve data under locks, which some file systems lack, and
// Open MPI's have corrupted files in silence (open-mpi/ompi#12718).
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include <latko/core/communicator.hpp>
#include <latko/core/lattice/coordinate.hpp>

namespace latko::detail {

/// Consecutive sites of a rank's block.
struct SiteSpan {
  std::int64_t first;
  std::int64_t count;
};

/// A rank's block within a lattice. The axes are in a file's order, with the fastest first.
struct FileBlock {
  Coordinate size;
  Coordinate extent;
  Coordinate origin;
};

/// All but `boxes_of` is collective, and the ranks must name the same boxes.
class FileShares {
 public:
  /// Reads or writes the sites from `place` on in the file. It is called once on every rank, and
  /// must throw on all or on none.
  using Move = std::function<void(std::int64_t place, std::int64_t sites, char* bytes)>;

  FileShares(Communicator ranks, const FileBlock& block, std::size_t site_bytes);

  /// No box has more.
  std::int64_t most_sites() const { return most_sites_; }

  /// Cuts whole rows into boxes of a few megabytes. A box is a range along one axis, with all of
  /// the block along the faster ones.
  std::vector<SiteSpan> boxes_of(SiteSpan rows) const;

  // `own` holds this rank's sites of the box.
  void read(const SiteSpan& box, char* own, const Move& read_share);
  void write(const SiteSpan& box, char* own, const Move& write_share);

 private:
  /// For each rank of a group, the bytes that it gets or gives, and where they start.
  struct Portions {
    std::vector<int> bytes;
    std::vector<int> starts;
  };
  struct Plan {
    const Communicator* group;  ///< null if the box is a stretch by itself
    std::int64_t place;
    Portions own;
    Portions share;
    std::vector<int> row_starts;  ///< of each row of the share, in `by_owner_`
  };

  Plan plan_for(const SiteSpan& box);
  /// The sites between neighbours along an axis of the block.
  std::int64_t stride(int axis) const;

  Communicator ranks_;
  FileBlock block_;
  std::size_t row_bytes_;
  std::int64_t most_sites_;
  /// For each axis, the ranks that differ only along faster ones. They are made when first needed.
  std::array<std::optional<Communicator>, kDimensions> groups_;
  std::vector<char> share_;
  std::vector<char> by_owner_;  // the same rows, in the order of the ranks that own them
};

}  // namespace latko::detail
