// The Cholesky factor L of a large matrix in single precision, for many solves with a few
// right-hand sides. The work is cut into panels, which the threads share and an interrupt can come
// between.
//
// Eigen factorises. Its solves would spend most of their time packing L, so here the right-hand
// sides lie along the vector lanes and L is read where it is.
#pragma once

#include <Eigen/Cholesky>

#include <algorithm>

#include "support/memory.hpp"
#include "support/simd.hpp"
#include "support/team.hpp"

namespace structsvm {

class DenseFactor {
 public:
  // The order of the matrix is a multiple of this.
  static constexpr Index kGroup = simd::kRegisters / 2;

  explicit DenseFactor(Team& team) : team_(team) {}

  // The symmetric matrix, for the caller to fill. Its factor takes its place.
  Block<float>& matrix() { return values_; }

  // Returns false if the matrix is not positive definite.
  bool factorise() {
    for (Index first = 0; first < size(); first += kPanel) {
      const Index width = std::min(kPanel, size() - first), next = first + width;
      auto corner = tile(first, first, width, width);
      if (Eigen::LLT<View>(corner).info() != Eigen::Success) return false;
      split(next, size(), kPanel, width * width, [&](Index row, Index end) {
        corner.triangularView<Eigen::Lower>().transpose().solveInPlace<Eigen::OnTheRight>(
            tile(row, first, end - row, width));
      });
      split(next, size(), kPanel, width * (size() - next), [&](Index col, Index end) {
        tile(col, col, size() - col, end - col).noalias() -=
            tile(col, first, size() - col, width) * tile(col, first, end - col, width).transpose();
      });
    }
    return true;
  }

  // x = matrix^-1 x. The rows that `x` lacks are taken as zero.
  void solve(Matrix<float>& x) {
    for (Index side = 0; side < x.cols(); side += kLanes) {
      auto sides = x.middleCols(side, std::min(kLanes, x.cols() - side));
      sides_.setZero(kLanes, size());
      sides_.topLeftCorner(sides.cols(), x.rows()) = sides.transpose();
      substitute_forwards();
      substitute_backwards();
      sides = sides_.topLeftCorner(sides.cols(), x.rows()).transpose();
    }
  }

 private:
  static constexpr Index kPanel = 192, kStep = kGroup / 2, kLanes = simd::kLanes<float>;
  using View = Eigen::Ref<Matrix<float>>;
  using Pack = simd::Pack<float>;

  Index size() const { return values_.rows(); }
  const float* column(Index c) const { return &values_(c, 0); }
  float* side(Index row) { return &sides_(0, row); }

  View tile(Index row, Index col, Index height, Index width) {
    return values_.transpose().block(row, col, height, width);
  }

  // Calls visit(from, to) on pieces of [begin, end), where each place costs `flops`.
  template <class Visit>
  void split(Index begin, Index end, Index grain, Index flops, const Visit& visit) {
    team_.split(end - begin, grain, static_cast<double>(flops * (end - begin)),
                [&](Index from, Index to) { visit(begin + from, begin + to); });
  }

  void substitute_forwards() {
    for (Index first = 0; first < size(); first += kPanel) {
      const Index next = std::min(size(), first + kPanel);
      for (Index group = first; group < next; group += kGroup) {
        for (Index r = group; r < group + kGroup; ++r) {
          Pack sum = simd::load(side(r));
          for (Index c = group; c < r; ++c) sum -= column(c)[r] * simd::load(side(c));
          simd::store(side(r), sum * (1 / column(r)[r]));
        }
        push(group, group + kGroup, next);
      }
      split(next, size(), 1024, 2 * kLanes * kPanel, [&](Index begin, Index end) {
        for (Index group = first; group < next; group += kGroup) push(group, begin, end);
      });
    }
  }

  void substitute_backwards() {
    for (Index first = (size() - 1) / kPanel * kPanel; first >= 0; first -= kPanel) {
      const Index next = std::min(size(), first + kPanel);
      split(first, next, kGroup, 2 * kLanes * (size() - next),
            [&](Index group, Index) { pull(group, next, size()); });
      for (Index group = next - kGroup; group >= first; group -= kGroup) {
        pull(group, group + kGroup, next);
        for (Index c = group + kGroup - 1; c >= group; --c) {
          Pack sum = simd::load(side(c));
          for (Index r = group + kGroup - 1; r > c; --r) sum -= column(c)[r] * simd::load(side(r));
          simd::store(side(c), sum * (1 / column(c)[c]));
        }
      }
    }
  }

  // sides(begin to end) -= L(begin to end, group) sides(group)
  void push(Index group, Index begin, Index end) {
    const Index stride = size();
    const float* entries = column(group);
    float* sides = side(0);
    Pack known[kGroup];
    std::memcpy(known, side(group), sizeof known);
    for (Index r = begin; r < end; r += kStep) {
      Pack sums[kStep];
      std::memcpy(sums, sides + r * kLanes, sizeof sums);
#pragma GCC unroll 16
      for (Index c = 0; c < kGroup; ++c) {
#pragma GCC unroll 8
        for (Index k = 0; k < kStep; ++k) sums[k] -= entries[c * stride + r + k] * known[c];
      }
#pragma GCC unroll 8
      for (Index k = 0; k < kStep; ++k) simd::store(sides + (r + k) * kLanes, sums[k]);
    }
  }

  // sides(group) -= L(begin to end, group)' sides(begin to end)
  void pull(Index group, Index begin, Index end) {
    const Index stride = size();
    const float *entries = column(group), *sides = side(0);
    Pack sums[kGroup];
    std::memcpy(sums, side(group), sizeof sums);
    for (Index r = begin; r < end; r += kStep) {
#pragma GCC unroll 8
      for (Index k = 0; k < kStep; ++k) {
        const Pack known = simd::load(sides + (r + k) * kLanes);
#pragma GCC unroll 16
        for (Index c = 0; c < kGroup; ++c) sums[c] -= entries[c * stride + r + k] * known;
      }
    }
    std::memcpy(side(group), sums, sizeof sums);
  }

  Team& team_;
  Block<float> values_;
  Matrix<float> sides_;  // a register for each row
};

}  // namespace structsvm
