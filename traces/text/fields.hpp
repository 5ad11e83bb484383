#pragma once

#include <optional>
#include <span>

#include "traces/text/document.hpp"
#include "traces/text/keys.hpp"

namespace roofshare {

/// The value of a key, to be read as a type. Each reader throws an InputError with the line, the key and the cause.
struct Value {
  const Node& node;
  std::string_view key;
  const Key* declared = nullptr;

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] std::filesystem::path path() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] std::int64_t integer(std::int64_t least, std::int64_t most) const;
  [[nodiscard]] int count(int least = 1, int most = 1'000'000'000) const {
    return static_cast<int>(integer(least, most));
  }
  /// Never negative, and within a range wide enough for any GPU and narrow enough that products stay finite.
  [[nodiscard]] double quantity(Dimension dimension, Zero zero = Zero::refused) const;
  [[nodiscard]] Seconds time(Zero zero = Zero::refused) const { return Seconds{quantity(Dimension::time, zero)}; }
  /// Its index among `words`.
  [[nodiscard]] std::size_t choice(std::span<const std::string_view> words) const;
  [[nodiscard]] const std::vector<Node::Entry>& items() const;
  /// The items of a list, or else the value itself.
  [[nodiscard]] std::vector<Value> one_or_more() const;

  // For a declared key, these take the range, the dimension or the choices from its form of that kind.
  [[nodiscard]] const Form& form(Form::Kind kind) const;
  [[nodiscard]] std::int64_t whole() const;
  [[nodiscard]] int small_whole() const { return static_cast<int>(whole()); }
  [[nodiscard]] double amount() const;
  [[nodiscard]] std::size_t word() const { return choice(form(Form::Kind::word).words); }

  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void out_of_range(std::string_view allowed) const;
};

/// A scalar such as `timeslice:quantum=1ms`, as a mapping with `name`. Any other node comes back as it is.
NodePtr named_mapping(const NodePtr& node, std::string_view key);

/// A mapping that may hold only the keys listed. An unknown key is an error that suggests the nearest one.
class Fields {
 public:
  Fields(const Value& mapping, std::span<const std::string_view> keys);
  /// `keys` must outlast it and its values.
  Fields(const Value& mapping, const Keys& keys);
  /// Of a declared key.
  explicit Fields(const Value& mapping) : Fields(mapping, mapping.form(Form::Kind::mapping).keys) {}

  [[nodiscard]] std::optional<Value> operator[](std::string_view key) const;
  [[nodiscard]] Value required(std::string_view key) const;
  /// The one of these keys that is present.
  [[nodiscard]] Value one_of(std::initializer_list<std::string_view> keys) const;

 private:
  Value mapping_;
  std::span<const Key> keys_;
};

}  // namespace roofshare
