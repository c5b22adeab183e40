#include <latko/io/spinor_file.hpp>

#include <latko/core/error.hpp>
#include <latko/core/lattice/host_copy.hpp>
#include <latko/core/profiler.hpp>
#include <latko/io/detail/staged_file.hpp>

#include "file/bytes.hpp"
#include "file/file_shares.hpp"
#include "file/hdf5_file.hpp"
#include "file/input_file.hpp"
#include "file/shared_file.hpp"
#include "file/signatures.hpp"

namespace latko {
namespace {

using detail::Element;
using detail::Extents;
using detail::Hdf5File;
using detail::require;
using detail::SharedFile;

constexpr std::int64_t kFormatVersion = 1;
constexpr const char* kVersionName = "latko_spinors_version";
constexpr const char* kSpinors = "spinors";
constexpr const char* kChecksums = "checksums";
constexpr const char* kParity = "parity";

/// A file that holds one checkerboard has half the extent in x.
Coordinate as_stored(Coordinate x, Parity parity) {
  if (parity != Parity::all) x[0] /= 2;
  return x;
}

/// Of one vector's reals in the file's order. `block` is this rank's part. Collective.
std::uint64_t checksum_of(const std::vector<double>& block, const Geometry& geometry,
                          Parity parity) {
  const Coordinate extent = as_stored(geometry.local_size(), parity);
  const std::uint64_t per_site = block.size() / volume_of(extent);

  std::uint64_t sum = 0;
  for (std::int64_t site = 0; site < volume_of(extent); site += extent[0]) {
    const Coordinate x = as_stored(geometry.origin(), parity) + coordinate_of(site, extent);
    const std::uint64_t first = index_of(x, as_stored(geometry.size(), parity)) * per_site;
    sum += detail::weighted_sum(&block[site * per_site], first, per_site * extent[0]);
  }
  return geometry.communicator().sum(sum);
}

/// vector, t, z, y, x, slice (if there are several), spin, colour
Extents in_file_order(int vector, const Coordinate& site, const FieldShape& shape, bool is_extent) {
  const Coordinate x = as_stored(site, shape.parity);
  std::vector<int> list{vector, x[3], x[2], x[1], x[0]};
  if (shape.slices > 1) list.push_back(is_extent ? shape.slices : 0);
  const int spins = shape.reals == staggered_shape().reals ? 1 : kSpins;
  list.push_back(is_extent ? spins : 0);
  list.push_back(is_extent ? shape.reals / (2 * spins) : 0);
  return {list.begin(), list.end()};
}

std::string as_text(const Extents& extents) {
  std::string text;
  for (const auto extent : extents)
    text += detail::formatted("{}{}", text.empty() ? "(" : ", ", extent);
  return text + ")";
}

FieldShape read_shape(const Hdf5File& file, const Geometry& geometry) {
  file.check_version(kVersionName, kFormatVersion);
  const Extents extents = file.extents(kSpinors);
  require(!extents.empty(), "it has no dataset '{}'", kSpinors);
  const std::int64_t parity = file.integer(kParity).value_or(-1);
  require(parity >= -1 && parity <= 1, "its attribute 'parity' is neither 0 nor 1");

  const auto small = [](std::uint64_t n) { return n < (1U << 24U) ? static_cast<int>(n) : 0; };
  FieldShape shape = spinor_shape(small(extents.back()), small(extents.front()),
                                  parity < 0 ? Parity::all : static_cast<Parity>(parity));
  if (extents.size() > 1 && extents[extents.size() - 2] == 1) shape.reals = staggered_shape().reals;
  if (extents.size() == 8) shape.slices = small(extents[5]);
  require(shape.reals > 0 && shape.vectors > 0 &&
              extents == in_file_order(shape.vectors, geometry.size(), shape, true),
          "its spinors have the shape {}, which is not (vector, t, z, y, x, spin, colour) for the "
          "lattice {}",
          as_text(extents), geometry.size());
  return shape;
}

/// Moves whole vectors between the ranks' blocks and a contiguous dataset, on all ranks at once.
class VectorMover {
 public:
  /// Reads or writes bytes of the file. It must throw on all ranks or on none.
  using Move = std::function<void(std::uint64_t offset, char* bytes, std::size_t count)>;

  VectorMover(const Geometry& geometry, const FieldShape& shape, std::uint64_t offset)
      : block_{as_stored(geometry.size(), shape.parity),
               as_stored(geometry.local_size(), shape.parity),
               as_stored(geometry.origin(), shape.parity)},
        site_bytes_(sizeof(double) * shape.reals * shape.slices),
        offset_(offset),
        shares_(geometry.communicator(), block_, site_bytes_) {}

