#pragma once

#include <array>
#include <cmath>

#include <latko/hmc/detail/fermion_matrix.hpp>
#include <latko/solvers/rational.hpp>

namespace latko::detail {

/// A = K + shift, or with a gap the ratio A / (A + gap).
struct PowerBase {
  FermionMatrix* matrix;
  double shift = 0;
  double gap = 0;
};

/// Powers of such a base as sums of poles: one for the action and its force, and one for the
/// refresh. It keeps the approximations, and the range of the spectrum of A on which they hold.
class MatrixPower {
 public:
  enum class Use { action, force, refresh };

  /// A power of −1 is exact, and has no refresh.
  MatrixPower(const PowerBase& base, double power, double refresh_power, const Action& fermion);

  bool is_exact() const { return power_ == -1; }
  const PowerBase& base() const { return base_; }
  /// In the variable A.
  const Rational& rational(Use use) const { return rationals_[static_cast<int>(use)]; }

  /// out = r(A) in, for separate fields. The first call measures the spectrum.
  void apply(Use use, const Field<double>& out, const Field<double>& in);
  /// The same where only the solutions are wanted, and not their sum.
  void solve_poles(Use use, const Field<double>& work, const Field<double>& in);
  /// Of the last call, (A + shift_i)⁻¹ in. `keep` moves them aside, where they outlast the next.
  const Field<double>& solution(std::size_t pole) const { return solutions_[pole]; }
  void keep() { solutions_.swap(kept_); }
  const Field<double>& kept(std::size_t pole) const { return kept_[pole]; }

  // As in ActionTerm.
  std::string review();
  void adapt();
  void save(Scalars& state) const;
  /// Takes its part from the front of the range, and moves `next` past it.
  void restore(Scalars::const_iterator& next, Scalars::const_iterator end);

 private:
  void solve(const Field<double>& in, Scalars shifts, double tolerance);
  Spectrum last_spectrum() const;
  void fit();

  PowerBase base_;
  double power_;
  double refresh_power_;
  double force_tolerance_;
  double action_tolerance_;
  std::array<Rational, 3> rationals_;
  Spectrum range_;              // zeros before the first fit
  Spectrum envelope_;           // of the recent spectra, from which the range is set
  Spectrum seen_{HUGE_VAL, 0};  // since the last review
  Spectrum reviewed_;
  std::vector<Field<double>> solutions_;
  std::vector<Field<double>> kept_;
};

}  // namespace latko::detail
