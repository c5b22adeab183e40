// The options of `latko solve` that say which correlators.
#pragma once

#include <latko/operators/measure/hadron_choice.hpp>

#include "source_options.hpp"

namespace latko::cli {

class HadronOptions {
 public:
  void add_to(CLI::App& app);
  HadronChoice checked(const Action& action, const SourceOptions& sources) const;

 private:
  std::vector<std::string> mesons_;
  std::vector<std::string> baryons_;
  std::vector<int> momentum_;
  std::map<std::string, Scalars> smearings_;
};

/// Empty, or the words that follow those of the source.
std::string describe_source_smearing(const HadronChoice& choice);

}  // namespace latko::cli
