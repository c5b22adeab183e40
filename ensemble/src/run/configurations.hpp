// Which configurations an ensemble file names. Nothing here is collective.
#pragma once

#include <latko/ensemble/ensemble.hpp>

namespace latko::detail {

/// In numerical order. A pattern also matches those that have results, and whose files are gone. A
/// file that has results keeps the name that it has there.
std::vector<std::string> select_configurations(const EnsembleSettings& settings,
                                               const Results& results);

/// The size and the time of a file, or an empty text if it is not there.
std::string stamp_of(const std::string& path);

}  // namespace latko::detail
