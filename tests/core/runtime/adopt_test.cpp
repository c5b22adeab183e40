// An application that starts and ends MPI and Kokkos itself, and lends latko some of its ranks.

#include <csignal>

#include <gtest/gtest.h>

#include <latko/core/error.hpp>
#include <latko/core/field_views.hpp>
#include <latko/core/lattice/host_copy.hpp>
#include <latko/core/launch.hpp>
#include <latko/core/random.hpp>
#include <latko/core/runtime.hpp>
#include <latko/core/vector_ops.hpp>
#include <latko/io/read_gauge.hpp>
#include <latko/operators/wilson.hpp>
#include <latko/solvers/solve.hpp>

#include "support/files.hpp"

namespace {

int communicators = 0;  // made, less freed

}  // namespace

// MPI's profiling interface lets a program stand in for these.
// NOLINTBEGIN(readability-*)
int MPI_Comm_dup(MPI_Comm old, MPI_Comm* made) {
  ++communicators;
  return PMPI_Comm_dup(old, made);
}
int MPI_Comm_split(MPI_Comm old, int color, int key, MPI_Comm* made) {
  ++communicators;
  return PMPI_Comm_split(old, color, key, made);
}
int MPI_Comm_split_type(MPI_Comm old, int type, int key, MPI_Info info, MPI_Comm* made) {
  ++communicators;
  return PMPI_Comm_split_type(old, type, key, info, made);
}
int MPI_Comm_free(MPI_Comm* made) {
  --communicators;
  return PMPI_Comm_free(made);
}
// NOLINTEND(readability-*)

namespace {

/// Adds i + 1 to entry i of an application's own View, through latko's launcher.
double launch_on_view(int items) {
  const Kokkos::View<double*> view("application", items);
  latko::launch(
      {"application", 1.0 * items}, items, LATKO_LAMBDA(int i) { view(i) += i + 1; });
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  double sum = 0;
  for (int i = 0; i < items; ++i) sum += host(i);
  return sum;
}

TEST(Adoption, UsesOnlyTheRanksItIsGivenAndEndsNothing) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm lent = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank == 0 ? MPI_UNDEFINED : 0, rank, &lent);
  if (rank == 0) {
    EXPECT_THROW(latko::Runtime{lent}, latko::InputError);
    return;
  }
  {
    const latko::Runtime runtime(lent);
    EXPECT_EQ(runtime.world().rank(), rank - 1);
    const latko::Geometry geometry(runtime.world(), {4, 4, 4, 8});
    const latko::Field<double> field(geometry, latko::spinor_shape(3));
    latko::fill_gaussian(field, {1});
    EXPECT_NEAR(latko::norm2(field)[0] / (24 * 512), 1, 0.05);
  }
  int finalized = 1;
  MPI_Finalized(&finalized);
  EXPECT_EQ(finalized, 0);
  EXPECT_TRUE(Kokkos::is_initialized());
  MPI_Comm_free(&lent);
}

std::vector<void (*)(int)> signal_handlers() {
  std::vector<void (*)(int)> handlers;
  for (int signal = 1; signal < 32; ++signal) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    handlers.push_back(action.sa_handler);
  }
  return handlers;
}

TEST(Adoption, HasTwoLatticesOnTwoCommunicatorsAndLeavesNoTrace) {
  const auto handlers = signal_handlers();
  const int made = communicators;
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  std::vector<bool> converged;
  {
    const latko::Runtime all(MPI_COMM_WORLD);
    const latko::Runtime alone(MPI_COMM_SELF);
    const auto shared =
        latko::read_gauge(latko::test::source_path("data/su3_a.nersc"), all.world());
    const auto own = latko::random_gauge(
        latko::Geometry(alone.world(), {4, 2, 2, 2 + 2 * all.world().rank()}), 2, {1});
    latko::Wilson first(shared, {1.0});
    latko::Wilson second(own, {1.0});
    for (latko::Wilson* dirac : {&first, &second, &first}) {
      const latko::Field<double> sources(dirac->geometry(), dirac->shape(3));
      latko::fill_gaussian(sources, {2});
      latko::SolveOptions options;
      options.split = {dirac->geometry().ranks()};
      converged.push_back(latko::solve(*dirac, sources, options).converged);
    }
    EXPECT_EQ(signal_handlers(), handlers);
  }
  EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(converged, std::vector<bool>(3, true));
  EXPECT_EQ(communicators, made);
  EXPECT_EQ(latko::profile().device_bytes, 0);
}

