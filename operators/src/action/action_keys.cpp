// The table of an action's keys.

#include <cmath>

#include <latko/operators/action.hpp>
#include <latko/operators/hop/boundary.hpp>
#include <latko/operators/mobius.hpp>
#include <latko/operators/slice_matrix.hpp>
#include <latko/operators/smearing/unitarizer.hpp>
#include <latko/operators/wilson.hpp>

namespace latko {
namespace {

using detail::require;
using Type = ActionKey::Type;
using Names = std::vector<std::string>;

constexpr int kMostSubsteps = 1000000;

/// Lets an entry name the members in which it is unusual.
struct Key : ActionKey {
  Key(const char* key, Type kind, ActionValue value, const char* meaning)
      : ActionKey{key, kind, std::move(value), meaning} {}

  template <class T>
  Key& set(T ActionKey::*member, std::decay_t<T> value) {
    this->*member = std::move(value);
    return *this;
  }
  Key& one_of(Names choices) { return set(&Key::words, std::move(choices)); }
  Key& within(int low, int high) { return set(&Key::least, low).set(&Key::most, high); }
  Key& only_for(Names names) { return set(&Key::actions, std::move(names)); }
  Key& required() { return set(&Key::is_required, true); }
  Key& for_hmc() { return set(&Key::is_for_hmc, true); }
  Key& tuning() { return set(&Key::is_physics, false); }
  Key& checked_by(decltype(check) function) { return set(&Key::check, function); }
  Key& sets(const char* key, decltype(convert) function) {
    return set(&Key::alias_of, key).set(&Key::convert, function);
  }
};

ActionValue mass_of(const ActionValue& kappa) { return mass_from_kappa(kappa.numbers[0]); }

ActionValue theta_of(const ActionValue& boundary) {
  const Scalars& signs = boundary.numbers;
  check_boundary({signs[0], signs[1], signs[2], signs[3]});
  Scalars theta;
  for (const double sign : signs) theta.push_back(sign < 0 ? 1 : 0);
  return theta;
}

std::unique_ptr<SiteDiagonal<double>> wilson_diagonal(const GaugeField& gauge,
                                                      const Action& action) {
  return make_diagonal(gauge, {action.real("mass"), action.real("csw"), action.hop(),
                               action.real("mu"), action.real("c_f")});
}

void check_flavors(const Action& action) {
  const double flavors = action.real("flavors");
  require(flavors >= 0.5 && flavors <= 64 && 2 * flavors == std::floor(2 * flavors),
          "'flavors' must be a whole number from 1 to 64, or a multiple of 0.5 for a real "
          "representation, not {}",
          flavors);
}

void check_rep(const Action& action) {
  require(!action.is_staggered() || action.word("rep") == "fundamental",
          "staggered fermions are for fundamental SU(3)");
}

constexpr std::size_t kMostHasenbuschMasses = 32;

void check_hasenbusch(const Action& action) {
  require(action.list("hasenbusch").size() <= kMostHasenbuschMasses,
          "there may be up to {} Hasenbusch masses", kMostHasenbuschMasses);
  double lighter = action.real("mass");
  for (const double mass : action.list("hasenbusch")) {
    require(mass > lighter || (mass == lighter && !action.list("hasenbusch_mu").empty()),
            "each Hasenbusch mass must be above the one before, but {} follows {}", mass, lighter);
    lighter = mass;
  }
}

void check_hasenbusch_mu(const Action& action) {
  const Scalars& masses = action.list("hasenbusch");
  const Scalars& twisted = action.list("hasenbusch_mu");
  require(twisted.size() <= kMostHasenbuschMasses, "there may be up to {} Hasenbusch masses",
          kMostHasenbuschMasses);
  require(twisted.empty() || masses.empty() || twisted.size() == masses.size(),
          "'hasenbusch_mu' takes a number for each of the {} in 'hasenbusch', not {}",
          masses.size(), twisted.size());
  const std::vector<Action::Rung> rungs = action.rungs();
  for (std::size_t i = 0; i < twisted.size(); ++i) {
    const double rise = std::abs(twisted[i]) - std::abs(rungs[i].mu);
    require(rise > 0 || (rise == 0 && rungs[i + 1].mass > rungs[i].mass),
            "each Hasenbusch twisted mass must be larger than the one before, but {} follows {}",
            twisted[i], rungs[i].mu);
  }
}

void check_hasenbusch_substeps(const Action& action) {
  const Scalars& substeps = action.list("hasenbusch_substeps");
  const std::size_t masses = action.rungs().size() - 1;
  require(substeps.empty() || substeps.size() == masses,
          "'hasenbusch_substeps' takes a number for each of the {} Hasenbusch mass(es), not {}",
          masses, substeps.size());
  for (const double steps : substeps) {
    require(steps == std::floor(steps) && steps >= 1 && steps <= kMostSubsteps,
            "each of 'hasenbusch_substeps' must be a whole number from 1 to {}, not {}",
            kMostSubsteps, steps);
  }
}

void check_tolerance(double tolerance) {
  require(tolerance > 0 && tolerance < 1, "a tolerance must lie between 0 and 1, not {}",
          tolerance);
}

}  // namespace

// Checkpoints store the keys in this order, so a new one may go anywhere but none may move.
const std::vector<ActionKey>& action_keys() {
  constexpr MobiusParameters kMobius{};
  static const std::vector<ActionKey> keys{
      Key("action", Type::word, "wilson", "The fermion action")
          .one_of({"wilson", "clover", "mobius", "staggered", "hisq"}),
      Key("flavors", Type::real, 2, "Dirac flavours").for_hmc().checked_by(check_flavors),
      Key("mass", Type::real, 0, "The bare quark mass m").required(),
      Key("kappa", Type::real, {}, "Sets the mass through kappa = 1 / (2 m + 8)")
          .only_for({"wilson", "clover"})
          .sets("mass", mass_of),
      Key("rep", Type::word, "fundamental", "The fermions' representation")
          .one_of(words_in(representation_names()))
          .checked_by(check_rep),
      Key("stout_steps", Type::integer, 0, "Stout steps on the links that the fermions see")
          .within(0, 100),
      Key("stout_rho", Type::real, StoutParameters{}.rho, "The weight of each staple in those")
          .set(&Key::needs, "stout_steps"),
      Key("csw", Type::real, 0, "The clover coefficient")
          .only_for({"clover"})
          .required()
          .set(&Key::diagonal, wilson_diagonal),
      Key("mu", Type::real, 0, "The twisted mass, which adds i mu gamma5")
          .only_for({"wilson", "clover"})
          .set(&Key::diagonal, wilson_diagonal),
      Key("c_f", Type::real, 1, "The improvement coefficient of quarks at open boundaries")
          .only_for({"wilson", "clover"})
          .set(&Key::diagonal, wilson_diagonal),
      Key("naik_epsilon", Type::real, 0, "HISQ's correction to the Naik term").only_for({"hisq"}),
      Key("ls", Type::integer, kMobius.ls, "The extent of Mobius's fifth dimension")
          .within(2, kMostSlices)
          .only_for({"mobius"}),
      Key("m5", Type::real, kMobius.m5, "The domain-wall height")
          .only_for({"mobius"})
          .checked_by([](const Action& action) { check_domain_wall_height(action.real("m5")); }),
      Key("b5", Type::real, kMobius.b5, "Mobius's b; Shamir's is 1").only_for({"mobius"}),
      Key("c5", Type::real, kMobius.c5, "Mobius's c; Shamir's is 0").only_for({"mobius"}),
      Key("theta", Type::list, {0, 0, 0, 1}, "The boundary phases exp(i pi theta)"),
      Key("boundary", Type::list, {1, 1, 1, -1}, "The boundary phases, each 1 or -1")
          .sets("theta", theta_of),
      Key("recon", Type::word, "auto", "Reals stored for an SU(3) link")
          .one_of(words_in(recon_names()))
          .tuning(),
      Key("hasenbusch", Type::list, {}, "Heavier masses, in rising order")
          .for_hmc()
          .tuning()
          .checked_by(check_hasenbusch),
      Key("hasenbusch_mu", Type::list, {}, "Larger twisted masses, in rising order")
          .only_for({"wilson", "clover"})
          .for_hmc()
          .tuning()
          .checked_by(check_hasenbusch_mu),
      Key("force_tol", Type::real, 1e-7, "Of a force's solves and rational approximations")
          .for_hmc()
          .tuning()
          .checked_by([](const Action& action) { check_tolerance(action.real("force_tol")); }),
      Key("action_tol", Type::real, 1e-10, "The same for the action and the refresh")
          .for_hmc()
          .tuning()
          .checked_by([](const Action& action) { check_tolerance(action.real("action_tol")); }),
      Key("substeps", Type::integer, 1, "Steps for each outer step")
          .within(1, kMostSubsteps)
          .for_hmc()
          .tuning(),
      Key("hasenbusch_substeps", Type::list, {}, "The same for the factor of each Hasenbusch mass")
          .for_hmc()
          .tuning()
          .checked_by(check_hasenbusch_substeps),
      Key("sloppy", Type::word, "single", "The precision of the iterations")
          .one_of({"double", "single"})
          .for_hmc()
          .tuning(),
      Key("solver", Type::word, "auto", "The method of the solves for two flavours")
          .one_of({"auto", "cg", "multigrid"})
          .only_for({"wilson", "clover"})
          .for_hmc()
          .tuning(),
      Key("force_filter", Type::real, kUsualForceFilter, "The filter of HISQ's force; 0 for none")
          .only_for({"hisq"})
          .for_hmc()
          .tuning()
          .checked_by([](const Action& action) {
            require(action.real("force_filter") >= 0, "the force filter must not be negative");
          })};
  return keys;
}

const std::map<std::string, Representation>& representation_names() {
  static const std::map<std::string, Representation> names{
      {"fundamental", Representation::fundamental},
      {"adjoint", Representation::adjoint},
      {"symmetric", Representation::symmetric},
      {"antisymmetric", Representation::antisymmetric}};
  return names;
}

const std::map<std::string, TimeBoundary>& time_boundary_names() {
  static const std::map<std::string, TimeBoundary> names{{"periodic", TimeBoundary::periodic},
                                                         {"open", TimeBoundary::open}};
  return names;
}

const std::map<std::string, Recon>& recon_names() {
  static const std::map<std::string, Recon> names{
      {"auto", Recon::automatic}, {"18", Recon::whole},          {"13", Recon::two_rows_and_phase},
      {"12", Recon::two_rows},    {"9", Recon::eight_and_phase}, {"8", Recon::eight}};
  return names;
}

const std::map<std::string, Precision>& precision_names() {
  static const std::map<std::string, Precision> names{
      {"double", Precision::float64}, {"single", Precision::float32}, {"half", Precision::fixed16}};
  return names;
}

}  // namespace latko
