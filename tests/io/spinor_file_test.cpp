#include <latko/io/spinor_file.hpp>

#include "support/files.hpp"
#include "support/lattices.hpp"

namespace latko::test {
namespace {

class SpinorFile : public testing::Test {
 protected:
  /// The folder of rank 0, on every rank.
  std::string shared(const std::string& name) const {
    std::string text = temporary / name;
    MPI_Bcast(text.data(), static_cast<int>(text.size()), MPI_CHAR, 0, world().handle());
    return text;
  }

  void save(const Field<double>& field) const {
    SpinorWriter writer(path, field.geometry(), field.shape(), {{"note", "ü <b>"}});
    writer.write(field.vector(0));
    writer.write(field.subset(1, field.vectors() - 1));
    writer.commit();
  }

  void TearDown() override { world().barrier(); }

  TemporaryFolder temporary;
  Geometry geometry{world(), {24, 2, 2, 4}};
  std::string path = shared("a fiéld.h5");
};

TEST_F(SpinorFile, IsReadBackOnAnyProcessGrid) {
  for (const FieldShape& shape :
       {spinor_shape(3, 3), staggered_shape(3), FieldShape{16, 3, Parity::odd, 4}}) {
    save(random_field(geometry, shape, 1));
    for (const Geometry& other : {geometry, Geometry(alone(), geometry.size())}) {
      const SpinorReader reader(path, other);
      const auto expected = random_field(other, shape, 1).subset(1, 2);
      const Field<double> actual(other, reader.shape());
      reader.read(actual.subset(0, 2), 1);
      EXPECT_TRUE(copy_to_host(actual.subset(0, 2)) == copy_to_host(expected));
    }
    world().barrier();
  }
}

// The file holds spinors 2 × 2 × 2 × 2 of SU(2), with entry k equal to k − i k / 2.
TEST_F(SpinorFile, OfFormatVersion1StillOpens) {
  const Geometry small(alone(), {2, 2, 2, 2});
  const SpinorReader reader(source_path("tests/io/spinors-version-1.h5"), small);
  const Field<double> field(small, reader.shape());
  reader.read(field);
  EXPECT_TRUE(copy_to_host(field) ==
              tabulate(small, spinor_shape(2, 2), [&](const Coordinate& x, int v, int i) {
                return static_cast<double>((16L * v + index_of(x, small.size())) * 8 + i) *
                       Number(1, -0.5);
              }));
}

// h5py wrote it, compressed and with checksums. Entry k is k mod 7 + i (k mod 5).
TEST_F(SpinorFile, InChunksOpens) {
  const Geometry lattice(world(), {24, 2, 2, 2});
  const SpinorReader reader(source_path("tests/io/spinors-chunked.h5"), lattice);
  const Field<double> field(lattice, reader.shape());
  reader.read(field);
  EXPECT_TRUE(copy_to_host(field) ==
              tabulate(lattice, spinor_shape(2, 2), [&](const Coordinate& x, int v, int i) {
                const auto k = static_cast<int>((192L * v + index_of(x, lattice.size())) * 8 + i);
                return Number(k % 7, k % 5);
              }));
}

TEST_F(SpinorFile, ThatAKilledJobLeavesIsRefused) {
  const auto field = random_field(geometry, spinor_shape(3, 2), 1);
  SpinorWriter writer(path, geometry, field.shape());
  writer.write(field.vector(0));
  int partial_files = 0;
  for (const auto& entry :
       std::filesystem::directory_iterator(std::filesystem::path(path).parent_path())) {
    if (entry.path().extension() == ".lock") continue;
    ++partial_files;
    EXPECT_REFUSED(SpinorReader(entry.path(), geometry).read(field.vector(1), 1), "checksum");
  }
  EXPECT_EQ(partial_files, 1);
  world().barrier();
}

TEST_F(SpinorFile, AnUnfinishedOneLeavesTheOldOneWhole) {
  const auto field = random_field(geometry, spinor_shape(3, 2), 1);
  save(field);
  const std::string before = read_file(path);
  {
    SpinorWriter writer(path, geometry, field.shape());
    writer.write(field.vector(0));
    EXPECT_REFUSED(writer.commit(), "only 1 of");
  }
  world().barrier();
  EXPECT_TRUE(read_file(path) == before);
  const auto folder = std::filesystem::path(path).parent_path();
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), 1);
  EXPECT_REFUSED(SpinorWriter(path + "/below", geometry, field.shape()), "cannot write");
}

TEST_F(SpinorFile, DamageAndMismatchesAreRefused) {
  const auto field = random_field(geometry, spinor_shape(3, 2), 1);
  save(field);
  std::string content = read_file(path);
  content[content.size() / 4] ^= 1;
  EXPECT_REFUSED(SpinorReader(temporary.write("flipped", content), geometry).read(field),
                 "vector 0 fails its checksum");
  EXPECT_REFUSED(SpinorReader(temporary.write("short", content.substr(0, 9000)), geometry),
                 "truncated");
  EXPECT_REFUSED(SpinorReader(temporary.write("text", "hello"), geometry), "signature");
  EXPECT_REFUSED(SpinorReader(temporary / "none", geometry), "no such file");
  EXPECT_REFUSED(SpinorReader(path, Geometry(world(), {2, 2, 4, 24})), "(2, 4, 2, 2, 24, 4, 3)");
  EXPECT_REFUSED(SpinorReader(path, geometry).read(field, 1), "3 are needed");
  EXPECT_REFUSED(SpinorReader(path, geometry).read(Field<double>(geometry, spinor_shape(2))),
                 "16 reals");
}

}  // namespace
}  // namespace latko::test
