#include "multigrid_options.hpp"

#include <CLI/CLI.hpp>

#include "kept_file.hpp"

namespace latko::cli {

void MultigridArguments::add_to(CLI::App& app) {
  app.add_option("--mg-setup", path_,
                 "An HDF5 file of multigrid's null vectors: read if it is there, else written")
      ->type_name("FILE");
  app.add_option("--mg-levels", options_.levels, "The levels of multigrid, with the finest");
  app.add_option("--mg-aggregate", aggregates_,
                 "The extents of an aggregate; repeat it for each further level")
      ->type_name("X,Y,Z,T")
      ->allow_extra_args(false);
  app.add_option("--mg-vectors", options_.null_vectors, "The null vectors of each level")
      ->type_name("N,...")
      ->delimiter(',');
  app.add_option("--mg-smoothing", options_.smoothing_steps, "The smoother's steps in a cycle");
  app.add_option("--mg-rounds", options_.setup_rounds, "The rounds that improve the null vectors");
  app.add_option("--mg-coarse-tol", options_.coarse_tolerance, "The tolerance of coarse solves");
}

bool MultigridArguments::is_given() const {
  return path_ || !aggregates_.empty() || !options_.null_vectors.empty() || options_.levels != 0 ||
         options_.smoothing_steps != 0 || options_.setup_rounds != 0 ||
         options_.coarse_tolerance != 0;
}

MultigridOptions MultigridArguments::checked() const {
  MultigridOptions options = options_;
  for (const std::string& text : aggregates_)
    options.aggregates.push_back(parse_coordinate("--mg-aggregate", text));
  return options;
}

std::shared_ptr<Multigrid> MultigridArguments::provide(EvenOddOperator& dirac,
                                                       const MultigridOptions& options,
                                                       std::vector<std::string>& notes) const {
  if (!path_) return nullptr;
  KeptFile file(*path_, dirac.geometry().communicator());
  if (!file.claim(detail::FileKind::null_vectors)) {
    auto loaded = read_multigrid(*path_, dirac, options);
    notes.push_back(
        detail::formatted("{} null vectors were loaded", loaded->null_vectors().vectors()));
    return loaded;
  }
  auto made = std::make_shared<Multigrid>(dirac, options);
  write_multigrid(*path_, *made, dirac);
  return made;
}

}  // namespace latko::cli
