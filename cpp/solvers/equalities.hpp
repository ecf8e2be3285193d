// The matrix A. A variable's column depends only on its channel and its row's blocks, which make up
// its kind, so A is stored once for each kind.
#pragma once

#include "solvers/problem.hpp"

namespace structsvm {

class Equalities {
 public:
  // Equalities are numbered by term, then block, then output.
  explicit Equalities(const Problem& problem) : kinds_(problem.channel) {
    const Index channels = problem.terms.front().loadings.rows();
    Index kind_count = channels;
    for (const Term& term : problem.terms) {
      if (term.block_count() <= 1) continue;
      require(kind_count == channels, "only one term may have several intercepts");
      kinds_ += channels * term.blocks(problem.row);
      kind_count *= term.block_count();
    }
    columns_.resize(kind_count);
    members_.resize(kind_count);
    for (Index j = 0; j < kinds_.size(); ++j) members_[kinds_[j]].push_back(j);

    for (const Term& term : problem.terms) {
      const Index first = length(rows_), blocks = term.block_count();
      rows_.resize(first + blocks * term.outputs());
      for (Index kind = 0; kind < kind_count && blocks > 0; ++kind) {
        for (Index o = 0; o < term.outputs() && !members_[kind].empty(); ++o) {
          const double value = term.loadings(kind % channels, o);
          const Index e = first + kind / channels % blocks * term.outputs() + o;
          if (value == 0) continue;
          columns_[kind].push_back({e, value});
          rows_[e].push_back({kind, value});
        }
      }
    }
  }

  Index equalities() const { return length(rows_); }
  Index kinds() const { return length(columns_); }
  Index kind(Index j) const { return kinds_[j]; }

  // Calls visit(e, A_ej) for the non-zero entries of column j.
  template <class Visit>
  void for_each_equality(Index j, const Visit& visit) const {
    for (const auto& [e, value] : columns_[kinds_[j]]) visit(e, value);
  }

  // Calls visit(kind, value) for the kinds with an entry in row e.
  template <class Visit>
  void for_each_kind(Index e, const Visit& visit) const {
    for (const auto& [kind, value] : rows_[e]) visit(kind, value);
  }

  // Calls visit(j, A_ej) for the non-zero entries of row e.
  template <class Visit>
  void for_each_member(Index e, const Visit& visit) const {
    for (const auto& [kind, value] : rows_[e]) {
      for (const Index j : members_[kind]) visit(j, value);
    }
  }

  // (A' v)_j
  double pull(Index j, const VectorXd& v) const {
    double sum = 0;
    for_each_equality(j, [&](Index e, double value) { sum += value * v[e]; });
    return sum;
  }

  // A' v, with one entry for each kind.
  VectorXd pulls(const VectorXd& v) const {
    return by_kind([&](Index e, double value) { return value * v[e]; });
  }

  // The diagonal of A' diag(weights) A, with one entry for each kind.
  VectorXd curvatures(const VectorXd& weights) const {
    return by_kind([&](Index e, double value) { return value * value * weights[e]; });
  }

  // v += step A_j
  void push(Index j, double step, VectorXd& v) const {
    for_each_equality(j, [&](Index e, double value) { v[e] += step * value; });
  }

  VectorXd residual(const VectorXd& a) const {
    VectorXd sums = VectorXd::Zero(equalities());
    for (Index kind = 0; kind < kinds(); ++kind) {
      double total = 0;
      for (const Index j : members_[kind]) total += a[j];
      for (const auto& [e, value] : columns_[kind]) sums[e] += value * total;
    }
    return sums;
  }

 private:
  using Entries = std::vector<std::pair<Index, double>>;

  template <class Part>
  VectorXd by_kind(const Part& part) const {
    VectorXd sums = VectorXd::Zero(kinds());
    for (Index kind = 0; kind < kinds(); ++kind) {
      for (const auto& [e, value] : columns_[kind]) sums[kind] += part(e, value);
    }
    return sums;
  }

  Codes kinds_;
  std::vector<Entries> columns_, rows_;
  std::vector<Indices> members_;
};

}  // namespace structsvm
