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
  // It accepts violations of `slack` times a typical margin, beyond what rounding causes.
  bool solve(Index step_limit, double slack = 1e-11) {
    slack_ = slack;
    Indices start;
    for (const Index j : all_) {
      if (dual_.is_free(j, point_.a[j])) start.push_back(j);
    }
    if (length(start) > FreeSet::kCapacity) return false;
    for (const Index j : start) is_free_[j] = 1;

    double previous_error = kInfinity;
    for (int idle = 0, round = 1; steps_ < step_limit; ++round) {
      measure();
      // Once nothing can enter, steps only refine, and they end when rounding stops them helping.
      const bool stuck = error_ > previous_error / 2 && (error_ < 100 || ++idle > 30);
      if (violators_.empty() && (error_ <= 1 || stuck)) {
        // Updates round in proportion to the distance covered, a fresh product to the size of a.
        if (travelled_ <= 2 * point_.a.lpNorm<1>()) return true;
        dual_.refresh(all_, point_);
        travelled_ = 0;
        continue;
      }
      // At a degenerate optimum, variables can come and go for ever while only the multipliers
      // move.
      if (round % 128 == 0 && certify(dual_, point_).gap < 1e-13) {
        dual_.refresh(all_, point_);
        return true;
      }
      previous_error = violators_.empty() ? error_ : kInfinity;
      if (free_.size() >= FreeSet::kCapacity) break;
      if (steps_ == 0) free_.assign(start);
      free_.set_slopes(gather(slopes_, free_.variables()));
      if (steps_ > 0 || error_ <= 1) admit();
      minimise_on_free_set();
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
        slack_ * dual_.typical_margin() + 4e-16 * dual_.largest_diagonal() * a.lpNorm<1>();
    residual_ = dual_.residual(a);
    const VectorXd pulled = point_.multipliers + free_.weights().cwiseProduct(residual_);
    error_ = residual_.lpNorm<Eigen::Infinity>() / residual_tolerance(dual_, a);
    slopes_ = dual_.slopes(point_.gradient, pulled);
    double worst_free = 0;
    violators_.resize(dual_.size());
    Index count = 0;
    for (const Index j : all_) {
      const double pressure = a[j] == dual_.lower[j] ? -slopes_[j] : slopes_[j];
      worst_free = std::max(worst_free, std::abs(slopes_[j]) * is_free_[j]);
      violators_[count].index = j;
      count += Index{is_free_[j] == 0} & Index{pressure > tolerance};
    }
    violators_.resize(count);
    error_ = std::max(error_, worst_free / tolerance);
  }

  void admit() {
    const Index count =
        std::min(length(violators_), 24 * (1 + std::min<Index>(3, free_.size() / 400)));
    if (count == 0) return;
    for (auto& [rank, j] : violators_) rank = -slopes_[j] * slopes_[j] / free_.diagonal()[j];
    keep_least(violators_, count);
    std::sort(violators_.begin(), violators_.end(),
              [](Ranked x, Ranked y) { return x.key < y.key; });
    Indices candidates(count);
    for (Index k = 0; k < count; ++k) candidates[k] = violators_[k].index;
    free_.append(candidates, gather(slopes_, candidates), true);
    for (const Index j : free_.variables()) is_free_[j] = 1;
  }

  void minimise_on_free_set() {
    VectorXd& a = point_.a;
    const VectorXd before = a;
    // The free variables' values and bounds, in the order of the factor.
    Eigen::ArrayX3d box(free_.size(), 3);
    box << gather(a, free_.variables()), gather(dual_.lower, free_.variables()),
        gather(dual_.upper, free_.variables());
    for (Index blocker = 0; blocker >= 0; ++steps_) {
      if (free_.size() > 200) dual_.team().poll();
      const FreeSet::Step step = free_.step(residual_);
      const auto pace = step.direction.array();
      auto value = box.col(0).head(free_.size());
      const auto lower = box.col(1).head(free_.size()), upper = box.col(2).head(free_.size());
      double fraction = 1;
      std::tie(fraction, blocker) = first_bound(pace, upper - value, value - lower);
      value = (value + fraction * pace).cwiseMax(lower).cwiseMin(upper);
      if (blocker < 0) {
        point_.multipliers += step.multipliers;
        continue;
      }
      const Index j = free_.variables()[blocker];
      a[j] = pace[blocker] > 0 ? upper[blocker] : lower[blocker];
      is_free_[j] = 0;
      for (auto column : box.colwise()) {
        std::copy(&column[blocker] + 1, column.data() + free_.size(), &column[blocker]);
      }
      residual_ += fraction * free_.residual_change(step, residual_);
      free_.advance(step, fraction);
      free_.remove(blocker);
    }
    for (Index k = 0; k < free_.size(); ++k) a[free_.variables()[k]] = box(k, 0);
    travelled_ += (a - before).lpNorm<1>();
    dual_.add_product<double>(all_, all_, a - before, point_.gradient);
  }

  // How much of the step fits within the bounds, and the place of the variable that stops it.
  // Among those that stop it at once, the one that wants to move most goes first.
  template <class Pace, class Above, class Below>
  static std::pair<double, Index> first_bound(const Pace& pace, const Above& above,
                                              const Below& below) {
    const Eigen::ArrayXd urgency = (pace / (above + 1e-200)).cwiseMax(-pace / (below + 1e-200));
    if (urgency.size() == 0 || !(urgency.maxCoeff() > 1)) return {1, -1};
    Index blocker = 0;
    const double fraction = 1 / urgency.maxCoeff(&blocker);
    return {fraction < 1e-100 ? 0 : fraction, blocker};
  }

  const Dual& dual_;
  Iterate& point_;
  FreeSet free_;
  Indices all_;
  std::vector<char> is_free_;
  VectorXd slopes_, residual_;
  std::vector<Ranked> violators_;
  double slack_ = 0, error_ = 0, travelled_ = 0;
  Index steps_ = 0;
};

}  // namespace structsvm
