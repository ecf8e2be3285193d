// The linear kernel, on dense or sparse points. Its products go through the weight vector, never
// through a kernel matrix.
#pragma once

#include <Eigen/SparseCore>

#include <algorithm>

#include "kernels/features.hpp"
#include "kernels/pointwise.hpp"

namespace structsvm {

using SparsePoints = Eigen::SparseMatrix<double, Eigen::RowMajor>;

// `Points` is SparsePoints, or a PointsView of memory that must outlive the kernel.
template <class Points>
class LinearGram : public GramOf<LinearGram<Points>>, public Features {
 public:
  explicit LinearGram(const Points& points) : points_(points) {}

  Index rows() const override { return points_.rows(); }
  Index cols() const override { return points_.rows(); }
  const Features* features() const override { return this; }
  Index dimension() const override { return points_.cols(); }
  bool sparse() const override { return kSparse; }

  VectorXd diagonal() const override {
    return VectorXd::NullaryExpr(rows(), [&](Index i) { return points_.row(i).squaredNorm(); });
  }

  MatrixXd combine(const Indices& rows, const MatrixXd& coef, Team& team) const override {
    // Each share has its own sum, so no result depends on the number of threads.
    const double work = flops(rows, coef.cols());
    const auto shares =
        static_cast<Index>(std::clamp(work / (1e6 + 500.0 * static_cast<double>(dimension())), 1.0, 8.0));
    const Index grain = std::max<Index>(1, ceil_div(length(rows), shares));
    std::vector<MatrixXd> sums(shares, MatrixXd::Zero(dimension(), coef.cols()));
    team.split(length(rows), grain, work, [&](Index begin, Index end) {
      for (Index r = begin; r < end; ++r) {
        for (Index o = 0; o < coef.cols(); ++o) {
          if (coef(r, o) != 0) sums[begin / grain].col(o) += coef(r, o) * points_.row(rows[r]).transpose();
        }
      }
    });
    for (Index share = 1; share < shares; ++share) sums[0] += sums[share];
    return sums[0];
  }

  MatrixXd project(const Indices& rows, const MatrixXd& weights, Team& team) const override {
    MatrixXd values(length(rows), weights.cols());
    team.split(length(rows), 2048, flops(rows, weights.cols()), [&](Index begin, Index end) {
      for (Index r = begin; r < end; ++r) {
        for (Index o = 0; o < weights.cols(); ++o) {
          values(r, o) = points_.row(rows[r]).dot(weights.col(o).transpose());
        }
      }
    });
    return values;
  }

  MatrixXd scatter(const Indices& rows, const VectorXd& weights) const override {
    if constexpr (!kSparse) {
      if (dimension() <= 300) {
        const RowMatrix<double> scaled = weights.cwiseSqrt().asDiagonal() * points_(rows, Eigen::all);
        return scaled.transpose() * scaled;
      }
    }
    VectorXd sums = VectorXd::Zero(dimension());
    for (Index r = 0; r < length(rows); ++r) {
      sums += weights[r] * points_.row(rows[r]).cwiseAbs2().transpose();
    }
    return sums;
  }

  template <class T>
  void fill(const Indices& rows, const Indices& cols, RowMatrix<T>& out, Team& team) const {
    if constexpr (kSparse) {
      fill_sparse(rows, cols, out, team);
    } else {
      const RowMatrix<T> left = with_offsets<T>(rows), right = with_offsets<T>(cols);
      Tiles(left, right, all_of(length(cols)), DistanceLink{}).fill(all_of(length(rows)), out, team);
    }
  }

  template <class T>
  void accumulate(const Indices& rows, const Indices& cols, const Matrix<T>& coef, Matrix<T>& out,
                  Team& team) const {
    out = project(rows, combine(cols, coef.template cast<double>(), team), team).template cast<T>();
  }

 private:
  static constexpr bool kSparse = std::is_same_v<Points, SparsePoints>;

  // These products wait on memory, hence the large factor.
  double flops(const Indices& rows, Index outputs) const {
    Index entries = dimension();
    if constexpr (kSparse) entries = 4 * points_.nonZeros() / std::max<Index>(1, points_.rows());
    return static_cast<double>(16 * length(rows) * entries * outputs);
  }

  template <class T>
  RowMatrix<T> with_offsets(const Indices& rows) const {
    RowMatrix<T> picked(length(rows), dimension() + 1);
    for (Index r = 0; r < length(rows); ++r) {
      picked(r, 0) = 0;
      picked.row(r).tail(dimension()) = points_.row(rows[r]).template cast<T>();
    }
    return picked;
  }

  // An index from each feature to the columns that have it visits only the products that count.
  template <class T>
  void fill_sparse(const Indices& rows, const Indices& cols, RowMatrix<T>& out, Team& team) const {
    std::vector<Eigen::Triplet<double>> entries;
    for (Index c = 0; c < length(cols); ++c) {
      for (SparsePoints::InnerIterator x(points_, cols[c]); x; ++x) {
        entries.emplace_back(x.col(), c, x.value());
      }
    }
    SparsePoints holders(dimension(), length(cols));
    holders.setFromTriplets(entries.begin(), entries.end());
    team.split(length(rows), 32, flops(rows, length(cols) / 16), [&](Index begin, Index end) {
      Eigen::RowVectorXd sums(length(cols));
      for (Index r = begin; r < end; ++r) {
        sums.setZero();
        for (SparsePoints::InnerIterator x(points_, rows[r]); x; ++x) sums += x.value() * holders.row(x.col());
        out.row(r) = sums.cast<T>();
      }
    });
  }

  Points points_;
};

}  // namespace structsvm
