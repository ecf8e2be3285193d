// Kernels of the form link(u . v + offset(u) + offset(v)), a register tile at a time.
//
// The columns' points are packed so that they lie along the vector lanes. The rows' points are read
// where they are, so a product with few columns and many rows copies next to nothing.
#pragma once

#include <algorithm>

#include "support/memory.hpp"
#include "support/simd.hpp"
#include "support/team.hpp"

namespace structsvm {

// `left` and `right` hold one point in each row: its offset, then its coordinates.
template <class T, class Link>
class Tiles {
 public:
  Tiles(const Block<T>& left, const Block<T>& right, const Indices& cols, Link link)
      : left_(left),
        link_(link),
        depth_(left.cols()),
        cols_(length(cols)),
        panels_(ceil_div(cols_, kWidth)),
        packed_(kWidth, depth_ * panels_) {
    packed_.rightCols(depth_).setZero();
    for (Index c = 0; c < cols_; ++c) {
      const T* point = &right(cols[c], 0);
      T* lane = &packed_(c % kWidth, c / kWidth * depth_);
      for (Index k = 0; k < depth_; ++k) lane[k * kWidth] = point[k];
    }
  }

  void fill(const Indices& rows, Block<T>& out, Team& team) const {
    for_each_strip(rows, 1, team, [&](const Strip& strip) {
      for (Index panel = strip.begin; panel < strip.end; ++panel) {
        Tile tile;
        compute(&rows[strip.first], strip.height, panel, tile);
        const Index width = std::min(kWidth, cols_ - panel * kWidth);
        for (Index r = 0; r < strip.height; ++r) {
          T* target = &out(strip.first + r, panel * kWidth);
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
    const Matrix<T> padded = pad(coef);
    for_each_strip(rows, coef.cols(), team, [&](const Strip& strip) {
      sum_rows(rows, strip, padded, out, [](const Tile&, Index, Index) {});
    });
  }

  // The same product where the rows are the columns, from the tiles on and below the diagonal.
  void accumulate_symmetric(const Indices& rows, const Matrix<T>& coef, Matrix<T>& out,
                            Team& team) const {
    constexpr Index kShares = 16;
    const Matrix<T> padded = pad(coef);
    const Index bands = ceil_div(cols_, kBand), shares = std::min(kShares, bands);
    // Each share of the bands sums its columns apart, so no result depends on who ran first.
    std::vector<Matrix<T>> column_sums(shares, Matrix<T>::Zero(padded.rows(), padded.cols()));
    team.split(shares, 1, flops(cols_ / 2, coef.cols()), [&](Index share, Index) {
      for (Index begin = share * kBand; begin < cols_; begin += shares * kBand) {
        const Index end = std::min(cols_, begin + kBand), diagonal = begin / kWidth;
        for_each_strip(begin, end, ceil_div(end, kWidth), [&](const Strip& strip) {
          sum_rows(rows, strip, padded, out, [&](const Tile& tile, Index panel, Index o) {
            if (panel >= diagonal) return;
            T* sums = &column_sums[share](panel * kWidth, o);
            Pack low = simd::load(sums), high = simd::load(sums + kLanes);
            for (Index r = 0; r < kHeight; ++r) {
              low += tile[r][0] * padded(strip.first + r, o);
              high += tile[r][1] * padded(strip.first + r, o);
            }
            simd::store(sums, low);
            simd::store(sums + kLanes, high);
          });
        });
        team.poll();
      }
    });
    for (const Matrix<T>& sums : column_sums) out += sums.topRows(cols_);
  }

 private:
  static constexpr Index kLanes = simd::kLanes<T>;
  static constexpr Index kWidth = 2 * kLanes;
  static constexpr Index kHeight = simd::kRegisters / 4;
  static constexpr Index kBand = 64;               // rows in one task
  static constexpr Index kOutputs = 48;            // whose running sums fit the first-level cache
  static constexpr Index kStripBytes = 192 << 10;  // of packed columns, for the second-level cache
  using Pack = simd::Pack<T>;
  using Tile = Pack[kHeight][2];

  // A few rows, and the panels [begin, end).
  struct Strip {
    Index first, height, begin, end;
  };

  double flops(Index rows, Index outputs) const {
    return static_cast<double>(rows * cols_ * 2 * (depth_ + outputs + 16));
  }

  Matrix<T> pad(const Matrix<T>& coef) const {
    Matrix<T> padded = Matrix<T>::Zero(panels_ * kWidth, coef.cols());
    padded.topRows(cols_) = coef;
    return padded;
  }

  template <class Visit>
  void for_each_strip(Index begin, Index end, Index panels, const Visit& visit) const {
    const Index stride = std::max<Index>(1, kStripBytes / (depth_ * kWidth * Index{sizeof(T)}));
    for (Index panel = 0; panel < panels; panel += stride) {
      for (Index first = begin; first < end; first += kHeight) {
        visit(
            Strip{first, std::min(kHeight, end - first), panel, std::min(panels, panel + stride)});
      }
    }
  }

  template <class Visit>
  void for_each_strip(const Indices& rows, Index outputs, Team& team, const Visit& visit) const {
    team.split(length(rows), kBand, flops(length(rows), outputs),
               [&](Index begin, Index end) { for_each_strip(begin, end, panels_, visit); });
  }

  // Adds the strip's share of the product to `out`, and shows each tile to also(tile, panel,
  // output).
  template <class Also>
  void sum_rows(const Indices& rows, const Strip& strip, const Matrix<T>& padded, Matrix<T>& out,
                const Also& also) const {
    for (Index done = 0; done < padded.cols(); done += kOutputs) {
      const Index count = std::min(kOutputs, padded.cols() - done);
      Pack sums[kOutputs][kHeight];
      for (Index o = 0; o < count; ++o) std::fill_n(sums[o], kHeight, Pack{});
      for (Index panel = strip.begin; panel < strip.end; ++panel) {
        Tile tile;
        compute(&rows[strip.first], strip.height, panel, tile);
        for (Index o = 0; o < count; ++o) {
          const T* weights = &padded(panel * kWidth, done + o);
          const Pack low = simd::load(weights), high = simd::load(weights + kLanes);
          for (Index r = 0; r < kHeight; ++r) {
            sums[o][r] = sums[o][r] + tile[r][0] * low + tile[r][1] * high;
          }
          also(tile, panel, done + o);
        }
      }
      for (Index o = 0; o < count; ++o) {
        for (Index r = 0; r < strip.height; ++r) {
          out(strip.first + r, done + o) += simd::lanes<T>(sums[o][r]).sum();
        }
      }
    }
  }

  [[gnu::always_inline]] void compute(const Index* rows, Index height, Index panel,
                                      Tile& tile) const {
    const T* points[kHeight];
    Tile sums;  // apart from `tile`, whose address would keep them out of the registers
    const T* column = &packed_(0, panel * depth_);
#pragma GCC unroll 8
    for (Index r = 0; r < kHeight; ++r) {
      points[r] = &left_(rows[std::min(r, height - 1)], 0);
      sums[r][0] = simd::load(column) + points[r][0];
      sums[r][1] = simd::load(column + kLanes) + points[r][0];
    }
    for (Index k = 1; k < depth_; ++k) {
      column += kWidth;
      const Pack low = simd::load(column), high = simd::load(column + kLanes);
#pragma GCC unroll 8
      for (Index r = 0; r < kHeight; ++r) {
        sums[r][0] += low * points[r][k];
        sums[r][1] += high * points[r][k];
      }
    }
#pragma GCC unroll 8
    for (Index r = 0; r < kHeight; r += 2) {
      Pack four[] = {sums[r][0], sums[r][1], sums[r + 1][0], sums[r + 1][1]};
      link_(four);
      for (int k = 0; k < 4; ++k) tile[r + k / 2][k % 2] = four[k];
    }
  }

  const Block<T>& left_;
  Link link_;
  Index depth_, cols_, panels_;
  Matrix<T> packed_;
};

}  // namespace structsvm
