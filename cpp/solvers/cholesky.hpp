// A Cholesky factor L that gains and loses rows, together with L^-1 times a few side columns.
//
// An active-set method spends its time on factors of order 100, where a library's packing costs
// more than the arithmetic. Here the new rows lie along the vector lanes, and nothing is packed.
#pragma once

#include <algorithm>
#include <cmath>

#include "support/memory.hpp"
#include "support/simd.hpp"

namespace structsvm {

class Cholesky {
 public:
  static constexpr Index kLanes = simd::kLanes<double>;
  static constexpr Index kPacks = 3;
  static constexpr Index kPanelRows = kPacks * kLanes;

  // Rows on their way into the factor. Row k of `values` holds their entries in column k.
  struct Panel {
    Index count = 0;
    Block<double> values;     // kPanelRows wide
    RowMatrix<double> sides;  // likewise, with a row for each side column
  };

  explicit Cholesky(Index sides) : sides_(0, sides) {}

  Index size() const { return size_; }
  auto sides() { return sides_.topRows(size_); }
  auto lower() const { return factor_.topLeftCorner(size_, size_).triangularView<Eigen::Lower>(); }
  void truncate(Index size) { size_ = size; }

  void reserve(Index count) {
    if (count + kPanelRows <= factor_.rows()) return;
    // An odd number of cache lines keeps the columns from sharing cache sets.
    const Index room = ceil_div(count + count / 8 + 2 * kPanelRows, 16) * 16 + 8;
    Reusable<MatrixXd> grown(room, room);
    grown.topLeftCorner(size_, size_).triangularView<Eigen::Lower>() = lower();
    factor_.swap(grown);
    sides_.conservativeResize(room, Eigen::NoChange);
  }

  // Turns the panel's entries in columns [begin, end) from those of the matrix into those of L.
  void eliminate(Panel& panel, Index begin, Index end) const {
    for (Index first = begin; first < end; first += kHeight) {
      const Index count = std::min(kHeight, end - first);
      subtract(panel, first, &factor_(first, 0), 1, factor_.rows(), count, &panel.values(first, 0));
      for (Index c = first; c < first + count; ++c) {
        Row row = panel.values.row(c);
        for (Index k = first; k < c; ++k) row -= factor_(c, k) * fixed(panel.values, k);
        fixed(panel.values, c) = row * (1 / factor_(c, c));
      }
    }
  }

  // Appends the rows of an eliminated panel, whose own corner comes right after the factor's
  // columns. `wanted(k, pivot)` is asked about each, when the panel's sides are up to date for it.
  template <class Wanted>
  Indices append(Panel& panel, const Wanted& wanted) {
    Block<double>& values = panel.values;
    for (Index k = 0; k < panel.count; k += kHeight) {
      subtract(panel, size_, &values(0, k), 1, kPanelRows, std::min(kHeight, panel.count - k),
               &values(size_ + k, 0));
    }
    for (Index s = 0; s < sides_.cols(); s += kHeight) {
      subtract(panel, size_, &sides_(0, s), sides_.rows(), 1, std::min(kHeight, sides_.cols() - s),
               &panel.sides(s, 0));
    }
    Indices taken;
    for (Index k = 0; k < panel.count; ++k) {
      if (!wanted(k, values(size_ + k, k))) continue;
      const double inverse = 1 / std::sqrt(values(size_ + k, k));
      const Row column = fixed(values, size_ + k) *= inverse;
      for (Index c = k + 1; c < panel.count; ++c) fixed(values, size_ + c) -= column[c] * column;
      for (Index s = 0; s < sides_.cols(); ++s) {
        const double side = sides_(size_ + length(taken), s) = panel.sides(s, k) * inverse;
        fixed(panel.sides, s) -= side * column;
      }
      taken.push_back(k);
    }
    const Index added = length(taken);
    for (Index c = 0; c < size_ + added; ++c) {
      const double* source = &values(c < size_ ? c : size_ + taken[c - size_], 0);
      if (added == panel.count) {
        std::memcpy(&factor_(size_, c), source, sizeof(Row));
      } else {
        for (Index t = 0; t < added; ++t) factor_(size_ + t, c) = source[taken[t]];
      }
    }
    size_ += added;
    return taken;
  }

