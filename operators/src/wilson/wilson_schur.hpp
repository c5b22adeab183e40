// The forms of D = A − H / 2 that solvers work on, in each precision.
#pragma once

#include <atomic>

#include <latko/operators/wilson/site_diagonal.hpp>
#include <latko/operators/wilson/stencil_operator.hpp>
#include <latko/operators/wilson/wilson_hop.hpp>

#include "hop/schur_family.hpp"

namespace latko::detail {

/// D as a stencil, and its Schur form.
template <class T>
struct WilsonSchur : StencilOperator<T> {
  WilsonHop<T> hop;
  std::unique_ptr<SiteDiagonal<T>> diagonal;
  Scratch<T> even;
  Scratch<T> unfused;  // for an A that the hop cannot apply

  WilsonSchur(WilsonHop<T> h, std::unique_ptr<SiteDiagonal<T>> a)
      : hop(std::move(h)), diagonal(std::move(a)) {}
  WilsonSchur(const WilsonSchur<double>& exact, const SplitGrid* grid) : hop(exact.hop, grid) {
    exact.diagonal->copy_to(diagonal, grid);
  }

  void update(const WilsonSchur<double>& exact) {
    hop.update(exact.hop);
    diagonal->follow(*exact.diagonal);
  }

  double local_bytes() const { return hop.local_bytes() + diagonal->local_bytes(); }

  /// y = A⁻¹ H in
  void eliminate(const Field<T>& out, const Field<T>& in, Dagger dagger,
                 const Epilogue<T>& epilogue) {
    if (const auto inverse = diagonal->factor(Inverse::yes))
      return hop.apply(out, in, dagger, epilogue, {*inverse});
    const Field<T> y = epilogue.addend == nullptr ? out : unfused.like(out);
    hop.apply(y, in, dagger, times(epilogue.scale));
    diagonal->apply(y, y, Inverse::yes, dagger);
    if (epilogue.addend != nullptr) {
      if (!out.overlaps(*epilogue.addend)) copy(out, *epilogue.addend);
      axpby(out, 1, y, epilogue.addend_scale);
    }
    if (epilogue.sums != nullptr) norm2(*epilogue.sums, out);
  }

  /// out = A same + scale · H other
  void add_diagonal(const Field<T>& out, const Field<T>& same, double scale, const Field<T>& other,
                    Dagger dagger, Scalars* norms) {
    const auto a = diagonal->factor(Inverse::no);
    if (!a) diagonal->apply(out, same, Inverse::no, dagger);
    hop.apply(out, other, dagger, times(scale).plus(1, a ? same : out).with_sums(norms),
              {a.value_or(SiteFactor<T>{}), HopFactor<T>::addend});
  }

  /// The Schur form.
  void run(Scalars* norms, const Field<T>& out, const Field<T>& in, Dagger dagger) {
    const Field<T> middle = even.opposite_to(in);
    eliminate(middle, in, dagger, {});
    add_diagonal(out, in, -0.25, middle, dagger, norms);
  }

  /// 1 − H A⁻¹ H A⁻¹ / 4
  void run_symmetric(Scalars* norms, const Field<T>& out, const Field<T>& in, Dagger dagger) {
    const Field<T> middle = even.opposite_to(in);
    const Epilogue<T> last = times(-0.25).plus(1, in).with_sums(norms);
    if (dagger == Dagger::yes) {
      eliminate(middle, in, dagger, {});
      eliminate(out, middle, dagger, last);
    } else {
      diagonal->apply(out, in, Inverse::yes, dagger);
      eliminate(middle, out, dagger, {});
      hop.apply(out, middle, dagger, last);
    }
  }

  void apply(const Field<T>& out, const Field<T>& in, Dagger dagger) override {
    for (const Parity parity : checkerboards(out, in)) {
      add_diagonal(out.checkerboard(parity), in.checkerboard(parity), -0.5,
                   in.checkerboard(opposite(parity)), dagger, nullptr);
    }
  }

