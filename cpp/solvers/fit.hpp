// What a solve is asked for, and what it gives.
#pragma once

#include "solvers/certificate.hpp"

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

struct Solution {
  Iterate point;
  Certificate certificate;
  Index coordinate_steps = 0, splitting_steps = 0, active_set_steps = 0;
};

// A solution with what it was solved for, so that it can start another.
struct Fit {
  Penalties penalties;
  Solution solution;
};

}  // namespace structsvm
