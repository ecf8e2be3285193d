// The function sum_j coef_j K(., t_j) of a linear, spline or factor main effect, piece by piece.
//
// With d = s - t, 24 k4(|d|) = d^4 + d^2 - 2 |d|^3 - 1/30. Only |d|^3 depends on the side of s on
// which t lies, so running sums of coef_j t_j^p over the sorted knots give every piece of a spline.
// A factor has a constant piece for each level among the t_j, and piece 0 for all other levels.
#pragma once

#include "kernels/anova_knots.hpp"
#include "kernels/anova_terms.hpp"

namespace structsvm {

class PiecewiseEffect {
 public:
  PiecewiseEffect(Shape shape, double constant, const VectorXd& t, const MatrixXd& coef)
      : shape_(shape),
        outputs_(coef.cols()),
        knots_(shape == Shape::kLinear ? VectorXd() : t),
        pieces_(4, (knots_.size() + 1) * outputs_),
        quartic_(VectorXd::Zero(outputs_)) {
    RowMatrix<double> sums = RowMatrix<double>::Zero(knots_.size() + 1, outputs_);
    for (Index j = 0; j < length(knots_.ranks()); ++j) {
      for (Index o = 0; o < outputs_; ++o) sums(knots_.ranks()[j], o) += coef(j, o);
    }
    if (shape == Shape::kFactor) {
      sums.rowwise() -= constant * coef.colwise().sum();
      pieces_.setZero();
      pieces_.row(0) = sums.reshaped<Eigen::RowMajor>();
      return;
    }
    for (Index o = 0; o < outputs_; ++o) {
      Cubic piece(0, shape == Shape::kSmooth ? 0 : t.dot(coef.col(o)), 0, 0);
      if (shape != Shape::kLinear) {
        piece += left_of(t.array(), coef.col(o).array());
        quartic_[o] = -coef.col(o).sum() / 24;
      }
      pieces_.col(o) = piece;
      for (Index k = 0; k < knots_.size(); ++k) {
        const double knot = knots_[k];  // past it, d^3 / 6 is added
        piece += sums(k + 1, o) / 6 * Cubic(-knot * knot * knot, 3 * knot * knot, -3 * knot, 1);
        pieces_.col((k + 1) * outputs_ + o) = piece;
      }
    }
  }

  // Calls take(output, value) with each output's value at s.
  template <class Take>
  void at(double s, const Take& take) const {
    Index piece = knots_.rank(s);
    if (shape_ == Shape::kFactor && piece > 0 && knots_[piece - 1] != s) piece = 0;
    for (Index o = 0; o < outputs_; ++o) {
      const double* p = &pieces_(0, piece * outputs_ + o);
      take(o, p[0] + s * (p[1] + s * (p[2] + s * (p[3] + s * quartic_[o]))));
    }
  }

 private:
  using Cubic = Eigen::Vector4d;

  // The smooth function to the left of every t, in powers of s up to the third.
  template <class Points, class Coef>
  static Cubic left_of(const Points& t, const Coef& coef) {
    // a - a^2 = bump - slope s - s^2, where a = t - s.
    const auto bump = t - t * t;
    const auto slope = 1 - 2 * t;
    const auto k2 = bernoulli2(t);
    return Cubic((coef * (1.0 / 30 - k2 - bump * bump)).sum(), 2 * (coef * bump * slope).sum(),
                 (coef * (12 * k2 + 2 * bump - slope * slope)).sum(), -2 * (coef * slope).sum()) /
           24;
  }

  Shape shape_;
  Index outputs_;
  Knots knots_;
  Eigen::Matrix4Xd pieces_;  // the outputs of one piece lie together
  VectorXd quartic_;         // the coefficient of s^4, which all pieces share
};

}  // namespace structsvm
