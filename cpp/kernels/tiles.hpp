// Kernels of the form link(u . v + offset(u) + offset(v)), a register tile at a time.
//
// The columns' points are packed so that they lie along the vector lanes. The rows' points are read
// where they are, so a product with few columns and many rows copies next to nothing.
#pragma once

#include <algorithm>

#include "support/simd.hpp"
#include "support/team.hpp"

namespace structsvm {

// `left` and `right` hold one point in each row: its offset, then its coordinates.
template <class T, class Link>
class Tiles {
 public:
  Tiles(const RowMatrix<T>& left, const RowMatrix<T>& right, const Indices& cols, Link link)
      : left_(left),
        link_(link),
        depth_(left.cols()),
        cols_(length(cols)),
        panels_(ceil_div(cols_, kWidth)),
        packed_(kWidth, depth_ * panels_) {
    packed_.rightCols(depth_).setZero();
    for (Index c = 0; c < cols_; ++c) {
      packed_.row(c % kWidth).segment(c / kWidth * depth_, depth_) = right.row(cols[c]);
    }
  }

  void fill(const Indices& rows, RowMatrix<T>& out, Team& team) const {
    for_each_strip(rows, 1, team, [&](Index first, Index height, Index begin, Index end) {
      for (Index panel = begin; panel < end; ++panel) {
        Tile tile;
        compute(&rows[first], height, panel, tile);
        const Index width = std::min(kWidth, cols_ - panel * kWidth);
        for (Index r = 0; r < height; ++r) {
          T* target = &out(first + r, panel * kWidth);
          if (width == kWidth) {
            std::memcpy(target, tile[r], sizeof tile[r]);
          } else {
            std::memcpy(target, tile[r], width * sizeof(T));
          }
        }
      }
    });
  }

  void accumulate(const Indices& rows, const Matrix<T>& coef, Matrix<T>& out, Team& team) const {
    const Index outputs = coef.cols();
    Matrix<T> padded = Matrix<T>::Zero(panels_ * kWidth, outputs);
    padded.topRows(cols_) = coef;
    for_each_strip(rows, outputs, team, [&](Index first, Index height, Index begin, Index end) {
      for (Index done = 0; done < outputs; done += kOutputs) {
        const Index count = std::min(kOutputs, outputs - done);
        Pack sums[kOutputs][kHeight];
        std::memset(sums, 0, count * sizeof sums[0]);
        for (Index panel = begin; panel < end; ++panel) {
          Tile tile;
          compute(&rows[first], height, panel, tile);
          for (Index o = 0; o < count; ++o) {
            const T* weights = &padded(panel * kWidth, done + o);
            const Pack low = simd::load(weights), high = simd::load(weights + kLanes);
            for (Index r = 0; r < kHeight; ++r) {
              sums[o][r] = sums[o][r] + tile[r][0] * low + tile[r][1] * high;
            }
          }
        }
        for (Index o = 0; o < count; ++o) {
          for (Index r = 0; r < height; ++r) {
            out(first + r, done + o) += simd::lanes<T>(sums[o][r]).sum();
          }
        }
      }
    });
  }

 private:
  static constexpr Index kLanes = simd::kLanes<T>;
  static constexpr Index kWidth = 2 * kLanes;
  static constexpr Index kHeight = simd::kRegisters / 4;
  static constexpr Index kOutputs = 48;            // whose running sums fit the first-level cache
  static constexpr Index kStripBytes = 192 << 10;  // of packed columns, for the second-level cache
  using Pack = simd::Pack<T>;
  using Tile = Pack[kHeight][2];

  // Calls strip(first row, height, first panel, last panel + 1) until the matrix is covered.
  template <class Strip>
  void for_each_strip(const Indices& rows, Index outputs, Team& team, const Strip& strip) const {
    const Index stride = std::max<Index>(1, kStripBytes / (depth_ * kWidth * Index{sizeof(T)}));
    const auto flops = static_cast<double>(length(rows) * cols_ * 2 * (depth_ + outputs + 16));
    team.split(length(rows), 64, flops, [&](Index begin, Index end) {
      for (Index panel = 0; panel < panels_; panel += stride) {
        for (Index first = begin; first < end; first += kHeight) {
          strip(first, std::min(kHeight, end - first), panel, std::min(panels_, panel + stride));
        }
      }
    });
  }

  [[gnu::always_inline]] void compute(const Index* rows, Index height, Index panel,
                                      Tile& tile) const {
    const T* points[kHeight];
    const T* column = &packed_(0, panel * depth_);
#pragma GCC unroll 8
    for (Index r = 0; r < kHeight; ++r) {
      points[r] = &left_(rows[std::min(r, height - 1)], 0);
      tile[r][0] = simd::load(column) + points[r][0];
      tile[r][1] = simd::load(column + kLanes) + points[r][0];
    }
    for (Index k = 1; k < depth_; ++k) {
      column += kWidth;
      const Pack low = simd::load(column), high = simd::load(column + kLanes);
#pragma GCC unroll 8
      for (Index r = 0; r < kHeight; ++r) {
        tile[r][0] += low * points[r][k];
        tile[r][1] += high * points[r][k];
      }
    }
#pragma GCC unroll 8
    for (Index r = 0; r < kHeight; ++r) {
      tile[r][0] = link_(tile[r][0]);
      tile[r][1] = link_(tile[r][1]);
    }
  }

  const RowMatrix<T>& left_;
  Link link_;
  Index depth_, cols_, panels_;
  Matrix<T> packed_;
};

}  // namespace structsvm
