// The functional ANOVA kernel sum_v theta_v K_v. No term's matrix is ever stored.
//
// It works in double precision whatever is asked for, as it may add up thousands of terms.
#pragma once

#include <optional>

#include "kernels/anova_piecewise.hpp"
#include "kernels/anova_terms.hpp"
#include "kernels/gram.hpp"

namespace structsvm {

class AnovaGram : public GramOf<AnovaGram> {
 public:
  // Keeps views of the points, which must outlive it. Without `left`, it is a training matrix.
  AnovaGram(AnovaTerms terms, VectorXd theta, const PointsView& right,
            const std::optional<PointsView>& left)
      : terms_(std::move(terms)),
        theta_(std::move(theta)),
        left_(left ? *left : right),
        right_(right),
        training_(!left) {
    require(theta_.size() == terms_.size(), "there must be one theta for each term");
    require(std::min(left_.cols(), right_.cols()) >= terms_.point_size(),
            "the points lack a variable");
    for (Index term = 0; term < terms_.size(); ++term) {
      if (theta_[term] != 0) active_.push_back(term);
    }
  }

  Index rows() const override { return left_.rows(); }
  Index cols() const override { return right_.rows(); }

  VectorXd diagonal() const override {
    const Indices points = all_of(cols());
    VectorXd diagonal(cols());
    for (Index begin = 0; begin < cols(); begin += kWidth) {
      const Index end = std::min(cols(), begin + kWidth);
      const Panel panel = pack(right_, points, begin, end);
      for (Index first = begin; first < end; first += kHeight) {
        Tile tile;
        sum(active_, strip(right_, points, first), panel, tile);
        for (Index i = first; i < std::min(end, first + kHeight); ++i) {
          diagonal[i] = entry(tile[i - first], i - begin);
        }
      }
    }
    return diagonal;
  }

  template <class T>
  void fill(const Indices& rows, const Indices& cols, Block<T>& out, Team& team) const {
    const bool symmetric = training_ && rows == cols;
    team.split(length(cols), kWidth, flops(rows, cols), [&](Index begin, Index end) {
      const Panel panel = pack(right_, cols, begin, end);
      const Index height = symmetric ? end : length(rows);
      for (Index first = 0; first < height; first += kHeight) {
        Tile tile;
        sum(active_, strip(left_, rows, first), panel, tile);
        for (Index r = first; r < std::min(height, first + kHeight); ++r) {
          for (Index c = symmetric ? std::max(r, begin) : begin; c < end; ++c) {
            out(r, c) = static_cast<T>(entry(tile[r - first], c - begin));
            if (symmetric) out(c, r) = out(r, c);
          }
        }
      }
    });
  }

  template <class T>
  void accumulate(const Indices& rows, const Indices& cols, const Matrix<T>& coef, Matrix<T>& out,
                  Team& team) const {
    const MatrixXd& exact = coef.template cast<double>();
    const Routes routes = route(rows, cols);
    MatrixXd total = MatrixXd::Zero(out.rows(), out.cols());
    for (const Index term : routes.piecewise) {
      team.poll();
      const PiecewiseEffect effect = piecewise(term, cols, exact);
      const Index variable = terms_.first(term).variable;
      team.split(length(rows), 4096, 500.0 * total.size(), [&](Index begin, Index end) {
        for (Index r = begin; r < end; ++r) {
          effect.at(left_(rows[r], variable), [&](Index o, double f) { total(r, o) += f; });
        }
      });
    }
    if (!routes.tiled.empty()) {
      team.split(length(rows), kWidth, flops(rows, cols), [&](Index begin, Index end) {
        const Panel panel = pack(left_, rows, begin, end);
        Panel sums(kWidth, coef.cols());
        multiply(cols, exact, sums,
                 [&](const Strip& points, Tile& tile) { sum(routes.tiled, points, panel, tile); });
        total.middleRows(begin, end - begin) += sums.topRows(end - begin);
      });
    }
    out = total.cast<T>();
  }

