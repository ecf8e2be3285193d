// The bounded-variable parametric simplex method, for the program of hinge_basis.hpp.
//
// One pivot serves three methods. Applied to a member that breaks a condition of the dual solution
// it is the primal simplex; of the primal solution, the dual simplex; and to the member that is
// about to break one as the parameter falls, the parametric simplex (Gass and Saaty, 1955).
#pragma once

#include <cmath>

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

  // Long steps usually get there in far fewer pivots than the path takes. But they can stall where
  // many hinges tie, and the path cannot, as long as its parameter falls.
  void solve(double parameter) {
    // A long step moves many members of one side at once, so that side should be the larger.
    const bool wide = program_.columns.rows() > program_.columns.cols() && program_.cap < kInfinity;
    basis_.restart(wide ? kHinges : kVariables, parameter);
    if (optimise(2 * members_)) return;
    start_path();
    while (descend(parameter)) {
    }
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

  // Lowers the parameter to the next change of basis and makes it. False if `floor` comes first.
  bool descend(double floor) {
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
  static constexpr double kTolerance = 1e-10;

  struct Violation {
    Member member{};
    double sense = 0, amount = 0, relative = 0;
  };

  bool stalled() const { return stalls_ > 50; }
  bool stale() const { return updates_ > 100 + basis_.size(); }

  [[noreturn]] static void fail() {
    throw std::runtime_error("the simplex method did not converge");
  }

  // Pivots until a freshly factorised basis meets every condition, if `budget` allows.
  bool optimise(Index budget) {
    for (bool sound = refresh(); sound && budget > 0; --budget) {
      const Violation worst = worst_violation();
      if (worst.relative > kTolerance) {
        sound = pivot(worst.member, worst.sense, worst.amount) && (!stale() || refresh());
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

  Violation worst_violation() const {
    Violation worst;
    for (const int s : {kVariables, kHinges}) {
      const HingeBasis::Side& side = basis_[s];
      const auto wrong = -side.sense * side.pressure / side.pressure_unit;
      if (wrong.size() > 0 && wrong.maxCoeff() > worst.relative) {
        Index j = 0;
        const double relative = wrong.maxCoeff(&j);
        worst = {{s, j}, 0, std::abs(side.pressure[j]), relative};
      }
      for (const Index j : side.basic) {
        const double excess = std::max(-side.level[j], side.level[j] - side.top[j]);
        if (excess <= worst.relative * side.level_unit[j]) continue;
        worst = {{s, j}, side.level[j] < 0 ? -1.0 : 1.0, excess, excess / side.level_unit[j]};
      }
    }
    return worst;
  }

  // Frees a member's level, or if it is basic puts it at the bound `sense` and frees its pressure,
  // and moves until another member stops that. False if none does, which only rounding can cause.
  bool pivot(Member member, double sense, double slope) {
    team_.poll();
    const HingeBasis::Side& side = basis_[member.side];
    const double direction = -side.sense[member.index];
    const bool basic = direction == 0;
    const HingeBasis::Move move =
        basic ? release(member, sense)
              : basis_.balance(member.side, direction * basis_.push_of(member));
    const double limit = basic ? kInfinity : side.top[member.index];
    const auto stop = ratio_(basis_, move, limit, slope, stalled());
    const double step = stop ? stop->step : limit;
    if (step == kInfinity) return false;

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
    }
    if (slope > 0 && (stop || !ratio_.passed().empty())) basis_.settle(1 - move.side);
    return true;
  }

  // The move that changes a basic member's pressure by `sense`, and no other basic pressure.
  HingeBasis::Move release(Member member, double sense) const {
    Eigen::ArrayXd push = Eigen::ArrayXd::Zero(basis_[member.side].top.size());
    push[member.index] = -sense;
    HingeBasis::Move move = basis_.balance(1 - member.side, std::move(push));
    move.pressure[member.index] = sense;
    return move;
  }

  const HingeProgram& program_;
  HingeBasis basis_;
  Team& team_;
  RatioTest ratio_;
  std::optional<HingeBasis::Move> drift_;  // of the dual solution, as the parameter falls
  Index members_, updates_ = 0, stalls_ = 0;
};

// The solution as a step function of the parameter. It is zero above the first breakpoint. Below
// breakpoint b, the events before ends[b] have happened: each gives one variable a new value.
struct HingePath {
  std::vector<double> breakpoints, values;
  Indices ends, variables;
};

inline VectorXd hinge_solution(const HingeProgram& program, double parameter, Team& team) {
  HingeSimplex simplex(program, team);
  simplex.solve(parameter);
  return simplex.solution();
}

// Follows the path down to `floor`, and refuses to hold more than `most_events`.
inline HingePath hinge_path(const HingeProgram& program, double floor, Index most_events,
                            Team& team) {
  HingeSimplex simplex(program, team);
  simplex.start_path();
  HingePath path;
  VectorXd recorded = VectorXd::Zero(program.columns.rows());
  for (bool more = true; more;) {
    const double parameter = simplex.parameter();
    const VectorXd x = simplex.solution();
    more = simplex.descend(floor);
    if (more && simplex.parameter() > parameter * (1 - 1e-11)) continue;  // simultaneous events
    for (Index v = 0; v < x.size(); ++v) {
      if (std::abs(x[v] - recorded[v]) <= 1e-12 * simplex.units()[v]) continue;
      path.variables.push_back(v);
      path.values.push_back(recorded[v] = x[v]);
    }
    if (length(path.values) == (path.ends.empty() ? 0 : path.ends.back())) continue;
    if (length(path.values) > most_events) throw std::length_error("the path has too many events");
    path.breakpoints.push_back(parameter);
    path.ends.push_back(length(path.values));
  }
  return path;
}

}  // namespace structsvm
