#pragma once

#include <span>

#include "traces/profiles/profile.hpp"
#include "traces/text/embedded.hpp"
#include "traces/workloads/generators.hpp"

// The workloads that are built in. In their names, letter case and punctuation do not matter.
namespace roofshare {

/// A measured program, as the text of a workload file.
using BundledProgram = EmbeddedFile;

/// The files under `programs/`, which the build compiles in.
std::span<const BundledProgram> bundled_programs();

/// Null if there is none of that name.
const BundledProgram* find_program(std::string_view name);
const Generator* find_generator(std::string_view name);

/// "unknown workload", with the nearest name.
std::string unknown_workload(std::string_view name);

Profile profile_of(const BundledProgram& program);

/// `mapping` has `name` and any parameters. Throws an InputError with the line and the cause.
Generated generate(const Generator& generator, const Node& mapping);

}  // namespace roofshare
