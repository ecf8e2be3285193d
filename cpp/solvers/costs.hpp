// Which solver is likely to be quicker from where a solve stands.
#pragma once

#include "solvers/coordinate.hpp"
#include "solvers/free_set.hpp"

namespace structsvm {

// The rough cost of an exact finish, in the coordinate solver's units of work: a factorisation, and
// a step for a share of the free variables.
inline double finish_cost(const Dual& dual, Index free) {
  if (free > FreeSet::kCapacity || dual.equalities() > FreeSet::kMostEqualities) return kInfinity;
  const auto order = static_cast<double>(free), equalities = static_cast<double>(dual.equalities());
  return order * order * (0.1 * order + 0.02 * equalities * equalities);
}

inline double finish_cost(const Dual& dual, const VectorXd& a) {
  return finish_cost(dual,
                     (a.array() > dual.lower.array() && a.array() < dual.upper.array()).count());
}

constexpr double kQuickFinish = 2e9;  // a fraction of a second

// From a neighbour's solution, a small or ill-conditioned problem needs few changes of free set.
inline bool finishes_from(const Dual& dual, const VectorXd& start) {
  const double cost = finish_cost(dual, start);
  return dual.bounded() ? dual.size() <= 1200 && cost < 3e7 : cost < kQuickFinish;
}

// Coordinate descent finds most of the free set quickly, and may then crawl. So it hands over once
// it has cost as much as the exact finish would, or early where that finish is certain to follow.
inline bool time_to_finish(const Dual& dual, const CoordinateSolver::Progress& progress) {
  const double cost = finish_cost(dual, progress.free);
  const bool certain = !dual.bounded() && cost < kQuickFinish;
  const auto size = static_cast<double>(dual.size());
  const double passes = 2 * size * size + 1e6;  // the finish visits every variable many times
  return progress.steps > 2 * dual.size() && progress.work > cost / (certain ? 4 : 1) + passes;
}

}  // namespace structsvm
