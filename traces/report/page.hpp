#pragma once

#include <span>

#include "traces/results/json.hpp"
#include "traces/text/embedded.hpp"

namespace roofshare {

/// The files under `web/`.
std::span<const EmbeddedFile> web_files();

/// One HTML file that needs no network: it holds a copy of the Vega that is installed, and throws if there is none.
/// `data["kind"]` names the function of web/pages.js that draws the rest.
std::string report_page(const Json& data);

/// For a POSIX shell.
std::string shell_word(std::string_view word);
/// The command, with that text as its standard input.
std::string piped_command(std::string_view input, std::string_view command);

}  // namespace roofshare
