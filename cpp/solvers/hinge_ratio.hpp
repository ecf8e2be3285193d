// The simplex method's ratio test: which member of a hinge program stops a move, and when.
//
// It takes long steps (Barrodale and Roberts, 1973; Fourer, 1994): a pressure may change sign, and
// its member jump to the other bound, as long as the objective goes on improving. Among near ties
// it takes the largest pivot (Harris, 1973).
#pragma once

#include <algorithm>
#include <optional>
#include <random>

#include "solvers/hinge_basis.hpp"

namespace structsvm {

class RatioTest {
 public:
  using Member = HingeBasis::Member;

  struct Stop {
    Member member;
    double step;
    double sense;  // the bound that a basic member reaches
    double rate;   // relative to the member's unit
    double drop;   // of the objective's slope, if the move goes on past this stop
  };

  // The first stop before `limit`, if any. `slope` is how fast the objective improves at first.
  // With `shuffle`, near ties are broken at random, which ends any cycle.
  std::optional<Stop> operator()(const HingeBasis& basis, const HingeBasis::Move& move,
                                 double limit, double slope, bool shuffle) {
    collect(basis, move, limit, slope > 0);
    const auto later = [](const Stop& a, const Stop& b) { return a.step > b.step; };
    passed_.clear();
    if (slope > 0) std::make_heap(stops_.begin(), stops_.end(), later);
    for (double left = slope * (1 - 1e-9); !stops_.empty() && left > stops_[0].drop;) {
      if (stops_[0].step > limit) break;
      left -= stops_[0].drop;
      passed_.push_back(stops_[0].member);
      std::pop_heap(stops_.begin(), stops_.end(), later);
      stops_.pop_back();
    }

    double reach = kInfinity;
    for (const Stop& stop : stops_) reach = std::min(reach, stop.step + kSlack / stop.rate);
    if (limit <= reach) return {};
    std::optional<Stop> best;
    for (Stop stop : stops_) {
      if (stop.step > reach) continue;
      if (shuffle) stop.rate *= static_cast<double>(1 + random_() % 1000);
      if (!best || stop.rate > best->rate) best = stop;
    }
    return best;
  }

  // The members that the last test passed, and that must jump to their other bounds.
  const std::vector<Member>& passed() const { return passed_; }

 private:
  static constexpr double kSlack = 1e-12;  // by which a member may overshoot, in its unit
  static constexpr double kNoise = 1e-11;  // rates below this share of the largest are rounding

  void collect(const HingeBasis& basis, const HingeBasis::Move& move, double limit, bool passing) {
    const HingeBasis::Side &own = basis[move.side], &other = basis[1 - move.side];
    rates_ = move.pressure / other.pressure_unit;
    double largest = rates_.size() > 0 ? rates_.abs().maxCoeff() : 0;
    for (Index k = 0; k < basis.size(); ++k) {
      largest = std::max(largest, std::abs(move.level[k]) / own.level_unit[own.basic[k]]);
    }
    const double noise = kNoise * largest;

    stops_.clear();
    for (Index k = 0; k < basis.size(); ++k) {
      const Index j = own.basic[k];
      const double speed = move.level[k], rate = std::abs(speed) / own.level_unit[j];
      if (rate <= noise) continue;
      const double step = std::max(0.0, ((speed > 0 ? own.top[j] : 0) - own.level[j]) / speed);
      if (step >= limit) continue;
      stops_.push_back({{move.side, j}, step, speed > 0 ? 1.0 : -1.0, rate, kInfinity});
      limit = std::min(limit, step + kSlack / rate);
    }

    rates_ *= -other.sense;
    steps_ = (-other.pressure / move.pressure).max(0.0);
    for (Index j = 0; j < rates_.size(); ++j) {
      steps_[j] = rates_[j] > noise ? steps_[j] : kInfinity;
    }
    for (Index j = 0; j < steps_.size(); ++j) {
      if (steps_[j] > limit || steps_[j] == kInfinity) continue;
      const double drop = other.top[j] * std::abs(move.pressure[j]);
      stops_.push_back({{1 - move.side, j}, steps_[j], 0, rates_[j], drop});
      if (!passing) limit = std::min(limit, steps_[j] + kSlack / rates_[j]);
    }
  }

  Eigen::ArrayXd rates_, steps_;
  std::vector<Stop> stops_;
  std::vector<Member> passed_;
  std::minstd_rand random_{1};  // NOLINT(*-msc32-c,*-msc51-cpp,*-random-generator-seed)
};

}  // namespace structsvm
