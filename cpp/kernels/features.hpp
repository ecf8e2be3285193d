// The points X of a kernel that is X X', for methods that work on the weight vector.
#pragma once

#include <algorithm>

#include "support/team.hpp"
#include "support/types.hpp"

namespace structsvm {

class Features {
 public:
  virtual ~Features() = default;

  virtual Index dimension() const = 0;
  virtual double entries_per_row() const = 0;

  // x_i . weights, and weights += step x_i.
  virtual double dot(Index i, const double* weights) const = 0;
  virtual void add(Index i, double step, double* weights) const = 0;

  // X(rows, .)' coef
  MatrixXd combine(const Indices& rows, const MatrixXd& coef, Team& team) const {
    // Each share has its own sum, so no result depends on the number of threads.
    const double work = flops(rows, coef.cols()),
                 overhead = 1e6 + 500 * static_cast<double>(dimension());
    const auto shares = static_cast<Index>(std::clamp(work / overhead, 1.0, 8.0));
    const Index grain = std::max<Index>(1, ceil_div(length(rows), shares));
    std::vector<MatrixXd> sums(shares, MatrixXd::Zero(dimension(), coef.cols()));
    team.split(length(rows), grain, work, [&](Index begin, Index end) {
      MatrixXd sum = sums[begin / grain];
      for (Index r = begin; r < end; ++r) {
        for (Index o = 0; o < coef.cols(); ++o) {
          if (coef(r, o) != 0) add(rows[r], coef(r, o), sum.col(o).data());
        }
      }
      sums[begin / grain].swap(sum);
    });
    for (Index share = 1; share < shares; ++share) sums[0] += sums[share];
    return sums[0];
  }

  // X(rows, .) weights
  MatrixXd project(const Indices& rows, const MatrixXd& weights, Team& team) const {
    MatrixXd values(length(rows), weights.cols());
    team.split(length(rows), 2048, flops(rows, weights.cols()), [&](Index begin, Index end) {
      for (Index r = begin; r < end; ++r) {
        for (Index o = 0; o < weights.cols(); ++o)
          values(r, o) = dot(rows[r], weights.col(o).data());
      }
    });
    return values;
  }

 protected:
  // These products wait on memory, hence the large factor.
  double flops(const Indices& rows, Index outputs) const {
    return 16 * entries_per_row() * static_cast<double>(length(rows) * outputs);
  }
};

}  // namespace structsvm
