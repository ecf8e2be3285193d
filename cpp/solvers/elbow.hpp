// A dual problem as a function of C, and the linear system that holds between two breakpoints.
//
// With u = a / C and t = 1 / C, the dual is
//
//     minimise 1/2 u'Hu + t p'u   subject to   A u = 0,   lower <= u <= upper,
//
// whose bounds stand still. The basic variables are those whose slope H u + t p + A'm is held at
// zero, and while they stay the same, u and the multipliers m are linear in t.
#pragma once

#include "solvers/finish.hpp"

namespace structsvm {

class Elbow {
 public:
  struct Step {
    VectorXd direction;  // of the basic variables
    VectorXd multipliers;
  };

  // `unit` is the problem at C = 1.
  Elbow(const Problem& unit, Team& team)
      : unit_(unit),
        natural_t_(balance(Dual(unit, team))),
        dual_(scaled(natural_t_), team),
        free_(dual_),
        all_(all_of(unit.size())),
        is_basic_(unit.size(), 0),
        t_(natural_t_),
        u_(VectorXd::Zero(unit.size())),
        product_(u_),
        multipliers_(VectorXd::Zero(dual_.equalities())) {}

  const Dual& dual() const { return dual_; }
  const Indices& basis() const { return free_.variables(); }
  bool is_basic(Index j) const { return is_basic_[j] != 0; }
  double t() const { return t_; }
  const VectorXd& u() const { return u_; }
  const VectorXd& product() const { return product_; }  // H u
  const VectorXd& multipliers() const { return multipliers_; }

  // The t at which one variable at its bound moves its own row by about a margin.
  double natural_t() const { return natural_t_; }
  double margin() const { return dual_.typical_margin() * t_ / natural_t_; }
  double rounding() const { return 1e-15 * dual_.largest_diagonal() * u_.lpNorm<1>(); }

  VectorXd slopes() const { return pulled(product_ + t_ * unit_.linear, multipliers_); }

  // values + A' multipliers
  VectorXd pulled(VectorXd values, const VectorXd& multipliers) const {
    for (const Index j : all_) values[j] += dual_.pull(j, multipliers);
    return values;
  }

  // H(., variables) steps
  VectorXd times(const Indices& variables, const VectorXd& steps) const {
    VectorXd sums = VectorXd::Zero(u_.size());
    dual_.add_product<double>(all_, variables, steps, sums);
    return sums;
  }

  // The step to the solution of the linear system at t, from a guess at its multipliers. It starts
  // from the slopes and the residual as they are, so errors do not pile up.
  Step toward(double t, const VectorXd& guess) {
    VectorXd slopes(free_.size());
    for (Index k = 0; k < free_.size(); ++k) {
      const Index j = basis()[k];
      slopes[k] = product_[j] + t * unit_.linear[j] + dual_.pull(j, guess);
    }
    free_.set_slopes(slopes);
    const VectorXd residual = dual_.residual(u_);
    FreeSet::Step step = free_.step(residual);
    // The factor's slack leaves a little of the residual, so ask for that much more.
    const VectorXd left = residual + pushed(step.direction);
    if (left.lpNorm<Eigen::Infinity>() > residual_tolerance(dual_, u_) / 16) {
      step = free_.step(residual + left);
    }
    return {step.direction, guess + step.multipliers - free_.weights().cwiseProduct(residual)};
  }

  void set_parameters(double t, VectorXd multipliers) {
    t_ = t;
    multipliers_ = std::move(multipliers);
  }

  // Moves the basic variables, given H times their steps.
  void advance(const VectorXd& steps, const VectorXd& product) {
    for (Index k = 0; k < free_.size(); ++k) u_[basis()[k]] += steps[k];
    product_ += product;
  }

  void set_values(const VectorXd& u) {
    Indices moved;
    for (const Index j : all_) {
      if (u[j] != u_[j]) moved.push_back(j);
    }
    if (!moved.empty()) product_ += times(moved, gather(u, moved) - gather(u_, moved));
    u_ = u;
  }

  VectorXd clamped() const { return u_.cwiseMax(unit_.lower).cwiseMin(unit_.upper); }
  void refresh() { product_ = times(all_, u_); }

  void enter(Index j) {
    free_.append({j}, VectorXd::Zero(1), false);
    is_basic_[j] = 1;
  }

