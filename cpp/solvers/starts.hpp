// Guesses at a solution, from those for neighbouring penalties or kernels.
#pragma once

#include <algorithm>
#include <cmath>

#include "solvers/costs.hpp"
#include "solvers/fit.hpp"

namespace structsvm {

// The most similar of the fits, or none where a cold start would be quicker and round less.
inline const Fit* nearest(const std::vector<Fit>& fits, Penalties penalties, bool corrected) {
  const Fit* found = nullptr;
  double least = kInfinity;
  for (const Fit& fit : fits) {
    // The correcting function depends on C and its penalty through their ratio alone.
    const double in_C = std::log(penalties.C / fit.penalties.C);
    const double in_ratio = in_C - std::log(penalties.correction / fit.penalties.correction);
    const double distance = std::abs(in_C) + (corrected ? 2 * std::abs(in_ratio) : 0);
    if (distance < least && std::abs(in_C) < 5) std::tie(least, found) = std::pair{distance, &fit};
  }
  return found;
}

// The fit's solution, moved to the bounds of another C. What was at a bound stays at it.
inline Iterate rescaled(const Problem& unit, const Fit& fit, double C) {
  Iterate start{fit.solution.point.a, {}, fit.solution.point.multipliers};
  require(start.a.size() == unit.size(), "the warm start belongs to another problem");
  const double old_C = fit.penalties.C;
  // If no variable is at its upper bound, a larger C changes nothing.
  const bool loose =
      C >= old_C && unit.lower.isZero(0) && (start.a.array() < old_C * unit.upper.array()).all();
  for (Index j = 0; j < unit.size() && !loose; ++j) {
    double& value = start.a[j];
    const double lower = C * unit.lower[j], upper = C * unit.upper[j];
    if (value <= old_C * unit.lower[j]) {
      value = lower;
    } else if (value >= old_C * unit.upper[j]) {
      value = upper;
    } else {
      value = std::clamp(value * (C / old_C), lower, upper);
    }
  }
  return start;
}

// `start`, with its free variables carried on to C along the line through two fits. That is exact
// until one of them meets a bound.
inline Iterate extrapolated(const Dual& dual, Iterate start, const Fit& first, const Fit& second,
                            double C) {
  const double reach = (C - second.penalties.C) / (second.penalties.C - first.penalties.C);
  const VectorXd &from = first.solution.point.a, &to = second.solution.point.a;
  for (Index j = 0; j < dual.size(); ++j) {
    if (!dual.is_free(j, start.a[j])) continue;
    start.a[j] = std::clamp(to[j] + reach * (to[j] - from[j]), dual.lower[j], dual.upper[j]);
  }
  restore_feasibility(dual, start.a);
  return start;
}

// The starts worth trying for `dual`, which is `unit` at these penalties. `fits` are those of
// `unit` so far, and `earlier` those of a problem with the same variables, but another kernel or p.
inline std::vector<Iterate> starts_for(const Dual& dual, const Problem& unit, Penalties penalties,
                                       const std::vector<Fit>& fits,
                                       const std::vector<Fit>& earlier) {
  const bool corrected = unit.terms.size() > 1;
  const Fit* own = nearest(fits, penalties, corrected);
  const Fit* other = nearest(earlier, penalties, corrected);
  require(other == nullptr || other->solution.point.multipliers.size() == dual.equalities(),
          "the warm start belongs to another problem");
  if (own == nullptr && other == nullptr) return {};

  std::vector<Iterate> starts{rescaled(unit, own != nullptr ? *own : *other, penalties.C)};
  if (own == nullptr) return starts;
  // With many classes few variables reach their upper bounds, and then C hardly matters.
  if (Splitting::suits(dual) && own->penalties.C < penalties.C)
    starts.push_back(own->solution.point);
  if (finishes_from(dual, starts[0].a)) {
    if (other != nullptr) starts.push_back(rescaled(unit, *other, penalties.C));
  } else if (!corrected && own != fits.data() && own[-1].penalties.C < own->penalties.C / 1.01) {
    starts.push_back(extrapolated(dual, starts[0], own[-1], *own, penalties.C));
  }
  return starts;
}

}  // namespace structsvm
