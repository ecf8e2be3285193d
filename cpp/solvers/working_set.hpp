// Chooses the variables that the coordinate solver works on next.
#pragma once

#include <algorithm>
#include <cmath>

#include "solvers/dual.hpp"
#include "support/noise.hpp"
#include "support/select.hpp"
#include "support/simd.hpp"

namespace structsvm {

class WorkingSet {
 public:
  static constexpr Index kLargest = 2048;

  explicit WorkingSet(const Dual& dual)
      : dual_(dual), chosen_(dual.size(), 0), strata_(2 * dual.channels()) {}

  // A small block's variables can only move against each other, so they are chosen together.
  bool has_small_blocks() const {
    return dual_.kinds() > 32 * dual_.channels() && dual_.size() < kSmallBlock * dual_.equalities();
  }

  // A round costs the square of this, on top of a pass over the active variables. There should be
  // room for all that are free, and for more than `moved` in the last round.
  Index capacity(Index free, Index moved) const {
    constexpr Index kUsual = 384;
    if (dual_.size() <= kUsual || has_small_blocks()) return kUsual;
    const Index least = std::clamp<Index>(std::max(dual_.size() / 20, 4 * moved / 3), 128, kUsual);
    return std::clamp<Index>(3 * free / 2, least, kLargest);
  }

  // `slopes` holds the scaled slope of each of the `active` variables. The result is sorted.
  Indices choose(const Indices& active, const VectorXd& slopes, const VectorXd& a, Index capacity) {
    capacity_ = capacity;
    if (length(active) <= capacity_) return active;
    find_best_of_each_kind(active, slopes, a);
    if (has_small_blocks()) {
      add_whole_blocks(active);
    } else {
      keep_newest(a);
      add_worst_of_each_stratum(active, slopes);
    }
    add_partners();
    Indices sorted(members_.size() + 1);
    Index count = 0;
    for (const Index j : active) {
      sorted[count] = j;
      count += std::exchange(chosen_[j], 0);
    }
    for (const Index j : members_) chosen_[j] = 0;
    sorted.resize(count);
    return sorted;
  }

 private:
  static constexpr Index kSmallBlock = 200;
  static constexpr Index kMostMembers = simd::ArgMax<float>::kCapacity;

  struct Candidate {
    double violation = -kInfinity;
    Index variable = -1;
  };

  static constexpr auto before = [](Candidate x, Candidate y) { return x.violation > y.violation; };

  void add(Index j) {
    if (j >= 0 && std::exchange(chosen_[j], 1) == 0) members_.push_back(j);
  }

  // Variables that have just become free would be disturbed by the next ones, and come back.
  void keep_newest(const VectorXd& a) {
    const Indices previous = std::exchange(members_, {});
    for (auto j = previous.rbegin(); j != previous.rend(); ++j) {
      if (length(members_) < capacity_ / 2 && dual_.is_free(*j, a[*j])) add(*j);
    }
    std::reverse(members_.begin(), members_.end());
  }

  void find_best_of_each_kind(const Indices& active, const VectorXd& slopes, const VectorXd& a) {
    best_.assign(2 * dual_.kinds(), Candidate{});
    violators_.resize(active.size());
    Index count = 0;
    for (Index k = 0; k < length(active); ++k) {
      const Index j = active[k];
      const double up = (a[j] < dual_.upper[j] ? 0 : -kInfinity) - slopes[k];
      const double down = (a[j] > dual_.lower[j] ? 0 : -kInfinity) + slopes[k];
      Candidate* best = &best_[2 * dual_.kind(j)];
      if (up > best[0].violation) best[0] = {up, j};
      if (down > best[1].violation) best[1] = {down, j};
      violators_[count] = k;
      count += Index{std::max(up, down) > 0};
    }
    violators_.resize(count);
  }

  // The very worst violators lie close together, and moving them all overshoots. So they are drawn
  // with odds that grow with the violation, from a fixed sequence.
  double priority(double violation) { return std::sqrt(violation) / noise_.uniform(); }

  void add_whole_blocks(const Indices& active) {
    std::vector<char> is_active(dual_.size(), 0);
    for (const Index j : active) is_active[j] = 1;
    const Term& last = dual_.terms.back();
    const Index first = dual_.equalities() - last.block_count() * last.outputs();
    std::vector<Candidate> blocks;
    for (Index e = first; e < dual_.equalities(); ++e) {
      double worst = 0;
      dual_.for_each_kind(e, [&](Index kind, double) {
        worst = std::max({worst, best_[2 * kind].violation, best_[2 * kind + 1].violation});
      });
      if (worst > 0) blocks.push_back({priority(worst * worst), e});
    }
    std::sort(blocks.begin(), blocks.end(), before);
    members_.clear();
    for (auto block = blocks.begin(); block != blocks.end() && length(members_) < capacity_;
         ++block) {
      Indices own;
      dual_.for_each_member(block->variable, [&](Index j, double) {
        if (is_active[j] != 0) own.push_back(j);
      });
      // One large block among many small ones is sampled.
      if (length(own) > capacity_) {
        noise_.shuffle(own);
        own.resize(capacity_);
      }
      for (const Index j : own) add(j);
    }
  }

  // Variables that all push the equalities the same way cannot move, so each channel and direction
  // gets an equal share of the room, and what one leaves unused goes to the others.
  void add_worst_of_each_stratum(const Indices& active, const VectorXd& slopes) {
    for (auto& stratum : strata_) stratum.clear();
    for (const Index k : violators_) {
      const Index j = active[k];
      if (chosen_[j] != 0) continue;
      strata_[2 * dual_.channel[j] + Index{slopes[k] < 0}].push_back(
          {-priority(std::abs(slopes[k])), j});
    }
    Indices order = all_of(length(strata_));
    std::stable_sort(order.begin(), order.end(),
                     [&](Index s, Index t) { return strata_[s].size() < strata_[t].size(); });
    Index left = length(order);
    for (const Index s : order) {
      auto& stratum = strata_[s];
      keep_least(stratum, std::max<Index>(0, ceil_div(capacity_ - length(members_), left--)));
      for (const Ranked& violator : stratum) add(violator.index);
    }
  }

  // Each equality in play gets the variables that would best raise and best lower it.
  void add_partners() {
    std::vector<char> in_play(dual_.equalities(), 0);
    for (const Index j : members_)
      dual_.for_each_equality(j, [&](Index e, double) { in_play[e] = 1; });
    for (Index e = 0; e < dual_.equalities() && length(members_) < kMostMembers - 1; ++e) {
      for (const bool raising : {true, false}) {
        Candidate partner;
        dual_.for_each_kind(e, [&](Index kind, double value) {
          const Candidate& best = best_[2 * kind + Index{(value > 0) != raising}];
          if (in_play[e] != 0 && best.violation > partner.violation) partner = best;
        });
        add(partner.variable);
      }
    }
  }

  const Dual& dual_;
  Index capacity_ = 0;
  Noise noise_;
  Indices members_;  // oldest first
  std::vector<char> chosen_;
  std::vector<std::vector<Ranked>> strata_;
  std::vector<Candidate> best_;  // of each kind, upwards and downwards
  Indices violators_;
};

}  // namespace structsvm
