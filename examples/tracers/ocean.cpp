// Plain Kokkos. latko appears only to name regions, and to be told each kernel's work.

#include "ocean.hpp"

#include <cmath>
#include <string>
#include <utility>

#include <Kokkos_Core.hpp>

#include <latko/core/profiler.hpp>

namespace tracers {
namespace {

/// [tracer][cell], or [property][particle].
using Table = Kokkos::View<double**, Kokkos::LayoutRight>;
using Line = Kokkos::View<double*>;
using Range = Kokkos::RangePolicy<Kokkos::IndexType<int>>;

enum Tracer { kNutrient, kPhytoplankton, kZooplankton, kDetritus };
enum Property { kX, kY, kZ, kMet, kProperties };

constexpr double kTwoPi = 6.283185307179586;
// In cells a step. Upwind differences stay positive while the outflows add up to less than 1.
constexpr double kFastestCurrent = 0.2;
constexpr double kDiffusivity = 0.1;
constexpr double kSinkingSpeed = 0.05;

struct Grid {
  int nx;
  int ny;
  int nz;

  KOKKOS_INLINE_FUNCTION int layer() const { return nx * ny; }
  KOKKOS_INLINE_FUNCTION int cells() const { return layer() * nz; }
  /// x and y may be one cell outside.
  KOKKOS_INLINE_FUNCTION int at(int x, int y, int z) const {
    return (z * ny + wrapped(y, ny)) * nx + wrapped(x, nx);
  }
  /// The current weakens with depth.
  KOKKOS_INLINE_FUNCTION double strength(double z) const { return 1 / (1 + 4 * z / nz); }

  template <class T>
  static KOKKOS_INLINE_FUNCTION T wrapped(T place, int length) {
    return place < 0 ? place + length : (place >= length ? place - length : place);
  }
};

/// Four gyres, from a stream function ψ on the corners of cells. The velocities on the faces are
/// its differences, so they have no divergence.
struct Current {
  Grid grid;
  Line psi;

