// The function sum_j coef_j K(., t_j) of a linear or spline main effect, as a piecewise polynomial.
//
// With d = s - t, 24 k4(|d|) = d^4 + d^2 - 2 |d|^3 - 1/30. Only |d|^3 depends on the side of s on
// which t lies, so running sums of coef_j t_j^p over the sorted knots give every piece.
#pragma once

#include <algorithm>

#include "kernels/anova_terms.hpp"

namespace structsvm {

class PiecewiseEffect {
 public:
  PiecewiseEffect(Shape shape, const VectorXd& knots, const MatrixXd& coef)
      : outputs_(coef.cols()) {
    const Index count = shape == Shape::kLinear ? 0 : knots.size();
    pieces_.setZero(kPowers, (count + 1) * outputs_);
    if (shape != Shape::kSmooth) pieces_.row(1).head(outputs_) = knots.transpose() * coef;

    std::vector<std::pair<double, Index>> sorted(count);
    for (Index j = 0; j < count; ++j) {
      sorted[j] = {knots[j], j};
      pieces_.leftCols(outputs_).noalias() += left_of(knots[j]) * coef.row(j);
    }
    std::sort(sorted.begin(), sorted.end());
    for (const auto& [t, j] : sorted) {
      const Polynomial jump = Polynomial(-t * t * t, 3 * t * t, -3 * t, 1, 0) / 6;  // d^3 / 6
      const Index piece = length(knots_) * outputs_;
      for (Index o = 0; o < outputs_; ++o) {
        pieces_.col(piece + outputs_ + o) = pieces_.col(piece + o) + coef(j, o) * jump;
      }
      knots_.push_back(t);
    }
  }

  // Calls take(output, value) with each output's value at s.
  template <class Take>
  void at(double s, const Take& take) const {
    Index piece = 0;
    for (Index span = length(knots_) + 1; span > 1;
         span -= span / 2) {  // a search without branches
      piece += knots_[piece + span / 2 - 1] <= s ? span / 2 : 0;
    }
    for (Index o = 0; o < outputs_; ++o) {
      const double* p = &pieces_(0, piece * outputs_ + o);
      take(o, p[0] + s * (p[1] + s * (p[2] + s * (p[3] + s * p[4]))));
    }
  }

 private:
  static constexpr int kPowers = 5;
  using Polynomial = Eigen::Matrix<double, kPowers, 1>;

  // The smooth kernel at s <= t, in powers of s.
  static Polynomial left_of(double t) {
    const double bump = t - t * t, slope = 1 - 2 * t, k2 = bernoulli2(t);
    // a - a^2 = bump - slope s - s^2, where a = t - s.
    const Polynomial squared(bump * bump, -2 * bump * slope, slope * slope - 2 * bump, 2 * slope,
                             1);
    return Polynomial(1.0 / 720 - k2 / 24, 0, k2 / 2, 0, 0) - squared / 24;
  }

  Index outputs_;
  std::vector<double> knots_;
  Eigen::Matrix<double, kPowers, Eigen::Dynamic> pieces_;
};

}  // namespace structsvm
