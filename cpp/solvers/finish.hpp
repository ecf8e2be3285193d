// Takes a solution the rest of the way by the active-set method, and certifies it.
#pragma once

#include "solvers/active_set.hpp"
#include "solvers/fit.hpp"

namespace structsvm {

// The point must have an exact gradient, and has one afterwards.
inline void finish_exactly(const Dual& dual, double tolerance, Solution& solution) {
  const Indices all = all_of(dual.size());
  const auto finish = [&](double slack, bool afresh) {
    ActiveSetSolver solver(dual, solution.point);
    const bool finished = solver.solve(20'000 + 100 * dual.size(), slack);
    if (!finished) restore_feasibility(dual, solution.point.a);
    if (!finished || afresh) dual.refresh(all, solution.point);
    solution.active_set_steps += solver.steps();
    solution.certificate = certify(dual, solution.point);
    return finished;
  };
  if (!finish(1e-11, false) || solution.certificate.gap <= tolerance) return;
  // The last digits matter only where the objective is tiny beside C.
  dual.refresh(all, solution.point);
  finish(1e-15, true);
}

}  // namespace structsvm
