#include <sys/resource.h>

#include <csignal>
#include <random>

#include <nlohmann/json.hpp>

#include <latko/core/profile.hpp>
#include <latko/hmc/run.hpp>
#include <latko/io/plaquette.hpp>
#include <latko/io/read_gauge.hpp>
#include <latko/operators/gauge/momenta.hpp>

#include "hmc/terms.hpp"
#include "run/checkpoint_pace.hpp"
#include "support/files.hpp"
#include "support/operator_checks.hpp"

namespace latko::test {
namespace {

using Json = nlohmann::json;

Json grid_values(const char* key) {
  return Json::parse(read_file(source_path("tests/reference/grid.json"))).at(key);
}

GaugeField shipped_field(const std::string& name) {
  const bool fits = name == "su3_a.nersc" || world().size() != 3;
  return read_gauge(source_path("data/" + name), fits ? world() : alone());
}

std::shared_ptr<GaugeAction> gauge_action(const GaugeField& gauge, const Json& entry) {
  return std::make_shared<GaugeAction>(
      gauge.geometry(),
      GaugeActionParameters{gauge_action_names().at(entry["action"]), entry["beta"]});
}

void expect_close(double actual, double expected) {
  EXPECT_NEAR(actual, expected, 1e-8 * std::abs(expected));
}

TEST(GaugeActions, AgreeWithGridAndMilc) {
  const Json cases = grid_values("gauge_actions");
  ASSERT_EQ(cases.size(), 6);
  for (const Json& entry : cases) {
    const GaugeField gauge = shipped_field(entry["gauge"]);
    expect_close(gauge_action(gauge, entry)->action(gauge), entry["expect"]["value"]);
  }
  const GaugeField gauge = shipped_field("su3_a.nersc");
  expect_close(GaugeAction(gauge.geometry(),
                           GaugeActionParameters{GaugeActionKind::one_loop_symanzik, 7.4, 0.89, 3})
                   .action(gauge),
               36713.5113178385);
}

// The action is linear in c1, so two that agree with Grid give any other.
TEST(GaugeActions, Dbw2LiesOnTheLineThroughWilsonAndIwasaki) {
  const GaugeField gauge = shipped_field("su3_a.nersc");
  const auto value = [&](const char* name) {
    return gauge_action(gauge, {{"action", name}, {"beta", 0.87}})->action(gauge);
  };
  expect_close(value("dbw2"),
               value("wilson") + 1.4067 / 0.331 * (value("iwasaki") - value("wilson")));
}

TEST(MolecularDynamics, AgreesWithGridFromRest) {
  const Json cases = grid_values("molecular_dynamics");
  ASSERT_EQ(cases.size(), 2);
  for (const Json& entry : cases) {
    const GaugeField gauge = shipped_field(entry["gauge"]);
    const auto term = gauge_action(gauge, entry);
    const Field<double> momenta(gauge.geometry(), gauge.links().shape());
    MolecularDynamics dynamics({Integrator::leapfrog, entry["length"], entry["steps"]});
    dynamics.add({"gauge", term});
    const double before = term->action(gauge);
    dynamics.integrate(gauge, momenta);
    expect_close(plaquette(gauge), entry["expect"]["plaquette"]);
    expect_close(kinetic_energy(momenta), entry["expect"]["kinetic"]);
    expect_close(kinetic_energy(momenta) + term->action(gauge) - before, entry["expect"]["dh"]);
  }
}

TEST(MolecularDynamics, IsReversibleAndOfItsOrderOnNestedScales) {
  const GaugeField gauge = weak_random_gauge({world(), {4, 2, 2, 24}}, 2, 0.3, {1});
  const auto start = copy_of<double>(gauge.links());
  const Field<double> momenta(gauge.geometry(), start.shape());
  const std::vector<Term> terms{
      {"fast", std::make_shared<GaugeAction>(gauge.geometry(), Loops{2}), 5},
      {"slow", std::make_shared<GaugeAction>(gauge.geometry(), Loops{0, -0.4}), 1},
      {"middle", std::make_shared<GaugeAction>(gauge.geometry(), Loops{0, 0, 0.3}), 3}};
  const auto energy = [&] {
    double sum = kinetic_energy(momenta);
    for (const Term& term : terms) sum += term.action->action(gauge);
    return sum;
  };
  const auto change_with = [&](Integrator integrator, int steps) {
    MolecularDynamics dynamics({integrator, 0.1, steps});
    for (const Term& term : terms) dynamics.add(term);
    // The leading term of a single change may happen to be small.
    double squares = 0;
    for (std::uint64_t seed = 4; seed < 8; ++seed) {
      draw_momenta(momenta, {seed});
      const double before = energy();
      dynamics.integrate(gauge, momenta);
      squares += std::pow(energy() - before, 2);
      axpby(momenta, 0, momenta, -1);
      dynamics.integrate(gauge, momenta);
      EXPECT_LT(relative_error(gauge.links(), start), 1e-13);
    }
    return std::sqrt(squares);
  };
  for (const auto& [integrator, gain] :
       {std::pair(Integrator::leapfrog, 4), std::pair(Integrator::omelyan, 4),
        std::pair(Integrator::force_gradient, 16)})
    EXPECT_NEAR(change_with(integrator, 2) / change_with(integrator, 4) / gain, 1, 0.05)
        << name_in(integrator_names(), integrator);
}

TEST(Momenta, OfAnySizeKeepTheLinksInTheGroupAndAddUp) {
  for (const int colors : {2, 3}) {
    const GaugeField once = random_gauge(small_geometry(), colors, {1});
    const GaugeField often = random_gauge(once.geometry(), colors, {1});
    const Field<double> momenta(once.geometry(), once.links().shape());
    draw_momenta(momenta, {2});
    const double components =
        4.0 * static_cast<double>(once.geometry().volume()) * (colors * colors - 1);
    EXPECT_NEAR(kinetic_energy(momenta), components / 2, 3 * std::sqrt(components / 2));
    move_links(once, momenta, 10);
    for (int i = 0; i < 100; ++i) move_links(often, momenta, 0.1);
    EXPECT_LT(distance_from_group(once), 1e-13);
    EXPECT_LT(relative_error(once.links(), often.links()), 1e-13);
  }
}

MarkovChain chain_of(const TermCase& fermions, const GaugeField& gauge, double length = 0.2) {
  MolecularDynamics dynamics({Integrator::omelyan, length, 1});
  dynamics.add({"gauge", std::make_shared<GaugeAction>(gauge.geometry(), Loops{3}), 2});
  dynamics.add({"fermions", fermions.make(gauge)});
  return {gauge, dynamics, 1};
}

class Chains : public testing::TestWithParam<TermCase> {};

INSTANTIATE_TEST_SUITE_P(Terms, Chains, testing::ValuesIn(fermion_cases()),
                         testing::PrintToStringParamName());

// The iterations vary with the volume, so it is the size of a copy that is compared.
TEST_P(Chains, StartColdAndThenNeitherAllocateNorCopyAField) {
  if (world().size() > 1) GTEST_SKIP() << "for one rank";
  TermCase heavy = GetParam();
  for (Action& fermion : heavy.fermions)
    fermion = fermion.with({{"force_tol", 1e-5}, {"action_tol", 1e-5}});
  std::vector<double> bytes_per_copy;
  for (const int extent : {2, 4}) {
    const Geometry geometry(alone(), {4, extent, 2, 4},
                            {std::nullopt, HaloPath::device, {false, false, true, false}});
    MarkovChain chain = chain_of(heavy, GaugeField(geometry, heavy.kind));
    EXPECT_LT(std::abs(chain.advance(false).value().dh), 10);
    chain.advance(false);
    const Profile before = profile();
    chain.advance(false);
    const Profile after = profile();
    EXPECT_EQ(after.allocations, before.allocations);
    EXPECT_EQ(after.host_to_device.bytes, before.host_to_device.bytes);
    bytes_per_copy.push_back(
        static_cast<double>(after.device_to_host.bytes - before.device_to_host.bytes) /
        static_cast<double>(after.device_to_host.count - before.device_to_host.count));
  }
  EXPECT_LT(bytes_per_copy[0], 40);
  EXPECT_NEAR(bytes_per_copy[1] / bytes_per_copy[0], 1, 0.2);
}

TEST(Chain, RepeatsATrajectoryWhoseSpectrumLeftTheRange) {
  const TermCase one{"", 2, {Fermion("wilson", 1, 0)}};
  MarkovChain chain = chain_of(one, random_gauge(small_geometry(), 2, {1}));
  chain.advance(true);
  ActionTerm& term = *chain.terms()[1].action;
  Scalars state = term.state();
  const double low = state[0];
  state[0] = 100 * low;
  term.restore(state);
  std::vector<std::string> notes;
  const ChainCallbacks callbacks{nullptr, [&](const std::string& note) { notes.push_back(note); }};
  EXPECT_EQ(chain.advance(false, callbacks).value().number, 2);
  ASSERT_EQ(notes.size(), 1);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "trajectory 2 is repeated", notes[0]);
  EXPECT_LE(term.state()[0], low);

