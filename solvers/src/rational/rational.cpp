// Remez's exchange on the barycentric form r = Σ w_j y_j / (x − t_j) / Σ w_j / (x − t_j), whose
// support points t_j are every other reference point. That keeps it accurate in long double, where
// the form with polynomial coefficients needs hundreds of digits.

#include <latko/solvers/rational.hpp>

#include <cmath>

#include <Eigen/QR>

#include <latko/core/error.hpp>

namespace latko {
namespace {

using detail::require;
using Real = long double;
using Reals = Eigen::Matrix<Real, Eigen::Dynamic, 1>;
using RealMatrix = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic>;
using Factors = Eigen::HouseholderQR<RealMatrix>;
using Eigen::Index;

constexpr int kMostPoles = 64;
constexpr int kExchanges = 5;
constexpr double kLeastError = 1e-13;
constexpr Real kPi = 3.14159265358979323846264338327950288L;

Real sign_at(Index k) { return k % 2 == 0 ? 1 : -1; }

Real arithmetic_geometric_mean(Real a, Real b) {
  for (int i = 0; i < 20; ++i) {
    const Real product = a * b;
    a = (a + b) / 2;
    b = std::sqrt(product);
  }
  return a;
}

/// The extrema of Zolotarev's approximation to 1 / √x on [1, ratio], which are 1 / dn² at equal
/// steps. They are close to those of every power.
Reals zolotarev_points(Index count, Real ratio) {
  const Real quarter = kPi / (2 * arithmetic_geometric_mean(1, 1 / std::sqrt(ratio)));
  const Real scale = arithmetic_geometric_mean(1, std::sqrt(1 - 1 / ratio));
  Reals points(count);
  for (Index k = 0; k < count; ++k) {
    Real dn = 0;
    for (int n = -50; n <= 50; ++n)
      dn += scale / std::cosh(scale * quarter *
                              (static_cast<Real>(k) / static_cast<Real>(count - 1) - 2 * n));
    points[k] = 1 / (dn * dn);
  }
  return points;
}

/// The fit on [1, ratio] with a given number of poles.
class Remez {
 public:
  Remez(Real power, Real ratio, Index poles)
      : power_(power), size_(poles + 1), points_(zolotarev_points(2 * size_, ratio)) {
    level();
    for (int i = 0; i < kExchanges; ++i) {
      Reals moved = points_;
      for (Index k = 1; k + 1 < points_.size(); ++k) moved[k] = extremum_near(k);
      points_ = moved;
      level();
    }
  }

  Real error() const { return std::abs(error_); }

  /// For x^power on [low, low × ratio]. The poles come from the denominator, and the residues from
  /// a fit that also makes up for their rounding.
  Rational partial_fractions(Real low) const {
    const std::vector<Real> shifts = find_shifts();
    const auto poles = static_cast<Index>(shifts.size());
    RealMatrix terms(points_.size(), poles + 2);
    for (Index k = 0; k < points_.size(); ++k) {
      for (Index i = 0; i < poles; ++i)
        terms(k, i) = 1 / ((points_[k] + shifts[i]) * f(points_[k]));
      terms(k, poles) = 1 / f(points_[k]);
      terms(k, poles + 1) = sign_at(k);
    }
    const Reals ones = Reals::Ones(points_.size());
    const Reals fit = Factors(terms).solve(ones);
    Rational result{static_cast<double>(fit[poles] * f(low))};
    for (Index i = 0; i < poles; ++i) {
      result.residues.push_back(static_cast<double>(fit[i] * f(low) * low));
      result.shifts.push_back(static_cast<double>(shifts[i] * low));
    }
    return result;
  }

 private:
  Real f(Real x) const { return std::pow(x, power_); }

  /// r = f (1 ± E) in turn on the points is L w = E B w. The solution without poles among them has
  /// the least |E|, which inverse iteration finds.
  void level() {
    Reals values(points_.size());
    for (Index k = 0; k < points_.size(); ++k) values[k] = f(points_[k]);
    const auto balance = [&](Index k) { return std::sqrt(points_[k] / values[k]); };
    RealMatrix loewner(size_, size_);
    RealMatrix sums(size_, size_);
    for (Index i = 0; i < size_; ++i) {
      for (Index j = 0; j < size_; ++j) {
        const Real cauchy =
            balance(2 * i + 1) * balance(2 * j) / (points_[2 * i + 1] - points_[2 * j]);
        loewner(i, j) = (values[2 * i + 1] - values[2 * j]) * cauchy;
        sums(i, j) = (values[2 * i + 1] + values[2 * j]) * cauchy;
      }
    }
    const Factors factors(loewner);
    weights_.resize(size_);
    for (Index j = 0; j < size_; ++j) weights_[j] = sign_at(j);
    for (int iteration = 0; iteration < 120; ++iteration) {
      const Reals image = sums.lazyProduct(weights_);
      const Reals next = factors.solve(image);
      error_ = weights_.dot(next) / next.squaredNorm();
      weights_ = next.normalized();
    }
    support_values_.resize(size_);
    for (Index j = 0; j < size_; ++j) {
      weights_[j] *= balance(2 * j);
      support_values_[j] = values[2 * j] * (1 + error_);
    }
  }

