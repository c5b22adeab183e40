// The matrix is dense: its Ls² work hides behind the memory traffic, and unlike a recurrence it
// lets all slices be done at once.

#include <latko/operators/slice_matrix.hpp>

#include <latko/core/detail/site_loop.hpp>
#include <latko/core/detail/transfer.hpp>

#include "spinor_output.hpp"

namespace latko {
namespace {

using detail::require;

constexpr int kChiralEntries = kMostSlices * kMostSlices;
constexpr int kTableEntries = 2 * kChiralEntries;

/// How many rows a work item has the registers for, and so how often it uses each load.
template <class T>
constexpr int rows_at_once() {
  if (std::is_same_v<T, Half>) return kOnGpu ? 3 : 1;
  if (kOnGpu) return std::is_same_v<T, float> ? 12 : 6;
  return kVectorBytes == 64 ? 6 : 3;
}

/// A member is a group of rows of one chunk of one vector. Half has one scale for a whole spinor,
/// which is therefore its chunk.
template <class T>
struct MultiplySlices {
  using V = Lanes<RealOf<T>>;
  using Real = RealOf<T>;
  static constexpr int kChiralities = std::is_same_v<T, Half> ? 2 : 1;
  static constexpr int kReals = std::is_same_v<T, Half> ? kRealsOf<Spinor<V, 3>> : 4;
  static constexpr int kRows = rows_at_once<T>();
  // A GPU reads the coefficients in whole packs where the rows fill them.
  static constexpr int kPerPack = detail::kPackBytes / static_cast<int>(sizeof(Real));
  static constexpr int kPerLoad = kOnGpu && kRows % kPerPack == 0 ? kPerPack : 1;
  static_assert(kMostSlices % kRows == 0);
  using Chunk = Array<V, kReals>;

  detail::SpinorOutput<T> output;
  detail::FieldAccess<T> in;
  const RealOf<T>* table;
  int rows;
  int columns;
  detail::FastDivisor groups;
  detail::FastDivisor chunks;

  LATKO_INLINE V operator()(const detail::Work& work) const {
    int vector = work.member;
    const int first_row = groups.divide(vector) * kRows;
    const int chunk = chunks.divide(vector);
    const int stride = chunks.divisor();
    const Real* entries = table + (2 * chunk >= stride ? kChiralEntries : 0) + first_row;
    Array<Chunk, kRows> y{};
    // Work items that share their input start at different slices, so that their loads overlap.
    int t = first_row < columns ? first_row : 0;
    LATKO_UNROLL_BY(4)
    for (int done = 0; done < columns; ++done, t = t + 1 < columns ? t + 1 : 0) {
      const int offset = t * kMostSlices;
      add_column(y, entries + offset,
                 in.template load<Chunk>(work.site, (vector * columns + t) * stride + chunk));
    }
    return output.finish_rows(work.site, (vector * rows + first_row) * stride + chunk, stride,
                              rows - first_row, y);
  }

  LATKO_INLINE static void add_column(Array<Chunk, kRows>& y, const Real* entries,
                                      const Chunk& psi) {
    constexpr int kChiralReals = kReals / kChiralities;
    LATKO_UNROLL
    for (int chirality = 0; chirality < kChiralities; ++chirality, entries += kChiralEntries) {
      LATKO_UNROLL
      for (int row = 0; row < kRows; row += kPerLoad) {
        const auto c = *reinterpret_cast<const detail::Pack<Real, kPerLoad>*>(entries + row);
        LATKO_UNROLL
        for (int k = 0; k < kPerLoad * kChiralReals; ++k) {
          const int i = chirality * kChiralReals + k % kChiralReals;
          y[row + k / kChiralReals][i] += c.values[k / kChiralReals] * psi[i];
        }
      }
    }
  }
};

template <class T>
void multiply_slices(const Field<T>& out, const Field<T>& in, const RealOf<T>* table,
                     const Epilogue<T>& epilogue) {
  using Kernel = MultiplySlices<T>;
  const int rows = out.shape().slices;
  const int columns = in.shape().slices;
  const int groups = (rows + Kernel::kRows - 1) / Kernel::kRows;
  const int chunks = out.shape().reals / Kernel::kReals;
  detail::SiteRange range = out.sites();
  range.members = out.vectors() * chunks * groups;
  detail::PartialSums sums;
  if (auto* norms = detail::norm_reduction(out, epilogue)) {
    sums = norms->begin(1, range.members, range.slots<typename Kernel::V>());
  }
  const int outputs = epilogue.addend == nullptr ? 1 : 2;
  detail::for_each_site<typename Kernel::V, 2>(
      {"slice matrix", 2 * out.local_reals() * columns,
       in.local_bytes() + outputs * out.local_bytes()},
      range,
      Kernel{detail::SpinorOutput<T>(out, epilogue).in_chunks(Kernel::kReals),
             in.access().in_chunks(Kernel::kReals), table, rows, columns,
             detail::FastDivisor(groups), detail::FastDivisor(chunks)},
      sums);
  detail::collect_norms(out, epilogue);
}

}  // namespace

template <class T>
SliceMatrix<T>::SliceMatrix(const Communicator& communicator, const SliceCoefficients& coefficients)
    : rows_(coefficients.rows), columns_(coefficients.columns) {
  require(rows_ > 0 && columns_ > 0 && rows_ <= kMostSlices && columns_ <= kMostSlices,
          "a slice matrix has 1 to ", kMostSlices, " rows and columns");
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
          "half precision is for spinors of 3 colours, not ", colors);
  multiply_slices(out, in, table(dagger), epilogue);
}

template class SliceMatrix<Half>;
template class SliceMatrix<float>;
template class SliceMatrix<double>;

}  // namespace latko
