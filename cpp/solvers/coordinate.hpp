// Dual coordinate descent by working sets, with shrinking.
//
// Each round improves a few hundred variables by pair steps, then updates the gradient with one
// product. Kernels are evaluated in single precision where that is safe; the iterate is always in
// double precision, and so is the gradient from which the gap is certified.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

#include "solvers/drift.hpp"
#include "solvers/pair_steps.hpp"
#include "solvers/shrinking.hpp"
#include "solvers/working_set.hpp"

namespace structsvm {

class CoordinateSolver {
 public:
  struct Progress {
    Index steps = 0, free = 0;
    Index rows = 0;        // that have an active variable
    double shortfall = 0;  // the gap over its target
    double work = 0;       // in entries of H read
  };
  using Handover = std::function<bool(const Progress&)>;

  // `point` must have its gradient, which may be from single precision where that suits.
  CoordinateSolver(const Dual& dual, HessianBlocks& blocks, Iterate& point)
      : dual_(dual), blocks_(blocks), point_(point), shrinking_(dual, point), drift_(dual, point) {}

  // Stops at a gap of `tolerance`, or when it can do no better. Returns nothing if `handover` asked
  // it to stop; the gradient is then stale. Without `proof`, the gap may be measured on a rounded
  // gradient whose error is of the order of the tolerance.
  std::optional<Certificate> solve(double tolerance, bool proof, const Handover& handover) {
    bool single = dual_.suits_single_precision();
    if (single) drift_.add_rounded(point_.a);
    double target = 0.9 * tolerance, previous_gap = kInfinity;
    for (int setbacks = 0;; target /= 2) {
      if (!(single ? descend<float>(target, handover) : descend<double>(target, handover))) {
        return std::nullopt;
      }
      Certificate certificate = drift_.verify(proof || setbacks > 0 ? 0 : 3 * tolerance);
      if (certificate.gap > previous_gap / 2) {
        single = false;
        ++setbacks;
      }
      if (certificate.gap <= tolerance || exhausted() || setbacks > 12) return certificate;
      previous_gap = certificate.gap;
    }
  }

  Index steps() const { return progress_.steps; }

 private:
  // Rounding has ended the descent when neither the objective nor the violation sets records.
  struct Records {
    double objective = -kInfinity, violation = kInfinity;
    int idle_rounds = 0;

    void update(double new_objective, const Survey& found) {
      const bool record =
          new_objective > objective * (1 + 1e-7 * found.gap) || found.violation < 0.99 * violation;
      objective = std::max(objective, new_objective);
      if (record) violation = std::min(violation, found.violation);
      idle_rounds = record ? 0 : idle_rounds + 1;
    }
  };

  bool exhausted() const {
    return progress_.steps > 20'000'000 + 2000 * dual_.size() || rounds_ > 20'000 + dual_.size();
  }

  // Returns false on a handover.
  template <class T>
  bool descend(double target, const Handover& handover) {
    HessianBlocks::Pair<T>& blocks = blocks_.attach<T>(dual_);
    WorkingSet working_set(dual_);
    residual_ = dual_.residual(point_.a);
    dual_objective_ = -point_.a.dot(point_.gradient + dual_.linear) / 2;
    Records records;
    for (bool stalled = false;;) {
      dual_.team().poll();
      const Indices& active = shrinking_.active();
      // With few free variables to pin them, a working set's multipliers swing from side to side.
      const bool loose = progress_.free < 4 * dual_.equalities() && dual_.bounded() &&
                         !working_set.has_small_blocks();
      if (loose && (length(active) > 256 || records.idle_rounds > 0)) recentre();
      Survey found = survey(dual_, point_, active, blocks.part.scale(), dual_objective_);
      progress_.free = found.free;
      progress_.shortfall = found.gap / target;
      progress_.rows =
          dual_.terms.front().outputs() > 1 ? dual_.count_rows(active) : length(active);

      const bool finished = found.gap <= target || stalled || exhausted();
      if (finished && shrinking_.whole()) return true;
      // Shrinking can be wrong, so it is checked before the last digits, and when that is cheap
      // beside the work done since.
      const bool nearly = shrinking_.bold() && found.gap <= 100 * target;
      if (finished || nearly || (!shrinking_.whole() && progress_.work > next_check_)) {
        shrinking_.undo<T>();
        stalled = false;
        records.violation = kInfinity;
        continue;
      }
      if (handover && handover(progress_)) return false;

      const Index steps = take_round(found, target, working_set, blocks);
      records.update(dual_objective_, found);
      stalled = steps == 0 || records.idle_rounds > 30;
    }
  }

