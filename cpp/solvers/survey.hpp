// How far some of the variables are from the optimum.
#pragma once

#include <algorithm>

#include "solvers/certificate.hpp"

namespace structsvm {

struct Survey {
  VectorXd slopes;  // scaled, one for each variable surveyed
  Index free = 0;
  double violation = 0;  // the worst, scaled
  double gap = 1;        // relative, and as if the other variables added nothing
};

inline Survey survey(const Dual& dual, const Iterate& point, const Indices& variables,
                     const VectorXd& scale, double dual_objective) {
  const VectorXd& a = point.a;
  const VectorXd pulls = dual.pulls(point.multipliers);
  VectorXd slopes(length(variables));
  double gap = 0, worst = 0, rise = 0, mass = 0;
  Index free = 0;
  for (Index k = 0; k < length(variables); ++k) {
    const Index j = variables[k];
    const double slope = point.gradient[j] + pulls[dual.kind(j)];
    const double below = a[j] - dual.lower[j], above = dual.upper[j] - a[j];
    const double up = -slope * static_cast<double>(above > 0);
    const double down = slope * static_cast<double>(below > 0);
    gap += gap_share(dual, j, a[j], slope);
    worst = std::max(worst, scale[j] * std::max(up, down));
    rise = std::max(rise, up);
    mass += below;
    free += Index{below > 0} & Index{above > 0};
    slopes[k] = scale[j] * slope;
  }

  const double objective = std::max(0.0, dual_objective);
  const double excess = rise / dual.typical_margin();
  if (!dual.bounded()) {
    gap += rise * mass;  // the cost of lifting the slacks until they are feasible
  } else if (excess < 0.01) {
    double inflated = excess * excess * objective;
    for (const Index j : variables) {
      const double slope = point.gradient[j] + pulls[dual.kind(j)];
      inflated += gap_share(dual, j, a[j], slope + excess * (slope - dual.linear[j]));
    }
    gap = std::min(gap, inflated);
  }
  return {std::move(slopes), free, worst, gap > 0 ? gap / (objective + gap) : 0};
}

}  // namespace structsvm
