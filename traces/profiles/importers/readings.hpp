#pragma once

#include "traces/profiles/importers/importers.hpp"
#include "traces/profiles/importers/metric_names.hpp"

namespace roofshare::importers {

/// The metrics of one launch, as they are read. Where several measure one thing, the largest counts.
class Readings {
 public:
  /// Reads the row's cell in `column`. `unit` applies if the cell has none of its own.
  void add(const Metric& metric, Table& table, const Column& column, std::string_view unit);

  /// Fills in the duration, the shape and the GPU, where the metrics give them.
  void describe(ProfileEvent& event, RecordedGpu& gpu, const Origin& origin) const;
  [[nodiscard]] Counters counters(const ProfileEvent& event) const;

 private:
  struct Entry {
    double value;
    std::int16_t reading;
    Metric::Basis basis;
    bool coarse;  ///< One of nvprof's eleven levels.
  };
  using Values = std::array<double, Reading::count>;

  /// Over the whole launch. NaN where there is no reading.
  [[nodiscard]] Values values(bool coarse) const;

  std::vector<Entry> entries_;
};

/// The columns of a table that are titled with a metric's name.
class MetricColumns {
 public:
  enum Which { all, counters_only };

  MetricColumns(const Table& table, Which which);
  Readings read(Table& table) const;
  /// For an event whose shape and duration are known.
  void add_counters(ProfileEvent& event, Table& table, ProfileBuilder& builder) const {
    if (!columns_.empty()) event.counters = builder.counters(read(table).counters(event));
  }

 private:
  std::vector<std::pair<const Column*, const Metric*>> columns_;
};

}  // namespace roofshare::importers
