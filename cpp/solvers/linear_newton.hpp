// A nearly optimal start for one linear function of few features, in a few dozen passes over the
// rows.
//
// Working sets move a few hundred variables for each pass, which cannot do for a million. This is
// the proximal point method on the dual, each step solved in the weights by semismooth Newton (Li,
// Sun and Toh, 2018). With the slopes h of weights w and intercepts b, the step from a centre c is
//
//     a_j = clip(c_j - sigma upper_j h_j),   where   w = X' coef(a)  and  A a = 0.
//
// Those two equations set the gradient of a convex, piecewise quadratic function of (w, b) to zero.
#pragma once

#include <Eigen/Cholesky>

#include <algorithm>
#include <cmath>

#include "kernels/features.hpp"
#include "solvers/certificate.hpp"

namespace structsvm {

class LinearNewton {
 public:
  explicit LinearNewton(const Dual& dual)
      : dual_(dual),
        term_(dual.terms.front()),
        features_(*term_.gram->features()),
        dimension_(features_.dimension()),
        all_rows_(all_of(term_.gram->rows())),
        weights_(MatrixXd::Zero(dimension_ + 1, term_.outputs())),
        combined_(weights_),
        slopes_(dual.linear),
        a_(VectorXd::Zero(dual.size())),
        centre_(a_),
        sigma_(0.5 / dual.typical_margin()) {}

  // A feasible point, without its gradient.
  Iterate run(double tolerance) {
    tolerance = std::max(tolerance, 1e-7) / 4;
    // The certificate reads the function off `a`, so the last step must make the two agree closely.
    const double agreement = tolerance * dual_.typical_margin();
    for (int outer = 0; outer < 40; ++outer) {
      respond();
      for (int newton = 0; newton < 50; ++newton) {
        const double gain = newton_step(0.1);
        if (gain <= 0.01 * std::max(gap_, tolerance * objective_)) break;
      }
      if (gap_ <= tolerance * objective_) break;
      centre_ = a_;
      sigma_ *= 4;
    }
    for (int newton = 0; newton < 30 && mismatch() > 40 * agreement; ++newton) newton_step(0.01);
    Iterate point{a_, {}, weights_.row(dimension_).transpose()};
    restore_feasibility(dual_, point.a);
    return point;
  }

 private:
  static double response(double centre, double upper, double pull) {
    const double value = centre - upper * pull, floored = value > 0 ? value : 0;
    return floored < upper ? floored : upper;
  }

  // The gradient in (w, b). The intercepts are the last row, and are not penalised.
  MatrixXd gradient() const { return penalised(weights_) - combined_; }

  MatrixXd penalised(MatrixXd weights) const {
    weights.row(dimension_).setZero();
    return weights;
  }

  double mismatch() const {
    const MatrixXd error = gradient();
    const double reach = std::sqrt(dual_.diagonal().mean());
    return reach * (error.topRows(dimension_).norm() + reach * error.row(dimension_).norm());
  }

  // [X 1]' coef, for the coefficients that `steps` on `variables` make.
  MatrixXd combine(const Indices& variables, const VectorXd& steps) const {
    MatrixXd coef(length(variables), term_.outputs());
    for (Index o = 0; o < coef.cols(); ++o) {
      for (Index k = 0; k < coef.rows(); ++k) {
        coef(k, o) = steps[k] * term_.loadings(dual_.channel[variables[k]], o);
      }
    }
    MatrixXd sums(dimension_ + 1, term_.outputs());
    sums << features_.combine(dual_.rows_of(variables), coef, dual_.team()), coef.colwise().sum();
    return sums;
  }

  MatrixXd project(const Indices& rows, const MatrixXd& direction) const {
    MatrixXd values = features_.project(rows, direction.topRows(dimension_), dual_.team());
    for (Index o = 0; o < values.cols(); ++o) values.col(o).array() += direction(dimension_, o);
    return values;
  }

  double slope_change(Index j, const MatrixXd& values, Index place) const {
    double change = 0;
    for (Index o = 0; o < values.cols(); ++o)
      change += values(place, o) * term_.loadings(dual_.channel[j], o);
    return change;
  }

  // Brings `a` and all that depends on it up to date with the slopes.
  void respond() {
    VectorXd steps(dual_.size());
    const double *centre = centre_.data(), *upper = dual_.upper.data(), *slopes = slopes_.data();
    double *a = a_.data(), *step = steps.data(), gap = 0, loss = 0;
    const double sigma = sigma_;
    const Index size = dual_.size();
#pragma omp simd reduction(+ : gap, loss)
    for (Index j = 0; j < size; ++j) {
      const double value = response(centre[j], upper[j], sigma * slopes[j]);
      const double missed = slopes[j] < 0 ? upper[j] : 0;
      step[j] = value - a[j];
      a[j] = value;
      gap += (value - missed) * slopes[j];
      loss -= missed * slopes[j];
    }
    gap_ = gap;
    objective_ = weights_.topRows(dimension_).squaredNorm() / 2 + loss;
    free_ = where(size, [=](Index j) { return Index{a[j] > 0} & Index{a[j] < upper[j]}; });
    const Indices moved = where(size, [=](Index j) { return step[j] != 0; });
    combined_ += combine(moved, gather(steps, moved));
  }

