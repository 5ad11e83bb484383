// The kernel tables of rocprof, rocprofv2, rocprofv3 and rocprofiler-compute. They count grids in work-items, and
// times in nanoseconds.
#include <fmt/format.h>

#include <map>

#include "traces/profiles/importers/trace_rows.hpp"

namespace roofshare::importers {
namespace {

bool recognises(const Table& header) {
  return header.has("kernelname") &&
         (header.has("grd") || header.has("workgroupsize") || header.has("workgroupsizex") || header.has("beginns") ||
          header.has("starttimestamp"));
}

class Reader {
 public:
  explicit Reader(Table& table) : table_(table) {
    table_.set_key(name_);
    for (const std::string axis : {"x", "y", "z", ""}) {
      const Column* items = table_.find_any({"gridsize" + axis, "grd" + axis});
      const Column* group = table_.find_any({"workgroupsize" + axis, "wgr" + axis});
      if (items != nullptr && group != nullptr && !(axis.empty() && !sides_.empty())) sides_.push_back({items, group});
    }
  }

  Profile read() {
    // With counters, rocprofv3 repeats a launch for each of them.
    std::map<std::pair<std::uint32_t, Timestamp>, std::pair<ProfileEvent, Readings>> counted;
    while (table_.next_row()) {
      table_.require_cells_to(table_.columns().back());
      // A file of counters may have no times. Its launches then go by their numbers.
      const Timestamp start = is_timed() ? time_in(table_, *start_, "ns", builder_.profile())
                                         : table_.number(dispatch_, true).value_or(table_.line());
      ProfileEvent event = launch(start);
      if (counter_name_ == nullptr) {
        metrics_.add_counters(event, table_, builder_);
        builder_.add(event, start);
        continue;
      }
      Readings& readings = counted.try_emplace({event.stream, start}, event, Readings{}).first->second.second;
      if (const Metric* known = find_metric(table_.cell(counter_name_))) {
        readings.add(*known, table_, required(table_, "Counter_Value", builder_.profile()), "");
      }
    }
    for (auto& [key, launch] : counted) {
      launch.first.counters = builder_.counters(launch.second.counters(launch.first));
      builder_.add(launch.first, key.second);
    }
    builder_.sort();
    refuse_twins(builder_.profile());
    return std::move(builder_.profile());
  }

 private:
  struct Side {
    const Column* items;
    const Column* group;
  };

  [[nodiscard]] bool is_timed() const { return start_ != nullptr && end_ != nullptr; }

  ProfileEvent launch(Timestamp start) {
    const Timestamp end = is_timed() ? time_in(table_, *end_, "ns", builder_.profile()) : start;
    if (end < start) table_.fail(*end_, "the kernel ends before it starts");
    std::string_view name = table_.cell(name_);
    for (const std::string_view suffix : {" [clone .kd]", " (.kd)", ".kd"}) {
      if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
    }
    ProfileEvent event{.duration = seconds_of(end - start),
                       .name = builder_.name(name),
                       .stream = streams_.stream_of(table_, builder_),
                       .line = table_.line()};
    if (!sides_.empty()) event.size = event.threads = 1;
    for (const auto& [items, group] : sides_) {
      const std::int64_t threads = table_.count(*group, 1, static_cast<double>(most_threads) / event.threads);
      const std::int64_t most_blocks = max_blocks / event.size;
      event.size *=
          (table_.count(*items, 1, std::min(1e18, static_cast<double>(most_blocks) * static_cast<double>(threads))) +
           threads - 1) /
          threads;
      event.threads *= static_cast<int>(threads);
    }
    const auto given = [this](const Column* column, int most, int otherwise) {
      return table_.text(column).empty() ? otherwise : static_cast<int>(table_.count(*column, 0, most));
    };
    event.registers = static_cast<std::int16_t>(given(registers_, most_registers, ProfileEvent::none));
    event.accumulators = static_cast<std::int16_t>(given(accumulators_, most_registers, 0));
    event.shared_memory = given(shared_memory_, most_shared_memory, ProfileEvent::none);
    return event;
  }

  Table& table_;
  ProfileBuilder builder_{table_.file(), "rocprof", {rocprof_command}};
  const Column* name_ = table_.find("kernelname");
  const Column* start_ = table_.find_any({"starttimestamp", "beginns"});
  const Column* end_ = table_.find_any({"endtimestamp", "endns"});
  const Column* dispatch_ = table_.find_any({"dispatchid", "index"});
  std::vector<Side> sides_;
  const Column* registers_ = table_.find_any({"archvgpr", "vgprcount", "vgpr"});
  const Column* accumulators_ = table_.find_any({"accumvgpr", "accumvgprcount"});
  const Column* shared_memory_ = table_.find_any({"lds", "ldsperworkgroup", "ldsblocksize", "groupsegmentsize"});
  const Column* counter_name_ = table_.find("countername");
  StreamCells streams_{table_.find_any({"gpuid", "agentid"}),
                       table_.find_any({"pid", "processid"}),
                       {table_.find("queueid"), table_.find("streamid")}};
  MetricColumns metrics_{table_, MetricColumns::counters_only};
};

Profile read(Table& table) { return Reader(table).read(); }

}  // namespace

const TableFormat rocprof_csv{recognises, read};

}  // namespace roofshare::importers
