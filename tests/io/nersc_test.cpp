#include <algorithm>
#include <cstring>

#include <latko/io/plaquette.hpp>
#include <latko/io/read_gauge.hpp>

#include "support/files.hpp"
#include "support/lattices.hpp"

namespace latko::test {
namespace {

constexpr Coordinate kSize{2, 4, 2, 24};
constexpr double kGridPlaquette = 0.5900369151364941;

struct Encoding {
  int colors;
  int rows;
  int bits;
  bool big_endian;
  bool states_order;
  bool has_checksum;
};

/// Writes a NERSC file as the format is documented, for a little-endian host.
std::string encode(const std::vector<double>& links, const Encoding& how) {
  std::string data;
  std::uint32_t checksum = 0;
  const std::size_t row_reals = std::size_t{2} * how.colors;
  for (std::size_t i = 0; i < links.size(); ++i) {
    if (static_cast<int>(i / row_reals % how.colors) >= how.rows) continue;
    std::uint32_t words[2] = {};
    const auto single = static_cast<float>(links[i]);
    std::memcpy(words, how.bits == 32 ? static_cast<const void*>(&single) : &links[i],
                how.bits / 8);
    checksum += words[0] + words[1];
    std::string bytes(reinterpret_cast<const char*>(words), how.bits / 8);
    if (how.big_endian) std::reverse(bytes.begin(), bytes.end());
    data += bytes;
  }
  std::string header = "BEGIN_HEADER\n";
  for (int mu = 0; mu < kDimensions; ++mu)
    header += detail::formatted("DIMENSION_{} = {}\n", mu + 1, kSize[mu]);
  header += detail::formatted("DATATYPE = 4D_SU{}_GAUGE", how.colors);
  if (how.rows == how.colors) header += detail::formatted("_{}x{}", how.colors, how.colors);
  header += detail::formatted("\nFLOATING_POINT = IEEE{}", how.bits);
  if (how.states_order) header += how.big_endian ? "BIG" : "LITTLE";
  if (how.has_checksum) header += detail::formatted("\nCHECKSUM = {:x}", checksum);
  return header + "\nEND_HEADER\n" + data;
}

class Nersc : public testing::Test {
 protected:
  GaugeFile read(const std::string& content) const {
    return read_gauge_file(folder_.write("a fiéld", content), world());
  }

  static std::vector<double> random_links(int colors) {
    return copy_to_host(random_gauge(Geometry(alone(), kSize), colors, {4}).links());
  }

  const std::string good = read_file(source_path("data/su3_a.nersc"));

 private:
  TemporaryFolder folder_;
};

TEST_F(Nersc, EveryEncodingGivesTheSameLinks) {
  for (unsigned choice = 0; choice < 64; ++choice) {
    const auto bit = [&](unsigned i) { return (choice >> i & 1U) != 0; };
    const int colors = bit(0) ? 2 : 3;
    const Encoding how{colors, bit(1) ? colors - 1 : colors, bit(2) ? 32 : 64, bit(3), bit(4),
                       bit(5)};
    const GaugeFile file = read(encode(random_links(colors), how));
    EXPECT_EQ(file.has_checksum, how.has_checksum);
    const auto actual = copy_to_host(file.gauge.links());
    const auto expected = copy_to_host(random_gauge(file.gauge.geometry(), colors, {4}).links());
    EXPECT_TRUE(std::equal(
        actual.begin(), actual.end(), expected.begin(), expected.end(),
        [&](double a, double b) { return std::abs(a - b) < (how.bits == 32 ? 2e-7 : 1e-15); }))
        << "encoding " << choice;
  }
}

TEST_F(Nersc, HeadersMayBeTypedLoosely) {
  const std::pair<std::string, std::string> edits[] = {
      {"BEGIN_HEADER\n", "\xEF\xBB\xBF\r\n# saved by hand\nbegin_header \r\n\n# a comment = 1\n"},
      {"END_HEADER\n", "EMPTY =\r\nDIMENSION_1=4\r\n End_Header\r\n\r\n \n"},
      {"DIMENSION_2 = 6", "\tdimension_2\t=\t6  # y\r"},
      {"CHECKSUM = 280223d4", "CHECKSUM = 0x280223D4"},
      {"PLAQUETTE = 0.590036915136492", "PLAQUETTE = 5.90037D-1"},
      {"PLAQUETTE = 0.590036915136492", "PLAQUETTE = 1.7701107"},
      {"PLAQUETTE = 0.590036915136492", "PLAQUETTE = 0.0"}};
  for (const auto& [from, to] : edits) {
    EXPECT_NEAR(plaquette(read(replaced(good, from, to)).gauge), kGridPlaquette, 1e-14) << to;
  }
}

TEST_F(Nersc, DamageIsRefusedWithItsCause) {
  std::string flipped = good;
  flipped[good.size() - 3] ^= 1;
  EXPECT_REFUSED(read(flipped), "checksum");
  EXPECT_REFUSED(read(good.substr(0, good.size() - 1)), "truncated");
  EXPECT_REFUSED(read(good.substr(0, 100)), "END_HEADER");
  EXPECT_REFUSED(read(""), "empty");
  EXPECT_REFUSED(read("%PDF-1.4"), "not a NERSC");
  EXPECT_REFUSED(read(replaced(good, "DIMENSION_4 = 12", "DIMENSION_4 = 8192")), "truncated");
  EXPECT_REFUSED(read(replaced(good, "DIMENSION_4 = 12", "DIMENSION_4 = -12")), "extent -12");
  EXPECT_REFUSED(read(replaced(good, "DIMENSION_4 = 12", "DIMENSION_4 = 1e1")),
                 "of its header gives DIMENSION_4 as '1E1', which is not a whole number");
  EXPECT_REFUSED(read(replaced(good, "DIMENSION_4 = 12", "")), "no DIMENSION_4");
  EXPECT_REFUSED(read(replaced(good, "CREATOR", "DIMENSION_1")), "as both 4 and");
  EXPECT_REFUSED(read(replaced(good, "_SU3_", "_SU4_")), "DATATYPE");
  EXPECT_REFUSED(read(replaced(good, "IEEE64BIG", "VAX")), "FLOATING_POINT is VAX");
  EXPECT_REFUSED(read(replaced(replaced(good, "_1 = 4", "_1 = 6"), "_2 = 6", "_2 = 4")),
                 "plaquette");

  auto links = random_links(3);
  links.back() = 5;
  EXPECT_REFUSED(read(encode(links, {3, 3, 64, true, true, true})), "off SU(3)");
  links.back() = NAN;
  EXPECT_REFUSED(read(encode(links, {3, 3, 64, true, true, true})), "not finite");
}

TEST_F(Nersc, AFileThatOneRankLacksStopsAll) {
  const bool is_last = world().rank() == world().size() - 1;
  EXPECT_REFUSED(read_gauge(source_path(is_last ? "data/none" : "data/su3_a.nersc"), world()),
                 "no such file");
  EXPECT_REFUSED(read_gauge(source_path("data"), world()), "folder");
  EXPECT_REFUSED(read_gauge<2>(source_path("data/su3_a.nersc"), world()), "not SU(2)");
}

}  // namespace
}  // namespace latko::test
