// The points X of a kernel that is X X', for methods that work on the weight vector.
#pragma once

#include "support/team.hpp"
#include "support/types.hpp"

namespace structsvm {

class Features {
 public:
  virtual ~Features() = default;

  virtual Index dimension() const = 0;
  virtual bool sparse() const = 0;

  // X(rows, .)' coef
  virtual MatrixXd combine(const Indices& rows, const MatrixXd& coef, Team& team) const = 0;

  // X(rows, .) weights
  virtual MatrixXd project(const Indices& rows, const MatrixXd& weights, Team& team) const = 0;

  // X(rows, .)' diag(weights) X(rows, .); or its diagonal, as one column, if it would be large.
  virtual MatrixXd scatter(const Indices& rows, const VectorXd& weights) const = 0;
};

}  // namespace structsvm
