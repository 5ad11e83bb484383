#include <fmt/format.h>

#include "models/words.hpp"
#include "traces/scenario/sections.hpp"

namespace roofshare {
namespace {

Seconds read_jitter(const Value& value, Seconds period) {
  const Seconds jitter =
      value.text().ends_with('%') ? period * value.quantity(Dimension::share, Zero::allowed) : Seconds{value.amount()};
  if (jitter > period) value.out_of_range("at most the period");
  return jitter;
}

double read_variation(const Value& value) {
  const double variation = value.amount();
  if (variation < 0.01 || variation > 100) value.out_of_range("from 0.01 to 100");
  return variation;
}

/// "2", "2x" or "200%".
double read_scale(const Value& value) {
  const bool percent = value.text().ends_with('%');
  Node number = value.node;
  if (percent || lower(number.text.back()) == 'x') number.text.pop_back();
  return Value{number, value.key, value.declared}.amount() / (percent ? 100 : 1);
}

}  // namespace

Arrivals read_arrivals(const Value& value, ArrivalLogs& logs) {
  if (value.node.kind == Node::Kind::scalar) {
    if (!same_word(value.text(), "closed")) {
      value.fail("expected closed, {poisson: RATE}, {bursty: RATE}, {period: TIME} or {file: PATH}");
    }
    return Closed{};
  }
  const Fields fields(value);
  const Value kind = fields.one_of({"poisson", "bursty", "period", "file"});
  for (const auto& [key, its_kind] : arrival_keys) {
    if (const auto given = fields[key]; given && its_kind != kind.key) {
      given->fail(fmt::format("this key goes with '{}'", its_kind));
    }
  }

  if (kind.key == "poisson") return Poisson{Hertz{kind.amount()}};
  if (kind.key == "bursty") {
    const auto variation = fields["cv"];
    return Bursty{Hertz{kind.amount()}, variation ? read_variation(*variation) : Bursty{}.variation};
  }
  if (kind.key == "period") {
    const auto jitter = fields["jitter"];
    const Seconds period{kind.amount()};
    return Periodic{period, jitter ? read_jitter(*jitter, period) : Seconds{}};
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
