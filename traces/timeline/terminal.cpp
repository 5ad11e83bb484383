#include "traces/timeline/terminal.hpp"

#include <fmt/format.h>

#include "traces/results/text_table.hpp"
#include "traces/text/quantity.hpp"
#include "traces/timeline/words.hpp"

namespace roofshare {
namespace {

constexpr int columns = 80;
constexpr int most_sm_rows = 8;
constexpr std::array<std::pair<std::string_view, char>, 5> state_letters{
    {{"waiting", '.'}, {"host", '-'}, {"copying", '='}, {"switched out", ':'}, {"waiting, evicted", '!'}}};

char letter_of(int tenant) { return static_cast<char>('A' + tenant % 26); }

class LetterRow {
 public:
  explicit LetterRow(Window window) : window_(window) {}

  void add(char letter, Seconds from, Seconds to, double weight = 1) {
    const auto place = [this](Seconds date) {
      return std::clamp<double>((date - window_.from) / (window_.to - window_.from) * columns, 0, columns);
    };
    const double begin = place(from);
    const double end = place(to);
    for (auto column = static_cast<int>(begin); column < end; ++column)
      cells_[column][letter] += weight * (std::min<double>(end, column + 1) - std::max<double>(begin, column));
  }

  /// A cell that is mostly empty is blank. Where SMs are shared, their letters add up to more than the whole.
  [[nodiscard]] std::string text() const {
    std::string row;
    for (const std::map<char, double>& cell : cells_) {
      double sum = 0;
      for (const auto& [letter, part] : cell) sum += part;
      const auto most = std::ranges::max_element(cell, {}, [](const auto& it) { return it.second; });
      row += sum < 0.05 ? ' ' : sum > 1.25 && cell.size() > 1 ? '+' : most->first;
    }
    return "|" + row + "|";
  }

 private:
  Window window_;
  std::array<std::map<char, double>, columns> cells_;
};

}  // namespace

std::string terminal_timeline(const Scenario& scenario, const Digest& digest, Seconds makespan) {
  const Window window{digest.detail.from, std::min(digest.detail.to, makespan)};
  const TimelineWords words(scenario);
  const int sms = scenario.device.sms;
  const int group = (sms + most_sm_rows - 1) / most_sm_rows;
  const std::string start = format_time(window.from);
  TextTable table({"<", fmt::format("<{}{:>{}}", start, format_time(window.to), columns + 2 - start.size())});
  for (int first = 0; first < sms; first += group) {
    const int end = std::min(sms, first + group);
    // A tenant may have several cohorts on an SM, and counts once there.
    std::vector<const BlockRun*> runs;
    LetterRow row(window);
    for (int sm = first; sm < end; ++sm) {
      runs.clear();
      for (const BlockRun& run : digest.blocks) {
        if (sm >= run.first_sm && sm < run.first_sm + run.sms) runs.push_back(&run);
      }
      std::ranges::sort(runs, {}, &BlockRun::from);
      std::vector<Seconds> counted_to(scenario.tenants.size());
      for (const BlockRun* run : runs) {
        Seconds& done = counted_to[run->tenant];
        if (run->to > done) row.add(letter_of(run->tenant), std::max(run->from, done), run->to, 1.0 / (end - first));
        done = std::max(done, run->to);
      }
    }
    table.add({end - first > 1 ? fmt::format("SMs {}-{}", first, end - 1) : fmt::format("SM {}", first), row.text()});
  }

  std::vector<LetterRow> lanes(words.streams().size(), LetterRow(window));
  for (const Span& span : digest.spans) {
    const auto* const state =
        std::ranges::find(state_letters, kind_of(span.doing), [](const auto& it) { return it.first; });
    lanes[span.stream].add(state == state_letters.end() ? letter_of(span.tenant) : state->second, span.from, span.to);
  }
  for (std::size_t stream = 0; const auto& [tenant, name] : words.streams()) {
    table.add({fmt::format("{:.24}{}{:.12}", scenario.tenants[tenant].name, name.empty() ? "" : "/", name),
               lanes[stream++].text()});
  }
  std::string text = table.text() + "A, B... a tenant runs   + tenants share SMs";
  for (const auto& [kind, letter] : state_letters) {
    if (std::ranges::any_of(digest.spans, [kind = kind](const Span& span) { return kind_of(span.doing) == kind; }))
      text += fmt::format("   {} {}", letter, kind);
  }
  return text + "\n";
}

}  // namespace roofshare
