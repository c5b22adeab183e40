// The scales t0 and w0, from t²E at a list of times.

#include <latko/operators/gauge/flow.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

#include <latko/core/error.hpp>

namespace latko {
namespace {

constexpr double kNoScale = std::numeric_limits<double>::quiet_NaN();
constexpr std::size_t kFewestTimes = 3;
constexpr double kWidestBracket = 1.5 * (1 + 1e-12);  // as the ratio of its ends

/// The polynomial through `count` successive points around the point `middle`, in Newton's form.
/// At the ends of the lists it takes the nearest ones.
class LocalPolynomial {
 public:
  LocalPolynomial(const Scalars& t, const Scalars& y, std::size_t middle, std::size_t count) {
    count = std::min(count, t.size());
    const std::size_t first = std::min(middle - std::min(middle, count / 2), t.size() - count);
    for (std::size_t i = first; i < first + count; ++i) {
      double difference = y[i];
      for (std::size_t k = 0; k < nodes_.size(); ++k)
        difference = (difference - differences_[k]) / (t[i] - nodes_[k]);
      nodes_.push_back(t[i]);
      differences_.push_back(difference);
    }
  }

  struct Value {
    double y = 0;
    double slope = 0;
  };

  Value at(double t) const {
    Value value;
    for (std::size_t k = nodes_.size(); k-- > 0;)
      value = {value.y * (t - nodes_[k]) + differences_[k],
               value.slope * (t - nodes_[k]) + value.y};
    return value;
  }

 private:
  Scalars nodes_;
  Scalars differences_;
};

void check_flow_curve(const Scalars& t, const Scalars& t2e, double reference) {
  detail::require(t.size() == t2e.size(), "the flow has {} times, but {} values of t^2 E", t.size(),
                  t2e.size());
  for (std::size_t i = 0; i < t.size(); ++i) {
    detail::require(std::isfinite(t[i]) && (i == 0 ? t[i] >= 0 : t[i] > t[i - 1]),
                    "the flow's times must rise, from 0 or more, but one is {}", t[i]);
  }
  detail::require(reference > 0 && std::isfinite(reference),
                  "the reference of a flow scale must be a positive number, not {}", reference);
}

double first_crossing(const Scalars& t, const Scalars& y, double reference) {
  std::size_t above = 0;
  while (above < y.size() && y[above] < reference) ++above;
  if (t.size() < kFewestTimes || above == 0 || above == y.size()) return kNoScale;
  double low = t[above - 1];
  double high = t[above];
  const LocalPolynomial cubic(t, y, above, 4);
  if (high > kWidestBracket * low || !std::isfinite(cubic.at(low).y)) return kNoScale;
  for (int i = 0; i < std::numeric_limits<double>::digits; ++i) {
    const double middle = (low + high) / 2;
    (cubic.at(middle).y < reference ? low : high) = middle;
  }
  return high;
}

}  // namespace

double flow_t0(const Scalars& t, const Scalars& t2e, double reference) {
  check_flow_curve(t, t2e, reference);
  return first_crossing(t, t2e, reference);
}

double flow_w0(const Scalars& t, const Scalars& t2e, double reference) {
  check_flow_curve(t, t2e, reference);
  // Five points give a slope of the same order as the cubic that follows.
  Scalars w;
  for (std::size_t i = 0; i < t.size(); ++i)
    w.push_back(t[i] * LocalPolynomial(t, t2e, i, 5).at(t[i]).slope);
  return std::sqrt(first_crossing(t, w, reference));
}

}  // namespace latko
