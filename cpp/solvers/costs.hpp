// Which solver is likely to be quicker from where a solve stands.
#pragma once

#include "solvers/coordinate.hpp"
#include "solvers/free_set.hpp"
#include "solvers/splitting.hpp"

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

// A descent that is nearly there gets longer to arrive.
inline double patience(const CoordinateSolver::Progress& progress) {
  return progress.shortfall < 30 ? 3 : 1;
}

// Coordinate descent finds most of the free set quickly, and may then crawl. So it hands over once
// it has cost as much as the exact finish would, or early where that finish is certain to follow.
inline bool time_to_finish(const Dual& dual, const CoordinateSolver::Progress& progress) {
  const double cost = finish_cost(dual, progress.free);
  const bool certain = !dual.bounded() && cost < kQuickFinish;
  const auto size = static_cast<double>(dual.size());
  const double passes = 2 * size * size + 1e6;  // the finish visits every variable many times
  return progress.steps > 2 * dual.size() &&
         progress.work > cost * (certain ? 0.25 : patience(progress)) + passes;
}

// The cost of splitting is that of a few factorisations and a few hundred steps. Descent slows with
// the number of free variables in a row, so the more there are or may be, the sooner it gives way.
inline bool time_to_split(const Dual& dual, const CoordinateSolver::Progress& progress) {
  if (progress.rows > Splitting::kMostRows) return false;
  const auto rows = static_cast<double>(progress.rows), free = static_cast<double>(progress.free);
  const auto channels = static_cast<double>(dual.channels());
  const double cost = rows * (rows * (0.25 * rows + 100 + 8 * channels) + 3000 * channels);
  const double crowding = std::max({1.0, free / (2 * rows), channels / 5});
  return progress.work * std::pow(crowding, 3) > patience(progress) * cost;
}

}  // namespace structsvm
