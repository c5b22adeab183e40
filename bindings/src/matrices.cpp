// Block-sparse matrices.

#include <variant>

#include <latko/comms/block_assembly.hpp>
#include <latko/io/matrix_market.hpp>
#include <latko/operators/block_algebra.hpp>
#include <latko/operators/block_multiply.hpp>

#include "call.hpp"

using namespace latko;
using namespace latko::detail;

struct latko_grid : Handle {
  static constexpr const char* kType = "latko_grid";
  BlockGrid grid;
};

struct latko_matrix : Handle {
  static constexpr const char* kType = "latko_matrix";
  std::variant<BlockMatrix<double>, BlockMatrix<float>, BlockMatrix<std::complex<double>>> matrix;
};

namespace {

template <class T>
T element_of(const BlockMatrix<T>& /*matrix*/);

/// Calls `body(matrix, T{})` with the matrix in its own type T.
template <class Matrix, class Body>
latko_status with_matrix(const char* function, Matrix* handle, const Body& body) {
  return guarded(function, [&] {
    std::visit([&](auto& matrix) { body(matrix, decltype(element_of(matrix)){}); },
               object_of(handle, "the matrix").matrix);
  });
}

template <class T>
const BlockMatrix<T>& operand(const latko_matrix* handle, const char* name) {
  const auto& matrix = object_of(handle, name).matrix;
  require(std::holds_alternative<BlockMatrix<T>>(matrix),
          "'{}' has another type of element than the result", name);
  return std::get<BlockMatrix<T>>(matrix);
}

template <class T>
T factor_of(double real, double imaginary) {
  if constexpr (kIsComplex<T>) {
    return {real, imaginary};
  } else {
    require(imaginary == 0, "a real matrix takes no imaginary factor");
    return static_cast<T>(real);
  }
}

BlockAxis axis_of(int count, const int* sizes, const int* owners) {
  require(count >= 0 && count <= kMostBlockRows, "a matrix cannot have {} block rows or columns",
          count);
  BlockAxis axis{{not_null(sizes, "a list of block sizes"), sizes + count}};
  if (owners != nullptr) axis.owners.assign(owners, owners + count);
  return axis;
}

/// An application's list of blocks, checked.
struct ListLayout {
  Memory memory;
  int first_index;
  Symmetry symmetry;
  int element;

  explicit ListLayout(const latko_block_layout& given)
      : memory(choice("memory", given.memory, {Memory::pinned_host, Memory::device})),
        first_index(choice("first_index", given.first_index, {0, 1})),
        symmetry(choice("symmetry", given.symmetry,
                        {Symmetry::general, Symmetry::symmetric, Symmetry::hermitian})),
        element(given.element) {
    require(given.reserved == 0 && given.reserved_2 == 0, "'reserved' must be 0");
  }

  /// Whether the values are the other real type than T. Throws if they are of a third.
  template <class T>
  bool needs_conversion() const {
    const int own = kIsComplex<T>              ? LATKO_COMPLEX_DOUBLE
                    : std::is_same_v<T, float> ? LATKO_SINGLE
                                               : LATKO_DOUBLE;
    if (element == 0 || element == own) return false;
    require(!kIsComplex<T> && (element == LATKO_SINGLE || element == LATKO_DOUBLE),
            "the values must be {}, as the matrix is", kIsComplex<T> ? "complex" : "real");
    require(memory != Memory::device, "values on the device must have the matrix's precision");
    return true;
  }

  void check(const void* array, std::int64_t count, const char* name) const {
    require(count >= 0, "'{}' cannot have {} entries", name, count);
    if (count == 0) return;
    not_null(array, name);
    if (memory == Memory::device) require_on_device(array);
  }
};

template <class T>
using OtherReal = std::conditional_t<std::is_same_v<T, double>, float, double>;

/// target = source + shift. The indices are few beside the values, so the host adds.
void copy_indices(int* target, Memory to, const int* source, Memory from, std::int64_t count,
                  int shift) {
  const std::size_t bytes = count * sizeof(int);
  if (shift == 0) return Workspace::transfer(target, to, source, from, bytes);
  std::vector<int> indices(count);
  Workspace::transfer(indices.data(), Memory::pinned_host, source, from, bytes);
  for (int& index : indices) index = static_cast<int>(std::int64_t{index} + shift);
  Workspace::transfer(target, to, indices.data(), Memory::pinned_host, bytes);
}

}  // namespace

