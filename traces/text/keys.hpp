#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "traces/text/quantity.hpp"

// Declarations of what a mapping may hold. The readers check by them, and the JSON Schema is made of them.
namespace roofshare {

enum class Zero { allowed, refused };

struct Form;

struct Key {
  std::string_view name;
  std::vector<Form> forms;  ///< Any of them will do.
  std::string_view summary{};
};
using Keys = std::vector<Key>;

/// One way to write a value.
struct Form {
  enum class Kind { text, flag, number, whole, quantity, word, mapping, list };

  Kind kind = Kind::text;
  std::int64_t least = 0;
  std::int64_t most = 0;
  Dimension dimension = Dimension::count;
  Zero zero = Zero::refused;
  std::vector<std::string_view> words{};  ///< The choices; for text, only suggestions.
  Keys keys{};                            ///< With none, a mapping may have any.
  std::vector<Form> items{};
};

namespace form {

Form text(std::span<const std::string_view> suggestions = {});
Form flag();
/// Of either sign.
Form number();
Form whole(std::int64_t least = 1, std::int64_t most = 1'000'000'000);
Form quantity(Dimension dimension, Zero zero = Zero::refused);
Form time(Zero zero = Zero::refused);
Form word(std::span<const std::string_view> words);
Form word(std::initializer_list<std::string_view> words);
Form mapping(Keys keys = {});
Form list(std::vector<Form> items);

}  // namespace form
}  // namespace roofshare
