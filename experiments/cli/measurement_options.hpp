#pragma once

#include "experiments/accuracy/fit.hpp"
#include "experiments/cli/command.hpp"

// What `validate` and `calibrate` share.
namespace roofshare::cli {

/// --device, --fit, --sample, --force and --jobs.
void declare_measurement_options(options::options_description& description);

/// The operands.
Measurements measurements_of(const Call& call);

/// `most` unless --sample is given.
std::size_t sample_size(const Call& call, std::size_t most);

/// A fit on the public data sets starts from first guesses, since the shipped values have seen them.
FitPlan plan_of(const Call& call, const Predictor& predictor, const Measurements& measurements);

/// The path given with -o. Throws an InputError if the measurements or their devices are read from that file.
std::string output_path(const Call& call, const Measurements& measurements);

/// Such as "7.5%".
std::string percent(double part);

}  // namespace roofshare::cli
