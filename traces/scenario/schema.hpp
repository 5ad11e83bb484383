#pragma once

#include "traces/results/json.hpp"
#include "traces/text/keys.hpp"

namespace roofshare {

/// A JSON Schema, of draft 7, for a file with these keys. It leaves to the readers which keys go together, and which
/// unit is of which dimension.
Json json_schema(const Keys& keys, std::string_view title);

}  // namespace roofshare
