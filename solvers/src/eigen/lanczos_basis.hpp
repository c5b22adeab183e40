#pragma once

#include <functional>

#include <Eigen/Eigenvalues>

#include <latko/core/detail/runtime/interrupt.hpp>
#include <latko/core/random.hpp>
#include <latko/operators/linear_operator.hpp>

#include "krylov/norms.hpp"

namespace latko::detail {

/// An orthonormal basis V with F V = V T + β v e†, where v is the vector after the basis.
class LanczosBasis {
 public:
  using Apply = std::function<void(const Field<double>& out, const Field<double>& in)>;

  LanczosBasis(const Geometry& geometry, FieldShape shape, int size, int kept)
      : size_(size), kept_(kept) {
    shape.vectors = size + 1;
    basis_ = Field<double>(geometry, shape, "lanczos basis");
    shape.vectors = kept;
    ritz_vectors_ = Field<double>(geometry, shape, "ritz vectors");
  }

  /// Forgets all, and starts from noise. The basis stays orthogonal to the `locked` vectors.
  void reset(const Field<double>& locked = {}) {
    locked_ = locked;
    filled_ = 0;
    t_.setZero(size_, size_);
    draw(0);
  }

  /// Extends the basis to its full size, and finds the Ritz pairs, largest first.
  void extend(const Apply& f) {
    for (int j = filled_; j < size_; ++j) {
      check_interrupt(basis_.geometry().communicator());
      f(basis_.vector(j + 1), basis_.vector(j));
      const double before = std::sqrt(norm2(basis_.vector(j + 1))[0]);
      if (!std::isfinite(before)) throw Error("the eigensolver met a number that is not finite");
      t_(j, j) = orthogonalize(j + 1);
      beta_ = std::sqrt(norm2(basis_.vector(j + 1))[0]);
      if (beta_ > kSmallestRemainder * before) {
        scale_vector(basis_.vector(j + 1), 1 / beta_);
      } else {
        // The basis spans an invariant subspace, so look beyond it.
        beta_ = 0;
        draw(j + 1);
      }
      if (j + 1 < size_) t_(j + 1, j) = beta_;
    }
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(t_);
    values_ = solver.eigenvalues().reverse();
    rotation_ = solver.eigenvectors().rowwise().reverse();
  }

  double value(int i) const { return values_[i]; }
  double residual(int i) const { return std::abs(beta_ * rotation_(size_ - 1, i)); }

  /// Shrinks the basis to its leading Ritz vectors, and returns them.
  Field<double> restart() {
    set_zero(ritz_vectors_);
    t_.setZero();
    for (int i = 0; i < kept_; ++i) {
      coefficients_.assign(rotation_.col(i).data(), rotation_.col(i).data() + size_);
      add_combination(ritz_vectors_.vector(i), coefficients_, basis_.subset(0, size_));
      t_(i, i) = values_[i];
      t_(kept_, i) = beta_ * rotation_(size_ - 1, i);
    }
    copy(basis_.subset(0, kept_), ritz_vectors_);
    copy(basis_.vector(kept_), basis_.vector(size_));
    filled_ = kept_;
    return ritz_vectors_;
  }

 private:
  static constexpr std::uint64_t kSeed = 0x1a2c205;
  static constexpr double kSmallestRemainder = 1e-13;

  /// Takes the span of `others` out of a vector of the basis. Returns its part along their last.
  double remove(const Field<double>& others, int index) {
    project(coefficients_, others, basis_.vector(index));
    for (auto& coefficient : coefficients_) coefficient = -coefficient;
    add_combination(basis_.vector(index), coefficients_, others);
    return -coefficients_.back().real();
  }

  /// Gram-Schmidt, twice, against all earlier vectors. Returns the part along the last of them.
  double orthogonalize(int index) {
    double along_last = 0;
    for (int pass = 0; pass < 2; ++pass) {
      if (!locked_.empty()) remove(locked_, index);
      if (index > 0) along_last += remove(basis_.subset(0, index), index);
    }
    return along_last;
  }

  void draw(int index) {
    fill_gaussian(basis_.vector(index), {kSeed, draws_++});
    orthogonalize(index);
    scale_vector(basis_.vector(index), 1 / std::sqrt(norm2(basis_.vector(index))[0]));
  }

  int size_;
  int kept_;
  int filled_ = 0;
  std::uint32_t draws_ = 0;
  double beta_ = 0;
  Field<double> locked_;
  Field<double> basis_;
  Field<double> ritz_vectors_;
  Eigen::MatrixXd t_;  // its lower triangle
  Eigen::MatrixXd rotation_;
  Eigen::VectorXd values_;
  ComplexScalars coefficients_;
};

}  // namespace latko::detail
