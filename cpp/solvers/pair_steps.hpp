// Minimises over a working set, two coordinates at a time.
//
// The equalities are handled by the method of multipliers, so the objective is the augmented
// Lagrangian, with Hessian M = H + A'SA. The first coordinate of a step is the worst violator. The
// second is the one that gains most once the first is eliminated. For a stiff S and one equality
// that is the second-order rule of Fan, Chen and Lin (2005), but it needs no special form of A.
//
// Variables are scaled so that M has a unit diagonal.
#pragma once

#include <algorithm>
#include <cmath>

#include "solvers/feasibility.hpp"
#include "solvers/hessian_block.hpp"

namespace structsvm {

template <class T>
class PairSteps {
 public:
  // It works on the block's variables. `residual` is A a.
  PairSteps(const Dual& dual, HessianBlock<T>& block, Iterate& point, VectorXd& residual)
      : dual_(dual), block_(block), point_(point), residual_(residual) {}

  // Runs until the worst violation has fallen by the factor `reduction`, and returns the number of
  // steps. It goes from one feasible point to another. Of the gradient, it updates only the entries
  // of its own variables.
  Index run(double reduction, Index limit) {
    load();
    Index steps = 0;
    auto [first, worst] = move(0, 0, 0, 0);
    const double tolerance = reduction * worst;
    while (steps < limit) {
      const Index before = steps;
      for (; worst > tolerance && steps - before < kStepsPerRound; ++steps) {
        std::tie(first, worst) = step(first);
      }
      const double pull = update_multipliers();
      std::tie(first, worst) = move(0, 0, 0, 0);
      if (worst <= tolerance && pull <= tolerance) break;
      steps += 4;  // about what the update cost
      dual_.team().poll();
    }
    finish();
    return steps;
  }

 private:
  using Pack = simd::Pack<T>;
  static constexpr Index kLanes = simd::kLanes<T>;
  static constexpr Index kStepsPerRound = 64;
  static constexpr T kLeastCurvature = 8 * std::numeric_limits<T>::epsilon();

  // A variable within its bounds. It is `scale` times the scaled variable, and `unit` is 1 /
  // `scale`.
  struct Box {
    double value, lower, upper, scale, unit;

    double clip(double step) const {
      return std::min(std::max(step, (lower - value) * unit), (upper - value) * unit);
    }
  };

  void load() {
    boxes_.resize(block_.size());
    for (Vector<T>* values : {&slopes_, &rises_, &falls_}) values->setZero(block_.padded_size());
    for (Index k = 0; k < block_.size(); ++k) {
      const Index j = block_.variables()[k];
      const double scale = block_.scale()[j];
      boxes_[k] = {point_.a[j], dual_.lower[j], dual_.upper[j], scale, 1 / scale};
      slopes_[k] = static_cast<T>(scale * dual_.slope(j, point_));
      mark_directions(k);
    }
  }

  // Hands back the values, made feasible, and the gradient that the slopes imply.
  void finish() {
    const Indices& variables = block_.variables();
    for (Index k = 0; k < block_.size(); ++k) point_.a[variables[k]] = boxes_[k].value;
    const auto cost = [&](Index k) { return std::abs(slopes_[k]) * boxes_[k].unit; };
    VectorXd repaired = residual_;
    restore_feasibility(dual_, variables, cost, point_.a, repaired);
    for (Index k = 0; k < block_.size(); ++k) {
      const double change = point_.a[variables[k]] - boxes_[k].value;
      if (change == 0) continue;
      record(k, change);
      move(k, static_cast<T>(change * boxes_[k].unit), k, 0);
    }
    const VectorXd pulls = dual_.pulls(point_.multipliers);
    for (Index k = 0; k < block_.size(); ++k) {
      point_.gradient[variables[k]] = slopes_[k] * boxes_[k].unit - pulls[dual_.kind(variables[k])];
    }
  }

  void mark_directions(Index k) {
    const Box& box = boxes_[k];
    rises_[k] = -static_cast<T>(box.value < box.upper);
    falls_[k] = static_cast<T>(box.value > box.lower);
  }

  static Pack violations(Pack slopes, const T* rises, const T* falls) {
    return simd::max(slopes * simd::load(rises), slopes * simd::load(falls));
  }

