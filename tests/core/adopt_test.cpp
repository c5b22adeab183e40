// An application that starts and ends MPI and Kokkos itself, and lends latko some of its ranks.

#include <gtest/gtest.h>

#include <latko/core/error.hpp>
#include <latko/core/launch.hpp>
#include <latko/core/random.hpp>
#include <latko/core/runtime.hpp>
#include <latko/core/vector_ops.hpp>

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
