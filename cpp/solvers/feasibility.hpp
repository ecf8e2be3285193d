// Brings a nearly feasible point onto A a = 0, by coordinate descent on |A a|^2.
#pragma once

#include <algorithm>
#include <cmath>

#include "solvers/dual.hpp"

namespace structsvm {

// What is left of A a that rounding can account for.
inline double residual_tolerance(const Dual& dual, const VectorXd& a) {
  return 1e-14 * a.lpNorm<1>() + 1e-16 * dual.typical_bound();
}

// Free variables absorb the residual if they can, since moving them costs nothing at first order.
// The rest is taken back from the moves that led here: `feasible` holds the values that `variables`
// had at a feasible point.
inline void restore_feasibility(const Dual& dual, const Indices& variables,
                                const VectorXd& feasible, VectorXd& a, VectorXd& residual) {
  const double tolerance = residual_tolerance(dual, a);
  for (int pass = 0; pass < 300 && residual.lpNorm<Eigen::Infinity>() > tolerance; ++pass) {
    bool moved = false;
    for (Index k = 0; k < length(variables); ++k) {
      const Index j = variables[k];
      const bool free = dual.is_free(j, a[j]);
      if (!free && pass < 30) continue;
      double norm = 0;
      dual.for_each_equality(j, [&](Index, double value) { norm += value * value; });
      const double step = -dual.pull(j, residual) / norm;
      if (!(std::abs(step) > tolerance / 64)) continue;
      const double value =
          free ? std::clamp(a[j] + step, dual.lower[j], dual.upper[j])
               : std::clamp(a[j] + step, std::min(a[j], feasible[k]), std::max(a[j], feasible[k]));
      moved = moved || value != a[j];
      dual.push(j, value - a[j], residual);
      a[j] = value;
    }
    if (!moved && pass >= 30) return;
    if (!moved) pass = 29;
  }
}

inline void restore_feasibility(const Dual& dual, VectorXd& a) {
  VectorXd residual = dual.residual(a);
  restore_feasibility(dual, all_of(dual.size()), VectorXd::Zero(dual.size()), a, residual);
}

}  // namespace structsvm
