#include <numeric>

#include <nlohmann/json.hpp>

#include <latko/core/detail/runtime/broadcast_text.hpp>
#include <latko/core/profile.hpp>
#include <latko/io/plaquette.hpp>
#include <latko/io/read_gauge.hpp>
#include <latko/operators/propagator.hpp>
#include <latko/operators/stout.hpp>
#include <latko/operators/wilson.hpp>

#include "bindings/handles.hpp"
#include "support/files.hpp"
#include "support/lattices.hpp"

namespace latko::test {
namespace {

using Values = std::vector<double>;
using FieldHandle = std::shared_ptr<latko_field>;

class CLattice : public testing::Test {
 protected:
  void SetUp() override {
    latko_gauge* links = nullptr;
    latko_lattice* sites = nullptr;
    ok(latko_gauge_read(&links, &sites, LATKO_MADE(context, world().handle()).get(), path.c_str(),
                        nullptr));
    gauge = {links, latko_gauge_destroy};
    lattice = {sites, latko_lattice_destroy};
  }

  FieldHandle field(int kind, int vectors = 1, int slices = 1) const {
    const latko_field_options options{sizeof options, kind, 0, vectors, slices};
    return LATKO_MADE(field, lattice.get(), &options);
  }

  /// A handle with the content of a field of the same lattice.
  FieldHandle handle_for(const Field<double>& content) const {
    const FieldShape& shape = content.shape();
    FieldHandle handle =
        field(shape.reals == 6 ? LATKO_COLOR_VECTORS : LATKO_SPINORS, shape.vectors, shape.slices);
    const Values values = copy_to_host(content);
    ok(latko_field_load(handle.get(), values.data(), count(values), nullptr));
    return handle;
  }

  Field<double> content_of(const FieldHandle& handle, const FieldShape& shape) const {
    const Field<double> content(twin.geometry(), shape);
    Values values(static_cast<std::size_t>(content.local_reals()));
    ok(latko_field_store(values.data(), count(values), handle.get(), nullptr));
    copy_from_host(content, values);
    return content;
  }

  FieldHandle noise(const FieldShape& shape) const {
    return handle_for(random_field(twin.geometry(), shape, 5));
  }

  static std::int64_t count(const Values& values) {
    return static_cast<std::int64_t>(values.size());
  }

  static double dot(const FieldHandle& a, const FieldHandle& b) {
    double product = 0;
    ok(latko_field_dot(&product, a.get(), b.get()));
    return product;
  }

  /// |a − b| / |b|. It overwrites a.
  static double difference(const FieldHandle& a, const FieldHandle& b) {
    ok(latko_field_axpby(a.get(), -1, b.get(), 1));
    return std::sqrt(dot(a, a) / dot(b, b));
  }

  static latko_dirac_options fermion(int action, double mass) {
    auto options = defaults<latko_dirac_options>();
    options.action = action;
    options.mass = mass;
    return options;
  }

