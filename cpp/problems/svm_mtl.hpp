// minimise  1/2 |w|^2 + penalty/2 sum_r |w_r|^2 + C sum of slacks,
// for f_r = w . z + b + w_r . z^r + d_r in group r (Liang and Cherkassky).
#pragma once

#include "problems/svm.hpp"

namespace structsvm {

// Only b + d_r is identified, so free intercepts all belong to the correcting functions. Otherwise
// `correction` includes a constant, and b is the one free intercept.
inline Problem svm_mtl(const GramPtr& gram, const GramPtr& correction, const Codes& groups,
                       const Margins& margins, bool free_intercepts) {
  require_training_gram(correction, margins.rows());
  require_groups(groups, margins.rows());
  Problem problem = svm(gram, margins);
  problem.terms.push_back({correction, problem.terms[0].loadings, {}});
  if (free_intercepts) {
    problem.terms[0].blocks.resize(0);
    problem.terms[1].blocks = groups;
  }
  return problem;
}

}  // namespace structsvm
