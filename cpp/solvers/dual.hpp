// A problem as the solvers see it: blocks of H, products with H, and the columns of A.
#pragma once

#include <algorithm>
#include <cmath>

#include "solvers/problem.hpp"

namespace structsvm {

class Dual : public Problem {
 public:
  Dual(Problem problem, Team& team) : Problem(std::move(problem)), team_(team) {
    require(size() > 0, "there are no rows to fit");
    require(linear.allFinite() && lower.allFinite() && (lower.array() <= 0).all() &&
                (upper.array() >= 0).all(),
            "the response, the weights or the penalty are too large to compute with");
    list_equalities();
    measure_scales();
  }

  Team& team() const { return team_; }
  Index equalities() const { return stiffness_.size(); }
  Index channels() const { return terms.front().loadings.rows(); }
  const VectorXd& diagonal() const { return diagonal_; }
  double largest_diagonal() const { return largest_diagonal_; }
  double typical_margin() const { return typical_margin_; }
  double typical_bound() const { return typical_bound_; }

  // For each equality, a weight s that makes s (A a)^2 as stiff as the rest of the objective.
  const VectorXd& stiffness() const { return stiffness_; }

  double single_precision_error() const {
    if (largest_diagonal_ > 1e12 || typical_bound_ > 1e12) return kInfinity;
    if (stiffness_.minCoeff() < 1e-12 || stiffness_.maxCoeff() > 1e12) return kInfinity;
    if (typical_margin_ < 1e-8 || typical_margin_ > 1e12) return kInfinity;
    double error = 0;
    for (const Term& term : terms) error = std::max(error, term.gram->single_precision_error());
    return error;
  }

  Iterate origin() const { return {VectorXd::Zero(size()), linear, VectorXd::Zero(equalities())}; }

  bool is_free(Index j, double value) const { return lower[j] < value && value < upper[j]; }

  // Calls visit(e, A_ej) for the non-zero entries of column j.
  template <class Visit>
  void for_each_equality(Index j, const Visit& visit) const {
    for (Index k = starts_[j]; k < starts_[j + 1]; ++k) visit(entries_[k].index, entries_[k].value);
  }

  // (A' v)_j
  double pull(Index j, const VectorXd& v) const {
    double sum = 0;
    for_each_equality(j, [&](Index e, double value) { sum += value * v[e]; });
    return sum;
  }

  // v += step A_j
  void push(Index j, double step, VectorXd& v) const {
    for_each_equality(j, [&](Index e, double value) { v[e] += step * value; });
  }

  VectorXd residual(const VectorXd& a) const {
    VectorXd sums = VectorXd::Zero(equalities());
    for (Index j = 0; j < size(); ++j) {
      if (a[j] != 0) push(j, a[j], sums);
    }
    return sums;
  }

  // The gradient of the Lagrangian. It is the distance of variable j's row from its margin.
  double slope(Index j, const Iterate& point) const {
    return point.gradient[j] + pull(j, point.multipliers);
  }

  // How much the Lagrangian falls along the better direction open to variable j; negative if it rises.
  double violation(Index j, double value, double slope) const {
    return std::max(value < upper[j] ? -slope : -kInfinity, value > lower[j] ? slope : -kInfinity);
  }

  // The diagonal of H + A' diag(weights) A.
  VectorXd augmented_diagonal(const VectorXd& weights) const {
    VectorXd sums = diagonal_;
    for (Index j = 0; j < size(); ++j) {
      for_each_equality(j, [&](Index e, double value) { sums[j] += weights[e] * value * value; });
    }
    return sums;
  }

  // out = H(left, right)
  template <class T>
  void block(const Indices& left, const Indices& right, RowMatrix<T>& out) const {
    const Indices left_rows = rows_of(left), right_rows = rows_of(right);
    RowMatrix<T> other;
    for (const Term& term : terms) {
      const bool first = &term == &terms.front();
      term.gram->block(left_rows, right_rows, first ? out : other, team_);
      const MatrixXd pairs = term.weight * term.loadings.lazyProduct(term.loadings.transpose());
      RowMatrix<T> coupling(channels(), length(right));
      for (Index c = 0; c < length(right); ++c) {
        coupling.col(c) = pairs.col(channel[right[c]]).cast<T>();
      }
      for (Index r = 0; r < length(left); ++r) {
        const auto factors = coupling.row(channel[left[r]]).array();
        if (first) {
          out.row(r).array() *= factors;
        } else {
          out.row(r).array() += other.row(r).array() * factors;
        }
      }
    }
  }

