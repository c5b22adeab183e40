#include "link_rows.hpp"

#include <latko/core/launch.hpp>

#include "link_codec.hpp"

namespace latko::detail {
namespace {

Coordinate with_z_fastest(const Coordinate& x) { return {x[2], x[1], x[0], x[kTime]}; }

/// The rows are in the host's memory, so only a CPU build shares them among its threads.
template <class Action>
void for_each_row(int rows, double bytes, const Action& action) {
  if constexpr (kOnGpu) {
    for (int row = 0; row < rows; ++row) action(row);
  } else {
    launch({"convert links", 0, bytes}, rows, action);
    synchronize();
  }
}

}  // namespace

FileBlock block_in_file(const Geometry& geometry, LinkOrder order) {
  if (order == LinkOrder::ildg) return {geometry.size(), geometry.local_size(), geometry.origin()};
  return {with_z_fastest(geometry.size()), with_z_fastest(geometry.local_size()),
          with_z_fastest(geometry.origin())};
}

LinkRows::LinkRows(const Geometry& geometry, const LinkData& data, std::int64_t most_sites)
    : extent_(geometry.local_size()),
      encoding_(data.encoding),
      order_(data.order),
      link_reals_(link_shape(data.encoding.colors).reals) {
  geometry.communicator().agree([&] {
    bytes_.resize(most_sites * encoding_.site_bytes());
    if (order_ != LinkOrder::ildg) turned_.resize(most_sites * kDimensions * link_reals_);
  });
}

void LinkRows::convert(const SiteSpan& box, const LinkPiece::Run& run, bool to_run) {
  const bool is_turned = order_ != LinkOrder::ildg;
  const std::int64_t length = extent_[is_turned ? 2 : 0];
  const std::ptrdiff_t site_reals = kDimensions * link_reals_;
  double* const rows =
      is_turned ? turned_.data() : run.reals + (box.first - run.sites.first) * site_reals;
  const std::size_t moved = box.count * (encoding_.site_bytes() + site_reals * sizeof(double));
  for_each_row(static_cast<int>(box.count / length), static_cast<double>(moved), [&](int row) {
    const std::int64_t site = row * length;
    char* stored = &bytes_[site * encoding_.site_bytes()];
    double* reals = rows + site * site_reals;
    if (to_run) decode_sites(reals, stored, length, encoding_);
    if (is_turned) turn_row(reals, box.first + site, run, to_run);
    if (!to_run) encode_sites(stored, reals, length, encoding_);
  });
}

/// Copies between the row along z that starts at site `first`, and the planes of the run, whose
/// field for openQCD is paired.
void LinkRows::turn_row(double* row, std::int64_t first, const LinkPiece::Run& run,
                        bool to_run) const {
  const bool is_paired = order_ == LinkOrder::openqcd;
  Coordinate x = with_z_fastest(coordinate_of(first, with_z_fastest(extent_)));
  const int parity = (x[0] + x[1] + x[kTime]) % 2;
  for (int pair = 0; pair < extent_[2]; pair += 2) {
    for (int link = 0; link < 2 * kDimensions; ++link, row += link_reals_) {
      const int mu = ((is_paired ? link / 2 : link) + kTime) % kDimensions;
      x[2] = pair + (is_paired ? (parity + link + 1) % 2 : link / kDimensions);
      double* own =
          run.reals + ((index_of(x, extent_) - run.sites.first) * kDimensions + mu) * link_reals_;
      std::copy_n(to_run ? row : own, link_reals_, to_run ? own : row);
    }
  }
}

}  // namespace latko::detail
