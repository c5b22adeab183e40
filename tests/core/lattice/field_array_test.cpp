#include <latko/core/detail/device/transfer.hpp>
#include <latko/core/field_array.hpp>
#include <latko/core/profile.hpp>

#include "support/lattices.hpp"

namespace latko::test {
namespace {

LATKO_TEST_ON_LATTICES(FieldArray);

/// The lexicographic index of each site of an array.
std::vector<int> sites_in_order(const Geometry& geometry, Parity parity, SiteOrder order) {
  std::vector<int> sites;
  const auto is_even = [&](int site) {
    const Coordinate x = coordinate_of(site, geometry.local_size());
    return (x[0] + x[1] + x[2] + x[3]) % 2 == 0;
  };
  for (int site = 0; site < geometry.local_volume(); ++site) {
    if (parity == Parity::all || is_even(site) == (parity == Parity::even)) sites.push_back(site);
  }
  if (order == SiteOrder::even_odd) std::stable_partition(sites.begin(), sites.end(), is_even);
  return sites;
}

TEST_P(FieldArray, HasEveryOrderOnTheHostAndOnTheDevice) {
  const FieldShape shape{6, 2, Parity::all, 3};
  const Field<double> whole = copy_of<double>(random_field<float>(geometry, shape, 1));
  const std::vector<double> plain = copy_to_host(whole);
  for (int variant = 0; variant < 12; ++variant) {
    const auto parity = static_cast<Parity>(variant % 3);
    ArrayLayout layout{Location::host, static_cast<SiteOrder>(variant / 3 % 2), variant >= 6};
    const std::vector<int> sites = sites_in_order(geometry, parity, layout.sites);
    std::vector<float> expected(sites.size() * 36);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const std::size_t site = layout.members_apart ? i / 6 % sites.size() : i / 36;
      const std::size_t member = layout.members_apart ? i / 6 / sites.size() : i / 6 % 6;
      expected[i] = static_cast<float>(plain[std::size_t{36} * sites[site] + 6 * member + i % 6]);
    }
    std::vector<float> stored(expected.size());
    store_field(stored.data(), stored.size(), whole.checkerboard(parity), layout);
    EXPECT_EQ(stored, expected) << variant;

    const detail::Buffer there(world(), "array", expected.size() * sizeof(float));
    detail::copy_bytes(CopyRoute::host_to_device, there.data(), expected.data(), there.bytes());
    layout.location = Location::device;
    const Field<double> loaded(geometry, shape);
    const Profile before = profile();
    load_field(loaded.checkerboard(parity), there.data<float>(), expected.size(), layout);
    EXPECT_EQ(profile().allocations, before.allocations);
    EXPECT_EQ(profile().host_to_device.count, before.host_to_device.count);
    EXPECT_EQ(copy_to_host(loaded.checkerboard(parity)), copy_to_host(whole.checkerboard(parity)));
    EXPECT_EQ(norm2(loaded.checkerboard(opposite(parity)))[0] == 0, parity != Parity::all);
  }
}

}  // namespace
}  // namespace latko::test