  void read(int vector, std::vector<double>& block, const Move& move) {
    in_boxes(&detail::FileShares::read, vector, block, move);
  }
  void write(int vector, std::vector<double>& block, const Move& move) {
    in_boxes(&detail::FileShares::write, vector, block, move);
  }

 private:
  template <class Direction>
  void in_boxes(Direction direction, int vector, std::vector<double>& block, const Move& move) {
    const std::uint64_t start = offset_ + vector * volume_of(block_.size) * site_bytes_;
    for (const detail::SiteSpan& box : shares_.boxes_of({0, volume_of(block_.extent)})) {
      (shares_.*direction)(box, reinterpret_cast<char*>(block.data()) + box.first * site_bytes_,
                           [&](std::int64_t place, std::int64_t sites, char* bytes) {
                             move(start + place * site_bytes_, bytes, sites * site_bytes_);
                           });
    }
  }

  detail::FileBlock block_;
  std::size_t site_bytes_;
  std::uint64_t offset_;
  detail::FileShares shares_;
};

}  // namespace

/// Rank 0 lays the file out through HDF5, and all ranks fill in the vectors through MPI-IO.
class SpinorWriter::File {
 public:
  File(const std::filesystem::path& path, const Geometry& geometry, const FieldShape& shape,
       const Notes& notes)
      : rank_(geometry.communicator().rank()),
        staged_(path, geometry.communicator(),
                detail::Output::of_lattice(
                    detail::kind_of_spinors(notes.count("kind") > 0 ? notes.at("kind") : ""))),
        mover_(geometry, shape, lay_out(staged_, geometry, shape, notes)) {}

  void write(int vector, std::vector<double> block) {
    mover_.write(vector, block, [&](std::uint64_t offset, const char* bytes, std::size_t count) {
      staged_.write_on(rank_, [&](const std::filesystem::path& temporary) {
        if (!open_) open_.emplace(temporary, SharedFile::Mode::update);
        open_->write(offset, bytes, count);
      });
    });
  }

  /// The vectors are stored first, as HDF5 may change a page of the file that one of them ends in.
  void edit(const std::function<void(const Hdf5File&)>& work) {
    staged_.write_on(rank_, [&](const std::filesystem::path& /*temporary*/) {
      if (open_) open_->sync();
      open_.reset();
    });
    edit_hdf5(staged_, 0, Hdf5File::Mode::update, work);
  }

  void commit() { staged_.commit(); }

 private:
  /// Returns where the vectors start.
  static std::uint64_t lay_out(const detail::StagedFile& staged, const Geometry& geometry,
                               const FieldShape& shape, const Notes& notes) {
    edit_hdf5(staged, 0, Hdf5File::Mode::create, [&](const Hdf5File& file) {
      file.set_integer(kVersionName, kFormatVersion);
      if (shape.parity != Parity::all) file.set_integer(kParity, static_cast<int>(shape.parity));
      for (const auto& [name, text] : notes) file.set_text(name, text);
      // Until the true ones replace them, these keep what a killed job leaves from being loaded.
      const std::vector<std::uint64_t> wrong(shape.vectors, 1);
      file.add_list(kChecksums, Element::unsigned64, wrong.size(), wrong.data());
    });
    std::uint64_t offset = 0;
    edit_hdf5(staged, 0, Hdf5File::Mode::update, [&](const Hdf5File& file) {
      offset = file.allocate(kSpinors, Element::complex,
                             in_file_order(shape.vectors, geometry.size(), shape, true));
    });
    return geometry.communicator().sum(offset);
  }

