// A training kernel matrix held in memory, for small problems and for grids that reuse it.
#pragma once

#include <algorithm>

#include "kernels/gram.hpp"
#include "kernels/pointwise.hpp"

namespace structsvm {

template <class T>
void pick(const T* __restrict source, const Indices& places, T* __restrict target) {
  const Index* place = places.data();
  const Index count = length(places);
#pragma GCC unroll 8
  for (Index k = 0; k < count; ++k) target[k] = source[place[k]];
}

// out += K(rows, .) coef, where column(c) points to the whole column that belongs to coef.row(c).
template <class T, class Column>
void add_columns(const Indices& rows, const Column& column, const Matrix<T>& coef, Matrix<T>& out,
                 Team& team) {
  const auto [lowest, highest] = std::minmax_element(rows.begin(), rows.end());
  const Index first = *lowest, span = *highest - first + 1, count = coef.rows();
  Matrix<T> sums = Matrix<T>::Zero(span, coef.cols());
  const auto flops = static_cast<double>(8 * span * coef.size());
  team.split(span, 1024, flops, [&](Index begin, Index end) {
    const auto part = [&](Index c) {
      return Eigen::Map<const Vector<T>>(column(c) + first + begin, end - begin);
    };
    const auto sum = [&](Index o) { return sums.col(o).segment(begin, end - begin); };
    Index c = 0;
    for (; c + 4 <= count; c += 4) {
      for (Index o = 0; o < coef.cols(); ++o) {
        sum(o) += coef(c, o) * part(c) + coef(c + 1, o) * part(c + 1) +
                  coef(c + 2, o) * part(c + 2) + coef(c + 3, o) * part(c + 3);
      }
    }
    for (; c < count; ++c) {
      for (Index o = 0; o < coef.cols(); ++o) sum(o) += coef(c, o) * part(c);
    }
  });
  for (Index o = 0; o < coef.cols(); ++o) {
    for (Index r = 0; r < length(rows); ++r) out(r, o) += sums(rows[r] - first, o);
  }
}

class StoredGram : public GramOf<StoredGram> {
 public:
  // `values` must be symmetric.
  explicit StoredGram(RowMatrix<double> values) : values_(std::move(values)) {
    require(rows() == cols(), "a stored kernel matrix must be square");
  }

  static std::shared_ptr<StoredGram> of(const Gram& gram, Team& team) {
    RowMatrix<double> values;
    gram.block(all_of(gram.rows()), all_of(gram.cols()), values, team);
    return std::make_shared<StoredGram>(std::move(values));
  }

  // The Gaussian kernel, from the stored values of a DistanceLink.
  std::shared_ptr<StoredGram> gaussian(double gamma, Team& team) const {
    constexpr Index kLanes = simd::kLanes<double>;
    const RowMatrix<double>& distances = values_.as<double>();
    RowMatrix<double> values(rows(), cols());
    const GaussianLink link(gamma);
    const double factor = link.scale() * link.scale();
    const auto flops = static_cast<double>(64 * values.size());
    team.split(values.size(), kLanes << 12, flops, [&](Index begin, Index end) {
      Index k = begin;
      for (; k + kLanes <= end; k += kLanes) {
        simd::store(values.data() + k, link(simd::load(distances.data() + k) * factor));
      }
      for (; k < end; ++k) values(k) = link(simd::broadcast(distances(k) * factor))[0];
    });
    return std::make_shared<StoredGram>(std::move(values));
  }

  Index rows() const override { return values_.as<double>().rows(); }
  Index cols() const override { return values_.as<double>().cols(); }
  VectorXd diagonal() const override { return values_.as<double>().diagonal(); }

  template <class T>
  void fill(const Indices& rows, const Indices& cols, RowMatrix<T>& out, Team& team) const {
    const RowMatrix<T>& values = values_.as<T>();
    team.split(length(rows), 32, static_cast<double>(32 * out.size()), [&](Index begin, Index end) {
      for (Index r = begin; r < end; ++r) pick(&values(rows[r], 0), cols, &out(r, 0));
    });
  }

  template <class T>
  void accumulate(const Indices& rows, const Indices& cols, const Matrix<T>& coef, Matrix<T>& out,
                  Team& team) const {
    const RowMatrix<T>& values = values_.as<T>();
    add_columns(rows, [&](Index c) { return &values(cols[c], 0); }, coef, out, team);
  }

 private:
  TwoPrecisions values_;
};

}  // namespace structsvm
