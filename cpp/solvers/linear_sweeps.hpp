// A nearly optimal start for one linear function of many or sparse features: single coordinate
// steps in shuffled order that keep the weights up to date (Hsieh and others, 2008).
//
// The intercept stays unpenalised. It is the multiplier of an augmented Lagrangian, updated often.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/features.hpp"
#include "solvers/certificate.hpp"
#include "support/noise.hpp"

namespace structsvm {

class LinearSweeps {
 public:
  explicit LinearSweeps(const Dual& dual)
      : dual_(dual),
        term_(dual.terms.front()),
        features_(*term_.gram->features()),
        penalty_(0.02 * dual.stiffness()),
        curvatures_(dual.augmented_diagonal(penalty_)),
        point_(dual.origin()),
        residual_(VectorXd::Zero(dual.equalities())),
        weights_(MatrixXd::Zero(features_.dimension(), term_.outputs())) {}

  // A feasible point, without its gradient.
  Iterate run(double tolerance) {
    const double target = std::max(tolerance, 1e-7) / 2;
    Indices active = all_of(dual_.size());
    double hold = kInfinity, checkpoint = 1e-2;
    for (Index visits = 0; visits < 500 * dual_.size(); visits += length(active) + 100) {
      const bool whole = length(active) == dual_.size();
      const Pass pass = sweep(active, hold);
      const double objective = -weights_.squaredNorm() / 2 - dual_.linear.dot(point_.a);
      const double gap = pass.gap / std::max(objective, 1e-300);
      hold = pass.violation * 0.5;
      if (whole && gap <= target) break;
      if (gap > std::max(checkpoint, target)) continue;
      checkpoint = gap / 20;
      active = all_of(dual_.size());
    }
    restore_feasibility(dual_, point_.a);
    return point_;
  }

 private:
  static constexpr double kRelaxation = 1.3;

  struct Pass {
    double gap = 0, violation = 0;  // as each variable found them
  };

  // Drops from `active` the variables that are held at a bound by more than `hold`.
  Pass sweep(Indices& active, double hold) {
    Pass pass;
    Index kept = 0;
    noise_.shuffle(active);
    for (Index k = 0; k < length(active); ++k) {
      if (k % 256 == 0) {
        point_.multipliers += penalty_.cwiseProduct(residual_);
        dual_.team().poll();
      }
      const Index j = active[k];
      double slope = dual_.linear[j] + dual_.pull(j, point_.multipliers);
      for (Index o = 0; o < term_.outputs(); ++o) {
        slope += loading(j, o) * features_.dot(dual_.row[j], weights_.col(o).data());
      }
      const double violation = dual_.violation(j, point_.a[j], slope);
      if (violation >= -hold) active[kept++] = j;
      if (violation <= 0) continue;
      pass.gap += gap_share(dual_, j, point_.a[j], slope);
      pass.violation = std::max(pass.violation, violation);
      move(j, std::clamp(point_.a[j] - kRelaxation * slope / curvatures_[j], 0.0, dual_.upper[j]));
    }
    active.resize(kept);
    return pass;
  }

  void move(Index j, double value) {
    const double step = value - std::exchange(point_.a[j], value);
    for (Index o = 0; o < term_.outputs(); ++o) {
      features_.add(dual_.row[j], step * loading(j, o), weights_.col(o).data());
    }
    dual_.push(j, step, residual_);
    dual_.for_each_equality(
        j, [&](Index e, double entry) { point_.multipliers[e] += penalty_[e] * entry * step; });
  }

  double loading(Index j, Index output) const { return term_.loadings(dual_.channel[j], output); }

  const Dual& dual_;
  const Term& term_;
  const Features& features_;
  VectorXd penalty_, curvatures_;
  Iterate point_;
  VectorXd residual_;
  MatrixXd weights_;
  Noise noise_;
};

}  // namespace structsvm
