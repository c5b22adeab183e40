#pragma once

#include <latko/hmc/action_term.hpp>

namespace latko {

/// A term whose weight is a product, such as that of Hasenbusch's ratios. Each factor has a force
/// and may have a time scale of its own. Factors whose forces are taken together share their work.
class FactoredTerm : public ActionTerm {
 public:
  struct Factor {
    std::string name;
    int substeps = 0;  ///< 0 for those of the term
    // So far, of the work that it shares with no other factor:
    double seconds = 0;
    std::int64_t iterations = 0;
  };

  /// Places in the list of factors.
  using Choice = std::vector<int>;

  virtual const std::vector<Factor>& factors() const = 0;

  /// Does the smearing and the solves for the forces of these factors.
  virtual void prepare_force(const GaugeField& gauge, const Choice& choice) = 0;

  /// Adds the derivative of some of the factors that were prepared last, and each at most once.
  virtual void add_force(const ForceTarget& target, const Choice& choice) = 0;
};

}  // namespace latko
