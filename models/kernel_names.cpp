#include "models/kernel_names.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <utility>

#include "models/words.hpp"

namespace roofshare {

std::string_view without_signature(std::string_view name) {
  if (name.starts_with("void ")) name.remove_prefix(std::string_view("void ").size());
  if (!name.ends_with(')')) return name;
  std::string_view front = name;
  int depth = 0;
  do {
    depth += front.back() == ')' ? 1 : front.back() == '(' ? -1 : 0;
    front.remove_suffix(1);
  } while (depth > 0 && !front.empty());
  return front.empty() ? name : front;
}

std::string comparable_name(std::string_view name) {
  std::string text(without_signature(name));
  std::erase(text, ' ');
  for (const char* noise : {"(anonymousnamespace)::", "<unnamed>::", "unnamed>::", "(int)", "(unsignedint)", "(long)",
                            "(unsignedlong)", "(bool)", "unsignedint=", "int=", "bool="}) {
    boost::replace_all(text, noise, "");
  }
  boost::replace_all(text, "true", "1");
  boost::replace_all(text, "false", "0");
  return text;
}

std::string function_name(std::string_view name) {
  std::string word;
  int depth = 0;
  bool word_has_ended = false;
  for (const char letter : without_signature(name)) {
    const int change = holds("<([", {&letter, 1}) ? 1 : holds(">)]", {&letter, 1}) ? -1 : 0;
    if (depth > 0 || change != 0 || letter == ':' || letter == ' ') {
      word_has_ended = true;
    } else {
      if (std::exchange(word_has_ended, false)) word.clear();
      word += letter;
    }
    depth = std::max(0, depth + change);
  }
  return word;
}

}  // namespace roofshare
