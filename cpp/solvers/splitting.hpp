// The alternating direction method of multipliers, for one function with several outputs.
//
// Such a problem can have far more free variables than rows, and then neither a working set nor a
// factor of the free set holds them. But laid out as rows by channels, H a = K a L L', and the
// loadings L have orthonormal columns. So one factor of K + stiffness I, of the order of the rows,
// minimises over all the variables at once, without their bounds. The method alternates between
// that and clipping to the bounds.
//
// The factor is in single precision. It solves for the step from the last certified point, whose
// gradient is exact, so its error shrinks with that step.
#pragma once

#include <algorithm>
#include <cmath>

#include "solvers/certificate.hpp"
#include "solvers/dense_factor.hpp"
#include "support/anderson.hpp"

namespace structsvm {

class Splitting {
 public:
  // The factor of this many rows takes 400 MB.
  static constexpr Index kMostRows = 10'000;

  static bool suits(const Dual& dual) {
    return dual.terms.size() == 1 && dual.terms.front().outputs() > 1 &&
           dual.suits_single_precision();
  }

  // `point` needs no gradient, and has an exact one afterwards.
  Splitting(const Dual& dual, Iterate& point)
      : dual_(dual),
        gram_(*dual.terms.front().gram),
        loadings_(dual.terms.front().loadings),
        point_(point),
        lower_(as_grid(dual.lower)),
        upper_(as_grid(dual.upper)),
        kernel_size_(gram_.diagonal().mean()),
        factor_(dual.team()) {}

  // Stops at a gap of wanted(certificate), or when it makes no headway.
  template <class Wanted>
  Certificate solve(const Wanted& wanted) {
    double accuracy = 3e-3, record = kInfinity;
    for (int idle = 0;; ++idle) {
      Certificate certificate = rebase();
      const double reduction = wanted(certificate) / certificate.gap;
      if (!(reduction < 1) || idle > 10 || !choose_rows(certificate)) return certificate;
      // The gap falls about as the disagreement does, and costs more to measure.
      if (steps_ > 0) accuracy *= std::clamp(0.5 * reduction, 0.003, 0.5);
      accuracy = iterate(accuracy);
      if (!(accuracy < kInfinity)) return certificate;
      if (accuracy < record / 2) std::tie(record, idle) = std::pair{accuracy, 0};
      base_.values(rows_, Eigen::all) = state_.values;
      point_.a = as_variables(base_.values);
    }
  }

  Index steps() const { return steps_; }

 private:
  static constexpr int kStepsPerRound = 3;
  static constexpr double kRelaxation = 1.7;

  // Rows by channels. An entry that is no variable has both of its bounds at zero.
  using Grid = Eigen::ArrayXXd;

  // Values within their bounds, and the slopes that the bounds hold back.
  struct State {
    Grid values, held;

    State on(const Indices& rows) const {
      return {values(rows, Eigen::all), held(rows, Eigen::all)};
    }
  };

  Grid as_grid(const VectorXd& values) const {
    Grid grid = Grid::Zero(gram_.rows(), dual_.channels());
    for (Index j = 0; j < dual_.size(); ++j) grid(dual_.row[j], dual_.channel[j]) = values[j];
    return grid;
  }

  VectorXd as_variables(const Grid& grid) const {
    return VectorXd::NullaryExpr(dual_.size(),
                                 [&](Index j) { return grid(dual_.row[j], dual_.channel[j]); });
  }

  // Makes the point feasible, certifies it, and takes it as the base of the steps to come.
  Certificate rebase() {
    restore_feasibility(dual_, point_.a);
    base_.values = as_grid(point_.a);
    const Indices support =
        where(gram_.rows(), [&](Index i) { return (base_.values.row(i) != 0).any(); });
    const MatrixXd supported = base_.values(support, Eigen::all);
    MatrixXd outputs;
    gram_.apply(all_of(gram_.rows()), support, supported * loadings_, outputs, dual_.team());
    slopes_ = (outputs * loadings_.transpose()).array() + as_grid(dual_.linear);
    point_.gradient = as_variables(slopes_);
    slopes_.rowwise() += (loadings_ * point_.multipliers).transpose().array();
    base_.held = (base_.values > lower_).select(0, slopes_.max(0.0)) +
                 (base_.values < upper_).select(0, slopes_.min(0.0));
    return certify(dual_, point_);
  }

