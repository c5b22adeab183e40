#pragma once

#include <latko/core/detail/lattice/scratch.hpp>
#include <latko/operators/hop/epilogue.hpp>
#include <latko/operators/linear_operator.hpp>

namespace latko {

/// The matrix number × (B + i twist γ5) Q on each site. B and Q are Hermitian blocks in the order
/// of clover_term.hpp, which commute. Either is the identity if it is null.
template <class T>
struct SiteFactor {
  double number = 1;
  const Field<RealOf<T>>* blocks = nullptr;
  double twist = 0;
  const Field<RealOf<T>>* inner = nullptr;

  bool is_number() const { return blocks == nullptr && twist == 0 && inner == nullptr; }
};

/// Applies such factors in kernels of their own. Only spinors too large for a thread's registers
/// need work fields, which it allocates on its first call.
template <class T>
class SiteMultiplier {
 public:
  /// y = F in, or F† in. `out` may be `in` itself.
  void apply(const Field<T>& out, const SiteFactor<T>& factor, const Field<T>& in,
             Dagger dagger = Dagger::no, const Epilogue<T>& epilogue = {});

 private:
  detail::Scratch<T> work_;
};

}  // namespace latko
