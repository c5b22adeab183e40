// Propagators from several positions, and the mean of their correlators.

#include <latko/core/profiler.hpp>
#include <latko/operators/gauge/gauge_copy.hpp>
#include <latko/operators/propagator.hpp>

#include "hadron_settings.hpp"

namespace latko::detail {
namespace {

/// The work on one configuration.
class HadronRun {
 public:
  HadronRun(const HadronSettings& settings, const GaugeField& gauge, std::uint64_t seed)
      : settings_(settings),
        choice_(settings.choice),
        quarks_(settings.quarks),
        gauge_(gauge),
        seed_(seed),
        options_(quarks_.solve) {
    if (choice_.source == SourceKind::wall) {
      gauge_ = copy_of(gauge);
      fix_gauge(gauge_, settings.fixing);
    }
    const Action& action = quarks_.actions[0];
    if (choice_.smears()) links_.emplace(gauge_, action.hop(), choice_.smear_links);
    FieldShape shape = action.is_staggered()
                           ? staggered_shape()
                           : spinor_shape(dimension_of(action.hop().rep, gauge.group()));
    shape.vectors = shape.reals / 2;
    // A solver takes the memory that it finds free, so these come first.
    for (std::size_t i = 0; i < quarks_.actions.size(); ++i)
      propagators_.emplace_back(gauge.geometry(), shape, "propagator");
    if (!has_midpoint(action)) return;
    options_.on_batch = [this](const Field<double>& x) {
      add(kMidpoint + quarks_.suffix(mass_, mass_),
          observable_of(counted_from(position_[kTime], midpoint_correlator(x))));
    };
  }

  Observables complete() {
    Observable positions{{}, {static_cast<std::uint64_t>(settings_.sources), kDimensions}};
    for (int number = 0; number < settings_.sources; ++number) {
      position_ = position(number);
      for (const int x : position_.elements) positions.values.push_back(x);
      const DilutedSource source(gauge_.geometry(), propagators_[0].shape(), choice_.source,
                                 position_, {seed_, static_cast<std::uint32_t>(number)});
      if (links_) source.smear(*links_, choice_.smear_source);
      for (mass_ = 0; mass_ < propagators_.size(); ++mass_) propagate(source);
      contract();
    }
    found_["positions"] = positions;
    if (gauge_.is_open())
      found_[kSlicesAhead] = {{gauge_.geometry().size()[kTime] - 1.0 - position_[kTime]}};
    return found_;
  }

 private:
  /// Random ones are anywhere in space. In time they are evenly spaced, if it is periodic.
  Coordinate position(int number) const {
    const Coordinate& size = gauge_.geometry().size();
    const auto draw = [&](int stream, int extent) {
      return static_cast<int>(
          extent * (1 - random_uniform({seed_ + 1, static_cast<std::uint32_t>(stream)})));
    };
    Coordinate x = usual_position(gauge_.boundary());
    if (settings_.has_random_positions) {
      for (int i = 0; i < 3; ++i) x[i] = draw(kDimensions * number + i, size[i]);
      if (!gauge_.is_open())
        x[kTime] =
            (draw(kTime, size[kTime]) + number * size[kTime] / settings_.sources) % size[kTime];
    } else if (!settings_.positions.empty()) {
      x = settings_.positions[number];
    }
    return choice_.source == SourceKind::point ? x : Coordinate{0, 0, 0, x[kTime]};
  }

  /// To the mean over the positions.
  void add(const std::string& name, const Observable& part) {
    Observable& sum = found_[name];
    if (sum.values.empty()) sum = {Scalars(part.values.size(), 0.0), part.shape, part.is_complex};
    for (std::size_t i = 0; i < sum.values.size(); ++i)
      sum.values[i] += part.values[i] / settings_.sources;
  }

  /// Only one mass has a solver at a time, and hands any multigrid set-up on to the next.
  void make_solver() {
    if (solver_ && propagators_.size() == 1) return;
    if (solver_) options_.multigrid = solver_->multigrid();
    solver_.reset();
    sources_ = {};
    dirac_.reset();
    dirac_ = make_dirac(gauge_, quarks_.actions[mass_]);
    solver_.emplace(*dirac_, propagators_[0].vectors(), options_);
    sources_ =
        Field<double>(gauge_.geometry(), dirac_->physical_shape(solver_->batch()), "sources");
  }

