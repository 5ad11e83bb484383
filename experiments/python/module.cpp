// The commands, errors and interruption.
#include <atomic>
#include <chrono>
#include <iostream>

#include "experiments/cli/cli.hpp"
#include "experiments/cli/host.hpp"
#include "experiments/python/binding.hpp"
#include "experiments/sweep/record.hpp"
#include "models/interruption.hpp"
#include "traces/results/text_table.hpp"
#include "traces/shapes/shape_table.hpp"

namespace roofshare::python {
namespace {

using Clock = std::chrono::steady_clock;

std::atomic<bool> exiting = false;

void check_signals() {
  // Each look may have to wait for the GIL.
  constexpr std::chrono::milliseconds interval(50);
  static Clock::time_point last;
  if (Clock::now() - last < interval) return;
  const nb::gil_scoped_acquire gil;
  last = Clock::now();
  if (exiting) PyErr_SetNone(PyExc_SystemExit);
  if (exiting || PyErr_CheckSignals() != 0) throw nb::python_error();
}

void translate(const std::exception_ptr& thrown, void* module) {
  try {
    std::rethrow_exception(thrown);
  } catch (const std::runtime_error& error) {
    const char* own = dynamic_cast<const InputError*>(&error) != nullptr    ? "InputError"
                      : dynamic_cast<const PolicyError*>(&error) != nullptr ? "PolicyError"
                                                                            : nullptr;
    const nb::object type =
        own != nullptr ? nb::handle(static_cast<PyObject*>(module)).attr(own) : nb::borrow(PyExc_RuntimeError);
    PyErr_SetObject(type.ptr(), shown(error.what()).ptr());
  }
}

Timer timer_calling(nb::handle function) {
  return [function](const Candidate& candidate) {
    const nb::gil_scoped_acquire gil;
    const Clock::time_point start = Clock::now();
    const nb::object answer = function(candidate.block[0], candidate.block[1], candidate.block[2]);
    const Seconds elapsed{std::chrono::duration<double>(Clock::now() - start).count()};
    if (answer.is_none()) return Timing{{}, "the function returned None", elapsed};
    const Seconds time{nb::cast<double>(answer)};
    check_record({.time = time});
    return Timing{time, {}, elapsed};
  };
}

RowSource rows_calling(nb::handle deal, const FilesRead& read) {
  return [deal, &read](const Sweep& sweep, std::size_t first, const std::function<void(std::string_view)>& take) {
    std::map<std::string, std::string> files;
    for (const std::filesystem::path& path : read.paths) files[path] = absolute(located(path));
    const nb::gil_scoped_acquire gil;
    deal(json_text(sweep.record()), files, first, sweep.points(), nb::cpp_function([&take](const nb::bytes& rows) {
           take({rows.c_str(), rows.size()});
         }));
  };
}

nb::tuple command(const Arguments& arguments, const Document* document, nb::handle timer, nb::handle deal) {
  const FilesRead read;
  const StandIns::Paths none;
  const StandIns stand_ins(document != nullptr ? document->files : none);
  cli::Host host{.timer = timer.is_none() ? Timer() : timer_calling(timer),
                 .rows = deal.is_none() ? RowSource() : rows_calling(deal, read)};
  if (document != nullptr) {
    host.document = &document->scenario;
    host.source = document->source;
    host.is_piped = document->is_dict;
  }
  {
    const nb::gil_scoped_release released;
    std::optional<cli::Call> call = cli::read_call(arguments, std::cout, std::cerr);
    if (!call) throw InputError("that is the command's help; help(roofshare) has Python's");
    call->host = &host;
    call->command.run(*call);
  }
  return nb::make_tuple(host.json, shown(host.table), host.notes);
}

/// Makes rows of a sweep that another process writes.
class RowMaker {
 public:
  RowMaker(const Arguments& arguments, const Document& document, const std::string& record) : files_(document.files) {
    const StandIns stand_ins(files_);
    cli::Host host{&document.scenario};
    cli::Call call = cli::read_call(arguments, std::cout, std::cerr).value();
    call.host = &host;
    sweep_ = cli::planned_sweep(call);
    if (const std::string differing = difference(sweep_->record(), Json::parse(record)); !differing.empty()) {
      throw std::runtime_error("a worker's sweep differs from the caller's in " + differing);
    }
  }

  nb::bytes rows(std::size_t begin, std::size_t end) {
    std::string text;
    {
      const nb::gil_scoped_release released;
      const StandIns stand_ins(files_);
      for (std::size_t point = begin; point < std::min(end, sweep_->points()); ++point)
        append_marked_row(*sweep_, point, text);
    }
    return nb::bytes(text.data(), text.size());
  }

 private:
  StandIns::Paths files_;
  std::unique_ptr<Sweep> sweep_;
};

void bind_commands(nb::module_& module) {
  using nb::arg;
  module.attr("version") = ROOFSHARE_VERSION;
  module.attr("InputError") = nb::steal(PyErr_NewExceptionWithDoc(
      "roofshare.InputError", "Bad input or usage. Its message is the command's.", PyExc_ValueError, nullptr));
  module.attr("PolicyError") = nb::steal(PyErr_NewExceptionWithDoc(
      "roofshare.PolicyError", "A policy has broken a rule, or left a tenant waiting for ever.", PyExc_RuntimeError,
      nullptr));
  nb::register_exception_translator(translate, module.ptr());
  set_checkpoint(check_signals);

  module.def("set_exiting", [](bool now) { exiting = now; });
  module.def("command", command, arg("arguments"), arg("document").none(), arg("timer").none(), arg("deal").none());
  module.def(
      "main",
      [](const Arguments& arguments, const Arguments& program) {
        return run_cli(arguments, std::cout, std::cerr, program);
      },
      WithoutGil());
  nb::class_<RowMaker>(module, "RowMaker")
      .def(nb::init<const Arguments&, const Document&, const std::string&>(), WithoutGil())
      .def("rows", &RowMaker::rows);
}

}  // namespace

nb::object shown(const std::string& text) {
  const std::string safe = printable(text);
  return nb::steal(PyUnicode_DecodeUTF8(safe.data(), std::ssize(safe), "replace"));
}

}  // namespace roofshare::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares it.
NB_MODULE(_core, module) {
  // An object in a user's cycle of references may outlive the module, which is no leak worth a page of warnings.
  nanobind::set_leak_warnings(false);
  roofshare::python::bind_scenarios(module);
  roofshare::python::bind_commands(module);
  roofshare::python::bind_policies(module);
}
