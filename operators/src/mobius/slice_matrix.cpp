#include <latko/operators/slice_matrix.hpp>

#include <latko/core/detail/device/transfer.hpp>
#include <latko/core/detail/lattice/site_loop.hpp>

#include "slice_kernel.hpp"

namespace latko {
namespace {

using detail::require;

constexpr int kTableEntries = 2 * detail::kChiralEntries;

/// How many rows a work item has the registers for, and so how often it uses each load.
template <class T>
constexpr int rows_at_once() {
  if (std::is_same_v<T, Half>) return detail::kTiled ? 3 : 1;
  if (detail::kTiled) return std::is_same_v<T, float> ? 12 : 6;
  return kVectorBytes == 64 ? 6 : 3;
}

template <class T>
struct MultiplyField {
  using Slices = detail::MultiplySlices<T, rows_at_once<T>()>;
  using V = typename Slices::V;

  Slices slices;
  detail::FieldAccess<T> in;

  LATKO_INLINE V operator()(const detail::Work& work) const {
    return slices.multiply(work.site, work.member, in, work.site);
  }
};

template <class T>
void multiply_slices(const Field<T>& out, const Field<T>& in, const RealOf<T>* table,
                     const Epilogue<T>& epilogue) {
  using Kernel = MultiplyField<T>;
  const int columns = in.shape().slices;
  const Kernel kernel{{{out, epilogue}, table, out.shape().slices, columns},
                      in.access().in_chunks(Kernel::Slices::kReals)};
  detail::SiteRange range = out.sites();
  range.members = out.vectors() * kernel.slices.items_of_vector();
  detail::PartialSums sums;
  if (auto* norms = detail::sum_reduction(out, epilogue)) {
    sums = norms->begin(1, range.members, range.slots<typename Kernel::V>());
  }
  const int outputs = epilogue.addend == nullptr ? 1 : 2;
  detail::for_each_site<typename Kernel::V, 2>({"slice matrix", 2 * out.local_reals() * columns,
                                                in.local_bytes() + outputs * out.local_bytes()},
                                               range, kernel, sums);
  detail::collect_sums(out, epilogue);
}

}  // namespace

template <class T>
SliceMatrix<T>::SliceMatrix(const Communicator& communicator, const SliceCoefficients& coefficients)
    : rows_(coefficients.rows), columns_(coefficients.columns) {
  require(rows_ > 0 && columns_ > 0 && rows_ <= kMostSlices && columns_ <= kMostSlices,
          "a slice matrix has 1 to {} rows and columns", kMostSlices);
  std::vector<RealOf<T>> tables(std::size_t{2} * kTableEntries);
  auto* table = tables.data();
  for (const std::vector<double>* entries : {&coefficients.plus, &coefficients.minus}) {
    require(static_cast<int>(entries->size()) == rows_ * columns_,
            "a slice matrix needs rows × columns entries");
    for (int i = 0; i < rows_ * columns_; ++i) {
      // Entries far from the diagonal can be denormal in float, which slows a CPU to a crawl.
      const auto entry =
          static_cast<RealOf<T>>(std::abs((*entries)[i]) < 1e-20 ? 0 : (*entries)[i]);
      table[i % columns_ * kMostSlices + i / columns_] = entry;
      table[kTableEntries + i / columns_ * kMostSlices + i % columns_] = entry;
    }
    table += kTableEntries / 2;
  }
  tables_ = detail::Buffer(communicator, "slice matrix", tables.size() * sizeof(RealOf<T>));
  detail::copy_bytes(detail::Route::host_to_device, tables_.data(), tables.data(), tables_.bytes());
}

template <class T>
const RealOf<T>* SliceMatrix<T>::table(Dagger dagger) const {
  return tables_.data<RealOf<T>>() + (dagger == Dagger::yes ? kTableEntries : 0);
}

template <class T>
void SliceMatrix<T>::apply(const Field<T>& out, const Field<T>& in, Dagger dagger,
                           const Epilogue<T>& epilogue) const {
  const int colors = out.shape().reals / (2 * kSpins);
  FieldShape shape = spinor_shape(colors, out.vectors(), out.parity());
  shape.slices = dagger == Dagger::yes ? columns_ : rows_;
  detail::require_shape("a slice matrix", out, out.geometry(), shape);
  shape.slices = dagger == Dagger::yes ? rows_ : columns_;
  detail::require_shape("a slice matrix", in, out.geometry(), shape);
  require(!out.overlaps(in), "a slice matrix cannot work in place: give it another output");
  require(colors == 3 || !std::is_same_v<T, Half>,
          "half precision is for spinors of 3 colours, not {}", colors);
  multiply_slices(out, in, table(dagger), epilogue);
}

template class SliceMatrix<Half>;
template class SliceMatrix<float>;
template class SliceMatrix<double>;

}  // namespace latko
