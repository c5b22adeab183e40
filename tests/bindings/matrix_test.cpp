#include <latko/core/config.hpp>
#include <latko/core/detail/device/buffer.hpp>
#include <latko/core/detail/device/tile.hpp>
#include <latko/core/detail/runtime/broadcast_text.hpp>

#include "bindings/handles.hpp"
#include "support/files.hpp"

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

  /// Its eigenvalues are 1, 3 and 4.
  MatrixHandle positive() const {
    MatrixHandle a = matrix(LATKO_DOUBLE);
    const double values[] = {2, 1, 1, 2, 4};
    ok(latko_matrix_set_symmetry(a.get(), LATKO_SYMMETRIC));
    if (gives == 1) {
      ok(latko_matrix_put_block(a.get(), 1, 1, 2, 2, values, &from_one));
      ok(latko_matrix_add_block(a.get(), 1, 1, 1, 1, values + 4, nullptr));
    }
    ok(latko_matrix_finalize(a.get()));
    return a;
  }

  static Number trace_of(const MatrixHandle& a) {
    double trace[2] = {};
    ok(latko_matrix_trace(trace, a.get()));
    return {trace[0], trace[1]};
  }

  static latko_matrix_report described(const MatrixHandle& a) {
    auto report = defaults<latko_matrix_report>();
    ok(latko_matrix_describe(&report, a.get()));
    return report;
  }

  std::shared_ptr<latko_context> context = LATKO_MADE(context, world().handle());
  std::shared_ptr<latko_grid> grid = LATKO_MADE(grid, context.get(), 0);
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

TEST_F(CMatrix, IsEditedBlockByBlock) {
  const MatrixHandle a = positive();
  float values[2] = {7, 7};
  int found = 0;
  from_one.element = LATKO_SINGLE;
  ok(latko_matrix_block_owner(&found, a.get(), 2, 1, &from_one));
  EXPECT_EQ(found, 0);
  EXPECT_BAD_INPUT(latko_matrix_put_block(a.get(), 1, 2, 1, 2, values, &from_one),
                   "block (1, 2) is 2 x 1, but the array is 1 x 2");
  EXPECT_BAD_INPUT(latko_matrix_add_block(a.get(), 2, 1, 1, 2, values, &from_one),
                   "block (2, 1) is under the diagonal");
  EXPECT_BAD_INPUT(latko_matrix_reserve_block(a.get(), 0, 1, &from_one), "no block (0, 1)");
  if (gives == 1) ok(latko_matrix_reserve_block(a.get(), 1, 2, &from_one));
  EXPECT_BAD_INPUT(latko_matrix_scale(a.get(), 2, 0), "call latko_matrix_finalize");
  ok(latko_matrix_finalize(a.get()));
  EXPECT_EQ(described(a).blocks, 3);
  EXPECT_EQ(described(a).occupation, 1);

  auto block = defaults<latko_block_report>();
  EXPECT_BAD_INPUT(latko_matrix_local_block(&block, a.get(), 1, &from_one), "own type");
  EXPECT_BAD_INPUT(latko_matrix_local_block(&block, a.get(), 3, nullptr), "no number 3");
  if (world().rank() == 0) {
    ok(latko_matrix_local_block(&block, a.get(), 1, nullptr));
    EXPECT_EQ(std::tuple(block.row, block.column, block.rows, block.columns),
              std::tuple(0, 1, 2, 1));
    static_cast<double*>(block.values)[1] = 3;
  }
  ok(latko_matrix_finalize(a.get()));
  // The second time shows that what was fetched is not kept past a change.
  for (const float expected : {6.0F, 12.0F}) {
    ok(latko_matrix_scale(a.get(), 2, 0));
    ok(latko_matrix_get_block(&found, 1, 2, values, a.get(), 2, 1, &from_one));
    EXPECT_EQ(found, world().rank() == 0 ? 1 : 0);
    EXPECT_EQ(values[1], found == 1 ? expected : 0);
  }
}

