#include <fmt/format.h>

#include "models/words.hpp"
#include "traces/scenario/sections.hpp"

namespace roofshare {
namespace {

Seconds read_jitter(const Value& value, Seconds period) {
  const Seconds jitter = value.text().ends_with('%') ? period * value.quantity(Dimension::share, Zero::allowed)
                                                     : value.time(Zero::allowed);
  if (jitter > period) value.out_of_range("at most the period");
  return jitter;
}

double read_variation(const Value& value) {
  const double variation = value.quantity(Dimension::count, Zero::allowed);
  if (variation < 0.01 || variation > 100) value.out_of_range("from 0.01 to 100");
  return variation;
}

/// "2", "2x" or "200%".
double read_scale(const Value& value) {
  const bool percent = value.text().ends_with('%');
  Node number = value.node;
  if (percent || lower(number.text.back()) == 'x') number.text.pop_back();
  return Value{number, value.key}.quantity(Dimension::count) / (percent ? 100 : 1);
}

}  // namespace

Arrivals read_arrivals(const Value& value, ArrivalLogs& logs) {
  if (value.node.kind == Node::Kind::scalar) {
    if (!same_word(value.text(), "closed")) {
      value.fail("expected closed, {poisson: RATE}, {bursty: RATE}, {period: TIME} or {file: PATH}");
    }
    return Closed{};
  }
  std::array<std::string_view, arrival_keys.size()> keys;
  std::ranges::transform(arrival_keys, keys.begin(), &ArrivalKey::name);
  const Fields fields(value, keys);
  const Value kind = fields.one_of({"poisson", "bursty", "period", "file"});
  for (const auto& [key, its_kind] : arrival_keys) {
    if (const auto given = fields[key]; given && its_kind != kind.key) {
      given->fail(fmt::format("this key goes with '{}'", its_kind));
    }
  }

  if (kind.key == "poisson") return Poisson{Hertz{kind.quantity(Dimension::rate)}};
  if (kind.key == "bursty") {
    const auto variation = fields["cv"];
    return Bursty{Hertz{kind.quantity(Dimension::rate)}, variation ? read_variation(*variation) : Bursty{}.variation};
  }
  if (kind.key == "period") {
    const auto jitter = fields["jitter"];
    return Periodic{kind.time(), jitter ? read_jitter(*jitter, kind.time()) : Seconds{}};
  }
  LogLayout layout;
  if (const auto column = fields["column"]) layout.column = column->text();
  if (const auto unit = fields["unit"]) {
    if (!scale_of(layout.unit = unit->text(), Dimension::time)) unit->fail("expected a unit of time, such as s or ms");
  }
  auto& offsets = logs[{kind.path(), layout.column, layout.unit}];
  if (!offsets) {
    offsets = std::make_shared<const std::vector<Seconds>>(read_arrival_log(kind.path(), kind.node.origin, layout));
  }
  const auto scale = fields["rate_scale"];
  return Recorded{offsets, scale ? read_scale(*scale) : 1};
}

}  // namespace roofshare