  Real denominator(Real x) const {
    Real sum = 0;
    for (Index j = 0; j < size_; ++j) sum += weights_[j] / (x - points_[2 * j]);
    return sum;
  }

  Real relative_error(Real x) const {
    Real numerator = 0;
    for (Index j = 0; j < size_; ++j)
      numerator += weights_[j] * support_values_[j] / (x - points_[2 * j]);
    return numerator / (denominator(x) * f(x)) - 1;
  }

  /// By ternary search, between the middles of the gaps on either side.
  Real extremum_near(Index k) const {
    const Real sign = sign_at(k) * error_;
    Real left = std::sqrt(points_[k - 1] * points_[k]);
    Real right = std::sqrt(points_[k] * points_[k + 1]);
    for (int i = 0; i < 16; ++i) {
      const Real third = (right - left) / 3;
      if (sign * relative_error(left + third) < sign * relative_error(right - third)) {
        left += third;
      } else {
        right -= third;
      }
    }
    return (left + right) / 2;
  }

  /// The zeros of the denominator on the negative axis, with their sign turned.
  std::vector<Real> find_shifts() const {
    constexpr Real kReach = 1e8;
    constexpr Real kStride = 1.02;
    std::vector<Real> shifts;
    for (Real s = 1 / kReach; s < kReach * points_[points_.size() - 1] &&
                              static_cast<Index>(shifts.size()) < size_ - 1;) {
      Real left = s;
      Real right = s *= kStride;
      const bool is_positive = denominator(-left) > 0;
      if ((denominator(-right) > 0) == is_positive) continue;
      for (int i = 0; i < 64; ++i) {
        const Real middle = (left + right) / 2;
        ((denominator(-middle) > 0) == is_positive ? left : right) = middle;
      }
      shifts.push_back(left);
    }
    return shifts;
  }

  Real power_;
  Index size_;
  Reals points_;
  Reals weights_;
  Reals support_values_;
  Real error_ = 0;
};

/// Measured on many more points than it has extrema. They crowd towards the ends.
bool is_within(const Rational& r, double power, double low, double high, double error) {
  const auto samples = static_cast<int>(100 * (r.shifts.size() + 1));
  for (int i = 0; i <= samples; ++i) {
    const double x = low * std::pow(high / low, (1 - std::cos(M_PI * i / samples)) / 2);
    if (!(std::abs(r(x) / std::pow(x, power) - 1) <= error)) return false;
  }
  return true;
}

}  // namespace

double Rational::operator()(double x) const {
  Real sum = constant;
  for (std::size_t i = 0; i < shifts.size(); ++i) sum += residues[i] / (Real{x} + shifts[i]);
  return static_cast<double>(sum);
}

Rational Rational::of_ratio(double gap) const {
  // 1 / (x / (x + g) + s) = [1 + g / (1 + s) / (x + s g / (1 + s))] / (1 + s)
  Rational result{constant};
  for (std::size_t i = 0; i < shifts.size(); ++i) {
    const double share = 1 / (1 + shifts[i]);
    result.constant += residues[i] * share;
    result.residues.push_back(residues[i] * gap * share * share);
    result.shifts.push_back(shifts[i] * gap * share);
  }
  return result;
}

Rational approximate_power(double power, double low, double high, double error) {
  require(std::abs(power) < 1 && power != 0,
          "a rational approximation needs a power between -1 and 1, other than 0, not {}", power);
  require(low > 0 && high > low && std::isfinite(high / low),
          "a rational approximation needs a range with 0 < low < high, not {} to {}", low, high);
  require(error >= kLeastError, "a rational approximation cannot have an error below {}",
          kLeastError);
  // On a very narrow range, even one pole would be fitted to rounding.
  high = std::max(high, 1.1 * low);
  for (int poles = 1; poles <= kMostPoles; ++poles) {
    const Remez fit(power, Real{high} / low, poles);
    if (fit.error() > error) continue;
    Rational result = fit.partial_fractions(low);
    if (is_within(result, power, low, high, error)) return result;
    if (!(fit.error() > error / 100)) break;
  }
  throw InputError(detail::formatted(
      "x^{} cannot be approximated to {} from {} to {} in double precision; allow a larger error",
      power, error, low, high));
}

}  // namespace latko
