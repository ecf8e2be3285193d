// A kernel matrix K between two sets of points, which need not be stored. In training both sets
// are the training rows; in prediction the rows are new points and the columns support vectors.
#pragma once

#include <memory>

#include "support/memory.hpp"
#include "support/team.hpp"

namespace structsvm {

class Features;

class Gram {
 public:
  virtual ~Gram() = default;

  virtual Index rows() const = 0;
  virtual Index cols() const = 0;

  // K(i, i), for a training matrix.
  virtual VectorXd diagonal() const = 0;

  // The explicit points, if the kernel is linear and does not store its matrix.
  virtual const Features* features() const { return nullptr; }

  // Whether the matrix is held in memory; and then the whole of it, in the argument's precision.
  virtual bool in_memory() const { return false; }
  virtual const Block<float>* stored(float /*precision*/) const { return nullptr; }
  virtual const Block<double>* stored(double /*precision*/) const { return nullptr; }

  // A bound on the error of an entry in single precision, relative to the largest diagonal entry.
  virtual double single_precision_error() const { return 1e-6; }

  // out = K(rows, cols). Indices may repeat and come in any order.
  virtual void block(const Indices& rows, const Indices& cols, Block<float>& out,
                     Team& team) const = 0;
  virtual void block(const Indices& rows, const Indices& cols, Block<double>& out,
                     Team& team) const = 0;

  // out = K(rows, cols) coef, with one row of `coef` for each of `cols`.
  virtual void apply(const Indices& rows, const Indices& cols, const Matrix<float>& coef,
                     Matrix<float>& out, Team& team) const = 0;
  virtual void apply(const Indices& rows, const Indices& cols, const Matrix<double>& coef,
                     Matrix<double>& out, Team& team) const = 0;
};

using GramPtr = std::shared_ptr<const Gram>;

// Lets a kernel write each operation once for both precisions: as `fill`, into an `out` of the
// right size, and as `accumulate`, into an `out` of zeros.
template <class Kernel>
class GramOf : public Gram {
 public:
  void block(const Indices& rows, const Indices& cols, Block<float>& out, Team& team) const final {
    sized_block(rows, cols, out, team);
  }
  void block(const Indices& rows, const Indices& cols, Block<double>& out, Team& team) const final {
    sized_block(rows, cols, out, team);
  }
  void apply(const Indices& rows, const Indices& cols, const Matrix<float>& coef,
             Matrix<float>& out, Team& team) const final {
    sized_apply(rows, cols, coef, out, team);
  }
  void apply(const Indices& rows, const Indices& cols, const Matrix<double>& coef,
             Matrix<double>& out, Team& team) const final {
    sized_apply(rows, cols, coef, out, team);
  }

 private:
  friend Kernel;
  GramOf() = default;

  template <class T>
  void sized_block(const Indices& rows, const Indices& cols, Block<T>& out, Team& team) const {
    out.resize(length(rows), length(cols));
    if (out.size() > 0) static_cast<const Kernel&>(*this).fill(rows, cols, out, team);
  }

  template <class T>
  void sized_apply(const Indices& rows, const Indices& cols, const Matrix<T>& coef, Matrix<T>& out,
                   Team& team) const {
    out.setZero(length(rows), coef.cols());
    if (out.size() == 0 || cols.empty()) return;
    static_cast<const Kernel&>(*this).accumulate(rows, cols, coef, out, team);
  }
};

// A matrix in double precision, with a copy in single precision that is made on first use.
class TwoPrecisions {
 public:
  explicit TwoPrecisions(Block<double> values) : exact_(std::move(values)) {}

  template <class T>
  const Block<T>& as() const {
    if constexpr (std::is_same_v<T, double>) {
      return exact_;
    } else {
      std::call_once(rounded_once_, [&] { Block<float>(exact_.cast<float>()).swap(rounded_); });
      return rounded_;
    }
  }

 private:
  Block<double> exact_;
  mutable Block<float> rounded_;
  mutable std::once_flag rounded_once_;
};

}  // namespace structsvm
