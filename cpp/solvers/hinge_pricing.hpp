// Which broken condition of a hinge program the simplex method mends next.
//
// This is Devex pricing (Harris, 1973): a member's weight follows how much its move disturbs the
// others, so that pivots go along steep edges.
#pragma once

#include <optional>

#include "solvers/hinge_basis.hpp"

namespace structsvm {

class Pricing {
 public:
  using Member = HingeBasis::Member;
  static constexpr double kTolerance = 1e-10;  // of the optimality conditions, in a member's unit

  // A pressure of the wrong sign, or a basic level beyond its bound on the side `sense`.
  struct Violation {
    Member member;
    double sense, amount;
  };

  void reset(const HingeBasis& basis) {
    for (const int s : {0, 1}) {
      weights_[s] = (basis[s].sense == 0).select(basis[s].level_unit, basis[s].pressure_unit);
    }
  }

  std::optional<Violation> worst(const HingeBasis& basis) const {
    std::optional<Violation> worst;
    double largest = 0;
    for (const int s : {0, 1}) {
      const HingeBasis::Side& side = basis[s];
      const auto consider = [&](Index j, double sense, double amount, double unit) {
        if (amount <= std::max(kTolerance * unit, largest * weights_[s][j])) return;
        largest = amount / weights_[s][j];
        worst = {{s, j}, sense, amount};
      };
      for (Index j = 0; j < side.sense.size(); ++j) {
        consider(j, 0, -side.sense[j] * side.pressure[j], side.pressure_unit[j]);
      }
      for (const Index j : side.basic) {
        consider(j, -1, -side.level[j], side.level_unit[j]);
        consider(j, 1, side.level[j] - side.top[j], side.level_unit[j]);
      }
    }
    return worst;
  }

  // After `mended` has been exchanged for `stopper`.
  void update(const HingeBasis& basis, Member mended, Member stopper) {
    const double weight = std::min(weights_[mended.side][mended.index], kHeaviest);
    const HingeBasis::Side& side = basis[stopper.side];
    weights_[stopper.side][stopper.index] =
        (side.sense[stopper.index] == 0 ? side.level_unit : side.pressure_unit)[stopper.index];
    const HingeBasis::Move move = basis.move_of(mended, 1);
    weights_[1 - move.side] = weights_[1 - move.side].max(weight * move.pressure.abs());
    for (Index k = 0; k < basis.size(); ++k) {
      double& each = weights_[move.side][basis[move.side].basic[k]];
      each = std::max(each, weight * std::abs(move.level[k]));
    }
  }

 private:
  static constexpr double kHeaviest = 1e100;  // weights only grow, and must not overflow

  std::array<Eigen::ArrayXd, 2> weights_;
};

}  // namespace structsvm
