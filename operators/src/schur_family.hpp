#pragma once

#include <optional>

#include <latko/operators/wilson_hop.hpp>

namespace latko::detail {

/// A Schur operator whose last kernel can take the norm. `Derived::run` does both.
template <class T, class Derived, class Base = LinearOperator<T>>
class FusedNorm : public Base {
 public:
  void apply(const Field<T>& out, const Field<T>& in, Dagger dagger) override {
    checked_run(nullptr, out, in, dagger);
  }
  void apply_with_norm2(Scalars& norms, const Field<T>& out, const Field<T>& in,
                        Dagger dagger) override {
    checked_run(&norms, out, in, dagger);
  }

 private:
  void checked_run(Scalars* norms, const Field<T>& out, const Field<T>& in, Dagger dagger) {
    require(in.parity() == Parity::odd && out.parity() == Parity::odd,
            "a Schur operator acts on the odd sites: use odd()");
    require(!out.overlaps(in), "a Schur operator cannot work in place: give it another output");
    static_cast<Derived*>(this)->run(norms, out, in, dagger);
  }
};

/// Schur<double>, and the lower precisions, which are made from it when first asked for. A Schur<T>
/// has a `hop`, `run` and `local_bytes`, and is made `from` a Schur<double>.
template <template <class> class Schur>
class SchurFamily : public FusedNorm<double, SchurFamily<Schur>, MixedOperator> {
 public:
  explicit SchurFamily(Schur<double> schur) : exact(std::move(schur)) {}

  void run(Scalars* norms, const Field<double>& out, const Field<double>& in, Dagger dagger) {
    exact.run(norms, out, in, dagger);
  }

  LinearOperator<float>* in_single() override { return lower(single_); }
  LinearOperator<Half>* in_half() override { return lower(half_); }

  std::unique_ptr<MixedOperator> replicate(const SplitGrid& grid) const override {
    return std::make_unique<SchurFamily>(Schur<double>::from(exact, grid));
  }

  double local_bytes() const override { return exact.local_bytes(); }

  Schur<double> exact;

 private:
  template <class T>
  struct Lower : FusedNorm<T, Lower<T>> {
    explicit Lower(const Schur<double>& source) : schur(Schur<T>::from(source)) {}
    void run(Scalars* norms, const Field<T>& out, const Field<T>& in, Dagger dagger) {
      schur.run(norms, out, in, dagger);
    }
    Schur<T> schur;
  };

  template <class T>
  LinearOperator<T>* lower(std::optional<Lower<T>>& held) {
    if (!held && WilsonHop<T>::is_available(exact.hop)) held.emplace(exact);
    return held ? &*held : nullptr;
  }

  std::optional<Lower<float>> single_;
  std::optional<Lower<Half>> half_;
};

}  // namespace latko::detail
