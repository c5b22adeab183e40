#include "gauge_header.hpp"

namespace latko::detail {

std::optional<GaugeHeader> read_gauge_header(InputFile& file, const GaugeHints& hints) {
  constexpr std::size_t kBytesToRecognize = 4096;
  const std::string start = file.part(0, kBytesToRecognize);
  require(!start.empty(), "it is empty");
  if (start.rfind("\x89HDF\r\n", 0) == 0) return std::nullopt;
  require(start.rfind("\x1F\x8B", 0) != 0, "it is compressed; unpack it with gunzip");
  require(is_nersc(start) || is_milc(start) || is_lime(start) || is_openqcd(start),
          "it is not a NERSC, MILC, ILDG, SciDAC, openQCD or HDF5 gauge file");
  GaugeHeader header = is_nersc(start)  ? read_nersc_header(file)
                       : is_milc(start) ? read_milc_header(file)
                       : is_lime(start) ? read_lime_header(file, hints)
                                        : read_openqcd_header(file);
  const std::uint64_t present = file.size() - std::min(file.size(), header.offset);
  require(present >= header.bytes(), "it is truncated: a lattice of ", header.size, " needs ",
          header.bytes(), " bytes of links, but it has ", present, "; copy the file again");
  return header;
}

}  // namespace latko::detail
