#pragma once

#include <span>

#include "traces/scenario/settings.hpp"
#include "traces/text/embedded.hpp"

namespace roofshare {

/// The scenarios and pages beside this file.
std::span<const EmbeddedFile> lesson_files();

struct Lesson {
  std::string_view number;
  std::string_view name;
  std::string_view title;
  std::string_view scenario;
  std::string_view question;  ///< Markdown, as is the answer.
  std::string_view answer;
};

const std::vector<Lesson>& lessons();

/// By its number or its name, with or without `lesson/` before it. Throws an InputError if there is none.
const Lesson& find_lesson(std::string_view name);

/// The lesson that the operands name as `lesson/NAME`, unless there is a file of that name. Otherwise null.
const Lesson* lesson_named(std::span<const std::string> operands);

/// As `load_scenario`, but it knows the lessons too.
ScenarioDocument load_lesson_or_scenario(std::span<const std::string> operands);

}  // namespace roofshare
