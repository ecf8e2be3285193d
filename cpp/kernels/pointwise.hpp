// The Gaussian and polynomial kernels, computed from the points whenever they are asked for.
#pragma once

#include <cmath>
#include <optional>

#include "kernels/gram.hpp"
#include "kernels/tiles.hpp"

namespace structsvm {

using PointsView = Eigen::Ref<const RowMatrix<double>>;

constexpr double kLog2E = 1.442695040888963407360;

// A link turns u . v + offset(u) + offset(v) into a kernel value, where u = scale (x - centre).
// It works in place on an array of registers.

// -|x - x'|^2 / 2, which is no kernel, but what the Gaussians of a grid have in common.
struct DistanceLink {
  static constexpr bool kCentred = true;
  static double scale() { return 1; }
  static double offset(double squared_norm) { return -squared_norm / 2; }
  static double amplification(double /*squared_norm*/) { return 1; }
  template <class Packs>
  void operator()(Packs& /*x*/) const {}
};

// exp(-gamma |x - x'|^2)
struct GaussianLink : DistanceLink {
  explicit GaussianLink(double coefficient) : gamma(coefficient) {}
  double scale() const { return std::sqrt(2 * gamma * kLog2E); }
  // The exponent is a difference of numbers of the size of the squared norms.
  static double amplification(double squared_norm) { return 1 + squared_norm / 4; }
  template <class Packs>
  [[gnu::always_inline]] void operator()(Packs& x) const {
    simd::exp2_negative(x);
  }
  double gamma;
};

// (gamma x . x' + constant)^degree
struct PolynomialLink {
  static constexpr bool kCentred = false;
  double scale() const { return std::sqrt(gamma); }
  double offset(double /*squared_norm*/) const { return constant / 2; }
  double amplification(double /*squared_norm*/) const { return degree; }
  template <class Packs>
  void operator()(Packs& x) const {
    for (auto& power : x) {
      const auto base = power;
      for (int k = 1; k < degree; ++k) power *= base;
    }
  }
  double gamma, constant;
  int degree;
};

// The link of one register.
template <class Link, class Pack>
Pack linked(const Link& link, Pack x) {
  Pack packs[] = {x};
  link(packs);
  return packs[0];
}

template <class Link>
class PointwiseGram : public GramOf<PointwiseGram<Link>> {
 public:
  // Without `left`, the rows are the columns' points.
  PointwiseGram(Link link, const PointsView& right, const std::optional<PointsView>& left = {})
      : link_(link) {
    require(!left || left->cols() == right.cols(), "the two sets of points differ in dimension");
    Eigen::RowVectorXd centre = Eigen::RowVectorXd::Zero(right.cols());
    if (Link::kCentred && right.rows() > 0) {
      for (Index i = 0; i < right.rows(); ++i) centre += right.row(i);
      centre /= static_cast<double>(right.rows());
    }
    right_ = prepare(right, centre);
    left_ = left ? prepare(*left, centre) : right_;
  }

  Index rows() const override { return left_->as<double>().rows(); }
  Index cols() const override { return right_->as<double>().rows(); }

  VectorXd diagonal() const override {
    return squared_norms().unaryExpr([&](double norm) {
      return linked(link_, simd::broadcast(norm + 2 * link_.offset(norm)))[0];
    });
  }

  double single_precision_error() const override {
    return 1e-6 * link_.amplification(cols() > 0 ? squared_norms().maxCoeff() : 0);
  }

  template <class T>
  void fill(const Indices& rows, const Indices& cols, Block<T>& out, Team& team) const {
    Tiles(left_->as<T>(), right_->as<T>(), cols, link_).fill(rows, out, team);
  }

  template <class T>
  void accumulate(const Indices& rows, const Indices& cols, const Matrix<T>& coef, Matrix<T>& out,
                  Team& team) const {
    const Tiles tiles(left_->as<T>(), right_->as<T>(), cols, link_);
    // Where the columns are among the rows, their square needs only half of its entries.
    Indices shared, others, other_rows;
    if (left_ == right_ && length(cols) >= 256 && 8 * length(cols) >= length(rows)) {
      for (Index r = 0; r < length(rows); ++r) {
        const bool next = length(shared) < length(cols) && rows[r] == cols[shared.size()];
        (next ? shared : others).push_back(r);
        if (!next) other_rows.push_back(rows[r]);
      }
    }
    if (shared.size() < cols.size()) {
      tiles.accumulate(rows, coef, out, team);
      return;
    }
    Matrix<T> square = Matrix<T>::Zero(length(shared), coef.cols());
    Matrix<T> rest = Matrix<T>::Zero(length(others), coef.cols());
    tiles.accumulate_symmetric(cols, coef, square, team);
    tiles.accumulate(other_rows, coef, rest, team);
    out(shared, Eigen::all) = square;
    out(others, Eigen::all) = rest;
  }

 private:
  std::shared_ptr<const TwoPrecisions> prepare(const PointsView& x,
                                               const Eigen::RowVectorXd& centre) const {
    Block<double> points(x.rows(), x.cols() + 1);
    const double scale = link_.scale();
    for (Index i = 0; i < x.rows(); ++i) {
      auto coordinates = points.row(i).tail(x.cols());
      coordinates = scale * (x.row(i) - centre);
      points(i, 0) = link_.offset(coordinates.squaredNorm());
    }
    return std::make_shared<TwoPrecisions>(std::move(points));
  }

  VectorXd squared_norms() const {
    const Block<double>& points = right_->as<double>();
    return points.rightCols(points.cols() - 1).rowwise().squaredNorm();
  }

  Link link_;
  std::shared_ptr<const TwoPrecisions> left_, right_;
};

}  // namespace structsvm
