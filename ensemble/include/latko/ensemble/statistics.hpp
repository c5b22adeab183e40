#pragma once

#include <vector>

namespace latko {

/// What too short a series cannot give is NaN.
struct Estimate {
  double mean;
  double error;
  double autocorrelation_time;  ///< the integrated one, which is ½ for independent values
};

/// The mean of a Markov chain's series, with its error by Wolff's Γ-method (2004): the
/// autocorrelation is summed up to where its noise would outweigh what is left of it.
Estimate estimate_mean(const std::vector<double>& series);

/// The mean of independent values, with its standard error.
Estimate estimate_independent_mean(const std::vector<double>& values);

/// How many values at the start, up to half, still remember where the chain began. Leaving them out
/// gives the least squared error of the mean, if that is taken as for independent values.
std::size_t transient_of(const std::vector<double>& series);

}  // namespace latko