  std::pair<Index, T> step(Index i) {
    const Index j = partner(i);
    const double correlation = block_.column(i)[j];
    const double slope_i = slopes_[i], slope_j = slopes_[j];
    const Box &box_i = boxes_[i], &box_j = boxes_[j];
    // Clipping j, then i, then j solves a quadratic on a rectangle.
    double step_j = 0;
    if (j != i) {
      const double curvature = std::max<double>(1 - correlation * correlation, kLeastCurvature);
      step_j = box_j.clip((correlation * slope_i - slope_j) / curvature);
    }
    const double free_i = -slope_i - correlation * step_j;
    double step_i = box_i.clip(free_i);
    if (j != i && step_i != free_i) step_j = box_j.clip(-slope_j - correlation * step_i);
    // Overshooting a step that meets no bound hastens ill-conditioned problems, as it does in SOR.
    // It slows the others, whose pairs are hardly correlated.
    const double stretch = std::clamp(0.85 + std::abs(correlation), 1.0, 1.7);
    const double long_i = stretch * step_i, long_j = stretch * step_j;
    if (box_i.clip(long_i) == long_i && box_j.clip(long_j) == long_j) {
      step_i = long_i;
      step_j = long_j;
    }
    commit(i, step_i);
    if (j != i) commit(j, step_j);
    return move(i, static_cast<T>(step_i), j, static_cast<T>(step_j));
  }

  Index partner(Index i) {
    const T *correlations = block_.column(i), *slopes = slopes_.data();
    const T *rises = rises_.data(), *falls = falls_.data(), slope = slopes[i];
    const Pack least = simd::broadcast(kLeastCurvature);
    simd::ArgMax<T> best;
    for (Index k = 0; k < slopes_.size(); k += kLanes) {
      const Pack correlation = simd::load(correlations + k);
      const Pack eliminated = simd::load(slopes + k) - correlation * slope;
      const Pack pull = simd::max(violations(eliminated, rises + k, falls + k), Pack{});
      best.push(simd::rough_ratio(pull * pull, simd::max(T{1} - correlation * correlation, least)));
    }
    const auto [j, gain] = best.result();
    return gain > 0 ? j : i;
  }

  void commit(Index k, double step) {
    Box& box = boxes_[k];
    const double before = box.value, change = step * box.scale;
    const double rounding = 1e-14 * std::abs(change);
    double value = before + change;
    if (value <= box.lower + rounding) value = box.lower;
    if (value >= box.upper - rounding) value = box.upper;
    box.value = value;
    mark_directions(k);
    record(k, value - before);
  }

  void record(Index k, double change) const {
    dual_.for_each_equality(block_.variables()[k], [&](Index e, double entry) {
      residual_[e] += entry * change;
      point_.multipliers[e] += block_.weights()[e] * entry * change;
    });
  }

  // Updates the slopes for a step in two coordinates, and finds the worst violator.
  std::pair<Index, T> move(Index i, T step_i, Index j, T step_j) {
    const T *column_i = block_.column(i), *column_j = block_.column(j);
    const T *rises = rises_.data(), *falls = falls_.data();
    T* slopes = slopes_.data();
    simd::ArgMax<T> worst;
    for (Index k = 0, size = slopes_.size(); k < size; k += kLanes) {
      const Pack moved = simd::load(slopes + k) + step_i * simd::load(column_i + k) +
                         step_j * simd::load(column_j + k);
      simd::store(slopes + k, moved);
      worst.push(violations(moved, rises + k, falls + k));
    }
    return worst.result();
  }

  // Returns about how much it would disturb the slopes to remove the residual, in their units.
  double update_multipliers() {
    double largest = 0;
    for (Index k = 0; k < length(block_.equalities()); ++k) {
      const Index e = block_.equalities()[k];
      const double change = block_.weights()[e] * residual_[e];
      point_.multipliers[e] += change;
      block_.add_constraint(k, static_cast<T>(change), slopes_.data());
      largest = std::max(largest, std::abs(residual_[e]) * std::sqrt(dual_.stiffness()[e]));
    }
    return largest;
  }

  const Dual& dual_;
  HessianBlock<T>& block_;
  Iterate& point_;
  VectorXd& residual_;
  std::vector<Box> boxes_;
  // A slope times its entry of `rises_` or `falls_` is positive if moving that way gains.
  Vector<T> slopes_, rises_, falls_;
};

}  // namespace structsvm
