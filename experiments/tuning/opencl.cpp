#include "experiments/tuning/opencl.hpp"

#include <fmt/format.h>

#include "experiments/beside_library.hpp"
#include "experiments/tuning/candidates.hpp"
#include "models/words.hpp"
#include "traces/shapes/sides.hpp"
#include "traces/text/kernel_fields.hpp"

namespace roofshare {
namespace {

constexpr int bad_input = 2;

std::filesystem::path helper() { return beside_library("roofshare-opencl"); }

template <class Reply>
Reply read_reply(std::string_view line) {
  const auto json = nlohmann::json::parse(line, nullptr, false);
  if (!json.is_object()) throw InputError(fmt::format("OpenCL's last line is no answer: '{:.80}'", line));
  return json.get<Reply>();
}

}  // namespace

OpenClArgument read_opencl_argument(std::string_view text) {
  using Kind = OpenClArgument::Kind;
  const Origin origin = origin_in(fmt::format("--arg {:.80}", text));
  const std::size_t mark = text.find_first_of("=:");
  if (mark == std::string_view::npos) {
    throw InputError(origin, "write a scalar as int=4096, a buffer as float:4096x4096, and local memory as local=4KiB");
  }
  const std::string type = lower(trimmed(text.substr(0, mark)));
  const NodePtr node = scalar_node(std::string(trimmed(text.substr(mark + 1))), origin);
  const Value value{*node, type};
  if (type == "local") {
    return {.kind = Kind::local,
            .count = static_cast<std::uint64_t>(read_small_size(value)),
            .per_item = text[mark] == ':'};
  }
  if (text[mark] == '=') return {Kind::scalar, type, value.text()};
  if (value.text().starts_with('@')) return {Kind::file, type, value.text().substr(1)};
  const double count = volume(read_sides(value, 1).sides);
  if (count > max_side) value.out_of_range("at most 2^40 elements");
  return {.kind = Kind::buffer, .type = type, .count = static_cast<std::uint64_t>(count)};
}

bool has_opencl() { return exists(helper()); }

OpenClKernel::OpenClKernel(OpenClJob job, std::span<const Candidate> listed, bool pad, std::optional<Seconds> timeout)
    : job_(std::move(job)), pad_(pad), runner_(timeout) {
  if (!has_opencl()) {
    throw std::runtime_error(
        "this build has no OpenCL; install opencl-clhpp-headers and ocl-icd-opencl-dev, and build again");
  }
  // A kernel that is built for each shape need not build for all.
  std::vector<Extent> probes{job_.dimensions > 1 ? Extent{16, 16, 1} : Extent{256, 1, 1},
                             {32, job_.dimensions > 1 ? 2 : 1, 1}};
  if (!listed.empty()) probes = {listed[listed.size() / 2].block, listed.front().block, listed.back().block};
  Extent probe{};
  ProcessResult result;
  for (const Extent& shape : probes) {
    // A short timeout is meant for kernels, and not for the first start of a compiler.
    result = run_process(command("limits", probe = shape), std::max(runner_.timeout(), TrialRunner({}).timeout()));
    if (result.exit_status != bad_input || !built_for_each_shape()) break;
  }
  if (result.exit_status == bad_input) throw InputError(std::string(trimmed(result.errors)));
  if (!result.failure.empty()) throw std::runtime_error("OpenCL failed: " + result.failure);
  limits_ = read_reply<OpenClLimits>(last_line(result.output));
  if (!built_for_each_shape()) return;
  // These hold only for the shape that was built. Each trial meets its own.
  limits_.kernel_threads = limits_.device_threads;
  if (limits_.required == probe) limits_.required = {};
}

std::vector<std::string> OpenClKernel::command(const char* action, const Extent& block) const {
  OpenClJob job = job_;
  job.block = block;
  job.build_options = with_shape(job.build_options, block);
  for (int axis = 0; axis < 3; ++axis) job.global[axis] = groups_of(job.global[axis], block[axis]) * block[axis];
  return {helper(), action, nlohmann::json(job).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)};
}

std::vector<Candidate> OpenClKernel::candidates() const {
  if (limits_.required != Extent{}) return {{limits_.required}};
  return pad_ ? usual_candidates(job_.dimensions, job_.global) : dividing_candidates(job_.global);
}

std::optional<int> OpenClKernel::local_memory(const Extent& block) const {
  if (built_for_each_shape()) return std::nullopt;
  auto bytes = static_cast<double>(limits_.kernel_local_memory);
  for (const OpenClArgument& argument : job_.arguments) {
    if (argument.kind != OpenClArgument::Kind::local) continue;
    bytes += static_cast<double>(argument.count) * (argument.per_item ? volume(block) : 1);
  }
  return static_cast<int>(std::min(bytes, 1e9));
}

std::string OpenClKernel::refusal(const Extent& block) const {
  if (limits_.required != Extent{} && block != limits_.required)
    return "the kernel requires " + extent_text(limits_.required);
  if (volume(block) > static_cast<double>(limits_.kernel_threads)) {
    return fmt::format("the kernel allows {} work-items in a group", limits_.kernel_threads);
  }
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t most = axis < job_.dimensions ? limits_.sides[axis] : 1;
    if (block[axis] > most) return fmt::format("{} may be at most {}", "xyz"[axis], most);
  }
  if (local_memory(block) > limits_.local_memory) {
    return fmt::format("the device has {} bytes of local memory", limits_.local_memory);
  }
  return pad_ || divides(block, job_.global) ? "" : "it does not divide the global size, and --pad is not given";
}

Timing OpenClKernel::time(const Extent& block) {
  Timing timing = runner_.run(command("time", block), [&](std::string_view line) {
    const auto [seconds, hash] = read_reply<OpenClTime>(line);
    if (!first_output_) first_output_ = {block, hash};
    if (hash != first_output_->second && !disagreement_) disagreement_ = {first_output_->first, block};
    return Seconds{seconds};
  });
  if (timing.failure.starts_with("crashed")) timing.failure += "; is a buffer too small?";
  return timing;
}

}  // namespace roofshare
