// Functions of an ensemble's means, with errors that allow for autocorrelation.
#pragma once

#include <functional>

#include <latko/ensemble/statistics.hpp>

namespace latko {

/// A function of means. To first order, its error is that of the mean of its deviations.
struct Derived {
  double value;
  std::vector<double> deviations;  ///< one for each configuration

  Estimate estimate() const;
};

using OfMeans = std::function<std::vector<double>(const std::vector<double>&)>;

/// The results of `function` for the mean of the samples, which are in the order of the chain.
/// Without a function, the means themselves.
std::vector<Derived> derive(const std::vector<std::vector<double>>& samples,
                            const OfMeans& function = nullptr);

/// (C(t) + sign × C(T − t)) / 2, for all T times.
std::vector<double> folded(const std::vector<double>& correlator, int sign = 1);

/// For t up to T/2 − step, the m for which C(t) / C(t + step) is that of cosh m (T/2 − t), or NaN.
std::vector<double> cosh_masses(const std::vector<double>& correlator, int step = 1);

/// log[ C(t) / C(t + 1) ] for the first `count` times.
std::vector<double> log_masses(const std::vector<double>& correlator, std::size_t count);

/// The last of the times from `first` on at which the masses are still known to a fifth. It is
/// `first` − 1 if there is none.
int last_clear_time(const std::vector<Derived>& masses, int first);

struct Plateau {
  Estimate constant;  ///< NaN if the range is empty
  int first;
  int last;
  /// Whether the range has several times, and the first is within two errors of the rest.
  bool is_flat;
};

/// The mean over a range of times, weighted by their errors. Its own error takes in how the times
/// are correlated.
Plateau fit_constant(const std::vector<Derived>& values, int first, int last);

/// The fit over the later part of a range. It looks for the first time that is within one error of
/// the later ones, or else within two. A bias of that size could hide there, so it begins at the
/// next if that agrees too.
Plateau find_plateau(const std::vector<Derived>& values, int first, int last);

}  // namespace latko