  // Returns about how much the function fell.
  double newton_step(double accuracy) {
    dual_.team().poll();
    const MatrixXd descent = -gradient(), direction = solve_newton(descent, accuracy);
    const double rate = descent.cwiseProduct(direction).sum();
    if (!(rate > 0)) return 0;
    const MatrixXd values = project(all_rows_, direction);
    const VectorXd changes = VectorXd::NullaryExpr(
        dual_.size(), [&](Index j) { return slope_change(j, values, dual_.row[j]); });
    const double step = line_search(rate, direction.topRows(dimension_).squaredNorm(), changes);
    weights_ += step * direction;
    slopes_ += step * changes;
    respond();
    return std::max(step, 1.0) * rate / 2;
  }

  // Newton's method on the derivative along the line, kept within a bracket.
  double line_search(double rate, double norm, const VectorXd& changes) const {
    const double *centre = centre_.data(), *upper = dual_.upper.data(), *slopes = slopes_.data();
    const double *a = a_.data(), *change = changes.data(), sigma = sigma_;
    const Index size = dual_.size();
    double step = 1, low = 0, high = kInfinity;
    for (int trial = 0; trial < 60; ++trial) {
      double derivative = step * norm - rate, curvature = norm;
#pragma omp simd reduction(+ : derivative, curvature)
      for (Index j = 0; j < size; ++j) {
        const double value = response(centre[j], upper[j], sigma * (slopes[j] + step * change[j]));
        const double give = value * (upper[j] - value) > 0 ? sigma * upper[j] : 0;
        derivative -= (value - a[j]) * change[j];
        curvature += give * change[j] * change[j];
      }
      if (std::abs(derivative) <= 0.1 * rate) break;
      (derivative < 0 ? low : high) = step;
      step -= derivative / curvature;
      if (!(step > low && step < high)) step = high < kInfinity ? (low + high) / 2 : 4 * low;
    }
    return step;
  }

  // One output's block of the Hessian, as a sample of the free variables estimates it.
  MatrixXd sample_hessian(double ridge) const {
    const Index stride = 1 + length(free_) / (30 * dimension_ + 2000);
    const double share = term_.loadings.row(0).squaredNorm() / static_cast<double>(term_.outputs());
    MatrixXd points = MatrixXd::Zero(dimension_ + 1, ceil_div(length(free_), stride));
    for (Index k = 0; k < points.cols(); ++k) {
      const Index j = free_[k * stride];
      const double weight =
          std::sqrt(static_cast<double>(stride) * share * sigma_ * dual_.upper[j]);
      features_.add(dual_.row[j], weight, points.col(k).data());
      points(dimension_, k) = weight;
    }
    MatrixXd hessian = MatrixXd::Identity(dimension_ + 1, dimension_ + 1);
    hessian(dimension_, dimension_) = ridge;
    if (points.cols() > 0) hessian.selfadjointView<Eigen::Lower>().rankUpdate(points);
    return hessian;
  }

  // Conjugate gradients, preconditioned by the Hessian of a sample of the free variables.
  MatrixXd solve_newton(MatrixXd residual, double accuracy) const {
    const Indices rows = dual_.rows_of(free_);
    const VectorXd curvatures = sigma_ * gather(dual_.upper, free_);
    const double ridge = 1e-3 * sigma_ * dual_.typical_bound();  // for intercepts that nothing pins
    const auto hessian_times = [&](const MatrixXd& direction) {
      const MatrixXd values = project(rows, direction);
      const auto pull = [&](Index k) { return curvatures[k] * slope_change(free_[k], values, k); };
      MatrixXd product =
          penalised(direction) + combine(free_, VectorXd::NullaryExpr(length(free_), pull));
      product.row(dimension_) += ridge * direction.row(dimension_);
      return product;
    };

    const Eigen::LDLT<MatrixXd> sampled(sample_hessian(ridge));

    MatrixXd solution = MatrixXd::Zero(residual.rows(), residual.cols());
    MatrixXd direction = sampled.solve(residual);
    double size = residual.cwiseProduct(direction).sum();
    const double enough = accuracy * accuracy * size;
    for (int iteration = 0; iteration < 500 && size > enough; ++iteration) {
      dual_.team().poll();
      const MatrixXd product = hessian_times(direction);
      const double step = size / direction.cwiseProduct(product).sum();
      solution += step * direction;
      residual -= step * product;
      const MatrixXd preconditioned = sampled.solve(residual);
      const double previous = std::exchange(size, residual.cwiseProduct(preconditioned).sum());
      direction = preconditioned + size / previous * direction;
    }
    return solution;
  }

  const Dual& dual_;
  const Term& term_;
  const Features& features_;
  Index dimension_;
  Indices all_rows_, free_;
  MatrixXd weights_, combined_;  // (w, b), and [X 1]' coef(a)
  VectorXd slopes_, a_, centre_;
  double sigma_, gap_ = 0, objective_ = 0;
};

}  // namespace structsvm