  // Leaves out the rows whose variables are all held firmly. A new choice needs a new factor, so it
  // waits until those rows add to the gap, or many more could go. False if too many remain.
  bool choose_rows(const Certificate& certificate) {
    State whole = base_;
    if (!rows_.empty()) {
      whole.values(rows_, Eigen::all) = state_.values;
      whole.held(rows_, Eigen::all) = state_.held;
    }
    const double firm = 0.05 * dual_.typical_margin();
    const Eigen::ArrayX<bool> loose = (whole.held.abs() < firm && upper_ > lower_).rowwise().any();
    const Grid shares = ((base_.values - lower_) * slopes_).max((base_.values - upper_) * slopes_);
    Eigen::ArrayXd outside = shares.rowwise().sum();
    outside(rows_) = 0;
    const bool lacking = outside.sum() > 0.2 * certificate.gap * certificate.objective;
    if (!rows_.empty() && !lacking && 5 * loose.count() > 4 * length(rows_)) return true;

    rows_ = where(loose.size(), [&](Index i) { return loose[i]; });
    state_ = whole.on(rows_);
    stiffness_ = 0;
    return !rows_.empty() && length(rows_) <= kMostRows;
  }

  // The method is quickest where the values and the held slopes weigh alike, unless the kernel's
  // curvature is less than that. Below the lower limit, rounding swamps the factor.
  double best_stiffness() const {
    const double balance = state_.held.matrix().norm() / (state_.values.matrix().norm() + 1e-100);
    const double flat = dual_.typical_margin() / dual_.typical_bound();  // suits a kernel of zeros
    const double least = 2e-6 * (static_cast<double>(length(rows_)) * kernel_size_ + flat);
    return std::clamp(balance, least, kernel_size_ / 4 + flat);
  }

  bool factorise(double stiffness) {
    stiffness_ = stiffness;
    anderson_.restart();
    // An odd number of groups keeps the columns from sharing cache sets.
    Indices padded = rows_;
    padded.resize((ceil_div(length(rows_), DenseFactor::kGroup) | 1) * DenseFactor::kGroup, 0);
    Block<float>& matrix = factor_.matrix();
    gram_.block(padded, padded, matrix, dual_.team());
    // The equalities cancel a constant, and this one keeps subnormal numbers out of the factor.
    matrix.array() += static_cast<float>(stiffness);
    matrix.rightCols(length(padded) - length(rows_)).setZero();
    matrix.bottomRows(length(padded) - length(rows_)).setZero();
    matrix.diagonal().array() += static_cast<float>(stiffness);
    if (!factor_.factorise()) return false;
    level_.setOnes(length(rows_), 1);
    factor_.solve(level_);
    return true;
  }

  // The move d that minimises d'Hd + stiffness |d - target|^2 and keeps the equalities. It notes
  // the change in their multipliers.
  Matrix<float> smoothed(Matrix<float> target) {
    const Matrix<float> loadings = loadings_.cast<float>(), outputs = target * loadings;
    Matrix<float> solved = static_cast<float>(stiffness_) * outputs;
    factor_.solve(solved);
    shift_ = solved.colwise().sum() / level_.sum();
    solved -= level_.col(0).lazyProduct(shift_) + outputs;
    target.noalias() += solved * loadings.transpose();
    return target;
  }

  // Steps until the smoothed and the clipped values agree to `accuracy`, and returns how well they
  // do: infinity, if the factor has failed.
  double iterate(double accuracy) {
    const Grid base = base_.values(rows_, Eigen::all), slopes = slopes_(rows_, Eigen::all);
    const Grid lower = lower_(rows_, Eigen::all), upper = upper_(rows_, Eigen::all);
    Grid &values = state_.values, &held = state_.held;
    Grid move, unclipped;
    double disagreement = kInfinity;
    for (int round = 0; round < 30 && disagreement > accuracy; ++round) {
      dual_.team().poll();
      const double best = round % 2 == 0 ? best_stiffness() : stiffness_;
      const bool stale = stiffness_ < best / 2.5 || stiffness_ > 2.5 * best;
      if (stale && !factorise(best)) return kInfinity;
      const double softness = 1 / stiffness_;
      const Grid before = values - softness * held;
      for (int left = kStepsPerRound - 1; left >= 0; --left, ++steps_) {
        move = smoothed((values - base + softness * (held - slopes)).cast<float>()).cast<double>();
        move += base - values;
        unclipped = values + kRelaxation * move - softness * held;
        if (left == 0) anderson_.mix(before.reshaped(), unclipped.reshaped());
        values = unclipped.max(lower).min(upper);
        held = stiffness_ * (values - unclipped);
      }
      disagreement = move.matrix().norm() / (values.matrix().norm() + 1e-100);
    }
    if (disagreement < kInfinity) point_.multipliers += shift_.transpose().cast<double>();
    return disagreement;
  }

  const Dual& dual_;
  const Gram& gram_;
  const MatrixXd& loadings_;
  Iterate& point_;
  const Grid lower_, upper_;
  const double kernel_size_;
  State base_;   // the last certified point
  Grid slopes_;  // at the base
  Indices rows_;
  State state_;  // on `rows_`
  DenseFactor factor_;
  Anderson anderson_;
  Matrix<float> level_;       // the inverse of the factorised matrix, times ones
  Eigen::RowVectorXf shift_;  // of the multipliers, from those at the base
  double stiffness_ = 0;      // zero until the rows have a factor
  Index steps_ = 0;
};

}  // namespace structsvm