  // The range is frozen after the warm-up, and follows the spectrum during it.
  state = term.state();
  chain.advance(false, callbacks);
  EXPECT_EQ(term.state(), state);
  state[0] = state[2] = 1e-4 * low;
  term.restore(state);
  chain.advance(true, callbacks);
  EXPECT_LT(term.state()[0], 2e-5 * low);
}

TEST(Chain, KeepsItsLinksIfATrajectoryIsRejectedOrGivenUp) {
  MarkovChain chain = chain_of({"", 3, {}}, weak_random_gauge(small_geometry(), 3, 0.1, {1}), 5);
  const auto before = copy_to_host(chain.gauge().links());
  EXPECT_FALSE(chain.advance(false, {[](int /*step*/) { return false; }}).has_value());
  EXPECT_FALSE(chain.advance(false).value().accepted);
  EXPECT_TRUE(copy_to_host(chain.gauge().links()) == before);
  EXPECT_TRUE(chain.advance(true).value().accepted);
  EXPECT_EQ(chain.history().size(), 2);
}

// At small β the plaquette of SU(2) is I₂(β) / I₁(β), up to terms in β⁵.
TEST(Run, GivesTheStrongCouplingPlaquette) {
  RunSettings settings;
  settings.size = {4, 4, 4, 4};
  settings.colors = 2;
  settings.gauge.beta = 0.5;
  settings.md = {Integrator::leapfrog, 1.2, 4};
  settings.trajectories = 1500;
  settings.warmup = 20;
  const RunResult result = run_hmc(settings, alone());
  EXPECT_LT(result.acceptance, 0.9);
  EXPECT_LT(result.plaquette.error, 1e-3);
  EXPECT_NEAR(result.plaquette.mean, std::cyl_bessel_i(2, 0.5) / std::cyl_bessel_i(1, 0.5),
              3 * result.plaquette.error);
  EXPECT_NEAR(result.exp_minus_dh.mean, 1, 3 * result.exp_minus_dh.error);
}

RunSettings tiny_run(const std::string& checkpoint, int trajectories) {
  RunSettings settings;
  settings.size = {2, 2, 2, 2};
  settings.colors = 2;
  settings.gauge.beta = 1;
  settings.md = {Integrator::leapfrog, 0.1, 1};
  settings.trajectories = trajectories;
  settings.warmup = 0;
  settings.checkpoint = checkpoint;
  return settings;
}

TEST(Run, KeepsItsFinishedTrajectoriesWhenAnErrorEndsIt) {
  const TemporaryFolder folder;
  std::string path = folder / "c.h5";
  MPI_Bcast(path.data(), static_cast<int>(path.size()), MPI_CHAR, 0, world().handle());
  RunSettings settings = tiny_run(path, 9);
  settings.size[kTime] = 24;
  RunOptions options;
  int made = 0;
  options.on_trajectory = [&](const Trajectory& /*trajectory*/) { ++made; };
  options.callbacks.proceed = [&](int /*step*/) {
    if (made == 4) throw ConvergenceError("a solve failed");
    return true;
  };
  EXPECT_EQ(error_of<ConvergenceError>([&] { run_hmc(settings, world(), options); }),
            "a solve failed");
  EXPECT_EQ(read_checkpoint(path, world()).history.size(), 4);
  world().barrier();
}

TEST(Checkpoint, IsPutOffWhileItsHistoryWouldCostMoreThanTheTrajectories) {
  detail::CheckpointPace pace(10);
  EXPECT_FALSE(pace.is_due(9, false, world()));
  EXPECT_TRUE(pace.is_due(10, false, world()));
  pace.has_written(0);
  EXPECT_FALSE(pace.is_due(100000000, false, world()));
  EXPECT_TRUE(pace.is_due(11, false, world())) << "it is still owed";
}

TEST(Checkpoint, OfVersion1GetsItsWarmUpFromTheMetropolisTest) {
  const auto warm_ups = [](int claimed) {
    const Checkpoint stored = read_checkpoint(
        source_path("tests/cli/stored/checkpoint-version-1-cold.h5"), alone(), {}, claimed);
    return std::count_if(stored.history.begin(), stored.history.end(),
                         std::mem_fn(&Trajectory::is_warm_up));
  };
  // It was made with a warm-up of 2, and its third trajectory was rejected.
  for (const int claimed : {0, 2, 100}) EXPECT_EQ(warm_ups(claimed), 2);
}

TEST(Statistics, FindTheTransient) {
  std::vector<double> series(200);
  for (int i = 0; i < 200; ++i) series[i] = std::exp(-0.2 * i) + (i % 2 == 0 ? 0.01 : -0.01);
  EXPECT_NEAR(static_cast<double>(transient_of(series)), 23, 5);
  EXPECT_EQ(transient_of({}), 0);
}

// x ← a x + noise has the time (1 + a) / (2 (1 − a)).
TEST(Statistics, AllowForAutocorrelation) {
  constexpr double kCount = 40000;
  std::mt19937 random(1);  // NOLINT: the series must repeat
  for (const double a : {0.0, 0.9}) {
    std::vector<double> series{0};
    while (static_cast<double>(series.size()) < kCount)
      series.push_back(a * series.back() + (random() % 2 == 0 ? 1 : -1));
    const Estimate estimate = estimate_mean(series);
    EXPECT_NEAR(estimate.autocorrelation_time * 2 * (1 - a) / (1 + a), 1, 0.2);
    EXPECT_NEAR(estimate.error * (1 - a) * std::sqrt(kCount), 1, 0.1);
  }
  EXPECT_EQ(estimate_mean({2, 2, 2}).error, 0);
  EXPECT_TRUE(std::isnan(estimate_mean({2}).error) && std::isnan(estimate_mean({}).mean));
}

TEST(Checkpoint, SurvivesAFullDisk) {
  if (world().size() > 1) GTEST_SKIP() << "the limit would reach MPI's own files";
  const TemporaryFolder folder;
  const Geometry geometry(alone(), {4, 4, 4, 4});
  Checkpoint checkpoint{random_gauge(geometry, 3, {1}),
                        {"a", "b"},
                        ~std::uint64_t{0},
                        {{1, 0.5, 0.6, true}},
                        {{}, {1, 2}}};
  write_checkpoint(folder / "c.h5", checkpoint);
  checkpoint.history.push_back({2, 0, 0, false});
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  for (const rlim_t bytes : {0, 500, 5000, 15000, 100000}) {
    const rlimit small{bytes, usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
    const std::string message = error_of([&] { write_checkpoint(folder / "c.h5", checkpoint); });
    setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "cannot write", message);
  }
  static_cast<void>(std::signal(SIGXFSZ, handler));
  const Checkpoint stored = read_checkpoint(folder / "c.h5", alone());
  EXPECT_EQ(stored.history.size(), 1);
  EXPECT_EQ(stored.key, checkpoint.key);
  EXPECT_EQ(stored.states, checkpoint.states);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / ""), {}), 1);
}

}  // namespace
}  // namespace latko::test