  void propagate(const DilutedSource& source) {
    make_solver();
    const Field<double>& s = propagators_[mass_];
    const int batch = sources_.vectors();
    for (int first = 0; first < s.vectors(); first += batch) {
      const Field<double> sources = sources_.subset(0, std::min(batch, s.vectors() - first));
      source.fill(sources, first);
      const Solution solution = solver_->solve(sources);
      record_solve(found_, solution);
      copy(s.subset(first, sources.vectors()), solution.x);
    }
    const std::string suffix = quarks_.suffix(mass_, mass_);
    if (settings_.has_pcac() || has_midpoint(quarks_.actions[0]))
      add(kLocalPion + suffix, observable_of(counted_from(position_[kTime], pion_correlator(s))));
    if (settings_.has_pcac()) {
      add(kLocalAxial + suffix, observable_of(meson_correlators(s, s, meson_named("gtg5:g5"),
                                                                {Momentum{}}, position_)[0]));
    }
    const Region region("smearing");
    for (int first = 0; first < s.vectors() && links_; first += batch) {
      const int count = std::min(batch, s.vectors() - first);
      links_->apply(s.subset(first, count), choice_.smear_sink, sources_.subset(0, count));
    }
  }

  void contract() {
    const Region region("contractions");
    for (std::size_t i = 0; i < propagators_.size(); ++i) {
      for (std::size_t j = i; j < propagators_.size(); ++j) {
        for (const Meson& meson : choice_.mesons) {
          const auto correlators = meson_correlators(propagators_[i], propagators_[j], meson,
                                                     choice_.momenta, position_);
          for (std::size_t n = 0; n < correlators.size(); ++n) {
            add(meson.name + quarks_.suffix(i, j) + momentum_suffix(choice_.momenta[n]),
                observable_of(correlators[n]));
          }
        }
      }
      for (const Baryon& baryon : choice_.baryons) {
        add(baryon.name + quarks_.suffix(i, i),
            observable_of(baryon_correlator(propagators_[i], baryon, position_,
                                            quarks_.actions[i].hop().boundary)));
      }
    }
  }

  const HadronSettings& settings_;
  const HadronChoice& choice_;
  const Quarks& quarks_;
  GaugeField gauge_;
  std::uint64_t seed_;
  SolveOptions options_;
  std::optional<QuarkSmearing> links_;
  std::vector<Field<double>> propagators_;
  std::unique_ptr<EvenOddOperator> dirac_;
  std::optional<Solver> solver_;
  Field<double> sources_;
  Coordinate position_{};
  std::size_t mass_ = 0;
  Observables found_;
};

class Hadrons : public Measurement {
 public:
  explicit Hadrons(const RunTable& table) : table_(table), hadrons_(table) {
    settings = hadrons_.text;
  }

  void check(const Coordinate& size, GaugeKind kind) const override {
    table_.checked([&] { check_hadrons(hadrons_.choice, hadrons_.quarks.actions[0], kind.group); });
    if (hadrons_.choice.source == SourceKind::wall && !kind.group.is_special_unitary())
      table_.refuse("source", "a wall needs the gauge fixed, which is for SU(N); take a z2 source");
    hadrons_.quarks.check(table_, kind);
    for (const Coordinate& x : hadrons_.positions)
      table_.checked("positions", [&] { check_position(x, size); });
    if (kind.is_open()) return check_open(size);
    if (hadrons_.fit && hadrons_.fit->first >= size[kTime] / 2) {
      table_.refuse("fit", formatted("a fit must begin before the middle of the lattice, at {}",
                                     size[kTime] / 2));
    }
  }

  Observables measure(const GaugeField& gauge, std::uint64_t seed) const override {
    return HadronRun(hadrons_, gauge, seed).complete();
  }

  void summarize(Summary& summary, const Samples& samples) const override {
    summarize_hadrons(summary, samples, hadrons_);
  }

 private:
  /// A correlator then depends on the time of its source, so those of one mean must agree in it.
  void check_open(const Coordinate& size) const {
    const std::vector<Coordinate>& positions = hadrons_.positions;
    const int time = positions.empty() ? 1 : positions[0][kTime];
    const auto differs = [&](const Coordinate& x) { return x[kTime] != time; };
    if (time < 1 || time > size[kTime] - 2 ||
        std::any_of(positions.begin(), positions.end(), differs)) {
      table_.refuse(
          "positions",
          formatted("with open boundaries, all positions must have one time, from 1 to {}",
                    size[kTime] - 2));
    }
    if (hadrons_.choice.source == SourceKind::wall && hadrons_.sources > 1)
      table_.refuse("positions",
                    "with open boundaries all sources have one time, so there is only one wall");
    if (hadrons_.fit && hadrons_.fit->second > size[kTime] - 3 - time)
      table_.refuse("fit", formatted("a fit must end before the open boundary, by {}",
                                     size[kTime] - 3 - time));
  }

  RunTable table_;
  HadronSettings hadrons_;
};

}  // namespace

MeasurementKind hadrons_kind() {
  RunTable::Names keys = Quarks::keys();
  keys.insert(keys.end(), {"source", "positions", "mesons", "momenta", "baryons", "smear_source",
                           "smear_sink", "smear_links", "fix_tolerance", "fix_max_iterations",
                           "fix_overrelaxation", "fit", "c_a"});
  return {keys, read_as<Hadrons>};
}

}  // namespace latko::detail
