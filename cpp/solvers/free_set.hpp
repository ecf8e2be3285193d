// The free variables of an active-set method, and the factorisation that gives steps on them.
//
// On the free set it keeps the Cholesky factor L of M = H + A'SA + ridge, and with it W = L^-1 A'
// and z = L^-1 g for a slope g. The step d and the change of multipliers v that solve
//
//     M d + A'v = -g,    A d - kSlack S^-1 v = -r
//
// are then  v = (W'W + kSlack S^-1)^-1 (r - W'z)  and  d = -L^-T (z + W v).  The ridge covers a
// singular H and the slack a rank-deficient A. Both only damp a step: they bias no fixed point.
#pragma once

#include <Eigen/Cholesky>

#include <algorithm>
#include <cmath>

#include "solvers/cholesky.hpp"
#include "solvers/hessian_rows.hpp"

namespace structsvm {

class FreeSet {
 public:
  // The factor of this many variables takes 800 MB.
  static constexpr Index kCapacity = 10'000;

  // Each step solves a dense system of this order.
  static constexpr Index kMostEqualities = 600;

  struct Step {
    VectorXd direction, multipliers;
    VectorXd reduced;  // z + W v
  };

  explicit FreeSet(const Dual& dual)
      : dual_(dual),
        weights_(0.1 * dual.stiffness()),
        diagonal_(dual.augmented_diagonal(weights_)),
        factor_(dual.equalities() + 1) {
    require(dual.equalities() <= kMostEqualities,
            "the active-set solver and the paths take at most 600 free intercepts");
  }

  const Indices& variables() const { return variables_; }
  Index size() const { return length(variables_); }
  const VectorXd& weights() const { return weights_; }
  const VectorXd& diagonal() const { return diagonal_; }

  // Factorises afresh, with z = 0.
  void assign(const Indices& variables) {
    for (bool sound = false; !sound; ridge_ *= sound ? 1 : 30) {
      require(ridge_ < 1, "the kernel is not positive semi-definite");
      variables_.clear();
      factor_.truncate(0);
      factor_.reserve(length(variables));
      sound = true;
      for (auto first = variables.begin(); sound && first != variables.end();) {
        const auto last = first + std::min<Index>(batch_size(), variables.end() - first);
        const Indices batch(first, last);
        sound = extend(batch, VectorXd::Zero(length(batch)), false);
        first = last;
      }
    }
  }

  // Appends the candidates, given their slopes, and extends z. With `selective`, it skips those
  // whose slope the variables before them already account for.
  void append(const Indices& candidates, const VectorXd& slopes, bool selective) {
    const Indices before = variables_;
    VectorXd earlier_slopes;
    while (!extend(candidates, slopes, selective)) {
      variables_ = before;
      factor_.truncate(size());
      if (earlier_slopes.size() == 0) earlier_slopes = factor_.lower() * z();
      ridge_ *= 30;
      assign(before);
      set_slopes(earlier_slopes);
    }
  }

  // Removes the variable at place k.
  void remove(Index k) {
    factor_.remove(k);
    variables_.erase(variables_.begin() + k);
  }

  void set_slopes(const VectorXd& slopes) { z() = factor_.lower().solve(slopes); }

  Step step(const VectorXd& residual) {
    const Index count = dual_.equalities();
    const auto w = factor_.sides().leftCols(count);
    schur_.resize(count, count);
    Step step{{}, residual, z()};
    for (Index e = 0; e < count; ++e) {
      for (Index f = e; f < count; ++f) schur_(f, e) = w.col(f).dot(w.col(e));
      schur_(e, e) += kSlack / weights_[e];
      step.multipliers[e] -= w.col(e).dot(z());
    }
    Eigen::LLT<Eigen::Ref<MatrixXd>>(schur_).solveInPlace(step.multipliers);
    for (Index e = 0; e < count; ++e) step.reduced += step.multipliers[e] * w.col(e);
    step.direction = -step.reduced;
    factor_.solve_transposed(step.direction);
    return step;
  }

