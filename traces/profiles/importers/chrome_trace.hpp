#pragma once

#include <array>
#include <functional>
#include <string>

#include "traces/text/input.hpp"

namespace roofshare::importers {

/// An event of a Chrome trace with its `args`, or an entry of PyTorch's list of devices: the fields that are of use, as
/// text. A list's items are separated by spaces. What is absent is empty.
struct Record {
  enum Field {
    phase,
    category,
    name,
    process,
    thread,
    start,
    duration,
    device,
    stream,
    correlation,
    grid,
    block,
    registers,
    shared_memory,
    bytes,
    awaited_stream,
    recording_call,
    reserved,
    device_type,
    id,
    major,
    minor,
    sms,
    field_count
  };

  std::array<std::string, field_count> fields;
  int line = 0;
  bool is_device = false;

  [[nodiscard]] std::string_view operator[](Field field) const { return fields[field]; }
  static std::string_view key_of(Field field);
};

/// Holds one record at a time, however large the file. Throws an InputError if it is not JSON.
void for_each_record(Input& input, const std::function<void(const Record&)>& visit);

}  // namespace roofshare::importers
