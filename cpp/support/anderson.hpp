// Anderson's acceleration of a fixed-point iteration x <- g(x): the next point is the mixture of
// recent images whose residuals g(x) - x cancel best.
#pragma once

#include <Eigen/Cholesky>

#include <algorithm>

#include "support/types.hpp"

namespace structsvm {

class Anderson {
 public:
  // Forgets the past, which belongs to another map.
  void restart() { seen_ = 0; }

  // Replaces `image`, which is g(x), with the next point.
  void mix(const Eigen::Ref<const VectorXd>& x, Eigen::Ref<VectorXd> image) {
    const VectorXd residual = image - x;
    const double size = residual.squaredNorm();
    if (size > 4 * least_) restart();
    least_ = seen_ == 0 ? size : std::min(least_, size);
    if (seen_ == 0) {
      residual_changes_.resize(x.size(), kMemory);
      image_changes_.resize(x.size(), kMemory);
    } else {
      residual_changes_.col((seen_ - 1) % kMemory) = residual - last_residual_;
      image_changes_.col((seen_ - 1) % kMemory) = image - last_image_;
    }
    last_residual_ = residual;
    last_image_ = image;
    if (seen_++ == 0 || size == 0) return;

    const Index count = std::min(seen_ - 1, kMemory), newest = (seen_ - 2) % kMemory;
    const auto changes = residual_changes_.leftCols(count);
    products_.col(newest).head(count) = changes.transpose() * changes.col(newest);
    products_.row(newest).head(count) = products_.col(newest).head(count).transpose().eval();
    MatrixXd normal = products_.topLeftCorner(count, count);
    // The ridge bounds the leap where the residual hardly changes.
    normal.diagonal().array() += 1e-10 * normal.trace() + 1e-6 * size;
    VectorXd shares = changes.transpose() * residual;
    Eigen::LLT<Eigen::Ref<MatrixXd>>(normal).solveInPlace(shares);
    image -= image_changes_.leftCols(count) * shares;
  }

 private:
  static constexpr Index kMemory = 8;

  MatrixXd residual_changes_, image_changes_, products_ = MatrixXd(kMemory, kMemory);
  VectorXd last_residual_, last_image_;
  double least_ = 0;  // of the squared residuals since the restart
  Index seen_ = 0;
};

}  // namespace structsvm
