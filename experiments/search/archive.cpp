#include "experiments/search/archive.hpp"

#include <chrono>
#include <cstring>

namespace roofshare {
namespace {

/// A batch that takes less than this is not worth forking for.
constexpr double seconds_to_fork = 0.03;

}  // namespace

bool Score::is_as_good_as(const Score& other) const {
  if (violation != other.violation) return violation < other.violation;
  // Rounding errors make no point better.
  constexpr double tolerance = 1e-9;
  return std::ranges::equal(objectives, other.objectives, [](double own, double its) {
    return own <= its || own <= its + std::abs(its) * tolerance;
  });
}

Archive::Archive(const Problem& problem, std::size_t budget, std::size_t jobs, Progress progress)
    : problem_(problem), budget_(budget), jobs_(jobs), progress_(std::move(progress)) {}

void Archive::score_each(std::size_t count, const std::function<Point(std::size_t)>& point_at, bool remember) {
  const auto make = [&](std::size_t index, std::string& piece) {
    Score score = problem_.score(point_at(index));
    score.objectives.resize(problem_.objectives);
    score.objectives.push_back(score.violation);
    piece.append(reinterpret_cast<const char*>(score.objectives.data()), score.objectives.size() * sizeof(double));
  };
  const auto take = [&, index = std::size_t{0}](std::string_view piece) mutable {
    Score score{0, std::vector<double>(problem_.objectives + 1)};
    std::memcpy(score.objectives.data(), piece.data(), piece.size());
    score.violation = score.objectives.back();
    score.objectives.pop_back();
    Point point = point_at(index++);
    ++scored_;
    if (RandomBits(scored_).uniform() * static_cast<double>(budget_) <= static_cast<double>(most_tried_))
      tried_.emplace_back(point, score);
    if (remember) scores_[point] = score;
    if (std::isinf(score.violation)) {
      ++illegal_;
    } else if (std::ranges::none_of(front_,
                                    [&score](const Scored& kept) { return kept.second.is_as_good_as(score); })) {
      std::erase_if(front_, [&score](const Scored& kept) { return score.is_as_good_as(kept.second); });
      front_.emplace_back(std::move(point), std::move(score));
    }
  };
  const auto start = std::chrono::steady_clock::now();
  const bool alone = remember && seconds_a_point_ * static_cast<double>(count) < seconds_to_fork;
  make_in_order(count, alone ? 1 : jobs_, make, take, [this] {
    if (progress_) progress_(scored_, budget_);
  });
  if (alone && count > 0) {
    seconds_a_point_ =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / static_cast<double>(count);
  }
}

void Archive::visit(std::span<const Point> points) {
  std::vector<Point> fresh;
  for (const Point& point : points) {
    if (fresh.size() < left() && scores_.try_emplace(point).second) fresh.push_back(point);
  }
  score_each(
      fresh.size(), [&fresh](std::size_t index) { return fresh[index]; }, true);
  if (progress_) progress_(scored_, budget_);
}

void Archive::visit_all() {
  const auto point_at = [this](std::size_t number) {
    Point point;
    point_in_grid(number, problem_.sizes, point);
    return point;
  };
  score_each(budget_ = static_cast<std::size_t>(grid_size(problem_.sizes)), point_at, false);
}

const Score* Archive::find(const Point& point) const {
  const auto found = scores_.find(point);
  return found == scores_.end() ? nullptr : &found->second;
}

std::vector<Scored> Archive::leaders(std::size_t count) const {
  std::vector<Scored> best(std::min(count, scores_.size()));
  std::partial_sort_copy(scores_.begin(), scores_.end(), best.begin(), best.end(), [](const auto& a, const auto& b) {
    return std::tie(a.second.violation, a.second.objectives, a.first) <
           std::tie(b.second.violation, b.second.objectives, b.first);
  });
  return best;
}

std::vector<Scored> Archive::front() const {
  std::vector<Scored> sorted = front_;
  std::ranges::stable_sort(sorted, std::less<>(), &Scored::second);
  return sorted;
}

}  // namespace roofshare
