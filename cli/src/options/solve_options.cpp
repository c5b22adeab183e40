#include "solve_options.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <latko/core/detail/report/text.hpp>
#include <latko/core/random.hpp>
#include <latko/operators/propagator.hpp>
#include <latko/operators/staggered.hpp>
#include <latko/operators/wilson.hpp>

#include "option_values.hpp"

namespace latko::cli {
namespace {

using detail::require;

// A random gauge field of the same seed draws from the streams below.
constexpr std::uint32_t kFirstNoiseStream = 1024;

}  // namespace

void ActionOptions::add_to(CLI::App& app) {
  app.add_option("--action", action_, "The fermion action")
      ->transform(one_of({"wilson", "clover", "mobius", "staggered", "hisq"}))
      ->capture_default_str();
  auto* mass = app.add_option("--mass", mass_, "The bare quark mass m");
  auto* kappa = app.add_option("--kappa", kappa_, "Sets the mass through kappa = 1 / (2 m + 8)")
                    ->excludes(mass);
  app.add_option("--masses", masses_,
                 "Several staggered masses, with commas, solved by multi-shift CG")
      ->delimiter(',')
      ->excludes(mass)
      ->excludes(kappa);
  app.add_option("--naik-epsilon", naik_epsilon_,
                 "HISQ's correction to the Naik term (default: 0)");
  app.add_option("--csw", csw_, "The clover coefficient");
  app.add_option("--ls", ls_, "The extent of Mobius's fifth dimension, 2 to 48 (default: 12)");
  app.add_option("--m5", m5_, "The domain-wall height (default: 1.8)");
  app.add_option("--b5", b5_, "Mobius's b (default: 1.5); Shamir's is 1");
  app.add_option("--c5", c5_, "Mobius's c (default: 0.5); Shamir's is 0");
  app.add_option("--rep", rep_, "The fermions' representation")
      ->transform(one_of(representation_names()))
      ->capture_default_str();
  app.add_option("--boundary", boundary_, "The boundary phases (default: 1,1,1,-1)")
      ->delimiter(',')
      ->expected(kDimensions);
  app.add_option("--recon", recon_, "Reals stored for an SU(3) link")
      ->transform(one_of(recon_names()))
      ->capture_default_str();
}

void ActionOptions::check() const {
  require(masses_.empty() || is_staggered(), "--masses is for --action staggered and hisq");
  if (m5_) check_domain_wall_height(*m5_);
  require(mass_ || kappa_ || !masses_.empty(), "solve needs --mass or ",
          is_staggered() ? "--masses" : "--kappa");
  require(action_ == "hisq" || !naik_epsilon_, "--naik-epsilon is for --action hisq");
  for (const double mass : masses_) require(std::isfinite(mass), "a mass is not a finite number");
  require(action_ != "clover" || csw_, "--action clover needs --csw");
  require(action_ == "clover" || !csw_, "--csw is for --action clover");
  require(action_ == "mobius" || !(ls_ || m5_ || b5_ || c5_),
          "--ls, --m5, --b5 and --c5 are for --action mobius");
  require(action_ == "wilson" || action_ == "clover" || !kappa_, "--action ", action_,
          " takes --mass, not --kappa");
}

double ActionOptions::mass() const {
  const auto is_lighter = [](double a, double b) { return std::abs(a) < std::abs(b); };
  if (!masses_.empty()) return *std::min_element(masses_.begin(), masses_.end(), is_lighter);
  return kappa_ ? mass_from_kappa(*kappa_) : mass_.value_or(0);
}

MobiusParameters ActionOptions::mobius(const HopOptions& hop) const {
  const MobiusParameters usual;
  return {mass(),
          ls_.value_or(usual.ls),
          m5_.value_or(usual.m5),
          b5_.value_or(usual.b5),
          c5_.value_or(usual.c5),
          hop};
}

std::unique_ptr<EvenOddOperator> ActionOptions::make(const GaugeField& gauge) const {
  HopOptions hop{{}, recon_names().at(recon_), representation_names().at(rep_)};
  std::copy(boundary_.begin(), boundary_.end(), hop.boundary.begin());
  if (action_ == "mobius") return std::make_unique<Mobius>(gauge, mobius(hop));
  if (action_ == "staggered")
    return std::make_unique<Staggered>(gauge, StaggeredParameters{mass(), hop});
  if (action_ == "hisq")
    return std::make_unique<Hisq>(gauge, HisqParameters{mass(), naik_epsilon_.value_or(0), hop});
  return std::make_unique<Wilson>(gauge, WilsonParameters{mass(), csw_.value_or(0), hop});
}

std::string ActionOptions::describe() const {
  std::string text = fmt::format("{} fermions ({}), ", action_, rep_);
  text += masses_.empty() ? fmt::format("mass {}", mass())
                          : fmt::format("masses {}", fmt::join(masses_, ","));
  if (csw_) text += fmt::format(", csw {}", *csw_);
  if (naik_epsilon_) text += fmt::format(", Naik epsilon {}", *naik_epsilon_);
  if (action_ == "mobius") {
    const MobiusParameters used = mobius({});
    text += fmt::format(", Ls {}, M5 {}, b5 {}, c5 {}", used.ls, used.m5, used.b5, used.c5);
  }
  return text + fmt::format(", boundary {}", fmt::join(boundary_, ","));
}

void SourceOptions::add_to(CLI::App& app) {
  app.add_option("--source", kind, "point, wall, noise, or an HDF5 file of spinors")
      ->transform([](const std::string& text) {
        return keyword_or_path(text, {"point", "wall", "noise"});
      })
      ->capture_default_str();
  add_coordinate_option(app, "--position", position,
                        "Where a point source is, or a wall's time (default: the origin)");
  app.add_option("--sources", count,
                 "How many (default: one for each spin and colour, or all in the file)")
      ->check(CLI::Range(1, 1 << 24));
}

std::optional<std::string> SourceOptions::path() const {
  return kind == "point" || kind == "wall" || kind == "noise" ? std::nullopt : std::optional(kind);
}

Sources::Sources(SourceOptions options, const EvenOddOperator& dirac, std::uint64_t seed)
    : options_(std::move(options)), seed_(seed), count_(dirac.shape(1).reals / 2) {
  const std::string& kind = options_.kind;
  if (kind == "point" || kind == "wall") {
    require(options_.count.value_or(count_) <= count_, "there are only ", count_, " ", kind,
            " sources, one for each spin and colour; for more, use --source noise or a file");
  } else {
    require(!options_.position, "--position is for point and wall sources");
    if (kind != "noise") {
      count_ = file_.emplace(kind, dirac.geometry()).shape().vectors;
      require(options_.count.value_or(count_) <= count_, "'", kind, "' holds only ", count_,
              " source(s)");
    }
  }
  count_ = options_.count.value_or(count_);
}

void Sources::fill(const Field<double>& batch, int first) const {
  const Coordinate position = options_.position.value_or(Coordinate{});
  if (file_) {
    file_->read(batch, first);
  } else if (options_.kind == "point") {
    set_point_sources(batch, position, first);
  } else if (options_.kind == "wall") {
    set_wall_sources(batch, position[kTime], first);
  } else {
    fill_z2_noise(batch, {seed_, kFirstNoiseStream + first});
  }
}

std::string Sources::describe() const {
  if (file_) return "file " + detail::printable(options_.kind);
  if (options_.kind == "noise") return fmt::format("noise of seed {}", seed_);
  return options_.kind + " at " + to_text(options_.position.value_or(Coordinate{}));
}

}  // namespace latko::cli
