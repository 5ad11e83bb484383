#pragma once

#include <fmt/format.h>

#include <charconv>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "experiments/tuning/opencl_job.hpp"
#include "models/random.hpp"

// The bytes that a kernel is given.
namespace roofshare::opencl {

/// The user must change something.
using Refusal = std::invalid_argument;

struct ScalarType {
  std::string_view name;
  std::size_t bytes;
  std::string (*parse)(const std::string& text);
  /// Whole numbers are zero, which is safe as an index. The others are the same draws from (0, 1] in every trial.
  void (*fill)(std::string& bytes);
};

template <class T>
constexpr ScalarType scalar_type(std::string_view name) {
  const auto parse = [](const std::string& text) {
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || *end != 0) throw Refusal(fmt::format("'{:.60}' is no value of that type", text));
    return std::string(reinterpret_cast<const char*>(&value), sizeof value);
  };
  const auto fill = [](std::string& bytes) {
    RandomBits random(bytes.size());
    for (std::size_t at = 0; at < bytes.size() && std::is_floating_point_v<T>; at += sizeof(T)) {
      const auto value = static_cast<T>(random.uniform());
      std::memcpy(&bytes[at], &value, sizeof value);
    }
  };
  return {name, sizeof(T), parse, fill};
}

inline constexpr std::array scalar_types{scalar_type<std::int8_t>("char"),   scalar_type<std::uint8_t>("uchar"),
                                         scalar_type<std::int16_t>("short"), scalar_type<std::uint16_t>("ushort"),
                                         scalar_type<std::int32_t>("int"),   scalar_type<std::uint32_t>("uint"),
                                         scalar_type<std::int64_t>("long"),  scalar_type<std::uint64_t>("ulong"),
                                         scalar_type<float>("float"),        scalar_type<double>("double")};

inline const ScalarType& type_named(std::string_view name) {
  const auto found = std::ranges::find(scalar_types, name, &ScalarType::name);
  if (found != scalar_types.end()) return *found;
  throw Refusal(fmt::format("'{:.60}' is none of char, short, int, long, their u- forms, float and double", name));
}

inline std::uint64_t size_of_file(const std::string& path) {
  std::error_code error;
  const std::uint64_t size = std::filesystem::file_size(path, error);
  if (error || size == 0)
    throw Refusal(fmt::format("cannot read '{}': {}", path, error ? error.message() : "it is empty"));
  return size;
}

inline std::string read_file(const std::string& path) {
  std::string bytes(size_of_file(path), '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    throw Refusal(fmt::format("cannot read '{}'", path));
  }
  return bytes;
}

inline std::uint64_t buffer_size(const OpenClArgument& argument) {
  const std::size_t element = type_named(argument.type).bytes;
  return argument.kind == OpenClArgument::Kind::file ? size_of_file(argument.text) : argument.count * element;
}

inline std::string buffer_bytes(const OpenClArgument& argument) {
  if (argument.kind == OpenClArgument::Kind::file) return read_file(argument.text);
  std::string bytes(buffer_size(argument), '\0');
  type_named(argument.type).fill(bytes);
  return bytes;
}

}  // namespace roofshare::opencl
