// What the tests of the gauge observables share.
#pragma once

#include <Eigen/Dense>

#include "support/lattices.hpp"

namespace latko::test {

inline GaugeField copy_of_gauge(const GaugeField& gauge) {
  GaugeField result(gauge.geometry(), gauge.group());
  copy(result.links(), gauge.links());
  return result;
}

/// The largest difference in any real of any link.
inline double largest_difference(const Field<double>& a, const Field<double>& b) {
  const std::vector<double> left = copy_to_host(a);
  const std::vector<double> right = copy_to_host(b);
  double largest = 0;
  for (std::size_t i = 0; i < left.size(); ++i)
    largest = worse_of(largest, std::abs(left[i] - right[i]));
  return a.geometry().communicator().max(largest);
}

/// All links of the lattice on every rank's host, for formulas that share nothing with the kernels.
class HostLinks {
 public:
  using Link = Eigen::Matrix<Number, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor, 3, 3>;

  explicit HostLinks(const GaugeField& gauge)
      : size_(gauge.geometry().size()),
        n_(gauge.colors()),
        entries_(volume_of(size_) * kDimensions * n_ * n_) {
    const Geometry& geometry = gauge.geometry();
    const Formula local = as_formula(gauge.links());
    for (std::int64_t site = 0; site < geometry.local_volume(); ++site) {
      const Coordinate x = geometry.origin() + coordinate_of(site, geometry.local_size());
      for (int i = 0; i < kDimensions * n_ * n_; ++i)
        entries_[start(x, 0) + i] = local(x, i / (n_ * n_), i % (n_ * n_));
    }
    geometry.communicator().sum(reinterpret_cast<double*>(entries_.data()),
                                static_cast<int>(2 * entries_.size()));
  }

  Link at(const Coordinate& x, int mu) const {
    return Eigen::Map<const Link>(&entries_[start(x, mu)], n_, n_);
  }

  /// The product of `length` links from x along mu.
  Link line(const Coordinate& x, int mu, int length) const {
    Link product = at(x, mu);
    for (int i = 1; i < length; ++i) product = times(product, at(shifted(x, mu, i, size_), mu));
    return product;
  }

  static Link times(const Link& a, const Link& b) { return a.lazyProduct(b); }

 private:
  std::size_t start(const Coordinate& x, int mu) const {
    return (index_of(x, size_) * kDimensions + mu) * n_ * n_;
  }

  Coordinate size_;
  int n_;
  std::vector<Number> entries_;
};

}  // namespace latko::test
