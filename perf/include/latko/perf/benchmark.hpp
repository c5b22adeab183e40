// The benchmark cases. Each checks its kernel against a plain reference before it is timed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <latko/core/geometry.hpp>
#include <latko/core/precision.hpp>
#include <latko/hmc/gauge_action.hpp>
#include <latko/operators/action.hpp>

namespace latko {

/// The matrices of the block-multiply case.
struct BlockBenchSettings {
  /// Block rows. By default 20,000 if banded, else 1000, on a GPU; and 400 on a CPU.
  std::optional<int> rows;
  /// The case runs for each of these sizes, and for this repeating pattern of sizes.
  std::vector<int> sizes;
  std::vector<int> mixed_sizes;
  double occupancy = 0.1;
  /// If set, the blocks of a row, in a band along which their norms fall from 1 to 1e-6.
  std::optional<int> band;
  double filter = 0;
  /// Also time Kokkos Kernels' SpGEMM, where that was found, on one rank in double precision.
  bool with_baseline = true;
};

struct BenchSettings {
  /// The whole lattice. By default, a size at which the case is out of cache.
  std::optional<Coordinate> size;
  GeometryOptions geometry;
  /// "smooth" for random links near the identity, "random" for Haar-distributed ones, or a gauge
  /// file. A file gives the size, unless one is set: it is then repeated, or cut, to fill that.
  std::string gauge = "smooth";
  /// A case runs for each of these. If a list is empty, the case takes its usual ones.
  std::vector<Precision> precisions;
  std::vector<Recon> recons;
  std::vector<GaugeActionKind> gauge_actions;
  std::optional<int> rhs;
  Group group = 3;
  bool names_group = false;  ///< whether a file is to be taken as of that group
  /// Keys of the fermions, such as `rep`, `ls`, `theta` or `stout_steps`. A case takes those that
  /// its action has. It sets the action itself, and takes `recon` from the list above. Only the
  /// multigrid case takes `mass`, `kappa` and `csw`.
  ActionValues fermions;
  /// Of the split-grid case. By default, it tries each number of sub-grids.
  std::optional<Coordinate> split;
  BlockBenchSettings block;
};

using BenchValue = std::variant<std::int64_t, double, std::string, Coordinate>;
using BenchValues = std::vector<std::pair<std::string, BenchValue>>;

struct BenchResult {
  std::string name;
  BenchValues parameters;
  // Of one application, on all ranks together.
  double seconds = 0;
  double flops = 0;
  double bytes = 0;  ///< each input and output once
  BenchValues details;
};

std::vector<std::string> benchmark_names();

/// Throws an Error if the kernel's output is wrong.
std::vector<BenchResult> run_benchmark(const std::string& name, const Communicator& communicator,
                                       const BenchSettings& settings);

}  // namespace latko
