#pragma once

#include <vector>

#include "sim/workload.hpp"
#include "traces/text/fields.hpp"

namespace roofshare {

/// The kernels of one request, with the data that they take and give.
struct Generated {
  Workload steps;
  Bytes input;
  Bytes output;
  Bytes memory;
};

/// Makes a workload from a few numbers.
struct Generator {
  struct Parameter {
    std::string_view name;
    std::string_view usual;  ///< Its default, as it would be written. Empty if that follows from the others.
    std::string_view summary;
  };

  std::string_view name;
  std::string_view summary;
  std::vector<Parameter> parameters;
  /// Every parameter that has a default is among the fields. Throws an InputError.
  Generated (*generate)(const Fields& parameters);
};

const std::vector<Generator>& generators();

}  // namespace roofshare
