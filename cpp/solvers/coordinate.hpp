// Dual coordinate descent by working sets, with shrinking (Joachims, 1999).
//
// Each round improves a few hundred variables by pair steps, then updates the gradient with one
// product. Kernels are evaluated in single precision where that is safe; the iterate is always in
// double precision, and so is the gradient from which the gap is certified.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

#include "solvers/certificate.hpp"
#include "solvers/pair_steps.hpp"
#include "solvers/working_set.hpp"

namespace structsvm {

class CoordinateSolver {
 public:
  struct Progress {
    Index steps = 0, free = 0;
    double gap = 1;  // a relative estimate, which leaves out the shrunk variables
    double violation = 0;
    double work = 0;  // in entries of H read
  };
  using Handover = std::function<bool(const Progress&)>;

  // `point` must have an exact gradient.
  CoordinateSolver(const Dual& dual, Iterate& point)
      : dual_(dual),
        point_(point),
        weights_(0.2 * dual.stiffness()),
        scale_(dual.augmented_diagonal(weights_).cwiseSqrt().cwiseInverse()),
        active_(all_of(dual.size())) {}

  // Stops at a certified gap of `tolerance`, or when it can do no better. Returns nothing if
  // `handover` asked it to stop; the gradient is then stale.
  std::optional<Certificate> solve(double tolerance, const Handover& handover) {
    bool single = dual_.single_precision_error() < 1e-3;
    double target = 0.9 * tolerance, previous_gap = kInfinity;
    for (int setbacks = 0;; target /= 2) {
      if (!(single ? descend<float>(target, handover) : descend<double>(target, handover))) {
        return std::nullopt;
      }
      Certificate certificate = verify();
      if (certificate.gap > previous_gap / 2) {
        single = false;
        ++setbacks;
      }
      if (certificate.gap <= tolerance || exhausted() || setbacks > 12) {
        return certificate;
      }
      previous_gap = certificate.gap;
    }
  }

  Index steps() const { return progress_.steps; }

 private:
  bool exhausted() const {
    return progress_.steps > 20'000'000 + 2000 * dual_.size() || rounds_ > 20'000 + dual_.size();
  }

  // Rounding has ended the descent when neither the objective nor the violation sets records.
  struct Records {
    double objective = -kInfinity, violation = kInfinity;
    int idle_rounds = 0;

    void update(double new_objective, const Progress& progress) {
      const bool record = new_objective > objective * (1 + 1e-7 * progress.gap) ||
                          progress.violation < 0.99 * violation;
      objective = std::max(objective, new_objective);
      if (record) violation = std::min(violation, progress.violation);
      idle_rounds = record ? 0 : idle_rounds + 1;
    }
  };

  // Returns false on a handover.
  template <class T>
  bool descend(double target, const Handover& handover) {
    PairSteps<T> pair_steps(dual_, weights_, scale_);
    WorkingSet working_set(dual_);
    residual_ = dual_.residual(point_.a);
    dual_objective_ = -point_.a.dot(point_.gradient + dual_.linear) / 2;
    Records records;
    for (bool stalled = false;;) {
      dual_.team().poll();
      // With few free variables to pin them, a working set's multipliers swing from side to side.
      const bool loose = progress_.free < 4 * dual_.equalities() && dual_.bounded() &&
                         !working_set.has_small_blocks();
      if (loose && (length(active_) > 256 || records.idle_rounds > 0)) recentre();
      survey();

      const bool finished = progress_.gap <= target || stalled || exhausted();
      const bool whole = length(active_) == dual_.size();
      if (finished && whole) return true;
      // Shrinking can be wrong, so it is checked before the last digits, and when that is cheap
      // beside the work done since.
      const bool nearly = bold_ && progress_.gap <= 100 * target;
      if (finished || nearly || (!whole && progress_.work > next_check_)) {
        unshrink<T>();
        bold_ = stalled = false;
        records.violation = kInfinity;
        continue;
      }
      if (handover && handover(progress_)) return false;

      shrink();
      const Index steps = take_round(working_set, pair_steps, target);
      records.update(dual_objective_, progress_);
      stalled = steps == 0 || records.idle_rounds > 30;
    }
  }

