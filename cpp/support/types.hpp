#pragma once

#include <Eigen/Core>

#include <limits>
#include <numeric>
#include <stdexcept>
#include <vector>

namespace structsvm {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

template <class T>
using Vector = Eigen::Matrix<T, Eigen::Dynamic, 1>;
template <class T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
template <class T>
using RowMatrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

using Indices = std::vector<Index>;
using Codes = Vector<Index>;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <class Container>
Index length(const Container& items) {
  return static_cast<Index>(items.size());
}

inline Indices all_of(Index count) {
  Indices indices(count);
  std::iota(indices.begin(), indices.end(), Index{0});
  return indices;
}

// Whether each index is one more than the one before.
inline bool is_run(const Indices& indices) {
  Index breaks = 0;
  for (Index k = 0; k < length(indices); ++k) breaks |= indices[k] ^ (indices[0] + k);
  return breaks == 0;
}

// The numbers below `count` that pass a test, on which the loop does not branch.
template <class Test>
Indices where(Index count, const Test& test) {
  Indices passed(count);
  Index found = 0;
  for (Index k = 0; k < count; ++k) {
    passed[found] = k;
    found += Index{test(k)};
  }
  passed.resize(found);
  return passed;
}

// The items of one sorted list that another, which it includes, lacks.
inline Indices without(const Indices& all, const Indices& some) {
  Indices rest(all.size() - some.size() + 1);
  Index kept = 0, met = 0;
  for (const Index item : all) {
    rest[kept] = item;
    const Index found = met < length(some) ? Index{some[met] == item} : 0;
    met += found;
    kept += 1 - found;
  }
  rest.pop_back();
  return rest;
}

// values(indices), without the copy of the indices that Eigen 3.4's slicing makes.
template <class Values>
Vector<typename Values::Scalar> gather(const Values& values, const Indices& indices) {
  Vector<typename Values::Scalar> picked(length(indices));
  for (Index k = 0; k < length(indices); ++k) picked[k] = values[indices[k]];
  return picked;
}

constexpr Index ceil_div(Index count, Index step) { return (count + step - 1) / step; }

inline void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

inline bool all_below(const Codes& codes, Index bound, Index least = 0) {
  return (codes.array() >= least && codes.array() < bound).all();
}

}  // namespace structsvm