template <class Value, class... Properties>
void expect_round_trip(const latko::Field<double>& field) {
  constexpr int kParts = std::is_arithmetic_v<Value> ? 1 : 2;
  const Kokkos::View<Value***, Properties...> view("view", field.geometry().local_volume(), 2,
                                                   6 / kParts);
  latko::store_view(view, field);
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  const std::vector<double> plain = latko::copy_to_host(field);
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const Kokkos::complex<double> entry = host(i / 12, i / 6 % 2, i % 6 / kParts);
    ASSERT_EQ(i % kParts == 0 ? entry.real() : entry.imag(), plain[i]);
  }
  const latko::Field<double> loaded(field.geometry(), field.shape());
  latko::load_view(loaded, view);
  EXPECT_EQ(latko::copy_to_host(loaded), plain);
  EXPECT_THROW(latko::load_view(loaded.even(), view), latko::InputError);
}

TEST(Views, HoldAFieldInAnyLayoutAndSpace) {
  const latko::Runtime runtime(MPI_COMM_WORLD);
  const latko::Field<float> noise(latko::Geometry(runtime.world(), {4, 2, 6, 4}),
                                  latko::staggered_shape(2));
  latko::fill_gaussian(noise, {1});
  const auto field = latko::copy_of<double>(noise);
  expect_round_trip<double, Kokkos::LayoutLeft>(field);
  expect_round_trip<float, Kokkos::LayoutRight>(field);
  expect_round_trip<Kokkos::complex<double>, Kokkos::LayoutRight>(field);
  expect_round_trip<Kokkos::complex<float>, Kokkos::LayoutLeft, Kokkos::HostSpace>(field);
}

std::vector<std::uint32_t> instances;  // of the kernels

TEST(ExecutionSpace, TakesAllKernelsInOrderWithTheApplications) {
  const latko::Runtime runtime(MPI_COMM_WORLD);
  const latko::Field<double> field(latko::Geometry(runtime.world(), {4, 2, 6, 4}),
                                   latko::staggered_shape(1));
  const Kokkos::View<double***> view("view", field.geometry().local_volume(), 1, 6);
  latko::load_view(field, view);
  latko::norm2(field);

  namespace tools = Kokkos::Tools::Experimental;
#if KOKKOS_VERSION >= 40100
  const auto instance = Kokkos::Experimental::partition_space(latko::execution_space(), 1)[0];
#else
  const Kokkos::DefaultExecutionSpace instance;
#endif
  latko::set_execution_space(instance);
  Kokkos::deep_copy(instance, view, 2.0);
  tools::set_begin_parallel_for_callback(
      [](const char* /*label*/, std::uint32_t id, std::uint64_t* /*kernel*/) {
        instances.push_back(id);
      });
  latko::load_view(field, view);
  EXPECT_EQ(latko::norm2(field)[0], 4 * 6 * 192);
  tools::set_callbacks({});
  ASSERT_FALSE(instances.empty());
  EXPECT_EQ(instances, std::vector(instances.size(), tools::device_id(instance)));
  latko::reset_execution_space();
}

TEST(Launch, VisitsEachItemOnceAndIsCounted) {
  for (const int items : {1, 31, 257, 100000}) {
    const latko::KernelProfile before = latko::profile().all_kernels;
    EXPECT_EQ(launch_on_view(items), 0.5 * items * (items + 1));
    EXPECT_EQ(latko::profile().all_kernels.launches, before.launches + 1);
    EXPECT_EQ(latko::profile().all_kernels.flops, before.flops + items);
  }
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  latko::detail::initialize_kokkos(1, 0);
  testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  Kokkos::finalize();
  MPI_Finalize();
  return status;
}
