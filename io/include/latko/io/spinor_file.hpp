// Sets of spinors in HDF5: sources, propagators and eigenvectors. docs/files.md has the layout.
// Every function is collective, and a rank holds only its own block of one vector on the host.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include <latko/core/vector_ops.hpp>

namespace latko {

using Notes = std::map<std::string, std::string>;

/// The file takes its name only at `commit`; until then an older one stays whole.
class SpinorWriter {
 public:
  /// `notes` become text attributes. It reserves the disk space for all vectors.
  SpinorWriter(const std::filesystem::path& path, const Geometry& geometry, const FieldShape& shape,
               const Notes& notes = {});

  /// Appends the vectors of a set.
  void write(const Field<double>& vectors);

  /// Adds a dataset of reals.
  void write(const std::string& name, const Scalars& values) const;

  /// Throws unless all the vectors of the shape have been written.
  void commit() const;

 private:
  class File;

  std::shared_ptr<File> file_;
  Geometry geometry_;
  FieldShape shape_;
  std::vector<std::uint64_t> checksums_;
};

class SpinorReader {
 public:
  /// Throws an InputError unless the file holds spinors on this lattice.
  SpinorReader(std::filesystem::path path, Geometry geometry);

  const FieldShape& shape() const { return shape_; }

  /// Fills `vectors` from vector `first` of the file on, and verifies their checksums.
  void read(const Field<double>& vectors, int first = 0) const;

  /// A dataset of `count` reals. It is empty if the file has none of that name and length.
  Scalars read(const std::string& name, std::size_t count) const;

 private:
  template <class Action>
  void naming_the_file(const Action& action) const;

  std::filesystem::path path_;
  Geometry geometry_;
  FieldShape shape_;
  std::vector<std::uint64_t> checksums_;  // empty if the file has none
};

}  // namespace latko
