// roofshare-opencl limits|time JOB: builds a kernel, and prints its limits or its time. `tune --opencl` runs it.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <fmt/ranges.h>

#include <CL/opencl.hpp>
#include <iostream>

#include "experiments/tuning/opencl/arguments.hpp"
#include "models/words.hpp"

namespace roofshare::opencl {
namespace {

using Kind = OpenClArgument::Kind;

constexpr std::uint64_t max_source_bytes = 64 << 20;
/// After one launch to warm up, it takes the median of this many, or of those that start within the time.
constexpr std::size_t most_launches = 9;
constexpr double seconds_of_launches = 1;

cl::Device find_device(const std::string& wanted) {
  std::vector<cl::Platform> platforms;
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) == CL_SUCCESS) cl::Platform::get(&platforms);
  std::vector<cl::Device> devices;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> own;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &own);
    devices.insert(devices.end(), own.begin(), own.end());
  }
  if (devices.empty()) throw std::runtime_error("there is no device; install a driver, such as pocl-opencl-icd");
  std::ranges::stable_partition(
      devices, [](const cl::Device& it) { return (it.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0; });
  std::vector<std::string> names;
  for (const cl::Device& device : devices) {
    if (holds(lower(names.emplace_back(device.getInfo<CL_DEVICE_NAME>())), lower(wanted))) return device;
  }
  throw Refusal(
      fmt::format("no OpenCL device has '{:.60}' in its name; there are: {}", wanted, fmt::join(names, ", ")));
}

/// `addition` goes after the user's source.
cl::Program build_program(const cl::Context& context, const cl::Device& device, const OpenClJob& job,
                          const std::string& addition = {}) {
  if (size_of_file(job.source) > max_source_bytes)
    throw Refusal(job.source + ": it is larger than the limit of 64 MiB");
  std::string source = read_file(job.source);
  if (const std::string_view mark = "\ufeff"; source.starts_with(mark)) source.erase(0, mark.size());
  // The compiler's messages then name the user's file.
  cl::Program program(context, fmt::format("#line 1 {}\n{}\n{}", nlohmann::json(job.source).dump(), source, addition));
  // Drivers disagree on quotes in options.
  const std::string folder = std::filesystem::absolute(job.source).parent_path();
  const std::string includes = folder.find_first_of(" \t\"") == std::string::npos ? "-I " + folder : "";
  try {
    program.build({device}, fmt::format("-cl-kernel-arg-info {} {}", job.build_options, includes).c_str());
  } catch (const cl::BuildError&) {
    // A trial reports the last line.
    const std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device);
    const std::string_view error = std::string_view(log).substr(std::min(log.find("error"), log.size()));
    throw Refusal(fmt::format("{:.4000}\nIt does not build{}: {:.200}", trimmed(log),
                              job.build_options.empty() ? "" : " with " + job.build_options,
                              error.substr(0, error.find('\n'))));
  }
  return program;
}

cl::Kernel build(const cl::Context& context, const cl::Device& device, const OpenClJob& job) {
  const cl::Program program = build_program(context, device, job);
  std::string names = program.getInfo<CL_PROGRAM_KERNEL_NAMES>();
  std::ranges::replace(names, ';', ' ');
  if (!holds(fmt::format(" {} ", names), fmt::format(" {} ", job.kernel))) {
    throw Refusal(fmt::format("{}: there is no kernel '{:.60}'; there are: {}", job.source, job.kernel, names));
  }
  return {program, job.kernel.c_str()};
}

/// Only the compiler knows what a typedef stands for. One of a vector or a structure passes.
void check_typedef(const std::string& name, const std::string& given, const cl::Device& device, const OpenClJob& job) {
  const auto builds = [&](const std::string& addition) {
    try {
      build_program(cl::Context(device), device, job, addition);
      return true;
    } catch (const Refusal&) {
      return false;
    }
  };
  const std::string same_size_and_kind = fmt::format(
      "enum {{ roofshare_check = 1 / (sizeof({0}) == sizeof({1}) && (({0})1 / 2 > 0) == (({1})1 / 2 > 0)) }};", name,
      given);
  if (!builds(same_size_and_kind) && builds(fmt::format("int roofshare_check(void) {{ return ({})1 > 0; }}", name))) {
    throw Refusal(fmt::format("its type, {}, does not stand for {}", name, given));
  }
}

/// A driver would take an int for a float, as they are of one size.
void check_argument(const cl::Kernel& kernel, cl_uint index, const OpenClJob& job, const cl::Device& device) {
  const OpenClArgument& argument = job.arguments[index];
  const auto space = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
  if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
    if (argument.kind != Kind::local || argument.count == 0) throw Refusal("it takes local memory, such as local=4KiB");
    return;
  }
  const std::string declared = kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index);
  const std::string element = declared.substr(0, declared.find_first_of("*0123456789"));
  const bool is_plain = std::ranges::count(scalar_types, element, &ScalarType::name) > 0;
  const bool is_scalar = space == CL_KERNEL_ARG_ADDRESS_PRIVATE;
  if (is_scalar ? is_plain && element != declared : !declared.ends_with('*')) {
    throw Refusal(fmt::format("its type, {}, cannot be given here; time the kernel with --command", declared));
  }
  if (argument.kind == Kind::local || is_scalar != (argument.kind == Kind::scalar) ||
      (is_plain && element != argument.type)) {
    throw Refusal(fmt::format("its type is {}, so give {}{}", declared, is_plain ? element : "TYPE",
                              is_scalar ? "=VALUE" : ":ELEMENTS"));
  }
  if (!is_plain)
    check_typedef(declared.substr(0, declared.find('*')), std::string(type_named(argument.type).name), device, job);
  if (is_scalar) {
    type_named(argument.type).parse(argument.text);
  } else if (const auto most = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(); buffer_size(argument) > most) {
    throw Refusal(fmt::format("the device allows a buffer {} bytes", most));
  }
}