  // Chooses variables, improves them, and returns the number of steps.
  template <class T>
  Index take_round(Survey& found, double target, WorkingSet& working_set,
                   HessianBlocks::Pair<T>& blocks) {
    // Precision is wasted beyond what the target asks, and while violators wait outside.
    const double enough = std::clamp(0.5 * target / found.gap, 0.01, 0.5);
    const Indices& active = shrinking_.active();
    const Indices unsettled = shrinking_.unsettled(found);
    if (shrinking_.whole() && !shrinking_pays(length(unsettled))) {
      return improve(active, enough, dual_.size(), blocks.whole);
    }

    const Index capacity = working_set.capacity(found.free, moved_);
    // A working set that stays the same keeps its block of the Hessian.
    if (length(active) > capacity || 4 * length(unsettled) < 3 * length(active)) {
      const auto undoing = static_cast<double>(dual_.size() * length(unsettled));
      if (shrinking_.whole()) next_check_ = 1.5 * progress_.work + 0.7 * undoing;
      shrinking_.shrink_to(unsettled, found);
    }
    const Indices variables = working_set.choose(active, found.slopes, point_.a, capacity);
    const Index count = length(variables);
    if (count == 0) return 0;
    const bool complete = count < capacity || count == length(active);
    progress_.work += static_cast<double>(4 * count * count);
    return improve(variables, complete ? enough : std::max(0.2, enough), 8 * count + 1000,
                   blocks.part);
  }

  // With the kernel in memory, steps on all the variables need no new block and no product. That is
  // quicker unless many more are to come, as those so far suggest.
  bool shrinking_pays(Index kept) const {
    if (!dual_.in_memory() || dual_.size() > WorkingSet::kLargest) return true;
    return progress_.steps * (dual_.size() - kept) > kept * (3 * kept + dual_.size()) + 300'000;
  }

  template <class T>
  Index improve(const Indices& variables, double reduction, Index limit, HessianBlock<T>& block) {
    const VectorXd before = gather(point_.a, variables);
    const VectorXd gradient = gather(point_.gradient, variables);
    block.assign(variables);
    const Index steps = PairSteps<T>(dual_, block, point_, residual_).run(reduction, limit);

    const VectorXd changes = gather(point_.a, variables) - before;
    dual_objective_ -= changes.dot(gradient + gather(point_.gradient, variables)) / 2;
    const Indices& active = shrinking_.active();
    dual_.add_product<T>(without(active, variables), variables, changes, point_.gradient);
    if (std::is_same_v<T, float>) drift_.add_rounded(changes);

    ++rounds_;
    moved_ = (changes.array() != 0).count();
    progress_.steps += std::max<Index>(steps, 64);  // no round is free
    progress_.work += static_cast<double>(length(variables) * steps + 20 * length(active) + 20'000);
    return steps;
  }

  void recentre() {
    VectorXd slopes = VectorXd::Constant(dual_.size(), std::nan(""));
    const VectorXd pulls = dual_.pulls(point_.multipliers);
    for (const Index j : shrinking_.active()) slopes[j] = point_.gradient[j] + pulls[dual_.kind(j)];
    settle_intercepts(dual_, point_.a, residual_, point_.multipliers, slopes);
  }

  const Dual& dual_;
  HessianBlocks& blocks_;
  Iterate& point_;
  Shrinking shrinking_;
  Drift drift_;
  VectorXd residual_;
  Progress progress_;
  Index rounds_ = 0;
  Index moved_ = 0;  // in the last round
  double next_check_ = 0;
  double dual_objective_ = 0;
};

}  // namespace structsvm