  /// Through the west and the south face of a cell, at the surface.
  KOKKOS_INLINE_FUNCTION double u(int x, int y) const {
    return psi(grid.at(x, y, 0)) - psi(grid.at(x, y + 1, 0));
  }
  KOKKOS_INLINE_FUNCTION double v(int x, int y) const {
    return psi(grid.at(x + 1, y, 0)) - psi(grid.at(x, y, 0));
  }
};

KOKKOS_INLINE_FUNCTION double upwind(double velocity, double behind, double ahead) {
  return velocity * (velocity > 0 ? behind : ahead);
}

KOKKOS_INLINE_FUNCTION int cell_of(double place, int length) {
  // A place just below zero wraps to the length itself, by rounding.
  const auto cell = static_cast<int>(place);
  return cell < length ? cell : length - 1;
}

template <class Body>
void run_kernel(const std::string& label, int items, double flops, double doubles,
                const Body& body) {
  latko::declare_work(label, flops * items, doubles * sizeof(double) * items);
  Kokkos::parallel_for(label, Range(0, items), body);
}

void set_start(const Current& current, const Table& c, const Table& particles) {
  const Grid g = current.grid;
  const double amplitude = kFastestCurrent * (g.nx < g.ny ? g.nx : g.ny) / kTwoPi;
  run_kernel(
      "start fields", g.cells(), 0, kTracers, KOKKOS_LAMBDA(int i) {
        const int z = i / g.layer();
        const double along = sin(kTwoPi * (i % g.nx) / g.nx);
        const int y = i / g.nx % g.ny;
        if (z == 0) current.psi(i) = amplitude * along * sin(kTwoPi * y / g.ny);
        c(kNutrient, i) = 1 + 4.0 * z / g.nz;
        c(kPhytoplankton, i) = 0.3 + 0.2 * along;
        c(kZooplankton, i) = 0.1;
        c(kDetritus, i) = 0.1;
      });
  run_kernel(
      "start particles", particles.extent_int(1), 0, kProperties, KOKKOS_LAMBDA(int p) {
        // Multiples of these irrational numbers fill the box evenly.
        particles(kX, p) = g.nx * fmod(0.8191725134 * p, 1.0);
        particles(kY, p) = g.ny * fmod(0.6710436067 * p, 1.0);
        particles(kZ, p) = g.nz * fmod(0.5497004779 * p, 1.0);
      });
}

void advect(const Current& current, const Table& c, const Table& next) {
  const Grid g = current.grid;
  run_kernel(
      "advect", g.cells(), 4 + 9 * kTracers, 2 * kTracers, KOKKOS_LAMBDA(int i) {
        const int x = i % g.nx;
        const int y = i / g.nx % g.ny;
        const int z = i / g.layer();
        const double west = current.u(x, y);
        const double east = current.u(x + 1, y);
        const double south = current.v(x, y);
        const double north = current.v(x, y + 1);
        const double strength = g.strength(z);
        for (int t = 0; t < kTracers; ++t) {
          const double here = c(t, i);
          next(t, i) = here + strength * (upwind(west, c(t, g.at(x - 1, y, z)), here) -
                                          upwind(east, here, c(t, g.at(x + 1, y, z))) +
                                          upwind(south, c(t, g.at(x, y - 1, z)), here) -
                                          upwind(north, here, c(t, g.at(x, y + 1, z))));
        }
      });
}

/// Nothing crosses the surface or the floor.
void mix_and_sink(const Grid& g, double diffusivity, double speed, const Table& c,
                  const Table& next) {
  run_kernel(
      "mix and sink", g.cells(), 5 * kTracers + 4, 2 * kTracers, KOKKOS_LAMBDA(int i) {
        const bool has_above = i >= g.layer();
        const bool has_below = i < g.cells() - g.layer();
        for (int t = 0; t < kTracers; ++t) {
          const double here = c(t, i);
          const double falling = t == kDetritus ? speed : 0;
          const double above = has_above ? c(t, i - g.layer()) : 0;
          const double in = has_above ? diffusivity * (above - here) + falling * above : 0;
          const double out =
              has_below ? diffusivity * (here - c(t, i + g.layer())) + falling * here : 0;
          next(t, i) = here + in - out;
        }
      });
}

/// Each term moves nitrogen from one tracer to another.
void react(const Grid& g, const Table& c) {
  run_kernel(
      "react", g.cells(), 27, 2 * kTracers, KOKKOS_LAMBDA(int i) {
        const double n = c(kNutrient, i);
        const double p = c(kPhytoplankton, i);
        const double z = c(kZooplankton, i);
        const double d = c(kDetritus, i);
        const int depth = i / g.layer();
        const double light = g.strength(depth) * g.strength(depth);
        const double uptake = 0.05 * light * p * n / (0.5 + n);
        const double grazing = 0.04 * z * p * p / (0.25 + p * p);
        const double phytoplankton_death = 0.002 * p;
        const double zooplankton_death = 0.005 * z;
        const double decay = 0.004 * d;
        const double eaten = 0.7 * grazing;
        c(kNutrient, i) = n - uptake + decay;
        c(kPhytoplankton, i) = p + uptake - grazing - phytoplankton_death;
        c(kZooplankton, i) = z + eaten - zooplankton_death;
        c(kDetritus, i) = d + (grazing - eaten) + phytoplankton_death + zooplankton_death - decay;
      });
}

/// By the midpoint rule, with the velocity linear between the faces of a cell.
void drift(const Current& current, const Table& c, const Table& particles) {
  const Grid g = current.grid;
  run_kernel(
      "drift", particles.extent_int(1), 40, 2 * kProperties, KOKKOS_LAMBDA(int p) {
        const double strength = g.strength(particles(kZ, p));
        double x = particles(kX, p);
        double y = particles(kY, p);
        for (int stage = 1; stage <= 2; ++stage) {
          const int i = cell_of(x, g.nx);
          const int j = cell_of(y, g.ny);
          const double u = (i + 1 - x) * current.u(i, j) + (x - i) * current.u(i + 1, j);
          const double v = (j + 1 - y) * current.v(i, j) + (y - j) * current.v(i, j + 1);
          x = Grid::wrapped(particles(kX, p) + 0.5 * stage * strength * u, g.nx);
          y = Grid::wrapped(particles(kY, p) + 0.5 * stage * strength * v, g.ny);
        }
        particles(kX, p) = x;
        particles(kY, p) = y;
        particles(kMet, p) += c(kPhytoplankton, g.at(cell_of(x, g.nx), cell_of(y, g.ny),
                                                     cell_of(particles(kZ, p), g.nz)));
      });
}

double total_of(const Table& c, int tracer) {
  const int cells = c.extent_int(1);
  latko::declare_work("total", cells, 8.0 * cells);
  double total = 0;
  Kokkos::parallel_reduce(
      "total", Range(0, cells), KOKKOS_LAMBDA(int i, double& sum) { sum += c(tracer, i); }, total);
  return total;
}

void copy_to_host(std::vector<double>& values, const Table& table) {
  values.resize(table.size());
  Kokkos::deep_copy(Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::HostSpace>(
                        values.data(), table.extent(0), table.extent(1)),
                    table);
}

}  // namespace

struct Ocean::Fields {
  Current current;
  Table tracers;
  Table next;
  Table particles;
};

Ocean::Ocean(const Settings& settings) : settings_(settings) {
  const latko::Region region("set-up");
  const Grid grid{settings.nx, settings.ny, settings.nz};
  fields_ = std::make_unique<Fields>(Fields{{grid, Line("psi", grid.layer())},
                                            Table("tracers", kTracers, grid.cells()),
                                            Table("next", kTracers, grid.cells()),
                                            Table("particles", kProperties, settings.particles)});
  set_start(fields_->current, fields_->tracers, fields_->particles);
}

Ocean::~Ocean() = default;

void Ocean::step() {
  Fields& f = *fields_;
  if (settings_.advection || settings_.mixing || settings_.sinking) {
    const latko::Region region("transport");
    if (settings_.advection) {
      advect(f.current, f.tracers, f.next);
      std::swap(f.tracers, f.next);
    }
    if (settings_.mixing || settings_.sinking) {
      mix_and_sink(f.current.grid, settings_.mixing ? kDiffusivity : 0,
                   settings_.sinking ? kSinkingSpeed : 0, f.tracers, f.next);
      std::swap(f.tracers, f.next);
    }
  }
  if (settings_.biology) {
    const latko::Region region("biology");
    react(f.current.grid, f.tracers);
  }
  if (settings_.particles > 0) {
    const latko::Region region("particles");
    drift(f.current, f.tracers, f.particles);
  }
}

std::array<double, kTracers> Ocean::totals() const {
  const latko::Region region("totals");
  std::array<double, kTracers> totals{};
  for (int t = 0; t < kTracers; ++t) totals[t] = total_of(fields_->tracers, t);
  return totals;
}

void Ocean::copy_to(Snapshot& snapshot) const {
  copy_to_host(snapshot.tracers, fields_->tracers);
  copy_to_host(snapshot.particles, fields_->particles);
}

}  // namespace tracers
