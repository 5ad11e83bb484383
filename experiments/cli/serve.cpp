#include <fmt/format.h>

#include <ostream>

#include "experiments/beside_library.hpp"
#include "experiments/cli/command.hpp"
#include "experiments/lessons/lessons.hpp"
#include "experiments/playground/playground.hpp"
#include "experiments/playground/site.hpp"
#include "sim/policy.hpp"
#include "traces/report/page.hpp"
#include "traces/scenario/writer.hpp"

namespace roofshare::cli {
namespace {

void declare_serve(options::options_description& description) {
  description.add_options()("port", one("N"), "default: any that is free");
  declare_scenario_options(description);
}

void do_serve(const Call& call) {
  const int port = call.has("port") ? Value{*call.node("port"), "port"}.count(1, 65'535) : 0;
  const std::vector<std::string> operands =
      call.operands.empty() ? std::vector<std::string>{"lesson/1"} : call.operands;
  const Lesson* lesson = lesson_named(operands);
  const ScenarioDocument document = with_scenario_options(load_lesson_or_scenario(operands), call);
  if (!document.simtbs_file.empty()) throw InputError("the playground takes no file of SimTBS");
  const bool is_file = lesson == nullptr && document.written->in_file;
  // Profiles on the command line may read their neighbours, as a scenario beside the first one could.
  const std::filesystem::path file =
      is_file ? std::filesystem::path(operands.front())
              : std::filesystem::path(lesson != nullptr || names_workload(operands.front()) ? "" : operands.front())
                    .replace_filename("scenario");

  Json data{{"kind", "playground"}, {"title", fmt::to_string(fmt::join(operands, " "))}, {"policies", policy_names()}};
  if (lesson != nullptr) {
    data.update({{"title", fmt::format("{}. {}", lesson->number, lesson->title)},
                 {"question", lesson->question},
                 {"answer", lesson->answer}});
  }
  if (ScenarioReader reader(document); !document.settings.empty() || (lesson == nullptr && !is_file)) {
    data["text"] = scenario_file_text(reader, document.root, absolute(file).parent_path());
  } else {
    data["text"] = lesson != nullptr ? std::string(lesson->scenario) : Input(file, max_document_bytes).rest();
  }

  Playground playground(file, lesson == nullptr);
  const auto serve =
      module_function<decltype(roofshare_serve)>("libroofshare-http.so", "roofshare_serve", "libcpp-httplib-dev");
  serve({port, report_page(data), [&playground](const std::string& body) { return playground.answer(body); },
         [&call](const std::string& url) {
           call.answer({{"url", url}}, fmt::format("Open {}\nCtrl-C stops it. It changes no file.\n", url));
           call.out.flush();
         }});
}

}  // namespace

const Command serve_command{
    "serve",
    "Open a playground in the browser: edit a scenario, move a slider, and the charts follow",
    "[SCENARIO | lesson/NAME | PROFILE... | WORKLOAD...] [OPTIONS]",
    R"(It listens on loopback only, and reads no file outside the scenario's folder. The sliders are the keys under the
scenario's 'sweep', or else those that the policy reads. With no scenario, it opens the first lesson.

  roofshare serve serving.yaml
  roofshare serve lesson/wave-tails
)",
    0,
    max_tenants,
    declare_serve,
    do_serve};

}  // namespace roofshare::cli
