// A problem as the solvers see it: products with H, and the columns of A.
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
    single_precision_error_ = measure_single_precision_error();
  }

  Team& team() const { return team_; }
  Index channels() const { return terms.front().loadings.rows(); }
  bool in_memory() const {
    return std::all_of(terms.begin(), terms.end(),
                       [](const Term& t) { return t.gram->in_memory(); });
  }
  bool bounded() const { return bounded_; }
  const VectorXd& diagonal() const { return diagonal_; }
  const MatrixXd& couplings(Index term) const { return couplings_[term]; }
  double largest_diagonal() const { return largest_diagonal_; }
  double typical_margin() const { return typical_margin_; }
  double typical_bound() const { return typical_bound_; }

  // For each equality, a weight s that makes s (A a)^2 as stiff as the rest of the objective.
  const VectorXd& stiffness() const { return stiffness_; }

  double single_precision_error() const { return single_precision_error_; }
  bool suits_single_precision() const { return single_precision_error_ < 1e-3; }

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

  Index count_rows(const Indices& variables) const { return length(distinct_rows(variables).rows); }

  // sums(targets) += H(targets, moved) steps, with the kernel in the precision of T.
  template <class T>
  void add_product(const Indices& targets, const Indices& moved, const VectorXd& steps,
                   VectorXd& sums) const {
    if (targets.empty()) return;
    const bool everywhere = is_all(targets);
    const Rows listed = everywhere ? Rows{} : distinct_rows(targets);
    const Rows& to = everywhere ? every_row_ : listed;
    const Changes changes = nonzero(moved, steps);
    Matrix<T> coef, values;
    Indices from;
    for (const Term& term : terms) {
      gather_coefficients(term, changes, from, coef);
      if (from.empty()) continue;
      term.gram->apply(to.rows, from, coef, values, team_);
      for (Index o = 0; o < term.outputs(); ++o) {
        const double* loading = term.loadings.col(o).data();
        const T* value = values.col(o).data();
        const double weight = term.weight;
        const Index *channels = channel.data(), *places = to.places.data();
        double* __restrict sum = sums.data();
        if (everywhere) {
          for (Index j = 0, n = size(); j < n; ++j)
            sum[j] += weight * loading[channels[j]] * value[places[j]];
          continue;
        }
        for (Index k = 0; k < length(targets); ++k) {
          sum[targets[k]] += weight * loading[channels[targets[k]]] * value[places[k]];
        }
      }
    }
  }

  // gradient(targets) = (H a + p)(targets), from nothing.
  template <class T = double>
  void refresh(const Indices& targets, Iterate& point) const {
    for (const Index j : targets) point.gradient[j] = linear[j];
    add_product<T>(targets, all_of(size()), point.a, point.gradient);
  }

 private:
  struct Rows {
    Indices rows;    // once for each run of neighbours
    Indices places;  // of each variable's row in `rows`
  };

  bool is_all(const Indices& variables) const {
    return length(variables) == size() && is_run(variables);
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

  using Changes = std::vector<std::pair<Index, double>>;

  // Which steps are zero is unpredictable, so the loop does not branch on it.
  static Changes nonzero(const Indices& moved, const VectorXd& steps) {
    Changes changes(moved.size());
    Index count = 0;
    for (Index k = 0; k < length(moved); ++k) {
      changes[count] = {moved[k], steps[k]};
      count += Index{steps[k] != 0};
    }
    changes.resize(count);
    return changes;
  }

  // The term's unweighted coefficients for the changes, at the rows where they act on it.
  template <class T>
  void gather_coefficients(const Term& term, const Changes& changes, Indices& rows,
                           Matrix<T>& coef) const {
    const Index outputs = term.outputs();
    RowMatrix<double> sums = RowMatrix<double>::Zero(length(changes) + 1, outputs);
    rows.resize(changes.size());
    Index count = 0;
    for (auto change = changes.begin(); change != changes.end(); ++change) {
      const auto [j, step] = *change;
      double size = 0;
      for (Index o = 0; o < outputs; ++o) {
        size += std::abs(sums(count, o) += step * term.loadings(channel[j], o));
      }
      rows[count] = row[j];
      const bool last = change + 1 == changes.end() || row[change[1].first] != row[j];
      count += Index{last} & Index{size != 0};
    }
    rows.resize(count);
    coef = sums.topRows(count).cast<T>();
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

  double measure_single_precision_error() const {
    if (largest_diagonal_ > 1e12 || typical_bound_ > 1e12) return kInfinity;
    if (stiffness_.minCoeff() < 1e-12 || stiffness_.maxCoeff() > 1e12) return kInfinity;
    if (typical_margin_ < 1e-8 || typical_margin_ > 1e12) return kInfinity;
    double error = 0;
    for (const Term& term : terms) error = std::max(error, term.gram->single_precision_error());
    return error;
  }

  Team& team_;
  Rows every_row_;
  std::vector<MatrixXd> couplings_;  // of each term, between channels
  bool bounded_ = true;
  VectorXd diagonal_, stiffness_;
  double largest_diagonal_ = 0, typical_margin_ = 0, typical_bound_ = 0;
  double single_precision_error_ = 0;
};

}  // namespace structsvm
