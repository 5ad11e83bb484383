#pragma once

#include <nlohmann/json.hpp>

#include "sim/result.hpp"

namespace roofshare {

using Json = nlohmann::ordered_json;

struct Figure;
/// Null where it is not finite.
Json json_value(const Figure& figure);

Json to_json(const Scenario& scenario, const Result& result);

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

/// Indented, with a final newline. Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& json);
/// The same on one line.
std::string compact_json(const Json& json);

}  // namespace roofshare
