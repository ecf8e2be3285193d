// The best intercepts for given functions, and a definite choice where the best is not unique.
#pragma once

#include <algorithm>
#include <cmath>

#include "solvers/dual.hpp"
#include "support/select.hpp"

namespace structsvm {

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
    auto [low, surplus] = first_reaching(-derivative_ - rounding);
    double high = low;
    if (surplus < 2 * rounding) high = first_reaching(-derivative_ + rounding).key;
    if (total_ == 0) high = kInfinity;
    if (floor_ > ceiling_) return 0;
    low = std::clamp(low, floor_, ceiling_);
    high = std::clamp(high, floor_, ceiling_);
    if (std::isfinite(low)) return std::isfinite(high) ? (low + high) / 2 : low;
    return std::isfinite(high) ? high : 0;
  }

 private:
  struct Kink {
    double key, jump;
  };

  // The first kink at which the jumps so far add up to `level`, and by how much they pass it.
  Quantile first_reaching(double level) {
    if (level <= 0) return {-kInfinity, -level};
    return select(kinks_, level, [](Kink kink) { return kink.jump; });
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

// For a function with several outputs, whose loadings are orthonormal contrasts of the channels.
// Each channel's slopes can shift within an interval at no cost, as long as the shifts sum to zero.
// This takes the shifts that are nearest to the intervals' middles, or to their ends if they have
// only one.
inline void centre_contrasts(const Dual& dual, const VectorXd& a, VectorXd& intercepts,
                             VectorXd& slopes) {
  Eigen::ArrayXd low = Eigen::ArrayXd::Constant(dual.channels(), -kInfinity), high = -low;
  for (Index j = 0; j < dual.size(); ++j) {
    const Index c = dual.channel[j];
    const double rounding = 1e-8 * dual.upper[j];
    if (a[j] < dual.upper[j] - rounding) low[c] = std::max(low[c], std::min(0.0, -slopes[j]));
    if (a[j] > rounding) high[c] = std::min(high[c], std::max(0.0, -slopes[j]));
  }
  if ((high - low > 1e-9).count() < 2) return;
  const auto finite_or = [](const Eigen::ArrayXd& x,
                            const Eigen::ArrayXd& other) -> Eigen::ArrayXd {
    return x.isFinite().select(x, other.isFinite().select(other, 0));
  };
  const Eigen::ArrayXd middle = (finite_or(low, high) + finite_or(high, low)) / 2;
  const auto shifts = [&](double t) -> VectorXd {
    return (middle + t).cwiseMax(low).cwiseMin(high);
  };
  double right = middle.abs().sum(), left = -right;
  for (int halving = 0; halving < 60; ++halving) {
    (shifts((left + right) / 2).sum() < 0 ? left : right) = (left + right) / 2;
  }
  const VectorXd change = dual.terms.front().loadings.transpose() * shifts(right);
  intercepts += change;
  slopes = dual.slopes(slopes, change);
}

}  // namespace structsvm
