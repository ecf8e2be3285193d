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
#include "support/simd.hpp"

namespace structsvm {

template <class T>
class PairSteps {
 public:
  // `scale` is one over the root of the diagonal of M.
  PairSteps(const Dual& dual, const VectorXd& weights, const VectorXd& scale)
      : dual_(dual), weights_(weights), scale_(scale), place_of_(dual.equalities(), -1) {}

  // Runs until the worst violation has fallen by the factor `reduction`, and returns the number of
  // steps. It goes from one feasible point to another, and updates the multipliers and what is left
  // of the residual A a, but not the gradient.
  Index run(const Indices& variables, double reduction, Index limit, Iterate& point,
            VectorXd& residual) {
    load(variables, point);
    Index steps = 0;
    auto [first, worst] = move(0, 0, 0, 0);
    const double tolerance = reduction * worst;
    while (steps < limit) {
      const Index before = steps;
      for (; worst > tolerance && steps - before < kStepsPerRound; ++steps) {
        std::tie(first, worst) = step(first, point, residual);
      }
      const double pull = update_multipliers(point, residual);
      std::tie(first, worst) = move(0, 0, 0, 0);
      if (worst <= tolerance && pull <= tolerance) break;
      steps += 4;  // about what the update cost
      dual_.team().poll();
    }
    for (const Index e : equalities_) place_of_[e] = -1;
    const auto cost = [&](Index k) { return std::abs(slopes_[k]) / scales_[k]; };
    restore_feasibility(dual_, variables, cost, point.a, residual);
    return steps;
  }

 private:
  using Pack = simd::Pack<T>;
  static constexpr Index kLanes = simd::kLanes<T>;
  static constexpr Index kStepsPerRound = 64;
  static constexpr double kRelaxation = 1.5;
  static constexpr T kLeastCurvature = 8 * std::numeric_limits<T>::epsilon();

  void load(const Indices& variables, const Iterate& point) {
    size_ = length(variables);
    variables_ = variables;
    variables_.resize(ceil_div(size_, kLanes) * kLanes, variables.front());
    const Index padded = length(variables_);
    dual_.block(variables, variables_, hessian_);
    ready_.assign(size_, 0);

    for (Vector<T>* values : {&slopes_, &rises_, &falls_, &scales_}) values->setZero(padded);
    equalities_.clear();
    for (Index k = 0; k < size_; ++k) {
      const Index j = variables[k];
      scales_[k] = static_cast<T>(scale_[j]);
      slopes_[k] = static_cast<T>(scale_[j] * dual_.slope(j, point));
      mark_directions(k, point.a[j]);
      dual_.for_each_equality(j, [&](Index e, double) {
        if (place_of_[e] >= 0) return;
        place_of_[e] = length(equalities_);
        equalities_.push_back(e);
      });
    }
    constraints_.setZero(padded, length(equalities_));
    for (Index k = 0; k < size_; ++k) {
      dual_.for_each_equality(variables[k], [&](Index e, double value) {
        constraints_(k, place_of_[e]) = static_cast<T>(value) * scales_[k];
      });
    }
  }

  void mark_directions(Index k, double value) {
    rises_[k] = value < dual_.upper[variables_[k]] ? T{-1} : T{0};
    falls_[k] = value > dual_.lower[variables_[k]] ? T{1} : T{0};
  }

  // Column k of the scaled M. Many are never asked for.
  const T* column(Index k) {
    auto values = hessian_.row(k).transpose();
    if (std::exchange(ready_[k], 1) == 0) {
      values.array() *= scales_[k] * scales_.array();
      dual_.for_each_equality(variables_[k], [&](Index e, double value) {
        values += static_cast<T>(weights_[e] * value) * scales_[k] * constraints_.col(place_of_[e]);
      });
      values[k] = 1;
    }
    return values.data();
  }

  Pack violations(Index k, Pack slopes) const {
    return simd::max(slopes * simd::load(&rises_[k]), slopes * simd::load(&falls_[k]));
  }

