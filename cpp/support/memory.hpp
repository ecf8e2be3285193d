// A matrix for kernel values. Touching fresh memory 4 KB at a time takes longer than computing the
// values that fill it, so this one keeps its memory when it shrinks, and asks for huge pages.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "support/types.hpp"

namespace structsvm {

template <class Plain>
class Reusable : public Eigen::Map<Plain> {
 public:
  Reusable() : View(nullptr, 0, 0) {}
  Reusable(Index rows, Index cols) : Reusable() { resize(rows, cols); }
  Reusable(Reusable&& other) noexcept : Reusable() { swap(other); }

  template <class Values>
  explicit Reusable(const Eigen::MatrixBase<Values>& values)
      : Reusable(values.rows(), values.cols()) {
    View::operator=(values);
  }

  // The values are lost.
  void resize(Index rows, Index cols) {
    Scalar* first = this->data();
    if (rows * cols > capacity_) first = allocate(std::max(rows * cols, 2 * capacity_));
    point_to(View(first, rows, cols));
  }

  void swap(Reusable& other) noexcept {
    const View own = *this;
    point_to(other);
    other.point_to(own);
    storage_.swap(other.storage_);
    std::swap(capacity_, other.capacity_);
  }

 private:
  using View = Eigen::Map<Plain>;
  using Scalar = typename Plain::Scalar;
  static constexpr Index kHugePage = 2 << 20;

  // This is Eigen's documented way to move a Map.
  void point_to(const View& view) { new (static_cast<View*>(this)) View(view); }

  Scalar* allocate(Index count) {
    constexpr Index kPerPage = kHugePage / sizeof(Scalar);
    const bool huge = 2 * count >= kPerPage;
    const Index capacity = huge ? ceil_div(count, kPerPage) * kPerPage : count;
    storage_ = Vector<Scalar>(huge ? capacity + kPerPage : capacity);
    capacity_ = capacity;
    void* first = storage_.data();
    if (huge) {
      std::size_t room = storage_.size() * sizeof(Scalar);
      std::align(kHugePage, capacity * sizeof(Scalar), first, room);
#ifdef MADV_HUGEPAGE
      madvise(first, capacity * sizeof(Scalar), MADV_HUGEPAGE);
#endif
    }
    return static_cast<Scalar*>(first);
  }

  Vector<Scalar> storage_;
  Index capacity_ = 0;
};

template <class T>
using Block = Reusable<RowMatrix<T>>;

}  // namespace structsvm
