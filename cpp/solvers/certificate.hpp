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
#include "solvers/intercepts.hpp"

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

// `point.gradient` must be exact, except where the slope is positive and a_j = lower_j = 0.
inline Certificate certify(const Dual& dual, const Iterate& point) {
  const VectorXd& a = point.a;
  Certificate result{point.multipliers};
  VectorXd slopes = dual.slopes(point.gradient, point.multipliers);
  const VectorXd residual = dual.residual(a);
  settle_intercepts(dual, a, residual, result.intercepts, slopes);
  if (dual.terms.front().outputs() > 1) centre_contrasts(dual, a, result.intercepts, slopes);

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
