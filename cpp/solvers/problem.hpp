// The one problem that every model's dual is:
//
//     minimise 1/2 a'Ha + p'a   subject to   A a = 0,   lower <= a <= upper,
//
// where lower <= 0 <= upper, so that a = 0 is feasible.
//
// Each variable belongs to a training row and to a channel, such as a side of the regression tube
// or a wrong class. Each term is a function that the primal fits, with one or more outputs. Its
// kernel coefficients at row i are  weight * sum of a_j loadings(channel_j, .)  over the variables
// of that row, and so
//
//     H_jk = sum over terms of  weight K(row_j, row_k) loadings(channel_j) . loadings(channel_k).
//
// A free intercept makes the coefficients of its block of rows sum to zero. Those sums are the rows
// of A, and the intercepts are their multipliers.
#pragma once

#include "kernels/gram.hpp"

namespace structsvm {

struct Term {
  GramPtr gram;
  MatrixXd loadings;  // channels by outputs
  Codes blocks;       // each row's block; empty if the function has no intercept
  double weight = 1;

  Index outputs() const { return loadings.cols(); }
  Index block_count() const { return blocks.size() > 0 ? blocks.maxCoeff() + 1 : 0; }
};

// Products are quickest when the variables of one row are neighbours.
struct Problem {
  explicit Problem(Index variables)
      : row(variables),
        channel(variables),
        linear(variables),
        lower(VectorXd::Zero(variables)),
        upper(variables) {}

  Index size() const { return row.size(); }

  Codes row, channel;
  VectorXd linear, lower, upper;
  std::vector<Term> terms;
};

// A point on the way to the optimum.
struct Iterate {
  VectorXd a;
  VectorXd gradient;  // H a + p
  VectorXd multipliers;
};

}  // namespace structsvm
