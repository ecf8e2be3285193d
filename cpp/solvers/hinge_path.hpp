// The solutions of a hinge program: at given parameters, or at all of them.
#pragma once

#include "solvers/hinge_simplex.hpp"

namespace structsvm {

// A row for each parameter, by long steps from one to the next. The rows end before the first
// parameter whose steps stall or read more than `most_work` entries.
inline RowMatrix<double> hinge_jumps(const HingeProgram& program, const VectorXd& parameters,
                                     double most_work, Team& team) {
  RowMatrix<double> solutions(parameters.size(), program.columns.rows());
  HingeSimplex simplex(program, team);
  Index done = 0;
  while (done < parameters.size() && simplex.jump(parameters[done], most_work)) {
    solutions.row(done++) = simplex.solution();
    while (done < parameters.size() && simplex.full()) solutions.row(done++) = simplex.solution();
  }
  return solutions.topRows(done);
}

// The solution at one parameter by way of the path, which is slow but never stalls.
inline VectorXd hinge_descent(const HingeProgram& program, double parameter, Team& team) {
  HingeSimplex simplex(program, team);
  simplex.start_path();
  while (simplex.descend(parameter)) {
  }
  return simplex.solution();
}

// The solution as a step function of the parameter. It is zero above the first breakpoint. Below
// breakpoint b, the events before ends[b] have happened: each gives one variable a new value.
struct HingePath {
  std::vector<double> breakpoints, values;
  Indices ends, variables;
};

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
      const bool on_bound = x[v] == 0 || x[v] == program.cap;
      if (std::abs(x[v] - recorded[v]) <= (on_bound ? 0 : 1e-12 * simplex.units()[v])) continue;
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
