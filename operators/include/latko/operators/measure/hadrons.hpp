// The names of mesons and baryons. docs/hadrons.md lists them.
#pragma once

#include <string>
#include <vector>

#include <latko/core/lattice/gamma.hpp>

namespace latko {

struct GammaPair {
  Gamma sink;
  Gamma source;
};

/// Its correlator is the mean of those of its pairs.
struct Meson {
  std::string name;
  std::vector<GammaPair> pairs;

  /// Whether sink and source are the same, so that it falls like a sum of exponentials of one sign.
  bool is_diagonal() const;
};

/// `name` is a product of gx, gy, gz, gt and g5, such as "gtg5", or "1", or SINK:SOURCE of two of
/// those, or one of pion, rho, a0, a1 and b1. Throws an InputError for any other.
Meson meson_named(const std::string& name);

/// The same for a list, in which "all" stands for the 16 gamma matrices. Repeats are dropped.
std::vector<Meson> mesons_named(const std::vector<std::string>& names);

/// The Γ of the diquark, and the weights of the two contractions in correlators.hpp.
struct Baryon {
  std::string name;
  Gamma diquark;
  double direct;
  double exchange;
};

/// "nucleon" or "delta". Throws an InputError for any other.
Baryon baryon_named(const std::string& name);

/// The same for a list. Repeats are dropped.
std::vector<Baryon> baryons_named(const std::vector<std::string>& names);

bool operator==(const Gamma& a, const Gamma& b);

}  // namespace latko
