// A cache of bounded size, for the columns of a training kernel matrix that is costly to compute.
//
// A column is stored, in single precision, once its uses add up to half of its length: late in a
// solve they are on few rows. When the cache is full, the column unused for longest makes room.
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
        capacity_(std::min(source_->cols(),
                           bytes / (std::max<Index>(1, source_->rows()) * Index{sizeof(float)}))),
        entries_(source_->cols()) {
    slots_.resize(capacity_, source_->rows());
    vacant_ = all_of(capacity_);
    std::reverse(vacant_.begin(), vacant_.end());
  }

  Index rows() const override { return source_->rows(); }
  Index cols() const override { return source_->cols(); }
  VectorXd diagonal() const override { return source_->diagonal(); }
  double single_precision_error() const override { return source_->single_precision_error(); }
  Index stored_columns() const { return length(held_); }

  void fill(const Indices& rows, const Indices& cols, Block<double>& out, Team& team) const {
    source_->block(rows, cols, out, team);
  }

  void fill(const Indices& rows, const Indices& cols, Block<float>& out, Team& team) const {
    const Lookup found = look_up(rows);
    source_->block(found.missed_points, cols, computed_, team);
    for (Index m = 0; m < computed_.rows(); ++m) out.row(found.misses[m]) = computed_.row(m);
    const Picker picker(cols);
    for (const Index r : found.hits) picker.copy(column(rows[r]), &out(r, 0));
  }

  void accumulate(const Indices& rows, const Indices& cols, const MatrixXd& coef, MatrixXd& out,
                  Team& team) const {
    source_->apply(rows, cols, coef, out, team);
  }

  void accumulate(const Indices& rows, const Indices& cols, const Matrix<float>& coef,
                  Matrix<float>& out, Team& team) const {
    admit(cols, length(rows), team);
    const Lookup found = look_up(cols);
    source_->apply(rows, found.missed_points, Matrix<float>(coef(found.misses, Eigen::all)), out,
                   team);
    const auto hit = [&](Index h) { return column(cols[found.hits[h]]); };
    add_columns(rows, hit, Matrix<float>(coef(found.hits, Eigen::all)), out, team);
  }

 private:
  struct Lookup {
    Indices hits, misses;  // places in the list that was looked up
    Indices missed_points;
  };

  Lookup look_up(const Indices& points) const {
    Lookup found;
    for (Index k = 0; k < length(points); ++k) {
      const bool hit = entries_[points[k]].slot >= 0;
      (hit ? found.hits : found.misses).push_back(k);
      if (!hit) found.missed_points.push_back(points[k]);
    }
    return found;
  }

  struct Entry {
    Index slot = -1, spent = 0, last_used = 0;
  };

  const float* column(Index point) const { return &slots_(entries_[point].slot, 0); }

  void admit(const Indices& cols, Index height, Team& team) const {
    ++clock_;
    Indices wanted;
    for (const Index c : cols) {
      Entry& entry = entries_[c];
      if (std::exchange(entry.last_used, clock_) == clock_ || entry.slot >= 0) continue;
      entry.spent += height;
      if (2 * entry.spent >= rows()) wanted.push_back(c);
    }
    evict(length(held_) + length(wanted) - capacity_);
    wanted.resize(std::min(length(wanted), capacity_ - length(held_)));

    constexpr Index kBatch = 512;
    for (Index first = 0; first < length(wanted); first += kBatch) {
      const Indices batch(wanted.begin() + first,
                          wanted.begin() + std::min(length(wanted), first + kBatch));
      source_->block(batch, all_of(rows()), computed_, team);
      for (Index k = 0; k < length(batch); ++k) {
        slots_.row(entries_[batch[k]].slot = vacant_.back()) = computed_.row(k);
        vacant_.pop_back();
        held_.push_back(batch[k]);
      }
    }
  }

  void evict(Index count) const {
    if (count <= 0) return;
    std::stable_sort(held_.begin(), held_.end(), [&](Index a, Index b) {
      return entries_[a].last_used > entries_[b].last_used;
    });
    for (; count > 0 && !held_.empty() && entries_[held_.back()].last_used < clock_; --count) {
      vacant_.push_back(std::exchange(entries_[held_.back()], Entry{}).slot);
      held_.pop_back();
    }
  }

  GramPtr source_;
  Index capacity_;
  mutable std::vector<Entry> entries_;
  mutable Indices held_, vacant_;  // points, and slots
  mutable Block<float> slots_, computed_;
  mutable Index clock_ = 0;
};

}  // namespace structsvm
