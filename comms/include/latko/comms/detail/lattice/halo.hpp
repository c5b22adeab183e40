// The halo of a stencil that steps along the axes, and takes one checkerboard to the other.
//
// A pack kernel runs over `faces`. While those travel, the stencil runs on `interior`, and then on
// `boundary`, where it reads the received faces in place. Each site is computed once, by the same
// arithmetic, so the result does not depend on the process grid.
#pragma once

#include <latko/comms/detail/exchange/exchange.hpp>
#include <latko/comms/detail/lattice/face_access.hpp>
#include <latko/core/detail/lattice/site_range.hpp>
#include <latko/core/geometry.hpp>

namespace latko::detail {

class Halo {
 public:
  /// Layers beyond the next rank's block come from the one after it.
  explicit Halo(const Geometry& geometry, int depth = 1);

  bool is_needed() const { return faces_.first_position[kDirections] > 0; }

  SiteRange interior(Parity parity, int members) const;
  SiteRange boundary(Parity parity, int members) const;
  /// The cells to pack: by direction, then by layer, then in the order of SiteLayout::face_index.
  SiteRange faces(Parity parity, int members) const;

  template <class T>
  struct Buffers {
    FaceAccess<T> send;
    FaceAccess<T> receive;
  };

  /// Sizes the messages for `members` site objects of `reals` reals on each face site.
  template <class T>
  Buffers<T> plan(int members, int reals) {
    using Word = WordOf<T>;
    const auto offsets = plan_messages(sizeof(Word) * members * words_for<T>(reals));
    Buffers<T> buffers{{faces_, {}, members}, {faces_, {}, members}};
    for (int direction = 0; direction < kDirections; ++direction) {
      // NOLINTBEGIN(bugprone-sizeof-expression): the offsets are in bytes.
      buffers.send.data[direction] =
          exchange_.send_buffer<Word>() + offsets[direction] / sizeof(Word);
      buffers.receive.data[direction] =
          exchange_.receive_buffer<Word>() + offsets[direction] / sizeof(Word);
      // NOLINTEND(bugprone-sizeof-expression)
    }
    return buffers;
  }

  void start() { exchange_.start(); }
  void finish() { exchange_.finish(); }

 private:
  struct CellList {
    Buffer indices;  // empty for all cells in their natural order
    int count = 0;
  };

  Array<std::size_t, kDirections> plan_messages(std::size_t bytes_per_site);
  SiteRange range(const Array<CellList, 2>& lists, Parity parity, int members) const;
  CellList upload(const std::vector<int>& indices) const;

  Geometry geometry_;
  int depth_;
  FaceLayout faces_{};
  Array<CellList, 2> interior_;
  Array<CellList, 2> boundary_;
  Array<CellList, 2> face_cells_;
  std::vector<Message> sends_;
  std::vector<Message> receives_;
  Exchange exchange_;
};

}  // namespace latko::detail