TEST_F(CMatrix, ReachesTheAlgebra) {
  const MatrixHandle a = positive();
  const MatrixHandle k = made(latko_matrix_create_like, latko_matrix_destroy, a.get(),
                              LATKO_COMPLEX_DOUBLE, LATKO_GENERAL);
  const double alpha[] = {1, 0};
  const double beta[] = {0, 2};
  ok(latko_matrix_copy(k.get(), a.get(), nullptr));
  ok(latko_matrix_add_complex(k.get(), alpha, a.get(), beta));
  ok(latko_matrix_shift_diagonal(k.get(), 1, -1));
  EXPECT_EQ(trace_of(k), Number(11, 13));
  const MatrixHandle b = matrix(LATKO_DOUBLE);
  EXPECT_BAD_INPUT(latko_matrix_copy(b.get(), k.get(), nullptr), "set 'part'");
  auto part = defaults<latko_copy_options>();
  part.part = LATKO_IMAGINARY_PART;
  ok(latko_matrix_copy(b.get(), k.get(), &part));
  ok(latko_matrix_hadamard(b.get(), b.get(), a.get()));
  double numbers[3] = {};
  ok(latko_matrix_get_diagonal(3, numbers, LATKO_DOUBLE, b.get()));
  EXPECT_EQ(std::vector<double>(numbers, numbers + 3), std::vector<double>({6, 6, 28}));
  EXPECT_BAD_INPUT(latko_matrix_get_diagonal(2, numbers, LATKO_DOUBLE, b.get()), "has 3 entries");
  EXPECT_BAD_INPUT(latko_matrix_get_diagonal(3, numbers, LATKO_DOUBLE, k.get()), "must be complex");

  const float factors[] = {1, 2, 3};
  ok(latko_matrix_set_diagonal(b.get(), 3, factors, LATKO_SINGLE));
  ok(latko_matrix_scale_by_vector(b.get(), LATKO_LEFT, 3, factors, LATKO_SINGLE));
  const double x[] = {1, 0, 1};
  ok(latko_multiply_vectors(3, numbers, b.get(), LATKO_TRANSPOSE, 1, 3, x, LATKO_DOUBLE));
  EXPECT_EQ(std::vector<double>(numbers, numbers + 3), std::vector<double>({1, 2, 9}));
  ok(latko_matrix_dot(numbers, a.get(), b.get()));
  ok(latko_matrix_largest_element(numbers + 2, b.get()));
  EXPECT_EQ(std::vector<double>(numbers, numbers + 3), std::vector<double>({52, 0, 9}));
  ok(latko_matrix_filter(b.get(), 8));
  ok(latko_matrix_block_diagonal(b.get(), b.get()));
  EXPECT_EQ(trace_of(b), Number(9));
  ok(latko_matrix_clear(b.get()));
  EXPECT_EQ(described(b).blocks, 0);
  for (const auto bounds : {latko_matrix_lanczos_bounds, latko_matrix_gershgorin_bounds}) {
    ok(bounds(numbers, a.get()));
    EXPECT_EQ(std::pair(numbers[0], numbers[1]), std::pair(1.0, 4.0));
  }
}

TEST_F(CMatrix, ReachesTheFunctionsAndTheDensity) {
  const MatrixHandle a = positive();
  const MatrixHandle f = matrix(LATKO_DOUBLE);
  int calls = 0;
  auto options = defaults<latko_function_options>();
  options.data = &calls;
  options.function = [](double x, void* /*data*/) { return std::log(x); };
  options.progress = [](const char* /*stage*/, int /*iteration*/, double /*error*/, void* data) {
    ++*static_cast<int*>(data);
  };
  auto report = defaults<latko_function_report>();
  const std::pair<int, double> traces[] = {{LATKO_INVERSE, 19.0 / 12},
                                           {LATKO_SQRT, 3 + std::sqrt(3)},
                                           {LATKO_INVERSE_SQRT, 1.5 + 1 / std::sqrt(3)},
                                           {LATKO_SIGN, 3},
                                           {LATKO_EXP, std::exp(1) + std::exp(3) + std::exp(4)},
                                           {LATKO_EXPANSION, std::log(12)}};
  for (const auto& [function, trace] : traces) {
    ok(latko_matrix_function(f.get(), &report, function, a.get(), &options));
    EXPECT_NEAR(trace_of(f).real(), trace, 1e-9) << function;
  }
  EXPECT_GT(calls, 10);
  const double terms[] = {0, 0, 1};
  const double bounds[] = {0, 4};
  ok(latko_matrix_chebyshev(f.get(), nullptr, 3, terms, bounds, a.get(), nullptr));
  EXPECT_NEAR(trace_of(f).real(), 0, 1e-12);
  EXPECT_BAD_INPUT(latko_matrix_function(f.get(), nullptr, 9, a.get(), nullptr), "cannot be 9");

  const auto solver = LATKO_MADE(density, nullptr, nullptr);
  const MatrixHandle w = matrix(LATKO_DOUBLE);
  ok(latko_density_solve(f.get(), w.get(), &report, solver.get(), a.get(), 2));
  EXPECT_NEAR(report.energy, 4, 1e-10);
  EXPECT_NEAR(report.chemical_potential, 3.5, 0.05);
  EXPECT_NEAR(trace_of(w).real(), 4, 1e-10);
  EXPECT_BAD_INPUT(latko_density_solve(f.get(), nullptr, &report, solver.get(), a.get(), 4),
                   "0 to 3");
  EXPECT_NEAR(trace_of(f).real(), 2, 1e-10);
}

TEST_F(CMatrix, RestartsFromHdf5AndReadsBlockSizes) {
  const TemporaryFolder folder;
  const std::string path = detail::broadcast_text(world(), folder / "a.h5", 0);
  ok(latko_matrix_write_hdf5(path.c_str(), positive().get()));
  const MatrixHandle restored =
      made(latko_matrix_create_from_hdf5, latko_matrix_destroy, grid.get(), path.c_str());
  EXPECT_EQ(described(restored).symmetry, LATKO_SYMMETRIC);
  int sizes[4] = {};
  ok(latko_matrix_block_sizes(2, sizes, 2, sizes + 2, restored.get()));
  EXPECT_EQ(std::vector<int>(sizes, sizes + 4), std::vector<int>({2, 1, 2, 1}));
  const MatrixHandle single = matrix(LATKO_SINGLE);
  ok(latko_matrix_read_hdf5(single.get(), path.c_str()));
  EXPECT_EQ(trace_of(single), Number(8));

  int count = 0;
  ok(latko_block_sizes_read(&count, 2, sizes, context.get(),
                            folder.write("blocks", "13 5 5").c_str()));
  EXPECT_EQ(count, 3);
  EXPECT_EQ(std::vector<int>(sizes, sizes + 3), std::vector<int>({13, 5, 2}));
}

}  // namespace
}  // namespace latko::test
