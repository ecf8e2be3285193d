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

using Points = py::array_t<double, py::array::c_style>;

inline Eigen::Map<const RowMatrix<double>> view_of(const Points& x) {
  require(x.ndim() == 2, "the points must be a matrix");
  return {x.data(), x.shape(0), x.shape(1)};
}

// For a kernel that reads arrays in place. Problems and other kernels can outlive its Python
// object, so it is the pointer that keeps the arrays alive, and not `keep_alive`.
template <class Kernel>
std::shared_ptr<Kernel> keeping(const py::object& arrays, std::unique_ptr<Kernel> kernel) {
  return {kernel.release(), [owner = arrays.inc_ref()](const Kernel* finished) {
            delete finished;
            const py::gil_scoped_acquire held;
            owner.dec_ref();
          }};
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