  // Row v of the result is theta_v K_v coef, one output after another.
  RowMatrix<double> term_products(const MatrixXd& all_coef, Team& team) const {
    require(all_coef.rows() == cols(), "there must be one row of coefficients for each column");
    const Indices left = all_of(rows());
    Indices right;
    for (Index c = 0; c < cols(); ++c) {
      if (!all_coef.row(c).isZero(0)) right.push_back(c);
    }
    const MatrixXd coef = all_coef(right, Eigen::all);
    const Routes routes = route(left, right);
    RowMatrix<double> out(terms_.size(), rows() * coef.cols());
    if (length(active_) < terms_.size()) out.setZero();
    const auto sweeps = 500.0 * static_cast<double>(length(routes.piecewise) * (rows() + cols()));
    team.split(length(routes.piecewise), 8, sweeps, [&](Index begin, Index end) {
      for (Index k = begin; k < end; ++k) {
        const Index term = routes.piecewise[k], variable = terms_.first(term).variable;
        const PiecewiseEffect effect = piecewise(term, right, coef);
        for (Index r = 0; r < rows(); ++r) {
          effect.at(left_(r, variable), [&](Index o, double f) { out(term, o * rows() + r) = f; });
        }
      }
    });
    if (routes.tiled.empty()) return out;
    team.split(rows(), kWidth, flops(left, right), [&](Index begin, Index end) {
      const Panel panel = pack(left_, left, begin, end);
      Panel sums(kWidth, coef.cols());
      for (const Index term : routes.tiled) {
        multiply(right, coef, sums, [&](const Strip& points, Tile& tile) {
          terms_.evaluate(term, theta_[term], points, panel, tile);
        });
        for (Index o = 0; o < coef.cols(); ++o) {
          std::copy_n(&sums(0, o), end - begin, &out(term, o * rows() + begin));
        }
      }
    });
    return out;
  }

 private:
  static constexpr Index kLanes = AnovaTerms::kLanes, kWidth = AnovaTerms::kWidth;
  static constexpr Index kHeight = AnovaTerms::kHeight;
  using Tile = AnovaTerms::Tile;
  using Strip = AnovaTerms::Strip;
  using Panel = AnovaTerms::Panel;

  // The terms whose products are faster as piecewise polynomials, and the others.
  struct Routes {
    Indices piecewise, tiled;
  };

  Routes route(const Indices& rows, const Indices& cols) const {
    const bool large = length(rows) * length(cols) > 24 * length(rows) + 72 * length(cols);
    Routes routes;
    for (const Index term : active_) {
      (large && terms_.is_piecewise(term) ? routes.piecewise : routes.tiled).push_back(term);
    }
    return routes;
  }

  double flops(const Indices& rows, const Indices& cols) const {
    return 16 * static_cast<double>(length(rows) * length(cols) * (terms_.members() + 1));
  }

  PiecewiseEffect piecewise(Index term, const Indices& cols, const MatrixXd& coef) const {
    const auto [variable, shape] = terms_.first(term);
    return {shape, terms_.constant(variable), gather(right_.col(variable), cols),
            theta_[term] * coef};
  }

  Panel pack(const PointsView& points, const Indices& picked, Index begin, Index end) const {
    Panel panel(kWidth, terms_.point_size());
    std::array<const double*, kWidth> sources{};
    for (Index k = 0; k < kWidth; ++k) {
      sources[k] = points.row(picked[std::min(begin + k, end - 1)]).data();
    }
    for (Index v = 0; v < panel.cols(); ++v) {
      for (Index k = 0; k < kWidth; ++k) panel(k, v) = sources[k][v];
    }
    return panel;
  }

  static Strip strip(const PointsView& points, const Indices& picked, Index first) {
    Strip strip;
    for (Index r = 0; r < kHeight; ++r) {
      strip[r] = points.row(picked[std::min(first + r, length(picked) - 1)]).data();
    }
    return strip;
  }

  static double entry(const AnovaTerms::Pack (&row)[2], Index c) {
    return row[c / kLanes][c % kLanes];
  }

  void sum(const Indices& terms, const Strip& points, const Panel& panel, Tile& out) const {
    Tile total = {};
    for (const Index term : terms) {
      Tile tile;
      terms_.evaluate(term, theta_[term], points, panel, tile);
      AnovaTerms::for_each_entry([&](Index r, Index h) { total[r][h] += tile[r][h]; });
    }
    AnovaTerms::for_each_entry([&](Index r, Index h) { out[r][h] = total[r][h]; });
  }

  // sums = K(panel, cols) coef, where compute(strip, tile) evaluates K on the panel.
  template <class Compute>
  void multiply(const Indices& cols, const MatrixXd& coef, Panel& sums,
                const Compute& compute) const {
    sums.setZero();
    for (Index first = 0; first < length(cols); first += kHeight) {
      Tile tile;
      compute(strip(right_, cols, first), tile);
      const Index height = length(cols) - first;
      for (Index o = 0; o < coef.cols(); ++o) {
        AnovaTerms::Pack halves[2] = {simd::load(&sums(0, o)), simd::load(&sums(kLanes, o))};
        AnovaTerms::for_each_entry([&](Index r, Index h) {
          if (r < height) halves[h] += coef(first + r, o) * tile[r][h];
        });
        simd::store(&sums(0, o), halves[0]);
        simd::store(&sums(kLanes, o), halves[1]);
      }
    }
  }

  AnovaTerms terms_;
  VectorXd theta_;
  PointsView left_, right_;
  bool training_;
  Indices active_;  // the terms of non-zero weight
};

}  // namespace structsvm
