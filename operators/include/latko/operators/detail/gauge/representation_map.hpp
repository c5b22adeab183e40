// The step from matrices U of the gauge group to the matrices R(U) by which they act on a fermion
// with two indices, and its backward function; see force_target.hpp.
//
// Each real of R(U) is a short sum of products of two reals of U. One kernel takes such sums from a
// table, so nothing is compiled for a representation, and none has to fit in registers.
#pragma once

#include <latko/core/gauge_field.hpp>

namespace latko::detail {

/// How a field holds matrices of `colors` rows: in square blocks, each of which is a member. The
/// blocks of a matrix, and the entries of a block, go row by row.
struct MatrixBlocks {
  int colors;
  int block;
  bool is_real;  ///< if so, an entry is one real

  int parts() const { return colors / block; }
  int entry_reals() const { return is_real ? 1 : 2; }
  FieldShape shape(int matrices) const {
    return {entry_reals() * block * block, matrices * parts() * parts()};
  }
};

class RepresentationMap {
 public:
  /// For any but the fundamental. Collective.
  RepresentationMap(const Communicator& ranks, Group group, Representation rep,
                    const MatrixBlocks& blocks);

  /// out = R(u) for each member of u. If u has k times as many matrices, it sums k at a time.
  void forward(const Field<double>& out, const Field<double>& u) const;

  /// The derivative with respect to u, from that with respect to such an `out`.
  void backward(const Field<double>& u_bar, const Field<double>& out_bar,
                const Field<double>& u) const;

 private:
  struct Table {
    Buffer sums;
    Buffer terms;
    int count = 0;  // of sums
    int term_count = 0;
  };

  /// The matrices of u for each one of `represented`.
  int summands(const Field<double>& represented, const Field<double>& u) const;

  int colors_;  // of the group
  MatrixBlocks blocks_;
  Table forward_;
  Table backward_;
};

}  // namespace latko::detail
