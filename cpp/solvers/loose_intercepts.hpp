// An intercept with no variable in the elbow has an interval of best values, and a fit takes its
// middle. That bends, between a path's breakpoints, wherever another row takes over an end.
#pragma once

#include "solvers/path_events.hpp"

namespace structsvm {

namespace detail {

struct Line {
  double start, rate;
};

// Appends the points in (0, end) at which the lowest of the lines changes.
inline void add_crossings(const std::vector<Line>& lines, double end, std::vector<double>& found) {
  const auto lower = [](Line a, Line b) { return a.start < b.start; };
  for (auto lowest = std::min_element(lines.begin(), lines.end(), lower); lowest != lines.end();) {
    auto next = lines.end();
    double first = end;
    for (auto line = lines.begin(); line != lines.end(); ++line) {
      const double closing = lowest->rate - line->rate, distance = line->start - lowest->start;
      if (closing <= 1e-12 * std::abs(lowest->rate) || distance >= first * closing) continue;
      first = distance / closing;
      next = line;
    }
    if (next != lines.end() && first > 0) found.push_back(first);
    lowest = next;
  }
}

}  // namespace detail

// The fractions, ascending and below `end`, of the way from one set of slopes to another at which
// a loose intercept bends.
inline std::vector<double> intercept_bends(const Dual& dual, const Indices& places,
                                           const VectorXd& from, const VectorXd& to, double end) {
  std::vector<char> loose(dual.equalities(), 1);
  for (Index j = 0; j < dual.size(); ++j) {
    if (places[j] != place::kElbow) continue;
    dual.for_each_equality(j, [&](Index e, double) { loose[e] = 0; });
  }
  std::vector<double> bends;
  if (std::find(loose.begin(), loose.end(), 1) == loose.end()) return bends;

  // How far each row lets each intercept move, down and up.
  std::vector<std::vector<detail::Line>> room(2 * dual.equalities());
  for (Index j = 0; j < dual.size(); ++j) {
    const double sign = (places[j] & place::kUpper) != 0 ? -1 : 1;
    dual.for_each_equality(j, [&](Index e, double value) {
      if (loose[e] == 0) return;
      const double scale = sign / std::abs(value);
      room[2 * e + Index{sign * value < 0}].push_back({scale * from[j], scale * (to[j] - from[j])});
    });
  }
  for (const auto& lines : room) detail::add_crossings(lines, end, bends);
  std::sort(bends.begin(), bends.end());
  return bends;
}

}  // namespace structsvm
