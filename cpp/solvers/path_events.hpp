// What is kept of a path in C, and the fits that are read off it.
#pragma once

#include "solvers/elbow.hpp"

namespace structsvm {

// Where a variable is. One that rests is basic, to determine an intercept, but stays at its bound.
namespace place {
constexpr Index kLower = 0, kElbow = 1, kUpper = 2, kResting = 4;
}

// From C[k] on, variable[k] is at place[k]. C ascends from 0, and variables start at kLower.
struct PathEvents {
  std::vector<double> C;
  Indices variable, place;
};

// Solves the linear system of the segment that holds each C.
class PathReader {
 public:
  PathReader(const Problem& unit, const PathEvents& events, Team& team)
      : events_(events), elbow_(unit, team), places_(unit.size(), place::kLower) {
    const auto known = [&](Index j) { return 0 <= j && j < unit.size(); };
    require(events.variable.size() == events.C.size() && events.place.size() == events.C.size() &&
                std::all_of(events.variable.begin(), events.variable.end(), known),
            "the path belongs to another problem");
  }

  // C must not be smaller than in the call before.
  Fit at(double C) {
    require(C > 0 && C >= latest_ && C < kInfinity, "a path is read at ascending, positive C");
    latest_ = C;
    for (; next_ < length(events_.C) && events_.C[next_] < C; ++next_) {
      places_[events_.variable[next_]] = events_.place[next_];
    }
    elbow_.set_basis([&](Index j) { return places_[j] == place::kElbow || is_resting(j); });
    elbow_.set_values(placed());
    if (C > 2 * refreshed_) {
      if (refreshed_ > 0) elbow_.refresh();
      refreshed_ = C;
    }
    Fit fit = solved(C);
    if (fit.solution.certificate.gap <= kGap / 100) return fit;

    // At a breakpoint, rounding can carry the variable that leaves just past its bound.
    elbow_.set_basis([&](Index j) { return elbow_.dual().is_free(j, elbow_.u()[j]); });
    fit = solved(C);
    if (fit.solution.certificate.gap <= kGap) return fit;

    // The system was too near to singular for its solution to stay within the bounds.
    const Index steps = elbow_.optimise(1 / C);
    fit = elbow_.fit(C);
    fit.solution.active_set_steps = steps;
    return fit;
  }

 private:
  static constexpr double kGap = 1e-8;

  Fit solved(double C) {
    solve_system(1 / C);
    elbow_.set_values(placed());
    return elbow_.fit(C);
  }

  bool is_resting(Index j) const { return (places_[j] & place::kResting) != 0; }

  VectorXd placed() const {
    VectorXd u = elbow_.clamped();
    for (Index j = 0; j < u.size(); ++j) {
      if (places_[j] == place::kElbow) continue;
      u[j] = (places_[j] & place::kUpper) != 0 ? elbow_.dual().upper[j] : elbow_.dual().lower[j];
    }
    return u;
  }

  void solve_system(double t) {
    VectorXd multipliers = elbow_.multipliers() * (t / elbow_.t());
    for (int pass = 0; pass < 4; ++pass) {
      const Elbow::Step step = elbow_.toward(t, multipliers);
      multipliers = step.multipliers;
      elbow_.advance(step.direction, elbow_.times(elbow_.basis(), step.direction));
      elbow_.set_parameters(t, multipliers);
      const double error = gather(elbow_.slopes(), elbow_.basis()).lpNorm<Eigen::Infinity>();
      const double residual = elbow_.dual().residual(elbow_.u()).lpNorm<Eigen::Infinity>();
      if (error <= 1e-13 * elbow_.margin() + elbow_.rounding() / 4 &&
          residual <= residual_tolerance(elbow_.dual(), elbow_.u())) {
        return;
      }
    }
  }

  const PathEvents& events_;
  Elbow elbow_;
  Indices places_;
  Index next_ = 0;
  double latest_ = 0, refreshed_ = 0;
};

}  // namespace structsvm
