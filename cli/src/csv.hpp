#pragma once

#include <string>

#include "command.hpp"

namespace latko::cli {

/// A table with a row for each object of `rows`, and a column for each key that any of them has.
std::string to_csv(const Json& rows);

}  // namespace latko::cli
