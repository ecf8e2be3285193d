// The terms of a functional ANOVA kernel: products of kernels that each read one variable.
#pragma once

#include <algorithm>

#include "kernels/pointwise.hpp"
#include "support/simd.hpp"

namespace structsvm {

// The kernel of one variable. The splines read t - 1/2, for t in [0, 1].
enum class Shape : std::uint8_t {
  kLinear,      // s t
  kSmooth,      // k2(s) k2(t) - k4(|s - t|)
  kSpline,      // the sum of those two
  kFactor,      // [s = t] - constant
  kGaussian,    // exp(-(s - t)^2) - offset(s) - offset(t)
  kPolynomial,  // (s t + constant)^degree - offset(s) - offset(t)
};

// The scaled Bernoulli polynomial k2, of a centred argument.
template <class T>
auto bernoulli2(const T& centred) {
  return centred * centred * 0.5 - 1.0 / 24;
}

// A point holds one value for each variable and then, if any shape is centred, one offset for each.
class AnovaTerms {
 public:
  static constexpr Index kLanes = simd::kLanes<double>;
  static constexpr Index kWidth = 2 * kLanes;
  static constexpr Index kHeight = simd::kRegisters / 8;
  using Pack = simd::Pack<double>;
  using Tile = Pack[kHeight][2];
  using Strip = std::array<const double*, kHeight>;             // points, where they are
  using Panel = Eigen::Matrix<double, kWidth, Eigen::Dynamic>;  // points, along the vector lanes

  struct Member {
    Index variable;
    Shape shape;
  };

  // Term v multiplies the members starts[v], ..., starts[v + 1] - 1. Each variable has a constant.
  AnovaTerms(Codes starts, const Codes& variables, const Codes& shapes, VectorXd constants,
             int degree)
      : starts_(std::move(starts)), constants_(std::move(constants)), degree_(degree) {
    require(starts_.size() > 0 && starts_[0] == 0 && starts_[size()] == variables.size() &&
                (starts_.tail(size()).array() > starts_.head(size()).array()).all(),
            "every term needs a member");
    require(shapes.size() == variables.size() && all_below(variables, constants_.size()) &&
                all_below(shapes, static_cast<Index>(Shape::kPolynomial) + 1),
            "a term has an unknown variable or shape");
    for (Index m = 0; m < variables.size(); ++m) {
      members_.push_back({variables[m], static_cast<Shape>(shapes[m])});
      centred_ = centred_ || members_.back().shape >= Shape::kGaussian;
    }
  }

  Index size() const { return starts_.size() - 1; }
  Index members() const { return length(members_); }
  Index point_size() const { return constants_.size() * (centred_ ? 2 : 1); }
  double constant(Index variable) const { return constants_[variable]; }
  const Member& first(Index term) const { return members_[starts_[term]]; }

  // Whether the term is a piecewise polynomial in one variable.
  bool is_piecewise(Index term) const {
    return starts_[term + 1] == starts_[term] + 1 && first(term).shape <= Shape::kFactor;
  }

  // tile = scale K_term(strip, panel)
  [[gnu::always_inline]] void evaluate(Index term, double scale, const Strip& strip,
                                       const Panel& panel, Tile& tile) const {
    for_each_entry([&](Index r, Index h) { tile[r][h] = simd::broadcast(scale); });
    for (Index m = starts_[term]; m < starts_[term + 1]; ++m) {
      multiply(members_[m], strip, panel, tile);
    }
  }

  template <class Visit>
  [[gnu::always_inline]] static void for_each_entry(const Visit& visit) {
#pragma GCC unroll 4
    for (Index r = 0; r < kHeight; ++r) {
      visit(r, 0);
      visit(r, 1);
    }
  }

 private:
  // With a = |s - t|, k4(a) = (a - a^2)^2 / 24 - 1 / 720.
  static Pack smooth(Pack s, Pack t) {
    using Bits = simd::Bits<double>;
    const auto distance = simd::bit_cast<Pack>(simd::bit_cast<Bits>(s - t) & (~Bits{} >> 1));
    const Pack bump = distance - distance * distance;
    return (bernoulli2(s) * bernoulli2(t) + 1.0 / 720) - bump * bump * (1.0 / 24);
  }

  [[gnu::always_inline]] void multiply(const Member& member, const Strip& strip, const Panel& panel,
                                       Tile& tile) const {
    const Index value = member.variable, offset = value + constants_.size();
    const double constant = constants_[value];
    const auto left = [&](Index r, Index at) { return simd::broadcast(strip[r][at]); };
    const auto right = [&](Index h, Index at) { return simd::load(&panel(h * kLanes, at)); };
    const auto plain = [&](const auto& kernel) __attribute__((always_inline)) {
      for_each_entry(
          [&](Index r, Index h) { tile[r][h] *= kernel(left(r, value), right(h, value)); });
    };
    const auto centred = [&](const auto& kernel) __attribute__((always_inline)) {
      for_each_entry([&](Index r, Index h) __attribute__((always_inline)) {
        const Pack means = left(r, offset) + right(h, offset);
        tile[r][h] *= kernel(left(r, value), right(h, value)) - means;
      });
    };
    switch (member.shape) {
      case Shape::kLinear:
        return plain([](Pack s, Pack t) { return s * t; });
      case Shape::kSmooth:
        return plain([](Pack s, Pack t) { return smooth(s, t); });
      case Shape::kSpline:
        return plain([](Pack s, Pack t) { return s * t + smooth(s, t); });
      case Shape::kFactor:
        return plain([&](Pack s, Pack t) { return (s == t ? Pack{} + 1 : Pack{}) - constant; });
      case Shape::kGaussian:
        return centred(
            [](Pack s, Pack t) { return linked(GaussianLink(1), (s - t) * (t - s) * kLog2E); });
      case Shape::kPolynomial:
        return centred([&](Pack s, Pack t) {
          return linked(PolynomialLink{1, constant, degree_}, s * t + constant);
        });
    }
  }

  Codes starts_;
  std::vector<Member> members_;
  VectorXd constants_;
  int degree_;
  bool centred_ = false;
};

}  // namespace structsvm