  // Removes row and column k by Givens rotations.
  void remove(Index k) {
    for (Index c = 0; c < k; ++c) {
      std::memmove(&factor_(k, c), &factor_(k + 1, c), (size_ - k - 1) * sizeof(double));
    }
    // The spare last column and row hold what the rotations carry along.
    auto spike = factor_.col(factor_.cols() - 1);
    auto side_spike = sides_.row(sides_.rows() - 1);
    spike.segment(k, size_ - k) = factor_.col(k).segment(k, size_ - k);
    side_spike = sides_.row(k);
    for (Index c = k + 1; c < size_; ++c) {
      const double diagonal = factor_(c, c),
                   pivot = std::sqrt(diagonal * diagonal + spike[c] * spike[c]);
      const double cosine = diagonal / pivot, sine = spike[c] / pivot;
      rotate(&factor_(c, c), &spike[c], &factor_(c - 1, c - 1), size_ - c, cosine, sine);
      for (Index s = 0; s < sides_.cols(); ++s) {
        rotate(&sides_(c, s), &side_spike[s], &sides_(c - 1, s), 1, cosine, sine);
      }
    }
    --size_;
  }

  // x = L^-T x. Blocks end at multiples of the lanes from the bottom, so no sum has a ragged end.
  void solve_transposed(VectorXd& x) const {
    Index end = size_;
    for (; end >= kLanes; end -= kLanes)
      solve_block(end - kLanes, std::integral_constant<Index, kLanes>{}, x);
    if (end > 0) solve_block(0, end, x);
  }

 private:
  static constexpr Index kHeight = simd::kRegisters / 4;
  using Pack = simd::Pack<double>;
  using Row = Eigen::Matrix<double, 1, kPanelRows>;

  template <class Rows>
  static Eigen::Map<Row> fixed(Rows& rows, Index k) {
    return Eigen::Map<Row>(&rows(k, 0));
  }

  // `count` is a constant for whole blocks, which lets their triangle stay in registers.
  template <class Count>
  void solve_block(Index first, Count count, VectorXd& x) const {
    Pack sums[kLanes] = {};
    for (Index i = first + count; i < size_; i += kLanes) {
      const Pack known = simd::load(&x[i]);
#pragma GCC unroll 8
      for (Index c = 0; c < kLanes; ++c) sums[c] += simd::load(&factor_(i, first + c)) * known;
    }
    double values[kLanes];
    const Index last = count - 1;
#pragma GCC unroll 8
    for (Index c = last; c >= 0; --c) {
      const double* column = &factor_(first, first + c);
      double value = x[first + c] - simd::lanes<double>(sums[c]).sum();
#pragma GCC unroll 8
      for (Index i = last; i > c; --i) value -= column[i] * values[i];
      x[first + c] = values[c] = value * (1 / column[c]);
    }
  }

  // target.row(r) -= sum over k < depth of  other[r across + k along] values.row(k),  for r <
  // count.
  static void subtract(const Panel& panel, Index depth, const double* other, Index across,
                       Index along, Index count, double* target) {
    Pack sums[kHeight][kPacks] = {};
    Index offsets[kHeight];
    for (Index r = 0; r < kHeight; ++r) offsets[r] = std::min(r, count - 1) * across;
    const double* values = panel.values.data();
    for (Index k = 0; k < depth; ++k, values += kPanelRows, other += along) {
#pragma GCC unroll 8
      for (Index r = 0; r < kHeight; ++r) {
        const double factor = other[offsets[r]];
#pragma GCC unroll 4
        for (Index p = 0; p < kPacks; ++p) sums[r][p] += factor * simd::load(values + p * kLanes);
      }
    }
#pragma GCC unroll 8
    for (Index r = 0; r < kHeight; ++r) {
#pragma GCC unroll 4
      for (Index p = 0; p < kPacks; ++p) {
        double* place = target + r * kPanelRows + p * kLanes;
        if (r < count) simd::store(place, simd::load(place) - sums[r][p]);
      }
    }
  }

  static void rotate(const double* __restrict source, double* __restrict spike,
                     double* __restrict target, Index count, double cosine, double sine) {
    for (Index i = 0; i < count; ++i) {
      target[i] = cosine * source[i] + sine * spike[i];
      spike[i] = cosine * spike[i] - sine * source[i];
    }
  }

  Index size_ = 0;
  Reusable<MatrixXd> factor_;
  MatrixXd sides_;
};

}  // namespace structsvm
