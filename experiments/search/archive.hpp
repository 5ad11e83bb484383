#pragma once

#include <map>

#include "experiments/space/space.hpp"
#include "experiments/workers.hpp"

namespace roofshare {

struct Score {
  double violation = 0;              ///< How far it is from meeting the constraints. Infinite if it is illegal.
  std::vector<double> objectives{};  ///< Less is better. None is NaN.

  /// Meeting the constraints comes first, and then the objectives in their order.
  bool operator<(const Score& other) const {
    return std::tie(violation, objectives) < std::tie(other.violation, other.objectives);
  }
  [[nodiscard]] bool is_as_good_as(const Score& other) const;
};

/// What an optimiser needs to know of a search.
struct Problem {
  std::vector<std::size_t> sizes;
  std::size_t objectives = 1;
  /// It may run in another process, and must give a point the same score each time.
  std::function<Score(const Point&)> score;
  /// For a dimension whose neighbouring indices are not alike: the points that are like this one. Empty for others.
  std::function<std::vector<Point>(const Point&, std::size_t dimension)> moves{};
};

using Scored = std::pair<Point, Score>;

/// Scores points, each once and within a budget, and keeps those that no other is as good as.
class Archive {
 public:
  Archive(const Problem& problem, std::size_t budget, std::size_t jobs, Progress progress);

  /// Scores those that are new, in order, while the budget lasts.
  void visit(std::span<const Point> points);
  /// Scores every point, and remembers only the front.
  void visit_all();

  /// Null if the point has not been scored.
  [[nodiscard]] const Score* find(const Point& point) const;
  /// The best so many.
  [[nodiscard]] std::vector<Scored> leaders(std::size_t count) const;
  /// Sorted by score. Of equal ones, it has the first.
  [[nodiscard]] std::vector<Scored> front() const;

  /// Keeps the points that it scores, in order; of more than so many, an even sample.
  void keep_tried(std::size_t most) { most_tried_ = most; }
  std::vector<Scored> take_tried() { return std::move(tried_); }

  [[nodiscard]] std::size_t scored() const { return scored_; }
  [[nodiscard]] std::size_t illegal() const { return illegal_; }
  [[nodiscard]] std::size_t left() const { return budget_ - scored_; }

 private:
  void score_each(std::size_t count, const std::function<Point(std::size_t)>& point_at, bool remember);

  const Problem& problem_;
  std::size_t budget_;
  std::size_t jobs_;
  Progress progress_;
  std::map<Point, Score> scores_;
  std::vector<Scored> front_;
  std::vector<Scored> tried_;
  std::size_t most_tried_ = 0;
  std::size_t scored_ = 0;
  std::size_t illegal_ = 0;
  double seconds_a_point_ = 0;
};

/// A part of `optimise`, which finds it in a module: evolves a population until about so many more points are scored.
extern "C" void roofshare_evolve(const Problem& problem, Archive& archive, std::size_t budget, unsigned seed);

/// Spends the archive's budget on finding the best points. The same seed gives the same points for any number of jobs.
void optimise(const Problem& problem, Archive& archive, unsigned seed);

}  // namespace roofshare
