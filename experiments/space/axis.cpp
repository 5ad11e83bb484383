#include "experiments/space/axis.hpp"

#include <fmt/format.h>

#include <cmath>

#include "models/words.hpp"
#include "traces/scenario/writer.hpp"
#include "traces/text/quantity.hpp"

namespace roofshare {
namespace {

bool starts_with_number(std::string_view text) {
  const std::size_t first = text.find_first_not_of("+-.");
  return first != std::string_view::npos && is_digit(text[first]);
}

/// An interval has this many steps, unless it is of whole numbers.
constexpr double interval_steps = 1000;

Dimension dimension_of(std::string_view unit) {
  const auto* const found =
      std::ranges::find_if(all_dimensions, [unit](Dimension any) { return scale_of(unit, any).has_value(); });
  if (found == all_dimensions.end()) throw InputError(fmt::format("'{:.60}' is no known unit", unit));
  return *found;
}

}  // namespace

std::vector<std::string> split_list(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  int depth = 0;
  for (const char letter : text) {
    depth += letter == '{' || letter == '[' ? 1 : letter == '}' || letter == ']' ? -1 : 0;
    if (letter == separator && depth == 0) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  for (std::string& part : parts) part = std::string(trimmed(part));
  return parts;
}

std::vector<NodePtr> words_of(const std::optional<Value>& list) {
  std::vector<NodePtr> words;
  if (!list) return words;
  for (const Value& item : list->one_or_more()) {
    for (const std::string& word : split_list(item.text())) words.push_back(scalar_node(word, item.node.origin));
  }
  return words;
}

double any_quantity(std::string_view text) { return parse_quantity(text, dimension_of(split_quantity(text).unit)); }

Axis::Axis(std::string_view key, const Node& values, const Node& root) : key_(key, root, values.origin) {
  if (values.kind != Node::Kind::scalar) {
    for (const Node::Entry& item : Value{values, key}.items()) listed_.push_back(item.value);
    return;
  }
  const std::vector<std::string> parts = split_list(values.text, ':');
  if (parts.size() == 1 || !starts_with_number(parts[0]) || !starts_with_number(parts[1])) {
    for (const std::string& text : split_list(values.text)) {
      Node value = *parse_value(text, values.origin);
      value.in_file = values.in_file;
      listed_.push_back(std::make_shared<const Node>(std::move(value)));
    }
    return;
  }
  try {
    read_range(parts);
  } catch (const InputError& error) {
    throw InputError(values.origin, error.what());
  }
}

void Axis::read_range(const std::vector<std::string>& parts) {
  if (parts.size() > 3) throw InputError("a range is from:to:step");
  const std::string step = parts.size() == 3 ? parts[2] : "";
  is_interval_ = step.empty() || same_word(step, "log");
  logarithmic_ = !step.empty() && (is_interval_ || holds("xX*", step.substr(0, 1)));
  const bool is_stepped = !is_interval_ && !logarithmic_;

  const std::array end_units{split_quantity(parts[0]).unit, split_quantity(parts[1]).unit};
  const bool bare_ends = end_units[0].empty() && end_units[1].empty();
  unit_ = is_stepped ? split_quantity(step).unit : end_units[end_units[0].empty() ? 1 : 0];
  if (unit_.empty() && !bare_ends) throw InputError("the step has no unit");
  const Dimension dimension = dimension_of(unit_);
  const auto in_units = [&](const std::string& part) {
    return parse_quantity(part, dimension) / any_quantity("1" + unit_);
  };
  from_ = in_units(parts[0]);
  const double to = in_units(parts[1]);
  whole_ = bare_ends && !is_stepped && !holds(parts[0] + parts[1], ".") && from_ == std::floor(from_) &&
           to == std::floor(to);
  if (logarithmic_ && (from_ <= 0 || to <= 0)) throw InputError("a logarithmic range lies above zero");

  const double span = logarithmic_ ? std::log(to / from_) : to - from_;
  if (!is_interval_) {
    step_ = logarithmic_ ? parse_quantity(step.substr(1), Dimension::count) : in_units(step);
  } else if (logarithmic_) {
    step_ = span == 0 ? 2 : std::exp(span / interval_steps);
  } else {
    step_ = span == 0 || (whole_ && std::abs(span) < max_sweep_points) ? std::copysign(1, span) : span / interval_steps;
  }
  const double steps = span / (logarithmic_ ? std::log(step_) : step_);
  if (!(steps >= 0) || std::isinf(steps) || step_ == 0)
    throw InputError("the step does not lead from the start of the range to its end");
  if (steps >= max_sweep_points) {
    throw InputError(fmt::format("the range has more values than the limit of {}", max_sweep_points));
  }
  range_size_ = static_cast<std::size_t>(steps * (1 + 1e-12) + 1e-9) + 1;
}

std::string Axis::text(std::size_t index) const {
  if (!is_range()) return value_text(*listed_[index]);
  const auto steps = static_cast<double>(index);
  const double value = logarithmic_ ? from_ * std::pow(step_, steps) : from_ + steps * step_;
  if (whole_) return fmt::format("{:.0f}", value + 0.0);
  if (logarithmic_) return fmt::format("{:.6g}{}", value, unit_);
  // Fourteen digits drop the rounding error of 0.1 + 0.2, and keep every count exact.
  return fmt::format("{:.14g}{}", std::abs(value) < std::abs(step_) * 1e-9 ? 0 : value, unit_);
}

NodePtr Axis::value(std::size_t index) const {
  return is_range() ? scalar_node(text(index), key_.origin()) : listed_[index];
}

}  // namespace roofshare
