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

#include "solvers/dual.hpp"

namespace structsvm {

class FreeSet {
 public:
  // The factor of this many variables takes 800 MB.
  static constexpr Index kCapacity = 10'000;

  struct Step {
    VectorXd direction, multipliers;
    VectorXd reduced;  // z + W v
  };

  explicit FreeSet(const Dual& dual)
      : dual_(dual),
        weights_(0.1 * dual.stiffness()),
        diagonal_(dual.augmented_diagonal(weights_)),
        sides_(dual.equalities() + 1, 0) {}

  const Indices& variables() const { return variables_; }
  Index size() const { return length(variables_); }
  const VectorXd& weights() const { return weights_; }
  const VectorXd& diagonal() const { return diagonal_; }

  // Factorises afresh, with z = 0.
  void assign(const Indices& variables) {
    for (bool sound = false; !sound; ridge_ *= sound ? 1 : 30) {
      require(ridge_ < 1, "the kernel is not positive semi-definite");
      variables_.clear();
      reserve(length(variables));
      sound = true;
      for (auto first = variables.begin(); sound && first != variables.end();) {
        const auto last = first + std::min<Index>(kBatch, variables.end() - first);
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
      if (earlier_slopes.size() == 0) earlier_slopes = lower() * z();
      ridge_ *= 30;
      assign(before);
      set_slopes(earlier_slopes);
    }
  }

  // Removes the variable at place k by Givens rotations, which W and z share.
  void remove(Index k) {
    const Index last = size() - 1;
    for (Index c = 0; c < k; ++c) {
      std::copy(&factor_(k, c) + 1, &factor_(last, c) + 1, &factor_(k, c));
    }
    VectorXd spike = factor_.col(k).head(size()), side_spike = sides_.col(k);
    for (Index c = k + 1; c <= last; ++c) {
      const double pivot = std::sqrt(factor_(c, c) * factor_(c, c) + spike[c] * spike[c]);
      const double cosine = factor_(c, c) / pivot, sine = spike[c] / pivot;
      rotate(&factor_(c, c), &spike[c], &factor_(c - 1, c - 1), size() - c, cosine, sine);
      rotate(&sides_(0, c), side_spike.data(), &sides_(0, c - 1), sides_.rows(), cosine, sine);
    }
    variables_.erase(variables_.begin() + k);
  }

  void set_slopes(VectorXd slopes) {
    lower().solveInPlace(slopes);
    z() = slopes;
  }

  Step step(const VectorXd& residual) {
    const auto w = sides_.topLeftCorner(dual_.equalities(), size());
    MatrixXd schur = MatrixXd::Zero(w.rows(), w.rows());
    if (w.rows() < 8) {
      for (Index c = 0; c < size(); ++c) {
        for (Index e = 0; e < w.rows(); ++e) {
          for (Index f = e; f < w.rows(); ++f) schur(f, e) += w(f, c) * w(e, c);
        }
      }
    } else if (size() > 0) {
      schur.selfadjointView<Eigen::Lower>().rankUpdate(w);
    }
    schur.diagonal() += kSlack * weights_.cwiseInverse();
    Step step;
    step.multipliers = Eigen::LLT<Eigen::Ref<MatrixXd>>(schur).solve(residual - w.lazyProduct(z()));
    step.reduced = z() + w.transpose().lazyProduct(step.multipliers);
    step.direction = -step.reduced;
    lower().transpose().solveInPlace(step.direction);
    return step;
  }

  // Updates z for a move of `fraction` along the step.
  void advance(const Step& step, double fraction) { z() -= fraction * step.reduced; }

 private:
  static constexpr double kSlack = 1e-10;
  static constexpr Index kBatch = 96;

  Eigen::TriangularView<Eigen::Block<MatrixXd>, Eigen::Lower> lower() {
    return factor_.topLeftCorner(size(), size()).triangularView<Eigen::Lower>();
  }

  Eigen::Map<VectorXd, 0, Eigen::InnerStride<>> z() {
    return {sides_.data() + dual_.equalities(), size(), Eigen::InnerStride<>(sides_.rows())};
  }

  static void rotate(const double* __restrict source, double* __restrict spike,
                     double* __restrict target, Index count, double cosine, double sine) {
    for (Index i = 0; i < count; ++i) {
      target[i] = cosine * source[i] + sine * spike[i];
      spike[i] = cosine * spike[i] - sine * source[i];
    }
  }

  void reserve(Index count) {
    if (count <= factor_.rows() && factor_.size() > 0) return;
    // An odd multiple of a cache line keeps the columns from sharing cache sets.
    const Index room = (std::min(count + count / 8 + 32, dual_.size() + 1) / 16 + 1) * 16 + 8;
    MatrixXd grown(room, room);
    grown.topLeftCorner(size(), size()).triangularView<Eigen::Lower>() = lower();
    factor_.swap(grown);
    sides_.conservativeResize(Eigen::NoChange, room);
  }

  // The rows of M, of A' and of g that belong to the candidates.
  void load(const Indices& candidates, const VectorXd& slopes, RowMatrix<double>& rows,
            MatrixXd& sides) const {
    Indices all = variables_;
    all.insert(all.end(), candidates.begin(), candidates.end());
    dual_.block(candidates, all, rows);
    sides.setZero(sides_.rows(), length(candidates));
    for (Index k = 0; k < length(candidates); ++k) {
      dual_.for_each_equality(candidates[k], [&](Index e, double value) { sides(e, k) = value; });
      rows(k, size() + k) += ridge_ * diagonal_[candidates[k]];
    }
    MatrixXd weighted = MatrixXd::Zero(length(all), dual_.equalities());
    for (Index c = 0; c < length(all); ++c) {
      dual_.for_each_equality(all[c],
                              [&](Index e, double value) { weighted(c, e) = weights_[e] * value; });
    }
    for (Index k = 0; k < length(candidates); ++k) {
      dual_.for_each_equality(candidates[k], [&](Index e, double value) {
        rows.row(k) += value * weighted.col(e).transpose();
      });
    }
    sides.row(dual_.equalities()) = slopes;
  }

  // Returns false if rounding has overwhelmed the ridge.
  bool extend(const Indices& candidates, const VectorXd& slopes, bool selective) {
    const Index old = size(), count = length(candidates);
    dual_.team().poll();
    reserve(old + count);
    RowMatrix<double> rows;
    MatrixXd sides;
    load(candidates, slopes, rows, sides);

    MatrixXd across = rows.leftCols(old), corner = rows.rightCols(count);
    if (old > 0) {
      const auto flops = static_cast<double>(2 * old * old * count);
      dual_.team().split(count, kBatch / 2, flops, [&](Index begin, Index end) {
        lower().transpose().solveInPlace<Eigen::OnTheRight>(across.middleRows(begin, end - begin));
      });
      corner.noalias() -= across * across.transpose();
      sides.noalias() -= sides_.leftCols(old) * across.transpose();
    }

    Indices taken;
    for (Index k = 0; k < count; ++k) {
      const double remaining = sides(dual_.equalities(), k);
      if (selective && !taken.empty() && remaining / slopes[k] < knob("SKIP", 0.05)) continue;
      if (!(corner(k, k) > ridge_ * diagonal_[candidates[k]] / 4)) return false;
      const double inverse = 1 / std::sqrt(corner(k, k));
      corner.col(k).tail(count - k) *= inverse;
      sides.col(k) *= inverse;
      for (Index c = k + 1; c < count; ++c) {
        corner.col(c).tail(count - c) -= corner(c, k) * corner.col(k).tail(count - c);
        sides.col(c) -= corner(c, k) * sides.col(k);
      }
      taken.push_back(k);
    }
    const Index added = length(taken);
    for (Index c = 0; c < old; ++c) {
      for (Index t = 0; t < added; ++t) factor_(old + t, c) = across(taken[t], c);
    }
    for (Index c = 0; c < added; ++c) {
      for (Index t = c; t < added; ++t) factor_(old + t, old + c) = corner(taken[t], taken[c]);
      sides_.col(old + c) = sides.col(taken[c]);
      variables_.push_back(candidates[taken[c]]);
    }
    return true;
  }

  const Dual& dual_;
  VectorXd weights_, diagonal_;
  double ridge_ = 3e-14;  // relative to the diagonal
  Indices variables_;
  MatrixXd factor_;
  MatrixXd sides_;  // W', with z' as its last row
};

}  // namespace structsvm
