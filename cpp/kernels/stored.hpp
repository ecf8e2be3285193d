// A training kernel matrix held in memory, for small problems and for grids that reuse it.
#pragma once

#include <algorithm>

#include "kernels/gram.hpp"
#include "kernels/picker.hpp"
#include "kernels/pointwise.hpp"

namespace structsvm {

// out += K(rows, .) coef, where column(c) points to the whole column that belongs to coef.row(c).
template <class T, class Column>
void add_columns(const Indices& rows, const Column& column, const Matrix<T>& coef, Matrix<T>& out,
                 Team& team) {
  const Eigen::Map<const Codes> places(rows.data(), length(rows));
  const Index first = places.minCoeff(), span = places.maxCoeff() - first + 1, count = coef.rows();
  const bool consecutive = is_run(rows);
  Matrix<T> apart = Matrix<T>::Zero(consecutive ? 0 : span, coef.cols());
  Matrix<T>& sums = consecutive ? out : apart;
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
  for (Index o = 0; o < coef.cols() && !consecutive; ++o) {
    for (Index r = 0; r < length(rows); ++r) out(r, o) += sums(rows[r] - first, o);
  }
}

// What the kernels in memory have in common. `Kernel` has the matrix as values<T>().
template <class Kernel>
class InMemory : public GramOf<InMemory<Kernel>> {
 public:
  Index cols() const final { return this->rows(); }
  bool in_memory() const final { return true; }
  const Block<float>* stored(float /*precision*/) const final { return &matrix<float>(); }
  const Block<double>* stored(double /*precision*/) const final { return &matrix<double>(); }

  template <class T>
  void fill(const Indices& rows, const Indices& cols, Block<T>& out, Team& team) const {
    const Block<T>& values = matrix<T>();
    const Picker picker(cols);
    team.split(length(rows), 32, static_cast<double>(32 * out.size()), [&](Index begin, Index end) {
      for (Index r = begin; r < end; ++r) picker.copy(&values(rows[r], 0), &out(r, 0));
    });
  }

  template <class T>
  void accumulate(const Indices& rows, const Indices& cols, const Matrix<T>& coef, Matrix<T>& out,
                  Team& team) const {
    const Block<T>& values = matrix<T>();
    add_columns(rows, [&](Index c) { return &values(cols[c], 0); }, coef, out, team);
  }

 private:
  friend Kernel;
  InMemory() = default;

  template <class T>
  const Block<T>& matrix() const {
    return static_cast<const Kernel&>(*this).template values<T>();
  }
};

class StoredGram : public InMemory<StoredGram> {
 public:
  // `values` must be symmetric.
  explicit StoredGram(Block<double> values) : values_(std::move(values)) {
    require(rows() == values_.as<double>().cols(), "a stored kernel matrix must be square");
  }

  static std::shared_ptr<StoredGram> of(const Gram& gram, Team& team) {
    Block<double> values;
    gram.block(all_of(gram.rows()), all_of(gram.cols()), values, team);
    return std::make_shared<StoredGram>(std::move(values));
  }

  Index rows() const override { return values<double>().rows(); }
  VectorXd diagonal() const override { return values<double>().diagonal(); }

  template <class T>
  const Block<T>& values() const {
    return values_.as<T>();
  }

 private:
  TwoPrecisions values_;
};

// The Gaussian kernel, from the stored values of a DistanceLink. Each precision is made on first
// use, since most sweeps need only one.
class StoredGaussian : public InMemory<StoredGaussian> {
 public:
  StoredGaussian(std::shared_ptr<const StoredGram> distances, double gamma)
      : distances_(std::move(distances)), link_(gamma) {}

  Index rows() const override { return distances_->rows(); }

  // Single precision holds neither the distances nor their factor on scales far from 1.
  double single_precision_error() const override {
    return link_.gamma > 1e-20 && link_.gamma < 1e20 ? 1e-6 : kInfinity;
  }

  VectorXd diagonal() const override { return VectorXd::Ones(rows()); }

  template <class T>
  const Block<T>& values() const {
    auto& [made, values] = std::get<Lazy<T>>(precisions_);
    std::call_once(made, &StoredGaussian::exponentiate<T>, this, values);
    return values;
  }

 private:
  template <class T>
  struct Lazy {
    std::once_flag made;
    Block<T> values;
  };

  template <class T>
  void exponentiate(Block<T>& values) const {
    const Block<T>& distances = distances_->values<T>();
    values.resize(rows(), rows());
    const auto factor = static_cast<T>(link_.scale() * link_.scale());
    const T* source = distances.data();
    T* target = values.data();
    const Index size = values.size();
    Index k = 0;
    for (; k + simd::kLanes<T> <= size; k += simd::kLanes<T>) {
      simd::store(target + k, linked(link_, simd::load(source + k) * factor));
    }
    for (; k < size; ++k) target[k] = linked(link_, simd::broadcast(source[k] * factor))[0];
  }

  std::shared_ptr<const StoredGram> distances_;
  GaussianLink link_;
  mutable std::tuple<Lazy<float>, Lazy<double>> precisions_;
};

}  // namespace structsvm
