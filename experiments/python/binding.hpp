#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <string>

#include "traces/scenario/settings.hpp"
#include "traces/text/files.hpp"

/// As nanobind's own, but a file's name need not be UTF-8.
template <>
struct nanobind::detail::type_caster<std::string> {
  NB_TYPE_CASTER(std::string, const_name("str"))

  bool from_python(handle source, std::uint8_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    const object encoded = steal(PyUnicode_AsEncodedString(source.ptr(), "utf-8", "surrogateescape"));
    if (!encoded.is_valid()) {
      PyErr_Clear();
      return false;
    }
    value.assign(PyBytes_AsString(encoded.ptr()), PyBytes_Size(encoded.ptr()));
    return true;
  }
  static handle from_cpp(const std::string& text, rv_policy /*policy*/, cleanup_list* /*cleanup*/) noexcept {
    return PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape");
  }
};

// The module `roofshare._core`, which _core.pyi describes. The package lets one thread at a time call it. Whatever can
// take long runs without the GIL.
namespace roofshare::python {

namespace nb = nanobind;
using Arguments = std::vector<std::string>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

/// A scenario as it was written, and where its files are.
struct Document {
  /// `arguments` are those of `run`. With `text`, which is JSON, their operand is ignored.
  Document(const Arguments& arguments, const std::optional<std::string>& text, StandIns::Paths known_files);

  /// From now on they are found, whatever the working directory.
  void pin(const FilesRead& read);

  ScenarioDocument scenario;
  StandIns::Paths files;
  Arguments source;  ///< What gives it to `roofshare run`.
  bool is_dict = false;
};

/// For showing: with no control characters, and no bytes that are not UTF-8.
nb::object shown(const std::string& text);

void bind_scenarios(nb::module_& module);
void bind_policies(nb::module_& module);

}  // namespace roofshare::python
