#include <latko/solvers/detail/coarse/coarse_lattice.hpp>

#include <numeric>

#include <latko/core/launch.hpp>

namespace latko::detail {
namespace {

int parity_of(const Coordinate& x) { return (x[0] + x[1] + x[2] + x[3]) & 1; }

Coordinate origin_of(const Geometry& fine, const Coordinate& extent) {
  Coordinate origin{};
  for (int mu = 0; mu < kDimensions; ++mu)
    origin[mu] = fine.origin()[mu] / fine.local_size()[mu] * extent[mu];
  return origin;
}

Buffer on_device(const Communicator& ranks, const std::vector<int>& table) {
  Buffer buffer(ranks, "coarse neighbours", table.size() * sizeof(int));
  if (!table.empty())
    copy_bytes(Route::host_to_device, buffer.data(), table.data(), buffer.bytes());
  return buffer;
}

struct PackCoarseFaces {
  Columns out;
  Columns in;
  const int* sent;
  int first_ghost;
  int components;
  FastDivisor strips;  // of a site
  FastDivisor columns;

  LATKO_INLINE void operator()(int item) const {
    const int k = strips.divide(item) * kStripLength;
    const int column = columns.divide(item);
    const int ghost = first_ghost + item;
    store_strip(out.at(out.place(ghost * components + k), column),
                load_strip(in.at(in.place(sent[ghost] * components + k), column)));
  }
};

}  // namespace

CoarseLattice::CoarseLattice(const Geometry& fine, const Coordinate& local_size, int components)
    : fine_(fine),
      sites_{local_size, parity_of(origin_of(fine, local_size)),
             static_cast<int>(volume_of(local_size) + 1) / 2},
      components_(components),
      geometry_(packed_geometry(fine, sites_.half * components)),
      exchange_(fine.communicator(), fine.halo_path()) {
  Coordinate size{};
  Array<int, kDirections> first_ghost{};
  for (int direction = 0; direction < kDirections; ++direction) {
    const int mu = direction / 2;
    size[mu] = local_size[mu] * fine.ranks()[mu];
    if (size[mu] % 2 == 1) kept_ = Parity::all;
    // A message is a whole number of runs, so that it is contiguous for any number of columns.
    const auto face = static_cast<int>(volume_of(local_size) / local_size[mu]);
    if (fine.has_halo(mu))
      face_slots_[mu] =
          round_up((face + 1) / 2, Columns::kRun / std::gcd(Columns::kRun, components));
    first_ghost[direction] = ghosts_;
    ghosts_ += face_slots_[mu];
  }

  // Empty positions and slots refer to a site of the right parity, whose value is then not used.
  std::vector<int> neighbors(std::size_t{2} * sites_.half * kDirections, 0);
  std::fill_n(neighbors.begin(), neighbors.size() / 2, sites_.half);
  std::vector<int> sent(std::size_t{2} * ghosts_, 0);
  std::fill(sent.begin() + ghosts_, sent.end(), sites_.half);
  const Coordinate origin = origin_of(fine, local_size);
  for (std::int64_t index = 0; index < volume_of(local_size); ++index) {
    const Coordinate x = coordinate_of(index, local_size);
    for (int direction = 0; direction < kDirections; ++direction) {
      const int mu = direction / 2;
      const int step = direction % 2 == 0 ? 1 : -1;
      int& neighbor = neighbors[sites_.position(x) * kDirections + direction];
      const Coordinate next = shifted(x, mu, step, local_size);
      neighbor = sites_.position(next);
      if (!fine.has_halo(mu) || next[mu] == x[mu] + step) continue;
      Coordinate on_face = x;
      Coordinate face = local_size;
      on_face[mu] = 0;
      face[mu] = 1;
      const int slot = first_ghost[direction] + static_cast<int>(index_of(on_face, face) / 2);
      neighbor = ~(parity_of(shifted(origin + x, mu, step, size)) * ghosts_ + slot);
      sent[sites_.parity(next) * ghosts_ + slot] = sites_.position(next);
    }
  }
  neighbors_ = on_device(fine.communicator(), neighbors);
  sent_ = on_device(fine.communicator(), sent);
}

Columns CoarseLattice::fetch_ghosts(const Field<float>& field) {
  if (ghosts_ == 0) return {};
  const int parities = field.parity() == Parity::all ? 2 : 1;
  const int columns = field.vectors();
  const std::size_t site_bytes = sizeof(Complex<float>) * components_ * columns;
  sends_.clear();
  receives_.clear();
  for (int i = 0; i < parities * kDirections; ++i) {
    const int mu = i % kDirections / 2;
    const int step = i % 2 == 0 ? 1 : -1;
    if (face_slots_[mu] == 0) continue;
    sends_.push_back({fine_.neighbor_rank(mu, -step), face_slots_[mu] * site_bytes});
    receives_.push_back({fine_.neighbor_rank(mu, step), face_slots_[mu] * site_bytes});
  }
  exchange_.plan(sends_, receives_);
  const int first_ghost = field.parity() == Parity::odd ? ghosts_ : 0;
  const int shift = -first_ghost * components_;
  const FastDivisor strips(components_ / kStripLength);
  launch({"coarse pack", 0, 2.0 * parities * ghosts_ * static_cast<double>(site_bytes)},
         parities * ghosts_ * columns * strips.divisor(),
         PackCoarseFaces{{exchange_.send_buffer<float>(), columns, shift},
                         field,
                         sent_.data<int>(),
                         first_ghost,
                         components_,
                         strips,
                         FastDivisor(columns)});
  exchange_.start();
  exchange_.finish();
  return {exchange_.receive_buffer<float>(), columns, shift};
}

}  // namespace latko::detail
