// The rows of a block of H, each completed when it is wanted.
#pragma once

#include "kernels/picker.hpp"
#include "solvers/dual.hpp"
#include "support/simd.hpp"

namespace structsvm {

template <class T>
class HessianRows {
 public:
  // Starts on out = H(left, right), where `right` fills whole registers. The kernels are evaluated
  // now, in large tiles; but with `lazily`, those in memory are read a row at a time instead.
  void assign(const Dual& dual, const Indices& left, const Indices& right, bool lazily,
              Block<T>& out) {
    rows_ = dual.rows_of(left);
    channels_ = gather(dual.channel, left);
    const Indices cols = dual.rows_of(right);
    if (lazily) picker_ = Picker(cols);
    parts_.resize(dual.terms.size());
    for (Index t = 0; t < length(parts_); ++t) {
      Part& part = parts_[t];
      const Gram& gram = *dual.terms[t].gram;
      part.stored = lazily ? gram.stored(T{}) : nullptr;
      if (part.stored != nullptr) {
        part.values.resize(1, length(right));
      } else {
        gram.block(rows_, cols, t == 0 ? out : part.values, dual.team());
      }
      part.couplings.resize(dual.channels(), length(right));
      for (Index c = 0; c < length(right); ++c) {
        part.couplings.col(c) = dual.couplings(t).col(dual.channel[right[c]]).template cast<T>();
      }
    }
    out.resize(length(left), length(right));
  }

  // Completes row r, which must happen only once.
  void complete(Index r, Block<T>& out) {
    T* row = &out(r, 0);
    const Index width = out.cols();
    for (Part& part : parts_) {
      const bool first = &part == parts_.data();
      const T* kernel = part.stored ? picker_.pick(&(*part.stored)(rows_[r], 0), part.values.data())
                        : first     ? row
                                    : &part.values(r, 0);
      const T* coupling = &part.couplings(channels_[r], 0);
      for (Index c = 0; c < width; c += simd::kLanes<T>) {
        const simd::Pack<T> term = simd::load(kernel + c) * simd::load(coupling + c);
        simd::store(row + c, first ? term : term + simd::load(row + c));
      }
    }
  }

 private:
  struct Part {
    const Block<T>* stored = nullptr;
    Block<T> values;     // the kernel's; or room for one row of them, if it is stored
    Block<T> couplings;  // of each channel with the columns
  };

  Indices rows_;
  Codes channels_;
  Picker picker_;
  std::vector<Part> parts_;
};

}  // namespace structsvm
