// Chooses the variables that the coordinate solver works on next.
#pragma once

#include <algorithm>
#include <cstdint>

#include "solvers/dual.hpp"

namespace structsvm {

class WorkingSet {
 public:
  WorkingSet(const Dual& dual, Index capacity)
      : dual_(dual), capacity_(capacity), chosen_(dual.size(), 0), strata_(2 * dual.channels()) {}

  // `slopes` holds the scaled slope of each of the `active` variables. The result is sorted.
  Indices choose(const Indices& active, const VectorXd& slopes, const VectorXd& a) {
    if (length(active) <= capacity_) return active;
    keep_newest(a);
    rank(active, slopes, a);
    add_worst_of_each_stratum();
    add_partners();
    for (const Index j : members_) chosen_[j] = 0;
    Indices sorted = members_;
    std::sort(sorted.begin(), sorted.end());
    return sorted;
  }

 private:
  struct Candidate {
    double violation = -kInfinity;
    Index variable = -1;
  };

  void add(Index j) {
    if (j >= 0 && std::exchange(chosen_[j], 1) == 0) members_.push_back(j);
  }

  // Variables that have just become free would be disturbed by the next ones, and come back.
  void keep_newest(const VectorXd& a) {
    const Indices previous = std::exchange(members_, {});
    for (auto j = previous.rbegin(); j != previous.rend(); ++j) {
      if (length(members_) < capacity_ * knob("KEEP", 0.5) && dual_.is_free(*j, a[*j])) add(*j);
    }
    std::reverse(members_.begin(), members_.end());
  }

  void rank(const Indices& active, const VectorXd& slopes, const VectorXd& a) {
    for (auto& stratum : strata_) stratum.clear();
    partners_.assign(2 * dual_.equalities(), Candidate{});
    for (Index k = 0; k < length(active); ++k) {
      const Index j = active[k];
      const double up = a[j] < dual_.upper[j] ? -slopes[k] : -kInfinity;
      const double down = a[j] > dual_.lower[j] ? slopes[k] : -kInfinity;
      dual_.for_each_equality(j, [&](Index e, double value) {
        Candidate &raising = partners_[2 * e], &lowering = partners_[2 * e + 1];
        const double raises = value > 0 ? up : down, lowers = value > 0 ? down : up;
        if (raises > raising.violation) raising = {raises, j};
        if (lowers > lowering.violation) lowering = {lowers, j};
      });
      if (std::max(up, down) <= 0 || chosen_[j] != 0) continue;
      // At the start all violations tie, and the rows may come sorted by group or by anything else.
      const auto scatter = static_cast<std::uint32_t>(j) * 2654435769U;
      strata_[2 * dual_.channel[j] + (up > down ? 1 : 0)].push_back(
          {std::max(up, down) * (1 + 1e-16 * scatter), j});
    }
  }

  // Variables that all push the equalities the same way cannot move, so each channel and direction
  // gets an equal share of the room, and what one leaves unused goes to the others.
  void add_worst_of_each_stratum() {
    Indices order = all_of(length(strata_));
    std::stable_sort(order.begin(), order.end(),
                     [&](Index s, Index t) { return strata_[s].size() < strata_[t].size(); });
    Index left = length(order);
    for (const Index s : order) {
      auto& stratum = strata_[s];
      const Index share = std::min(length(stratum), ceil_div(capacity_ - length(members_), left--));
      std::nth_element(stratum.begin(), stratum.begin() + share, stratum.end(),
                       [](Candidate x, Candidate y) { return x.violation > y.violation; });
      for (Index k = 0; k < share; ++k) add(stratum[k].variable);
    }
  }

  // Each equality in play gets the variables that would best raise and best lower it.
  void add_partners() {
    for (const Index j : Indices(members_)) {
      dual_.for_each_equality(j, [&](Index e, double) {
        if (length(members_) >= 3 * capacity_) return;
        add(partners_[2 * e].variable);
        add(partners_[2 * e + 1].variable);
      });
    }
  }

  const Dual& dual_;
  Index capacity_;
  Indices members_;  // oldest first
  std::vector<char> chosen_;
  std::vector<std::vector<Candidate>> strata_;
  std::vector<Candidate> partners_;
};

}  // namespace structsvm
