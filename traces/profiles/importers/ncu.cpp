// The CSV of Nsight Compute. The long layout has a row for each metric of each launch, the summary a row for each
// metric of each kernel, and the wide layout a row for each launch or, from the graphical tool, a column. It runs
// kernels one at a time, so it has no timeline.
#include <fmt/format.h>

#include <boost/algorithm/string/split.hpp>
#include <span>

#include "models/words.hpp"
#include "traces/profiles/importers/trace_rows.hpp"

namespace roofshare::importers {
namespace {

bool has_column_for_each_launch(const Table& header) {
  const std::vector<Column>& columns = header.columns();
  return columns.size() > 1 && columns.front().title == "ID" &&
         std::all_of(columns.begin() + 1, columns.end(),
                     [](const Column& column) { return plain_count(column.title).has_value(); });
}

bool recognises(const Table& header) {
  if (has_column_for_each_launch(header)) return true;
  // "Function Name" and "Demangled Name" are the titles of the graphical tool's export.
  return (header.has("kernelname") || header.has("functionname")) && (header.has("metricname") || header.has("id"));
}

/// Some cells of a row, kept to compare later rows with.
class Cells {
 public:
  Cells() = default;
  Cells(const Table& table, std::initializer_list<const Column*> columns) {
    for (const Column* column : columns) cells_.emplace_back(column, table.cell(column));
  }

  [[nodiscard]] bool match(const Table& table) const {
    return std::ranges::all_of(cells_, [&table](const auto& kept) { return table.cell(kept.first) == kept.second; });
  }
  [[nodiscard]] std::string joined() const {
    std::string text;
    for (const auto& [column, cell] : cells_) text.append(cell).push_back('\n');
    return text;
  }

 private:
  std::vector<std::pair<const Column*, std::string>> cells_;
};

class Reader {
 public:
  explicit Reader(Table& table) : table_(table) {
    table_.set_key(name_);
    if (metric_ != nullptr) {
      value_ = &required(table_, invocations_ == nullptr ? "Metric Value" : "Average", builder_.profile());
    }
  }

  Profile read() {
    if (has_column_for_each_launch(table_)) read_columns();
    while (table_.next_row()) {
      if (metric_ == nullptr) {
        table_.require_cells_to(table_.columns().back());
        start_launch().readings = columns_.read(table_);
        continue;
      }
      // A row with no metric holds one of the tool's hints.
      table_.require_cells_to(*metric_);
      if (table_.cell(metric_).empty()) continue;
      table_.require_cells_to(*value_);
      Launch& launch = launch_of_row();
      if (const Metric* known = find_metric(table_.cell(metric_))) {
        launch.readings.add(*known, table_, *value_, table_.cell(unit_));
      }
    }
    // A spreadsheet may have sorted the rows.
    if (!std::ranges::is_sorted(launches_, {}, &Launch::order)) std::ranges::stable_sort(launches_, {}, &Launch::order);
    for (; !launches_.empty(); launches_.pop_front()) add(launches_.front());
    finish();
    return std::move(builder_.profile());
  }

 private:
  struct Launch {
    std::pair<int, double> order;  ///< Its run in the file, and its ID.
    std::int64_t invocations;
    ProfileEvent event;
    Readings readings;
  };
  struct Place {
    Launch* launch = nullptr;
    bool has_first_metric = false;
  };

  /// "(256, 1, 1)", or zero for an empty cell.
  std::int64_t triple(const Column* column, double most) {
    std::string_view text = table_.text(column);
    if (text.empty()) return 0;
    if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
    boost::split(sides_, text, [](char letter) { return letter == ',' || letter == ';'; });
    if (sides_.size() != 3) sides_.assign(1, std::string(text));
    double product = 1;
    for (const std::string& side : sides_) {
      product *= table_.number_in(trimmed(side), *column, true, most / std::max(product, 1.0));
    }
    if (product < 1 || product != std::floor(product)) table_.fail(*column, fmt::format("'{:.60}' is no shape", text));
    return static_cast<std::int64_t>(product);
  }

  void read_columns() {
    const Column& titles = table_.columns().front();
    const auto columns = std::span(table_.columns()).subspan(1);
    const std::uint32_t gpu = builder_.gpu("");
    for (const Column& column : columns) {
      launches_.push_back({{0, plain_count(column.title).value_or(0)},
                           1,
                           {.name = builder_.name(""), .stream = builder_.stream(gpu, "")}});
    }
    while (table_.next_row()) {
      const std::string_view title = table_.cell(&titles);
      const std::string name = column_name(title);
      const Metric* metric = find_metric(without_unit(title));
      for (const Column& column : columns) {
        Launch& launch = launches_[column.index - 1];
        if (name == "functionname" || name == "kernelname") {
          launch.event.name = builder_.name(table_.cell(&column));
        } else if (name == "devicename" || name == "deviceattributedisplayname") {
          builder_.profile().gpus[gpu].name = table_.text(&column);
        } else if (name == "gridsize") {
          launch.event.size = triple(&column, max_blocks);
        } else if (name == "blocksize") {
          launch.event.threads = static_cast<int>(triple(&column, most_threads));
        } else if (metric != nullptr) {
          launch.readings.add(*metric, table_, column, unit_of(title));
        }
      }
    }
  }

