// minimise  1/2 |w|^2 + C sum of slacks,  for f = w . z + b.
#pragma once

#include "problems/margins.hpp"

namespace structsvm {

inline Problem svm(const GramPtr& gram, const Margins& margins) {
  require_training_gram(gram, margins.rows());
  require(margins.weights.size() == margins.rows(), "each row needs a weight");
  Problem problem(margins.rows() * margins.sides());
  for (Index j = 0; j < problem.size(); ++j) {
    const Index i = j / margins.sides(), side = j % margins.sides();
    problem.row[j] = i;
    problem.channel[j] = margins.channel(i, side);
    problem.linear[j] = -margins.target(i, side);
    problem.upper[j] = margins.weights[i];
  }
  problem.terms = {{gram, Eigen::Vector2d(1, -1), one_block(margins.rows())}};
  return problem;
}

}  // namespace structsvm
