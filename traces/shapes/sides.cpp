#include "traces/shapes/sides.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/split.hpp>

#include "models/words.hpp"

namespace roofshare {

Sides read_sides(const Value& value, std::int64_t least) {
  const std::string& text = value.text();
  const bool has_cross = text.find_first_of("xX*") != std::string::npos;
  std::vector<std::string> parts;
  boost::split(parts, text, [has_cross](char letter) { return holds(has_cross ? "xX*" : ",", {&letter, 1}); });
  const auto could_be_thousands = [least](const std::string& part) {
    return part.size() == 3 && (least > 0 || part[0] == '0');
  };
  if (!has_cross && std::any_of(parts.begin() + 1, parts.end(), could_be_thousands)) {
    value.fail(fmt::format("a comma in '{:.60}' could mark thousands; put x between the sides, as in 512x512", text));
  }
  if (parts.size() > 3) value.fail("there are more than three sides");
  Sides read{{least, least, least}};
  for (const std::string& part : parts) {
    const NodePtr side = scalar_node(std::string(trimmed(part)), value.node.origin);
    read.sides[read.given++] = Value{*side, value.key}.integer(least, max_side);
  }
  return read;
}

}  // namespace roofshare
