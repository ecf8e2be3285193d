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

  double entries_per_row() const override {
    // A scattered entry costs about as much as four that lie in a row.
    if constexpr (kSparse)
      return 4 * static_cast<double>(points_.nonZeros()) / static_cast<double>(rows());
    return static_cast<double>(dimension());
  }

  VectorXd diagonal() const override {
    return VectorXd::NullaryExpr(rows(), [&](Index i) { return points_.row(i).squaredNorm(); });
  }

  double dot(Index i, const double* weights) const override {
    if constexpr (kSparse) {
      return points_.row(i).dot(Eigen::Map<const Eigen::RowVectorXd>(weights, dimension()));
    } else {
      return simd::dot(points_.row(i).data(), weights, dimension());
    }
  }

  void add(Index i, double step, double* weights) const override {
    if constexpr (kSparse) {
      Eigen::Map<Eigen::RowVectorXd>(weights, dimension()) += step * points_.row(i);
    } else {
      simd::add_scaled(step, points_.row(i).data(), weights, dimension());
    }
  }

  template <class T>
  void fill(const Indices& rows, const Indices& cols, Block<T>& out, Team& team) const {
    if constexpr (kSparse) {
      fill_sparse(rows, cols, out, team);
    } else {
      const Block<T> left = with_offsets<T>(rows), right = with_offsets<T>(cols);
      Tiles(left, right, all_of(length(cols)), DistanceLink{})
          .fill(all_of(length(rows)), out, team);
    }
  }

  template <class T>
  void accumulate(const Indices& rows, const Indices& cols, const Matrix<T>& coef, Matrix<T>& out,
                  Team& team) const {
    out = project(rows, combine(cols, coef.template cast<double>(), team), team).template cast<T>();
  }

 private:
  static constexpr bool kSparse = std::is_same_v<Points, SparsePoints>;

  template <class T>
  Block<T> with_offsets(const Indices& rows) const {
    Block<T> picked(length(rows), dimension() + 1);
    for (Index r = 0; r < length(rows); ++r) {
      picked(r, 0) = 0;
      picked.row(r).tail(dimension()) = points_.row(rows[r]).template cast<T>();
    }
    return picked;
  }

  // An index from each feature to the columns that have it visits only the products that count.
  template <class T>
  void fill_sparse(const Indices& rows, const Indices& cols, Block<T>& out, Team& team) const {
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
        for (SparsePoints::InnerIterator x(points_, rows[r]); x; ++x)
          sums += x.value() * holders.row(x.col());
        out.row(r) = sums.cast<T>();
      }
    });
  }

  Points points_;
};

}  // namespace structsvm
