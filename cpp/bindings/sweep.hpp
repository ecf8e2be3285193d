#pragma once

#include <pybind11/numpy.h>

#include "bindings/bindings.hpp"
#include "solvers/functions.hpp"

namespace structsvm::bindings {

// The fits of one problem, which Python reads as arrays with the fits along the last axis.
struct Sweep {
  Problem problem;
  std::vector<Fit> fits;

  template <class Read>
  auto each(const Read& read) const {
    Vector<decltype(read(Solution{}))> values(length(fits));
    for (Index f = 0; f < length(fits); ++f) values[f] = read(fits[f].solution);
    return values;
  }

  template <class Read>
  py::array_t<double> stack(Index term, const Read& read) const {
    require(term >= 0 && term < length(problem.terms), "there is no such term");
    py::array_t<double> stacked;
    for (Index f = 0; f < length(fits); ++f) {
      const MatrixXd values = read(problem, term, fits[f]);
      if (f == 0) stacked = py::array_t<double>({values.rows(), values.cols(), length(fits)});
      auto entries = stacked.mutable_unchecked<3>();
      for (Index i = 0; i < values.rows(); ++i) {
        for (Index o = 0; o < values.cols(); ++o) entries(i, o, f) = values(i, o);
      }
    }
    return stacked;
  }
};

}  // namespace structsvm::bindings
