#include "traces/profiles/selection.hpp"

#include <fmt/format.h>

#include <set>

#include "models/kernel_names.hpp"
#include "models/words.hpp"

namespace roofshare {
namespace {

std::pair<Seconds, Seconds> read_range(const Value& value) {
  if (value.node.kind == Node::Kind::scalar && same_word(value.text(), "all")) return Selection::whole;
  if (value.node.kind != Node::Kind::sequence || value.node.entries.size() != 2) {
    value.fail("expected 'all' or [from, to]");
  }
  const std::vector<Value> ends = value.one_or_more();
  const std::pair range(ends[0].time(Zero::allowed), ends[1].time(Zero::allowed));
  if (range.first >= range.second) throw OutOfRange(value.node.origin, "range: it must end after it starts");
  return range;
}

int read_iteration(const Value& value) {
  if (same_word(value.text(), "first")) return Selection::first_iteration;
  if (same_word(value.text(), "last")) return Selection::last_iteration;
  if (!is_digit(value.text().front())) value.fail("expected first, last or a number");
  return value.count(0, unlimited);
}

std::optional<int> choose_iteration(const Profile& profile, const Selection& selection, std::uint32_t gpu,
                                    Notes& notes) {
  if (selection.range) return std::nullopt;
  const std::vector<int> marked = iterations_on(profile, gpu);
  const std::string& file = *profile.origin.source;
  if (marked.empty()) {
    if (!selection.iteration) return std::nullopt;
    throw InputError(
        selection.origin,
        fmt::format("{} marks no iterations. Give a 'range', or mark them: with the PyTorch profiler's step(), or "
                    "with NVTX ranges named 'iteration' in an SQLite export",
                    file));
  }
  const int asked = selection.iteration.value_or(Selection::last_iteration);
  const int chosen = asked == Selection::last_iteration    ? marked.back()
                     : asked == Selection::first_iteration ? marked.front()
                                                           : asked;
  if (!std::ranges::binary_search(marked, chosen)) {
    throw OutOfRange(selection.origin, fmt::format("iteration {} has no kernels; {} has iterations from {} to {}",
                                                   chosen, file, marked.front(), marked.back()));
  }
  if (!selection.iteration) {
    notes.add(fmt::format("{}: using iteration {}, the last with kernels; 'iteration' or 'range' picks another part",
                          file, chosen));
  }
  return chosen;
}

}  // namespace

Selection read_selection(const Fields& fields, const Origin& origin) {
  Selection selection{.origin = origin};
  if (const auto gpu = fields["gpu"]) selection.gpu = gpu->text();
  if (const auto range = fields["range"]) selection.range = read_range(*range);
  if (const auto iteration = fields["iteration"]) {
    if (selection.range) iteration->fail("give either this or 'range'");
    selection.iteration = read_iteration(*iteration);
  }
  return selection;
}

std::uint32_t choose_gpu(const Profile& profile, const Selection& selection) {
  std::vector<double> time(profile.gpus.size(), -1);
  for (const ProfileEvent& event : profile.events) {
    double& sum = time[profile.gpu_of(event)];
    if (!event.copy) sum = std::max(sum, 0.0) + event.duration.value;
  }
  if (!selection.gpu) return std::ranges::max_element(time) - time.begin();
  std::vector<std::string> labels;
  for (std::uint32_t gpu = 0; gpu < time.size(); ++gpu) {
    if (time[gpu] < 0) continue;
    if (same_word(profile.gpus[gpu].id, *selection.gpu)) return gpu;
    labels.push_back(profile.gpus[gpu].label());
  }
  throw OutOfRange(selection.origin, fmt::format("{} has no kernels on GPU '{:.40}'; give the number of one of: {}",
                                                 *profile.origin.source, *selection.gpu, fmt::join(labels, ", ")));
}

std::vector<int> iterations_on(const Profile& profile, std::uint32_t gpu) {
  std::set<int> numbers;
  for (const ProfileEvent& event : profile.events) {
    if (event.iteration != ProfileEvent::none && !event.copy && profile.gpu_of(event) == gpu) {
      numbers.insert(event.iteration);
    }
  }
  return {numbers.begin(), numbers.end()};
}

Excerpt select(const Profile& profile, const Selection& selection, Notes& notes) {
  Excerpt excerpt{choose_gpu(profile, selection)};
  if (profile.gpus.size() > 1 && !selection.gpu) {
    notes.add(fmt::format("{} holds {} GPUs; using the busiest, {}, unless 'gpu' picks another", *profile.origin.source,
                          profile.gpus.size(), profile.gpus[excerpt.gpu].label()));
  }
  const std::optional<int> iteration = choose_iteration(profile, selection, excerpt.gpu, notes);
  excerpt.may_hold_start_up = !selection.range && !iteration && !profile.keep_pauses;
  const auto [from, to] = selection.range.value_or(Selection::whole);
  bool has_kernels = false;
  for (std::uint32_t place = 0; place < profile.events.size(); ++place) {
    const ProfileEvent& event = profile.events[place];
    if (profile.gpu_of(event) != excerpt.gpu || event.start < from || event.start >= to ||
        event.iteration != iteration.value_or(event.iteration)) {
      continue;
    }
    excerpt.events.push_back(place);
    has_kernels = has_kernels || !event.copy;
  }
  if (!has_kernels) {
    throw OutOfRange(selection.origin,
                     fmt::format("no kernel starts in that range; counted from its first event, the trace ends at {}",
                                 format_time(profile.events.back().end())));
  }
  return excerpt;
}

void check_complete(const Profile& profile, const Excerpt& excerpt) {
  if (!profile.lacks.empty()) throw InputError(profile.origin, fmt::format("{}. {}", profile.lacks, profile.advice));
  for (const std::uint32_t place : excerpt.events) {
    const ProfileEvent& event = profile.events[place];
    if (event.copy || event.has_shape()) continue;
    throw InputError(profile.origin_of(event),
                     fmt::format("kernel '{:.60}' has no grid and block size, which a simulation needs. {}",
                                 function_name(profile.name_of(event)), profile.advice));
  }
}

}  // namespace roofshare
