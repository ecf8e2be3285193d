// minimise  1/2 sum_j |h^j|^2 + C sum_i sum_j cost(y_i, j) (f^j(x_i) + 1/(k-1))_+,
// for k functions f^j = b^j + h^j that sum to zero (Lee, Lin and Wahba). With C = 1 / (n lam) this
// is their objective divided by lam.
#pragma once

#include <cmath>

#include "problems/margins.hpp"

namespace structsvm {

// An orthonormal basis, k by k - 1, of the vectors that sum to zero. The term's outputs are
// coordinates in it, so that f = contrasts * outputs.
inline MatrixXd contrasts(Index k) {
  MatrixXd basis = MatrixXd::Zero(k, k - 1);
  for (Index o = 0; o < k - 1; ++o) {
    basis.col(o).head(o + 1).setConstant(-1);
    basis(o + 1, o) = static_cast<double>(o + 1);
    basis.col(o).normalize();
  }
  return basis;
}

// There is one variable for each row and each class that it costs something to mistake it for.
inline Problem msvm(const GramPtr& gram, const Codes& y, const VectorXd& weights,
                    const MatrixXd& cost) {
  const Index k = cost.rows();
  require_training_gram(gram, y.size());
  require(weights.size() == y.size(), "each row needs a weight");
  require(k >= 2 && cost.cols() == k && all_below(y, k), "the costs do not match the classes");
  const Codes wrong = (cost.array() > 0).rowwise().count();
  Problem problem(wrong(y).sum());
  Index j = 0;
  for (Index i = 0; i < y.size(); ++i) {
    for (Index c = 0; c < k; ++c) {
      if (!(cost(y[i], c) > 0)) continue;
      problem.row[j] = i;
      problem.channel[j] = c;
      problem.upper[j++] = weights[i] * cost(y[i], c);
    }
  }
  problem.linear.setConstant(-1 / static_cast<double>(k - 1));
  problem.terms = {{gram, -contrasts(k), one_block(y.size())}};
  return problem;
}

}  // namespace structsvm
