#pragma once

#include <string>
#include <string_view>

// Profilers spell one kernel's name in several ways. Take "void ops::scale<(int)4>(float *, int)".
namespace roofshare {

/// "ops::scale<(int)4>".
std::string_view without_signature(std::string_view name);

/// "ops::scale<4>", as most tools' spellings become.
std::string comparable_name(std::string_view name);

/// "scale".
std::string function_name(std::string_view name);

}  // namespace roofshare
