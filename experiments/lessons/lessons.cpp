#include "experiments/lessons/lessons.hpp"

#include "models/words.hpp"

namespace roofshare {
namespace {

constexpr std::string_view lesson_prefix = "lesson/";

Lesson lesson_of(const EmbeddedFile& page) {
  constexpr std::string_view answer_heading = "\n## Answer\n";
  const std::string_view stem = page.name.substr(0, page.name.rfind('.'));
  const std::size_t title_end = page.text.find('\n');
  const std::size_t answer = page.text.find(answer_heading);
  return {stem.substr(0, stem.find('-')),
          stem.substr(stem.find('-') + 1),
          page.text.substr(2, title_end - 2),
          std::ranges::find(lesson_files(), stem, &EmbeddedFile::name)->text,
          trimmed(page.text.substr(title_end, answer - title_end)),
          trimmed(page.text.substr(answer + answer_heading.size()))};
}

}  // namespace

const std::vector<Lesson>& lessons() {
  static const std::vector<Lesson> all = [] {
    std::vector<Lesson> found;
    for (const EmbeddedFile& file : lesson_files()) {
      if (file.name.ends_with(".md")) found.push_back(lesson_of(file));
    }
    return found;
  }();
  return all;
}

const Lesson& find_lesson(std::string_view name) {
  if (name.starts_with(lesson_prefix)) name.remove_prefix(lesson_prefix.size());
  std::vector<std::string_view> names;
  for (const Lesson& lesson : lessons()) {
    if (same_word(names.emplace_back(lesson.name), name) || lesson.number == name) return lesson;
  }
  throw InputError(unknown_word("lesson", name, names));
}

const Lesson* lesson_named(std::span<const std::string> operands) {
  if (operands.size() != 1 || !operands.front().starts_with(lesson_prefix)) return nullptr;
  const std::filesystem::path path(operands.front());
  std::error_code unreadable;
  return path.has_extension() || exists(path, unreadable) ? nullptr : &find_lesson(operands.front());
}

ScenarioDocument load_lesson_or_scenario(std::span<const std::string> operands) {
  const Lesson* lesson = lesson_named(operands);
  if (lesson == nullptr) return load_scenario(operands);
  return scenario_from(parse_document(std::string(lesson->scenario), origin_in(operands.front())));
}

}  // namespace roofshare
