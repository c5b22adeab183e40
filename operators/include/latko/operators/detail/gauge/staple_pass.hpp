// One pass over the lattice that sums staples. Smearing, gauge forces and the derivatives of
// smearing are all made of such passes, and differ only in their tables of terms.
//
// The staple pair in direction ν, on a link along μ, of a left, a middle and a right field is
//
//     L(x) M(x+ν) R(x+μ)† + L(x−ν)† M(x−ν) R(x−ν+μ)
//
// All fields are of one geometry without halos, as those of a PaddedField are.
#pragma once

#include <cstdint>

#include <latko/core/detail/lattice/open_ends.hpp>
#include <latko/operators/force_target.hpp>

namespace latko::detail {

/// A member of one of a pass's inputs.
struct LinkRef {
  std::uint8_t input;
  std::uint8_t member;

  LinkRef() = default;
  LinkRef(int input_index, int member_index)
      : input(static_cast<std::uint8_t>(input_index)),
        member(static_cast<std::uint8_t>(member_index)) {}
};

struct StapleTerm {
  double weight;
  LinkRef left;
  LinkRef middle;
  LinkRef right;
  std::int8_t nu;   // negative for a term that is just M(x)
  bool is_spatial;  // whether its paths stay within a time slice
};

/// A field with a member for each ordered plane holds that of the link μ and the direction ν here.
constexpr int plane_member(int mu, int nu) {
  return (kDimensions - 1) * mu + nu - (nu > mu ? 1 : 0);
}
inline constexpr int kOrderedPlanes = kDimensions * (kDimensions - 1);

/// Calls `action(mu, nu)` in the order of those members.
template <class Action>
void for_each_plane(const Action& action) {
  for (int mu = 0; mu < kDimensions; ++mu) {
    for (int nu = 0; nu < kDimensions; ++nu) {
      if (nu != mu) action(mu, nu);
    }
  }
}

/// The table of a pass. It is small enough to be a kernel argument, so it is never copied by
/// itself.
class StaplePass {
 public:
  static constexpr int kMostInputs = 4;
  static constexpr int kMostTerms = 72;

  explicit StaplePass(const char* label) : label_(label) {}

  /// Starts the sum for the next member of the output, which is a link along mu.
  void begin(int mu);
  /// Adds weight × M(x).
  void add_link(double weight, LinkRef middle) { add_staples(weight, -1, {}, middle, {}); }
  /// The same for an M that holds staples in direction nu.
  void add_stored_staples(double weight, int nu, LinkRef middle);
  /// Adds weight × the staple pair in direction nu.
  void add_staples(double weight, int nu, LinkRef left, LinkRef middle, LinkRef right);

  /// Multiplies the staples that lie within an open end by `weight`.
  StaplePass& weigh_ends(const OpenEnds& ends, double weight);

  /// The output must not be among the inputs. An input that no term refers to may be empty.
  void run(const ForceTarget& target, std::initializer_list<Field<double>> inputs) const;
  void run(const Field<double>& out, std::initializer_list<Field<double>> inputs) const {
    run(ForceTarget::store_in(out), inputs);
  }

  /// The pass that gives the derivative with respect to one input, of 4 or 12 members. It takes
  /// this pass's inputs, and the derivative with respect to the output as input `output_bar`. The
  /// left and the right link of each staple must be the same.
  StaplePass backward(const char* label, int input, int members, int output_bar) const;

  struct Table {
    Array<StapleTerm, kMostTerms> terms;
    Array<int, kOrderedPlanes + 1> first_term;
    Array<int, kOrderedPlanes> mu;
    OpenEnds ends;
    double end_excess;  // their weight less 1
  };

 private:
  void add_backward_of(const StapleTerm& term, int mu, LinkRef wanted, LinkRef bar);

  const char* label_;
  Table table_{};
  int outputs_ = 0;
  int staple_pairs_ = 0;
};

}  // namespace latko::detail