  // sums(targets) += H(targets, moved) steps, with the kernel in the precision of T.
  template <class T>
  void add_product(const Indices& targets, const Indices& moved, const VectorXd& steps,
                   VectorXd& sums) const {
    const Indices target_rows = distinct_rows_of(targets);
    Indices moved_rows;
    Matrix<T> values;
    for (const Term& term : terms) {
      const Matrix<T> coef = coefficients(term, moved, steps, moved_rows).template cast<T>();
      if (moved_rows.empty()) continue;
      term.gram->apply(target_rows, moved_rows, coef, values, team_);
      for (Index o = 0; o < term.outputs(); ++o) {
        const VectorXd loading = term.weight * term.loadings.col(o);
        const T* value = values.col(o).data();
        Index place = 0;
        for (const Index j : targets) {
          place += row[j] != target_rows[place] ? 1 : 0;
          sums[j] += loading[channel[j]] * value[place];
        }
      }
    }
  }

  // gradient(targets) = (H a + p)(targets), from nothing and in double precision.
  void refresh(const Indices& targets, Iterate& point) const {
    for (const Index j : targets) point.gradient[j] = linear[j];
    add_product<double>(targets, all_of(size()), point.a, point.gradient);
  }

 private:
  struct Entry {
    Index index;
    double value;
  };

  Indices rows_of(const Indices& variables) const {
    Indices rows(variables.size());
    for (Index k = 0; k < length(variables); ++k) rows[k] = row[variables[k]];
    return rows;
  }

  Indices distinct_rows_of(const Indices& variables) const {
    Indices rows = rows_of(variables);
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
    return rows;
  }

  // The term's unweighted coefficients for the given steps, at the `rows` where any can be non-zero.
  RowMatrix<double> coefficients(const Term& term, const Indices& moved, const VectorXd& steps,
                                 Indices& rows) const {
    const VectorXd reach = term.loadings.cwiseAbs().rowwise().sum();
    RowMatrix<double> coef =
        RowMatrix<double>::Zero(std::min(length(moved), size()), term.outputs());
    rows.clear();
    for (Index k = 0; k < length(moved); ++k) {
      const Index j = moved[k];
      if (steps[k] == 0 || reach[channel[j]] == 0) continue;
      if (rows.empty() || rows.back() != row[j]) rows.push_back(row[j]);
      for (Index o = 0; o < term.outputs(); ++o) {
        coef(length(rows) - 1, o) += steps[k] * term.loadings(channel[j], o);
      }
    }
    return coef.topRows(length(rows));
  }

  // Equalities are numbered by term, then block, then output.
  void list_equalities() {
    Indices first{0};
    for (const Term& term : terms) {
      first.push_back(first.back() + term.block_count() * term.outputs());
    }
    stiffness_.resize(first.back());
    starts_.reserve(size() + 1);
    entries_.reserve(size());
    starts_.push_back(0);
    for (Index j = 0; j < size(); ++j) {
      for (Index t = 0; t < length(terms); ++t) {
        const Term& term = terms[t];
        for (Index o = 0; o < term.outputs() && term.blocks.size() > 0; ++o) {
          const double value = term.loadings(channel[j], o);
          if (value == 0) continue;
          entries_.push_back({first[t] + term.blocks[row[j]] * term.outputs() + o, value});
        }
      }
      starts_.push_back(length(entries_));
    }
  }

  void measure_scales() {
    typical_margin_ = std::max(linear.cwiseAbs().mean(), 1e-100);
    const auto finite_upper = (upper.array() < kInfinity).select(upper.array(), 0);
    typical_bound_ = std::max((finite_upper - lower.array()).mean(), 1e-100);

    diagonal_.setZero(size());
    Index first = 0;
    double unanchored = 0;  // the size of the functions that rely on a later term's intercepts
    for (const Term& term : terms) {
      const VectorXd kernel = term.weight * term.gram->diagonal();
      const VectorXd reach = term.loadings.rowwise().squaredNorm();
      for (Index j = 0; j < size(); ++j) diagonal_[j] += kernel[row[j]] * reach[channel[j]];
      unanchored += kernel.mean();
      const Index count = term.block_count() * term.outputs();
      if (count == 0) continue;
      // In a narrow box the kernel hardly matters, and the penalty must outweigh p instead.
      const double weight = std::exchange(unanchored, 0) + 0.1 * typical_margin_ / typical_bound_;
      stiffness_.segment(first, count).setConstant(weight);
      first += count;
    }
    largest_diagonal_ = diagonal_.maxCoeff();
    require(diagonal_.allFinite() && largest_diagonal_ < 1e100,
            "the kernel's values are too large to compute with: scale the inputs");
  }

  Team& team_;
  Indices starts_;
  std::vector<Entry> entries_;
  VectorXd diagonal_, stiffness_;
  double largest_diagonal_ = 0, typical_margin_ = 0, typical_bound_ = 0;
};

}  // namespace structsvm
