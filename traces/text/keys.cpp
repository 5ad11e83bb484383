#include "traces/text/keys.hpp"

namespace roofshare::form {

using Kind = Form::Kind;

Form text(std::span<const std::string_view> suggestions) { return {.words = {suggestions.begin(), suggestions.end()}}; }
Form flag() { return {Kind::flag}; }
Form number() { return {Kind::number}; }
Form whole(std::int64_t least, std::int64_t most) { return {Kind::whole, least, most}; }
Form quantity(Dimension dimension, Zero zero) { return {.kind = Kind::quantity, .dimension = dimension, .zero = zero}; }
Form time(Zero zero) { return quantity(Dimension::time, zero); }
Form word(std::span<const std::string_view> words) {
  return {.kind = Kind::word, .words = {words.begin(), words.end()}};
}
Form word(std::initializer_list<std::string_view> words) { return word(std::span(words)); }
Form mapping(Keys keys) { return {.kind = Kind::mapping, .keys = std::move(keys)}; }
Form list(std::vector<Form> items) { return {.kind = Kind::list, .items = std::move(items)}; }

}  // namespace roofshare::form
