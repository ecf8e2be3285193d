#pragma once

#include <pybind11/eigen.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "support/team.hpp"

namespace structsvm::bindings {

namespace py = pybind11;
using namespace py::literals;

// Runs work(team) without the GIL, on the threads that the Python caller may use. Ctrl-C stops it,
// and so does the failure of the parallel job that it is a part of.
template <class Work>
auto run(const Work& work) {
  const py::module_ parallel = py::module_::import("pystructsvm._parallel");
  Team team(parallel.attr("threads")().cast<int>(), [&] {
    const py::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    parallel.attr("check_stop")();
  });
  const py::gil_scoped_release released;
  return work(team);
}

template <class T>
py::array_t<T> as_array(const std::vector<T>& items) {
  return py::array_t<T>(length(items), items.data());
}

void bind_kernels(py::module_& module);
void bind_paths(py::module_& module);
void bind_solvers(py::module_& module);
void bind_structured(py::module_& module);

}  // namespace structsvm::bindings
