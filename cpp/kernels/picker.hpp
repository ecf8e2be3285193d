// Copies the same entries out of many rows of a matrix.
#pragma once

#include <algorithm>
#include <cstdint>

#include "support/types.hpp"

namespace structsvm {

class Picker {
 public:
  Picker() = default;

  explicit Picker(const Indices& places) : places_(places.begin(), places.end()) {
    while (run_ < length(places) && places[run_] == run_) ++run_;
  }

  template <class T>
  void copy(const T* __restrict row, T* __restrict target) const {
    if (run_ > 0) std::copy_n(row, run_, target);
    const std::uint32_t* place = places_.data();
    const Index count = length(places_);
#pragma GCC unroll 8
    for (Index k = run_; k < count; ++k) target[k] = row[place[k]];
  }

  // The entries, which are copied into `room` unless they already lie together.
  template <class T>
  const T* pick(const T* row, T* room) const {
    if (run_ == length(places_)) return row;
    copy(row, room);
    return room;
  }

 private:
  std::vector<std::uint32_t> places_;
  Index run_ = 0;  // this many places lead with 0, 1, 2, ...
};

}  // namespace structsvm
