#include <fmt/format.h>

#include "experiments/cli/command.hpp"
#include "experiments/lessons/grade.hpp"
#include "experiments/lessons/lessons.hpp"
#include "traces/results/summary.hpp"
#include "traces/results/text_table.hpp"

namespace roofshare::cli {
namespace {

void list_lessons(const Call& call) {
  Json json{{"lessons", Json::array()}};
  TextTable table({"", "<name", "<lesson"});
  for (const Lesson& lesson : lessons()) {
    json["lessons"].push_back({{"name", lesson.name}, {"title", lesson.title}});
    table.add({std::string(lesson.number), std::string(lesson.name), std::string(lesson.title)});
  }
  call.answer(json, table.text() +
                        "\n'roofshare lesson 1' prints one, and 'roofshare serve lesson/1' opens it in a browser.\n");
}

void do_lesson(const Call& call) {
  if (call.operands.empty()) return list_lessons(call);
  const auto& [number, name, title, scenario, question, answer] = find_lesson(call.operands.front());
  call.answer({{"name", name}, {"title", title}, {"scenario", scenario}, {"question", question}, {"answer", answer}},
              call.has("answer")
                  ? fmt::format("# {}: the answer\n\n{}\n\nEach row's options go after 'roofshare run lesson/{}'.\n",
                                title, answer, number)
                  : fmt::format("# {0}\n\n{1}\n\n```yaml\n{2}```\n\n'roofshare serve lesson/{3}' has the knobs, "
                                "'roofshare run lesson/{3}' "
                                "runs it here, and 'roofshare lesson {3} --answer' works it out.\n",
                                title, question, scenario, number));
}

void declare_grade(options::options_description& description) {
  description.add_options()                                                              //
      ("seed", one("N"), "of the first workload; default 1. Others give a test unseen")  //
      ("workloads", one("N"), "how many; default 20");
}

void do_grade(const Call& call) {
  const int first = call.has("seed") ? Value{*call.node("seed"), "seed"}.count(0) : 1;
  const int count = call.has("workloads") ? Value{*call.node("workloads"), "workloads"}.count(1, 10'000) : 20;
  Json workloads = Json::array();
  TextTable table({"seed", "antt", "best found", "score", "<best by"});
  double sum = 0;
  for (int seed = first; seed < first + count; ++seed) {
    const GradedWorkload it = grade(call.operands.front(), seed);
    sum += it.score();
    workloads.push_back({{"seed", seed},
                         {"antt", it.antt},
                         {"best_antt", it.best_antt},
                         {"score", it.score()},
                         {"best_by", it.best_by},
                         {"scenario", graded_scenario(seed)}});
    table.add({fmt::to_string(seed), format_ratio(it.antt), format_ratio(it.best_antt),
               fmt::format("{:.0f}%", 100 * it.score()), it.best_by});
  }
  call.answer({{"policy", call.operands.front()}, {"grade", sum / count}, {"workloads", workloads}},
              fmt::format("{}\nGrade: {:.1f}%, the mean of the best antt found over that of {}.\n", table.text(),
                          100 * sum / count, call.operands.front()));
}

}  // namespace

const Command lesson_command{
    "lesson",
    "List the course's lessons, or print one",
    "[NUMBER | NAME] [--answer]",
    "Wherever a scenario may stand, so may lesson/NUMBER or lesson/NAME.\n",
    0,
    1,
    [](options::options_description& description) { description.add_options()("answer", "print the worked answer"); },
    do_lesson};

const Command grade_command{"grade",
                            "Grade a policy's mean slowdown on seeded workloads, against the best schedules found",
                            "POLICY [OPTIONS]",
                            "It goes with lesson 8. --json has each workload's scenario.\n\n  "
                            "ROOFSHARE_POLICIES=mine.py roofshare grade mine\n",
                            1,
                            1,
                            declare_grade,
                            do_grade};

}  // namespace roofshare::cli
