#include "traces/shapes/shape_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "traces/text/table.hpp"

namespace roofshare {
namespace {

/// The first few of a label's values, for a message.
std::string some_values(const ShapeTable& table, std::size_t label) {
  constexpr std::size_t most = 5;
  std::vector<std::string> values;
  for (const ShapeTable::Row& row : table.rows) {
    const std::string quoted = fmt::format("'{:.80}'", row.labels[label]);
    if (std::ranges::count(values, quoted) > 0) continue;
    if (values.size() == most) return fmt::format("{} and more", fmt::join(values, ", "));
    values.push_back(quoted);
  }
  return fmt::format("{}", fmt::join(values, ", "));
}

void require_repeat(const ShapeTable& table, const ShapeTable::Row& first, const ShapeTable::Row& again) {
  if (first.labels == again.labels && first.record.candidate == again.record.candidate) return;
  const auto label =
      static_cast<std::size_t>(std::ranges::mismatch(first.labels, again.labels).in1 - first.labels.begin());
  const std::string difference = label == first.labels.size()
                                     ? "other registers, shared memory or grid"
                                     : fmt::format(
                                           "another '{0:.60}'; drop the column if they are repeats, or choose one with "
                                           "--where '{0:.60}=VALUE': {1}",
                                           table.label_titles[label], some_values(table, label));
  throw InputError({table.file.source, again.line}, fmt::format("shape {} comes a second time, with {}",
                                                                extent_text(again.record.candidate.block), difference));
}

}  // namespace

std::vector<Candidate> candidates_of(std::span<const ShapeRecord> records) {
  std::vector<Candidate> candidates(records.size());
  std::ranges::transform(records, candidates.begin(), &ShapeRecord::candidate);
  return candidates;
}

void check_record(const ShapeRecord& record) {
  const Extent& block = record.candidate.block;
  if (volume(block) > max_block_threads) {
    throw InputError(
        fmt::format("a block of {} is past the limit of {} threads", extent_text(block), max_block_threads));
  }
  constexpr Seconds shortest{1e-12};
  constexpr Seconds longest{1e9};
  if (record.time && !(*record.time >= shortest && *record.time <= longest)) {
    throw InputError(fmt::format("no kernel takes {:g} ms", record.time->value * 1e3));
  }
}

std::size_t ShapeTable::label(std::string_view title) const {
  const auto found = std::ranges::find(label_titles, column_name(title), column_name);
  if (found != label_titles.end()) return found - label_titles.begin();
  throw InputError(file, label_titles.empty() ? fmt::format("there is no column '{:.60}' to choose rows by", title)
                                              : unknown_word(holds_variants ? "parameter" : "column", title,
                                                             {label_titles.begin(), label_titles.end()}));
}

void ShapeTable::keep(std::string_view title, std::string_view value) {
  const std::size_t place = label(title);
  const auto differs = [&](const Row& row) { return !same_word(row.labels[place], trimmed(value)); };
  if (std::ranges::all_of(rows, differs)) {
    throw InputError(file, fmt::format("no row has '{:.80}' as its '{:.60}'; there are {}", value, title,
                                       some_values(*this, place)));
  }
  std::erase_if(rows, differs);
}

void ShapeTable::keep_fastest_variant(Notes& notes) {
  const std::vector<std::string> labels =
      std::ranges::min_element(rows, {}, [](const Row& row) { return row.record.time.value_or(never).value; })->labels;
  if (std::erase_if(rows, [&labels](const Row& row) { return row.labels != labels; }) == 0) return;
  std::vector<std::string> settings(labels.size());
  for (std::size_t i = 0; i < labels.size(); ++i) settings[i] = fmt::format("{}={}", label_titles[i], labels[i]);
  notes.add(fmt::format("the other parameters are those of the fastest entry, {}; --where chooses others",
                        fmt::join(settings, ", ")));
}

std::vector<ShapeRecord> ShapeTable::sweep() const {
  struct Repeats {
    const Row* first;
    std::vector<double> times{};
  };
  std::map<Extent, std::size_t> places;
  std::vector<Repeats> shapes;
  for (const Row& row : rows) {
    const auto [place, is_new] = places.try_emplace(row.record.candidate.block, shapes.size());
    if (is_new) shapes.push_back({&row});
    if (shapes.size() > max_candidates) {
      throw InputError({file.source, row.line},
                       fmt::format("there are more shapes than the limit of {}", max_candidates));
    }
    Repeats& repeats = shapes[place->second];
    require_repeat(*this, *repeats.first, row);
    if (row.record.time) repeats.times.push_back(row.record.time->value);
  }
  std::vector<ShapeRecord> records;
  for (auto& [first, times] : shapes) {
    ShapeRecord& record = records.emplace_back(first->record);
    if (times.empty()) continue;
    std::ranges::sort(times);
    record = {record.candidate, Seconds{(times[times.size() / 2] + times[(times.size() - 1) / 2]) / 2}};
  }
  return records;
}

ShapeTable read_shape_table(const std::filesystem::path& path, Times times) {
  Input input(path, max_shape_file_bytes);
  ShapeTable table =
      trimmed(input.head()).starts_with('{') ? read_kernel_tuner_cache(input) : read_shape_csv(input, times);
  if (table.rows.empty()) throw InputError(table.file, "the file holds no shapes");
  return table;
}

}  // namespace roofshare
