// Brings a nearly feasible point onto A a = 0, by coordinate descent on |A a|^2.
#pragma once

#include <algorithm>
#include <cmath>

#include "solvers/dual.hpp"

namespace structsvm {

// What is left of A a that rounding can account for.
inline double residual_tolerance(const Dual& dual, const VectorXd& a) {
  const double reach = dual.typical_margin() / dual.largest_diagonal();
  return 1e-14 * a.lpNorm<1>() + 1e-16 * std::min(dual.typical_bound(), reach);
}

// Returns whether moving `variables`, the earliest most, was enough.
inline bool absorb_residual(const Dual& dual, const Indices& variables, VectorXd& a,
                            VectorXd& residual) {
  const double tolerance = residual_tolerance(dual, a);
  bool moved = true;
  for (int pass = 0; pass < 200 && moved; ++pass) {
    if (residual.lpNorm<Eigen::Infinity>() <= tolerance) return true;
    moved = false;
    Index visited = 0;
    for (const Index j : variables) {
      if (++visited % 256 == 0 && residual.lpNorm<Eigen::Infinity>() <= tolerance / 64) return true;
      double norm = 0;
      dual.for_each_equality(j, [&](Index, double value) { norm += value * value; });
      const double step = -dual.pull(j, residual) / norm;
      if (!(std::abs(step) > tolerance / 64)) continue;
      const double value = std::clamp(a[j] + step, dual.lower[j], dual.upper[j]);
      moved = moved || value != a[j];
      dual.push(j, value - a[j], residual);
      a[j] = value;
    }
  }
  return false;
}

// Free variables absorb the residual if they can, since moving them costs nothing at first order.
// Failing that, all of `variables` do, in the order of cost(place in `variables`).
template <class Cost>
void restore_feasibility(const Dual& dual, const Indices& variables, const Cost& cost, VectorXd& a,
                         VectorXd& residual) {
  Indices order;
  for (const Index j : variables) {
    if (dual.is_free(j, a[j])) order.push_back(j);
  }
  if (absorb_residual(dual, order, a, residual)) return;
  order = all_of(length(variables));
  std::stable_sort(order.begin(), order.end(), [&](Index k, Index l) { return cost(k) < cost(l); });
  for (Index& place : order) place = variables[place];
  absorb_residual(dual, order, a, residual);
}

// For a point whose slopes are not known: the largest values give way first.
inline void restore_feasibility(const Dual& dual, VectorXd& a) {
  VectorXd residual = dual.residual(a);
  const auto cost = [&](Index j) { return -std::abs(a[j]); };
  restore_feasibility(dual, all_of(dual.size()), cost, a, residual);
}

}  // namespace structsvm
