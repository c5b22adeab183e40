// What reaches MPI-IO, as its profiling interface sees it, and what comes of its failures.

#include <latko/io/plaquette.hpp>
#include <latko/io/read_gauge.hpp>
#include <latko/io/spinor_file.hpp>

#include "support/files.hpp"
#include "support/lattices.hpp"

namespace {

/// This rank's.
struct FileCallLog {
  int opens = 0;
  std::vector<int> reads;  // the bytes of each
  std::vector<int> writes;
  /// Calls move only half of their bytes, as at the end of a file or on a full disk.
  bool falls_short = false;
} call_log;

int logged(std::vector<int>& calls, int count) {
  if (count > 0) calls.push_back(count);
  return call_log.falls_short ? count / 2 : count;
}

}  // namespace

// NOLINTBEGIN(readability-*): the names are MPI's.
extern "C" {

int MPI_File_open(MPI_Comm ranks, const char* name, int mode, MPI_Info info, MPI_File* file) {
  ++call_log.opens;
  return PMPI_File_open(ranks, name, mode, info, file);
}

int MPI_File_read_at(MPI_File file, MPI_Offset offset, void* data, int count, MPI_Datatype type,
                     MPI_Status* status) {
  return PMPI_File_read_at(file, offset, data, logged(call_log.reads, count), type, status);
}

int MPI_File_write_at(MPI_File file, MPI_Offset offset, const void* data, int count,
                      MPI_Datatype type, MPI_Status* status) {
  return PMPI_File_write_at(file, offset, data, logged(call_log.writes, count), type, status);
}
}
// NOLINTEND(readability-*)

namespace latko::test {
namespace {

class FileCalls : public testing::Test {
 protected:
  FileCalls() {
    MPI_Bcast(path.data(), static_cast<int>(path.size()), MPI_CHAR, 0, world().handle());
  }
  ~FileCalls() override {
    call_log = {};
    world().barrier();
  }

  /// With all ranks along one axis, and for four ranks also along two.
  static std::vector<Coordinate> grids() {
    const int n = world().size();
    if (n == 1) return {{1, 1, 1, 1}};
    if (n == 4) return {{2, 2, 1, 1}, {2, 1, 2, 1}, {1, 2, 1, 2}, {1, 1, 4, 1}};
    return {{n, 1, 1, 1}, {1, n, 1, 1}, {1, 1, n, 1}, {1, 1, 1, n}};
  }

  static Geometry with_blocks(const Coordinate& block, const Coordinate& grid) {
    Coordinate size{};
    for (int mu = 0; mu < kDimensions; ++mu) size[mu] = block[mu] * grid[mu];
    return {world(), size, {grid}};
  }

  /// The calls move these bytes, a megabyte or more at a time on average, and never over 8 MiB.
  static void expect_large(const std::vector<int>& calls, double bytes) {
    double sum = 0;
    for (const int call : calls) {
      EXPECT_LE(call, 8 << 20);
      sum += call;
    }
    // Rank 0 also writes a header.
    EXPECT_NEAR(sum, bytes, 4096);
    EXPECT_LE(calls.size(), 2 + bytes / 1e6);
  }

  static void expect_large_calls(const GaugeField& gauge, const std::string& path,
                                 const std::string& format) {
    const Geometry& geometry = gauge.geometry();
    SCOPED_TRACE(detail::formatted("{} of {} on {}", format, geometry.size(), geometry.ranks()));
    const double bytes = gauge.links().local_reals() * sizeof(double);
    call_log = {};
    write_gauge(path, gauge, format);
    const GaugeField read = read_gauge(path, world(), {geometry.ranks()});
    expect_large(call_log.writes, bytes);
    expect_large(call_log.reads, bytes);
    EXPECT_TRUE(copy_to_host(read.links()) == copy_to_host(gauge.links()));
  }

  static void fail_on_last_rank() { call_log.falls_short = world().rank() == world().size() - 1; }

