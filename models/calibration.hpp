#pragma once

#include <span>
#include <string_view>

#include "models/units.hpp"

namespace roofshare {

/// What separates a real GPU from its rooflines; `constants()` says what each means. The defaults are the `ideal`
/// model: nothing does.
struct Calibration {
  double compute_efficiency = 1;
  double dram_efficiency = 1;
  double warps_to_saturate = 0;
  double l2_latency_cycles = 0;
  Seconds dram_latency{};
  double crowding = 0;
  Seconds launch_latency{};
  Seconds kernel_overhead{};
  Seconds switch_cost{};
  Seconds idle_timeout{};
  // How a job that is known only from `nvidia-smi` is laid out. docs/model.md has the equations.
  double job_launches = 0;
  double job_training_factor = 0;
  Seconds job_time_per_launch{};
  double job_length_spread = 0;
  double job_waves = 0;
  double job_width_spread = 0;
  double job_compute = 0;
  Seconds job_launch_interval{};
  double job_serial_part = 0;

  bool operator==(const Calibration&) const = default;
};

/// One member of `Calibration`, for the code that reads, writes or fits them all.
struct Constant {
  enum class Unit { number, share, time };
  /// What measurements tell it.
  enum class Scope {
    any_work,
    one_device,  ///< Only those on the same GPU. Each preset has its own value.
    known_work,  ///< Only those of kernels with known FLOPs and bytes: a measured time already includes it.
    jobs,
    not_fitted,
  };

  std::string_view name;
  double& (*in)(Calibration&);
  Unit unit;
  double shipped;
  double first_guess;  ///< From first principles. The fit that gives the shipped value starts here.
  double least;
  double most;
  Scope scope;
  std::string_view meaning;

  [[nodiscard]] double of(Calibration calibration) const { return in(calibration); }
};

std::span<const Constant> constants();

/// What the presets have, but for the constants of one device.
Calibration shipped_calibration();

}  // namespace roofshare