  std::string path = source_path("data/su3_a.nersc");
  GaugeField twin = read_gauge(path, world());
  std::shared_ptr<latko_gauge> gauge;
  std::shared_ptr<latko_lattice> lattice;
  latko_solve_options tight{sizeof tight, 1e-12, 0, 0, 0, 0, 0, {}, 0, 0, nullptr, nullptr};
  latko_solve_report report = defaults<latko_solve_report>();
};

nlohmann::json expected_in(const std::string& list, const std::string& name) {
  const auto file = nlohmann::json::parse(read_file(source_path("tests/reference/" + list)));
  for (const auto& entry : file["cases"]) {
    if (entry["name"] == name) return entry["expect"];
  }
  throw Error("there is no case " + name);
}

nlohmann::json expected_by_milc(const std::string& name) { return expected_in("milc.json", name); }

TEST_F(CLattice, GivesMilcsLinksAndItsPionForEachMass) {
  const FieldHandle fat = field(LATKO_LINKS);
  const FieldHandle long_links = field(LATKO_LINKS);
  ok(latko_hisq_links(fat.get(), long_links.get(), nullptr, gauge.get(), -0.15));
  EXPECT_NEAR(dot(fat, fat) / (12 * 2304), expected_by_milc("links-eps-0.15")["fat"]["norm"],
              1e-10);

  const latko_dirac_options options = fermion(LATKO_STAGGERED, 0.6);
  const auto dirac = made(latko_dirac_create_from_links, latko_dirac_destroy, fat.get(),
                          long_links.get(), &options);
  const Field<double> points(twin.geometry(), staggered_shape(3));
  set_point_sources(points, {0, 0, 0, 0});
  const FieldHandle light = field(LATKO_COLOR_VECTORS, 3);
  const FieldHandle heavy = field(LATKO_COLOR_VECTORS, 3);
  latko_field* const solutions[] = {heavy.get(), light.get()};
  const double masses[] = {0.6, 0.4};
  ok(latko_solve_masses(solutions, &report, dirac.get(), handle_for(points).get(), 2, masses,
                        &tight));
  const Scalars pion = pion_correlator(content_of(heavy, points.shape()));
  const Scalars expected = expected_by_milc("hisq-m0.6-eps-0.15")["pion"];
  for (std::size_t t = 0; t < pion.size(); ++t) EXPECT_NEAR(pion[t] / expected[t], 1, 1e-8);
  EXPECT_GT(dot(light, light), dot(heavy, heavy));
  EXPECT_BAD_INPUT(latko_dirac_update(dirac.get(), gauge.get()), "make a new one");
}

TEST_F(CLattice, SolvesByGcrAndFromAGuess) {
  const latko_dirac_options options = fermion(LATKO_WILSON, 0.5);
  const auto dirac = LATKO_MADE(dirac, gauge.get(), &options);
  const FieldHandle b = handle_for(random_field(twin.geometry(), spinor_shape(3), 1));
  const FieldHandle x = field(LATKO_SPINORS);
  const FieldHandle image = field(LATKO_SPINORS);
  tight.method = LATKO_GCR;
  ok(latko_solve(x.get(), &report, dirac.get(), b.get(), &tight));
  EXPECT_GT(report.iterations, 0);
  tight.tolerance = 1e-10;
  tight.has_guess = 1;
  ok(latko_solve(x.get(), &report, dirac.get(), b.get(), &tight));
  EXPECT_EQ(report.iterations, 0);
  ok(latko_dirac_apply(image.get(), dirac.get(), x.get(), 0));
  EXPECT_LT(difference(image, b), 1e-12);
  latko_field* const solutions[] = {x.get()};
  EXPECT_BAD_INPUT(
      latko_solve_masses(solutions, &report, dirac.get(), b.get(), 1, &options.mass, &tight),
      "no guess");
}

TEST_F(CLattice, SolvesByMultigridAndWithLowModesThatItStores) {
  const auto light = fermion(LATKO_WILSON, -0.8);
  const auto dirac = LATKO_MADE(dirac, gauge.get(), &light);
  const FieldHandle b = noise(spinor_shape(3));
  const FieldHandle expected = field(LATKO_SPINORS);
  auto options = defaults<latko_solve_options>();
  ok(latko_solve(expected.get(), &report, dirac.get(), b.get(), nullptr));
  EXPECT_EQ(report.method, LATKO_BICGSTAB);
  const auto iterations_by = [&](int method) {
    const FieldHandle x = field(LATKO_SPINORS);
    ok(latko_solve(x.get(), &report, dirac.get(), b.get(), &options));
    EXPECT_EQ(report.method, method);
    EXPECT_LT(difference(x, expected), 1e-7);
    return report.iterations;
  };
  options.method = LATKO_CG;
  const int plain = iterations_by(LATKO_CG);
  options.method = LATKO_AUTO;

  const TemporaryFolder own;
  const std::string folder = detail::broadcast_text(world(), own / "", 0);
  const latko_multigrid_options levels{sizeof levels, 0, 0, 1, {16}, {{2, 2, 4, 2}}, 0};
  const auto multigrid = LATKO_MADE(multigrid, dirac.get(), &levels);
  ok(latko_multigrid_update(multigrid.get(), dirac.get(), 1));
  ok(latko_multigrid_write((folder + "m").c_str(), multigrid.get(), dirac.get()));
  const auto loaded = made(latko_multigrid_read, latko_multigrid_destroy, dirac.get(),
                           (folder + "m").c_str(), nullptr);
  options.multigrid = loaded.get();
  EXPECT_LT(iterations_by(LATKO_MULTIGRID), 30);

  const auto modes = LATKO_MADE(modes, dirac.get(), 6, 0.0);
  ok(latko_modes_write((folder + "e").c_str(), modes.get()));
  const auto read =
      made(latko_modes_read, latko_modes_destroy, dirac.get(), (folder + "e").c_str());
  options.deflation = read.get();
  EXPECT_BAD_INPUT(latko_solve(expected.get(), nullptr, dirac.get(), b.get(), &options),
                   "leave out");
  options.multigrid = nullptr;
  EXPECT_LT(iterations_by(LATKO_CG), plain);

  int pairs = 0;
  double value = 0;
  const FieldHandle mode = field(LATKO_SPINORS);
  ok(latko_modes_count(&pairs, read.get()));
  EXPECT_EQ(pairs, 6);
  ok(latko_modes_get(&value, mode.get(), read.get(), 5));
  const Field<double> image(twin.geometry(), spinor_shape(3, 1, Parity::odd));
  Wilson(twin, {-0.8}).schur().apply(image, content_of(mode, spinor_shape(3)).odd(), Dagger::yes);
  EXPECT_NEAR(norm2(image)[0] / value, 1, 1e-9);
  EXPECT_BAD_INPUT(latko_modes_get(&value, nullptr, read.get(), 6), "from index 6");
  world().barrier();
}

TEST_F(CLattice, AppliesTheOperatorOfTheSameParameters) {
  latko_dirac_options options = fermion(LATKO_CLOVER, 0.2);
  options.csw = 1.3;
  options.twist[1] = 0.7;
  const auto dirac = LATKO_MADE(dirac, gauge.get(), &options);
  const Field<double> in = random_field(twin.geometry(), spinor_shape(3, 2), 1);
  const Field<double> expected(twin.geometry(), in.shape());
  Wilson(twin, {0.2, 1.3, {{1, std::polar(1.0, 0.7), 1, -1}}}).apply(expected, in, Dagger::yes);
  const FieldHandle out = field(LATKO_SPINORS, 2);
  ok(latko_dirac_apply(out.get(), dirac.get(), handle_for(in).get(), 1));
  EXPECT_LT(difference(out, handle_for(expected)), 1e-15);
}

TEST_F(CLattice, TakesTheKeysOfARunFileAndSmearsOnEachUpdate) {
  latko_dirac_options options = fermion(LATKO_WILSON, 0);
  options.keys =
      "action = 'clover', kappa = 0.125, csw = 1.3, stout_steps = 2, theta = [0, 0.5, 0, 1]";
  const auto unit = LATKO_MADE(gauge, lattice.get(), 3);
  const auto dirac = LATKO_MADE(dirac, unit.get(), &options);
  ok(latko_dirac_update(dirac.get(), gauge.get()));
  const Field<double> in = random_field(twin.geometry(), spinor_shape(3), 1);
  const Field<double> expected(twin.geometry(), in.shape());
  stout_smear(twin, {2, 0.1});
  Wilson(twin, {0, 1.3, {{1, Number(0, 1), 1, -1}}}).apply(expected, in, Dagger::no);
  const FieldHandle out = field(LATKO_SPINORS);
  ok(latko_dirac_apply(out.get(), dirac.get(), handle_for(in).get(), 0));
  EXPECT_LT(difference(out, handle_for(expected)), 1e-15);

  EXPECT_BAD_INPUT(latko_dirac_update(dirac.get(), LATKO_MADE(gauge, lattice.get(), 2).get()),
                   "not made for an SU(2) field");
  latko_dirac* none = nullptr;
  options.keys = "thetta = [0, 0, 0, 1]";
  EXPECT_BAD_INPUT(latko_dirac_create(&none, gauge.get(), &options), "did you mean 'theta'?");
  options.size = offsetof(latko_dirac_options, keys);
  EXPECT_NE(LATKO_MADE(dirac, gauge.get(), &options), nullptr);
}

// Each pseudofermion is drawn with an action of one for each complex component.
TEST_F(CLattice, GivesEachHasenbuschMassAPseudofermion) {
  latko_dirac_options quark = fermion(LATKO_WILSON, 1);
  quark.keys = "hasenbusch = [2, 3]";
  const auto action =
      made(latko_fermion_action_create, latko_action_destroy, gauge.get(), &quark, nullptr);
  ok(latko_action_refresh(action.get(), gauge.get(), 2));
  double value = 0;
  ok(latko_action_value(&value, action.get(), gauge.get()));
  const double components = 3 * 6 * 2304;
  EXPECT_NEAR(value, components, 4 * std::sqrt(components));
}

TEST_F(CLattice, SolvesOnSubGridsWithResidentFieldsAndFollowsAnUpdate) {
  const latko_dirac_options options = fermion(LATKO_HISQ, 0.5);
  const auto dirac = LATKO_MADE(dirac, gauge.get(), &options);
  const FieldHandle b = noise(staggered_shape(4));
  const FieldHandle x = field(LATKO_COLOR_VECTORS, 4);
  const FieldHandle image = field(LATKO_COLOR_VECTORS, 4);
  const FieldHandle momenta = field(LATKO_LINKS);
  ok(latko_momenta_draw(momenta.get(), 3));
  for (int mu = 0; mu < kDimensions; ++mu) tight.split[mu] = twin.geometry().ranks()[mu];
  for (int round = 0; round < 2; ++round) {
    ok(latko_solve(x.get(), &report, dirac.get(), b.get(), &tight));
    EXPECT_EQ(report.sub_grids, world().size());
    EXPECT_LE(report.true_residual, 1e-12);
    const auto fresh = LATKO_MADE(dirac, gauge.get(), &options);
    ok(latko_dirac_apply(image.get(), fresh.get(), x.get(), 0));
    EXPECT_LT(difference(image, b), 2e-12);
    ok(latko_gauge_move(gauge.get(), momenta.get(), 0.1));
    ok(latko_dirac_update(dirac.get(), gauge.get()));
  }

  ok(latko_solve(x.get(), nullptr, dirac.get(), b.get(), nullptr));
  const Profile before = profile();
  ok(latko_solve(x.get(), &report, dirac.get(), b.get(), nullptr));
  const Profile after = profile();
  EXPECT_EQ(after.allocations - before.allocations, 1);
  // A staged halo passes through the host too.
  if (world().size() > 1) return;
  EXPECT_EQ(after.host_to_device.bytes, before.host_to_device.bytes);
  EXPECT_LT(after.device_to_host.bytes - before.device_to_host.bytes, 300 * report.iterations);
}

TEST_F(CLattice, KeepsTheLastIterateOfASolveThatMissesItsTolerance) {
  const latko_dirac_options options = fermion(LATKO_WILSON, 0.1);
  const auto dirac = LATKO_MADE(dirac, gauge.get(), &options);
  const FieldHandle b = noise(spinor_shape(3));
  const FieldHandle x = field(LATKO_SPINORS);
  const FieldHandle image = field(LATKO_SPINORS);
  tight.max_iterations = 3;
  EXPECT_EQ(latko_solve(x.get(), &report, dirac.get(), b.get(), &tight), LATKO_NOT_CONVERGED);
  EXPECT_EQ(report.iterations, 3);
  ok(latko_dirac_apply(image.get(), dirac.get(), x.get(), 0));
  EXPECT_NEAR(difference(image, b), report.true_residual, 1e-12);
}

// Along dU/dτ = P U, H is conserved: P · dP/dτ = −dS/dτ.
TEST_F(CLattice, HasForcesThatAreTheDerivativesOfItsActions) {
  const FieldHandle momenta = field(LATKO_LINKS);
  ok(latko_momenta_draw(momenta.get(), 1));
  const auto expect_force = [&](const std::function<double()>& action,
                                const std::function<latko_status(latko_field*)>& kick) {
    constexpr double kStep = 1e-4;
    ok(latko_gauge_move(gauge.get(), momenta.get(), kStep));
    const double ahead = action();
    ok(latko_gauge_move(gauge.get(), momenta.get(), -2 * kStep));
    const double slope = (ahead - action()) / (2 * kStep);
    ok(latko_gauge_move(gauge.get(), momenta.get(), kStep));
    action();
    const FieldHandle force = field(LATKO_LINKS);
    ok(kick(force.get()));
    EXPECT_NEAR(dot(force, momenta), -slope, 1e-4 * std::abs(slope));
  };
  const auto expect_own_force = [&](latko_action* action) {
    expect_force(
        [&] {
          double value = 0;
          ok(latko_action_value(&value, action, gauge.get()));
          return value;
        },
        [&](latko_field* force) { return latko_action_force(force, 1, action, gauge.get()); });
  };

  const latko_gauge_action_options loops{sizeof loops, LATKO_ONE_LOOP_SYMANZIK, 3, 7.4, 0.89, 0};
  const auto glue = made(latko_gauge_action_create, latko_action_destroy, gauge.get(), &loops);
  double value = 0;
  ok(latko_action_value(&value, glue.get(), gauge.get()));
  EXPECT_NEAR(value, 36713.5113178385, 1e-7);  // MILC's
  expect_own_force(glue.get());

  for (const int kind : {LATKO_WILSON, LATKO_HISQ}) {
    const latko_dirac_options quark = fermion(kind, 1.0);
    const latko_fermion_action_options options{sizeof options, 2, 0, 0, 1e-10, 1e-12, -1};
    const auto action =
        made(latko_fermion_action_create, latko_action_destroy, gauge.get(), &quark, &options);
    EXPECT_BAD_INPUT(latko_action_value(&value, action.get(), gauge.get()), "latko_action_refresh");
    ok(latko_action_refresh(action.get(), gauge.get(), 2));
    expect_own_force(action.get());

    const int type = kind == LATKO_HISQ ? LATKO_COLOR_VECTORS : LATKO_SPINORS;
    const FieldHandle phi = noise(kind == LATKO_HISQ ? staggered_shape() : spinor_shape(3));
    const FieldHandle first = field(type);
    const FieldHandle second = field(type);
    latko_field* const x[] = {first.get(), second.get()};
    const double shifts[] = {0.1, 2};
    const double weights[] = {-1.5, 0.5};
    const auto dirac = LATKO_MADE(dirac, gauge.get(), &quark);
    expect_force(
        [&] {
          ok(latko_dirac_update(dirac.get(), gauge.get()));
          ok(latko_solve_shifts(x, nullptr, dirac.get(), phi.get(), 2, shifts, &tight));
          return -weights[0] * dot(phi, first) - weights[1] * dot(phi, second);
        },
        [&](latko_field* force) {
          return latko_fermion_force(force, 1, action.get(), gauge.get(), 2, weights, x);
        });
    EXPECT_BAD_INPUT(latko_fermion_force(momenta.get(), 1, glue.get(), gauge.get(), 2, weights, x),
                     "needs a fermion action");
  }
}

TEST_F(CLattice, TakesLinksInSinglePrecisionAndRefusesThoseWithASign) {
  std::vector<float> links(static_cast<std::size_t>(twin.links().local_reals()));
  const auto reals = static_cast<std::int64_t>(links.size());
  const latko_array_layout layout{sizeof layout, LATKO_HOST, LATKO_SINGLE, LATKO_EVEN_ODD, 1};
  ok(latko_gauge_store(links.data(), reals, gauge.get(), &layout));
  const auto turn_one_link = [&] {
    for (int i = 0; i < 18 && world().rank() == 0; ++i) links[i] = -links[i];
  };
  turn_one_link();
  EXPECT_BAD_INPUT(latko_gauge_load(gauge.get(), links.data(), reals, &layout), "boundary signs");
  double mean = 0;
  EXPECT_BAD_INPUT(latko_gauge_plaquette(&mean, gauge.get()), "last load was refused");
  turn_one_link();
  ok(latko_gauge_load(gauge.get(), links.data(), reals, &layout));
  ok(latko_gauge_plaquette(&mean, gauge.get()));
  EXPECT_NEAR(mean, 0.590036915136492, 1e-8);
  EXPECT_BAD_INPUT(
      latko_gauge_load(gauge.get(), links.data(), reals - (world().rank() == 0 ? 1 : 0), &layout),
      "but the array has");
}

TEST(CGaugeFiles, AreReadWithTheirMetadataOrWithoutASize) {
  const auto context = LATKO_MADE(context, MPI_COMM_SELF);
  const int size[] = {2, 4, 2, 4};
  const auto gauge = LATKO_MADE(gauge, LATKO_MADE(lattice, context.get(), size, nullptr).get(), 3);
  for (const std::string name : {"bridge.txt", "labelled.nersc"}) {
    ok(latko_gauge_read_into(gauge.get(), source_path("tests/inputs/" + name).c_str()));
    double mean = 0;
    ok(latko_gauge_plaquette(&mean, gauge.get()));
    EXPECT_NEAR(mean, 0.224223593291791, 1e-14);
  }
  ok(latko_gauge_set_metadata(gauge.get(), "Ensemble_Label", "mine"));
  EXPECT_BAD_INPUT(latko_gauge_set_metadata(gauge.get(), "PLAQUETTE", "1"), "cannot have the key");
  const TemporaryFolder folder;
  ok(latko_gauge_write((folder / "out").c_str(), "NERSC", gauge.get()));
  ok(latko_gauge_read_into(gauge.get(),
                           folder.write("out", read_file(folder / "out") + "junk").c_str()));
  EXPECT_STREQ(latko_gauge_metadata(gauge.get(), "SEQUENCE_NUMBER"), "70");
  EXPECT_STREQ(latko_gauge_metadata(gauge.get(), "ENSEMBLE_LABEL"), "mine");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "4 bytes after the links", latko_last_warning());
}

TEST_F(CLattice, TakesOptionsOfOlderAndNewerCallers) {
  struct Newer {
    latko_field_options known;
    double added;
  } options{{sizeof options, LATKO_COLOR_VECTORS, 3, 2, 1}, 0};
  const FieldHandle pair = LATKO_MADE(field, lattice.get(), &options.known);
  EXPECT_EQ(dot(pair, field(LATKO_COLOR_VECTORS, 2)), 0);
  options.known.size = offsetof(latko_field_options, vectors);
  EXPECT_EQ(dot(LATKO_MADE(field, lattice.get(), &options.known), field(LATKO_COLOR_VECTORS)), 0);

  latko_field* handle = pair.get();
  options = {{sizeof options, 0, 0, 0, 0}, 1};
  EXPECT_BAD_INPUT(latko_field_create(&handle, lattice.get(), &options.known), "does not have");
  EXPECT_EQ(handle, nullptr);
  options.known.size = 0;
  EXPECT_BAD_INPUT(latko_field_create(&handle, lattice.get(), &options.known), "its sizeof");
}

TEST_F(CLattice, NamesTheCauseOfEachRefusal) {
  latko_dirac* none = nullptr;
  latko_dirac_options options = fermion(7, 0.1);
  EXPECT_BAD_INPUT(latko_dirac_create(&none, gauge.get(), &options),
                   "latko_dirac_create: 'action' cannot be 7");
  EXPECT_BAD_INPUT(latko_dirac_create(&none, nullptr, nullptr), "'gauge' is null");
  EXPECT_BAD_INPUT(
      latko_dirac_create(&none, reinterpret_cast<latko_gauge*>(lattice.get()), nullptr),
      "is a latko_lattice, not a latko_gauge");
  options = fermion(LATKO_WILSON, 0.1);
  const auto dirac = LATKO_MADE(dirac, gauge.get(), &options);
  options.csw = 1;
  EXPECT_BAD_INPUT(latko_dirac_create(&none, gauge.get(), &options),
                   "'csw' is for the action clover");
  options.action = LATKO_CLOVER;
  options.csw = 0;
  EXPECT_BAD_INPUT(latko_dirac_create(&none, gauge.get(), &options), "clover needs 'csw'");
  options = fermion(LATKO_MOBIUS, 0.1);
  options.m5 = -1.8;
  EXPECT_BAD_INPUT(latko_dirac_create(&none, gauge.get(), &options), "QUDA's m5");
  const FieldHandle quark = field(LATKO_COLOR_VECTORS);
  EXPECT_BAD_INPUT(latko_solve(quark.get(), nullptr, dirac.get(), quark.get(), nullptr),
                   "24 reals");
  EXPECT_BAD_INPUT(latko_dirac_apply(quark.get(), dirac.get(), field(LATKO_COLOR_VECTORS).get(), 0),
                   "reals");
  EXPECT_BAD_INPUT(latko_gauge_move(gauge.get(), quark.get(), 1), "momenta");
  EXPECT_BAD_INPUT(latko_gauge_write("unwritten", "tiff", gauge.get()), "tiff");
}

nlohmann::json measured_by_grid(const std::string& name) {
  return expected_in("measurements.json", name);
}

void expect_correlator(const Values& actual, const nlohmann::json& expected) {
  for (std::size_t t = 0; t < expected.size(); ++t) {
    const Number reference(expected[t][0], expected[t][1]);
    EXPECT_LT(std::abs(Number(actual[2 * t], actual[2 * t + 1]) / reference - 1.0), 1e-8) << t;
  }
}

TEST_F(CLattice, GivesGridsSmearedHadrons) {
  latko_dirac_options options = fermion(LATKO_CLOVER, -0.1);
  options.csw = 1.5;
  const FieldHandle s = field(LATKO_SPINORS, 12);
  ok(latko_field_source(s.get(), LATKO_POINT, nullptr, 0));
  ok(latko_field_smear(s.get(), gauge.get(), 2, 10, &options));
  ok(latko_solve(s.get(), nullptr, LATKO_MADE(dirac, gauge.get(), &options).get(), s.get(),
                 &tight));
  ok(latko_field_smear(s.get(), gauge.get(), 1.5, 6, nullptr));
  const nlohmann::json expected = measured_by_grid("smear-both");
  Values c(24);
  ok(latko_meson(c.data(), 24, "gtg5:g5", s.get(), s.get(), nullptr, nullptr));
  expect_correlator(c, expected["mesons"]["gtg5:g5"]);
  ok(latko_baryon(c.data(), 24, "delta", s.get(), nullptr, &options));
  expect_correlator(c, expected["baryons"]["delta"]);
  EXPECT_BAD_INPUT(latko_baryon(c.data(), 12, "delta", s.get(), nullptr, nullptr), "must be 24");
  EXPECT_BAD_INPUT(latko_meson(c.data(), 24, "kaon", s.get(), s.get(), nullptr, nullptr), "kaon");
  EXPECT_BAD_INPUT(
      latko_baryon(c.data(), 24, "delta", field(LATKO_SPINORS).get(), nullptr, nullptr),
      "a propagator has 12");
}

// Summed over the lattice, the axial Ward identity is m |S|² + |mid-point|² = Re η† S η.
TEST_F(CLattice, GivesAMobiusMidpointThatKeepsTheWardIdentity) {
  latko_dirac_options options = fermion(LATKO_MOBIUS, 0.3);
  options.ls = 4;
  const auto dirac = LATKO_MADE(dirac, gauge.get(), &options);
  const FieldHandle eta = field(LATKO_SPINORS);
  const FieldHandle quark = field(LATKO_SPINORS);
  const FieldHandle x = field(LATKO_SPINORS, 1, 4);
  ok(latko_field_source(eta.get(), LATKO_POINT, nullptr, 0));
  ok(latko_dirac_import_source(x.get(), dirac.get(), eta.get()));
  ok(latko_solve(x.get(), nullptr, dirac.get(), x.get(), &tight));
  ok(latko_dirac_export_solution(quark.get(), dirac.get(), x.get()));
  Values midpoint(12);
  ok(latko_midpoint(midpoint.data(), 12, x.get()));
  EXPECT_NEAR(0.3 * dot(quark, quark) + std::accumulate(midpoint.begin(), midpoint.end(), 0.0),
              dot(eta, quark), 1e-10);
}

// At a small beta, the plaquette is β / 18 + β² / 216.
TEST_F(CLattice, HasAHeatBathAndDbw2) {
  auto means = defaults<latko_gauge_report>();
  ok(latko_gauge_measure(&means, gauge.get()));
  const latko_gauge_action_options dbw2{sizeof dbw2, LATKO_DBW2, 0, 1, 0, 0};
  double action = 0;
  ok(latko_action_value(
      &action, made(latko_gauge_action_create, latko_action_destroy, gauge.get(), &dbw2).get(),
      gauge.get()));
  EXPECT_NEAR(action / static_cast<double>(twin.geometry().volume()),
              6 * (1 + 8 * 1.4067) * (1 - means.plaquette) - 12 * 1.4067 * (1 - means.rectangle),
              1e-10);
  ok(latko_gauge_heat_bath(gauge.get(), 1, 10, 1, 7));
  ok(latko_gauge_measure(&means, gauge.get()));
  EXPECT_NEAR(means.plaquette, 1.0 / 18 + 1.0 / 216, 0.008);
  EXPECT_BAD_INPUT(latko_gauge_heat_bath(gauge.get(), -1, 1, 0, 7), "beta");
}

TEST_F(CLattice, GivesGridsFlowAndWilsonLoops) {
  const auto other = LATKO_MADE(gauge, lattice.get(), 3);
  ok(latko_gauge_copy(other.get(), gauge.get()));
  const latko_flow_options steps{sizeof steps, 0.02, 0};
  Values history(20);
  ok(latko_gauge_flow(history.data(), 20, other.get(), 0.5, &steps));
  const nlohmann::json flowed = measured_by_grid("flow-history");
  for (std::size_t i = 0; i < history.size(); ++i) {
    const char* key = std::array{"t", "t2E", "t2E_plaquette", "topological_charge"}[i % 4];
    EXPECT_NEAR(history[i] / flowed["flow"][i / 4][key].get<double>(), 1, 1e-8) << i;
  }
  double scales[2] = {};
  ok(latko_flow_scales(scales, history.data(), 20, history[13]));
  EXPECT_NEAR(scales[0], 0.4, 1e-10);
  auto means = defaults<latko_gauge_report>();
  ok(latko_gauge_measure(&means, other.get()));
  EXPECT_NEAR(means.rectangle, flowed["rectangle"].get<double>(), 1e-9);
  EXPECT_NEAR(means.polyakov[1], flowed["polyakov"][1].get<double>(), 1e-9);
  EXPECT_NEAR(means.energy_density / 4, flowed["t2E"].get<double>(), 1e-9);

  auto fixed = defaults<latko_fix_report>();
  ok(latko_gauge_fix(other.get(), &fixed, nullptr));
  EXPECT_LE(fixed.theta, 1e-14);
  Values loops(12);
  ok(latko_gauge_wilson_loops(loops.data(), 12, gauge.get(), 3, 4));
  EXPECT_NEAR(loops[6] / measured_by_grid("wilson-loops")["wilson_loops"][1][2].get<double>(), 1,
              1e-8);
  ok(latko_gauge_stout(gauge.get(), 2, 0.1, 1));
  stout_smear_in_space(twin, {2, 0.1});
  ok(latko_gauge_measure(&means, gauge.get()));
  EXPECT_NEAR(means.plaquette, plaquette(twin), 1e-14);
}

TEST_F(CLattice, EvolvesAnOpenFieldOfSp4WithHalfAFlavour) {
  const int size[] = {2, 2, 4, 12};
  const auto sites =
      LATKO_MADE(lattice, LATKO_MADE(context, world().handle()).get(), size, nullptr);
  const auto links =
      made(latko_gauge_create_as, latko_gauge_destroy, sites.get(), "Sp4", LATKO_OPEN);
  std::array<int, 3> kind{};
  ok(latko_gauge_kind(kind.data(), &kind[1], &kind[2], links.get()));
  EXPECT_EQ(kind, (std::array<int, 3>{4, 1, LATKO_OPEN}));

  const latko_field_options of_links{sizeof of_links, LATKO_LINKS, 4, 0, 0};
  const auto momenta = LATKO_MADE(field, sites.get(), &of_links);
  auto dirac = defaults<latko_dirac_options>();
  dirac.mass = 1;
  dirac.keys = "rep = 'antisymmetric', flavors = 0.5, c_f = 1.1";
  auto gauge_options = defaults<latko_gauge_action_options>();
  gauge_options.beta = 7;
  gauge_options.c_g = 1.2;
  const std::array actions{
      made(latko_gauge_action_create, latko_action_destroy, links.get(), &gauge_options),
      made(latko_fermion_action_create, latko_action_destroy, links.get(), &dirac, nullptr)};
  const auto energy = [&] {
    double sum = 0;
    ok(latko_field_dot(&sum, momenta.get(), momenta.get()));
    sum /= 2;
    for (const auto& action : actions) {
      double value = 0;
      ok(latko_action_value(&value, action.get(), links.get()));
      sum += value;
    }
    return sum;
  };
  ok(latko_momenta_draw(momenta.get(), 1));
  ok(latko_action_refresh(actions[1].get(), links.get(), 1));
  const double before = energy();
  ok(latko_gauge_move(links.get(), momenta.get(), 0.005));
  const double midway = energy();
  for (const auto& action : actions)
    ok(latko_action_force(momenta.get(), 0.01, action.get(), links.get()));
  ok(latko_gauge_move(links.get(), momenta.get(), 0.005));
  EXPECT_LT(std::abs(energy() - before), 0.01 * (midway - before));

  Values slices(36);
  ok(latko_gauge_slices(slices.data(), static_cast<int>(slices.size()), links.get()));
  EXPECT_EQ(slices[0], 0);
  EXPECT_GT(slices[3], 0);
  double means[2] = {};
  ok(latko_gauge_characters(means, links.get(), "symmetric"));
  EXPECT_NEAR(means[1], 47.0 / 48, 1e-3);
  const auto su4 = LATKO_MADE(gauge, sites.get(), 4);
  EXPECT_BAD_INPUT(latko_gauge_copy(links.get(), su4.get()), "an open Sp(4) field cannot");
  EXPECT_BAD_INPUT(latko_action_value(means, actions[0].get(), su4.get()),
                   "made for an open Sp(4)");
}

}  // namespace
}  // namespace latko::test
