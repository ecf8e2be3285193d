// minimise  1/2 |w|^2 + penalty/2 sum_r |w_r|^2 + C sum of slacks,  for f = w . z + b,
// where the slack in group r is w_r . z^r + d_r >= 0 (Vapnik). Regression has one such function for
// each side of the tube.
//
// Each margin has the multiplier alpha >= 0, and each slack's sign mu >= 0. The variables are alpha
// and mu - C, whose sum is the correcting function's coefficient. Written in mu, the objective
// would be a small difference of terms of size (n C)^2 / penalty.
#pragma once

#include "problems/svm.hpp"

namespace structsvm {

inline Problem svm_plus(const GramPtr& gram, const GramPtr& correction, const Codes& groups,
                        const Margins& margins) {
  require_training_gram(correction, margins.rows());
  require_groups(groups, margins.rows());
  const Problem plain = svm(gram, margins);
  Problem problem(2 * plain.size());
  const auto alpha = Eigen::seqN(0, plain.size(), 2), mu = Eigen::seqN(1, plain.size(), 2);
  problem.row(alpha) = problem.row(mu) = plain.row;
  problem.channel(alpha) = plain.channel;
  problem.channel(mu) = plain.channel.array() + 2;
  problem.linear(alpha) = plain.linear;
  problem.linear(mu).setZero();
  problem.lower(mu) = -plain.upper;
  problem.upper.setConstant(kInfinity);

  MatrixXd slacks = MatrixXd::Ones(4, 1);
  if (margins.epsilon) slacks = Eigen::Matrix2d::Identity().replicate(2, 1);
  MatrixXd signs(4, 1);
  signs << 1, -1, 0, 0;
  problem.terms = {{gram, signs, one_block(margins.rows())}, {correction, slacks, groups}};
  return problem;
}

}  // namespace structsvm
