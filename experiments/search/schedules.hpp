#pragma once

#include "experiments/space/space.hpp"
#include "sim/simulator.hpp"

namespace roofshare {

inline bool runs_once(const Tenant& tenant) { return !is_open(tenant) && !is_closed(tenant); }

/// The choices that make a schedule, as further dimensions of a search, and as edits of the scenario that `run`
/// follows.
class ScheduleChoices {
 public:
  /// From the keys `schedule` and `worst_case` of a search. `any` is one of its scenarios, and `result` the outcome.
  ScheduleChoices(const Fields& plan, const Scenario& any, const Result& result);

  [[nodiscard]] const std::vector<std::size_t>& sizes() const { return sizes_; }
  /// The tenant whose worst case is sought, if there is one.
  [[nodiscard]] const std::string& victim() const { return victim_; }

  /// The scenario with these choices made. Throws an InputError if it is illegal.
  NodePtr apply(NodePtr root, std::span<const std::size_t> choices, ScenarioReader& reader, Simulator& simulator) const;
  /// As `Problem::moves`, for a point whose choices start at `first`: one tenant moves elsewhere in the order.
  [[nodiscard]] std::vector<Point> reorderings(const Point& point, std::size_t first, std::size_t dimension) const;
  /// Such as "a 75% + b 25%, then c".
  [[nodiscard]] std::string describe(std::span<const std::size_t> choices) const;

 private:
  struct Entry {
    std::size_t tenant = 0;
    std::size_t round = 0;
    std::string share{};  ///< Empty for no cap.
    std::optional<Seconds> start{};
  };
  /// The span within which a tenant's start is sought.
  struct Window {
    Seconds from;
    Seconds length;
  };

  void read_worst_case(const Value& name, const Scenario& any, const Result& result);
  [[nodiscard]] std::vector<Entry> decode(std::span<const std::size_t> choices) const;

  std::vector<std::string> names_;
  bool order_ = false;
  bool pairing_ = false;
  bool partition_ = false;
  std::string policy_;  ///< In place of the scenario's, if that has no use for shares.
  NodePtr device_;      ///< For a scenario that names none.
  std::string victim_;
  std::vector<Window> windows_;
  std::vector<std::size_t> sizes_;
};

}  // namespace roofshare
