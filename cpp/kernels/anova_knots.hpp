// The distinct values of one variable, in order, and the place of any number among them.
//
// Buckets of equal width do most of the sorting and of the searching. Values that crowd into a few
// buckets only bring back the usual logarithm.
#pragma once

#include <algorithm>

#include "support/types.hpp"

namespace structsvm {

class Knots {
 public:
  explicit Knots(const VectorXd& values) : ranks_(values.size()), firsts_(values.size() + 2, 0) {
    if (values.size() > 0) {
      low_ = values.minCoeff();
      last_ = static_cast<double>(values.size() - 1);
      scale_ = last_ / std::max(values.maxCoeff() - low_, 1e-100);
    }
    const std::vector<Entry> entries = sorted(values);
    std::fill(firsts_.begin(), firsts_.end(), 0);
    knots_.reserve(2 * entries.size());
    for (const auto& [value, place] : entries) {
      if (knots_.empty() || knots_.back() != value) {
        knots_.push_back(value);
        fullest_ = std::max(fullest_, ++firsts_[bucket(value) + 1]);
      }
      ranks_[place] = length(knots_);
    }
    std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
    knots_.resize(knots_.size() + fullest_, kInfinity);  // a search may run past its bucket
  }

  Index size() const { return firsts_.back(); }
  double operator[](Index k) const { return knots_[k]; }

  // The rank of each of the values that it was made from.
  const Indices& ranks() const { return ranks_; }

  // How many knots are at most s. The search has no branches.
  Index rank(double s) const {
    Index rank = firsts_[bucket(s)];
    for (Index span = fullest_ + 1; span > 1; span -= span / 2) {
      rank += knots_[rank + span / 2 - 1] <= s ? span / 2 : 0;
    }
    return std::min(rank, size());
  }

 private:
  struct Entry {
    double value;
    Index place;
  };

  Index bucket(double s) const {
    return static_cast<Index>(std::min(last_, std::max(0.0, (s - low_) * scale_)));
  }

  std::vector<Entry> sorted(const VectorXd& values) {
    for (const double value : values) ++firsts_[bucket(value) + 2];
    std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
    std::vector<Entry> entries(values.size());
    for (Index j = 0; j < values.size(); ++j) {
      entries[firsts_[bucket(values[j]) + 1]++] = {values[j], j};
    }
    const auto before = [](const Entry& a, const Entry& b) { return a.value < b.value; };
    for (Index j = 1; j < values.size(); ++j) {
      if (!before(entries[j], entries[j - 1])) continue;
      const Index b = bucket(entries[j].value);
      std::sort(entries.begin() + firsts_[b], entries.begin() + firsts_[b + 1], before);
      j = std::max(j, firsts_[b + 1] - 1);
    }
    return entries;
  }

  double low_ = 0, scale_ = 0, last_ = 0;
  std::vector<double> knots_;
  Indices ranks_;
  Indices firsts_;  // where each bucket begins
  Index fullest_ = 0;
};

}  // namespace structsvm
