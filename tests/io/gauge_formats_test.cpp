#include <algorithm>
#include <cstring>
#include <random>

#include <nlohmann/json.hpp>

#include <latko/core/lattice/process_grid.hpp>
#include <latko/core/profile.hpp>
#include <latko/io/plaquette.hpp>
#include <latko/io/read_gauge.hpp>

#include "support/files.hpp"
#include "support/lattices.hpp"

namespace latko::test {
namespace {

double largest_difference(const GaugeField& a, const GaugeField& b) {
  const std::vector<double> x = copy_to_host(a.links());
  const std::vector<double> y = copy_to_host(b.links());
  double largest = x.size() == y.size() ? 0 : HUGE_VAL;
  for (std::size_t i = 0; i < std::min(x.size(), y.size()); ++i)
    largest = worse_of(largest, std::abs(x[i] - y[i]));
  return a.geometry().communicator().max(largest);
}

class GaugeFormats : public testing::Test {
 protected:
  GaugeFormats() {
    MPI_Bcast(path.data(), static_cast<int>(path.size()), MPI_CHAR, 0, world().handle());
  }
  ~GaugeFormats() override { world().barrier(); }

  static GaugeField field(const Communicator& ranks, int colors = 3) {
    return random_gauge({ranks, {2, 4, 6, 24}}, colors, {3});
  }

  /// The same on every rank.
  std::string bytes_of(const GaugeField& gauge, const std::string& format) const {
    write_gauge(path, gauge, format);
    std::string bytes = read_file(path);
    world().barrier();
    return bytes;
  }

  GaugeFile read(const std::string& content, const GaugeHints& hints = {}) const {
    return read_gauge_file(folder.write("own", content), world(), {}, hints);
  }

