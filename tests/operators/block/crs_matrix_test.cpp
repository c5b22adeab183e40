// Block-sparse matrices from and to an application's Views. It stays clear of Eigen, as it goes
// through the device compiler.

#include <latko/operators/crs_matrix.hpp>

#include <latko/operators/block_algebra.hpp>

#include "support/checks.hpp"

namespace latko::test {
namespace {

template <class T>
Kokkos::View<T*> on_device(std::vector<T> list) {
  const Kokkos::View<T*> view("list", list.size());
  Kokkos::deep_copy(view, Kokkos::View<T*, Kokkos::HostSpace>(list.data(), list.size()));
  return view;
}

template <class View>
auto on_host(const View& view) {
  std::vector<typename View::non_const_value_type> list(view.size());
  Kokkos::deep_copy(Kokkos::View<typename View::non_const_value_type*, Kokkos::HostSpace>(
                        list.data(), list.size()),
                    view);
  return list;
}

// 1 3 | | 0 0 0
// 2 4 | | 0 0 0
// 5 6 | | 7 8 9      with a block row and a block column of size 0
BlockLayout small_layout(const Communicator& ranks) {
  return {BlockGrid(ranks), {{2, 0, 1}}, {{2, 0, 3}}};
}

TEST(BlockViews, FillAMatrixAndGiveItsCrsMatrix) {
  auto matrix = assemble_from_views<double>(small_layout(alone()), on_device<int>({2, 1, 0, 2, 2}),
                                            on_device<int>({2, 2, 0, 0, 1}),
                                            on_device<double>({7, 8, 9, 1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(on_host(values_view(matrix)), (std::vector<double>{1, 2, 3, 4, 5, 6, 7, 8, 9}));
  const CrsMatrix<double> crs = to_crs_matrix(matrix);
  EXPECT_EQ(crs.numCols(), 5);
  EXPECT_EQ(on_host(crs.graph.row_map), (std::vector<std::size_t>{0, 2, 4, 9}));
  EXPECT_EQ(on_host(crs.graph.entries), (std::vector<int>{0, 1, 0, 1, 0, 1, 2, 3, 4}));
  EXPECT_EQ(on_host(crs.values), (std::vector<double>{1, 3, 2, 4, 5, 6, 7, 8, 9}));
}

TEST(BlockViews, TakeACrsMatrixWhoseRowsAreUnsortedAndRepeat) {
  using Crs = KokkosSparse::CrsMatrix<double, int, detail::ExecutionSpace, void, int>;
  const auto crs = [](int last_column) {
    return Crs("given", 3, 5, 4, on_device<double>({1, 2, 3, 4}), on_device<int>({0, 0, 1, 4}),
               on_device<int>({1, 4, 2, last_column}));
  };
  const BlockLayout layout = small_layout(alone());
  const BlockList<double> list = from_crs_matrix<double>(layout, crs(4)).local_blocks();
  EXPECT_EQ(list.rows, (std::vector<int>{0, 2}));
  EXPECT_EQ(list.columns, (std::vector<int>{0, 2}));
  EXPECT_EQ(list.values, (std::vector<double>{0, 0, 0, 1, 3, 0, 6}));
  EXPECT_REFUSED(from_crs_matrix<double>(layout, crs(5)), "entry 3 lies outside the 5 columns");
  EXPECT_REFUSED(from_crs_matrix<double>(layout.transposed(), crs(4)),
                 "3 x 5, but the blocks cover 5 x 3");
}

TEST(BlockViews, RoundTripAComplexMatrixOverAllRanks) {
  const BlockLayout layout = small_layout(world());
  BlockList<Number> list;
  if (world().rank() == 0) list = {{0, 2}, {0, 2}, {{1, 1}, 2, 3, 4, 5, 6, {7, -1}}};
  const auto matrix = assemble(layout, list);
  const auto back = from_crs_matrix<Number>(layout, to_crs_matrix(matrix));
  EXPECT_EQ(back.local_blocks().values, matrix.local_blocks().values);
  EXPECT_EQ(dot(back, matrix), Number(142));
}

}  // namespace
}  // namespace latko::test
