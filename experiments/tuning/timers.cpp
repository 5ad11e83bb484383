#include "experiments/tuning/timers.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <map>

#include "traces/text/numbers.hpp"
#include "traces/text/quantity.hpp"

namespace roofshare {
namespace {

constexpr std::array<std::string_view, 3> placeholders{"{x}", "{y}", "{z}"};

constexpr Seconds first_timeout = 60.0_s;
constexpr Seconds least_timeout = 10.0_s;
constexpr double timeout_over_longest = 10;

/// Boost's `split_unix` drops quotes of one kind inside the other, and `wordexp` expands variables and wildcards.
std::vector<std::string> split_words(std::string_view command) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < command.size(); ++i) {
    const char letter = command[i];
    const char next = i + 1 < command.size() ? command[i + 1] : '\0';
    if (quote == 0 && holds(" \t\r\n", {&letter, 1})) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (quote == 0 ? letter == '\'' || letter == '"' : letter == quote) {
      quote = quote == 0 ? letter : '\0';
    } else {
      const bool escapes = letter == '\\' && (quote == 0 ? next != 0 : quote == '"' && holds("\"\\$`", {&next, 1}));
      words.back() += escapes ? command[++i] : letter;
    }
  }
  if (quote != 0) throw InputError(fmt::format("the command has no closing {}", quote));
  if (words.empty()) throw InputError("the command is empty");
  return words;
}

/// "1.25", "1250 us" or "time: 1.25 ms". After a label, only a unit shows that the number is a time.
Seconds time_in(std::string_view line) {
  const std::size_t label_end = line.find_last_of(":=");
  const auto [number, unit] = split_quantity(trimmed(line.substr(label_end + 1)));
  const auto scale = scale_of(unit.empty() && label_end == std::string_view::npos ? "ms" : unit, Dimension::time);
  if (line.empty()) throw InputError("it printed nothing on standard output");
  // A space inside may well part a size from a time.
  const bool one_number = !number.empty() && number.find_first_not_of("0123456789.,eE+-") == std::string_view::npos;
  if (!one_number || !scale) throw InputError(fmt::format("its last line is no time: '{:.80}'", line));
  return Seconds{scale->of(NumberReader().read(number))};
}

}  // namespace

Timer replay_timer(std::span<const ShapeRecord> records) {
  std::map<Extent, Timing> timings;
  for (const auto& [candidate, time, failure] : records)
    timings[candidate.block] = {time, failure, time.value_or(Seconds())};
  return [timings = std::move(timings)](const Candidate& candidate) {
    const auto found = timings.find(candidate.block);
    return found == timings.end() ? Timing{.failure = "it is not recorded"} : found->second;
  };
}

int dimensions_named(std::string_view command) {
  int dimensions = placeholders.size();
  while (dimensions > 0 && !holds(command, placeholders[dimensions - 1])) --dimensions;
  return dimensions;
}

std::string with_shape(std::string text, const Extent& block) {
  for (int axis = 0; axis < 3; ++axis) boost::replace_all(text, placeholders[axis], std::to_string(block[axis]));
  return text;
}

Seconds TrialRunner::timeout() const {
  return timeout_.value_or(longest_ ? std::max(least_timeout, timeout_over_longest * *longest_) : first_timeout);
}

Timing TrialRunner::run(const std::vector<std::string>& arguments,
                        const std::function<Seconds(std::string_view)>& read) {
  const ProcessResult result = run_process(arguments, timeout());
  if (!result.failure.empty()) return {{}, result.failure, result.elapsed};
  try {
    const Seconds time = read(last_line(result.output));
    check_record({.time = time});
    longest_ = std::max(longest_.value_or(Seconds()), result.elapsed);
    return {time, {}, result.elapsed};
  } catch (const InputError& error) {
    return {{}, error.what(), result.elapsed};
  }
}

Timer command_timer(std::string_view command, std::optional<Seconds> timeout) {
  return
      [words = split_words(command), runner = TrialRunner(timeout), first = true](const Candidate& candidate) mutable {
        std::vector<std::string> arguments = words;
        for (std::string& argument : arguments) argument = with_shape(argument, candidate.block);
        const bool tests_command = std::exchange(first, false) && arguments.front() == words.front();
        try {
          return runner.run(arguments, time_in);
        } catch (const InputError& error) {
          // Where each shape has a program of its own, one may be missing.
          if (tests_command) throw;
          return Timing{.failure = error.what()};
        }
      };
}

}  // namespace roofshare
