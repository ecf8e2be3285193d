// The linear kernel. Its products go through the weight vector, never through a kernel matrix.
#pragma once

#include "kernels/gram.hpp"
#include "kernels/pointwise.hpp"

namespace structsvm {

class LinearGram : public GramOf<LinearGram> {
 public:
  // Keeps a view of `points`, which must outlive it.
  explicit LinearGram(const PointsView& points) : points_(points) {}

  Index rows() const override { return points_.rows(); }
  Index cols() const override { return points_.rows(); }
  VectorXd diagonal() const override { return points_.rowwise().squaredNorm(); }

  template <class T>
  void fill(const Indices& rows, const Indices& cols, RowMatrix<T>& out, Team& team) const {
    const RowMatrix<T> left = with_offsets<T>(rows), right = with_offsets<T>(cols);
    Tiles(left, right, all_of(length(cols)), DistanceLink{}).fill(all_of(length(rows)), out, team);
  }

  template <class T>
  void accumulate(const Indices& rows, const Indices& cols, const Matrix<T>& coef, Matrix<T>& out,
                  Team& team) const {
    RowMatrix<double> weights = RowMatrix<double>::Zero(coef.cols(), points_.cols());
    for (Index c = 0; c < length(cols); ++c) {
      for (Index o = 0; o < coef.cols(); ++o) weights.row(o) += coef(c, o) * points_.row(cols[c]);
    }
    const auto flops = static_cast<double>(16 * length(rows) * weights.size());
    team.split(length(rows), 1024, flops, [&](Index begin, Index end) {
      for (Index r = begin; r < end; ++r) {
        for (Index o = 0; o < coef.cols(); ++o) {
          out(r, o) = static_cast<T>(points_.row(rows[r]).dot(weights.row(o)));
        }
      }
    });
  }

 private:
  template <class T>
  RowMatrix<T> with_offsets(const Indices& rows) const {
    RowMatrix<T> picked(length(rows), points_.cols() + 1);
    for (Index r = 0; r < length(rows); ++r) {
      picked(r, 0) = 0;
      picked.row(r).tail(points_.cols()) = points_.row(rows[r]).cast<T>();
    }
    return picked;
  }

  PointsView points_;
};

}  // namespace structsvm