  // A d, for a step that was computed at `residual`.
  VectorXd residual_change(const Step& step, const VectorXd& residual) const {
    return kSlack * step.multipliers.cwiseQuotient(weights_) - residual;
  }

  // Updates z for a move of `fraction` along the step.
  void advance(const Step& step, double fraction) { z() -= fraction * step.reduced; }

 private:
  static constexpr double kSlack = 1e-10;
  static constexpr Index kPanelRows = Cholesky::kPanelRows;

  Eigen::Map<VectorXd> z() { return {factor_.sides().col(dual_.equalities()).data(), size()}; }

  // Several panels at once give the threads something to share.
  Index batch_size() const { return size() < 400 ? kPanelRows : 8 * kPanelRows; }

  // The entries of M, A' and g that belong to `count` variables of `all`, from place `first` on.
  Cholesky::Panel load(const Indices& all, Index first, Index count, const double* slopes) {
    Indices own(all.begin() + first, all.begin() + first + count);
    own.resize(kPanelRows, own.front());
    Cholesky::Panel panel{count, {}, RowMatrix<double>::Zero(dual_.equalities() + 1, kPanelRows)};
    rows_.assign(dual_, Indices(all.begin(), all.begin() + first + count), own, false,
                 panel.values);
    for (Index k = 0; k < count; ++k) {
      dual_.for_each_equality(own[k], [&](Index e, double value) { panel.sides(e, k) = value; });
      panel.sides(dual_.equalities(), k) = slopes[k];
    }
    for (Index c = 0; c < first + count; ++c) {
      rows_.complete(c, panel.values);
      dual_.for_each_equality(all[c], [&](Index e, double value) {
        panel.values.row(c).head<kPanelRows>() +=
            weights_[e] * value * panel.sides.row(e).head<kPanelRows>();
      });
    }
    for (Index k = 0; k < count; ++k) panel.values(first + k, k) += ridge_ * diagonal_[own[k]];
    return panel;
  }

  // Returns false if rounding has overwhelmed the ridge.
  bool extend(const Indices& candidates, const VectorXd& slopes, bool selective) {
    const Index old = size(), count = length(candidates);
    factor_.reserve(old + count);
    Indices all = variables_;
    all.insert(all.end(), candidates.begin(), candidates.end());
    std::vector<Cholesky::Panel> panels;
    for (Index k = 0; k < count; k += kPanelRows) {
      panels.push_back(load(all, old + k, std::min(kPanelRows, count - k), &slopes[k]));
    }
    dual_.team().split(length(panels), 1, static_cast<double>(2 * old * old * count),
                       [&](Index p, Index) { factor_.eliminate(panels[p], 0, old); });

    bool sound = true;
    Indices places;  // in `all`, of the candidates taken so far
    for (Index k = 0; k < count && sound; k += kPanelRows) {
      Cholesky::Panel& panel = panels[k / kPanelRows];
      for (Index c = old; c < size() + panel.count && size() < old + k; ++c) {
        panel.values.row(c) = panel.values.row(c < size() ? places[c - old] : old + k + c - size());
      }
      factor_.eliminate(panel, old, size());
      const auto wanted = [&](Index i, double pivot) {
        const double remaining = panel.sides(dual_.equalities(), i) / slopes[k + i];
        if (selective && k + i > 0 && remaining < 0.25) return false;
        sound = sound && pivot > ridge_ * diagonal_[candidates[k + i]] / 4;
        return sound;
      };
      for (const Index i : factor_.append(panel, wanted)) {
        places.push_back(old + k + i);
        variables_.push_back(candidates[k + i]);
      }
    }
    return sound;
  }

  const Dual& dual_;
  VectorXd weights_, diagonal_;
  double ridge_ = 3e-14;  // relative to the diagonal
  Indices variables_;
  Cholesky factor_;  // whose sides are W and then z
  MatrixXd schur_;
  HessianRows<double> rows_;
};

}  // namespace structsvm
