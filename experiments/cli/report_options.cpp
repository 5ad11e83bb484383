#include "experiments/cli/report_options.hpp"

#include <fmt/format.h>

#include "experiments/cli/host.hpp"
#include "models/words.hpp"
#include "traces/report/page.hpp"
#include "traces/scenario/writer.hpp"
#include "traces/text/files.hpp"

namespace roofshare::cli {

void declare_report(options::options_description& description) {
  description.add_options()("report", one("F.html"), "also draw the charts, in one file for a browser");
}

void declare_window(options::options_description& description) {
  description.add_options()("window", one("FROM[,TO]"), "the part of the run for the timeline, such as 1.5s");
}

Window window_of(const Call& call) {
  if (!call.has("window")) return {};
  const Origin origin = origin_in("--window");
  const std::vector<std::string> ends = split_list(call.text("window"));
  const auto end = [&](std::size_t place) {
    return Value{*scalar_node(ends[place], origin), "window"}.time(Zero::allowed);
  };
  const Window window{end(0), ends.size() > 1 ? end(1) : never};
  if (ends.size() > 2 || window.from >= window.to)
    throw InputError(origin, "expected FROM, or FROM,TO with a later TO");
  return window;
}

Report::Report(const Call& call) : call_(call) {
  if (!call.has("report")) return;
  const std::filesystem::path path = call.text("report");
  // The other outputs have other extensions, and no input is a page, so nothing else can be overwritten.
  if (const std::string extension = lower(path.extension().string()); extension != ".html" && extension != ".htm")
    throw InputError(origin_in("--report"), "the file's name must end in .html");
  for (const char* other : {"output", "timeline"}) {
    if (call.has(other) &&
        weakly_canonical(absolute(path)) == weakly_canonical(std::filesystem::absolute(call.text(other))))
      throw InputError(fmt::format("--report and --{} name the same file", other));
  }
  report_page({});
  const WholeFile probe(path, call.has("force"));
}

void Report::write(Json data) {
  data["title"] = fmt::format("{} {}", call_.command.name,
                              call_.host == nullptr ? fmt::to_string(fmt::join(call_.operands, " ")) : "");
  WholeFile file(call_.text("report"), call_.has("force"));
  file.write(report_page(data));
  file.commit();
}

std::string run_command_of(const Call& call) {
  std::string text = "roofshare run";
  const bool hosted = call.host != nullptr && call.host->document != nullptr;
  for (const std::string& word : hosted ? call.host->source : call.operands) text += " " + shell_word(word);
  for (const options::option& option : call.as_given) {
    if (option.string_key == "device" || option.string_key == "policy" || option.string_key == "set")
      text += fmt::format(" --{} {}", option.string_key, shell_word(option.value.front()));
  }
  if (!hosted || !call.host->is_piped) return text;
  return piped_command(value_text(*with_paths(call.host->document->written, whole_path)), text);
}

}  // namespace roofshare::cli