  TemporaryFolder folder;
  std::string path = folder / "file";
};

TEST_F(FileCalls, OfGaugeFieldsAreFewAndLargeOnAnyGrid) {
  for (const Coordinate& grid : grids()) {
    const GaugeField gauge = random_gauge(with_blocks({6, 10, 8, 12}, grid), 3, {1});
    for (const char* format : {"ildg", "openqcd", "hdf5"}) expect_large_calls(gauge, path, format);
  }
}

// A time slice of these blocks is more than a piece or a call may hold. The first has SIMD lanes
// along z, and the second is cut unevenly.
TEST_F(FileCalls, OfGaugeFieldsTakePartsOfLargeTimeSlices) {
  const Communicator one = alone();
  for (const Coordinate& block : {Coordinate{24, 24, 36, 2}, Coordinate{48, 48, 8, 2}}) {
    const GaugeField gauge = random_gauge(with_blocks(block, grids()[0]), 3, {1});
    const double whole = plaquette(gauge);
    if (block[0] == 24) expect_large_calls(gauge, path, "hirep");
    expect_large_calls(gauge, path, "ildg");
    // One rank reads it with no exchange, so an error in that cannot cancel.
    if (world().rank() == 0 && world().size() > 1) {
      EXPECT_NEAR(plaquette(read_gauge(path, one)), whole, 1e-14);
    }
  }
}

TEST_F(FileCalls, OfSpinorsComeFromAllRanksWhichOpenTheFileOnce) {
  for (const Coordinate& grid : grids()) {
    const Geometry geometry = with_blocks({2, 6, 4, 8}, grid);
    const auto field = random_field(geometry, {24, 3, Parity::odd, 2}, 1);
    const std::vector<int> one_for_each_vector(3, sizeof(double) * 192 * 2 * 24);
    call_log = {};
    SpinorWriter writer(path, geometry, field.shape());
    for (int v = 0; v < 3; ++v) writer.write(field.vector(v));
    writer.commit();
    EXPECT_EQ(call_log.opens, 1);
    EXPECT_EQ(call_log.writes, one_for_each_vector);
    const Field<double> read(geometry, field.shape());
    SpinorReader(path, geometry).read(read);
    EXPECT_EQ(call_log.reads, one_for_each_vector);
    EXPECT_TRUE(copy_to_host(read) == copy_to_host(field));
    const Field<double> whole({alone(), geometry.size()}, field.shape());
    SpinorReader(path, whole.geometry()).read(whole);
    EXPECT_TRUE(copy_to_host(whole) ==
                copy_to_host(random_field(whole.geometry(), field.shape(), 1)));
  }
}

// One plane of these blocks is more than a call may hold.
TEST_F(FileCalls, OfSpinorsTakePartsOfLargePlanes) {
  const Geometry geometry = with_blocks({8, 8, 2, 2}, grids()[0]);
  const auto field = random_field(geometry, {24, 1, Parity::all, 700}, 1);
  call_log = {};
  SpinorWriter writer(path, geometry, field.shape());
  writer.write(field);
  writer.commit();
  expect_large(call_log.writes, field.local_reals() * sizeof(double));
  const Geometry whole(alone(), geometry.size());
  if (world().rank() > 0) return;
  const Field<double> read(whole, field.shape());
  SpinorReader(path, whole).read(read);
  EXPECT_TRUE(copy_to_host(read) == copy_to_host(random_field(whole, field.shape(), 1)));
}

TEST_F(FileCalls, ThatFallShortOnOneRankAreRefusedOnAllAndLoseNothing) {
  const Geometry geometry = with_blocks({2, 4, 2, 2}, grids()[0]);
  const GaugeField gauge = random_gauge(geometry, 3, {1});
  const auto field = random_field(geometry, spinor_shape(3), 1);
  const auto write_spinors = [&] {
    SpinorWriter writer(path, geometry, field.shape());
    writer.write(field);
    writer.commit();
  };
  const auto expect_refusals = [&](const auto& write, const auto& read) {
    write();
    const std::string before = read_file(path);
    fail_on_last_rank();
    EXPECT_REFUSED(write(), "writing failed at byte");
    EXPECT_REFUSED(read(), "reading failed at byte");
    call_log = {};
    EXPECT_TRUE(read_file(path) == before);
    world().barrier();
    if (world().rank() == 0) {
      std::filesystem::remove(path);
      EXPECT_TRUE(std::filesystem::is_empty(folder / ""));
    }
  };
  expect_refusals([&] { write_gauge(path, gauge, "nersc"); },
                  [&] { read_gauge(path, world(), {geometry.ranks()}); });
  expect_refusals(write_spinors, [&] { SpinorReader(path, geometry).read(field); });
}

}  // namespace
}  // namespace latko::test
