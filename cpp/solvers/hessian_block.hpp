// A square block of the augmented Hessian M = H + A'SA, scaled to a unit diagonal.
//
// Many of its columns are never asked for, so each is put together on first use. They stay until
// the variables change, even from one value of C to the next.
#pragma once

#include "solvers/hessian_rows.hpp"

namespace structsvm {

template <class T>
class HessianBlock {
 public:
  // Turns to a problem that differs from any earlier one in its penalties at most.
  void attach(const Dual& dual) {
    dual_ = &dual;
    std::vector<double> term_weights;
    term_weights.reserve(dual.terms.size());
    for (const Term& term : dual.terms) term_weights.push_back(term.weight);
    const VectorXd weights = 0.2 * dual.stiffness();
    // Any weights give the same solution, so the old ones stay while they are of the right size.
    const auto suit = [&] {
      return (weights.array() / weights_.array()).log().abs().maxCoeff() < 1;
    };
    if (std::exchange(term_weights_, term_weights) == term_weights && suit()) return;
    weights_ = weights;
    scale_ = dual.augmented_diagonal(weights_).cwiseSqrt().cwiseInverse();
    place_of_.resize(dual.equalities(), -1);
    variables_.clear();
  }

  // The diagonal of S, and one over the root of the diagonal of M.
  const VectorXd& weights() const { return weights_; }
  const VectorXd& scale() const { return scale_; }

  void assign(const Indices& variables) {
    if (variables == variables_) return;
    variables_ = variables;
    Indices padded = variables;
    padded.resize(ceil_div(size(), simd::kLanes<T>) * simd::kLanes<T>, variables.back());
    scales_.setZero(length(padded));
    for (Index k = 0; k < size(); ++k) scales_[k] = static_cast<T>(scale_[variables[k]]);
    rows_.assign(*dual_, variables, padded, true, columns_);
    ready_.assign(size(), 0);
    load_constraints();
  }

  Index size() const { return length(variables_); }
  const Indices& variables() const { return variables_; }

  // The length of a column, which is padded with zeros to whole registers.
  Index padded_size() const { return scales_.size(); }

  // The equalities that the variables take part in.
  const Indices& equalities() const { return equalities_; }

  // values += factor times the row of the scaled A that has this place among them.
  void add_constraint(Index place, T factor, T* values) const {
    const auto [begin, end] = spans_[place];
    const T* constraint = &constraints_(0, place);
    for (Index k = begin; k < end; k += simd::kLanes<T>) {
      simd::store(values + k, simd::load(values + k) + factor * simd::load(constraint + k));
    }
  }

  const T* column(Index k) {
    if (ready_[k] == 0) build(k);
    return &columns_(k, 0);
  }

 private:
  void build(Index k) {
    rows_.complete(k, columns_);
    auto values = columns_.row(k).transpose();
    values.array() *= scales_[k] * scales_.array();
    dual_->for_each_equality(variables_[k], [&](Index e, double value) {
      add_constraint(place_of_[e], static_cast<T>(weights_[e] * value) * scales_[k], values.data());
    });
    values[k] = 1;
    ready_[k] = 1;
  }

  void load_constraints() {
    for (const Index e : std::exchange(equalities_, {})) place_of_[e] = -1;
    spans_.clear();
    for (Index k = 0; k < size(); ++k) {
      dual_->for_each_equality(variables_[k], [&](Index e, double) {
        if (place_of_[e] < 0) {
          place_of_[e] = length(equalities_);
          equalities_.push_back(e);
          spans_.emplace_back(k - k % simd::kLanes<T>, k);
        }
        spans_[place_of_[e]].second = k + 1;
      });
    }
    constraints_.setZero(scales_.size(), length(equalities_));
    for (Index k = 0; k < size(); ++k) {
      dual_->for_each_equality(variables_[k], [&](Index e, double value) {
        constraints_(k, place_of_[e]) = static_cast<T>(value) * scales_[k];
      });
    }
  }

  const Dual* dual_ = nullptr;
  std::vector<double> term_weights_;
  VectorXd weights_, scale_;
  Indices variables_, equalities_;
  Indices place_of_;  // of each equality in `equalities_`
  HessianRows<T> rows_;
  Block<T> columns_;
  Matrix<T> constraints_;
  std::vector<std::pair<Index, Index>> spans_;  // outside which each of those is zero
  Vector<T> scales_;
  std::vector<char> ready_;
};

// The blocks that the fits of a sweep hand on to each other.
class HessianBlocks {
 public:
  // The block of all the variables outlasts the working sets in between.
  template <class T>
  struct Pair {
    HessianBlock<T> whole, part;
  };

  template <class T>
  Pair<T>& attach(const Dual& dual) {
    auto& pair = std::get<Pair<T>>(precisions_);
    pair.whole.attach(dual);
    pair.part.attach(dual);
    return pair;
  }

 private:
  std::tuple<Pair<float>, Pair<double>> precisions_;
};

}  // namespace structsvm