  // Fixes the basic variable at place k, which rounding alone keeps from `bound`.
  void leave(Index k, double bound) {
    u_[basis()[k]] = bound;
    is_basic_[basis()[k]] = 0;
    free_.remove(k);
  }

  // Updates the factor if that is cheaper than making it afresh.
  template <class Wanted>
  void set_basis(const Wanted& wanted) {
    Indices basic, entering;
    for (const Index j : all_) {
      if (wanted(j)) basic.push_back(j);
      if (wanted(j) && !is_basic(j)) entering.push_back(j);
      is_basic_[j] = wanted(j) ? 1 : 0;
    }
    const Index leaving = free_.size() + length(entering) - length(basic);
    if (leaving + length(entering) > 4 + length(basic) / 8) return free_.assign(basic);
    for (Index k = free_.size() - 1; k >= 0; --k) {
      if (!is_basic(basis()[k])) free_.remove(k);
    }
    if (!entering.empty()) free_.append(entering, VectorXd::Zero(length(entering)), false);
  }

  // Goes to the optimum at t with the exact solver, and returns the steps that it took.
  Index optimise(double t) {
    const Dual dual(scaled(t), dual_.team());
    Iterate point{clamped(), VectorXd(u_.size()), multipliers_ * (t / t_)};
    dual.refresh(all_, point);
    Solution solution{std::move(point), {}};
    finish_exactly(dual, 1e-8, solution);
    u_ = solution.point.a;
    set_parameters(t, solution.point.multipliers);
    refresh();
    return solution.active_set_steps;
  }

  // Makes the free variables basic, and as many others as it takes to determine the multipliers.
  // No step can then lose that rank: the last variable that an equality has cannot move.
  void choose_basis() {
    set_basis([&](Index j) { return dual_.is_free(j, u_[j]); });
    for (Index e = 0; e < dual_.equalities(); ++e) {
      const VectorXd loose = undetermined_direction();
      if (loose.lpNorm<Eigen::Infinity>() < 1e-6) return;
      const VectorXd now = slopes(), rates = pulled(VectorXd::Zero(u_.size()), loose);
      const double least = 1e-6 * loose.lpNorm<Eigen::Infinity>();
      Index nearest = -1;
      double shift = kInfinity;
      for (const Index j : all_) {
        if (is_basic(j) || std::abs(rates[j]) < least) continue;
        if (std::abs(now[j] / rates[j]) >= std::abs(shift)) continue;
        shift = -now[j] / rates[j];
        nearest = j;
      }
      if (nearest < 0) return;
      multipliers_ += shift * loose;
      enter(nearest);
    }
  }

  // The present point as a solution at C = 1 / t, with its objective and its gap.
  Fit fit(double C) {
    dual_.linear = t_ * unit_.linear;
    Certificate certificate = certify(dual_, {u_, product_ + dual_.linear, multipliers_});
    certificate.intercepts *= C;
    certificate.objective *= C * C;
    return {{C, 1}, {{C * u_, {}, C * multipliers_}, std::move(certificate)}};
  }

 private:
  static double balance(const Dual& dual) {
    const double t = dual.diagonal().mean() * dual.typical_bound() / dual.typical_margin();
    return t > 0 ? t : 1;
  }

  Problem scaled(double t) const {
    Problem problem = unit_;
    problem.linear *= t;
    return problem;
  }

  // A(., basis) steps
  VectorXd pushed(const VectorXd& steps) const {
    VectorXd sums = VectorXd::Zero(dual_.equalities());
    for (Index k = 0; k < free_.size(); ++k) dual_.push(basis()[k], steps[k], sums);
    return sums;
  }

  // A change of multipliers that no basic slope feels, or about zero if there is none. It is the
  // part of an arbitrary residual that the basic variables cannot remove.
  VectorXd undetermined_direction() {
    const auto count = static_cast<double>(dual_.equalities());
    VectorXd left = VectorXd::LinSpaced(dual_.equalities(), 1, count).array().sin();
    free_.set_slopes(VectorXd::Zero(free_.size()));
    for (int pass = 0; pass < 2; ++pass) left += pushed(free_.step(left).direction);
    return left;
  }

  const Problem& unit_;
  double natural_t_;
  Dual dual_;
  FreeSet free_;
  Indices all_;
  std::vector<char> is_basic_;
  double t_;
  VectorXd u_, product_, multipliers_;
};

}  // namespace structsvm