  std::pair<Index, T> step(Index i, Iterate& point, VectorXd& residual) {
    const Index j = partner(i);
    const double correlation = column(i)[j];
    const double slope_i = slopes_[i], slope_j = slopes_[j];
    // Clipping j, then i, then j solves a quadratic on a rectangle.
    double step_j = 0;
    if (j != i) {
      const double curvature = std::max<double>(1 - correlation * correlation, kLeastCurvature);
      step_j = clip(j, (correlation * slope_i - slope_j) / curvature, point);
    }
    const double free_i = -slope_i - correlation * step_j;
    double step_i = clip(i, free_i, point);
    if (j != i && step_i != free_i) step_j = clip(j, -slope_j - correlation * step_i, point);
    // Overshooting a step that meets no bound hastens ill-conditioned problems, as it does in SOR.
    const double long_i = kRelaxation * step_i, long_j = kRelaxation * step_j;
    if (clip(i, long_i, point) == long_i && clip(j, long_j, point) == long_j) {
      step_i = long_i;
      step_j = long_j;
    }
    commit(i, step_i, point, residual);
    if (j != i) commit(j, step_j, point, residual);
    return move(i, static_cast<T>(step_i), j, static_cast<T>(step_j));
  }

  Index partner(Index i) {
    const T* correlations = column(i);
    const T slope = slopes_[i];
    const Pack least = simd::broadcast(kLeastCurvature);
    simd::ArgMax<T> best;
    for (Index k = 0; k < slopes_.size(); k += kLanes) {
      const Pack correlation = simd::load(correlations + k);
      const Pack pull =
          simd::max(violations(k, simd::load(&slopes_[k]) - correlation * slope), Pack{});
      best.push(pull * pull / simd::max(T{1} - correlation * correlation, least));
    }
    const auto [j, gain] = best.result();
    return gain > 0 ? j : i;
  }

  double clip(Index k, double step, const Iterate& point) const {
    const Index j = variables_[k];
    const double unit = 1 / scale_[j];
    return std::clamp(step, (dual_.lower[j] - point.a[j]) * unit,
                      (dual_.upper[j] - point.a[j]) * unit);
  }

  void commit(Index k, double step, Iterate& point, VectorXd& residual) {
    const Index j = variables_[k];
    const double before = point.a[j], change = step * scale_[j];
    const double rounding = 1e-14 * std::abs(change);
    double value = before + change;
    if (value <= dual_.lower[j] + rounding) value = dual_.lower[j];
    if (value >= dual_.upper[j] - rounding) value = dual_.upper[j];
    point.a[j] = value;
    mark_directions(k, value);
    dual_.for_each_equality(j, [&](Index e, double entry) {
      residual[e] += entry * (value - before);
      point.multipliers[e] += weights_[e] * entry * (value - before);
    });
  }

  // Updates the slopes for a step in two coordinates, and finds the worst violator.
  std::pair<Index, T> move(Index i, T step_i, Index j, T step_j) {
    const T *column_i = column(i), *column_j = column(j);
    simd::ArgMax<T> worst;
    for (Index k = 0; k < slopes_.size(); k += kLanes) {
      const Pack slopes = simd::load(&slopes_[k]) + step_i * simd::load(column_i + k) +
                          step_j * simd::load(column_j + k);
      simd::store(&slopes_[k], slopes);
      worst.push(violations(k, slopes));
    }
    return worst.result();
  }

  // Returns about how much it would disturb the slopes to remove the residual, in their units.
  double update_multipliers(Iterate& point, const VectorXd& residual) {
    double largest = 0;
    for (Index k = 0; k < length(equalities_); ++k) {
      const Index e = equalities_[k];
      const double change = weights_[e] * residual[e];
      point.multipliers[e] += change;
      slopes_ += static_cast<T>(change) * constraints_.col(k);
      largest = std::max(largest, std::abs(residual[e]) * std::sqrt(dual_.stiffness()[e]));
    }
    return largest;
  }

  const Dual& dual_;
  const VectorXd &weights_, &scale_;
  Indices place_of_;  // of each equality in `equalities_`
  Indices variables_, equalities_;
  Index size_ = 0;
  RowMatrix<T> hessian_;
  Matrix<T> constraints_;
  std::vector<char> ready_;
  // A slope times its entry of `rises_` or `falls_` is positive if moving that way gains.
  Vector<T> slopes_, rises_, falls_, scales_;
};

}  // namespace structsvm
