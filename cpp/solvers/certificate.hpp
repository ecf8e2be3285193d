// The primal point that a dual point stands for, its objective, and the gap between the two.
//
// With slopes h = H a + p + A' intercepts, the primal objective is
//
//     1/2 a'Ha - sum_j min(lower_j h_j, upper_j h_j),
//
// and if A a = 0 it exceeds the dual's by  sum_j a_j h_j - min(lower_j h_j, upper_j h_j).
// That sum has no negative term, so a small gap is not lost to cancellation.
#pragma once

#include <algorithm>
#include <cmath>

#include "solvers/feasibility.hpp"

namespace structsvm {

struct Certificate {
  VectorXd intercepts;
  // The primal point is the dual's coefficients times this. With a large C, widening every margin
  // by a hair is far cheaper than paying for the margins that are missed by a hair.
  double inflation = 1;
  double objective = kInfinity;
  double gap = 1;   // relative to the objective
  double norm = 0;  // a'Ha, the squared norm of the functions
};

// Variable j's share of the gap. With no upper bound, a negative slope is the caller's to mend.
inline double gap_share(const Dual& dual, Index j, double value, double slope) {
  const double missed = dual.upper[j] < kInfinity ? (value - dual.upper[j]) * slope : 0;
  return std::max((value - dual.lower[j]) * slope, missed);
}

// The least relative inflation that carries variable j's row out to its margin, if any does.
inline double shortfall(const Dual& dual, Index j, double value, double slope) {
  const bool curable = slope < 0 && value < dual.upper[j] && slope > dual.linear[j];
  return curable ? -slope / (slope - dual.linear[j]) : 0;
}

// The gap as a function of one intercept: convex and piecewise linear.
class InterceptLine {
 public:
  explicit InterceptLine(double residual) : derivative_(-residual) {}

  // `lower` and `upper` are the bounds less the variable's value.
  void add(double coefficient, double slope, double lower, double upper) {
    if (std::isnan(slope)) return;
    const double crossing = -slope / coefficient;
    if (upper == kInfinity) {
      derivative_ -= lower * coefficient;
      total_ -= lower * std::abs(coefficient);
      if (coefficient > 0) floor_ = std::max(floor_, crossing);
      if (coefficient < 0) ceiling_ = std::min(ceiling_, crossing);
    } else if (upper > lower) {
      derivative_ -= (coefficient > 0 ? upper : lower) * coefficient;
      kinks_.push_back({crossing, (upper - lower) * std::abs(coefficient)});
      total_ += kinks_.back().jump;
    }
  }

  // The middle of the interval of minimisers, or its end if it has only one.
  double best_shift() {
    const double rounding = 1e-12 * total_;
    double low = first_reaching(-derivative_ - rounding);
    double high = first_reaching(-derivative_ + rounding);
    if (total_ == 0) high = kInfinity;
    if (floor_ > ceiling_) return 0;
    low = std::clamp(low, floor_, ceiling_);
    high = std::clamp(high, floor_, ceiling_);
    if (std::isfinite(low)) return std::isfinite(high) ? (low + high) / 2 : low;
    return std::isfinite(high) ? high : 0;
  }

 private:
  struct Kink {
    double at, jump;
  };

  // The first kink at which the jumps so far add up to `level`, by quickselect.
  double first_reaching(double level) {
    if (level <= 0) return -kInfinity;
    double found = kInfinity;
    auto begin = kinks_.begin(), end = kinks_.end();
    while (begin != end) {
      const auto middle = begin + (end - begin) / 2;
      std::nth_element(begin, middle, end, [](Kink a, Kink b) { return a.at < b.at; });
      double sum = 0;
      for (auto kink = begin; kink <= middle; ++kink) sum += kink->jump;
      if (sum >= level) {
        found = middle->at;
        end = middle;
      } else {
        level -= sum;
        begin = middle + 1;
      }
    }
    return found;
  }

  std::vector<Kink> kinks_;
  double derivative_;  // left of every kink
  double total_ = 0, floor_ = -kInfinity, ceiling_ = kInfinity;
};

// Moves each intercept to its best value. Later terms go first: theirs are the intercepts that can
// lift every slope that has no upper bound to zero, which makes the primal point feasible.
// Variables whose slope is NaN have no say.
inline void settle_intercepts(const Dual& dual, const VectorXd& a, const VectorXd& residual,
                              VectorXd& intercepts, VectorXd& slopes) {
  for (Index e = dual.equalities() - 1; e >= 0; --e) {
    // The common case after the exact solver: a free variable on its margin has pinned it already.
    bool pinned = false;
    dual.for_each_member(e, [&](Index j, double) {
      const double clearance = std::min(a[j] - dual.lower[j], dual.upper[j] - a[j]);
      pinned |= (clearance > 1e-6 * dual.upper[j]) &
                (std::abs(slopes[j]) < 1e-13 * dual.typical_margin());
    });
    if (pinned) continue;
    InterceptLine line(residual[e]);
    dual.for_each_member(e, [&](Index j, double value) {
      line.add(value, slopes[j], dual.lower[j] - a[j], dual.upper[j] - a[j]);
    });
    const double shift = line.best_shift();
    intercepts[e] += shift;
    dual.for_each_member(e, [&](Index j, double value) { slopes[j] += shift * value; });
  }
}

// `point.gradient` must be exact, except where the slope is positive and a_j = lower_j = 0.
inline Certificate certify(const Dual& dual, const Iterate& point) {
  const VectorXd& a = point.a;
  Certificate result{point.multipliers};
  VectorXd slopes = dual.slopes(point.gradient, point.multipliers);
  const VectorXd residual = dual.residual(a);
  settle_intercepts(dual, a, residual, result.intercepts, slopes);

  const double norm = result.norm = std::max(0.0, a.dot(point.gradient - dual.linear));
  const auto measure = [&](double excess) {
    double gap = excess * excess * norm / 2, loss = 0;
    for (Index j = 0; j < dual.size(); ++j) {
      const double slope = slopes[j] + excess * (slopes[j] - dual.linear[j]);
      gap += gap_share(dual, j, a[j], slope);
      loss += gap_share(dual, j, 0, slope);
    }
    return std::pair{(1 + excess) * (1 + excess) * norm / 2 + loss, gap};
  };
  auto [objective, gap] = measure(0);

  // Only where no margin is a hard constraint, and only if it matters.
  if (gap > 1e-12 * objective && dual.bounded()) {
    double excess = 0;
    for (Index j = 0; j < dual.size(); ++j) {
      excess = std::max(excess, shortfall(dual, j, a[j], slopes[j]));
    }
    excess += 1e-14;
    if (const auto inflated = measure(excess); excess < 0.01 && inflated.first < objective) {
      std::tie(objective, gap) = inflated;
      result.inflation += excess;
      result.intercepts *= result.inflation;
    }
  }

  // An infeasible point proves nothing; a = 0 still proves that the optimum is not negative.
  const bool feasible = residual.lpNorm<Eigen::Infinity>() <= 1e3 * residual_tolerance(dual, a);
  result.objective = objective;
  if (objective <= 0) result.gap = 0;
  if (objective > 0 && feasible) result.gap = std::min(1.0, gap / objective);
  return result;
}

}  // namespace structsvm
