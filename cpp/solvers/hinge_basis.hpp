// A simplex basis for the linear program
//
//   minimise  sum_i weight_i (A x + offset)_i^+  +  sum_v (price_v + parameter) x_v,  0 <= x <= cap
//
// As a saddle point it is symmetric. The variables x and the hinges' multipliers 0 <= y <= weight
// are two sides, and every member of a side has a level (x_v or y_i) and a pressure, which the
// other side's levels set: -(A'y + price + parameter)_v or (A x + offset)_i. At the optimum a
// member under positive pressure is at its top, and one under negative pressure is at zero. A basis
// is equally many members of each side, whose pressures are zero. Only their square part of A is
// inverted.
#pragma once

#include <Eigen/LU>

#include <algorithm>
#include <array>
#include <utility>

#include "support/types.hpp"

namespace structsvm {

struct HingeProgram {
  Eigen::Ref<const RowMatrix<double>> columns;  // A', with one row for each variable
  VectorXd offsets, weights, prices;            // weights are positive, and prices not negative
  double cap;                                   // may be infinite
};

class HingeBasis {
 public:
  static constexpr int kVariables = 0, kHinges = 1;

  struct Side {
    Eigen::ArrayXd top, level, pressure;
    Eigen::ArrayXd sense;                      // -1 at zero, 1 at the top, 0 in the basis
    Eigen::ArrayXd level_unit, pressure_unit;  // typical sizes, to which tolerances are relative
    Indices basic;
    RowMatrix<double> lines;  // the basic members' columns or rows of A
  };

  struct Member {
    int side;
    Index index;
  };

  // Rates of change of one side's basic levels, and of the other side's pressures.
  struct Move {
    int side;
    Eigen::ArrayXd level, pressure;
  };

  explicit HingeBasis(const HingeProgram& program) : program_(program) {
    const Index variables = program.columns.rows(), hinges = program.columns.cols();
    const Index largest = std::min(variables, hinges);
    const double margin = std::max(program.offsets.lpNorm<Eigen::Infinity>(), kTiny);
    Side &x = sides_[kVariables], &y = sides_[kHinges];
    x.top.setConstant(variables, program.cap);
    x.pressure_unit.resize(variables);
    for (Index v = 0; v < variables; ++v) {
      x.pressure_unit[v] = program.columns.row(v).cwiseAbs().dot(program.weights) + kTiny;
    }
    x.level_unit = (margin * program.weights.sum() / x.pressure_unit).min(program.cap);
    x.pressure_unit += program.prices.array();
    // Against the unit of an empty column, every other rate would pass for rounding.
    if (variables > 0) x.pressure_unit += 1e-4 * x.pressure_unit.mean();
    x.lines.resize(largest, hinges);
    y.top = y.level_unit = program.weights;
    y.pressure_unit.setConstant(hinges, margin);
    y.lines.resize(largest, variables);
    inverse_.resize(largest, largest);
  }

  const Side& operator[](int side) const { return sides_[side]; }
  Index size() const { return length(sides_[kVariables].basic); }
  double parameter() const { return parameter_; }

  // Empties the basis, and sets every level of `side` to 0 and the others as their pressures say.
  void restart(int side, double parameter) {
    parameter_ = parameter;
    for (Side& each : sides_) {
      each.basic.clear();
      each.level.setZero(each.top.size());
      each.sense.setConstant(each.top.size(), -1);
    }
    recompute_pressures();
    Side& other = sides_[1 - side];
    other.sense = (other.pressure > 0).select(1, other.sense);
    other.level = (other.pressure > 0).select(other.top, 0);
    recompute_pressures();
  }

  // Rebuilds everything from the members' places. False if the basis has become singular.
  bool refresh() {
    const MatrixXd square = sides_[kVariables].lines.topRows(size())(Eigen::all, basic(kHinges));
    if (size() > 0) inverse() = square.transpose().partialPivLu().inverse();
    if (!inverse().allFinite()) return false;
    recompute_pressures();
    settle(kVariables);
    settle(kHinges);
    return true;
  }

  // How the basic levels of `side` must answer a push, for the other basic pressures not to change.
  Move balance(int side, Eigen::ArrayXd push) const {
    const VectorXd felt = gather(push, basic(1 - side));
    VectorXd answer;
    with_inverse(inverse(), side, [&](const auto& inverse) { answer = -inverse * felt; });
    push.matrix().noalias() += sides_[side].lines.topRows(size()).transpose() * answer;
    return {side, sign(side) * answer, std::move(push)};
  }

  // The move of a member's level away from its bound or, if it is basic, of its pressure by
  // `sense`.
  Move move_of(Member member, double sense) const {
    const Side& side = sides_[member.side];
    const double at = side.sense[member.index];
    if (at != 0) return balance(member.side, -at * push_of(member));
    Eigen::ArrayXd push = Eigen::ArrayXd::Zero(side.top.size());
    push[member.index] = -sense;
    Move move = balance(1 - member.side, std::move(push));
    move.pressure[member.index] = sense;
    return move;
  }

  void advance(const Move& move, double step) {
    Side& side = sides_[move.side];
    for (Index k = 0; k < size(); ++k) side.level[side.basic[k]] += step * move.level[k];
    sides_[1 - move.side].pressure += step * move.pressure;
  }

