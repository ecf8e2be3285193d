// Sets aside the variables that look settled at a bound (Joachims, 1999). Their gradient goes stale
// until they are brought back.
#pragma once

#include "solvers/survey.hpp"

namespace structsvm {

class Shrinking {
 public:
  Shrinking(const Dual& dual, Iterate& point)
      : dual_(dual), point_(point), active_(all_of(dual.size())) {}

  const Indices& active() const { return active_; }
  bool whole() const { return length(active_) == dual_.size(); }

  // Until its first check, shrinking sets aside more.
  bool bold() const { return bold_; }

  // The places, in `active`, of the variables that no bound holds by more than anything is
  // violated.
  Indices unsettled(const Survey& found) const {
    const double hold = (bold_ ? 0.15 : 1) * found.violation;
    return where(length(active_), [&](Index k) {
      const Index j = active_[k];
      return (Index{point_.a[j] < dual_.upper[j]} & Index{found.slopes[k] <= hold}) |
             (Index{point_.a[j] > dual_.lower[j]} & Index{found.slopes[k] >= -hold});
    });
  }

  // Keeps these places active, and keeps the survey in step.
  void shrink_to(const Indices& places, Survey& found) {
    if (whole()) last_whole_ = point_;
    for (Index k = 0; k < length(places); ++k) {
      active_[k] = active_[places[k]];
      found.slopes[k] = found.slopes[places[k]];
    }
    active_.resize(places.size());
  }

  // Brings every variable back, with the kernel in the precision of T.
  template <class T>
  void undo() {
    bold_ = false;
    if (whole()) return;
    const Indices all = all_of(dual_.size()), shrunk = without(all, active_);
    for (const Index j : shrunk) point_.gradient[j] = last_whole_.gradient[j];
    dual_.add_product<T>(shrunk, all, point_.a - last_whole_.a, point_.gradient);
    active_ = all;
  }

 private:
  const Dual& dual_;
  Iterate& point_;
  Indices active_;
  Iterate last_whole_;  // the last point at which no variable was set aside
  bool bold_ = true;
};

}  // namespace structsvm
