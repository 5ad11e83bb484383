#include "sim/preemption/victims.hpp"

#include "sim/preemption/displacement.hpp"

namespace roofshare {
namespace {

/// A kernel has no standing where it is not allowed.
double rank_on(const SmClass& sm_class, const Launch& launch) {
  return launch.order->sms[sm_class.first] ? launch.order->rank : never.value;
}

/// Counts the kernels of a class's cohorts, which are sorted by stream.
struct KernelCount {
  const Launch* last = nullptr;
  int kernels = 0;

  void add(const Cohort& cohort) { kernels += std::exchange(last, cohort.launch) != cohort.launch ? 1 : 0; }
};

}  // namespace

bool Newcomer::may_evict(const SmClass& sm_class, const Cohort& cohort) const {
  const Preemption& preemption = context_.preemption;
  const Launch& other = *cohort.launch;
  if (preemption.shares_sms() ? &other == &launch_ : other.view->tenant == launch_.view->tenant) return false;
  return preemption.technique != Technique::none &&
         (other.order->rank > launch_.order->rank || !other.order->sms[sm_class.first]);
}

template <class Visit>
void Newcomer::for_each_cohort(const SmClass& sm_class, const VictimSet& victims, const Visit& visit) const {
  int passed = 0;
  for (auto cohort = sm_class.cohorts.rbegin(); cohort != sm_class.cohorts.rend(); ++cohort) {
    if (cohort->is_leaving() || !may_evict(sm_class, *cohort)) {
      visit(*cohort, 0, 0);
    } else if (cohort->launch == victims.run_of) {
      const int from = std::clamp(victims.from - passed, 0, cohort->blocks);
      const int to = std::clamp(victims.to - passed, 0, cohort->blocks);
      passed += cohort->blocks;
      visit(*cohort, cohort->blocks - to, to - from);
    } else {
      visit(*cohort, 0, victims.everything || cohort->launch == victims.all_of ? cohort->blocks : 0);
    }
  }
}

int Newcomer::room_without(const SmClass& sm_class, const VictimSet* victims) const {
  if (sm_class.cohorts.empty()) return depth_;
  Room free = sm_class.free;
  int own = 0;
  const bool shares = context_.preemption.shares_sms();
  if (!shares) {
    for (const Cohort& cohort : sm_class.cohorts) {
      if (cohort.launch->view->tenant == launch_.view->tenant) {
        own += cohort.launch == &launch_ ? cohort.blocks : 0;
      } else if (victims != nullptr && (victims->everything || cohort.is_leaving()) && may_evict(sm_class, cohort)) {
        free.add(cohort.block(), cohort.blocks);
      } else {
        return 0;
      }
    }
    return free.fits(block_, std::max(0, depth_ - own));
  }
  if (victims == nullptr && !free.holds(block_)) return 0;

  SmLayout& layout = context_.layout;
  layout.reset(context_.preemption.allocator, context_.empty_sm, block_);
  KernelCount others;
  for_each_cohort(sm_class, victims != nullptr ? *victims : VictimSet{},
                  [&](const Cohort& cohort, int first, int gone) {
                    if (victims != nullptr && cohort.is_leaving() && may_evict(sm_class, cohort)) gone = cohort.blocks;
                    free.add(cohort.block(), gone);
                    if (gone == cohort.blocks) return;
                    const bool is_own = cohort.launch == &launch_;
                    if (is_own) own += cohort.blocks;
                    if (!is_own) others.add(cohort);
                    if (first > 0) layout.take(cohort.place, cohort.block(), first, is_own);
                    layout.take(cohort.place.after(cohort.block(), first + gone), cohort.block(),
                                cohort.blocks - first - gone, is_own);
                  });
  return others.kernels > 1 ? 0 : layout.capacity(free.fits(block_, std::max(0, depth_ - own)));
}

SmLayout::Run Newcomer::next_run(const SmClass& sm_class, int blocks, const Cohort* vacated) const {
  if (!context_.preemption.shares_sms() || sm_class.cohorts.size() == (vacated != nullptr ? 1 : 0)) return {{}, blocks};
  SmLayout& layout = context_.layout;
  layout.reset(context_.preemption.allocator, context_.empty_sm, block_);
  for (const Cohort& cohort : sm_class.cohorts) {
    if (&cohort != vacated) layout.take(cohort.place, cohort.block(), cohort.blocks, cohort.launch == &launch_);
  }
  return layout.next(blocks);
}

bool Newcomer::is_shut_out_by_fragments(const SmClass& sm_class) const {
  if (!context_.preemption.shares_sms() || !sm_class.free.holds(block_)) return false;
  KernelCount others;
  for (const Cohort& cohort : sm_class.cohorts) {
    if (cohort.launch != &launch_) others.add(cohort);
  }
  return others.kernels < 2 && sm_class.blocks_of(launch_) < depth_;
}

template <class Visit>
void Newcomer::for_each_part(const SmClass& sm_class, const VictimSet& victims, int sms, const Visit& visit) const {
  // All of them might be saved, and would then share the way to memory.
  int blocks = 0;
  for_each_cohort(sm_class, victims, [&blocks](const Cohort&, int /*first*/, int count) { blocks += count; });
  for_each_cohort(sm_class, victims, [&](const Cohort& cohort, int first, int count) {
    if (count == 0) return;
    // The state of a block that is being restored is still in memory.
    Eviction eviction;
    if (cohort.phase == Phase::running) {
      const Victim& victim = cohort.launch->displacement->victim(*cohort.launch->view->kernel);
      eviction = victim.choose(context_.preemption, cohort.remaining, victim.transfer_time(blocks, sms));
    }
    visit(Part{static_cast<std::size_t>(&cohort - sm_class.cohorts.data()), first, count, eviction});
  });
}

void Newcomer::parts_of(const SmClass& sm_class, const VictimSet& victims, int sms, std::vector<Part>& parts) const {
  parts.clear();
  for_each_part(sm_class, victims, sms, [&parts](const Part& part) { parts.push_back(part); });
}

// Of two other kernels, the less urgent must leave altogether. The run is then taken from the one that stays.
VictimSet Newcomer::least_victims(const SmClass& sm_class) const {
  const Cohort* first = nullptr;
  const Cohort* second = nullptr;
  for (const Cohort& cohort : sm_class.cohorts) {
    if (cohort.launch != &launch_) (first == nullptr || first->launch == cohort.launch ? first : second) = &cohort;
  }
  if (second == nullptr) return {.run_of = first != nullptr ? first->launch : nullptr};
  const auto standing = [&](const Cohort* cohort) {
    return std::tuple(may_evict(sm_class, *cohort), rank_on(sm_class, *cohort->launch), cohort->launch->sequence);
  };
  if (standing(second) < standing(first)) std::swap(first, second);
  return {.all_of = second->launch, .run_of = first->launch};
}

Newcomer::Plan Newcomer::plan(const SmClass& sm_class, int blocks, int gain, int sms) const {
  const auto priced = [&](const VictimSet& victims) {
    EvictionCost cost;
    for_each_part(sm_class, victims, sms, [&](const Part& part) {
      cost.add(part.eviction, part.blocks, rank_on(sm_class, *sm_class.cohorts[part.cohort].launch));
    });
    return Plan{victims, cost.key(context_.preemption, gain)};
  };
  if (!context_.preemption.shares_sms()) return priced({.everything = true});

  VictimSet run = least_victims(sm_class);
  int length = 0;
  for (const Cohort& cohort : sm_class.cohorts) {
    if (cohort.launch == run.run_of && !cohort.is_leaving() && may_evict(sm_class, cohort)) length += cohort.blocks;
  }
  // The shortest run from each start that is enough. Its end never moves back, and the first is found by bisection.
  for (int enough = length; run.to < enough;) {
    VictimSet middle = run;
    middle.to = (run.to + enough) / 2;
    if (room_after(sm_class, middle) >= blocks) {
      enough = middle.to;
    } else {
      run.to = middle.to + 1;
    }
  }
  Plan best = priced(run);
  while (++run.from <= run.to) {
    while (room_after(sm_class, run) < blocks) {
      if (run.to++ == length) return best;
    }
    if (const Plan other = priced(run); other.key < best.key) best = other;
  }
  return best;
}

}  // namespace roofshare