  // Brings the other side's basic pressures back to zero.
  void settle(int side) {
    Eigen::ArrayXd& pressure = sides_[1 - side].pressure;
    const Move move = balance(side, pressure);
    pressure.setZero();
    advance(move, 1);
  }

  // These two leave the pressures alone, because the caller's move has already changed them.
  void add_to_parameter(double change) { parameter_ += change; }
  void add_to_level(Member member, double change) {
    sides_[member.side].level[member.index] += change;
  }

  // Puts a member at zero (-1) or at its top (1).
  void place(Member member, double sense) {
    Side& side = sides_[member.side];
    const double level = sense > 0 ? side.top[member.index] : 0;
    const double change = level - std::exchange(side.level[member.index], level);
    side.sense[member.index] = sense;
    if (change != 0) sides_[1 - member.side].pressure += change * push_of(member);
  }

  // Each of the two enters the basis if it is outside, and else leaves it, once it has been placed.
  void exchange(Member first, Member second) {
    if (position(first) > position(second)) std::swap(first, second);
    if (position(second) < size()) return shrink(first, second);
    if (position(first) < size()) return replace(position(first), second);
    grow(first, second);
  }

 private:
  static constexpr double kTiny = 1e-100;

  static double sign(int side) { return side == kVariables ? 1 : -1; }
  const Indices& basic(int side) const { return sides_[side].basic; }

  Index position(Member member) const {
    const Indices& members = basic(member.side);
    return std::find(members.begin(), members.end(), member.index) - members.begin();
  }

  VectorXd line(Member member) const {
    if (member.side == kHinges) return program_.columns.col(member.index);
    return program_.columns.row(member.index);
  }

  // The pressures that a unit of a member's level puts on the other side.
  Eigen::ArrayXd push_of(Member member) const { return sign(member.side) * line(member); }

  Eigen::Block<MatrixXd> inverse() { return inverse_.topLeftCorner(size(), size()); }
  Eigen::Block<const MatrixXd> inverse() const { return inverse_.topLeftCorner(size(), size()); }

  // Calls work with the inverse turned so that its rows belong to the basic members of `side`.
  template <class Inverse, class Work>
  static void with_inverse(Inverse inverse, int side, const Work& work) {
    side == kVariables ? work(inverse) : work(inverse.transpose());
  }

  void recompute_pressures() {
    Side &x = sides_[kVariables], &y = sides_[kHinges];
    x.pressure = -(program_.columns * y.level.matrix() + program_.prices).array() - parameter_;
    y.pressure = program_.offsets;
    for (Index v = 0; v < x.level.size(); ++v) {
      if (x.level[v] != 0) y.pressure += x.level[v] * program_.columns.row(v).transpose().array();
    }
  }

  // Stores an entering member's line at place k, and returns it in terms of the present basis.
  VectorXd admit(Member member, Index k) {
    Side& side = sides_[member.side];
    side.lines.row(k) = line(member);
    side.sense[member.index] = 0;
    const VectorXd felt = gather(side.lines.row(k), basic(1 - member.side));
    VectorXd solved;
    with_inverse(inverse(), member.side, [&](const auto& inverse) { solved = inverse * felt; });
    return solved;
  }

  void replace(Index k, Member entering) {
    VectorXd solved = admit(entering, k);
    const double pivot = solved[k];
    solved[k] -= 1;
    if (entering.side == kVariables) {
      inverse().noalias() -= solved * (inverse().row(k) / pivot).eval();
    } else {
      inverse().noalias() -= (inverse().col(k) / pivot).eval() * solved.transpose();
    }
    sides_[entering.side].basic[k] = entering.index;
  }

  void grow(Member variable, Member hinge) {
    if (variable.side == kHinges) std::swap(variable, hinge);
    const Index last = size();
    VectorXd column(last + 1), row(last + 1);
    column << admit(variable, last), -1;
    row << admit(hinge, last), -1;
    sides_[kVariables].basic.push_back(variable.index);
    sides_[kHinges].basic.push_back(hinge.index);
    const double pivot = -gather(sides_[kHinges].lines.row(last), basic(kVariables)).dot(column);
    inverse().row(last).setZero();
    inverse().col(last).setZero();
    inverse().noalias() += (column / pivot).eval() * row.transpose();
  }

  void shrink(Member variable, Member hinge) {
    if (variable.side == kHinges) std::swap(variable, hinge);
    const Index k = position(variable), l = position(hinge), last = size() - 1;
    const VectorXd column = inverse().col(l) / inverse()(k, l);
    inverse().noalias() -= column * inverse().row(k).eval();
    inverse().row(k) = inverse().row(last);
    inverse().col(l) = inverse().col(last);
    for (const auto& [side, place] : {std::pair(kVariables, k), std::pair(kHinges, l)}) {
      sides_[side].lines.row(place) = sides_[side].lines.row(last);
      sides_[side].basic[place] = sides_[side].basic[last];
      sides_[side].basic.pop_back();
    }
  }

  const HingeProgram& program_;
  double parameter_ = 0;
  std::array<Side, 2> sides_;
  MatrixXd inverse_;  // of A(basic hinges, basic variables), in its top left corner
};

}  // namespace structsvm
