#include <fmt/format.h>

#include <ostream>
#include <set>

#include "experiments/cli/tune.hpp"
#include "experiments/tuning/candidates.hpp"
#include "experiments/tuning/opencl.hpp"

#include "experiments/cli/host.hpp"
#include "models/presets.hpp"
#include "models/words.hpp"
#include "traces/results/text_table.hpp"
#include "traces/scenario/sections.hpp"
#include "traces/shapes/sides.hpp"
#include "traces/text/files.hpp"

namespace roofshare::cli {
namespace {

Sides sides_of(const std::string& text, const char* option, std::int64_t least) {
  return read_sides({*scalar_node(text, origin_in(fmt::format("--{}", option))), option}, least);
}

KernelTraits read_traits(const Call& call) {
  KernelTraits traits;
  if (call.has("device")) traits.device = read_device({*call.node("device"), "device"});
  if (call.has("global")) traits.global = sides_of(call.text("global"), "global", 1).sides;
  if (call.has("halo")) traits.halo = sides_of(call.text("halo"), "halo", 0).sides;
  for (const std::string& strides : call.texts("access"))
    traits.accesses.push_back({sides_of(strides, "access", 0).sides});
  if (call.has("element-size")) {
    constexpr int largest_vector = 128;
    const NodePtr node = call.node("element-size");
    const int bytes = read_small_size({*node, "element-size"});
    if (bytes < 1 || bytes > largest_vector) Value{*node, "element-size"}.out_of_range("from 1 to 128 bytes");
    if (traits.accesses.empty()) traits.accesses.push_back(along_rows);
    for (Access& access : traits.accesses) access.element_bytes = bytes;
  }
  if (call.has("footprint"))
    traits.footprint = Bytes{Value{*call.node("footprint"), "footprint"}.quantity(Dimension::bytes, Zero::allowed)};
  if (call.has("variation"))
    traits.variation = Value{*call.node("variation"), "variation"}.quantity(Dimension::share, Zero::allowed);
  return traits;
}

/// What is stated is spent.
Budget read_budget(const Call& call) {
  Budget budget = call.has("budget") || call.has("trials") ? no_limit : Budget();
  if (call.has("trials")) budget.trials = Value{*call.node("trials"), "trials"}.count();
  if (!call.has("budget")) return budget;
  const NodePtr node = call.node("budget");
  const Value value{*node, "budget"};
  const std::string_view unit = split_quantity(value.text()).unit;
  if (unit.empty()) value.fail("give a share such as 20%, or a time such as 5min; --trials takes a number of shapes");
  if (scale_of(unit, Dimension::share)) {
    budget.share = value.quantity(Dimension::share);
  } else {
    budget.elapsed = value.time();
  }
  return budget;
}

OpenClJob read_opencl_job(const Call& call) {
  if (!call.has("kernel") || !call.has("global")) throw InputError("--opencl needs --kernel and --global");
  const Sides global = sides_of(call.text("global"), "global", 1);
  OpenClJob job{call.text("opencl"), call.text("kernel"), call.text("opencl-device"), call.text("build-options"), {},
                global.given,        global.sides};
  for (const std::string& argument : call.texts("arg")) job.arguments.push_back(read_opencl_argument(argument));
  return job;
}

/// With no list, the dimensions are those that the command can vary, or else those that the options speak of.
std::vector<Candidate> unlisted_candidates(const Call& call, const KernelTraits& traits) {
  if (call.has("command")) return usual_candidates(dimensions_named(call.text("command")), traits.global);
  int dimensions = 1;
  for (const std::string& strides : call.texts("access"))
    dimensions = std::max(dimensions, sides_of(strides, "access", 0).given);
  for (const char* option : {"global", "halo"}) {
    if (call.has(option)) dimensions = std::max(dimensions, sides_of(call.text(option), option, 0).given);
  }
  return usual_candidates(dimensions, traits.global);
}

/// With no list, every shape on record is a candidate.
void keep_common_shapes(std::vector<Candidate>& listed, TuneReport& report) {
  if (listed.empty()) listed = candidates_of(report.recorded);
  std::set<Extent> wanted;
  for (const Candidate& candidate : listed) wanted.insert(candidate.block);
  std::erase_if(report.recorded,
                [&wanted](const ShapeRecord& record) { return wanted.erase(record.candidate.block) == 0; });
  std::erase_if(listed, [&wanted](const Candidate& candidate) { return wanted.contains(candidate.block); });
  for (const Extent& block : wanted) report.skipped.emplace_back(extent_text(block), "it is not on record");
}

/// A side that the command is not told must be the same in every shape.
void require_placeholders(const std::string& command, std::span<const Candidate> candidates) {
  for (int axis = 0; axis < 3; ++axis) {
    const std::string placeholder = fmt::format("{{{}}}", "xyz"[axis]);
    const auto differs = [&](const Candidate& it) { return it.block[axis] != candidates.front().block[axis]; };
    if (!holds(command, placeholder) && (std::ranges::any_of(candidates, differs) || dimensions_named(command) == 0)) {
      throw InputError(origin_in("--command"),
                       fmt::format("it has no {}, so it cannot tell the shapes apart", placeholder));
    }
  }
}

/// Fills in what the options and the kernel say, and sets aside the shapes that cannot run.
void admit(std::vector<Candidate> candidates, const Call& call, const OpenClKernel* kernel, TuneReport& report) {
  const std::optional<Device>& device = report.traits.device;
  const auto registers =
      call.has("registers") ? std::optional(Value{*call.node("registers"), "registers"}.count(0)) : std::nullopt;
  const auto shared = call.has("shared-memory")
                          ? std::optional(read_small_size({*call.node("shared-memory"), "shared-memory"}))
                          : std::nullopt;
  for (Candidate& candidate : candidates) {
    if (!candidate.registers) candidate.registers = registers;
    if (!candidate.shared_memory) candidate.shared_memory = shared;
    if (!candidate.shared_memory && kernel != nullptr) candidate.shared_memory = kernel->local_memory(candidate.block);
    std::string refusal = kernel != nullptr ? kernel->refusal(candidate.block) : "";
    // OpenCL and a record know better than the model whether a shape runs.
    if (kernel == nullptr && !call.has("measured") && device) refusal = misfit(*device, candidate.shape());
    if (refusal.empty()) {
      report.candidates.push_back(candidate);
    } else {
      report.skipped.emplace_back(extent_text(candidate.block), refusal);
    }
  }
  if (report.candidates.empty()) {
    throw InputError(
        fmt::format("no shape can run; of {}: {}", report.skipped.front().first, report.skipped.front().second));
  }
}

Timer with_progress(const Timer& timer, const Call& call) {
  return [timer, &call](const Candidate& candidate) {
    Timing timing = timer(candidate);
    const std::string outcome = timing.time ? format_time(*timing.time) : timing.failure;
    call.err << printable(fmt::format("{}: {}\n", extent_text(candidate.block), outcome)) << std::flush;
    return timing;
  };
}

/// A row at a time, so that an interrupted search leaves its trials in the partial file.
Timer with_record(const Timer& timer, WholeFile& file) {
  return [timer, &file, first = true](const Candidate& candidate) mutable {
    Timing timing = timer(candidate);
    if (std::exchange(first, false)) file.write(shape_csv_header);
    file.write(shape_csv_row({candidate, timing.time, timing.failure}));
    return timing;
  };
}

}  // namespace

void tune_alone(const Call& call) {
  TuneReport report{.traits = read_traits(call)};
  const Budget budget = read_budget(call);
  const std::size_t rows = rows_shown(call);
  const auto timeout =
      call.has("timeout") ? std::optional(Value{*call.node("timeout"), "timeout"}.time()) : std::nullopt;
  std::optional<WholeFile> output;
  if (call.has("output")) {
    refuse_unfinished(call.text("output"), call.has("force"), "holds the trials of an interrupted search");
    output.emplace(call.text("output"), call.has("force"));
  }

  std::vector<Candidate> candidates;
  if (call.has("candidates")) candidates = candidates_of(chosen_rows(call, "candidates", Times::ignored).sweep());
  std::optional<OpenClKernel> kernel;
  std::string device_name;
  Timer timer;
  if (call.has("measured")) {
    const ShapeTable table = chosen_rows(call, "measured", Times::required);
    device_name = table.device_name;
    report.recorded = table.sweep();
    keep_common_shapes(candidates, report);
    timer = replay_timer(report.recorded);
  } else if (call.has("opencl")) {
    device_name = report.timed_on =
        kernel.emplace(read_opencl_job(call), candidates, call.has("pad"), timeout).device();
    if (candidates.empty()) candidates = kernel->candidates();
    if (std::ranges::max(candidates, {}, &Candidate::threads).threads() < SmLimits{}.warp_size && !call.has("pad") &&
        !call.has("candidates")) {
      call.note({"few shapes divide the global size; if the kernel checks its bounds, --pad allows the others"});
    }
    timer = with_progress([&kernel](const Candidate& it) { return kernel->time(it.block); }, call);
  } else if (candidates.empty()) {
    candidates = unlisted_candidates(call, report.traits);
  }
  if (call.has("command")) {
    const bool given = call.host != nullptr && call.host->timer;
    timer = given ? call.host->timer : with_progress(command_timer(call.text("command"), timeout), call);
    require_placeholders(call.text("command"), candidates);
  }
  if (const Device* preset = preset_for_product(device_name); preset != nullptr && !report.traits.device) {
    report.traits.device = *preset;
  }
  admit(std::move(candidates), call, kernel ? &*kernel : nullptr, report);

  if (output) timer = with_record(timer, *output);
  const Tuning& tuning = report.tuning = tune(report.candidates, report.traits, timer, budget);

  if (kernel && kernel->disagreement()) {
    call.note(
        {fmt::format("{} and {} gave different results; check that the kernel is right for the shape that you take",
                     extent_text(kernel->disagreement()->front()), extent_text(kernel->disagreement()->back()))});
  }
  if (timer && (tuning.ranking.empty() || !tuning.ranking.front().time)) {
    if (output) output->discard();
    throw std::runtime_error(fmt::format("no trial gave a time; the first of {}, with {}: {}", tuning.trials.size(),
                                         extent_text(report.candidates[tuning.trials.front().candidate].block),
                                         tuning.trials.front().timing.failure));
  }
  if (output) output->commit();
  call.answer(as_json(report), as_table(report, rows));
}

}  // namespace roofshare::cli
