// The whole path of solutions in C: the active-set method, moved along t = 1 / C (Hastie, Rosset,
// Tibshirani and Zhu; Lee and Cui). The notation is that of elbow.hpp.
//
// Each step aims at the point where the present segment would end at t = 0, and stops where a basic
// variable meets a bound or another's slope meets zero. A variable that depends linearly on the
// basis has a slope proportional to t, so it never enters, and the system stays regular although H
// is singular. Simultaneous events are steps of length zero. If those go round in circles, or the
// optimality conditions slip, the exact solver takes over for a moment.
#pragma once

#include <functional>

#include "solvers/loose_intercepts.hpp"

namespace structsvm {

struct Path {
  PathEvents events;
  std::vector<double> knots;  // the fit is linear in C between these, and below the first
  Index breakpoints = 0, repairs = 0;
  bool reached_end = false;
  bool complete = false;  // the last segment goes on for ever
};

struct PathLimits {
  double largest_C = 0;  // 0 for one that suits the kernel's scale
  Index most_breakpoints = std::numeric_limits<Index>::max();
  std::function<bool(const Path&)> should_stop;  // asked every few knots
  Index stalls_per_variable = 8;  // steps of length zero, past which a tie is taken to be a cycle
};

class PathTracer {
 public:
  PathTracer(const Problem& unit, Team& team)
      : unit_(unit), elbow_(unit, team), dual_(elbow_.dual()), places_(unit.size(), place::kLower) {
    require(unit.upper.allFinite(), "a path needs an upper bound on every variable");
    require(unit.size() <= FreeSet::kCapacity, "the problem is too large for a path");
  }

  Path trace(const PathLimits& limits) {
    const double last_C = limits.largest_C > 0 ? limits.largest_C : kReach / elbow_.natural_t();
    const double last_t = 1 / last_C;
    start(last_t);
    for (Index asked = 0; elbow_.t() > last_t;) {
      dual_.team().poll();
      if (!step(last_t, limits.most_breakpoints)) return finish(recorded_C_);
      if (limits.should_stop && length(path_.knots) >= asked + kKnotsPerQuestion) {
        asked = length(path_.knots);
        if (limits.should_stop(path_)) return finish(recorded_C_);
      }
      if (elbow_.t() <= leapt_to_ * (1 - 10 * leap_)) leaps_ = 0;
      // A long leap can pass over breakpoints, so a tie that survives one gets another step too.
      const Index patience = limits.stalls_per_variable * (25 + length(elbow_.basis())) + leaps_;
      stalled_ > patience ? leap(last_t) : check(last_t);
    }
    path_.reached_end = true;
    return finish(last_C);
  }

 private:
  static constexpr double kReach = 1e4;
  static constexpr double kTogether = 1e-10;  // events this close, relatively, are simultaneous
  static constexpr Index kKnotsPerQuestion = 32, kStepsPerCheck = 64;

  struct Event {
    double fraction = kInfinity;
    double rank = kInfinity;  // the fraction with some leeway, so that the fastest wins a tie
    Index index = -1;

    void consider(Index candidate, double room, double leeway, double pace) {
      room = std::max(room, 0.0);
      if (room + leeway < rank * pace) *this = {room / pace, (room + leeway) / pace, candidate};
    }
  };

  // Finds a t on the first segment. There u also minimises p'u, and so it is optimal for every
  // larger t. In regression, responses that nearly tie put that segment far out.
  void start(double last_t) {
    double t = 4 * elbow_.natural_t() * static_cast<double>(dual_.size());
    t = std::max(t, 4 * last_t);
    for (int attempt = 0; attempt < 10; ++attempt, t *= 16) {
      restart(t);
      const VectorXd growth = elbow_.multipliers() - aim().multipliers;
      if (worst_violation(elbow_.pulled(t * unit_.linear, growth)) <= 1e-9 * elbow_.margin()) break;
    }
    path_.knots.push_back(1 / elbow_.t());
  }

  void restart(double t) {
    elbow_.optimise(t);
    elbow_.choose_basis();
    checked_t_ = t;
    unchecked_ = stalled_ = 0;
  }

  Elbow::Step aim() { return elbow_.toward(0, VectorXd::Zero(dual_.equalities())); }

  // Returns false, without moving, if the step would start one breakpoint too many.
  bool step(double last_t, Index most_breakpoints) {
    const double t = elbow_.t();
    const Elbow::Step end = aim();
    const VectorXd change = elbow_.times(elbow_.basis(), end.direction);
    const VectorXd from = elbow_.slopes();
    const VectorXd to = elbow_.pulled(elbow_.product() + change, end.multipliers);
    const double still = 1e-10 * elbow_.u().lpNorm<Eigen::Infinity>() +
                         1e-13 * end.direction.lpNorm<Eigen::Infinity>();
    const Event exit = first_exit(end.direction, still);
    const Event entry = first_entry(from, to, end.direction);
    const bool exits = exit.fraction <= entry.fraction + 1e-14;
    const double next = exits ? exit.fraction : entry.fraction;

    // A longer step would leave too few of the digits of t.
    const double next_t = std::max(last_t, t * (1 - std::min(next, 0.9)));
    const bool arrives = next <= 0.9 && next_t > last_t;
    const double fraction = arrives ? next : 1 - next_t / t;
    if (fraction > kTogether) {
      if (!record(end.direction, still, most_breakpoints)) return false;
      for (const double bend : intercept_bends(dual_, places_, from, to, fraction)) {
        add_knot(1 / (t * (1 - bend)));
      }
      recorded_C_ = 1 / next_t;
    }
    stalled_ = fraction > kTogether ? 0 : stalled_ + 1;
    path_.complete = next == kInfinity;

    elbow_.advance(fraction * end.direction, fraction * change);
    elbow_.set_parameters(next_t,
                          (1 - fraction) * elbow_.multipliers() + fraction * end.multipliers);
    if (arrives && exits) {
      const Index j = elbow_.basis()[exit.index];
      elbow_.leave(exit.index, end.direction[exit.index] > 0 ? dual_.upper[j] : dual_.lower[j]);
    } else if (arrives) {
      elbow_.enter(entry.index);
    }
    return true;
  }

