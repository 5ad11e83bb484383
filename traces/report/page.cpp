#include "traces/report/page.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "traces/text/input.hpp"

namespace roofshare {

namespace {

/// Debian has Vega as CommonJS modules, with no bundle. These are the ones that the charts need, each after its own
/// needs.
std::string vega_script() {
  constexpr std::size_t most_module_bytes = 1 << 24;
  std::string script = "const vega = {};\n";
  for (const std::string_view module : {"util", "time", "format", "loader", "dataflow", "canvas", "scale", "scenegraph",
                                        "expression", "selections", "statistics", "functions", "runtime", "view",
                                        "event-selector", "parser", "transforms", "view-transforms", "encode"}) {
    const std::string path =
        fmt::format("{}/vega-{}.min.js", ROOFSHARE_VEGA_DIR, module == "selections" ? "selection" : module);
    if (!std::filesystem::exists(path))
      throw std::runtime_error("charts need " + path + "; install the package libjs-vega");
    std::string text = Input(path, most_module_bytes).rest();
    text.resize(std::min(text.size(), text.rfind("//# sourceMappingURL")));
    script += fmt::format(
        "((exports, module, require) => {{{}\n}})(vega['{}'] = {{}}, {{}}, name => vega[name.replace('vega-', '')]);\n",
        text, module);
  }
  return script;
}

}  // namespace

std::string report_page(const Json& data) {
  std::string style;
  std::string script;
  for (const auto& [name, text] : web_files()) (name.ends_with(".css") ? style : script) += text;
  // With no '<' in it, no text can end the script that holds it.
  const std::string json = boost::replace_all_copy(compact_json(data), "<", "\\u003c");
  return fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'">
<link rel="icon" href="data:,">
<title>Roofshare</title>
<style>{}</style>
<body>
<noscript>The charts need JavaScript.</noscript>
<script id="data" type="application/json">{}</script>
<!-- Vega, copyright University of Washington Interactive Data Lab, under the BSD 3-Clause licence. -->
<script>{}
</script>
<script>'use strict';
{}
window.drawn = openPage(JSON.parse(document.getElementById('data').textContent));
</script>
)",
                     style, json, vega_script(), script);
}

std::string shell_word(std::string_view word) {
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("%+,-./:=@_").find(letter) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  return fmt::format("'{}'", boost::replace_all_copy(std::string(word), "'", R"('\'')"));
}

std::string piped_command(std::string_view input, std::string_view command) {
  return fmt::format("printf %s {} | {}", shell_word(input), command);
}

}  // namespace roofshare
