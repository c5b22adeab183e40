#include "gauge_output.hpp"

#include <latko/io/fingerprint.hpp>

namespace latko::cli {

bool is_earlier_result(const std::string& path, const std::string& format, const GaugeFile& file,
                       const GeometryOptions& geometry) {
  try {
    const GaugeFile old = read_gauge_file(path, file.gauge.geometry().communicator(), geometry);
    const std::string trajectory = old.metadata.value_of(kTrajectoryKey);
    return old.format == format && old.unread.empty() &&
           old.attachments.lists ==
               (old.format == "hdf5" ? file.attachments.lists : old.attachments.lists) &&
           (trajectory.empty() || trajectory == "0" ||
            trajectory == file.metadata.value_of(kTrajectoryKey)) &&
           Fingerprint(old.gauge).matches(Fingerprint(file.gauge));
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace latko::cli