  // Improves one working set, and returns the number of steps.
  template <class T>
  Index take_round(WorkingSet& working_set, PairSteps<T>& pair_steps, double target) {
    const Index capacity = working_set.capacity(progress_.free, moved_);
    const Indices variables = working_set.choose(active_, slopes_, point_.a, capacity);
    const Index count = length(variables);
    if (count == 0) return 0;
    // Precision is wasted while violators wait outside, and beyond what the target asks.
    const bool complete = count < capacity || count == length(active_);
    const double reduction =
        std::max(complete ? 0.01 : 0.2, std::min(0.5, 0.5 * target / progress_.gap));

    const VectorXd before = gather(point_.a, variables);
    const Index steps = pair_steps.run(variables, reduction, 8 * count + 1000, point_, residual_);
    const VectorXd changes = gather(point_.a, variables) - before;
    update_gradient<T>(variables, changes);

    ++rounds_;
    moved_ = (changes.array() != 0).count();
    progress_.steps += std::max<Index>(steps, 64);  // no round is free
    progress_.work +=
        static_cast<double>(count * (steps + 4 * count) + 20 * length(active_) + 20'000);
    return steps;
  }

  // Measures the slopes of the active variables, the worst violation and the gap.
  void survey() {
    const VectorXd& a = point_.a;
    slopes_.resize(length(active_));
    const VectorXd pulls = dual_.pulls(point_.multipliers);
    double gap = 0, worst = 0, rise = 0, mass = 0;
    Index free = 0;
    for (Index k = 0; k < length(active_); ++k) {
      const Index j = active_[k];
      const double slope = point_.gradient[j] + pulls[dual_.kind(j)];
      const double below = a[j] - dual_.lower[j], above = dual_.upper[j] - a[j];
      const double up = -slope * static_cast<double>(above > 0);
      const double down = slope * static_cast<double>(below > 0);
      gap += gap_share(dual_, j, a[j], slope);
      worst = std::max(worst, scale_[j] * std::max(up, down));
      rise = std::max(rise, up);
      mass += below;
      free += Index{below > 0} & Index{above > 0};
      slopes_[k] = scale_[j] * slope;
    }
    const double objective = std::max(0.0, dual_objective_);
    const double excess = rise / dual_.typical_margin();
    if (!dual_.bounded()) {
      gap += rise * mass;  // the cost of lifting the slacks until they are feasible
    } else if (excess < 0.01) {
      double inflated = excess * excess * objective;
      for (Index k = 0; k < length(active_); ++k) {
        const Index j = active_[k];
        const double slope = slopes_[k] / scale_[j];
        inflated += gap_share(dual_, j, a[j], slope + excess * (slope - dual_.linear[j]));
      }
      gap = std::min(gap, inflated);
    }
    progress_.free = free;
    progress_.violation = worst;
    progress_.gap = gap > 0 ? gap / (objective + gap) : 0;
  }

  void recentre() {
    VectorXd slopes = VectorXd::Constant(dual_.size(), std::nan(""));
    const VectorXd pulls = dual_.pulls(point_.multipliers);
    for (const Index j : active_) slopes[j] = point_.gradient[j] + pulls[dual_.kind(j)];
    settle_intercepts(dual_, point_.a, residual_, point_.multipliers, slopes);
  }

  // Sets aside the variables that are held at a bound by more than anything is violated.
  void shrink() {
    const double hold = (bold_ ? 0.15 : 1) * progress_.violation;
    const bool whole = length(active_) == dual_.size();
    Index kept = 0;
    for (Index k = 0; k < length(active_); ++k) {
      const Index j = active_[k];
      const double slope = slopes_[kept] = slopes_[k];
      active_[kept] = j;
      kept += (Index{point_.a[j] < dual_.upper[j]} & Index{slope <= hold}) |
              (Index{point_.a[j] > dual_.lower[j]} & Index{slope >= -hold});
    }
    active_.resize(kept);
    if (!whole || kept == dual_.size()) return;
    last_whole_ = point_;
    next_check_ =
        1.5 * progress_.work + 0.7 * static_cast<double>(dual_.size()) * static_cast<double>(kept);
  }

  template <class T>
  void unshrink() {
    if (length(active_) == dual_.size()) return;
    const Indices all = all_of(dual_.size());
    Indices shrunk;
    std::set_difference(all.begin(), all.end(), active_.begin(), active_.end(),
                        std::back_inserter(shrunk));
    for (const Index j : shrunk) point_.gradient[j] = last_whole_.gradient[j];
    dual_.add_product<T>(shrunk, all, point_.a - last_whole_.a, point_.gradient);
    active_ = all;
  }

  template <class T>
  void update_gradient(const Indices& variables, const VectorXd& steps) {
    dual_objective_ -= steps.dot(gather(point_.gradient, variables)) / 2;
    dual_.add_product<T>(active_, variables, steps, point_.gradient);
    dual_objective_ -= steps.dot(gather(point_.gradient, variables)) / 2;
    if (std::is_same_v<T, float>) travelled_ += steps.lpNorm<1>();
  }

  // A row well outside its margin adds nothing to either objective, whatever its exact slope. So
  // the gradient is recomputed only where rounding could have hidden something.
  Certificate verify() {
    const VectorXd before = point_.a;
    restore_feasibility(dual_, point_.a);
    repaired_ += (point_.a - before).lpNorm<1>();
    const double rounding = travelled_ > 0 ? travelled_ * dual_.single_precision_error() : 0;
    const double doubt = dual_.largest_diagonal() * (rounding + repaired_);

    Indices unchecked = all_of(dual_.size()), doubtful;
    double margin = doubt + 1e-3 * dual_.typical_margin();
    Certificate certificate{point_.multipliers};
    for (bool first = true;; first = false) {
      const auto safe = [&](Index j) {
        const double slope = point_.gradient[j] + dual_.pull(j, point_.multipliers);
        return point_.a[j] == 0 && dual_.lower[j] == 0 && slope > margin;
      };
      const auto boundary = std::stable_partition(unchecked.begin(), unchecked.end(), safe);
      doubtful.assign(boundary, unchecked.end());
      unchecked.erase(boundary, unchecked.end());
      if (!first && doubtful.empty()) return certificate;
      dual_.refresh(doubtful, point_);
      certificate = certify(dual_, point_);
      point_.multipliers = certificate.intercepts / certificate.inflation;
      margin = doubt;
    }
  }

  const Dual& dual_;
  Iterate& point_;
  VectorXd weights_, scale_;
  Indices active_;
  Index rounds_ = 0;
  Iterate last_whole_;  // the last point at which no variable was shrunk
  VectorXd slopes_, residual_;
  Progress progress_;
  bool bold_ = true;  // the first shrinking sets aside more
  Index moved_ = 0;   // in the last round
  double next_check_ = 0;
  double dual_objective_ = 0;
  double travelled_ = 0, repaired_ = 0;  // how far `a` has moved without an exact gradient update
};

}  // namespace structsvm
