// Chooses between the two solvers, or chains them.
#pragma once

#include <cstdint>

#include "solvers/active_set.hpp"
#include "solvers/coordinate.hpp"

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

inline void finish_exactly(const Dual& dual, Solution& solution) {
  ActiveSetSolver solver(dual, solution.point);
  if (!solver.solve(20'000 + 100 * dual.size())) {
    restore_feasibility(dual, solution.point);
    dual.refresh(all_of(dual.size()), solution.point);
  }
  solution.active_set_steps += solver.steps();
  solution.certificate = certify(dual, solution.point);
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

}  // namespace detail

// `start` may be empty. Otherwise its `a` lies within the bounds, and its gradient is not read.
inline Solution solve(const Dual& dual, const Settings& settings, const Iterate& start = {}) {
  Solution solution{dual.origin(), {}};
  Iterate& point = solution.point;
  const bool warm = start.a.size() > 0 && !start.a.isZero(0);
  if (warm) {
    point.a = start.a;
    point.multipliers = start.multipliers;
    dual.refresh(all_of(dual.size()), point);
  } else {
    solution.certificate = certify(dual, point);
    if (solution.certificate.gap == 0) return solution;
  }

  if (settings.method == Method::coordinate) {
    detail::descend(dual, settings.tolerance, {}, solution);
  } else if (settings.method == Method::active_set || (warm && knob("WARM_AS", 0))) {
    detail::finish_exactly(dual, solution);
  } else {
    const bool exact = !dual.bounded() && knob("EXACT", 1);
    const auto handover = [&](const CoordinateSolver::Progress& progress) {
      const auto free = static_cast<double>(progress.free + dual.equalities());
      if (progress.free > FreeSet::kCapacity) return false;
      if (progress.gap < knob("HG", 0)) return true;
      return static_cast<double>(progress.steps) > knob("HN", 10) * static_cast<double>(dual.size()) + free * free * free / knob("HF", 3000);
    };
    const bool finished = detail::descend(dual, settings.tolerance, handover, solution);
    if (!finished || exact || solution.certificate.gap > settings.tolerance) {
      dual.refresh(all_of(dual.size()), point);
      detail::finish_exactly(dual, solution);
    }
  }
  return solution;
}

}  // namespace structsvm