  // The first basic variable to meet a bound, by its place in the basis.
  Event first_exit(const VectorXd& direction, double still) const {
    Event first;
    for (Index k = 0; k < direction.size(); ++k) {
      const Index j = elbow_.basis()[k];
      const double value = elbow_.u()[j], pace = std::abs(direction[k]);
      const double room = direction[k] > 0 ? dual_.upper[j] - value : value - dual_.lower[j];
      if (pace > std::max(room, 0.0) + still) first.consider(k, room, 1e-6 * still, pace);
    }
    return first;
  }

  // The first other variable whose slope changes sign by more than rounding explains.
  Event first_entry(const VectorXd& from, const VectorXd& to, const VectorXd& direction) const {
    const double leeway = elbow_.rounding();
    const double noise = 4 * leeway + 1e-15 * dual_.largest_diagonal() * direction.lpNorm<1>() +
                         16 * gather(to, elbow_.basis()).lpNorm<Eigen::Infinity>();
    Event first;
    for (Index j = 0; j < dual_.size(); ++j) {
      const double sign = elbow_.u()[j] > dual_.lower[j] ? -1 : 1;
      if (sign * to[j] >= -noise || elbow_.is_basic(j)) continue;
      const double room = std::max(sign * from[j], 0.0);
      first.consider(j, room, leeway / 16, room - sign * to[j]);
    }
    return first;
  }

  // Notes how the segment that starts here differs from the one before.
  bool record(const VectorXd& direction, double still, Index most_breakpoints) {
    const VectorXd& u = elbow_.u();
    Indices places(dual_.size());
    for (Index j = 0; j < dual_.size(); ++j) {
      places[j] = 2 * u[j] > dual_.lower[j] + dual_.upper[j] ? place::kUpper : place::kLower;
    }
    for (Index k = 0; k < direction.size(); ++k) {
      const Index j = elbow_.basis()[k];
      const double room = std::min(dual_.upper[j] - u[j], u[j] - dual_.lower[j]);
      const bool rests = room <= still && std::abs(direction[k]) <= still;
      places[j] = rests ? places[j] | place::kResting : place::kElbow;
    }
    const auto same_set = [](Index a, Index b) { return (a ^ b) % place::kResting == 0; };
    if (recorded_C_ > 0 && !std::equal(places.begin(), places.end(), places_.begin(), same_set)) {
      if (path_.breakpoints == most_breakpoints) return false;
      ++path_.breakpoints;
    }
    for (Index j = 0; j < dual_.size(); ++j) {
      if (places[j] == places_[j]) continue;
      path_.events.C.push_back(recorded_C_);
      path_.events.variable.push_back(j);
      path_.events.place.push_back(places[j]);
      add_knot(recorded_C_);
    }
    places_.swap(places);
    return true;
  }

  void add_knot(double C) {
    if (C > path_.knots.back()) path_.knots.push_back(C);
  }

  // Steps over a tie, and further each time that this does not get past it.
  void leap(double last_t) {
    leap_ = leaps_++ > 0 ? std::min(10 * leap_, 1e-2) : kLeastLeap;
    leapt_to_ = std::max(last_t, elbow_.t() * (1 - leap_));
    ++path_.repairs;
    restart(leapt_to_);
  }

  // Tests the optimality conditions on a fresh gradient now and then, and repairs what fails.
  void check(double last_t) {
    const double t = elbow_.t();
    if (++unchecked_ < kStepsPerCheck && t > checked_t_ / 2 && t > last_t) return;
    checked_t_ = t;
    unchecked_ = 0;
    elbow_.refresh();
    const double residual = dual_.residual(elbow_.u()).lpNorm<Eigen::Infinity>();
    if (worst_violation(elbow_.slopes()) > 1e-9 * elbow_.margin() + 100 * elbow_.rounding() ||
        residual > 1e4 * residual_tolerance(dual_, elbow_.u())) {
      ++path_.repairs;
      restart(t);
    }
  }

  double worst_violation(const VectorXd& slopes) const {
    double worst = 0;
    for (Index j = 0; j < dual_.size(); ++j) {
      if (!elbow_.is_basic(j))
        worst = std::max(worst, dual_.violation(j, elbow_.u()[j], slopes[j]));
    }
    return std::max(worst, gather(slopes, elbow_.basis()).lpNorm<Eigen::Infinity>());
  }

  Path finish(double C) {
    add_knot(C);
    path_.complete = path_.complete && path_.reached_end;
    return std::move(path_);
  }

  static constexpr double kLeastLeap = 1e-8;

  const Problem& unit_;
  Elbow elbow_;
  const Dual& dual_;
  Path path_;
  Indices places_;
  double recorded_C_ = 0;  // where the last recorded segment ends
  double checked_t_ = 0, leap_ = kLeastLeap, leapt_to_ = kInfinity;
  Index unchecked_ = 0, stalled_ = 0;
  Index leaps_ = 0;  // over the present tie
};

}  // namespace structsvm
