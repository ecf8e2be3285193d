// Reads the primal's functions off a solution.
#pragma once

#include "solvers/fit.hpp"

namespace structsvm {

// The term's kernel coefficients, rows by outputs.
inline MatrixXd coefficients(const Problem& unit, Index t, const Fit& fit) {
  const Term& term = unit.terms[t];
  const double weight = term.weight / (t > 0 ? fit.penalties.correction : 1);
  const VectorXd& a = fit.solution.point.a;
  MatrixXd coef = MatrixXd::Zero(term.gram->cols(), term.outputs());
  for (Index o = 0; o < term.outputs(); ++o) {
    for (Index j = 0; j < unit.size(); ++j) {
      coef(unit.row[j], o) += a[j] * term.loadings(unit.channel[j], o);
    }
  }
  return weight * fit.solution.certificate.inflation * coef;
}

// The term's intercepts, blocks by outputs.
inline MatrixXd intercepts(const Problem& unit, Index t, const Fit& fit) {
  const double* first = fit.solution.certificate.intercepts.data();
  for (Index earlier = 0; earlier < t; ++earlier) {
    first += unit.terms[earlier].block_count() * unit.terms[earlier].outputs();
  }
  const Term& term = unit.terms[t];
  return Eigen::Map<const RowMatrix<double>>(first, term.block_count(), term.outputs());
}

}  // namespace structsvm
