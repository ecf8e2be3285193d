// A problem as the solvers see it: blocks of H, products with H, and the columns of A.
#pragma once

#include <algorithm>
#include <cmath>

#include "solvers/equalities.hpp"

namespace structsvm {

class Dual : public Problem, public Equalities {
 public:
  Dual(Problem problem, Team& team)
      : Problem(std::move(problem)), Equalities(static_cast<const Problem&>(*this)), team_(team) {
    require(size() > 0, "there are no rows to fit");
    require(linear.allFinite() && lower.allFinite() && (lower.array() <= 0).all() &&
                (upper.array() >= 0).all(),
            "the response, the weights or the penalty are too large to compute with");
    every_row_ = distinct_rows(all_of(size()));
    measure_scales();
  }

  Team& team() const { return team_; }
  Index channels() const { return terms.front().loadings.rows(); }
  bool bounded() const { return bounded_; }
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

  // The gradient of the Lagrangian. It is the distance of variable j's row from its margin.
  double slope(Index j, const Iterate& point) const {
    return point.gradient[j] + pull(j, point.multipliers);
  }

  VectorXd slopes(const VectorXd& gradient, const VectorXd& multipliers) const {
    const VectorXd by_kind = pulls(multipliers);
    return VectorXd::NullaryExpr(size(), [&](Index j) { return gradient[j] + by_kind[kind(j)]; });
  }

  // How much the Lagrangian falls along the better direction open to variable j; negative if it
  // rises.
  double violation(Index j, double value, double slope) const {
    return std::max(value < upper[j] ? -slope : -kInfinity, value > lower[j] ? slope : -kInfinity);
  }

  // The diagonal of H + A' diag(weights) A.
  VectorXd augmented_diagonal(const VectorXd& weights) const {
    const VectorXd by_kind = curvatures(weights);
    return VectorXd::NullaryExpr(size(), [&](Index j) { return diagonal_[j] + by_kind[kind(j)]; });
  }

  Indices rows_of(const Indices& variables) const {
    Indices rows(variables.size());
    for (Index k = 0; k < length(variables); ++k) rows[k] = row[variables[k]];
    return rows;
  }

  // out = H(left, right)
  template <class T>
  void block(const Indices& left, const Indices& right, RowMatrix<T>& out) const {
    const Indices left_rows = rows_of(left), right_rows = rows_of(right);
    RowMatrix<T> other;
    for (const Term& term : terms) {
      const bool first = &term == &terms.front();
      term.gram->block(left_rows, right_rows, first ? out : other, team_);
      const MatrixXd& pairs = couplings_[&term - terms.data()];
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
    const bool everywhere = is_all(targets);
    const Rows listed = everywhere ? Rows{} : distinct_rows(targets);
    const Rows& to = everywhere ? every_row_ : listed;
    Matrix<T> coef, values;
    Indices from;
    for (const Term& term : terms) {
      gather_coefficients(term, moved, steps, from, coef);
      if (from.empty()) continue;
      term.gram->apply(to.rows, from, coef, values, team_);
      for (Index o = 0; o < term.outputs(); ++o) {
        const double* loading = term.loadings.col(o).data();
        const T* value = values.col(o).data();
        const double weight = term.weight;
        for (Index k = 0; k < length(targets); ++k) {
          sums[targets[k]] += weight * loading[channel[targets[k]]] * value[to.places[k]];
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
  struct Rows {
    Indices rows;    // once for each run of neighbours
    Indices places;  // of each variable's row in `rows`
  };

  bool is_all(const Indices& variables) const {
    return length(variables) == size() && std::is_sorted(variables.begin(), variables.end());
  }

  Rows distinct_rows(const Indices& variables) const {
    Rows found{Indices(variables.size()), Indices(variables.size())};
    Index place = -1, last = -1;
    for (Index k = 0; k < length(variables); ++k) {
      const Index i = row[variables[k]];
      place += Index{i != std::exchange(last, i)};
      found.rows[place] = i;
      found.places[k] = place;
    }
    found.rows.resize(place + 1);
    return found;
  }

  // The term's unweighted coefficients for the given steps, at the rows where they are not all
  // zero. Which those are is unpredictable, so the loops do not branch on it.
  template <class T>
  void gather_coefficients(const Term& term, const Indices& moved, const VectorXd& steps,
                           Indices& rows, Matrix<T>& coef) const {
    const bool everything = is_all(moved);
    const Rows listed = everything ? Rows{} : distinct_rows(moved);
    const Rows& from = everything ? every_row_ : listed;
    MatrixXd sums = MatrixXd::Zero(length(from.rows), term.outputs());
    for (Index o = 0; o < term.outputs(); ++o) {
      const double* loading = term.loadings.col(o).data();
      double* sum = sums.col(o).data();
      for (Index k = 0; k < length(moved); ++k)
        sum[from.places[k]] += steps[k] * loading[channel[moved[k]]];
    }
    VectorXd sizes = sums.col(0).cwiseAbs();
    for (Index o = 1; o < term.outputs(); ++o) sizes += sums.col(o).cwiseAbs();
    rows.resize(from.rows.size());
    Index count = 0;
    for (Index place = 0; place < sizes.size(); ++place) {
      rows[count] = place;
      count += Index{sizes[place] != 0};
    }
    rows.resize(count);
    coef.resize(count, term.outputs());
    for (Index o = 0; o < term.outputs(); ++o) {
      for (Index k = 0; k < count; ++k) coef(k, o) = static_cast<T>(sums(rows[k], o));
    }
    for (Index& place : rows) place = from.rows[place];
  }

  void measure_scales() {
    bounded_ = (upper.array() < kInfinity).all();
    typical_margin_ = std::max(linear.cwiseAbs().mean(), 1e-100);
    const auto finite_upper = (upper.array() < kInfinity).select(upper.array(), 0);
    typical_bound_ = std::max((finite_upper - lower.array()).mean(), 1e-100);

    diagonal_.setZero(size());
    stiffness_.resize(equalities());
    Index first = 0;
    double unanchored = 0;  // the size of the functions that rely on a later term's intercepts
    for (const Term& term : terms) {
      const VectorXd kernel = term.weight * term.gram->diagonal();
      couplings_.emplace_back(term.weight * term.loadings.lazyProduct(term.loadings.transpose()));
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
  Rows every_row_;
  std::vector<MatrixXd> couplings_;  // of each term, between channels
  bool bounded_ = true;
  VectorXd diagonal_, stiffness_;
  double largest_diagonal_ = 0, typical_margin_ = 0, typical_bound_ = 0;
};

}  // namespace structsvm
