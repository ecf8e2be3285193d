// How wrong a gradient may have become, and the least work that certifies the point all the same.
#pragma once

#include <algorithm>

#include "solvers/certificate.hpp"

namespace structsvm {

class Drift {
 public:
  Drift(const Dual& dual, Iterate& point) : dual_(dual), point_(point) {}

  // Notes steps whose effect on the gradient was computed in single precision.
  void add_rounded(const VectorXd& steps) {
    error_ += dual_.single_precision_error() * steps.lpNorm<1>();
  }

  // The gradient is taken as it is if its likely error is under `negligible` margins. Otherwise it
  // is recomputed where rounding could have hidden something: a row well outside its margin adds
  // nothing to either objective, whatever its exact slope.
  Certificate verify(double negligible) {
    const VectorXd before = point_.a;
    restore_feasibility(dual_, point_.a);
    repaired_ += (point_.a - before).lpNorm<1>();
    if (likely_error() < negligible * dual_.typical_margin()) return settle();

    const double doubt = dual_.largest_diagonal() * (error_ + repaired_);
    Indices unchecked = all_of(dual_.size());
    refresh_within(doubt + 1e-3 * dual_.typical_margin(), unchecked);
    Certificate certificate = settle();
    while (refresh_within(doubt, unchecked)) certificate = settle();
    return certificate;
  }

 private:
  // Rounding errors are a tenth of their bound or so, and add up as independent ones do.
  double likely_error() const {
    const double rounding = error_ > 0 ? 0.1 * dual_.single_precision_error() * point_.a.norm() : 0;
    return dual_.largest_diagonal() * (rounding + repaired_);
  }

  Certificate settle() {
    Certificate certificate = certify(dual_, point_);
    point_.multipliers = certificate.intercepts / certificate.inflation;
    return certificate;
  }

  // Recomputes, and strikes off, those that are not at zero by `margin`. False if there are none.
  bool refresh_within(double margin, Indices& unchecked) {
    const auto safe = [&](Index j) {
      return point_.a[j] == 0 && dual_.lower[j] == 0 && dual_.slope(j, point_) > margin;
    };
    const auto boundary = std::stable_partition(unchecked.begin(), unchecked.end(), safe);
    const Indices doubtful(boundary, unchecked.end());
    unchecked.erase(boundary, unchecked.end());
    dual_.refresh(doubtful, point_);
    return !doubtful.empty();
  }

  const Dual& dual_;
  Iterate& point_;
  double error_ = 0;     // a bound on the rounding, relative to the largest diagonal entry
  double repaired_ = 0;  // how far `a` has moved with no update of the gradient
};

}  // namespace structsvm