  Launch& start_launch() {
    const std::uint32_t gpu = builder_.gpu_labelled(plain_id(table_.text(device_)));
    RecordedGpu& recorded = builder_.profile().gpus[gpu];
    if (!table_.text(product_).empty()) recorded.name = table_.text(product_);
    if (const auto capability = table_.number(capability_, false)) {
      recorded.compute_capability = fmt::format("{:.1f}", *capability);
    }
    return launches_.emplace_back(
        Launch{{run_, table_.number(id_, true).value_or(0)},
               invocations_ == nullptr ? 1 : table_.count(*invocations_, 1, max_profile_events),
               {.size = triple(grid_, max_blocks),
                .name = builder_.name(table_.cell(name_)),
                .stream = builder_.stream(gpu, ""),
                .threads = static_cast<int>(triple(block_, most_threads)),
                .line = table_.line()}});
  }

  /// Rows may come in any order. A launch has each metric once, so where the file's first metric returns, another
  /// run starts: the oldest layout has no ID, and the IDs of runs joined into one file repeat.
  Launch& launch_of_row() {
    if (launches_.empty()) first_metric_ = {table_, {section_, metric_, unit_}};
    const bool is_first_metric = first_metric_.match(table_);
    if (place_ == nullptr || !identity_.match(table_)) {
      identity_ =
          id_ != nullptr ? Cells(table_, {id_, process_}) : Cells(table_, {process_, name_, device_, grid_, block_});
      place_ = &places_[identity_.joined()];
    }
    if (is_first_metric && place_->has_first_metric) {
      ++run_;
      places_ = TextMap<Place>();
      place_ = &places_[identity_.joined()];
    }
    if (place_->launch == nullptr) place_->launch = &start_launch();
    place_->has_first_metric = place_->has_first_metric || is_first_metric;
    return *place_->launch;
  }

  void add(Launch& launch) {
    Profile& profile = builder_.profile();
    ProfileEvent& event = launch.event;
    launch.readings.describe(event, profile.gpus[profile.gpu_of(event)], profile.origin_of(event));
    const Counters counters = launch.readings.counters(event);
    event.counters = builder_.counters(counters);
    if (event.duration == Seconds{} && untimed_++ == 0) first_untimed_ = event.line;
    if (!event.has_shape() && profile.name_of(event) == "range") {
      profile.lacks = "it measures ranges of the program, and not kernels";
    }
    // Parts with the same SMs differ in their memory, whose peak this gives away.
    if (const double share = counters.utilization[Resource::dram]; share > 0.05 && event.duration > Seconds{}) {
      const double peak = counters.dram_bytes(event.size, event.duration) / event.duration.value / share;
      if (peak > 1e9) profile.gpus[profile.gpu_of(event)].dram_bandwidth = BytesPerSecond{std::rint(peak / 1e9) * 1e9};
    }
    clocks_.resize(profile.gpus.size(), Eigen::Vector2d::Zero());
    if (counters.clock > Hertz{}) {
      const double time = event.duration.value * static_cast<double>(launch.invocations);
      clocks_[profile.gpu_of(event)] += Eigen::Vector2d(time * counters.clock.value, time);
    }
    for (std::int64_t i = 0; i < launch.invocations; ++i) builder_.add_next(event);
  }

  void finish() {
    builder_.sort();
    Profile& profile = builder_.profile();
    for (std::size_t gpu = 0; gpu < clocks_.size(); ++gpu) {
      if (clocks_[gpu][1] > 0) {
        profile.gpus[gpu].clock = Hertz{std::rint(clocks_[gpu][0] / clocks_[gpu][1] / 1e6) * 1e6};
      }
    }
    if (untimed_ > 0) {
      profile.lacks = fmt::format("{} launches have no duration, the first on line {}", untimed_, first_untimed_);
    }
  }

  Table& table_;
  ProfileBuilder builder_{table_.file(), "Nsight Compute", {ncu_command}};
  const Column* name_ = table_.find_any({"kernelname", "demangledname", "functionname"});
  const Column* id_ = table_.find("id");
  const Column* process_ = table_.find("processid");
  const Column* device_ = table_.find_any({"device", "launchdeviceid", "deviceattributedeviceindex"});
  const Column* product_ = table_.find_any({"deviceattributedisplayname", "devicename"});
  const Column* capability_ = table_.find("cc");
  const Column* grid_ = table_.find("gridsize");
  const Column* block_ = table_.find("blocksize");
  const Column* invocations_ = table_.find("invocations");
  const Column* metric_ = table_.find("metricname");
  const Column* section_ = table_.find("sectionname");
  const Column* unit_ = table_.find("metricunit");
  const Column* value_ = nullptr;
  MetricColumns columns_{table_, MetricColumns::all};

  std::deque<Launch> launches_;
  TextMap<Place> places_;
  Place* place_ = nullptr;
  int run_ = 0;
  Cells identity_;
  Cells first_metric_;
  std::vector<std::string> sides_;
  std::vector<Eigen::Vector2d> clocks_;  ///< Of each GPU: cycles, and the time that they took.
  int untimed_ = 0;
  int first_untimed_ = 0;
};

Profile read(Table& table) { return Reader(table).read(); }

}  // namespace

const TableFormat ncu_csv{recognises, read};

}  // namespace roofshare::importers
