#include <latko/core/config.hpp>
#include <latko/core/detail/device/buffer.hpp>
#include <latko/core/detail/device/tile.hpp>

#include "bindings/handles.hpp"

namespace latko::test {
namespace {

using MatrixHandle = std::shared_ptr<latko_matrix>;

class CMatrix : public testing::Test {
 protected:
  MatrixHandle matrix(int element) const {
    const int sizes[] = {2, 1};
    const int on_first[] = {0, 0};
    return LATKO_MADE(matrix, grid.get(), element, 2, sizes, 2, sizes, on_first, on_first);
  }

  std::shared_ptr<latko_grid> grid =
      LATKO_MADE(grid, LATKO_MADE(context, world().handle()).get(), 0);
  // The last rank gives the blocks, and the first holds them.
  int gives = world().rank() == world().size() - 1 ? 1 : 0;
  latko_block_layout from_one{sizeof from_one, LATKO_HOST, 1, LATKO_GENERAL, 0, 0, 0};
};

TEST(CContext, TakesAStreamOnlyWhereThereAreAny) {
  const auto context = LATKO_MADE(context, world().handle());
  ok(latko_context_set_stream(context.get(), nullptr));
  if (detail::kUsesVendorApi) return;
  int not_a_stream = 0;
  EXPECT_BAD_INPUT(latko_context_set_stream(context.get(), &not_a_stream), "takes no stream");
}

// A has the column (1 + 2i, 3) as its block (1, 2), so A† A is 14 in block (2, 2).
TEST_F(CMatrix, MultipliesComplexBlocksThatCountFromOne) {
  const MatrixHandle a = matrix(LATKO_COMPLEX_DOUBLE);
  const MatrixHandle c = matrix(LATKO_COMPLEX_DOUBLE);
  int row = 1;
  int column = 2;
  Number values[] = {{1, 2}, 3};
  ok(latko_matrix_load(a.get(), gives, &row, &column, std::int64_t{2} * gives, values, &from_one));
  auto options = defaults<latko_multiply_options>();
  options.transpose_a = LATKO_CONJUGATE_TRANSPOSE;
  options.alpha_imaginary = 1;
  auto report = defaults<latko_multiply_report>();
  ok(latko_multiply(c.get(), &report, 2, a.get(), a.get(), 0, &options));
  EXPECT_EQ(report.blocks, 1);
  EXPECT_EQ(report.flops, 16);
  double trace[2] = {};
  ok(latko_matrix_trace(trace, c.get()));
  EXPECT_EQ(Number(trace[0], trace[1]), Number(28, 14));

  std::int64_t blocks = 0;
  std::int64_t elements = 0;
  ok(latko_matrix_local_size(&blocks, &elements, c.get()));
  EXPECT_EQ(blocks, world().rank() == 0 ? 1 : 0);
  if (blocks == 0) return;
  EXPECT_BAD_INPUT(latko_matrix_store(1, &row, &column, 0, values, c.get(), &from_one),
                   "take only");
  ok(latko_matrix_store(1, &row, &column, 2, values, c.get(), &from_one));
  EXPECT_EQ(row, 2);
  EXPECT_EQ(column, 2);
  EXPECT_EQ(values[0], Number(28, 14));
}

TEST_F(CMatrix, PassesBlocksThroughDeviceArraysAndSurvivesARefusal) {
  const MatrixHandle a = matrix(LATKO_SINGLE);
  const MatrixHandle b = matrix(LATKO_SINGLE);
  int row = 2;
  const int column = 1;
  const float values[] = {3, 4};
  from_one.symmetry = LATKO_SYMMETRIC;
  ok(latko_matrix_load(a.get(), gives, &row, &column, std::int64_t{2} * gives, values, &from_one));
  row = 0;
  EXPECT_BAD_INPUT(
      latko_matrix_load(a.get(), gives, &row, &column, std::int64_t{2} * gives, values, &from_one),
      "(counting from 0)");

  const latko_block_layout there{sizeof there, LATKO_DEVICE, 1, LATKO_GENERAL, 0, 0, 0};
  const detail::Buffer indices(world(), "indices", 4 * sizeof(int));
  const detail::Buffer floats(world(), "values", 4 * sizeof(float));
  std::int64_t blocks = 0;
  std::int64_t elements = 0;
  ok(latko_matrix_local_size(&blocks, &elements, a.get()));
  int* rows = indices.data<int>();
  ok(latko_matrix_store(2, rows, rows + 2, 4, floats.data(), a.get(), &there));
  ok(latko_matrix_load(b.get(), blocks, rows, rows + 2, elements, floats.data(), &there));
  ok(latko_matrix_add(a.get(), 3, b.get(), -1));
  double norm = 0;
  ok(latko_matrix_norm(&norm, a.get()));
  EXPECT_DOUBLE_EQ(norm, std::sqrt(200));

  EXPECT_BAD_INPUT(latko_matrix_add(a.get(), 1, matrix(LATKO_DOUBLE).get(), 1), "another type");
  if (kOnGpu) {
    EXPECT_BAD_INPUT(latko_matrix_load(b.get(), 1, &row, &column, 2, values, &there),
                     "host's memory");
  }
}

}  // namespace
}  // namespace latko::test
