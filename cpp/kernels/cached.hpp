// A cache of bounded size, for the columns of a training kernel matrix that is costly to compute.
//
// Most columns are used once or twice, and on few rows, so storing each at first sight would cost
// more than it saves. A column is stored once its uses have cost as much as computing all of it.
// When the cache is full, the column that has gone unused for longest makes room.
#pragma once

#include <algorithm>

#include "kernels/gram.hpp"
#include "kernels/stored.hpp"

namespace structsvm {

// Serves one solver at a time.
class CachedGram : public GramOf<CachedGram> {
 public:
  CachedGram(GramPtr source, Index bytes)
      : source_(std::move(source)),
        capacity_(bytes / (std::max<Index>(1, source_->rows()) * Index{sizeof(float)})),
        entries_(source_->cols()) {}

  Index rows() const override { return source_->rows(); }
  Index cols() const override { return source_->cols(); }
  VectorXd diagonal() const override { return source_->diagonal(); }
  double single_precision_error() const override { return source_->single_precision_error(); }
  Index stored_columns() const { return length(held_); }

  template <class T>
  void fill(const Indices& rows, const Indices& cols, RowMatrix<T>& out, Team& team) const {
    source_->block(rows, cols, out, team);
  }

  void accumulate(const Indices& rows, const Indices& cols, const MatrixXd& coef, MatrixXd& out,
                  Team& team) const {
    source_->apply(rows, cols, coef, out, team);
  }

  void accumulate(const Indices& rows, const Indices& cols, const Matrix<float>& coef,
                  Matrix<float>& out, Team& team) const {
    admit(cols, length(rows), team);
    Indices hits, misses, missed_cols;
    for (Index c = 0; c < length(cols); ++c) {
      const bool hit = entries_[cols[c]].values.size() > 0;
      (hit ? hits : misses).push_back(c);
      if (!hit) missed_cols.push_back(cols[c]);
    }
    source_->apply(rows, missed_cols, Matrix<float>(coef(misses, Eigen::all)), out, team);
    const auto column = [&](Index h) { return entries_[cols[hits[h]]].values.data(); };
    add_columns(rows, column, Matrix<float>(coef(hits, Eigen::all)), out, team);
  }

 private:
  struct Entry {
    Vector<float> values;
    Index spent = 0, last_used = 0;
  };

  void admit(const Indices& cols, Index height, Team& team) const {
    constexpr Index kBatch = 256;
    ++clock_;
    Indices wanted;
    for (const Index c : cols) {
      Entry& entry = entries_[c];
      if (std::exchange(entry.last_used, clock_) == clock_ || entry.values.size() > 0) continue;
      if (entry.spent >= rows() && length(wanted) < kBatch) wanted.push_back(c);
      entry.spent += height;
    }
    evict(length(held_) + length(wanted) - capacity_);
    wanted.resize(std::min(length(wanted), capacity_ - length(held_)));
    if (wanted.empty()) return;

    RowMatrix<float> columns;
    source_->block(wanted, all_of(rows()), columns, team);
    for (Index k = 0; k < length(wanted); ++k) entries_[wanted[k]].values = columns.row(k);
    held_.insert(held_.end(), wanted.begin(), wanted.end());
  }

  void evict(Index count) const {
    if (count <= 0) return;
    std::stable_sort(held_.begin(), held_.end(), [&](Index a, Index b) {
      return entries_[a].last_used > entries_[b].last_used;
    });
    for (; count > 0 && !held_.empty() && entries_[held_.back()].last_used < clock_; --count) {
      entries_[held_.back()] = Entry{};
      held_.pop_back();
    }
  }

  GramPtr source_;
  Index capacity_;
  mutable std::vector<Entry> entries_;
  mutable Indices held_;
  mutable Index clock_ = 0;
};

}  // namespace structsvm