  void apply_diagonal(const Field<T>& out, const Field<T>& in, Inverse inverse) override {
    if (out.parity() != Parity::all) return diagonal->apply(out, in, inverse, Dagger::no);
    for (const Parity parity : checkerboards(out, in))
      apply_diagonal(out.checkerboard(parity), in.checkerboard(parity), inverse);
  }

  void apply_direction(const Field<T>& out, const Field<T>& in, int direction) override {
    for (const Parity parity : checkerboards(out, in))
      hop.apply_direction(out.checkerboard(parity), in.checkerboard(opposite(parity)), direction,
                          times(-0.5));
  }

  void apply_jacobi(const Field<T>& out, const Field<T>& in, const Epilogue<T>& epilogue) override {
    Epilogue<T> halved = epilogue;
    halved.scale /= 2;
    eliminate(out, in, Dagger::no, halved);
  }

  void relax(const Field<T>& out, const Field<T>& in, const Epilogue<T>& epilogue) override {
    const Field<T> middle = even.opposite_to(in);
    apply_jacobi(middle, in, {});
    apply_jacobi(out, middle, epilogue);
  }

  static std::array<Parity, 2> checkerboards(const Field<T>& out, const Field<T>& in) {
    require(!out.overlaps(in), "the Wilson operator cannot work in place: give it another output");
    return {Parity::even, Parity::odd};
  }
};

/// The symmetric form of `schur`.
template <class T, class Base = LinearOperator<T>>
struct SymmetricForm : FusedSum<T, SymmetricForm<T, Base>, SchurKind::general, Base> {
  WilsonSchur<T>* schur = nullptr;

  void run(Scalars* norms, const Field<T>& out, const Field<T>& in, Dagger dagger) {
    schur->run_symmetric(norms, out, in, dagger);
  }
};

class WilsonFamily : public SchurFamily<WilsonSchur, SchurKind::general, StencilSchur> {
 public:
  explicit WilsonFamily(WilsonSchur<double> schur)
      : SchurFamily(std::move(schur)), symmetric_(*this) {}
  WilsonFamily(const WilsonFamily&) = delete;
  WilsonFamily& operator=(const WilsonFamily&) = delete;

  void update(const GaugeField& gauge) {
    exact.hop.update(gauge);
    exact.diagonal->update(gauge);
    update_lower_precisions();
    revision_ = next_revision();
  }

  std::unique_ptr<MixedOperator> replicate(const SplitGrid& grid) const override {
    return std::make_unique<WilsonFamily>(WilsonSchur<double>(exact, &grid));
  }

  const Geometry& geometry() const override { return exact.hop.geometry(); }
  int colors() const override { return exact.hop.colors(); }
  StencilOperator<double>& stencil() override { return exact; }
  StencilOperator<float>* stencil_in_single() override { return in_precision<float>(); }
  std::uint64_t revision() const override { return revision_; }

  MixedOperator* symmetric_form() override {
    const auto a = exact.diagonal->factor(Inverse::no);
    return a && a->blocks == nullptr ? nullptr : &symmetric_;
  }

 private:
  struct Symmetric : SymmetricForm<double, MixedOperator> {
    WilsonFamily& family;
    SymmetricForm<float> single;
    SymmetricForm<Half> half;

    explicit Symmetric(WilsonFamily& owner) : family(owner) { schur = &owner.exact; }

    LinearOperator<float>* in_single() override { return lower(single); }
    LinearOperator<Half>* in_half() override { return lower(half); }

    template <class T>
    LinearOperator<T>* lower(SymmetricForm<T>& form) {
      form.schur = family.in_precision<T>();
      return form.schur != nullptr ? &form : nullptr;
    }
  };

  static std::uint64_t next_revision() {
    static std::atomic<std::uint64_t> count = 0;
    return ++count;
  }

  Symmetric symmetric_;
  std::uint64_t revision_ = next_revision();
};

}  // namespace latko::detail