latko_status latko_grid_create(latko_grid** grid, const latko_context* context, int rows) {
  return created(__func__, grid, [&] {
    return new latko_grid{{latko_grid::kType},
                          BlockGrid(object_of(context, "context").runtime.world(), {rows})};
  });
}

latko_status latko_grid_shape(int shape[2], int place[2], const latko_grid* grid) {
  return guarded(__func__, [&] {
    const BlockGrid& ranks = object_of(grid, "grid").grid;
    not_null(shape, "shape")[0] = ranks.rows();
    shape[1] = ranks.columns();
    not_null(place, "place")[0] = ranks.row();
    place[1] = ranks.column();
  });
}

void latko_grid_destroy(latko_grid* grid) { delete grid; }

latko_status latko_matrix_create(latko_matrix** matrix, const latko_grid* grid, int element,
                                 int block_rows, const int row_sizes[], int block_columns,
                                 const int column_sizes[], const int row_owners[],
                                 const int column_owners[]) {
  return created(__func__, matrix, [&] {
    const BlockLayout layout(object_of(grid, "grid").grid,
                             axis_of(block_rows, row_sizes, row_owners),
                             axis_of(block_columns, column_sizes, column_owners));
    const Handle handle{latko_matrix::kType};
    if (element == LATKO_DOUBLE) return new latko_matrix{handle, BlockMatrix<double>(layout)};
    if (element == LATKO_SINGLE) return new latko_matrix{handle, BlockMatrix<float>(layout)};
    require(element == LATKO_COMPLEX_DOUBLE, "'element' cannot be {}", element);
    return new latko_matrix{handle, BlockMatrix<std::complex<double>>(layout)};
  });
}

latko_status latko_matrix_load(latko_matrix* matrix, int64_t blocks, const int rows[],
                               const int columns[], int64_t elements, const void* values,
                               const latko_block_layout* layout) {
  return with_matrix(__func__, matrix, [&](auto& target, auto element) {
    using T = decltype(element);
    const ListLayout list(read_options(layout));
    const BlockGrid& grid = target.layout().grid();
    BlockArrays<T> arrays{blocks,
                          rows,
                          columns,
                          elements,
                          static_cast<const T*>(values),
                          list.memory == Memory::device};
    Pooled<int> from_zero;
    std::vector<T> converted;
    grid.communicator().agree([&] {
      list.check(rows, blocks, "rows");
      list.check(columns, blocks, "columns");
      list.check(values, elements, "values");
      if (list.needs_conversion<T>()) {
        const auto* given = static_cast<const OtherReal<T>*>(values);
        converted.assign(given, given + elements);
        arrays.values = converted.data();
      }
      if (list.first_index == 0) return;
      from_zero = (arrays.on_device ? grid.device() : grid.host())
                      .template array<int>("block indices", 2 * blocks);
      copy_indices(from_zero.data(), list.memory, rows, list.memory, blocks, -1);
      copy_indices(from_zero.data() + blocks, list.memory, columns, list.memory, blocks, -1);
      arrays.rows = from_zero.data();
      arrays.columns = from_zero.data() + blocks;
    });
    try {
      target = assemble(target.layout(), arrays, list.symmetry);
    } catch (const InputError& error) {
      throw InputError(
          formatted("{}{}", error.what(), list.first_index == 0 ? "" : " (counting from 0)"));
    }
  });
}

latko_status latko_matrix_local_size(int64_t* blocks, int64_t* elements,
                                     const latko_matrix* matrix) {
  return with_matrix(__func__, matrix, [&](const auto& source, auto /*element*/) {
    *not_null(blocks, "blocks") = source.view().blocks;
    *not_null(elements, "elements") = source.local_values();
  });
}

