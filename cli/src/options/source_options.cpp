#include "source_options.hpp"

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <latko/core/detail/report/text.hpp>
#include <latko/core/random.hpp>
#include <latko/operators/measure/hadron_choice.hpp>

namespace latko::cli {
namespace {

using detail::require;

}  // namespace

void SourceOptions::add_to(CLI::App& app) {
  app.add_option("--source", kind,
                 "point, wall, z2 (noise on a time slice), noise (on all sites), or an HDF5 file")
      ->transform([](const std::string& text) {
        return keyword_or_path(text, {"point", "wall", "z2", "noise"});
      })
      ->capture_default_str();
  add_coordinate_option(app, "--position", position,
                        "Where a point source is, or the time of a wall or z2 (default: the "
                        "origin, or time 1 with open boundaries)");
  app.add_option("--sources", count,
                 "How many (default: one for each spin and colour, or all in the file)")
      ->check(CLI::Range(1, 1 << 24));
  app.add_option("--guess", guess, "Start from the solutions in this HDF5 file")->type_name("FILE");
}

std::optional<std::string> SourceOptions::path() const {
  return diluted() || kind == "noise" ? std::nullopt : std::optional(kind);
}

std::optional<SourceKind> SourceOptions::diluted() const {
  const auto found = source_names().find(kind);
  return found == source_names().end() ? std::nullopt : std::optional(found->second);
}

Sources::Sources(SourceOptions options, const EvenOddOperator& dirac, std::uint64_t seed)
    : options_(std::move(options)), seed_(seed), count_(dirac.shape(1).reals / 2) {
  const std::string& kind = options_.kind;
  if (options_.diluted()) {
    require(options_.count.value_or(count_) <= count_,
            "there are only {} {} sources, one for each spin and colour; for more, use --source "
            "noise or a file",
            count_, kind);
    diluted_.emplace(dirac.geometry(), dirac.physical_shape(1), *options_.diluted(),
                     options_.position.value_or(Coordinate{}), RandomKey{seed_, kFirstNoiseStream});
  } else {
    require(!options_.position, "--position is for point, wall and z2 sources");
    if (kind != "noise") {
      count_ = file_.emplace(kind, dirac.geometry()).shape().vectors;
      require(options_.count.value_or(count_) <= count_, "'{}' holds only {} source(s)", kind,
              count_);
    }
  }
  count_ = options_.count.value_or(count_);
  if (!options_.guess) return;
  const int guesses = guesses_.emplace(*options_.guess, dirac.geometry()).shape().vectors;
  require(guesses == count_, "'{}' holds {} guess(es), but there are {} source(s)", *options_.guess,
          guesses, count_);
}

Field<double> Sources::guess_for(const Field<double>& batch, int first) {
  if (!guesses_) return {};
  guesses_->read(guess_.like(batch), first);
  return guess_.like(batch);
}

void Sources::smear(const QuarkSmearing& links, const GaussianSmearing& smearing) {
  require(diluted_.has_value(), "only point, wall and z2 sources can be smeared");
  diluted_->smear(links, smearing);
}

void Sources::fill(const Field<double>& batch, int first) const {
  if (file_) {
    file_->read(batch, first);
  } else if (diluted_) {
    diluted_->fill(batch, first);
  } else {
    fill_z2_noise(batch, {seed_, kFirstNoiseStream + first});
  }
}

std::string Sources::describe() const {
  if (file_) return "file " + detail::printable(options_.kind);
  if (options_.kind == "noise") return fmt::format("noise of seed {}", seed_);
  return options_.kind + (options_.kind == "z2" ? fmt::format(" of seed {}", seed_) : "") + " at " +
         to_text(options_.position.value_or(Coordinate{}));
}

}  // namespace latko::cli
