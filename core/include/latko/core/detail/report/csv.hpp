#pragma once

#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

namespace latko::detail {

/// A table with a row for each object of `rows`. It has these `columns`, and one for each other key
/// that any row has.
std::string to_csv(const nlohmann::ordered_json& rows, std::vector<std::string> columns = {});

}  // namespace latko::detail
