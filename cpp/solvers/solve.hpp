// Chooses between the solvers, or chains them.
#pragma once

#include <cstdint>

#include "solvers/costs.hpp"
#include "solvers/finish.hpp"
#include "solvers/linear_newton.hpp"
#include "solvers/linear_sweeps.hpp"

namespace structsvm {

enum class Method : std::uint8_t { automatic, coordinate, active_set };

struct Settings {
  double tolerance = 1e-4;
  Method method = Method::automatic;
  bool proof = true;  // of the gap, in double precision
};

// For a run of problems that differ only in their penalties.
class Solver {
 public:
  explicit Solver(const Settings& settings) : settings_(settings) {}

  // The starts lie within the bounds and need no gradient. It takes the best, if there are any.
  Solution solve(const Dual& dual, std::vector<Iterate> starts) {
    Solution solution{dual.origin(), {}};
    Iterate& point = solution.point;
    const bool automatic = settings_.method == Method::automatic;
    const bool warm = !starts.empty() && !starts[0].a.isZero(0);
    const bool direct = automatic ? warm && finishes_from(dual, starts[0].a)
                                  : settings_.method == Method::active_set;
    if (const auto start = automatic && !direct ? linear_start(dual) : std::nullopt) {
      point = best_of<double>(dual, {*start});
      solution.certificate = certify(dual, point);
      if (solution.certificate.gap <= settings_.tolerance) return solution;
    } else if (warm) {
      point = !direct && dual.suits_single_precision() ? best_of<float>(dual, std::move(starts))
                                                       : best_of<double>(dual, std::move(starts));
    } else if (dual.equalities() > 1) {
      // Intercepts alone may meet every margin, and an objective of zero has no relative gap.
      solution.certificate = certify(dual, point);
      if (solution.certificate.gap == 0) return solution;
    }

    if (automatic) {
      chain(dual, direct, solution);
    } else if (direct) {
      finish_exactly(dual, settings_.tolerance, solution);
    } else {
      descend(dual, {}, solution);
    }
    return solution;
  }

 private:
  // The point with the lowest objective, and its gradient from the kernel in the precision of T.
  template <class T>
  static Iterate best_of(const Dual& dual, std::vector<Iterate> points) {
    for (Iterate& point : points) {
      point.gradient.resize(dual.size());
      dual.refresh<T>(all_of(dual.size()), point);
    }
    const auto lower = [&](const Iterate& x, const Iterate& y) {
      return x.a.dot(x.gradient + dual.linear) < y.a.dot(y.gradient + dual.linear);
    };
    return std::move(*std::min_element(points.begin(), points.end(), lower));
  }

  // A nearly optimal point, if the problem is one for the methods that work on a weight vector.
  std::optional<Iterate> linear_start(const Dual& dual) const {
    const Features* features = dual.terms.front().gram->features();
    if (dual.terms.size() > 1 || features == nullptr) return std::nullopt;
    const Index dimension = features->dimension();
    const bool tall = dimension <= 1000 && dual.size() >= 10 * dimension;
    // With many classes, Newton's method is slower than splitting unless the rows are many too.
    if (tall && dual.channels() >= 8 && dual.size() <= 5000 * dual.channels()) return std::nullopt;
    if (dual.size() <= (tall && dimension <= 32 ? 100 : 2000)) return std::nullopt;
    return tall ? LinearNewton(dual).run(settings_.tolerance)
                : LinearSweeps(dual).run(settings_.tolerance);
  }

  // The functions are within sqrt(2 gap) of the optimal ones. Where they are nearly constant, a gap
  // that is small beside the objective still leaves their signs in doubt.
  static double gap_for_signs(const Certificate& found) {
    return found.objective > 0 ? 0.005 * found.norm / found.objective : 0;
  }

  static bool signs_in_doubt(const Dual& dual, const Solution& solution) {
    const Certificate& found = solution.certificate;
    const bool doubt = !dual.bounded() || found.gap > gap_for_signs(found);
    return doubt && finish_cost(dual, solution.point.a) < kQuickFinish;
  }

  // Returns false on a handover.
  bool descend(const Dual& dual, const CoordinateSolver::Handover& handover, Solution& solution) {
    CoordinateSolver solver(dual, blocks_, solution.point);
    const auto certificate = solver.solve(settings_.tolerance, settings_.proof, handover);
    solution.coordinate_steps += solver.steps();
    if (certificate) solution.certificate = *certificate;
    return certificate.has_value();
  }

  // Returns false if it fell short.
  bool split(const Dual& dual, Solution& solution) const {
    const auto wanted = [&](const Certificate& found) {
      return std::min(settings_.tolerance, std::max(gap_for_signs(found), 1e-11));
    };
    Splitting solver(dual, solution.point);
    solution.certificate = solver.solve(wanted);
    solution.splitting_steps += solver.steps();
    return solution.certificate.gap <= wanted(solution.certificate);
  }

  void chain(const Dual& dual, bool direct, Solution& solution) {
    const auto solved = [&] { return solution.certificate.gap <= settings_.tolerance; };
    if (!direct) {
      bool may_split = Splitting::suits(dual), splitting = false;
      const auto handover = [&](const auto& progress) {
        splitting = may_split && time_to_split(dual, progress);
        return splitting || time_to_finish(dual, progress);
      };
      bool ended = descend(dual, handover, solution);
      if (splitting) {
        if (split(dual, solution)) return;
        may_split = false;
        ended = descend(dual, handover, solution);
      }
      if (ended) {
        if (solved() && !signs_in_doubt(dual, solution)) return;
        if (finish_cost(dual, solution.point.a) == kInfinity) return;
      }
      dual.refresh(all_of(dual.size()), solution.point);
    }
    finish_exactly(dual, settings_.tolerance, solution);
    if (solved()) return;

    // The free set has outgrown the factor, or rounding has the last word.
    Solution other = solution;
    const auto give_up = [&](const auto& progress) {
      return progress.free < FreeSet::kCapacity / 2 && progress.steps > 100'000 + 100 * dual.size();
    };
    if (descend(dual, give_up, other) && other.certificate.gap < solution.certificate.gap) {
      solution = std::move(other);
    }
  }

  Settings settings_;
  HessianBlocks blocks_;
};

}  // namespace structsvm
