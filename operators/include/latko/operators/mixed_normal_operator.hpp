#pragma once

#include <optional>

#include <latko/operators/linear_operator.hpp>

namespace latko {

/// A NormalOperator in every precision that M has. It refers to M, which must outlive it.
class MixedNormalOperator : public MixedOperator {
 public:
  explicit MixedNormalOperator(MixedOperator& m, Dagger first = Dagger::no)
      : m_(m), first_(first), exact_(m, first) {}

  void apply(const Field<double>& out, const Field<double>& in, Dagger dagger) override {
    exact_.apply(out, in, dagger);
  }
  void apply_with_dot(Scalars& dots, const Field<double>& out, const Field<double>& in) override {
    exact_.apply_with_dot(dots, out, in);
  }

  LinearOperator<float>* in_single() override { return lower(single_, m_.in_single()); }
  LinearOperator<Half>* in_half() override { return lower(half_, m_.in_half()); }
  bool is_positive() const override { return true; }
  double local_bytes() const override { return m_.local_bytes(); }

 private:
  template <class T>
  LinearOperator<T>* lower(std::optional<NormalOperator<T>>& held, LinearOperator<T>* m) {
    if (!held && m != nullptr) held.emplace(*m, first_);
    return held ? &*held : nullptr;
  }

  MixedOperator& m_;
  Dagger first_;
  NormalOperator<double> exact_;
  std::optional<NormalOperator<float>> single_;
  std::optional<NormalOperator<Half>> half_;
};

}  // namespace latko
