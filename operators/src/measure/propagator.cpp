#include <latko/operators/propagator.hpp>

#include <latko/core/detail/lattice/site_loop.hpp>
#include <latko/core/lattice/time_slices.hpp>

namespace latko {

using detail::require;

namespace {

/// Ones on the global sites from `first` to `last`.
void set_unit_sources(const Field<double>& sources, const Coordinate& first, const Coordinate& last,
                      int first_component) {
  const Geometry& geometry = sources.geometry();
  const int components = sources.shape().reals / 2;
  require(sources.parity() == Parity::all && sources.shape().slices == 1,
          "a source needs a four-dimensional field on all sites");
  require(first_component >= 0 && sources.vectors() <= components - first_component,
          "a site has {} components, too few for {} sources from component {}", components,
          sources.vectors(), first_component);
  check_position(first, geometry.size());
  Coordinate corner{};
  Coordinate extent{};
  for (int mu = 0; mu < kDimensions; ++mu) {
    corner[mu] = std::max(first[mu] - geometry.origin()[mu], 0);
    extent[mu] = std::max(
        std::min(last[mu] + 1 - geometry.origin()[mu], geometry.local_size()[mu]) - corner[mu], 0);
  }
  set_zero(sources);
  const auto access = sources.access();
  const auto layout = geometry.layout();
  const auto sites = static_cast<int>(volume_of(extent));
  const int items = sites * sources.vectors();
  launch(
      {"unit sources", 0, 1.0 * items * sizeof(double)}, items, LATKO_LAMBDA(int item) {
        const int v = item / sites;
        access.element(layout.site_at(corner + coordinate_of(item % sites, extent)), v,
                       2 * (first_component + v)) = 1;
      });
}

}  // namespace

void check_position(const Coordinate& position, const Coordinate& size) {
  for (int mu = 0; mu < kDimensions; ++mu) {
    require(position[mu] >= 0 && position[mu] < size[mu],
            "the position {} is outside the lattice {}; coordinates count from 0", position, size);
  }
}

void set_point_sources(const Field<double>& sources, const Coordinate& position,
                       int first_component) {
  set_unit_sources(sources, position, position, first_component);
}

void set_wall_sources(const Field<double>& sources, int time, int first_component) {
  Coordinate last = sources.geometry().size() + Coordinate{-1, -1, -1, -1};
  last[kTime] = time;
  set_unit_sources(sources, {0, 0, 0, time}, last, first_component);
}

Scalars pion_correlator(const Field<double>& solutions) {
  require(solutions.parity() == Parity::all, "a correlator needs a field on all sites");
  return time_slice_norm2(solutions);
}

}  // namespace latko
