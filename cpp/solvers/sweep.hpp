// Solves one problem at many penalties, each from the most similar solution so far.
#pragma once

#include <cmath>

#include "solvers/solve.hpp"

namespace structsvm {

// C multiplies the bounds, and `correction` divides the weight of every term but the first.
struct Penalties {
  double C = 1, correction = 1;
};

inline Problem with_penalties(Problem problem, Penalties penalties) {
  problem.lower *= penalties.C;
  problem.upper *= penalties.C;
  for (Index t = 1; t < length(problem.terms); ++t) problem.terms[t].weight /= penalties.correction;
  return problem;
}

// A solution with what it was solved for, so that it can start another.
struct Fit {
  Penalties penalties;
  Solution solution;
};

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

// `earlier` are fits of a problem with the same variables and bounds, but another kernel or p.
inline std::vector<Fit> sweep(const Problem& unit, const std::vector<Penalties>& grid,
                              const std::vector<Fit>& earlier, const Settings& settings,
                              Team& team) {
  std::vector<Fit> fits;
  fits.reserve(grid.size());
  for (const Penalties& penalties : grid) {
    const Fit* nearest = nullptr;
    double least = kInfinity;
    const auto consider = [&](const Fit& fit, double surcharge) {
      // The correcting function depends on C and its penalty through their ratio alone.
      const double in_C = std::log(penalties.C / fit.penalties.C);
      const double in_ratio = in_C - std::log(penalties.correction / fit.penalties.correction);
      const double distance =
          surcharge + std::abs(in_C) + (unit.terms.size() > 1 ? 2 * std::abs(in_ratio) : 0);
      // From a far smaller or larger C, a cold start is quicker and rounds less.
      if (distance < least && std::abs(in_C) < 5)
        std::tie(least, nearest) = std::pair{distance, &fit};
    };
    for (const Fit& fit : fits) consider(fit, 0);
    for (const Fit& fit : earlier) consider(fit, 10);

    const Dual dual(with_penalties(unit, penalties), team);
    const Iterate start = nearest != nullptr ? rescaled(unit, *nearest, penalties.C) : Iterate{};
    require(nearest == nullptr || start.multipliers.size() == dual.equalities(),
            "the warm start belongs to another problem");
    fits.push_back({penalties, solve(dual, settings, start)});
    fits.back().solution.point.gradient.resize(0);
    team.poll();
  }
  return fits;
}

}  // namespace structsvm
