// The correcting kernel: K_r + constant between two points of group r, and zero across groups.
#pragma once

#include <algorithm>

#include "kernels/gram.hpp"

namespace structsvm {

class GroupedGram : public GramOf<GroupedGram> {
 public:
  // Each of `grams` spans all the points, so groups with the same kernel share one. A row of group
  // -1 belongs to none.
  GroupedGram(std::vector<GramPtr> grams, Codes row_groups, Codes col_groups, double constant)
      : grams_(std::move(grams)),
        row_groups_(std::move(row_groups)),
        col_groups_(std::move(col_groups)),
        constant_(constant) {
    require(all_below(row_groups_, length(grams_), -1) && all_below(col_groups_, length(grams_)),
            "a group has no kernel");
    for (const GramPtr& gram : grams_) {
      require(gram && gram->rows() == rows() && gram->cols() == cols(),
              "a group's kernel does not span the points");
      if (std::find(distinct_.begin(), distinct_.end(), gram) == distinct_.end()) {
        distinct_.push_back(gram);
      }
    }
  }

  Index rows() const override { return row_groups_.size(); }
  Index cols() const override { return col_groups_.size(); }

  VectorXd diagonal() const override {
    VectorXd diagonal(cols());
    for (const GramPtr& gram : distinct_) {
      const VectorXd own = gram->diagonal();
      for (Index i = 0; i < cols(); ++i) {
        if (grams_[col_groups_[i]] == gram) diagonal[i] = own[i] + constant_;
      }
    }
    return diagonal;
  }

  double single_precision_error() const override {
    double error = 0;
    for (const GramPtr& gram : distinct_) error = std::max(error, gram->single_precision_error());
    return error;
  }

  template <class T>
  void fill(const Indices& rows, const Indices& cols, Block<T>& out, Team& team) const {
    out.setZero();
    Block<T> block;
    for_each_group(rows, cols, [&](const Gram& gram, const Part& left, const Part& right) {
      gram.block(left.points, right.points, block, team);
      block.array() += static_cast<T>(constant_);
      for (Index r = 0; r < block.rows(); ++r) {
        T* target = &out(left.places[r], 0);
        for (Index c = 0; c < block.cols(); ++c) target[right.places[c]] = block(r, c);
      }
    });
  }

  template <class T>
  void accumulate(const Indices& rows, const Indices& cols, const Matrix<T>& coef, Matrix<T>& out,
                  Team& team) const {
    Matrix<T> own, values;
    for_each_group(rows, cols, [&](const Gram& gram, const Part& left, const Part& right) {
      own = coef(right.places, Eigen::all);
      gram.apply(left.points, right.points, own, values, team);
      if (constant_ != 0) values.rowwise() += static_cast<T>(constant_) * own.colwise().sum();
      out(left.places, Eigen::all) = values;
    });
  }

 private:
  // The points of one group, and where they stand in the caller's list.
  struct Part {
    Indices points, places;
  };

  // A counting sort of a list of points by group.
  class Partition {
   public:
    Partition(const Indices& points, const Codes& groups, Index count)
        : points_(points), ends_(count + 2, 0), places_(points.size()) {
      for (const Index point : points) ++ends_[groups[point] + 2];
      std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
      for (Index k = 0; k < length(points); ++k) places_[ends_[groups[points[k]] + 1]++] = k;
    }

    bool has(Index group) const { return ends_[group + 1] > ends_[group]; }

    void extract(Index group, Part& part) const {
      part.places.assign(places_.begin() + ends_[group], places_.begin() + ends_[group + 1]);
      part.points.resize(part.places.size());
      for (Index k = 0; k < length(part.places); ++k) part.points[k] = points_[part.places[k]];
    }

   private:
    const Indices& points_;
    Indices ends_, places_;
  };

  template <class Visit>
  void for_each_group(const Indices& rows, const Indices& cols, const Visit& visit) const {
    const Partition by_row(rows, row_groups_, length(grams_));
    const Partition by_col(cols, col_groups_, length(grams_));
    Part left, right;
    for (Index group = 0; group < length(grams_); ++group) {
      if (!by_row.has(group) || !by_col.has(group)) continue;
      by_row.extract(group, left);
      by_col.extract(group, right);
      visit(*grams_[group], left, right);
    }
  }

  std::vector<GramPtr> grams_, distinct_;
  Codes row_groups_, col_groups_;
  double constant_;
};

}  // namespace structsvm
