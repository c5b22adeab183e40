#pragma once

#include <optional>

#include <latko/core/detail/device/reduction.hpp>
#include <latko/operators/hop/hop.hpp>
#include <latko/operators/linear_operator.hpp>

namespace latko::detail {

enum class SchurKind {
  general,   ///< on the odd sites; its last kernel can take the norm of the output
  positive,  ///< on either checkerboard; its last kernel can take the product of input and output
};

/// `Derived::run` applies the operator, and takes that sum if it is given a place for it.
template <class T, class Derived, SchurKind Kind, class Base = LinearOperator<T>>
class FusedSum : public Base {
 public:
  void apply(const Field<T>& out, const Field<T>& in, Dagger dagger) override {
    checked_run(nullptr, out, in, dagger);
  }
  void apply_with_norm2(Scalars& norms, const Field<T>& out, const Field<T>& in,
                        Dagger dagger) override {
    checked_run(kIsPositive ? nullptr : &norms, out, in, dagger);
    if (kIsPositive) norm2(norms, out);
  }
  void apply_with_dot(Scalars& dots, const Field<T>& out, const Field<T>& in) override {
    checked_run(kIsPositive ? &dots : nullptr, out, in, Dagger::no);
    if (!kIsPositive) real_dot(dots, in, out);
  }
  void apply_twice(Scalars& norms, const Field<T>& out, const Field<T>& middle, const Field<T>& in,
                   Dagger first) override {
    in.geometry().reduction().overlap([&] { Base::apply_twice(norms, out, middle, in, first); });
  }

 private:
  static constexpr bool kIsPositive = Kind == SchurKind::positive;

  void checked_run(Scalars* sums, const Field<T>& out, const Field<T>& in, Dagger dagger) {
    require(in.parity() == out.parity() &&
                (in.parity() == Parity::odd || (kIsPositive && in.parity() == Parity::even)),
            "a Schur operator acts on the odd sites: use odd()");
    require(!out.overlaps(in), "a Schur operator cannot work in place: give it another output");
    static_cast<Derived*>(this)->run(sums, out, in, dagger);
  }
};

/// Schur<double>, and the lower precisions, which are made from it when first asked for. A Schur<T>
/// has a `hop`, `run`, `update` and `local_bytes`, and the constructor (Schur<double>, SplitGrid*).
template <template <class> class Schur, SchurKind Kind = SchurKind::general,
          class Base = MixedOperator>
class SchurFamily : public FusedSum<double, SchurFamily<Schur, Kind, Base>, Kind, Base> {
 public:
  explicit SchurFamily(Schur<double> schur) : exact(std::move(schur)) {}

  void run(Scalars* sums, const Field<double>& out, const Field<double>& in, Dagger dagger) {
    exact.run(sums, out, in, dagger);
  }

  LinearOperator<float>* in_single() override { return lower<float>(); }
  LinearOperator<Half>* in_half() override { return lower<Half>(); }

  /// Null if there is none.
  template <class T>
  Schur<T>* in_precision() {
    return lower<T>() != nullptr ? &lower<T>()->schur : nullptr;
  }

  /// After `exact` has changed.
  void update_lower_precisions() {
    if (lower_.first) lower_.first->schur.update(exact);
    if (lower_.second) lower_.second->schur.update(exact);
  }

  bool is_positive() const override { return Kind == SchurKind::positive; }

  std::unique_ptr<MixedOperator> replicate(const SplitGrid& grid) const override {
    if constexpr (std::is_abstract_v<SchurFamily>) {
      return MixedOperator::replicate(grid);
    } else {
      return std::make_unique<SchurFamily>(Schur<double>(exact, &grid));
    }
  }

  double local_bytes() const override { return exact.local_bytes(); }

  Schur<double> exact;

 private:
  template <class T>
  struct Lower : FusedSum<T, Lower<T>, Kind> {
    explicit Lower(const Schur<double>& source) : schur(source, nullptr) {}
    void run(Scalars* sums, const Field<T>& out, const Field<T>& in, Dagger dagger) {
      schur.run(sums, out, in, dagger);
    }
    Schur<T> schur;
  };

  template <class T>
  Lower<T>* lower() {
    auto& held = std::get<std::optional<Lower<T>>>(lower_);
    if (!held && Hop<T>::is_available(exact.hop)) held.emplace(exact);
    return held ? &*held : nullptr;
  }

  std::pair<std::optional<Lower<float>>, std::optional<Lower<Half>>> lower_;
};

}  // namespace latko::detail