OpenClLimits limits_of(const cl::Kernel& kernel, const cl::Device& device, const OpenClJob& job) {
  std::vector<std::string> names(kernel.getInfo<CL_KERNEL_NUM_ARGS>());
  for (cl_uint i = 0; i < names.size(); ++i) names[i] = kernel.getArgInfo<CL_KERNEL_ARG_NAME>(i);
  if (names.size() != job.arguments.size()) {
    throw Refusal(fmt::format("{}({}) takes {} arguments, and --arg gives {}", job.kernel, fmt::join(names, ", "),
                              names.size(), job.arguments.size()));
  }
  for (cl_uint i = 0; i < names.size(); ++i) {
    try {
      check_argument(kernel, i, job, device);
    } catch (const Refusal& refusal) {
      throw Refusal(fmt::format("argument {}, '{}': {}", i + 1, names[i], refusal.what()));
    }
  }
  OpenClLimits limits{device.getInfo<CL_DEVICE_NAME>()};
  limits.device_threads = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>();
  limits.kernel_threads = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device);
  limits.local_memory = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
  limits.kernel_local_memory = kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device);
  std::copy_n(device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().begin(), 3, limits.sides.begin());
  std::ranges::copy(kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device), limits.required.begin());
  return limits;
}

std::vector<cl::Buffer> set_arguments(cl::Kernel& kernel, const cl::Context& context, const OpenClJob& job) {
  std::vector<cl::Buffer> buffers;
  for (cl_uint i = 0; i < job.arguments.size(); ++i) {
    const OpenClArgument& argument = job.arguments[i];
    if (argument.kind == Kind::local) {
      kernel.setArg(i, cl::Local(argument.count * static_cast<std::size_t>(argument.per_item ? volume(job.block) : 1)));
    } else if (argument.kind == Kind::scalar) {
      const std::string bytes = type_named(argument.type).parse(argument.text);
      kernel.setArg(i, bytes.size(), bytes.data());
    } else {
      std::string bytes = buffer_bytes(argument);
      kernel.setArg(
          i, buffers.emplace_back(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data()));
    }
  }
  return buffers;
}

OpenClTime time_of(cl::Kernel& kernel, const cl::Context& context, const cl::Device& device, const OpenClJob& job) {
  const std::vector<cl::Buffer> buffers = set_arguments(kernel, context, job);
  const cl::CommandQueue queue(context, device, CL_QUEUE_PROFILING_ENABLE);
  const auto range = [&job](const Extent& sides) {
    return std::array{cl::NDRange(sides[0]), cl::NDRange(sides[0], sides[1]), cl::NDRange(sides[0], sides[1], sides[2])}
        .at(job.dimensions - 1);
  };
  const auto launch = [&] {
    cl::Event event;
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, range(job.global), range(job.block), nullptr, &event);
    event.wait();
    return static_cast<double>(event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                               event.getProfilingInfo<CL_PROFILING_COMMAND_START>()) /
           1e9;
  };

  launch();
  OpenClTime measured;
  for (const cl::Buffer& buffer : buffers) {
    std::string bytes(buffer.getInfo<CL_MEM_SIZE>(), '\0');
    queue.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes.size(), bytes.data());
    measured.output_hash = RandomBits(measured.output_hash ^ std::hash<std::string>()(bytes))();
  }
  std::vector<double> times;
  for (double sum = 0; times.size() < most_launches && sum < seconds_of_launches;) sum += times.emplace_back(launch());
  std::ranges::sort(times);
  measured.seconds = times[(times.size() - 1) / 2];
  return measured;
}

nlohmann::json answer(std::string_view action, const OpenClJob& job) {
  const cl::Device device = find_device(job.device);
  const cl::Context context(device);
  cl::Kernel kernel = build(context, device, job);
  if (action == "limits") return limits_of(kernel, device, job);
  return time_of(kernel, context, device, job);
}

}  // namespace
}  // namespace roofshare::opencl

int main(int count, char** arguments) {
  using namespace roofshare;
  try {
    if (count != 3) throw opencl::Refusal("this program is a part of 'roofshare tune --opencl'");
    const nlohmann::json answer = opencl::answer(arguments[1], nlohmann::json::parse(arguments[2]).get<OpenClJob>());
    // The kernel may have printed something, and have left its line open.
    std::cout << '\n' << answer << '\n';
    return 0;
  } catch (const cl::Error& error) {
    std::cerr << '\n' << error.what() << " gave error " << error.err() << '\n';
  } catch (const std::exception& error) {
    std::cerr << '\n' << error.what() << '\n';
    if (dynamic_cast<const opencl::Refusal*>(&error) != nullptr) return 2;
  }
  return 1;
}
