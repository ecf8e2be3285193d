// The margin constraints  sign f(x_i) >= target - slack  of two classes or of a regression tube.
// Every problem here is stated for C = 1; a row's weight multiplies its C.
#pragma once

#include <optional>

#include "solvers/problem.hpp"

namespace structsvm {

struct Margins {
  VectorXd y;  // -1 or 1 for classes
  VectorXd weights;
  std::optional<double> epsilon;  // set in regression

  Index rows() const { return y.size(); }
  Index sides() const { return epsilon ? 2 : 1; }

  // Channel 0 holds f up, and channel 1 holds it down.
  Index channel(Index i, Index side) const { return epsilon ? side : Index{y[i] < 0}; }
  double target(Index i, Index side) const {
    return epsilon ? (side == 0 ? y[i] : -y[i]) - *epsilon : 1;
  }
};

inline Codes one_block(Index rows) { return Codes::Zero(rows); }

inline void require_training_gram(const GramPtr& gram, Index rows) {
  require(gram && gram->rows() == rows && gram->cols() == rows,
          "the kernel matrix does not match the rows");
}

inline void require_groups(const Codes& groups, Index rows) {
  require(groups.size() == rows && (groups.array() >= 0).all(), "each row needs a group");
}

}  // namespace structsvm
