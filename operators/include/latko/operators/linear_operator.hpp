// What solvers know of an operator. An application can implement these interfaces too.
#pragma once

#include <latko/core/vector_ops.hpp>

namespace latko {

enum class Dagger { no, yes };

/// A linear map M, applied to each vector of a set. Input and output must not overlap.
template <class T>
class LinearOperator {
 public:
  virtual ~LinearOperator() = default;

  /// out = M in, or M† in.
  virtual void apply(const Field<T>& out, const Field<T>& in, Dagger dagger) = 0;

  /// As `apply`, and norms = |out|². Override it to save the pass over `out`.
  virtual void apply_with_norm2(Scalars& norms, const Field<T>& out, const Field<T>& in,
                                Dagger dagger) {
    apply(out, in, dagger);
    norm2(norms, out);
  }
};

/// A Hermitian positive definite map A, applied to each vector of a set.
template <class T>
class PositiveOperator {
 public:
  virtual ~PositiveOperator() = default;

  /// out = A in
  virtual void apply(const Field<T>& out, const Field<T>& in) = 0;

  /// As `apply`, and dots = in† A in. Override it to save the pass over both fields.
  virtual void apply_with_dot(Scalars& dots, const Field<T>& out, const Field<T>& in) {
    apply(out, in);
    real_dot(dots, in, out);
  }
};

namespace detail {

/// A work field that is allocated for the largest set seen, and then reused.
template <class T>
class Scratch {
 public:
  Field<T> get(const Geometry& geometry, const FieldShape& shape) {
    const FieldShape& held = field_.shape();
    if (field_.empty() || held.vectors < shape.vectors || held.reals != shape.reals ||
        held.parity != shape.parity || held.slices != shape.slices ||
        !(field_.geometry() == geometry)) {
      field_ = {};
      field_ = Field<T>(geometry, shape, "work field");
    }
    return field_.subset(0, shape.vectors);
  }

 private:
  Field<T> field_;
};

}  // namespace detail

/// A = M† M, or with `first` = Dagger::yes, A = M M†. It refers to M, which must outlive it.
template <class T>
class NormalOperator : public PositiveOperator<T> {
 public:
  explicit NormalOperator(LinearOperator<T>& m, Dagger first = Dagger::no)
      : m_(m), first_(first), second_(first == Dagger::no ? Dagger::yes : Dagger::no) {}

  void apply(const Field<T>& out, const Field<T>& in) override {
    const Field<T> middle = middle_.get(in.geometry(), in.shape());
    m_.apply(middle, in, first_);
    m_.apply(out, middle, second_);
  }

  void apply_with_dot(Scalars& dots, const Field<T>& out, const Field<T>& in) override {
    const Field<T> middle = middle_.get(in.geometry(), in.shape());
    m_.apply_with_norm2(dots, middle, in, first_);
    m_.apply(out, middle, second_);
  }

 private:
  LinearOperator<T>& m_;
  Dagger first_;
  Dagger second_;
  detail::Scratch<T> middle_;
};

/// A system D x = b on all sites, whose even sites can be eliminated. `apply` is D, and
///
///     M = D_oo − D_oe D_ee⁻¹ D_eo        M x_o = b_o − D_oe D_ee⁻¹ b_e
///
/// is its Schur form. The residuals of the two systems are equal once x_e is reconstructed.
class EvenOddOperator : public LinearOperator<double> {
 public:
  virtual const Geometry& geometry() const = 0;

  /// The shape of a set of `vectors` vectors that D acts on.
  virtual FieldShape shape(int vectors) const = 0;

  virtual LinearOperator<double>& schur() = 0;

  /// b_o −= D_oe D_ee⁻¹ b_e. It may overwrite b_e.
  virtual void reduce_source(const Field<double>& b) = 0;

  /// x_e = D_ee⁻¹ (b_e − D_eo x_o)
  virtual void reconstruct(const Field<double>& x, const Field<double>& b) = 0;
};

}  // namespace latko