latko_status latko_matrix_store(int64_t blocks, int rows[], int columns[], int64_t elements,
                                void* values, const latko_matrix* matrix,
                                const latko_block_layout* layout) {
  return with_matrix(__func__, matrix, [&](const auto& source, auto element) {
    const ListLayout list(read_options(layout));
    using T = decltype(element);
    const bool converts = list.needs_conversion<T>();
    const auto view = source.view();
    require(list.symmetry == Symmetry::general, "it gives all blocks, so it takes no symmetry");
    require(blocks >= view.blocks && elements >= source.local_values(),
            "this rank holds {} blocks with {} elements, but the arrays take only {} and {}",
            view.blocks, source.local_values(), blocks, elements);
    list.check(rows, view.blocks, "rows");
    list.check(columns, view.blocks, "columns");
    list.check(values, source.local_values(), "values");
    copy_indices(rows, list.memory, view.row, Memory::device, view.blocks, list.first_index);
    copy_indices(columns, list.memory, view.column, Memory::device, view.blocks, list.first_index);
    std::vector<T> own(converts ? source.local_values() : 0);
    Workspace::transfer(converts ? own.data() : values, list.memory, view.values, Memory::device,
                        source.local_values() * sizeof element);
    if constexpr (!kIsComplex<T>)
      std::copy(own.begin(), own.end(), static_cast<OtherReal<T>*>(values));
  });
}

latko_status latko_matrix_file_shape(int64_t shape[2], const latko_context* context,
                                     const char* path) {
  return guarded(__func__, [&] {
    const MatrixShape found =
        read_matrix_shape(not_null(path, "path"), object_of(context, "context").runtime.world());
    not_null(shape, "shape")[0] = found.rows;
    shape[1] = found.columns;
  });
}

latko_status latko_matrix_read(latko_matrix* matrix, const char* path) {
  return with_matrix(__func__, matrix, [&](auto& target, auto element) {
    std::vector<std::string> warnings;
    target = read_matrix<decltype(element)>(not_null(path, "path"), target.layout(), &warnings);
    warn(warnings);
  });
}

latko_status latko_matrix_write(const char* path, const latko_matrix* matrix) {
  return with_matrix(__func__, matrix, [&](const auto& source, auto /*element*/) {
    write_matrix(not_null(path, "path"), source);
  });
}

latko_status latko_multiply(latko_matrix* c, latko_multiply_report* report, double alpha,
                            const latko_matrix* a, const latko_matrix* b, double beta,
                            const latko_multiply_options* options) {
  return with_matrix(__func__, c, [&](auto& product, auto element) {
    using T = decltype(element);
    const ReportWriter writer(report);
    const latko_multiply_options given = read_options(options);
    require(given.reserved == 0, "'reserved' must be 0");
    const auto operation = [](const char* name, int index) {
      return choice(name, index, {Transpose::no, Transpose::yes, Transpose::conjugate});
    };
    const MultiplyReport done = multiply(
        factor_of<T>(alpha, given.alpha_imaginary), operand<T>(a, "a"), operand<T>(b, "b"),
        factor_of<T>(beta, given.beta_imaginary), product,
        {operation("transpose_a", given.transpose_a), operation("transpose_b", given.transpose_b),
         given.filter, given.keep_pattern != 0});
    writer.write({0, done.flops, product.blocks()});
  });
}

latko_status latko_matrix_add(latko_matrix* a, double alpha, const latko_matrix* b, double beta) {
  return with_matrix(__func__, a, [&](auto& sum, auto element) {
    using T = decltype(element);
    add(factor_of<T>(alpha, 0), sum, factor_of<T>(beta, 0), operand<T>(b, "b"));
  });
}

latko_status latko_matrix_norm(double* norm, const latko_matrix* matrix) {
  return with_matrix(__func__, matrix, [&](const auto& source, auto /*element*/) {
    *not_null(norm, "norm") = frobenius_norm(source);
  });
}

latko_status latko_matrix_trace(double trace[2], const latko_matrix* matrix) {
  return with_matrix(__func__, matrix, [&](const auto& source, auto /*element*/) {
    const std::complex<double> sum = latko::trace(source);
    not_null(trace, "trace")[0] = sum.real();
    trace[1] = sum.imag();
  });
}

void latko_matrix_destroy(latko_matrix* matrix) { delete matrix; }
