// What solvers know of an operator. An application can implement these interfaces too.
#pragma once

#include <memory>

#include <latko/comms/split_grid.hpp>
#include <latko/core/detail/lattice/scratch.hpp>
#include <latko/core/error.hpp>
#include <latko/core/vector_ops.hpp>

namespace latko {

enum class Dagger { no, yes };
enum class Inverse { no, yes };

/// A linear map M, applied to each vector of a set. Input and output must not overlap.
template <class T>
class LinearOperator {
 public:
  virtual ~LinearOperator() = default;

  /// out = M in, or M† in.
  virtual void apply(const Field<T>& out, const Field<T>& in, Dagger dagger) = 0;

  // Override these to save a pass over the fields, or a wait for the device.

  /// As `apply`, and norms = |out|².
  virtual void apply_with_norm2(Scalars& norms, const Field<T>& out, const Field<T>& in,
                                Dagger dagger) {
    apply(out, in, dagger);
    norm2(norms, out);
  }

  /// out = M in, and dots = Re(in† out).
  virtual void apply_with_dot(Scalars& dots, const Field<T>& out, const Field<T>& in) {
    apply(out, in, Dagger::no);
    real_dot(dots, in, out);
  }

  /// middle = M in, out = M† middle, and norms = |middle|²; or M† first.
  virtual void apply_twice(Scalars& norms, const Field<T>& out, const Field<T>& middle,
                           const Field<T>& in, Dagger first) {
    apply_with_norm2(norms, middle, in, first);
    apply(out, middle, first == Dagger::no ? Dagger::yes : Dagger::no);
  }
};

/// M† M, or with `first` = Dagger::yes, M M†. It refers to M, which must outlive it.
template <class T>
class NormalOperator : public LinearOperator<T> {
 public:
  explicit NormalOperator(LinearOperator<T>& m, Dagger first = Dagger::no)
      : m_(m), first_(first), second_(first == Dagger::no ? Dagger::yes : Dagger::no) {}

  void apply(const Field<T>& out, const Field<T>& in, Dagger /*hermitian*/) override {
    const Field<T> middle = middle_.like(in);
    m_.apply(middle, in, first_);
    m_.apply(out, middle, second_);
  }

  void apply_with_dot(Scalars& dots, const Field<T>& out, const Field<T>& in) override {
    m_.apply_twice(dots, out, middle_.like(in), in, first_);
  }

 private:
  LinearOperator<T>& m_;
  Dagger first_;
  Dagger second_;
  detail::Scratch<T> middle_;
};

/// An operator in double precision that may also offer itself in lower ones, and on sub-grids.
class MixedOperator : public LinearOperator<double> {
 public:
  /// Null if there is none. The result lives as long as this operator.
  virtual LinearOperator<float>* in_single() { return nullptr; }
  virtual LinearOperator<Half>* in_half() { return nullptr; }

  /// Whether it is known to be Hermitian and positive definite. CG and the eigensolver then work on
  /// it directly.
  virtual bool is_positive() const { return false; }

  /// The same operator on each sub-grid. Collective over the full grid.
  virtual std::unique_ptr<MixedOperator> replicate(const SplitGrid& /*grid*/) const {
    throw InputError("this operator cannot be moved to a split grid");
  }

  /// The device memory that the operator holds on this rank, work fields aside.
  virtual double local_bytes() const { return 0; }
};

}  // namespace latko
