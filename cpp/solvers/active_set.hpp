// A primal active-set method on the dual problem: exact, up to rounding.
//
// It minimises over the free variables, stopping at each bound that it meets to fix that variable.
// At the minimum it frees the worst violators, and so on until there are none. It starts from any
// point within the bounds, feasible or not.
#pragma once

#include <algorithm>
#include <cmath>

#include "solvers/certificate.hpp"
#include "solvers/free_set.hpp"

namespace structsvm {

class ActiveSetSolver {
 public:
  // `point` must have an exact gradient.
  ActiveSetSolver(const Dual& dual, Iterate& point)
      : dual_(dual),
        point_(point),
        free_(dual),
        all_(all_of(dual.size())),
        is_free_(dual.size(), 0) {}

  // Returns false if it ran out of steps or of room. Either way the gradient is exact afterwards.
  bool solve(Index step_limit) {
    Indices start;
    for (const Index j : all_) {
      if (dual_.is_free(j, point_.a[j])) start.push_back(j);
    }
    if (length(start) > FreeSet::kCapacity) return false;
    free_.assign(start);
    for (const Index j : start) is_free_[j] = 1;

    bool exact = true;
    double previous_error = kInfinity;
    for (int idle = 0; steps_ < step_limit;) {
      measure();
      // Once nothing can enter, steps only refine, and they end when rounding stops them helping.
      const bool stuck = error_ > previous_error / 2 && (error_ < 100 || ++idle > 30);
      if (violators_.empty() && (error_ <= 1 || stuck)) {
        if (exact) return true;
        dual_.refresh(all_, point_);
        exact = true;
        continue;
      }
      previous_error = violators_.empty() ? error_ : kInfinity;
      if (free_.size() >= FreeSet::kCapacity) break;
      free_.set_slopes(gather(slopes_, free_.variables()));
      if (steps_ > 0 || error_ <= 1 || knob("FIRST", 0)) admit();
      minimise_on_free_set();
      exact = false;
    }
    dual_.refresh(all_, point_);
    return false;
  }

  Index steps() const { return steps_; }

 private:
  // Finds the slopes of the augmented Lagrangian, the fixed variables that should be freed, and the
  // error on the free set and the equalities as a multiple of what rounding explains.
  void measure() {
    const VectorXd& a = point_.a;
    const double tolerance =
        1e-12 * dual_.typical_margin() + knob("EPS", 4e-16) * dual_.largest_diagonal() * a.lpNorm<1>();
    residual_ = dual_.residual(a);
    const VectorXd pulled = point_.multipliers + free_.weights().cwiseProduct(residual_);
    error_ = residual_.lpNorm<Eigen::Infinity>() / residual_tolerance(dual_, a);
    slopes_.resize(dual_.size());
    violators_.clear();
    for (const Index j : all_) {
      slopes_[j] = point_.gradient[j] + dual_.pull(j, pulled);
      if (is_free_[j] != 0) {
        error_ = std::max(error_, std::abs(slopes_[j]) / tolerance);
      } else if (dual_.violation(j, a[j], slopes_[j]) > tolerance) {
        violators_.emplace_back(-slopes_[j] * slopes_[j] / free_.diagonal()[j], j);
      }
    }
    if (knob("TRACE", 0)) printf("AS steps %ld free %ld violators %ld error %.1e tol %.1e\n", steps_, free_.size(), length(violators_), error_, tolerance);
  }

  void admit() {
    const Index count = std::min(length(violators_), std::min<Index>(96, (Index)knob("B", 12) + free_.size() / 16));
    if (count == 0) return;
    std::partial_sort(violators_.begin(), violators_.begin() + count, violators_.end());
    Indices candidates(count);
    for (Index k = 0; k < count; ++k) candidates[k] = violators_[k].second;
    free_.append(candidates, gather(slopes_, candidates), true);
    for (const Index j : free_.variables()) is_free_[j] = 1;
  }

  void minimise_on_free_set() {
    VectorXd& a = point_.a;
    Indices moved = free_.variables();
    std::sort(moved.begin(), moved.end());
    const VectorXd before = gather(a, moved);
    for (bool blocked = true; blocked; ++steps_) {
      if (free_.size() > 200) dual_.team().poll();
      const FreeSet::Step step = free_.step(residual_);
      const auto [fraction, blocker] = first_bound(step.direction);
      for (Index k = 0; k < free_.size(); ++k) {
        const Index j = free_.variables()[k];
        double value = a[j] + fraction * step.direction[k];
        if (k == blocker) value = step.direction[k] > 0 ? dual_.upper[j] : dual_.lower[j];
        value = std::clamp(value, dual_.lower[j], dual_.upper[j]);
        dual_.push(j, value - a[j], residual_);
        a[j] = value;
      }
      blocked = blocker >= 0;
      if (blocked) {
        free_.advance(step, fraction);
        is_free_[free_.variables()[blocker]] = 0;
        free_.remove(blocker);
      } else {
        point_.multipliers += step.multipliers;
      }
    }
    dual_.add_product<double>(all_, moved, gather(a, moved) - before, point_.gradient);
  }

  // How much of the step fits within the bounds, and the place of the variable that stops it.
  // Among those that stop it at once, the one that wants to move most goes first.
  std::pair<double, Index> first_bound(const VectorXd& direction) const {
    double fraction = 1, speed = 0;
    Index blocker = -1;
    for (Index k = 0; k < free_.size(); ++k) {
      const Index j = free_.variables()[k];
      const double pace = std::abs(direction[k]);
      const double room =
          direction[k] > 0 ? dual_.upper[j] - point_.a[j] : point_.a[j] - dual_.lower[j];
      if (room < fraction * pace || (room == 0 && pace > speed)) {
        fraction = room / pace;
        speed = pace;
        blocker = k;
      }
    }
    return {fraction, blocker};
  }

  const Dual& dual_;
  Iterate& point_;
  FreeSet free_;
  Indices all_;
  std::vector<char> is_free_;
  VectorXd slopes_, residual_;
  std::vector<std::pair<double, Index>> violators_;
  double error_ = 0;
  Index steps_ = 0;
};

}  // namespace structsvm
