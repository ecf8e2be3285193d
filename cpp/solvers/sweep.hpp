// Solves one problem at many penalties, each from the solutions so far.
#pragma once

#include "solvers/solve.hpp"
#include "solvers/starts.hpp"

namespace structsvm {

// `earlier` are fits of a problem with the same variables and bounds, but another kernel or p.
inline std::vector<Fit> sweep(const Problem& unit, const std::vector<Penalties>& grid,
                              const std::vector<Fit>& earlier, const Settings& settings,
                              Team& team) {
  Solver solver(settings);
  std::vector<Fit> fits;
  fits.reserve(grid.size());
  for (const Penalties& penalties : grid) {
    const Dual dual(with_penalties(unit, penalties), team);
    fits.push_back(
        {penalties, solver.solve(dual, starts_for(dual, unit, penalties, fits, earlier))});
    fits.back().solution.point.gradient.resize(0);
    team.poll();
  }
  return fits;
}

}  // namespace structsvm
