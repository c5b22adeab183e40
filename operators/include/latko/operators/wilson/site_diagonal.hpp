#pragma once

#include <optional>

#include <latko/operators/wilson/site_factor.hpp>

namespace latko {

/// The part A of a Wilson-type operator D = A − H / 2 that stays on a site, in precision T: a mass,
/// a clover term, a twisted mass. A new one derives from SiteDiagonalOf.
template <class T>
class SiteDiagonal {
 public:
  virtual ~SiteDiagonal() = default;

  /// out = A in, or A⁻¹ in, on one checkerboard. `out` may be `in` itself.
  virtual void apply(const Field<T>& out, const Field<T>& in, Inverse inverse, Dagger dagger) = 0;

  /// The same matrix as a factor, if it has that form. The hop's kernel can then apply it.
  virtual std::optional<SiteFactor<T>> factor(Inverse /*inverse*/) const { return std::nullopt; }

  /// Takes new links in place. For double precision only.
  virtual void update(const GaugeField& /*gauge*/) {}
  /// Follows an update of the term that this one was made from.
  virtual void follow(const SiteDiagonal<double>& /*exact*/) {}

  /// log |det A_ee| as of the last `update`, if it depends on the links.
  virtual double even_log_determinant() const { return 0; }
  virtual double local_bytes() const { return 0; }

  /// Makes this term in the precision of `copy` or, with a grid, on each of its sub-grids.
  virtual void copy_to(std::unique_ptr<SiteDiagonal<double>>& copy,
                       const SplitGrid* grid) const = 0;
  virtual void copy_to(std::unique_ptr<SiteDiagonal<float>>& copy, const SplitGrid* grid) const = 0;
  virtual void copy_to(std::unique_ptr<SiteDiagonal<Half>>& copy, const SplitGrid* grid) const = 0;
};

/// Makes the copies by the constructor Term<U>(const Term<double>& exact, const SplitGrid* grid).
template <template <class> class Term, class T>
class SiteDiagonalOf : public SiteDiagonal<T> {
 public:
  void copy_to(std::unique_ptr<SiteDiagonal<double>>& copy, const SplitGrid* grid) const final {
    make(copy, grid);
  }
  void copy_to(std::unique_ptr<SiteDiagonal<float>>& copy, const SplitGrid* grid) const final {
    make(copy, grid);
  }
  void copy_to(std::unique_ptr<SiteDiagonal<Half>>& copy, const SplitGrid* grid) const final {
    make(copy, grid);
  }

 private:
  template <class U>
  void make(std::unique_ptr<SiteDiagonal<U>>& copy, const SplitGrid* grid) const {
    copy = std::make_unique<Term<U>>(dynamic_cast<const Term<double>&>(*this), grid);
  }
};

}  // namespace latko