  TemporaryFolder folder;
  std::string path = folder / ("ufs: é " + std::string(220, 'x'));
};

TEST_F(GaugeFormats, RoundTripOnAnyGridAndReadAlikeOnOneRank) {
  std::mt19937 random(world().size());
  for (int trial = 0; trial < 24; ++trial) {
    const std::string format = gauge_formats()[trial % 6];
    const int colors = format == "milc" || format == "openqcd" || random() % 2 == 0 ? 3 : 2;
    const bool is_single =
        format == "milc" || ((format == "nersc" || format == "ildg") && random() % 2 == 0);
    Coordinate ranks{1, 1, 1, 1};
    ranks[trial / 6] = world().size() == 4 ? 2 : world().size();
    ranks[static_cast<int>(random() % kDimensions)] *= world().size() == 4 ? 2 : 1;
    Coordinate size{};
    for (int mu = 0; mu < kDimensions; ++mu)
      size[mu] = ranks[mu] * static_cast<int>(2 + 2 * (random() % 4));
    SCOPED_TRACE(detail::formatted("{} SU({}) {} on {}", format, colors, size, ranks));
    const GaugeField gauge = random_gauge({world(), size, {ranks}}, colors, {1});
    write_gauge(path, gauge, format, is_single ? Precision::float32 : Precision::float64);
    const GaugeFile file = read_gauge_file(path, world(), {ranks});
    EXPECT_EQ(file.format, format);
    EXPECT_EQ(file.has_checksum, format != "openqcd" && format != "hirep");
    EXPECT_EQ(file.boundary, StoredBoundary::periodic);
    EXPECT_DOUBLE_EQ(file.link_trace, link_trace(file.gauge));
    const bool is_quaternion = format == "hirep" && colors == 2;
    EXPECT_LE(largest_difference(file.gauge, gauge), is_single ? 3e-8 : is_quaternion ? 1e-15 : 0);
    EXPECT_LE(
        largest_difference(read_gauge(path, alone()), random_gauge({alone(), size}, colors, {1})),
        is_single ? 3e-8 : 1e-15);
  }
}

TEST_F(GaugeFormats, MoveALargeFieldInPiecesAndRefuseOneThatCannotFit) {
  const GaugeField gauge = random_gauge({world(), {16, 16, 8, 24}}, 3, {1});
  for (const char* format : {"ildg", "openqcd", "hdf5"}) {
    const CopyProfile before = profile().host_to_device;
    write_gauge(path, gauge, format);
    EXPECT_EQ(largest_difference(read_gauge(path, world()), gauge), 0) << format;
    EXPECT_TRUE(kOnGpu || profile().host_to_device.count - before.count > 1);
  }
  setenv("LATKO_MEMORY_LIMIT_MB", "5", 1);
  EXPECT_REFUSED(read_gauge(path, alone()), "16,16,8,24 needs 0.0283 GB on each rank");
  unsetenv("LATKO_MEMORY_LIMIT_MB");
}

TEST_F(GaugeFormats, RefuseDamageWithItsCause) {
  for (const std::string& format : gauge_formats()) {
    SCOPED_TRACE(format);
    const std::string good = bytes_of(field(world()), format);
    std::string flipped = good;
    // Without a checksum, in a double's fourth byte from the top, which moves it by 1e-6.
    flipped[good.size() / 16 * 8 + (format == "hirep" ? 7 : 4)] ^= 8;
    EXPECT_REFUSED(read(flipped),
                   format == "openqcd" || format == "hirep" ? "plaquette" : "checksum");
    EXPECT_REFUSED(read(good.substr(0, good.size() / 2)), "truncated");
  }
}

TEST_F(GaugeFormats, RefuseOneBadLinkAndTakeStoredBoundaries) {
  const GaugeField gauge = field(world());
  const Geometry& geometry = gauge.geometry();
  const std::vector<double> good = copy_to_host(gauge.links());
  const auto scale_time_links = [&](int t, double factor) {
    std::vector<double> links = good;
    for (std::int64_t site = 0; site < geometry.local_volume(); ++site) {
      if ((geometry.origin() + coordinate_of(site, geometry.local_size()))[kTime] != t) continue;
      for (int i = 0; i < 18; ++i) links[(site * 4 + kTime) * 18 + i] *= factor;
    }
    copy_from_host(gauge.links(), links);
  };
  for (const std::string& format : gauge_formats()) {
    scale_time_links(23, 0);
    EXPECT_EQ(read(bytes_of(gauge, format)).boundary, StoredBoundary::open) << format;
    EXPECT_TRUE(read_gauge(path, world()).is_open());
    scale_time_links(23, -1);
    EXPECT_EQ(read(bytes_of(gauge, format)).boundary, StoredBoundary::antiperiodic) << format;
    EXPECT_EQ(read_file(path).find("BOUNDARY_4 = ANTIPERIODIC") != std::string::npos,
              format == "nersc");
    EXPECT_LT(largest_difference(read_gauge(path, world()), field(world())), 1e-7);
    scale_time_links(22, format == "milc" ? -1 : 0);
    EXPECT_REFUSED(read(bytes_of(gauge, format)), "48 of the links are off SU(3)");
  }
  std::vector<double> links = good;
  if (world().rank() == 0) links[5] += 0.002;
  copy_from_host(gauge.links(), links);
  EXPECT_REFUSED(read(bytes_of(gauge, "ildg")), "1 of the links are off SU(3)");
}

TEST_F(GaugeFormats, KeepTheOldFileWhenAFormatCannotHoldTheField) {
  const std::string old = bytes_of(field(world()), "nersc");
  EXPECT_REFUSED(write_gauge(path, field(world(), 2), "milc"), "holds only SU(3)");
  EXPECT_REFUSED(write_gauge(path, field(world()), "openqcd", Precision::float32),
                 "that precision");
  EXPECT_REFUSED(write_gauge(path, field(world()), "cern"), "not as 'cern'");
  EXPECT_EQ(read_file(path), old);
}

TEST_F(GaugeFormats, FollowMilcsListOfSites) {
  const std::string plain = bytes_of(field(world()), "milc");
  constexpr std::size_t kSites = std::size_t{2} * 4 * 6 * 24;
  const auto word = [](std::uint32_t value) {
    value = __builtin_bswap32(value);
    return std::string(reinterpret_cast<const char*>(&value), 4);
  };
  std::string list;
  std::string links;
  for (std::size_t place = 0; place < kSites; ++place) {
    const std::size_t site = place * 5 % kSites;
    list += word(site);
    links += plain.substr(96 + site * 288, 288);
  }
  std::uint32_t sums[2] = {};
  for (std::size_t i = 0; i < links.size() / 4; ++i) {
    std::uint32_t stored = 0;
    std::memcpy(&stored, &links[4 * i], 4);
    for (const int k : {0, 1}) {
      const std::uint64_t wide = std::uint64_t{__builtin_bswap32(stored)} << (i % (29 + 2 * k));
      sums[k] ^= static_cast<std::uint32_t>(wide | wide >> 32U);
    }
  }
  const auto file = [&] {
    return plain.substr(0, 84) + word(1) + list + word(sums[0]) + word(sums[1]) + links;
  };
  EXPECT_EQ(largest_difference(read(file()).gauge, read(plain).gauge), 0);
  list.replace(0, 4, word(7));
  EXPECT_REFUSED(read(file()), "its list of sites leaves some out");
}

// h5py wrote it, compressed, in 32 bits and with checksums. Link k is diag(z, z*), z = i^(k mod 7).
TEST_F(GaugeFormats, ReadHdf5InChunks) {
  const GaugeFile file = read_gauge_file(source_path("tests/io/links-chunked.h5"), world());
  const Geometry& geometry = file.gauge.geometry();
  EXPECT_TRUE(file.has_checksum);
  EXPECT_TRUE(copy_to_host(file.gauge.links()) ==
              tabulate(geometry, link_shape(2), [&](const Coordinate& x, int mu, int i) {
                const Number powers[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
                const Number z = powers[(4 * index_of(x, geometry.size()) + mu) % 7 % 4];
                return i == 0 ? z : i == 3 ? std::conj(z) : 0;
              }));
}

TEST_F(GaugeFormats, TakeHintsOnlyForWhatLimeRecordsLeaveOpen) {
  const GaugeField gauge = field(world(), 2);
  const std::string whole = bytes_of(gauge, "ildg");
  const std::string bare = whole.substr(whole.find("ildg-binary-data") - 16, 144 + 1152 * 256);
  EXPECT_REFUSED(read(bare), "give --size");
  EXPECT_REFUSED(read(bare, {gauge.geometry().size(), 3}),
                 "not the links of an SU(3) gauge field of 2,4,6,24");
  const GaugeFile file = read(bare, {gauge.geometry().size()});
  EXPECT_FALSE(file.has_checksum);
  EXPECT_EQ(largest_difference(file.gauge, gauge), 0);
  EXPECT_REFUSED(read(whole, {Coordinate{2, 2, 2, 2}}), "a lattice of 2,4,6,24, not 2,2,2,2");
  EXPECT_REFUSED(read(whole, {std::nullopt, 3}), "an SU(2) field, not SU(3)");
  EXPECT_REFUSED(read(replaced(whole, "<lx>2<", "<lx>4<")),
                 "the size as both 4,4,6,24 and 2,4,6,24");
  EXPECT_REFUSED(read(replaced(whole, "su2gauge", "u1gauge ")), "its field is 'u1gauge'");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "more than one field", read(whole + bare).unread);
  EXPECT_REFUSED(read(replaced(whole, "ildg-binary", "some-binary")), "without a record of links");
}

TEST_F(GaugeFormats, TakeWhatFollowsTheField) {
  for (const char* format : {"nersc", "milc", "ildg", "openqcd", "hirep"}) {
    const GaugeFile file = read(bytes_of(field(world()), format) + "junk");
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "4 bytes after", file.unread);
  }
  EXPECT_EQ(read(bytes_of(field(world()), "ildg") + std::string(512, '\0')).unread, "");
}

TEST_F(GaugeFormats, KeepOtherCodesLimeRecords) {
  const GaugeMetadata given{{{"NOTE", "two\nlines"}},
                            {{"xlf-info", "kappa = 0.1"}, {"ildg-data-lfn", "lfn://x"}}};
  write_gauge(path, field(world()), "ildg", std::nullopt, given);
  write_gauge(path, field(world()), "ildg", Precision::float32,
              read_gauge_file(path, world()).metadata);
  const GaugeMetadata kept = read_gauge_file(path, world()).metadata;
  EXPECT_EQ(kept.value_of("NOTE"), "two lines");
  ASSERT_EQ(kept.records.size(), 4);
  EXPECT_EQ(kept.records[2].content, "lfn://x");
  EXPECT_EQ(kept.records[3].content, "kappa = 0.1");
}

// HiRep's quaternion q is q0 + i (q1 σ1 − q2 σ2 + q3 σ3).
TEST_F(GaugeFormats, StoreSu2AsHiRepsQuaternions) {
  const std::string bytes = bytes_of(field(world(), 2), "hirep");
  ASSERT_EQ(bytes.size(), 28 + 1152 * 4 * 4 * 8);
  const std::vector<double> links = copy_to_host(field(alone(), 2).links());
  const double* const u = &links[std::size_t{8} * kTime];
  const double expected[] = {u[0], u[3], u[4], u[1]};
  for (std::size_t i = 0; i < 4; ++i) {
    std::string reversed = bytes.substr(28 + 8 * i, 8);
    std::reverse(reversed.begin(), reversed.end());
    double q = 0;
    std::memcpy(&q, reversed.data(), sizeof q);
    EXPECT_NEAR(q, expected[i], 1e-15);
  }
}

TEST_F(GaugeFormats, ReadBareLinksOfEitherGroupAsTextOrBinary) {
  for (const int colors : {2, 3}) {
    const GaugeField gauge = field(world(), colors);
    const std::vector<double> links = copy_to_host(field(alone(), colors).links());
    std::string text = "\xEF\xBB\xBF";
    for (const double real : links)
      text += replaced(detail::formatted(" {:.16e}", real), "e", "D") + "\r\n";
    const std::vector<float> singles(links.begin(), links.end());
    const std::string binary(reinterpret_cast<const char*>(singles.data()),
                             sizeof(float) * singles.size());
    const GaugeHints hints{gauge.geometry().size()};
    EXPECT_LE(largest_difference(read(text, hints).gauge, gauge), 1e-15);
    EXPECT_LE(largest_difference(read(binary, hints).gauge, gauge), 3e-8);
    EXPECT_REFUSED(read(text + "oops\n", hints),
                   detail::formatted("line {}: 'oops'", links.size() + 1));
  }
}

TEST_F(GaugeFormats, ReadAndRewriteTheFilesOfOtherCodes) {
  const auto others = source_path("../shared/gauge/public");
  if (!std::filesystem::exists(others)) GTEST_SKIP() << others << " is absent";
  const auto index = nlohmann::json::parse(read_file(others / "index.json"));
  ASSERT_FALSE(index.empty());
  for (const auto& entry : index) {
    const std::string name = entry["file"];
    SCOPED_TRACE(name);
    const auto extents = entry["size"].get<std::vector<int>>();
    const Coordinate size{extents[0], extents[1], extents[2], extents[3]};
    if (error_of([&] { choose_process_grid(size, world().size()); }) != "nothing was thrown")
      continue;
    const GaugeFile file = read_gauge_file(
        others / name, world(), {}, entry.contains("needs") ? GaugeHints{size} : GaugeHints{});
    EXPECT_EQ(file.format, entry["format"]);
    EXPECT_EQ(file.gauge.colors(), entry["colors"]);
    EXPECT_EQ(file.has_checksum, entry["checksum"] == "ok");
    EXPECT_EQ(file.boundary == StoredBoundary::open, name == "openqcd_open.openqcd");
    EXPECT_NEAR(plaquette(file.gauge), entry["plaquette"].get<double>(), 1e-13);
    EXPECT_NEAR(link_trace(file.gauge), entry["link_trace"].get<double>(), 1e-13);
    // From the order flag or the first link on, these come out as their own codes wrote them.
    if (name != "milc_big.milc" && file.format != "openqcd") continue;
    const std::size_t from = file.format == "milc" ? 84 : 24;
    EXPECT_TRUE(bytes_of(file.gauge, file.format).substr(from) ==
                read_file(others / name).substr(from));
  }
}

}  // namespace
}  // namespace latko::test
