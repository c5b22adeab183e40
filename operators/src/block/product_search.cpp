#include "product_search.hpp"

namespace latko::detail {
namespace {

void make_entries(const NormedPattern& right, const RowBitmapsView& columns, ColumnEntry* entry,
                  double* entry_norm) {
  const BlockPatternView b = right.pattern.view();
  const double* const norm = right.norms.data();
  launch_in(
      right.pattern.space, {"column entries"}, b.blocks, LATKO_LAMBDA(std::int64_t block) {
        const int k = b.row[block];
        const std::int64_t place =
            columns.at_or_near(columns.row[b.column[block]], k / RowWord::kBits)
                ->block_at(k % RowWord::kBits);
        entry[place] = {b.offset[block], b.row_size[k]};
        if (norm != nullptr) entry_norm[place] = norm[block];
      });
}

}  // namespace

ProductIndex::ProductIndex(NormedPattern left, const NormedPattern& right,
                           Pooled<double> thresholds)
    : ProductIndex(std::move(left), right,
                   pattern_of(right.pattern.mirrored(), right.pattern.list().mirrored(),
                              Totals(right.pattern)),
                   std::move(thresholds)) {}

ProductIndex::ProductIndex(NormedPattern left, const NormedPattern& right,
                           const Pattern& by_columns, Pooled<double> thresholds)
    : left_(std::move(left)),
      right_(right.pattern),
      thresholds_(std::move(thresholds)),
      left_rows_(left_.pattern),
      right_columns_(by_columns),
      entries_(by_columns.space.array<ColumnEntry>("column entries", right_.blocks)) {
  if (right.norms.data() != nullptr)
    entry_norms_ = by_columns.space.array<double>("block norms", right_.blocks);
  make_entries(right, right_columns_.view(), entries_.data(), entry_norms_.data());
}

ProductIndexView ProductIndex::view() const {
  return {left_rows_.view(),  right_columns_.view(), left().offset.data(), entries_.data(),
          thresholds_.data(), left_.norms.data(),    entry_norms_.data()};
}

}  // namespace latko::detail