  int rank_;
  detail::StagedFile staged_;
  VectorMover mover_;
  std::optional<SharedFile> open_;
};

SpinorWriter::SpinorWriter(const std::filesystem::path& path, const Geometry& geometry,
                           const FieldShape& shape, const Notes& notes)
    : geometry_(geometry), shape_(shape) {
  const bool is_dirac = shape.reals > 0 && shape.reals % (2 * kSpins) == 0;
  require(
      (is_dirac || shape.reals == staggered_shape().reals) && shape.vectors > 0 && shape.slices > 0,
      "a spinor file needs a set of spinors or staggered fields");
  file_ = std::make_shared<File>(path, geometry, shape, notes);
}

void SpinorWriter::write(const Field<double>& vectors) {
  const Region region("write spinors", RegionKind::files);
  for (int v = 0; v < vectors.vectors(); ++v) {
    const auto index = static_cast<int>(checksums_.size());
    require(index < shape_.vectors, "the file was made for only {} vectors", shape_.vectors);
    detail::require_shape("a spinor file", vectors.vector(v), geometry_,
                          {shape_.reals, 1, shape_.parity, shape_.slices});
    std::vector<double> block = copy_to_host(vectors.vector(v));
    const std::uint64_t checksum = checksum_of(block, geometry_, shape_.parity);
    file_->write(index, std::move(block));
    checksums_.push_back(checksum);
  }
}

void SpinorWriter::write(const std::string& name, const Scalars& values) const {
  file_->edit([&](const Hdf5File& file) {
    file.add_list(name, Element::real, values.size(), values.data());
  });
}

void SpinorWriter::commit() const {
  const Region region("write spinors", RegionKind::files);
  require(static_cast<int>(checksums_.size()) == shape_.vectors,
          "only {} of the file's {} vectors were written", checksums_.size(), shape_.vectors);
  file_->edit([&](const Hdf5File& file) {
    file.write(kChecksums, Element::unsigned64, {0}, {checksums_.size()}, checksums_.data());
  });
  file_->commit();
}

template <class Action>
void SpinorReader::naming_the_file(const Action& action) const {
  detail::naming_the_file(path_, [&] { geometry_.communicator().agree(action); });
}

SpinorReader::SpinorReader(std::filesystem::path path, Geometry geometry)
    : path_(std::move(path)), geometry_(std::move(geometry)) {
  detail::naming_the_file(path_,
                          [&] { detail::require_one_file(geometry_.communicator(), path_); });
  naming_the_file([&] {
    const std::string start = detail::InputFile(path_).part(0, detail::kSignatureBytes);
    const detail::FileKind kind = detail::kind_of_lattice_file(path_);
    require(kind != detail::FileKind::gauge && kind != detail::FileKind::checkpoint,
            "it holds {}, not spinors", describe(kind));
    detail::refuse_unless(detail::FileKind::hdf5, start);
    const Hdf5File file(path_, Hdf5File::Mode::read);
    shape_ = read_shape(file, geometry_);
    if (file.extents(kChecksums).empty()) return;
    checksums_.resize(shape_.vectors);
    file.read(kChecksums, Element::unsigned64, {0}, {checksums_.size()}, checksums_.data());
  });
}

void SpinorReader::read(const Field<double>& vectors, int first) const {
  const Region region("read spinors", RegionKind::files);
  naming_the_file([&] {
    require(first >= 0 && vectors.vectors() <= shape_.vectors - first,
            "it has {} vector(s), but {} are needed", shape_.vectors, first + vectors.vectors());
    detail::require_shape("reading it", vectors, geometry_,
                          {shape_.reals, vectors.vectors(), shape_.parity, shape_.slices});
  });
  std::vector<double> block;
  std::optional<Hdf5File> file;
  std::optional<std::uint64_t> offset;
  std::optional<SharedFile> plain;
  naming_the_file([&] {
    block.resize(static_cast<std::size_t>(vectors.vector(0).local_reals()));
    file.emplace(path_, Hdf5File::Mode::read);
    require(
        file->extents(kSpinors) == in_file_order(shape_.vectors, geometry_.size(), shape_, true),
        "it changed while it was read");
    offset = file->plain_offset(kSpinors, Element::complex);
    if (offset) plain.emplace(path_, SharedFile::Mode::read);
  });
  // HDF5 itself must read a dataset that is chunked, compressed or of another type.
  std::optional<VectorMover> mover;
  if (!geometry_.communicator().any(!offset)) mover.emplace(geometry_, shape_, *offset);
  for (int v = 0; v < vectors.vectors(); ++v) {
    if (mover) {
      mover->read(first + v, block, [&](std::uint64_t at, char* bytes, std::size_t count) {
        naming_the_file([&] { plain->read(at, bytes, count); });
      });
    } else {
      naming_the_file([&] {
        file->read(kSpinors, Element::complex,
                   in_file_order(first + v, geometry_.origin(), shape_, false),
                   in_file_order(1, geometry_.local_size(), shape_, true), block.data());
      });
    }
    const std::uint64_t sum = checksum_of(block, geometry_, shape_.parity);
    naming_the_file([&] {
      require(checksums_.empty() || sum == checksums_[first + v],
              "it is damaged: vector {} fails its checksum; if you edited it, delete its dataset "
              "'checksums'",
              first + v);
    });
    copy_from_host(vectors.vector(v), block);
  }
}

Scalars SpinorReader::read(const std::string& name, std::size_t count) const {
  Scalars values;
  naming_the_file([&] {
    const Hdf5File file(path_, Hdf5File::Mode::read);
    if (file.extents(name) != Extents{count}) return;
    values.resize(count);
    file.read(name, Element::real, {0}, {count}, values.data());
  });
  return values;
}

}  // namespace latko
