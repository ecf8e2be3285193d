// Chooses between the two solvers, or chains them.
#pragma once

#include <cstdint>

#include "solvers/active_set.hpp"
#include "solvers/coordinate.hpp"
#include "solvers/linear_newton.hpp"
#include "solvers/linear_sweeps.hpp"

namespace structsvm {

enum class Method : std::uint8_t { automatic, coordinate, active_set };

struct Settings {
  double tolerance = 1e-4;
  Method method = Method::automatic;
};

struct Solution {
  Iterate point;
  Certificate certificate;
  Index coordinate_steps = 0, active_set_steps = 0;
};

namespace detail {

inline void finish_exactly(const Dual& dual, double tolerance, Solution& solution) {
  // The last digits matter only where the objective is tiny beside C.
  for (const double slack : {1e-11, 1e-15}) {
    ActiveSetSolver solver(dual, solution.point);
    const bool finished = solver.solve(20'000 + 100 * dual.size(), slack);
    if (!finished) restore_feasibility(dual, solution.point.a);
    if (!finished || slack < 1e-11) dual.refresh(all_of(dual.size()), solution.point);
    solution.active_set_steps += solver.steps();
    solution.certificate = certify(dual, solution.point);
    if (!finished || solution.certificate.gap <= tolerance) return;
    dual.refresh(all_of(dual.size()), solution.point);
  }
}

// Returns false on a handover.
inline bool descend(const Dual& dual, double tolerance, const CoordinateSolver::Handover& handover,
                    Solution& solution) {
  CoordinateSolver solver(dual, solution.point);
  const std::optional<Certificate> certificate = solver.solve(tolerance, handover);
  solution.coordinate_steps += solver.steps();
  if (certificate) solution.certificate = *certificate;
  return certificate.has_value();
}

// The rough cost of an exact finish, in the coordinate solver's units of work: a factorisation, and
// a step for a share of the free variables.
inline double finish_cost(const Dual& dual, Index free) {
  if (free > FreeSet::kCapacity || dual.equalities() > FreeSet::kMostEqualities) return kInfinity;
  const auto order = static_cast<double>(free), equalities = static_cast<double>(dual.equalities());
  return order * order * (0.1 * order + 0.02 * equalities * equalities);
}

constexpr double kQuickFinish = 2e9;  // a fraction of a second

inline bool finish_is_quick(const Dual& dual, Index free) {
  return finish_cost(dual, free) < kQuickFinish;
}

inline Index free_count(const Dual& dual, const VectorXd& a) {
  return (a.array() > dual.lower.array() && a.array() < dual.upper.array()).count();
}

// Coordinate descent finds most of the free set quickly, and may then crawl. So it hands over once
// it has cost as much as the exact finish would, or early where that finish is certain to follow.
inline bool hand_over(const Dual& dual, const CoordinateSolver::Progress& progress) {
  const bool certain = !dual.bounded() && finish_is_quick(dual, progress.free);
  const auto size = static_cast<double>(dual.size());
  const double passes = 2 * size * size + 1e6;  // the finish visits every variable many times
  return progress.steps > 2 * dual.size() &&
         progress.work > finish_cost(dual, progress.free) / (certain ? 4 : 1) + passes;
}

// The functions are within sqrt(2 gap) of the optimal ones. Where they are nearly constant, a gap
// that is small beside the objective still leaves their signs in doubt.
inline bool signs_in_doubt(const Dual& dual, const Solution& solution) {
  const Certificate& found = solution.certificate;
  const bool doubt = !dual.bounded() || found.gap * found.objective > 0.005 * found.norm;
  return doubt && finish_is_quick(dual, free_count(dual, solution.point.a));
}

inline bool has_linear_start(const Dual& dual) {
  return dual.terms.size() == 1 && dual.terms.front().gram->features() != nullptr &&
         dual.size() > 2000;
}

inline Iterate linear_start(const Dual& dual, double tolerance) {
  const Index dimension = dual.terms.front().gram->features()->dimension();
  const bool tall = dimension <= 1000 && dual.size() >= 10 * dimension;
  return tall ? LinearNewton(dual).run(tolerance) : LinearSweeps(dual).run(tolerance);
}

inline void chain(const Dual& dual, double tolerance, bool warm, Solution& solution) {
  // From a neighbour's solution, a small or ill-conditioned problem needs few changes of free set.
  const double cost = finish_cost(dual, free_count(dual, solution.point.a));
  const bool direct = dual.bounded() ? dual.size() <= 1200 && cost < 3e7 : cost < kQuickFinish;
  if (!warm || !direct) {
    const auto handover = [&](const auto& progress) { return hand_over(dual, progress); };
    if (descend(dual, tolerance, handover, solution)) {
      if (solution.certificate.gap <= tolerance && !signs_in_doubt(dual, solution)) return;
      if (finish_cost(dual, free_count(dual, solution.point.a)) == kInfinity) return;
    }
    dual.refresh(all_of(dual.size()), solution.point);
  }
  finish_exactly(dual, tolerance, solution);
  if (solution.certificate.gap <= tolerance) return;

  // The free set has outgrown the factor, or rounding has the last word.
  Solution other = solution;
  const auto give_up = [&](const auto& progress) {
    return progress.free < FreeSet::kCapacity / 2 && progress.steps > 100'000 + 100 * dual.size();
  };
  if (descend(dual, tolerance, give_up, other) &&
      other.certificate.gap < solution.certificate.gap) {
    solution = std::move(other);
  }
}

}  // namespace detail

// `start` may be empty. Otherwise its `a` lies within the bounds, and its gradient is not read.
inline Solution solve(const Dual& dual, const Settings& settings, const Iterate& start = {}) {
  Solution solution{dual.origin(), {}};
  Iterate& point = solution.point;
  const bool warm = start.a.size() > 0 && !start.a.isZero(0);
  if (settings.method == Method::automatic && detail::has_linear_start(dual)) {
    point = detail::linear_start(dual, settings.tolerance);
    point.gradient.resize(dual.size());
    dual.refresh(all_of(dual.size()), point);
    solution.certificate = certify(dual, point);
    if (solution.certificate.gap <= settings.tolerance) return solution;
  } else if (warm) {
    point.a = start.a;
    point.multipliers = start.multipliers;
    dual.refresh(all_of(dual.size()), point);
  } else if (dual.equalities() > 1) {
    // Intercepts alone may meet every margin, and an objective of zero has no relative gap.
    solution.certificate = certify(dual, point);
    if (solution.certificate.gap == 0) return solution;
  }

  if (settings.method == Method::coordinate) {
    detail::descend(dual, settings.tolerance, {}, solution);
  } else if (settings.method == Method::active_set) {
    detail::finish_exactly(dual, settings.tolerance, solution);
  } else {
    detail::chain(dual, settings.tolerance, warm, solution);
  }
  return solution;
}

}  // namespace structsvm
