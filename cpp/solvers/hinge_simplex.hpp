// The bounded-variable parametric simplex method, for the program of hinge_basis.hpp.
//
// One pivot serves three methods. Applied to a member that breaks a condition of the dual solution
// it is the primal simplex; of the primal solution, the dual simplex; and to the member that is
// about to break one as the parameter falls, the parametric simplex (Gass and Saaty, 1955).
#pragma once

#include <cmath>

#include "solvers/hinge_pricing.hpp"
#include "solvers/hinge_ratio.hpp"
#include "support/team.hpp"

namespace structsvm {

class HingeSimplex {
 public:
  // The program must outlive the solver.
  HingeSimplex(const HingeProgram& program, Team& team)
      : program_(program),
        basis_(program),
        team_(team),
        members_(50 + program.columns.rows() + program.columns.cols()) {}

  // Goes straight to the optimum by long steps, which usually take far fewer pivots than the path.
  // It starts from the last jump's optimum, if there is one. False if it reads more than
  // `most_work` entries, or stalls, as it can where many hinges tie.
  bool jump(double parameter, double most_work) {
    // A long step moves many members of one side at once, so that side should be the larger.
    const bool wide = program_.columns.rows() > program_.columns.cols() && program_.cap < kInfinity;
    if (optimal_) {
      basis_.add_to_parameter(parameter - basis_.parameter());
    } else {
      basis_.restart(wide ? kHinges : kVariables, parameter);
    }
    optimal_ = optimise(2 * members_, most_work);
    return optimal_;
  }

  // Goes to a parameter so high that no variable can gain as much as it costs.
  void start_path() {
    const auto gains = (-program_.columns).cwiseMax(0.0).lazyProduct(program_.weights);
    basis_.restart(kVariables, gains.size() > 0 ? 2 * gains.maxCoeff() : 0);
    repair();
  }

  double parameter() const { return basis_.parameter(); }
  const Eigen::ArrayXd& units() const { return basis_[kVariables].level_unit; }

  // x, with what is within rounding of a bound exactly on it.
  VectorXd solution() const {
    const HingeBasis::Side& x = basis_[kVariables];
    VectorXd solution = x.level;
    for (const Index v : x.basic) {
      if (x.level[v] < kTolerance * x.level_unit[v]) solution[v] = 0;
      if (x.level[v] > x.top[v] - kTolerance * x.level_unit[v]) solution[v] = x.top[v];
    }
    return solution;
  }

  // Whether x is all at the cap, where it stays for every lower parameter.
  bool full() const {
    const HingeBasis::Side& x = basis_[kVariables];
    return (x.level > x.top - kTolerance * x.level_unit).all();
  }

  // Lowers the parameter to the next change of basis and makes it. False if x is final or `floor`
  // comes first.
  bool descend(double floor) {
    if (updates_ == 0 && full()) return false;
    if (!drift_) drift_ = basis_.balance(kHinges, Eigen::ArrayXd::Ones(units().size()));
    const auto stop = ratio_(basis_, *drift_, parameter() - floor, 0, stalled());
    if (!stop || stop->step >= parameter() - floor) {
      if (updates_ == 0) return false;
      repair();  // the last word belongs to a fresh factorisation
      return true;
    }
    basis_.advance(*drift_, stop->step);
    basis_.add_to_parameter(-stop->step);
    stalls_ = stop->step > kTolerance * parameter() ? 0 : stalls_ + 1;
    if (stalls_ > 100 * members_) fail();
    if (!pivot(stop->member, stop->sense, 0) || stale()) repair();
    return true;
  }

 private:
  using Member = HingeBasis::Member;
  static constexpr int kVariables = HingeBasis::kVariables, kHinges = HingeBasis::kHinges;
  static constexpr double kTolerance = Pricing::kTolerance;

  bool stalled() const { return stalls_ > 50; }
  bool stale() const { return updates_ > 100 + basis_.size(); }

  [[noreturn]] static void fail() {
    throw std::runtime_error("the simplex method did not converge");
  }

  // Pivots until a freshly factorised basis meets every condition, if the limits allow.
  bool optimise(Index pivots, double most_work = kInfinity) {
    work_ = 0;
    pricing_.reset(basis_);
    for (bool sound = refresh(); sound && pivots > 0 && work_ < most_work; --pivots) {
      if (const auto worst = pricing_.worst(basis_)) {
        sound = pivot(worst->member, worst->sense, worst->amount) && (!stale() || refresh());
      } else if (updates_ > 0) {
        sound = refresh();
      } else {
        return true;
      }
    }
    return false;
  }

  // Checks the basis and mends it. If rounding has spoilt it, x = 0 is always feasible.
  void repair() {
    if (optimise(2 * members_)) return;
    basis_.restart(kVariables, parameter());
    if (!optimise(100 * members_)) fail();
  }

  bool refresh() {
    updates_ = 0;
    drift_.reset();
    return basis_.refresh();
  }

  // Frees a member's level, or if it is basic puts it at the bound `sense` and frees its pressure,
  // and moves until another member stops that. False if none does, which only rounding can cause.
  bool pivot(Member member, double sense, double slope) {
    team_.poll();
    const HingeBasis::Side& side = basis_[member.side];
    const double direction = -side.sense[member.index];
    const bool basic = direction == 0;
    const HingeBasis::Move move = basis_.move_of(member, sense);
    const double limit = basic ? kInfinity : side.top[member.index];
    const auto stop = ratio_(basis_, move, limit, slope, stalled());
    const double step = stop ? stop->step : limit;
    if (step == kInfinity) return false;

    work_ += static_cast<double>(members_ * (basis_.size() + (stop ? 50 : 5)));
    basis_.advance(move, step);
    basis_.add_to_level(member, direction * step);
    for (const Member jumper : ratio_.passed()) {
      basis_.place(jumper, -basis_[jumper.side].sense[jumper.index]);
    }
    if (basic || !stop) basis_.place(member, basic ? sense : direction);
    if (stop) {
      if (stop->sense != 0) basis_.place(stop->member, stop->sense);
      basis_.exchange(member, stop->member);
      drift_.reset();
      ++updates_;
      if (slope > 0) pricing_.update(basis_, member, stop->member);
    }
    if (slope > 0 && (stop || !ratio_.passed().empty())) basis_.settle(1 - move.side);
    return true;
  }

  const HingeProgram& program_;
  HingeBasis basis_;
  Team& team_;
  RatioTest ratio_;
  Pricing pricing_;
  std::optional<HingeBasis::Move> drift_;  // of the dual solution, as the parameter falls
  Index members_, updates_ = 0, stalls_ = 0;
  double work_ = 0;       // roughly, in entries read
  bool optimal_ = false;  // after the last jump
};

}  // namespace structsvm
