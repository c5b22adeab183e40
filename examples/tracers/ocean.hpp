// Plankton in a box of ocean, periodic in x and y and closed above and below. Lengths are in cells,
// and times in steps.
#pragma once

#include <array>
#include <memory>
#include <vector>

namespace tracers {

/// All are amounts of nitrogen, so their sum over the box is conserved.
inline constexpr std::array kTracerNames{"nutrient", "phytoplankton", "zooplankton", "detritus"};
inline constexpr int kTracers = kTracerNames.size();

struct Settings {
  int nx = 64;
  int ny = 64;
  int nz = 16;
  int particles = 10000;
  bool advection = true;
  bool mixing = true;
  bool sinking = true;
  bool biology = true;
};

/// On the host.
struct Snapshot {
  std::vector<double> tracers;    ///< [tracer][z][y][x], with z counted down from the surface
  std::vector<double> particles;  ///< [x, y, z, phytoplankton met][particle]
};

class Ocean {
 public:
  explicit Ocean(const Settings& settings);
  Ocean(const Ocean&) = delete;
  Ocean& operator=(const Ocean&) = delete;
  ~Ocean();

  void step();

  /// The sum of each tracer over the box.
  std::array<double, kTracers> totals() const;
  void copy_to(Snapshot& snapshot) const;

 private:
  struct Fields;
  Settings settings_;
  std::unique_ptr<Fields> fields_;
};

}  // namespace tracers
