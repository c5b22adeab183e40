#include <latko/io/write_gauge.hpp>

#include "nersc.hpp"

namespace latko {

std::vector<std::string> gauge_formats() { return {"nersc", "hdf5"}; }

void write_gauge(const std::filesystem::path& path, const GaugeField& gauge,
                 const std::string& format) {
  if (format == "hdf5") return write_gauge_hdf5(path, gauge, {});
  detail::require(format == "nersc", "latko writes gauge fields as nersc or hdf5, not as '", format,
                  "'");
  detail::write_nersc(path, gauge);
}

}  // namespace latko
