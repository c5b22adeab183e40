// The blocks of a matrix, as lists and one at a time.

#include "matrix_handles.hpp"

using namespace latko;
using namespace latko::detail;

namespace {

/// An application's list of blocks, checked.
struct ListLayout {
  Memory memory;
  int first_index;
  Symmetry symmetry;
  int element;

  explicit ListLayout(const latko_block_layout& given)
      : memory(choice("memory", given.memory, {Memory::pinned_host, Memory::device})),
        first_index(choice("first_index", given.first_index, {0, 1})),
        symmetry(symmetry_of(given.symmetry)),
        element(given.element) {
    require(given.reserved == 0 && given.reserved_2 == 0, "'reserved' must be 0");
  }

  /// Whether the values are the other real type than T. Throws if they are of a third.
  template <class T>
  bool needs_conversion() const {
    if (element == 0 || element == kElementOf<T>) return false;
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

/// Runs a step whose errors count blocks from 0, and says so if the application does not.
template <class Step>
void naming_the_count(int first_index, const Step& step) {
  try {
    step();
  } catch (const InputError& error) {
    throw InputError(formatted("{}{}", error.what(), first_index == 0 ? "" : " (counting from 0)"));
  }
}

/// How an application hands over one block.
ListLayout single_block_layout(const latko_block_layout* given) {
  const ListLayout layout(read_options(given));
  require(layout.memory != Memory::device && layout.symmetry == Symmetry::general,
          "a single block lies on the host, and has the symmetry of its matrix");
  return layout;
}

/// A block that exists, and has the shape that the application says.
struct SingleBlock {
  int row;  // from 0
  int column;
  std::int64_t area;
  int element;

  template <class T>
  SingleBlock(const BlockMatrix<T>& matrix, const ListLayout& how, int given_row, int given_column,
              int rows, int columns)
      : row(given_row),
        column(given_column),
        area(std::int64_t{rows} * columns),
        element(or_default(how.element, kElementOf<T>)) {
    require_block(matrix.layout(), row, column, how.first_index);
    row -= how.first_index;
    column -= how.first_index;
    const int m = matrix.layout().block_rows().sizes[row];
    const int n = matrix.layout().block_columns().sizes[column];
    require(rows == m && columns == n, "block ({}, {}) is {} x {}, but the array is {} x {}",
            given_row, given_column, m, n, rows, columns);
  }
};

latko_status change_block(const char* function, bool adds, latko_matrix* matrix, int row,
                          int column, int rows, int columns, const void* values,
                          const latko_block_layout* layout) {
  return with_held(function, matrix, [&](auto& held, auto element) {
    const ListLayout how = single_block_layout(layout);
    require_editable(held.matrix.layout(), row, column, how.first_index);
    const SingleBlock block(held.matrix, how, row, column, rows, columns);
    const auto own = values_from<decltype(element)>(values, block.area, block.element);
    held.first_index = how.first_index;
    if (adds) return held.editor.add(block.row, block.column, own);
    held.editor.put(block.row, block.column, own);
  });
}

}  // namespace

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
    naming_the_count(list.first_index,
                     [&] { target = assemble(target.layout(), arrays, list.symmetry); });
  });
}

latko_status latko_matrix_local_size(int64_t* blocks, int64_t* elements,
                                     const latko_matrix* matrix) {
  return with_held(__func__, matrix, [&](const auto& held, auto /*element*/) {
    *not_null(blocks, "blocks") = held.matrix.view().blocks;
    *not_null(elements, "elements") = held.matrix.local_values();
  });
}

latko_status latko_matrix_store(int64_t blocks, int rows[], int columns[], int64_t elements,
                                void* values, const latko_matrix* matrix,
                                const latko_block_layout* layout) {
  return with_held(__func__, matrix, [&](const auto& held, auto element) {
    held.require_own_finalized("the matrix");
    const auto& source = held.matrix;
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

latko_status latko_matrix_put_block(latko_matrix* matrix, int row, int column, int rows,
                                    int columns, const void* values,
                                    const latko_block_layout* layout) {
  return change_block(__func__, false, matrix, row, column, rows, columns, values, layout);
}

latko_status latko_matrix_add_block(latko_matrix* matrix, int row, int column, int rows,
                                    int columns, const void* values,
                                    const latko_block_layout* layout) {
  return change_block(__func__, true, matrix, row, column, rows, columns, values, layout);
}

latko_status latko_matrix_reserve_block(latko_matrix* matrix, int row, int column,
                                        const latko_block_layout* layout) {
  return with_held(__func__, matrix, [&](auto& held, auto /*element*/) {
    const int first = single_block_layout(layout).first_index;
    require_editable(held.matrix.layout(), row, column, first);
    held.editor.reserve(row - first, column - first);
  });
}

latko_status latko_matrix_get_block(int* found, int rows, int columns, void* values,
                                    latko_matrix* matrix, int row, int column,
                                    const latko_block_layout* layout) {
  return with_held(__func__, matrix, [&](auto& held, auto element) {
    const SingleBlock block(held.matrix, single_block_layout(layout), row, column, rows, columns);
    const auto own = held.editor.get(block.row, block.column);
    *not_null(found, "found") = own ? 1 : 0;
    store_values(values, block.area, block.element,
                 own.value_or(std::vector<decltype(element)>(block.area)));
  });
}

latko_status latko_matrix_block_owner(int* rank, const latko_matrix* matrix, int row, int column,
                                      const latko_block_layout* layout) {
  return with_held(__func__, matrix, [&](const auto& held, auto /*element*/) {
    const int first = single_block_layout(layout).first_index;
    require_block(held.matrix.layout(), row, column, first);
    *not_null(rank, "rank") = held.matrix.layout().owner(row - first, column - first);
  });
}

latko_status latko_matrix_local_block(latko_block_report* block, latko_matrix* matrix,
                                      int64_t index, const latko_block_layout* layout) {
  return with_held(__func__, matrix, [&](auto& held, auto element) {
    constexpr int kOwn = kElementOf<decltype(element)>;
    const ReportWriter writer(not_null(block, "block"));
    const ListLayout how = single_block_layout(layout);
    const int first = how.first_index;
    require(or_default(how.element, kOwn) == kOwn,
            "a block in place has the matrix's own type of element");
    const std::int64_t count = held.matrix.local().pattern.blocks;
    require(index >= first && index < count + first,
            "this rank stores {} blocks, so there is no number {}", count, index);
    held.first_index = first;
    const auto& own = held.editor.blocks()[index - first];
    writer.write(
        {0, own.block_row + first, own.block_column + first, own.rows, own.columns, own.values});
  });
}

latko_status latko_matrix_finalize(latko_matrix* matrix) {
  return with_held(__func__, matrix, [&](auto& held, auto /*element*/) {
    const bool counts_from_one =
        held.matrix.layout().grid().communicator().any(held.first_index == 1);
    naming_the_count(counts_from_one ? 1 : 0, [&] { held.editor.finalize(); });
  });
}
