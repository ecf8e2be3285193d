#include <pybind11/functional.h>

#include "bindings/sweep.hpp"
#include "solvers/path.hpp"

namespace structsvm::bindings {
namespace {

template <class T>
std::vector<T> as_vector(const Vector<T>& values) {
  return {values.begin(), values.end()};
}

Path trace_path(const Problem& unit, double correction, double largest_C, Index most_breakpoints,
                std::function<bool(const Path&)> should_stop, Index stalls_per_variable) {
  const Problem problem = with_penalties(unit, {1, correction});
  const PathLimits limits{largest_C, most_breakpoints, std::move(should_stop), stalls_per_variable};
  return run([&](Team& team) { return PathTracer(problem, team).trace(limits); });
}

Sweep read_path(const Problem& unit, double correction, const VectorXd& event_C,
                const Codes& variable, const Codes& place, const VectorXd& wanted_C) {
  const Problem problem = with_penalties(unit, {1, correction});
  const PathEvents events{as_vector(event_C), as_vector(variable), as_vector(place)};
  return run([&](Team& team) {
    PathReader reader(problem, events, team);
    Sweep sweep{problem, {}};
    for (const double C : wanted_C) {
      sweep.fits.push_back(reader.at(C));
      team.poll();
    }
    return sweep;
  });
}

}  // namespace

void bind_paths(py::module_& module) {
  py::classh<Path>(module, "Path", py::module_local())
      .def_property_readonly("C", [](const Path& path) { return as_array(path.events.C); })
      .def_property_readonly("variable",
                             [](const Path& path) { return as_array(path.events.variable); })
      .def_property_readonly("place", [](const Path& path) { return as_array(path.events.place); })
      .def_property_readonly("knots", [](const Path& path) { return as_array(path.knots); })
      .def_readonly("breakpoints", &Path::breakpoints)
      .def_readonly("repairs", &Path::repairs)
      .def_readonly("reached_end", &Path::reached_end)
      .def_readonly("complete", &Path::complete);

  module.def("trace_path", trace_path, "problem"_a, "correction"_a, "largest_C"_a,
             "most_breakpoints"_a, "should_stop"_a,
             "stalls_per_variable"_a = PathLimits{}.stalls_per_variable);
  module.def("read_path", read_path, "problem"_a, "correction"_a, "C"_a, "variable"_a, "place"_a,
             "wanted_C"_a);
}

}  // namespace structsvm::bindings
